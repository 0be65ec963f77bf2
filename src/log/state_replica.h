/* The simulation's state, rebuilt from records alone under a recording's own field table.
 *
 * A field that this release does not know is kept and shown; one that the recording lacks reads as
 * its default. After running out of memory, only ledger_destroy may be called. */
#ifndef TROUPE_LOG_STATE_REPLICA_H
#define TROUPE_LOG_STATE_REPLICA_H

#include "log/log.h"
#include "record/field.h"

/* Later releases' tables are numbered on from TABLE_COUNT. */
enum { LEDGER_TABLE_LIMIT = 64 };

struct ledger;

struct ledger_key {
    int64_t table; /* enum table */
    const char *entity, *name;
    int64_t id, index;
};

/* A field that is not at its default. */
struct ledger_cell {
    int64_t field;
    struct span value; /* CBOR */
};

/* It lasts until the ledger next changes. */
struct ledger_row {
    struct ledger_key key;
    VEC(struct ledger_cell) cells; /* by rising field id */
};

struct ledger_rows {
    const struct ledger_row *const *items;
    size_t count;
};

/* One field's change. Values are JSON: null on the side where the row does not exist. An entity's
 * coming and going is the field `exists`. */
struct ledger_news {
    const char *entity, *field; /* `entity` may be NULL; `field` is a label */
    const char *before, *after;
    int64_t op;
};

struct ledger_watcher {
    bool (*wants)(void *context, const struct ledger_key *key); /* NULL wants every row */
    void (*tell)(void *context, const struct ledger_news *news);
    void *context;
};

/* Copies the preamble's field table; or with NULL, takes this release's. */
enum status ledger_create(const struct log_preamble *preamble, struct ledger **ledger,
                          struct error *error);
void ledger_destroy(struct ledger *ledger);
/* From now on it passes over the records of a table of this release, which saves their time. */
void ledger_ignore(struct ledger *ledger, enum table table);
/* Removes every row. */
void ledger_clear(struct ledger *ledger);

/* Takes any record, and acts on a change, a keyframe (which empties it) or a saved row. Only
 * changes are told to the watcher, which may be NULL. */
enum status ledger_apply(struct ledger *ledger, const struct record *record,
                         const struct ledger_watcher *watcher, struct error *error);
/* The same for each of some encoded records, with no watcher. */
enum status ledger_apply_all(struct ledger *ledger, struct span records, struct error *error);

/* Makes it the state at the end of `tick`, and leaves the reader anywhere. A tick past the end is
 * bad input. With STATUS_DAMAGED the ledger is still usable: `*reached` is then the tick that it
 * holds, which is earlier if the damage is, and -1 if no tick is good. */
enum status ledger_load(struct ledger *ledger, struct log_reader *reader, int64_t tick,
                        int64_t *reached, struct error *error);

/* In the order of ledger_compare_keys. The list lasts until the ledger next changes. */
enum status ledger_list(struct ledger *ledger, int64_t table, struct ledger_rows *rows,
                        struct error *error);
/* NULL if there is none. */
const struct ledger_row *ledger_find(const struct ledger *ledger, struct ledger_key key);
/* By table, entity, name, id and index, with NULL first and text bytewise. */
int ledger_compare_keys(const struct ledger_key *a, const struct ledger_key *b);

/* Fills in the *_fields struct of the row's table, which this release must know. Text and lists go
 * into the arena. */
enum status ledger_decode(const struct ledger_row *row, struct arena *arena, void *fields,
                          struct error *error);

/* NULL if the recording has no such field. */
const char *ledger_field_name(const struct ledger *ledger, int64_t field);
/* `at`, `vars.mood`, `route.points`, `wait[7.0].next`; or for `field` 0, `wait[7.0]`. */
void ledger_put_label(const struct ledger *ledger, struct bytes *out, const struct ledger_key *key,
                      int64_t field);
/* A cell as JSON; the field's default if `value` is empty. */
void ledger_put_value(struct ledger *ledger, struct bytes *out, int64_t field, struct span value);
/* The row's cells as a JSON object. */
void ledger_put_row(struct ledger *ledger, struct bytes *out, const struct ledger_row *row);
/* Empty if the field is at its default. */
struct span ledger_cell(const struct ledger_row *row, int64_t field);

#endif
