/* Pulling a way through a corridor taut, seen from above. It runs inside pool_run. */
#ifndef TROUPE_NAV_MESH_FUNNEL_H
#define TROUPE_NAV_MESH_FUNNEL_H

#include "nav/mesh/corridor.h"

struct funnel_corner {
    struct point2 at;
    size_t passed; /* the number of portals before the way leaves this corner */
    bool is_left;  /* which end it is of the last of those */
};

/* Set `pool`, and zero the rest. */
struct funnel {
    struct pool *pool;
    VEC(struct funnel_corner) corners; /* the answer, with both ends */
    portal_list spare;
};

/* It changes the corridor where that goes round a corner of a tile that is no obstacle. */
void funnel_pull(struct funnel *funnel, const struct navmesh *navmesh, portal_list *portals,
                 struct stance start, struct stance goal);

#endif
