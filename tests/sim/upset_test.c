/* What becomes of an interaction whose walker or claim is moved or removed, with values worked by
 * hand. */
#include "sim/stepper.h"
#include "support/program.h"
#include "support/take.h"
#include "support/test.h"

#include <string.h>

static const char setting[] = "tick_rate: 10\n"
                              "clips:\n"
                              "  sit: {length: 4, interruptible: true}\n"
                              "  shove: {length: 2, events: {hit: 1}}\n"
                              "  roll: {length: 1, moves: [0, 0, 2]}\n"
                              "objects:\n"
                              "  chair: {at: [4, 0], parts: {seat: {}}}\n"
                              "  cart: {at: [4, 0]}\n"
                              "  stool: {at: [1, 0]}\n"
                              "  crate: {count: 0, solid: [1, 1, 1]}\n"
                              "  screen: {count: 0, solid: [0.2, 3, 2]}\n"
                              "actors:\n"
                              "  ann: {at: [0, 0], speed: 1, parts: [legs, arms]}\n"
                              "  bob: {at: [0, 9], speed: 1}\n"
                              "  cat: {at: [0, -9]}\n"
                              "interactions:\n";

#define USE(steps) "  use: {roles: [a], on_cancel: [{ui: oops}], steps: [" steps "]}\n"
#define SIT USE("{claim: chair}, {route: a, to: chair}, {play: {a: sit}, for: 4}")
#define THEN(commands) "script: [{do: use, with: {a: ann}}, " commands "]"
#define END "SELECT outcome, end_ms, reason FROM interactions WHERE name = 'use'"
#define OOPS "SELECT sim_ms FROM ops WHERE kind = 'ui'"
#define WALKS                                                                                      \
    ("SELECT points ->> '$[0][0]', points ->> '$[#-1][0]' FROM routes WHERE actor = 'ann' "        \
     "ORDER BY op")
/* Each waits for a role of its own before it meets. The younger arrives first. */
#define TWO_MEETINGS                                                                               \
    "  one: {if_busy: interleave, steps: [{wait: bob, for: 5}, {wait: cat, for: 30},\n"            \
    "    {route: ann, to: chair, after: bob}, {play: {ann: shove, chair: shove, cat: shove}}]}\n"  \
    "  two: {if_busy: interleave, steps: [{wait: cart, for: 40}, {route: ann, to: stool},\n"       \
    "    {play: {ann: shove, stool: shove, cart: shove}}]}\n"
#define MOVED "cancelled 5000 chair was moved"

static const struct rule rules[] = {
    {"a claimed thing that is moved before its user arrives is followed",
     SIT THEN("{at: 1, place: chair, to: [7, 0]}"),
     {END, "done 11000 null", WALKS, "0 4; 1 7"}},
    {"after that, placing it cancels, with on_cancel",
     SIT THEN("{at: 5, place: chair, to: [7, 0]}"),
     {END, MOVED, OOPS, "5000"}},
    {"so does turning it", SIT THEN("{at: 5, turn: chair, to: 90}"), {END, MOVED}},
    {"throwing it", SIT THEN("{at: 5, move: chair, to: [9, 0], for: 1}"), {END, MOVED}},
    {"picking it up", SIT THEN("{at: 5, parent: chair, to: bob}"), {END, MOVED}},
    {"its own route", SIT THEN("{at: 5, route: chair, to: [9, 0]}"), {END, MOVED}},
    {"its root motion", SIT THEN("{at: 5, play: {chair: roll}}"), {END, MOVED}},
    {"its carrier's route",
     SIT THEN("{parent: chair, to: cart}, {at: 5, route: cart, to: [9, 0]}"),
     {END, MOVED}},
    {"or a handler, when its event comes",
     SIT THEN("{at: 4, play: {bob: shove}, events: {hit: [{place: chair, to: [9, 0]}]}}"),
     {END, MOVED}},
    {"putting it where it is does not",
     SIT THEN("{at: 5, place: chair, to: [4, 0]}"),
     {END, "done 8000 null"}},
    {"removing it cancels at any time",
     SIT THEN("{at: 1, remove: chair}"),
     {END, "cancelled 1000 chair was removed", OOPS, "1000"}},
    {"a claim on a part counts",
     USE("{claim: chair.any, as: s}, {route: a, to: s}, {play: {a: sit}, for: 4}")
         THEN("{at: 5, place: chair, to: [7, 0]}"),
     {END, MOVED}},
    {"one that was released does not",
     USE("{claim: chair}, {route: a, to: chair}, {release: chair}, {wait: a, for: 4}")
         THEN("{at: 5, place: chair, to: [7, 0]}, {at: 6, remove: chair}"),
     {END, "done 8000 null"}},
    {"an interaction may carry off and remove what it claims, and be placed meanwhile",
     USE("{claim: chair}, {route: a, to: chair}, {parent: chair, to: a}, {route: a, to: [8, 0]},"
         "{remove: chair}, {wait: a, for: 1}") THEN("{at: 5, place: ann, to: [7, 0], now: true}"),
     {END, "done 7000 null"}},
    {"but is cancelled if that is snatched",
     USE("{claim: chair}, {route: a, to: chair}, {parent: chair, to: a}, {route: a, to: [8, 0]}")
         THEN("{at: 5, parent: chair, to: bob}"),
     {END, MOVED}},
    {"a user who rides on the thing goes with it",
     USE("{claim: cart}, {route: a, to: cart}, {parent: a, to: cart}, {wait: a, for: 4}")
         THEN("{at: 5, route: cart, to: [9, 0]}"),
     {END, "done 8000 null"}},
    {"one who has walked off is no longer at it",
     USE("{claim: chair}, {route: a, to: chair}, {route: a, to: [7, 0]}, {wait: a, for: 2}")
         THEN("{at: 5, turn: chair, to: 90}, {at: 8, turn: chair, to: 0}"),
     {END, "done 9000 null"}},
    {"with no route, one who stands in reach has arrived",
     USE("{claim: stool}, {wait: a, for: 9}") THEN("{at: 5, place: stool, to: [7, 0]}"),
     {END, "cancelled 5000 stool was moved"}},
    {"but not one who is far away",
     USE("{claim: chair}, {wait: a, for: 9}") THEN("{at: 5, place: chair, to: [7, 0]}"),
     {END, "done 9000 null"}},
    {"or who has a route to it still to come",
     USE("{claim: stool}, {wait: a, for: 6}, {route: a, to: stool}")
         THEN("{at: 5, place: stool, to: [7, 0]}"),
     {END, "done 13000 null"}},
    {"a claimed object in motion is used only once it has stopped",
     SIT THEN("{at: 1, move: chair, to: [2, 0], for: 8}"),
     {END, "done 13000 null"}},

    {"a placed walker plans again",
     USE("{route: a, to: [9, 0]}") THEN("{at: 1, place: ann, to: [-2, 0], now: true}"),
     {END, "done 12000 null", WALKS, "0 9; -2 9"}},
    {"also when a handler places it",
     USE("{route: a, to: [9, 0]}")
         THEN("{play: {bob: shove}, events: {hit: [{place: ann, to: [-2, 0]}]}}"),
     {END, "done 12000 null", WALKS, "0 9; -2 9", "SELECT count(*) FROM desyncs", "0"}},
    {"to where an unfollowed target was",
     USE("{route: a, to: chair}")
         THEN("{at: 1, place: chair, to: [20, 0]}, {at: 1, place: ann, to: [-2, 0], now: true}"),
     {WALKS, "0 4; -2 4"}},
    {"`near` is measured from the new side",
     USE("{route: a, to: chair, near: 2}") THEN("{at: 1, place: ann, to: [9, 0], now: true}"),
     {WALKS, "0 2; 9 6"}},
    {"a random goal `within` a distance is drawn again",
     USE("{route: a, to: random, within: 3, speed: 0.01}")
         THEN("{at: 0.1, place: ann, to: [500, 0], now: true}"),
     {"SELECT count(*), max(length_m) <= 3 FROM routes", "2 1"}},
    {"a steered walker goes on from there",
     USE("{ui: none}") "script: [{steer: ann, velocity: [1, 0]}, {at: 0.5, place: ann, to: [20, "
                       "0], "
                       "now: true}, {at: 1.2, steer: ann, velocity: [0, 0]}]",
     {"SELECT x FROM cues WHERE cue = 'stop' ORDER BY at_ms DESC LIMIT 1", "20700"}},
    {"a walker who is picked up is cancelled, and takes no later step",
     USE("{route: a, to: [9, 0]}, {vfx: there}") THEN("{at: 1, parent: ann, to: bob, now: true}"),
     {END, "cancelled 1000 ann was picked up by bob", OOPS, "1000",
      "SELECT count(*) FROM ops WHERE kind = 'vfx'", "0"}},
    {"a route goes on after another part's root motion",
     USE("{route: a.legs, to: [9, 0]}") THEN("{at: 1, play: {ann.arms: roll}}"),
     {END, "done 8000 null", WALKS, "0 9; 3 9", "SELECT count(*) FROM desyncs", "0"}},
    {"and after its flight",
     USE("{claim: chair}, {route: a.legs, to: chair}")
         THEN("{at: 1, move: ann.arms, to: [-3, 0], for: 2}"),
     {END, "done 10000 null", WALKS, "0 4; -3 4"}},
    {"so does a follower that was standing",
     USE("{route: a.legs, to: chair, near: 1}, {play: {a.legs: shove, chair: shove}}") "script: "
                                                                                       "[{wait: "
                                                                                       "chair, "
                                                                                       "for: 20}, "
                                                                                       "{do: use, "
                                                                                       "with: {a: "
                                                                                       "ann}}, "
                                                                                       "{at: 5, "
                                                                                       "move: "
                                                                                       "ann.arms, "
                                                                                       "to: [-3, "
                                                                                       "0], for: "
                                                                                       "2}]",
     {END, "done 22000 null", "SELECT sim_ms FROM ops WHERE kind = 'route'", "0; 7000"}},
    {"another part's route cancels it",
     USE("{route: a.legs, to: [9, 0]}, {vfx: there}") THEN("{at: 1, route: ann.arms, to: [0, 0]}"),
     {END, "cancelled 1000 ann was sent elsewhere by route", OOPS, "1000"}},
    {"a route that does not follow never learns where its target has gone",
     USE("{route: a, to: chair}") THEN("{at: 1, place: chair, to: [-30, 0]}, "
                                       "{at: 1, spawn: crate, like: crate, to: [4, 0]}"),
     {WALKS, "0 4; 1 2.5"}},
    {"a user who is placed away from what it has claimed goes back for its next step",
     USE("{claim: chair}, {route: a, to: chair}, {wait: a, for: 2}, {play: {a: sit}}")
         THEN("{at: 5, place: ann, to: [9, 0], now: true}"),
     {END, "done 15000 null", WALKS, "0 4; 9 4"}},
    {"so does one who is led away between two steps",
     SIT
     "  off: {if_busy: interleave, steps: [{route: ann, to: [7, 0]}]}\n" THEN("{at: 1, do: off}"),
     {END, "done 14000 null", WALKS, "0 4; 4 7; 7 4"}},
    {"it goes back only when the other has no step to start, so they cannot tug it for ever",
     SIT
     "  off: {if_busy: interleave, steps: [{route: ann, to: stool},\n"
     "    {repeat: 2, steps: [{play: {ann: shove, stool: shove}}]}]}\n" THEN("{at: 1, do: off}"),
     {END, "done 18000 null", WALKS, "0 4; 4 1; 1 4"}},
    {"nor does one that is awaited at two meetings walk between them meanwhile",
     TWO_MEETINGS "script: [{do: one}, {do: two}]",
     {WALKS, "0 1; 1 4; 4 1", "SELECT end_ms FROM interactions ORDER BY 1", "32000; 42000"}},
    {"one who is carried off before the step that needs both is cancelled then",
     USE("{route: a, to: chair}, {wait: a, for: 2}, {play: {a: shove, chair: shove}}")
         THEN("{at: 5, parent: ann, to: bob, now: true}"),
     {END, "cancelled 6000 ann was carried off", OOPS, "6000"}},
    {"one who is walled off from a target in range goes round before that step",
     USE("{route: a, to: chair, near: 2}, {play: {a: shove, chair: shove}}") "script: [{wait: "
                                                                             "chair, for: 5}, {do: "
                                                                             "use, with: {a: "
                                                                             "ann}}, "
                                                                             "{at: 3, spawn: "
                                                                             "screen, like: "
                                                                             "screen, to: [3, 0]}]",
     {"SELECT sim_ms FROM ops WHERE kind = 'route'", "0; 5000",
      "SELECT outcome, end_ms > 7000 FROM interactions WHERE name = 'use'", "done 1"}},
    {"but not once it has released the thing, which may then be removed",
     USE("{claim: chair}, {route: a, to: chair}, {wait: a, for: 2}, {release: chair}, "
         "{play: {a: sit}}")
         THEN("{at: 5, place: ann, to: [9, 0], now: true}, {at: 7, remove: chair}"),
     {END, "done 10000 null", WALKS, "0 4"}},
    {"nor if its own interaction has placed it",
     USE("{claim: chair}, {route: a, to: chair}, {place: a, to: [9, 0]}, {play: {a: sit}}")
         THEN(""),
     {END, "done 8000 null", WALKS, "0 4"}},
};

TEST_EACH(upsets_keep_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

TEST_EACH(a_restore_changes_no_upset, COUNT_OF(rules)) {
    take_check_restores(setting, &rules[index]);
}

TEST(a_restore_keeps_the_order_in_which_a_walkers_pursuits_are_logged) {
    /* The younger pursuit is made first. The knock has it arrive again, so the place changes both.
     */
    static const char scenario[] =
        "  one: {if_busy: interleave, steps: [{wait: bob, for: 5}, {wait: cat, for: 30},\n"
        "    {route: ann, to: stool, near: 0.5, after: bob}, {wait: ann, for: 1, after: cat},\n"
        "    {play: {ann: shove, stool: shove}}]}\n"
        "  two: {if_busy: interleave, steps: [{wait: cart, for: 40},\n"
        "    {route: ann, to: stool, near: 0.6}, {play: {ann: shove, stool: shove, cart: "
        "shove}}]}\n"
        "  knock: {if_busy: interleave, steps: [{wait: stool, for: 1}, {ui: done}]}\n"
        "script: [{do: one}, {do: two}, {at: 7, do: knock}, {at: 7.5, turn: stool, to: 9, now: "
        "true},\n"
        "  {at: 12, place: ann, to: [9, 9], now: true}]";
    struct source source = {"test.yaml", scratch_printf("troupe: 1\n%s%s", setting, scenario)};
    struct content *content = NULL;
    struct error error;
    REQUIRE_OK(content_restore_sources(&source, 1, (struct span){0}, &content, &error), error);
    struct stepper plain = stepper_start(content, 1);
    struct stepper restored = stepper_start(content, 1);
    for (int64_t tick = 1; tick <= 130; tick++) {
        stepper_run_to(&plain, tick);
        stepper_run_to(&restored, tick);
        ck_assert_uint_eq(plain.log.size, restored.log.size);
        REQUIRE(!plain.log.size || !memcmp(plain.log.data, restored.log.data, plain.log.size),
                "tick %d differs", (int)tick);
        REQUIRE_OK(stepper_restore(&restored, stepper_save(&restored), &error), error);
    }
    stepper_release(&plain);
    stepper_release(&restored);
    content_destroy(content);
}
