/* The table-valued function `state_at`, which gives the history's samples as rows. A column is
 * worked out only when SQLite asks for it, so a query that wants no shown position reads no cue. */
#include "store/query.h"

#include "record/value.h"
#include "store/history.h"
#include "store/meter.h"
#include "store/virtual_table.h"

#include <inttypes.h>
#include <string.h>

/* clang-format off */
enum column {
    SESSION, ENTITY, X, Y, Z, FACING, VARS, SHOWN_X, SHOWN_Y, SHOWN_Z, SHOWN_FACING, LAG_MS,
    LIKE, LIFE, PARENT, SOCKET, WORLD_VARS, TIME_ARGUMENT, SESSION_ARGUMENT
};
/* clang-format on */

/* No other table has the arguments' names, so that `sounds, state_at(at_ms)` is not ambiguous. */
static const char declaration[] =
    "CREATE TABLE x (session INTEGER, entity TEXT, x REAL, y REAL, z REAL, facing REAL, vars TEXT, "
    "shown_x REAL, shown_y REAL, shown_z REAL, shown_facing REAL, lag_ms REAL, "
    "like TEXT, life TEXT, parent TEXT, socket TEXT, world_vars TEXT, "
    "state_ms HIDDEN, state_session HIDDEN, PRIMARY KEY (session, entity)) WITHOUT ROWID";

/* A plan is a set of these. `filter` is given a value for each of the first four, in this order. */
enum {
    HAS_TIME = 1,
    HAS_SESSION_ARGUMENT = 2,
    HAS_SESSION = 4,
    HAS_ENTITY = 8,
    SUITS_ALL_SESSIONS = 16, /* the time cannot be another session's by mistake */
};

struct state_table {
    struct virtual_table base;
    int64_t session; /* the only one, or 0 */
    bool has_lives;  /* not if the database is of the first release, which had no reloads */
    struct history *history;
    struct bytes text;
};

struct state_cursor {
    sqlite3_vtab_cursor base;
    struct state_table *table;
    double ms;
    char *only; /* the entity that is wanted, or NULL for all */
    int64_t session, last_session;

    bool is_in_session, has_row, is_world;
    struct history_moment decided;
    uint64_t next;
    struct series entity;
    /* Each has a name once it has been worked out for the row, and lasts as long as the arena. */
    struct entity_sample sample, shown;
    struct pool pool;
    struct arena arena;
    int64_t metered_bytes;
};

static int disconnect_table(sqlite3_vtab *base) {
    struct state_table *table = (struct state_table *)base;
    history_destroy(table->history);
    bytes_release(&table->text);
    sqlite3_free(table);
    return SQLITE_OK;
}

/* ---- Planning */

/* Returns the place of an equality on the column, a usable one if there is any; or -1. */
static int find_equality(sqlite3_index_info *info, enum column column) {
    int found = -1;
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        if (constraint->iColumn == (int)column && constraint->op == SQLITE_INDEX_CONSTRAINT_EQ &&
            (column != ENTITY || !sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY")) &&
            (found < 0 || (constraint->usable && !info->aConstraint[found].usable)))
            found = i;
    }
    return found;
}

static int plan(sqlite3_vtab *table, sqlite3_index_info *info) {
    static const enum column columns[] = {TIME_ARGUMENT, SESSION_ARGUMENT, SESSION, ENTITY};
    (void)table;
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        int place = find_equality(info, columns[i]);
        bool is_argument = columns[i] >= TIME_ARGUMENT;
        sqlite3_value *constant = NULL;
        if (place < 0)
            continue;
        if (columns[i] == SESSION ||
            (columns[i] == TIME_ARGUMENT && !sqlite3_vtab_rhs_value(info, place, &constant)))
            info->idxNum |= SUITS_ALL_SESSIONS;
        if (!info->aConstraint[place].usable && is_argument)
            return SQLITE_CONSTRAINT;
        if (!info->aConstraint[place].usable)
            continue;
        info->aConstraintUsage[place].argvIndex = ++count;
        info->aConstraintUsage[place].omit = is_argument;
        info->idxNum |= 1 << i;
    }
    info->estimatedRows = info->idxNum & HAS_ENTITY ? 1 : 100;
    if (!(info->idxNum & (HAS_SESSION | HAS_SESSION_ARGUMENT)))
        info->estimatedRows *= 10;
    info->estimatedCost = info->idxNum & HAS_TIME ? 10.0 * (double)info->estimatedRows : 1e30;
    return SQLITE_OK;
}

/* ---- Rows */

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **result) {
    struct state_table *table = (struct state_table *)base;
    if (!table->history)
        table->history = history_create(table->base.store, (size_t)SPOOL_MEMORY_MIB << 20);
    struct state_cursor *cursor = table->history ? sqlite3_malloc(sizeof *cursor) : NULL;
    if (!cursor)
        return SQLITE_NOMEM;
    *cursor = (struct state_cursor){.table = table, .arena.pool = &cursor->pool};
    *result = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    struct state_cursor *cursor = (struct state_cursor *)base;
    meter_count_memory(-cursor->metered_bytes);
    pool_release(&cursor->pool);
    sqlite3_free(cursor->only);
    sqlite3_free(cursor);
    return SQLITE_OK;
}

/* A query may have any number of cursors open, and SQLite does not allocate their memory. */
static int run(struct state_cursor *cursor, void (*work)(void *context), void *context) {
    struct store *store = cursor->table->base.store;
    struct error error;
    if (pool_run(&cursor->pool, work, context, &error))
        store_fail(store, error.status, "%s", error.message);
    meter_count_memory((int64_t)cursor->pool.live_bytes - cursor->metered_bytes);
    cursor->metered_bytes = (int64_t)cursor->pool.live_bytes;
    return store->failure.status ? SQLITE_ERROR : SQLITE_OK;
}

/* Returns the whole number that `value` is but for rounding errors, or -1. */
static int64_t nearly_whole(double value, double tolerance) {
    int64_t whole = (int64_t)(value + 0.5);
    double error = value - (double)whole;
    tolerance += value * 1e-15;
    return error <= tolerance && error >= -tolerance ? whole : -1;
}

/* Returns the microsecond that holds a time, or -1 if no session has it. Milliseconds are seldom
 * exact in binary. Nor is `tick * 1000.0 / tick_rate` a whole microsecond, but it means that
 * tick. */
static int64_t instant_us(double ms, int64_t tick_rate) {
    const double tolerance_us = 0.01;
    double us = ms * 1000;
    if (!(us >= -tolerance_us && us < 0x1p52))
        return -1;
    int64_t whole = nearly_whole(us, tolerance_us);
    double ticks_a_us = (double)tick_rate / (double)SECOND_US;
    int64_t tick = nearly_whole(us * ticks_a_us, tolerance_us * ticks_a_us);
    if (whole >= 0)
        return whole;
    return tick >= 0 ? tick_start_us(tick, tick_rate) : (int64_t)us;
}

/* Moves to the next session, and into it if it has a state at the time. Returns false after the
 * last. */
static bool next_session(struct state_cursor *cursor) {
    struct state_table *table = cursor->table;
    if (cursor->session >= cursor->last_session)
        return false;
    cursor->session++;
    if (!history_knows(table->history, cursor->session))
        cursor->session =
            STORE_NUMBER(table->base.store,
                         "SELECT min(session) FROM main.sessions WHERE session BETWEEN ? AND ?",
                         cell_integer(cursor->session), cell_integer(cursor->last_session));
    if (!cursor->session)
        return false;
    struct history_extent extent = history_extent(table->history, cursor->session, &cursor->arena);
    int64_t at_us = instant_us(cursor->ms, extent.tick_rate);
    cursor->is_in_session = at_us >= extent.from_us && at_us <= extent.to_us;
    cursor->next = 0;
    if (cursor->is_in_session)
        cursor->decided =
            history_moment(table->history, cursor->session, WORLD_DECIDED, at_us, &cursor->arena);
    return true;
}

static bool next_entity(struct state_cursor *cursor) {
    if (!cursor->only)
        return history_next_entity(&cursor->decided, &cursor->next, &cursor->entity);
    if (cursor->next++)
        return false;
    bool exists = history_find_entity(&cursor->decided, cursor->only, &cursor->entity);
    cursor->is_world = !exists && !strcmp(cursor->only, WORLD_NAME) &&
                       history_vars(&cursor->decided, cursor->entity, &cursor->arena).count;
    return exists || cursor->is_world;
}

static void advance(void *context) {
    struct state_cursor *cursor = context;
    arena_reset(&cursor->arena);
    cursor->sample.name = cursor->shown.name = NULL;
    cursor->is_world = false;
    do
        cursor->has_row = cursor->is_in_session && next_entity(cursor);
    while (!cursor->has_row && next_session(cursor));
    history_check(cursor->table->history, &cursor->pool);
}

/* Returns whether the value is a number, or text that spells one. */
static bool read_number(struct store *store, sqlite3_value *value, double *number) {
    int type = sqlite3_value_type(value);
    sqlite3_value *copy = type == SQLITE_TEXT ? sqlite3_value_dup(value) : NULL;
    if (copy)
        type = sqlite3_value_numeric_type(copy);
    else if (type == SQLITE_TEXT)
        store_fail_no_memory(store);
    *number = sqlite3_value_double(copy ? copy : value);
    sqlite3_value_free(copy);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

/* Returns false for NULL, and fails the store for anything else that is not a number. */
static bool read_argument(struct store *store, sqlite3_value *value, const char *wanted,
                          double *number) {
    int type = sqlite3_value_type(value);
    if (read_number(store, value, number))
        return true;
    const char *text = type == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;
    if (text)
        store_fail(store, STATUS_BAD_INPUT, "state_at needs %s, not '%.*s'", wanted,
                   (int)text_fit(text, strlen(text), 40), text);
    else if (type != SQLITE_NULL)
        store_fail(store, STATUS_BAD_INPUT, "state_at needs %s, not a blob", wanted);
    return false;
}

static void limit_to(struct state_cursor *cursor, bool is_number, double session) {
    int64_t whole = is_number && session >= 1 && session < 0x1p62 ? (int64_t)session : 0;
    cursor->session = fixed_max(cursor->session, whole - 1);
    cursor->last_session = fixed_min(cursor->last_session, (double)whole == session ? whole : 0);
}

/* Every session has the same times, so one row's time would be looked up in them all. */
static void refuse_if_ambiguous(struct state_table *table) {
    int64_t sole = store_number(table->base.store,
                                store_bind(table->base.store,
                                           "SELECT iif(count(*) > 1, -1, session) FROM (SELECT "
                                           "session FROM main.sessions LIMIT 2)",
                                           NULL, 0));
    table->session = fixed_max(sole, 0);
    if (sole < 0)
        store_fail(
            table->base.store, STATUS_BAD_INPUT,
            "the database has several sessions, and state_at cannot tell which one the time "
            "is from. Add `--session last` or `--session NUMBER`; or join on the session, as in "
            "`FROM sounds JOIN state_at(at_ms) USING (session)`");
}

static int filter(sqlite3_vtab_cursor *base, int uses, const char *unused, int count,
                  sqlite3_value **values) {
    (void)unused, (void)count;
    struct state_cursor *cursor = (struct state_cursor *)base;
    struct state_table *table = cursor->table;
    struct store *store = table->base.store;
    double session = 0;
    sqlite3_free(cursor->only);
    cursor->only = NULL;
    cursor->is_in_session = cursor->has_row = false;
    cursor->session = 0;
    cursor->last_session = INT64_MAX;
    if (!(uses & HAS_TIME))
        store_fail(store, STATUS_BAD_INPUT,
                   "state_at needs a time in milliseconds, as in state_at(1500)");
    else if (!read_argument(store, *values++, "a time in milliseconds", &cursor->ms))
        cursor->last_session = 0;
    if (store->failure.status)
        return SQLITE_ERROR;
    if (!table->session && !(uses & (HAS_SESSION_ARGUMENT | SUITS_ALL_SESSIONS)))
        refuse_if_ambiguous(table);
    if (uses & HAS_SESSION_ARGUMENT) {
        bool is_number = read_argument(store, *values++, "a session's number", &session);
        limit_to(cursor, is_number, session);
    } else if (table->session) {
        limit_to(cursor, true, (double)table->session);
    }
    if (uses & HAS_SESSION) {
        bool is_number = read_number(store, *values++, &session);
        limit_to(cursor, is_number, session);
    }
    /* SQLite checks each row's entity again, so a value of another type need not narrow them. */
    int type = uses & HAS_ENTITY ? sqlite3_value_type(*values) : 0;
    if (type == SQLITE_NULL)
        cursor->last_session = 0;
    if (type == SQLITE_TEXT && !(cursor->only = sqlite3_mprintf("%s", sqlite3_value_text(*values))))
        return SQLITE_NOMEM;
    return meter_is_spent() ? SQLITE_INTERRUPT : run(cursor, advance, cursor);
}

static int next(sqlite3_vtab_cursor *base) {
    return run((struct state_cursor *)base, advance, base);
}

static int at_end(sqlite3_vtab_cursor *base) {
    return !((struct state_cursor *)base)->has_row;
}

/* ---- Columns */

struct cell {
    struct state_cursor *cursor;
    sqlite3_context *out;
    enum column column;
};

static void give_text(const struct cell *cell, const char *text) {
    if (text)
        sqlite3_result_text(cell->out, text, -1, SQLITE_TRANSIENT);
}

static void give_milli(const struct cell *cell, int64_t number) {
    sqlite3_result_double(cell->out, (double)number / FIXED_ONE);
}

static void give_pose(const struct cell *cell, const struct entity_fields *fields, enum column x) {
    const int64_t parts[] = {fields->at.x, fields->at.y, fields->at.z, fields->facing};
    give_milli(cell, parts[cell->column - x]);
}

static void give_built_text(const struct cell *cell) {
    struct bytes *text = &cell->cursor->table->text;
    give_text(cell, bytes_text(text));
    text->size = 0;
    if (text->failed)
        pool_fail_no_memory(&cell->cursor->pool);
}

static void give_vars(const struct cell *cell) {
    struct state_cursor *cursor = cell->cursor;
    struct series owner = cursor->entity;
    if (cell->column == WORLD_VARS && history_find_entity(&cursor->decided, WORLD_NAME, &owner))
        owner = (struct series){0}; /* an ordinary entity has the name */
    struct writer writer = writer_json(&cursor->table->text);
    world_sample_write_vars(&writer, NULL, history_vars(&cursor->decided, owner, &cursor->arena));
    give_built_text(cell);
}

static void give_shown(const struct cell *cell) {
    struct state_cursor *cursor = cell->cursor;
    if (!cursor->shown.name) {
        struct history_moment moment =
            history_moment(cursor->table->history, cursor->session, WORLD_SHOWN,
                           cursor->decided.at_us, &cursor->arena);
        struct series entity;
        if (!history_find_entity(&moment, cursor->sample.name, &entity))
            return;
        cursor->shown = history_sample(&moment, entity, &cursor->arena);
    }
    give_pose(cell, &cursor->shown.fields, SHOWN_X);
}

static void give_lag(const struct cell *cell) {
    struct state_cursor *cursor = cell->cursor;
    int64_t lag_us = history_lag_us(cursor->table->history, cursor->session, cursor->sample.name,
                                    cursor->decided.at_us, &cursor->arena);
    if (lag_us != LAG_UNKNOWN)
        give_milli(cell, lag_us);
}

/* Only a reload can give an entity with no number another life than its name. */
static void give_life(const struct cell *cell) {
    struct state_cursor *cursor = cell->cursor;
    struct store *store = cursor->table->base.store;
    struct bytes *text = &cursor->table->text;
    const struct entity_sample *sample = &cursor->sample;
    if (!sample->fields.born && cursor->table->has_lives)
        store_append_rows(store,
                          STORE_BIND(store,
                                     "SELECT life FROM main.lives WHERE session = ?1 AND name = ?2 "
                                     "AND born_ms <= ?3 ORDER BY first_op DESC LIMIT 1",
                                     cell_integer(cursor->session), cell_text(sample->name),
                                     cell_milli(cursor->decided.at_us)),
                          text);
    if (!text->size)
        bytes_append_text(text, sample->name);
    if (sample->fields.born)
        bytes_printf(text, "#%" PRId64, sample->fields.born);
    give_built_text(cell);
}

static void give_sampled(const struct cell *cell) {
    struct state_cursor *cursor = cell->cursor;
    const struct entity_fields *fields = &cursor->sample.fields;
    if (!cursor->sample.name)
        cursor->sample = history_sample(&cursor->decided, cursor->entity, &cursor->arena);
    if (cell->column == ENTITY)
        give_text(cell, cursor->sample.name);
    else if (cell->column <= FACING)
        give_pose(cell, fields, X);
    else if (cell->column <= SHOWN_FACING)
        give_shown(cell);
    else if (cell->column == LAG_MS)
        give_lag(cell);
    else if (cell->column == LIFE)
        give_life(cell);
    else if (cell->column == LIKE)
        give_text(cell, fields->like);
    else
        give_text(cell, cell->column == PARENT ? fields->parent : fields->socket);
}

static void give(void *context) {
    const struct cell *cell = context;
    struct state_cursor *cursor = cell->cursor;
    if (cell->column == SESSION || cell->column == SESSION_ARGUMENT)
        sqlite3_result_int64(cell->out, cursor->session);
    else if (cell->column == TIME_ARGUMENT)
        sqlite3_result_double(cell->out, cursor->ms);
    else if (cell->column == VARS || cell->column == WORLD_VARS)
        give_vars(cell);
    else if (cell->column == ENTITY && cursor->is_world)
        give_text(cell, WORLD_NAME);
    else if (!cursor->is_world)
        give_sampled(cell);
    history_check(cursor->table->history, &cursor->pool);
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    struct state_cursor *cursor = (struct state_cursor *)base;
    return run(cursor, give, &(struct cell){cursor, context, (enum column)column});
}

void state_at_register(struct store *store, int64_t session) {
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
    struct state_table model = {
        .base = {.store = store, .declaration = declaration, .size = sizeof model},
        .session = session,
        .has_lives = schema_version(store) > 1};
    virtual_table_register("state_at", &module, &model.base);
}
