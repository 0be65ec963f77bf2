/* Simplifies a triangulation, and merges its triangles into
 * convex polygons. Each step looks only at triangles that share an edge, so triangles may overlap
 * in the ground plane, as on a spiral stair. Call inside pool_run. */
#pragma once

#include "base/pool.h"
#include "world/plane.h"

enum { TRIANGULATION_CORNER_LIMIT = 24 };

struct tagged_point {
    struct point2 at;
    uint32_t tag;
    bool is_pinned; /* simplifying the outline must keep it */
};

/* A half-edge, with its face on the left. Edges are numbered from 1, so that 0 means none. */
struct half_edge {
    uint32_t origin;
    uint32_t next, previous; /* around its face; `next` is 0 once the edge is removed */
    uint32_t twin;           /* 0 on the outline */
    /* On the outline, the list of vertices that simplification has skipped along this edge: */
    uint32_t first_skipped, last_skipped;
    uint32_t face; /* from 1, once the triangles are merged */
};

/* Initialise `pool`; the other members start as zero. */
struct triangulation {
    struct pool *pool;
    VEC(struct tagged_point) vertices;
    VEC(struct half_edge) edges;
    VEC(struct skipped_vertex) skipped;
    VEC(struct edge_key) keys;
    VEC(uint32_t) pending;
    VEC(uint32_t) faces; /* an edge of each polygon */
};

/* How far the simplified outline may be from the vertices that it skips. */
struct outline_tolerance {
    int32_t outwards_mm, inwards_mm;
    struct rectangle border; /* edges along this rectangle stay exactly on it */
};

void triangulation_clear(struct triangulation *triangulation);
void triangulation_release(struct triangulation *triangulation);
/* Adds a triangle, with its inside left of each edge. Triangles that share two vertices are
 * joined. */
void triangulation_add(struct triangulation *triangulation, const uint32_t vertices[3]);
/* Simplifies the outline, merges the triangles, and fills in `faces`. The vertices must be on the
 * outline, and within 30 m of one another. */
void triangulation_finish(struct triangulation *triangulation, struct outline_tolerance tolerance);
/* Does the same for vertices that need not be on the outline, and removes those that are not. */
void triangulation_merge(struct triangulation *triangulation, struct outline_tolerance tolerance);
