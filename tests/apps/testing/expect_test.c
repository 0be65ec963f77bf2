/* `expect`, through `troupe run` and `troupe import`. */
#include "support/program.h"
#include "support/test.h"

/* Two operations. `expect` is on line 4. */
static void write_scenario(const char *expectations) {
    scratch_write("s.yaml",
                  scratch_printf("troupe: 1\nactors: {ann: {at: [0, 0]}}\n"
                                 "script: [{at: 0, ui: a}, {at: 1, route: ann, to: [1, 0]}]"
                                 "\nexpect:\n%s\n",
                                 expectations));
}

static const struct {
    const char *query;
    int status;
    const char *said;
} queries[] = {
    {"SELECT count(*) = 2 FROM ops", 0, "ok     it"},
    {"SELECT count(*) > 0 FROM changes", 0, "ok     it"},
    {"SELECT count(*) = 3, count(*) AS n FROM ops", 1, "s.yaml:5:7: it: it gave 0 (n = 2)"},
    {"SELECT op < 2, op FROM ops", 1, "it gave 0 (op = 2)"},
    {"SELECT 1 WHERE 0", 1, "it gave no row"},
    {"SELECT NULL", 1, "it gave NULL"},
    {"SELECT '1'", 0, "ok     it"},
    {"SELECT count(*) || ' faults' FROM ops", 1, "it gave 2 faults"},
    {"SELECT json('{')", 1, "malformed JSON"},
    {"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n", 1,
     "past its budget"},
    {"SELECT 1 FROM opz", 2, "s.yaml:5:21: no such table: opz; did you mean ops?"},
    {"\"SELECT 1 FROM opz\"", 2, "s.yaml:5:22: no such table"},
    {"|\n    SELECT 1\n    FROM opz", 2, "s.yaml:7:10: no such table"},
    {">\n    SELECT 1\n    FROM opz", 2, "s.yaml:7:10: no such table"},
    {"SELECT count(*) = 0 FROM ops WHERE \"knd\" = 'ui'", 2,
     "s.yaml:5:42: no such column: knd; did you mean kind?"},
    {"SELECT count(*) = 1 FROM ops WHERE \"kind\" = 'ui'", 0, "ok     it"},
    {"DELETE FROM ops", 2, "s.yaml:5:7: queries are read-only"},
    {"SELECT 1; SELECT 0", 2, "one query"},
    {"[1]", 2, "s.yaml:5:7: an expectation is an SQL query"},
};

TEST_EACH(a_run_is_held_to_its_query_without_a_database, COUNT_OF(queries)) {
    write_scenario(scratch_printf("  it: %s", queries[index].query));
    struct process run = TROUPE("run", "s.yaml", "--no-db");
    REQUIRE_EXIT(run, queries[index].status);
    REQUIRE_CONTAINS(run.status == 2 ? run.err : run.out, queries[index].said);
    ck_assert(!scratch_exists("troupe.db"));
}

TEST(each_session_is_judged_alone_and_once_whether_run_or_imported) {
    write_scenario("  count: SELECT count(*) FROM ops\n  never: SELECT 0.0");
    const char *query = "SELECT group_concat(printf('%d %s %d %s', session, name, passed, value), "
                        "'; ') FROM expectations";
    const char *rows = "1 count 1 2; 1 never 0 0.0; 2 count 1 2; 2 never 0 0.0\"";
    ck_assert_int_eq(TROUPE("run", "s.yaml", "--log", "1.trp").status, 1);
    ck_assert_int_eq(TROUPE("run", "s.yaml", "--log", "2.trp").status, 1);
    REQUIRE_CONTAINS(TROUPE("sql", query, "--json").out, rows);
    ck_assert_int_eq(TROUPE("import", "1.trp", "2.trp", "1.trp", "--db", "b.db").status, 0);
    REQUIRE_CONTAINS(TROUPE("sql", query, "--json", "--db", "b.db").out, rows);
}
