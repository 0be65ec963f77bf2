/* Doors as they are shown.
 *
 * A door is shown open while its operations say so, or a walker who needs it open is in it. An
 * operation that closes or locks it waits until the walkers who, in the simulation, got there first
 * have come in.
 * See transit.h for the walkers' side. */
#ifndef TROUPE_RENDER_DOOR_H
#define TROUPE_RENDER_DOOR_H

#include "render/state.h"
#include "world/overlay.h"

struct shown_door {
    const struct door_def *def;
    struct force opening, locking;
    bool open;               /* by its operations */
    size_t holders;          /* the walkers who are in it, and keep it open */
    int64_t last_reached_us; /* the latest stamp at which any of those that it has had came in */
    struct list jobs;        /* that have entered the queue and not started */
    struct list transits;    /* that are still to come, or going on */
    struct list halted;      /* those whose walkers wait for one of `jobs` */
    struct wakeup closer;
};

void doors_lay_out(struct render *render);

static inline struct shown_door *door_numbered(const struct render *render, uint32_t number) {
    return &render->doors[number - 1];
}

static inline const struct door *door_shown(const struct render *render,
                                            const struct shown_door *door) {
    return world_door(render->world, door->def->number);
}

/* These three take a job of any kind. */
void doors_note_entry(struct render *render, struct job *job);
void doors_note_exit(struct render *render, struct job *job);
/* If true, the job is tried again when that may have changed. */
bool door_must_wait(struct render *render, struct job *job);

void door_start(struct render *render, struct job *job);
/* Shows a late walker's opening now, as the work of a walker who has got there sooner. */
void door_open_early(struct render *render, struct job *job, const char *walker);
/* Undoes what a withdrawn operation did to a door, if it still stands. */
void door_restore(struct render *render, const struct op *restore, const struct op *stop);

/* The route's walker keeps the door open, opening it if need be, until it lets go. */
void door_hold(struct render *render, struct shown_door *door, const struct op *route);
void door_let_go(struct render *render, struct shown_door *door);

/* The cue that shows it as it is. */
struct cue door_cue(const struct render *render, const struct shown_door *door);
/* Whether the door is as the cue has it. */
bool door_matches(struct render *render, const struct cue *cue);

#endif
