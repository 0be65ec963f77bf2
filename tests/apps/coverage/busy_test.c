/* Rules that run too many lines to count them all. What ran must still be known exactly. */
#include "runtime/sessions.h"

#define NEVER_RAN "SELECT line FROM coverage WHERE file = 'r.lua' AND NOT hits ORDER BY line"

/* `on_start` passes the limit of exact counts. The second timer is the first to need `late`. */
static void write_rules(const char *definition, const char *call) {
    scratch_write("r.lua", scratch_printf("%s\n"
                                          "function on_start()\n"
                                          "  for _ = 1, 60000 do end\n"
                                          "  timer(nil, 'a', 0.1) timer(nil, 'b', 0.2)\n"
                                          "end\n"
                                          "function on_timer(_, which)\n"
                                          "  %s(which)\n"
                                          "end\n",
                                          definition, call));
    scratch_write("s.yaml", "troupe: 1\nduration: 1\nrules: r.lua\n");
}

#define BODY "(which)\nif which == 'b' then\nlocal late = 1\nend\nend "

TEST_EACH(a_line_that_first_runs_late_is_seen_however_it_is_reached, 11) {
    static const char *const ways[][2] = {
        {"local function f" BODY, "f"},
        {"function g(x) f(x) end function f" BODY, "g"},
        {"local f = function" BODY, "f"},
        {"local t = {} function t.f" BODY, "t.f"},
        {"local function f" BODY "local t = {g = f}", "t.g"},
        {"local function f" BODY "local t = {} local function add() t.g = f end add()", "t.g"},
        {"function f" BODY, "_G['f']"},
        {"function f" BODY, "_ENV['f']"},
        {"local function make() return function" BODY "end local g = make()", "g"},
        {"local function f() end f() local function f" BODY, "f"},
        {"local function f" BODY "local t = setmetatable({}, {__call = function(_, x) f(x) end})",
         "t"},
    };
    write_rules(ways[index][0], ways[index][1]);
    REQUIRE_EXIT(TROUPE("run", "s.yaml"), 0);
    ck_assert_str_eq(sessions_sql(NEVER_RAN), "");
    ck_assert_str_eq(sessions_sql("SELECT hits FROM coverage WHERE line = 3"), "1");
}

static const char busy[] = "function on_start() timer(nil, 'beat', 1) end\n"
                           "function on_hear()\n"
                           "  print('heard')\n"
                           "end\n"
                           "function on_timer()\n"
                           "  timer(nil, 'beat', 1)\n"
                           "  for _ = 1, 30000 do end\n"
                           "  %s\n"
                           "end\n";

TEST(a_hook_is_left_alone_once_all_that_it_can_reach_has_run) {
    scratch_write("r.lua", scratch_printf(busy, "local last = now() < 9 or nil + 1"));
    scratch_write("s.yaml", "troupe: 1\nduration: 20\nrules: r.lua\non_error: skip\n");
    REQUIRE_EXIT(TROUPE("run", "s.yaml"), 0);
    ck_assert_str_eq(sessions_sql(NEVER_RAN), "2\n3");
    ck_assert_str_eq(sessions_sql("SELECT hits < 60000 FROM coverage WHERE line = 7"), "1");
    ck_assert_str_eq(sessions_sql("SELECT hits, failures FROM coverage WHERE line = 8"), "2,1");
}

static void record_too_busy(const char *more) {
    scratch_write("r.lua", scratch_printf(busy, "if now() > 15 then\nlocal late = 1\n"
                                                "elseif now() < 0 then\nlocal never = 1\nend"));
    scratch_write("s.yaml", scratch_printf("troupe: 1\nduration: 20\nrules: r.lua\n%s", more));
    REQUIRE_EXIT(TROUPE("run", "s.yaml"), 0);
}

TEST(rules_that_are_too_busy_to_count_are_replayed) {
    record_too_busy("script: [{ui: a}]\n");
    struct process sql = TROUPE("sql", "SELECT DISTINCT file FROM coverage", "--csv");
    ck_assert_ptr_null(strstr(sql.out, "r.lua"));
    REQUIRE_CONTAINS(sql.out, "s.yaml");
    REQUIRE_CONTAINS(sql.err, "`coverage` lacks what ran in session 1 (");
    struct process report = TROUPE("coverage");
    REQUIRE_CONTAINS(report.out, "r.lua:11: the line never ran");
    ck_assert_ptr_null(strstr(report.out, "r.lua:9:"));
    REQUIRE_CONTAINS(report.out, "1/1 step,");
}

TEST(a_version_that_was_too_busy_before_a_reload_is_replayed) {
    record_too_busy("");
    scratch_write("r.lua", "function on_timer() end\n");
    REQUIRE_EXIT(TROUPE("fork", "1", "--at", "18.5", "--scenario", "s.yaml"), 0);
    json_t *report = sessions_json(TROUPE("coverage", "2", "--json"));
    ck_assert_int_eq((int)NUMBER_AT(report, "replayed"), 1);
    ck_assert_int_eq((int)NUMBER_AT(report, "files/0/handlers/ran"), 1);
    ck_assert_int_eq((int)NUMBER_AT(report, "files/1/lines/ran"), 5);
}

TEST(busy_rules_are_counted_for_an_expectation_on_coverage) {
    record_too_busy("expect: {late: SELECT hits FROM coverage WHERE line = 9}\n");
    ck_assert_str_eq(sessions_sql(NEVER_RAN), "2\n3\n11");
    ck_assert_str_eq(TROUPE("sql", NEVER_RAN).err, "");
}

TEST(a_scenario_with_no_sites_lacks_no_coverage) {
    REQUIRE_EXIT(TROUPE("run", scratch_write("s.yaml", "troupe: 1\nduration: 1\n")), 0);
    ck_assert_str_eq(TROUPE("sql", NEVER_RAN).err, "");
}
