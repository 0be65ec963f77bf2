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
    struct sweep sweep = {.from = from, .to = to, .radius_mm = lookout->body->radius_mm};
    sweep.to = world_sweep(lookout->render->world, &sweep);
    if (!world_door_count(lookout->render->world))
        return sweep.to;
    /* From right up against a closed door, that would let it slide along the wall beside the door.
     */
    sweep.opens_doors = true;
    return world_sweep(lookout->render->world, &sweep);
}

static bool is_within_mm(struct point a, struct point b, int64_t mm) {
    return point2_dot(point2_of(a), point2_of(b), point2_of(b)) <= mm * mm &&
           fixed_abs((int64_t)a.y - b.y) <= SAME_FLOOR_MM + mm;
}

bool sidestep_reaches(const struct lookout *lookout, struct point from, struct waypoint join) {
    const struct world *world = lookout->render->world;
    int32_t radius_mm = lookout->body->radius_mm;
    struct point end = sidestep_sweep(lookout, from, join.at);
    if (is_within_mm(end, join.at, ROUNDING_MM))
        return true;
    /* A walk may end nearer to a wall than its radius, and goes right up to a closed door. A body
     * can leave such a place, so sweep the other way. */
    if (join.played_us < sidestep_limit_us(lookout) ||
        !is_within_mm(end, join.at, 4 * (int64_t)radius_mm))
        return false;
    struct sweep sweep = {.from = join.at, .to = from, .radius_mm = radius_mm, .opens_doors = true};
    return is_within_mm(world_sweep(world, &sweep), from, ROUNDING_MM) &&
           !world_meets_closed_door(world, from, join.at);
}

/* Returns where the playhead would be, at the start of a detour of this length. */
static bool is_early(const struct lookout *lookout, int64_t length_mm, int64_t join_us) {
    const struct walk *walk = lookout->walk;
    return join_us - walk_time_for_us(walk, length_mm + ROUNDING_MM) >
           lookout->render->now_us - walk->activity.head.origin_us;
}

/* Returns the next playhead time to try after `failed_us`: half way there if that is far, or
 * else a corner before it. Returns the present if none is left. */
static int64_t earlier_join_us(const struct lookout *lookout, int64_t failed_us) {
    int64_t ahead_us = failed_us - lookout->played_us;
    int64_t join_us = lookout->played_us;
    if (ahead_us > knot_us(SIGHT_KNOT, lookout->stretch))
        return join_us + ahead_us / 2;
    for (int i = 0; i < JOINED_CORNERS; i++) {
        int64_t corner_us = walk_leg(lookout->walk, join_us).until_us;
        if (corner_us <= join_us || corner_us >= failed_us)
            break;
        join_us = corner_us;
    }
    return join_us;
}

static int64_t furthest_join_us(const struct lookout *lookout, int64_t corner_us) {
    const struct walk *walk = lookout->walk;
    int64_t ahead_us = fixed_min(INT64_C(1000) * LOOK_AHEAD_MS * lookout->stretch,
                                 walk_time_for_us(walk, LOOK_AHEAD_LIMIT_MM));
    /* A way round those who stand must not be cut short. */
    if (lookout->played_us < walk->avoider.bypass_until_us)
        return fixed_clamp(corner_us, lookout->played_us + ahead_us / 4,
                           lookout->played_us + ahead_us);
    return fixed_max(lookout->played_us + ahead_us,
                     walk->detour.points.count ? walk->rejoin_us : 0);
}

bool sidestep_aim(const struct lookout *lookout, struct waypoint *aim) {
    int64_t corner_us =
        fixed_min(walk_leg(lookout->walk, lookout->played_us).until_us, sidestep_limit_us(lookout));
    int64_t join_us = fixed_min(furthest_join_us(lookout, corner_us), sidestep_limit_us(lookout));
    for (; join_us > lookout->played_us;
         join_us = fixed_max(earlier_join_us(lookout, join_us), corner_us)) {
        *aim = (struct waypoint){walk_position(lookout->walk, join_us), join_us};
        struct point here = lookout->body->at[0];
        if (join_us <= corner_us || (!is_early(lookout, point_distance(here, aim->at), join_us) &&
                                     sidestep_reaches(lookout, here, *aim)))
            return true;
    }
    return false;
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

bool sidestep_through(const struct lookout *lookout, struct point via, struct waypoint aim,
                      struct sidestep *sidestep) {
    struct points turns = {&via, 1};
    while (aim.played_us > lookout->played_us) {
        if (sidestep_reaches(lookout, via, aim) && sidestep_lay(lookout, turns, aim, sidestep))
            return true;
        aim.played_us = earlier_join_us(lookout, aim.played_us);
        aim.at = walk_position(lookout->walk, aim.played_us);
    }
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
