/* Fits detours into the level. */
#include "render/crowd/sidestep.h"

#include "render/door.h"
#include "world/slide.h"
#include "world/sweep.h"

enum {
    LOOK_AHEAD_MS = 2600,
    LOOK_AHEAD_LIMIT_MM = 200000,
    DOORSTEP_MM = 10,
    ROUNDING_MM = 3,
    SAME_FLOOR_MM = 500,
    JOINED_CORNERS = 4,
    MOST_STRAIGHTENINGS = 4,
};

int64_t sidestep_limit_us(const struct lookout *lookout) {
    const struct walk *walk = lookout->walk;
    const struct transit_list *doors = walk->transits ? &walk->transits->route : NULL;
    for (size_t i = doors ? doors->entered : 0; doors && i < doors->count; i++)
        if (!door_shown(lookout->render, doors->items[i].door)->open)
            return doors->items[i].enter_us - walk_time_for_us(walk, DOORSTEP_MM);
    return walk->end_us;
}

struct point sidestep_sweep(const struct lookout *lookout, struct point from, struct point to) {
    return world_sweep(
        lookout->render->world,
        &(struct sweep){.from = from, .to = to, .radius_mm = lookout->body->radius_mm});
}

static bool is_within_mm(struct point a, struct point b, int64_t mm) {
    return point2_dot(point2_of(a), point2_of(b), point2_of(b)) <= mm * mm &&
           fixed_abs((int64_t)a.y - b.y) <= SAME_FLOOR_MM + mm;
}

bool sidestep_reaches(const struct lookout *lookout, struct point from, struct waypoint join) {
    const struct world *world = lookout->render->world;
    int32_t radius_mm = lookout->body->radius_mm;
    struct sweep sweep = {.from = from, .to = join.at, .radius_mm = radius_mm};
    struct point end = world_sweep(world, &sweep);
    if (is_within_mm(end, join.at, ROUNDING_MM))
        return true;
    /* A walk may end nearer to a wall than its radius, and goes right up to a closed door. */
    if (join.played_us < sidestep_limit_us(lookout) ||
        !is_within_mm(end, join.at, 2 * (int64_t)radius_mm))
        return false;
    sweep = (struct sweep){.from = end, .to = join.at};
    return is_within_mm(world_sweep(world, &sweep), join.at, ROUNDING_MM);
}

/* Returns where the playhead would be, at the start of a detour of this length. */
static bool is_early(const struct lookout *lookout, int64_t length_mm, int64_t join_us) {
    const struct walk *walk = lookout->walk;
    return join_us - walk_time_for_us(walk, length_mm + ROUNDING_MM) >
           lookout->render->now_us - walk->activity.head.origin_us;
}

static void add_join(const struct lookout *lookout, struct joins *joins, int64_t played_us) {
    if (played_us > lookout->played_us &&
        (!joins->count || played_us < joins->items[joins->count - 1].played_us))
        joins->items[joins->count++] =
            (struct waypoint){walk_position(lookout->walk, played_us), played_us};
}

static void add_corners(const struct lookout *lookout, struct joins *joins, int64_t limit_us) {
    int64_t corners_us[JOINED_CORNERS];
    size_t count = 0;
    for (int64_t at_us = lookout->played_us;
         count < JOINED_CORNERS && at_us < limit_us && at_us >= lookout->played_us;)
        corners_us[count++] = at_us = walk_leg(lookout->walk, at_us).until_us;
    while (count)
        add_join(lookout, joins, fixed_min(corners_us[--count], limit_us));
}

struct joins sidestep_joins(const struct lookout *lookout) {
    const struct walk *walk = lookout->walk;
    int64_t limit_us = sidestep_limit_us(lookout);
    int64_t corner_us = walk_leg(walk, lookout->played_us).until_us;
    int64_t ahead_us = fixed_min(INT64_C(1000) * LOOK_AHEAD_MS * lookout->stretch,
                                 walk_time_for_us(walk, LOOK_AHEAD_LIMIT_MM));
    struct joins all = {0};
    /* A way round those who stand must not be cut short. */
    if (lookout->played_us < walk->avoider.bypass_until_us)
        ahead_us = fixed_max(ahead_us / 4, fixed_min(corner_us - lookout->played_us, ahead_us));
    else if (walk->detour.points.count && walk->rejoin_us > lookout->played_us + ahead_us)
        add_join(lookout, &all, fixed_min(walk->rejoin_us, limit_us));
    for (int halved = 0; halved < 3; halved++)
        add_join(lookout, &all, fixed_min(lookout->played_us + (ahead_us >> halved), limit_us));
    add_corners(lookout, &all, limit_us);

    struct joins joins = {0};
    struct point here = lookout->body->at[0];
    for (size_t i = 0; i < all.count; i++) {
        struct waypoint join = all.items[i];
        if (joins.count || join.played_us <= corner_us ||
            (!is_early(lookout, point_distance(here, join.at), join.played_us) &&
             sidestep_reaches(lookout, here, join)))
            joins.items[joins.count++] = join;
    }
    return joins;
}

bool sidestep_lay(const struct lookout *lookout, struct points turns, struct waypoint join,
                  struct sidestep *sidestep) {
    struct render *render = lookout->render;
    const struct walk *walk = lookout->walk;
    struct point *corners = SCRATCH(render, struct point, turns.count + 2);
    corners[0] = lookout->body->at[0];
    for (size_t i = 0; i < turns.count; i++)
        corners[i + 1] = turns.items[i];
    corners[turns.count + 1] = join.at;
    struct points rest = walk_detour_after(walk, join.played_us);
    size_t room = 1 + rest.count;
    for (size_t i = 0; i <= turns.count; i++)
        room += slide_point_limit(corners[i], corners[i + 1]);
    struct point *points = SCRATCH(render, struct point, room);
    size_t count = 1;
    for (size_t i = 0; i <= turns.count; i++)
        count += slide_drape(render->world, corners[i], corners[i + 1], points + count - 1) - 1;
    if (is_early(lookout, points_length((struct points){points, count}), join.played_us))
        return false;
    for (size_t i = 0; i < rest.count; i++)
        points[count++] = rest.items[i];
    *sidestep = (struct sidestep){{points, count}, rest.count ? walk->rejoin_us : join.played_us};
    return true;
}

bool sidestep_through(const struct lookout *lookout, struct point via, const struct joins *joins,
                      struct sidestep *sidestep) {
    struct points turns = {&via, 1};
    for (size_t i = 0; i < joins->count; i++)
        if (sidestep_reaches(lookout, via, joins->items[i]) &&
            sidestep_lay(lookout, turns, joins->items[i], sidestep))
            return true;
    /* With no way on in sight, it can still step out of the way and come back. */
    struct waypoint here = {lookout->body->at[0], lookout->played_us};
    return sidestep_lay(lookout, turns, here, sidestep);
}

bool sidestep_meets_solid(const struct lookout *lookout) {
    const struct render *render = lookout->render;
    const struct walk *walk = lookout->walk;
    if (!world_has_solids(render->world, BLOCKS_WALKERS) ||
        !playhead_lag_us(&walk->activity.head, render->now_us))
        return false;
    /* A route may end nearer to a solid than its radius. */
    int64_t until_us = walk->end_us - walk_time_for_us(walk, lookout->body->radius_mm);
    struct sweep sweep = {.to = lookout->body->at[0],
                          .radius_mm = lookout->body->radius_mm * 3 / 4,
                          .opens_doors = true};
    until_us = fixed_min(until_us, lookout->played_us + knot_us(SIGHT_KNOT, lookout->stretch));
    for (int64_t played_us = lookout->played_us; played_us < until_us;) {
        played_us = fixed_clamp(walk_leg(walk, played_us).until_us, played_us + CROWD_STEP_US / 4,
                                until_us);
        sweep.from = sweep.to;
        sweep.to = walk_position(walk, played_us);
        if (!is_within_mm(world_sweep(render->world, &sweep), sweep.to, ROUNDING_MM))
            return true;
    }
    return false;
}

struct points crowd_straighten(struct render *render, const struct walk *walk, struct points way) {
    const struct kind *kind = walk->activity.entity->kind;
    struct point end = way.items[way.count - 1];
    for (size_t i = 0; i + 2 < way.count && i < MOST_STRAIGHTENINGS; i++) {
        struct sweep sweep = {
            .from = way.items[i], .to = end, .radius_mm = kind ? kind->radius_mm : 0};
        if (!is_within_mm(world_sweep(render->world, &sweep), end, ROUNDING_MM))
            continue;
        struct point *points =
            SCRATCH(render, struct point, i + slide_point_limit(sweep.from, end));
        for (size_t k = 0; k < i; k++)
            points[k] = way.items[k];
        return (struct points){points, i + slide_drape(render->world, sweep.from, end, points + i)};
    }
    return way;
}
