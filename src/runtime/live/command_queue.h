/* Holds a live session's commands from live_send until their receipts are taken. The simulation
 * thread also sleeps here, until a command arrives or a tick is due.
 *
 * A command passes through four lists:
 * - `sent`: not yet checked;
 * - `accepted`: checked, and waiting for its tick;
 * - `unsaved`: run, and waiting for its tick to reach the disk;
 * - `answered`: its receipt is ready. A refused command comes straight here from any list.
 *
 * `lock` guards the members from `sent` to `closed`. Only the simulation's side uses those after
 * them. */
#pragma once

#include "platform/thread.h"
#include "runtime/live/live.h"
#include "runtime/live/quota.h"
#include "runtime/sim_driver.h"

struct command_queue {
    void (*wake)(void *context);
    void *context;

    struct mutex lock;
    struct condvar changed;
    struct list sent, unsaved, answered;
    size_t pending, pending_bytes;
    int64_t horizon_us; /* ticks that start at or before this time are due */
    int64_t shown_ops;  /* how many operations the renderer has shown, for the quota */
    bool closed;

    struct list accepted;
    struct quota quota;
    struct map spawning; /* the set of names that accepted commands will spawn */
    int64_t inputs;      /* input records logged so far */
    struct pool pool;    /* is emptied after each tick */
    /* A Bloom filter of the variables that a client has ever set to a number. Such a `set` may not
     * have run yet, so an `add` to one of these variables is checked only when it runs. */
    uint64_t numbers_sent[256];
};

/* `wake` may be NULL. It is called, without the lock, when new receipts are ready. */
void command_queue_init(struct command_queue *queue, void (*wake)(void *context), void *context);
void command_queue_destroy(struct command_queue *queue);

/* Any thread may call the next group. For the first two, see live_send and live_take_receipt. */
enum status command_queue_send(struct command_queue *queue, struct span json, uint64_t ticket,
                               struct error *error);
bool command_queue_take_receipt(struct command_queue *queue, struct live_receipt *receipt);
void command_queue_set_horizon(struct command_queue *queue, int64_t horizon_us);
void command_queue_mark_shown(struct command_queue *queue, int64_t ops);
/* Refuses all later commands. */
void command_queue_close(struct command_queue *queue);
bool command_queue_is_closed(struct command_queue *queue);
/* Acknowledges the commands of the first `ticks` ticks, which are on disk. */
void command_queue_mark_saved(struct command_queue *queue, int64_t ticks);
/* Refuses the unsaved commands, after the recorder has failed. */
void command_queue_give_up_saving(struct command_queue *queue);
bool command_queue_has_unsaved(struct command_queue *queue);

/* ---- Only the simulation's side calls the rest. */

/* Waits. Returns true when a tick that starts at `start_us` is due or the queue is closed, and
 * false if a command arrives for checking before that. */
bool command_queue_await(struct command_queue *queue, int64_t start_us);
/* Checks the commands that have been sent. Offers the valid ones for the next tick, and refuses the
 * others. */
enum status command_queue_check(struct command_queue *queue, struct sim_driver *sim_driver,
                                struct error *error);
/* Moves the accepted commands to `unsaved`. Call it after each tick. */
enum status command_queue_mark_tick(struct command_queue *queue, struct sim_driver *sim_driver,
                                    struct error *error);
/* Closes the queue, and refuses every command that has not run. `failure` is the session's, or has
 * STATUS_OK. */
void command_queue_refuse_rest(struct command_queue *queue, const struct error *failure);
