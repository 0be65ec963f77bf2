/* 3D string pulling: shortens a path through a mesh until it is taut around the mesh's edges. Call
 * inside pool_run. */
#pragma once

#include "acoustics/mesh/unit.h"
#include "world/mesh/collider.h"

struct bend {
    struct point at;
    struct point edge[2]; /* the edge that it last rested on; two equal points if none */
};

typedef VEC(struct bend) bend_list;

/* Obstacles that are not a mesh's facets: screens, and the walls of a grid. */
struct pull_obstacles {
    void *context;
    bool (*stop)(void *context, struct point a, struct point b);
    /* Calls pull_snag_on for each of their edges that may pierce the triangle. */
    void (*add_snags)(void *context, const struct facet *swept);
};

/* Initialise the members up to `context`; the others start as zero. */
struct pull {
    struct pool *pool;
    const struct collider *collider; /* or NULL */
    struct pull_obstacles others;    /* or zero */
    /* Returns whether the path must stay out of a door. */
    bool (*avoids)(const void *context, uint32_t door);
    const void *context;
    bend_list way, spare;
    bend_list snags, slid;
    hole_list holes;                  /* those near the last swept triangle */
    VEC(const struct facet *) nearby; /* the facets near the last swept triangle */
};

/* Shortens `way`, keeping its ends. Every segment that it adds has been tested to be clear. */
void pull_taut(struct pull *pull);
/* Catches the string on an edge, if that pierces the triangle that the string is sweeping. */
void pull_snag_on(struct pull *pull, const struct facet *swept, struct point a, struct point b);
/* Estimates the length of `way` once taut. Casts no rays, and does not change `way`. */
int64_t pull_estimate_mm(struct pull *pull);
int64_t bends_length_mm(const bend_list *way);

/* ---- The rest is shared by pull.c and pull_slide.c, whose two moves alternate: releasing bends,
 * and sliding them along edges. Each builds a candidate path in `spare`, which is accepted only if
 * rays find it clear. */

enum { HALVINGS = 4 }; /* how often a blocked move is halved */

/* Returns the furthest point towards `to` that a clear segment reaches. */
struct point pull_stop_short(const struct pull *pull, struct point from, struct point to);
/* Returns whether `spare` is clear from the segment into `first` onwards, and then on to `end`. */
bool pull_is_clear_on(const struct pull *pull, size_t first, struct point end);
/* Releases a bend, and appends what replaces it to `spare`. Returns whether that differs from the
 * bend. */
bool pull_release(struct pull *pull, struct bend bend, struct point next);
/* Slides all bends. Returns whether the path changed. */
bool pull_slide_all(struct pull *pull);
