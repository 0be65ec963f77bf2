/* Makes runs, in a worker's process. A run rewinds to a history, goes on with more inputs, and
 * writes what it reaches and finds as entries of the ledger.
 *
 * runner.c has the moves that a run is made of, and batch.c chooses them. All but the first two
 * functions leave through the ledger's pool if the machine is at fault. */
#pragma once

#include "apps/explore/explore_def.h"
#include "apps/explore/ledger.h"
#include "apps/explore/novelty.h"
#include "apps/player/player.h"
#include "apps/testing/workers.h"
#include "content/inputs.h"
#include "runtime/restore/rewinder.h"

enum { RUN_MOST_INPUT_BYTES = 256 << 10, BATCH_MOST_ENTRY_BYTES = 48 << 20 };

/* A worker's shared memory. It is up to date whenever the worker may crash or hang. */
struct batch_answer {
    struct error error; /* the machine's fault */
    bool is_checking;   /* the run is a trial, which gives no sign of life */
    struct history run; /* so far. Its inputs are in `inputs` */
    char inputs[RUN_MOST_INPUT_BYTES];
    _Atomic size_t entry_bytes;
    uint8_t entries[BATCH_MOST_ENTRY_BYTES];
};

/* The parent starts it, so that every worker inherits its rules and caches. Do not move it. */
struct runner {
    const struct explore_def *def;
    struct ledger *ledger;
    struct rewinder rewinder;
    struct player *player;
    int64_t last_tick;    /* no run goes beyond this many ticks */
    int64_t command_cost; /* in ticks */

    /* Set in the worker: */
    const struct worker *worker;
    struct batch_answer *answer;
    struct random random;
    struct novelty novelty;
    struct tally tally; /* of the run so far */

    bool has_new_failure;

    bool is_quiet; /* the ticks being run are of a known history, so nothing in them is new */
    bool has_ended;
    int64_t finds; /* how often this run has reached new code or values */
    int64_t
        look_credit;    /* in rows; looking at a large state after every tick would take too long */
    bool must_look;     /* after the next tick, whatever the credit */
    bool has_unseen;    /* it has changed since the last look */
    size_t input_bytes; /* in the answer's `inputs` */
    size_t held_bytes;  /* of the simulation's `invariant` records, those that have been noted */

    struct bytes entry, snapshot;
};

/* Release the runner even if this fails. It does not use the ledger yet. */
enum status runner_start(struct runner *runner, const struct explore_def *def,
                         struct ledger *ledger, struct error *error);
void runner_release(struct runner *runner);

/* Begins a run at tick 0. */
void runner_begin(struct runner *runner, uint64_t seed);
/* Begins a run at the end of a cell's history, which it runs again if there is no snapshot. */
void runner_resume(struct runner *runner, const struct cell *cell);

/* Compiles a history's inputs. They last until the next run begins. */
struct inputs runner_compile(struct runner *runner, const char *text);

/* Runs a tick. Returns false, and does nothing more, once the run has ended. */
bool runner_tick(struct runner *runner);
/* Gives each input at its time, and runs on until there have been `ticks` ticks. A command with no
 * `json` is drawn when its time comes. */
void runner_follow(struct runner *runner, struct inputs inputs, int64_t ticks);
/* Draws a command, and gives it now. Returns false if there is none, or no room for it. With
 * `follows_on`, it prefers one that does what the last did, perhaps to other targets. */
bool runner_draw(struct runner *runner, struct random *random, bool follows_on);
void runner_stall(struct runner *runner, struct stall stall);
/* Ends the session, if it has not failed, and judges that too. */
void runner_finish(struct runner *runner);

/* Counts a cause that the run in `answer` has given. */
void runner_note_cause(struct runner *runner, const struct cause *cause);
/* Passes on the entry in `runner->entry`, which is then empty. Unless `is_known`, this worker's own
 * ledger reads it too. */
void runner_send(struct runner *runner, bool is_known);
/* Leaves through the ledger's pool if `status` is a failure. */
void runner_require(struct runner *runner, enum status status, const struct error *error);
