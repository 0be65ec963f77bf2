/* The simulation's state, rebuilt from records alone under a recording's own field table.
 *
 * A field that this release does not know is kept and shown; one that the recording lacks reads as
 * its default. After running out of memory, only state_replica_destroy may be called. */
#ifndef TROUPE_LOG_STATE_REPLICA_H
#define TROUPE_LOG_STATE_REPLICA_H

#include "log/log.h"
#include "record/field.h"

/* Later releases' tables are numbered on from TABLE_COUNT. */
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

/* It lasts until the ledger next changes. */
struct state_replica_row {
    struct state_replica_key key;
    VEC(struct state_replica_cell) cells; /* by rising field id */
};

struct state_replica_rows {
    const struct state_replica_row *const *items;
    size_t count;
};

/* One field's change. Values are JSON: null on the side where the row does not exist. An entity's
 * coming and going is the field `exists`. */
struct state_replica_change {
    const char *entity, *field; /* `entity` may be NULL; `field` is a label */
    const char *before, *after;
    int64_t op;
};

struct state_replica_watcher {
    bool (*wants)(void *context, const struct state_replica_key *key); /* NULL wants every row */
    void (*tell)(void *context, const struct state_replica_change *news);
    void *context;
};

/* Copies the preamble's field table; or with NULL, takes this release's. */
enum status state_replica_create(const struct log_preamble *preamble,
                                 struct state_replica **replica, struct error *error);
void state_replica_destroy(struct state_replica *replica);
/* From now on it passes over the records of a table of this release, which saves their time. */
void state_replica_ignore(struct state_replica *replica, enum table table);
/* Returns the table of a change or saved row without decoding the record, or TABLE_COUNT for a
 * table of a later release. */
int64_t state_replica_peek_table(const struct record *record);

/* Takes any record, and acts on a change, a keyframe (which empties it) or a saved row. Only
 * changes are told to the watcher, which may be NULL. */
enum status state_replica_apply(struct state_replica *replica, const struct record *record,
                                const struct state_replica_watcher *watcher, struct error *error);
/* The same for each of some encoded records, with no watcher. */
enum status state_replica_apply_all(struct state_replica *replica, struct span records,
                                    struct error *error);

/* In the order of state_replica_compare_keys. The list lasts until the ledger next changes. */
enum status state_replica_list(struct state_replica *replica, int64_t table,
                               struct state_replica_rows *rows, struct error *error);
/* By table, entity, name, id and index, with NULL first and text bytewise. */
int state_replica_compare_keys(const struct state_replica_key *a,
                               const struct state_replica_key *b);

/* NULL if the recording has no such field. */
const char *state_replica_field_name(const struct state_replica *replica, int64_t field);
/* `at`, `vars.mood`, `route.points`, `wait[7.0].next`; or for `field` 0, `wait[7.0]`. */
void state_replica_put_label(const struct state_replica *replica, struct bytes *out,
                             const struct state_replica_key *key, int64_t field);
/* A cell as JSON; the field's default if `value` is empty. */
void state_replica_put_value(struct state_replica *replica, struct bytes *out, int64_t field,
                             struct span value);
/* The row's cells as a JSON object. */
void state_replica_put_row(struct state_replica *replica, struct bytes *out,
                           const struct state_replica_row *row);
/* Empty if the field is at its default. */
struct span state_replica_cell(const struct state_replica_row *row, int64_t field);

#endif
