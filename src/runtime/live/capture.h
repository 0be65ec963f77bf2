/* A snapshot that a live session's threads take between them, for a save or a checkpoint.
 *
 * The simulation's side posts the capture to the renderer's side, behind its last tick, and then
 * adds its own part. The renderer's side adds its part meanwhile, and passes the capture on to the
 * audio thread. For a save, the simulation only begins its part, and the worker finishes it.
 * Whoever has a part to add or to pass on is a taker. The capture is done when the last taker
 * leaves, and has failed if a part is missing then; so a capture that is dropped on the way keeps
 * nobody waiting. */
#pragma once

#include "runtime/live/reloads.h"
#include "runtime/mailbox.h"

enum capture_part { CAPTURE_SIM = 1, CAPTURE_RENDERER = 2, CAPTURE_AUDIO = 4 };

struct capture {
    /* Set before it is posted. */
    int64_t ticks;
    bool is_save, is_checkpoint;
    bool is_last; /* saves that come after the simulation has ended share it */

    /* Each taker writes only its own part. Others may read them once the capture is done. */
    struct snapshot decided; /* the simulation's part */
    struct snapshot shown;   /* the renderer's and audio's, with the revision that they have */
    struct reloads reloads;  /* those that `decided` has had and `shown` has not */

    /* Guarded by the simulation's lock: the rows that `decided` still lacks, or NULL. */
    struct state_copy *rest;
    struct link in_unfinished;

    struct mutex lock; /* guards the rest */
    struct condvar changed;
    int holders, takers;
    unsigned parts;
    bool is_posted;
    struct error error;
};

/* Makes a capture whose only taker is the caller. Returns NULL if memory runs out. */
struct capture *capture_create(void);
/* Adds a taker; only a taker may. Returns the capture as a message carries it. */
struct attachment capture_attach(struct capture *capture);
/* Notes that the renderer's side can find the capture. */
void capture_mark_posted(struct capture *capture);
/* Notes that a part has been added, or has failed if `outcome` has a status. */
void capture_add_part(struct capture *capture, enum capture_part part, const struct error *outcome);
void capture_leave(struct capture *capture);

/* Holds the capture in order to read it. capture_release accepts NULL. */
struct capture *capture_retain(struct capture *capture);
void capture_release(struct capture *capture);

/* Returns whether the capture has been posted or is done. Waits as mailbox_take does. */
bool capture_await_posted(struct capture *capture, int64_t until_us);
bool capture_is_done(struct capture *capture);
/* Waits until the capture is done, and gives its parts as one snapshot, which it still owns. */
enum status capture_await(struct capture *capture, struct snapshot *snapshot, struct error *error);
