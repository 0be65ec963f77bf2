/* Conditions, blocks and loops that run until a condition: each rule with values worked by hand. */
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"

static const char setting[] =
    "tick_rate: 10\n"
    "clips: {eat: {length: 1, events: {bite: 0.5}}}\n"
    "actors:\n"
    "  ann: {at: [0, 0], speed: 1, vars: {n: 0, k: 0, mood: 3, state: calm, awake: true}}\n"
    "  bob: {at: [0, 5], speed: 1, vars: {n: 0}}\n";

#define SAID "SELECT detail ->> 'ui', sim_ms FROM ops WHERE kind = 'ui'"
#define PLAYED "SELECT actor, sim_ms FROM ops WHERE kind = 'arb'"
#define ENDED "SELECT outcome, end_ms FROM interactions WHERE name = 'it'"
#define IT(steps) "interactions: {it: {steps: [" steps "]}}\nscript:\n  - {do: it}\n"
#define EAT "{play: {ann: eat}}, {set: ann, add: {n: 1}}"
#define YES "{var: ann.awake}"
#define NO "{var: ann.n}"

#define ON_REMOVAL(steps)                                                                          \
    "interactions: {it: {steps: [{wait: ann, for: 9}], on_cancel: [" steps ", {ui: after}]}}\n"    \
    "script: [{do: it}, {at: 1, remove: ann, now: true}]"
#define FAILED "SELECT count(*) FROM failed_steps"
#define BOB_COUNTED "{var: bob.n, is: 3}"

static const struct rule rules[] = {
    {"a loop in on_cancel ends when its role is gone, and the rest still runs",
     ON_REMOVAL("{until: " NO ", steps: [{spawn: cup, like: bob}, " EAT "]}"),
     {SAID, "after 1000", "SELECT count(*) FROM ops WHERE kind = 'spawn' AND sim_ms = 1000", "1"}},
    {"an on_cancel whose failing steps pass the limit of a tick does not fail the session",
     ON_REMOVAL("{repeat: 1000000, steps: [{wait: ann, for: 1}]}"),
     {ENDED, "cancelled 1000"}},
    {"a wait in on_cancel ends when its role is gone",
     ON_REMOVAL("{wait: ann, until: " NO "}"),
     {SAID, "after 1000", FAILED, "1"}},
    {"nested loops in on_cancel end when their role is gone",
     ON_REMOVAL("{until: " NO ", steps: [{wait: ann, until: " YES "}]}"),
     {SAID, "after 1000", FAILED, "1"}},
    {"a loop with a failing step goes on while it changes its condition",
     ON_REMOVAL("{until: " BOB_COUNTED ", steps: [{wait: ann, for: 1}, {set: bob, add: {n: 1}}]}"),
     {SAID, "after 1000", FAILED, "3"}},
    {"a loop with a failing step goes on while it takes time",
     ON_REMOVAL("{repeat: 4, until: " NO ", steps: [{wait: bob, for: 1}, "
                "{wait: ann, for: 1, after: bob}]}"),
     {FAILED, "4", ENDED, "cancelled 5000"}},
    {"a skipped step takes no time and emits nothing",
     IT("{play: {ann: eat}, if: " NO "}, {play: {ann: eat}, if: " YES "}"),
     {PLAYED, "ann 0", ENDED, "done 1000"}},
    {"a step is tested when it would start, not when it is asked for",
     "script: [{wait: ann, for: 2}, {ui: late, from: ann, if: {var: ann.n, is: 1}},\n"
     "  {at: 1, set: ann, vars: {n: 1}, now: true}]",
     {SAID, "late 2000"}},
    {"a command may have a condition",
     "interactions: {it: {steps: [{wait: ann, for: 5}]}}\n"
     "script: [{do: it, if: " NO "}, {do: it, if: " YES "}, {at: 1, cancel: ann, if: " NO "},\n"
     "  {at: 2, cancel: ann, if: " YES "}]",
     {ENDED, "cancelled 2000"}},
    {"a repeat is tested once",
     IT("{repeat: 3, if: {var: ann.n, is: 0}, steps: [" EAT "]}, "
        "{repeat: 3, if: {var: ann.n, is: 0}, steps: [" EAT "]}"),
     {PLAYED, "ann 0; ann 1000; ann 2000"}},
    {"a block that is taken never falls into its else, and frees the roles of that",
     IT("{if: {var: ann.n, is: 0}, steps: [" EAT "], else: [{play: {bob: eat}}, {ui: no}]}, "
        "{play: {bob: eat}}"),
     {PLAYED, "ann 0; bob 0", SAID, ""}},
    {"else runs instead, lap by lap",
     IT("{repeat: 4, steps: [{if: {var: ann.n, above: 0, below: 3}, steps: [{ui: in}], "
        "else: [{ui: out}]}, " EAT "]}"),
     {SAID, "out 0; in 1000; in 2000; out 3000"}},
    {"a block follows the step before it, but holds back no later step with now",
     IT("{route: bob, to: [2, 5]}, {if: " YES ", steps: [{ui: inner, now: true}]}, "
        "{ui: outer, now: true}"),
     {SAID, "outer 0; inner 2000"}},
    {"a handler is resolved as its clip starts",
     IT("{play: {ann: eat}, events: {bite: [{set: ann, vars: {n: 1}}, {ui: a, if: " NO "}, "
        "{if: " NO ", steps: {ui: b}, else: {ui: c}}]}}"),
     {SAID, "c 500"}},
    {"a loop runs until its condition holds, and what follows waits for it",
     IT("{until: {var: ann.n, above: 2}, steps: [" EAT "]}, {ui: full}"),
     {PLAYED, "ann 0; ann 1000; ann 2000", SAID, "full 3000"}},
    {"it is tested before the first lap",
     IT("{until: " YES ", steps: [" EAT "]}"),
     {PLAYED, "", ENDED, "done 0"}},
    {"the count or the condition ends it, whichever is first",
     IT("{repeat: 2, until: {var: ann.n, is: 5}, steps: [" EAT "]}, {ui: count}, "
        "{repeat: 9, until: {var: ann.n, is: 5}, steps: [" EAT "]}, {ui: condition}"),
     {SAID, "count 2000; condition 5000"}},
    {"loops nest",
     IT("{until: {var: ann.k, is: 3}, steps: [{set: ann, vars: {n: 0}, add: {k: 1}}, "
        "{until: {var: ann.n, is: 2}, steps: [" EAT "]}, {ui: lap}]}"),
     {SAID, "lap 2000; lap 4000; lap 6000"}},
    {"loops for different roles run side by side",
     IT("{until: {var: ann.n, is: 2}, steps: [" EAT "]}, "
        "{until: {var: ann.n, is: 2}, steps: [{play: {bob: eat}}]}"),
     {PLAYED, "ann 0; bob 0; ann 1000; bob 1000"}},
    {"a loop can be cancelled, and on_cancel can have one",
     "interactions: {it: {steps: [{until: {var: ann.k}, steps: [" EAT "]}],\n"
     "  on_cancel: [{ui: no, if: {var: ann.k}}, {until: {var: ann.n, is: 3}, steps: [" EAT "]}]}}\n"
     "script: [{do: it}, {at: 1.5, cancel: ann}]",
     {ENDED, "cancelled 4000", SAID, ""}},
    {"a wait ends at the first test that holds",
     IT("{wait: ann, until: {var: bob.n}}") "  - {at: 1.1, set: bob, vars: {n: 1}}",
     {ENDED, "done 1250"}},
    {"or gives up, to the microsecond",
     IT("{wait: ann, until: {var: bob.n}, every: 0.4, for: 1}"),
     {ENDED, "done 1000"}},
};

TEST_EACH(flow_keeps_its_rules, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

static const struct {
    const char *condition;
    bool holds;
} conditions[] = {
    {"{var: ann.mood, above: 2.999}", true}, {"{var: ann.mood, above: 3}", false},
    {"{var: ann.mood, below: 3}", false},    {"{var: ann.mood, above: 1, below: 2}", false},
    {"{var: ann.mood, is: 3.0}", true},      {"{var: ann.mood, is: '3'}", false},
    {"{var: ann.state, is: calm}", true},    {"{var: ann.state, not: calm}", false},
    {"{var: ann.state, below: 1}", false},   {"{var: ann.awake, is: true}", true},
    {"{var: ann.awake, is: 0.001}", false},  {"{var: bob.later, is: false}", true},
    {"{var: bob.later, below: 1}", true},    {"[" YES ", " NO "]", false},
    {"{all: [" YES ", " YES "]}", true},     {"{any: [" NO ", " YES "]}", true},
    {"{any: [" NO ", " NO "]}", false},      {"{not: [" YES ", " NO "]}", true},
};

TEST_EACH(a_condition_holds_as_it_reads, COUNT_OF(conditions)) {
    const char *script = scratch_printf(
        "script: [{ui: held, if: %s}, {set: bob, vars: {later: 1}}]", conditions[index].condition);
    take_check_rule(setting, &(struct rule){conditions[index].condition,
                                            script,
                                            {SAID, conditions[index].holds ? "held 0" : ""}});
}

static const struct {
    const char *step, *message;
} mistakes[] = {
    {"{ui: a, if: {var: ann.mod}}", "ann has no variable \"mod\"; did you mean \"mood\"?"},
    {"{ui: a, if: {var: bob.mood}}", "bob has no variable \"mood\""},
    {"{ui: a, if: {var: anne.mood}}", "did you mean \"ann\"?"},
    {"{ui: a, if: {var: mood}}", "whose variable"},
    {"{ui: a, if: {var: ann.n, abov: 1}}", "did you mean \"above\"?"},
    {"{ui: a, if: {var: ann.n, above: 2, below: 1}}", "no number is both"},
    {"{ui: a, if: true}", "a condition must be a map"},
    {"{ui: a, if: []}", "needs a condition"},
    {"{until: " NO ", steps: []}", "no steps"},
    {"{wait: ann, for: 1, every: 1}", "how often"},
    {"{until: " NO ", steps: [{wait: ann, for: 0}]}", ":6: `until` ran more than 200000 steps"},
};

TEST_EACH(a_mistake_is_named, COUNT_OF(mistakes)) {
    struct take *take = take_try(scratch_printf("%sscript: [%s]", setting, mistakes[index].step),
                                 (struct session_def){.mode = SESSION_SINGLE});
    REQUIRE_CONTAINS(take->error.message, mistakes[index].message);
    ck_assert_int_eq(take->error.status, take->content ? STATUS_FAILED : STATUS_BAD_INPUT);
    take_destroy(take);
}
