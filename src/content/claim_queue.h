/* What a claim with `queue` adds to its step. sim/steps/claim_queue.h runs it.
 *
 * Such a step has at most two lanes with an order: the waiter's, which is its `subject_lane`, and
 * the program's `claims_lane`. So waiting holds up no other role. */
#pragma once

#include "content/step.h"

enum { LIMIT_LINE_POINTS = 256 };

struct queueing {
    struct refs line;    /* empty if the waiter stays where it is */
    int64_t patience_us; /* its `for`, or 0 */
};

/* The step must have `queues`. */
static inline const struct queueing *step_queueing(const struct step *step) {
    return step->own;
}
