/* Roles that are groups: each rule with values worked by hand. */
#include "content/fixture.h"
#include "content/limits.h"
#include "sim/schedule/group.h"
#include "sim/stepper.h"
#include "support/take.h"
#include "support/test.h"

static const char setting[] =
    "tick_rate: 10\n"
    "clips: {bow: {length: 1}, talk: {length: 2, events: {point: 1}},\n"
    "  listen: {length: 1, events: {nod: 0.5}}}\n"
    "objects:\n"
    "  sofa: {at: [0, 4], parts: {l: {at: [0, 0]}, m: {at: [3, 0]}, r: {at: [6, 0]}}}\n"
    "  mug: {count: 1}\n"
    "actors:\n"
    "  host: {at: [9, 0], speed: 1, vars: {n: 0}}\n"
    "  ann: {speed: 1, parts: [arms, head], tags: [folk], vars: {n: 1}}\n"
    "  bob: {at: [3, 0], speed: 1, parts: [arms, head], tags: [folk], vars: {n: 2}}\n"
    "  cy: {at: [6, 0], speed: 1, vars: {n: 3}}\n";

#define OPS "SELECT kind, actor, sim_ms FROM ops"
#define SETS "SELECT actor, count(*) FROM ops WHERE kind = 'vars' GROUP BY actor"
#define ROUTES "SELECT actor, length_m FROM routes"

static const struct rule rules[] = {
    {"members walk at once, each one's instant step follows its own walk, and another's "
     "follows all",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{route: g, to: [0, 0]}, {vfx: here, from: "
     "g}, {ui: all, from: a}]}\n"
     "script: [{do: it, with: {a: host, g: [bob, cy]}}]",
     {OPS, "route bob 0; route cy 0; vfx bob 3000; vfx cy 6000; ui host 6000"}},
    {"a play is one block, and a sync group waits for every track",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{play: {a: [bow, talk], g: listen}, sync: "
     "[[talk, listen]], skippable: {g: bow}}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob]}}]",
     {OPS, "arb host 0",
      "SELECT actor, start_ms FROM clips WHERE clip IN ('talk', 'listen') ORDER BY actor",
      "ann 1000; bob 1000; host 1000"}},
    {"a member's event means that member, and another role's event means each",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{play: {a: talk, g: listen}, events: {g.nod:"
     " {vfx: nod, from: g}, point: {ui: hm, from: g}}}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob]}}]",
     {OPS, "arb host 0; vfx ann 500; vfx bob 500; ui ann 1000; ui bob 1000"}},
    {"a handler without a role serves both kinds of event",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{play: {a: listen, g: listen}, events: {nod:"
     " {set: g, add: {n: 10}}}}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob]}}]",
     {SETS, "ann 2; bob 2"}},
    {"each member claims the seat that is nearest to it",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{claim: sofa.any, as: seat}, {route: g, to: "
     "seat}]}\n"
     "script: [{do: it, with: {a: host, g: [cy, ann, bob]}}]",
     {ROUTES, "cy 4; ann 4; bob 4"}},
    {"members who only go near a claimed thing share it",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{claim: sofa.any, as: seat}, {route: g, to: "
     "seat, near: 50}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob, cy, mug_1]}}]",
     {"SELECT outcome FROM interactions", "done"}},
    {"with too few seats, the claim fails under its written number",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{wait: a, for: 0}, {claim: sofa.any, as: "
     "seat}, {route: g, to: seat}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob, cy, mug_1]}}]",
     {"SELECT outcome, failed_step FROM interactions", "busy 2"}},
    {"each member gets its own spawn, and on_cancel cleans up after all",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], on_cancel: {remove: cup}, steps: [{spawn: cup, like:"
     " mug}, {parent: cup, to: g}, {wait: g, for: 5}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob]}}, {at: 1, cancel: bob}]",
     {"SELECT actor, detail ->> 'parent' FROM ops WHERE kind = 'parent'", "cup ann; cup_2 bob",
      "SELECT actor, sim_ms FROM ops WHERE kind = 'remove'", "cup 1000; cup_2 1000"}},
    {"a handler spawns for the member whose event it is",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{play: {g: listen}, events: {nod: {spawn: "
     "cup, like: mug, to: g}}}, {parent: cup, to: g}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob]}}]",
     {"SELECT actor, detail ->> 'parent', sim_ms FROM ops WHERE kind = 'parent'",
      "cup ann 1000; cup_2 bob 1000"}},
    {"a step's condition is tested for each member",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{play: {g: bow}, if: {var: g.n, above: 1}}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob, cy]}}]",
     {OPS, "arb bob 0; arb cy 0"}},
    {"a loop whose condition names the group runs for each member by itself",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{until: {var: g.n, below: 1}, steps: [{wait:"
     " g, for: 1}, {set: g, add: {n: -1}}, {vfx: sip, now: true}]}, {ui: empty, from: g}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob, cy]}}]",
     {"SELECT actor, sim_ms FROM ops WHERE kind = 'ui'", "ann 1000; bob 2000; cy 3000"}},
    {"`any` and `all` range over the group",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{vfx: some, from: a, if: {any: {var: g.n, "
     "is: 2}}}, {ui: every, from: a, if: {all: {var: g.n, is: 2}}}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob]}}, {do: it, with: {a: host, g: []}}]",
     {"SELECT interaction, kind FROM ops", "1 vfx; 2 ui"}},
    {"`after` waits for all the members, once",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{route: g, to: [0, 0]}, {play: {a: bow}, "
     "after: g}]}\n"
     "script: [{do: it, with: {a: host, g: [bob, cy]}}]",
     {OPS, "route bob 0; route cy 0; arb host 6000"}},
    {"with `after`, the members set off again together",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{route: g, to: [0, 0]}, {route: g, to: [0, "
     "2], after: g}, {vfx: here, from: g}]}\n"
     "script: [{do: it, with: {a: host, g: [bob, cy]}}]",
     {"SELECT kind, actor, sim_ms, start_ms FROM ops WHERE op > 2",
      "route bob 6000 6000; route cy 6000 6000; vfx bob 8000 8000; vfx cy 8000 8000"}},
    {"a counted loop still runs its other steps for an empty group",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{repeat: 2, steps: [{play: {g: bow}}, {set: "
     "a, add: {n: 1}}]}]}\n"
     "script: [{do: it, with: {a: host, g: []}}]",
     {SETS, "host 2"}},
    {"somebody who goes to a group visits each member, and faces the first",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{route: a, to: g}, {turn: a, to: g}]}\n"
     "script: [{place: host, to: [0, 0]}, {do: it, with: {a: host, g: [bob, cy]}}]",
     {"SELECT kind, sim_ms FROM ops WHERE interaction = 2", "route 0; route 3000; place 6000",
      "SELECT detail ->> 'facing' FROM ops WHERE sim_ms = 6000", "270"}},
    {"`each` repeats a step that does not name the group",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{spawn: cup, like: mug, each: g}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob]}}]",
     {OPS, "spawn cup 0; spawn cup_2 0"}},
    {"a block with `each` uses every pair",
     "interactions:\n"
     "  it: {roles: [g, h], groups: [g, h], steps: [{each: g, steps: [{set: h, add: {n: "
     "1}}]}]}\n"
     "script: [{do: it, with: {g: [ann, host], h: [bob, cy]}}]",
     {SETS, "bob 2; cy 2"}},
    {"a member who spawns first waits for nobody",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{route: g, to: [0, 0]}, {spawn: cup, like: "
     "mug, to: g}, {parent: cup, to: g}]}\n"
     "script: [{do: it, with: {a: host, g: [cy, bob]}}]",
     {"SELECT actor, detail ->> 'parent', sim_ms FROM ops WHERE kind = 'parent'",
      "cup bob 3000; cup_2 cy 6000"}},
    {"parts of members run side by side",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{play: {g.arms: talk}}, {play: {g.head: "
     "bow}}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob]}}]",
     {OPS, "arb ann 0; arb ann 0", "SELECT count(*) FROM clips", "4"}},
    {"marks gather every member",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], marks: {g: [0, 0]}, steps: [{play: {a: bow}}]}\n"
     "script: [{do: it, with: {a: host, g: [bob, cy]}}]",
     {OPS, "route bob 0; route cy 0; begin null 6000; arb host 6000"}},
    {"a step follows all of another group",
     "interactions:\n"
     "  it: {roles: [g, h], groups: [g, h], steps: [{route: h, to: [0, 0]}, {ui: hi, from: "
     "g}]}\n"
     "script: [{do: it, with: {g: [ann, host], h: [bob, cy]}}]",
     {OPS, "route bob 0; route cy 0; ui ann 6000; ui host 6000"}},
    {"`do` passes a group whole to a group, and one by one to a plain role",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{do: all, with: {g: g}}, {do: one, with: {p:"
     " g}}, {do: all, with: {g: g}, if: {var: g.n, is: 2}}]}\n"
     "  all: {roles: [g], groups: [g], steps: [{play: {g: bow}}]}\n"
     "  one: {roles: [p], steps: [{play: {p: bow}}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob]}}]",
     {"SELECT name, actor FROM interactions ORDER BY interaction",
      "it host; all ann; one ann; one bob; all bob", "SELECT count(*) FROM clips", "5"}},
    {"an empty group skips its steps, and the others keep their numbers",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{route: g, to: [9, 9]}, {play: {a: talk, g: "
     "listen}, sync: [[listen], [talk]], events: {nod: {spawn: cup, like: mug}}}, {remove: "
     "cup}, {until: {var: a.n, is: 9}, steps: [{play: {g: bow}}, {vfx: spin}]}, {turn: a, to:"
     " g}, {route: a, to: ghost}]}\n"
     "script: [{do: it, with: {a: host, g: []}}, {at: 9, spawn: ghost, like: mug}]",
     {"SELECT kind FROM ops WHERE interaction = 1", "arb",
      "SELECT failed_step, end_ms FROM interactions WHERE name = 'it'", "9 2000"}},
    {"whoever is listed twice, or has another role, is left out",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{vfx: hi, from: g}]}\n"
     "script: [{do: it, with: {a: host, g: [bob, host, ann, bob]}}]",
     {OPS, "vfx bob 0; vfx ann 0"}},
    {"a tag or an entry means those that exist when the interaction starts",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{vfx: hi, from: g}]}\n"
     "script: [{remove: bob}, {spawn: cup, like: mug}, {do: it, with: {a: host, g: folk}}, "
     "{do: it, with: {a: host, g: [mug.all, cy]}}]",
     {"SELECT actor FROM ops WHERE kind = 'vfx'", "ann; mug_1; cup; cy"}},
    {"a variable's list binds the entities that are still there",
     "vars: {crowd: []}\n"
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{set: world, append: {crowd: {entity: g}}}, "
     "{do: all, with: {g: {var: crowd}}}, {remove: bob}]}\n"
     "  all: {roles: [g], groups: [g], steps: [{vfx: hi, from: g}]}\n"
     "script: [{do: it, with: {a: host, g: [cy, bob, ann]}}]",
     {"SELECT actor FROM ops WHERE kind = 'vfx'", "cy; ann"}},
    {"a late group is taken when its first step is ready",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], late: [g], priority: 1, steps: [{route: a, to: g}, "
     "{play: {g: bow}, after: a}]}\n"
     "  rest: {roles: [p], steps: [{wait: p, for: 50}]}\n"
     "script: [{do: rest, with: {p: bob}}, {do: it, with: {a: host, g: [cy, bob]}}]",
     {"SELECT name, outcome, end_ms FROM interactions", "rest preempted 6000; it done 7000"}},
    {"one entity is a group of one, as in a default interaction",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], steps: [{play: {a: bow, g: bow}}, {set: a, does: "
     "none}]}\n"
     "script: [{set: ann, does: {do: it, with: {g: folk}}}, {at: 5, do: it, with: {a: host, "
     "g: cy}}]",
     {"SELECT actor, start_ms FROM clips ORDER BY start_ms, actor",
      "ann 0; bob 0; cy 5000; host 5000"}},
    {"removing one member cancels the interaction for all",
     "interactions:\n"
     "  it: {roles: [a, g], groups: [g], on_cancel: {ui: bye, from: g}, steps: [{wait: g, "
     "for: 5}]}\n"
     "script: [{do: it, with: {a: host, g: [ann, bob, cy]}}, {at: 1, remove: bob, now: true}]",
     {"SELECT actor, sim_ms FROM ops WHERE kind = 'ui'", "ann 1000; cy 1000",
      "SELECT outcome FROM interactions WHERE name = 'it'", "cancelled"}},
};

TEST_EACH(the_rule_holds, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

TEST_EACH(the_rule_survives_a_restore_at_every_tick, COUNT_OF(rules)) {
    take_check_restores(setting, &rules[index]);
}

static const struct {
    const char *interaction, *message;
} mistakes[] = {
    {"roles: [a], groups: [g]", "the group \"g\" is not a role"},
    {"roles: [guests], groups: [guest]", "did you mean \"guests\"?"},
    {"roles: [g], groups: [g, g]", "listed twice"},
    {"roles: [g], groups: {g: 1}", "a group"},
    {"roles: [g, h], groups: [g, h], steps: [{route: g, to: h}]", "two groups, g and h"},
    {"roles: [g], groups: [g], steps: [{parent: mug_1, to: g}]",
     "one thing cannot go to every member"},
    {"roles: [g], steps: [{ui: hi, each: g}]", "\"each\" needs a group"},
    {"roles: [gang], groups: [gang], steps: [{ui: hi, each: gan}]", "did you mean \"gang\"?"},
    {"roles: [g, h], groups: [g, h], steps: [{each: g, steps: [{spawn: c, like: mug, to: "
     "h}]}]",
     "every pair"},
    {"roles: [a], steps: [{do: it, with: {a: [ann, bob]}}]", "add it to the \"groups\" of it"},
    {"roles: [g], groups: [g], steps: [{do: it, with: {g: [ann, bbo]}}]", "did you mean \"bob\"?"},
    {"roles: [g], groups: [g], steps: [{do: it, with: {g: flok.all}}]", "did you mean \"folk\"?"},
    {"roles: [g], groups: [g], steps: [{play: {g.arms: bow}}, {do: it, with: {g: [ann, cy]}}]",
     "cy has no part \"arms\""},
    {"roles: [g], groups: [g], steps: [{play: {g.arms: bow}}, {do: it, with: {g: mug}}]",
     "mug has no part \"arms\""},
    {"roles: [g], groups: [g], steps: [{spawn: mug, like: mug}]}, b: {steps: [{do: it, with: "
     "{g: mug}}]",
     "write [mug] for that one, or mug.all"},
};

TEST_EACH(a_mistake_is_refused_with_its_line, COUNT_OF(mistakes)) {
    const char *message = fixture_refusal(scratch_printf("troupe: 1\n%sinteractions: {it: {%s}}",
                                                         setting, mistakes[index].interaction));
    REQUIRE_CONTAINS(message, "s.yaml:13:");
    REQUIRE_CONTAINS(message, mistakes[index].message);
}

TEST(a_group_that_is_too_large_fails_only_its_interaction) {
    const char *scenario = scratch_printf(
        "objects: {ant: {count: %d}, bee: {count: 200}}\n"
        "interactions:\n"
        "  it: {roles: [g], groups: [g], steps: [{repeat: 1000, steps: [{ui: hi, from: g}]}]}\n"
        "script: [{do: it, with: {g: ant}}, {do: it, with: {g: bee}}]",
        LIMIT_MEMBERS + 1);
    take_check_rule("",
                    &(struct rule){"too large",
                                   scenario,
                                   {"SELECT outcome, reason FROM interactions",
                                    "cancelled g has 4001 members, and a group has at most 4000; "
                                    "cancelled its groups are too large for its steps",
                                    "SELECT count(*) FROM ops", "0"}});
}

TEST(programs_for_old_sizes_are_forgotten) {
    enum { SIZES = 300 };
    struct content *content = fixture_content(
        "troupe: 1\nobjects: {ant: {count: 300}}\n"
        "interactions: {it: {roles: [g], groups: [g], steps: [{wait: g, for: 0}]}}");
    struct stepper stepper = stepper_start(content, 1);
    struct bytes members = {0};
    struct error error;
    size_t most = 0;
    for (int size = 1; size <= SIZES; size++) {
        bytes_printf(&members, "%s\"ant_%d\"", size > 1 ? "," : "", size);
        const char *command =
            scratch_printf("{\"do\":\"it\",\"with\":{\"g\":[%s]}}", bytes_text(&members));
        REQUIRE_OK(stepper_try_tick(&stepper, command, &error), error);
        size_t bytes = sized_programs_bytes(stepper.sim);
        most = bytes > most ? bytes : most;
    }
    /* All of them together would take SIZES^2 / 2 steps, which is over 20 MB. */
    ck_assert_uint_gt(most, 0);
    ck_assert_uint_lt(most, 6 << 20);
    bytes_release(&members);
    stepper_release(&stepper);
    content_destroy(content);
}
