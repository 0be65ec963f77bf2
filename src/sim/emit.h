/* What a tick puts out besides its changes. */
#ifndef TROUPE_SIM_EMIT_H
#define TROUPE_SIM_EMIT_H

#include "sim/state/state.h"

/* Counts one more in a field of the session, and returns the new count. */
int64_t emit_number(struct sim *sim, enum field_id counter, int64_t count);

/* The id that the next operation will get. */
static inline int64_t emit_next_op(const struct sim *sim) {
    return sim->counts->ops + 1;
}

/* Numbers the operation, and stamps it with the present unless it is early. */
void emit_op(struct sim *sim, struct op *op);
/* A path or hearing answer. It is hashed, as operations are. */
void emit_answer(struct sim *sim, enum record_kind kind, const void *answer);
void emit_input(struct sim *sim, const struct sim_input *input);

#endif
