/* The planner's answers on a mesh level. Each function is that of nav.h with the same last words.
 */
#ifndef TROUPE_NAV_MESH_MESH_NAV_H
#define TROUPE_NAV_MESH_MESH_NAV_H

#include "nav/mesh/drape.h"
#include "nav/mesh/funnel.h"
#include "nav/nav.h"

/* All that a question writes to, so that each thread can have its own. */
struct mesh_nav {
    struct pool *pool;
    const struct world *world;
    struct corridor corridor;
    struct funnel funnel;
    struct drape drape;
    /* Of one question: */
    const struct navmesh *navmesh;
    struct point from, to;
    struct stance start, goal;
    point_list points;
};

void mesh_nav_init(struct mesh_nav *nav, struct pool *pool, const struct world *world);
enum status mesh_nav_plan(struct mesh_nav *nav, struct point from, struct point to,
                          struct nav_path *path, struct error *error);
bool mesh_nearest_reachable(const struct navmesh *navmesh, struct point from, struct point to,
                            int64_t within_mm, struct point *at);
bool mesh_random_reachable(const struct navmesh *navmesh, struct point from, int64_t within_mm,
                           struct random *random, struct point *at);

#endif
