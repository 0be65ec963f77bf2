/* Claims, `if_busy` and cutscenes: each rule with values worked by hand. */
#include "support/program.h"
#include "support/take.h"
#include "support/test.h"

static const char setting[] =
    "tick_rate: 10\n"
    "clips: {bite: {length: 1}, word: {length: 0.5}, stand: {length: 1},\n"
    "  watch: {length: 4, interruptible: true}}\n"
    "objects:\n"
    "  sofa: {at: [0, 4], parts: {left: {at: [0, 0]}, right: {at: [3, 0]}}}\n"
    "  stove: {at: [1, 0]}\n"
    "  chair: {at: [0, 2], count: 2}\n"
    "actors:\n"
    "  ann: {speed: 1, parts: [arms, head]}\n"
    "  bob: {at: [3, 0], speed: 2}\n"
    "  cy: {at: [6, 0], speed: 1}\n";

#define OPS "SELECT kind, actor, sim_ms FROM ops"
#define OUTCOMES "SELECT name, outcome, end_ms FROM interactions"
#define REASONS "SELECT reason FROM interactions WHERE reason NOT NULL"
#define CLIPS "SELECT clip, start_ms FROM clips ORDER BY start_ms, clip"
#define SIT                                                                                        \
    "interactions:\n"                                                                              \
    "  sit: {roles: [a], steps: [{claim: sofa.any, as: seat}, {route: a, to: seat},\n"             \
    "    {play: {a: watch}}], on_cancel: [{play: {a: stand}}]}\n"
#define COOK                                                                                       \
    "interactions:\n"                                                                              \
    "  cook: {roles: [a], steps: [{claim: stove}, {play: {a: watch, stove: watch}}],\n"            \
    "    on_cancel: [{play: {a: stand}}]}\n"
#define EAT                                                                                        \
    "interactions:\n"                                                                              \
    "  eat: {steps: [{repeat: 3, steps: [{play: {ann: bite}}, {vfx: crumbs}]}],\n"                 \
    "    on_cancel: [{play: {ann: stand}}, {play: {ann: stand}}]}\n"
#define TALK "steps: [{play: {ann: word}}, {play: {ann: word}}]}\n"
#define SCENE                                                                                      \
    "  scene: {priority: 1, marks: {ann: [0, 2], bob: {to: [3, 1], face: 90, speed: 1}},\n"        \
    "    steps: [{ui: title, now: true}, {play: {ann: word}}, {play: {bob: word}},\n"              \
    "      {play: {stove: word}}]}\n"

static const struct rule rules[] = {
    {"`any` is the nearest free part, and with none left the outcome names a holder",
     SIT "script: [{do: sit, with: {a: bob}}, {do: sit, with: {a: ann}}, {do: sit, with: {a: cy}}]",
     {OUTCOMES, "sit done 6000; sit done 8000; sit busy 0", "SELECT length_m FROM routes", "4; 4",
      REASONS, "sofa.any is claimed by ann (sit)"}},
    {"a claim lasts through on_cancel",
     COOK "script: [{do: cook, with: {a: ann}}, {at: 1, cancel: ann},\n"
          "  {at: 1.9, do: cook, with: {a: bob}}, {at: 2, do: cook, with: {a: cy}}]",
     {OUTCOMES, "cook cancelled 2000; cook busy 1900; cook done 6000"}},
    {"a queued interaction claims when its turn comes",
     COOK "script: [{do: cook, with: {a: ann}}, {do: cook, with: {a: ann}}]",
     {OUTCOMES, "cook done 4000; cook done 8000"}},
    {"what pre-empts a holder on the thing itself waits for the claim to end",
     COOK "  grab: {priority: 1, steps: [{claim: stove}, {play: {bob: bite, stove: bite}}]}\n"
          "script: [{do: cook, with: {a: ann}}, {at: 1, do: grab}]",
     {OUTCOMES, "cook preempted 2000; grab done 3000"}},
    {"a part keeps out the whole but not another part, until it is released",
     "interactions: {nap: {steps: [{claim: sofa.left, as: s}, {wait: ann, for: 1}, {release: s},\n"
     "  {wait: ann, for: 1}]}}\n"
     "script: [{do: nap}, {claim: sofa}, {claim: sofa.right}, {claim: sofa.left},\n"
     "  {at: 1.1, claim: sofa}]",
     {"SELECT outcome FROM interactions", "done; busy; done; busy; done"}},
    {"copies go by distance and then by order, and spawned ones count",
     "interactions: {use: {roles: [a], steps: [{claim: chair.any, as: c}, {vfx: mine, from: c},\n"
     "  {wait: a, for: 1}]}}\n"
     "script: [{spawn: stool, like: chair, to: [6, 1]}, {do: use, with: {a: cy}},\n"
     "  {do: use, with: {a: bob}}, {do: use, with: {a: ann}}, {claim: chair.any}]",
     {"SELECT actor FROM ops WHERE kind = 'vfx'", "stool; chair_1; chair_2", REASONS,
      "chair.any is claimed by bob (use)"}},
    {"no step starts before a claim above it, and a loop keeps what it has",
     "interactions: {go: {roles: [s], steps: [{wait: ann, for: 1}, {repeat: 3, steps: [\n"
     "  {claim: s.any, as: seat}, {route: bob, to: seat}, {play: {seat: bite}, after: bob}]}]}}\n"
     "script: [{do: go, with: {s: sofa}}]",
     {"SELECT sim_ms, length_m FROM ops JOIN routes USING (op) LIMIT 1", "1000 5",
      "SELECT sim_ms, mask FROM ops JOIN op_channels USING (op) WHERE object = 'sofa'",
      "3500 1; 4500 1; 5500 1"}},
    {"removing the holder or the thing frees the claim",
     "interactions: {use: {roles: [a], steps: [{claim: stove}, {wait: a, for: 9}]}}\n"
     "script: [{do: use, with: {a: ann}}, {at: 1, remove: ann, now: true},\n"
     "  {at: 2, do: use, with: {a: bob}},\n"
     "  {at: 3, remove: stove}, {at: 4, claim: stove}, {at: 5, spawn: stove, like: stove},\n"
     "  {at: 6, do: use, with: {a: cy}}]",
     {OUTCOMES " WHERE name IN ('use', 'claim')",
      "use cancelled 1000; use cancelled 3000; claim unreachable 4000; use done 15000"}},
    {"a `does` that ends busy is tried again a second later",
     "  dee: {does: peek}\nduration: 4.4\n" COOK
     "  peek: {roles: [a], steps: [{wait: a, for: 0.5}, {claim: stove}]}\n"
     "script: [{do: cook, with: {a: ann}}]",
     {"SELECT asked_ms, end_ms FROM interactions WHERE outcome = 'busy'",
      "0 500; 1500 2000; 3000 3500"}},
    {"`drop` ends at once if a role is busy, and otherwise runs",
     EAT "  talk: {if_busy: drop, " TALK
         "script: [{do: eat}, {at: 1, do: talk}, {at: 4, do: talk}]",
     {OUTCOMES, "eat done 3000; talk busy 1000; talk done 5000", REASONS,
      "ann is held by ann (eat)"}},
    {"what is dropped pre-empts nobody; what is not still does",
     EAT "  guard: {priority: 2, steps: [{wait: bob, for: 1.2}]}\n"
         "  hug: {priority: 1, if_busy: drop, steps: [{play: {ann: word, bob: word}}]}\n"
         "script: [{do: eat}, {do: guard}, {at: 0.5, do: hug}, {at: 1.5, do: hug}]",
     {OUTCOMES, "eat preempted 4000; guard done 1200; hug busy 500; hug done 4500"}},
    {"`interleave` takes turns, and steps that take no time stay with the one before",
     EAT "  talk: {if_busy: interleave, " TALK "script: [{do: eat}, {at: 0.3, do: talk}]",
     {CLIPS, "bite 0; word 1000; bite 1500; word 2500; bite 3000",
      "SELECT sim_ms FROM ops WHERE kind = 'vfx'", "1000; 2500; 4000"}},
    {"two that interleave both get turns",
     EAT "  talk: {if_busy: interleave, " TALK
         "script: [{do: eat}, {at: 0.3, do: talk}, {at: 0.4, do: talk}]",
     {"SELECT interaction FROM ops WHERE kind = 'arb'", "1; 2; 3; 1; 2; 3; 1"}},
    {"a role that comes free is kept until the other's step in progress ends",
     "interactions:\n  eat: {roles: [a], steps: [{repeat: 3, steps: [{play: {a: bite}}]}]}\n"
     "  talk: {if_busy: interleave, steps: [{play: {ann: word, bob: word}}]}\n"
     "script: [{do: eat, with: {a: ann}}, {at: 0.5, do: eat, with: {a: bob}}, {at: 0.7, do: talk}]",
     {"SELECT sim_ms FROM ops WHERE interaction = 3", "1500",
      "SELECT sim_ms FROM ops WHERE interaction = 1", "0; 2000; 3000"}},
    {"a kept role is let go when the other is taken by what cannot be interleaved with",
     "interactions:\n  eat: {steps: [{repeat: 3, steps: [{play: {ann: bite}}]}]}\n"
     "  nap: {steps: [{wait: bob, for: 9}], on_cancel: [{play: {ann: word, bob: word}}]}\n"
     "  talk: {if_busy: interleave, steps: [{play: {ann: word, bob: word}}]}\n"
     "script: [{do: eat}, {do: nap}, {at: 0.5, do: talk}, {at: 2, cancel: bob, only: nap}]",
     {OUTCOMES, "eat done 4000; nap cancelled 4500; talk done 5000"}},
    {"a step of its other role does not use up its turn",
     "interactions:\n  eat: {steps: [{repeat: 3, steps: [{play: {ann: bite}}]}]}\n"
     "  talk: {if_busy: interleave, steps: [{wait: bob, for: 0.2}, {play: {ann: word, bob: "
     "word}}]}\n"
     "script: [{do: eat}, {at: 0.3, do: talk}]",
     {"SELECT sim_ms FROM ops WHERE interaction = 2", "1000"}},
    {"nothing interleaves with on_cancel",
     EAT "  talk: {if_busy: interleave, priority: 1, " TALK
         "script: [{do: eat}, {at: 0.3, do: talk}]",
     {CLIPS, "bite 0; stand 1000; stand 2000; word 3000; word 3500"}},
    {"different parts neither wait for, drop nor pre-empt one another",
     "interactions:\n"
     "  eat: {roles: [a], steps: [{claim: stove}, {play: {a.arms: [bite, bite]}}]}\n"
     "  talk: {roles: [a], priority: 1, if_busy: drop, steps: [{play: {a.head: word}}]}\n"
     "script: [{do: eat, with: {a: ann}}, {at: 0.3, do: talk, with: {a: ann}}]",
     {CLIPS, "bite 0; word 300; bite 1000", OUTCOMES, "eat done 2000; talk done 800"}},
    {"a cutscene waits for the clip, on_cancel and the walks, while the world runs on",
     EAT SCENE "  talk: {if_busy: interleave, priority: 1, steps: [{play: {bob: stand}}]}\n"
               "script: [{do: eat}, {at: 0.5, do: scene}, {at: 1, do: talk},\n"
               "  {at: 2, route: cy, to: [6, 1]}]",
     {"SELECT kind, actor, sim_ms FROM ops WHERE interaction IN (2, 4) ORDER BY op",
      "route bob 500; route cy 2000; route ann 3000; begin null 5000; ui null 5000; arb ann 5000; "
      "arb bob 5000; arb stove 5000",
      "SELECT sim_ms FROM ops WHERE interaction = 3", "5500"}},
    {"on screen too it begins together, when the latest has arrived",
     "catch_up: false\ninteractions:\n" SCENE
     "script: [{play: {cy: [bite, bite, bite]}, also_blocks: [ann]}, {do: scene}]",
     {"SELECT kind, sim_ms, start_ms FROM ops WHERE interaction = 2 AND kind != 'route'",
      "begin 2000 5000; ui 2000 5000; arb 2000 5000; arb 2000 5000; arb 2000 5000"}},
    {"steps with no role, and those on what is claimed or spawned, wait for the latest too",
     "catch_up: false\n"
     "interactions: {scene: {marks: {ann: [0, 2]}, steps: [{ui: one}, {ui: two}, {do: aside},\n"
     "  {spawn: imp, like: stove, now: true}, {claim: sofa.any, as: s}, {play: {s: word}}]},\n"
     "  aside: {steps: [{play: {bob: word}}]}}\n"
     "script: [{play: {cy: [bite, bite, bite]}, also_blocks: [ann]}, {do: scene}]",
     {"SELECT kind, start_ms FROM ops WHERE sim_ms > 0 ORDER BY op",
      "begin 5000; ui 5000; ui 5000; spawn 5000; arb 5000; arb 5000"}},
    {"a further claim waits for the steps above it, so an earlier release cannot undo it",
     "interactions: {go: {steps: [{claim: stove}, {wait: ann, for: 2}, {release: stove},\n"
     "  {wait: bob, for: 1}, {claim: stove}, {wait: bob, for: 5}]}}\n"
     "script: [{do: go}, {at: 3, claim: stove}]",
     {OUTCOMES, "go done 7000; claim busy 3000"}},
    {"a mark with no way to it fails the cutscene, and halts the others",
     "level: {text: \"....#..\\n....#..\\n....#..\\n....#..\\n\"}\n"
     "interactions: {scene: {marks: {ann: [0, 3], bob: [6, 1]}, steps: [{ui: title}]}}\n"
     "script: [{wait: bob, for: 1}, {do: scene}]",
     {OUTCOMES, "wait done 1000; scene unreachable 1000", OPS, "route ann 0; stop ann 1000",
      REASONS, "bob has no way there"}},
};

TEST_EACH(the_rule_holds, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

static const struct {
    const char *interaction, *message;
} mistakes[] = {
    {"if_busy: later", "if_busy must be queue, drop or interleave"},
    {"if_busy: interleave, marks: {a: [1, 1]}", "cannot interleave"},
    {"marks: {a: {face: 90}}", "\"to\""},
    {"marks: {anne: [1, 1]}", "did you mean \"ann\""},
    {"steps: [{claim: sofa.middle}]", "has no part \"middle\""},
    {"steps: [{claim: sofas.any}]", "did you mean \"sofa\""},
    {"steps: [{claim: sofa.any, as: a}]", "already a role"},
    {"steps: [{release: sofa.any}]", "release needs to know which"},
    {"steps: [{move: a, to: sofa, for: 1, events: {land: {claim: sofa}}}]", "handler cannot claim"},
};

TEST_EACH(a_mistake_is_refused_with_its_cause, COUNT_OF(mistakes)) {
    struct bytes text = {0};
    bytes_printf(&text, "%sinteractions: {it: {roles: [a], %s}}", setting,
                 mistakes[index].interaction);
    struct take *take = take_try(bytes_text(&text), (struct session_def){.mode = SESSION_SINGLE});
    ck_assert_int_eq(take->error.status, STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(take->error.message, mistakes[index].message);
    take_destroy(take);
    bytes_release(&text);
}

TEST(claims_show_in_the_state_and_in_sql) {
    const char *path = scratch_write(
        "sit.yaml",
        scratch_printf("troupe: 1\n%s" SIT "script: [{do: sit, with: {a: bob}}]", setting));
    struct process run = TROUPE("run", path);
    REQUIRE_EXIT(run, 0);
    REQUIRE_CONTAINS(TROUPE("state", "last", "--at", "1", "--json").out,
                     "\"claims\":[{\"part\":\"right\",\"by\":\"bob\",\"interaction\":1}]");
    REQUIRE_CONTAINS(TROUPE("state", "last", "--at", "1").out, "sofa     right  bob");
    ck_assert_ptr_null(strstr(TROUPE("state", "last").out, "claimed"));
    REQUIRE_CONTAINS(TROUPE("sql", "SELECT group_concat(tick || coalesce(new, '-')) FROM changes "
                                   "WHERE entity = 'sofa' AND field = 'claim.right[1].by'")
                         .out,
                     "0bob,60-");
}
