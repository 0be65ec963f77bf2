/* Plays a route or a flight.
 *
 * The playhead counts the simulation's time along the route. A detour (a sidestep, or walking back
 * from beyond a stop) ends on the route. It sets the playhead to the time of that end point minus
 * the detour's own duration. So a detour's cost is ordinary lag, and every walk ends exactly where
 * the simulation's does. */
#pragma once

#include "render/state.h"

/* How much room a walker has given up, because it was stuck. Saves store these numbers. */
enum squeeze {
    SQUEEZE_NONE,
    SQUEEZE_BRUSH,   /* shoulders may touch */
    SQUEEZE_PRESS,   /* bodies may overlap, except with those who go the same way */
    SQUEEZE_THROUGH, /* likewise, and by any amount */
    SQUEEZE_GHOST,   /* it heeds nobody */
    SQUEEZE_COUNT,
};

/* A walk's part in avoidance (crowd/crowd.h). All zero unless it has joined the crowd. */
struct avoider {
    struct link in_crowd, in_steered;
    int64_t look_us, looked_us; /* when it next looks about, and when it last did */
    bool joined;
    int64_t rate_limit; /* or 0 for none */
    int64_t mark_us;    /* its playhead when it last made progress */
    int64_t stuck_us;   /* the time since then */
    int64_t opposed_us; /* how much of that it spent face to face with someone */
    enum squeeze squeeze;
    int64_t squeeze_until_us; /* a time of the playhead */
    /* Likewise, but only for those who stand, and while it follows a way round them. */
    enum squeeze bypass_squeeze;
    int64_t bypass_until_us;
    int64_t search_us;             /* it searches for no other such way before this time */
    VEC(const char *) overlapping; /* names, from render_name */

    /* Used only within one instant: */
    struct link in_newcomers;
    struct heap_node in_again;
    int64_t decided_us;
    int decisions;
};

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
    struct avoider avoider;
    bool yielding; /* it stands and waits for others */
    int64_t
        steady_until_us; /* it keeps its plan until then if it can, so that it does not jitter */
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

static inline int64_t walk_length_in_mm(const struct walk *walk, int64_t time_us) {
    return fixed_scale(time_us, walk->activity.job->op.speed, SECOND_US);
}

/* Steering is a series of short routes that belong to no interaction. */
static inline bool walk_is_steered(const struct walk *walk) {
    return !walk->activity.job->op.interaction;
}

/* Returns whether avoidance has set the walker's rate. */
static inline bool walk_is_held(const struct walk *walk) {
    return walk->yielding || walk->avoider.rate_limit;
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
/* Returns the detour's points that come after a playhead time. */
struct points walk_detour_after(const struct walk *walk, int64_t played_us);
/* Limits the walker's rate, perhaps to 0, and tells the game. If `way` has points, it is a new
 * detour, from where the walker is to the route's point at `rejoin_us`. */
void walk_change_plan(struct render *render, struct walk *walk, struct points way,
                      int64_t rejoin_us, int64_t rate_limit);
/* Ends a walk where the walker is, and starts the `next`, which must be waiting only for it, from
 * there. Neither may have events. Does nothing if that would be a short cut. */
void walk_hand_over(struct render *render, struct walk *walk, struct walk *next);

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
