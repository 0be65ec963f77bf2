/* When steps start, how interactions end, and what reacts: each rule with values worked by hand. */
#include "support/take.h"
#include "support/test.h"

static const char setting[] =
    "tick_rate: 10\n"
    "clips:\n"
    "  bow: {length: 1.05, blend_out: 0.2}\n"
    "  toss: {length: 2, events: {go: 1.5}}\n"
    "  read: {length: 4, interruptible: true, events: {page: 1, last: 3}}\n"
    "  lunge: {length: 2, interruptible: true, moves: [0, 2]}\n"
    "sounds: {bell: {noise: 10}}\n"
    "objects: {cup: {at: [9, 9], vars: {n: 1}}, bench: {at: [0, 4], parts: [west, east]}}\n"
    "actors:\n"
    "  ann: {speed: 1}\n"
    "  bob: {at: [3, 0], speed: 2}\n";

#define OPS "SELECT kind, actor, sim_ms FROM ops"
#define OUTCOMES "SELECT name, outcome, end_ms FROM interactions"
#define STOPS "SELECT at_ms, x, z FROM cues WHERE cue = 'stop'"
#define CLIPS "SELECT clip, start_ms, end_ms, outcome FROM clips"

static const struct rule rules[] = {
    {"a command waits for a tick, but a step begins at the exact end of the one before",
     "script: [{at: 0.01, repeat: 3, steps: [{play: {ann: bow}}]}]",
     {"SELECT tick, sim_ms FROM ops", "1 100; 9 950; 18 1800"}},
    {"steps of different roles run side by side, and a shared one waits for the later",
     "interactions: {meet: {steps: [{route: ann, to: [0, 2]}, {route: bob, to: [3, 6]},\n"
     "  {play: {ann: bow, bob: toss}}, {ui: over, from: ann, now: true}, {wait: ann, for: 1},\n"
     "  {route: ann, to: bob}]}}\n"
     "script: [{do: meet}]",
     {OPS, "route ann 0; route bob 0; ui ann 0; arb ann 3000; route ann 4850",
      "SELECT length_m FROM routes", "2; 6; 5"}},
    {"a step that takes no time follows the one before, and takes on its channels",
     "interactions: {go: {steps: [{route: ann, to: [0, 2]}, {set: cup, add: {n: 2}}]}}\n"
     "script: [{do: go}]",
     {OPS, "route ann 0; vars cup 2000", "SELECT object FROM op_channels WHERE op = 2 ORDER BY 1",
      "ann; cup", "SELECT n FROM cues WHERE cue = 'vars'", "3"}},
    {"an operation that is emitted at its event still names its line",
     "script: [{play: {ann: toss}, events: {go: [{set: cup, add: {n: 1}}, {sound: bell, from: "
     "ann}]}}]",
     {"SELECT count(*), count(line), count(DISTINCT line) FROM ops", "4 4 1"}},
    {"`after` adds a role to wait for",
     "script: [{wait: bob, for: 1.25}, {play: {ann: bow}, after: bob}]",
     {OPS, "arb ann 1250"}},
    {"parts are free of one another, and the whole waits for both",
     "script: [{play: {bench.west: toss}}, {play: {bench.east: bow}}, {play: {bench: bow}},\n"
     "  {play: {bench.east: bow}}]",
     {"SELECT mask, sim_ms FROM ops JOIN op_channels USING (op)",
      "1 0; 2 0; 4294967295 2000; 2 2850"}},
    {"`for` replaces the last clip's time, and skippable clips count for nothing",
     "script: [{play: {ann: [bow, read]}, for: 0.5, skippable: {ann: toss}}, {turn: ann, to: 90}]",
     {OPS, "arb ann 0; place ann 1350"}},
    {"a route with no way fails its interaction, and nobody moves",
     "level: {text: \"..#..\"}\n"
     "interactions: {go: {steps: [{wait: ann, for: 1}, {route: ann, to: [4.5, 0.5]}, {ui: a}]}}\n"
     "script: [{do: go}]",
     {"SELECT outcome, failed_step, end_ms FROM interactions", "unreachable 2 1000", OPS, ""}},
    {"a `does` that takes no time is tried again a second later",
     "  cy: {does: blink}\nduration: 2.5\n"
     "interactions: {blink: {roles: [me], steps: [{vfx: blink, from: me}]}}",
     {OPS, "vfx cy 0; vfx cy 1000; vfx cy 2000"}},
    {"cancel stops a walker where it is, and runs on_cancel",
     "interactions: {go: {steps: [{route: ann, to: [8, 0]}, {ui: there}],\n"
     "  on_cancel: [{play: {ann: bow}}]}}\n"
     "script: [{do: go}, {at: 2.5, cancel: ann}]",
     {OPS, "route ann 0; stop ann 2500; arb ann 2500", STOPS, "2500 2500 0", OUTCOMES,
      "go cancelled 3350"}},
    {"cancel ends an interruptible clip and withdraws the events still to come",
     "script: [{play: {ann: read}, events: {page: {ui: a}, last: {set: cup, vars: {n: 7}}}},\n"
     "  {at: 2, cancel: ann}]",
     {CLIPS, "read 0 2000 cut", "SELECT kind, start_ms, withdrawn FROM ops WHERE cause",
      "ui 1000 0; vars null 1"}},
    {"cancel lets any other clip finish, with its events, and frees the partner",
     "script: [{play: {ann: [toss, bow], bob: read}, events: {go: {ui: a}}}, {at: 1, cancel: "
     "bob},\n"
     "  {at: 1, turn: ann, to: 5}, {at: 1, turn: bob, to: 5}]",
     {CLIPS, "toss 0 2000 played; bow null null skipped; read 0 1000 cut",
      "SELECT actor, start_ms FROM ops WHERE kind IN ('ui', 'place')",
      "null 1500; bob 1000; ann 2000"}},
    {"cancel leaves root motion where it had got to",
     "script: [{play: {bob: lunge}}, {at: 0.5, cancel: bob}]",
     {STOPS, "500 3000 500"}},
    {"a higher priority pre-empts; an equal one and a bare step queue",
     "interactions:\n  slow: {steps: [{wait: ann, for: 5}]}\n"
     "  urgent: {priority: 1, steps: [{wait: ann, for: 1}]}\n"
     "script: [{do: slow}, {at: 1, do: urgent}, {at: 1.5, do: urgent}, {at: 1.5, wait: ann, for: "
     "1}]",
     {OUTCOMES, "slow preempted 1000; urgent done 2000; urgent done 3000; wait done 4000"}},
    {"a reaction begins on the next tick, once, and leaves the noise's maker alone",
     "  cy: {at: [0, 3], reacts: {bell: look}}\n"
     "interactions: {look: {roles: [me, it], priority: 5, steps: [{turn: me, to: it},\n"
     "  {wait: me, for: 2}]}}\n"
     "script: [{wait: ann, for: 3}, {sound: bell, from: ann, now: true},\n"
     "  {at: 1, sound: bell, from: ann, now: true}]",
     {"SELECT name, outcome, end_ms FROM interactions WHERE name <> 'sound'",
      "wait done 3000; look done 2100", "SELECT sim_ms, cause FROM ops WHERE kind = 'place'",
      "100 1", "SELECT facing FROM cues WHERE cue = 'place'", "180"}},
    {"a reaction to what is removed before it begins gets the place where that was",
     "  cy: {at: [3, 4], reacts: {bell: look}}\n"
     "interactions: {look: {roles: [me, it], steps: [{turn: me, to: it}]}}\n"
     "script: [{sound: bell, from: bench}, {remove: bench}]",
     {"SELECT outcome FROM interactions WHERE name = 'look'", "done",
      "SELECT facing FROM cues WHERE cue = 'place'", "270"}},
    {"a second spawn of a name does not wait for the first",
     "interactions: {throw: {steps: [{spawn: ball, like: cup}, {move: ball, to: [5, 0], for: 3},\n"
     "  {wait: ann, for: 1}, {spawn: ball, like: cup}]}}\nscript: [{do: throw}]",
     {"SELECT actor, sim_ms FROM ops WHERE kind = 'spawn'", "ball 0; ball_2 1000"}},
    {"a handler's `add` sees the state at its event, and its `do` begins a tick later",
     "interactions: {nod: {steps: [{play: {bob: bow}}]}}\n"
     "script: [{play: {ann: toss}, events: {go: [{set: cup, add: {n: 1}}, {do: nod}]}},\n"
     "  {at: 1, set: cup, vars: {n: 10}}]",
     {"SELECT at_ms, n FROM cues WHERE cue = 'vars'", "1000 10; 1500 11",
      "SELECT sim_ms, cause FROM ops WHERE actor = 'bob'", "1600 1"}},
    {"what is let go of at an event stays where its carrier then was",
     "script: [{parent: cup, to: bob}, {route: bob, to: [3, 8]},\n"
     "  {play: {ann: toss}, events: {go: {parent: cup, to: none}}}]",
     {"SELECT at_ms, x, z FROM cues WHERE cue = 'parent' AND at_ms", "1500 3000 3000"}},
    {"a flight's events come at its launch, apex and landing",
     "script: [{at: 1, move: cup, to: ann, for: 0.5, arc: 1,\n"
     "  events: {launch: {ui: a}, apex: {ui: b}, land: {ui: c}}}]",
     {"SELECT start_ms FROM ops WHERE kind = 'ui'", "1000; 1250; 1500", STOPS, "1500 0 0"}},
    {"copies are numbered, and an interaction's later steps mean its own",
     "interactions: {pour: {steps: [{spawn: mug, like: cup}, {place: mug, to: ann}]}}\n"
     "script: [{do: pour}, {at: 1, do: pour}]",
     {OPS, "spawn mug 0; place mug 0; spawn mug_2 1000; place mug_2 1000"}},
    {"two interactions that spawn under one name neither wait for nor cancel each other",
     "interactions: {pour: {roles: [a], steps: [{route: a, to: [0.5, 0]},\n"
     "  {spawn: mug, like: cup}, {wait: mug, for: 5}, {remove: mug}]}}\n"
     "script: [{do: pour, with: {a: bob}}, {do: pour, with: {a: ann}}]",
     {"SELECT actor, outcome, end_ms FROM interactions", "bob done 6250; ann done 5500",
      "SELECT actor, start_ms FROM ops WHERE kind = 'spawn' ORDER BY 1", "mug 1250; mug_2 500"}},
    {"a removal that is withdrawn after a stall does not undo another that stands",
     "stalls: [{at: 0.5, for: 4}]\n"
     "script: [{play: {ann: toss}, events: {go: {remove: cup}}},\n"
     "  {play: {bob: read}, events: {last: {remove: cup}}}, {at: 0.5, cancel: bob}]",
     {"SELECT cue, at_ms FROM cues WHERE cue IN ('spawn', 'remove')", "remove 1500"}},
    {"a copy does not take the name of one that was removed in mid-flight until that is over",
     "interactions: {pour: {steps: [{wait: ann, for: 2}, {spawn: mug, like: cup}]}}\n"
     "script: [{spawn: mug, like: cup}, {move: mug, to: bob, for: 3}, {do: pour},\n"
     "  {at: 1, remove: mug, now: true}]",
     {"SELECT actor, start_ms FROM ops WHERE kind = 'spawn'", "mug 0; mug_2 2000"}},
    {"an entity removed in mid-interaction strands neither its partner nor what it carries",
     "interactions: {both: {steps: [{play: {ann: read, bob: read}}, {play: {ann: bow}}]}}\n"
     "script: [{parent: cup, to: bob}, {do: both}, {at: 1, remove: bob, now: true},\n"
     "  {at: 1, route: ann, to: [1, 0]}]",
     {"SELECT name, outcome, end_ms FROM interactions WHERE name IN ('both', 'route')",
      "both cancelled 1000; route done 2000",
      "SELECT at_ms, x FROM cues WHERE cue = 'parent' AND at_ms", "1000 3000",
      "SELECT max(lag_ms) FROM ops", "0"}},
    {"what a handler takes from an entity that it has just removed stays with the taker",
     "script: [{parent: cup, to: bob},\n"
     "  {play: {ann: toss}, events: {go: [{remove: bob}, {parent: cup, to: ann}]}}]",
     {"SELECT json_extract(detail, '$.parent') FROM ops WHERE kind = 'parent'", "bob; ann"}},
};

TEST_EACH(follows_its_rules, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

TEST(a_loop_that_turns_out_to_take_no_time_fails_at_the_limit) {
    struct take *take = take_try("actors: {ann: {}}\n"
                                 "script: [{repeat: 1000000, steps: [{route: ann, to: [0, 0]}]}]",
                                 (struct session_def){.mode = SESSION_SINGLE});
    ck_assert_int_eq(take->error.status, STATUS_FAILED);
    REQUIRE_CONTAINS(take->error.message, "take.yaml:2: `repeat` ran more than 200000 steps");
    take_destroy(take);
}

static void put_anns_goals(const char *others, struct bytes *goals) {
    struct bytes text = {0};
    bytes_printf(&text,
                 "duration: 30\nlevel: {text: \".......\\n.......\\n.......\"}\n"
                 "interactions: {roam: {roles: [me], steps: [{route: me, to: random}]}}\n"
                 "actors: {%s ann: {at: random, does: roam}}",
                 others);
    struct take *take = take_run(bytes_text(&text));
    for (size_t i = 0; i < take->records.count; i++) {
        const struct op *op = &take->records.items[i]->is.op;
        if (take->records.items[i]->kind == RECORD_OP && strcmp(op->actor, "ann") == 0)
            bytes_append(goals, op->points.items, op->points.count * sizeof(struct point));
    }
    take_destroy(take);
    bytes_release(&text);
}

TEST(a_new_actor_leaves_the_draws_of_others_alone) {
    struct bytes alone = {0};
    struct bytes in_company = {0};
    put_anns_goals("", &alone);
    put_anns_goals("abe: {at: random, count: 3, does: roam},", &in_company);
    ck_assert_uint_gt(alone.size, 10 * sizeof(struct point));
    ck_assert(span_equal(bytes_span(&alone), bytes_span(&in_company)));
    bytes_release(&alone);
    bytes_release(&in_company);
}

TEST(interactions_that_multiply_for_ever_fail_the_session) {
    struct take *take =
        take_try("interactions: {split: {steps: [{repeat: 900, steps: [{do: split}]}]}}\n"
                 "script: [{do: split}]",
                 (struct session_def){.mode = SESSION_SINGLE});
    ck_assert_int_eq(take->error.status, STATUS_FAILED);
    REQUIRE_CONTAINS(take->error.message, "limit of 500000 rows");
    ck_assert_int_eq(take->result.ticks, 1);
    take_destroy(take);
}
