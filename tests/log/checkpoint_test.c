/* Checkpoints, reloads, and logs that start from a snapshot. */
#include "base/hash.h"
#include "log/frame.h"
#include "log/sample.h"
#include "record/reload.h"
#include "support/test.h"

#include <stdlib.h>
#include <zstd.h>

enum { CHECKPOINTS = 4, SPACING = 10, TICKS = CHECKPOINTS * SPACING + 5 };

/* A log with a checkpoint every SPACING ticks. Each is written two ticks after its cut. */
struct checked_sample {
    struct sample sample;
    size_t state_size;
    size_t cuts[CHECKPOINTS + 1];   /* in the content; [0] is the first tick */
    size_t starts[CHECKPOINTS + 1]; /* in the log */
    size_t ends[CHECKPOINTS + 1];
};

/* Bytes that do not compress, and that differ for each number of ticks. */
static struct bytes state_for(int64_t ticks, size_t size) {
    struct bytes state = {0};
    for (uint64_t i = 0; state.size < size; i++)
        bytes_append(&state, &(uint64_t){hash_number((uint64_t)ticks, i)}, sizeof i);
    state.size = size;
    return state;
}

static void put_checkpoint(struct checked_sample *log, int64_t number) {
    struct error error;
    struct log_writer *writer = log->sample.writer;
    struct bytes state = state_for(number * SPACING, log->state_size);
    REQUIRE_OK(log_writer_flush(writer, &error), error);
    log->starts[number] = log->sample.log.size;
    REQUIRE_OK(log_writer_checkpoint(writer, number * SPACING, bytes_span(&state), &error), error);
    log->ends[number] = log->sample.log.size;
    bytes_release(&state);
}

static void build(struct checked_sample *log, size_t state_size) {
    struct error error;
    struct sample *sample = &log->sample;
    *log = (struct checked_sample){.state_size = state_size};
    sample_begin(sample, SAMPLE_HEADER, NULL, (struct span){0});
    log->cuts[0] = sample->content.size;
    for (int64_t tick = 0; tick < TICKS; tick++) {
        if (tick && tick % SPACING == 0) {
            REQUIRE_OK(log_writer_cut(sample->writer, tick, &error), error);
            log->cuts[tick / SPACING] = sample->content.size;
        }
        if (tick > SPACING && tick % SPACING == 2)
            put_checkpoint(log, tick / SPACING);
        if (tick % 3)
            sample_mark(sample, tick, (uint64_t)tick);
        record_put(&sample->pending, RECORD_TIMING, &(struct timing){.op = tick + 1});
        sample_append(sample);
    }
    sample_end(sample, TICKS);
}

/* Returns the reader, after checking that it finds that checkpoint (0 for none). */
static struct log_reader *require_found(const struct checked_sample *log, size_t size,
                                        int64_t most_ticks, int64_t number) {
    struct error error;
    struct log_reader *reader = NULL;
    struct bytes state = {0};
    struct bytes expected = state_for(number * SPACING, number ? log->state_size : 0);
    int64_t ticks = -1;
    REQUIRE_OK(sample_open((struct span){log->sample.log.data, size}, &reader, &error), error);
    REQUIRE_OK(log_reader_seek_checkpoint(reader, most_ticks, &ticks, &state, &error), error);
    ck_assert_int_eq(ticks, number * SPACING);
    REQUIRE(span_equal(bytes_span(&state), bytes_span(&expected)), "the state differs");
    bytes_release(&state);
    bytes_release(&expected);
    return reader;
}

static void require_rest(struct log_reader *reader, const struct sample *sample, size_t from) {
    struct error error;
    for (struct log_batch batch = {0}; !batch.end;) {
        REQUIRE_OK(log_reader_next(reader, &batch, &error), error);
        for (size_t i = 0; i < batch.records.count; i++) {
            struct span whole = batch.records.items[i].whole;
            REQUIRE(from + whole.size <= sample->content.size &&
                        span_equal(whole, (struct span){sample->content.data + from, whole.size}),
                    "the records differ at byte %zu", from);
            from += whole.size;
        }
    }
    ck_assert_uint_eq(from, sample->content.size);
}

TEST(reading_goes_on_from_the_cut_of_the_checkpoint_found) {
    struct checked_sample log;
    build(&log, 100);
    for (int64_t most = 0; most <= TICKS; most++) {
        struct log_reader *reader = require_found(&log, log.sample.log.size, most, most / SPACING);
        require_rest(reader, &log.sample, log.cuts[most / SPACING]);
        log_reader_destroy(reader);
    }
    uint8_t *plain = malloc(log.sample.content.size);
    size_t size =
        ZSTD_decompress(plain, log.sample.content.size, log.sample.log.data, log.sample.log.size);
    ck_assert(span_equal((struct span){plain, size}, bytes_span(&log.sample.content)));
    free(plain);
    sample_release(&log.sample);
}

TEST(a_log_cut_anywhere_gives_its_last_whole_checkpoint) {
    struct checked_sample log;
    build(&log, 20);
    int64_t number = 0;
    for (size_t size = log.starts[1]; size <= log.sample.log.size; size++) {
        number += number < CHECKPOINTS && size == log.ends[number + 1];
        log_reader_destroy(require_found(&log, size, INT64_MAX, number));
    }
    ck_assert_int_eq(number, CHECKPOINTS);
    sample_release(&log.sample);
}

TEST(a_damaged_checkpoint_is_skipped_and_loses_no_tick) {
    struct checked_sample log;
    struct error error;
    build(&log, 20);
    for (size_t at = log.starts[3]; at < log.ends[3]; at++) {
        log.sample.log.data[at] ^= 0x10;
        struct log_reader *reader = require_found(&log, log.sample.log.size, 39, 2);
        if (at >= log.starts[3] + FRAME_HEAD_SIZE) {
            require_rest(reader, &log.sample, log.cuts[2]);
            ck_assert_int_eq(log_reader_late_damage(reader, &error), STATUS_DAMAGED);
            REQUIRE_CONTAINS(error.message, "a checkpoint is corrupt; every tick is good");
        }
        log_reader_destroy(reader);
        log.sample.log.data[at] ^= 0x10;
    }
    sample_release(&log.sample);
}

TEST(a_checkpoint_of_several_frames_needs_them_all) {
    struct checked_sample log;
    build(&log, 2 * (size_t)LOG_FRAME_CONTENT_LIMIT + 1);
    log_reader_destroy(require_found(&log, log.sample.log.size, INT64_MAX, 4));
    log_reader_destroy(require_found(&log, log.ends[4] - 1, INT64_MAX, 3));
    log.sample.log.data[log.starts[4] + 1000] ^= 1;
    log_reader_destroy(require_found(&log, log.sample.log.size, INT64_MAX, 3));
    sample_release(&log.sample);
}

TEST(nothing_before_the_cut_is_decoded) {
    struct checked_sample log;
    build(&log, 20);
    log.sample.log.data[log.starts[2] - 1] ^= 1;
    struct log_reader *reader = require_found(&log, log.sample.log.size, INT64_MAX, 4);
    require_rest(reader, &log.sample, log.cuts[4]);
    log_reader_destroy(reader);
    sample_release(&log.sample);
}

TEST(a_checkpoint_without_its_cut_is_not_written) {
    struct sample sample;
    struct error error;
    sample_begin(&sample, SAMPLE_HEADER, NULL, (struct span){0});
    size_t size = sample.log.size;
    REQUIRE_OK(log_writer_cut(sample.writer, 4, &error), error);
    REQUIRE_OK(log_writer_checkpoint(sample.writer, 5, bytes_span(&sample.content), &error), error);
    ck_assert_uint_eq(sample.log.size, size);
    sample_release(&sample);
}

/* Returns the status of reading the whole of the sample, which it releases. */
static enum status read_all(struct sample *sample, struct error *error) {
    struct log_reader *reader = NULL;
    enum status status = sample_open(bytes_span(&sample->log), &reader, error);
    for (struct log_batch batch = {0}; !status && !batch.end;)
        status = log_reader_next(reader, &batch, error);
    log_reader_destroy(reader);
    sample_release(sample);
    return status;
}

static void begin_loaded(struct sample *sample, int64_t first_tick) {
    struct header header = SAMPLE_HEADER;
    header.first_tick = header.fork_tick = first_tick;
    sample_begin(sample, header, NULL, (struct span){0});
}

TEST(a_loaded_log_is_read_from_its_opening) {
    struct sample sample;
    struct log_reader *reader = NULL;
    struct error error;
    struct log_extent extent;
    begin_loaded(&sample, 50);
    record_put(&sample.pending, RECORD_KEYFRAME, &(struct keyframe){.tick = 49});
    record_put(&sample.pending, RECORD_INTERACTION, &(union record_value){0});
    record_put(&sample.pending, RECORD_SNAPSHOT, &(struct snapshot_piece){0});
    sample_mark(&sample, 49, 1);
    REQUIRE_OK(log_writer_flush(sample.writer, &error), error);
    REQUIRE_OK(sample_open(bytes_span(&sample.log), &reader, &error), error);
    ck_assert_int_eq(log_reader_extent(reader, &extent, &error), STATUS_DAMAGED);
    ck_assert_int_eq(extent.ticks, 50);
    log_reader_destroy(reader);
    sample_end(&sample, 60);
    REQUIRE_OK(sample_open(bytes_span(&sample.log), &reader, &error), error);
    for (int64_t tick = -1, found = 0; tick < 70; tick++) {
        REQUIRE_OK(log_reader_seek(reader, tick, &found, &error), error);
        ck_assert_int_eq(found, 49);
        require_rest(reader, &sample, sample.preamble_size);
    }
    log_reader_destroy(reader);
    sample_release(&sample);
}

TEST_EACH(a_loaded_log_without_its_opening_is_refused, 4) {
    struct sample sample;
    struct error error;
    int64_t tick = index == 1 ? 48 : 49;
    begin_loaded(&sample, 50);
    if (index == 1 || index == 2)
        record_put(&sample.pending, RECORD_KEYFRAME, &(struct keyframe){.tick = tick});
    if (index == 2)
        record_put(&sample.pending, RECORD_TIMING, &(struct timing){.op = 1});
    if (index != 3)
        sample_mark(&sample, tick, 1);
    sample_end(&sample, 60);
    ck_assert_int_eq(read_all(&sample, &error), STATUS_DAMAGED);
    REQUIRE_CONTAINS(error.message, "it does not open with the state at tick 49");
}

TEST_EACH(sources_within_a_tick_need_a_reload_before_them, 2) {
    struct sample sample;
    struct error error;
    struct source source = {"walk.yaml", "troupe: 1\n"};
    sample_begin(&sample, SAMPLE_HEADER, NULL, (struct span){0});
    reload_put(&sample.pending, &(struct reloaded_content){.about.has_level = true,
                                                           .sources = {&source, 1},
                                                           .level = {(const uint8_t *)"new", 3}});
    sample_mark(&sample, 3, 1);
    if (index)
        record_put(&sample.pending, RECORD_SOURCE, &source);
    sample_end(&sample, 4);
    ck_assert_int_eq(read_all(&sample, &error), index ? STATUS_DAMAGED : STATUS_OK);
}
