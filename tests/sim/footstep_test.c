/* Footstep noise: each rule with values worked by hand. */
#include "support/take.h"
#include "support/test.h"

/* At 1.5 m/s kit walks, and makes a step every 500 ms. */
static const char setting[] = "tick_rate: 10\n"
                              "catch_up: false\n"
                              "characters: {thief: {step_noise: {walk: 5, run: 9}}, ghost: {}}\n"
                              "materials: {metal: {noise: 2}, felt: {noise: 0}}\n"
                              "actors:\n"
                              "  kit: {at: [0, 0], speed: 1.5, character: thief}\n"
                              "  spook: {at: [0, 1], hearing: 0, character: ghost}\n"
                              "  guard: {at: [0, 3], reacts: {footstep: shout}}\n"
                              "interactions: {shout: {roles: [self], steps: [{ui: halt, from: "
                              "self}, {wait: self, for: 9}]}}\n";

#define STEPS "SELECT sim_ms FROM ops WHERE kind = 'sound'"
#define SHOWN "SELECT kind, start_ms FROM ops WHERE kind IN ('sound', 'hear', 'ui') LIMIT 3"

static const struct rule rules[] = {
    {"a step falls after each stride, right foot first, the last as the walker arrives",
     "script: [{route: kit, to: [2.25, 0]}]",
     {"SELECT sim_ms, detail ->> 'socket', cause FROM ops WHERE kind = 'sound'",
      "500 right 1; 1000 left 1; 1500 right 1",
      "SELECT sound, source, listener, heard, direct_m FROM hearing WHERE tick = 15",
      "footstep kit guard 1 3.75", "SELECT kind, count(*) FROM sounds GROUP BY kind",
      "footstep 3"}},
    {"steps out of everyone's range leave nothing",
     "script: [{route: kit, to: [900, 0]}]",
     {STEPS, "500; 1000; 1500; 2000; 2500", "SELECT count(*) FROM op_channels WHERE op = 1", "1"}},
    {"routes without a gap are one walk, and a pause begins another",
     "script: [{route: kit, to: [0.9, 0]}, {route: kit, to: [1.8, 0]},\n"
     "  {at: 2, route: kit, to: [2.7, 0]}]",
     {"SELECT sim_ms, detail ->> 'socket' FROM ops WHERE kind = 'sound'",
      "500 right; 1000 left; 2500 right"}},
    {"a walk goes on through a cancel that a new route follows at once",
     "script: [{route: kit, to: [3, 0]}, {at: 0.7, cancel: kit},\n"
     "  {at: 0.7, route: kit, to: [1.8, 0], speed: 3}]",
     {"SELECT sim_ms, detail ->> 'radius_m' FROM ops WHERE kind = 'sound'", "500 5; 850 9"}},
    {"a gait with no noise is silent, but its steps count",
     "script: [{route: kit, to: [1.2, 0], speed: 0.6}, {route: kit, to: [1.8, 0]},\n"
     "  {route: spook, to: [3, 1]}]",
     {"SELECT actor, sim_ms, detail ->> 'socket' FROM ops WHERE kind = 'sound'", "kit 2200 left"}},
    {"the smaller zone's material multiplies the range",
     "zones: {rug: {box: [[2, -1], [2.5, 1]], material: felt},\n"
     "  deck: {box: [[1, -5], [9, 5]], material: metal}, nook: {box: [[2.9, -1], [3.1, 1]]}}\n"
     "script: [{route: kit, to: [3, 0]}]",
     {"SELECT sim_ms, detail ->> 'radius_m' FROM ops WHERE kind = 'sound'",
      "500 5; 1000 10; 2000 10"}},
    {"a declared footstep keeps its own noise for sound steps",
     "sounds: {footstep: {noise: 1}}\n"
     "script: [{sound: footstep, from: kit}, {route: kit, to: [1, 0]}]",
     {"SELECT tick FROM hearing", "5"}},
    {"a cancelled walker makes no more steps",
     "script: [{route: kit, to: [3, 0]}, {at: 1.2, cancel: kit}]",
     {STEPS, "500; 1000"}},
    {"on time, the reaction comes a tick after the step",
     "script: [{route: kit, to: [1, 0]}]",
     {SHOWN, "sound 500; hear 500; ui 600"}},
    {"the reaction waits for a late walker's step",
     "script: [{route: kit, to: [1, 0]}]\nstalls: [{at: 0, for: 0.3}]",
     {SHOWN, "sound 800; hear 800; ui 800"}},
    {"and for one whose route has not even begun, and is stopped meanwhile",
     "clips: {bow: {length: 2}}\n"
     "script: [{play: {spook: bow}, also_blocks: [kit]}, {route: kit, to: [3, 0]},\n"
     "  {at: 0.7, cancel: kit}]",
     {SHOWN, "sound 2500; hear 2500; ui 2500", STEPS, "500"}},
    {"a walker that ran on through a stall has made the step by the time it is told",
     "script: [{route: kit, to: [1, 0]}]\nstalls: [{at: 0.2, for: 2}]",
     {SHOWN, "sound 2200; hear 2200; ui 2200"}},
};

TEST_EACH(footsteps_follow_their_rules, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}
