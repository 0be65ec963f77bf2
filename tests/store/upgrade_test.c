/* A database of the first release, in this one. */
#include "store/tape.h"

#include <fcntl.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define COLUMNS                                                                                    \
    "SELECT t.name, c.name, c.type, c.[notnull], c.dflt_value, c.pk FROM pragma_table_list t, "    \
    "pragma_table_info(t.name) c WHERE t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid"

static void copy_released(const char *name) {
    struct span database = scratch_read_bytes(source_path("replays/sessions.db"));
    scratch_write_bytes(name, database.data, database.size);
    REQUIRE_ROWS(name, "PRAGMA user_version", "1");
}

TEST(an_upgraded_database_has_the_columns_of_a_new_one) {
    copy_released("old.db");
    tape_record("new.db", 1, 1);
    REQUIRE_EXIT(TROUPE("list", "--db", "old.db"), 0);
    REQUIRE_ROWS("old.db", "PRAGMA user_version", "2");
    REQUIRE_ROWS("old.db", COLUMNS, ask("new.db", COLUMNS));
    const char *indexes = "SELECT name, (SELECT stat FROM sqlite_stat1 WHERE idx = name) "
                          "FROM sqlite_schema WHERE type = 'index' ORDER BY 1";
    REQUIRE_ROWS("old.db", indexes, ask("new.db", indexes));
    tape_record("old.db", 1, 1);
    REQUIRE_ROWS("old.db", "SELECT session, traceback FROM sessions", "1|NULL; 2|NULL; 3|NULL");
    REQUIRE_ROWS("old.db", "SELECT first_tick FROM sessions", "0; 0; 0");
}

TEST(a_users_own_things_and_every_row_survive) {
    static const char *const additions[] = {
        "CREATE TABLE notes (session, note)",
        "CREATE INDEX by_label ON sessions (label)",
        "CREATE VIEW long AS SELECT session FROM sessions WHERE ticks > 0",
        "CREATE VIEW broken AS SELECT * FROM gone",
        ("CREATE TRIGGER noted AFTER INSERT ON sessions "
         "BEGIN INSERT INTO notes VALUES (new.session, 'new'); END"),
    };
    const char *own = "SELECT sql FROM sqlite_schema "
                      "WHERE name IN ('notes', 'by_label', 'long', 'broken', 'noted')";
    const char *rows =
        "SELECT total(op * sim_ms), (SELECT total(asked_ms) FROM interactions) FROM ops";
    copy_released("a.db");
    for (size_t i = 0; i < COUNT_OF(additions); i++)
        ask("a.db", additions[i]);
    const char *own_before = ask("a.db", own);
    const char *rows_before = ask("a.db", rows);
    REQUIRE_EXIT(TROUPE("list", "--db", "a.db"), 0);
    REQUIRE_ROWS("a.db", "PRAGMA user_version", "2");
    REQUIRE_ROWS("a.db", own, own_before);
    REQUIRE_ROWS("a.db", rows, rows_before);
    tape_record("a.db", 1, 1);
    REQUIRE_ROWS("a.db", "SELECT * FROM notes JOIN long USING (session)", "3|new");
    REQUIRE_ROWS("a.db", "PRAGMA integrity_check", "ok");
    REQUIRE_CONTAINS(TROUPE("sql", "SELECT note FROM notes", "--session", "3", "--db", "a.db").out,
                     "new");
}

TEST(a_users_table_keeps_a_name_that_the_release_wants) {
    copy_released("a.db");
    ask("a.db", "CREATE TABLE Cancellations AS SELECT 1 AS session, 'mine' AS note");
    struct process delete = TROUPE("delete", "1", "--db", "a.db");
    REQUIRE_EXIT(delete, STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(delete.err, "needs the name cancellations");
    struct process sql =
        TROUPE("sql", "SELECT note FROM main.cancellations", "--session", "1", "--db", "a.db");
    REQUIRE_CONTAINS(sql.out, "mine");
    ask("a.db", "ALTER TABLE cancellations RENAME TO my_cancellations");
    REQUIRE_EXIT(TROUPE("delete", "1", "--db", "a.db"), 0);
}

TEST(several_processes_may_meet_it_at_once) {
    copy_released("a.db");
    struct process all =
        program_shell("for i in 1 2 3; do\n"
                      "troupe sql 'SELECT traceback FROM sessions' --db a.db & jobs=\"$jobs $!\"\n"
                      "troupe delete --keep 9 --db a.db & jobs=\"$jobs $!\"\n"
                      "done; for job in $jobs; do wait $job; done");
    REQUIRE_EXIT(all, 0);
    REQUIRE_ROWS("a.db", "PRAGMA user_version", "2");
}

static long statements_left;

static int die_in_time(unsigned event, void *context, void *statement, void *text) {
    (void)event, (void)context, (void)statement;
    if ((strstr(text, "ALTER") || strstr(text, "CREATE") || strstr(text, "user_version =")) &&
        !--statements_left)
        (void)raise(SIGKILL);
    return 0;
}

static int watch(sqlite3 *db, char **message, const void *api) {
    (void)message, (void)api;
    return sqlite3_trace_v2(db, SQLITE_TRACE_STMT, die_in_time, NULL);
}

static int upgrade_and_die(const char *const *arguments) {
    struct store *store = NULL;
    struct error error;
    sqlite3_auto_extension((void (*)(void))watch);
    enum status status = store_open(arguments[0], STORE_WRITE, &store, &error);
    store_close(store);
    return (int)status;
}

TEST(a_kill_at_any_statement_leaves_the_old_version_whole) {
    copy_released("a.db");
    const char *before = ask("a.db", COLUMNS);
    long kills = 0;
    for (;; kills++) {
        statements_left = kills + 1;
        struct process child =
            program_wait(program_fork(upgrade_and_die, (const char *const[]){"a.db", NULL}));
        if (child.status != 128 + SIGKILL)
            break;
        REQUIRE_ROWS("a.db", "PRAGMA user_version", "1");
        ck_assert(!strcmp(ask("a.db", COLUMNS), before));
    }
    ck_assert_int_gt(kills, 10);
    REQUIRE_ROWS("a.db", "PRAGMA user_version", "2");
}

/* Holds the lock that a released troupe holds while it records. */
static int pretend_to_record(void) {
    ask("a.db", "UPDATE sessions SET status = 'running' WHERE session = 2");
    int lock = open(scratch_write("a.db-live-2", ""), O_RDONLY | O_CLOEXEC);
    ck_assert(lock >= 0 && !flock(lock, LOCK_EX));
    return lock;
}

TEST(it_waits_for_an_older_release_to_stop_recording) {
    copy_released("a.db");
    int lock = pretend_to_record();
    struct process delete = TROUPE("delete", "1", "--db", "a.db");
    REQUIRE_EXIT(delete, STATUS_IO);
    REQUIRE_CONTAINS(delete.err, "an older release of troupe is recording session 2");
    REQUIRE_ROWS("a.db", "PRAGMA user_version", "1");
    close(lock);
    REQUIRE_EXIT(TROUPE("delete", "1", "--db", "a.db"), 0);
}

static const char *const readings[] = {
    "list --json",
    "sql 'SELECT * FROM interactions LEFT JOIN cancellations USING (session, interaction)'",
    "sql 'SELECT traceback, (SELECT count(*) FROM failed_steps) FROM sessions' --session 1",
    "why 1",
    "log 1",
    "trace 1 -o -",
    "view 1",
    "export 1 - | cksum",
};

TEST_EACH(one_that_is_not_upgraded_answers_as_one_that_is, COUNT_OF(readings)) {
    copy_released("a.db");
    int lock = pretend_to_record();
    const char *command = scratch_printf("troupe %s", readings[index]);
    REQUIRE_EXIT(program_shell("ln -s a.db troupe.db"), 0);
    struct process old = program_shell(command);
    REQUIRE_EXIT(old, 0);
    REQUIRE_ROWS("a.db", "PRAGMA user_version", "1");
    ask("a.db", "UPDATE sessions SET status = 'complete'");
    REQUIRE_EXIT(TROUPE("list"), 0);
    REQUIRE_ROWS("a.db",
                 "UPDATE sessions SET status = 'running' WHERE session = 2 RETURNING traceback",
                 "NULL");
    ck_assert(!strcmp(program_shell(command).out, old.out));
    close(lock);
}

static int count_as_a_user(const char *const *arguments) {
    struct store *store = NULL;
    struct error error;
    if ((!geteuid() && setuid(65534)) || store_open(arguments[0], STORE_READ, &store, &error))
        return 99;
    int result = sqlite3_exec(store_connection(store),
                              "SELECT traceback FROM sessions, failed_steps", NULL, NULL, NULL);
    store_close(store);
    return result;
}

TEST(reading_without_permission_and_importing_leave_it_as_it_is) {
    copy_released("a.db");
    struct span before = scratch_read_bytes("a.db");
    REQUIRE_EXIT(TROUPE("import", "a.db", "--db", "new.db"), 0);
    ck_assert(!chmod(scratch_folder(), 0755) && !chmod(scratch_path("a.db"), 0444));
    REQUIRE_EXIT(program_wait(program_fork(count_as_a_user, (const char *const[]){"a.db", NULL})),
                 0);
    ck_assert(span_equal(before, scratch_read_bytes("a.db")));
}
