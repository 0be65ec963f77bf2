/* An oracle that answers from a recording, for one whose planner or hearing has since been changed.
 */
#ifndef TROUPE_SESSION_ANSWERS_H
#define TROUPE_SESSION_ANSWERS_H

#include "log/log.h"
#include "sim/oracle.h"

/* Set the arena's pool. A question that the tick has no answer to gets "no way" or "not heard", and
 * so shows up as a divergence. */
struct answers {
    const struct log_batch *batch; /* NULL for a quiet tick */
    size_t next_path, next_hearing;
    struct arena arena;
};

struct oracle answers_oracle(struct answers *answers, bool paths, bool hearing);
void answers_turn_to(struct answers *answers, const struct log_batch *batch);

#endif
