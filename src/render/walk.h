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
    struct transits *transits; /* NULL if it meets no door */
    struct transit *halted_at; /* the one whose door it waits at, or NULL */

    /* For avoidance. */
    size_t avoider; /* its index among the renderer's, + 1; 0 if it is not one */
    bool yielding;
    int64_t steady_until_us;
};

/* A straight piece of a walk. Times are the playhead's. */
struct leg {
    struct point from, to;
    int64_t from_us, takes_us;
    int64_t until_us; /* it tells where the walker is only before this */
};

static inline int64_t walk_time_for_us(const struct walk *walk, int64_t length_mm) {
    return length_mm * SECOND_US / walk->activity.job->op.speed;
}

/* Rounds as point_between does. walk_leg keeps legs short enough for this not to overflow. */
static inline int32_t leg_coordinate(const struct leg *leg, int64_t from, int64_t to,
                                     int64_t played_us) {
    int64_t half = to < from ? -(leg->takes_us / 2) : leg->takes_us / 2;
    return (int32_t)(from + ((to - from) * (played_us - leg->from_us) + half) / leg->takes_us);
}

/* The same as walk_position, without a search. */
static inline struct point leg_position(const struct leg *leg, int64_t played_us) {
    struct point from = leg->from;
    struct point to = leg->to;
    return (struct point){leg_coordinate(leg, from.x, to.x, played_us),
                          from.y == to.y ? from.y : leg_coordinate(leg, from.y, to.y, played_us),
                          leg_coordinate(leg, from.z, to.z, played_us)};
}

void walk_lay_out(struct job *job);
void walk_prepare(struct render *render, struct job *job);
void walk_start(struct render *render, struct job *job);
void walk_stop(struct render *render, struct job *job, const struct op *stop);
/* Unless the walker has got as far as `job` falls, has that wait, and returns true. */
bool walk_detain(struct render *render, struct job *motion, struct job *job);

/* Where it is when the playhead is there, and which way it faces. */
struct point walk_position(const struct walk *walk, int64_t played_us);
int64_t walk_facing(const struct walk *walk, int64_t played_us);
/* The leg that holds from there on. Where there is none, its `until_us` has passed. */
struct leg walk_leg(const struct walk *walk, int64_t played_us);

/* Its position, for times that never go back. `leg` is kept between calls. */
static inline struct point walk_follow(const struct walk *walk, struct leg *leg,
                                       int64_t played_us) {
    if (played_us >= leg->until_us)
        *leg = walk_leg(walk, played_us);
    return played_us < leg->until_us ? leg_position(leg, played_us)
                                     : walk_position(walk, played_us);
}

/* Goes by way of `via` to rejoin the route. That must be no short cut. */
void walk_sidestep(struct render *render, struct walk *walk, struct point via, int64_t rejoin_us);
void walk_set_yielding(struct render *render, struct walk *walk, bool yielding);

#endif
