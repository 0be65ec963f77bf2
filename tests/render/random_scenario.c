/* Makes the scenarios of reel_random_scenario. */
#include "render/reel.h"
#include "support/scratch.h"
#include "support/test.h"

#include <ctype.h>

enum { ACTORS = 6, DOORS = 4, COMMANDS = 70 };

static const char usual_rooms[] =
    "level: {text: \"....#....#....\\n....+....+....\\n....#....#....\\n....+....+....\\n"
    "....#....#....\"}\n"
    "doors: {d0: {at: [4.5, 1.5]}, d1: {at: [4.5, 3.5], open: true}, d2: {at: [9.5, 1.5]},\n"
    "  d3: {at: [9.5, 3.5]}}\n";

static const char usual_links[] = "links: {sill: {from: [3.5, 0.5], to: [5.5, 0.5], play: bow},\n"
                                  "  gap: {from: [10.5, 4.5], to: [8.5, 4.5], cost: 1}}\n";

static const char setting[] =
    "troupe: 1\nduration: 20\ntick_rate: 10\n"
    "clips:\n"
    "  bow: {length: 1, blend_out: 0.4, events: {dip: 0.8}}\n"
    "  pull: {length: 2, interruptible: true, max_rate: 2, events: {click: 1}}\n"
    "  hop: {length: 1, moves: [0, 0.8]}\n"
    "  hum: {length: 0.7, loop: true, interruptible: true, events: {two: {at: 0.5, sound: la}}}\n"
    "  saw: {length: 1, loop: true, interruptible: true, branch_at: [0.75]}\n"
    "sounds: {la: {}, bell: {noise: 6}}\n"
    "characters: {heavy: {step_noise: {sneak: 3, walk: 3, jog: 3, run: 3, sprint: 3}}}\n"
    "zones: {middle: {box: [[6, 0], [8, 5]]}}\n"
    "objects: {cup: {at: [1, 1], vars: {n: 1, heat: {rate: 2}}}}\n"
    "interactions:\n"
    "  duck: {roles: [me], steps: [{play: {me: bow}}]}\n"
    "  litter: {roles: [me], steps: [{play: {me: pull}, events: {click: [{spawn: mug, like: "
    "cup}]}},\n"
    "    {wait: mug, for: 0.5}, {remove: mug}]}\n";

/* A, B and C stand for three actors, D for a door and P for a place. The commands that `|`
 * separates are 0.1 s apart. */
static const char *const commands[] = {
    "route: A, to: P",
    "route: A, to: P",
    "route: A, to: P",
    "route: A, to: P",
    "route: A, to: B",
    "cancel: A",
    "cancel: A",
    "cancel: A",
    "steer: A, velocity: [1.5, 0.2]",
    "door: D, open: false",
    "door: D, open: false, after: A",
    "door: D, open: true, after: A",
    "door: D, open: false, locked: true",
    "door: D, locked: false",
    "play: {A: pull}, events: {click: [{door: D, open: false}]}",
    "play: {A: pull}, for: 0.5, events: {click: [{set: cup, add: {n: 1}}, {sound: bell, from: A}]}",
    "play: {A: pull}, also_blocks: B",
    "play: {A: [bow, pull], B: [hop, hop, pull]}, sync: [[pull]]",
    "play: {A: bow}, skippable: {A: pull}, events: {dip: [{parent: cup, to: A, socket: hand}]}",
    "play: {A: hum}, for: 1",
    "play: {A: saw}, for: 0.9",
    "play: {A: hop}",
    "move: cup, to: P, for: 1, arc: 1",
    "place: A, to: P",
    "do: litter, with: {me: A}",
    "demolish: [4.5, 2.5], radius: 0.2, after: A",
    "dump: look",
    "play: {B: pull}, also_blocks: A|play: {A: pull}, events: {click: [{ui: hi}]}|cancel: A",
    ("cancel: C|place: C, to: [3.5, 1.5]|door: d0, open: false, locked: true|"
     "play: {B: pull}, also_blocks: A|door: d0, locked: false, after: A|route: C, to: [6.5, 1.5]"),
};

static void put_filled(struct bytes *text, struct random *random, const char *pattern, int at_ds) {
    int actor = (int)random_below(random, ACTORS);
    for (; *pattern; pattern++) {
        if (*pattern == '|') {
            bytes_printf(text, "}\n  - {at: %.1f, ", ++at_ds / 10.0);
        } else if (!isupper((unsigned char)*pattern)) {
            bytes_append(text, pattern, 1);
        } else if (*pattern == 'P') {
            int x = (int)random_below(random, 3) * 5;
            x += (int)random_below(random, 4);
            bytes_printf(text, "[%d.5, %d.5]", x, (int)random_below(random, 5));
        } else if (*pattern == 'D') {
            bytes_printf(text, "d%d", (int)random_below(random, DOORS));
        } else {
            bytes_printf(text, "w%d", (actor + *pattern - 'A') % ACTORS);
        }
    }
}

const char *reel_random_scenario(uint64_t seed, const char *rooms) {
    static const char *const traits[ACTORS] = {"sight: {}",
                                               "sight: {}",
                                               "character: heavy",
                                               "character: heavy",
                                               "reacts: {bell: duck}",
                                               "catch_up: false"};
    struct random random = random_stream(seed, "reel", "scenario");
    struct bytes text = {0};
    bytes_printf(&text, "%s%savoidance: %s\n", setting, rooms ? rooms : usual_rooms,
                 seed % 4 ? "true" : "false");
    bytes_append_text(&text, !rooms && seed % 5 == 4 ? usual_links : "");
    bytes_append_text(&text, "catch_up: {resync_after: 1}\nactors:\n");
    for (int i = 0; i < ACTORS; i++) {
        bytes_printf(&text, "  w%d: {speed: %d, %s, ", i, 1 + i % 3, traits[i]);
        put_filled(&text, &random, "at: P}\n", 0);
    }
    bytes_append_text(&text, "stalls:\n");
    for (int at = 0; at < 18; at += 5) {
        int start_ms = at * 1000 + (int)random_below(&random, 2000);
        int length_ms = (int)random_between(&random, 100, 3000);
        bytes_printf(&text, "  - {at: %.3f, for: %.3f%s}\n", start_ms / 1e3, length_ms / 1e3,
                     random_below(&random, 3) ? "" : ", thread: render");
    }
    bytes_append_text(&text, "script:\n");
    for (int i = 0; i < COMMANDS; i++) {
        int at_ds = (int)random_below(&random, 170);
        bytes_printf(&text, "  - {at: %.1f, ", at_ds / 10.0);
        put_filled(&text, &random, commands[random_below(&random, COUNT_OF(commands))], at_ds);
        bytes_append_text(&text, "}\n");
    }
    const char *scenario = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return scenario;
}
