/* `troupe why` on a broken `never`: each part of the witness leads back to what made it true. */
#include "support/program.h"
#include "support/test.h"

/* Ann walks at 1 m/s, so a walk east from the start is in the vault after 4 s. What a case adds
 * begins on line 12. */
static const char *const bank =
    "troupe: 1\n"
    "duration: 10\n"
    "vars: {alarm: false, heat: {value: 0, rate: 1}}\n"
    "zones: {vault: {box: [[4, 0, -1], [6, 2, 1]]}}\n"
    "clips: {leap: {length: 1, moves: [0, 0, 5]}}\n"
    "objects: {gem: {at: [0, 0]}}\n"
    "actors: {ann: {at: [0, 0], facing: 90, speed: 1, vars: {fear: {value: 0, rate: 2}}}}\n"
    "interactions:\n"
    "  rob:\n"
    "    roles: [a]\n"
    "    steps: [{route: a, to: [8, 0]}]\n";

#define ROB "script:\n  - {at: 1, do: rob, with: {a: ann}}\n"
#define INSIDE "never: {bad: {who: ann, in: vault}}\n"
#define ALARM "never: {bad: {var: world.alarm}}\n"

static const struct {
    const char *text;
    const char *said[5]; /* in this order */
} cases[] = {
    {ROB INSIDE,
     {"1. the invariant `bad` was broken at 5 s",
      "s.yaml:14: never:", "ann was at [4,0,0], in the zone vault",
      "in interaction 1 (`rob`)\n              s.yaml:11:", "the script asked for `rob` at 1 s"}},
    {"script: [{at: 0, parent: gem, to: ann}, {at: 1, do: rob, with: {a: ann}}]\n"
     "never: {bad: {who: gem, in: vault}}\n",
     {"gem was carried by ann", "moved    at 1 s", "asked for `rob`"}},
    {"script: [{at: 0, route: ann, to: [0.1, 0]}, {at: 2, play: {ann: leap}}]\n" INSIDE,
     {"moved    at 2 s", "ann plays leap"}},
    {"script: [{at: 2, steer: ann, velocity: [1, 0]}]\n" INSIDE,
     {"broken at 6 s", "the last command to steer it was at 2 s"}},
    {"script:\n  - {at: 1, set: world, vars: {alarm: true}}\n"
     "  - {at: 3, set: world, vars: {alarm: false}}\n" ALARM,
     {"world.alarm was true", "set      at 1 s", "s.yaml:13:"}},
    {ROB "rules: r.lua\n" ALARM,
     {"world.alarm was true", "set      at 9 s", "r.lua:2: vars.alarm = true"}},
    {"never: {bad: {var: world.heat, above: 5}}\n",
     {"world.heat was 5.001, changing by 1 a second"}},
    {"never: {bad: {var: ann.fear, above: 5}}\n",
     {"broken at 2.501 s", "changing by 2 a second", "by nothing since the start"}},
};

TEST_EACH(a_broken_never_is_traced_to_its_cause, COUNT_OF(cases)) {
    scratch_write("r.lua", "function on_done()\n  vars.alarm = true\nend\n");
    scratch_write("s.yaml", scratch_printf("%s%s", bank, cases[index].text));
    struct process run = TROUPE("run", "s.yaml", "--no-db", "--log", "s.trp");
    REQUIRE_EXIT(run, 1);
    REQUIRE_CONTAINS(run.out, "troupe why s.trp");
    struct process why = TROUPE("why", "s.trp");
    REQUIRE_EXIT(why, 0);
    const char *rest = why.out;
    for (size_t i = 0; i < COUNT_OF(cases[index].said) && cases[index].said[i]; i++) {
        rest = strstr(rest, cases[index].said[i]);
        REQUIRE(rest, "\"%s\" is not in its place in %s", cases[index].said[i], why.out);
    }
}

TEST(the_json_has_the_witness_and_an_unmet_sometimes_is_no_finding) {
    const char *rest = ROB INSIDE "sometimes: {rings: {var: world.alarm}}\n";
    TROUPE("run", scratch_write("s.yaml", scratch_printf("%s%s", bank, rest)));
    const char *json = TROUPE("why", "last", "--json").out;
    REQUIRE_CONTAINS(json, "\"summary\": \"1 finding");
    REQUIRE_CONTAINS(json, "\"kind\": \"never\"");
    REQUIRE_CONTAINS(json, "\"at_ms\": 4999.5");
    REQUIRE_CONTAINS(json, "\"zone\": \"vault\"");
}
