/* The rows of `expectations` for a session's `never` and `sometimes`. They are derived from the log
 * as it arrives, so a session that is running, has failed or was interrupted has them too.
 *
 * There is a row for each invariant of the latest content, and for each earlier one that has held.
 * Across a reload, an invariant is known by its name and kind. runtime/test_run.c follows the same
 * rules without a database. */
#pragma once

#include "store/derive.h"

/* Stages the rows for the header's invariants, or for a reload's. */
void invariants_declare(struct deriver *deriver, struct declared_invariants declared);
/* The derivation of an `invariant` record. */
void invariants_derive(struct deriver *deriver, const void *record);
