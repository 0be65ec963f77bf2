/* Simulates a recording again and compares every tick with the record, for `troupe replay`, `soak`
 * and troupe.h. It can use an edited scenario, to show what an edit changes or whether it mends a
 * failure. */
#pragma once

#include "log/divergence.h"
#include "runtime/replay/behaviour.h"
#include "runtime/session.h"

struct replay_def {
    struct log_reader *reader;
    /* A scenario to use in place of the recorded one and its script, or NULL; see
     * input_history_edit. With one, the renderer's records (the drift) are not compared. */
    const struct content *edited;
    struct session_progress progress;
    struct sector_source sectors;
    /* If set, compare only the decisions of this many ticks, and do not look for damage after
     * them. */
    struct maybe_int ticks;
    struct bytes *held; /* gets the `invariant` records of the replayed ticks; or NULL */
    /* If set with `held`, gets the records of the `never`s that the recording broke and that the
     * edit mends. Where it broke any, `held` is for the edit's whole session. */
    struct bytes *mended;
    struct bytes *coverage; /* if set, gets the `coverage` records that would end the log */
    struct behaviour_changes changes; /* for tests; by default behaviour_history */
};

/* What the replay found about the failure that ended the recorded session. */
enum replay_verdict {
    REPLAY_NO_FAILURE,      /* there was none, or the replay stopped before it */
    REPLAY_FAILS_AGAIN,     /* the replay fails in the same way */
    REPLAY_FAILS_OTHERWISE, /* under an edit, it fails in another way */
    REPLAY_MENDED,          /* under an edit, it does not fail */
    REPLAY_FAILED_OUTSIDE,  /* the machine or host failed, which a replay cannot repeat */
};

struct replay_failure {
    enum replay_verdict verdict;
    struct failure recorded, replayed;
    int64_t ticks_tried; /* for REPLAY_MENDED */
};

struct replay_result {
    int64_t first_tick; /* of a loaded session */
    int64_t ticks;      /* the ticks before this one had the same decisions */
    uint64_t hash;      /* of the last of those ticks */
    /* The first difference, if any, is in one of these two. It is in `outdated` if changes of
     * behaviour since the recording explain it; `reasons` then lists them. */
    struct divergence *divergence, *outdated;
    struct behaviour_reasons reasons;
    bool scenario_refused; /* outdated because the scenario no longer loads */
    bool compared, drift_compared;
    struct replay_failure failure;
};

/* Runs the replay. A difference goes in the result, and is not an error. After STATUS_DAMAGED, the
 * result covers what came before the damage. Release the result even if this fails. */
enum status replay_run(const struct replay_def *def, struct replay_result *result,
                       struct error *error);
void replay_release(struct replay_result *result);

/* Returns the first difference, of either kind, or NULL. */
static inline const struct divergence *replay_difference(const struct replay_result *result) {
    return result->outdated ? result->outdated : result->divergence;
}

static inline bool replay_fails(const struct replay_result *result) {
    return result->failure.verdict == REPLAY_FAILS_AGAIN ||
           result->failure.verdict == REPLAY_FAILS_OTHERWISE;
}

/* Returns the exit status for a result. It is STATUS_FAILED if the replay fails, or if it diverges
 * without an edit having mended the failure. Otherwise it is STATUS_OUTDATED or STATUS_OK. */
enum status replay_status(const struct replay_result *result);
/* Appends one line that says how the replay fails, or else gives the first difference, with its
 * reasons if it is outdated. */
void replay_describe(struct bytes *text, const struct replay_result *result);

/* Returns the seed to replay with: the edited scenario's if the edit changes the seed, or else the
 * recorded run's, which may differ from its scenario's. `edited` may be NULL. */
uint64_t replay_seed(const struct header *header, const struct content *recorded,
                     const struct content *edited);

/* For replay_run, after it has compared under `def->edited`. If the recorded session failed and
 * `result` has no verdict yet, this runs the edit as a whole session, with the recorded inputs, and
 * sets the verdict. */
enum status replay_retry_failure(const struct replay_def *def, struct replay_result *result,
                                 struct error *error);

/* Likewise for the `never`s that the recorded session broke. It sets `def->mended`. */
enum status replay_retry_invariants(const struct replay_def *def, struct error *error);

/* ---- Looks for nondeterminism, for `troupe audit`. It runs one session in several variants
 * (threads, snapshots, cold caches, frame rates), and compares each with a reference run, tick by
 * tick. */

struct audit_finding {
    const char *name, *description;
    struct diff diff;
};

static inline bool audit_passed(const struct audit_finding *finding) {
    return !finding->diff.divergence && !finding->diff.asides[DIFF_DRIFT];
}

/* Runs the variants, and calls `report` after each. `def` must have `ticks` set, and no log or
 * store. */
enum status audit_run(const struct session_def *def,
                      void (*report)(void *context, const struct audit_finding *finding),
                      void *context, struct error *error);
