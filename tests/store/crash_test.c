/* Writers that die, fail, or work side by side. */
#include "store/tape.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#define DB "troupe.db"

static const char *const no_arguments[] = {NULL};

/* tape_walk gives one operation a tick, and tape_mark a hash that follows from the tick. */
static void require_whole_ticks(void) {
    REQUIRE_ROWS(DB, "PRAGMA integrity_check", "ok");
    REQUIRE_ROWS(DB,
                 "SELECT session FROM sessions s WHERE ops <> ticks "
                 "OR ticks <> (SELECT count(*) FROM routes WHERE session = s.session) "
                 "OR hash <> printf('%016x', iif(status = 'complete', 0xe0d, 0xfff + ticks))",
                 "");
}

static int64_t count_stored_ticks(int64_t session) {
    struct store *store = NULL;
    struct log_reader *reader = NULL;
    struct log_batch batch;
    struct error error;
    int64_t ticks = 0;
    REQUIRE_OK(store_open(scratch_path(DB), STORE_READ, &store, &error), error);
    REQUIRE_OK(store_open_log(store, session, &reader, &error), error);
    while (!log_reader_next(reader, &batch, &error) && !batch.end)
        ticks = batch.mark.tick + 1;
    log_reader_destroy(reader);
    store_close(store);
    return ticks;
}

static int record_until_killed(const char *const *arguments) {
    (void)arguments;
    struct tape tape = {0};
    struct error error;
    tape_begin(&tape, DB, 1);
    for (;;) {
        tape_walk(&tape, 20);
        if (tape_commit(&tape, &error))
            return 1;
        if (tape.ticks == 20 && (puts("recording") < 0 || fflush(stdout)))
            return 1;
    }
}

TEST_EACH(a_killed_writers_session_is_interrupted_and_a_live_ones_is_not, 4) {
    struct process writer = program_fork(record_until_killed, no_arguments);
    program_await_output(&writer, "recording");
    REQUIRE_CONTAINS(TROUPE("list").out, "running");
    ck_assert_int_eq(TROUPE("delete", "1").status, STATUS_BAD_INPUT);
    nanosleep(&(struct timespec){.tv_nsec = index * 3700000L}, NULL);
    kill(writer.pid, SIGKILL);
    ck_assert_int_eq(program_wait(writer).status, 128 + SIGKILL);
    REQUIRE_CONTAINS(TROUPE("list").out, "interrupted");
    require_whole_ticks();
    REQUIRE_ROWS(DB, "SELECT status, ticks FROM sessions",
                 scratch_printf("interrupted|%d", (int)count_stored_ticks(1)));
    ck_assert(!scratch_exists(DB "-live-1"));
}

TEST(a_second_store_in_the_same_process_leaves_a_live_session_alone) {
    struct tape tape = {0};
    struct error error;
    tape_begin(&tape, DB, 1);
    tape_walk(&tape, 5);
    REQUIRE_OK(tape_commit(&tape, &error), error);
    tape_record(DB, 2, 1);
    REQUIRE_CONTAINS(TROUPE("list").out, "running");
    tape_walk(&tape, 2);
    REQUIRE_OK(log_writer_flush(tape.log_writer, &error), error);
    tape_close(&tape);
    REQUIRE_ROWS(DB, "SELECT status, ticks FROM sessions", "interrupted|5; complete|1");
}

static int record_in_steps(const char *const *arguments) {
    struct tape tape = {.level_size = 5000};
    struct error error;
    tape_begin(&tape, DB, (int)strtol(arguments[0], NULL, 10));
    for (int i = 0; i < 10; i++) {
        tape_walk(&tape, 10);
        REQUIRE_OK(tape_commit(&tape, &error), error);
    }
    tape_finish(&tape, NULL);
    store_writer_destroy(tape.writer);
    store_close(tape.store);
    return 0;
}

/* All have started before any is waited for. */
static void run_writers(int count) {
    struct process writer =
        program_fork(record_in_steps, (const char *const[]){scratch_printf("%d", count), NULL});
    if (count > 1)
        run_writers(count - 1);
    writer = program_wait(writer);
    REQUIRE_EXIT(writer, 0);
}

TEST_EACH(eight_processes_create_and_write_one_database, 3) {
    run_writers(8);
    REQUIRE_ROWS(DB, "SELECT status, ticks, count(*), max(session) FROM sessions GROUP BY 1, 2",
                 "complete|100|8|8");
    REQUIRE_ROWS(DB, "SELECT count(*) FROM levels", "1");
    require_whole_ticks();
}

static int record_until_full(const char *const *arguments) {
    rlim_t limit = (rlim_t)strtol(arguments[0], NULL, 10);
    struct tape tape = {0};
    struct error error;
    if (signal(SIGXFSZ, SIG_IGN) == SIG_ERR ||
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit}))
        return 99;
    tape_begin(&tape, DB, 2);
    do
        tape_walk(&tape, 50);
    while (!tape_commit(&tape, &error));
    if (store_writer_commit(tape.writer, &error) != STATUS_IO || puts(error.message) < 0 ||
        fflush(stdout))
        return 98;
    store_writer_destroy(tape.writer);
    store_close(tape.store);
    return (int)error.status;
}

static const char *const size_limits[] = {"40000", "300000", "700001"};

TEST_EACH(a_failing_write_harms_nothing_stored, COUNT_OF(size_limits)) {
    tape_record(DB, 1, 40);
    const char *before = ask(DB, "SELECT * FROM ops");
    struct process writer = program_wait(
        program_fork(record_until_full, (const char *const[]){size_limits[index], NULL}));
    REQUIRE_EXIT(writer, STATUS_IO);
    REQUIRE_CONTAINS(writer.out, "troupe.db: File too large");
    tape_record(DB, 3, 40);
    require_whole_ticks();
    REQUIRE_ROWS(DB, "SELECT * FROM ops WHERE session = 1", before);
    REQUIRE_ROWS(DB, "SELECT group_concat(status) FROM sessions",
                 index ? "complete,interrupted,complete" : "complete,complete");
}
