/* Writes a tick's records other than state changes: operations, query answers and inputs. */
#ifndef TROUPE_SIM_EMIT_H
#define TROUPE_SIM_EMIT_H

#include "sim/state/state.h"

/* Sets a counter of the session to `count` + 1, and returns that. */
int64_t emit_number(struct sim *sim, enum field_id counter, int64_t count);

/* Returns the id that the next operation will get. */
static inline int64_t emit_next_op(const struct sim *sim) {
    return sim->counts->ops + 1;
}

/* Gives the operation its id, and the current time as its stamp unless it is early. Then writes
 * it. */
void emit_op(struct sim *sim, struct op *op);
/* Writes the answer to a path or hearing query. Like an operation, it goes into the tick's hash. */
void emit_answer(struct sim *sim, enum record_kind kind, const void *answer);
void emit_input(struct sim *sim, const struct sim_input *input);

#endif
