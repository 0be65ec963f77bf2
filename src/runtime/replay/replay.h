/* Simulating a recording again, and comparing every tick. */
#ifndef TROUPE_RUNTIME_REPLAY_REPLAY_H
#define TROUPE_RUNTIME_REPLAY_REPLAY_H

#include "log/divergence.h"
#include "runtime/replay/behaviour.h"
#include "runtime/session.h"

struct replay_def {
    struct log_reader *reader;
    /* Takes the place of the recorded scenario and its script; or NULL. Drift is then not compared.
     */
    const struct content *edited;
    struct session_progress progress;
    struct sector_source sectors;
    /* If set, only the decisions of this many ticks are compared, and later damage is not sought.
     */
    struct maybe_int ticks;
    struct behaviour_changes changes; /* for tests; by default behaviour_history */
};

/* What came of the failure with which the recorded session ended. */
enum replay_verdict {
    REPLAY_NO_FAILURE,      /* it had none, or the replay stopped before it */
    REPLAY_FAILS_AGAIN,     /* the replay fails in the same way */
    REPLAY_FAILS_OTHERWISE, /* under an edit, it fails in another way */
    REPLAY_MENDED,          /* under an edit, it does not fail */
    REPLAY_FAILED_OUTSIDE,  /* the machine or the host failed, which a replay cannot repeat */
};

struct replay_failure {
    enum replay_verdict verdict;
    struct failure recorded, replayed;
    int64_t ticks_tried; /* for REPLAY_MENDED */
};

struct replay_result {
    int64_t ticks; /* whose decisions were found the same */
    uint64_t hash; /* of the last of those */
    /* The first difference, if there is one, is in one of these two. It is `outdated` if the
     * `reasons`, which are changes of behaviour since the recording was made, can explain it. */
    struct divergence *divergence, *outdated;
    struct behaviour_reasons reasons;
    bool scenario_refused; /* it is outdated because its scenario no longer loads */
    bool compared, drift_compared;
    struct replay_failure failure;
};

/* A difference is a result, not a failure. With STATUS_DAMAGED the result is that of all that came
 * before the damage. Release the result whatever the status. */
enum status replay_run(const struct replay_def *def, struct replay_result *result,
                       struct error *error);
void replay_release(struct replay_result *result);

/* The first difference, of either kind; or NULL. */
static inline const struct divergence *replay_difference(const struct replay_result *result) {
    return result->outdated ? result->outdated : result->divergence;
}

static inline bool replay_fails(const struct replay_result *result) {
    return result->failure.verdict == REPLAY_FAILS_AGAIN ||
           result->failure.verdict == REPLAY_FAILS_OTHERWISE;
}

/* STATUS_FAILED if it fails or diverges, unless the edit that diverges has mended the failure; or
 * else STATUS_OUTDATED, or STATUS_OK. */
enum status replay_status(const struct replay_result *result);
/* Appends one line: how it fails, or else the first difference, and if that is outdated, the
 * reasons. */
void replay_describe(struct bytes *text, const struct replay_result *result);

/* The run may have been given a seed of its own, which stands unless the edit is to the seed.
 * `edited` may be NULL. */
uint64_t replay_seed(const struct header *header, const struct content *recorded,
                     const struct content *edited);

#endif
