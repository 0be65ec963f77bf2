/* Where a live session's commands wait, first for their tick and then for the disk; and where the
 * simulation waits, for them and for the clock.
 *
 * A slip goes from `sent` to `accepted`, `unsaved` and `answered`, or from any of those straight to
 * `answered` with a refusal. Only the simulation's side touches `accepted`; the lock guards the
 * rest. */
#ifndef TROUPE_RUNTIME_LIVE_COMMAND_QUEUE_H
#define TROUPE_RUNTIME_LIVE_COMMAND_QUEUE_H

#include "runtime/live/live.h"
#include "runtime/live/quota.h"
#include "runtime/sim_driver.h"

#include <pthread.h>

struct desk {
    void (*wake)(void *context);
    void *context;

    pthread_mutex_t lock;
    pthread_cond_t stirred;
    struct list sent, unsaved, answered;
    size_t pending, pending_bytes;
    int64_t horizon_us; /* ticks that start by then are due */
    int64_t shown_ops;  /* by the renderer, for the quota */
    bool closed;

    struct list accepted;
    struct quota quota;
    struct map spawning; /* a set of the names that those will spawn */
    int64_t inputs;      /* logged so far */
    struct pool pool;    /* for one tick */
    /* A bit for the hash of each variable that a client has ever set to a number. Such a `set` may
     * still be waiting, so an `add` to that variable is left to be checked when it runs. */
    uint64_t numbers_sent[256];
};

void desk_init(struct desk *desk, void (*wake)(void *context), void *context);
void desk_destroy(struct desk *desk);

/* Any thread may call these. */
enum status desk_send(struct desk *desk, struct span json, uint64_t ticket, struct error *error);
bool desk_take_receipt(struct desk *desk, struct live_receipt *receipt);
void desk_set_horizon(struct desk *desk, int64_t horizon_us);
void desk_note_shown(struct desk *desk, int64_t ops);
/* It takes no more commands. */
void desk_close(struct desk *desk);
bool desk_is_closed(struct desk *desk);
/* Acknowledges the commands of the ticks before that one. */
void desk_note_saved(struct desk *desk, int64_t ticks);
/* Refuses those that wait for the disk, which has failed. */
void desk_give_up_saving(struct desk *desk);
bool desk_has_unsaved(struct desk *desk);

/* The simulation's side. */

/* Waits until there is something to check, or else gives true: a tick that starts then is due, or
 * the desk is closed. */
bool desk_await(struct desk *desk, int64_t start_us);
/* Checks what has been sent, and offers the good commands for the next tick. */
enum status desk_check(struct desk *desk, struct decider *decider, struct error *error);
/* After each tick: its commands now wait for the disk. */
enum status desk_note_tick(struct desk *desk, struct decider *decider, struct error *error);
/* Closes it, and refuses all that has not had its tick. `failure` may have no status. */
void desk_turn_away(struct desk *desk, const struct error *failure);

#endif
