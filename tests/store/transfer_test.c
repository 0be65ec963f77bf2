/* export, import and delete. */
#include "store/tape.h"

#include <zstd.h>

#define DB "troupe.db"

static void save(const char *name, struct span log, size_t size) {
    scratch_write_bytes(name, log.data, size);
}

#define REQUIRE_RUN(expected, ...)                                                                 \
    do {                                                                                           \
        struct process program = TROUPE(__VA_ARGS__);                                              \
        REQUIRE_EXIT(program, expected);                                                           \
    } while (0)

static const size_t level_sizes[] = {0, 2500000};

TEST_EACH(importing_gives_the_rows_of_running_and_exporting_the_log, COUNT_OF(level_sizes)) {
    struct tape tape = {.label = "nightly", .level_size = level_sizes[index]};
    struct error error;
    tape_begin(&tape, "live.db", 1);
    for (int i = 0; i < 6; i++) {
        tape_walk(&tape, 17);
        REQUIRE_OK(tape_commit(&tape, &error), error);
    }
    tape_finish(&tape, NULL);
    struct span log = tape_close(&tape);
    REQUIRE_RUN(0, "export", "last", "a.troupe", "--db", "live.db");
    ck_assert(span_equal(scratch_read_bytes("a.troupe"), log));
    REQUIRE_RUN(0, "import", "a.troupe");
    ck_assert(!strcmp(ask_everything(DB), ask_everything("live.db")));
    struct process again = TROUPE("import", "a.troupe", "live.db", DB, "troupe.db-shm");
    REQUIRE_EXIT(again, 0);
    REQUIRE_CONTAINS(again.out, "already there");
    ck_assert(!strcmp(ask_everything(DB), ask_everything("live.db")));
}

TEST_EACH(a_damaged_log_is_kept_as_far_as_it_goes_and_a_good_copy_completes_it, 12) {
    struct span log = tape_record("live.db", 1, 150);
    size_t at = log.size - 1 - (size_t)(index / 2) * (log.size / 9);
    struct bytes damaged = {0};
    bytes_append(&damaged, log.data, log.size);
    damaged.data[at] ^= 0x10;
    save("bad.troupe", bytes_span(&damaged), index % 2 ? log.size : at);
    bytes_release(&damaged);
    save("good.troupe", log, log.size);

    REQUIRE_RUN(STATUS_DAMAGED, "import", "bad.troupe");
    REQUIRE_ROWS(DB, "SELECT status, ticks > 0, ticks = (SELECT count(*) FROM ops) FROM sessions",
                 "interrupted|1|1");
    REQUIRE_RUN(STATUS_DAMAGED, "export", "1", "part.troupe");
    struct span part = scratch_read_bytes("part.troupe");
    ck_assert(part.size <= at && span_equal(part, (struct span){log.data, part.size}));

    REQUIRE_CONTAINS(TROUPE("import", "good.troupe").out, "extended");
    REQUIRE_RUN(STATUS_DAMAGED, "import", "bad.troupe");
    ck_assert(!strcmp(ask_everything(DB), ask_everything("live.db")));
}

TEST(a_log_that_was_compressed_again_imports) {
    struct span log = tape_record("live.db", 1, 50);
    static uint8_t content[1 << 16];
    static uint8_t packed[1 << 16];
    size_t size = ZSTD_decompress(content, sizeof content, log.data, log.size);
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    scratch_write_bytes("a.zst", packed,
                        ZSTD_compress2(zstd, packed, sizeof packed, content, size));
    ZSTD_freeCCtx(zstd);
    REQUIRE_RUN(0, "import", "a.zst", "a.zst");
    REQUIRE_ROWS(DB, "SELECT * FROM ops", ask("live.db", "SELECT * FROM ops"));
    REQUIRE_ROWS(DB, "SELECT status FROM sessions", "complete");
}

TEST(another_recording_with_the_same_uid_is_refused) {
    tape_record(DB, 1, 30);
    const char *before = ask_everything(DB);
    struct span other = tape_record(NULL, 1, 60);
    save("other.troupe", other, other.size);
    struct process import = TROUPE("import", "other.troupe");
    REQUIRE_EXIT(import, STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(import.err, "same uid");
    ck_assert(!strcmp(ask_everything(DB), before));
}

TEST(one_bad_file_does_not_stop_the_rest) {
    tape_record("theirs.db", 1, 5);
    tape_record("theirs.db", 2, 6);
    ask("theirs.db", "INSERT INTO divergences VALUES (2, 3, 'cup', 'at', '1', '2')");
    scratch_write("notes.txt", "not a log\n");
    REQUIRE_RUN(STATUS_BAD_INPUT, "import", "notes.txt");
    ck_assert(!scratch_exists(DB));
    tape_record(DB, 3, 7);
    struct process import = TROUPE("import", "missing", "notes.txt", "theirs.db", "theirs.db");
    REQUIRE_EXIT(import, STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(import.err, "missing");
    REQUIRE_CONTAINS(import.err, "notes.txt");
    REQUIRE_ROWS(DB, "SELECT session, ticks FROM sessions", "1|7; 2|5; 3|6");
    REQUIRE_ROWS(DB, "SELECT * FROM divergences", "3|3|cup|at|1|2");
}

TEST(export_never_replaces_a_database) {
    tape_record(DB, 1, 5);
    tape_record("other.db", 2, 5);
    REQUIRE_RUN(STATUS_BAD_INPUT, "export", "1", DB);
    REQUIRE_RUN(STATUS_BAD_INPUT, "export", "1", "other.db");
    REQUIRE_RUN(STATUS_BAD_INPUT, "export", "2", "a.troupe");
    ck_assert(!scratch_exists("a.troupe"));
    REQUIRE_ROWS("other.db", "SELECT count(*) FROM ops", "5");
}

static void record_on(const char *date, int number, size_t level_size) {
    struct tape tape = {.started_at = date, .level_size = level_size};
    tape_begin(&tape, DB, number);
    tape_walk(&tape, 20);
    tape_finish(&tape, NULL);
    tape_close(&tape);
}

TEST(deleting_leaves_no_row_and_gives_the_space_back) {
    record_on(NULL, 1, 0);
    const char *before = ask_everything(DB);
    size_t size = scratch_read_bytes(DB).size;
    record_on(NULL, 2, 900000);
    REQUIRE_RUN(STATUS_BAD_INPUT, "delete", "2", "3");
    REQUIRE_RUN(0, "delete", "2", "--dry-run");
    REQUIRE_RUN(0, "delete", "2", "last");
    ck_assert_uint_lt(scratch_read_bytes(DB).size, size + 40000);
    record_on(NULL, 3, 0);
    REQUIRE_ROWS(DB, "SELECT session FROM sessions ORDER BY 1", "1; 3");
    REQUIRE_RUN(0, "delete", "3");
    ask(DB, "UPDATE sqlite_sequence SET seq = 1");
    ck_assert(!strcmp(ask_everything(DB), before));
}

TEST(old_sessions_are_chosen_by_when_they_started) {
    record_on("2025-03-04T00:00:00Z", 1, 0);
    record_on("2025-03-01T23:59:59Z", 2, 0);
    record_on("2025-03-02T00:00:00Z", 3, 0);
    record_on("2025-03-03T00:00:00Z", 4, 0);
    REQUIRE_RUN(STATUS_BAD_INPUT, "delete");
    REQUIRE_RUN(STATUS_BAD_INPUT, "delete", "1", "--keep", "1");
    REQUIRE_RUN(STATUS_BAD_INPUT, "delete", "--before", "20250303");
    REQUIRE_RUN(STATUS_BAD_INPUT, "delete", "--before", "2025-02-30");
    REQUIRE_RUN(0, "delete", "--before", "2025-03-02");
    REQUIRE_ROWS(DB, "SELECT session FROM sessions ORDER BY 1", "1; 3; 4");
    REQUIRE_RUN(0, "delete", "--keep", "1");
    REQUIRE_ROWS(DB, "SELECT session FROM sessions", "1");
}
