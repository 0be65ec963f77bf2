/* Finding marks that cannot be walked to.
 *
 * It gives the scenario the benefit of every doubt: each door that some step unlocks is unlocked,
 * each wall that some step demolishes is gone, and a walker may set out from wherever it starts or
 * some step puts it. */
#include "content/check/checker.h"

#include "acoustics/hearing.h"
#include "base/decimal.h"
#include "base/fixed.h"
#include "sim/query_provider.h"
#include "world/overlay.h"

enum { MOST_ORIGINS = 256, SAMPLES = 64, TOLERANCE_MM = 2 };

/* Where someone may set out from. */
struct origins {
    VEC(struct point) points;
    bool anywhere;
    bool moved; /* by some step, so it is no fixed target */
};

struct ways {
    struct inspector *inspector;
    const struct content *content;
    struct map by_kind;
    struct origins unnamed; /* of steps whose subject only a run can tell */
    struct origins anyone;
};

static const struct kind *kind_of(const struct ways *ways, struct ref ref) {
    const struct cast_member *member =
        ref.kind == REF_ENTITY ? map_get_text(&ways->content->members, ref.entity) : NULL;
    return member ? member->kind : NULL;
}

static struct origins *origins_of(struct ways *ways, const struct kind *kind) {
    struct origins *origins = kind ? map_get(&ways->by_kind, (uintptr_t)kind) : &ways->unnamed;
    if (!origins) {
        origins = POOL_NEW(ways->inspector->pool, struct origins);
        map_put(ways->inspector->pool, &ways->by_kind, (uintptr_t)kind, origins);
    }
    return origins;
}

static void add_origin(struct pool *pool, struct origins *origins, struct maybe_point at) {
    origins->anywhere |= !at.set || origins->points.count == MOST_ORIGINS;
    if (!origins->anywhere)
        VEC_PUSH(pool, &origins->points, at.value);
}

static void note_origin(struct ways *ways, const struct kind *kind, struct maybe_point at) {
    add_origin(ways->inspector->pool, origins_of(ways, kind), at);
    if (!kind || kind->actor)
        add_origin(ways->inspector->pool, &ways->anyone, at);
}

static struct point approach_of(const struct kind *kind, const struct part *part) {
    return point_offset(kind->at, kind->facing,
                        part->approach.set ? part->approach.value : part->at);
}

static bool stays_put(struct ways *ways, const struct kind *kind) {
    return kind && !kind->actor && !kind->random_at && !origins_of(ways, kind)->moved;
}

/* Where a route to it ends, if that never changes. */
static struct maybe_point fixed_target(struct ways *ways, struct ref ref) {
    const struct kind *kind = kind_of(ways, ref);
    if (ref.kind == REF_POINT)
        return SOME_POINT(ref.at);
    if (!stays_put(ways, kind))
        return (struct maybe_point){0};
    const struct part *part = ref.part ? kind_part(kind, ref.part) : NULL;
    return SOME_POINT(part ? approach_of(kind, part) : kind->at);
}

static void note_origins(struct ways *ways) {
    const struct content *content = ways->content;
    for (size_t i = 0; i < content->cast.count; i++) {
        const struct kind *kind = content->cast.items[i].kind;
        if (!i || kind != content->cast.items[i - 1].kind)
            note_origin(ways, kind, (struct maybe_point){!kind->random_at, kind->at});
    }
    for (size_t i = 0; i < ways->inspector->outline.steps.count; i++) {
        const struct outlined_step *outlined = &ways->inspector->outline.steps.items[i];
        enum step_kind step = outlined->step->kind;
        const struct kind *kind = kind_of(ways, outline_resolve(outlined, outlined->step->subject));
        struct ref to = outline_resolve(outlined, outlined->step->to);
        bool carries = step == STEP_PLACE || step == STEP_MOVE || step == STEP_PARENT;
        origins_of(ways, kind)->moved |= carries || step == STEP_ROUTE;
        struct maybe_point at = {to.kind == REF_POINT, to.at};
        if (step == STEP_SPAWN)
            add_origin(ways->inspector->pool, &ways->anyone, at);
        else if (carries && (kind || step != STEP_PARENT))
            note_origin(ways, kind, at);
    }
}

/* False if some wall falls where only a run can tell. */
static bool open_up(struct ways *ways) {
    struct inspector *inspector = ways->inspector;
    struct error error;
    if (content_make_world(ways->content, &inspector->world, &error))
        pool_fail_with(inspector->pool, &error);
    for (size_t i = 0; i < inspector->outline.steps.count; i++) {
        const struct outlined_step *outlined = &inspector->outline.steps.items[i];
        const struct step *step = outlined->step;
        if (step->kind == STEP_DOOR &&
            (step->open.value || (step->locked.set && !step->locked.value)))
            world_set_door(inspector->world, step->door->number, (struct door){.open = true});
        if (step->kind != STEP_DEMOLISH)
            continue;
        struct maybe_point at = fixed_target(ways, outline_resolve(outlined, step->to));
        if (!at.set)
            return false;
        if (world_demolish(inspector->world, (struct demolition){at.value, step->radius_mm},
                           &error))
            pool_fail_with(inspector->pool, &error);
    }
    for (size_t i = 0; i < ways->content->doors.count; i++) {
        const struct door_def *door = &ways->content->doors.items[i];
        if (map_get_text(&inspector->mentioned, door->name))
            world_set_door(inspector->world, door->number, (struct door){.open = true});
    }
    if (nav_create(inspector->world, &inspector->nav, &error))
        pool_fail_with(inspector->pool, &error);
    return true;
}

struct goal {
    struct point at; /* on the floor, if there is one beneath */
    bool on_floor;
    int64_t reach_mm; /* how near will do */
};

static bool leads_to(const struct inspector *inspector, struct point from, struct goal goal) {
    struct point end;
    return nav_nearest_reachable(inspector->nav, world_floor_below(inspector->world, from), goal.at,
                                 goal.on_floor ? TOLERANCE_MM : goal.reach_mm, &end);
}

static bool is_by_the_floor(const struct inspector *inspector, struct goal goal) {
    struct random random = {0};
    struct point from;
    for (int i = 0; !goal.on_floor && i < SAMPLES; i++)
        if (level_random_floor(inspector->content->level, &random, &from) &&
            leads_to(inspector, from, goal))
            return true;
    return goal.on_floor;
}

static bool is_reached(const struct inspector *inspector, const struct origins *origins,
                       struct goal goal) {
    for (size_t i = 0; i < origins->points.count; i++)
        if (leads_to(inspector, origins->points.items[i], goal))
            return true;
    return origins->anywhere && is_by_the_floor(inspector, goal);
}

/* With no kind, anyone may be the walker. Returns whether it found fault. */
static bool check_mark(struct ways *ways, const struct kind *walker, const char *what,
                       struct point at, int64_t reach_mm, struct position written) {
    struct inspector *inspector = ways->inspector;
    struct goal goal = {.at = world_floor_below(inspector->world, at), .reach_mm = reach_mm};
    goal.on_floor = world_on_floor(inspector->world, goal.at);
    if (is_reached(inspector, walker ? origins_of(ways, walker) : &ways->anyone, goal) ||
        is_reached(inspector, &ways->unnamed, goal))
        return false;
    char x[DECIMAL_TEXT_SIZE];
    char z[DECIMAL_TEXT_SIZE];
    decimal_format(at.x, 3, x);
    decimal_format(at.z, 3, z);
    if (is_by_the_floor(inspector, goal))
        inspector_report(inspector, !inspector->rules_rearrange, "reach", written,
                         "%s at [%s, %s] is unreachable for %s: walls or locked doors close every "
                         "way; move it, or open a way",
                         what, x, z, walker ? walker->name : "every actor");
    else
        inspector_report(inspector, !inspector->rules_rearrange, "reach", written,
                         "%s at [%s, %s] is unreachable: it is in a wall or off the floor; move it "
                         "onto the floor",
                         what, x, z);
    return true;
}

static void check_routes(struct ways *ways) {
    struct map blamed = {0};
    for (size_t i = 0; i < ways->inspector->outline.steps.count; i++) {
        const struct outlined_step *outlined = &ways->inspector->outline.steps.items[i];
        const struct step *step = outlined->step;
        if (step->kind != STEP_ROUTE || map_get(&blamed, (uintptr_t)step))
            continue;
        struct ref to = outline_resolve(outlined, step->to);
        struct maybe_point at = fixed_target(ways, to);
        bool to_entity = to.kind == REF_ENTITY;
        if (at.set &&
            check_mark(ways, kind_of(ways, outline_resolve(outlined, step->subject)),
                       to_entity ? to.entity : "the target", at.value,
                       fixed_max(step->near_mm, to_entity ? ARMS_REACH_MM : 0), step->written))
            map_put(ways->inspector->pool, &blamed, (uintptr_t)step, step);
    }
}

/* An approach is where someone is meant to stand, so near is not enough. */
static void check_approaches(struct ways *ways) {
    const struct content *content = ways->content;
    for (size_t i = 0; i < content->cast.count; i++) {
        const struct kind *kind = content->cast.items[i].kind;
        if ((i && kind == content->cast.items[i - 1].kind) || !stays_put(ways, kind))
            continue;
        for (size_t j = 0; j < kind->parts.count; j++) {
            const struct part *part = &kind->parts.items[j];
            struct error what;
            error_set(&what, STATUS_OK, "the approach of %s.%s", kind->name, part->name);
            if (part->approach.set)
                check_mark(ways, NULL, what.message, approach_of(kind, part), 0, part->written);
        }
    }
}

static void check_hums(struct ways *ways) {
    const struct world *world = ways->inspector->world;
    for (size_t i = 0; i < ways->content->cast.count; i++) {
        const struct kind *kind = ways->content->cast.items[i].kind;
        if (kind->hum && stays_put(ways, kind) &&
            world_in_wall(world, hearing_ear(world, kind->at)))
            inspector_report(ways->inspector, false, "reach", kind->hum_written,
                             "%s is inside a wall, so nobody will hear it; move it to the side "
                             "that it should be heard on",
                             kind->name);
    }
}

void inspect_reach(struct inspector *inspector) {
    struct ways ways = {.inspector = inspector, .content = inspector->content};
    note_origins(&ways);
    ways.anyone.anywhere |= !ways.anyone.points.count;
    if (!open_up(&ways))
        return;
    check_routes(&ways);
    check_approaches(&ways);
    check_hums(&ways);
}
