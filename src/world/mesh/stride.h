/* Standing and walking straight on a navigation mesh.
 *
 * Polygons stop short of walls and drops. The floor from there to its very edge is the fringe: one
 * can stand on it and walk into or out of it, but no way leads through it. A point may be a step,
 * or a quarter of the walker's height, above or below its floor. */
#ifndef TROUPE_WORLD_MESH_STRIDE_H
#define TROUPE_WORLD_MESH_STRIDE_H

#include "world/mesh/navmesh.h"

/* By which a straight walk may cut a corner, since points are rounded to millimetres. */
enum { STRIDE_SLACK_MM = 2 };

/* A point of a polygon, at the height of its floor. */
struct stance {
    struct point at;
    struct navpoly_id polygon;
};

static inline bool stance_is_near(struct stance stance, struct point at) {
    return fixed_abs((int64_t)stance.at.x - at.x) <= STRIDE_SLACK_MM &&
           fixed_abs((int64_t)stance.at.z - at.z) <= STRIDE_SLACK_MM;
}

/* The polygon's nearest point, seen from above. */
struct stance stance_nearest(const struct navmesh *navmesh, struct navpoly_id id, struct point to);
/* Where someone at a point stands, or from the fringe the nearest place that they can step to. */
bool stance_find(const struct navmesh *navmesh, struct point at, struct stance *stance);
/* The same for where a way ends: a locked door can be stepped out of, but not into. */
bool stance_find_goal(const struct navmesh *navmesh, struct point at, struct stance *stance);
/* The same for the first floor beneath a point. */
bool stance_beneath(const struct navmesh *navmesh, struct point at, struct stance *stance);
/* Whether a point is where the body of a walker on some polygon would be. */
bool navmesh_has_headroom_at(const struct navmesh *navmesh, struct point at);
/* Whether nothing is between two points of floor, from the height of a step up to the shoulders. */
bool stance_in_sight(const struct navmesh *navmesh, struct point a, struct point b);
/* The first point of a polygon on the line from one point of floor to another, if it is within
 * reach and in sight. */
bool stance_towards(const struct navmesh *navmesh, struct point from, struct point to,
                    struct stance *stance);
/* Evenly, from a convex outline in a polygon, or from a whole island. */
struct stance stance_random(const struct navmesh *navmesh, struct navpoly_id id,
                            const struct point2 *corners, size_t count, struct random *random);
struct stance stance_random_on_island(const struct navmesh *navmesh, uint32_t island,
                                      struct random *random);
/* On the main island, but not on a slope that is at the very limit. False if there is no floor. */
bool navmesh_random_start(const struct navmesh *navmesh, struct random *random, struct point *at);
bool navmesh_in_locked_door(const struct navmesh *navmesh, struct point at);

/* Each of these takes NULL for a navigation mesh that has no place to stand. */
bool navmesh_hold(const struct navmesh *navmesh, struct point at);
/* The point at the exact height of its floor, or else of the first surface beneath it, if any. */
struct point navmesh_floor_below(const struct navmesh *navmesh, struct point at);
/* The point on the lowest floor that is straight above or below it, if any. */
struct point navmesh_lowest_floor(const struct navmesh *navmesh, struct point at);
bool navmesh_can_walk(const struct navmesh *navmesh, struct point a, struct point b);
struct point navmesh_walk_towards(const struct navmesh *navmesh, struct point a, struct point b);

#endif
