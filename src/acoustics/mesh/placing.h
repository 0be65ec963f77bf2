/* Placing the waypoints of a block. Everything here runs inside pool_run. */
#ifndef TROUPE_ACOUSTICS_MESH_PLACING_H
#define TROUPE_ACOUSTICS_MESH_PLACING_H

#include "acoustics/mesh/sightline.h"
#include "acoustics/mesh/site.h"
#include "acoustics/mesh/waypoint.h"

enum {
    PLACING_MOST = 1024,     /* in a block, however detailed the mesh is there */
    PLACING_MARGIN_MM = 500, /* nothing further outside a block affects its waypoints */
};

/* Set the first two, and zero the rest. */
struct placing {
    struct pool *pool;
    struct sightlines *lines;
    struct box box;
    VEC(struct waypoint) found;
};

/* Fills in `found`. */
void placing_run(struct placing *placing, struct site block);

#endif
