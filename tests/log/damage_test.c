/* A damaged log is never taken for a good one, and all before the damage is still given. */
#include "base/hash.h"
#include "log/frame.h"
#include "log/sample.h"
#include "support/scratch.h"
#include "support/test.h"

#include <zstd.h>

struct reading {
    enum status status;
    int64_t ticks;  /* that have marks */
    int64_t length; /* by its end record */
    struct error error;
};

/* Reads to the end or the failure. With a sample, all that is given must be what it wrote. */
static struct reading read_log(struct span log, const struct sample *sample) {
    struct reading reading = {0};
    struct log_reader *reader = NULL;
    struct log_batch batch = {0};
    size_t at = sample ? sample->preamble_size : 0;
    reading.status = sample_open(log, &reader, &reading.error);
    while (!reading.status && !batch.end) {
        reading.status = log_reader_next(reader, &batch, &reading.error);
        reading.ticks += !reading.status && !batch.end;
        for (size_t i = 0; sample && !reading.status && i < batch.records.count; i++) {
            struct span record = batch.records.items[i].whole;
            REQUIRE(at + record.size <= sample->content.size &&
                        !memcmp(record.data, sample->content.data + at, record.size),
                    "a wrong record was given at %zu", at);
            at += record.size;
        }
    }
    if (batch.end) {
        reading.length = batch.end->ticks;
        reading.status = log_reader_late_damage(reader, &reading.error);
    }
    log_reader_destroy(reader);
    return reading;
}

static size_t frame_end(const struct sample *sample, size_t start) {
    return start + ZSTD_findFrameCompressedSize(sample->log.data + start, sample->log.size - start);
}

/* The marks in the whole frames of the first `size` bytes, by zstd alone. */
static int64_t marks_within(const struct sample *sample, size_t size) {
    static uint8_t plain[1 << 16];
    size_t whole = 0;
    while (whole < sample->log.size && frame_end(sample, whole) <= size)
        whole = frame_end(sample, whole);
    struct span rest = {plain, ZSTD_decompress(plain, sizeof plain, sample->log.data, whole)};
    int64_t marks = 0;
    for (struct record record; !record_take(&rest, &record);)
        marks += record.kind == RECORD_TICK;
    return marks;
}

TEST(a_cut_at_any_byte_is_damage) {
    struct sample sample;
    sample_walk(&sample, 25);
    for (size_t size = 0; size < sample.log.size; size++) {
        struct reading reading = read_log((struct span){sample.log.data, size}, &sample);
        REQUIRE(reading.status == STATUS_DAMAGED, "cut at %zu: %s", size, reading.error.message);
        REQUIRE(reading.ticks == marks_within(&sample, size), "cut at %zu loses ticks", size);
    }
    struct reading reading = read_log((struct span){sample.log.data, sample.log.size - 1}, &sample);
    REQUIRE_CONTAINS(reading.error.message, "sample.trp is truncated or damaged at byte ");
    REQUIRE_CONTAINS(reading.error.message, "every tick is good");
    sample_release(&sample);
}

TEST(a_cut_loses_little_even_if_every_tick_was_appended_at_once) {
    struct sample sample;
    sample_begin(&sample, SAMPLE_HEADER, NULL, (struct span){0});
    for (int64_t tick = 0; tick < 1000; tick++)
        record_put(&sample.pending, RECORD_TICK,
                   &(struct mark){tick, hash_number(0, (uint64_t)tick)});
    sample_end(&sample, 1000);
    struct reading reading =
        read_log((struct span){sample.log.data, sample.log.size - 200}, &sample);
    ck_assert(reading.status == STATUS_DAMAGED && reading.ticks > 850);
    sample_release(&sample);
}

TEST_EACH(any_flipped_bit_is_damage, 8) {
    struct sample sample;
    sample_walk(&sample, 12);
    for (size_t at = 0; at < sample.log.size; at++) {
        sample.log.data[at] ^= (uint8_t)(1 << index);
        struct reading reading = read_log(bytes_span(&sample.log), &sample);
        sample.log.data[at] ^= (uint8_t)(1 << index);
        REQUIRE(reading.status == STATUS_DAMAGED, "flip at %zu: %s", at, reading.error.message);
        REQUIRE(reading.ticks == marks_within(&sample, at), "flip at %zu loses ticks", at);
    }
    sample_release(&sample);
}

/* Runs of one to four frames, so that a seal goes with its frame too. */
TEST_EACH(missing_or_doubled_frames_are_damage, 4) {
    struct sample sample;
    sample_walk(&sample, 40);
    for (size_t start = 0; start < sample.log.size; start = frame_end(&sample, start)) {
        size_t end = start;
        for (int i = 0; i <= index && end < sample.log.size; i++)
            end = frame_end(&sample, end);
        for (int doubled = 0; doubled < 2; doubled++) {
            struct bytes log = {0};
            size_t resume = doubled ? start : end;
            bytes_append(&log, sample.log.data, doubled ? end : start);
            bytes_append(&log, sample.log.data + resume, sample.log.size - resume);
            struct reading reading = read_log(bytes_span(&log), &sample);
            /* With its first frames gone, nothing says that it was a recording. */
            REQUIRE(reading.status == STATUS_DAMAGED || (!start && reading.status), "at %zu: %s",
                    start, reading.error.message);
            bytes_release(&log);
        }
    }
    sample_release(&sample);
}

TEST_EACH(anything_after_the_end_is_damage, 4) {
    struct sample sample;
    sample_walk(&sample, 12);
    struct bytes plain = sample_compress(bytes_span(&sample.content));
    struct bytes *log = index % 2 ? &plain : &sample.log;
    struct bytes more = sample_compress(bytes_span(&sample.content));
    bytes_append(log, more.data, index / 2 ? more.size : 1);
    struct reading reading = read_log(bytes_span(log), &sample);
    ck_assert_int_eq(reading.status, STATUS_DAMAGED);
    ck_assert_int_eq(reading.ticks, 12);
    ck_assert_int_eq(reading.length, 12);
    bytes_release(&more);
    bytes_release(&plain);
    sample_release(&sample);
}

TEST(a_recompressed_log_gives_nothing_that_its_checksum_refutes) {
    struct sample sample;
    sample_walk(&sample, 12);
    struct bytes plain = sample_compress(bytes_span(&sample.content));
    for (size_t at = FRAME_WORD_SIZE; at < plain.size; at++) {
        plain.data[at] ^= (uint8_t)(1 << at % 8);
        struct reading reading = read_log(bytes_span(&plain), &sample);
        plain.data[at] ^= (uint8_t)(1 << at % 8);
        REQUIRE(reading.status == STATUS_DAMAGED || reading.ticks == 12, "flip at %zu", at);
    }
    bytes_release(&plain);
    sample_release(&sample);
}

TEST(what_is_no_recording_is_bad_input) {
    struct span text = {(const uint8_t *)"troupe: 1\nduration: 20\n", 23};
    struct bytes compressed = sample_compress(text);
    ck_assert_int_eq(read_log(text, NULL).status, STATUS_BAD_INPUT);
    ck_assert_int_eq(read_log((struct span){text.data, 1}, NULL).status, STATUS_BAD_INPUT);
    ck_assert_int_eq(read_log(bytes_span(&compressed), NULL).status, STATUS_BAD_INPUT);
    struct log_reader *reader = NULL;
    struct error error;
    ck_assert_int_eq(log_reader_open_file(scratch_folder(), &reader, &error), STATUS_BAD_INPUT);
    ck_assert_int_eq(log_reader_open_file(scratch_path("no"), &reader, &error), STATUS_BAD_INPUT);
    bytes_release(&compressed);
}

TEST(a_newer_format_is_told_before_the_rest_of_its_header_is_read) {
    /* [0, {0: 23, 1: 7}], where this release has text at 1. */
    static const uint8_t header[] = {0x82, 0, 0xbf, 0, 23, 1, 7, 0xff};
    struct bytes log = sample_compress((struct span){header, sizeof header});
    struct reading reading = read_log(bytes_span(&log), NULL);
    ck_assert_int_eq(reading.status, STATUS_NEWER);
    REQUIRE_CONTAINS(reading.error.message, "newer release");
    bytes_release(&log);
}

static const struct {
    int64_t tick_rate, first, second, end;
} impossible[] = {
    {0, 0, 1, 2},  {1001, 0, 1, 2}, {10, -1, 1, 2},
    {10, 3, 3, 4}, {10, 3, 2, 4},   {10, 0, INT64_C(1) << 50, INT64_C(1) << 51},
    {10, 0, 5, 2},
};

TEST_EACH(impossible_rates_and_ticks_are_damage, COUNT_OF(impossible)) {
    struct sample sample;
    struct header header = SAMPLE_HEADER;
    header.tick_rate = impossible[index].tick_rate;
    sample_begin(&sample, header, NULL, (struct span){0});
    sample_mark(&sample, impossible[index].first, 1);
    sample_mark(&sample, impossible[index].second, 2);
    sample_end(&sample, impossible[index].end);
    ck_assert_int_eq(read_log(bytes_span(&sample.log), &sample).status, STATUS_DAMAGED);
    sample_release(&sample);
}

TEST(a_record_that_claims_a_vast_size_is_refused) {
    static const uint8_t vast[] = {0x82, 9,    0xbf, 2,    0x7b, 0xff, 0xff,
                                   0xff, 0xff, 0xff, 0xff, 0xff, 0xfe, 'a'};
    struct sample sample;
    sample_begin(&sample, SAMPLE_HEADER, NULL, (struct span){0});
    sample_mark(&sample, 0, 1);
    bytes_append(&sample.pending, vast, sizeof vast);
    sample_end(&sample, 1);
    struct reading reading = read_log(bytes_span(&sample.log), &sample);
    ck_assert_int_eq(reading.status, STATUS_DAMAGED);
    ck_assert_int_eq(reading.ticks, 1);
    sample_release(&sample);
}
