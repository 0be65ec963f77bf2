/* `troupe check`: each kind of mistake, and its nearest innocent neighbour. */
#include "support/program.h"
#include "support/test.h"

/* Ann is in the west room. The middle one is behind a locked door, and the east one has no door.
 * What a case adds begins on line 9. */
static const char *const house = "troupe: 1\n"
                                 "level:\n"
                                 "  text: |\n"
                                 "    ##########\n"
                                 "    #..+..#..#\n"
                                 "    ##########\n"
                                 "doors: {gate: {at: [3.5, 1.5], locked: true}}\n"
                                 "actors: {ann: {at: [1.5, 1.5]}}\n";

#define WALK(x) "{at: 0, route: ann, to: [" x ", 1.5]}"
#define CRATE "objects: {crate: {at: [2.5, 1.5], solid: [1, 1, 1]}}\n"
#define GO "interactions: {go: {roles: [a, b], steps: [{route: a, to: b}]}}\n"

static const struct {
    const char *text;
    int status;       /* with --strict */
    const char *said; /* NULL for a clean one */
} cases[] = {
    {"script: [" WALK("2.5") "]", 0, NULL},
    {"sounds: {s: }\nobjects: {vent: {at: [5.95, 2, 1.5], hum: s}}", 0, NULL},
    {"sounds: {s: }\nobjects: {vent: {at: [6.05, 1.5], hum: s}}", 1,
     "10:40: warning: vent is inside a wall"},
    {"script: [" WALK("0.5") "]", 1,
     "9:10: error: the target at [0.5, 1.5] is unreachable: it is in"},
    {"script: [" WALK("4.5") "]", 1,
     "9:10: error: the target at [4.5, 1.5] is unreachable for ann"},
    {"script: [" WALK("4.5") ", {at: 0, door: gate, locked: false}]", 0, NULL},
    {"script: [" WALK("7.5") ", {at: 0, door: gate, locked: false}]", 1, "unreachable for ann"},
    {"script: [" WALK("7.5") ", {at: 0, door: gate, locked: false}, {at: 0, demolish: [6.5, 1.5]}]",
     0, NULL},
    {"script: [" WALK("7.5") ", {at: 0, place: ann, to: [8.5, 1.5]}]", 0, NULL},
    {"links: {over: {from: [1.5, 1.5], to: [8.5, 1.5]}}\nscript: [" WALK("7.1") "]", 0, NULL},
    {"links: {over: {from: [8.5, 1.5], to: [1.5, 1.5], one_way: true}}\nscript: [" WALK("7.5") "]",
     1, "unreachable for ann"},
    {"clips: {hop: {length: 1}}\nlinks: {over: {from: [1.5, 1.5], to: [8.5, 1.5], play: hop}}", 0,
     NULL},
    {GO "script: [{at: 0, do: go, with: {a: ann, b: [8, 1.5]}}]", 1, "9:44: error: the target"},
    {GO "objects: {cup: {at: [0.5, 1.5]}}\nscript: [{at: 0, do: go, with: {a: ann, b: cup}}]", 0,
     NULL},
    {GO "objects: {cup: {at: [8.5, 1.5]}}\nscript: [{at: 0, do: go, with: {a: ann, b: cup}}]", 1,
     "cup at [8.5, 1.5] is unreachable for ann"},
    {"objects: {bed: {at: [1.5, 1.5], parts: {top: {approach: [0, 1]}}}}", 1,
     "9:41: error: the approach of bed.top at [1.5, 2.5]"},
    {"objects: {bed: {at: [1.5, 1.5], facing: 90, parts: {top: {approach: [0, 1]}}}}", 0, NULL},
    {CRATE "script: [" WALK("2.5") "]", 1,
     "10:10: warning: the target at [2.5, 1.5] is unreachable for ann: solids"},
    {CRATE "script: [" WALK("2.5") ", {at: 0, remove: crate}]", 0, NULL},
    {CRATE "script: [" WALK("1.9") ", {at: 0, route: ann, to: crate}]", 0, NULL},
    {CRATE "script: [" WALK("4.5") ", {at: 0, door: gate, locked: false}]", 1, "ann: solids"},

    {"sounds: {bang: {}}", 1, "9:10: warning: nothing uses the sound \"bang\""},
    {"objects: {a: {tags: seat}, b: {parts: {c: {tags: [seat, saet]}}}}\n"
     "script: [{at: 0, claim: seat.any}]",
     1, "9:57: warning: nothing uses the tag \"saet\""},
    {"objects: {a: {tags: seat}}\nscript: [{at: 0, claim: seat.any}]", 0, NULL},
    {"materials: {tin: {}}", 1, "nothing uses the material \"tin\""},
    {"clips: {hop: {length: 1}}\ninteractions: {hop: {steps: [{ui: x}]}}\nscript: [{at: 0, do: "
     "hop}]",
     1, "9:9: warning: nothing uses the clip \"hop\""},
    {"clips: {hop: {length: 1, events: {top: 0.5}}}\nscript: [{at: 0, play: {ann: hop}}]", 1,
     "9:35: warning: nothing uses the event \"top\""},
    {"clips: {hop: {length: 1, events: {top: 0.5}}}\n"
     "script: [{at: 0, play: {ann: hop}, events: {ann.top: [{ui: x}]}}]",
     0, NULL},

    {"clips: {hop: {length: 1}}\nobjects: {mat: {}}\n"
     "script: [{at: 0, play: {ann: hop}, also_blocks: [mat]}]",
     1, "11:10: warning: the renderer holds mat"},
    {"clips: {hop: {length: 1}}\nobjects: {mat: {}}\n"
     "script: [{at: 0, play: {ann: hop, mat: hop}, also_blocks: [mat]}]",
     0, NULL},

    {"clips: {hop: {length: 1}}\nobjects: {mat: {}}\nscript: [{at: 0, do: go}]\n"
     "interactions: {go: {steps: [{claim: mat}, {play: {ann: hop}, also_blocks: [mat]}]}}",
     0, NULL},
    {"interactions: {cut: {roles: [a], marks: {a: [8, 1.5]}, steps: [{ui: x}]}}\n"
     "script: [{at: 0, do: cut, with: {a: ann}}]",
     1, "error: the target at [8, 1.5] is unreachable for ann"},

    {"script: [{at: 0, route: anne, to: [1, 1]}]", 2, "9:25: error: unknown entity \"anne\""},
    {"expect: {a: SELECT x, b: SELECT tik FROM ops}", 2, "9:33: error: no such column: tik"},
};

TEST_EACH(it_finds_the_mistake_and_no_other, COUNT_OF(cases)) {
    scratch_write("s.yaml", scratch_printf("%s%s\n", house, cases[index].text));
    struct process check = TROUPE("check", "s.yaml", "--strict");
    REQUIRE_CONTAINS(check.out, cases[index].said ? cases[index].said : "0 errors, 0 warnings");
    REQUIRE_EXIT(check, cases[index].status);
}

TEST(a_warning_alone_does_not_fail) {
    struct process check = TROUPE("check", source_path("examples/wrong-channel.yaml"), "--json");
    REQUIRE_EXIT(check, 0);
    REQUIRE_CONTAINS(check.out, "the renderer holds counter");
}

TEST(a_finding_names_the_included_file_that_it_is_in) {
    scratch_write("game/main.yaml", "troupe: 1\ninclude: [parts/more.yaml]\n");
    scratch_write("game/parts/more.yaml", "sounds: {bang: {}}\nexpect: {a: SELECT x}\n");
    struct process check = TROUPE("check", "game");
    REQUIRE_CONTAINS(check.out, "game/parts/more.yaml:1:10: warning");
    REQUIRE_CONTAINS(check.out, "game/parts/more.yaml:2:20: error");
    REQUIRE_CONTAINS(check.out, "Checked 1 scenario:");
}

static const struct {
    const char *lua, *said;
} rules[] = {
    {"function on_start() command{door = 'gate', locked = false}; start('go') end",
     "0 errors, 0 warnings"},
    {"function on_start() start('go') end", "error: the target at [4.5, 1.5] is unreachable"},
    {"-- start('og')\nfunction on_start() command{door = 'gate'} end",
     "nothing uses the interaction"},
    {"\nfunction on_start() start('og') end",
     "r.lua:2:27: error: unknown interaction \"og\"; did you mean \"go\"?"},
    {"\nfunction on_start( end", "r.lua:2:"},
};

TEST_EACH(the_rules_count, COUNT_OF(rules)) {
    scratch_write("r.lua", rules[index].lua);
    scratch_write(
        "s.yaml",
        scratch_printf(
            "%srules: r.lua\ninteractions: {go: {steps: [{route: ann, to: [4.5, 1.5]}]}}\n",
            house));
    REQUIRE_CONTAINS(TROUPE("check", "s.yaml").out, rules[index].said);
}

TEST(a_new_game_is_clean) {
    ck_assert_int_eq(TROUPE("init").status, 0);
    ck_assert_str_eq(TROUPE("check").out, "Checked 1 scenario: 0 errors, 0 warnings.\n");
}
