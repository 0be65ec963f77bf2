/* Walkers passing through doors. No walker is shown passing through a closed door.
 *
 * A walker that reaches a door that is shown closed halts until the tick for that moment has
 * arrived, and then for any late step that will open or unlock the door. Then it enters, and the
 * door stays open while it is there. Both waits end, so no walker halts for ever. */
#ifndef TROUPE_RENDER_DOOR_TRANSIT_H
#define TROUPE_RENDER_DOOR_TRANSIT_H

#include "render/state.h"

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

/* Finds a route's transits, when it enters the queue. */
void transits_lay_out(struct render *render, struct walk *walk);
/* Call when the walk's detour has been replaced or removed. */
void transits_follow_detour(struct render *render, struct walk *walk);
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

/* Returns whether a straight walk would touch a door that is shown closed. */
bool transit_is_shut(const struct render *render, struct point from, struct point to);

#endif
