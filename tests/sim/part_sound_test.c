/* Sounds and effects that leave from a part: each rule with values worked by hand. */
#include "support/take.h"
#include "support/test.h"

/* The level is 20 m by 3 m, and 3 m high. A wall covers x from 15 to 16, with no way round. */
static const char setting[] =
    "tick_rate: 10\n"
    "catch_up: false\n"
    "level:\n"
    "  text: |\n"
    "    ...............#....\n"
    "    ...............#....\n"
    "    ...............#....\n"
    "sounds: {horn: {noise: 3}}\n"
    "clips: {blow: {length: 1, events: {toot: {at: 0.5, sound: horn}}},\n"
    "  tug: {length: 1, events: {pull: 0.5}}}\n"
    "interactions:\n"
    "  hoot: {roles: [it], steps: [{sound: horn, from: it}]}\n"
    "  look: {roles: [self, source], steps: [{route: self, to: source}]}\n"
    "objects: {cart: {at: [2, 0.5], facing: 90}}\n"
    "actors:\n"
    "  train:\n"
    "    {at: [1, 1.5], facing: 90, speed: 1, parts: {bell: {}, cab: {at: [0, 0, 10]},\n"
    "     head: {at: [0, 1.7, 0]}, mast: {at: [0, 5, 10]}, ram: {at: [0, 1.6, 14.3]}}}\n"
    "  near: {at: [2, 1.5]}\n"
    "  far: {at: [13, 1.5], speed: 1, reacts: {horn: look}}\n"
    "  behind: {at: [16.5, 1.5]}\n";

#define HEARD "SELECT listener, round(direct_m, 2) FROM hearing WHERE heard"
#define PLAYED "SELECT at_ms, x, z FROM cues WHERE cue IN ('sound', 'vfx')"

static const struct rule rules[] = {
    {"those near the part hear it, and a reaction goes there",
     "script: [{sound: horn, from: train.cab}]",
     {HEARD, "far 2", PLAYED, "0 11000 1500", "SELECT length_m FROM routes", "2"}},
    {"a part with no place of its own is where its entity is",
     "script: [{sound: horn, from: train.bell}]",
     {HEARD, "near 1", "SELECT detail ->> 'mask' FROM ops WHERE kind = 'sound'", "null"}},
    {"an effect turns with the entity",
     "script: [{turn: train, to: 0}, {vfx: steam, from: train.cab}]",
     {PLAYED, "0 1000 11500"}},
    {"a role may be bound to the part",
     "script: [{do: hoot, with: {it: train.cab}}]",
     {HEARD, "far 2"}},
    {"a handler's leaves from where the part is at the event",
     "script: [{play: {near: tug}, events: {pull: [{sound: horn, from: train.cab}]}},\n"
     "  {route: train, to: [5, 1.5]}]",
     {HEARD, "far 1.5", PLAYED, "500 11500 1500"}},
    {"a walker's part is ahead of it, whichever way it stood",
     "script: [{place: train, to: [14, 1.5]}, {route: train, to: [10, 1.5]},\n"
     "  {at: 1, sound: horn, from: train.cab, now: true}]",
     {HEARD, "near 1", PLAYED, "1000 3000 1500"}},
    {"a late walker's cue is where the part is shown",
     "script: [{route: train, to: [5, 1.5]}, {at: 2, sound: horn, from: train.cab, now: true}]\n"
     "stalls: [{at: 0, for: 0.5}]",
     {PLAYED, "2000 12500 1500"}},
    {"one who is carried has its carrier's place and facing",
     "script: [{turn: train, to: 0}, {parent: train, to: cart}, {sound: horn, from: train.cab}]",
     {HEARD, "far 1.41", PLAYED, "0 12000 500"}},
    {"a clip's own event leaves from the part that plays it",
     "script: [{play: {train.cab: blow}}]",
     {PLAYED, "500 11000 1500"}},
    /* From 1.7 m to an ear at 1.6 m, 1 m away. */
    {"a part with a height sounds from that height",
     "script: [{sound: horn, from: train.head}]",
     {"SELECT direct_m FROM hearing WHERE heard", "1.005"}},
    /* 2 m along, and 1.39 m down. */
    {"one above the ceiling sounds from just under it",
     "script: [{sound: horn, from: train.mast}]",
     {HEARD, "far 2.44"}},
    {"one that pokes into a wall sounds from its entity's side",
     "script: [{sound: horn, from: train.ram}]",
     {HEARD, "far 1.99"}},
    {"a reaction to what is then removed goes to where the part was",
     "script: [{sound: horn, from: train.cab}, {remove: train}]",
     {"SELECT length_m FROM routes", "2"}},
};

TEST_EACH(a_sound_from_a_part_follows_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
    take_check_restores(setting, &rules[index]);
}
