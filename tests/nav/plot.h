/* A grid or open ground with solids on it, and a slow model of how a round body moves there. The
 * model uses floating point, and shares no geometry with the product. */
#pragma once

#include "nav/nav.h"
#include "world/drawn.h"
#include "world/solid.h"

enum { PLOT_MOST_SOLIDS = 64 };

struct plot {
    struct drawn drawn; /* with no columns on open ground */
    struct nav *nav;
    const struct solid *solids[PLOT_MOST_SOLIDS];
    size_t solid_count;
    /* The outlines of the solids, and of the blocked cells that are next to the floor. */
    struct outline *outlines;
    size_t outline_count;
};

/* Takes over the drawn level. A zeroed one means open ground. */
struct plot plot_make(struct drawn drawn);
void plot_release(struct plot *plot);
/* Adds a box that is 1 m high. The facing is in degrees. */
void plot_add(struct plot *plot, struct point at, int32_t width_mm, int32_t depth_mm, int facing);
void plot_remove(struct plot *plot, size_t solid);
struct nav_path plot_plan(const struct plot *plot, int32_t radius_mm, struct point from,
                          struct point to);

/* Returns the distance from a segment to the nearest wall or solid, or 0 if it meets one. */
double plot_clearance(const struct plot *plot, struct point a, struct point b);
/* Requires the legs between the points from `first` to before `end` to keep a radius, to 2 mm. */
void plot_require_clear(const struct plot *plot, struct points points, size_t first, size_t end,
                        int32_t radius_mm);

/* The length of the shortest way from one point to every corner, for one radius. */
struct ways {
    const struct plot *plot;
    double radius_mm;
    struct stop *stops;
    size_t count;
};

struct ways ways_from(const struct plot *plot, struct point from, double radius_mm);
/* Returns INFINITY if there is no way. A way is at most 0.5% longer than the shortest curve. */
double ways_length(const struct ways *ways, struct point to);
void ways_release(struct ways *ways);
