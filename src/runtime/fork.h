/* Starting a new session from a tick of a recording, with the whole history. Used by `troupe fork`.
 *
 * The new session copies the recording up to its last checkpoint before that tick, and restores
 * the checkpoint. It repeats the recorded inputs for the few ticks that are left, and then takes
 * its own. Call fork_open, fork_at and fork_verify in that order. Then run `def`. */
#pragma once

#include "runtime/session.h"

struct outbox;

/* `def` points into this struct, so do not copy it. Call fork_release after any result. */
struct fork {
    struct session_def def; /* has the scenario, seed, length and parent; the caller adds more */
    struct error damage;    /* in the recording after the fork's tick, where it does no harm */
    bool scenario_refused;  /* with STATUS_OUTDATED: the recorded scenario no longer loads */

    struct log_reader *reader;
    struct content *content;
    struct snapshot start;
    struct input_history history;
    struct revision *edit;
};

/* Compiles the recording's scenario. Returns STATUS_OUTDATED if this release refuses that scenario
 * on purpose. The reader must outlive the fork. */
enum status fork_open(struct log_reader *reader, struct fork *fork, struct error *error);
/* Loads what comes before `tick`, the first tick that is the fork's own. Chooses the fork's length:
 * the parent's length, or the scenario's if the parent was cut short or has no set end. `edited` is
 * new content from the file `scenario`, or NULL. The fork takes it over, even on failure. */
enum status fork_at(struct fork *fork, int64_t tick, struct content *edited, const char *scenario,
                    struct error *error);
/* Returns STATUS_OUTDATED if this release simulates the ticks before the fork differently. Replays
 * them only if a change of behaviour could affect them. Moves the reader. */
enum status fork_verify(struct fork *fork, struct sector_source sectors, struct error *error);
void fork_release(struct fork *fork);

/* For the headless driver: records the part of `def->past` that led up to `def->start`. With no
 * outbox, it only reads that part. If the session is stopped meanwhile, it fails, and sets `totals`
 * to those of the ticks that it has recorded. It appends their `invariant` records to `held`. */
enum status fork_copy_past(const struct session_def *def, struct outbox *outbox, struct end *totals,
                           struct bytes *held, struct error *error);

/* ---- Times count from the first session's start, so the inputs or the length of a definition that
 * is forked or loaded may come before its own first tick. */

/* Returns the `at` of a command or a stall that does, if there is one. */
struct maybe_int fork_early_input_us(const struct session_def *def);
bool fork_ends_too_early(const struct session_def *def);
/* An edit is recorded with the first own tick, so a session that runs none would lose it. */
enum status fork_check_edit(const struct session_def *def, struct error *error);
