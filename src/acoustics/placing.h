/* Placing the waypoints of a block. Everything here runs inside pool_run. */
#ifndef TROUPE_ACOUSTICS_PLACING_H
#define TROUPE_ACOUSTICS_PLACING_H

#include "acoustics/sightline.h"
#include "acoustics/site.h"
#include "acoustics/waypoint.h"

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
