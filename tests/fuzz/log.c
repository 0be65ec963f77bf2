/* libFuzzer target for all that reads a log. Hardly any change gets past a checksum, so the input
 * is tried three ways: as a log, as a log's content, and as the ticks after a good preamble. */
#include "log/describe.h"
#include "log/divergence.h"
#include "log/file.h"
#include "log/state_replica.h"
#include "record/writer.h"
#include "state/lag.h"
#include "state/recorded_world.h"

#include <zstd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct log_reader *open_copy(struct span log) {
    struct bytes copy = {0};
    struct log_reader *reader = NULL;
    struct error error;
    bytes_append(&copy, log.data, log.size);
    log_reader_open_memory("fuzz", &copy, &reader, &error);
    return reader;
}

static void check_change(void *context, const struct state_replica_change *change) {
    (void)context;
    ENSURE(change->field && change->before && change->after);
}

static void show(const struct record *record, struct arena *arena) {
    struct error error;
    struct bytes text = {0};
    void *value = NULL;
    const struct type *type = record_kinds[record->kind].type;
    if (codec_get_new(record->body, type, arena, &value, &error))
        return;
    json_put(&text, type, value);
    describe_members(&text, type, value, 0);
    if (record->kind == RECORD_OP)
        describe_op(&text, value);
    bytes_release(&text);
}

static void load_world(struct log_reader *reader, enum world_view view, int64_t tick) {
    struct recorded_world world;
    struct error error;
    recorded_world_load(reader, view, tick, &world, &error);
    ENSURE(world.tick <= tick);
    recorded_world_release(&world);
    int64_t at_us = tick_start_us(tick, log_reader_preamble(reader)->header.tick_rate);
    recorded_world_load_at(reader, view, at_us, &world, &error);
    ENSURE(world.tick <= tick);
    recorded_world_release(&world);
}

static void check_piece(void *reader, const char *entity, const struct lag_piece *piece) {
    (void)reader;
    ENSURE(entity && piece->from_us <= piece->to_us && piece->to_us < INT64_MAX);
}

static void trace_lag(void *context) {
    struct lag_tracer *tracer = context;
    struct log_batch batch;
    struct error error;
    while (!log_reader_next(tracer->context, &batch, &error) && !batch.end)
        lag_tracer_take(tracer, &batch);
    lag_tracer_finish(tracer);
}

static void read_all(struct log_reader *reader, struct state_replica *replica) {
    struct error error;
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct log_batch batch;
    int64_t last_tick = 0;
    while (!log_reader_next(reader, &batch, &error) && !batch.end) {
        last_tick = batch.mark.tick;
        for (size_t i = 0; i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            arena_reset(&arena);
            state_replica_apply(replica, record,
                                &(struct state_replica_watcher){.tell = check_change}, &error);
            if (record->kind < RECORD_KIND_COUNT)
                show(record, &arena);
        }
    }
    load_world(reader, WORLD_DECIDED, last_tick / 2);
    load_world(reader, WORLD_SHOWN, last_tick / 2);
    struct lag_tracer tracer = {.pool = &pool, .put = check_piece, .context = reader};
    if (!log_reader_rewind(reader, &error))
        pool_run(&pool, trace_lag, &tracer, &error);
    struct divergence *divergence = NULL;
    divergence_of_replay(reader, (struct replayed_tick){.tick = last_tick}, &divergence, &error);
    divergence_destroy(divergence);
    pool_release(&pool);
}

static void try_log(struct span log) {
    struct log_reader *reader = open_copy(log);
    struct state_replica *replica = NULL;
    struct error error;
    if (reader && !state_replica_create(log_reader_preamble(reader), &replica, &error))
        read_all(reader, replica);
    state_replica_destroy(replica);
    log_reader_destroy(reader);
}

static void try_content(struct span content) {
    struct bytes log = {0};
    size_t room = ZSTD_compressBound(content.size);
    uint8_t *data = bytes_reserve(&log, room);
    log.size = ZSTD_compress(data, room, content.data, content.size, 1);
    try_log(bytes_span(&log));
    bytes_release(&log);
}

/* Passes over bytes that begin no record, so that any piece of a log is of use. */
static bool find_record(struct span *in, struct record *record) {
    for (; in->size; in->data++, in->size--) {
        struct span rest = *in;
        if (record_take(&rest, record))
            continue;
        struct span body = record->body;
        if (!codec_enter_map(&body)) {
            *in = rest;
            return true;
        }
    }
    return false;
}

/* Seals the records, less any preamble of their own. */
static struct bytes seal(struct span ticks) {
    struct bytes preamble = {0};
    struct bytes log = {0};
    struct log_writer *writer = NULL;
    struct error error;
    struct header header = {.format = RECORD_FORMAT_VERSION, .tick_rate = 30, .frame_rate = 60};
    record_put(&preamble, RECORD_HEADER, &header);
    field_put_table(&preamble);
    record_put(&preamble, RECORD_SOURCE, &(struct source){"", ""});
    record_put(&preamble, RECORD_LEVEL, &(struct level_record){0});
    enum status status = log_writer_create(&(struct log_about){.uid = ""}, bytes_span(&preamble),
                                           log_memory_sink(&log), &writer, &error);
    for (struct record record; !status && find_record(&ticks, &record);)
        if (record.kind > RECORD_LEVEL && record.kind != RECORD_END)
            status = log_writer_append(writer, record.whole, &error);
    struct bytes mark = {0};
    record_put(&mark, RECORD_TICK, &(struct mark){.tick = 100000});
    if (!status && !log_writer_append(writer, bytes_span(&mark), &error))
        log_writer_finish(writer, &(struct end){.ticks = 100001}, &error);
    log_writer_destroy(writer);
    bytes_release(&mark);
    bytes_release(&preamble);
    return log;
}

static void try_diff(struct span a, struct span b) {
    struct log_reader *readers[2] = {open_copy(a), open_copy(b)};
    struct diff diff = {0};
    struct error error;
    if (readers[0] && readers[1])
        diff_logs(readers[0], readers[1], &diff, &error);
    divergence_destroy(diff.divergence);
    log_reader_destroy(readers[0]);
    log_reader_destroy(readers[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct span input = {data, size};
    struct span rest = input;
    try_log(input);
    try_content(input);
    struct record first;
    if (!find_record(&rest, &first))
        return 0;
    struct bytes logs[2] = {seal(input), seal(rest)};
    try_log(bytes_span(&logs[0]));
    try_diff(bytes_span(&logs[0]), bytes_span(&logs[1]));
    bytes_release(&logs[0]);
    bytes_release(&logs[1]);
    return 0;
}
