/* Laying a straight leg of a path on the floor's slopes and stairs. It runs inside pool_run. */
#ifndef TROUPE_NAV_MESH_DRAPE_H
#define TROUPE_NAV_MESH_DRAPE_H

#include "world/mesh/stride.h"

typedef VEC(struct point) point_list;
typedef VEC(struct profile_point) profile;

/* Set `pool`, and zero the rest. */
struct drape {
    struct pool *pool;
    profile floor, smoothed;
};

/* How far a path may be above or below the floor, once steps are taken as slopes. */
static inline int32_t drape_sag_mm(const struct navmesh *navmesh) {
    return navmesh->walker.height_mm / 18;
}

/* A line, the polygon that it starts in, and the portals that it passes. */
struct leg {
    struct point2 from, to;
    struct navpoly_id first;
    const struct portal *const *portals;
    size_t portal_count;
};

/* Appends the points where the slope changes, and then the leg's end. `points` ends with its start.
 */
void drape_leg(struct drape *drape, const struct navmesh *navmesh, const struct leg *leg,
               point_list *points);

#endif
