/* What stops root motion, and stepping back out of a locked door: values worked by hand. */
#include "support/take.h"
#include "support/test.h"

/* The door covers x from 6 to 7. The crate is 1 m wide, and starts out of the way. */
static const char setting[] =
    "tick_rate: 10\n"
    "level:\n"
    "  text: |\n"
    "    ......#....\n"
    "    ....../....\n"
    "    ......#....\n"
    "    ....../....\n"
    "doors: {gate: {at: [6.5, 1.5]}}\n"
    "clips: {roll: {length: 8, moves: [0, 0, 8], interruptible: true}, creak: {length: 1},\n"
    "  step: {length: 3, moves: [0, 0, 3]}, back: {length: 1, moves: [0, 0, -1]},\n"
    "  leap: {length: 1, moves: [0, 1, 1]}, doze: {length: 2}}\n"
    "interactions:\n"
    "  mount: {steps: [{claim: crate}, {play: {ann: step}}]}\n"
    "objects: {crate: {at: [1, 3], solid: [1, 0.5, 1], facing: 90}}\n"
    "actors: {ann: {at: [1, 1.5], facing: 90, speed: 1}, bob: {at: [9, 0.5]}}\n";

#define IN_THE_WAY "{place: crate, to: [4, 1.5]}"
#define LOCK(at) "{at: " at ", door: gate, open: false, locked: true}"
#define SHOWN "SELECT at_ms, x / 1000.0 FROM cues WHERE cue = 'stop' AND actor = 'ann'"
#define LATER_ROUTES ("SELECT sim_ms, points FROM routes JOIN ops USING (session, op) LIMIT 2, 9")

static const struct rule rules[] = {
    {"a wall stops it by the radius",
     "script: [{place: ann, to: [1, 0.5]}, {play: {ann: roll}}]",
     {SHOWN, "8000 5.7"}},
    {"so does a solid", "script: [" IN_THE_WAY ", {play: {ann: roll}}]", {SHOWN, "8000 3.2"}},
    {"but not one that is in the same play",
     "script: [" IN_THE_WAY ", {play: {ann: step, crate: creak}}]",
     {SHOWN, "3000 4"}},
    {"nor one that the interaction has claimed",
     "script: [" IN_THE_WAY ", {do: mount}]",
     {SHOWN, "3000 4"}},
    {"in the air it passes over a solid, but not through a door",
     "script: [" IN_THE_WAY ", {door: gate, open: false}, {play: {ann: [leap, roll]}}]",
     {SHOWN, "1000 2; 9000 5.7"}},
    {"a solid object stops when its side meets a wall",
     "script: [{place: crate, to: [1, 2.5]}, {play: {crate: roll}}]",
     {"SELECT x / 1000.0 FROM cues WHERE cue = 'stop' AND actor = 'crate'", "5.5"}},
    {"a solid that is put down later stops it, and the next clip starts from there",
     "script: [{play: {ann: [roll, back]}}, {at: 1, place: crate, to: [4, 1.5]}]",
     {SHOWN, "8000 3.2; 9000 2.2"}},
    {"a door that closes stops a clip that has yet to start",
     "script: [{play: {ann: [step, step]}}, {at: 1, door: gate, open: false}]",
     {SHOWN, "3000 4; 6000 5.7"}},
    /* From x = 2 at 1 s, it would reach 5.7 at 8 s. */
    {"it can still be cancelled",
     "script: [{play: {ann: roll}}, {at: 1, door: gate, open: false}, {at: 4.5, cancel: ann}]",
     {SHOWN, "4500 3.85"}},
    {"an edit that is not in its way says nothing",
     "script: [{play: {ann: step}}, {at: 1, door: gate, open: false}]",
     {"SELECT count(*) FROM ops WHERE kind = 'stop'", "0"}},
    {"a door that is only closed on it lets it through, and is shown closing behind it",
     "script: [{play: {ann: roll}}, {at: 5.2, door: gate, open: false}]",
     {SHOWN, "8000 9", "SELECT at_ms FROM cues WHERE cue = 'door'", "6000"}},
    {"it waits on screen for a door that opens late",
     "script: [{door: gate, open: false}, {play: {crate: doze}, also_blocks: bob},\n"
     "  {door: gate, open: true, after: bob}, {play: {ann: roll}}]",
     {SHOWN, "10000 9"}},
    {"a walker who is caught in a door steps back, and goes another way",
     "script: [{route: ann, to: [9, 1.5]}, " LOCK("5.8") "]",
     {"SELECT points ->> '$[1][0]', points ->> '$[2][0]' FROM routes WHERE op > 1", "5.996 5.7",
      "SELECT outcome FROM interactions WHERE name = 'route'", "done"}},
    {"with no other way it still steps back, and the door opens for that if it was held up",
     "script: [{door: door_1, open: false, locked: true}, {route: ann, to: [9, 1.5]},\n"
     "  " LOCK("5.8") ", {at: 5.9, play: {ann: doze}}]",
     {"SELECT outcome FROM interactions WHERE name = 'route'", "unreachable", LATER_ROUTES,
      "7900 [[6.7,0,1.5],[5.996,0,1.5],[5.7,0,1.5]]",
      "SELECT at_ms FROM cues WHERE cue = 'door' AND at_ms > 5800", "5900; 7900; 8600"}},
    {"someone who only stands in a door leaves it by the nearer side",
     "script: [{route: ann, to: [6.8, 1.5]}, " LOCK("7") ", {at: 8, route: ann, to: [9, 1.5]}]",
     {"SELECT length_m FROM routes", "5.8; 2.2"}},
};

/* The door is four cells with a bend, and she has come round it. */
TEST(with_no_straight_way_back_a_walker_is_put_where_it_went_in) {
    take_check_rule(
        "tick_rate: 10\nlevel: {text: \"..//#\\n###/#\\n###/#\\n###.#\\n\"}\n"
        "actors: {ann: {at: [0.5, 0.5], speed: 1}}\n",
        &(struct rule){"she is placed at the door's western edge",
                       "script: [{route: ann, to: [3.5, 3.5]},\n"
                       "  {at: 4.6, door: door_1, open: false, locked: true}]",
                       {"SELECT x FROM cues WHERE cue = 'place'", "1996",
                        "SELECT outcome FROM interactions WHERE name = 'route'", "unreachable"}});
}

TEST_EACH(root_motion_keeps_its_rules, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
    take_check_restores(setting, &rules[index]);
}
