/* A facet is a triangle prepared for ray casts: one of the mesh's, or part of a door's box. Every
 * test here takes the exact sign of an integer product, wherever the points are. */
#ifndef TROUPE_WORLD_MESH_FACET_H
#define TROUPE_WORLD_MESH_FACET_H

#include "world/mesh/vector.h"

enum { FACET_DOOR_BITS = 27 };

struct facet {
    struct vector normal; /* never zero; the corners go anticlockwise around it */
    struct point corners[3];
    uint32_t door : FACET_DOOR_BITS; /* the door whose box it is part of, or 0 */
    /* The edges on which string pulling can catch: bit i is the edge from corner i to the next. A
     * bit may be clear only if the edge is inside a flat area, or if another facet has the same
     * edge set. */
    uint32_t catching_edges : 3;
    uint32_t is_wall : 1;
    uint32_t is_shell : 1; /* part of a closed, outward-facing surface (SHELL_SOLID) */
};

/* Returns which side of the facet's plane a point is on: 1 in front, -1 behind, 0 in the plane. */
int facet_side(const struct facet *facet, struct point at);
/* Returns whether a point is in front. A point in the plane counts as slightly above it, or for a
 * vertical plane, slightly towards +X or +Z. So every point is on one side, and two segments that
 * meet on a surface do not form a path through it. */
bool facet_is_facing(const struct facet *facet, struct point at);
/* Returns whether the ends are on opposite sides and the segment meets the facet, edges
 * included. */
bool facet_is_crossed_exactly(const struct facet *facet, const struct point ends[2]);
/* Returns the point where such a segment meets the facet. */
struct point facet_crossing(const struct facet *facet, struct point a, struct point b);

/* A quick rejection test: returns whether, in the ground plane, the facet is wholly on one side of
 * the line. Most facets are. */
static inline bool facet_is_aside(const struct facet *facet, struct point a, struct point b) {
    struct vector line = vector_between(a, b);
    int64_t middle = line.z * a.x - line.x * a.z;
    int64_t first = line.z * facet->corners[0].x - line.x * facet->corners[0].z;
    int64_t second = line.z * facet->corners[1].x - line.x * facet->corners[1].z;
    int64_t third = line.z * facet->corners[2].x - line.x * facet->corners[2].z;
    return (((first - middle) & (second - middle) & (third - middle)) |
            ((middle - first) & (middle - second) & (middle - third))) < 0;
}

/* Gives the same answer as facet_is_crossed_exactly, usually faster. */
static inline bool facet_is_crossed(const struct facet *facet, const struct point ends[2]) {
    return !facet_is_aside(facet, ends[0], ends[1]) && facet_is_crossed_exactly(facet, ends);
}

#endif
