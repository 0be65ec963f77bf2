/* Plays a route or a flight.
 *
 * The playhead counts the simulation's time along the route. A detour (a sidestep, or walking back
 * from beyond a stop) ends on the route. It sets the playhead to the time of that end point minus
 * the detour's own duration. So a detour's cost is ordinary lag, and every walk ends exactly where
 * the simulation's does. */
#pragma once

#include "render/state.h"

struct walk {
    struct activity activity;
    struct course route;
    int64_t end_us;          /* a time along the route; a stop makes it earlier */
    struct maybe_int facing; /* on arrival */
    struct course detour;    /* the walk owns these points and times */
    int64_t rejoin_us;
    size_t next_event;
    struct walk_transits *transits; /* NULL if it meets no door */
    struct door_transit *halted_at; /* the transit at whose door it is waiting, or NULL */

    /* For avoidance. */
    size_t avoider; /* its index + 1 in the renderer's `avoiders`, or 0 */
    bool yielding;
    int64_t steady_until_us;
};

/* A straight piece of a walk. Times are those of the playhead. */
struct walk_leg {
    struct point from, to;
    int64_t from_us, takes_us;
    int64_t until_us; /* the leg gives the walker's position only before this time */
};

static inline int64_t walk_time_for_us(const struct walk *walk, int64_t length_mm) {
    return length_mm * SECOND_US / walk->activity.job->op.speed;
}

/* Interpolates, rounding as point_between does. walk_leg keeps legs short enough not to
 * overflow. */
static inline int32_t leg_coordinate(const struct walk_leg *leg, int64_t from, int64_t to,
                                     int64_t played_us) {
    int64_t half = to < from ? -(leg->takes_us / 2) : leg->takes_us / 2;
    return (int32_t)(from + ((to - from) * (played_us - leg->from_us) + half) / leg->takes_us);
}

/* Gives the same result as walk_position, without a search. */
static inline struct point leg_position(const struct walk_leg *leg, int64_t played_us) {
    struct point from = leg->from;
    struct point to = leg->to;
    return (struct point){leg_coordinate(leg, from.x, to.x, played_us),
                          from.y == to.y ? from.y : leg_coordinate(leg, from.y, to.y, played_us),
                          leg_coordinate(leg, from.z, to.z, played_us)};
}

/* If the walker has not yet reached the point where `job` happens, makes `job` wait and returns
 * true. */
bool walk_delay_job(struct render *render, struct job *motion, struct job *job);

/* These return the walker's position and facing at a playhead time. */
struct point walk_position(const struct walk *walk, int64_t played_us);
int64_t walk_facing(const struct walk *walk, int64_t played_us);
/* Returns the leg from `played_us` on. If there is none, its `until_us` is in the past. */
struct walk_leg walk_leg(const struct walk *walk, int64_t played_us);

/* Like walk_position, for times that never decrease. `leg` is a cache that the caller keeps between
 * calls. */
static inline struct point walk_follow(const struct walk *walk, struct walk_leg *leg,
                                       int64_t played_us) {
    if (played_us >= leg->until_us)
        *leg = walk_leg(walk, played_us);
    return played_us < leg->until_us ? leg_position(leg, played_us)
                                     : walk_position(walk, played_us);
}

/* Returns whether the walker's kind avoids other walkers. */
bool walk_avoids(const struct walk *walk);
/* Gives a walk that has no detour a copy of `way`, with its times, and does nothing else. */
void walk_set_detour(struct render *render, struct walk *walk, struct points way);
/* Takes a detour through `via` that rejoins the route. It must not be a short cut. */
void walk_sidestep(struct render *render, struct walk *walk, struct point via, int64_t rejoin_us);
void walk_set_yielding(struct render *render, struct walk *walk, bool yielding);

/* ---- Walkers passing through doors. No walker is shown passing through a closed door.
 *
 * A walker that reaches a door that is shown closed halts until the tick for that moment has
 * arrived, and then for any late step that will open or unlock the door. Then it enters, and the
 * door stays open while it is there. Both waits end, so no walker halts for ever. */

/* One walker's passage through one door. */
struct door_transit {
    struct walk *walk;
    struct shown_door *door;
    int64_t enter_us, leave_us; /* in the time of the walk's playhead */
    int64_t reached_us; /* when it enters in the simulation; on a detour, when the detour began */
    bool on_detour, entered, holds;
    struct link in_door;
    struct list waiters; /* the jobs that wait to close the door */

    /* Used while the walker is halted: */
    struct list *halted_in;
    struct link in_halted;
    int64_t retry_us;
    struct maybe_int patient_until_us;
};

/* The transits of one course, in order. */
struct transit_list {
    struct door_transit *items;
    size_t count;
    size_t entered, left; /* how many have been entered, and left */
};

struct walk_transits {
    struct transit_list route, detour;
};

/* The longest wait for a step. `also_blocks` can queue the step that opens a door behind the walker
 * that waits for it. */
enum { TRANSIT_PATIENCE_US = 5000000 };

/* Finds a route's transits, when it enters the queue. */
void transits_lay_out(struct render *render, struct walk *walk);
/* Call when the walk's detour has been replaced or removed. */
void transits_follow_detour(struct render *render, struct walk *walk);
/* Call during a reload, once the doors are numbered as in the new world. Lays the transits out
 * again if the walk meets different doors there. */
void transits_follow_level(struct render *render, struct walk *walk, const struct content *former);
/* Call when the walk's end has changed. */
void transits_cut(struct render *render, struct walk *walk);

/* Returns the route's next transit if the playhead has reached it, or else NULL. */
struct door_transit *transits_reached(const struct walk *walk, int64_t played_us);
/* Returns whether the walker must halt. If so, it is woken when that may have changed. */
bool transit_must_wait(struct render *render, struct door_transit *transit);
void transit_enter(struct render *render, struct door_transit *transit);
/* Enters the detour's doors, and leaves all doors, up to `played_us`. */
void transits_pass(struct render *render, struct walk *walk, int64_t played_us);
/* Returns the next playhead time at which the walk enters or leaves a door. */
int64_t transits_next_us(const struct walk *walk);

/* Wakes the walkers of a list of halted transits. */
void transits_wake(struct render *render, struct list *halted);
/* Call when a tick is submitted. Its operations enter the queue from `due_us` on. */
void transits_note_tick(struct render *render, int64_t tick, int64_t due_us);
