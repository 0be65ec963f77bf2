/* Spawning, listing and storing entities from Lua. Each expected line was worked out by hand. */
#include "runtime/sessions.h"

static const char setting[] =
    "troupe: 1\n"
    "rules: r.lua\n"
    "tick_rate: 10\n"
    "duration: 8\n"
    "sounds: {bang: {noise: 20}}\n"
    "vars: {gold: 5, line: []}\n"
    "objects:\n"
    "  bench: {at: [4, 0], facing: 90, tags: [wood], vars: {worn: 1},\n"
    "    parts: {left: {at: [0, 1], facing: 180, tags: [seat]}, right: {tags: [seat]}}}\n"
    "  stool: {count: 2, at: [9, 9], tags: [seat, wood]}\n"
    "  mug: {count: 0}\n"
    "  crate: {count: 0, solid: [1, 1, 1]}\n"
    "actors:\n"
    "  ann: {at: [0, 0], speed: 2}\n"
    "  bob: {at: [0, 2], hearing: 0}\n"
    "  guest: {count: 0, at: [1, 5], hearing: 0, does: doze, vars: {thirst: 3}}\n"
    "interactions:\n"
    "  doze: {roles: [self], steps: [{wait: self, for: 50}]}\n"
    "  go: {roles: [self, to], steps: [{route: self, to: to}]}\n"
    "  leave: {roles: [self], steps: [{remove: self}]}\n"
    "  chat: {roles: [host, all], groups: [all], steps: [{wait: all, for: 1}, {wait: host, for: "
    "1}]}\n"
    "  fetch: {steps: [{wait: bob, for: 2}, {wait: ann, for: 1}, {route: ann, to: mug}]}\n"
    "  sit:\n"
    "    roles: [self]\n"
    "    steps: [{claim: bench.any, as: seat}, {spawn: mug, like: mug, as: cup},\n"
    "      {parent: cup, to: self}, {route: self, to: seat}]\n";

static const char *scenario(const char *more, const char *lua) {
    scratch_write("r.lua", lua);
    return scratch_write("s.yaml", scratch_printf("%s%s\n", setting, more));
}

/* Returns what the rules printed, without the places and times. */
static const char *printed(const char *err) {
    const char *text = "";
    for (const char *at = err; (at = strstr(at, " s: "));) {
        at += strlen(" s: ");
        text = scratch_printf("%s%s%.*s", text, *text ? "|" : "", (int)strcspn(at, "\n"), at);
    }
    return text;
}

#define START(lua) "function on_start() " lua " end\n"
#define LATER(first, then) START("timer(nil, 't', 1) " first) "function on_timer() " then " end\n"
#define NAMES "local function names(list) return table.concat(list, ',') end\n"

static const struct {
    const char *more, *lua, *lines;
} cases[] = {
    {"",
     START("local a, b = spawn{like = 'guest'}, spawn{like = 'guest', to = {2, 3}, face = 'bob',"
           "  vars = {thirst = 9, pal = entity('ann')}}"
           "print(a, a.at, a.vars.thirst, a.exists, b, b.at, b.vars.thirst, b.vars.pal.at, a == b)"
           "print(spawn{like = 'mug', name = 'cup', to = 'bench.left'}.at, entity('cup').facing,"
           "  spawn{like = b, spawn = 'ann', to = b, face = 30}, entity('ann_2').facing)"),
     "guest [1,0,5] 3 true guest_2 [2,0,3] 9 [0,0,0] false|[5,0,0] 270 ann_2 30"},
    /* What the hook starts comes before `does`, and its timers ring. */
    {"",
     START("local g = spawn{like = 'guest'} start('go', {self = g, to = {1, 6}}) timer(g, 'x', "
           "3)") "function on_timer(g) print(g, g.at) end",
     "guest [1,0,6]"},
    {"",
     START("print(spawn{like = 'crate', to = {0, 2}}) print(spawn{like = 'crate', to = {0, 7}})"
           "print(spawn{like = 'crate', to = {0.5, 7}}) spawn{like = 'guest'}"
           "print(spawn{like = 'crate', to = 'guest'}) print(path({-2, 7}, {2, 7}) > 4)"),
     "nil crate is blocked by bob|crate|nil crate_2 is blocked by crate|"
     "nil crate_2 is blocked by guest|true"},
    {"",
     NAMES START("print(names(all('seat')), names(all('wood')), names(all('stool')))"
                 "spawn{like = 'guest'} spawn{like = 'bench', name = 'pew'}"
                 "print(#all(), names(all('bench')), names(all('stool_2')), #all('mug'))"
                 "local s = all('seat')[1]"
                 "print(s.parent, s.part, s.at, s.vars.worn, s.tags[1], names(s.parent.tags))"),
     "bench.left,bench.right,stool_1,stool_2 bench,stool_1,stool_2 stool_1,stool_2|"
     "7 bench,pew stool_2 0|bench left [5,0,0] 1 seat wood"},
    {"script: [{do: sit, with: {self: ann}}]",
     NAMES "function on_done(name, outcome, a, r, reason) if name == 'sit' then\n"
           "  print(r.seat, r.cup, r.cup.parent, names(a.children), a.parent, reason)\n"
           "  start('go', {self = 'bob', to = r.seat})\n"
           "else print(a, distance(a, 'bench.right')) end end",
     "bench.right mug ann mug nil nil|bob 0"},
    {"script: [{do: go, with: {self: ann, to: mug}}]",
     "function on_done(name, outcome, a, r, reason) print(outcome, reason) end",
     "unreachable mug does not exist"},
    {"",
     NAMES START(
         "start('chat', {host = 'ann', all = {entity('bob'), spawn{like = 'mug'}}})"
         "start('chat', {host = 'ann', all = {}})") "function on_done(name, outcome, a, r) "
                                                    "print(r.host, #r.all, names(r.all)) end",
     "ann 2 bob,mug|ann 0 "},
    /* The script's mug has the name of one that an interaction removed, or never spawned. */
    {"  sip: {steps: [{spawn: mug, like: mug}, {remove: mug}, {wait: ann, for: 2}]}\n"
     "script: [{do: sip}, {at: 1, spawn: mug, like: mug}, {at: 3, remove: mug}, {at: 4, do: sip}]",
     "function on_done(name, outcome, a, r) print(r.mug, entity('mug')) end", "nil mug|mug nil"},
    {"  sip: {steps: [{route: ann, to: crate}, {spawn: mug, like: mug, after: ann}]}\n"
     "script: [{do: sip}, {at: 7, spawn: crate, like: crate, to: [7, 7]}]",
     "function on_done(name, outcome, a, r) print(outcome, r.mug) end", "unreachable nil"},
    /* The reason lasts until bob's step ends, through each restore of the audit. */
    {"script: [{do: fetch}]",
     "function on_done(name, outcome, a, r, reason) print(now()) vars.why = reason print(reason) "
     "end",
     "2|mug does not exist"},
    /* An entity stands for its name. */
    {"",
     START("vars.who = entity('bob') local w = vars.who "
           "print(w.at, w == 'bob', 'bob' ~= w, w == entity('bob'), w == 'ann', w == 1, w == nil)"
           "print(w .. '!', 1 .. w .. w, ('%s %q'):format(w, w), w:upper(), #w, ('bobby'):find(w))"
           "print(w < 'cy', w >= entity('ann'), entity(w), (('x'):gsub('x', {x = w})))"),
     "[0,0,2] true false true false false false|bob! 1bobbob bob \"bob\" BOB 3 1 3|"
     "true true bob bob"},
    {"",
     NAMES LATER("vars.gold = vars.gold + 1 table.insert(vars.line, entity('bob'))"
                 "table.insert(vars.line, 1, 'x') vars.line[3] = 2.5 "
                 "local own = {} entity('ann').vars.own = own own[1] = true "
                 "local old = {1} vars.old = old vars.old = 7 old[2] = 2",
                 "print(vars.gold, names(vars.line), vars.line[2].at, entity('ann').vars.own[1],"
                 "  vars.old)"),
     "6 x,bob,2.5 [0,0,2] true 7"},
    /* A removed entity leaves variables, whether they were set at once or by a command. */
    {"script: [{at: 0.5, remove: mug}, {at: 0.7, spawn: mug, like: mug}]",
     NAMES LATER("local m = spawn{like = 'mug'} vars.a = m vars.line = {m, entity('ann')}"
                 "command{set = 'bob', vars = {b = m, c = {m, 1}, d = {}}}",
                 "local v = entity('bob').vars print(vars.a, names(vars.line), v.b, #v.c, #v.d)"),
     "nil ann nil 1 0"},
    /* A hook's spawn takes no name that this hook or a waiting one was given. */
    {"script: [{spawn: mug, like: mug}, {at: 1, do: leave, with: {self: mug}}]",
     "function on_done(name, outcome, a) local new = spawn{like = 'mug'} print(a, a.exists, new)"
     "  timer(nil, 't', 1) end\n"
     "function on_timer() print(spawn{like = 'mug'}) end",
     "mug false mug_2|mug"},
    /* The mug is replaced after the hook has named it, and before its commands begin. */
    {"script: [{spawn: mug, like: mug}, {at: 1, remove: mug}, {at: 1, spawn: mug, like: mug}]",
     LATER("", "local m = entity('mug') start('leave', {self = m}) command{place = m, to = {3, "
               "3}}") "function on_done(name, outcome, a, r, why) print(name, outcome, why, "
                      "entity('mug').at) end",
     "place cancelled mug was removed [0,0,0]|"
     "leave cancelled the former mug does not exist [0,0,0]"},
    {"",
     "local POST, Meta = {bob = {3, 4}}, {} local OWN = setmetatable({bob = 1}, Meta)\n" START(
         "print(POST[entity('bob')][2], POST[entity('ann')], POST.cy, getmetatable(POST),"
         "  getmetatable(OWN) == Meta, getmetatable(setmetatable(POST, Meta)) == Meta)"),
     "4 nil nil nil true true"},
    /* The script may name what the rules spawn. */
    {"script: [{at: 0.5, place: crate_2, to: [7, 7]}, {at: 0.5, place: boss, to: [6, 6]}]",
     LATER("spawn{like = 'crate', to = {2, 8}} spawn{like = 'crate', to = {4, 8}}"
           "spawn{like = 'ann', name = 'boss'}",
           "print(all('crate')[2].at, all('boss')[1].at)"),
     "[7,0,7] [6,0,6]"},
    /* Rules may have their own globals of these names. */
    {"",
     "vars = vars or {own = 1} function spawn(x) return x end\n" START(
         "all = (all or 0) + 1 print(vars.own, spawn(2), all)"),
     "1 2 1"},
    {"", "local function f() local all all = 1 return all end\n" START("print(f(), #all('stool'))"),
     "1 2"},
};

TEST_EACH(rules_see_what_they_spawn_and_store, 2 * COUNT_OF(cases)) {
    size_t number = (size_t)index / 2;
    const char *path = scenario(
        scratch_printf("%s\non_error: %s", cases[number].more, index % 2 ? "skip" : "fail"),
        cases[number].lua);
    struct process program = TROUPE("run", path, "--no-db");
    REQUIRE_EXIT(program, 0);
    ck_assert_str_eq(printed(program.err), cases[number].lines);
    if (index % 2 == 0)
        REQUIRE_EXIT(TROUPE("audit", path), 0);
}

static const struct {
    const char *lua, *message;
    bool is_checked; /* `troupe check` finds it too */
} mistakes[] = {
    {"all('saet')", "unknown tag, actor or object \"saet\"; did you mean \"seat\"?", true},
    {"spawn{like = 'gest'}", "did you mean \"guest\"?", true},
    {"spawn{like = 'mug', fase = 3}", "did you mean \"face\"?", true},
    {"spawn{to = {1, 1}}", "spawn needs \"like\"", false},
    {"spawn{like = 'mug', to = 'mug'}", "mug does not exist", false},
    {"all(nil)", "string expected, got nil", false},
    {"vars.line[2] = 1", "must be a list, with no gaps", false},
    {"vars.line[1] = {}", "but not a table", false},
    {"for i = 1, 1001 do vars.line[i] = i end", "more than 1000 items", false},
    {"timer(all('seat')[1], 't', 1)", "is a part", false},
};

TEST_EACH(a_mistake_names_its_line, COUNT_OF(mistakes)) {
    const char *path =
        scenario("", scratch_printf("function on_start()\n  %s\nend", mistakes[index].lua));
    for (int checks = 0; checks <= mistakes[index].is_checked; checks++) {
        struct process program = checks ? TROUPE("check", path) : TROUPE("run", path, "--no-db");
        const char *said = scratch_printf("%s%s", program.out, program.err);
        ck_assert_int_ne(program.status, 0);
        REQUIRE_CONTAINS(said, "r.lua:2:");
        REQUIRE_CONTAINS(said, mistakes[index].message);
    }
}

TEST(a_check_knows_whose_names_they_are) {
    struct process program =
        TROUPE("check", scenario("", "local function all(x) return x end\n" START(
                                         "all('saet') vars.new = 1 print(vars.new, vars.glod)")));
    const char *said = scratch_printf("%s%s", program.out, program.err);
    REQUIRE_CONTAINS(said, "unknown top-level variable \"glod\"; did you mean \"gold\"?");
    ck_assert(!strstr(said, "saet") && !strstr(said, "\"new\""));
}

/* The sound is shown a second late, behind a stalled walker. */
TEST(a_spawn_is_not_shown_before_its_cause) {
    const char *path = scenario("catch_up: false\nstalls: [{at: 0, for: 1}]\n"
                                "script: [{route: bob, to: [0, 4.8]}, {sound: bang, from: bob}]",
                                "function on_hear() spawn{like = 'mug'}.vars.full = true end");
    REQUIRE_EXIT(TROUPE("run", path), 0);
    ck_assert_str_eq(
        sessions_sql("SELECT kind, CAST(sim_ms AS INT), CAST(start_ms AS INT) FROM ops "
                     "WHERE kind NOT IN ('route', 'hear') ORDER BY op"),
        "sound,2000,3000\nspawn,2000,3000\nvars,2000,3000");
}

TEST(spawns_that_raise_hooks_for_ever_fail) {
    const char *path = scenario("zones: {hall: {box: [[20, 20], [22, 22]]}}",
                                "function on_enter()\n spawn{like = 'bob', to = {21, 21}} end\n"
                                "function on_start() on_enter() end");
    struct process program = TROUPE("run", path, "--no-db");
    REQUIRE_EXIT(program, 1);
    REQUIRE_CONTAINS(program.err, "r.lua:2: 100000 entities have been spawned at one instant");
}

TEST(a_replay_tells_an_entity_from_its_name) {
    const char *path = scenario("", START("vars.who = 'ann' vars.line = {'bob'}"));
    REQUIRE_EXIT(TROUPE("run", path, "--no-db", "--log", "a.trp"), 0);
    scenario("", START("vars.who = entity('ann') vars.line = {entity('bob')}"));
    struct process replay = TROUPE("replay", "a.trp", "--scenario", path);
    REQUIRE_EXIT(replay, 1);
    REQUIRE_CONTAINS(replay.out, "\"ann\"     {\"entity\":\"ann\"}");
    REQUIRE_CONTAINS(replay.out, "[\"bob\"]   [{\"entity\":\"bob\"}]");
}
