/* Version 1 of the sequencer read some values and names wrongly. These tests, for the rows of
 * behaviour.c, say whether one of its recordings was affected. */
#ifndef TROUPE_RUNTIME_REPLAY_MISREAD_H
#define TROUPE_RUNTIME_REPLAY_MISREAD_H

#include "log/log.h"

/* The last version of the sequencer with those faults. */
enum { MISREADING_SEQUENCER = 1 };

/* Each returns whether the recorded scenario or rules had one of the faults in struct
 * misreadings. */
bool misread_null(const struct log_preamble *preamble);
bool misread_slip(const struct log_preamble *preamble);
bool misread_add(const struct log_preamble *preamble);
bool misread_normal_form(const struct log_preamble *preamble);

/* Returns whether a file or a command has text that is not in Unicode's composed form (NFC). */
bool misread_normal_form_in_text(const char *text);
/* Returns the same for the variables that a hook has set. */
bool misread_normal_form_in_op(const struct op *op);
/* Returns whether a replayed step's reason for failing is a faulty `add`. */
bool misread_add_in_reason(const char *reason);

#endif
