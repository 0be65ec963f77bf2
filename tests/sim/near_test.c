/* Where `near` ends: by hand on a grid and a mesh, and against a search of every cell's middle. */
#include "base/random.h"
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"
#include "world/built.h"

#include <math.h>
#include <stdlib.h>

/* A moat at x = 4 to 5 can be rounded at the bottom. The cell at [10.5, 0.5] is an island, and the
 * one at [10.5, 7.5] is walled in. */
static const char setting[] = "level:\n"
                              "  text: |\n"
                              "    ....~....~.~\n"
                              "    ....~....~~~\n"
                              "    ....~.......\n"
                              "    ....~..##+##\n"
                              "    ....~..#....\n"
                              "    ....~..#....\n"
                              "    ....~..#####\n"
                              "    .........#.#\n"
                              "doors: {gate: {at: [9.5, 3.5]}}\n"
                              "actors: {ann: {at: [0.5, 0.5], speed: 1}, bob: {at: [0.5, 5.5]}}\n";

#define RESULT "SELECT outcome FROM interactions WHERE name = 'route'"
#define END "SELECT points -> '$[#-1]' FROM routes"
#define DOORS "SELECT count(*) FROM ops WHERE kind = 'door'"
#define FROM(point) "script: [{place: ann, to: " point "}, "

static const struct rule rules[] = {
    {"a closed door is opened",
     FROM("[9.5, 2.5]") "{route: ann, to: [9.5, 4.3], near: 1.5}]",
     {RESULT, "done", DOORS, "1", END, "[9.5,0,3.15]"}},
    {"even by a walker who starts in range",
     FROM("[9.5, 2.5]") "{route: ann, to: [9.5, 4.3], near: 5}]",
     {DOORS, "1"}},
    {"an open one is not in the way",
     FROM("[9.5, 2.5]") "{door: gate, open: true}, {route: ann, to: [9.5, 4.3], near: 1.5}]",
     {END, "[9.5,0,2.8]"}},
    {"a locked one puts the target out of reach",
     FROM("[9.5, 2.5]") "{door: gate, locked: true}, {route: ann, to: [9.5, 4.3], near: 5}]",
     {RESULT, "unreachable"}},
    {"a walk to the door itself leaves it shut",
     FROM("[9.5, 2.2]") "{route: ann, to: gate, near: 1}]",
     {RESULT, "done", DOORS, "0"}},
    {"an island is reached from the shore",
     FROM("[6.5, 0.5]") "{route: ann, to: [10.5, 0.5], near: 2}]",
     {RESULT, "done", END, "[8.5,0,0.5]"}},
    {"but not from too far",
     FROM("[6.5, 0.5]") "{route: ann, to: [10.5, 0.5], near: 1.4}]",
     {RESULT, "unreachable"}},
    {"nothing is reached through a wall",
     FROM("[6.5, 7.5]") "{route: ann, to: [10.5, 7.5], near: 3}]",
     {RESULT, "unreachable"}},
    {"nor is something that hangs behind one",
     "objects: {lamp: {at: [10.05, 2, 7.5]}}\n" FROM("[6.5, 7.5]") "{route: ann, to: lamp}]",
     {RESULT, "unreachable"}},
    {"something in a wall is reached at its face",
     "objects: {lever: {at: [7.2, 1, 4.5]}}\n" FROM("[5.5, 4.5]") "{route: ann, to: lever}]",
     {RESULT, "done", END, "[6.7,0,4.5]"}},
    {"nobody walks round a moat to speak across it",
     "script: [{route: ann, to: [5.5, 0.5], near: 2}]",
     {END, "[3.502,0,0.5]"}},
    {"a tall solid is a wall, and a low one is not",
     "objects: {screen: {at: [2, 2], solid: [4, 2, 0.1]}, bench: {at: [2, 4], solid: [4, 1, "
     "0.1]}}\n"
     "script: [{route: ann, to: [0.5, 2.3], near: 1}, {route: bob, to: [0.5, 3.7], near: 1}]",
     {RESULT, "unreachable; done", END, "[0.5,0,4.7]"}},
};

TEST_EACH(near_follows_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

/* Returns where the one route of a scenario ends, if it has a way. */
static struct maybe_point end_of_route(const char *scenario, struct span level) {
    struct take *take = take_run_on(scenario, level);
    struct maybe_point end = {0};
    for (size_t i = 0; i < take->records.count; i++) {
        const struct op *op = &take->records.items[i]->is.op;
        if (take->records.items[i]->kind == RECORD_OP && op->kind == OP_ROUTE)
            end = SOME_POINT(op->points.items[op->points.count - 1]);
    }
    take_destroy(take);
    return end;
}

/* Two rooms of 6 m with no way between, and a storey above the first. The walker is in the first.
 */
static const struct {
    const char *at, *near;
    double least, most; /* from the target, as seen from above; both 0 if there is no way */
} things[] = {
    {"3, 0.75, 3", "1.5", 0.8, 1.5}, /* on the table */
    {"3, 0.75, 3", "0", 0.8, 1.5},   /* within an arm's reach */
    {"3, 0, 3", "1.5", 0.8, 1.5},    /* inside it */
    {"5.6, 0, 1", "0", 0.6, 0.8},    /* inside the wardrobe */
    {"-0.3, 1, 3", "0", 0.6, 0.8},   /* pushed through the outer wall */
    {"6.2, 0.75, 4", "1.5", 0, 0},   /* on a table behind the wall */
    {"6.2, 0.75, 4", "0", 0, 0},     /* likewise */
    {"1, 3.2, 5", "3", 0, 0},        /* upstairs */
};

TEST_EACH(furniture_is_no_wall_on_a_mesh, COUNT_OF(things)) {
    struct built built = {0};
    built_rooms(&built, 2, 1, 6000, false);
    built_room(&built, point_make(0, BUILT_STOREY_MM + BUILT_SLAB_MM, 0), 6000, 6000);
    built_box(&built, point_make(2400, 0, 2400), point_make(3600, 750, 3600));
    built_box(&built, point_make(5300, 0, 500), point_make(5900, 2000, 1500));
    built_box(&built, point_make(6100, 0, 3500), point_make(6500, 750, 4500));
    struct level *level = built_level(&built);
    struct bytes encoded = {0};
    level_encode(level, &encoded);
    struct maybe_point end = end_of_route(
        scratch_printf("level: {file: rooms.obj}\nactors: {ann: {at: [0.7, 0, 1]}}\n"
                       "objects: {cup: {at: [%s]}}\nscript: [{route: ann, to: cup, near: %s}]",
                       things[index].at, things[index].near),
        bytes_span(&encoded));
    char *rest;
    double x = strtod(things[index].at, &rest);
    double z = strtod(strrchr(rest, ',') + 1, NULL);
    double metres = end.set ? hypot(end.value.x / 1000.0 - x, end.value.z / 1000.0 - z) : 0;
    ck_assert_msg(metres >= things[index].least && metres <= things[index].most, "%.3f m", metres);
    ck_assert(!end.set || end.value.y < 50);
    bytes_release(&encoded);
    level_destroy(level);
}

enum { SIDE = 9, LINE_SAMPLES = 400 };

struct yard {
    char cells[SIDE][SIDE + 1];
    bool reached[SIDE][SIDE];
};

static void flood(struct yard *yard, int x, int z) {
    if (x < 0 || z < 0 || x >= SIDE || z >= SIDE || yard->reached[z][x] || yard->cells[z][x] != '.')
        return;
    yard->reached[z][x] = true;
    flood(yard, x - 1, z);
    flood(yard, x + 1, z);
    flood(yard, x, z - 1);
    flood(yard, x, z + 1);
}

/* Returns whether the line meets a wall that has been grown by `margin`, which may be negative. */
static bool meets_wall(const struct yard *yard, const double from[2], const double to[2],
                       double margin) {
    for (int i = 0; i <= LINE_SAMPLES; i++) {
        double x = from[0] + (to[0] - from[0]) * i / LINE_SAMPLES;
        double z = from[1] + (to[1] - from[1]) * i / LINE_SAMPLES;
        int corners = 0;
        for (int k = 0; k < 4; k++)
            corners += yard->cells[(int)(z + (k / 2 ? margin : -margin))]
                                  [(int)(x + (k % 2 ? margin : -margin))] == '#';
        if (margin > 0 ? corners > 0 : corners == 4)
            return true;
    }
    return false;
}

static bool has_place_in_range(const struct yard *yard, const double target[2], double near) {
    for (int i = 0; i < SIDE * SIDE; i++) {
        div_t cell = div(i, SIDE);
        double at[] = {cell.rem + 0.5, cell.quot + 0.5};
        if (yard->reached[cell.quot][cell.rem] &&
            hypot(at[0] - target[0], at[1] - target[1]) < near - 0.1 &&
            !meets_wall(yard, at, target, 0.15))
            return true;
    }
    return false;
}

TEST_EACH(near_ends_in_range_whenever_some_floor_is, 300) {
    struct random random = random_stream((uint64_t)index, "near", "test");
    struct yard yard = {0};
    for (int i = 0; i < SIDE * SIDE; i++)
        yard.cells[i / SIDE][i % SIDE] = "......##~~~"[random_below(&random, 11)];
    int x = (int)random_below(&random, SIDE);
    int z = (int)random_below(&random, SIDE);
    double near = 0.5 + (double)random_below(&random, 35) / 10;
    yard.cells[z][x] = yard.cells[SIDE / 2][SIDE / 2] = '.';
    flood(&yard, SIDE / 2, SIDE / 2);
    const char *scenario = "level:\n  text: |\n";
    for (int row = 0; row < SIDE; row++)
        scenario = scratch_printf("%s    %s\n", scenario, yard.cells[row]);
    double target[] = {x + 0.5, z + 0.5};
    scenario = scratch_printf("%sactors: {ann: {at: [4.5, 4.5]}}\n"
                              "script: [{route: ann, to: [%.1f, %.1f], near: %.1f}]",
                              scenario, target[0], target[1], near);
    struct maybe_point end = end_of_route(scenario, (struct span){0});
    double at[] = {end.value.x / 1000.0, end.value.z / 1000.0};
    if (!end.set)
        ck_assert_msg(!has_place_in_range(&yard, target, near), "no way in\n%s", scenario);
    else
        ck_assert_msg(hypot(at[0] - target[0], at[1] - target[1]) < near + 0.005 &&
                          !meets_wall(&yard, at, target, -0.005),
                      "it ends at %.3f, %.3f in\n%s", at[0], at[1], scenario);
}
