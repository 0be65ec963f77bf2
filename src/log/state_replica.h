/* A copy of every row of the simulation's state, rebuilt from a recording's changes under that
 * recording's own field table. It serves whatever lists or compares raw fields: `troupe log
 * --changes`, the store's `changes` table and the divergence report. For entities and doors at a
 * time, see state/world_state.h.
 *
 * A field that this release does not know is kept and shown. A field that the recording lacks reads
 * as its default. After running out of memory, only state_replica_destroy may be called. */
#pragma once

#include "log/log.h"
#include "record/field.h"

/* Tables that later releases add are numbered from TABLE_COUNT up. */
enum { STATE_REPLICA_TABLE_LIMIT = 64 };

struct state_replica;

struct state_replica_key {
    int64_t table; /* enum table */
    const char *entity, *name;
    int64_t id, index;
};

/* A field that is not at its default. */
struct state_replica_cell {
    int64_t field;
    struct span value; /* CBOR */
};

/* A row lasts until the replica next changes. */
struct state_replica_row {
    struct state_replica_key key;
    VEC(struct state_replica_cell) cells; /* by rising field id */
};

struct state_replica_rows {
    const struct state_replica_row *const *items;
    size_t count;
};

/* One field's change. `before` and `after` are JSON, and are null on a side where the row does not
 * exist. The creation or removal of an entity is a change to the field `exists`. */
struct state_replica_change {
    const char *entity, *field; /* `entity` may be NULL; `field` is a label */
    const char *before, *after;
    int64_t op;
};

struct state_replica_watcher {
    bool (*wants)(void *context, const struct state_replica_key *key); /* NULL wants every row */
    void (*tell)(void *context, const struct state_replica_change *change);
    void *context;
};

/* Creates an empty replica with a copy of the preamble's field table. With a NULL preamble it uses
 * this release's table. */
enum status state_replica_create(const struct log_preamble *preamble,
                                 struct state_replica **replica, struct error *error);
void state_replica_destroy(struct state_replica *replica);
/* Makes the replica skip the records of one table, which saves time. */
void state_replica_ignore(struct state_replica *replica, enum table table);
/* Returns the table of a change or saved row without decoding the record, or TABLE_COUNT for a
 * table of a later release. */
int64_t state_replica_peek_table(const struct record *record);

/* Applies a change or a saved row, or empties the replica for a keyframe. Ignores other records.
 * Only changes are reported to the watcher, which may be NULL. */
enum status state_replica_apply(struct state_replica *replica, const struct record *record,
                                const struct state_replica_watcher *watcher, struct error *error);

/* Returns a table's rows in the order of their keys. Call it inside the pool_run of `pool`. */
struct state_replica_rows state_replica_list(const struct state_replica *replica, int64_t table,
                                             struct pool *pool);
/* Compares keys as strcmp does: by table, entity, name, id and index, with NULL first. */
int state_replica_compare_keys(const struct state_replica_key *a,
                               const struct state_replica_key *b);

/* Returns a field's name, or NULL if the recording has no such field. */
const char *state_replica_field_name(const struct state_replica *replica, int64_t field);
/* Appends a field's label, such as `at`, `vars.mood`, `route.points` or `wait[7.0].next`. For field
 * 0 it appends the row's label, such as `wait[7.0]`. */
void state_replica_put_label(const struct state_replica *replica, struct bytes *out,
                             const struct state_replica_key *key, int64_t field);
/* Appends a cell's value as JSON, or the field's default if `value` is empty. */
void state_replica_put_value(struct state_replica *replica, struct bytes *out, int64_t field,
                             struct span value);
/* Appends a row's cells as a JSON object. */
void state_replica_put_row(struct state_replica *replica, struct bytes *out,
                           const struct state_replica_row *row);
/* Returns a field's encoded value, which is empty if the field is at its default. */
struct span state_replica_cell(const struct state_replica_row *row, int64_t field);
