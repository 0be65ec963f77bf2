/* A collider is a mesh's current collision geometry: its facets, minus the holes made by
 * demolitions. Ray casts, hearing and the navigation mesh use it to tell solid from air. */
#pragma once

#include "world/mesh/navmesh.h"

struct collider {
    const struct facet_tree *tree;
    struct demolitions holes;
    const struct navmesh *navmesh; /* the level's own, or NULL while that is being built */
};

/* Returns a mesh world's collider, which is valid until the next demolition. */
static inline struct collider collider_of(const struct world *world) {
    return (struct collider){level_facets(world_level(world)), world_demolitions(world),
                             level_navmesh(world_level(world))};
}

/* A facet_visitor that stops at any facet except a door's. */
bool facet_is_geometry(void *context, const struct facet *facet);

typedef VEC(struct demolition) hole_list;

/* Returns the collider with only the holes that come within a margin of a box, which it puts in
 * `kept`. Work inside the box then costs no more for demolitions elsewhere. Call inside pool_run.
 */
struct collider collider_near(const struct collider *collider, struct box box, int32_t margin_mm,
                              struct pool *pool, hole_list *kept);

bool collider_in_hole(const struct collider *collider, struct point at);

/* Given a facet that the segment crosses, returns whether it is still intact at that point. */
static inline bool collider_is_intact(const struct collider *collider, const struct facet *facet,
                                      struct point a, struct point b) {
    return !facet->is_wall || !collider->holes.count ||
           !collider_in_hole(collider, facet_crossing(facet, a, b));
}

/* Returns whether a point is inside a solid. */
bool collider_is_solid(const struct collider *collider, struct point at);
/* Sets `air` to the point itself, or to air within 2 mm of it. Returns false if the point is inside
 * a solid. */
bool collider_find_air(const struct collider *collider, struct point at, struct point *air);
