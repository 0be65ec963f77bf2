/* Walkers, doors and demolition: each rule with values worked by hand. */
#include "support/take.h"
#include "support/test.h"

/* The near door covers x from 4 to 5 in the row that ann walks along; the far one is four rows on.
 */
static const char setting[] =
    "tick_rate: 10\n"
    "catch_up: false\n"
    "level:\n"
    "  text: |\n"
    "    ....+....\n"
    "    ....#....\n"
    "    ....#....\n"
    "    ....#....\n"
    "    ..../....\n"
    "doors: {near: {at: [4.5, 0.5]}, far: {at: [4.5, 4.5]}}\n"
    "clips: {pull: {length: 3, interruptible: true, events: {click: 2}},\n"
    "  dash: {length: 1, moves: [0, 0, 6]}}\n"
    "sounds: {call: {noise: 9}}\n"
    "actors:\n"
    "  ann: {at: [1, 0.5], speed: 1}\n"
    "  bob: {at: [0, 0.5], speed: 1, hearing: 0}\n"
    "  cy: {at: [8, 0.5], speed: 1}\n";

#define CROSS "{route: ann, to: [7, 0.5]}"
#define DOORS "SELECT actor, sim_ms, start_ms FROM ops WHERE kind = 'door'"
#define OUTCOMES "SELECT outcome, end_ms FROM interactions WHERE name = 'route'"

static const struct rule rules[] = {
    {"a walker opens a door on reaching it, and the next finds it open",
     "script: [" CROSS ", {route: bob, to: [7, 0.5]}]",
     {DOORS, "near 3000 3000", "SELECT cause, detail ->> 'source' FROM ops WHERE kind = 'door'",
      "1 ann"}},
    {"it is shown opening when a late walker gets there",
     "script: [" CROSS "]\nstalls: [{at: 0, for: 0.7}]",
     {DOORS, "near 3000 3700"}},
    {"a door that is shut ahead of a walker is opened again",
     "script: [{door: near, open: true}, " CROSS ", {at: 1, door: near, open: false}]",
     {DOORS, "near 0 0; near 1000 1000; near 3000 3000"}},
    {"root motion stops short of a closed door, however often it is tried",
     "script: [{turn: ann, to: 90}, {play: {ann: [dash, dash]}}, {route: ann, to: [0, 0.5]}]",
     {"SELECT length_m FROM routes", "3.7"}},
    {"and goes through an open one",
     "script: [{door: near, open: true}, {turn: ann, to: 90}, {play: {ann: dash}},\n"
     "  {route: ann, to: [0, 0.5]}]",
     {"SELECT length_m FROM routes", "7"}},
    {"a cancelled walker opens nothing",
     "script: [" CROSS ", {at: 2, cancel: ann}, {at: 5, ui: end}]",
     {"SELECT count(*) FROM ops WHERE kind = 'door'", "0"}},
    /* From (2, 0.5) round the corners (4, 4) and (5, 4), 0.3 m from each. Two tangents of 4.02 m,
     * two arcs of 0.338 m and 1 m make 9.716 m, and drawing the arcs with straight legs adds 18 mm.
     */
    {"locking a door has the routes through it planned again",
     "script: [" CROSS ", {at: 1, door: near, locked: true}]",
     {"SELECT kind, sim_ms, cause FROM ops",
      "route 0 null; door 1000 null; stop 1000 null; route 1000 null",
      "SELECT length_m FROM routes", "6; 9.734", OUTCOMES, "done 10734"}},
    {"with no other way the walker stops, and its interaction fails",
     "script: [{door: far, open: false, locked: true}, " CROSS ",\n"
     "  {at: 1, door: near, locked: true}, {at: 2, route: ann, to: [2, 2.5]}]",
     {OUTCOMES, "unreachable 1000; done 4000"}},
    {"a door locked behind a walker, or while it is open, changes no route",
     "script: [" CROSS ", {at: 3.5, door: near, locked: true}, {at: 5, door: near, open: false}]",
     {"SELECT count(*) FROM routes", "1", OUTCOMES, "done 6000"}},
    {"a step that locks its own interaction in drops the steps after it",
     "interactions: {go: {steps: [" CROSS ", {door: far, open: false, locked: true, now: true},\n"
     "  {door: near, locked: true, now: true}, {ui: never, now: true}]}}\n"
     "script: [{do: go}]",
     {"SELECT outcome, failed_step FROM interactions", "unreachable 1",
      "SELECT count(*) FROM ops WHERE kind = 'ui'", "0"}},
    {"hearing follows a door that a walker has opened",
     "script: [{sound: call, from: [2, 0.5]}, " CROSS ", {at: 3, sound: call, from: [2, 0.5]}]",
     {"SELECT heard FROM hearing WHERE listener = 'cy'", "0; 1"}},
    {"a door that a withdrawn event had opened through a stall is put back",
     "script: [{play: {ann: pull}, events: {click: [{door: near, open: true}]}},\n"
     "  {at: 1, cancel: ann}, {at: 4, ui: end}]\nstalls: [{at: 1, for: 2}]",
     {"SELECT at_ms FROM cues WHERE cue = 'door'", "2000; 3000"}},
    {"a handler's demolition opens a way from its event on",
     "script: [{play: {bob: pull}, events: {click: [{demolish: [4.5, 2.5]}]}},\n"
     "  {place: ann, to: [3.5, 2.5]}, {at: 2, route: ann, to: [5.5, 2.5]}]",
     {"SELECT tick FROM ops WHERE kind = 'demolish'", "20", "SELECT length_m FROM routes", "2"}},
};

TEST_EACH(doors_and_walls_follow_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}
