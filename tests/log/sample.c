/* Logs built by hand, for tests. */
#include "log/sample.h"

#include "support/test.h"

#include <zstd.h>

void sample_begin(struct sample *sample, struct header header, const struct bytes *fields,
                  struct span level) {
    *sample = (struct sample){0};
    record_put(&sample->content, RECORD_HEADER, &header);
    if (fields)
        bytes_append(&sample->content, fields->data, fields->size);
    else
        field_put_table(&sample->content);
    record_put(&sample->content, RECORD_SOURCE, &(struct source){"walk.yaml", "troupe: 1\n"});
    record_put(&sample->content, RECORD_LEVEL, &(struct level_record){level});
    sample->preamble_size = sample->content.size;
    struct error error;
    struct log_about about = {SAMPLE_UID, "2020-02-02T02:02:02Z", "caf\xe9", "a/walk.yaml"};
    REQUIRE_OK(log_writer_create(&about, bytes_span(&sample->content),
                                 log_memory_sink(&sample->log), &sample->writer, &error),
               error);
}

void sample_append(struct sample *sample) {
    struct error error;
    REQUIRE_OK(log_writer_append(sample->writer, bytes_span(&sample->pending), &error), error);
    bytes_append(&sample->content, sample->pending.data, sample->pending.size);
    sample->pending.size = 0;
}

void sample_mark(struct sample *sample, int64_t tick, uint64_t hash) {
    record_put(&sample->pending, RECORD_TICK, &(struct mark){tick, hash});
    sample_append(sample);
}

void sample_end(struct sample *sample, int64_t ticks) {
    struct error error;
    struct end end = {.ticks = ticks};
    sample_append(sample);
    REQUIRE_OK(log_writer_finish(sample->writer, &end, &error), error);
    record_put(&sample->content, RECORD_END, &end);
}

void sample_put_cell(struct bytes *out, enum record_kind kind, struct change change, unsigned field,
                     const struct type *type, const void *value) {
    struct bytes cells = {0};
    if (type) {
        codec_open_map(&cells);
        codec_put_number(&cells, field);
        codec_put(&cells, type, value);
        codec_close_map(&cells);
    }
    change.cells = bytes_span(&cells);
    record_put(out, kind, &change);
    bytes_release(&cells);
}

void sample_walk(struct sample *sample, int64_t ticks) {
    sample_begin(sample, SAMPLE_HEADER, NULL, (struct span){(const uint8_t *)"level", 5});
    for (int64_t tick = 0; tick < ticks; tick++) {
        struct point at = {(int32_t)tick * 1000, 0, 0};
        struct channel channel = {.entity = "ann", .mask = MASK_WHOLE};
        struct op op = {.id = tick + 1,
                        .kind = OP_PLACE,
                        .stamp_us = tick * 100000,
                        .actor = "ann",
                        .channels = {&channel, 1},
                        .at = SOME_POINT(at)};
        record_put(&sample->pending, RECORD_OP, &op);
        sample_put_cell(&sample->pending, RECORD_CHANGE,
                        (struct change){.entity = "ann", .op = op.id}, FIELD_ENTITY_AT, &type_point,
                        &at);
        if (tick % SAMPLE_KEYFRAME_TICKS == SAMPLE_KEYFRAME_TICKS - 1) {
            sample_append(sample);
            record_put(&sample->pending, RECORD_KEYFRAME,
                       &(struct keyframe){.tick = tick, .rows = 1});
            sample_put_cell(&sample->pending, RECORD_SAVED, (struct change){.entity = "ann"},
                            FIELD_ENTITY_AT, &type_point, &at);
        }
        sample_mark(sample, tick, (uint64_t)tick + 1);
        struct maybe_int start_us = SOME_INT(op.stamp_us + 25000);
        record_put(&sample->pending, RECORD_TIMING,
                   &(struct timing){.op = op.id, .start_us = start_us, .end_us = start_us});
    }
    sample_end(sample, ticks);
}

void sample_release(struct sample *sample) {
    log_writer_destroy(sample->writer);
    bytes_release(&sample->log);
    bytes_release(&sample->content);
    bytes_release(&sample->pending);
}

enum status sample_open(struct span log, struct log_reader **reader, struct error *error) {
    struct bytes copy = {0};
    bytes_append(&copy, log.data, log.size);
    return log_reader_open_memory("sample.trp", &copy, reader, error);
}

struct bytes sample_compress(struct span content) {
    struct bytes log = {0};
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    size_t room = ZSTD_compressBound(content.size);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    uint8_t *data = bytes_reserve(&log, room);
    log.size = ZSTD_compress2(zstd, data, room, content.data, content.size);
    REQUIRE(!ZSTD_isError(log.size), "%s", ZSTD_getErrorName(log.size));
    ZSTD_freeCCtx(zstd);
    return log;
}
