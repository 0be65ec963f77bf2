/* A mesh as it is now: its facets, less what is demolished. */
#ifndef TROUPE_WORLD_MESH_RAYS_SCENERY_H
#define TROUPE_WORLD_MESH_RAYS_SCENERY_H

#include "world/mesh/navmesh.h"

struct scenery {
    const struct facet_tree *tree;
    struct demolitions holes;
    const struct navmesh
        *navmesh; /* the level's own, if it is made yet; it helps to tell what is solid */
};

/* Of a world on a mesh, until its next demolition. */
static inline struct scenery scenery_of(const struct world *world) {
    return (struct scenery){level_facets(world_level(world)), world_demolitions(world),
                            level_navmesh(world_level(world))};
}

/* A facet_visitor that stops at anything but a door. */
bool facet_is_geometry(void *context, const struct facet *facet);

bool scenery_in_hole(const struct scenery *scenery, struct point at);

/* Whether a facet that the line crosses is still there at that place. */
static inline bool scenery_stands(const struct scenery *scenery, const struct facet *facet,
                                  struct point a, struct point b) {
    return !facet->is_wall || !scenery->holes.count ||
           !scenery_in_hole(scenery, facet_crossing(facet, a, b));
}

bool scenery_is_solid(const struct scenery *scenery, struct point at);
/* Where a sound at this point counts as being: the point, or the air within 2 mm of it. False if it
 * is inside something solid. */
bool scenery_find_air(const struct scenery *scenery, struct point at, struct point *air);

#endif
