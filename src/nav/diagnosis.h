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
    FAULT_TO_IN_SOLID,
    FAULT_SOLID,
    FAULT_TOO_WIDE,
};

struct diagnosis {
    enum path_fault fault;
    /* The path. For a locked door, a solid or too wide a walker, the path that there would be
     * without that fault. It cannot avoid any locked door that it passes. */
    struct way way;
    VEC(struct door_crossing) doors; /* distances are from the start of the path */
    VEC(const char *) solids;  /* the names of those that are in the way, or that hold the goal */
    int32_t fitting_radius_mm; /* for FAULT_TOO_WIDE: the greatest that has a path, to 1 cm */
    /* For an end off the floor, the nearest floor. For no connection or a goal in a solid, the
     * reachable point nearest to the goal. */
    bool has_nearest;
    struct point nearest;
    struct pool pool; /* the caller releases this, even after a failure */
};

struct diagnosis_query {
    struct world *world; /* the planners' */
    struct nav *nav;
    struct link_planner *links;
    int32_t radius_mm; /* as the planners have it */
    struct point ends[2];
};

/* Fills in `diagnosis`. For trials, doors are unlocked and solids are removed. All are put back,
 * but the solids then have new addresses. */
enum status diagnosis_make(const struct diagnosis_query *query, struct diagnosis *diagnosis,
                           struct error *error);
