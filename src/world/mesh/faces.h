/* Convex polygons that share edges, as half-edges, and the cutting of rectangles out of them.
 *
 * A cut's ends are rounded to millimetres, and each becomes a corner of the faces on both sides of
 * its edge. So faces always fit together exactly, but may be slightly concave until faces_mend.
 * Call inside pool_run. */
#pragma once

#include "base/pool.h"
#include "world/plane.h"

/* Edges and faces are numbered from 1, so that 0 means none. */
struct face_edge {
    struct point2 start; /* the face is on the left */
    uint32_t next, previous, face;
    uint32_t twin;   /* the same edge in the face beyond, or 0 */
    uint32_t vertex; /* for the caller; it starts as 0 */
};

struct face {
    uint32_t edge;           /* 0 once the face is removed */
    uint32_t tag;            /* the caller's; the pieces of a face inherit it */
    struct rectangle bounds; /* they may be too large */
    bool is_changed;
    /* For the caller; they start as zero: */
    bool is_chosen;
    uint32_t visit;
};

/* Initialise `pool`, and call faces_clear. */
struct faces {
    struct pool *pool;
    VEC(struct face_edge) edges;
    VEC(struct face) faces;
};

void faces_clear(struct faces *faces);
/* Adds a face whose edges have no twins yet. They are numbered in order, after all other edges. */
void faces_add(struct faces *faces, const struct point2 *corners, size_t count, uint32_t tag);
/* Adds a corner on an edge and on its twin. Returns the new edge, which starts at that corner. */
uint32_t faces_split_edge(struct faces *faces, uint32_t edge, struct point2 at);
void faces_join(struct faces *faces, uint32_t edge, uint32_t twin);
/* Removes the corner between an edge and the one before it. Neither may have a twin. */
void faces_remove_corner(struct faces *faces, uint32_t edge);
void faces_cut_out(struct faces *faces, struct rectangle hole);
/* Makes every face convex again. Returns false if rounding has flattened one or turned it over. */
bool faces_mend(struct faces *faces);

static inline struct point2 face_edge_end(const struct faces *faces, uint32_t edge) {
    return faces->edges.items[faces->edges.items[edge].next].start;
}

/* Visits a face's edges once each. The body must not change the face. */
/* NOLINTBEGIN(bugprone-macro-parentheses): declarations */
#define FACE_EACH(each, all, number)                                                               \
    for (uint32_t each##_first = (all)->faces.items[number].edge, each = each##_first; each;       \
         each = (all)->edges.items[each].next == each##_first ? 0 : (all)->edges.items[each].next)
/* NOLINTEND(bugprone-macro-parentheses) */
