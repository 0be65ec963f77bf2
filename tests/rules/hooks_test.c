/* Rules in a session, through the program. */
#include "runtime/sessions.h"

#include <stdio.h>

static const char setting[] =
    "troupe: 1\n"
    "rules: r.lua\n"
    "tick_rate: 10\n"
    "sounds: {bang: {noise: 20}}\n"
    "characters: {thief: {step_noise: {walk: 5}}}\n"
    "objects: {pot: {at: [3, 4], parts: {lid: {at: [2, 8]}}},\n"
    "  cam: {count: 0, sight: {}, ignores: bob}}\n"
    "actors:\n"
    "  ann: {at: [0, 0], speed: 1, vars: {n: 0}}\n"
    "  bob: {at: [0, 2], hearing: 0}\n"
    "  kit: {count: 0, speed: 1.5, character: thief, hearing: 0}\n"
    "  ogre: {count: 0, radius: 0.6}\n"
    "  dull: {count: 0, ignores: [footstep]}\n"
    "  ally: {count: 0, ignores: [kit]}\n"
    "interactions:\n"
    "  go: {roles: [self, to], steps: [{route: self, to: to}]}\n"
    "  rest: {roles: [self], steps: [{wait: self, for: 2}]}\n"
    "  doze: {steps: [{wait: ann, for: 9}], on_cancel: [{vfx: wake, from: ann}]}\n"
    "  blink: {roles: [self], steps: [{vfx: blink, from: self}]}\n";

static struct process run(const char *more, const char *lua) {
    scratch_write("r.lua", lua);
    scratch_write("s.yaml", scratch_printf("%s%s\n", setting, more));
    return TROUPE("run", "s.yaml");
}

#define STARTS "SELECT name, CAST(start_ms AS INT) FROM interactions ORDER BY interaction"
#define TEXTS "SELECT tick, detail ->> 'ui' FROM ops WHERE kind = 'ui' ORDER BY op"
#define SAY "local function say(...) command{ui = table.concat({...}, '/')} end\n"

static const struct {
    const char *more, *lua, *query, *rows;
} cases[] = {
    /* What a hook starts begins on the next tick, and on_done follows it. */
    {"",
     SAY "function on_start() start('go', {self = 'ann', to = entity('pot')}) end\n"
         "function on_done(name, outcome, actor, roles)\n"
         "  say(name, outcome, actor.name, roles.to.name, now(), actor.at.z) end",
     TEXTS, "52,go/done/ann/pot/5.1/4"},
    /* An actor left idle is told once, and again only after it has been busy. */
    {"duration: 9\nscript: [{at: 1, vfx: v, from: ann}, {at: 3, wait: ann, for: 1}]",
     SAY "function on_idle(actor) say(actor.name) end", TEXTS, "1,ann\n1,bob\n41,ann"},
    /* What comes to nothing is tried again after a second. */
    {"duration: 2.5",
     "function on_idle(a) if a.name == 'ann' then start('blink', {self = a}) end end", STARTS,
     "blink,100\nblink,1100\nblink,2100"},
    /* `does` takes only an actor for whom the hook started nothing. */
    {"duration: 4\nscript: [{set: ann, does: rest}]",
     "function on_idle(a) if a.vars.n == 0 then a.vars.n = 1 command{wait = a, for_ = 1} end end",
     STARTS, "set,0\nwait,100\nrest,1100\nrest,3100"},
    /* A watcher is told of whom it sees, but for those that it ignores. */
    {"script: [{spawn: eye, like: cam}, {at: 1, place: ann, to: [50, 0]}]",
     SAY "function on_see(a, b) say('see', b.name, tostring(sees(a, b))) end\n"
         "function on_lose(a, b) say('lose', b.name, tostring(sees(a, b))) end",
     TEXTS, "1,see/ann/true\n11,lose/ann/false"},
    /* A timer is replaced or removed by its name. */
    {"",
     SAY "function on_start() timer('ann', 'a', 1) timer('ann', 'a', 2) timer('bob', 'a', 1)\n"
         "  timer('bob', 'a', nil) timer(nil, 'b', 0) end\n"
         "function on_timer(actor, name) say(tostring(actor), name) end",
     TEXTS, "2,nil/b\n21,ann/a"},
    /* Nothing but variables lasts. */
    {"",
     SAY "local up, list = 0, {}\nfunction on_start() timer('ann', 't', 0) end\n"
         "function on_timer(a) up = up + 1 g = (g or 0) + 1 list[#list + 1] = 1\n"
         "  math.m = (math.m or 0) + 1 local s = getmetatable('') s.m = (s.m or 0) + 1\n"
         "  a.vars.n = a.vars.n + 0.5 on_timer = nil say(up, g, #list, math.m, s.m, a.vars.n)\n"
         "  if a.vars.n < 1 then timer(a, 't', 1) end end",
     TEXTS, "2,1/1/1/1/1/0.5\n12,1/1/1/1/1/1"},
    {"",
     SAY "function on_start() local v, s = entity('ann').vars, ''\n"
         "  v.text = 'a' v.flag = false v.who = entity('bob') v.n = nil\n"
         "  for k, x in pairs(v) do s = s .. k .. ':' .. tostring(x) .. ';' end say(s) end",
     TEXTS, "1,flag:false;text:a;who:bob;"},
    {"",
     SAY "function on_start() local found = near({0, 3}, 5)\n"
         "  say(found[1].name, #found, #near('ann', 5), distance('ann', 'pot'),\n"
         "      (path('ann', {x = 6, z = 8})), distance('ann', 'pot.lid')) end",
     TEXTS, "1,bob/2/1/5/10/13"},
    /* The doorway is 1 m wide. */
    {"level: {text: \".....#..\\n........\\n.....#..\\n\"}",
     SAY "function on_start() command{spawn = 'ogre', like = 'ogre', to = {2, 1.5}} timer(nil, "
         "'t', 1) end\n"
         "function on_timer() say(path('ogre', {7, 1.5}) or 'no', (path({2, 1.5}, {7, 1.5}))) end",
     TEXTS, "11,no/5"},
    /* A command may name what an earlier one spawns, and a bare step outlasts a restore. */
    {"",
     "function on_start() command{spawn = 'cy', like = 'ann', to = {x = 1, z = 1}}\n"
     "  command{route = 'cy', to = {1, 4}} timer(nil, 't', 1) end\n"
     "function on_timer() command{cancel = entity('cy')} end",
     "SELECT name, outcome, CAST(end_ms AS INT) FROM interactions ORDER BY interaction",
     "spawn,done,100\nroute,cancelled,1100"},
    /* The sound is shown late, behind a stalled walker, and the reaction waits for it. */
    {"catch_up: false\nstalls: [{at: 0, for: 1}]\n"
     "script: [{route: bob, to: [0, 4.8]}, {sound: bang, from: bob}]",
     "function on_hear(actor, noise) command{route = actor, to = noise.at} end",
     "SELECT r.start_ms >= s.start_ms, s.lag_ms > 500, s.kind, CAST(r.sim_ms AS INT) FROM ops r "
     "JOIN ops s ON s.op = r.cause WHERE r.kind = 'route'",
     "1,1,sound,2100"},
    /* So does the `on_cancel` of what the hook cancels. */
    {"catch_up: false\nstalls: [{at: 0, for: 1}]\n"
     "script: [{do: doze}, {route: bob, to: [0, 4.8]}, {sound: bang, from: bob}]",
     "function on_hear(actor) command{cancel = actor, only = 'doze'} end",
     "SELECT kind, CAST(sim_ms AS INT), CAST(start_ms AS INT) FROM ops "
     "WHERE kind IN ('sound', 'vfx') ORDER BY op",
     "sound,2000,3000\nvfx,2100,3000"},
    /* And the first stretch of a walk that it steers. */
    {"duration: 5\ncatch_up: false\nstalls: [{at: 0, for: 1}]\n"
     "script: [{route: bob, to: [0, 4.8]}, {sound: bang, from: bob}]",
     "function on_hear(actor) command{steer = actor, velocity = {1, 0}} end",
     "SELECT CAST(r.sim_ms AS INT), CAST(r.start_ms AS INT), s.kind FROM ops r "
     "JOIN ops s ON s.op = r.cause WHERE r.kind = 'route'",
     "2100,3000,sound"},
    /* Steering keeps `does` off, and when it ends the actor is idle anew. */
    {"duration: 3\nscript: [{set: ann, does: rest}]",
     "function on_idle(a) if a.name ~= 'ann' then return end a.vars.n = a.vars.n + 1\n"
     "  if a.vars.n == 1 then command{steer = a, velocity = {1, 0}} timer(a, 't', 0.5)\n"
     "  else start('blink', {self = a}) end end\n"
     "function on_timer(a) command{steer = a, velocity = {0, 0}} end",
     STARTS " LIMIT 2", "set,0\nblink,700"},
    /* All three hear each step, but two ignore it: one the sound, and one the walker's entry. */
    {"script: [{spawn: d, like: dull}, {spawn: a, like: ally}, {spawn: k, like: kit, to: [0, 1]},\n"
     "  {route: k, to: [1.5, 1]}]",
     SAY "function on_hear(a, n) say(a.name, n.sound, n.source.name, n.at.x) end",
     "SELECT tick, detail ->> 'ui', (SELECT sum(heard) FROM hearing) FROM ops WHERE kind = 'ui'",
     "6,ann/footstep/k/0.75,6\n11,ann/footstep/k/1.5,6"},
    /* An empty table is an empty list, or an empty map. */
    {"",
     "function on_start() start('doze', {}) command{repeat_ = 2, steps = {}}\n"
     "  command{ui = 'x', after = {}} end",
     TEXTS, "1,x"},
    /* A command's condition is tested as it is obeyed. */
    {"",
     "function on_start() local function when(n) return {var = 'ann.n', is = n} end\n"
     "  command{do_ = 'rest', with = {self = 'ann'}, if_ = when(0)}\n"
     "  command{do_ = 'blink', with = {self = 'ann'}, if_ = when(1)} entity('ann').vars.n = 1 end",
     STARTS, "blink,100"},
    /* A variable that a rule sets goes on changing at its rate. */
    {"duration: 9\n"
     "script: [{set: ann, vars: {heat: {value: 0, rate: 1, levels: [3]}}}]",
     SAY "function on_cross(a, var, level, rising) say(var, level, tostring(rising))\n"
         "  if rising then a.vars.heat = -1 end end",
     TEXTS, "31,heat/3/true\n71,heat/3/true"},
    {"", SAY "function on_start() say(math.type(math.random(0))) end", TEXTS, "1,integer"},
    /* Each hook draws afresh, over the whole range. */
    {"",
     "function on_start() timer('ann', 't', 0) end\n"
     "function on_timer(a) command{ui = tostring(math.random(3, 6))} a.vars.n = a.vars.n + 1\n"
     "  if a.vars.n < 60 then timer(a, 't', 0) end end",
     "SELECT DISTINCT detail ->> 'ui' FROM ops WHERE kind = 'ui' ORDER BY 1", "3\n4\n5\n6"},
};

TEST_EACH(hooks_act_and_survive_replay_and_audit, COUNT_OF(cases)) {
    struct process program = run(cases[index].more, cases[index].lua);
    REQUIRE_EXIT(program, 0);
    ck_assert_str_eq(sessions_sql(cases[index].query), cases[index].rows);
    program = TROUPE("audit", "s.yaml");
    REQUIRE_EXIT(program, 0);
    ck_assert_int_eq(remove(scratch_path("r.lua")), 0);
    program = TROUPE("replay", "1");
    REQUIRE_EXIT(program, 0);
}

TEST(a_fork_keeps_the_rules) {
    struct process program =
        run("duration: 8", "function on_idle(a) command{wait = a, for_ = math.random()} end");
    REQUIRE_EXIT(program, 0);
    ck_assert_int_eq(remove(scratch_path("r.lua")), 0);
    program = TROUPE("fork", "1", "--tick", "30", "--duration", "8");
    REQUIRE_EXIT(program, 0);
    ck_assert_str_eq(sessions_sql("SELECT count(*), count(DISTINCT hash) FROM sessions"), "2,1");
}

static const struct {
    const char *lua, *message;
} failures[] = {
    {"local x = actor.vars.missing + 1", "arithmetic on a nil value"},
    {"while true do end", "endless loop"},
    {"local t = {} while true do t = {t, t, t, t} end", "memory"},
    {"local function f() return 1 + f() end f()", "endless recursion"},
    {"for i = 1, 1e9 do timer(actor, 't' .. i, 1) end", "instructions"},
    {"for i = 1, 1e9 do actor.vars['v' .. i] = 1 end", "instructions"},
    {"start('rets', {self = actor})", "did you mean \"rest\"?"},
    {"command{route = 'anne', to = {0, 0}}", "did you mean \"ann\"?"},
    {"command{ui = {}}", "not a map"},
    {"command{at = 3, ui = 'x'}", "use a timer"},
    {"local t = {} t.steps = t command(t)", "contains itself"},
    {"actor.vars.n = print", "not a function"},
    {"actor.vars.n = 1 / 0", "out of range"},
    {"print(actor.nmae)", "did you mean \"name\""},
};

TEST_EACH(a_hook_that_fails_keeps_its_recording, COUNT_OF(failures)) {
    struct process program =
        run("script: [{at: 2, sound: bang, from: pot}]",
            scratch_printf("function on_hear(actor)\n  %s\nend", failures[index].lua));
    REQUIRE_EXIT(program, 1);
    REQUIRE_CONTAINS(program.err, "r.lua:2: ");
    REQUIRE_CONTAINS(program.err, failures[index].message);
    ck_assert_str_eq(sessions_sql("SELECT status, ticks, error LIKE '%r.lua:2:%' FROM sessions"),
                     "failed,20,1");
    program = TROUPE("replay", "1");
    REQUIRE_EXIT(program, 1);
    REQUIRE_CONTAINS(program.out, "It fails in the same way, at tick 20");
}

TEST(hooks_that_raise_each_other_for_ever_fail) {
    struct process program = run("script: [{set: ann, vars: {n: {value: 0, levels: [1]}}},\n"
                                 "  {set: ann, vars: {n: 2}}]",
                                 "function on_cross(a)\n a.vars.n = 2 - a.vars.n end");
    REQUIRE_EXIT(program, 1);
    REQUIRE_CONTAINS(program.err, "r.lua:2: hooks have raised one another");
}

TEST(a_loop_that_takes_no_time_is_named_where_it_was_given) {
    struct process program =
        run("", "function on_start()\n"
                " command{until_ = {var = 'ann.n'}, steps = {{release = 'pot'}}}\n"
                " command{wait = 'bob', for_ = 1} end");
    REQUIRE_EXIT(program, 1);
    REQUIRE_CONTAINS(program.err, "r.lua:2: `until` ran more than");
    scratch_write("r.lua", "");
    scratch_write("in.jsonl", "\n\n{\"at\": 1, \"until\": {\"var\": \"ann.n\"}, "
                              "\"steps\": [{\"release\": \"pot\"}]}\n");
    program = TROUPE("run", "s.yaml", "--no-db", "--inputs", "in.jsonl");
    REQUIRE_EXIT(program, 1);
    REQUIRE_CONTAINS(program.err, "in.jsonl:3: `until` ran more than");
}

TEST(a_mistake_at_load_is_bad_input) {
    struct process program = run("", "\nfunction on_heer() end");
    REQUIRE_EXIT(program, 2);
    REQUIRE_CONTAINS(program.err, "r.lua:2: unknown hook");
}

TEST(printing_says_where_and_when) {
    struct process program = run("script: [{at: 1.5, sound: bang, from: pot}]",
                                 "function on_hear(a, noise)\n print(a, noise.at) end");
    REQUIRE_EXIT(program, 0);
    REQUIRE_CONTAINS(program.err, "r.lua:2: at 1.5 s: ann [3,0,4]\n");
}

TEST(a_concat_metamethod_gives_its_whole_result) {
    struct process program =
        run("duration: 0.1", "local V = {}\n"
                             "V.__tostring = function(v) return '(' .. v.x .. ')' end\n"
                             "V.__concat = function(a, b) return tostring(a) .. tostring(b) end\n"
                             "function on_start()\n"
                             "  local v = setmetatable({x = 1}, V)\n"
                             "  print('at ' .. v, v .. '!', 'a' .. 'b' .. v .. v .. 2)\n"
                             "end");
    REQUIRE_EXIT(program, 0);
    REQUIRE_CONTAINS(program.err, "at (1)");
    REQUIRE_CONTAINS(program.err, "(1)!");
    REQUIRE_CONTAINS(program.err, "ab(1)(1)2");
}
