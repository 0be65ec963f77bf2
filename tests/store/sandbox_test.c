/* Expectations from other people's logs: what they can see, and what they can take. */
#include "store/expect.h"
#include "store/meter.h"
#include "store/tape.h"

#include <sqlite3.h>

#define COUNTING "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
#define ZEROES(half) "hex(zeroblob(" #half "))"

static void judge(const char *database, int64_t session, const char *const *queries, size_t count) {
    struct expectation items[32];
    struct store *store = NULL;
    struct error error;
    ck_assert_uint_le(count, COUNT_OF(items));
    for (size_t i = 0; i < count; i++)
        items[i] = (struct expectation){.name = "it", .query = queries[i]};
    REQUIRE_OK(store_open(scratch_path(database), STORE_WRITE, &store, &error), error);
    REQUIRE_OK(expect_judge(store, session, (struct expectations){items, count}, &error), error);
    store_close(store);
}

static const char *const prying[] = {
    "SELECT count(*), group_concat(label) FROM main.sessions",
    "WITH sessions AS (SELECT * FROM \"MAIN\".[sessions]) SELECT count(*) FROM sessions",
    "SELECT max(session), max(rowid) FROM main.ops",
    "SELECT count(*), max(session) FROM changes",
    "SELECT count(*) FROM main.changes WHERE session = 2",
    "SELECT count(*), total(length(bytes)) FROM main.levels",
    "SELECT count(*) FROM main.log_frames",
    "SELECT count(*) FROM main.desyncs",
    "SELECT count(*) FROM main.clips JOIN main.routes USING (op)",
    "SELECT 0, file FROM pragma_database_list",
    "SELECT * FROM pragma_page_count, pragma_freelist_count, pragma_schema_version",
    "SELECT count(*), group_concat(name) FROM pragma_table_list",
    "SELECT count(*), total(length(sql)) FROM sqlite_schema",
    "SELECT count(*), total(payload) FROM dbstat",
    "SELECT group_concat(stat) FROM sqlite_stat1",
    "SELECT total(seq) FROM sqlite_sequence",
    "SELECT last_insert_rowid(), total_changes()",
    "SELECT 1, group_concat(op) FROM ops WHERE actor > ''",
    "SELECT * FROM mine",
    "SELECT * FROM my_view",
};

TEST(a_verdict_is_the_same_whatever_else_the_database_holds) {
    tape_record("alone.db", 7, 20);
    struct tape other = {.label = "secret", .level_size = 999};
    tape_begin(&other, "shared.db", 1);
    tape_walk(&other, 50);
    tape_finish(&other, NULL);
    tape_close(&other);
    tape_record("shared.db", 7, 20);
    tape_record("shared.db", 3, 30);
    static const char *const additions[] = {
        "INSERT INTO divergences VALUES (1, 3, 'secret', 'at', '1', '2')",
        "CREATE TABLE mine AS SELECT 2 AS session, 'secret'",
        "CREATE VIEW my_view AS SELECT label FROM sessions",
        "CREATE INDEX my_index ON ops (session, actor DESC)",
        "ANALYZE",
    };
    for (size_t i = 0; i < COUNT_OF(additions); i++)
        ask("shared.db", additions[i]);
    judge("alone.db", 1, prying, COUNT_OF(prying));
    judge("shared.db", 2, prying, COUNT_OF(prying));
    const char *verdicts = "SELECT passed, value, detail FROM expectations";
    REQUIRE_ROWS("shared.db", verdicts, ask("alone.db", verdicts));
    REQUIRE_ROWS("shared.db", "SELECT value FROM expectations LIMIT 3", "1; 1; 1");
    ck_assert(!strstr(ask("shared.db", verdicts), "secret"));
}

/* Only the tables that a query names are copied for it. */
static const char *const counts[] = {
    "SELECT count(*) FROM routes JOIN OP_ENTITIES USING (op)",
    "SELECT count(*) FROM/**/`ops`",
    "SELECT count(*) FROM 'queue_dumps'",
    "SELECT count(*) FROM desyncs",
    "SELECT count(*) FROM levels",
};

TEST_EACH(a_query_sees_all_the_rows_of_its_session, COUNT_OF(counts)) {
    tape_record("a.db", 1, 20);
    ask("a.db", "INSERT INTO divergences VALUES (1, 3, 'cup', 'at', '1', '2')");
    judge("a.db", 1, &counts[index], 1);
    REQUIRE_ROWS("a.db", "SELECT passed, value FROM expectations",
                 scratch_printf("1|%s", ask("a.db", counts[index])));
}

static const char *const calls[] = {
    "instr('abcabc', 'ca')",
    "instr(x'000102', x'02')",
    "instr(NULL, 'a')",
    "replace('aXbX', 'X', 12)",
    "'Äb' LIKE '_B'",
    "'5%' LIKE '5!%' ESCAPE '!'",
    "'walk2' GLOB 'w*[0-9]'",
    "trim('xxaxx', 'x') || ltrim('xxaxx', 'x') || rtrim('xxaxx', 'x')",
    "printf('%5.2f %.3c %*d', 1.5, 'a', 4, 7) || format('%s', 'b')",
    "json_array(json_patch('{\"a\":1}', '{\"b\":2}'))",
};

TEST_EACH(a_guarded_function_gives_what_sqlites_own_gives, COUNT_OF(calls)) {
    const char *query = scratch_printf("SELECT %s", calls[index]);
    tape_record("a.db", 1, 1);
    judge("a.db", 1, &query, 1);
    REQUIRE_ROWS("a.db", "SELECT value FROM expectations", ask("a.db", query));
}

static const struct {
    const char *query, *detail;
} greedy[] = {
    {"SELECT instr(" ZEROES(2000000) ", " ZEROES(1000000) " || 'x')", "instr() was given so much"},
    {"SELECT replace(" ZEROES(2000000) ", " ZEROES(1000000) " || 'x', '')", "replace() was given"},
    {"SELECT " ZEROES(2000000) " LIKE '%' || " ZEROES(20000) " || 'x'", "like() was given"},
    {"SELECT " ZEROES(2000000) " GLOB '*' || " ZEROES(20000) " || 'x'", "glob() was given"},
    {"SELECT trim(" ZEROES(2000000) ", hex(x'11' || zeroblob(99999)))", "trim() was given"},
    {"SELECT printf('%.2000000000c', 'a')", "printf() was given"},
    {"SELECT format('%.*c', -2000000000, 'a')", "format() was given"},
    {"SELECT length(zeroblob(20000000) || 'x')", "too big"},
    {COUNTING "SELECT json_group_array(" ZEROES(50000) ") FROM n", "256 MiB of memory"},
    {COUNTING "SELECT zeroblob(4000000) FROM n ORDER BY -i", "1024 MiB of temporary files"},
};

TEST_EACH(a_greedy_query_fails_and_the_next_is_still_judged, COUNT_OF(greedy)) {
    const char *const queries[] = {greedy[index].query, "SELECT count(*) FROM ops"};
    tape_record("a.db", 1, 2);
    judge("a.db", 1, queries, 2);
    REQUIRE_ROWS("a.db", "SELECT passed, value FROM expectations", "0|NULL; 1|2");
    REQUIRE_CONTAINS(ask("a.db", "SELECT detail FROM expectations"), greedy[index].detail);
    ck_assert_int_eq(sqlite3_hard_heap_limit64(-1), 0);
}

/* SQLite writes each table's expression out in full, three times in the next. */
TEST(the_program_stops_a_query_that_explodes_as_it_is_compiled) {
    const char *query = "WITH t0(x) AS (SELECT op FROM ops)";
    for (int i = 1; i <= 30; i++)
        query = scratch_printf("%s, t%d(x) AS (SELECT x + x + x FROM t%d)", query, i, i - 1);
    scratch_write("s.yaml",
                  scratch_printf("troupe: 1\nexpect:\n  it: %s SELECT x FROM t30\n", query));
    struct process check = TROUPE("check", "s.yaml");
    REQUIRE_EXIT(check, STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(check.out, "s.yaml:3:7: error: it needs more than its 256 MiB of memory");
}

TEST(slow_steps_run_out_of_time) {
    struct store *store = NULL;
    struct error error;
    REQUIRE_OK(store_open_temporary(&store, &error), error);
    sqlite3 *db = store_connection(store);
    meter_start(db, INT64_MAX, 20000);
    int result = sqlite3_exec(db, COUNTING "SELECT max(i) FROM n", NULL, NULL, NULL);
    ck_assert_int_eq(meter_stop(db), EXCESS_TIME);
    ck_assert_int_eq(result, SQLITE_INTERRUPT);
    store_close(store);
}

TEST(only_the_start_of_a_long_value_is_kept) {
    const char *query = "SELECT " ZEROES(99999) ", " ZEROES(99999) " AS more";
    tape_record("a.db", 1, 1);
    judge("a.db", 1, &query, 1);
    REQUIRE_ROWS("a.db", "SELECT length(value), length(detail) FROM expectations", "1000|1000");
}
