/* Holds a live session's commands from live_send until their receipts are taken. The simulation
 * thread also sleeps here, until a command arrives or a tick is due.
 *
 * A command passes through four lists:
 * - `sent`: not yet checked;
 * - `accepted`: checked, and waiting for its tick;
 * - `unsaved`: run, and waiting for its tick to reach the disk;
 * - `answered`: its receipt is ready. A refused command comes straight here from any list.
 *
 * Requests to reload or to save wait in `sent` too. Each names a tick, and holds up all that was
 * sent after it until that tick is the next to run. The ticks before it are then due at once.
 *
 * `lock` guards the members from `sent` to `ended`. Only the simulation's side uses those after
 * them. */
#pragma once

#include "runtime/live/capture.h"
#include "runtime/live/command_check.h"
#include "runtime/live/live.h"

/* How far the renderer has got. */
struct shown_so_far {
    int64_t at_us;
    int64_t ops; /* from render_shown_ops */
};

struct issued_ticket {
    int64_t input;
    uint64_t ticket;
};

struct command_queue {
    void (*wake)(void *context);
    void *context;

    struct mutex lock;
    struct condvar changed;
    struct list sent, unsaved, answered;
    size_t sent_count, pending, pending_bytes;
    /* A ring of the last LIVE_PENDING_LIMIT commands that have run, or NULL before any is sent. */
    struct issued_ticket *tickets;
    uint64_t ticket_count; /* of all that it has had */
    int64_t taken_input;   /* the highest whose receipt has been taken */
    int64_t horizon_us;    /* ticks that start at or before this time are due */
    int64_t claimed_ticks; /* it is too late to reload in the ticks before this one */
    struct shown_so_far shown;
    bool closed; /* to commands and reloads */
    bool ended;  /* and to saves */

    struct list accepted;
    struct command_checker checker;
};

/* `wake` may be NULL. It is called, without the lock, when new receipts are ready. */
void command_queue_init(struct command_queue *queue, int64_t first_tick,
                        void (*wake)(void *context), void *context);
void command_queue_destroy(struct command_queue *queue);

/* Any thread may call the next group. For the first three, see live_send, live_take_receipt and
 * live_find_ticket. */
enum status command_queue_send(struct command_queue *queue, struct span json, uint64_t ticket,
                               struct error *error);
bool command_queue_take_receipt(struct command_queue *queue, struct live_receipt *receipt);
bool command_queue_find_ticket(struct command_queue *queue, int64_t input, uint64_t *ticket);
/* Returns whether the command with that input number has a receipt that has yet to be taken. */
bool command_queue_owes_receipt(struct command_queue *queue, int64_t input);
void command_queue_set_horizon(struct command_queue *queue, int64_t horizon_us);
void command_queue_mark_shown(struct command_queue *queue, struct shown_so_far shown);
struct shown_so_far command_queue_shown(struct command_queue *queue);
/* Refuses all later commands and reloads. */
void command_queue_close(struct command_queue *queue);
bool command_queue_is_closed(struct command_queue *queue);
/* Acknowledges the commands of the first `ticks` ticks, which are on disk. */
void command_queue_mark_saved(struct command_queue *queue, int64_t ticks);
/* Refuses the unsaved commands, after the recorder has failed. */
void command_queue_give_up_saving(struct command_queue *queue);
bool command_queue_has_unsaved(struct command_queue *queue);

/* Requests a reload, first moving its tick on past those that are claimed. Fails if the queue is
 * closed, or if the tick is not before `end_tick`. */
enum status command_queue_request_reload(struct command_queue *queue, struct due_reload *reload,
                                         int64_t end_tick, struct error *error);
/* Requests a capture, once at least `ticks` ticks have run. Sets `*capture` to one that the caller
 * holds, or to NULL if the queue has ended. */
enum status command_queue_request_save(struct command_queue *queue, int64_t ticks,
                                       struct capture **capture, struct error *error);
/* Makes the saves that are waiting need no more than `ticks` ticks. */
void command_queue_hurry_saves(struct command_queue *queue, int64_t ticks);

/* ---- Only the simulation's side calls the rest. */

/* What carries out the requests. */
struct request_server {
    struct sim_driver *sim_driver;
    /* Called before and after the simulation is read, since a query may be using it. */
    void (*hold)(void *context, bool holds);
    enum status (*reload)(void *context, struct revision *revision, struct error *error);
    /* It must leave the capture. */
    enum status (*save)(void *context, struct capture *capture, struct error *error);
    void *context;
};

/* Waits. Returns true when `tick`, which may start at `start_us`, is due or the queue is closed,
 * and false if there is something to check before that. */
bool command_queue_await(struct command_queue *queue, int64_t tick, int64_t start_us);
/* Checks the commands that have been sent, and serves the requests among them. With `claims`, no
 * later reload can fall in the next tick. */
enum status command_queue_check(struct command_queue *queue, const struct request_server *server,
                                bool claims, struct error *error);
/* Serves every request to save, whatever it waits for, and nothing else. */
enum status command_queue_serve_saves(struct command_queue *queue,
                                      const struct request_server *server, struct error *error);
/* Offers the accepted commands for the next tick. */
enum status command_queue_offer(struct command_queue *queue, struct sim_driver *sim_driver,
                                struct error *error);
/* Moves the accepted commands to `unsaved`. Call it after each tick. */
enum status command_queue_mark_tick(struct command_queue *queue, struct sim_driver *sim_driver,
                                    struct error *error);
/* Closes the queue, unless a request needs more than `ticks` ticks. Returns whether it did. */
bool command_queue_close_after(struct command_queue *queue, int64_t ticks);
/* Closes the queue, to saves too. */
void command_queue_end(struct command_queue *queue);
/* Ends the queue, refuses every command that has not run, and drops the requests. `failure` is the
 * session's, or has STATUS_OK. */
void command_queue_refuse_rest(struct command_queue *queue, const struct error *failure);
