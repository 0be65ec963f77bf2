/* Simulating a recording again, and comparing every tick. */
#ifndef TROUPE_SESSION_REPLAY_H
#define TROUPE_SESSION_REPLAY_H

#include "log/divergence.h"
#include "session/session.h"

struct replay_def {
    struct log_reader *reader;
    /* Takes the place of the recorded scenario and its script; or NULL. Drift is then not compared.
     */
    const struct content *edited;
    struct session_progress progress;
    struct sector_source sectors;
};

struct replay_result {
    int64_t ticks;                 /* that were found the same */
    uint64_t hash;                 /* of the last of those */
    struct divergence *divergence; /* or NULL; the caller destroys it */
    /* What an older release's recording allowed. Without `verified`, it was only read through. */
    bool verified, drift_verified, recorded_answers;
};

/* A divergence is a result, not a failure. With STATUS_DAMAGED the result is that of all that came
 * before the damage. */
enum status replay_run(const struct replay_def *def, struct replay_result *result,
                       struct error *error);

#endif
