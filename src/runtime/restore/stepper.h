/* A headless session that its caller runs a tick at a time, and can rewind cheaply. `troupe
 * explore` searches with one.
 *
 * It records nothing and has no audio. However often it is saved and rewound on the way, it is tick
 * for tick the session that session_run gives from tick 0 with the same seed and inputs. */
#pragma once

#include "runtime/driver.h"

/* Do not move it after stepper_start. */
struct stepper {
    struct session_def def;
    struct session_run run;
    /* Why the session failed, or the first mistake in a step since the last rewind. */
    struct failure failure;
    bool has_failed;  /* only a rewind may follow */
    bool has_mistake; /* even one from before the last rewind */
    /* The session has no length, and went idle after its last command. So session_run would have
     * ended by now, unless another command is to come. */
    bool has_overrun;
    struct pool pool; /* for the commands that are given; a rewind empties it */

    VEC(struct command) commands; /* for the next tick */
    VEC(struct stall) stalls;
    struct bytes part;
};

/* Uses the definition's content, length and sectors. If `coverage` is set, the driver counts lines
 * of Lua too; nothing is added to it. Release the stepper even if this fails. */
enum status stepper_start(struct stepper *stepper, const struct session_def *def,
                          struct error *error);
void stepper_release(struct stepper *stepper);

/* Appends the whole state. Nothing may have been given since the last tick. The bytes are good only
 * for this program and its copies. */
enum status stepper_save(struct stepper *stepper, struct bytes *state, struct error *error);
/* Goes to a state that was saved with this seed, or to tick 0 if `state` is empty. */
enum status stepper_rewind(struct stepper *stepper, uint64_t seed, struct span state,
                           struct error *error);

/* These two add an input at the start of the next tick, whatever its `at`. */
enum status stepper_give(struct stepper *stepper, struct command command, struct error *error);
enum status stepper_stall(struct stepper *stepper, struct stall stall, struct error *error);

/* Runs the next tick. Returns whether it set `failure`. */
bool stepper_tick(struct stepper *stepper);
/* Ends the session, which plays out the renderer's queue and checks the result. Returns whether it
 * set `failure`. Only a rewind may follow. */
bool stepper_finish(struct stepper *stepper);

static inline struct sim *stepper_sim(const struct stepper *stepper) {
    return stepper->run.sim_driver.sim;
}

static inline int64_t stepper_ticks(const struct stepper *stepper) {
    return stepper->run.end.ticks;
}

/* Returns the start of the next tick. */
static inline int64_t stepper_now_us(const struct stepper *stepper) {
    return tick_start_us(stepper_ticks(stepper), stepper->def.content->tick_rate);
}
