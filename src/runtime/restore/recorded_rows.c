/* Loads a recording's last keyframe and the changes after it into a journal, which hashes the rows
 * as the simulation does. Rows come in the order of their first records. That is their order of
 * creation, except that a traced row overtakes others of its tick if a second operation writes it
 * in that tick. */
#include "runtime/restore/recorded_rows.h"

#include "base/map.h"
#include "sim/state/journal.h"

#include <inttypes.h>
#include <string.h>

struct row_reader {
    struct log_reader *log;
    int64_t tick; /* wanted */
    struct bytes *out;

    struct pool pool;
    struct arena scratch;
    struct journal journal;
    struct map rows;     /* by journal_row_id */
    struct map names;    /* the entities' names, which must outlive the rows */
    struct map requests; /* the first update of each running interaction that has had one, by id */
    struct keyframe keyframe;
    bool in_keyframe; /* its rows are being read */
    int64_t changes;  /* since the keyframe */
    struct mark mark; /* the last one read */
};

static void decode(struct row_reader *reader, const struct record *record, void *value) {
    struct error error;
    if (record_get(record, &reader->scratch, value, &error))
        pool_fail_with(&reader->pool, &error);
}

static const char *kept_name(struct row_reader *reader, const char *name) {
    const char *kept = name ? map_get_text(&reader->names, name) : NULL;
    if (name && !kept) {
        kept = pool_copy_text(&reader->pool, name);
        map_put_text(&reader->pool, &reader->names, kept, kept);
    }
    return kept;
}

static void drop_row(struct row_reader *reader, struct row *row) {
    map_put(&reader->pool, &reader->rows, journal_row_id(row), NULL);
    journal_unload(&reader->journal, row);
}

static void apply_change(struct row_reader *reader, const struct record *record) {
    struct change change;
    decode(reader, record, &change);
    struct row_key key = journal_key_of(&reader->journal, &change);
    key.entity = kept_name(reader, key.entity);
    struct row *row = map_get(&reader->rows, journal_key_id(key));
    if (row && row->key.table != key.table)
        pool_fail(&reader->pool, STATUS_DAMAGED, "two rows have one key");
    if (change.gone && !row)
        pool_fail(&reader->pool, STATUS_DAMAGED, "a row is removed that was never added");
    if (change.gone) {
        drop_row(reader, row);
    } else if (row) {
        journal_load_cells(&reader->journal, row, change.cells, &reader->scratch);
    } else {
        row = journal_load(&reader->journal, key, change.cells, &reader->scratch);
        map_put(&reader->pool, &reader->rows, journal_row_id(row), row);
    }
}

static void begin_keyframe(struct row_reader *reader, const struct record *record) {
    decode(reader, record, &reader->keyframe);
    reader->in_keyframe = true;
    reader->changes = reader->keyframe.changes;
    for (size_t table = 0; table < TABLE_COUNT; table++)
        while (reader->journal.rows[table].first)
            drop_row(reader, OWNER_OF(reader->journal.rows[table].first, struct row, in_table));
}

static void note_request(struct row_reader *reader, const struct record *record) {
    struct interaction_update update;
    decode(reader, record, &update);
    struct interaction_update *kept = map_get(&reader->requests, (uint64_t)update.id);
    if (update.end_us.set && kept) {
        type_free(&reader->pool, &type_interaction_update, kept);
        pool_free(&reader->pool, kept);
        map_put(&reader->pool, &reader->requests, (uint64_t)update.id, NULL);
    } else if (update.name && !update.end_us.set && !kept) {
        kept = POOL_NEW(&reader->pool, struct interaction_update);
        update.offers = (struct scored_offers){0};
        type_copy(&reader->pool, &type_interaction_update, kept, &update);
        map_put(&reader->pool, &reader->requests, (uint64_t)update.id, kept);
    } else if (kept && update.reason && !kept->reason) {
        kept->reason = pool_copy_text(&reader->pool, update.reason);
    }
}

static void apply_batch(struct row_reader *reader, const struct log_batch *batch) {
    for (size_t i = 0; i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        arena_reset(&reader->scratch);
        reader->changes += record->kind == RECORD_CHANGE;
        if (record->kind == RECORD_KEYFRAME)
            begin_keyframe(reader, record);
        else if (record->kind == RECORD_CHANGE || record->kind == RECORD_SAVED)
            apply_change(reader, record);
        else if (record->kind == RECORD_INTERACTION)
            note_request(reader, record);
    }
    if (reader->in_keyframe && reader->journal.hash != reader->keyframe.state_hash)
        pool_fail(&reader->pool, STATUS_DAMAGED, "a keyframe does not match its hash");
    reader->in_keyframe = false;
    reader->mark = batch->mark;
}

static void read_to_tick(struct row_reader *reader) {
    struct error error;
    int64_t keyframe_tick = 0;
    if (log_reader_seek(reader->log, reader->tick, &keyframe_tick, &error))
        pool_fail_with(&reader->pool, &error);
    while (reader->mark.tick < reader->tick) {
        struct log_batch batch;
        if (log_reader_next(reader->log, &batch, &error))
            pool_fail_with(&reader->pool, &error);
        if (batch.end && batch.end->ticks <= reader->tick)
            pool_fail(&reader->pool, STATUS_BAD_INPUT,
                      "%s has no tick %" PRId64 ": its last is %" PRId64,
                      log_reader_name(reader->log), reader->tick, batch.end->ticks - 1);
        if (batch.end && batch.end->ticks == reader->tick + 1)
            reader->mark = (struct mark){reader->tick, batch.end->hash};
        if (batch.end || batch.mark.tick > reader->tick)
            return;
        apply_batch(reader, &batch);
    }
}

static void put_snapshot(struct row_reader *reader) {
    struct journal *journal = &reader->journal;
    record_put(reader->out, RECORD_KEYFRAME,
               &(struct keyframe){.tick = reader->tick,
                                  .state_hash = journal->hash,
                                  .rows = journal->row_count,
                                  .changes = reader->changes,
                                  .foreign = true});
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        LIST_EACH (row, &journal->rows[table], struct row, in_table) {
            journal_put_row(journal, row, reader->out);
        }
    }
    LIST_EACH (row, &journal->rows[TABLE_INTERACTIONS], struct row, in_table) {
        struct interaction_update *request = map_get(&reader->requests, (uint64_t)row->key.id);
        if (request)
            record_put(reader->out, RECORD_INTERACTION, request);
    }
    record_put(reader->out, RECORD_TICK, &reader->mark);
    if (reader->out->failed)
        pool_fail_no_memory(&reader->pool);
}

static void read_rows(void *context) {
    struct row_reader *reader = context;
    read_to_tick(reader);
    if (!reader->journal.row_count)
        pool_fail(&reader->pool, STATUS_DAMAGED, "it has no state at tick %" PRId64, reader->tick);
    /* A tick with no records has no mark, and its hash follows from the one before. */
    for (struct mark *mark = &reader->mark; mark->tick < reader->tick; mark->tick++)
        mark->hash = journal_chain(&reader->journal, mark->hash, 0);
    put_snapshot(reader);
}

enum status recorded_rows_at(struct log_reader *log, int64_t tick, struct bytes *snapshot,
                             struct error *error) {
    const char *name = log_reader_name(log);
    int64_t first = log_reader_preamble(log)->header.first_tick - 1;
    if (tick < first)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s has no tick %" PRId64 ": its first is %" PRId64, name, tick,
                         fixed_max(first, 0));
    if (tick < 0)
        return STATUS_OK;
    struct row_reader reader = {.log = log, .tick = tick, .out = snapshot, .mark.tick = -1};
    reader.scratch.pool = reader.journal.pool = &reader.pool;
    enum status status = pool_run(&reader.pool, read_rows, &reader, error);
    journal_release(&reader.journal);
    pool_release(&reader.pool);
    if (status == STATUS_DAMAGED && !strstr(error->message, name))
        error_set(error, status, "%s is damaged: %s", name, error->message);
    return status;
}
