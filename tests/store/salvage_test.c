/* Importing a database that is cut, damaged or in use. */
#include "base/random.h"
#include "store/tape.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

enum { PAGE = 8192, SESSIONS = 3 };

#define SUMMARY "SELECT uid, status, ticks, hash, ops FROM sessions"

/* A tick that does not compress. */
static void put_noise(struct tape *tape) {
    static char noise[30000];
    struct random random = {.key = 2};
    for (size_t i = 0; i + 1 < sizeof noise; i++)
        noise[i] = (char)random_between(&random, '!', '~');
    TAPE_PUT(tape, RECORD_DUMP, dump, .reason = noise);
    tape_mark(tape, tape->ticks);
}

/* The logs need overflow pages, and so does the level that they share. */
static struct span make_database(void) {
    for (int number = 1; number <= SESSIONS; number++) {
        struct tape tape = {.level_size = 20000};
        struct error error;
        tape_begin(&tape, "good.db", number);
        for (int i = 0; i < 6; i++) {
            tape_walk(&tape, i == 2 ? 200 : 20);
            if (i == 2)
                put_noise(&tape);
            REQUIRE_OK(tape_commit(&tape, &error), error);
        }
        tape_finish(&tape, NULL);
        tape_close(&tape);
    }
    ask("good.db", "INSERT INTO divergences VALUES (1, 3, 'cup', 'at', '1', '2')");
    return scratch_read_bytes("good.db");
}

static struct process import_damaged(const uint8_t *data, size_t size) {
    scratch_write_bytes("bad.db", data, size);
    (void)unlink(scratch_path("new.db"));
    struct process import = TROUPE("import", "bad.db", "--db", "new.db");
    REQUIRE_EXIT(import, STATUS_DAMAGED);
    REQUIRE_CONTAINS(import.err, "bad.db is damaged or cut short");
    ck_assert(span_equal(scratch_read_bytes("bad.db"), (struct span){data, size}));
    return import;
}

/* With that page zeroed, or full of noise. */
static struct process import_without_page(struct span good, const char *page, bool noise) {
    struct bytes bad = {0};
    struct random random = {.key = 1};
    bytes_append(&bad, good.data, good.size);
    uint8_t *start = bad.data + (strtoul(page, NULL, 10) - 1) * PAGE;
    for (size_t i = 0; i < PAGE; i++)
        start[i] = noise ? (uint8_t)random_next(&random) : 0;
    start[0] = noise ? 13 : 0; /* a leaf, to all appearances */
    struct process import = import_damaged(bad.data, bad.size);
    bytes_release(&bad);
    return import;
}

/* SQLite's own account of where things are. */
static const char *page_of(const char *condition) {
    if (!sqlite3_compileoption_used("ENABLE_DBSTAT_VTAB"))
        SKIP("this SQLite has no dbstat");
    const char *page =
        ask("good.db", scratch_printf("SELECT max(pageno) FROM dbstat WHERE %s", condition));
    ck_assert_str_ne(page, "NULL");
    return page;
}

static const char *const pages_without_recordings[] = {
    "pageno = 1",
    "name = 'sqlite_schema'",
    "name = 'sessions'",
    "name = 'log_frames' AND pagetype = 'internal'",
    "name = 'log_frames_key'",
    "name = 'sqlite_autoindex_levels_1'",
    "name = 'ops'",
};

TEST_EACH(a_page_that_holds_no_recording_costs_no_session, 2 * COUNT_OF(pages_without_recordings)) {
    struct span good = make_database();
    struct process import =
        import_without_page(good, page_of(pages_without_recordings[index / 2]), index % 2);
    REQUIRE_CONTAINS(import.err, "3 sessions came through whole, and 0 in part");
    REQUIRE_ROWS("new.db", SUMMARY, ask("good.db", SUMMARY));
    ck_assert(
        !strcmp(ask("new.db", "SELECT * FROM routes"), ask("good.db", "SELECT * FROM routes")));
    if (index / 2 > 1)
        REQUIRE_ROWS("new.db", "SELECT * FROM divergences", "1|3|cup|at|1|2");
}

TEST(a_lost_piece_of_one_log_costs_only_the_rest_of_that_session) {
    struct span good = make_database();
    struct process import =
        import_without_page(good, page_of("name = 'log_frames' AND path LIKE '%+000000'"), false);
    REQUIRE_CONTAINS(import.err, "2 sessions came through whole, and 1 in part");
    REQUIRE_ROWS("new.db", "SELECT status, ticks >= 40 FROM sessions",
                 "complete|1; complete|1; interrupted|1");
    REQUIRE_EXIT(TROUPE("import", "good.db", "--db", "new.db"), 0);
    REQUIRE_ROWS("new.db", SUMMARY, ask("good.db", SUMMARY));
}

TEST(a_cut_keeps_every_session_that_was_stored_before_it) {
    struct span good = make_database();
    size_t needed = PAGE * strtoul(page_of("name = 'log_frames'"), NULL, 10);
    ck_assert_uint_lt(needed, good.size);
    const size_t sizes[] = {good.size - 1, needed + 100, needed};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        import_damaged(good.data, sizes[i]);
        REQUIRE_ROWS("new.db", SUMMARY, ask("good.db", SUMMARY));
    }
    import_damaged(good.data, needed - 1 - PAGE);
    REQUIRE_ROWS("new.db", "SELECT count(*) FROM sessions WHERE status = 'complete'", "2");
    REQUIRE_CONTAINS(import_damaged(good.data, 3000).err, "0 sessions came through whole");
}

TEST(what_is_only_in_the_write_ahead_log_is_saved_too) {
    tape_record("a.db", 1, 5);
    struct tape tape = {.level_size = 100};
    tape_begin(&tape, "a.db", 2);
    tape_walk(&tape, 300);
    tape_finish(&tape, NULL);
    REQUIRE_EXIT(program_shell("cp a.db-wal bad.db-wal; head -c 20000 a.db >bad.db"), 0);
    tape_close(&tape);
    REQUIRE_EXIT(TROUPE("import", "bad.db", "--db", "new.db"), STATUS_DAMAGED);
    REQUIRE_ROWS("new.db", "SELECT ticks FROM sessions WHERE uid LIKE '%2' AND status = 'complete'",
                 "300");
    ck_assert_uint_eq(scratch_read_bytes("bad.db").size, 20000);
}

TEST(a_running_session_is_copied_and_later_extended) {
    struct tape tape = {0};
    struct error error;
    tape_begin(&tape, "a.db", 1);
    for (int ticks = 10; ticks <= 20; ticks += 10) {
        tape_walk(&tape, 10);
        REQUIRE_OK(tape_commit(&tape, &error), error);
        struct process import = TROUPE("import", "a.db", "--db", "copy.db");
        REQUIRE_EXIT(import, 0);
        REQUIRE_CONTAINS(import.out, ticks == 10 ? "added" : "extended");
        REQUIRE_CONTAINS(import.err, scratch_printf("still running: the copy has %d ticks", ticks));
        ck_assert(!strstr(import.err, "damaged"));
    }
    tape_finish(&tape, NULL);
    tape_close(&tape);
    struct process import = TROUPE("import", "a.db", "--db", "copy.db");
    REQUIRE_EXIT(import, 0);
    ck_assert_str_eq(import.err, "");
    ck_assert(!strcmp(ask_everything("copy.db"), ask_everything("a.db")));
}

TEST(a_crashed_session_is_copied_with_its_recovery_log_and_the_source_is_left_alone) {
    struct tape tape = {0};
    struct error error;
    tape_begin(&tape, "a.db", 1);
    tape_walk(&tape, 10);
    REQUIRE_OK(tape_commit(&tape, &error), error);
    tape_walk(&tape, 5);
    REQUIRE_OK(log_writer_flush(tape.log_writer, &error), error);
    struct span log = tape_close(&tape);
    const char *recovery_log = scratch_printf("a.db-live-%032d.log", 1);
    scratch_write_bytes(recovery_log, log.data, log.size);
    struct span before = scratch_read_bytes("a.db");
    struct process import = TROUPE("import", "a.db", "--db", "copy.db");
    REQUIRE_EXIT(import, STATUS_DAMAGED);
    REQUIRE_CONTAINS(import.err, "session 1 of a.db was interrupted, so it has no end; 15 ticks");
    ck_assert(span_equal(before, scratch_read_bytes("a.db")) && scratch_exists(recovery_log));
}
