/* `on_error: skip`. The reference for a hook that fails is one that fails before it does anything,
 * and the reference for a hook that succeeds is the same hook under `fail`. */
#include "base/random.h"
#include "runtime/sessions.h"

static const char setting[] =
    "troupe: 1\n"
    "rules: r.lua\n"
    "tick_rate: 10\n"
    "duration: 3\n"
    "actors:\n"
    "  ann: {at: [0, 0], vars: {n: {value: 0, max: 6, rate: 0.1, levels: [1, 4]}, word: hi}}\n"
    "  bob: {at: [0, 2], vars: {n: 0}}\n"
    "  imp: {count: 0, at: [9, 9], tags: [small], does: rest, vars: {n: {value: 2, levels: [3]}}}\n"
    "objects: {box: {count: 0, solid: [0.6, 1, 0.6], parts: {top: {tags: [small]}}}}\n"
    "vars: {crew: []}\n"
    "interactions:\n"
    "  rest: {roles: [self], steps: [{wait: self, for: 0.3}]}\n";

static struct process run(const char *on_error, const char *lua) {
    scratch_write("r.lua", lua);
    scratch_write("s.yaml", scratch_printf("%son_error: %s\n", setting, on_error));
    return TROUPE("run", "s.yaml");
}

static const char *decisions_of(const char *on_error, const char *lua) {
    struct content *content = NULL;
    struct error error;
    scratch_write("r.lua", lua);
    const char *path =
        scratch_write("s.yaml", scratch_printf("%son_error: %s\n", setting, on_error));
    REQUIRE_OK(content_load(path, NULL, &content, &error), error);
    struct bytes log = sessions_record(content, (struct session_def){.mode = SESSION_SINGLE});
    struct bytes plain = sessions_decompress(&log);
    struct bytes text = {0};
    struct span rest = bytes_span(&plain);
    for (struct record record; !record_take(&rest, &record);) {
        if ((record_source_of(record.kind) != RECORD_OF_SIM && record.kind != RECORD_TICK) ||
            record.kind == RECORD_COVERAGE)
            continue;
        struct span substance = record_substance(&record);
        bytes_printf(&text, "%s %08x\n", record_kinds[record.kind].name,
                     (unsigned)hash_bytes(0, substance.data, substance.size));
    }
    const char *decisions = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    bytes_release(&plain);
    bytes_release(&log);
    content_destroy(content);
    return decisions;
}

/* Each thing that a hook can do, and each way in which it can see what it has done. */
static const char *random_actions(struct random *random) {
    const char *lua = "local a = entity('ann') ";
    for (int i = 0; i < 10; i++)
        lua = scratch_printf(
            "%s%s ", lua,
            PICK(
                random, "a.vars.n = math.random(0, 9)", "a.vars.n = nil", "a.vars.word = nil",
                "a.vars.word = 'x' .. now()", "a.vars['v' .. math.random(3)] = a.vars.n or 0",
                "entity('bob').vars.n = entity('bob').vars.n + 1",
                "local s = '' for k, v in pairs(a.vars) do s = s .. k .. v end command{ui = s}",
                "start('rest', {self = a})", "timer(a, 'own', 0.2)", "timer(a, 'own', nil)",
                "timer(nil, 'beat', 0.4)", "a.vars.way = path(a, {3, 4})",
                "command{spawn = 'cy', like = 'bob'} command{vfx = 'pop', from = 'cy'}",
                "command{route = 'bob', to = {math.random(5), 1}}",
                "local e = spawn{like = 'imp', to = {math.random(4), 3}} e.vars.n = e.vars.n + 1",
                "a.vars.pal = spawn{like = 'imp'} start('rest', {self = a.vars.pal})",
                "command{ui = tostring(select(-1, spawn{like = 'box', to = {math.random(4), 3}}))}",
                "command{ui = '' .. table.concat(all('small')) .. table.concat(near(a, 4))}",
                "table.insert(vars.crew, all('imp')[1] or 'nobody')",
                "for _, e in ipairs(all('imp')) do command{remove = e} end"));
    return lua;
}

static const char steady_rules[] =
    "function on_start() timer(nil, 'beat', 0.1) timer('bob', 'x', 0.5) timer('bob', 'y', 0.5)\n"
    "  timer('ann', 'own', 0.7) end\n"
    "function on_cross(a, name, level) command{ui = name .. level .. math.random(99)} end\n";

TEST_EACH(a_hook_that_succeeds_gives_the_same_records_as_under_fail, 12) {
    struct random random = random_stream((uint64_t)index, NULL, "test");
    const char *lua =
        scratch_printf("%sfunction on_timer() %s end\n", steady_rules, random_actions(&random));
    ck_assert_str_eq(decisions_of("skip", lua), decisions_of("fail", lua));
}

TEST_EACH(a_hook_that_fails_leaves_only_its_report, 12) {
    struct random random = random_stream((uint64_t)index, NULL, "test");
    const char *others = random_actions(&random);
    const char *decisions[2];
    for (int i = 0; i < 2; i++)
        decisions[i] = decisions_of(
            "skip", scratch_printf("%s%sfunction on_timer(_, name)\n if name == 'x' then %s "
                                   "error('no %d') end\n %s end\n",
                                   steady_rules, i ? "\n\n" : "", i ? random_actions(&random) : "",
                                   i, others));
    REQUIRE_CONTAINS(decisions[0], "rule_error");
    ck_assert_str_eq(decisions[0], decisions[1]);
}

static const struct {
    const char *lua, *message;
} failures[] = {
    {"entity('anne').vars.tired = true", "attempt to index a nil value"},
    {"while true do end", "needs more than 10000000 instructions"},
    {"local function f() return 1 + f() end f()", "endless recursion"},
    {"start('nap')", "unknown interaction"},
    {"error('out of memory')", "out of memory"},
    {"error('a\\27[2J\\xff')", "a [2J"},
};

TEST_EACH(a_failure_is_reported_and_the_session_goes_on, COUNT_OF(failures)) {
    struct process program =
        run("skip", scratch_printf("function on_start() timer('bob', 't', 2) end\n"
                                   "function on_timer(a) a.vars.n = 5\n %s\nend",
                                   failures[index].lua));
    REQUIRE_EXIT(program, 0);
    REQUIRE_CONTAINS(program.err, "r.lua:3: ");
    REQUIRE_CONTAINS(program.err, "(in on_timer for bob); the hook was skipped at 2 s\n");
    ck_assert_str_eq(sessions_sql("SELECT tick, hook, actor, file, line FROM rule_errors"),
                     "20,on_timer,bob,r.lua,3");
    REQUIRE_CONTAINS(sessions_sql("SELECT error FROM rule_errors"), failures[index].message);
    ck_assert_str_eq(sessions_sql("SELECT status, ticks FROM sessions"), "complete,30");
    const char *cues = TROUPE("log", "1", "--cues", "--json").out;
    REQUIRE_CONTAINS(cues, "on_timer");
    REQUIRE_CONTAINS(cues, failures[index].message);
    program = TROUPE("replay", "1");
    REQUIRE_EXIT(program, 0);
}

TEST(running_out_of_memory_still_fails_the_session) {
    struct process program =
        run("skip", "function on_start() local t = {} for i = 1, 999 do\n"
                    " t[i] = string.rep('x', 1000) t[-i] = {table.unpack({}, 1, 20000)} end end");
    REQUIRE_EXIT(program, 1);
    REQUIRE_CONTAINS(program.err, "64 MB");
}

TEST(a_hook_that_always_fails_is_not_retried_and_does_not_flood) {
    struct process program = run("skip\nscript: [{set: bob, does: rest}]",
                                 "function on_idle(a) start('rest', {self = a}) error('idle') end");
    REQUIRE_EXIT(program, 0);
    ck_assert_str_eq(sessions_sql("SELECT actor, count(*) FROM rule_errors GROUP BY 1"),
                     "ann,1\nbob,10");
    const char *second = strchr(program.err, '\n') + 1;
    REQUIRE_CONTAINS(second, "for the 10th time\n");
    ck_assert_str_eq(strchr(second, '\n'), "\n");
}

TEST(hooks_that_raise_each_other_for_ever_are_cut_short) {
    scratch_write("r.lua", "function on_start() entity('ann').vars.n = 2 end\n"
                           "function on_cross(a) a.vars.n = 2 - a.vars.n end");
    scratch_write("s.yaml", scratch_printf("%son_error: skip\n", setting));
    struct process program = TROUPE("run", "s.yaml", "--no-db");
    REQUIRE_EXIT(program, 0);
    REQUIRE_CONTAINS(program.err, "r.lua:2: hooks have raised one another");
}

TEST(on_error_has_two_values) {
    struct process program = run("skipp", "");
    REQUIRE_EXIT(program, 2);
    REQUIRE_CONTAINS(program.err, "did you mean \"skip\"");
}
