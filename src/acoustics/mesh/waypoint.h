/* A waypoint is a node of the acoustic graph: a point just off an edge that sound bends around, or
 * in open air. */
#ifndef TROUPE_ACOUSTICS_MESH_WAYPOINT_H
#define TROUPE_ACOUSTICS_MESH_WAYPOINT_H

#include "acoustics/mesh/cube.h"

enum {
    WAYPOINT_NORMAL = 127,
    /* The longest hop, and the longest line from a source or an ear to its first waypoint. */
    WAYPOINT_REACH_MM = BLOCK_MM,
    /* The same, for a minor waypoint. */
    WAYPOINT_MINOR_REACH_MM = 4000,
    /* A waypoint is off its edge, so a short line to it may seem to point into the solid. */
    WAYPOINT_LEEWAY_MM = 150,
};

struct waypoint {
    struct point at;
    /* The normals of the two faces at its edge, of length WAYPOINT_NORMAL. Zero in open air. */
    int8_t normals[2][3];
    /* A less important waypoint of a crowded block, with a shorter reach to limit hops. */
    bool is_minor;
};

static inline int32_t waypoint_lean(const int8_t normal[3], struct vector line) {
    return (int32_t)(normal[0] * line.x + normal[1] * line.y + normal[2] * line.z);
}

/* Returns the direction of the waypoint's edge, or zero if its normals define none. */
static inline struct vector waypoint_edge(const struct waypoint *waypoint) {
    const int8_t *a = waypoint->normals[0];
    const int8_t *b = waypoint->normals[1];
    return vector_cross((struct vector){a[0], a[1], a[2]}, (struct vector){b[0], b[1], b[2]});
}

/* Returns whether a taut path could pass the waypoint along a line within reach. Such a line is
 * tangent to the edge: extended either way, it does not enter the solid. A slope of 1 in 4 is
 * tolerated. */
static inline bool waypoint_is_grazed(const struct waypoint *waypoint, struct vector line) {
    int64_t a = waypoint_lean(waypoint->normals[0], line);
    int64_t b = waypoint_lean(waypoint->normals[1], line);
    int64_t depth = fixed_max(fixed_min(a, b), -fixed_max(a, b)) -
                    (int64_t)WAYPOINT_NORMAL * WAYPOINT_LEEWAY_MM;
    depth = fixed_max(depth, 0);
    return 16 * depth * depth <= vector_dot(line, line) * WAYPOINT_NORMAL * WAYPOINT_NORMAL;
}

static inline uint64_t waypoint_reach_squared(const struct waypoint *waypoint) {
    uint64_t reach_mm = waypoint->is_minor ? WAYPOINT_MINOR_REACH_MM : WAYPOINT_REACH_MM;
    return reach_mm * reach_mm;
}

static inline bool waypoint_is_near(const struct waypoint *waypoint, struct point to) {
    return point_distance_squared(waypoint->at, to) <= waypoint_reach_squared(waypoint);
}

/* Returns whether the graph would join the waypoint to a point in its own block or the next, if
 * nothing is in the way. It has no branch, because the answers are unpredictable. */
static inline bool waypoint_reaches(const struct waypoint *waypoint, struct point to) {
    int is_near = waypoint_is_near(waypoint, to);
    return is_near & waypoint_is_grazed(waypoint, vector_between(waypoint->at, to));
}

/* Like waypoint_reaches, for two waypoints. */
static inline bool waypoint_joins(const struct waypoint *a, const struct waypoint *b) {
    if (!waypoint_is_near(a->is_minor ? a : b, a->is_minor ? b->at : a->at))
        return false;
    struct vector line = vector_between(a->at, b->at);
    int grazes_first = waypoint_is_grazed(a, line);
    return grazes_first & waypoint_is_grazed(b, line);
}

#endif
