/* Each kind of edit, with what must follow from it worked out by hand. */
#include "base/decimal.h"
#include "sim/reload/playtest.h"
#include "support/scratch.h"
#include "support/test.h"

/* In the scenario and the rules, <OLD|NEW> is what the edit changes. The edit comes at 1 s. */
struct edit_case {
    const char *says, *scenario;
    const char *adjustments; /* "KIND ENTITY; ..." */
    const char *ops;         /* from 1 s to 9 s: "TIME KIND ACTOR DETAIL; ..." */
    const char *rules;
};

#define ANN "actors: {ann: {at: [0, 0], speed: 1}}\n"
#define ANN_DOES_JOB "script: [{do: job, with: {a: ann}}]\n"
#define CORRIDOR(middle) "level: {text: \".......\\n" middle "\\n.......\\n\"}\n"

static const struct edit_case cases[] = {
    /* ---- Links */
    {.says = "a route whose link is gone is planned again",
     ANN "links: {<a: {from: [2, 0], to: [6, 0], cost: 1}|>}\nscript: [{route: ann, to: [7, 0]}]",
     "rerouted ann",
     "1 stop ann [1 0]; 1 route ann [7 0]"},
    {.says = "a walker on a link that is gone lands first, and then takes the new links",
     ANN "links: {a: {from: [0, 0], to: [<2|-2>, 0], cost: 1},\n"
         "  b: {from: [3, 0], to: [6, 0], cost: <9|1>}}\nscript: [{route: ann, to: [7, 0]}]",
     "",
     "2 route ann [3 0]; 3 move ann; 6 route ann [7 0]"},
    {.says = "a walker whose landing becomes a wall is put on the floor, and goes on",
     CORRIDOR("<.......|...#...>") "actors: {ann: {at: [0.5, 1.2], speed: 1}}\n"
                                   "links: {<a: {from: [0.5, 1.2], to: [3.5, 1.2], cost: 1}|>}\n"
                                   "script: [{route: ann, to: [6.5, 0.5]}]",
     "moved ann",
     "1 place ann [3.5 0.7]; 3 route ann [6.5 0.5]"},
    {.says = "a walker whose interaction is edited lands before doing anything else",
     ANN "links: {a: {from: [0, 0], to: [4, 0], cost: 1}}\n"
         "interactions: {job: {roles: [a], steps: [{route: a, to: [<7|8>, 0]}]}}\n"
         "script: [{do: job, with: {a: ann}}, {route: ann, to: [4, 3]}]",
     "cancelled ann",
     "4 route ann [4 3]"},

    /* ---- Tags */
    {.says = "a claim stays when its tag moves, and the next one follows the tag",
     ANN "objects: {x: {at: [2, 0], tags: [<seat|>]}, y: {at: [5, 0], tags: [<|seat>]}}\n"
         "interactions: {job: {roles: [a], steps: [{claim: seat.any, as: s}, {route: a, to: s}]}}\n"
         "script: [{do: job, with: {a: ann}}, {do: job, with: {a: ann}}]",
     "",
     "2 route ann [5 0]"},

    /* ---- Groups */
    {.says = "a group goes on under an edit that leaves its steps alone",
     "actors: {p: {count: 3}<|, q: {}>}\n"
     "interactions: {job: {roles: [g], groups: [g], steps: [{wait: g, for: 2}, {ui: hi, from: "
     "g}]}}\n"
     "script: [{do: job, with: {g: [p_3, p_1]}}]",
     "added q",
     "1 spawn q [0 0]; 2 ui p_3 hi; 2 ui p_1 hi"},
    {.says = "each member keeps its own spawn for the on_cancel of edited steps",
     "actors: {p: {count: 3}}\n"
     "interactions: {job: {roles: [<a, g|g, a>], groups: [g], on_cancel: {parent: c, to: g},\n"
     "  steps: [{spawn: c, like: p, to: g}, {wait: g, for: <2|3>}]}}\n"
     "script: [{do: job, with: {a: p_2, g: [p_3, p_1]}}]",
     "cancelled p_2",
     "1 parent c; 1 parent c_2"},
    {.says = "a role that is no longer a group cannot keep its members",
     "actors: {p: {count: 2}}\n"
     "interactions: {job: {roles: [g], <groups: [g], |>steps: [{wait: g, for: 2}, {ui: hi}]}}\n"
     "script: [<{do: job, with: {g: p}}|>]",
     "cancelled p_1",
     ""},

    /* ---- Top-level variables, and those that hold entities */
    {.says = "a new top-level variable has its default, and an old one keeps its value",
     "vars: {n: <1|2, m: 3>}",
     "variable world",
     "1 vars world m=3"},
    {.says = "an entity called world gives way to top-level variables",
     "<objects: {world: {vars: {n: 1, m: 5}}}|vars: {n: 2}>\nscript: [{at: 2, set: world, add: {n: "
     "1}}]",
     "removed world; variable world",
     "1 remove world; 1 vars world n=2; 2 vars world n=3"},
    {.says = "top-level variables give way to an entity called world",
     "<vars: {n: 2, m: 5}|objects: {world: {vars: {n: 1}}}>\nclips: {c: {length: 3, events: {e: "
     "2}}}\n" ANN "script: [{play: {ann: c}, events: {e: [{set: world, vars: {n: 9}}]}}]",
     "dropped world; removed world; added world",
     "1 stop -; 1 vars world n=0 m=0; 1 spawn world [0 0] n=1"},
    {.says = "an entity that the edit removes is cleared",
     "actors: {ann: {}<, bob: {}|>}\nscript: [<{set: ann, vars: {pal: {entity: bob}}}|>]",
     "removed bob",
     "1 remove bob; 1 vars ann pal=0"},
    {.says = "a new variable may hold an entity that is new too",
     "actors: {ann: {<|vars: {pal: {entity: cy}}>}<|, bob: {vars: {pal: {entity: cy}}}, cy: {}>}",
     "added bob; added cy; variable ann",
     "1 spawn bob [0 0]; 1 spawn cy [0 0]; 1 vars ann pal=0; 1 vars bob pal=0"},

    /* ---- Entities */
    {.says = "a new entity appears, with its variables and its routine",
     "actors: {ann: {}<|, bob: {at: [2, 3], vars: {n: 4}, does: greet}>}\n"
     "interactions: {greet: {roles: [a], steps: [{ui: hi, from: a}, {wait: a, for: 20}]}}",
     "added bob",
     "1 spawn bob [2 3] n=4; 1 ui bob hi"},
    {.says = "a higher count adds, but not what was removed in play",
     "objects: {cup: {count: <2|3>}}\nscript: [{remove: cup_1}]",
     "added cup_3",
     "1 spawn cup_3 [0 0]"},
    {.says = "an entity that leaves drops what it carried, and its interactions are cancelled",
     "actors: {ann: {at: [2, 2], count: <1|0>}}\nobjects: {cup: {}}\n"
     "interactions: {job: {roles: [a], steps: [{parent: cup, to: a}, {wait: a, for: 5}],\n"
     "  on_cancel: [{ui: dropped, from: cup}]}}\n"
     "script: [<{do: job, with: {a: ann_1}}|>]",
     "cancelled ann_1; removed ann_1",
     "1 remove ann_1; 1 parent cup [2 2]; 1 ui cup dropped"},
    {.says = "copies of a kind that is gone leave",
     "objects: {<imp|elf>: {count: 0}}\nscript: [<{spawn: pet, like: imp}|>]",
     "removed pet",
     "1 remove pet"},
    {.says = "a spawned entity of the right kind becomes the declared one",
     "objects: {imp: {count: <0|1>}}\nscript: [{spawn: imp_1, like: imp, to: [5, 5]}]",
     "adopted imp_1",
     ""},
    {.says = "a spawned entity of another kind gives way to the declared one",
     "objects: {imp: {count: 0}<|, pet: {at: [1, 1]}>}\nscript: [{spawn: pet, like: imp}]",
     "removed pet; added pet",
     "1 remove pet; 1 spawn pet [1 1]"},
    {.says = "a changed `at` moves no actor", "actors: {ann: {at: [<1|7>, 1]}}", "", ""},
    {.says = "an object follows its `at` and `facing`, unless play has moved it or carries it",
     "objects: {sofa: {at: [<1|7>, 1]}, tv: {at: [3, 3], facing: <0|90>},\n"
     "  cup: {at: [<2|6>, 1]}, hat: {at: [<1|5>, 1]}}\n"
     "script: [{place: cup, to: [4, 4]}, {parent: hat, to: sofa}]",
     "placed sofa; placed tv",
     "1 place sofa [7 1]; 1 place tv [3 3]"},
    {.says = "a solid that changes is shown again, and a walk goes round it",
     "actors: {ann: {at: [0, 0], speed: 1}}\n"
     "objects: {desk: {at: [4, 1], solid: [1, 1, <1|3>]}, bin: {count: 0, solid: [<1|2>, 1, 1]}}\n"
     "script: [{route: ann, to: [8, 0]}, {spawn: can, like: bin, to: [4, 9]}]",
     "reshaped desk; reshaped can",
     "1 spawn desk [4 1]; 1 spawn can [4 9]; 1 stop ann [1 0]; 1 route ann [8 0] bends"},
    {.says = "it may follow its `at` into a new wall",
     CORRIDOR("<.......|...#...>") "objects: {lamp: {at: [<0.5|3.5>, 1.5]}}",
     "placed lamp",
     "1 place lamp [3.5 1.5]"},
    {.says = "an entity that another entry declares keeps its place, its variables and its walk",
     "actors: {<ann: {count: 1, speed: 1, vars: {n: 1}}|ann_1: {vars: {n: 2}}>}\n"
     "script: [{route: ann_1, to: [3, 0]}]",
     "retyped ann_1; rerouted ann_1",
     "1 spawn ann_1 [1 0] n=1; 1 stop ann_1 [1 0]; 1 route ann_1 [3 0]"},
    {.says = "it also keeps what it carries, and who carries it",
     "objects: {<box: {count: 1}|box_1: {}>, cup: {}, van: {at: [4, 4]}}\n"
     "script: [{parent: cup, to: box_1}, {parent: box_1, to: van}]",
     "retyped box_1",
     "1 spawn box_1 [4 4]; 1 parent cup; 1 parent box_1"},
    {.says = "in flight, it lands at once",
     "objects: {<box: {count: 1}|box_1: {}>}\nscript: [{move: box_1, to: [4, 0], for: 4}]",
     "retyped box_1",
     "1 spawn box_1 [1 0]; 1 place box_1 [4 0]"},
    {.says = "an object in a wall that becomes an actor goes to the floor",
     CORRIDOR("...#...") "<objects|actors>: {statue: {at: [<3.5|0.5>, 1.2]}}",
     "retyped statue; moved statue",
     "1 place statue [3.5 0.7]"},
    {.says = "an actor that becomes an object stops being steered, and leaves its zones",
     "<actors|objects>: {ann: {}}\nzones: {yard: {box: [[-5, -5], [5, 5]]}}\n"
     "script: [<{at: 0.4, steer: ann, velocity: [1, 0]}|>]",
     "retyped ann",
     "1 leave ann yard; 1 stop ann [0.6 0]"},
    {.says = "an entity that has the old routine gives it up, even if it is endless",
     "actors: {ann: {vars: {n: 0}, does: <nap|hum>}}\ninteractions:\n"
     "  nap: {roles: [a], steps: [{wait: a, until: {var: a.n, is: 1}}],\n"
     "    on_cancel: [{wait: a, for: 2}]}\n"
     "  hum: {roles: [a], steps: [{ui: hum, from: a}, {wait: a, for: 20}]}",
     "cancelled ann; does ann",
     "3 ui ann hum"},
    {.says = "but it finishes what it was told to do",
     "actors: {ann: {does: <nap|hum>}}\ninteractions:\n"
     "  nap: {roles: [a], steps: [{wait: a, for: 2}]}\n"
     "  hum: {roles: [a], steps: [{ui: hum, from: a}, {wait: a, for: 20}]}\n"
     "script: [{do: nap, with: {a: ann}}]",
     "does ann",
     "2 ui ann hum"},
    {.says = "a routine that was set in play is kept",
     "actors: {ann: {does: <none|nap>}}\ninteractions:\n"
     "  nap: {roles: [a], steps: [{wait: a, for: 2}]}\n"
     "  hum: {roles: [a], steps: [{ui: hum, from: a}, {wait: a, for: 5}]}\n"
     "script: [{set: ann, does: hum}]",
     "",
     "5 ui ann hum"},
    {.says = "a routine that was set in play follows its roles by name",
     "actors: {ann: {}, bob: {}}\n"
     "interactions: {job: {roles: [<a, b|b, a>], steps: [{ui: hi, from: a}, {wait: a, for: 20}]}}\n"
     "script: [<{set: ann, does: {do: job, with: {b: bob}}}|>]",
     "cancelled ann",
     "1 ui ann hi"},
    {.says = "it ends if it was given an entity that leaves",
     "actors: {ann: {}<, bob: {}|>}\n"
     "interactions: {job: {roles: [a, b], steps: [{turn: a, to: b}, {wait: a, for: 2}]}}\n"
     "script: [<{set: ann, does: {do: job, with: {b: bob}}}|>]",
     "does ann; removed bob",
     "1 remove bob"},
    {.says = "parts that are reordered still exclude the same steps",
     "actors: {ann: {parts: [<arm, legs|legs, arm>]}}\n"
     "script: [{wait: ann.arm, for: 3}, {at: 2, ui: arm, from: ann.arm},\n"
     "  {at: 2, ui: legs, from: ann.legs}]",
     "",
     "2 ui ann legs; 3 ui ann arm"},
    {.says = "a claim on a part that is gone is cancelled",
     "actors: {ann: {}}\nobjects: {sofa: {parts: [<left, |>right]}}\n"
     "interactions: {job: {roles: [a], steps: [{claim: sofa.any}, {wait: a, for: 5}],\n"
     "  on_cancel: [{ui: up, from: a}]}}\n" ANN_DOES_JOB,
     "cancelled ann",
     "1 ui ann up"},

    /* ---- Variables */
    {.says = "variables keep their values, a new one has its default, and null stays null",
     "objects: {cup: {vars: {n: <1|2><|, fresh: 3, cleared: 4>}}}\n"
     "script: [{spawn: mug, like: cup}, {set: cup, vars: {cleared: null}}]",
     "variable cup; variable mug; variable mug",
     "1 vars cup fresh=3; 1 vars mug fresh=3 cleared=4"},
    {.says = "a new rate, bound and level apply to the value so far",
     "objects: {pot: {vars: {heat: {<rate: 1|rate: 2, max: 5, levels: [4]>}}}}\n"
     "script: [{at: 8, set: pot, add: {heat: 0}}]",
     "trend pot",
     "1 vars pot heat=1; 2.5 vars pot boils=1; 8 vars pot heat=5",
     "function on_cross(e) e.vars.boils = 1 end"},
    {.says = "a new bound moves the value, and a bound that was set in play if it passes it",
     "objects: {pot: {vars: {heat: {<value: 1|min: 6>}}}}\n"
     "script: [{set: pot, vars: {heat: {max: 3}}}, {at: 2, set: pot, add: {heat: 5}}]",
     "trend pot",
     "1 vars pot heat=6; 2 vars pot heat=6"},
    {.says = "a rate that was set in play is kept",
     "objects: {pot: {vars: {heat: {rate: <1|2>}}}}\n"
     "script: [{set: pot, vars: {heat: {rate: -1}}}, {at: 8, set: pot, add: {heat: 0}}]",
     "",
     "8 vars pot heat=-8"},
    {.says = "an entity that a clip is about to spawn gets the new variables too",
     ANN "objects: {cup: {count: 0<|, vars: {n: 7}>}}\n"
         "clips: {toss: {length: 3, events: {go: 2}}}\n"
         "script: [{play: {ann: toss}, events: {go: [{spawn: mug, like: cup}]}}]",
     "variable mug",
     "2 vars mug n=7"},

    /* ---- Clips and speeds */
    {.says = "a clip in progress finishes as it was decided, and the next has the new length",
     ANN "clips: {wave: {length: <3|0.5>}}\n"
         "interactions: {job: {roles: [a], steps: [{play: {a: wave}}, {play: {a: wave}}, "
         "{ui: done}]}}\n" ANN_DOES_JOB,
     "",
     "3 arb ann wave; 3.5 ui - done"},
    {.says = "a clip in progress is stopped as it was decided",
     ANN
     "clips: {dig: {<length: 3, events: {hit: 2.5}|length: 1, events: {hit: 0.5, x: 0}>},\n"
     "  rest: {length: 2, events: {hit: 1}}}\n"
     "script: [{play: {ann: [dig, rest]}, events: {hit: [{set: ann, add: {n: 1}}]}},\n"
     "  {set: ann, vars: {n: 0}, now: true}, {at: 2, cancel: ann}, {at: 2, ui: free, from: ann}]",
     "",
     "2 stop ann; 2.5 vars ann n=1; 3 ui ann free"},
    {.says = "a walk finishes at its speed, and the next has the new one",
     "actors: {ann: {speed: <1|4>}}\n"
     "script: [{route: ann, to: [2, 0]}, {route: ann, to: [0, 0]}, {ui: back, from: ann}]",
     "",
     "2 route ann [0 0]; 2.5 ui ann back"},

    /* ---- Interactions */
    {.says = "an interaction that is only written differently goes on",
     ANN "interactions: {job: {roles: <[a]|a>, steps: [<{wait: a, for: 2}|\n"
         "  {for: 2.0, wait: \"a\"}>, {ui: done}]}}\n" ANN_DOES_JOB,
     "",
     "2 ui - done"},
    {.says = "an edited interaction is cancelled, and an unchanged on_cancel runs in full",
     ANN "clips: {sit: {length: 5}, stand: {length: 2}}\n"
         "interactions: {job: {roles: [a], steps: [{play: {a: sit}}<, {ui: done}|>],\n"
         "  on_cancel: [{play: {a: stand}}, {ui: up, from: a}]}}\n"
         "script: [{do: job, with: {a: ann}}, {ui: next, from: ann}]",
     "cancelled ann",
     "1 stop ann; 1 arb ann stand; 3 ui ann up; 3 ui ann next"},
    {.says = "an interaction that is gone undoes itself at once, and releases its claim",
     ANN "objects: {cup: {}}\nclips: {drop: {length: 2, events: {go: 1}}}\ninteractions:\n"
         "  <job|other>: {roles: [a], steps: [{claim: cup}, {parent: cup, to: a}, "
         "{route: a, to: [5, 0]}],\n"
         "    on_cancel: [{wait: a, until: {var: a.never}},\n"
         "      {play: {a: drop}, events: {go: [{parent: cup, to: none}]}}]}\n"
         "  grab: {roles: [a], steps: [{claim: cup}, {ui: mine, from: a}]}\n"
         "script: [<{do: job, with: {a: ann}}|{at: 1, do: grab, with: {a: ann}}>,\n"
         "  {set: ann, vars: {never: false}, now: true}]",
     "cancelled ann",
     "1 stop ann [1 0]; 1 parent cup [1 0]; 1 ui ann mine"},
    {.says = "a cut clip's events do not happen",
     ANN "objects: {cup: {}}\nclips: {take: {length: 3, events: {go: 2}}}\n"
         "interactions: {job: {roles: [a], steps: [<|{ui: new}, >\n"
         "  {play: {a: take}, events: {go: [{parent: cup, to: a}]}}]}}\n"
         "script: [{do: job, with: {a: ann}}, {at: 3, parent: cup, to: none},\n"
         "  {place: ann, to: [4, 4]}]",
     "cancelled ann",
     "1 stop ann; 1 place ann [4 4]; 3 parent cup [0 0]"},
    {.says = "an interaction whose on_cancel alone is edited goes on, and later runs the new one",
     ANN "interactions: {job: {roles: [a], steps: [{wait: a, for: 5}], on_cancel: [{ui: <a|b>}]}}\n"
         "script: [{do: job, with: {a: ann}}, {at: 2, cancel: ann}]",
     "",
     "2 ui - b"},
    {.says = "a flight lands before the next step, though its interaction is cancelled",
     ANN "interactions: {job: {roles: [a], steps: [{move: a, to: [4, 0], for: <3|2>}]}}\n"
         "script: [{do: job, with: {a: ann}}, {route: ann, to: [5, 0]}]",
     "cancelled ann",
     "3 route ann [5 0]"},
    {.says = "a flyer that no command can name lands at once",
     CORRIDOR("###+###") "objects: {bird: {count: 0, at: [0.5, 0.5], does: fly}}\n"
                         "interactions: {fly: {roles: [a], steps: [{move: a, to: [4.5, 0.5], for: "
                         "<3|20>}]}}",
     "cancelled door_1",
     "1 place door_1 [4.5 0.5]; 1 move door_1",
     "function on_start() command{spawn = 'door_1', like = 'bird'} end"},
    {.says = "a bare step that no longer compiles is cancelled",
     ANN "clips: {<wave|nod>: {length: 5}}\n"
         "script: [<{play: {ann: wave}}, |>{ui: next, from: ann}]",
     "cancelled ann",
     "1 stop ann; 1 ui ann next"},
    {.says = "an event in a blend is dropped if its sound is gone",
     ANN "clips: {wave: {length: 3, blend_out: 2.5, events: {go: 2}}}\n"
         "sounds: {<bang|tap>: {noise: 3}}\n"
         "script: [<{play: {ann: wave}, events: {go: [{sound: bang, from: ann}]}}|>]",
     "dropped ann",
     "1 stop -"},

    {.says = "so are events that would start an interaction that is gone",
     ANN "clips: {wave: {length: 3, blend_out: 2.5, events: {go: 2}}}\n"
         "interactions: {<job|other>: {roles: [a], steps: [{ui: hi}]}}\n"
         "script: [<{play: {ann: wave}, events: {go: [{do: job, with: {a: ann}},\n"
         "  {set: ann, does: job}]}}|>]",
     "dropped ann; dropped ann",
     ""},
    {.says = "an on_cancel that runs at once tests the conditions in its handlers",
     "actors: {'a\"b': {vars: {n: 1}}}\nclips: {drop: {length: 2, events: {go: 1}}}\n"
     "interactions: {<job|other>: {roles: [a], steps: [{move: a, to: [4, 0], for: 4}], on_cancel: "
     "[\n"
     "  {play: {a: drop}, events: {go: [{if: {var: a.n}, steps: [{ui: set}], else: [{ui: "
     "unset}]}]}}]}}\n"
     "script: [<{do: job, with: {a: 'a\"b'}}, |>{at: 2, ui: landed, from: 'a\"b'}]",
     "cancelled a\"b",
     "1 ui - set; 4 ui a\"b landed"},
    {.says = "an actor that failed at an offer takes the one that replaces it",
     "actors: {ann: {vars: {fun: 9}, needs: [fun]}}\n"
     "objects: {far: {offers: {<job|other>: {satisfies: {fun: 5}}}}}\n"
     "interactions: {<job|other>: {roles: [a], steps: [<{route: a, to: imp}|{ui: hi}, {wait: a, "
     "for: 20}>]}}\n"
     "script: [{at: 50, spawn: imp, like: far}]",
     "",
     "1 ui - hi"},

    /* ---- Senses */
    {.says = "actors leave zones that go or move, and enter those that come",
     ANN "interactions: {bye: {roles: [a], steps: [{ui: bye, from: a}]}}\nzones:\n"
         "  <old|new>: {box: [[-1, -1], [1, 1]], on_leave: bye}\n"
         "  moved: {box: [[<-1|3>, -1], [5, 1]]}\n  kept: {box: [[-1, -1], [<1|2>, 1]]}",
     "",
     "1 leave ann old; 1 leave ann moved; 1 enter ann new; 1.1 ui ann bye"},
    {.says = "a watcher that stands still sees by its new range",
     "actors: {ann: {sight: {range: <2|9>}}, bob: {at: [0, 5]}}",
     "",
     "1 see ann"},
    {.says = "a watcher that loses its sight loses what it saw",
     "actors: {ann: {<sight: {}|>}, bob: {at: [0, 5]}}",
     "",
     "1 lose ann"},
    {.says = "new rules get their turn with an actor who is idle",
     ANN,
     "",
     "1 vars ann n=1",
     "<|function on_idle(a) a.vars.n = 1 end>"},
    {.says = "so do rules that were edited",
     ANN,
     "",
     "1 vars ann n=2",
     "function on_idle(a) a.vars.n = <1|2> end"},
    {.says = "but not rules in which only comments and blanks were edited",
     ANN,
     "",
     "",
     "function on_idle(a)<| --[==[ ]] ]==]\n-- a 'remark\n  > a.vars.n = '--' .. now() end"},

    /* ---- The level */
    {.says = "a walk goes round a new wall",
     CORRIDOR("<.......|...#...>") "actors: {ann: {at: [0.5, 1.5], speed: 1}}\n"
                                   "script: [{route: ann, to: [6.5, 1.5]}]",
     "rerouted ann",
     "1 stop ann [1.5 1.5]; 1 route ann [6.5 1.5] bends"},
    {.says = "a walk that can no longer arrive ends",
     CORRIDOR("<.......|......#>") "actors: {ann: {at: [0.5, 1.5], speed: 1}}\n"
                                   "script: [{route: ann, to: [6.5, 1.5]}, {ui: next, from: ann}]",
     "unreachable ann",
     "1 stop ann [1.5 1.5]; 1 ui ann next"},
    {.says = "a walker in a new wall goes on from the nearest floor, to where its target now is",
     CORRIDOR("<.......|.######>") "actors: {ann: {at: [0.5, 1.2], speed: 1}}\n"
                                   "objects: {cup: {at: [5.5, 1.2]}}\n"
                                   "script: [{route: ann, to: cup}]",
     "moved cup; moved ann; rerouted ann",
     "1 place cup [5.5 0.7]; 1 stop ann [1.5 1.2]; 1 place ann [1.5 0.7]; 1 route ann [5.5 0.7]"},
    {.says = "an object that was declared off the floor stays put",
     CORRIDOR("<#......|##.....>") "objects: {lamp: {at: [0.5, 1.5]}, shelf: {at: [1.5, 1, 1.5]}}",
     "",
     ""},
    {.says = "a demolition still applies",
     CORRIDOR("<...#...|..###..>") "actors: {ann: {at: [0.5, 0.5]}}\n"
                                   "script: [{demolish: [3.5, 1.5]}, {place: ann, to: [3.5, 1.5]}]",
     "",
     ""},
    {.says = "a flight does not end in a new wall",
     CORRIDOR("<.......|...#...>") "objects: {cup: {at: [0.5, 0.5]}}\n"
                                   "script: [{move: cup, to: [3.5, 1.8], for: 3}]",
     "moved cup",
     "1 place cup [3.5 2.3]"},
    {.says = "root motion does not pass through a new wall",
     CORRIDOR("<.......|...#...>") "actors: {ann: {at: [0.5, 1.5], facing: 90}}\n"
                                   "clips: {dash: {length: 5, moves: [0, 5]}}\n"
                                   "script: [{play: {ann: dash}}]",
     "moved ann",
     "1 place ann [1.5 1.5]"},
    {.says = "someone on open ground goes to the nearest floor of a new grid",
     "<|" CORRIDOR(".......") ">actors: {ann: {at: [<-20|1>, 1.5]}}",
     "moved ann",
     "1 place ann [0.3 1.5]"},
    {.says = "a walker opens a new door",
     "level: {text: \"<.....|...+.>\\n\"}\nactors: {ann: {at: [0.5, 0.5], speed: 1}}\n"
     "script: [{route: ann, to: [4.5, 0.5]}]",
     "door door_1; rerouted ann",
     "1 door door_1 closed; 1 stop ann [1.5 0.5]; 1 route ann [4.5 0.5]; 2.5 door door_1 open"},
    {.says = "a door takes its edited state, and stops a walker, unless play has changed it",
     "level: {text: \"+..+.\\n\"}\nactors: {ann: {at: [1.5, 0.5], speed: 1}}\n"
     "doors: {back: {at: [0.5, 0.5]<|, locked: true>}, gate: {at: [3.5, 0.5]<|, locked: true>}}\n"
     "script: [{door: back, open: true}, {route: ann, to: [4.5, 0.5]}, {ui: next, from: ann}]",
     "door gate",
     "1 door gate closed; 1 stop ann [2.5 0.5]; 1 ui ann next"},
    {.says = "a door keeps its state when a new one takes its number",
     "level: {text: \"<...+.|.+.+.>\\n\"}\nscript: [{door: door_1, open: true}]",
     "door door_1; door door_2",
     "1 door door_1 closed; 1 door door_2 open"},
    {.says = "a door takes the name of a spawned entity, and of one that is still to come",
     "level: {text: \"..+..\\n\"}\n<|doors: {gate: {at: [2.5, 0.5]}}>\nobjects: {cup: {}}\n"
     "script: [<{spawn: gate, like: cup}, {wait: cup, for: 3}, {spawn: gate, like: cup, after: "
     "cup}|>]",
     "cancelled cup; removed gate; door door_1; door gate",
     "1 remove gate; 1 door gate closed"},
    {.says = "a door takes the name of an actor",
     "level: {text: \"..+..\\n\"}\n<actors|doors>: {gate: {at: [2.5, 0.5]}}\n"
     "script: [<{wait: gate, for: 5}|>]",
     "cancelled gate; removed gate; door door_1; door gate",
     "1 remove gate; 1 door gate closed"},
};

static const char *side_of(const char *text, int side) {
    struct bytes out = {0};
    for (int within = -1; *text; text++) {
        if (*text == '<' || *text == '|' || *text == '>')
            within = *text == '>' ? -1 : *text == '|';
        else if (within < 0 || within == side)
            bytes_append(&out, text, 1);
    }
    const char *kept = scratch_printf("%s\n", bytes_text(&out));
    bytes_release(&out);
    return kept;
}

static struct draft draft_of(const struct edit_case *edit, int side) {
    const char *head = edit->rules ? "rules: rules.lua\n" : "";
    const char *scenario = side_of(edit->scenario, side);
    struct draft draft = {.count = edit->rules ? 2 : 1};
    draft.sources[0] = (struct source){
        "edit.yaml", scratch_printf("troupe: 1\ntick_rate: 10\n%s%s", head, scenario)};
    if (edit->rules)
        draft.sources[1] = (struct source){"rules.lua", side_of(edit->rules, side)};
    return draft;
}

static void put_adjustment(void *context, const union record_value *value) {
    struct bytes *out = context;
    bytes_printf(out, "%s%s %s", out->size ? "; " : "", value->adjustment.kind,
                 value->adjustment.entity);
}

static void put_number(struct bytes *out, const char *before, int64_t number, int places) {
    char digits[DECIMAL_TEXT_SIZE];
    bytes_printf(out, "%s%s", before, decimal_format(number, places, digits));
}

static void put_op(void *context, const union record_value *value) {
    struct bytes *out = context;
    const struct op *op = &value->op;
    put_number(out, out->size ? "; " : "", op->stamp_us, 6);
    bytes_printf(out, " %s %s", op_kind_name(op->kind), op->actor ? op->actor : "-");
    if (op->at.set || op->kind == OP_ROUTE) {
        struct point at = op->at.set ? op->at.value : op->points.items[op->points.count - 1];
        put_number(out, " [", at.x, 3);
        put_number(out, " ", at.z, 3);
        bytes_append_text(out, op->points.count > 2 ? "] bends" : "]");
    }
    if (op->ui || op->zone || op->controllers.count)
        bytes_printf(out, " %s",
                     op->ui     ? op->ui
                     : op->zone ? op->zone
                                : op->controllers.items->clip);
    if (op->open.set)
        bytes_append_text(out, op->open.value ? " open" : " closed");
    for (size_t i = 0; i < op->vars.count; i++)
        put_number(out, scratch_printf(" %s=", op->vars.items[i].name),
                   op->vars.items[i].value.number, 3);
}

static void require_records(const struct playtest *play, enum record_kind kind,
                            const char *expected, const char *says) {
    struct bytes found = {0};
    playtest_each(playtest_since_reload(play), kind, kind == RECORD_OP ? put_op : put_adjustment,
                  &found);
    REQUIRE(text_equal(bytes_text(&found), expected), "%s:\n     got %s\nexpected %s", says,
            bytes_text(&found), expected);
    bytes_release(&found);
}

/* The second time, all that follows the edit comes from a snapshot. */
TEST_EACH(each_edit_has_its_effect, COUNT_OF(cases)) {
    const struct edit_case *edit = &cases[index];
    const struct draft drafts[] = {draft_of(edit, 0), draft_of(edit, 1)};
    for (int restores = 0; restores < 2; restores++) {
        struct playtest play;
        playtest_start(&play, &drafts[0], 1);
        REQUIRE(playtest_run_to(&play, 10) && playtest_tick(&play, &drafts[1]), "%s: %s",
                edit->says, play.error.message);
        if (restores)
            playtest_restore(&play);
        REQUIRE(playtest_run_to(&play, 90), "%s: %s", edit->says, play.error.message);
        require_records(&play, RECORD_ADJUSTMENT, edit->adjustments, edit->says);
        require_records(&play, RECORD_OP, edit->ops, edit->says);
        playtest_finish(&play);
        playtest_release(&play);
    }
}

static void put_outcome(void *context, const union record_value *value) {
    const struct interaction_update *update = &value->interaction_update;
    if (update->outcome)
        bytes_printf(context, "%s: %s\n", type_outcome.names[update->outcome], update->reason);
}

TEST(a_running_and_a_queued_interaction_are_cancelled_with_a_reason) {
    const struct edit_case edit = {
        .scenario = ANN "interactions:\n  job: {roles: [a], steps: [{wait: a, for: <5|6>}]}\n"
                        "  <rest|nap>: {roles: [a], steps: [{wait: a, for: 1}]}\n"
                        "script: [{do: job, with: {a: ann}}<, {do: rest, with: {a: ann}}|>]"};
    const struct draft drafts[] = {draft_of(&edit, 0), draft_of(&edit, 1)};
    struct playtest play;
    struct bytes outcomes = {0};
    playtest_start(&play, &drafts[0], 1);
    ck_assert(playtest_run_to(&play, 10) && playtest_tick(&play, &drafts[1]));
    playtest_each(bytes_span(&play.log), RECORD_INTERACTION, put_outcome, &outcomes);
    ck_assert_str_eq(bytes_text(&outcomes),
                     "cancelled: its steps were edited\ncancelled: it is no longer defined\n");
    ck_assert(sim_is_idle(play.sim));
    bytes_release(&outcomes);
    playtest_release(&play);
}

TEST(a_reload_in_the_first_tick_is_a_start_with_the_new_content) {
    const struct edit_case edit = {.scenario = "actors: {<ann|bob>: {}, cy: {at: [<1|2>, 0]}}\n"
                                               "script: [{route: cy, to: [5, 5]}]"};
    const struct draft drafts[] = {draft_of(&edit, 0), draft_of(&edit, 1)};
    struct playtest plays[2];
    for (int i = 0; i < 2; i++) {
        playtest_start(&plays[i], &drafts[i], 1);
        ck_assert(playtest_tick(&plays[i], i ? NULL : &drafts[1]) && playtest_run_to(&plays[i], 9));
        playtest_finish(&plays[i]);
    }
    ck_assert_uint_eq(sim_summary(plays[0].sim).hash, sim_summary(plays[1].sim).hash);
    playtest_release(&plays[0]);
    playtest_release(&plays[1]);
}
