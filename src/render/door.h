/* Doors and demolitions as the renderer shows them.
 *
 * A door is shown open while its operations say so, or while a walker that needs it open is in it.
 * An operation that closes or locks a door waits for the walkers that reached it first in the
 * simulation. walk.h has the walkers' side. */
#pragma once

#include "render/state.h"

struct shown_door {
    const char *name;           /* from render_name */
    const struct door_def *def; /* NULL only while a reload removes the door */
    struct last_write opening, locking;
    bool open;               /* according to its operations alone */
    size_t holders;          /* the walkers that are in it and keep it open */
    int64_t last_reached_us; /* the latest stamp at which any walker shown so far entered it */
    struct list jobs;        /* its jobs that have entered the queue and not started */
    struct list transits;    /* its transits that are still to come or in progress */
    struct list halted;      /* transits whose walkers wait for one of `jobs` */
    struct wakeup closer;
};

void doors_lay_out(struct render *render);
/* Call during a reload, once the renderer has the new content and world. */
void doors_follow_level(struct render *render, const struct content *former);

/* Returns NULL if there is no such door. An operation may name one that a reload has removed. */
struct shown_door *door_named(const struct render *render, const char *name);
/* Closes the door at that time, unless something then keeps it open. */
void door_close_at(struct render *render, struct shown_door *door, int64_t due_us);

static inline struct shown_door *door_numbered(const struct render *render, uint32_t number) {
    ENSURE(render->doors);
    return render->doors[number - 1];
}

static inline const struct door *door_shown(const struct render *render,
                                            const struct shown_door *door) {
    return world_door(render->world, door->def->number);
}

/* These three accept a job of any kind. */
void doors_note_entry(struct render *render, struct job *job);
void doors_note_exit(struct render *render, struct job *job);
/* Returns whether the job must wait for a walker. If so, it is retried when that may have
 * changed. */
bool door_must_wait(struct render *render, struct job *job);

/* Shows a late walker's door opening now, performed by another walker that got there sooner. */
void door_open_early(struct render *render, struct job *job, const char *walker);

/* Keeps the door open for the route's walker, opening it if necessary, until door_release. */
void door_hold(struct render *render, struct shown_door *door, const struct op *route);
void door_release(struct render *render, struct shown_door *door);

/* Returns whether the door's state matches a cue. */
bool door_matches(struct render *render, const struct cue *cue);

/* ---- Demolitions, and the recap of the level. */

/* Applies a demolition to the world, without a cue. */
void level_demolish(struct render *render, struct demolition demolition);
/* Writes a recap cue for every door and demolition, and returns their number. */
int64_t level_recap(struct render *render, struct bytes *out);

/* ---- door_clip.c, for door_must_wait. Each returns whether it has made the job wait. */

/* A door closes only behind root motion that had reached it in the simulation. */
bool door_waits_for_clips(struct render *render, struct job *job, const struct shown_door *door);
/* Root motion starts only once the doors that it passes have opened. */
bool arb_waits_for_doors(struct render *render, struct job *job);
