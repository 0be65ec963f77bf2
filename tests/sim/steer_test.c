/* Steering: each rule with values worked by hand, and random sticks that never get out. */
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"

#include "base/fixed.h"
#include "base/random.h"

/* A wall covers x from 4 to 5, with a door for z from 3 to 4. */
static const char setting[] = "tick_rate: 10\n"
                              "level:\n"
                              "  text: |\n"
                              "    ....#....\n"
                              "    ....#....\n"
                              "    ....#....\n"
                              "    ....+....\n"
                              "    ....#....\n"
                              "objects: {cart: {at: [1, 1]},\n"
                              "  box: {count: 0, solid: [1, 1, 1]}}\n"
                              "interactions: {nap: {roles: [a], steps: [{wait: a, for: 2}]}}\n"
                              "actors: {ann: {at: [1, 0.5]}}\n";

#define ROUTES "SELECT sim_ms, points FROM routes JOIN ops USING (session, op)"
#define LAST ROUTES " ORDER BY op DESC LIMIT 1"
#define OPS "SELECT kind, sim_ms FROM ops"
#define LAG "SELECT max(lag_ms) FROM ops"
#define EAST "{steer: ann, velocity: [1, 0]}"
#define TO_DOOR "{place: ann, to: [2.5, 3.5]}, " EAST

static const struct rule rules[] = {
    {"it walks a second at a time, until it is its radius from a wall",
     "script: [{steer: ann, velocity: [2, 0]}]",
     {ROUTES, "0 [[1,0,0.5],[3,0,0.5]]; 1000 [[3,0,0.5],[3.7,0,0.5]]"}},
    {"the same velocity again changes nothing, and zero stops",
     "script: [" EAST ", {at: 0.3, steer: ann, velocity: [1, 0]},\n"
     "  {at: 0.5, steer: ann, velocity: [0, 0]}]",
     {OPS, "route 0; stop 500"}},
    /* It meets the wall at (3.7, 1.2), and slides 1.8 m at 1 m/s to the doorway. */
    {"it slides at the speed that is left, until the wall ends",
     "script: [{place: ann, to: [3, 0.5]}, {steer: ann, velocity: [1, 1]}]",
     {ROUTES " LIMIT 3", "0 [[3,0,0.5],[3.7,0,1.2]]; 700.141 [[3.7,0,1.2],[3.7,0,2.2]]; 1700.141 "
                         "[[3.7,0,2.2],[3.7,0,3]]"}},
    {"it opens a door on reaching it",
     "script: [" TO_DOOR "]",
     {OPS " WHERE kind = 'door'", "door 1500", LAST, "6000 [[8.5,0,3.5],[8.7,0,3.5]]"}},
    {"a door that locks stops it",
     "script: [" TO_DOOR ", {at: 1.1, door: door_1, locked: true}]",
     {LAST, "1100 [[3.6,0,3.5],[3.7,0,3.5]]"}},
    {"and unlocking lets it go on",
     "script: [{door: door_1, locked: true}, " TO_DOOR ", {at: 5, door: door_1, locked: false}]",
     {LAST, "9000 [[7.7,0,3.5],[8.7,0,3.5]]"}},
    {"so does a demolition",
     "script: [" EAST ", {at: 5, demolish: [4.5, 0.5]}]",
     {LAST, "9000 [[7.7,0,0.5],[8.7,0,0.5]]"}},
    {"an edit that is far away does not disturb it",
     "script: [" EAST ", {at: 0.5, demolish: [4.5, 4.5]}, {at: 0.6, door: door_1, locked: true}]",
     {"SELECT count(*) FROM ops WHERE kind = 'stop'", "0"}},
    {"a solid that is put down stops it, until that is removed",
     "script: [" EAST ", {at: 0.2, spawn: box, like: box, to: [2.5, 0.5]}, {at: 3, remove: box}]",
     {ROUTES " LIMIT 1, 2", "200 [[1.2,0,0.5],[1.7,0,0.5]]; 3000 [[1.7,0,0.5],[2.7,0,0.5]]"}},
    {"an interaction ends it, and it is ignored meanwhile",
     "script: [" EAST ", {at: 0.5, do: nap, with: {a: ann}},\n"
     "  {at: 1, steer: ann, velocity: [0, 1]}]",
     {OPS, "route 0; stop 500"}},
    {"a step that takes no time does not, and is not late for it",
     "script: [" EAST ", {at: 0.5, ui: hello, from: ann}]",
     {OPS " LIMIT 4", "route 0; stop 500; ui 500; route 500", LAG, "0"}},
    {"it goes on from where it is put",
     "script: [" EAST ", {at: 0.5, place: ann, to: [8, 1], now: true}]",
     {LAST, "500 [[8,0,1],[8.7,0,1]]"}},
    {"being carried ends it",
     "script: [" EAST ", {at: 0.5, parent: ann, to: cart}, {at: 1, parent: ann, to: none}]",
     {"SELECT count(*) FROM routes", "1"}},
    {"what it does of its own accord waits for the stick to be let go, and then holds it",
     "duration: 3\nscript: [" EAST ", {set: ann, does: nap},\n"
     "  {at: 1.5, steer: ann, velocity: [0, 0]}, {at: 2, steer: ann, velocity: [0, 1]}]",
     {"SELECT start_ms FROM interactions WHERE name = 'nap'", "1500", "SELECT count(*) FROM routes",
      "2"}},
};

TEST_EACH(steering_keeps_its_rules, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

/* It turns every 0.2 m, at 2 m/s, for 3.2 m. */
TEST(footsteps_keep_their_stride_however_often_the_stick_moves) {
    struct bytes script = {0};
    bytes_append_text(&script, "script:\n");
    for (int i = 0; i <= 16; i++)
        bytes_printf(&script, "  - {at: %.1f, steer: ann, velocity: [%d, %d]}\n", i / 10.0,
                     i < 16 && i % 2 ? 2 : 0, i < 16 && !(i % 2) ? 2 : 0);
    take_check_rule(
        "tick_rate: 10\ncharacters: {heavy: {step_noise: {walk: 20, jog: 20}}}\n"
        "actors: {ann: {character: heavy}, bob: {}}\n",
        &(struct rule){"a step falls every 0.75 m",
                       bytes_text(&script),
                       {"SELECT sim_ms FROM ops WHERE kind = 'sound'", "375; 750; 1125; 1500"}});
    bytes_release(&script);
}

static const struct {
    const char *command, *message;
} mistakes[] = {
    {"steer: cart, velocity: [1, 0]", "is an object"},
    {"steer: ann", "velocity"},
    {"steer: ann, velocity: 1", "two numbers"},
    {"steer: ann, velocity: [1, 0, 1]", "two numbers"},
    {"steer: ann, velocity: [101, 0]", "100"},
    {"ster: ann, velocity: [1, 0]", "did you mean \"steer\"?"},
};

TEST_EACH(a_wrong_steer_is_refused, COUNT_OF(mistakes)) {
    struct take *take =
        take_try(scratch_printf("%sscript: [{%s}]", setting, mistakes[index].command),
                 (struct session_def){.mode = SESSION_SINGLE});
    ck_assert(!take->content);
    REQUIRE_CONTAINS(take->error.message, mistakes[index].message);
    take_destroy(take);
}

/* The floor is x, z >= 0 with x + z <= 4, or near enough: its walls meet only at their corners, and
 * one is a locked door. */
static const char pen[] = "tick_rate: 60\nduration: 20\n"
                          "level: {text: \"...#..\\n..+...\\n.#....\\n#.....\\n\"}\n"
                          "doors: {gate: {at: [2.5, 1.5], locked: true}}\n"
                          "actors: {ann: {at: [0.5, 0.5]}}\nscript:\n";

static bool is_in_pen(struct point at) {
    for (int row = 0; row < 3; row++)
        if (at.z >= -2 && at.z <= 1000 * (row + 1) + 2 && at.x >= -2 &&
            at.x <= 1000 * (3 - row) + 2)
            return true;
    return false;
}

TEST_EACH(a_random_stick_never_leaves_the_floor_and_is_never_late, 6) {
    struct random random = random_stream((uint64_t)index, NULL, "stick");
    struct bytes text = {0};
    bytes_append_text(&text, pen);
    for (uint64_t tick = 0; tick < 1200; tick += 1 + random_below(&random, index % 2 ? 90 : 1)) {
        int scale = index < 3 ? 1000 : 337;
        bytes_printf(&text, "  - {at: %.4f, steer: ann, velocity: [%.3f, %.3f]}\n",
                     (double)tick / 60, ((int)random_below(&random, 9) - 3) * scale / 1000.0,
                     ((int)random_below(&random, 9) - 3) * scale / 1000.0);
    }
    struct take *take = take_run(bytes_text(&text));
    int routes = 0;
    for (size_t i = 0; i < take->records.count; i++) {
        const struct taken *record = take->records.items[i];
        const struct op *op = &record->is.op;
        REQUIRE(record->kind != RECORD_EPISODE, "drift, with seed %d", (int)index);
        if (record->kind != RECORD_OP || op->kind != OP_ROUTE)
            continue;
        routes++;
        for (int part = 0; part <= 16; part++)
            REQUIRE(is_in_pen(point_between(op->points.items[0], op->points.items[1], part, 16)),
                    "operation %d gets out, with seed %d", (int)op->id, (int)index);
    }
    ck_assert_int_gt(routes, 10);
    ck_assert_int_lt(routes, 1500);
    take_destroy(take);
    bytes_release(&text);
}
