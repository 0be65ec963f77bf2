/* Invariants, and the conditions about places, against times that were worked out by hand. A walker
 * is across a face half a millimetre before it gets there, since positions are rounded. */
#include "runtime/fork.h"
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"

#include <inttypes.h>

#define SETTING                                                                                    \
    "tick_rate: 1\n"                                                                               \
    "zones:\n"                                                                                     \
    "  thin: {box: [[3, -1], [3.002, 1]]}\n"                                                       \
    "  cellar: {box: [[10, -1], [12, 1]], on_enter: nod, for: bob}\n"                              \
    "  attic: {box: [[20, -1], [22, 1]]}\n"                                                        \
    "  sky: {box: [[-50, 1.5, -50], [50, 9, 50]]}\n"                                               \
    "clips:\n"                                                                                     \
    "  lunge: {length: 1, moves: [0, 2]}\n"                                                        \
    "  blink: {length: 1, events: {shut: 0.25, open: 0.250001}}\n"                                 \
    "interactions: {nod: {steps: [{ui: nod}]}}\n"                                                  \
    "actors:\n"                                                                                    \
    "  ann: {speed: 1, vars: {n: 0, friend: null}, parts: {hand: {at: [0, 1]}}}\n"                 \
    "  bob: {at: [8, 0], speed: 1, vars: {n: 0}}\n"                                                \
    "  guest: {count: 2, at: [15, 0], speed: 1, vars: {paid: false}}\n"                            \
    "objects:\n"                                                                                   \
    "  cup: {at: [0, 9], tags: loot}\n"                                                            \
    "  bench: {at: [6, 5], parts: {left: {at: [0, -5], tags: seat}, right: {tags: seat}}}\n"       \
    "  coin: {count: 0, tags: loot}\n"

#define ANN_WALKS "script: [{at: 0, route: ann, to: [14, 0]}]\n"
#define ONE_GUEST_TO_EACH                                                                          \
    "script: [{at: 0, route: guest_1, to: [11, 0]}, {at: 0, route: guest_2, to: [21, 0]},\n"       \
    "  {at: 0, set: guest_1, vars: {paid: true}, now: true}]\n"

static const struct {
    const char *says, *scenario, *held; /* "NAME MICROSECONDS", in order */
} timings[] = {
    {"a zone that is thinner than a tick's stride",
     ANN_WALKS "never: {a: {who: ann, in: thin}, b: {who: bob, in: thin}}", "a 2999500"},
    {"a zone's `for` does not matter", ANN_WALKS "never: {a: {who: ann, in: cellar}}", "a 9999500"},
    {"leaving a zone",
     "script: [{at: 0, place: ann, to: [11, 0]}, {at: 0, route: ann, to: [14, 0]}]\n"
     "never: {a: {not: {who: ann, in: cellar}}}",
     "a 999500"},
    {"two who pass each other between ticks",
     "script: [{at: 0, route: ann, to: [8, 0], speed: 10}, {at: 0, route: bob, to: [0, 0], speed: "
     "10}]\nnever: {a: {who: ann, near: bob, within: 0.1}}",
     "a 394950"},
    {"a floor above is not near",
     "script: [{at: 0, place: cup, to: [2, 3, 0]}, {at: 0, route: ann, to: [4, 0]}]\n"
     "never: {a: {who: ann, near: cup, within: 2.999}, b: {who: ann, near: cup, within: 3}}",
     "b 1999500"},
    {"a throw's arc: 8 t (1 - t) is 1.4995 at 0.249875",
     "script: [{at: 0, move: cup, to: [0, 10], for: 1, arc: 2}]\nnever: {a: {who: cup, in: sky}}",
     "a 249875"},
    {"a carried thing is where its carrier is",
     "script: [{at: 0, parent: cup, to: ann}, {at: 0, route: ann, to: [4, 0]}]\n"
     "never: {a: {who: loot, in: thin}}",
     "a 2999500"},
    {"a part turns with its entity", ANN_WALKS "never: {a: {who: ann.hand, in: thin}}",
     "a 1999500"},
    {"a tag's parts", ANN_WALKS "never: {a: {who: seat, near: ann, within: 1}}", "a 4999500"},
    {"root motion",
     "script: [{at: 0, play: {ann: lunge}}]\nnever: {a: {who: ann, near: [0, 2], within: 1}}",
     "a 499750"},
    {"steering",
     "duration: 5\nscript: [{at: 1, steer: ann, velocity: [2, 0]}]\n"
     "never: {a: {who: ann, in: thin}}",
     "a 2499750"},
    {"a value that lasts a microsecond",
     "script: [{at: 0, play: {ann: blink}, events: {shut: {set: ann, vars: {n: 1}}, open: {set: "
     "ann, vars: {n: 0}}}}]\nnever: {a: {var: ann.n, is: 1}}",
     "a 250000"},
    {"a value that is set back at the same instant",
     "script: [{at: 1, set: ann, vars: {n: 1}}, {at: 1, set: ann, vars: {n: 0}}]\n"
     "never: {a: {var: ann.n, is: 1}}",
     ""},
    {"time 0, and the last microsecond",
     "duration: 2\nvars: {t: {value: 0, rate: 1000}}\nsometimes: {late: {var: t, is: 2000}}\n"
     "never: {last: {var: t, is: 1999.999}, first: {var: t, is: 0}}",
     "first 0; last 1999999"},
    {"rates that meet, and a bound",
     "duration: 9\nvars: {up: {value: 0, rate: 1, max: 3.5}, down: {value: 10, rate: -3}}\n"
     "never: {a: {var: up, is: {var: down}}, b: {var: up, above: 3.5}, c: {var: up, above: 3.499},"
     " d: {not: {var: down}}}",
     "a 2500000; d 3333334; c 3500000"},
    {"a list has a number that passes",
     "duration: 9\nvars: {t: {value: 0, rate: 1}, list: [7.25, 4.125]}\n"
     "never: {a: {var: list, has: {var: t}}}",
     "a 4125000"},
    {"two windows must overlap",
     ANN_WALKS "vars: {t: {value: 0, rate: 1}}\nnever:\n"
               "  a: [{who: ann, in: thin}, {var: t, above: 3}]\n"
               "  b: [{who: ann, in: thin}, {var: t, above: 3.001}]",
     "a 3001000"},
    {"spawned copies, and their removal",
     "script: [{at: 1, spawn: penny, like: coin, to: [11, 0]}, {at: 3, remove: penny}]\nnever:\n"
     "  a: {who: coin, in: cellar}\n  b: {not: {who: penny, in: cellar}}\n"
     "  c: {who: coin, as: c}\n  d: [{var: ann.n, is: 0}, {who: loot, near: loot, within: 50}]",
     "b 0; a 1000000; c 1000000; d 1000000"},
    {"an entry with no count covers what is spawned like it, but not a copy with a number",
     "script: [{at: 1, spawn: twin, like: bob, to: [21, 0]}, {at: 2, set: twin, vars: {n: 1}},\n"
     "  {at: 3, spawn: extra, like: guest, to: [11, 0]}]\nnever:\n"
     "  a: {who: bob, in: attic}\n  b: [{who: bob, in: attic}, {var: bob.n}]\n  f: {var: bob.n}\n  "
     "c: {who: ann, in: attic}\n"
     "  d: {who: guest_1, in: cellar}\n  e: {who: bob, near: bob, within: 13}",
     "a 1000000; e 1000000; b 2000000"},
    {"a spawn's name covers its further copies, and no other spawn of the kind",
     "script: [{at: 1, spawn: penny, like: coin}, {at: 2, spawn: dime, like: coin, to: [11, 0]},\n"
     "  {at: 3, spawn: penny, like: ann, to: [11, 0]}, {at: 4, set: penny_2, vars: {n: -1}}]\n"
     "never:\n  a: {who: penny, in: cellar}\n  b: {var: dime.n, below: 1}\n"
     "  c: [{who: penny, in: cellar}, {var: penny.n, below: 0}]",
     "b 2000000; a 3000000; c 4000000"},
    {"any of several zones",
     ONE_GUEST_TO_EACH "never: {a: {who: guest_2, in: [cellar, attic]}, b: {all: {who: guest, in: "
                       "[attic, cellar]}}, c: {who: ann, in: [thin, sky]}}",
     "a 4999500; b 4999500"},
    {"a bound that is a variable: fast and passing each other, unset, a list, and text",
     "duration: 9\nvars: {up: {value: 0, rate: 3000}, down: {value: 7000.001, rate: -4000},\n"
     "  t: {value: -2, rate: 1}, unset: null, list: [x, y, z], word: hi}\nnever:\n"
     "  a: {var: up, above: {var: down}}\n  b: {var: t, above: {var: unset}}\n"
     "  c: {var: list, below: {var: t}}\n  d: {var: t, above: {var: word}}\n"
     "  e: {var: t, above: {var: list}, below: {var: up}}",
     "a 1000001; b 2001000; c 5001000; e 5001000"},
    {"a bound that is the guest's own variable",
     "script: [{at: 0, set: guest_1, vars: {n: 5, most: 9}}, {at: 0, set: guest_2, vars: {n: 1, "
     "most: 2}},\n  {at: 3, set: guest_1, vars: {most: 4}}]\n"
     "never: {a: {var: guest.n, above: {var: guest.most}}}",
     "a 3000000"},
    {"an entity is not near itself",
     "script: [{at: 0, remove: guest_1}]\nnever: {a: {who: guest, near: guest, within: 9}, "
     "b: {who: seat, near: bench, within: 9}, c: {who: seat, near: seat, within: 9}}",
     "c 0"},
    {"an entity in a variable",
     "script: [{at: 2, set: ann, vars: {friend: {entity: bob}}}]\n"
     "never: {a: {who: ann, near: {var: ann.friend}, within: 8}}",
     "a 2000000"},
    {"each `who` picks its own guest, unless `as` names one",
     ONE_GUEST_TO_EACH "never:\n  a: [{who: guest, in: cellar}, {who: guest, in: attic}]\n"
                       "  b: [{who: guest, in: cellar, as: g}, {who: g, in: attic}]",
     "a 4999500"},
    {"a variable is that of the guest who is picked",
     ONE_GUEST_TO_EACH "never:\n  a: [{who: guest, in: cellar}, {not: {var: guest.paid}}]\n"
                       "  b: [{who: guest, in: attic}, {not: {var: guest.paid}}]\n"
                       "  c: [{var: guest.paid}, {var: guest.paid, is: false}]\n"
                       "  d: [{who: bob, near: guest, within: 5}, {var: guest.paid}]",
     "d 1999500; b 4999500"},
    {"no guest, and every guest",
     ONE_GUEST_TO_EACH "never:\n  a: {not: {who: guest, near: [15, 0], within: 1}}\n"
                       "  b: {all: {any: [{var: guest.paid}, {who: guest, in: attic}]}}\n"
                       "  c: {all: {who: guest, in: cellar}}\n  d: {all: {who: coin, in: attic}}",
     "d 0; a 1000500; b 4999500"},
    {"a pair that no `near` joins, when one of them appears or changes",
     "script: [{at: 1, spawn: penny, like: coin}, {at: 2, set: penny, vars: {paid: 7}},\n"
     "  {at: 3, set: guest_2, vars: {paid: 7}}]\nnever:\n"
     "  a: {var: guest.paid, not: {entity: coin}}\n  b: {var: guest.paid, is: {var: coin.paid}}",
     "a 1000000; b 3000000"},
    {"a term that names no guest does not need one",
     "never: {a: {any: [{who: coin, in: attic, as: c}, {who: c, in: sky}, {var: ann.n, is: 0}]}}",
     "a 0"},
};

static const char *list_held(struct span records) {
    struct pool pool = {0};
    const char *list = "";
    for (struct record record; !record_take(&records, &record);) {
        struct invariant held;
        struct error error;
        if (record.kind != RECORD_INVARIANT)
            continue;
        REQUIRE_OK(record_get(&record, &(struct arena){.pool = &pool}, &held, &error), error);
        list = scratch_printf("%s%s%s %" PRId64, list, *list ? "; " : "", held.name, held.at_us);
    }
    pool_release(&pool);
    return list;
}

TEST_EACH(an_invariant_is_found_at_its_first_microsecond, 2 * COUNT_OF(timings)) {
    struct bytes held = {0};
    struct take *take = take_try(
        scratch_printf(SETTING "%s", timings[index / 2].scenario),
        (struct session_def){.mode = SESSION_SINGLE, .held = &held, .restore_every = index % 2});
    REQUIRE(!take->error.status, "%s: %s", timings[index / 2].says, take->error.message);
    const char *logged = list_held(bytes_span(&take->plain));
    REQUIRE(text_equal(logged, timings[index / 2].held), "%s: %s", timings[index / 2].says, logged);
    ck_assert_str_eq(list_held(bytes_span(&held)), logged);
    bytes_release(&held);
    take_destroy(take);
}

static const struct invariant *first_held(const struct take *take) {
    for (size_t i = 0; i < take->records.count; i++)
        if (take->records.items[i]->kind == RECORD_INVARIANT)
            return &take->records.items[i]->is.invariant;
    ck_abort_msg("no invariant held");
}

static const char *const witnesses[][2] = {
    {"[{who: guest, in: attic}, {not: {var: guest.paid}}]",
     "guest_2 at [20, 0, 0] is in attic; guest_2.paid is false"},
    {"{who: guest, near: guest, within: 1}",
     "guest_1 at [15, 0, 0] is within 1 m of guest_2 at [15, 0, 0]"},
    {"{any: [{who: ann, in: attic}, {not: {who: ann.hand, near: [5, 5], within: 1}}]}",
     "ann.hand at [0, 0, 1] is not within 1 m of [5, 0, 5]"},
    {"{not: {who: bob, near: guest, within: 1}}", "no guest is within 1 m of bob at [8, 0, 0]"},
    {"{not: {who: guest, in: attic}}", "no guest is in attic"},
    {"{not: {who: loot, in: attic}}", "cup at [0, 0, 9] is not in attic"},
    {"{not: {var: ann.n, below: {var: bob.n}}}", "ann.n is 0; bob.n is 0"},
    {"{not: {who: coin, in: attic}}", "there is no coin"},
    {"{not: {who: {var: ann.friend}, in: attic}}", "ann.friend is null"},
    {"{who: seat, as: s}", "the seat is bench.left at [6, 0, 0]"},
};

TEST_EACH(the_witness_says_why_it_holds, COUNT_OF(witnesses)) {
    struct take *take =
        take_run(scratch_printf(SETTING ONE_GUEST_TO_EACH "never: {a: %s}", witnesses[index][0]));
    ck_assert_str_eq(first_held(take)->text, witnesses[index][1]);
    take_destroy(take);
}

TEST(the_record_and_the_result_have_the_facts) {
    struct take *take = take_run(SETTING ONE_GUEST_TO_EACH
                                 "sometimes: {b: {who: guest, in: sky}}\n"
                                 "never: {a: [{who: guest, in: cellar}, {var: guest.paid}]}");
    struct facts facts = first_held(take)->witness;
    ck_assert_uint_eq(facts.count, 2);
    ck_assert_str_eq(facts.items[0].entity, "guest_1");
    ck_assert_str_eq(facts.items[0].zone, "cellar");
    ck_assert_int_eq(facts.items[0].at.value.x, 11999);
    ck_assert_str_eq(facts.items[1].var, "paid");
    ck_assert_int_eq(facts.items[1].value.number, 1);
    ck_assert_uint_eq(take->result.held.broken, 1);
    ck_assert_int_eq(take->result.held.at_us[0].value, 3000500);
    ck_assert(!take->result.held.at_us[1].set);
    take_destroy(take);
}

TEST(a_session_that_ends_when_idle_is_no_longer_with_invariants) {
#define QUIET SETTING "vars: {t: {value: 0, rate: 1}}\nscript: [{at: 5, ui: done}]\n"
    struct take *plain = take_run(QUIET);
    struct take *watched = take_run(QUIET "never: {a: {var: t, is: 2.5}, b: {var: t, above: 60}}");
    ck_assert_str_eq(list_held(bytes_span(&watched->plain)), "a 2500000");
    ck_assert_int_eq(watched->result.ticks, plain->result.ticks);
    ck_assert(watched->result.hash == plain->result.hash);
    take_destroy(plain);
    take_destroy(watched);
}

static const struct rule rules[] = {
    {"`if` and `until` test places",
     "script:\n"
     "  - {at: 0, route: ann, to: [14, 0]}\n"
     "  - {at: 0, wait: bob, until: {who: ann, near: bob, within: 2}, every: 0.5}\n"
     "  - {at: 0, vfx: met, from: bob}\n"
     "  - {at: 9, vfx: early, if: {who: ann, in: cellar}}\n"
     "  - {at: 11, vfx: inside, if: {who: ann, in: cellar}}\n",
     {"SELECT sim_ms FROM ops WHERE kind = 'vfx'", "6000; 11000"}},
    {"a carried actor is found when its carrier is placed between two tests at one instant",
     "script:\n"
     "  - {at: 0, parent: guest_1, to: cup}\n"
     "  - {at: 1, vfx: a, if: {who: guest, near: [500, 0], within: 1}}\n"
     "  - {at: 1, place: cup, to: [500, 0]}\n"
     "  - {at: 1, vfx: b, if: {who: guest, near: [500, 0], within: 1}}\n",
     {"SELECT sim_ms FROM ops WHERE kind = 'vfx'", "1000"}},
    {"a step's condition is about one entity, and may compare two variables",
     "script:\n"
     "  - {at: 0, spawn: twin, like: bob, to: [21, 0]}\n"
     "  - {at: 1, vfx: a, if: {who: bob, in: attic}}\n"
     "  - {at: 2, vfx: b, if: {var: ann.n, above: {var: bob.n}}}\n"
     "  - {at: 3, set: bob, vars: {n: -1}}\n"
     "  - {at: 4, vfx: c, if: {var: ann.n, above: {var: bob.n}}}\n",
     {"SELECT sim_ms FROM ops WHERE kind = 'vfx'", "4000"}},
    {"a role, a tag and its variables",
     "script:\n"
     "  - {at: 0, route: guest_1, to: [9, 0]}\n"
     "  - {at: 0, set: guest_2, vars: {paid: true}}\n"
     "  - {at: 0, wait: ann, until: [{who: bob, near: guest, within: 2}, {not: {var: "
     "guest.paid}}]}\n"
     "  - {at: 0, vfx: a, from: ann}\n"
     "  - {at: 7, vfx: b, if: [{who: bob, near: guest, within: 2}, {var: guest.paid}]}\n"
     "  - {at: 8, vfx: c, if: {who: seat, near: bob, within: 2}}\n"
     "  - {at: 9, vfx: d, if: {all: {who: guest, near: bob, within: 7}}}\n"
     "  - {at: 10, vfx: e, if: {all: {who: guest, near: bob, within: 6}}}\n",
     {"SELECT sim_ms FROM ops WHERE kind = 'vfx'", "5000; 8000; 9000"}},
};

TEST_EACH(steps_and_commands_test_places, COUNT_OF(rules)) {
    take_check_rule(SETTING, &rules[index]);
    take_check_restores(SETTING, &rules[index]);
}

static const struct rule role_rules[] = {
    {"an offer's condition names the taker, and the maker as `near`",
     "duration: 9\ninteractions: {sip: {roles: [a, b], steps: [{vfx: sip, from: b}, {wait: a, for: "
     "60}]}}\nactors: {ann: {needs: [thirst], vars: {thirst: 5}}}\nobjects:\n"
     "  tap: {count: 40, at: [9, 0], offers: {sip: {satisfies: {thirst: 1}, if: {who: a, near: b, "
     "within: 1}}}}\nscript: [{at: 3, place: tap_7, to: [1, 0]}]\n",
     {"SELECT sim_ms, actor FROM ops WHERE kind = 'vfx'", "3000 tap_7"}},
    {"a group ranges as it does for a variable",
     "actors: {ann: {}, bob: {at: [5, 0], speed: 1}}\ninteractions:\n"
     "  meet: {roles: [host, all_in], groups: all_in, steps: [{wait: host, until: {all: {who: "
     "all_in, near: host, within: 2}}}, {vfx: go, from: host}]}\n"
     "  come: {steps: [{move: cart, to: [0, 0], for: 5}]}\nobjects: {cart: {at: [5, 0]}, box: {}}\n"
     "script: [{at: 0, do: come}, {at: 0, do: meet, with: {host: ann, all_in: [box, cart]}}]\n",
     {"SELECT sim_ms FROM ops WHERE kind = 'vfx'", "3000"}},
};

TEST_EACH(roles_have_places, COUNT_OF(role_rules)) {
    take_check_rule("", &role_rules[index]);
}

static const char *const mistakes[][2] = {
    {"{who: ann, in: celar}", "unknown zone \"celar\"; did you mean \"cellar\"?"},
    {"{who: anne, in: cellar}", "did you mean \"ann\"?"},
    {"{who: gest, in: cellar}", "did you mean \"guest\"?"},
    {"{who: ann, near: lot, within: 1}", "did you mean \"loot\"?"},
    {"{who: ann}", "needs \"in\" or \"near\""},
    {"{in: cellar}", "needs \"who\""},
    {"{who: ann, near: bob}", "needs \"within\""},
    {"{who: ann, in: cellar, within: 1}", "needs \"near\""},
    {"{who: ann, near: bob, within: -1}", "within"},
    {"{who: ann, near: ann, within: 1}", "nothing is near itself"},
    {"{who: ann, in: cellar, var: ann.n}", "\"who\" and \"var\" cannot be in one condition"},
    {"{who: [ann, bob], in: cellar}", "for several, give them a tag"},
    {"{who: ann, near: [bob, cup], within: 1}", "for several, give them a tag"},
    {"{who: ann, in: []}", "in needs a zone"},
    {"{var: ann.n, above: {var: bob.m}}", "bob has no variable \"m\""},
    {"{who: guest.any, in: cellar}", "leave out \".any\""},
    {"{who: guest.hat, in: cellar}", "no guest has a part \"hat\""},
    {"{var: guest.payd}", "did you mean \"paid\"?"},
    {"{var: guest.n}", "guest has no variable \"n\""},
    {"{who: ann, in: cellar, as: a}", "must be a tag or an entry with a count"},
    {"{who: guest, in: cellar, as: bob}", "is already a role, an entity or a tag"},
    {"[{who: guest, as: g}, {who: loot, as: g}]", "\"g\" already names a guest"},
    {"", "a condition must be a map"},
    {"{var: ann.n}}\nsometimes: {a: {var: ann.n}", "\"a\" is also a name in never"},
    {"{var: ann.n}}\nexpect: {a: SELECT 1", "\"a\" is also a name in expect"},
};

TEST_EACH(a_mistake_is_refused_with_its_line, COUNT_OF(mistakes)) {
    struct take *take = take_try(scratch_printf("never: {a: %s}\n" SETTING, mistakes[index][0]),
                                 (struct session_def){0});
    ck_assert_int_eq(take->error.status, STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(take->error.message, mistakes[index][1]);
    REQUIRE(strstr(take->error.message, "take.yaml:1:") ||
                strstr(take->error.message, "take.yaml:2:"),
            "%s", take->error.message);
    take_destroy(take);
}

static const char *const spawning_rules[][2] = {
    {"spawn{like = 'bob', to = {21, 0}}", "bob"},
    {"spawn{like = ('bob'):lower(), to = {21, 0}}", "bob"},
    {"spawn{like = 'coin', name = 'penny'} spawn{like = 'ann', name = 'penny', to = {21, 0}}",
     "penny"},
};

TEST_EACH(a_name_covers_what_the_rules_spawn, COUNT_OF(spawning_rules)) {
    const struct source sources[] = {
        {"spawns.yaml",
         scratch_printf(SETTING "troupe: 1\nrules: rules.lua\nnever: {a: {who: %s, in: attic}}\n",
                        spawning_rules[index][1])},
        {"rules.lua", scratch_printf("function on_start() %s end", spawning_rules[index][0])}};
    struct content *content = NULL;
    struct session_result result;
    struct error error;
    REQUIRE_OK(content_restore_sources(sources, 2, (struct span){0}, &content, &error), error);
    struct session_def def = {.content = content, .mode = SESSION_SINGLE};
    REQUIRE_OK(session_run(&def, &result, &error), error);
    ck_assert_uint_eq(result.held.broken, 1);
    content_destroy(content);
}

TEST(a_tick_that_fails_reports_nothing) {
    const struct source sources[] = {
        {"fails.yaml", SETTING ANN_WALKS "troupe: 1\nrules: rules.lua\nnever:\n"
                                         "  a: {who: ann, in: thin}\n"
                                         "  b: {who: ann, near: [10, 0], within: 0.9}\n"},
        {"rules.lua", "function on_start() timer(entity('bob'), 'fail', 9.5) end\n"
                      "function on_timer() error('failed') end\n"}};
    struct content *content = NULL;
    struct session_result result;
    struct bytes held = {0};
    struct error error;
    REQUIRE_OK(content_restore_sources(sources, 2, (struct span){0}, &content, &error), error);
    struct session_def def = {.content = content, .mode = SESSION_SINGLE, .held = &held};
    ck_assert_int_eq(session_run(&def, &result, &error), STATUS_FAILED);
    ck_assert_int_eq(result.failure.tick, 9);
    ck_assert_str_eq(list_held(bytes_span(&held)), "a 2999500");
    ck_assert_uint_eq(result.held.broken, 1);
    bytes_release(&held);
    content_destroy(content);
}

TEST(a_fork_watches_what_its_edit_adds_or_changes) {
#define STORY SETTING ANN_WALKS "never:\n  kept: {not: {who: ann, in: attic}}\n"
    static const char edited[] = STORY "  changed: {who: ann, in: cellar}\n"
                                       "  added: {not: {who: ann, in: attic}}\ntroupe: 1\n";
    struct take *parent = take_run(STORY "  changed: {who: ann, in: thin}\n");
    struct log_reader *reader = take_open_log(parent);
    struct content *content = NULL;
    struct session_result result;
    struct bytes held = {0};
    struct fork fork;
    struct error error;
    REQUIRE_OK(content_restore_sources(&(struct source){"edit.yaml", edited}, 1, (struct span){0},
                                       &content, &error),
               error);
    REQUIRE_OK(fork_open(reader, &fork, &error), error);
    REQUIRE_OK(fork_at(&fork, 5, content, "edit.yaml", &error), error);
    fork.def.held = &held;
    REQUIRE_OK(session_run(&fork.def, &result, &error), error);
    ck_assert_str_eq(list_held(bytes_span(&held)),
                     "kept 0; changed 2999500; added 5000000; changed 9999500");
    ck_assert_int_eq(result.held.at_us[1].value, 9999500);
    bytes_release(&held);
    fork_release(&fork);
    log_reader_destroy(reader);
    take_destroy(parent);
}
