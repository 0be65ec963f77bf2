/* Late roles, and cycles of waits: each rule with values worked by hand. */
#include "support/program.h"
#include "support/take.h"
#include "support/test.h"

static const char setting[] =
    "tick_rate: 10\n"
    "clips: {punch: {length: 1}, scold: {length: 2}, stand: {length: 0.5},\n"
    "  tussle: {length: 30, interruptible: true}}\n"
    "objects: {counter: {at: [0, 9]}}\n"
    "actors:\n"
    "  ann: {speed: 1, parts: [arms, head], vars: {n: 0}}\n"
    "  bob: {at: [1, 0], speed: 1}\n"
    "  guard: {at: [0, 5], speed: 1, vars: {n: 0}}\n"
    "  cy: {at: [6, 0], speed: 1}\n";

#define OUTCOMES "SELECT name, outcome, end_ms FROM interactions"
#define REASONS "SELECT reason FROM interactions WHERE reason NOT NULL"
#define FIGHT                                                                                      \
    "interactions:\n"                                                                              \
    "  fight: {steps: [{repeat: 9, steps: [{play: {ann: punch, bob: punch}}]}],\n"                 \
    "    on_cancel: [{play: {ann: stand}}]}\n"
#define APPROACH "{wait: g, for: 2.5}"
#define STOP(more, steps)                                                                          \
    "  stop: {roles: [g, who], late: [who], " more "steps: [" steps "]}\n"                         \
    "script: [{do: fight}, {do: stop, with: {g: guard, who: ann}}"
#define SCOLD "{play: {g: scold, who: scold}}"
#define BREAK_UP FIGHT STOP("priority: 1, ", APPROACH ", " SCOLD)
#define HUG                                                                                        \
    "interactions:\n"                                                                              \
    "  hug: {roles: [a, b], late: b, steps: [{wait: a, for: 1}, {play: {a: scold, b: scold}}]}\n"

static const struct rule rules[] = {
    {"it pre-empts when its step is otherwise ready; the clip and then on_cancel come first",
     BREAK_UP "]",
     {OUTCOMES, "fight preempted 3500; stop done 5500",
      "SELECT kind, sim_ms, start_ms FROM ops WHERE sim_ms > 2000",
      "take 2500 2500; arb 3000 3000; arb 3500 3500"}},
    {"a guard who walks there stops the fight on arriving",
     FIGHT STOP("priority: 1, ", "{route: g, to: who, near: 1}, " SCOLD) "]",
     {OUTCOMES, "fight preempted 4500; stop done 6500"}},
    {"it queues behind those who have the role by then, and ahead of later ones",
     HUG "script: [{do: hug, with: {a: ann, b: bob}}, {at: 0.5, wait: bob, for: 2},\n"
         "  {at: 0.6, wait: bob, for: 1}, {at: 1.1, wait: bob, for: 1}]",
     {OUTCOMES, "hug done 5500; wait done 2500; wait done 3500; wait done 6500"}},
    {"`drop` is decided then, and not at the request",
     FIGHT STOP("if_busy: drop, ",
                APPROACH ", " SCOLD) ",\n"
                                     "  {at: 8, do: stop, with: {g: guard, who: ann}}]",
     {OUTCOMES, "fight done 9000; stop busy 2500; stop done 12500", REASONS,
      "ann is held by ann (fight)"}},
    {"a cancel of the entity leaves it alone, until it is taken",
     BREAK_UP ", {at: 1.5, cancel: ann}, {at: 3, cancel: ann}]",
     {OUTCOMES, "fight cancelled 2500; stop cancelled 4500"}},
    {"removing the entity cancels it at once, even if a namesake follows",
     BREAK_UP ", {at: 1, remove: ann, now: true}, {at: 2, spawn: ann, like: ann}]",
     {OUTCOMES " WHERE name = 'stop'", "stop cancelled 1000", REASONS, "ann was removed"}},
    {"its `does` goes on meanwhile; the role may be an entity that the steps name",
     "  keeper: {does: polish}\nduration: 5\n"
     "interactions:\n  polish: {roles: [k], steps: [{play: {k: punch}}]}\n"
     "  order: {late: keeper, steps: [{wait: ann, for: 2.5}, {play: {ann: stand, keeper: "
     "stand}}]}\n"
     "script: [{do: order}]",
     {OUTCOMES " WHERE end_ms <= 3500",
      "order done 3500; polish done 1000; polish done 2000; polish preempted 3000"}},
    {"so does its steering",
     HUG "script: [{steer: bob, velocity: [1, 0]}, {at: 0.5, do: hug, with: {a: ann, b: bob}}]",
     {"SELECT sim_ms FROM ops WHERE kind = 'stop'", "1500"}},
    {"a role that a claim binds may be late",
     FIGHT "  pick: {priority: 1, late: [it], steps: [{claim: ann, as: it},\n"
           "    {wait: guard, for: 2.5}, {play: {guard: scold, it: scold}}]}\n"
           "script: [{do: fight}, {do: pick}]",
     {OUTCOMES, "fight preempted 3500; pick done 5500"}},
    {"the late roles of one step are taken together, or not at all",
     "interactions: {talk: {if_busy: drop, priority: 1, late: [ann, bob], steps: [\n"
     "  {wait: guard, for: 1}, {play: {guard: stand, ann: stand, bob: stand}}]},\n"
     "  hold: {priority: 1, steps: [{wait: bob, for: 1.5}]}}\n"
     "script: [{wait: ann, for: 9}, {do: hold}, {do: talk}, {at: 2, do: talk}]",
     {OUTCOMES, "wait preempted 3000; hold done 1500; talk busy 1000; talk done 3500"}},
    {"a step that is skipped takes nothing, nor does the instant step after it",
     FIGHT STOP("priority: 1, ", APPROACH ", {play: {g: scold, who: scold}, if: {var: g.n, is: 1}},"
                                          " {set: g, add: {n: 1}}") "]",
     {OUTCOMES, "fight done 9000; stop done 2500"}},
    {"nor does the test of a block or a loop: a step inside it does",
     FIGHT STOP("priority: 1, ", "{until: {var: g.n, is: 1}, steps: [" APPROACH
                                 ", {if: {var: g.n, is: 0}, steps: [{wait: g, for: 2}, " SCOLD
                                 "]}, {set: g, add: {n: 1}}]}") "]",
     {OUTCOMES, "fight preempted 5500; stop done 7500"}},
    {"an instant step takes it, when the step before has ended",
     FIGHT STOP("priority: 1, ", APPROACH ", {turn: who, to: g}") "]",
     {OUTCOMES, "fight preempted 3500; stop done 3500"}},
    {"the role is taken with all its parts, at the first step that names any",
     "interactions: {pat: {late: [ann], steps: [{wait: cy, for: 1},\n"
     "  {play: {cy: stand, ann.head: stand}}, {play: {ann.arms: punch}}]}}\nscript: [{do: pat}]",
     {"SELECT sim_ms FROM ops", "1000; 1000"}},
    {"an entity that also plays a role that is not late is held from the start",
     "interactions: {it: {roles: [a, b], late: b, steps: [{wait: cy, for: 1},\n"
     "  {play: {cy: stand, b: stand}}, {play: {a: stand}}]}}\n"
     "script: [{do: it, with: {a: ann, b: ann}}, {wait: ann, for: 1}]",
     {OUTCOMES, "it done 2000; wait done 3000"}},
    {"on_cancel takes no role: an instant step runs without it, and any other is skipped",
     FIGHT STOP("priority: 1, on_cancel: [" SCOLD
                ", {set: who, add: {n: 1}}, {play: {g: stand}}], ",
                APPROACH ", " SCOLD) ", {at: 1.5, cancel: guard}]",
     {OUTCOMES, "fight done 9000; stop cancelled 2000", "SELECT reason FROM failed_steps",
      "ann is a late role that was never taken", "SELECT sim_ms FROM ops WHERE kind = 'vars'",
      "1500"}},
    {"a cutscene begins without it, and takes it afterwards",
     FIGHT STOP("priority: 1, marks: {g: [0, 3]}, ", "{play: {g: stand}}, " SCOLD) "]",
     {"SELECT kind, sim_ms FROM ops WHERE interaction = 2",
      "route 0; begin 2000; arb 2000; take 2500; arb 3500"}},
    {"on screen, no clip is cut or replaced before a late guard is shown arriving",
     "catch_up: false\n"
     "interactions:\n  fight: {steps: [{play: {ann: tussle, bob: tussle}}],\n"
     "    on_cancel: [{play: {ann: stand}}]}\n"
     "  stop: {priority: 1, late: ann, steps: [{route: guard, to: [0, 1]},\n"
     "    {play: {guard: scold, ann: scold}}]}\n"
     "script: [{do: fight}, {play: {cy: [punch, punch]}, also_blocks: [guard]}, {do: stop},\n"
     "  {at: 4.2, play: {bob: stand}}]",
     {"SELECT kind, sim_ms, start_ms FROM ops WHERE sim_ms > 0 ORDER BY op",
      "take 4000 6000; stop 4000 6000; arb 4000 6000; arb 4200 6000; arb 4500 6500",
      "SELECT end_ms FROM clips WHERE clip = 'tussle'", "6000; 6000"}},
    {"a reaction takes its late role only after the sound that caused it is played",
     "  sentry: {at: [0, 3], reacts: {smack: stop}}\nsounds: {smack: {noise: 9}}\ncatch_up: false\n"
     "interactions:\n  fight: {steps: [{play: {ann: tussle}}]}\n"
     "  stop: {roles: [g], priority: 1, late: ann, steps: [{play: {g: scold, ann: scold}}]}\n"
     "script: [{do: fight}, {play: {cy: [punch, punch]}, also_blocks: [bob]},\n"
     "  {at: 1, sound: smack, from: bob}]",
     {"SELECT kind, start_ms FROM ops WHERE sim_ms = 1100 ORDER BY op",
      "take 2000; stop 2000; arb 2000"}},
    {"in a cycle, it goes ahead of an interaction that has not used the role yet",
     HUG "  chat: {steps: [{play: {ann: stand, bob: stand}}]}\n"
         "script: [{do: hug, with: {a: ann, b: bob}}, {do: chat}, {do: chat}]",
     {OUTCOMES, "hug done 3000; chat done 3500; chat done 4000"}},
    {"if each has used what the other needs, the later one fails at once",
     HUG "script: [{do: hug, with: {a: ann, b: bob}}, {at: 0.5, do: hug, with: {a: bob, b: ann}}]",
     {OUTCOMES, "hug done 3500; hug busy 1500", REASONS,
      "deadlock: ann is held by ann (hug), which is waiting for this interaction"}},
    {"a cycle of three is broken in one place, although another role never rests",
     HUG
     "  duet: {late: ann, steps: [{wait: cy, for: 1}, {play: {cy: scold, ann: scold}},\n"
     "    {until: {var: guard.n, is: 1}, steps: [{wait: guard, for: 1}]}]}\n"
     "duration: 9\n"
     "script: [{do: duet}, {do: hug, with: {a: ann, b: bob}}, {do: hug, with: {a: bob, b: cy}}]",
     {OUTCOMES " WHERE name = 'hug'", "hug done 3000; hug busy 1000"}},
    {"a role below a queued claim serves guests in the order in which they get the claim",
     "interactions: {order: {roles: [g], steps: [{route: g, to: [6, 3]},\n"
     "  {claim: counter, queue: true}, {play: {g: scold, ann: scold}}]}}\n"
     "script: [{do: order, with: {g: guard}}, {do: order, with: {g: cy}}, {wait: ann, for: 1}]",
     {"SELECT name, start_ms, round(end_ms) FROM interactions",
      "order 0 8325; order 0 5000; wait 0 1000"}},
    {"a guest who queues again lets the next guest have the role meanwhile",
     "interactions: {order: {roles: [g], steps: [{repeat: 2, steps: [\n"
     "  {claim: counter, queue: true}, {play: {g: punch, ann: punch}}, {release: counter}]}]}}\n"
     "script: [{do: order, with: {g: bob}}, {do: order, with: {g: cy}}]",
     {OUTCOMES, "order done 3000; order done 4000"}},
    {"of two that each queue for what the other has claimed, the lower priority fails",
     "interactions:\n"
     "  one: {steps: [{claim: counter}, {wait: ann, for: 1}, {claim: cy, queue: true}]}\n"
     "  two: {priority: 1, steps: [{claim: cy}, {wait: bob, for: 2}, {claim: counter, queue: "
     "true}]}\n"
     "script: [{do: one}, {do: two}]",
     {OUTCOMES, "one busy 2000; two done 2000", REASONS,
      "deadlock: what it needs is claimed by bob (two), which is waiting for this interaction"}},
    {"it is no deadlock if a `release` on another role will break the cycle",
     "interactions:\n"
     "  one: {steps: [{claim: counter}, {wait: guard, for: 3}, {release: counter},\n"
     "    {wait: ann, for: 1}, {play: {ann: stand, bob: stand}}], late: bob}\n"
     "  two: {steps: [{wait: bob, for: 2}, {claim: counter, queue: true}, {play: {bob: stand}}]}\n"
     "script: [{do: one}, {do: two}]",
     {OUTCOMES, "one done 4000; two done 3500"}},
    {"the on_cancel that it causes goes first, even on a role that it holds itself",
     "interactions:\n  fight: {steps: [{play: {ann: tussle}}], on_cancel: [{play: {ann: stand, "
     "guard: stand}}]}\n"
     "  stop: {priority: 1, late: ann, steps: [{wait: guard, for: 1},\n"
     "    {play: {guard: scold, ann: scold}}]}\n"
     "script: [{do: stop}, {do: fight}]",
     {OUTCOMES, "stop done 3500; fight preempted 1500"}},
};

TEST_EACH(the_rule_holds, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

TEST_EACH(it_survives_a_restore_at_every_tick, COUNT_OF(rules)) {
    take_check_restores(setting, &rules[index]);
}

TEST(the_rules_see_it_as_busy_only_once_it_is_taken) {
    scratch_write("look.lua",
                  "function on_done(name)\n"
                  "  if name == 'wait' then entity('guard').vars.n =\n"
                  "    entity('guard').vars.n * 10 + (entity('bob').busy and 2 or 1) end\n"
                  "end\n");
    const char *path =
        scratch_write("hug.yaml", scratch_printf("troupe: 1\nrules: look.lua\n%s" HUG
                                                 "script: [{do: hug, with: {a: ann, b: bob}},\n"
                                                 "  {wait: cy, for: 0.5}, {wait: cy, for: 1}]",
                                                 setting));
    struct process run = TROUPE("run", path);
    REQUIRE_EXIT(run, 0);
    REQUIRE_CONTAINS(TROUPE("state", "last", "--json").out, "\"n\":12");
}

static const struct {
    const char *interaction, *message;
    int exit;
} mistakes[] = {
    {"late: {who: true}", "late must be a list of roles", 2},
    {"late: [[who]]", "late must be a list of roles", 2},
    {"late: [woh]", "did you mean \"who\"", 2},
    {"late: [who, who]", "lists \"who\" twice", 2},
    {"late: [ann.head]", "late takes a whole entity", 2},
    {"late: [imp], steps: [{spawn: imp, like: ann}]", "the interaction spawns it", 2},
    {"late: [who], steps: [{route: g, to: who}]", "no step has \"who\" as a role", 0},
    {"late: [who], marks: {who: [1, 1]}", "sets out for its mark at once", 0},
    {"late: [who], steps: [{route: g, to: who}, {play: {who: stand}}]", "waits for nothing else",
     0},
};

TEST_EACH(check_reports_a_mistake_with_its_line, COUNT_OF(mistakes)) {
    const char *path = scratch_write(
        "it.yaml", scratch_printf("troupe: 1\ninteractions:\n  it: {roles: [g, who],\n    %s}\n%s",
                                  mistakes[index].interaction, setting));
    struct process check = TROUPE("check", path);
    REQUIRE_EXIT(check, mistakes[index].exit);
    const char *line = strstr(check.out, "it.yaml:4:");
    REQUIRE(line, "no finding on line 4: %s", check.out);
    REQUIRE_CONTAINS(line, mistakes[index].message);
}
