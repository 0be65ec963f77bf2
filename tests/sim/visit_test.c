/* Entering and leaving zones: each rule with values worked by hand. */
#include "content/fixture.h"
#include "sim/state/state.h"
#include "support/take.h"
#include "support/test.h"

static const char setting[] =
    "tick_rate: 10\n"
    "catch_up: false\n"
    "objects: {cart: {at: [0, 0]}}\n"
    "actors:\n"
    "  ann: {at: [0, 0], speed: 1}\n"
    "  extra: {at: [0, 0.5], speed: 1, count: 1}\n"
    "interactions: {alarm: {roles: [who], steps: [{ui: x, now: true}]}}\n";

#define HALL "zones: {hall: {box: [[4, 1], [2, -1]]}}\n"
#define VISITS "SELECT entity, zone, enter_ms, leave_ms FROM zone_visits ORDER BY op"

static const struct rule rules[] = {
    {"a walker crosses at the exact time, either way",
     HALL "script: [{route: ann, to: [5, 0], speed: 1.6}, {route: ann, to: [3, 0]}]",
     {VISITS, "ann hall 1250 2500; ann hall 4125 null"}},
    {"an actor leaves one zone before it enters the next, and may start in one",
     "zones: {b: {box: [[1, -1], [2, 0.2]]}, a: {box: [[0, -1], [1, 0.2]]}}\n"
     "script: [{route: ann, to: [1, 0]}]",
     {"SELECT kind, detail ->> 'zone', sim_ms FROM ops WHERE kind <> 'route'",
      "enter a 0; leave a 1000; enter b 1000"}},
    {"a cancelled walker crosses nothing more",
     HALL "script: [{route: ann, to: [5, 0]}, {at: 3, cancel: ann}, {at: 9, ui: end}]",
     {VISITS, "ann hall 2000 null"}},
    {"place, spawn and remove cross at once, and objects never do",
     HALL "script: [{at: 1, place: ann, to: [3, 0]}, {at: 2, place: ann, to: [9, 0]},\n"
          "  {at: 3, spawn: bo, like: ann, to: [3, 0]}, {at: 4, remove: bo},\n"
          "  {place: cart, to: [3, 0]}]",
     {VISITS, "ann hall 1000 2000; bo hall 3000 4000"}},
    {"one who is carried crosses with its carrier",
     HALL "script: [{parent: ann, to: cart}, {at: 1, move: cart, to: [8, 0], for: 4}]",
     {VISITS, "ann hall 2000 3000"}},
    /* Its height is 3 m at a quarter and at three quarters of the flight. */
    {"a flight's arc rises into a zone and falls out of it",
     "zones: {sky: {box: [[-9, 3, -9], [9, 9, 9]]}}\n"
     "script: [{move: ann, to: [8, 0], for: 6.4, arc: 4}]",
     {VISITS, "ann sky 1600 4800"}},
    {"a zone starts its interaction on the next tick, for those that it names",
     "zones: {hall: {box: [[2, -1], [4, 1]], on_enter: alarm, on_leave: alarm, for: [extra]}}\n"
     "script: [{route: ann, to: [5, 0]}, {at: 1, route: extra_1, to: [5, 0.5]}]",
     {"SELECT actor, asked_ms FROM interactions WHERE name = 'alarm'",
      "extra_1 3100; extra_1 5100"}},
    {"that waits for a late walker to get there",
     "zones: {hall: {box: [[2, -1], [4, 1]], on_enter: alarm}}\n"
     "script: [{route: ann, to: [3, 0]}]\nstalls: [{at: 0, for: 0.7}]",
     {"SELECT kind, sim_ms, start_ms, cause FROM ops WHERE op > 1",
      "enter 2000 2700 1; ui 2100 2700 2"}},
    {"and for a late place",
     "zones: {hall: {box: [[2, -1], [4, 1]], on_enter: alarm}}\n"
     "script: [{route: ann, to: [1, 0]}, {place: ann, to: [3, 0]}]\nstalls: [{at: 0, for: 0.7}]",
     {"SELECT kind, sim_ms, start_ms, cause FROM ops WHERE op > 2",
      "enter 1000 1700 2; ui 1100 1700 3"}},
    {"and for late root motion",
     HALL "clips: {leap: {length: 1, moves: [4, 0]}}\n"
          "script: [{play: {ann: leap}}]\nstalls: [{at: 0, for: 0.7}]",
     {"SELECT kind, sim_ms, start_ms FROM ops WHERE op > 1", "enter 500 1200; leave 1000 1700"}},
};

TEST_EACH(visits_follow_their_rules, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

static enum status note(void *context, struct sim *sim, const struct hook_call *call,
                        struct error *error) {
    (void)error;
    ck_assert(call->gate.mask && call->gate.op == call->cause);
    bytes_printf(context, "%s %s %s %d; ", hook_names[call->kind], call->actor, call->name,
                 (int)sim->now_us);
    return STATUS_OK;
}

TEST(hooks_are_raised_at_the_crossing_and_not_again_by_a_restore) {
    struct content *content = fixture_content(
        "troupe: 1\nactors: {ann: {speed: 1.6, does: go}}\n"
        "interactions: {go: {roles: [a], steps: [{route: a, to: [9, 0]}]}}\n"
        "zones: {porch: {box: [[0, -1], [1, 1]]}, hall: {box: [[2, -1], [4, 1]]}}\n");
    struct bytes notes = {0};
    struct bytes out = {0};
    struct sim_def def = {.content = content,
                          .hooks = {1 << HOOK_ENTER | 1 << HOOK_LEAVE, note, &notes}};
    struct sim *sim = NULL;
    struct error error;
    REQUIRE_OK(sim_create(&def, &sim, &error), error);
    for (int tick = 0; tick < 90; tick++) {
        struct bytes feed = {0};
        REQUIRE_OK(sim_tick(sim, &(struct sim_tick){.log = &out, .feed = &feed}, &error), error);
        bytes_release(&feed);
        out.size = 0;
        REQUIRE_OK(sim_save(sim, &out, &error), error);
        sim_destroy(sim);
        REQUIRE_OK(sim_restore(&def, bytes_span(&out), &sim, &error), error);
    }
    ck_assert_str_eq(bytes_text(&notes), "on_enter ann porch 0; on_leave ann porch 625000; "
                                         "on_enter ann hall 1250000; on_leave ann hall 2500000; ");
    sim_destroy(sim);
    bytes_release(&out);
    bytes_release(&notes);
    content_destroy(content);
}
