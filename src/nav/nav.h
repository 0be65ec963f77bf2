/* Path planning. An answer depends on the world and the question alone, never on earlier ones. */
#ifndef TROUPE_NAV_NAV_H
#define TROUPE_NAV_NAV_H

#include "world/world.h"

/* Raised whenever a release changes an answer on purpose. */
enum { NAV_VERSION = 2 };

struct nav;

struct nav_path {
    bool found;
    int64_t grid_length_mm; /* of the optimal grid path between the two cells */
    int64_t length_mm;
    struct points points; /* two or more, with the exact ends; they last until the next question */
};

/* The world must outlive the planner, which serves one thread. */
enum status nav_create(const struct world *world, struct nav **nav, struct error *error);
void nav_destroy(struct nav *nav);

/* Catches up with the world's doors and walls. Every question does so itself, but one that has no
 * `error` can only answer false if memory runs out. */
enum status nav_refresh(struct nav *nav, struct error *error);

/* Fails only for lack of memory: an end that is off the floor is just not found. */
enum status nav_plan(struct nav *nav, struct point from, struct point to, struct nav_path *path,
                     struct error *error);

/* The point nearest to `to`, and at most `within_mm` from it, that can be reached from `from`: `to`
 * itself if it can. False if there is none. A point above the floor is measured from beneath it. */
bool nav_nearest_reachable(struct nav *nav, struct point from, struct point to, int64_t within_mm,
                           struct point *at);

/* A point that can be reached from `from`, at most `within_mm` away in a straight line (0 for no
 * limit). False only if `from` is off the floor. */
bool nav_random_reachable(struct nav *nav, struct point from, int64_t within_mm,
                          struct random *random, struct point *at);

#endif
