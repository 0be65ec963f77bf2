/* A triangle of a mesh, and where points and lines are to it. Every decision is the exact sign of a
 * product of integers, wherever the points are. */
#ifndef TROUPE_WORLD_MESH_RAYS_FACET_H
#define TROUPE_WORLD_MESH_RAYS_FACET_H

#include "world/mesh/rays_vector.h"

enum { FACET_DOOR_BITS = 27 };

struct facet {
    struct vector normal; /* never zero; the corners go anticlockwise round it */
    struct point corners[3];
    uint32_t door : FACET_DOOR_BITS; /* whose box it is part of, or 0 */
    /* A bit for the edge from each corner to the next. It may be clear only if the edge is in the
     * middle of something flat, or if another facet has it set. */
    uint32_t catching_edges : 3;
    uint32_t is_wall : 1;
    uint32_t is_shell : 1; /* see rays_shells.h */
};

/* Which side of the plane a point is on: 1 in front, -1 behind, or 0. */
int facet_side(const struct facet *facet, struct point at);
/* The same, but a point in the plane counts as a hair above it, or else towards +X or +Z. So every
 * point is on one side, and two lines that meet on a surface do not make a way through it. */
bool facet_is_facing(const struct facet *facet, struct point at);
/* Whether the facet faces one end alone, and the line meets it, edges included. */
bool facet_is_crossed_exactly(const struct facet *facet, const struct point ends[2]);
/* Where such a line meets it. */
struct point facet_crossing(const struct facet *facet, struct point a, struct point b);

/* Whether, seen from above, the facet is wholly to one side of the line. Most are. */
static inline bool facet_is_aside(const struct facet *facet, struct point a, struct point b) {
    struct vector line = vector_between(a, b);
    int64_t middle = line.z * a.x - line.x * a.z;
    int64_t first = line.z * facet->corners[0].x - line.x * facet->corners[0].z;
    int64_t second = line.z * facet->corners[1].x - line.x * facet->corners[1].z;
    int64_t third = line.z * facet->corners[2].x - line.x * facet->corners[2].z;
    return (((first - middle) & (second - middle) & (third - middle)) |
            ((middle - first) & (middle - second) & (middle - third))) < 0;
}

/* The same answer as facet_is_crossed_exactly, and usually sooner. */
static inline bool facet_is_crossed(const struct facet *facet, const struct point ends[2]) {
    return !facet_is_aside(facet, ends[0], ends[1]) && facet_is_crossed_exactly(facet, ends);
}

#endif
