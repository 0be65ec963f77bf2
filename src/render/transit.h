/* Walkers in doors. Nobody is shown passing a closed one.
 *
 * A walker who comes to a door that is shown closed halts until the tick of that moment has
 * arrived, and then for any late step that is to open or unlock the door. After that it goes in,
 * and the door is open for as long as it is there. Both waits end, so no walker is halted for good.
 */
#ifndef TROUPE_RENDER_TRANSIT_H
#define TROUPE_RENDER_TRANSIT_H

#include "render/state.h"

/* One walker's way through one door. */
struct transit {
    struct walk *walk;
    struct shown_door *door;
    int64_t enter_us, leave_us; /* by the walk's playhead */
    int64_t reached_us; /* when the simulation has it come in; on a detour, when that was taken */
    bool on_detour, entered, holds;
    struct link in_door;
    struct list waiters; /* the jobs that would shut the door */

    /* While its walker is halted. */
    struct list *halted_in;
    struct link in_halted;
    int64_t retry_us;
    struct maybe_int patient_until_us;
};

/* For a route, as it enters the queue. */
void transits_lay_out(struct render *render, struct walk *walk);
/* The walk has a new detour, or none. */
void transits_follow_detour(struct render *render, struct walk *walk);
/* The walk has a new end. */
void transits_cut(struct render *render, struct walk *walk);

/* The route's next transit, if the playhead has come to it. */
struct transit *transits_reached(const struct walk *walk, int64_t played_us);
/* If true, its walker is halted, and is woken when that may have changed. */
bool transit_must_wait(struct render *render, struct transit *transit);
void transit_enter(struct render *render, struct transit *transit);
/* Enters the detour's doors, and leaves all doors, as far as the playhead has come. */
void transits_pass(struct render *render, struct walk *walk, int64_t played_us);
/* The playhead's next time at which either of those has work. */
int64_t transits_next_us(const struct walk *walk);

/* Has the walkers of a list of halted transits look again. */
void transits_wake(struct render *render, struct list *halted);
/* The tick's operations enter the queue from `due_us` on. */
void transits_note_tick(struct render *render, int64_t tick, int64_t due_us);

/* Whether a straight walk would touch a door that is shown closed. */
bool transit_is_shut(const struct render *render, struct point from, struct point to);

#endif
