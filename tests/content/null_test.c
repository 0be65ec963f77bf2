/* Null, and the words that older YAML reads as booleans. */
#include "content/fixture.h"
#include "runtime/sessions.h"
#include "support/take.h"

#define UI "SELECT detail ->> '$.ui' FROM ops WHERE kind = 'ui'"

static const char *const spellings[] = {"null", "Null", "NULL", "~", "", "!!null ''"};

TEST_EACH(each_spelling_clears_a_variable, COUNT_OF(spellings)) {
    const char *null = spellings[index];
    const char *scenario = scratch_printf(
        "actors: {a: {vars: {target: bob, unset: %s, zero: 0}}}\n"
        "script:\n"
        "- {ui: held, if: {var: a.target, not: %s}}\n"
        "- {set: a, vars: {target: %s}}\n"
        "- {ui: wrong, if: {any: [{var: a.target}, {var: a.unset}, {var: a.zero, is: %s}]}}\n"
        "- {ui: cleared, if: [{var: a.target, is: %s}, {var: a.unset, is: null}]}\n",
        null, null, null, null, null);
    take_check_rule("", &(struct rule){"it clears", scenario, {UI, "held; cleared"}});
}

static const char setting[] =
    "clips: {pull: {length: 3, interruptible: true, events: {click: 2}}}\n"
    "interactions: {idle: {roles: [a], steps: [{wait: a, for: 1}]}}\n"
    "actors: {a: {vars: {t: bob, n: {value: 5, rate: 1}, later: null}}, b: {character: c}}\n"
    "characters: {c: {voice: {}}}\n";

static const struct rule rules[] = {
    {"quoted, it is text",
     "script: [{set: a, vars: {t: 'null'}}, {ui: text, if: [{var: a.t}, {var: a.t, is: 'null'}]},\n"
     "  {ui: wrong, if: {var: a.t, is: null}}]",
     {UI, "text"}},
    {"it ends a rate, and counts as 0 to add",
     "script: [{set: a, vars: {n: ~}}, {at: 2, set: a, add: {n: 1, later: 2}},\n"
     "  {at: 3, ui: right, if: [{var: a.n, is: 1}, {var: a.later, is: 2}]}]",
     {UI, "right"}},
    {"a handler clears at its event",
     "script: [{play: {a: pull}, events: {click: {set: a, vars: {t: null, n: null}}}},\n"
     "  {at: 1, ui: before, if: {var: a.t}},\n"
     "  {at: 2.5, ui: after, if: [{var: a.t, is: ~}, {var: a.n, is: ~}]}]",
     {UI, "before; after"}},
    {"a withdrawn clearing leaves the value",
     "script: [{play: {a: pull}, events: {click: {set: a, vars: {t: null}}}}, {at: 1, cancel: a},\n"
     "  {at: 4, ui: kept, if: {var: a.t, is: bob}}]",
     {UI, "kept"}},
    {"it stands for none",
     "duration: 5\nscript: [{set: a, does: idle}, {at: 1.5, set: a, does: null, now: true},\n"
     "  {parent: b, to: a, now: true}, {at: 1, parent: b, to: ~, now: true},\n"
     "  {voice: b, emotion: null}]",
     {"SELECT count(*) FROM interactions WHERE name = 'idle'", "2",
      "SELECT detail ->> '$.parent' FROM ops WHERE kind = 'parent'", "a; null",
      "SELECT command FROM inputs WHERE kind = 'voice'", "{\"voice\":\"b\",\"emotion\":null}"}},
    {"a zone that is for null is for everyone",
     "zones: {z: {box: [[2, -1], [3, 1]], on_enter: idle, for: null}}\n"
     "script: [{route: b, to: [5, 0]}]",
     {"SELECT actor FROM interactions WHERE name = 'idle'", "b"}},
    {"words such as off are text where nothing takes them for booleans",
     "objects: {lamp: {vars: {t: off}}}\n"
     "script: [{ui: text, if: [{var: lamp.t, is: off}, {var: a.t}]}]",
     {UI, "text"}},
};

TEST_EACH(null_follows_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
    take_check_restores(setting, &rules[index]);
}

TEST(a_recorded_command_tells_null_from_its_text) {
    scratch_write("s.json", "{\"troupe\": 1, \"actors\": {\"a\": {\"vars\": "
                            "{\"x\": 1, \"y\": 1, \"z\": null}}}}");
    scratch_write("in.jsonl", "{\"at\": 0, \"set\": \"a\", \"vars\": "
                              "{\"x\": null, \"y\": \"null\"}}");
    REQUIRE_EXIT(TROUPE("run", "s.json", "--inputs", "in.jsonl"), 0);
    REQUIRE_EXIT(TROUPE("replay", "last"), 0);
    json_t *vars = sessions_at(sessions_json(TROUPE("state", "last", "--json")), "entities/a/vars");
    ck_assert_uint_eq(json_object_size(vars), 1);
    ck_assert_str_eq(TEXT_AT(vars, "y"), "null");
}

static const struct {
    const char *text, *cause;
} refusals[] = {
    {"script: [{ui: null}]", "ui cannot be null"},
    {"script: [{vfx: ~}]", "vfx cannot be null"},
    {"script: [{dump: NULL}]", "dump cannot be null"},
    {"actors: {a: {}}\nscript: [{spawn: null, like: a}]", "spawn cannot be null"},
    {"actors: {a: {}, b: {}}\nscript: [{parent: a, to: b, socket: null}]", "socket cannot be null"},
    {"actors: {a: {parts: [null]}}", "a part cannot be null"},
    {"actors: {a: {vars: {say: Hello, you}}}", "you has no value. A comma ends"},
    {"actors: {a: {vars: { speed: 1,5 }}}", "5 has no value. A comma ends"},
    {"rules: null\nactors: {a: {}}\nscript: [{ui: x, if: {var: a.typo}}]", "no variable \"typo\""},
    {"actors: {a: {vars: {awake: no}}}\nscript: [{ui: x, if: {var: a.awake}}]",
     "s.yaml:2 gives it no, which is text"},
    {"actors: {a: {}}\nscript: [{ui: x, if: {var: a.lit}}, {set: a, vars: {lit: Off}}]",
     "gives it Off"},
    {"actors: {a: {vars: {lit: on}}}\nscript: [{ui: x, if: {var: a.lit, is: true}}]",
     "gives it on"},
    {"actors: {a: {vars: {lit: true}}}\nscript: [{ui: x, if: {var: a.lit, is: yes}}]",
     "only ever a boolean"},
};

TEST_EACH(what_would_be_misread_is_refused, COUNT_OF(refusals)) {
    REQUIRE_CONTAINS(fixture_refusal(scratch_printf("troupe: 1\n%s", refusals[index].text)),
                     refusals[index].cause);
}
