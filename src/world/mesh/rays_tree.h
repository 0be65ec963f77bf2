/* A mesh's triangles and the boxes of its doors, in a bounding volume hierarchy. Visits come in an
 * order that means nothing, so no result may depend on it. */
#ifndef TROUPE_WORLD_MESH_RAYS_TREE_H
#define TROUPE_WORLD_MESH_RAYS_TREE_H

#include "base/pool.h"
#include "world/mesh/mesh.h"
#include "world/mesh/rays_facet.h"

/* Both ends included. */
struct box {
    int32_t low[3], high[3];
};

enum { FACET_LANES = 4 };

/* A number for each of a node's children, which are tested together. */
typedef int32_t facet_lanes __attribute__((vector_size(4 * FACET_LANES), aligned(4)));

/* A child is the facets `first` on, or with a count of 0, the node `first`. A missing child has a
 * box that meets nothing. */
struct facet_node {
    facet_lanes low[3], high[3];
    facet_lanes first, count;
};

/* No path from the root is longer. */
enum { FACET_TREE_DEPTH = 80 };

struct facet_tree {
    const struct facet *facets;
    uint32_t facet_count;
    const struct facet_node *nodes; /* the root first; NULL if there are no facets */
    struct box box;                 /* round them all */
};

/* An upright plane, which keeps the points whose product with (x, z) is at least `least`. */
struct fence {
    int64_t x, z, least;
};

/* A box, cut down by fences. It is convex. */
struct volume {
    struct box box;
    struct fence fences[3];
};

/* Returns true to end the visits, and then so does the search. */
typedef bool facet_visitor(void *context, const struct facet *facet);

/* NULL unless the level is a mesh. */
const struct facet_tree *level_facets(const struct level *level);

void facet_tree_build(struct pool *pool, const struct mesh *mesh, struct facet_tree *tree);
/* Visits each facet whose bounds meet the box. */
bool facet_tree_within(const struct facet_tree *tree, struct box box, facet_visitor *visit,
                       void *context);
/* A volume that holds a triangle, and all that is within the margin of it. */
struct volume volume_round(const struct facet_tree *tree, const struct facet *triangle,
                           int32_t margin_mm);
bool volume_holds(const struct volume *volume, struct point at);
/* Whether the facet is wholly beyond one of the fences. */
bool volume_fences_off(const struct volume *volume, const struct facet *facet);
/* Visits each facet that meets such a volume, and some that are near it. */
bool facet_tree_near(const struct facet_tree *tree, const struct volume *volume,
                     facet_visitor *visit, void *context);
/* Visits each facet that facet_is_crossed is true of. */
bool facet_tree_along(const struct facet_tree *tree, struct point a, struct point b,
                      facet_visitor *visit, void *context);

static inline void box_include(struct box *box, struct point at) {
    const int32_t place[3] = {at.x, at.y, at.z};
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = place[axis] < box->low[axis] ? place[axis] : box->low[axis];
        box->high[axis] = place[axis] > box->high[axis] ? place[axis] : box->high[axis];
    }
}

static inline struct box box_round(const struct point *points, size_t count) {
    struct box box = {{points->x, points->y, points->z}, {points->x, points->y, points->z}};
    for (size_t i = 1; i < count; i++)
        box_include(&box, points[i]);
    return box;
}

/* 0 for a point in it. */
static inline uint64_t box_distance_squared(const struct box *box, struct point at) {
    struct point nearest = {(int32_t)fixed_clamp(at.x, box->low[0], box->high[0]),
                            (int32_t)fixed_clamp(at.y, box->low[1], box->high[1]),
                            (int32_t)fixed_clamp(at.z, box->low[2], box->high[2])};
    return point_distance_squared(at, nearest);
}

static inline bool box_meets(const struct box *a, const struct box *b) {
    return a->low[0] <= b->high[0] && b->low[0] <= a->high[0] && a->low[2] <= b->high[2] &&
           b->low[2] <= a->high[2] && a->low[1] <= b->high[1] && b->low[1] <= a->high[1];
}

#endif
