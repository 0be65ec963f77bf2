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

struct command_queue {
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

void command_queue_init(struct command_queue *command_queue, void (*wake)(void *context),
                        void *context);
void command_queue_destroy(struct command_queue *command_queue);

/* Any thread may call these. */
enum status command_queue_send(struct command_queue *command_queue, struct span json,
                               uint64_t ticket, struct error *error);
bool command_queue_take_receipt(struct command_queue *command_queue, struct live_receipt *receipt);
void command_queue_set_horizon(struct command_queue *command_queue, int64_t horizon_us);
void command_queue_mark_shown(struct command_queue *command_queue, int64_t ops);
/* It takes no more commands. */
void command_queue_close(struct command_queue *command_queue);
bool command_queue_is_closed(struct command_queue *command_queue);
/* Acknowledges the commands of the ticks before that one. */
void command_queue_mark_saved(struct command_queue *command_queue, int64_t ticks);
/* Refuses those that wait for the disk, which has failed. */
void command_queue_give_up_saving(struct command_queue *command_queue);
bool command_queue_has_unsaved(struct command_queue *command_queue);

/* The simulation's side. */

/* Waits until there is something to check, or else gives true: a tick that starts then is due, or
 * the desk is closed. */
bool command_queue_await(struct command_queue *command_queue, int64_t start_us);
/* Checks what has been sent, and offers the good commands for the next tick. */
enum status command_queue_check(struct command_queue *command_queue, struct sim_driver *sim_driver,
                                struct error *error);
/* After each tick: its commands now wait for the disk. */
enum status command_queue_mark_tick(struct command_queue *command_queue,
                                    struct sim_driver *sim_driver, struct error *error);
/* Closes it, and refuses all that has not had its tick. `failure` may have no status. */
void command_queue_turn_away(struct command_queue *command_queue, const struct error *failure);

#endif
