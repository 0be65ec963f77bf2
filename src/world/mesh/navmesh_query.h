/* Queries on a navigation mesh: where a point stands, and whether a straight line can be walked.
 *
 * Polygons stop short of walls and drops. The floor between a polygon and the floor's real edge is
 * the "fringe". A walker can stand on the fringe, and walk into or out of it, but no path leads
 * through it. A point may be above or below its floor by a step, or by a quarter of the walker's
 * height. */
#pragma once

#include "world/mesh/navmesh.h"

/* A straight walk may cut a corner by this much, because points are rounded to millimetres. */
enum { NAVMESH_SLACK_MM = 2 };

/* A location on the navigation mesh: a polygon, and a point of it at floor height. */
struct navpoint {
    struct point at;
    struct navpoly_id polygon;
};

static inline bool navpoint_is_near(struct navpoint location, struct point at) {
    return fixed_abs((int64_t)location.at.x - at.x) <= NAVMESH_SLACK_MM &&
           fixed_abs((int64_t)location.at.z - at.z) <= NAVMESH_SLACK_MM;
}

/* Returns the polygon's nearest point in the ground plane. */
struct navpoint navpoint_nearest(const struct navmesh *navmesh, struct navpoly_id id,
                                 struct point to);
/* Locates a point. From the fringe, gives the nearest location that can be stepped to. Returns
 * false if the point is not on a floor. */
bool navpoint_find(const struct navmesh *navmesh, struct point at, struct navpoint *location);
/* Like navpoint_find, for the end of a path: a walker can step out of a locked door, but not into
 * one. */
bool navpoint_find_goal(const struct navmesh *navmesh, struct point at, struct navpoint *location);
/* Like navpoint_find, for the first floor below a point. */
bool navpoint_beneath(const struct navmesh *navmesh, struct point at, struct navpoint *location);
/* Returns whether a point is inside the space that a walker's body takes up on some polygon. */
bool navmesh_has_headroom_at(const struct navmesh *navmesh, struct point at);
/* Returns whether nothing is between two floor points, from step height up to the shoulders. */
bool navpoint_in_sight(const struct navmesh *navmesh, struct point a, struct point b);

/* Whether a step must keep the radius from solids, as far as its ends do, or only stay outside. */
enum step_room { STEP_KEEPS_ROOM, STEP_SQUEEZES };

/* Returns whether a step is clear of a carved mesh's solids, except those that it starts in. */
bool navmesh_step_clears_solids(const struct navmesh *navmesh, struct point a, struct point b,
                                enum step_room room);
/* Returns whether a step passes a wall nearer than the radius and then gains room again, as it does
 * through a gap that is too narrow. */
bool navmesh_step_has_neck(const struct navmesh *navmesh, struct point a, struct point b);
/* Returns whether a walker can cross the fringe between two floor points. */
bool navpoint_can_step(const struct navmesh *navmesh, struct point a, struct point b);
/* Returns how far a point may be above or below its floor. */
int32_t navmesh_tolerance_mm(const struct navmesh *navmesh);
/* Moves a point onto the floor triangle that it stands on. Returns false if there is none, or if
 * another floor is just above that. */
bool navmesh_settle_on_top(const struct navmesh *navmesh, struct point *at);
/* Finds where the segment between two floor points first enters a polygon. Returns false if that is
 * out of reach or out of sight. */
bool navpoint_towards(const struct navmesh *navmesh, struct point from, struct point to,
                      struct navpoint *location);
/* These pick a uniformly random location: in a convex outline within a polygon, or on an island of
 * the level's own mesh. */
struct navpoint navpoint_random(const struct navmesh *navmesh, struct navpoly_id id,
                                const struct point2 *corners, size_t count, struct random *random);
struct navpoint navpoint_random_on_island(const struct navmesh *navmesh, uint32_t island,
                                          struct random *random);
/* Picks a random point of the main island, avoiding slopes at the very limit. Returns false if
 * there is no floor. */
bool navmesh_random_start(const struct navmesh *navmesh, struct random *random, struct point *at);
bool navmesh_in_locked_door(const struct navmesh *navmesh, struct point at);

/* The remaining functions accept a NULL navigation mesh, which has no floor. This one returns
 * whether a walker can stand at the point. */
bool navmesh_on_floor(const struct navmesh *navmesh, struct point at);
/* Snaps a point to the exact height of its floor, or else of the first surface below it, if any. */
struct point navmesh_floor_below(const struct navmesh *navmesh, struct point at);
/* Moves a point to the lowest floor straight above or below it, if any. */
struct point navmesh_lowest_floor(const struct navmesh *navmesh, struct point at);
/* world_can_walk and world_walk_towards, on a mesh. */
bool navmesh_can_walk(const struct navmesh *navmesh, struct point a, struct point b);
struct point navmesh_walk_towards(const struct navmesh *navmesh, struct point a, struct point b);
