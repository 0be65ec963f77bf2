/* The virtual table `changes`. It applies each session's recorded changes to a state replica, a
 * tick at a time.
 *
 * Constraints only narrow what is read. SQLite checks each row against them again, so a constraint
 * of an unexpected type is simply not used. */
#include "store/query.h"

#include "log/state_replica.h"
#include "record/token.h"
#include "store/meter.h"
#include "store/virtual_table.h"

#include <jansson.h>
#include <string.h>

/* An estimate of a scan's memory besides the log's preamble: frames, a batch and the replica. */
enum { SCAN_BYTES = 4 << 20 };

enum column { SESSION, TICK, ENTITY, FIELD, OLD, NEW, OP, LIFE, PLACE };

/* SQLite merges the scans of an OR by key, so a row's key must not depend on the constraints:
 * `place` counts the records of its tick, and the changes within its record. */
static const char declaration[] =
    "CREATE TABLE x (session INTEGER, tick INTEGER, entity TEXT, field TEXT, old, new, "
    "op INTEGER, life TEXT, place HIDDEN, PRIMARY KEY (session, tick, place)) WITHOUT ROWID";

/* A plan is a letter for each value that `filter` is given. */
static const struct use {
    enum column column;
    int comparison;
    char letter;
} uses[] = {
    {SESSION, SQLITE_INDEX_CONSTRAINT_EQ, 's'}, {ENTITY, SQLITE_INDEX_CONSTRAINT_EQ, 'e'},
    {TICK, SQLITE_INDEX_CONSTRAINT_EQ, '='},    {TICK, SQLITE_INDEX_CONSTRAINT_GE, '>'},
    {TICK, SQLITE_INDEX_CONSTRAINT_GT, '>'},    {TICK, SQLITE_INDEX_CONSTRAINT_LE, '<'},
    {TICK, SQLITE_INDEX_CONSTRAINT_LT, '<'},
};

/* Texts are offsets into the cursor's `texts`, from 1; 0 is NULL. */
struct change_row {
    size_t texts[NEW - ENTITY + 1];
    int64_t op, place;
    int64_t last_op; /* the last that its tick had emitted, or 0 */
};

struct changes_cursor {
    sqlite3_vtab_cursor base;
    struct store *store;
    int64_t last_session, first_tick, last_tick;
    char *entity; /* or NULL for all */

    int64_t session, tick, place, last_op;
    struct log_reader *reader; /* NULL between sessions */
    struct state_replica *replica;
    int64_t metered_bytes;
    struct bytes rows, texts; /* of the tick; an array of struct change_row */
    size_t row;
};

static int disconnect_table(sqlite3_vtab *table) {
    sqlite3_free(table);
    return SQLITE_OK;
}

/* Any scan is a replay, so the cost is high whatever is known: a join then does it only once. */
static int plan(sqlite3_vtab *table, sqlite3_index_info *info) {
    (void)table;
    char letters[COUNT_OF(uses) + 1] = "";
    int count = 0;
    for (const struct use *use = uses; use < uses + COUNT_OF(uses); use++) {
        for (int i = 0; i < info->nConstraint; i++) {
            const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
            if (constraint->usable && constraint->iColumn == (int)use->column &&
                constraint->op == use->comparison &&
                !sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY")) {
                letters[count] = use->letter;
                info->aConstraintUsage[i].argvIndex = ++count;
                break;
            }
        }
    }
    info->estimatedCost = 1e15 / (1 + count);
    info->estimatedRows = 100000;
    info->idxStr = sqlite3_mprintf("%s", letters);
    info->needToFreeIdxStr = true;
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **result) {
    struct changes_cursor *cursor = sqlite3_malloc(sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    *cursor = (struct changes_cursor){.store = ((struct virtual_table *)table)->store};
    *result = &cursor->base;
    return SQLITE_OK;
}

static void leave_session(struct changes_cursor *cursor) {
    log_reader_destroy(cursor->reader);
    state_replica_destroy(cursor->replica);
    meter_count_memory(-cursor->metered_bytes);
    cursor->metered_bytes = 0;
    cursor->reader = NULL;
    cursor->replica = NULL;
}

static void clear(struct changes_cursor *cursor) {
    leave_session(cursor);
    sqlite3_free(cursor->entity);
    bytes_release(&cursor->rows);
    bytes_release(&cursor->texts);
    *cursor = (struct changes_cursor){.base = cursor->base, .store = cursor->store};
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    clear((struct changes_cursor *)base);
    sqlite3_free(base);
    return SQLITE_OK;
}

static bool wants(void *context, const struct state_replica_key *key) {
    const struct changes_cursor *cursor = context;
    return cursor->tick >= cursor->first_tick &&
           (!cursor->entity || text_equal(key->entity, cursor->entity));
}

static void keep(void *context, const struct state_replica_change *change) {
    struct changes_cursor *cursor = context;
    const char *const texts[] = {change->entity, change->field, change->before, change->after};
    struct change_row row = {
        .op = change->op, .place = cursor->place++, .last_op = cursor->last_op};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (!texts[i])
            continue;
        row.texts[i] = cursor->texts.size + 1;
        bytes_append(&cursor->texts, texts[i], strlen(texts[i]) + 1);
    }
    bytes_append(&cursor->rows, &row, sizeof row);
}

/* A query may have any number of scans open, and SQLite does not allocate their memory. */
static void count_memory(struct changes_cursor *cursor, size_t bytes) {
    cursor->metered_bytes += (int64_t)bytes;
    meter_count_memory((int64_t)bytes);
}

/* A keyframe follows its tick's changes, so the one to start from is of an earlier tick. */
static enum status enter_session(struct changes_cursor *cursor, struct error *error) {
    int64_t keyframe = 0;
    if (store_open_log(cursor->store, cursor->session, &cursor->reader, error) ||
        state_replica_create(log_reader_preamble(cursor->reader), &cursor->replica, error))
        return error->status;
    const struct log_preamble *preamble = log_reader_preamble(cursor->reader);
    count_memory(cursor, SCAN_BYTES + preamble->level.size);
    for (size_t i = 0; i < preamble->sources.count; i++)
        count_memory(cursor, strlen(preamble->sources.items[i].text));
    return cursor->first_tick > 0
               ? log_reader_seek(cursor->reader, cursor->first_tick - 1, &keyframe, error)
               : STATUS_OK;
}

/* An operation's id is its first entry. */
static int64_t id_of_op(struct span body) {
    uint64_t key = 0;
    struct span item;
    struct token id;
    bool found = !codec_enter_map(&body) && !codec_take_entry(&body, &key, &item) && !key &&
                 !token_take(&item, &id) && id.kind == TOKEN_UNSIGNED;
    return found ? (int64_t)(id.number & INT64_MAX) : 0;
}

static enum status read_tick(struct changes_cursor *cursor, struct error *error) {
    struct log_batch batch;
    if (log_reader_next(cursor->reader, &batch, error))
        return error->status;
    cursor->tick = batch.mark.tick;
    if (batch.end || cursor->tick > cursor->last_tick) {
        leave_session(cursor);
        return STATUS_OK;
    }
    size_t held = cursor->rows.capacity + cursor->texts.capacity;
    cursor->last_op = 0;
    struct state_replica_watcher watcher = {wants, keep, cursor};
    for (size_t i = 0; i < batch.records.count; i++) {
        cursor->place = (int64_t)i << 32;
        if (batch.records.items[i].kind == RECORD_OP)
            cursor->last_op = id_of_op(batch.records.items[i].body);
        if (state_replica_apply(cursor->replica, &batch.records.items[i], &watcher, error))
            return error->status;
    }
    count_memory(cursor, cursor->rows.capacity + cursor->texts.capacity - held);
    return cursor->rows.failed || cursor->texts.failed ? error_no_memory(error) : STATUS_OK;
}

static int fill(struct changes_cursor *cursor) {
    struct store *store = cursor->store;
    cursor->rows.size = cursor->texts.size = cursor->row = 0;
    while (!cursor->rows.size && !store->failure.status) {
        if (meter_is_spent())
            return SQLITE_INTERRUPT;
        if (!cursor->reader) {
            cursor->session = STORE_NUMBER(
                store, "SELECT min(session) FROM main.sessions WHERE session > ? AND session <= ?",
                cell_integer(cursor->session), cell_integer(cursor->last_session));
            if (!cursor->session)
                break;
        }
        struct error error;
        if (!(cursor->reader ? read_tick : enter_session)(cursor, &error))
            continue;
        cursor->rows.size = 0;
        leave_session(cursor);
        /* As in every other table, a session that has not ended has rows as far as it goes. */
        if (error.status != STATUS_DAMAGED || !store_is_unfinished(store, cursor->session))
            store_fail(store, error.status, "%s", error.message);
    }
    return store->failure.status ? SQLITE_ERROR : SQLITE_OK;
}

static void narrow(struct changes_cursor *cursor, char letter, int64_t number) {
    if (letter == 's') {
        cursor->session = fixed_max(number, 1) - 1;
        cursor->last_session = number;
    }
    if (letter == '>' || letter == '=')
        cursor->first_tick = fixed_max(cursor->first_tick, number);
    if (letter == '<' || letter == '=')
        cursor->last_tick = fixed_min(cursor->last_tick, number);
}

static int filter(sqlite3_vtab_cursor *base, int number, const char *letters, int count,
                  sqlite3_value **values) {
    (void)number;
    struct changes_cursor *cursor = (struct changes_cursor *)base;
    clear(cursor);
    cursor->last_session = cursor->last_tick = INT64_MAX;
    for (int i = 0; i < count; i++) {
        int type = sqlite3_value_type(values[i]);
        if (type == SQLITE_INTEGER)
            narrow(cursor, letters[i], sqlite3_value_int64(values[i]));
        else if (type == SQLITE_TEXT && letters[i] == 'e')
            cursor->entity = sqlite3_mprintf("%s", sqlite3_value_text(values[i]));
    }
    return fill(cursor);
}

static int at_end(sqlite3_vtab_cursor *base) {
    const struct changes_cursor *cursor = (struct changes_cursor *)base;
    return cursor->row >= cursor->rows.size / sizeof(struct change_row);
}

static int next(sqlite3_vtab_cursor *base) {
    struct changes_cursor *cursor = (struct changes_cursor *)base;
    cursor->row++;
    return at_end(base) ? fill(cursor) : SQLITE_OK;
}

/* As json_extract would give it, so that `new > 3` and `old = 'ann'` mean what they say. */
static void give_json(sqlite3_context *context, const char *text) {
    json_t *value = *text == '[' || *text == '{' ? NULL : json_loads(text, JSON_DECODE_ANY, NULL);
    if (json_is_integer(value))
        sqlite3_result_int64(context, json_integer_value(value));
    else if (json_is_real(value))
        sqlite3_result_double(context, json_real_value(value));
    else if (json_is_boolean(value))
        sqlite3_result_int(context, json_is_true(value));
    else if (!json_is_null(value))
        sqlite3_result_text(context, value ? json_string_value(value) : text, -1, SQLITE_TRANSIENT);
    json_decref(value);
}

/* A change that no operation made is of the life that had the name when it was written. */
static int give_life(const struct changes_cursor *cursor, const struct change_row *row,
                     sqlite3_context *context) {
    struct store *store = cursor->store;
    int64_t op = row->op ? row->op : row->last_op;
    if (!row->texts[0])
        return SQLITE_OK;
    sqlite3_stmt *life =
        STORE_BIND(store,
                   "SELECT life FROM lives WHERE session = ? AND name = ? AND first_op <= ? "
                   "AND (first_tick < ? OR NOT first_op) ORDER BY first_op DESC LIMIT 1",
                   cell_integer(cursor->session),
                   cell_text((const char *)cursor->texts.data + row->texts[0] - 1),
                   cell_integer(op ? op : INT64_MAX), cell_integer(op ? INT64_MAX : cursor->tick));
    if (store_step(store, life)) {
        sqlite3_result_value(context, sqlite3_column_value(life, 0));
        sqlite3_reset(life);
    }
    return store->failure.status ? SQLITE_ERROR : SQLITE_OK;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    const struct changes_cursor *cursor = (struct changes_cursor *)base;
    const struct change_row *row = (struct change_row *)(void *)cursor->rows.data + cursor->row;
    if (column == LIFE)
        return give_life(cursor, row, context);
    if (column == SESSION || column == TICK) {
        sqlite3_result_int64(context, column == SESSION ? cursor->session : cursor->tick);
    } else if (column == PLACE) {
        sqlite3_result_int64(context, row->place);
    } else if (column == OP) {
        if (row->op)
            sqlite3_result_int64(context, row->op);
    } else if (row->texts[column - ENTITY]) {
        const char *text = (const char *)cursor->texts.data + row->texts[column - ENTITY] - 1;
        if (column == OLD || column == NEW)
            give_json(context, text);
        else
            sqlite3_result_text(context, text, -1, SQLITE_TRANSIENT);
    }
    return SQLITE_OK;
}

void changes_register(struct store *store) {
    static const sqlite3_module module = {
        .xConnect = virtual_table_connect,
        .xBestIndex = plan,
        .xDisconnect = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = filter,
        .xNext = next,
        .xEof = at_end,
        .xColumn = give_column,
    };
    virtual_table_register("changes", &module,
                           &(struct virtual_table){.store = store,
                                                   .declaration = declaration,
                                                   .size = sizeof(struct virtual_table)});
}
