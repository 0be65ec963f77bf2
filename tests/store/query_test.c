/* troupe sql and troupe list. */
#include "store/tape.h"

#define DB "troupe.db"

TEST(with_a_session_every_table_shows_it_alone) {
    tape_record(DB, 1, 20);
    tape_record(DB, 2, 40);
    ask(DB, "INSERT INTO divergences VALUES (1, 3, 'cup', 'at', '1', '2')");
    const char *query = "SELECT (SELECT count(*) FROM ops JOIN routes USING (op)), "
                        "(SELECT count(*) FROM desyncs), (SELECT max(session) FROM sessions)";
    ck_assert_str_eq(ask_troupe(query, NULL), "100,1,2\n");
    ck_assert_str_eq(ask_troupe(query, "1"), "20,1,1\n");
    ck_assert_str_eq(ask_troupe(query, "last"), "40,0,2\n");
    ck_assert_int_eq(TROUPE("sql", query, "--session", "3").status, STATUS_BAD_INPUT);
}

TEST(with_a_session_a_join_on_names_builds_an_index) {
    tape_record(DB, 1, 1);
    const char *plan =
        ask_troupe("EXPLAIN QUERY PLAN SELECT * FROM ops JOIN drift USING (session, actor)", "1");
    REQUIRE_CONTAINS(plan, "actor=?");
}

TEST(a_log_file_can_be_queried_as_far_as_it_is_whole) {
    struct span log = tape_record(NULL, 1, 20);
    scratch_write_bytes("a.troupe", log.data, log.size);
    scratch_write_bytes("cut.troupe", log.data, log.size - 1);
    ck_assert_str_eq(ask_troupe("SELECT count(*) FROM ops", "a.troupe"), "20\n");
    struct process sql = TROUPE("sql", "SELECT status FROM sessions", "--session", "cut.troupe");
    REQUIRE_EXIT(sql, STATUS_DAMAGED);
    REQUIRE_CONTAINS(sql.out, "interrupted");
    ck_assert(!scratch_exists(DB));
}

static const char *const writes[] = {
    "DELETE FROM ops",
    "UPDATE sessions SET label = 'x' RETURNING label",
    "WITH x AS (SELECT 1) INSERT INTO frames SELECT 1, 2, 3 FROM x",
    "DROP TABLE ops",
    "CREATE TEMP TABLE mine (x)",
    "ATTACH 'made.db' AS other",
    "VACUUM",
    "VACUUM INTO 'made.db'",
    "PRAGMA user_version = 9",
    "PRAGMA query_only = OFF",
    "PRAGMA journal_mode = DELETE",
    "PRAGMA wal_checkpoint",
    "UPDATE sqlite_master SET sql = ''",
    "BEGIN IMMEDIATE",
    "ANALYZE",
    "REINDEX",
    "SELECT 1; DELETE FROM ops",
};

TEST_EACH(nothing_can_be_written, COUNT_OF(writes)) {
    tape_record(DB, 1, 3);
    struct span before = scratch_read_bytes(DB);
    struct process sql = TROUPE("sql", writes[index]);
    REQUIRE_EXIT(sql, STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(sql.err, "read-only");
    ck_assert_str_eq(sql.out, "");
    ck_assert(span_equal(before, scratch_read_bytes(DB)) && !scratch_exists("made.db"));
}

TEST(json_functions_and_inspecting_pragmas_work) {
    tape_record(DB, 1, 3);
    ck_assert_str_eq(ask_troupe("SELECT count(*) FROM routes, json_each(points)", "1"), "24\n");
    REQUIRE_CONTAINS(ask_troupe("PRAGMA table_info(ops)", NULL), "lag_ms");
}

static const struct {
    const char *query, *message;
} faults[] = {
    {"SELECT * FROM desync", "query:1:15: no such table: desync; did you mean desyncs?"},
    {"SELECT 'é',\n  o.lagms FROM ops o",
     "query:2:3: no such column: o.lagms; did you mean lag_ms?"},
    {"SELECT 1; SELECT cont(*) FROM ops",
     "query:1:18: no such function: cont; did you mean count?"},
    {"SELECT lag FROM ops", "did you mean lag_ms?"},
    {"SELECT distance FROM routes", "there are session, op, actor, length_m, points"},
    {"SELECT \"lagms\" FROM ops", "query:1:8: no such column: lagms; did you mean lag_ms?"},
    {"SELECT 1 FROM ops WHERE kind = \"route\"", "if you meant text, write 'route'"},
    {"SELECT op FROM\u00a0ops", "no-break space"},
    {"SELECT * FORM ops", "query:1:10: near \"FORM\": syntax error"},
    {"SELECT (1", "query:1:10: incomplete input"},
    {"SELECT json('{')", "query: malformed JSON"},
    {" ; -- nothing", "the query is empty"},
};

TEST_EACH(a_wrong_query_is_explained, COUNT_OF(faults)) {
    tape_record(DB, 1, 1);
    struct process sql = TROUPE("sql", faults[index].query);
    REQUIRE_EXIT(sql, STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(sql.err, faults[index].message);
}

TEST(several_statements_make_several_tables_but_not_one_json_array) {
    tape_record(DB, 1, 1);
    REQUIRE_CONTAINS(TROUPE("sql", "SELECT 'one'; SELECT 40 + 2; -- done").out, "42");
    ck_assert_int_eq(TROUPE("sql", "SELECT 1; SELECT 2", "--json").status, STATUS_BAD_INPUT);
}

TEST(a_missing_database_is_not_made) {
    ck_assert_int_eq(TROUPE("sql", "SELECT 1").status, STATUS_BAD_INPUT);
    ck_assert_int_eq(TROUPE("list").status, STATUS_BAD_INPUT);
    ck_assert(!scratch_exists(DB));
}

TEST(the_list_shows_a_label_as_text) {
    struct tape tape = {.label = "\x1b[2Jgone"};
    tape_begin(&tape, DB, 1);
    tape_walk(&tape, 1);
    tape_mark(&tape, 754);
    tape_finish(&tape, NULL);
    tape_close(&tape);
    const char *table = TROUPE("list").out;
    REQUIRE_CONTAINS(table, "1:15");
    REQUIRE_CONTAINS(table, "\\x1b[2Jgone");
    REQUIRE_CONTAINS(TROUPE("list", "--json").out, "\\u001b[2Jgone");
}
