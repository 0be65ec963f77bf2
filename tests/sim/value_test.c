/* Top-level variables, lists and entities in a session: each rule with values worked by hand. */
#include "sim/reload/playtest.h"
#include "sim/state/entity.h"
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"

static const char setting[] = "tick_rate: 10\n"
                              "vars: {gold: 1, line: [], boss: {entity: cy}}\n"
                              "clips: {point: {length: 3, interruptible: true, events: {now: 2}}}\n"
                              "actors:\n"
                              "  guard: {speed: 1, vars: {suspect: null, price: 4}}\n"
                              "  cy: {at: [0, 3]}\n"
                              "  copy: {count: 0, at: [4, 0], vars: {pals: [7, {entity: cy}]}}\n";

/* Every variable that an operation sets. */
#define SETS                                                                                       \
    "SELECT sim_ms, actor, v.value ->> 'name', v.value ->> 'value' "                               \
    "FROM ops, json_each(detail, '$.vars') v WHERE kind = 'vars' AND NOT withdrawn"
#define SHOWN "SELECT group_concat(detail ->> 'ui', ' ') FROM ops WHERE kind = 'ui'"
#define FAILED "SELECT outcome, reason FROM failed_steps"
#define GUEST "{spawn: guest, like: copy}"
#define NAMESAKE "{at: 1, remove: guest}, {at: 1, spawn: guest, like: copy}"

static const struct rule rules[] = {
    {"setting a top-level variable waits for nobody, and nobody waits for it",
     "interactions: {pay: {roles: [a], steps: [{wait: a, for: 2}, {set: world, add: {gold: 3}}]}}\n"
     "script: [{do: pay, with: {a: guard}}, {at: 1, set: world, add: {gold: {var: guard.price}}},\n"
     "  {at: 1, do: pay, with: {a: cy}}]",
     {(SETS), "1000 world gold 5; 2000 world gold 8; 3000 world gold 11",
      "SELECT count(*) FROM op_channels WHERE object = 'world'", "0",
      "SELECT cue, n FROM cues WHERE actor = 'world'", "vars 5; vars 8; vars 11"}},
    {"a top-level variable may change by itself, and be waited for",
     "script: [{set: world, vars: {gold: {rate: 2, max: 5}}},\n"
     "  {wait: guard, until: {var: gold, above: 4.9}}, {ui: rich, from: guard}]",
     {"SELECT sim_ms BETWEEN 1950 AND 2300 FROM ops WHERE kind = 'ui'", "1"}},
    {"a renderer that showed a withdrawn top-level set takes it back",
     "script: [{play: {guard: point}, events: {now: [{set: world, vars: {gold: 9}}]}},\n"
     "  {at: 1, cancel: guard}, {at: 4, ui: end}]\nstalls: [{at: 1, for: 2}]",
     {"SELECT cue, n FROM cues WHERE actor = 'world'", "vars 9; vars 1"}},
    {"take removes the first match, and comes before append",
     "script: [{set: world, append: {line: [a, 2, a, {entity: cy}]}},\n"
     "  {at: 1, set: world, append: {line: a}, take: {line: [a, cy, absent]}},\n"
     "  {at: 2, set: guard, append: {suspect: {var: line}}}]",
     {SETS, "0 world line [\"a\",2,\"a\",\"cy\"]; 1000 world line [2,\"a\",\"a\"]; "
            "2000 guard suspect [2,\"a\",\"a\"]"}},
    {"conditions test a list's items and its length, and an entity's name",
     "script: [{ui: no, if: {var: line}}, {ui: a, if: {var: guard.suspect, is: []}},\n"
     "  {set: world, append: {line: [x, {entity: cy}]}}, {ui: b, if: {var: line, above: 1, below: "
     "3}},\n"
     "  {ui: c, if: {var: line, has: [cy, x]}}, {ui: no, if: {var: line, has: [x, y]}},\n"
     "  {ui: d, if: {var: boss, is: cy}}, {ui: e, if: {var: line, has: {var: boss}}},\n"
     "  {ui: no, if: {var: boss, is: {entity: guard}}}, {ui: f, if: {var: boss}},\n"
     "  {ui: no, if: {var: guard.suspect, is: {entity: {var: guard.suspect}}}}]",
     {SHOWN, "a b c d e f"}},
    {"a step fails on what is not a list or a number, and changes nothing",
     "script: [{set: guard, vars: {suspect: 3}}, {set: guard, add: {price: 1}, append: {suspect: "
     "a}},\n"
     "  {set: world, add: {gold: {var: boss}}}, {at: 1, set: world, vars: {boss: 1}}]",
     {FAILED,
      "cancelled cannot append to guard.suspect, which is not a list; "
      "cancelled cannot add to world.gold, which is given an amount that is not a number",
      SETS, "0 guard suspect 3; 1000 world boss 1"}},
    {"a list stops at its limit",
     "script: [{set: world, vars: {line: [1]}},\n"
     "  {repeat: 10, steps: [{set: world, append: {line: {var: line}}}]}]",
     {"SELECT max(json_array_length(detail, '$.vars[0].value')) FROM ops", "512", FAILED,
      "cancelled cannot append to world.line, which would be longer than a list can be"}},
    {"a removal clears every holder, with one operation for each",
     "script: [" GUEST ", {set: guard, vars: {suspect: {entity: cy}}},\n"
     "  {set: world, vars: {line: [{entity: cy}, cy, {entity: cy}]}}, {at: 1, remove: cy}]",
     {SETS " AND tick = 10",
      "1000 guard suspect null; 1000 guest pals [7]; 1000 world line [\"cy\"]; 1000 world boss "
      "null",
      "SELECT group_concat(cue, ' ') FROM cues WHERE at_ms = 1000", "remove vars vars vars"}},
    {"a variable that has moved on is left alone",
     "script: [{set: world, vars: {boss: {entity: guard}}}, {at: 1, remove: cy}]",
     {SETS, "0 world boss guard"}},
    {"a handler does not store a namesake",
     "script: [" GUEST ", {play: {guard: point}, events: {now: [\n"
     "  {set: guard, vars: {suspect: {entity: guest}}}, {set: world, append: {line: {entity: "
     "guest}}}]}},\n" NAMESAKE "]",
     {SETS, "2000 guard suspect null; 2000 world line []"}},
    {"nor does a command that had to wait",
     "script: [" GUEST ", {wait: guard, for: 2},\n"
     "  {set: guard, vars: {suspect: {entity: guest}}}, " NAMESAKE "]",
     {SETS, "2000 guard suspect null"}},
    {"nor a role, but a name in an interaction means whoever has it then",
     "interactions: {note: {roles: [a, b], steps: [{wait: a, for: 2},\n"
     "  {set: a, vars: {suspect: {entity: b}}}]},\n"
     "  spot: {steps: [{wait: cy, for: 3}, {set: cy, vars: {seen: {entity: guest}}}]}}\n"
     "script: [" GUEST ", {do: note, with: {a: guard, b: guest}}, {do: spot}, " NAMESAKE "]",
     {SETS, "2000 guard suspect null; 3000 cy seen guest"}},
    {"an entry's variable means the declared entity, even in a spawn decided ahead",
     "script: [" GUEST ", {play: {guard: point}, events: {now: [{spawn: late, like: copy}]}},\n"
     "  {at: 1, remove: cy}, {at: 1, spawn: cy, like: copy}]",
     {"SELECT actor, detail ->> '$.vars[0].value' FROM ops WHERE kind = 'spawn'",
      "guest [7,\"cy\"]; cy [7]; late [7]"}},
    {"a withdrawn spawn is cleared",
     "script: [{play: {guard: point}, events: {now: [{spawn: late, like: cy}]}},\n"
     "  {at: 0.5, set: world, vars: {boss: {entity: late}}}, {at: 1, cancel: guard}]",
     {SETS, "500 world boss late; 1000 world boss null"}},
    {"a handler that removes an entity and sets its holder leaves what it set",
     "script: [{play: {guard: point}, events: {now: [{remove: cy}, {set: world, vars: {boss: "
     "5}}]}}]",
     {SETS, "2000 world boss 5"}},
    {"a variable is a target, and a list stands for its first entity",
     "script: [" GUEST ", {set: world, vars: {line: [x, {entity: guest}, {entity: cy}]}},\n"
     "  {turn: guard, to: {var: line}}, {route: guard, to: {var: boss}, near: 1},\n"
     "  {route: guard, to: {var: guard.suspect}}]",
     {"SELECT detail ->> 'facing' FROM ops WHERE kind = 'place'", "90",
      "SELECT length_m FROM routes", "2", FAILED, "unreachable suspect holds no entity"}},
    {"a role that a variable bound is not played by a namesake",
     "interactions: {arrest: {roles: [a, b], steps: [{wait: a, for: 2}, {route: a, to: b}]}}\n"
     "script: [" GUEST ", {set: world, vars: {boss: {entity: guest}}},\n"
     "  {do: arrest, with: {a: guard, b: {var: boss}}}, " NAMESAKE "]",
     {"SELECT count(*) FROM routes", "0", "SELECT reason FROM interactions WHERE name = 'arrest'",
      "guest was removed"}},
};

TEST_EACH(values_follow_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

TEST_EACH(values_survive_a_restore_at_every_tick, COUNT_OF(rules)) {
    take_check_restores(setting, &rules[index]);
}

TEST(without_top_level_vars_an_entity_may_be_called_world) {
    take_check_rule("", &(struct rule){"it is an ordinary role",
                                       "objects: {world: {vars: {n: 1}}}\nscript: [{wait: world, "
                                       "for: 2}, {set: world, add: {n: 1}}, {remove: world}]",
                                       {SETS, "2000 world n 2"}});
}

TEST(an_offer_may_depend_on_a_top_level_variable) {
    take_check_rule(
        "vars: {open: false}\nduration: 6\n",
        &(struct rule){
            "it is taken only once the bar has opened",
            "actors: {ann: {vars: {thirst: 9}, needs: [thirst]}}\n"
            "objects: {bar: {offers: {drink: {satisfies: {thirst: 9}, if: {var: open}}}}}\n"
            "interactions: {drink: {roles: [a], steps: [{wait: a, for: 1}]}}\n"
            "script: [{at: 2, set: world, vars: {open: true}}]",
            {"SELECT asked_ms >= 2000 FROM interactions WHERE name = 'drink'", "1"}});
}

/* The rule's command waits for the next tick, and by then the guest may have been replaced. */
TEST_EACH(a_rules_command_does_not_store_a_namesake, 2) {
    static const char lua[] =
        "function on_start() timer('guard', 'note', 0.95) end\n"
        "function on_timer(g) command{set = g, vars = {suspect = entity('guest')}} end\n";
    const char *scenario =
        scratch_printf("troupe: 1\nrules: r.lua\n%sscript: [" GUEST ", {wait: guard, for: 2}%s]",
                       setting, index ? ", " NAMESAKE : "");
    struct playtest play;
    playtest_start(&play, &(struct draft){{{"s.yaml", scenario}, {"r.lua", lua}}, 2, {0}}, 1);
    for (int64_t ticks = 1; ticks < 30; ticks++) {
        REQUIRE(playtest_run_to(&play, ticks), "%s", play.error.message);
        playtest_restore(&play);
    }
    struct value suspect = entity_var(play.sim, variable_owner(play.sim, "guard"), "suspect");
    ck_assert_int_eq(suspect.kind, index ? VALUE_NONE : VALUE_ENTITY);
    playtest_release(&play);
}
