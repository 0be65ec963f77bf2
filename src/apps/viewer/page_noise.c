/* The sheets of noises, and of the path that each took to its listeners. A recording has only a
 * path's length, so the path is found again, with the doors, walls and solids of that moment. */
#include "apps/viewer/page_work.h"
#include "base/sort.h"
#include "runtime/replay/behaviour.h"

enum { MOST_SEARCHES = 20000, SLACK_MM = 2 };

/* An entity whose box blocks sound. */
struct screening_entity {
    const struct page_entity *entity;
    const struct kind *kind;
    const struct solid *added;
};

struct acoustics {
    struct page_work *work;
    const struct content *content; /* in force for the noise in hand, */
    size_t period;                 /* and its period */
    size_t doors, demolitions;     /* how many have been applied to the world */
    VEC(struct screening_entity) screens;
    int64_t searches;
    size_t outdated_ways; /* that this release finds with another length */
};

struct noise {
    const struct page_op *op;
    struct point at;
    int64_t range_mm;
};

static const struct page_pose *pose_at(const struct page_entity *entity, int64_t at_us) {
    const struct page_pose *poses = entity->poses[PAGE_DECIDED].items;
    size_t low = 0;
    for (size_t high = entity->poses[PAGE_DECIDED].count; low + 1 < high;) {
        size_t middle = (low + high) / 2;
        *(poses[middle].at_us <= at_us ? &low : &high) = middle;
    }
    return entity->poses[PAGE_DECIDED].count ? &poses[low] : &entity->now[PAGE_DECIDED];
}

/* Returns the world position of an offset from the entity, in which +Z is ahead. */
static struct point place_beside(struct page_work *work, const struct page_entity *entity,
                                 int64_t at_us, struct point offset) {
    const struct page_pose *pose = pose_at(entity, at_us);
    for (size_t depth = 0; pose->parent && depth < work->entities.count; depth++)
        pose = pose_at(pose->parent, at_us);
    if (!pose->path)
        return point_offset(pose->at, pose->facing, offset);
    struct points points = pose->path->points;
    int64_t *times_us = arena_alloc(&work->scratch, points.count, sizeof *times_us);
    int64_t whole_mm = fixed_max(points_length(points), 1);
    int64_t gone_mm = 0;
    for (size_t i = 1; i < points.count; i++) {
        gone_mm += point_distance(points.items[i - 1], points.items[i]);
        times_us[i - 1] = fixed_scale(pose->duration_us, gone_mm, whole_mm);
    }
    struct course course = {points, {times_us, points.count - 1}, pose->arc_mm, pose->steady};
    return point_offset(course_position(&course, at_us - pose->start_us),
                        course_facing(&course, at_us - pose->start_us, pose->facing), offset);
}

static struct point place_of(struct page_work *work, const struct page_entity *entity,
                             int64_t at_us) {
    return place_beside(work, entity, at_us, (struct point){0});
}

/* The world is made again when it is next needed. */
static void change_period(struct acoustics *acoustics, size_t period) {
    struct page_work *work = acoustics->work;
    if (acoustics->content && acoustics->period == period)
        return;
    if (work->hearing)
        hearing_destroy(work->hearing);
    if (work->world)
        world_destroy(work->world);
    work->hearing = NULL;
    work->world = NULL;
    acoustics->doors = acoustics->demolitions = 0;
    acoustics->period = period;
    acoustics->content = page_content(work, period);
    acoustics->screens.count = 0;
    for (size_t i = 0; i < work->entities.count && acoustics->content->has_solids; i++) {
        const struct kind *kind = page_kind(acoustics->content, work->entities.items[i]);
        if (kind && kind->solid && (kind->solid->blocks & BLOCKS_SOUND))
            VEC_PUSH(&work->pool, &acoustics->screens,
                     (struct screening_entity){work->entities.items[i], kind, NULL});
    }
}

static void set_door(const struct acoustics *acoustics, const struct door_sample *door) {
    const struct door_def *def = map_get_text(&acoustics->content->door_names, door->name);
    if (def)
        world_set_door(
            acoustics->work->world, def->number,
            (struct door){door->fields.open, door->fields.locked, def->start.transmission});
}

static void put_screens(struct acoustics *acoustics, int64_t at_us) {
    struct page_work *work = acoustics->work;
    for (size_t i = 0; i < acoustics->screens.count; i++) {
        struct screening_entity *screen = &acoustics->screens.items[i];
        const struct page_pose *pose = pose_at(screen->entity, at_us);
        bool stands = pose->exists && pose->at_us <= at_us && !pose->parent && !pose->path;
        page_must(work, kind_put_solid(stands ? screen->kind : NULL, pose->at, pose->facing,
                                       work->world, &screen->added, &work->error));
    }
}

static void bring_world_to(struct acoustics *acoustics, int64_t before_us) {
    struct page_work *work = acoustics->work;
    put_screens(acoustics, before_us - 1);
    for (; acoustics->doors < work->doors[PAGE_DECIDED].count; acoustics->doors++) {
        const struct page_door *change = &work->doors[PAGE_DECIDED].items[acoustics->doors];
        if (change->at_us >= before_us)
            break;
        set_door(acoustics, &change->door);
    }
    for (; acoustics->demolitions < work->demolitions[PAGE_DECIDED].count;
         acoustics->demolitions++) {
        const struct page_demolition *next =
            &work->demolitions[PAGE_DECIDED].items[acoustics->demolitions];
        if (next->at_us >= before_us)
            break;
        page_must(work, world_demolish(work->world,
                                       (struct demolition){next->at, (int32_t)next->radius_mm},
                                       &work->error));
    }
}

static int64_t range_of(const struct acoustics *acoustics, const struct op *op) {
    const struct sound *sound = map_get_text(&acoustics->content->sounds, op->sound);
    return op->radius_mm || !sound ? op->radius_mm : sound->noise_mm;
}

static struct point source_of(const struct acoustics *acoustics, const struct op *op) {
    struct page_work *work = acoustics->work;
    if (!op->actor)
        return op->at.value;
    const struct page_entity *entity = page_entity(work, op->actor);
    const struct part *part = part_with_place(page_kind(acoustics->content, entity), op->mask);
    return place_beside(work, entity, op->stamp_us, part ? part->at : (struct point){0});
}

static struct point source_in_air(const struct acoustics *acoustics, const struct op *op) {
    struct page_work *work = acoustics->work;
    struct point at = source_of(acoustics, op);
    if (!op->actor || !op->mask)
        return hearing_ear(work->world, at);
    return source_of_part(work->world, place_of(work, page_entity(work, op->actor), op->stamp_us),
                          at);
}

static struct page_path *find_way(struct acoustics *acoustics, const struct op *op,
                                  const struct page_listener *listener) {
    struct page_work *work = acoustics->work;
    arena_reset(&work->scratch);
    if (!work->world)
        page_must(work, content_make_world(acoustics->content, &work->world, &work->error));
    struct point ends[2] = {
        source_in_air(acoustics, op),
        hearing_ear(work->world, place_of(work, listener->entity, op->stamp_us))};
    if (listener->path_mm <= point_distance(ends[0], ends[1]) + SLACK_MM)
        return page_path(work, (struct points){ends, 2});
    if (++acoustics->searches > MOST_SEARCHES)
        return NULL;
    if (!work->hearing) {
        page_must(work, hearing_create(work->world, &work->hearing, &work->error));
        hearing_stream_from(work->hearing, work->def->sectors);
    }
    const struct kind *kind = page_kind(acoustics->content, listener->entity);
    int64_t keenness = kind ? kind->hearing : FIXED_ONE;
    int64_t tick = tick_containing(op->stamp_us, work->tick_rate);
    struct hearing_way way = {0};
    /* A door or a solid that moved in the noise's own tick may have done so before it or after. */
    for (int64_t after = 0; after < 2; after++) {
        struct hearing_check check = {
            .range_mm = fixed_scale(range_of(acoustics, op), keenness, FIXED_ONE), .ear = ends[1]};
        bring_world_to(acoustics, tick_start_us(tick + after, work->tick_rate));
        page_must(work, hearing_explain(work->hearing, ends[0], &check, &way, &work->error));
        if (check.heard && fixed_abs(check.path_mm - listener->path_mm) <= SLACK_MM)
            return page_path(work, way.points);
    }
    const struct log_preamble *preamble = log_reader_preamble(work->def->reader);
    if (!behaviour_explain(behaviour_history, preamble, DIFFERS_IN_HEARING_TICK).count)
        return page_path(work, way.points);
    acoustics->outdated_ways++;
    return NULL;
}

static int by_stamp(const void *a, const void *b) {
    const struct op *first = &(*(const struct page_op *const *)a)->op;
    const struct op *second = &(*(const struct page_op *const *)b)->op;
    if (first->stamp_us != second->stamp_us)
        return first->stamp_us < second->stamp_us ? -1 : 1;
    return compare_numbers(first->id, second->id);
}

/* The result has no range if the sound is no noise. */
static struct noise follow_sound(struct acoustics *acoustics, struct page_op *sound) {
    const struct op *op = &sound->op;
    change_period(acoustics, page_period_at(acoustics->work, op->stamp_us));
    struct noise noise = {.op = sound, .range_mm = range_of(acoustics, op)};
    if (!noise.range_mm)
        return noise;
    arena_reset(&acoustics->work->scratch);
    noise.at = source_of(acoustics, op);
    for (size_t i = 0; i < sound->listeners.count; i++) {
        struct page_listener *listener = &sound->listeners.items[i];
        listener->way = listener->heard ? find_way(acoustics, op, listener) : NULL;
    }
    return noise;
}

static void put_sheets(struct page_work *work, const struct noise *noises, size_t count) {
    SHEET_BEGIN(work, "noises", "+op", "sound", "point", "range", "+end");
    int64_t end = 0;
    for (size_t i = 0; i < count; i++) {
        sheet_int(work, noises[i].op->op.id);
        sheet_text(work, noises[i].op->op.sound);
        sheet_position(work, noises[i].at);
        sheet_int(work, noises[i].range_mm);
        sheet_int(work, end += (int64_t)noises[i].op->listeners.count);
    }
    sheet_end(work);
    SHEET_BEGIN(work, "listeners", "name", "length", "+path");
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < noises[i].op->listeners.count; k++) {
            const struct page_listener *listener = &noises[i].op->listeners.items[k];
            sheet_text(work, listener->entity->name);
            sheet_maybe(work, (struct maybe_int){listener->heard, listener->path_mm});
            sheet_path(work, listener->way);
        }
    }
    sheet_end(work);
}

void page_put_noises(struct page_work *work) {
    struct acoustics acoustics = {.work = work};
    VEC(struct page_op *) sounds = {0};
    VEC(struct noise) noises = {0};
    for (size_t i = 0; i < work->ops.count; i++)
        if (work->ops.items[i]->op.kind == OP_SOUND && work->ops.items[i]->op.sound)
            VEC_PUSH(&work->pool, &sounds, work->ops.items[i]);
    sort_items((void *)sounds.items, sounds.count, sizeof(struct page_op *), by_stamp);
    for (size_t i = 0; i < sounds.count; i++) {
        struct noise noise = follow_sound(&acoustics, sounds.items[i]);
        if (noise.range_mm)
            VEC_PUSH(&work->pool, &noises, noise);
    }
    put_sheets(work, noises.items, noises.count);
    if (acoustics.outdated_ways)
        page_notice(work,
                    "Hearing has changed since this was recorded, so %zu of the ways that "
                    "noises took are not drawn.",
                    acoustics.outdated_ways);
    if (acoustics.searches > MOST_SEARCHES)
        page_notice(work, "Only the first %d ways that noises took round corners are drawn.",
                    MOST_SEARCHES);
}
