/* The routes that are almost as short as an ear's best, and so may be shorter once they are taut.
 *
 * A rival is the best route through one waypoint. Like the best route itself, the rivals belong to
 * the pair of points. None loses anything to doors. Everything here runs inside pool_run. */
#ifndef TROUPE_ACOUSTICS_MESH_RIVALS_H
#define TROUPE_ACOUSTICS_MESH_RIVALS_H

#include "acoustics/mesh/flood.h"
#include "acoustics/mesh/pull.h"

/* Rivals are numbered from 1. */
struct rival {
    uint32_t wave;  /* from the source to its waypoint */
    uint32_t next;  /* the rival at the next waypoint towards the ear, or 0 at the last */
    int64_t onward; /* the cost from there to the ear */
    bool is_settled, is_spent;
};

/* Set `flood`, and zero the rest. */
struct rivals {
    struct flood *flood;
    VEC(struct rival) found;
    struct frontier open;
};

/* After flood_reach, for its arrival that has no loss. */
void rivals_find(struct rivals *rivals, const struct arrival *best);
/* Spends the rivals whose waypoints are on the edges that a taut way bends round. They would come
 * to the same way. */
void rivals_spend_near(struct rivals *rivals, const bend_list *way);
/* Spends the shortest that is left and really bends at its waypoint, and returns it; or NULL. */
const struct rival *rivals_take(struct rivals *rivals);

static inline const struct rival *rivals_get(const struct rivals *rivals, uint32_t number) {
    return &rivals->found.items[number - 1];
}

#endif
