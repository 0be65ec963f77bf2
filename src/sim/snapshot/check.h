/* Checks a snapshot's rows before they are indexed. A save may have been edited by hand, so every
 * invariant that the simulation relies on is tested here. A check must never refuse a state that a
 * session can reach, in this release or an earlier one.
 *
 * Rows that an older release decided (foreign rows) may fail in two ways without being damaged: an
 * interaction may not fit its program as it is compiled today, and a postponed command may not
 * compile. Such rows are misfits. They stay in the journal, unindexed, until mend.c removes them.
 */
#pragma once

#include "content/limits.h"
#include "sim/state/state.h"

/* Initialise the first group of members. */
struct row_checker {
    struct sim *sim; /* its `counts` and `now_us` are set, and nothing is indexed */
    bool foreign;
    const struct map *programs; /* by interaction id; missing if the content has none for it */

    struct map misfits; /* from a journal_row_id to what is wrong with it */

    struct arena memory;
    struct map rows;         /* by journal_row_id */
    struct map interactions; /* a struct row_group for each id */
    struct map timers;       /* rows by id */
    struct map tickets;      /* the waiters' */
    struct map births;       /* entities' rows by `born` */
    struct map grounded;     /* by name: each entity whose chain of parents is known to end */
    struct map held;         /* by name: each entity with a lane */
    struct map led;          /* by name: each walker whose walk is a lane's step */
    struct map spawning;     /* by name: each entity with a spawn to come */
    struct map playing;      /* by operation: a lane whose step in progress has it */
};

/* Fails the pool with STATUS_DAMAGED unless every row is sound or a misfit. */
void check_rows(struct row_checker *checker);
void check_release(struct row_checker *checker);

/* ---- For the check_ files. A function that returns text returns what is wrong, or NULL. */

/* An interaction's row, and those that belong to it. */
struct row_group {
    const struct row *interaction;
    VEC(const struct row *) waits, claims;
    const struct row *waiter; /* or NULL */
};

static inline bool check_range(int64_t value, int64_t least, int64_t most) {
    return value >= least && value <= most;
}

/* Returns the fields of the row with only that entity as its key, or NULL. */
const void *check_find(const struct row_checker *checker, enum table table, const char *entity);
/* Returns whether it is 0, or the id of an operation that has been emitted. */
bool check_op_id(const struct row_checker *checker, int64_t op);
bool check_channel(const struct row_checker *checker, const struct channel *channel);
/* A gate is always an operation's own channel. */
bool check_gate(const struct row_checker *checker, const struct channel *gate);
bool check_bindings(struct bindings roles);
/* Returns whether the content has the interaction, with that many roles. */
bool check_request(const struct row_checker *checker, const struct request *request);
/* Returns whether the variable's numbers are in range. */
bool check_var(const struct var *var);
/* Applies check_var to each. */
bool check_path(struct points points);
bool check_vars(struct vars vars);

const char *check_interaction(struct row_checker *checker, const struct row_group *group);
/* For a group that has a waiter, and has passed check_interaction. */
const char *check_waiter(struct row_checker *checker, const struct row_group *group);
const char *check_timer(struct row_checker *checker, const struct row *row);
/* Returns whether a sound timer's command, if it has one, compiles. */
bool check_timer_command(const struct row_checker *checker, const struct row *row);
