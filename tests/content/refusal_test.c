/* Bad scenarios are refused at the line and column of the mistake, with its cause. */
#include "content/fixture.h"

struct refusal {
    const char *text, *at, *words;
};

static const struct refusal scenarios[] = {
    {"", "1:1", "the file is empty"},
    {"duration: 1", "1:1", "\"troupe\" is missing"},
    {"troup: 1", "1:1", "did you mean \"troupe\""},
    {"troupe: one", "1:9", "write \"troupe: 1\""},
    {"troupe: 1\nactor: {}", "2:1",
     "unknown key \"actor\" in the scenario; did you mean \"actors\"?"},
    {"troupe: 1\nseed: 1\nseed: 2", "3:1", "duplicate key \"seed\"; it is first given on line 2"},
    {"troupe: 1\n---\ntroupe: 1", "2:1", "second YAML document"},
    {"troupe: 1\nactors:\n\tann: {}", "3:1", "indented with a tab"},
    {"troupe: 1\nactors: {ann: {at: [1, 2}}", "2:25", "bad YAML"},
    {"{\"troupe\": 1, \"actors\": {\"\\ud83d\\ude00\": {}},\n]}", "2:1", "bad JSON"},
    {"{\"troupe\": 1,\n\t\"actors\": {\"é\": {\"sped\": 1}}}", "2:19", "did you mean \"speed\""},
    {"troupe: 1\nactors: &a {ann: *a}", "2:18", "no anchor &a"},
    {"%YAML 1.2\n%TAG !a! b\n---\ntroupe: 1", "2:1", "take out this %TAG directive"},
    {"troupe: 1\nactors: {a: {at:[1, 2]}}", "2:16", "put a space after the colon"},
    {"troupe: 1\nbed: a: b", "2:7", "put text that holds a colon in quotes"},
    {"troupe: 1\nactors: {a: {speed: 1,5}}", "2:23", "A comma ends the value before it"},
    {"troupe: 1\nscript: [{ui: Hello, you}]", "2:22", "A comma ends the value before it"},
    {"troupe: 1\nlevel:\n  text: >\n    ..\n    ..", "3:9", "YAML joins rows with spaces"},
    {"troupe: 1\nsounds: {cafe: }\nbed: cafe\u00ad", "3:6", "Only the first has U+00AD"},
    {"troupe: 1\nsounds: {hum\u200b: }\nbed: hum", "3:6", "Only the second has U+200B"},
    {"troupe: 1\nseed: !big 1", "2:7", "for a tag"},
    {"troupe: 1\nactors: {\"a\\0b\": }", "2:10", "NUL"},
    {"troupe: 1\nactors: {\"a\\eb\": }", "2:10", "control character"},
    {"troupe: 1\nseed:\u00a01\nduration: 1", "2:6", "no-break space"},
    {"troupe: '1'", "1:9", "quoted text"},
    {"troupe: 1\nduration: 5s", "2:11", "must be a number, not \"5s\""},
    {"troupe: 1\nduration: '5'", "2:11", "quoted text"},
    {"troupe: 1\nduration: .inf", "2:11", "must be a number"},
    {"troupe: 1\nduration: 1e99", "2:11", "from 0 to 31622400 seconds"},
    {"troupe: 1\ntick_rate: 0", "2:12", "from 1 to 1000"},
    {"troupe: 1\nframe_rate: 59.94", "2:13", "whole number"},
    {"troupe: 1\navoidance: yes", "2:12", "true or false"},
    {"troupe: 1\nactors: [ann]", "2:9", "must be a map"},
    {"troupe: 1\nactors: {ann: {speed: 0.0001}}", "2:23", "from 0.001"},
    {"troupe: 1\nactors: {ann: {at: [1]}}", "2:20", "must be a point"},
    {"troupe: 1\nactors: {ann: {at: [1, 2e6]}}", "2:24", "to 1000000 metres"},
    {"troupe: 1\nvars: [a]", "2:7", "must be a map"},
    {"troupe: 1\nvars: {}\nobjects: {world: }", "3:11", "owner of the top-level"},
    {"troupe: 1\nvars: {}\nscript: [{remove: world}]", "3:19", "is not an entity"},
    {"troupe: 1\nvars: {}\nactors: {a: }\nscript: [{spawn: world, like: a}]", "4:18",
     "is not an entity"},
    {"troupe: 1\nvars: {}\nscript: [{set: world, does: none}]", "3:29", "cannot have \"does\""},
    {"troupe: 1\nscript: [{set: world, vars: {a: 1}}]", "2:16", "no top-level \"vars\""},
    {"troupe: 1\nvars: {gold: 1}\nscript: [{ui: a, if: {var: glod}}]", "3:28",
     "did you mean \"gold\""},
    {"troupe: 1\nvars: {gold: []}\nscript: [{set: world, add: {gold: 1}}]", "3:29",
     "world.gold is not a number"},
    {"troupe: 1\nvars: {gold: 1}\nscript: [{set: world, append: {gold: 1}}]", "3:32",
     "never a list"},
    {"troupe: 1\nvars: {n: 1, l: []}\nscript: [{set: world, add: {n: {var: l}}}]", "3:38",
     "never a number"},
    {"troupe: 1\nvars: {line: []}\nscript: [{set: world, take: {lien: 1}}]", "3:30",
     "did you mean \"line\""},
    {"troupe: 1\nvars: {gold: 1}\nscript: [{ui: a, if: {var: gold, has: 1}}]", "3:39",
     "has tests a list"},
    {"troupe: 1\nvars: {a: [1, [2]]}", "2:15", "cannot be null or another list"},
    {"troupe: 1\nvars: {a: {entity: bbo}}\nactors: {bob: }", "2:20", "did you mean \"bob\""},
    {"troupe: 1\nvars: {a: {entty: bob}}", "2:12", "did you mean \"entity\""},
    {"troupe: 1\nvars: {a: 1, b: {var: a}}", "2:17", "cannot start as another variable"},
    {"troupe: 1\nvars: {a: b}\nactors: {b: }\nscript: [{route: b, to: {var: a}}]", "4:31",
     "never holds one"},
    {"troupe: 1\nvars: {a: null}\nscript: [{remove: {var: a}}]", "3:19", "not a variable"},
    {"troupe: 1\nactors: {random: }", "2:10", "reserved"},
    {"troupe: 1\nactors: {'#1': }", "2:10", "cannot start"},
    {"troupe: 1\nactors: {a: {count: 2}, a_2: }", "2:25", "two entities are named \"a_2\""},
    {"troupe: 1\nactors: {a: }\nobjects: {a: }", "3:11", "both an actor and an object"},
    {"troupe: 1\nactors: {a: {count: 1000000}, b: }", "2:31", "at most 1000000 entities"},
    {"troupe: 1\nobjects: {a: {parts: [p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, "
     "p12, p13, p14, p15, p16, p17, p18, p19, p20, p21, p22, p23, p24, p25, p26, p27, p28, "
     "p29, p30, p31, last]}}",
     "2:173", "at most 32 parts"},
    {"troupe: 1\nobjects: {a: {tags: {b: 1}}}", "2:21", "tags must be a list"},
    {"troupe: 1\nobjects: {a: {tags: [b, b]}}", "2:25", "the tag \"b\" is listed twice"},
    {"troupe: 1\nobjects: {a: {tags: [b.c]}}", "2:22", "cannot hold a dot"},
    {"troupe: 1\nobjects: {a: {tags: any}}", "2:21", "reserved"},
    {"troupe: 1\nobjects: {a: {tags: b}, b: }", "2:21", "is also an entity"},
    {"troupe: 1\nobjects: {a: {tags: b}, b: {count: 2}}", "2:21", "give b \"tags: [b]\""},
    {"troupe: 1\nobjects: {a: {tags: seat}}\nscript: [{claim: saet.any}]", "3:18",
     "did you mean \"seat\""},
    {"troupe: 1\nobjects: {a: {tags: seat}}\nscript: [{claim: seat}]", "3:18",
     "write {claim: seat.any"},
    {"troupe: 1\nobjects: {a: {tags: seat}}\nscript: [{route: a, to: seat.any}]", "3:25",
     "is a tag, not one entity"},
    {"troupe: 1\nobjects: {a: {ignores: c, parts: {b: {tags: c}}}}", "2:24", "only parts have"},
    {"troupe: 1\nobjects: {a: {parts: [b, b]}}", "2:26", "listed twice"},
    {"troupe: 1\nclips: {a: {loop: true}}", "2:12", "needs \"length\""},
    {"troupe: 1\nclips: {a: {length: 1, blend_out: 1}}", "2:35", "less than the clip's length"},
    {"troupe: 1\nclips: {a: {length: 1, events: {b: 1.5}}}", "2:36", "the clip's length"},
    {"troupe: 1\nclips: {a: {length: 1, events: {b: {at: 1, sound: c}}}}", "2:51",
     "unknown sound \"c\""},
    {"troupe: 1\nstalls: [{at: 1, for: 1, thread: rendr}]", "2:34", "did you mean \"render\""},
    {"troupe: 1\nlevel: {text: '#.'}\nactors: {a: {at: [0.5, 0.5]}}", "3:18",
     "in a wall or outside the level"},
    {"troupe: 1\nlevel: {text: '##'}\nactors: {a: {at: random}}", "3:18", "no floor"},
    {"troupe: 1\nlevel:\n  text: |\n    ###\n    #?#\n", "5:6", "?"},
    {"troupe: 1\nlevel: {text: \"##\\n#?\"}", "2:15", "in the level's text:2:2"},
    {"troupe: 1\nlevel: {cell: 2}", "2:8", "\"text\" or \"file\""},
    {"troupe: 1\ninteractions: {i: {roles: [a, b]}}\nactors: {x: {does: i}}", "3:20",
     "nobody plays the role \"b\""},
    {"troupe: 1\ninteractions: {i: {roles: [a], steps: [{wait: a.arm, for: 1}]}}\nactors: "
     "{x: {does: i}, y: {parts: [arm]}}",
     "3:20", "i uses a.arm, but x has no part \"arm\""},
    {"troupe: 1\nactors: {x: {notices: {any: i}}}", "2:23", "without sight"},
    {"troupe: 1\nactors: {guard: {ignores: [gaurd]}}", "2:28", "guard"},
    {"troupe: 1\nactors: {x: {sight: {fov: 400}}}", "2:27", "360"},
    {"troupe: 1\nsounds: {s: }\ninteractions: {i: {roles: [a, b, c]}}\nactors: {x: {reacts: "
     "{s: i}}}",
     "4:26", "one or two roles"},
};

/* These go through fixture_with_cast. */
static const struct refusal steps[] = {
    {"script: [{rout: ann, to: [1, 1]}]", "2:11",
     "unknown command \"rout\"; did you mean \"route\"?"},
    {"script: [{route: anne, to: [1, 1]}]", "2:18", "did you mean \"ann\""},
    {"script: [{route: extra, to: [1, 1]}]", "2:18", "did you mean \"extra_1\""},
    {"script: [{remove: ball}]", "2:19", "count of 0"},
    {"script: [{spawn: b, like: ball}, {remove: b_1}]", "2:43", "did you mean \"b\""},
    {"script: [{repeat: 2, steps: [{cancel: ann}]}]", "2:30", "cancel is a command and not a step"},
    {"script: [{route: ann, to: bob.any}]", "2:27", "only a claim can take any part"},
    {"script: [{dump: now, at: 1, until: 1}]", "2:29", "which takes no more"},
    {"script: [{wait: ann, for: 1, fro: 2}]", "2:30", "did you mean \"for\""},
    {"script: [{route: ann}]", "2:10", "needs \"to\""},
    {"script: [{route: ann, wait: bob}]", "2:23", "both route and wait"},
    {"script: [{route: ann, to: bob, within: 2}]", "2:40", "use \"near\""},
    {"script: [{route: ann, to: sofa.lft}]", "2:27",
     "sofa has no part \"lft\"; did you mean \"left\"?"},
    {"script: [{place: ann, to: random}]", "2:27", "only a route"},
    {"script: [{remove: sofa.left}]", "2:19", "whole entity"},
    {"script: [{wait: ann, for: 1, now: true}]", "2:35", "take no time"},
    {"script: [{ui: hi, now: true, after: ann}]", "2:37", "waits for nothing"},
    {"script: [{set: ann, add: {mood: glad}}]", "2:33", "must be a number"},
    {"script: [{resync: ann}]", "2:10", "only the renderer"},
    {"script: [{play: {ann: hugg}}]", "2:23", "unknown clip \"hugg\"; did you mean \"hug\"?"},
    {"script: [{play: {ann: hug}, for: 1}]", "2:34", "not interruptible"},
    {"script: [{play: {ann: hug}, sync: [[hug, turn]]}]", "2:42", "does not play"},
    {"script: [{play: {ann: hug}, sync: [hug]}]", "2:36", "list of groups"},
    {"script: [{play: {ann: hug}, skippable: {bob: sit}, sync: [[hug, sit]]}]", "2:65",
     "is skippable"},
    {"script: [{play: {ann: [hug, turn]}, sync: [[hug, turn]]}]", "2:50", "two clips of ann"},
    {"script: [{play: {ann: [hug, turn], bob: [turn, hug]}, sync: [[hug], [turn]]}]", "2:62",
     "wait for each other"},
    {"script: [{play: {ann: hug}, skippable: {ann: hop}}]", "2:46", "root motion"},
    {"script: [{play: {ann: hug}, ik: {bob: cup}}]", "2:34", "plays no clip"},
    {"script: [{play: {ann: hug}, events: {squeez: {ui: a}}}]", "2:38", "did you mean \"squeeze\""},
    {"script: [{play: {ann: hug, bob: turn}, events: {bob.pat: {ui: a}}}]", "2:49",
     "no clip of this step"},
    {"script: [{play: {ann: hug}, events: {pat: {wait: ann, for: 1}}}]", "2:43", "take no time"},
    {"script: [{play: {ann: hug}, events: {pat: {ui: a, after: bob}}}]", "2:58", "wait for nobody"},
    {"script: [{move: cup, to: ann, for: 1, events: {lands: []}}]", "2:48",
     "did you mean \"land\""},
    {"script: [{repeat: 100001, steps: [{ui: a}]}]", "2:10", "at one moment"},
    {"script: [{repeat: 1000, steps: [{repeat: 101, steps: [{wait: ann, for: 0}]}]}]", "2:10",
     "at one moment"},
    {"script: [{repeat: 1e6, steps: [{wait: ann, for: 1}, {ui: a, now: true}]}]", "2:10",
     "at one moment"},
    {"script: [{repeat: 1e9, steps: [{repeat: 1e9, steps: [{wait: ann, for: 1}]}]}]", "2:10",
     "2^50"},
    {"script: [{repeat: 1, steps: [{repeat: 1, steps: [{repeat: 1, steps: [{repeat: 1, "
     "steps: [{repeat: 1, steps: [{repeat: 1, steps: [{repeat: 1, steps: [{repeat: 1, "
     "steps: [{repeat: 1, steps: []}]}]}]}]}]}]}]}]}]",
     "2:170", "more than 8 deep"},
    {"script: [{parent: cup, to: cup}]", "2:10", "its own parent"},
    {"script: [{at: 2, parent: tray, to: cup}, {at: 1, parent: cup, to: tray}]", "2:10",
     "parenting cycle"},
    {"interactions: {i: {roles: [a, b], steps: [{play: {a: hug}, events: {pat: {parent: a, "
     "to: b}}}, {parent: b, to: a}]}}",
     "2:96", "a is already attached to b"},
    {"interactions: {i: {roles: [a, b], steps: [{parent: a, to: b}]}}\nscript: [{parent: "
     "cup, to: ann}, {do: i, with: {a: ann, b: cup}}]",
     "3:34", "at line 2 of i"},
    {"interactions: {i: {roles: [a]}}\nscript: [{do: i}]", "3:15", "nobody plays the role \"a\""},
    {"interactions: {i: {roles: [host]}}\nscript: [{do: i, with: {hots: ann}}]", "3:25",
     "did you mean \"host\""},
    {"interactions: {i: {roles: [a], steps: [{do: j, with: {b: a}}]}, j: {roles: [b], "
     "steps: [{remove: b}]}}\nscript: [{do: i, with: {a: [1, 2]}}]",
     "3:28", "not a point"},
    {"interactions: {i: {roles: [a], steps: [{route: ann, to: a.left}]}}\nscript: [{do: i, "
     "with: {a: cup}}]",
     "3:28", "cup has no part \"left\""},
    {"interactions: {i: {roles: [a], steps: [{spawn: b, like: ball, as: a}]}}", "2:67",
     "already a role"},
};

static void require_refusal(const char *text, const struct refusal *refusal) {
    const char *message = fixture_refusal(text);
    const char *start = scratch_printf("s.yaml:%s: ", refusal->at);
    REQUIRE(!strncmp(message, start, strlen(start)), "not at %s: %s", refusal->at, message);
    REQUIRE_CONTAINS(message, refusal->words);
}

TEST_EACH(a_bad_scenario_is_refused_at_its_mistake, COUNT_OF(scenarios)) {
    require_refusal(scenarios[index].text, &scenarios[index]);
}

TEST_EACH(a_bad_step_is_refused_at_its_mistake, COUNT_OF(steps)) {
    require_refusal(fixture_with_cast(steps[index].text), &steps[index]);
}

TEST(a_newer_version_is_told_before_its_unknown_keys) {
    struct content *content = NULL;
    struct error error;
    struct source source = {"s.yaml", "weather: rain\ntroupe: 2\n"};
    ck_assert_int_eq(content_restore_sources(&source, 1, (struct span){0}, &content, &error),
                     STATUS_NEWER);
    REQUIRE_CONTAINS(error.message, "s.yaml:2:9: this scenario is of version 2");
}

TEST(aliases_cannot_multiply_without_bound) {
    const char *text = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
    for (int i = 1; i < 12; i++) {
        const char *twice = scratch_printf("*a%d, *a%d, ", i - 1, i - 1);
        text = scratch_printf("%sa%d: &a%d [%s%s%s]\n", text, i, i, twice, twice, twice);
    }
    REQUIRE_CONTAINS(fixture_refusal(text), "more than 4000000 keys and values");
}

TEST_EACH(deep_nesting_is_refused_in_yaml_and_json, 2) {
    char text[5000] = "{\"a\":";
    memset(text + 5 * (size_t)index, '[', sizeof text - 6);
    REQUIRE_CONTAINS(fixture_refusal(text), "nested more than 64 deep");
}
