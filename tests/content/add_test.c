/* An `add` to a variable that does not exist, or is not a number. */
#include "content/fixture.h"
#include "runtime/sessions.h"
#include "support/take.h"

static const char setting[] =
    "clips: {pull: {length: 3, events: {click: 2}},"
    " fade: {length: 3, blend_out: 2, events: {click: 2}}}\n"
    "actors: {ann: {vars: {hunger: 50, mood: calm, awake: true}}, bob: {}}\n";

#define EAT "interactions: {eat: {roles: [a], steps: [{set: a, add: {hunger: -1}}]}"

static const struct {
    const char *text, *cause;
} refusals[] = {
    {"script: [{set: ann, add: {hungr: 1}}]", "4:27: cannot add: ann has no variable \"hungr\"; "
                                              "did you mean \"hunger\"?"},
    {"script: [{set: ann, add: {mood: 1}}]", "ann.mood is not a number"},
    {"script: [{set: ann, add: {awake: 1}}]", "ann.awake is not a number"},
    {"script: [{set: bob, add: {hunger: 1}}]", "bob has no variable"},
    {"script: [{set: bob, vars: {x: hi}}, {set: bob, add: {x: 1}}]", "bob.x is not a number"},
    {"script: [{set: ann, vars: {hunger: hi}, add: {hunger: 1}}]", "ann.hunger is not a number"},
    {"script: [{play: {ann: pull}, events: {click: {set: ann, add: {x: 1}}}}]", "no variable"},
    {"script: [{spawn: cy, like: ann}, {set: cy_2, add: {mood: 1}}]", "cy_2.mood is not"},
    {"interactions: {i: {steps: [{spawn: cy, like: bob, as: it}, {set: it, add: {hunger: 1}}]}}",
     "it has no variable"},
    {"interactions: {i: {roles: [a], steps: [{set: a, add: {hungr: 1}}]}}", "a has no variable"},
    {"interactions: {i: {roles: [a], on_cancel: [{set: a, add: {mood: 1}}]}}", "a.mood is not"},
    {EAT "}\nscript: [{do: eat, with: {a: bob}}]", "eat cannot add to its role \"a\": bob has no"},
    {EAT "}\nobjects: {rock: {does: eat}}", "rock has no variable"},
    {EAT ", dine: {roles: [b], steps: [{do: dine, with: {b: ann}}, {do: eat, with: {a: b}}]}}\n"
         "script: [{do: dine, with: {b: bob}}]",
     "dine cannot add"},
};

TEST_EACH(an_add_that_can_never_be_right_is_refused, COUNT_OF(refusals)) {
    REQUIRE_CONTAINS(
        fixture_refusal(scratch_printf("troupe: 1\n%s%s", setting, refusals[index].text)),
        refusals[index].cause);
}

TEST(check_lists_each_wrong_add) {
    scratch_write("s.yaml", scratch_printf("troupe: 1\n%sscript:\n- {set: ann, add: {hungr: 1}}\n"
                                           "- {set: ann, add: {mood: 1}}\n",
                                           setting));
    struct process check = TROUPE("check", "s.yaml");
    REQUIRE_EXIT(check, 2);
    REQUIRE_CONTAINS(check.out, "s.yaml:5:20: error: cannot add: ann has no variable");
    REQUIRE_CONTAINS(check.out, "\ns.yaml:6:20: error: cannot add: ann.mood is not a number\n");
}

TEST(inputs_are_checked_with_the_variables_that_they_set) {
    scratch_write("s.yaml", scratch_printf("troupe: 1\n%s", setting));
    const char *add = "{\"at\": 1, \"set\": \"bob\", \"add\": {\"gold\": 1}}\n";
    scratch_write("in.jsonl", add);
    struct process run = TROUPE("run", "s.yaml", "--inputs", "in.jsonl");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "in.jsonl:1:33: cannot add: bob has no variable \"gold\"");
    scratch_write("in.jsonl",
                  scratch_printf("%s{\"at\": 0, \"set\": \"bob\", \"vars\": {\"gold\": 2}}", add));
    REQUIRE_EXIT(TROUPE("run", "s.yaml", "--inputs", "in.jsonl"), 0);
    ck_assert(
        NUMBER_AT(sessions_json(TROUPE("state", "last", "--json")), "entities/bob/vars/gold") == 3);
}

#define FAILED "SELECT step, passed_over, reason FROM failed_steps"
#define VALUES "SELECT detail ->> '$.vars[0].value' FROM ops WHERE kind = 'vars'"

static const struct rule rules[] = {
    {"text stays text",
     "script: [{set: ann, vars: {hunger: full}}, {at: 1, set: ann, add: {hunger: 1}}]",
     {FAILED, "1 0 cannot add to ann.hunger, which is not a number", VALUES, "full"}},
    {"a set on someone else makes no variable",
     "script: [{set: ann, vars: {x: 1}}, {set: bob, add: {x: 1}}]",
     {FAILED, "1 0 cannot add to bob.x, which was never declared or set", VALUES, "1"}},
    {"a handler's add is judged at its event",
     "script: [{play: {ann: pull}, events: {click: {set: ann, add: {hunger: 1}}}},\n"
     "  {at: 1, set: ann, vars: {hunger: full}, now: true}]",
     {FAILED, "1 1 cannot add to ann.hunger, which is not a number", VALUES, "full"}},
    {"even after its interaction has ended",
     "script: [{play: {ann: fade}, events: {click: {set: ann, add: {hunger: 1}}}},\n"
     "  {at: 0.5, set: ann, vars: {hunger: full}, now: true}]",
     {"SELECT reason FROM failed_steps", "cannot add to ann.hunger, which is not a number", VALUES,
      "full"}},
    {"so it may add to what is set meanwhile",
     "script: [{play: {ann: pull}, events: {click: {set: ann, add: {mood: 1}}}},\n"
     "  {at: 1, set: ann, vars: {mood: 4}, now: true}]",
     {FAILED, "", VALUES, "4; 5"}},
    {"a condition may spare those without the variable",
     "interactions: {eat: {roles: [a], steps: [{set: a, add: {hunger: -1}, if: {var: "
     "a.hunger}}]}}\n"
     "script: [{do: eat, with: {a: bob}}, {do: eat, with: {a: ann}}]",
     {FAILED, "", VALUES, "49"}},
};

TEST_EACH(a_wrong_add_fails_its_step, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
    take_check_restores(setting, &rules[index]);
}

TEST(a_rule_may_make_the_variable) {
    scratch_write("r.lua", "function on_start() entity('bob').vars.gold = 2 end");
    scratch_write("s.yaml", scratch_printf("troupe: 1\nrules: r.lua\n%s"
                                           "script: [{at: 1, set: bob, add: {gold: 1}}]",
                                           setting));
    REQUIRE_EXIT(TROUPE("run", "s.yaml"), 0);
    ck_assert_str_eq(sessions_sql(VALUES), "2\n3");
}

/* Left to chance, bob would be asked to eat, and `fed` would be added to while it is text. */
TEST(random_commands_add_only_to_numbers) {
    scratch_write("s.yaml",
                  "troupe: 1\nduration: 5\nactors: {ann: {vars: {hunger: 5, fed: 0}}, bob: {}}\n"
                  "interactions: {eat: {roles: [a], steps: [{set: a, add: {hunger: -1}}]}}\n"
                  "script: [{set: ann, vars: {fed: never}}]");
    REQUIRE_EXIT(
        TROUPE("soak", "s.yaml", "--seeds", "1", "--random-commands", "600", "--logs", "o"), 0);
    REQUIRE_EXIT(TROUPE("import", "o"), 0);
    ck_assert_str_eq(
        sessions_sql("SELECT count(*) FROM interactions WHERE reason LIKE 'cannot add%'"), "0");
    ck_assert_str_eq(sessions_sql("SELECT count(*) > 0 FROM interactions WHERE name = 'eat'"), "1");
}

TEST(rules_that_never_name_a_variable_excuse_no_misspelling) {
    const char *const slips[] = {"{set: ann, add: {hungr: 1}}", "{ui: x, if: {var: ann.hungr}}"};
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        scratch_write("s.yaml",
                      scratch_printf("troupe: 1\nrules: r.lua\n%sscript: [%s]", setting, slips[i]));
        scratch_write("r.lua", "function on_start() entity('ann').vars.hunger = 2 end");
        REQUIRE_CONTAINS(TROUPE("run", "s.yaml").err, "did you mean \"hunger\"?");
        scratch_write("r.lua", "function on_start() entity('ann').vars['hu' .. 'ngr'] = 2 end");
        REQUIRE_EXIT(TROUPE("run", "s.yaml"), 0);
    }
}

TEST(a_run_with_a_wrong_add_goes_on_but_does_not_pass) {
    scratch_write("s.yaml",
                  scratch_printf("troupe: 1\n%sscript:\n- {set: ann, vars: {hunger: full}}\n"
                                 "- {at: 1, set: ann, add: {hunger: 1}}\n"
                                 "- {at: 2, ui: later}\nexpect: {ran: SELECT 1}\n",
                                 setting));
    struct process run = TROUPE("run", "s.yaml");
    REQUIRE_EXIT(run, 1);
    REQUIRE_CONTAINS(run.err, "s.yaml:6: at 1 s: cannot add to ann.hunger, which is not a number");
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM ops WHERE kind = 'ui'"), "1");
    REQUIRE_CONTAINS(TROUPE("why", "last").out, "cannot add to ann.hunger");
    REQUIRE_EXIT(TROUPE("test", "s.yaml"), 1);
    REQUIRE_EXIT(TROUPE("soak", "s.yaml", "--seeds", "1"), 1);
}
