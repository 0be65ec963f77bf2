/* What is and is not a database, and the schema's promises. */
#include "store/tape.h"

#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *table, *columns;
} contract[] = {
    {"sessions", "uid, label, scenario, content_hash, seed, version, started_at, ticks, hash, "
                 "status, error"},
    {"inputs", "tick, origin, kind, command"},
    {"interactions", "interaction, name, actor, asked_ms, start_ms, end_ms, outcome, failed_step"},
    {"ops", "op, tick, kind, actor, interaction, cause, sim_ms, start_ms, end_ms, lag_ms, "
            "withdrawn, detail"},
    {"op_channels", "op, object, mask"},
    {"op_entities", "op, entity"},
    {"clips", "op, actor, part, clip, start_ms, end_ms, outcome"},
    {"routes", "op, actor, length_m, points"},
    {"hearing", "tick, sound, source, listener, heard, direct_m, path_m"},
    {"sounds", "at_ms, actor, kind, sound, params"},
    {"drift", "op, actor, at_ms, lag_ms"},
    {"drift_episodes",
     "actor, start_ms, end_ms, peak_ms, cause, blocked_on, recovered_by, persistent"},
    {"divergences", "tick, entity, field, recorded, replayed"},
    {"desyncs", "kind, at_ms, entity, summary"},
    {"queue_dumps", "dump, at_ms, reason"},
    {"queue_entries", "dump, position, op, kind, channels, blocked_by"},
};

static enum status try_open(const char *name, enum store_mode mode) {
    struct store *store = NULL;
    struct error error;
    enum status status = store_open(scratch_path(name), mode, &store, &error);
    store_close(store);
    return status;
}

TEST(the_schema_has_every_promised_column) {
    scratch_write("a.db", "");
    ck_assert_int_eq(try_open("a.db", STORE_WRITE), STATUS_OK);
    for (size_t i = 0; i < COUNT_OF(contract); i++) {
        const char *sql =
            scratch_printf("SELECT session, %s FROM %s", contract[i].columns, contract[i].table);
        REQUIRE_ROWS("a.db", sql, "");
    }
    REQUIRE_ROWS("a.db", "SELECT * FROM pragma_journal_mode, pragma_user_version", "wal|2");
    REQUIRE_ROWS("a.db",
                 "SELECT name FROM pragma_table_list WHERE type = 'table' AND NOT strict "
                 "AND name NOT LIKE 'sqlite%'",
                 "");
}

TEST(the_manual_has_every_column) {
    ck_assert_int_eq(try_open("a.db", STORE_CREATE), STATUS_OK);
    const char *manual = scratch_read(source_path("docs/sql.md"));
    const char *pair = ask("a.db", "SELECT t.name, c.name FROM pragma_table_list t, "
                                   "pragma_table_info(t.name) c "
                                   "WHERE t.name NOT LIKE 'sqlite%' AND c.name <> 'session'");
    for (; *pair; pair += strcspn(pair, ";"), pair += strspn(pair, "; ")) {
        const char *column = strchr(pair, '|') + 1;
        const char *heading = scratch_printf("### `%.*s`", (int)(column - 1 - pair), pair);
        REQUIRE_CONTAINS(manual, heading);
        const char *section = strstr(manual, heading);
        const char *name = scratch_printf("`%.*s`", (int)strcspn(column, ";"), column);
        const char *found = strstr(section, name);
        const char *next = strstr(section, "\n#");
        REQUIRE(found && (!next || found < next), "%s lacks %s", heading, name);
    }
}

static const char *const joins[] = {
    "clips JOIN ops USING (op)",
    "routes JOIN ops USING (op)",
    "ops r JOIN ops s ON s.op = r.cause AND s.kind = 'sound' WHERE r.kind = 'route'",
    "queue_dumps JOIN queue_entries USING (dump)",
    "interactions LEFT JOIN ops USING (session, interaction)",
    "hearing JOIN ops USING (op) WHERE hearing.session = 1 AND ops.session = 1",
    ("op_channels x JOIN op_channels y ON x.object = y.object AND x.op < y.op "
     "JOIN ops a ON a.op = x.op JOIN ops b ON b.op = y.op"),
};

TEST_EACH(a_join_that_leaves_out_the_session_scans_one_table_at_most, COUNT_OF(joins)) {
    tape_record("a.db", 1, 1);
    const char *plan =
        ask("a.db", scratch_printf("EXPLAIN QUERY PLAN SELECT * FROM %s", joins[index]));
    const char *inner = strchr(plan, ';');
    REQUIRE(!strstr(inner, "SCAN") && !strstr(inner, "(session=?)") && !strstr(inner, "op>?") &&
                !strstr(inner, "op<?"),
            "%s", plan);
}

static const char *const strangers[] = {"x", "troupe: 1\n", "SQLite format 3"};

TEST_EACH(what_is_no_troupe_database_is_refused_and_untouched, COUNT_OF(strangers) + 1) {
    if (index < (int)COUNT_OF(strangers))
        scratch_write("a.db", strangers[index]);
    else
        ask("a.db", "CREATE TABLE sessions (theirs)");
    struct span before = scratch_read_bytes("a.db");
    ck_assert_int_eq(try_open("a.db", STORE_CREATE), STATUS_BAD_INPUT);
    ck_assert_int_eq(try_open("a.db", STORE_READ), STATUS_BAD_INPUT);
    ck_assert(span_equal(before, scratch_read_bytes("a.db")));
    ck_assert(!scratch_exists("a.db-wal"));
}

static const struct {
    const char *change, *message;
} alterations[] = {
    {"DROP TABLE sightings", "a.db: its table sightings is missing; `troupe import a.db --db"},
    {"DROP TABLE divergences", "its table divergences is missing"},
    {"DROP VIEW desyncs", "its table desyncs is missing"},
    {"ALTER TABLE ops ADD COLUMN mine TEXT", "its table ops is not as this release makes it"},
    {"ALTER TABLE ops DROP COLUMN file", "its table ops is not as this release makes it"},
};

TEST_EACH(an_altered_database_is_refused_and_can_be_imported, COUNT_OF(alterations)) {
    tape_record("a.db", 1, 5);
    const char *rows = ask_everything("a.db");
    ask("a.db", alterations[index].change);
    ck_assert_int_eq(try_open("a.db", STORE_CREATE), STATUS_BAD_INPUT);
    struct process run = TROUPE("list", "--db", "a.db");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, alterations[index].message);
    run = TROUPE("import", "a.db", "--db", "new.db", "-o", "added.txt");
    REQUIRE_EXIT(run, 0);
    REQUIRE_CONTAINS(scratch_read("added.txt"), "added");
    ck_assert_str_eq(ask_everything("new.db"), rows);
}

TEST(a_database_without_its_recordings_says_so) {
    tape_record("a.db", 1, 5);
    ask("a.db", "DROP TABLE log_frames");
    ask("a.db", "VACUUM");
    struct process run = TROUPE("import", "a.db", "--db", "new.db");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "a.db has lost its table log_frames");
}

TEST(a_users_own_tables_and_indexes_do_no_harm) {
    tape_record("a.db", 1, 5);
    ask("a.db", "CREATE TABLE mine (note)");
    ask("a.db", "CREATE INDEX by_actor ON ops (actor)");
    ask("a.db", "VACUUM");
    ck_assert_int_eq(try_open("a.db", STORE_CREATE), STATUS_OK);
}

TEST(a_newer_database_is_refused) {
    tape_record("a.db", 1, 1);
    ask("a.db", "PRAGMA user_version = 3");
    ck_assert_int_eq(try_open("a.db", STORE_READ), STATUS_NEWER);
    ck_assert_int_eq(try_open("a.db", STORE_CREATE), STATUS_NEWER);
}

TEST(reading_makes_no_file_and_fills_no_empty_one) {
    ck_assert_int_eq(try_open("a.db", STORE_READ), STATUS_BAD_INPUT);
    ck_assert_int_eq(try_open("a.db", STORE_WRITE), STATUS_BAD_INPUT);
    ck_assert(!scratch_exists("a.db"));
    scratch_write("a.db", "");
    ck_assert_int_eq(try_open("a.db", STORE_READ), STATUS_OK);
    ck_assert_uint_eq(scratch_read_bytes("a.db").size, 0);
}

TEST(a_name_is_only_ever_a_files) {
    struct span log = tape_record(NULL, 1, 1);
    scratch_write_bytes("one.troupe", log.data, log.size);
    const char *const names[] = {":memory:", "file:a?mode=ro#%41"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct process import = TROUPE("import", "one.troupe", "--db", names[i]);
        REQUIRE_EXIT(import, 0);
        REQUIRE_ROWS(names[i], "SELECT count(*) FROM sessions", "1");
    }
}

/* Permissions mean nothing to root, so the child gives that up. */
static int read_as_a_user(const char *const *arguments) {
    struct store *store = NULL;
    struct error error;
    int64_t session = 0;
    if (!geteuid() && setuid(65534))
        return 99;
    if (store_open(arguments[0], STORE_WRITE, &store, &error) != STATUS_IO)
        return 98;
    enum status status = store_open(arguments[0], STORE_READ, &store, &error);
    if (!status)
        status = store_find_session(store, "1", &session, &error);
    store_close(store);
    return (int)status;
}

TEST_EACH(a_read_only_file_or_folder_can_be_read, 2) {
    scratch_write("kept/a.db", "");
    tape_record("kept/a.db", 1, 5);
    ck_assert(!chmod(scratch_folder(), 0755));
    ck_assert(!chmod(scratch_path("kept"), index ? 0555 : 0777));
    ck_assert(!chmod(scratch_path("kept/a.db"), index ? 0666 : 0444));
    struct process reader =
        program_wait(program_fork(read_as_a_user, (const char *const[]){"kept/a.db", NULL}));
    ck_assert(!chmod(scratch_path("kept"), 0755));
    REQUIRE_EXIT(reader, 0);
    ck_assert(!scratch_exists("kept/a.db-shm"));
}

TEST(the_help_names_every_table) {
    ck_assert_int_eq(try_open("a.db", STORE_CREATE), STATUS_OK);
    const char *help = strstr(TROUPE("sql", "--help").out, "The tables are");
    REQUIRE(help, "the help lists no tables");
    const char *name = ask("a.db", "SELECT name FROM pragma_table_list "
                                   "WHERE name NOT LIKE 'sqlite%'");
    ck_assert_str_ne(name, "");
    for (; *name; name += strcspn(name, ";"), name += strspn(name, "; "))
        REQUIRE_CONTAINS(help, scratch_printf("%.*s", (int)strcspn(name, ";"), name));
}
