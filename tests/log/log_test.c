/* Writing a log and reading it back. */
#include "base/random.h"
#include "log/decoder.h"
#include "log/frame.h"
#include "log/sample.h"
#include "support/scratch.h"
#include "support/test.h"

#include <stdlib.h>
#include <zstd.h>

static void append_records(struct bytes *out, const struct log_batch *batch) {
    for (size_t i = 0; i < batch->records.count; i++)
        bytes_append(out, batch->records.items[i].whole.data, batch->records.items[i].whole.size);
}

static void require_ticks(struct bytes *read, const struct sample *sample) {
    struct span ticks = {sample->content.data + sample->preamble_size,
                         sample->content.size - sample->preamble_size};
    ck_assert(span_equal(bytes_span(read), ticks));
    bytes_release(read);
}

static void require_reads_as(struct log_reader *reader, const struct sample *sample) {
    struct error error;
    struct bytes read = {0};
    struct log_batch batch = {0};
    while (!batch.end) {
        REQUIRE_OK(log_reader_next(reader, &batch, &error), error);
        append_records(&read, &batch);
    }
    require_ticks(&read, sample);
}

TEST(a_log_reads_back_as_it_was_written) {
    struct sample sample;
    struct log_reader *reader = NULL;
    struct error error;
    sample_walk(&sample, 5000);
    const char *path = scratch_write_bytes("a.trp", sample.log.data, sample.log.size);
    REQUIRE_OK(log_reader_open_file(path, &reader, &error), error);
    const struct log_preamble *preamble = log_reader_preamble(reader);
    ck_assert_str_eq(preamble->about.uid, SAMPLE_UID);
    ck_assert_str_eq(preamble->about.label, "caf\xef\xbf\xbd");
    ck_assert_str_eq(preamble->sources.items[0].text, "troupe: 1\n");
    ck_assert_str_eq(preamble->fields.items[1].name, "at");
    ck_assert_mem_eq(preamble->level.data, "level", 5);
    struct log_extent extent;
    REQUIRE_OK(log_reader_extent(reader, &extent, &error), error);
    ck_assert_int_eq(extent.ticks, 5000);
    require_reads_as(reader, &sample);
    log_reader_destroy(reader);
    sample_release(&sample);
}

TEST(a_tick_of_several_frames_reads_back) {
    struct sample sample;
    struct log_reader *reader = NULL;
    struct error error;
    sample_begin(&sample, SAMPLE_HEADER, NULL, (struct span){(const uint8_t *)"level", 5});
    sample_mark(&sample, 0, 1);
    for (int64_t op = 1; sample.pending.size < (size_t)LOG_FRAME_CONTENT_LIMIT * 5 / 2; op++)
        record_put(&sample.pending, RECORD_TIMING, &(struct timing){.op = op});
    sample_mark(&sample, 1, 2);
    sample_end(&sample, 2);
    REQUIRE_OK(sample_open(bytes_span(&sample.log), &reader, &error), error);
    require_reads_as(reader, &sample);
    log_reader_destroy(reader);
    sample_release(&sample);
}

TEST(zstd_alone_gives_the_plain_records) {
    struct sample sample;
    sample_walk(&sample, 100);
    uint8_t *plain = malloc(sample.content.size);
    size_t size = ZSTD_decompress(plain, sample.content.size, sample.log.data, sample.log.size);
    ck_assert(span_equal((struct span){plain, size}, bytes_span(&sample.content)));
    free(plain);
    sample_release(&sample);
}

TEST_EACH(the_decoder_takes_bytes_split_anywhere, 8) {
    struct sample sample;
    struct log_decoder *decoder = NULL;
    struct error error;
    struct bytes read = {0};
    sample_walk(&sample, 50);
    struct bytes plain = sample_compress(bytes_span(&sample.content));
    struct span log = bytes_span(index % 2 ? &plain : &sample.log);
    REQUIRE_OK(log_decoder_create("a", &decoder, &error), error);
    for (size_t done = 0, step = (size_t)1 << index / 2 * 3; done < log.size; done += step) {
        struct span piece = {log.data + done, log.size - done < step ? log.size - done : step};
        REQUIRE_OK(log_decoder_feed(decoder, piece, &error), error);
        for (bool ready = true; ready;) {
            struct log_batch batch;
            REQUIRE_OK(log_decoder_next(decoder, &batch, &ready, &error), error);
            append_records(&read, &batch);
        }
    }
    require_ticks(&read, &sample);
    log_decoder_destroy(decoder);
    bytes_release(&plain);
    sample_release(&sample);
}

/* With the index, without it, and recompressed. */
TEST_EACH(seeking_finds_the_last_keyframe_at_or_before_a_tick, 3) {
    struct sample sample;
    struct log_reader *reader = NULL;
    struct error error;
    sample_walk(&sample, index == 2 ? 20000 : 300);
    struct bytes plain = sample_compress(bytes_span(&sample.content));
    struct span log = index == 2 ? bytes_span(&plain)
                                 : (struct span){sample.log.data, sample.log.size - (size_t)index};
    REQUIRE_OK(sample_open(log, &reader, &error), error);
    for (int64_t tick = index == 2 ? 19999 : 299; tick >= 0; tick = tick * 3 / 4 - 1) {
        int64_t found = 0;
        struct log_batch batch;
        REQUIRE_OK(log_reader_seek(reader, tick, &found, &error), error);
        ck_assert_int_eq(found, (tick + 1) / 10 * 10 - 1);
        REQUIRE_OK(log_reader_next(reader, &batch, &error), error);
        ck_assert_int_eq(batch.mark.tick, found < 0 ? 0 : found);
        ck_assert_uint_eq(batch.records.items[0].kind, found < 0 ? RECORD_OP : RECORD_KEYFRAME);
    }
    log_reader_destroy(reader);
    bytes_release(&plain);
    sample_release(&sample);
}

TEST(a_recompressed_log_reads_with_a_uid_of_its_own) {
    char uids[3][33];
    for (int i = 0; i < 3; i++) {
        struct sample sample;
        struct log_reader *reader = NULL;
        struct error error;
        sample_walk(&sample, 30 + i / 2);
        struct bytes plain = sample_compress(bytes_span(&sample.content));
        REQUIRE_OK(sample_open(bytes_span(&plain), &reader, &error), error);
        ck_assert_uint_eq(strspn(log_reader_preamble(reader)->about.uid, "0123456789abcdef"), 32);
        memcpy(uids[i], log_reader_preamble(reader)->about.uid, sizeof uids[i]);
        require_reads_as(reader, &sample);
        log_reader_destroy(reader);
        bytes_release(&plain);
        sample_release(&sample);
    }
    ck_assert_str_eq(uids[0], uids[1]);
    ck_assert_str_ne(uids[0], uids[2]);
}

static enum status keep_level(void *level, const struct log_frame *frame, struct error *error) {
    REQUIRE(frame->bytes.size < LOG_FRAME_CONTENT_LIMIT + 8192, "a frame is too large");
    return frame->level ? log_memory_sink(level).write(level, frame, error) : STATUS_OK;
}

TEST(a_large_level_has_the_same_frames_in_every_session) {
    struct bytes level = {0};
    struct random random = {0};
    while (level.size < 5 << 19)
        bytes_append(&level, &(uint64_t){random_next(&random)}, 8);
    struct sample sample;
    struct log_reader *reader = NULL;
    struct error error;
    sample_begin(&sample, SAMPLE_HEADER, NULL, bytes_span(&level));
    struct bytes frames[2] = {{0}};
    for (int i = 0; i < 2; i++) {
        struct log_writer *writer = NULL;
        struct log_about about = {.uid = SAMPLE_UID, .label = i ? "other" : NULL};
        REQUIRE_OK(log_writer_create(&about, bytes_span(&sample.content),
                                     (struct log_sink){keep_level, &frames[i]}, &writer, &error),
                   error);
        log_writer_destroy(writer);
    }
    ck_assert(frames[0].size > level.size);
    ck_assert(span_equal(bytes_span(&frames[0]), bytes_span(&frames[1])));
    sample_end(&sample, 0);
    REQUIRE_OK(sample_open(bytes_span(&sample.log), &reader, &error), error);
    ck_assert(span_equal(log_reader_preamble(reader)->level, bytes_span(&level)));
    require_reads_as(reader, &sample);
    log_reader_destroy(reader);
    sample_release(&sample);
    bytes_release(&frames[0]);
    bytes_release(&frames[1]);
    bytes_release(&level);
}

static enum status write_text(struct log_file *file, const char *text, struct error *error) {
    struct log_frame frame = {.bytes = {(const uint8_t *)text, strlen(text)}};
    return log_file_sink(file).write(file, &frame, error);
}

TEST(a_file_is_untouched_until_the_first_frame) {
    struct log_file *file = NULL;
    struct error error;
    const char *path = scratch_write("old.trp", "precious");
    REQUIRE_OK(log_file_open(path, &file, &error), error);
    REQUIRE_OK(log_file_close(file, &error), error);
    ck_assert_str_eq(scratch_read(path), "precious");
    REQUIRE_OK(log_file_open(scratch_path("new.trp"), &file, &error), error);
    REQUIRE_OK(log_file_close(file, &error), error);
    ck_assert(!scratch_exists("new.trp"));
    REQUIRE_OK(log_file_open(path, &file, &error), error);
    REQUIRE_OK(write_text(file, "new", &error), error);
    REQUIRE_OK(log_file_sync(file, &error), error);
    REQUIRE_OK(log_file_close(file, &error), error);
    ck_assert_str_eq(scratch_read(path), "new");
}

TEST(a_failing_write_names_the_file_and_the_cause) {
    struct log_file *file = NULL;
    struct error error;
    ck_assert_int_eq(log_file_open(scratch_path("no/a.trp"), &file, &error), STATUS_IO);
    REQUIRE_CONTAINS(error.message, "no/a.trp: No such file");
    REQUIRE_OK(log_file_open("/dev/full", &file, &error), error);
    ck_assert_int_eq(write_text(file, "frame", &error), STATUS_IO);
    ck_assert_str_eq(error.message, "cannot write /dev/full: No space left on device");
    REQUIRE_OK(log_file_close(file, &error), error);
}
