/* Writes out the rows as they were at one moment, a few at a time, while the simulation runs on.
 *
 * The copy goes through the tables in order. Before the journal changes or removes a row that the
 * copy has not reached, the copy encodes that row and keeps the bytes until it gets there. So the
 * output does not depend on when it is written. The calls and the journal's writes must not run at
 * the same time. None fails a pool: if memory runs out, the output's `failed` is set. */
#pragma once

#include "sim/state/journal.h"

struct state_copy;

/* Begins a copy of a flushed journal. `out` must last until the copy is destroyed. Returns NULL if
 * memory runs out. */
struct state_copy *state_copy_begin(struct journal *journal, struct bytes *out);
/* These two add to the output, and must be called before any row is written. A row may be followed
 * by one record. The tail follows the last row. */
void state_copy_follow_row(struct state_copy *copy, const struct row *row, enum record_kind kind,
                           const void *value);
struct bytes *state_copy_tail(struct state_copy *copy);

/* Writes up to `rows` more rows. Returns true once the output is complete. */
bool state_copy_advance(struct state_copy *copy, size_t rows);
/* May leave the output incomplete. Accepts NULL. */
void state_copy_destroy(struct state_copy *copy);

/* ---- For the journal, which calls these only while it has copies. */

void state_copies_before_write(struct journal *journal, struct row *row);
void state_copies_before_removal(struct journal *journal, struct row *row);
/* Completes every copy, after which none refers to the journal. */
void state_copies_complete(struct journal *journal);
