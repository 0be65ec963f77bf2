/* The table `lives`, which is derived from the changes to entities' rows. */
#pragma once

#include "store/derive.h"

/* Returns whether a change or a saved row may begin or end a life, without decoding it. */
bool lives_may_change(const struct record *record);
/* The derivation for both kinds of record. A saved row counts only in a loaded log's opening. */
void lives_derive_change(struct deriver *deriver, const void *record);
void lives_derive_saved(struct deriver *deriver, const void *record);

/* Fills the table for the sessions that an older release recorded, from their logs, and with it the
 * positions of their drift episodes. A damaged log gives rows as far as it can be read. */
void lives_fill(struct store *store);
/* In a database that could not be upgraded, fills the temporary table for one session or with 0 for
 * all, if the query may need it. Call it before query_restrict. A failure is kept in the store. */
void lives_emulate(struct store *store, int64_t session, const char *query);
