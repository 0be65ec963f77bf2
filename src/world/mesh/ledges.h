/* Finding where floors end, by probing for floor beside a line. It runs inside pool_run. */
#ifndef TROUPE_WORLD_MESH_LEDGES_H
#define TROUPE_WORLD_MESH_LEDGES_H

#include "world/mesh/navmesh.h"
#include "world/mesh/polygon.h"

/* Set the first two, and zero the rest. */
struct floor_probe {
    struct pool *pool;
    const struct navmesh *navmesh;

    struct point ends[2]; /* of the line in hand, */
    int32_t length_mm;    /* seen from above */
    /* The stretches of that line, in millimetres from its start, with no floor found beside them.
     */
    VEC(struct extent) open;
};

/* Fills in the ledges of a navigation mesh. Demolition takes no floor away, so they never change.
 */
void ledges_find(struct pool *pool, struct navmesh *navmesh);

/* Whether any floor may be within a step of a polygon. */
bool floor_is_near(const struct navmesh *navmesh, const struct polygon *polygon);
/* Of a line, leaves in `open` the stretches from which no floor can be stepped to
 * on one side: 1 for the left, -1 for the right. */
void floor_probe_side(struct floor_probe *probe, struct point a, struct point b, int side);
/* The two ends of such a stretch. */
void floor_probe_stretch(const struct floor_probe *probe, struct extent stretch,
                         struct point ends[2]);

#endif
