/* A waypoint is a node of the acoustic graph: a point just off an edge that sound bends around, or
 * in open air. */
#pragma once

#include "acoustics/mesh/cube.h"
#include "world/mesh/collider.h"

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

/* ---- Line-of-sight tests for the acoustic graph. The answer is the same from either end. */

enum { SIGHTLINE_DIRECTIONS = 48 };

enum sightline { SIGHTLINE_BLOCKED, SIGHTLINE_CLEAR, SIGHTLINE_THROUGH_DOOR /* open or closed */ };

/* Initialise `collider`; the other member starts as zero. */
struct sightlines {
    const struct collider *collider;
    /* The last two facets that blocked a line in each direction. They are tried first, which only
     * saves time: most lines from one point are blocked by the same few walls. */
    const struct facet *blockers[SIGHTLINE_DIRECTIONS][2];
};

enum sightline sightline_between(struct sightlines *lines, struct point from, struct point to);

/* ---- Places the waypoints of a block, mostly along the edges that sound bends around. Call inside
 * pool_run. */

enum {
    PLACEMENT_MOST = 1024,     /* the most waypoints in a block, however detailed the mesh is */
    PLACEMENT_MARGIN_MM = 500, /* nothing further outside a block affects its waypoints */
};

/* Initialise `pool` and `lines`; the other members start as zero. */
struct placement {
    struct pool *pool;
    struct sightlines *lines;
    struct box box;
    hole_list holes; /* those near the block */
    VEC(struct waypoint) found;
};

/* Fills in `found` with the block's waypoints. */
void placement_run(struct placement *placement, struct cube block);

/* ---- Wedges are the edges of a mesh that sound may diffract around (wedges.c). */

/* An edge and two faces that meet there, seen from the side where the angle exceeds 180 degrees.
 * The vectors have a length of UNIT. */
struct wedge {
    struct point ends[2];
    int64_t length_mm;
    struct vector inwards[2]; /* along each face, perpendicular to the edge */
    struct vector normals[2];
    bool is_lone;   /* no other facet has the edge, so the second face is the back of the first */
    bool is_behind; /* both faces are seen from the back, so it is probably inside a solid */
};

typedef VEC(struct wedge) wedge_list;

/* Returns the wedges of the facets that meet a box; the caller frees them. The longest come first,
 * and the order depends only on those facets. */
wedge_list wedges_find(struct pool *pool, const struct facet_tree *tree, struct box box);

/* Replaces a wedge's second face by one that extends from the edge in the direction `inwards`. */
void wedge_set_second_face(struct wedge *wedge, struct vector inwards);
