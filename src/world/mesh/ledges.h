/* Finds where floors end (ledges), by probing for floor beside a segment. Used to build the
 * navigation mesh. Call inside pool_run. */
#ifndef TROUPE_WORLD_MESH_LEDGES_H
#define TROUPE_WORLD_MESH_LEDGES_H

#include "world/mesh/navmesh.h"
#include "world/mesh/polygon.h"

/* Initialise `pool` and `navmesh`; the other members start as zero. */
struct floor_probe {
    struct pool *pool;
    const struct navmesh *navmesh;

    struct point ends[2]; /* the current segment */
    int32_t length_mm;    /* its length in the ground plane */
    /* The ranges of the segment, in mm from its start, with no floor found beside them yet. */
    VEC(struct extent) open;
};

/* Fills in a navigation mesh's ledges. Demolition removes no floor, so they never change. */
void ledges_find(struct pool *pool, struct navmesh *navmesh);

/* Returns whether any floor may be within a step of the polygon. */
bool floor_is_near(const struct navmesh *navmesh, const struct polygon *polygon);
/* Sets `open` to the ranges of the segment from which no floor can be stepped to. `side` is 1 for
 * the left, or -1 for the right. */
void floor_probe_side(struct floor_probe *probe, struct point a, struct point b, int side);
/* Converts such a range to its two end points. */
void floor_probe_stretch(const struct floor_probe *probe, struct extent stretch,
                         struct point ends[2]);

#endif
