/* Finds what each watcher sees: by distance, then by the cone, then by a ray. */
#include "sim/senses/sight.h"

#include "base/sort.h"

#include "sim/senses/senses.h"
#include "sim/state/entity.h"
#include "sim/state/solid.h"
#include "world/edit.h"
#include "world/obstacle_sums.h"

#include <inttypes.h>
#include <string.h>

/* An object is looked at a little above its base, so that what it stands on does not hide it. */
enum { OBJECT_HEIGHT_MM = 100 };

/* A cell is at least 2 m by 8 m: each row of cells costs a look much more than each column. */
enum { LEAST_CELL_BITS = 11, ROW_MORE_BITS = 2 };

enum { PREFETCH_AHEAD = 6 };

/* A watcher's view cone: its facing as a vector, and the sine and cosine of half the field of view,
 * scaled by UNIT_LENGTH. */
struct view_cone {
    int64_t x, z, sine, cosine;
};

static inline void cone_open(struct view_cone *cone, const struct sight *sight) {
    /* Slightly wider, so that rounding cannot exclude a point exactly on the edge. */
    fixed_direction(fixed_min(sight->fov / 2 + 1, FULL_TURN / 2), &cone->sine, &cone->cosine);
}

/* Returns whether sin(h - a) >= 0, where a is the angle to the point and h is half the field of
 * view. The point must be in range. */
static inline bool cone_faces(const struct view_cone *cone, struct point from, struct point to) {
    enum { SPARE = 1 << 20 }; /* above SIGHT_RANGE_LIMIT_MM, so the products fit */
    int64_t x = (int64_t)to.x - from.x;
    int64_t z = (int64_t)to.z - from.z;
    int64_t along = (x * cone->x + z * cone->z) / SPARE;
    int64_t across = fixed_abs(x * cone->z - z * cone->x) / SPARE;
    return along * cone->sine >= across * cone->cosine;
}

static inline bool cone_reaches(int64_t range_mm, struct point from, struct point to) {
    return point_distance_squared(from, to) <= (uint64_t)(range_mm * range_mm);
}

static inline bool cone_holds(const struct sight *sight, const struct view_cone *cone,
                              struct point from, struct point to) {
    return cone_reaches(sight->range_mm, from, to) && cone_faces(cone, from, to);
}

/* Returns how far the cone extends in a direction, given its facing's components along and across
 * that direction. */
static inline int32_t cone_extent(const struct sight *sight, const struct view_cone *cone,
                                  int64_t along, int64_t across) {
    enum { MARGIN_MM = 10 };
    int64_t edge = (along * cone->cosine + fixed_abs(across) * cone->sine) / UNIT_LENGTH;
    int64_t part = along >= cone->cosine ? UNIT_LENGTH : fixed_max(edge, 0);
    return (int32_t)(sight->range_mm * part / UNIT_LENGTH + MARGIN_MM);
}

/* The straight leg of a route that an entity is on. `op` is 0 if there is none. */
struct sight_leg {
    int64_t op, from_us, to_us;
    struct point from, to;
};

/* An entity that sees or can be seen, as of the last survey. A survey updates all subjects; surveys
 * are numbered from 1. */
struct sight_subject {
    /* The members that other watchers read come first, to share a cache line. */
    int64_t changed, looked; /* the last surveys in which it changed, and looked */
    int64_t known, kept;     /* the last looks before which, and after which, it was in sight */
    struct corner_box box;
    bool alive, actor;
    struct point at;

    struct entity *entity;
    const struct entity_fields *fields; /* the entity's fields, kept only for prefetching */
    const struct sight *sight;
    int64_t facing;
    struct sight_leg leg;
    struct view_cone cone;
    struct point least, most; /* the bounds of its view, relative to its position */
    int64_t phase;
};

struct grid_entry {
    struct point at;
    uint32_t subject;
};

/* The subjects, sorted by `order`, and a uniform grid over their bounding box. */
struct sight_survey {
    VEC(struct sight_subject) subjects;
    int64_t population, level_changes; /* change counters, as of the last survey */
    int64_t number, level_changed, looks;
    int64_t left, top, columns, rows;
    int cell_bits;
    struct obstacle_sums sums;
    struct grid_entry *entries;
    uint32_t *starts; /* where each cell starts in `entries`, and then the end */
    uint32_t *found;  /* scratch for one watcher's results */
};

static void turn(struct sight_subject *watcher, int64_t facing) {
    const struct sight *sight = watcher->sight;
    struct view_cone *cone = &watcher->cone;
    fixed_direction(facing, &cone->x, &cone->z);
    watcher->least.x = -cone_extent(sight, cone, -cone->x, cone->z);
    watcher->least.z = -cone_extent(sight, cone, -cone->z, cone->x);
    watcher->most.x = cone_extent(sight, cone, cone->x, cone->z);
    watcher->most.z = cone_extent(sight, cone, cone->z, cone->x);
}

static struct sight_line line_between(const struct sight *sight, struct point from, bool to_actor,
                                      struct point to) {
    int64_t height_mm = to_actor ? SIGHT_EYE_HEIGHT_MM : OBJECT_HEIGHT_MM;
    return (struct sight_line){{point_make(from.x, from.y + sight->height_mm, from.z),
                                point_make(to.x, to.y + height_mm, to.z)}};
}

static bool is_clear(const struct sim *sim, struct sight_line line) {
    return rays_clear(sim->world, line.ends[0], line.ends[1], RAY_WALLS_AND_CLOSED_DOORS);
}

struct solid_look {
    struct sight_line line;
    const struct solid *own[2]; /* nothing is hidden by its own box, or by the watcher's */
};

static bool hides(void *context, const struct solid *solid) {
    const struct solid_look *look = context;
    return solid != look->own[0] && solid != look->own[1] &&
           solid_stops(solid, look->line.ends[0], look->line.ends[1], NULL);
}

static bool is_clear_of_solids(const struct sim *sim, struct sight_line line,
                               const struct entity *watcher, const struct entity *other) {
    return !world_solids_along(sim->world, point2_of(line.ends[0]), point2_of(line.ends[1]), 0,
                               BLOCKS_SIGHT, hides,
                               &(struct solid_look){line, {solid_of(watcher), solid_of(other)}});
}

bool sight_can_see(const struct sim *sim, const struct entity *watcher,
                   const struct entity *other) {
    if (watcher == other || !entity_is_alive(watcher) || !entity_is_alive(other) ||
        !watcher->kind->sight)
        return false;
    const struct sight *sight = watcher->kind->sight;
    struct pose pose = pose_of(sim, watcher);
    struct point at = pose_position(sim, other);
    struct view_cone cone;
    cone_open(&cone, sight);
    fixed_direction(pose.facing, &cone.x, &cone.z);
    struct sight_line line = line_between(sight, pose.at, other->kind->actor, at);
    return cone_holds(sight, &cone, pose.at, at) && is_clear(sim, line) &&
           is_clear_of_solids(sim, line, watcher, other);
}

static size_t most_cells(const struct sight_survey *survey) {
    return 4 * survey->subjects.count + 4;
}

static void list_subjects(struct sim *sim, struct sight_survey *survey) {
    struct entities chosen = {SCRATCH(sim, struct entity *, sim->entities.count), 0};
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        const struct kind *kind = entity->kind;
        if (kind && (kind->actor || kind->sight ||
                     senses_find(&sim->content->sought, entity->name, kind->name)))
            chosen.items[chosen.count++] = entity;
    }
    entities_sort(chosen);
    survey->subjects.count = 0;
    for (size_t i = 0; i < chosen.count; i++) {
        struct entity *entity = chosen.items[i];
        struct sight_subject subject = {.entity = entity,
                                        .fields = entity->fields,
                                        .sight = entity->kind->sight,
                                        .actor = entity->kind->actor,
                                        .facing = -1};
        if (subject.sight) {
            struct random stream = random_stream(0, entity->name, "look");
            subject.phase = (int64_t)random_below(&stream, (uint64_t)subject.sight->period);
            cone_open(&subject.cone, subject.sight);
        }
        entity->subject = i;
        VEC_PUSH(&sim->pool, &survey->subjects, subject);
    }
    for (size_t i = 0; i < chosen.count; i++) {
        struct sighting *sightings = chosen.items[i]->sightings.items;
        for (size_t k = 0; k < chosen.items[i]->sightings.count; k++)
            sightings[k].subject = sightings[k].target->subject;
    }
    pool_free(&sim->pool, survey->entries);
    pool_free(&sim->pool, survey->starts);
    pool_free(&sim->pool, survey->found);
    survey->entries = pool_alloc(&sim->pool, chosen.count + 1, sizeof *survey->entries);
    survey->starts = pool_alloc(&sim->pool, most_cells(survey) + 2, sizeof *survey->starts);
    survey->found = pool_alloc(&sim->pool, chosen.count + 1, sizeof *survey->found);
}

/* Like pose_of, but caches a walker's leg, which saves searching its route and computing a
 * heading. */
static struct pose pose_along_leg(const struct sim *sim, struct sight_subject *subject) {
    const struct route_fields *route = pose_route(subject->entity);
    struct sight_leg *leg = &subject->leg;
    if (route && leg->op && route->op == leg->op && sim->now_us < leg->to_us)
        return (struct pose){point_between(leg->from, leg->to, sim->now_us - leg->from_us,
                                           leg->to_us - leg->from_us),
                             subject->facing};
    leg->op = 0;
    if (route && route->speed) {
        const struct points *points = &route->course.points;
        const int64_t *times_us = route->course.times_us.items;
        size_t ahead = course_ahead(&route->course, sim->now_us - route->start_us);
        if (ahead < points->count)
            *leg = (struct sight_leg){route->op,
                                      route->start_us + (ahead > 1 ? times_us[ahead - 2] : 0),
                                      route->start_us + times_us[ahead - 1],
                                      points->items[ahead - 1], points->items[ahead]};
    }
    return pose_of(sim, subject->entity);
}

static void prefetch(const struct sight_subject *subject) {
    __builtin_prefetch(&subject->entity->row);
    __builtin_prefetch(&subject->entity->route);
    __builtin_prefetch(&subject->entity->sightings);
    __builtin_prefetch(&subject->fields->unborn);
}

static void observe(const struct sim *sim, const struct sight_survey *survey,
                    struct sight_subject *subject) {
    struct pose pose = pose_along_leg(sim, subject);
    struct point at = pose.at;
    bool alive = entity_is_alive(subject->entity);
    int64_t facing = subject->sight ? fixed_wrap_angle(pose.facing) : 0;
    if (alive == subject->alive && facing == subject->facing && point_equal(at, subject->at))
        return;
    if (subject->sight && facing != subject->facing)
        turn(subject, facing);
    subject->alive = alive;
    subject->at = at;
    subject->box = obstacle_sums_box(
        &survey->sums, at,
        fixed_max(SIGHT_EYE_HEIGHT_MM, subject->sight ? subject->sight->height_mm : 0));
    subject->facing = facing;
    subject->changed = survey->number;
}

static int64_t column_of(const struct sight_survey *survey, int64_t x) {
    return fixed_min(fixed_max(x - survey->left, 0) >> survey->cell_bits, survey->columns - 1);
}

static int64_t row_of(const struct sight_survey *survey, int64_t z) {
    return fixed_min(fixed_max(z - survey->top, 0) >> (survey->cell_bits + ROW_MORE_BITS),
                     survey->rows - 1);
}

static int64_t cell_of(const struct sight_survey *survey, struct point at) {
    return row_of(survey, at.z) * survey->columns + column_of(survey, at.x);
}

static void lay_grid(struct sight_survey *survey) {
    int64_t right = survey->left = survey->subjects.items[0].at.x;
    int64_t bottom = survey->top = survey->subjects.items[0].at.z;
    for (size_t i = 1; i < survey->subjects.count; i++) {
        struct point at = survey->subjects.items[i].at;
        survey->left = fixed_min(survey->left, at.x);
        survey->top = fixed_min(survey->top, at.z);
        right = fixed_max(right, at.x);
        bottom = fixed_max(bottom, at.z);
    }
    survey->cell_bits = LEAST_CELL_BITS - 1;
    do {
        survey->cell_bits++;
        survey->columns = ((right - survey->left) >> survey->cell_bits) + 1;
        survey->rows = ((bottom - survey->top) >> (survey->cell_bits + ROW_MORE_BITS)) + 1;
    } while (survey->columns * survey->rows > (int64_t)most_cells(survey));
}

/* Sorts the subjects into cells, by counting sort. */
static void fill_grid(struct sight_survey *survey) {
    const struct sight_subject *subjects = survey->subjects.items;
    size_t cells = (size_t)(survey->columns * survey->rows);
    uint32_t *starts = survey->starts;
    memset(starts, 0, (cells + 2) * sizeof *starts);
    for (size_t i = 0; i < survey->subjects.count; i++)
        starts[cell_of(survey, subjects[i].at) + 2] += subjects[i].alive;
    for (size_t i = 2; i <= cells; i++)
        starts[i + 1] += starts[i];
    for (uint32_t i = 0; i < survey->subjects.count; i++)
        if (subjects[i].alive)
            survey->entries[starts[cell_of(survey, subjects[i].at) + 1]++] =
                (struct grid_entry){subjects[i].at, i};
}

static int64_t level_change_count(const struct sim *sim) {
    return sim->journal.writes[TABLE_DOORS] + sim->journal.writes[TABLE_DEMOLITIONS];
}

static struct sight_survey *take_survey(struct sim *sim) {
    if (!sim->survey) {
        sim->survey = POOL_NEW(&sim->pool, struct sight_survey);
        obstacle_sums_build(&sim->pool, sim->content->level, &sim->survey->sums);
    }
    struct sight_survey *survey = sim->survey;
    int64_t population = sim->counts->births + sim->removals;
    if (!survey->number++ || population != survey->population)
        list_subjects(sim, survey);
    survey->population = population;
    int64_t level_changes = level_change_count(sim) + (int64_t)world_last_edit(sim->world);
    if (level_changes != survey->level_changes)
        survey->level_changed = survey->number;
    survey->level_changes = level_changes;
    for (size_t i = 0; i < survey->subjects.count; i++) {
        if (i + PREFETCH_AHEAD < survey->subjects.count)
            prefetch(&survey->subjects.items[i + PREFETCH_AHEAD]);
        observe(sim, survey, &survey->subjects.items[i]);
    }
    if (survey->subjects.count) {
        lay_grid(survey);
        fill_grid(survey);
    }
    return survey;
}

static bool looks_for(const struct sight *sight, const struct sight_subject *other) {
    return (other->actor && !sight->narrow) ||
           senses_find(&sight->named, other->entity->name, other->entity->kind->name);
}

/* Returns false if the result of the watcher's last look still holds. */
static bool may_differ(const struct sight_survey *survey, const struct sight_subject *watcher,
                       const struct sight_subject *other) {
    return fixed_max(fixed_max(watcher->changed, other->changed), survey->level_changed) >
           watcher->looked;
}

static struct sight_line line_to(const struct sight_subject *watcher,
                                 const struct sight_subject *other) {
    return line_between(watcher->sight, watcher->at, other->actor, other->at);
}

/* Ends the sightings that this look did not confirm. */
static void lose_sight(struct sim *sim, const struct sight_survey *survey,
                       const struct sight_subject *watcher) {
    struct entity *entity = watcher->entity;
    for (size_t i = 0; i < entity->sightings.count;) {
        const struct sight_subject *other =
            &survey->subjects.items[entity->sightings.items[i].subject];
        if (other->kept == survey->looks) {
            i++;
            continue;
        }
        struct sight_line line = line_to(watcher, other);
        bool blocked = cone_holds(watcher->sight, &watcher->cone, watcher->at, other->at);
        sighting_end(sim, entity, i, blocked ? &line : NULL);
    }
}

static int by_number(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Lists in `found` the subjects in the watcher's range and cone, and returns their number. Each is
 * written and then conditionally counted, because a branch would be mispredicted half the time. */
static size_t find_in_view(const struct sight_survey *survey, const struct sight_subject *watcher) {
    const struct grid_entry *entries = survey->entries;
    uint32_t *found = survey->found;
    struct point at = watcher->at;
    int64_t left = column_of(survey, (int64_t)at.x + watcher->least.x);
    int64_t right = column_of(survey, (int64_t)at.x + watcher->most.x);
    int64_t bottom = row_of(survey, (int64_t)at.z + watcher->most.z);
    size_t near = 0;
    for (int64_t row = row_of(survey, (int64_t)at.z + watcher->least.z); row <= bottom; row++) {
        const uint32_t *starts = survey->starts + row * survey->columns;
        for (uint32_t i = starts[left], end = starts[right + 1]; i < end; i++) {
            found[near] = i;
            near += cone_reaches(watcher->sight->range_mm, at, entries[i].at);
        }
    }
    uint32_t self = (uint32_t)(watcher - survey->subjects.items);
    size_t count = 0;
    for (size_t i = 0; i < near; i++) {
        const struct grid_entry *other = &entries[found[i]];
        found[count] = other->subject;
        count += (size_t)cone_faces(&watcher->cone, at, other->at) * (other->subject != self);
    }
    return count;
}

static bool is_visible(const struct sim *sim, const struct sight_survey *survey,
                       const struct sight_subject *watcher, const struct sight_subject *other) {
    if (!may_differ(survey, watcher, other))
        return other->known == survey->looks;
    return looks_for(watcher->sight, other) &&
           (obstacle_sums_is_clear(&survey->sums, &watcher->box, &other->box) ||
            is_clear(sim, line_to(watcher, other))) &&
           (!sim->content->has_solids ||
            is_clear_of_solids(sim, line_to(watcher, other), watcher->entity, other->entity));
}

static void look(struct sim *sim, struct sight_survey *survey,
                 const struct sight_subject *watcher) {
    struct sight_subject *subjects = survey->subjects.items;
    struct entity *entity = watcher->entity;
    survey->looks++;
    for (size_t i = 0; i < entity->sightings.count; i++)
        subjects[entity->sightings.items[i].subject].known = survey->looks;
    size_t kept = 0;
    size_t gained = 0;
    for (size_t i = 0, count = find_in_view(survey, watcher); i < count; i++) {
        struct sight_subject *other = &subjects[survey->found[i]];
        if (!is_visible(sim, survey, watcher, other))
            continue;
        other->kept = survey->looks;
        if (other->known == survey->looks)
            kept++;
        else
            survey->found[gained++] = survey->found[i];
    }
    if (kept < entity->sightings.count)
        lose_sight(sim, survey, watcher);
    if (gained > 1)
        sort_items(survey->found, gained, sizeof *survey->found, by_number);
    for (size_t i = 0; i < gained; i++) {
        struct sight_line line = line_to(watcher, &subjects[survey->found[i]]);
        sighting_begin(sim, entity, subjects[survey->found[i]].entity, &line);
    }
}

int64_t sight_change_count(const struct sim *sim) {
    return sim->journal.writes[TABLE_ENTITIES] + sim->journal.writes[TABLE_ROUTES] +
           level_change_count(sim);
}

static bool is_anything_moving(const struct sim *sim) {
    return sim->journal.rows[TABLE_ROUTES].first != NULL;
}

void sight_look(struct sim *sim, int64_t changes) {
    if (!sim->content->longest_look_period ||
        (changes == sight_change_count(sim) && !is_anything_moving(sim) &&
         !sight_has_looks_left(sim)))
        return;
    struct sight_survey *survey = take_survey(sim);
    for (size_t i = 0; i < survey->subjects.count; i++) {
        struct sight_subject *watcher = &survey->subjects.items[i];
        const struct sight *sight = watcher->sight;
        if (!sight || !watcher->alive ||
            (sight->period > 1 && sim->summary.ticks % sight->period != watcher->phase))
            continue;
        look(sim, survey, watcher);
        watcher->looked = survey->number;
        if (sim->journal.row_count > sim->row_limit)
            pool_fail(&sim->pool, STATUS_FAILED,
                      "too many entities have one another in sight for the state's limit of "
                      "%" PRId64 " rows; shorten their `range`, or narrow it with `for`",
                      sim->row_limit);
    }
}

void sight_keep_looking(struct sim *sim, int64_t changes) {
    int64_t period = sim->content->longest_look_period;
    if (period && changes != sight_change_count(sim) && !is_anything_moving(sim))
        journal_set_int(&sim->journal, sim->session, FIELD_SESSION_LOOKS_UNTIL,
                        sim->summary.ticks + 1 + period);
}
