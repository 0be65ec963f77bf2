/* A headless session that its caller runs a tick at a time, and can rewind cheaply. `troupe
 * explore` searches with one.
 *
 * It records nothing and has no audio. However often it is saved and rewound on the way, it is tick
 * for tick the session that session_run gives from tick 0 with the same seed and inputs. */
#pragma once

#include "runtime/driver.h"

/* Do not move it after rewinder_start. */
struct rewinder {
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
 * of Lua too; nothing is added to it. Release the rewinder even if this fails. */
enum status rewinder_start(struct rewinder *rewinder, const struct session_def *def,
                           struct error *error);
void rewinder_release(struct rewinder *rewinder);

/* Appends the whole state. Nothing may have been given since the last tick. The bytes are good only
 * for this program and its copies. */
enum status rewinder_save(struct rewinder *rewinder, struct bytes *state, struct error *error);
/* Goes to a state that was saved with this seed, or to tick 0 if `state` is empty. */
enum status rewinder_rewind(struct rewinder *rewinder, uint64_t seed, struct span state,
                            struct error *error);

/* These two add an input at the start of the next tick, whatever its `at`. */
enum status rewinder_give(struct rewinder *rewinder, struct command command, struct error *error);
enum status rewinder_stall(struct rewinder *rewinder, struct stall stall, struct error *error);

/* Runs the next tick. Returns whether it set `failure`. */
bool rewinder_tick(struct rewinder *rewinder);
/* Ends the session, which plays out the renderer's queue and checks the result. Returns whether it
 * set `failure`. Only a rewind may follow. */
bool rewinder_finish(struct rewinder *rewinder);

static inline struct sim *rewinder_sim(const struct rewinder *rewinder) {
    return rewinder->run.sim_driver.sim;
}

static inline int64_t rewinder_ticks(const struct rewinder *rewinder) {
    return rewinder->run.end.ticks;
}

/* Returns the start of the next tick. */
static inline int64_t rewinder_now_us(const struct rewinder *rewinder) {
    return tick_start_us(rewinder_ticks(rewinder), rewinder->def.content->tick_rate);
}
