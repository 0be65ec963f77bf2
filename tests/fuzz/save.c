/* libFuzzer target for saves. Hardly any change gets past a checksum or the state's hash, so the
 * input is tried two ways: as a save's file, and as a save's records, which are then sealed with
 * the right hashes. Whatever loads runs on for a second, with its renderer and audio. */
#include "runtime/restore/save.h"
#include "log/file.h"
#include "sim/state/journal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

enum { TICKS = 30, MOST_ENTITIES = 200 };

static void try_save(struct span file) {
    struct save save;
    struct bytes log = {0};
    struct session_def def = {.mode = SESSION_SINGLE, .sink = log_memory_sink(&log)};
    struct session_result result;
    struct error error;
    if (!save_load("fuzz", file, &save, &error) && !save_define(&save, NULL, NULL, &def, &error) &&
        def.content->cast.count <= MOST_ENTITIES) {
        def.ticks = SOME_INT(save.snapshot.ticks + TICKS);
        session_run(&def, &result, &error);
    }
    save_release(&save);
    bytes_release(&log);
}

/* A save's records, sorted into the parts of its file. */
struct parts {
    struct span in;
    struct pool pool;
    struct arena arena;
    struct journal journal;
    struct header header;
    struct keyframe keyframe;
    struct mark mark;
    struct span level; /* the whole record */
    struct bytes sources, opening;
};

static void take_record(struct parts *parts, const struct record *record) {
    union record_value value;
    struct error error;
    enum record_source source = record_source_of(record->kind);
    if (!source || record_get(record, &parts->arena, &value, &error))
        return;
    if (record->kind == RECORD_HEADER)
        parts->header = value.header;
    else if (record->kind == RECORD_KEYFRAME)
        parts->keyframe = value.keyframe;
    else if (record->kind == RECORD_TICK)
        parts->mark = value.mark;
    else if (record->kind == RECORD_LEVEL)
        parts->level = record->whole;
    else if (record->kind == RECORD_SOURCE)
        bytes_append(&parts->sources, record->whole.data, record->whole.size);
    else if (record->kind == RECORD_SAVED || record->kind == RECORD_INTERACTION ||
             source == RECORD_OF_SNAPSHOT)
        bytes_append(&parts->opening, record->whole.data, record->whole.size);
    if (record->kind == RECORD_SAVED)
        journal_load(&parts->journal, journal_key_of(&parts->journal, &value.change),
                     value.change.cells, &parts->arena);
}

/* Passes over bytes that begin no record, so that one bad change does not lose the rest. */
static void take_records(void *context) {
    struct parts *parts = context;
    while (parts->in.size) {
        struct record record;
        if (record_take(&parts->in, &record))
            parts->in = (struct span){parts->in.data + 1, parts->in.size - 1};
        else
            take_record(parts, &record);
    }
}

static void seal(struct parts *parts, struct bytes *file) {
    struct bytes preamble = {0};
    struct bytes opening = {0};
    struct log_writer *writer = NULL;
    struct error error;
    struct end end = {.ticks = parts->mark.tick + 1, .hash = parts->mark.hash};
    parts->header.save = true;
    parts->header.first_tick = parts->header.fork_tick = end.ticks;
    record_put(&preamble, RECORD_HEADER, &parts->header);
    field_put_table(&preamble);
    bytes_append(&preamble, parts->sources.data, parts->sources.size);
    bytes_append(&preamble, parts->level.data, parts->level.size);
    parts->keyframe.tick = parts->mark.tick;
    parts->keyframe.state_hash = parts->journal.hash;
    parts->keyframe.rows = parts->journal.row_count;
    record_put(&opening, RECORD_KEYFRAME, &parts->keyframe);
    bytes_append(&opening, parts->opening.data, parts->opening.size);
    record_put(&opening, RECORD_TICK, &parts->mark);
    if (!log_writer_create(&(struct log_about){.uid = ""}, bytes_span(&preamble),
                           log_memory_sink(file), &writer, &error) &&
        !log_writer_append(writer, bytes_span(&opening), &error))
        log_writer_finish(writer, &end, &error);
    log_writer_destroy(writer);
    bytes_release(&preamble);
    bytes_release(&opening);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct parts parts = {.in = {data, size}};
    struct bytes file = {0};
    struct error error;
    try_save(parts.in);
    parts.arena.pool = parts.journal.pool = &parts.pool;
    if (!pool_run(&parts.pool, take_records, &parts, &error) && parts.level.size) {
        seal(&parts, &file);
        try_save(bytes_span(&file));
    }
    journal_release(&parts.journal);
    pool_release(&parts.pool);
    bytes_release(&parts.sources);
    bytes_release(&parts.opening);
    bytes_release(&file);
    return 0;
}

/* Nearly always spares the preamble, which is most of a save, and which other targets cover. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    struct span rest = {data, size};
    struct record record;
    size_t spared = 0;
    while (seed % 16 && !record_take(&rest, &record) && rest.size &&
           record_source_of(record.kind) == RECORD_OF_PREAMBLE && size - rest.size < most)
        spared = size - rest.size;
    return spared + LLVMFuzzerMutate(data + spared, size - spared, most - spared);
}
