/* The edges of screens that sound can bend round: those parts that no other screen covers. A wall
 * of many solids has none at its seams. Call inside pool_run. */
#pragma once

#include "acoustics/mesh/unit.h"
#include "base/arena.h"
#include "base/map.h"
#include "world/screen.h"

enum {
    /* How far an edge is from both faces of its box: clear of the skin, after any rounding. */
    EDGE_LIFT_MM = 2 * SCREEN_SKIN_MM,
    EDGE_PROBE_MM = 2 * EDGE_LIFT_MM,
    BOX_EDGES = 12,
};

struct sound_edge {
    struct point ends[2];
    int64_t length_mm;
    struct vector direction;  /* of length UNIT, like the normals */
    struct vector normals[2]; /* of the two faces; zero for an edge of the level */
    struct sound_edge *next;
};

/* A cache, which is emptied when the screens change. Initialise `arena.pool`. */
struct sound_edges {
    struct arena arena;
    struct screens screens;
    struct map by_solid;
    uint64_t last_edit;
    bool leaves_some_out; /* an end of `screens` is inside a solid */
    VEC(struct screen_span) covered;
};

/* Call before each search. Edges stay valid until the next call. */
void sound_edges_refresh(struct sound_edges *edges, const struct screens *screens);
/* Returns a list of a screen's uncovered edges, or NULL. */
const struct sound_edge *sound_edges_of(struct sound_edges *edges, const struct solid *solid);
/* Returns a list of the uncovered parts of one of the level's edges, allocated in `arena`. */
const struct sound_edge *sound_edges_along(struct sound_edges *edges, struct point a,
                                           struct point b, struct arena *arena);

/* The two corners of each edge of a box, numbered as for screen_corner. */
extern const uint8_t box_edge_corners[BOX_EDGES][2];

/* A point, as seen from an edge's first end. */
struct edge_view {
    int64_t along_mm, across_mm;
};

struct edge_view sound_edge_view(const struct sound_edge *edge, struct point at);
/* Returns how far along an edge the shortest path between two points by way of the edge meets it.
 */
int64_t sound_edge_best_mm(const struct sound_edge *edge, struct edge_view a, struct edge_view b);

static inline struct point sound_edge_point(const struct sound_edge *edge, int64_t along_mm) {
    return moved(edge->ends[0], edge->direction, along_mm);
}
