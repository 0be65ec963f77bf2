/* A bounding volume hierarchy (BVH) over a mesh's triangles and door boxes, used for every ray cast
 * and overlap query. Facets are visited in an unspecified order, so no result may depend on it. */
#pragma once

#include "base/pool.h"
#include "world/mesh.h"
#include "world/mesh/facet.h"

/* An axis-aligned box, including both bounds. */
struct box {
    int32_t low[3], high[3];
};

enum { FACET_LANES = 4 };

/* One number for each of a node's children, which are tested together with SIMD. */
typedef int32_t facet_lanes __attribute__((vector_size(4 * FACET_LANES), aligned(4)));

/* A leaf child has `count` facets from `first`. If `count` is 0, the child is the node `first`. An
 * unused child has an empty box. */
struct facet_node {
    facet_lanes low[3], high[3];
    facet_lanes first, count;
};

/* The greatest depth of the tree. */
enum { FACET_TREE_DEPTH = 80 };

struct facet_tree {
    const struct facet *facets;
    uint32_t facet_count;
    const struct facet_node *nodes; /* the root first; NULL if there are no facets */
    struct box box;                 /* the bounds of all facets */
};

/* A vertical half-space: the points p for which x * p.x + z * p.z >= least. */
struct half_space {
    int64_t x, z, least;
};

/* A convex volume: a box cut by three half-spaces. */
struct volume {
    struct box box;
    struct half_space planes[3];
};

/* Returns true to stop the search, which then returns true as well. */
typedef bool facet_visitor(void *context, const struct facet *facet);

/* Returns the level's BVH, or NULL if it is not a mesh level. */
const struct facet_tree *level_facets(const struct level *level);

void facet_tree_build(struct pool *pool, const struct mesh *mesh, struct facet_tree *tree);
/* Visits each facet whose bounds meet the box. */
bool facet_tree_within(const struct facet_tree *tree, struct box box, facet_visitor *visit,
                       void *context);
/* Returns a volume that contains the triangle and everything within the margin of it. */
struct volume volume_around(const struct facet_tree *tree, const struct facet *triangle,
                            int32_t margin_mm);
bool volume_holds(const struct volume *volume, struct point at);
/* Returns whether the facet is wholly outside one of the volume's half-spaces. */
bool volume_excludes(const struct volume *volume, const struct facet *facet);
/* Visits each facet that meets the volume, and some that are only near it. */
bool facet_tree_near(const struct facet_tree *tree, const struct volume *volume,
                     facet_visitor *visit, void *context);
/* Visits each facet that the segment crosses, as facet_is_crossed defines it. */
bool facet_tree_along(const struct facet_tree *tree, struct point a, struct point b,
                      facet_visitor *visit, void *context);

static inline void box_include(struct box *box, struct point at) {
    const int32_t place[3] = {at.x, at.y, at.z};
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = place[axis] < box->low[axis] ? place[axis] : box->low[axis];
        box->high[axis] = place[axis] > box->high[axis] ? place[axis] : box->high[axis];
    }
}

/* Returns the bounding box of the points. */
static inline struct box box_around(const struct point *points, size_t count) {
    struct box box = {{points->x, points->y, points->z}, {points->x, points->y, points->z}};
    for (size_t i = 1; i < count; i++)
        box_include(&box, points[i]);
    return box;
}

/* Returns 0 for a point inside the box. */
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

/* ---- Shells: the closed surfaces of a mesh. Only those are sure to have an inside. shells.c also
 * finds the surfaces whose winding is clearly reversed. */

enum {
    SHELL_CLOSED = 1,
    SHELL_REVERSED = 2, /* take the corners in the opposite order */
    SHELL_SOLID = 4,    /* closed, and facing outwards after any reversal */
};

/* Returns those flags for each triangle. The caller frees the array. */
uint8_t *shells_find(struct pool *pool, const struct mesh *mesh);
