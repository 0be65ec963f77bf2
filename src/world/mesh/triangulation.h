/* Triangles that have all their vertices on their outline, and their merging into convex polygons.
 * Every step looks only at triangles that share an edge, so the triangles may overlap when seen
 * from above, as those of a spiral stair do. It runs inside pool_run. */
#ifndef TROUPE_WORLD_MESH_TRIANGULATION_H
#define TROUPE_WORLD_MESH_TRIANGULATION_H

#include "base/pool.h"
#include "world/plane.h"

enum { TRIANGULATION_CORNER_LIMIT = 24 };

struct tagged_point {
    struct point2 at;
    uint32_t tag;
};

/* One side of a face, which is on its left. Edges are numbered from 1, so that 0 means none. */
struct half_edge {
    uint32_t origin;
    uint32_t next, previous; /* round its face; `next` is 0 once it has been removed */
    uint32_t twin;           /* 0 on the outline */
    /* On the outline, the list of the vertices that it has replaced: */
    uint32_t first_skipped, last_skipped;
    uint32_t face; /* from 1, once the triangles are merged */
};

/* Set `pool`, and zero the rest. */
struct triangulation {
    struct pool *pool;
    VEC(struct tagged_point) vertices;
    VEC(struct half_edge) edges;
    VEC(struct skipped_vertex) skipped;
    VEC(struct edge_key) keys;
    VEC(uint32_t) pending;
    VEC(uint32_t) faces; /* an edge of each polygon */
};

/* How far a straightened outline may be from the vertices that it leaves out. */
struct outline_tolerance {
    int32_t outwards_mm, inwards_mm;
    struct rectangle border; /* what lies along this stays exactly there */
};

void triangulation_clear(struct triangulation *triangulation);
void triangulation_release(struct triangulation *triangulation);
/* Its inside is to the left of each edge. Triangles that have two vertices in common are joined. */
void triangulation_add(struct triangulation *triangulation, const uint32_t vertices[3]);
/* Straightens the outline, merges the triangles, and fills in `faces`. The vertices must lie within
 * 30 m of one another. */
void triangulation_finish(struct triangulation *triangulation, struct outline_tolerance tolerance);

#endif
