/* Alternative routes: those almost as short as an ear's best, which may be shorter once pulled
 * taut.
 *
 * An alternative is the best route through one waypoint. Like the best route, alternatives depend
 * only on the two end points. None has any loss to doors. Call inside pool_run. */
#ifndef TROUPE_ACOUSTICS_MESH_ALTERNATIVES_H
#define TROUPE_ACOUSTICS_MESH_ALTERNATIVES_H

#include "acoustics/mesh/flood.h"
#include "acoustics/mesh/pull.h"

/* Alternatives are numbered from 1. */
struct alternative {
    uint32_t label; /* the route from the source to its waypoint */
    uint32_t next;  /* the alternative at the next waypoint towards the ear, or 0 */
    int64_t onward; /* the cost from its waypoint to the ear */
    bool is_settled, is_spent;
};

/* Initialise `flood`; the other members start as zero. */
struct alternatives {
    struct flood *flood;
    VEC(struct alternative) found;
    struct frontier open;
};

/* Finds the alternatives to the lossless arrival. Call after flood_reach. */
void alternatives_find(struct alternatives *alternatives, const struct flood_arrival *best);
/* Discards alternatives whose waypoints are on the edges that a taut path bends around: pulling
 * them would give the same path. */
void alternatives_spend_near(struct alternatives *alternatives, const bend_list *way);
/* Removes and returns the shortest alternative that really bends at its waypoint, or NULL. */
const struct alternative *alternatives_take(struct alternatives *alternatives);

static inline const struct alternative *alternatives_get(const struct alternatives *alternatives,
                                                         uint32_t number) {
    return &alternatives->found.items[number - 1];
}

#endif
