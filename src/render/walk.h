/* Following a route, or flying.
 *
 * The playhead counts the simulation's time along the route. A detour (a sidestep, or the way back
 * from beyond a stop) ends on the route, and sets the playhead back to where that end, less the
 * detour's own time, would be. So what a detour costs is plain lag, and every walk ends exactly
 * where the simulation's does. */
#ifndef TROUPE_RENDER_WALK_H
#define TROUPE_RENDER_WALK_H

#include "render/state.h"

struct walk {
    struct activity activity;
    struct course route;
    int64_t end_us;          /* along the route; a stop brings it forward */
    struct maybe_int facing; /* on arrival */
    struct course detour;    /* it owns these points and times */
    int64_t rejoin_us;
    size_t next_event;

    /* For avoidance. */
    struct link in_avoiders;
    bool yielding;
    int64_t decided_us;
    int64_t mark_us, marked_us; /* how far it had got when it last made headway, and when */
    int64_t pass_until_us;      /* along the route */
};

void walk_lay_out(struct job *job);
void walk_prepare(struct render *render, struct job *job);
void walk_start(struct render *render, struct job *job);
void walk_stop(struct render *render, struct job *job, const struct op *stop);
/* Unless the walker has got as far as `job` falls, has that wait, and returns true. */
bool walk_detain(struct render *render, struct job *motion, struct job *job);

/* Where it is when the playhead is there. */
struct point walk_position(const struct walk *walk, int64_t played_us);
/* Goes by way of `via` to rejoin the route. That must be no short cut. */
void walk_sidestep(struct render *render, struct walk *walk, struct point via, int64_t rejoin_us);
void walk_set_yielding(struct render *render, struct walk *walk, bool yielding);

#endif
