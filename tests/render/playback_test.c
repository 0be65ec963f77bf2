/* Clips, events, drift and its recovery: each rule with values worked by hand. */
#include "render/render.h"
#include "support/take.h"
#include "support/test.h"

static const char setting[] =
    "tick_rate: 10\n"
    "clips:\n"
    "  bow: {length: 1, blend_out: 0.2}\n"
    "  hug: {length: 2, events: {pat: 1.5}}\n"
    "  hop: {length: 1, moves: [0, 1]}\n"
    "  jig: {length: 4, max_rate: 2}\n"
    "  sip: {length: 4, max_rate: 1.5}\n"
    "  read: {length: 4, interruptible: true, events: {page: 3}}\n"
    "  hum: {length: 1, loop: true, interruptible: true,\n"
    "        events: {one: 0.25, two: {at: 0.5, sound: la}}}\n"
    "  saw: {length: 1, loop: true, interruptible: true, branch_at: [0.75]}\n"
    "sounds: {la: {}, bell: {noise: 10}}\n"
    "objects: {cup: {vars: {n: 1}}}\n"
    "actors:\n"
    "  ann: {speed: 1}\n"
    "  bob: {at: [3, 0], speed: 1}\n";

#define CLIPS "SELECT clip, start_ms, end_ms, outcome FROM clips"
#define STARTS "SELECT kind, start_ms FROM ops"
#define EPISODES "SELECT actor, cause, peak_ms, recovered_by FROM drift_episodes"
#define MOVES "SELECT at_ms, cue, x, speed FROM cues WHERE cue IN ('move', 'stop')"
#define LATE_START "stalls: [{at: 0, for: 1}]\n"

static const struct rule rules[] = {
    {"a sync group starts when its slowest member is ready, and roles are released one by one",
     "script: [{play: {ann: [bow, hug], bob: [hug, bow]}, sync: [[hug]]},\n"
     "  {turn: ann, to: 9}, {turn: bob, to: 9}]",
     {CLIPS, "bow 0 800 played; hug 800 2800 played; hug 800 2800 played; bow 2800 3600 played",
      STARTS, "arb 0; place 2800; place 3600"}},
    {"a loop plays until the next motion; only the renderer's own events come round again",
     "script: [{play: {ann: hum}, events: {one: {ui: a}}}, {at: 2, ui: b, from: ann},\n"
     "  {at: 2.7, turn: ann, to: 9}]",
     {CLIPS, "hum 0 2700 played", "SELECT at_ms FROM sounds", "500; 1500; 2500", STARTS,
      "arb 0; ui 250; ui 2000; place 2700"}},
    {"filler is dropped on a tie, and gives way at once when it has started",
     "script: [{play: {ann: bow}, skippable: {ann: hug}}, {play: {ann: bow}, skippable: {ann: "
     "hug}},\n"
     "  {at: 2, turn: ann, to: 9}]",
     {CLIPS, "bow 0 800 played; hug null null skipped; bow 800 1600 played; hug 1600 2000 cut"}},
    {"filler follows at a `for` that is shorter than the clip",
     "duration: 9\n"
     "script: [{play: {ann: read}, for: 1, skippable: {ann: hug}, events: {pat: {ui: a}}}]",
     {CLIPS, "read 0 1000 cut; hug 1000 3000 played", STARTS, "arb 0; ui 2500"}},
    {"filler follows at a `for` that is longer than the clip",
     "duration: 9\nscript: [{play: {ann: read}, for: 5, skippable: {ann: hug}}]",
     {CLIPS, "read 0 5000 played; hug 5000 7000 played"}},
    {"the events of filler behind a loop do not wait for the loop",
     "duration: 9\nscript: [{play: {ann: hum}, skippable: {ann: hug}, events: {pat: {ui: a}}}]",
     {STARTS, "arb 0; ui 2500"}},
    {"the events of dropped filler wait for no event with a later stamp",
     "script: [{play: {ann: read}, for: 1, skippable: {ann: hug},\n"
     "  events: {pat: {ui: a}, page: {ui: b}}}, {turn: ann, to: 9}]",
     {STARTS, "arb 0; ui 2500; ui 3000; place 1000"}},
    {"root motion that is still to come pauses another part's walk, facing as it was",
     "  cy: {speed: 1, parts: [top, legs]}\n"
     "script: [{route: cy.legs, to: [5, 0]}, {at: 1, play: {cy.top: [bow, hop]}}]",
     {"SELECT at_ms, x, z FROM cues WHERE cue = 'stop'", "1000 1000 0; 5800 5000 0",
      "SELECT points FROM routes WHERE op > 1", "[[2,0,0],[5,0,0]]"}},
    {"what flies from its carrier keeps the carrier's facing",
     "script: [{turn: ann, to: 30}, {parent: cup, to: ann}, {move: cup, to: bob, for: 1}]",
     {"SELECT facing FROM cues WHERE cue = 'stop'", "30"}},
    {"after the last tick the queue plays out, and loops just end",
     "duration: 1.5\nscript: [{play: {ann: hum}}, {play: {bob: [hug, bow]}}]",
     {CLIPS, "hum 0 1500 played; hug 0 2000 played; bow 2000 2800 played"}},
    {"an event fires when the late clip reaches it, and a reaction waits for its sound",
     "  cy: {reacts: {bell: duck}}\n" LATE_START
     "interactions: {duck: {roles: [me], steps: [{play: {me: bow}}]}}\nduration: 6\n"
     "script: [{play: {ann: hug}, events: {pat: {sound: bell, from: ann}}}]",
     {"SELECT kind, sim_ms, start_ms FROM ops WHERE kind <> 'hear'",
      "arb 0 1000; sound 1500 2500; arb 1600 2500", EPISODES,
      "ann stall 1000 idle; cy partner 900 idle"}},
    {"so does what a reaction starts with `do`",
     "  cy: {reacts: {bell: alarm}}\n" LATE_START
     "interactions: {duck: {steps: [{play: {cy: bow}}]}, alarm: {roles: [me], steps: [{do: "
     "duck}]}}\n"
     "script: [{play: {ann: hug}, events: {pat: {sound: bell, from: ann}}}]",
     {"SELECT sim_ms, start_ms, cause FROM ops WHERE kind = 'arb' AND actor = 'cy'",
      "1700 2500 2"}},
    {"a late walker hurries until it is on time, and no further",
     LATE_START "script: [{route: ann, to: [6, 0]}]",
     {MOVES, "1000 move 6000 1500; 3000 move 6000 1000; 6000 stop 6000 0", EPISODES,
      "ann stall 1000 route"}},
    {"without catch_up it stays late",
     LATE_START "catch_up: false\nduration: 9\nscript: [{route: ann, to: [7, 0]}]",
     {MOVES, "1000 move 7000 1000; 8000 stop 7000 0",
      "SELECT persistent, recovered_by FROM drift_episodes", "1 idle"}},
    {"a cut wins time back, and the cut clip's event fires at its stamp",
     LATE_START
     "script: [{play: {ann: read}, for: 2, events: {page: {ui: a}}}, {play: {ann: hug}}]",
     {CLIPS, "read 1000 2000 cut; hug 2000 4000 played", STARTS, "arb 1000; ui 3000; arb 2000",
      EPISODES, "ann stall 1000 cut"}},
    {"a sync group hurries at the least of its members' rates",
     LATE_START "script: [{play: {ann: jig, bob: sip}, sync: [[jig, sip]]}]",
     {"SELECT at_ms, speed FROM cues WHERE cue = 'clip' AND actor = 'ann'", "1000 1500; 3000 1000",
      EPISODES, "ann stall 1000 scale; bob stall 1000 scale"}},
    {"a clip gives way at its next branch point, and a partner waits for that",
     "duration: 9\nscript: [{play: {ann: saw}, for: 1}, {play: {ann: hug, bob: hug}}]",
     {CLIPS, "saw 0 1750 played; hug 1750 3750 played; hug 1750 3750 played", EPISODES,
      "ann branch 750 idle; bob partner 750 idle"}},
    {"what is thrown by one who is late is late by its partner, and not by a stall",
     "duration: 9\nscript: [{do: throw}]\ninteractions: {throw: {steps: [{play: {ann: saw}, for: "
     "1},\n"
     "  {spawn: mug, like: cup}, {move: mug, to: [5, 5], for: 1}]}}",
     {"SELECT cause, blocked_on FROM drift_episodes WHERE actor = 'mug'", "partner ann",
      "SELECT lag_cause FROM ops WHERE kind = 'move'", "partner"}},
    {"a channel that the simulation did not wait for is named, and the queue dumped",
     "script: [{play: {ann: hug}, also_blocks: [cup]}, {play: {bob: hug}, also_blocks: [cup]}]\n"
     "duration: 9",
     {"SELECT actor, cause, blocked_on, peak_ms FROM drift_episodes", "bob channel cup 2000",
      "SELECT kind, channels, blocked_by FROM queue_entries WHERE op = 2", "arb bob cup 1"}},
    {"a resync holds the next step from eight ticks after the lag is seen until eight after it "
     "ends",
     "stalls: [{at: 0, for: 2.5}]\nduration: 12\nscript: [{repeat: 3, steps: [{play: {ann: "
     "hug}}]}]",
     {"SELECT tick FROM inputs WHERE kind = 'resync'", "33; 73", "SELECT sim_ms, lag_ms FROM ops",
      "0 2500; 2000 2500; 7300 0", EPISODES, "ann stall 2500 resync"}},
    {"walkers with no room to pass go through each other, and that is recorded",
     "avoidance: true\nduration: 20\nlevel: {text: \"......\", cell: 0.6}\n"
     "script: [{route: ann, to: [3, 0]}, {route: bob, to: [0, 0]}]",
     {"SELECT actor, other FROM overlaps", "ann bob"}},
    {"a frozen renderer resumes where it stopped",
     "stalls: [{at: 1, for: 0.5, thread: render}]\nscript: [{route: ann, to: [4, 0]}]",
     {MOVES,
      "0 move 4000 1000; 1000 move 4000 0; 1500 move 4000 1500; 2500 move 4000 1000; "
      "4000 stop 4000 0",
      EPISODES, "ann stall 500 route"}},
    {"a walker that ran past a stop walks back",
     "stalls: [{at: 2, for: 1.5}]\nduration: 9\n"
     "script: [{route: ann, to: [8, 0]}, {at: 2, cancel: ann}, {at: 2, play: {ann: bow}}]",
     {MOVES, "0 move 8000 1000; 3500 move 2000 1500; 4500 stop 2000 0", CLIPS,
      "bow 4500 5300 played", "SELECT DISTINCT cause FROM drift_episodes", "stall"}},
    {"what an event set before a late stop arrived is put back",
     "stalls: [{at: 2, for: 1.5}]\n"
     "script: [{play: {ann: read}, events: {page: [{set: cup, vars: {n: 7}}, {remove: bob},\n"
     "  {spawn: mug, like: cup}]}}, {at: 2, cancel: ann}]",
     {"SELECT at_ms, cue, actor, n FROM cues WHERE actor <> 'ann'",
      "3000 vars cup 7; 3000 remove bob 0; 3000 spawn mug 1; "
      "3500 vars cup 1; 3500 spawn bob 0; 3500 remove mug 0",
      "SELECT sum(withdrawn) FROM ops", "0"}},
    {"the latest stamp wins, however late an earlier one is shown",
     LATE_START "script: [{play: {ann: hug}, events: {pat: {set: cup, vars: {n: 7}}}},\n"
                "  {at: 2, set: cup, vars: {n: 9}}]",
     {"SELECT at_ms, n FROM cues WHERE cue = 'vars'", "2000 9",
      "SELECT op, by_op, field FROM overruled", "2 3 vars.n"}},
};

TEST_EACH(follows_its_rules, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

TEST(a_queue_over_its_cap_fails_the_session_with_a_dump) {
    struct take *take =
        take_try("clips: {nap: {length: 100}}\nactors: {ann: {}, bob: {}}\n"
                 "script: [{play: {ann: nap}, also_blocks: [bob]}, {ui: a, from: bob},\n"
                 "  &burst {at: 1, repeat: 70000, steps: [{ui: a, from: bob}]}, *burst, *burst]",
                 (struct session_def){.mode = SESSION_SINGLE});
    ck_assert_int_eq(take->error.status, STATUS_FAILED);
    REQUIRE_CONTAINS(take->error.message, "more than 200000 operations");
    struct dump last = {0};
    struct episode episode = {0};
    for (size_t i = 0; i < take->records.count; i++) {
        if (take->records.items[i]->kind == RECORD_DUMP)
            last = take->records.items[i]->is.dump;
        if (take->records.items[i]->kind == RECORD_EPISODE)
            episode = take->records.items[i]->is.episode;
    }
    ck_assert_int_eq(episode.peak_us, 1000000);
    ck_assert_str_eq(last.reason, "over the cap");
    ck_assert_int_gt(last.total, RENDER_QUEUE_LIMIT);
    take_destroy(take);
}
