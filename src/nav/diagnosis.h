/* Why there is a path or none, and the doors on the way. */
#ifndef TROUPE_NAV_DIAGNOSIS_H
#define TROUPE_NAV_DIAGNOSIS_H

#include "base/pool.h"
#include "nav/nav.h"
#include "world/overlay.h"

enum path_fault {
    FAULT_NONE,
    FAULT_FROM_OFF_FLOOR,
    FAULT_TO_OFF_FLOOR,
    FAULT_LOCKED_DOOR,
    FAULT_NO_CONNECTION,
};

struct diagnosis {
    enum path_fault fault;
    /* The path; or for a locked door, one that needs every locked door that it passes. */
    struct nav_path way;
    VEC(struct door_crossing) doors; /* measured from the start of the way */
    /* The floor nearest to an end that is off it, or with no connection, the point nearest to the
     * goal that can be reached. */
    bool has_nearest;
    struct point nearest;
    struct pool pool; /* release it whatever the result */
};

/* It tries the locks of the planner's world, and leaves them as they were. */
enum status diagnosis_make(struct world *world, struct nav *nav, struct point from, struct point to,
                           struct diagnosis *diagnosis, struct error *error);

#endif
