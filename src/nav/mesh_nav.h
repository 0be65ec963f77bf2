/* The planner's answers on a mesh level. Each function is that of nav.h with the same last words.
 */
#ifndef TROUPE_NAV_MESH_NAV_H
#define TROUPE_NAV_MESH_NAV_H

#include "nav/corridor.h"
#include "nav/nav.h"

/* Set `pool` and `world`, prepare the corridor, and zero the rest. */
struct mesh_nav {
    struct pool *pool;
    const struct world *world;
    struct corridor corridor;
    /* Of one question: */
    const struct floors *floors;
    struct point from, to;
    struct stance start, goal;
    VEC(struct stance) corners;
    VEC(struct point) profile; /* of the floor under one straight leg */
    VEC(size_t) pending;
    VEC(struct point) points;
};

enum status mesh_nav_plan(struct mesh_nav *nav, struct point from, struct point to,
                          struct nav_path *path, struct error *error);
bool mesh_nearest_reachable(const struct floors *floors, struct point from, struct point to,
                            int64_t within_mm, struct point *at);
bool mesh_random_reachable(const struct floors *floors, struct point from, int64_t within_mm,
                           struct random *random, struct point *at);

#endif
