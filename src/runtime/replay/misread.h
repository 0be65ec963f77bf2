/* Tests for the rows of behaviour.c: whether a recording by sequencer 1 met one of its faults in
 * reading values and names. */
#ifndef TROUPE_RUNTIME_REPLAY_MISREAD_H
#define TROUPE_RUNTIME_REPLAY_MISREAD_H

#include "log/log.h"

/* The last sequencer that had those faults. */
enum { MISREADING_SEQUENCER = 1 };

/* These are for the scenario and its rules. */
bool misread_null(const struct log_preamble *preamble);
bool misread_slip(const struct log_preamble *preamble);
bool misread_add(const struct log_preamble *preamble);
bool misread_normal_form(const struct log_preamble *preamble);

/* Whether a file or a command has text that is not composed. */
bool misread_normal_form_in_text(const char *text);
/* The same for the variables that a hook has set. */
bool misread_normal_form_in_op(const struct op *op);
/* Whether a replayed step failed for this reason because of its `add`. */
bool misread_add_in_reason(const char *reason);

#endif
