/* The journal: the only way to change the simulation's state.
 *
 * Invariants:
 * - All state is rows of the field table, which the journal owns. Other code sees them as const.
 * - The state hash is a sum with one term for each field that is not at its default. A term depends
 *   only on the row's key, the field's id and its canonical bytes, never on order or on addresses.
 * - After a flush, the change records written so far rebuild the state exactly.
 * - They also tell the world's state at each instant within a tick, with the help of interim
 *   records; state/timing.h reads them.
 * - A row keeps each field's term, so journal_verify can name a field that was written directly. */
#pragma once

#include "record/field.h"

struct row_key {
    enum table table;
    const char *entity; /* must outlive the row */
    const char *name;
    int64_t id, index;
};

struct row {
    struct row_key key;
    const void *fields; /* the table's *_fields struct */

    struct link in_table, in_dirty;
    uint64_t key_hash;
    uint32_t dirty; /* a bit for each member */
    bool published;
    bool has_interims; /* since it was last flushed */
    int64_t op;
    int64_t offset_us; /* while it is dirty: the journal's, at its last write */
    /* On the journal's `clock`: when it was added, and when the copies last took what they needed
     * of it. */
    int64_t born, copied;
    uint64_t terms[];
};

/* Initialise `pool`; the other members start as zero. */
struct journal {
    struct pool *pool;
    struct bytes *out; /* where change records go */
    int64_t op;        /* the operation that writes are attributed to, or 0 */
    int64_t offset_us; /* the time of writes, from the start of the tick */
    uint64_t hash;
    int64_t row_count, change_count;
    int64_t writes[TABLE_COUNT];   /* rises with each change; only differences mean anything */
    struct list rows[TABLE_COUNT]; /* oldest first */
    struct list dirty;
    struct bytes cells;
    struct list copies; /* those in progress; see state_copy.h */
    int64_t clock;      /* counts the rows and copies that have been made */
    /* If set, it is told before a field is written; and with a `field` of 0, when a row has been
     * added or is about to be removed. It must not read the row's fields, or write any. */
    void (*listen)(struct journal *journal, const struct row *row, unsigned field);
};

struct row *journal_add(struct journal *journal, struct row_key key);
void journal_remove(struct journal *journal, struct row *row);

/* Sets a field to a copy of `value`, which has the field's type and may point into the old
 * value. */
void journal_set(struct journal *journal, struct row *row, enum field_id field, const void *value);
/* Does the same for one existing item of a list, without copying the others. */
void journal_set_item(struct journal *journal, struct row *row, enum field_id field, size_t item,
                      const void *value);
void journal_set_int(struct journal *journal, struct row *row, enum field_id field, int64_t value);
void journal_set_bool(struct journal *journal, struct row *row, enum field_id field, bool value);
void journal_set_text(struct journal *journal, struct row *row, enum field_id field,
                      const char *value);
/* Sets every field from the table's *_fields struct. */
void journal_set_all(struct journal *journal, struct row *row, const void *fields);

/* Writes each row's net change since the last flush, and brings the hash up to date. */
void journal_flush(struct journal *journal);

/* These two need a flushed journal. Each hashes the whole state again, and fails the pool if a
 * write bypassed the journal. journal_save also writes a keyframe record and every row. */
void journal_verify(struct journal *journal);
void journal_save(struct journal *journal, int64_t tick, struct bytes *out);

/* Appends one row as journal_save does, without hashing it again. It does not fail the pool, but
 * sets the output's `failed`. */
void journal_put_row(struct journal *journal, const struct row *row, struct bytes *out);
/* Returns a tick's hash, from the previous tick's, the state, and the digest of its operations and
 * answers. */
uint64_t journal_chain(const struct journal *journal, uint64_t previous, uint64_t digest);

/* ---- Rows from records. These write no change records. A table or a field that this release lacks
 * fails the pool with STATUS_NEWER, and whatever else is malformed with STATUS_DAMAGED. */

/* The key borrows the change's texts. */
struct row_key journal_key_of(const struct journal *journal, const struct change *change);
/* These two give a hash by which to find a row in a map. `key_hash` will not do: for names of up to
 * three bytes, it can be the same in two tables. */
uint64_t journal_key_id(struct row_key key);
uint64_t journal_row_id(const struct row *row);
struct row *journal_load(struct journal *journal, struct row_key key, struct span cells,
                         struct arena *scratch);
void journal_load_cells(struct journal *journal, struct row *row, struct span cells,
                        struct arena *scratch);
void journal_unload(struct journal *journal, struct row *row);

void journal_release(struct journal *journal);
