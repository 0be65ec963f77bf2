/* Explains a path query for people: why there is no path, or which doors the path passes. Used by
 * `troupe path`. */
#pragma once

#include "nav/links.h"

enum path_fault {
    FAULT_NONE,
    FAULT_FROM_OFF_FLOOR,
    FAULT_TO_OFF_FLOOR,
    FAULT_LOCKED_DOOR,
    FAULT_NO_CONNECTION,
};

struct diagnosis {
    enum path_fault fault;
    /* The path. For FAULT_LOCKED_DOOR, a path that cannot avoid any locked door that it passes. */
    struct way way;
    VEC(struct door_crossing) doors; /* distances are from the start of the path */
    /* For an end off the floor, the nearest floor. For FAULT_NO_CONNECTION, the reachable point
     * nearest to the goal. */
    bool has_nearest;
    struct point nearest;
    struct pool pool; /* the caller releases this, even after a failure */
};

/* Fills in `diagnosis`. `world` must be the planners'. Its doors are unlocked for trials, and then
 * restored. */
enum status diagnosis_make(struct world *world, struct nav *nav, struct link_planner *links,
                           struct point from, struct point to, struct diagnosis *diagnosis,
                           struct error *error);
