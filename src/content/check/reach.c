/* Finding targets that no actor can walk to, and hums that are inside walls.
 *
 * To avoid false alarms it assumes the best case: every door that some step unlocks is unlocked,
 * every wall that some step demolishes is gone, no solid is in the way, and an actor may start from
 * wherever it begins or some step puts it. A second pass adds the solids that no step touches, and
 * only warns, as a client may move them. */
#include "content/check/checker.h"

#include "base/decimal.h"
#include "content/claim_queue.h"
#include "content/names.h"
#include "sim/query_provider.h"

enum { MOST_ORIGINS = 256, SAMPLES = 64, TOLERANCE_MM = 2 };

/* The points from which an entity may start walking. */
struct origins {
    VEC(struct point) points;
    bool anywhere;
    bool moved;   /* some step moves the entity, so it is not a fixed target */
    bool shifted; /* some step carries, turns or removes it, so its box may not stay */
};

struct reach_check {
    struct inspector *inspector;
    const struct content *content;
    struct map by_kind;
    struct origins unnamed; /* from steps whose subject is known only at run time */
    struct origins anyone;
    int32_t thinnest_mm; /* the least radius of any kind of entity */
    struct map reported; /* the set of steps and parts */
    bool heeds_solids;
};

static const struct kind *kind_of(const struct reach_check *reach, struct ref ref) {
    const struct cast_member *member =
        ref.kind == REF_ENTITY ? map_get_text(&reach->content->members, ref.entity) : NULL;
    return member ? member->kind : NULL;
}

static struct origins *origins_of(struct reach_check *reach, const struct kind *kind) {
    struct origins *origins = kind ? map_get(&reach->by_kind, (uintptr_t)kind) : &reach->unnamed;
    if (!origins) {
        origins = POOL_NEW(reach->inspector->pool, struct origins);
        map_put(reach->inspector->pool, &reach->by_kind, (uintptr_t)kind, origins);
    }
    return origins;
}

static void add_origin(struct pool *pool, struct origins *origins, struct maybe_point at) {
    origins->anywhere |= !at.set || origins->points.count == MOST_ORIGINS;
    if (!origins->anywhere)
        VEC_PUSH(pool, &origins->points, at.value);
}

static void note_origin(struct reach_check *reach, const struct kind *kind, struct maybe_point at) {
    add_origin(reach->inspector->pool, origins_of(reach, kind), at);
    if (!kind || kind->actor)
        add_origin(reach->inspector->pool, &reach->anyone, at);
}

static struct point approach_of(const struct kind *kind, const struct part *part) {
    return point_offset(kind->at, kind->facing,
                        part->approach.set ? part->approach.value : part->at);
}

static bool stays_put(struct reach_check *reach, const struct kind *kind) {
    return kind && !kind->actor && !kind->random_at && !origins_of(reach, kind)->moved;
}

/* Returns where a route to `ref` ends, unless that can change. */
static struct maybe_point fixed_target(struct reach_check *reach, struct ref ref) {
    const struct kind *kind = kind_of(reach, ref);
    if (ref.kind == REF_POINT)
        return SOME_POINT(ref.at);
    if (!stays_put(reach, kind))
        return (struct maybe_point){0};
    const struct part *part = ref.part ? kind_part(kind, ref.part) : NULL;
    return SOME_POINT(part ? approach_of(kind, part) : kind->at);
}

static void note_origins(struct reach_check *reach) {
    const struct content *content = reach->content;
    for (size_t i = 0; i < content->cast.count; i++) {
        const struct kind *kind = content->cast.items[i].kind;
        if (!i || kind != content->cast.items[i - 1].kind)
            note_origin(reach, kind, (struct maybe_point){!kind->random_at, kind->at});
    }
    for (size_t i = 0; i < reach->inspector->outline.steps.count; i++) {
        const struct outlined_step *outlined = &reach->inspector->outline.steps.items[i];
        enum step_kind step = outlined->step->kind;
        const struct kind *kind =
            kind_of(reach, outline_resolve(outlined, outlined->step->subject));
        struct ref to = outline_resolve(outlined, outlined->step->to);
        bool carries = step == STEP_PLACE || step == STEP_MOVE || step == STEP_PARENT;
        origins_of(reach, kind)->moved |= carries || step == STEP_ROUTE;
        origins_of(reach, kind)->shifted |=
            carries || step == STEP_REMOVE || (kind && step == STEP_TURN);
        struct maybe_point at = {to.kind == REF_POINT, to.at};
        if (step == STEP_SPAWN)
            add_origin(reach->inspector->pool, &reach->anyone, at);
        else if (carries && (kind || step != STEP_PARENT))
            note_origin(reach, kind, at);
    }
}

/* Builds the best-case world. Returns false if a demolition's place is known only at run time. */
static bool make_open_world(struct reach_check *reach) {
    struct inspector *inspector = reach->inspector;
    struct error error;
    if (content_make_world(reach->content, &inspector->world, &error))
        pool_fail_with(inspector->pool, &error);
    for (size_t i = 0; i < inspector->outline.steps.count; i++) {
        const struct outlined_step *outlined = &inspector->outline.steps.items[i];
        const struct step *step = outlined->step;
        if (step->kind == STEP_DOOR &&
            (step->open.value || (step->locked.set && !step->locked.value)))
            world_set_door(inspector->world, step->door->number, (struct door){.open = true});
        if (step->kind != STEP_DEMOLISH)
            continue;
        struct maybe_point at = fixed_target(reach, outline_resolve(outlined, step->to));
        if (!at.set)
            return false;
        if (world_demolish(inspector->world, (struct demolition){at.value, step->radius_mm},
                           &error))
            pool_fail_with(inspector->pool, &error);
    }
    for (size_t i = 0; i < reach->content->doors.count; i++) {
        const struct door_def *door = &reach->content->doors.items[i];
        if (map_get_text(&inspector->mentioned, door->name))
            world_set_door(inspector->world, door->number, (struct door){.open = true});
    }
    if (nav_create(inspector->world, &inspector->nav, &error))
        pool_fail_with(inspector->pool, &error);
    inspector->links = link_planner_create(inspector->world, inspector->nav, reach->content->links);
    if (!inspector->links)
        pool_fail_no_memory(inspector->pool);
    return true;
}

/* Returns whether it added any. */
static bool add_fixed_solids(struct reach_check *reach) {
    const struct content *content = reach->content;
    for (size_t i = 0; !reach->unnamed.shifted && i < content->cast.count; i++) {
        const struct kind *kind = content->cast.items[i].kind;
        const struct solid *added = NULL;
        struct error error;
        if (kind->solid && stays_put(reach, kind) && !origins_of(reach, kind)->shifted &&
            kind_put_solid(kind, kind->at, kind->facing, reach->inspector->world, &added, &error))
            pool_fail_with(reach->inspector->pool, &error);
    }
    return world_has_solids(reach->inspector->world, BLOCKS_WALKERS);
}

struct reach_goal {
    struct point at; /* on the floor, if there is one beneath */
    bool on_floor;
    int64_t reach_mm; /* how near is near enough, if it is off the floor or on furniture */
    int64_t near_mm;  /* and otherwise */
};

static bool leads_to(const struct inspector *inspector, struct point from, struct reach_goal goal) {
    struct point end;
    struct error error;
    bool found = false;
    if (links_nearest_reachable(inspector->links, world_floor_below(inspector->world, from),
                                goal.at, fixed_max(goal.reach_mm, TOLERANCE_MM), &end, &found,
                                &error))
        pool_fail_with(inspector->pool, &error);
    return found && (!goal.on_floor || (int64_t)goal.at.y - end.y >= ON_FURNITURE_MM ||
                     point_distance(end, goal.at) <= fixed_max(goal.near_mm, TOLERANCE_MM));
}

static bool is_by_the_floor(const struct inspector *inspector, struct reach_goal goal) {
    struct random random = {0};
    struct point from;
    for (int i = 0; !goal.on_floor && i < SAMPLES; i++)
        if (level_random_floor(inspector->content->level, &random, &from) &&
            leads_to(inspector, from, goal))
            return true;
    return goal.on_floor;
}

static bool is_reached(const struct inspector *inspector, const struct origins *origins,
                       struct reach_goal goal) {
    for (size_t i = 0; i < origins->points.count; i++)
        if (leads_to(inspector, origins->points.items[i], goal))
            return true;
    return origins->anywhere && is_by_the_floor(inspector, goal);
}

/* A place that somebody is sent to. */
struct destination {
    const struct kind *walker; /* NULL for any actor */
    const char *what;
    struct point at;
    int64_t near_mm;
    bool is_entity;
    bool ends_beside; /* if the place is inside a solid, any side of that will do */
    struct position written;
};

static const char *cause_of(const struct reach_check *reach, const struct kind *walker) {
    if (reach->heeds_solids)
        return "solids that no step moves cover it, or close every way";
    return walker && walker->radius_mm > reach->content->walker_radius_mm
               ? "walls, locked doors or gaps too narrow for its radius close every way"
               : "walls or locked doors close every way";
}

/* Reports the place if it is unreachable, and then returns true. */
static bool check_destination(struct reach_check *reach, const struct destination *to) {
    struct inspector *inspector = reach->inspector;
    const struct kind *walker = to->walker;
    int32_t radius_mm = walker ? walker->radius_mm : reach->thinnest_mm;
    struct reach_goal goal = {.at = world_floor_below(inspector->world, to->at),
                              .reach_mm = fixed_max(to->near_mm, to->is_entity ? ARMS_REACH_MM : 0),
                              .near_mm = to->near_mm};
    const struct solid *solid = world_solid_around(inspector->world, goal.at, radius_mm);
    bool is_covered = solid && solid_distance_mm(solid, point2_of(goal.at)) < 0;
    goal.on_floor = !solid && world_on_floor(inspector->world, goal.at);
    if (solid && !is_covered)
        goal.reach_mm = fixed_max(goal.reach_mm, ARMS_REACH_MM) + radius_mm;
    else if (solid && to->ends_beside)
        goal.reach_mm += point_ground_distance((struct point){0}, solid->size) + radius_mm;
    link_planner_set_radius(inspector->links, radius_mm);
    if (is_reached(inspector, walker ? origins_of(reach, walker) : &reach->anyone, goal) ||
        is_reached(inspector, &reach->unnamed, goal))
        return false;
    char x[DECIMAL_TEXT_SIZE];
    char z[DECIMAL_TEXT_SIZE];
    decimal_format(to->at.x, 3, x);
    decimal_format(to->at.z, 3, z);
    bool is_error = !inspector->rules_rearrange && !reach->heeds_solids;
    if (reach->heeds_solids || is_by_the_floor(inspector, goal))
        inspector_report(inspector, is_error, "reach", to->written,
                         "%s at [%s, %s] is unreachable for %s: %s; move it, or open a way",
                         to->what, x, z, walker ? walker->name : "every actor",
                         cause_of(reach, walker));
    else
        inspector_report(inspector, is_error, "reach", to->written,
                         "%s at [%s, %s] is unreachable: it is in a wall or off the floor; move it "
                         "onto the floor",
                         to->what, x, z);
    return true;
}

/* `source` is the step or the part that names the place. */
static void check_once(struct reach_check *reach, const void *source, struct destination to) {
    if (!map_get(&reach->reported, (uintptr_t)source) && check_destination(reach, &to))
        map_put(reach->inspector->pool, &reach->reported, (uintptr_t)source, source);
}

/* Only the front of a line must be in reach: places that have no room are skipped. */
static void check_line(struct reach_check *reach, const struct outlined_step *outlined) {
    const struct step *step = outlined->step;
    struct refs line = step_queueing(step)->line;
    struct ref first = line.count ? outline_resolve(outlined, line.items[0]) : (struct ref){0};
    if (first.kind == REF_POINT)
        check_once(reach, step,
                   (struct destination){.what = "the front of the line",
                                        .at = first.at,
                                        .ends_beside = true,
                                        .written = step->written});
}

static void check_routes(struct reach_check *reach) {
    for (size_t i = 0; i < reach->inspector->outline.steps.count; i++) {
        const struct outlined_step *outlined = &reach->inspector->outline.steps.items[i];
        const struct step *step = outlined->step;
        if (step->queues)
            check_line(reach, outlined);
        if (step->kind != STEP_ROUTE)
            continue;
        struct ref to = outline_resolve(outlined, step->to);
        struct maybe_point at = fixed_target(reach, to);
        bool to_entity = to.kind == REF_ENTITY;
        if (at.set)
            check_once(
                reach, step,
                (struct destination){kind_of(reach, outline_resolve(outlined, step->subject)),
                                     to_entity ? to.entity : "the target", at.value, step->near_mm,
                                     to_entity, to_entity, step->written});
    }
}

/* An actor must stand exactly on an approach, so getting near it is not enough. */
static void check_approaches(struct reach_check *reach) {
    const struct content *content = reach->content;
    for (size_t i = 0; i < content->cast.count; i++) {
        const struct kind *kind = content->cast.items[i].kind;
        if ((i && kind == content->cast.items[i - 1].kind) || !stays_put(reach, kind))
            continue;
        for (size_t j = 0; j < kind->parts.count; j++) {
            const struct part *part = &kind->parts.items[j];
            struct error what;
            error_set(&what, STATUS_OK, "the approach of %s.%s", kind->name, part->name);
            if (part->approach.set)
                check_once(reach, part,
                           (struct destination){.what = what.message,
                                                .at = approach_of(kind, part),
                                                .ends_beside = true,
                                                .written = part->written});
        }
    }
}

static void check_hums(struct reach_check *reach) {
    const struct world *world = reach->inspector->world;
    for (size_t i = 0; i < reach->content->cast.count; i++) {
        const struct kind *kind = reach->content->cast.items[i].kind;
        if (kind->hum && stays_put(reach, kind) &&
            world_in_wall(world, hearing_ear(world, kind->at)))
            inspector_report(reach->inspector, false, "reach", kind->hum_written,
                             "%s is inside a wall, so nobody will hear it; move it to the side "
                             "that it should be heard on",
                             kind->name);
    }
}

static int32_t least_radius_mm(const struct content *content) {
    const struct name_list *names = &content->names->kinds;
    int32_t least_mm = content->walker_radius_mm;
    for (size_t i = 0; i < names->count; i++) {
        const struct kind *kind = map_get_text(&content->kinds, names->items[i]);
        least_mm = (int32_t)fixed_min(least_mm, kind->radius_mm);
    }
    return least_mm;
}

void inspect_reach(struct inspector *inspector) {
    struct reach_check reach = {.inspector = inspector,
                                .content = inspector->content,
                                .thinnest_mm = least_radius_mm(inspector->content)};
    note_origins(&reach);
    reach.anyone.anywhere |= !reach.anyone.points.count;
    if (!make_open_world(&reach))
        return;
    check_routes(&reach);
    check_approaches(&reach);
    check_hums(&reach);
    reach.heeds_solids = add_fixed_solids(&reach);
    if (reach.heeds_solids) {
        check_routes(&reach);
        check_approaches(&reach);
    }
}
