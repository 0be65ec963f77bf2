/* Derives lives. The open life of a name is its last, so each statement finds it by the table's
 * key, and nothing is kept in memory. */
#include "store/lives.h"

#include "log/state_replica.h"
#include "store/store.h"

#include <inttypes.h>

enum { CHANGE_GONE_KEY = 6, CHANGE_CELLS_KEY = 7 };

#define LATER(deriver, ...) STAGE_LATER(&(deriver)->stage, __VA_ARGS__)
#define LAST_OF_NAME                                                                               \
    "(SELECT rowid FROM lives WHERE session = ?1 AND name = ?2 ORDER BY first_op DESC LIMIT 1)"
#define STAMP_OF_OP "(SELECT sim_ms FROM ops WHERE session = ?1 AND op = ?3)"

static bool find_cell(struct span cells, uint64_t field, struct span *value) {
    uint64_t key = 0;
    bool is_map = !codec_enter_map(&cells);
    while (is_map && !codec_take_entry(&cells, &key, value))
        if (key == field)
            return true;
    return false;
}

bool lives_may_change(const struct record *record) {
    struct span body = record->body;
    struct span item;
    struct span cell;
    uint64_t key = 0;
    if (state_replica_peek_table(record) != TABLE_ENTITIES || codec_enter_map(&body))
        return false;
    while (!codec_take_entry(&body, &key, &item)) {
        if (key == CHANGE_GONE_KEY)
            return true;
        if (key == CHANGE_CELLS_KEY)
            return find_cell(item, FIELD_ENTITY_LIKE, &cell) ||
                   find_cell(item, FIELD_ENTITY_UNBORN, &cell);
    }
    return false;
}

/* Returns false, with the default in `value`, if the change does not have the field. */
static bool read_cell(struct deriver *deriver, const struct change *change, uint64_t field,
                      const struct type *type, void *value) {
    struct span cell;
    struct error error;
    if (!find_cell(change->cells, field, &cell))
        return false;
    if (codec_get(cell, type, &deriver->arena, value, &error) && error_is_no_memory(&error))
        store_fail_no_memory(deriver->stage.store);
    return true;
}

static int64_t tick_of(const struct deriver *deriver) {
    return fixed_max(deriver->tick, deriver->first_tick);
}

static struct sql_value cell_now(const struct deriver *deriver) {
    return cell_milli(tick_start_us(tick_of(deriver), deriver->tick_rate));
}

/* A spawned entity's number is part of the state, so it is the same in a loaded session. */
static struct sql_value cell_life(struct deriver *deriver, const struct change *change) {
    int64_t born = 0;
    read_cell(deriver, change, FIELD_ENTITY_BORN, &type_int, &born);
    deriver->text.size = 0;
    bytes_append_text(&deriver->text, change->entity);
    if (born)
        bytes_printf(&deriver->text, "#%" PRId64, born);
    const char *text = bytes_text(&deriver->text);
    if (deriver->text.failed)
        store_fail_no_memory(deriver->stage.store);
    return cell_text(text);
}

static void put_first(struct deriver *deriver, const struct change *change, const char *like,
                      bool unborn) {
    STAGE_ADD(&deriver->stage, "lives", cell_life(deriver, change), cell_text(change->entity),
              cell_text(like), cell_integer(tick_of(deriver)),
              unborn ? cell_null() : cell_now(deriver), cell_null(), cell_null(), cell_null(),
              cell_integer(0), cell_integer(INT64_MAX), cell_integer(INT64_MAX));
}

/* Does nothing if the name has an open life: a reload has only changed the entity's `like`. Only
 * a member that a reload takes away and brings back needs its tick to make its id unique. A life
 * is replaced only if it was never born, and no operation came between it and this one. */
static void put_later(struct deriver *deriver, const struct change *change, const char *like) {
    LATER(deriver,
          "UPDATE lives SET last_op = ?3 - 1 WHERE rowid = " LAST_OF_NAME " AND removed_ms NOTNULL",
          cell_text(change->entity), cell_integer(change->op));
    LATER(deriver,
          "INSERT OR REPLACE INTO lives SELECT ?1, iif(?4 = ?2 AND EXISTS (SELECT 1 FROM lives "
          "WHERE session = ?1 AND name = ?2 AND life = ?2), ?4 || '@' || ?6, ?4), ?2, ?5, ?6, "
          "NULL, NULL, NULL, NULL, ?3, ?7, ?7 WHERE NOT EXISTS "
          "(SELECT 1 FROM lives WHERE rowid = " LAST_OF_NAME " AND removed_ms ISNULL)",
          cell_text(change->entity), cell_integer(change->op), cell_life(deriver, change),
          cell_text(like), cell_integer(tick_of(deriver)), cell_integer(INT64_MAX));
}

static void put_birth(struct deriver *deriver, const struct change *change) {
    LATER(deriver,
          "UPDATE lives SET spawn_op = ?3, born_ms = coalesce(" STAMP_OF_OP ", ?4) "
          "WHERE rowid = " LAST_OF_NAME " AND born_ms ISNULL",
          cell_text(change->entity), cell_id(change->op), cell_now(deriver));
}

/* A withdrawn spawn has no `remove`. The interaction that removes may not have been logged yet. */
static void put_removal(struct deriver *deriver, const struct change *change) {
    LATER(deriver,
          "UPDATE lives SET remove_op = iif(born_ms ISNULL, NULL, ?3), "
          "removed_ms = coalesce(iif(born_ms ISNULL, NULL, " STAMP_OF_OP "), ?4), "
          "last_interaction = max(?5, coalesce("
          "(SELECT interaction FROM ops WHERE session = ?1 AND op = ?3), 0)) "
          "WHERE rowid = " LAST_OF_NAME " AND removed_ms ISNULL",
          cell_text(change->entity), cell_id(change->op), cell_now(deriver),
          cell_integer(deriver->last_interaction));
}

void lives_derive_change(struct deriver *deriver, const void *record) {
    const struct change *change = record;
    const char *like = NULL;
    bool unborn = false;
    if (!change->entity)
        return;
    if (change->gone) {
        put_removal(deriver, change);
        return;
    }
    read_cell(deriver, change, FIELD_ENTITY_LIKE, &type_text, (void *)&like);
    read_cell(deriver, change, FIELD_ENTITY_UNBORN, &type_bool, &unborn);
    if (like && !change->op && !deriver->tick) {
        put_first(deriver, change, like, unborn);
        return;
    }
    if (like && change->op)
        put_later(deriver, change, like);
    if (!unborn)
        put_birth(deriver, change);
}

void lives_derive_saved(struct deriver *deriver, const void *record) {
    const struct change *change = record;
    const char *like = NULL;
    bool unborn = false;
    read_cell(deriver, change, FIELD_ENTITY_LIKE, &type_text, (void *)&like);
    read_cell(deriver, change, FIELD_ENTITY_UNBORN, &type_bool, &unborn);
    if (change->entity && like)
        put_first(deriver, change, like, unborn);
}

static enum status fill_session(struct store *store, int64_t session, bool emulates,
                                struct error *error) {
    struct deriver deriver = {.stage = {.store = store, .session = session},
                              .only_lives = true,
                              .skips_places = emulates};
    struct log_reader *reader = NULL;
    struct log_batch batch = {0};
    enum status status = store_open_log(store, session, &reader, error);
    if (!status && !derive_begin(&deriver, log_reader_preamble(reader)))
        status = error_no_memory(error);
    while (!status && !batch.end && !store->failure.status) {
        status = log_reader_next(reader, &batch, error);
        status = status ? status : derive_batch(&deriver, &batch, true, error);
    }
    stage_flush(&deriver.stage);
    derive_release(&deriver);
    log_reader_destroy(reader);
    return status;
}

/* Fills those from `first` to `last`. */
static void fill_sessions(struct store *store, int64_t first, int64_t last, bool emulates) {
    static const char next[] =
        "SELECT min(session) FROM main.sessions WHERE session > ? AND session <= ?";
    struct error error;
    for (int64_t session = first - 1;
         (session = STORE_NUMBER(store, next, cell_integer(session), cell_integer(last)));)
        if (fill_session(store, session, emulates, &error) && error_is_no_memory(&error))
            store_fail_no_memory(store);
}

void lives_fill(struct store *store) {
    fill_sessions(store, 1, INT64_MAX, false);
}

void lives_emulate(struct store *store, int64_t session, const char *query) {
    if (sqlite3_strlike("%life%", query, 0) && sqlite3_strlike("%lives%", query, 0))
        return;
    if (!STORE_NUMBER(store, "SELECT 1 FROM temp.sqlite_schema WHERE name = ? AND type = 'table'",
                      cell_text("lives")))
        return;
    store_execute(store, "CREATE UNIQUE INDEX temp.lives_key ON lives (session, name, first_op);"
                         "CREATE INDEX temp.lives_last ON lives (session, name, last_interaction)");
    fill_sessions(store, session ? session : 1, session ? session : INT64_MAX, true);
}
