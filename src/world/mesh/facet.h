/* A facet is a triangle prepared for ray casts: one of the mesh's, or part of a door's box. Every
 * test here takes the exact sign of an integer product, wherever the points are. */
#pragma once

#include "base/point.h"

/* ---- 3D vectors: differences between points. The cross product of two always fits in 64 bits. */

struct vector {
    int64_t x, y, z;
};

static inline struct vector vector_between(struct point from, struct point to) {
    return (struct vector){(int64_t)to.x - from.x, (int64_t)to.y - from.y, (int64_t)to.z - from.z};
}

static inline struct vector vector_sum(struct vector a, struct vector b) {
    return (struct vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline struct vector vector_cross(struct vector a, struct vector b) {
    return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Returns the normal on the side from which the corners go anticlockwise. Its length is twice the
 * area. */
static inline struct vector triangle_normal(struct point a, struct point b, struct point c) {
    return vector_cross(vector_between(a, b), vector_between(a, c));
}

/* The caller must make sure that the result fits in 64 bits. */
static inline int64_t vector_dot(struct vector a, struct vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline bool vector_is_zero(struct vector vector) {
    return !(vector.x | vector.y | vector.z);
}

/* Returns nearly the same direction with each component below 2^29, so that its dot product with a
 * difference of points fits. */
static inline struct vector vector_shortened(struct vector vector) {
    int64_t excess = (fixed_abs(vector.x) | fixed_abs(vector.y) | fixed_abs(vector.z)) >> 29;
    if (!excess)
        return vector;
    return (struct vector){vector.x / (excess + 1), vector.y / (excess + 1),
                           vector.z / (excess + 1)};
}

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
