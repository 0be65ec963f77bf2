/* Sweeps a circle against barriers (barrier.h), after following the floor on a mesh.
 *
 * A barrier is convex, so a body that starts by moving no nearer to one never meets it. One wall
 * may be several barriers, so such a body also passes all that is flush with that one. */
#include "world/barrier.h"
#include "world/mesh/navmesh_query.h"
#include "world/private.h"

/* The nearest barrier in each eighth of a turn. An unused entry has no `away`. */
struct surroundings {
    struct nearness nearest[SWEEP_MOST_TOUCHES];
};

struct motion {
    const struct world *world;
    struct sweep sweep; /* `to` is where the floor lets the move end */
    int64_t radius;
    /* The rest is set by begin(), as most moves meet nothing and never need it. */
    bool begun;
    struct point2 by, direction;
    int64_t whole, free; /* the move's length, and how much of it is clear so far */
    int32_t height_mm;
    bool starts_too_near;
    const struct surroundings *around; /* what it starts too near to, or NULL */
};

static bool is_zero(struct point2 vector) {
    return !vector.x && !vector.z;
}

static int64_t dot(struct point2 a, struct point2 b) {
    return point2_dot((struct point2){0}, a, b);
}

static bool is_inside(struct nearness near) {
    return near.distance < -SOLID_TOUCH_MM * FINE;
}

struct survey {
    const struct sweep *sweep;
    int64_t reach;
    int32_t height_mm;
    struct surroundings found;
};

/* A total order, so that the order of visits does not matter. A side comes before a corner. */
static bool is_nearer(const struct nearness *a, const struct nearness *b) {
    if (a->distance != b->distance)
        return a->distance < b->distance;
    bool a_is_corner = point2_equal(a->face[0], a->face[1]);
    if (a_is_corner != point2_equal(b->face[0], b->face[1]))
        return !a_is_corner;
    int order = point_order(point2_at(a->face[0], 0), point2_at(b->face[0], 0));
    return (order ? order : point_order(point2_at(a->face[1], 0), point2_at(b->face[1], 0))) < 0;
}

static bool survey_barrier(void *context, const struct solid *barrier) {
    struct survey *survey = context;
    struct point at = survey->sweep->from;
    if (!solid_is_level_with(barrier, at.y, survey->height_mm))
        return false;
    struct nearness near = barrier_nearness(barrier, point2_of(at));
    struct point2 away = near.away;
    struct nearness *kept = &survey->found.nearest[4 * (away.x < 0) + 2 * (away.z < 0) +
                                                   (fixed_abs(away.x) < fixed_abs(away.z))];
    if (near.distance < survey->reach && !is_inside(near) &&
        (is_zero(kept->away) || is_nearer(&near, kept)))
        *kept = near;
    return false;
}

static struct surroundings surroundings_of(const struct world *world, struct sweep sweep,
                                           int32_t reach_mm) {
    struct survey survey = {.sweep = &sweep,
                            .reach = reach_mm * FINE,
                            .height_mm = level_walker_height_mm(world->level)};
    sweep.to = sweep.from;
    barriers_along(world, &sweep, reach_mm, survey_barrier, &survey);
    return survey.found;
}

static int32_t radius_of(const struct sweep *sweep) {
    return (int32_t)fixed_max(sweep->radius_mm, SWEEP_LEAST_RADIUS_MM);
}

size_t world_touches(const struct world *world, const struct sweep *sweep, int32_t margin_mm,
                     struct touch touches[SWEEP_MOST_TOUCHES]) {
    struct surroundings around = surroundings_of(world, *sweep, radius_of(sweep) + margin_mm);
    size_t count = 0;
    for (size_t i = 0; i < SWEEP_MOST_TOUCHES; i++) {
        const struct nearness *near = &around.nearest[i];
        if (!is_zero(near->away))
            touches[count++] = (struct touch){direction_of(near->away),
                                              {near->face[0], near->face[1]},
                                              fixed_scale(near->distance, 1, FINE)};
    }
    return count;
}

bool world_on_floor_for(const struct world *world, struct point at, int32_t radius_mm) {
    return world_on_floor(world, at) ||
           (world->navmesh && navmesh_on_floor(world_navmesh_for(world, radius_mm), at));
}

/* A walk on the fringe, beside the polygons, goes as far as the same walk along their edge. */
static struct point walk_on_fringe(const struct navmesh *navmesh, struct point from,
                                   struct point to, struct point edge) {
    struct point2 start = point2_of(from);
    if (point2_dot(start, point2_of(edge), point2_of(to)) <
        -NAVMESH_SLACK_MM * point_ground_distance(from, edge))
        return from;
    struct navpoint entry;
    if (navpoint_towards(navmesh, from, to, &entry))
        return navmesh_walk_towards(navmesh, from, to);
    struct point end = navmesh_walk_towards(
        navmesh, edge,
        point_make((int64_t)to.x + edge.x - from.x, edge.y, (int64_t)to.z + edge.z - from.z));
    end = point_make((int64_t)end.x + from.x - edge.x, end.y, (int64_t)end.z + from.z - edge.z);
    return navmesh_on_floor(navmesh, end) ? navmesh_floor_below(navmesh, end)
                                          : navmesh_walk_towards(navmesh, from, to);
}

static struct point walk_on_mesh(const struct world *world, const struct sweep *sweep,
                                 struct point to) {
    const struct navmesh *navmesh = world_navmesh_for(world, sweep->radius_mm);
    struct navpoint start;
    if (!navmesh || !navpoint_find(navmesh, sweep->from, &start)) {
        /* A wide body that was put in a narrow place must be able to get out. */
        navmesh = world_navmesh(world);
        if (!navmesh || !navpoint_find(navmesh, sweep->from, &start))
            return sweep->from;
    }
    return navpoint_is_near(start, sweep->from)
               ? navmesh_walk_towards(navmesh, sweep->from, to)
               : walk_on_fringe(navmesh, sweep->from, to, start.at);
}

static bool follows_mesh(const struct world *world, const struct sweep *sweep) {
    return world->navmesh && !sweep->in_air;
}

static struct point point_after(const struct motion *motion, int64_t gone) {
    const struct sweep *sweep = &motion->sweep;
    if (gone <= 0 || gone >= motion->whole)
        return gone <= 0 ? sweep->from : sweep->to;
    struct point at = point_between(sweep->from, sweep->to, gone, motion->whole);
    if (follows_mesh(motion->world, sweep))
        at.y = walk_on_mesh(motion->world, sweep, (struct point){at.x, sweep->from.y, at.z}).y;
    return at;
}

/* On stairs, the body may be level with a barrier for only a part of its way past. */
static bool is_level_on_the_way(const struct motion *motion, const struct solid *barrier,
                                int64_t entry) {
    if (solid_is_level_with(barrier, point_after(motion, entry).y, motion->height_mm))
        return true;
    if (!motion->world->navmesh && !motion->sweep.in_air)
        return false;
    int64_t middle =
        direction_reach(motion->direction, point2_of(motion->sweep.from), point2_of(barrier->at));
    return middle > entry &&
           solid_is_level_with(barrier, point_after(motion, middle).y, motion->height_mm);
}

static bool is_behind(const struct solid *barrier, const struct nearness *near) {
    struct point2 normal = direction_of(near->away);
    for (size_t i = 0; i < COUNT_OF(barrier->corners); i++)
        if (direction_reach(normal, near->face[0], barrier->corners[i]) > SWEEP_SLACK_MM * FINE)
            return false;
    return true;
}

static bool is_flush(const struct motion *motion, const struct solid *barrier) {
    for (size_t i = 0; motion->around && i < SWEEP_MOST_TOUCHES; i++) {
        const struct nearness *near = &motion->around->nearest[i];
        if (!is_zero(near->away) && dot(motion->by, near->away) >= 0 && is_behind(barrier, near))
            return true;
    }
    return false;
}

static void begin(struct motion *motion) {
    const struct sweep *sweep = &motion->sweep;
    motion->begun = true;
    motion->by = (struct point2){sweep->to.x - sweep->from.x, sweep->to.z - sweep->from.z};
    motion->direction = direction_of(motion->by);
    motion->whole =
        direction_reach(motion->direction, point2_of(sweep->from), point2_of(sweep->to));
    motion->free = motion->whole;
    motion->height_mm = level_walker_height_mm(motion->world->level);
}

static bool meet_barrier(void *context, const struct solid *barrier) {
    struct motion *motion = context;
    if (!motion->begun)
        begin(motion);
    struct point2 from = point2_of(motion->sweep.from);
    int64_t least = motion->radius - SWEEP_SLACK_MM * FINE;
    struct nearness near = barrier_nearness(barrier, from);
    if (is_inside(near))
        return false;
    motion->starts_too_near |= near.distance < least;
    if (dot(motion->by, near.away) >= 0 || near.distance - least >= motion->whole ||
        is_flush(motion, barrier) ||
        (near.distance > least &&
         barrier_entry(barrier, from, motion->direction, least) >= motion->whole))
        return false;
    int64_t entry =
        near.distance > motion->radius
            ? fixed_max(barrier_entry(barrier, from, motion->direction, motion->radius), 0)
            : 0;
    if (entry < motion->free && is_level_on_the_way(motion, barrier, entry))
        motion->free = entry;
    return false;
}

static bool starts_in_wall(const struct world *world, const struct sweep *sweep) {
    struct point exit;
    return sweep->in_air
               ? world_in_wall(world, (struct point){sweep->from.x, 0, sweep->from.z})
               : !world_on_floor(world, sweep->from) && !world_way_out(world, sweep->from, &exit);
}

/* Returns whether no barrier is in the way. Sets `end` either way. */
static bool go_straight(const struct world *world, const struct sweep *sweep, struct point to,
                        struct point *end) {
    int32_t reach_mm = radius_of(sweep) - SWEEP_SLACK_MM;
    *end = follows_mesh(world, sweep) ? walk_on_mesh(world, sweep, to) : to;
    if (end->x == sweep->from.x && end->z == sweep->from.z)
        return true;
    struct motion motion = {world, *sweep, .radius = radius_of(sweep) * FINE};
    motion.sweep.to = *end;
    barriers_along(world, &motion.sweep, reach_mm, meet_barrier, &motion);
    if (!motion.begun)
        return true;
    if (world->grid && starts_in_wall(world, sweep)) {
        *end = sweep->from;
        return true;
    }
    if (motion.free < motion.whole && motion.starts_too_near) {
        struct surroundings around = surroundings_of(world, *sweep, reach_mm);
        motion.around = &around;
        motion.free = motion.whole;
        barriers_along(world, &motion.sweep, reach_mm, meet_barrier, &motion);
    }
    *end = point_after(&motion, motion.free);
    return motion.free == motion.whole;
}

/* Returns the step of a millimetre that undoes the rounding of a move along a slanting side. */
static struct point2 nudge_for(const struct world *world, const struct sweep *sweep) {
    struct touch touches[SWEEP_MOST_TOUCHES];
    size_t count = world_touches(world, sweep, 0, touches);
    for (size_t i = 0; i < count; i++) {
        struct point2 normal = touches[i].normal;
        struct point2 along = {-normal.z, normal.x};
        int64_t gain = direction_reach(normal, point2_of(sweep->from), point2_of(sweep->to));
        int64_t run = direction_reach(along, point2_of(sweep->from), point2_of(sweep->to));
        if (gain <= 0 && gain > -FINE && fixed_abs(run) > FINE && normal.x && normal.z)
            return (struct point2){normal.x > 0 ? 1 : -1, normal.z > 0 ? 1 : -1};
    }
    return (struct point2){0};
}

struct point world_sweep(const struct world *world, const struct sweep *sweep) {
    struct point from = sweep->from;
    struct point to = {sweep->to.x, sweep->in_air ? sweep->to.y : from.y, sweep->to.z};
    struct point end;
    if (!world->navmesh && !sweep->in_air && fixed_abs(from.y) > OBSTACLES_TOLERANCE_MM)
        return from;
    if (!go_straight(world, sweep, to, &end) && point_equal(end, from)) {
        struct point2 nudge = nudge_for(world, sweep);
        if (!is_zero(nudge))
            go_straight(world, sweep, point_make(to.x + nudge.x, to.y, to.z + nudge.z), &end);
    }
    struct point exit;
    return world->locked_doors && world_way_out(world, from, &exit) &&
                   !world_can_walk(world, from, (struct point){end.x, from.y, end.z})
               ? from
               : end;
}
