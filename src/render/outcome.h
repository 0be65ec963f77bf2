/* Holds each outcome back until the game has been shown what led to it, and then sends its cue.
 *
 * An outcome is due at its stamp, or when its tick arrives. It then waits, and is looked at once a
 * tick, until its interaction's operations have been shown up to that stamp, and its actor's
 * earlier outcomes have been sent. Outcomes only watch: they take no place in the queue, and change
 * no other cue or timing. */
#pragma once

#include "render/state.h"

struct pending_outcome {
    struct outcome_cue cue; /* `at_us` is its stamp */
    int64_t due_us;
    struct link link;
    bool is_behind;                   /* an earlier one of its actor is waiting */
    struct pending_outcome *follower; /* its actor's next that is waiting, or NULL */
};

/* These two copy the cue. The second is for restoring one that was already due. */
void outcome_add(struct render *render, const struct outcome_cue *cue, int64_t due_us);
void outcome_add_waiting(struct render *render, const struct outcome_cue *cue);
/* Call when a job has entered the queue, and when its `users` has changed. */
void outcomes_note_job(struct render *render, struct job *job);

/* Returns when outcomes_show_due must next be called, or NEVER_US. */
int64_t outcomes_due_us(const struct render *render);
void outcomes_show_due(struct render *render);
/* Sends all that are left, when the session has been played out. */
void outcomes_show_rest(struct render *render);
