/* Path planning on any kind of level; flat/, grid/ and mesh/ are private to it. The simulation
 * plans routes with it. An answer depends only on the world and the query, never on earlier
 * queries. */
#pragma once

#include "world/world.h"

/* Raised whenever a release changes an answer on purpose. */
enum { NAV_VERSION = 3 };

struct nav;

struct nav_path {
    bool found;
    int64_t grid_length_mm; /* length of the optimal cell path; `length_mm` if not on a grid */
    int64_t length_mm;
    struct points points; /* two or more, with the exact ends; valid until the next query */
};

/* The world must outlive the planner, which serves one thread. */
enum status nav_create(const struct world *world, struct nav **nav, struct error *error);
void nav_destroy(struct nav *nav);

/* Sets the walker's radius for later queries. It starts as the level's. */
void nav_set_radius(struct nav *nav, int32_t radius_mm);

/* Brings the planner up to date with the world's doors and walls. Every query does so too, but one
 * without an `error` parameter can report lack of memory only by returning false. */
enum status nav_refresh(struct nav *nav, struct error *error);

/* Plans a path. Fails only for lack of memory: an end off the floor just gives `found` = false. */
enum status nav_plan(struct nav *nav, struct point from, struct point to, struct nav_path *path,
                     struct error *error);

/* Returns a label, without a search: two points with a path between them have the same one. It is
 * 0 off the floor. Labels may depend on history, and may ignore solids and the radius. */
uint32_t nav_island(struct nav *nav, struct point at);

/* Finds the point nearest to `to`, within `within_mm` of it, that can be reached from `from`. That
 * is `to` itself if it is reachable. Returns false if there is none. If `to` is above the floor,
 * distances are from the floor beneath it. */
bool nav_nearest_reachable(struct nav *nav, struct point from, struct point to, int64_t within_mm,
                           struct point *at);

/* Picks a random point reachable from `from`, within a straight-line distance of `within_mm` (0 for
 * no limit). Returns false only if `from` is off the floor. */
bool nav_random_reachable(struct nav *nav, struct point from, int64_t within_mm,
                          struct random *random, struct point *at);
