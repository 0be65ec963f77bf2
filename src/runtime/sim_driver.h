/* Runs the simulation a tick at a time, for both drivers, replay and `why`. Every command reaches
 * the simulation through here. Within a tick, the script's commands come first, then the clients',
 * then the renderer's. */
#pragma once

#include "runtime/session.h"

/* Do not move it after sim_driver_start. */
struct sim_driver {
    const struct session_def *def;
    const struct content *content; /* in force; after sim_driver_reload, that of the next tick */
    struct revision *revision;     /* the same, or NULL for the session's first content */
    struct sim *sim;
    struct content_coverage coverage; /* of `content`; it has the rules */
    struct content_coverage outgoing; /* of the content that a reload is about to replace */
    struct host_hooks host_hooks;
    struct bytes log, feed; /* the last tick's records: for the log, and for the renderer */
    struct bytes held;      /* the `invariant` records of all the complete ticks so far */
    struct sim_tick tick;
    bool has_reloaded; /* in the last tick */
    /* If the last tick failed: the reason, and the tick's input and hook records. */
    struct failure failure;
    struct bytes failed_inputs;
    struct failure mistake; /* the first from sim_mistake, not counting a parent's ticks */

    bool reloads;              /* in the next tick */
    struct revision *retiring; /* the simulation's content until then */
    int64_t work,
        state_bytes; /* since the last checkpoint, and in it; see sim_driver_wants_checkpoint */

    size_t next_script, next_input, next_recorded_input, next_recorded_hook, next_recorded_reload;
    int64_t
        answered_resyncs; /* those that the renderer has yet to ask for, which are then dropped */
    VEC(struct recorded_input) offered; /* commands that wait for their tick */
    VEC(struct sim_input) inputs;
    struct pool pool;      /* lasts as long as the simulation */
    struct pool tick_pool; /* is emptied after each tick */
};

/* Creates the simulation and its rules, or restores it from `def->start`. Release the driver even
 * if this fails. */
enum status sim_driver_start(struct sim_driver *driver, const struct session_def *def,
                             struct error *error);
void sim_driver_release(struct sim_driver *driver);
/* Goes back or forward to a snapshot of the simulation, with the definition's present seed. It
 * keeps the rules and the caches; see sim_rewind. Only for a definition with no history and no
 * edit. */
enum status sim_driver_rewind(struct sim_driver *driver, struct span snapshot, struct error *error);

/* Queues the input records among `records`, to run in `tick`, or in the next tick if that has
 * passed. */
enum status sim_driver_offer(struct sim_driver *driver, struct span records, int64_t tick,
                             struct error *error);
/* Queues a client's command for the next tick. The caller has already checked it. */
enum status sim_driver_offer_command(struct sim_driver *driver, const char *json,
                                     struct error *error);
/* Returns whether the session has reached its end, or has been told to stop. */
bool sim_driver_is_done(const struct sim_driver *driver);
/* For sim_driver_tick: compiles the commands that are due into `inputs`. */
enum status sim_driver_gather(struct sim_driver *driver, struct error *error);
/* Runs the next tick, and leaves its records in `log` and `feed`. */
enum status sim_driver_tick(struct sim_driver *driver, struct error *error);

/* Appends the `coverage` records that no tick has logged. Call it when the last tick has run. */
void sim_driver_put_coverage(const struct sim_driver *driver, struct bytes *records);

/* Makes the next tick reload. Commands that are checked or offered from now on use the new content,
 * and only the script's later commands run. */
enum status sim_driver_reload(struct sim_driver *driver, struct revision *revision,
                              struct error *error);
/* Fills in a new snapshot with the simulation's part. It leaves out a reload that has yet to run.
 */
enum status sim_driver_save(struct sim_driver *driver, struct snapshot *snapshot,
                            struct error *error);
/* Does the same, but leaves `*rest` for sim_save_continue, and has no effect on checkpoints. */
enum status sim_driver_begin_save(struct sim_driver *driver, struct snapshot *snapshot,
                                  struct state_copy **rest, struct error *error);
/* Returns whether the recording should have a checkpoint after the last tick, because running on
 * from the one before would take too long. If so, it counts that checkpoint as made. */
bool sim_driver_wants_checkpoint(struct sim_driver *driver, bool is_last_tick);
