/* troupe why states where each interaction came from, and lists all that failed or was late. */
#include "runtime/sessions.h"

static void record(const char *scenario, const char *lua, const char *inputs, int status) {
    scratch_write("r.lua", lua);
    struct process run = TROUPE("run", scratch_write("s.yaml", scenario), "--inputs",
                                scratch_write("in.jsonl", inputs));
    REQUIRE_EXIT(run, status);
}

static const char *said(struct process why) {
    REQUIRE_EXIT(why, 0);
    return why.out;
}

#define WHY(...) said(TROUPE("why", "last", __VA_ARGS__))

/* Every origin asks for the same interaction, and four of them for the same actor in one tick. */
static const char askers[] =
    "troupe: 1\n"
    "duration: 3\n"
    "tick_rate: 10\n"
    "rules: r.lua\n"
    "sounds: {bang: {noise: 9}}\n"
    "actors: {ann: {}, dan: {reacts: {bang: nod}}, bob: {}, cat: {at: [99, 0], does: nod}}\n"
    "interactions:\n"
    "  nod: {roles: [a], steps: [{wait: a, for: 9}]}\n"
    "  tell: {roles: [a], steps: [{do: nod, with: {a: ann}}]}\n"
    "script:\n"
    "  - {at: 1, sound: bang, from: bob}\n"
    "  - {at: 1, do: tell, with: {a: bob}}\n"
    "  - {at: 1.1, do: nod, with: {a: ann}}\n";

static const char asking_rules[] = "function on_start() timer(nil, 't', 1) end\n"
                                   "function on_timer()\n"
                                   "  start('nod', {a = 'ann'})\n"
                                   "end\n";

static const struct {
    const char *by, *row, *says;
} origins[] = {
    {"does", ",,", "cat was idle at 0 s, and `does: nod`"},
    {"reaction", ",,", "as a reaction to op 1 (bob makes the sound bang)"},
    {"step", ",9,", "the script asked for `tell` at 1 s"},
    {"rule", "r.lua,3,on_timer", "r.lua:3: start('nod'"},
    {"script", ",13,", "s.yaml:13: - {at: 1.1, do: nod"},
    {"client", ",,", "an input at 1.1 s: {\"do\":\"nod\""},
};

TEST(each_origin_is_recorded_and_told) {
    record(
        askers, asking_rules,
        "{\"at\": 1.1, \"ui\": \"x\"}\n{\"at\": 1.1, \"do\": \"nod\", \"with\": {\"a\": \"ann\"}}",
        0);
    for (size_t i = 0; i < COUNT_OF(origins); i++) {
        const char *from = scratch_printf(
            "FROM interactions WHERE name = 'nod' AND asked_by = '%s'", origins[i].by);
        ck_assert_str_eq(
            sessions_sql(scratch_printf("SELECT asked_file, asked_line, asked_hook %s", from)),
            origins[i].row);
        REQUIRE_CONTAINS(
            WHY("--interaction", sessions_sql(scratch_printf("SELECT interaction %s", from))),
            origins[i].says);
    }
}

TEST(an_origin_that_is_not_recorded_is_not_guessed) {
    ck_assert_int_eq(TROUPE("import", source_path("replays/plaza.trp")).status, 0);
    REQUIRE_CONTAINS(WHY("--interaction", "1"), "this recording does not say what asked for");
}

static const struct {
    const char *command, *lua, *says;
} stoppers[] = {
    {"{at: 1, cancel: ann}", "", "the script cancelled `route` at 1 s"},
    {"{at: 1, remove: ann, now: true}", "", "(`remove`) cancelled `route` at 1 s"},
    {"{at: 1, do: flee, with: {a: ann}}", "", "(`flee`) pre-empted `route` at 1 s"},
    {"{at: 1, place: ann, to: [0, 5], now: true}", "", "so `route` planned its route again"},
    {"{ui: x}",
     "function on_start() timer('ann', 't', 1) end\n"
     "function on_timer(a) command{cancel = a} end",
     "r.lua:2: function on_timer"},
};

TEST_EACH(what_stopped_a_walk_is_told, COUNT_OF(stoppers)) {
    record(scratch_printf(
               "troupe: 1\nrules: r.lua\nactors: {ann: {}}\n"
               "interactions: {flee: {roles: [a], priority: 5, steps: [{wait: a, for: 1}]}}\n"
               "script: [{route: ann, to: [9, 0]}, %s]\n",
               stoppers[index].command),
           stoppers[index].lua, "", 0);
    REQUIRE_CONTAINS(WHY("--op", sessions_sql("SELECT op FROM ops WHERE kind = 'stop'")),
                     stoppers[index].says);
}

TEST(a_follower_that_stands_plans_again_and_gives_up_is_explained) {
    record(
        "troupe: 1\nactors: {ann: {}, bob: {at: [7, 0]}}\n"
        "script: [{wait: bob, for: 60}, {at: 1, place: bob, to: [0, 5], now: true},\n"
        "  {repeat: 1, steps: [{route: ann, to: bob, for: 30}, {wait: ann, for: 1, after: bob}]},\n"
        "  {at: 29, place: bob, to: [0, 50], now: true}]\n",
        "", "", 0);
    REQUIRE_CONTAINS(WHY("--entity", "ann", "--at", "20"), "bob, and is standing until");
    REQUIRE_CONTAINS(WHY("--op", sessions_sql("SELECT min(op) FROM ops WHERE kind = 'stop'")),
                     "its target or its way changed at 1 s");
    REQUIRE_CONTAINS(WHY("--op", sessions_sql("SELECT max(op) FROM ops WHERE kind = 'stop'")),
                     "ann did not get there in time");
}

#define WITHOUT_BOB(steps)                                                                         \
    "troupe: 1\nduration: 9\nclips: {wave: {length: 1, events: {peak: 0.5}}}\n"                    \
    "actors: {ann: {}, bob: {}}\n"                                                                 \
    "interactions: {greet: {roles: [a, b], " steps "}}\n"                                          \
    "script: [{remove: bob}, {at: 1, do: greet, with: {a: ann, b: bob}}, {at: 1.2, cancel: "       \
    "ann}]\n"

static const struct {
    const char *scenario;
    int status;
    const char *first, *then;
} troubles[] = {
    {WITHOUT_BOB("steps: [{play: {a: wave, b: wave}}]") "stalls: [{at: 1, for: 2}]\n", 0,
     "1. `greet` failed for ann: cancelled", "s.yaml:5: interactions"},
    {WITHOUT_BOB("steps: [{play: {a: wave}, events: {peak: [{turn: a, to: b}]}}]"), 0,
     "1. a step of `greet` failed for ann: it was passed over", "bob does not exist"},
    {WITHOUT_BOB("steps: [{wait: a, for: 5}], on_cancel: [{route: a, to: b}]"), 0,
     "1. a step of `greet` failed for ann: it was passed over", "at 1.2 s"},
    {"troupe: 1\nactors: {ann: {}}\nexpect: {busy: \"SELECT count(*) > 0, 'idle' AS she FROM "
     "ops\"}\n",
     1, "1. the expectation `busy` failed", "idle"},
    /* The lamp is no actor, and so has no drift episode. */
    {"troupe: 1\nduration: 9\nobjects: {lamp: {}}\nstalls: [{at: 1, for: 4}]\n"
     "script: [{at: 1.1, ui: hello}]\n",
     0, "1. op 1 (the scene shows the text hello) started 3.9 s late, after a stall", "tick 30"},
    {"troupe: 1\nduration: 9\nstalls: [{at: 1, for: 4, thread: render}, {at: 7, for: 0.5}]\n", 0,
     "1. 2 stalls of up to 4 s", "the renderer froze for 4 s at 1 s"},
    {"troupe: 1\nrules: r.lua\nactors: {ann: {}}\nzones: {z: {box: [[5, 5], [7, 7]]}}\n"
     "script: [{at: 2, place: ann, to: [6, 6]}]\n",
     1, "r.lua:1: in on_enter\n", "in the tick that failed, from the script: {\"place\""},
};

TEST_EACH(nothing_that_failed_or_was_late_is_left_out, COUNT_OF(troubles)) {
    record(troubles[index].scenario, "function on_enter() error('boom') end", "",
           troubles[index].status);
    const char *text = WHY(NULL);
    REQUIRE_CONTAINS(text, troubles[index].first);
    REQUIRE_CONTAINS(strstr(text, troubles[index].first), troubles[index].then);
}

TEST(routine_avoidance_is_one_line_after_the_failures) {
    const char *script = "";
    for (int i = 0; i < 8; i++)
        script = scratch_printf("%s  - {at: %d, route: ann, to: [%d, 0]}\n"
                                "  - {at: %d, route: bob, to: [%d, 0]}\n",
                                script, 10 * i, i % 2 ? 0 : 6, 10 * i, i % 2 ? 6 : 0);
    record(scratch_printf("troupe: 1\navoidance: true\ncatch_up: false\n"
                          "actors: {ann: {}, bob: {at: [6, 0]}, cat: {at: [9, 9]}}\nscript:\n%s"
                          "  - {at: 80, remove: cat}\n  - {at: 81, route: ann, to: cat}\n",
                          script),
           "", "", 0);
    const char *episodes = sessions_sql("SELECT count(*) FROM drift_episodes");
    const char *text = WHY(NULL);
    REQUIRE_CONTAINS(text, "1. `route` failed for ann");
    const char *line = strstr(text, "2. routine avoidance");
    REQUIRE(line && strchr(line, '\n')[1] == '\0', "%s", text);
    REQUIRE_CONTAINS(line, scratch_printf(" in %s episodes", episodes));
}
