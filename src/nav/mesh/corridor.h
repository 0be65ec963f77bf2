/* Finding the polygons that a way passes through. It runs inside pool_run. */
#ifndef TROUPE_NAV_MESH_CORRIDOR_H
#define TROUPE_NAV_MESH_CORRIDOR_H

#include "base/frontier.h"
#include "world/mesh/stride.h"

enum { CORRIDOR_ROOTS = 1024 };

/* The portals of a way, in order. */
typedef VEC(const struct portal *) portal_list;

/* One thread's scratch memory. Set `pool`, and zero the rest. */
struct corridor {
    struct pool *pool;
    portal_list portals; /* the answer */
    VEC(struct corridor_node) nodes;
    struct point2 goal;
    struct navpoly_id turn_off; /* where the way to the goal leaves the through routes */
    struct frontier open;
    struct corridor_mark *marks; /* by portal number */
    size_t mark_count;
    uint32_t search;                    /* marks with any other number mean nothing */
    uint32_t roots[CORRIDOR_ROOTS + 1]; /* a table of square roots */
};

/* For a portal that is behind both sides of a way, which can so go round either: whether the left
 * end of the one before is the nearer way round. */
static inline bool portal_is_left_nearer(const struct portal *entry, const struct portal *exit) {
    return point2_dot(exit->right, entry->left, entry->left) <
           point2_dot(exit->left, entry->right, entry->right);
}

/* The two must be on one island. */
void corridor_find(struct corridor *corridor, const struct navmesh *navmesh, struct stance start,
                   struct stance goal);

#endif
