/* Hearing on grids, against cases worked out by hand and a search of every corner of every cell. */
#include "acoustics/hearing.h"
#include "support/test.h"
#include "world/drawn.h"
#include "world/grid.h"
#include "world/world.h"

#include <math.h>

static void answer(const struct drawn *drawn, struct point source, struct hearing_check *checks,
                   size_t count) {
    struct hearing *hearing = NULL;
    struct error error;
    REQUIRE_OK(hearing_create(drawn->world, &hearing, &error), error);
    REQUIRE_OK(hearing_answer(hearing, source, checks, count, &error), error);
    hearing_destroy(hearing);
}

static const struct {
    const char *level;
    struct point source, ear;
    int64_t range_mm, path_mm; /* 0 if not heard */
} cases[] = {
    /* Water stops no sound, and the range itself is in range. */
    {".~.\n", {500, 0, 500}, {2500, 0, 500}, 2000, 2000},
    {".~.\n", {500, 0, 500}, {2500, 0, 500}, 1999, 0},
    /* Round a wall, level and then climbing. */
    {".#.\n...\n", {700, 0, 600}, {2300, 0, 600}, 2000, 2000},
    {".#.\n...\n", {700, 0, 600}, {2300, 0, 600}, 1999, 0},
    {".#.\n...\n", {700, 0, 600}, {2300, 1500, 600}, 9000, 2500},
    /* Sealed by a corner; 5 cm from a wall; inside a wall. */
    {".#\n#.\n", {500, 0, 500}, {1500, 0, 1500}, 99000, 0},
    {".#.\n", {950, 0, 500}, {50, 0, 500}, 9000, 900},
    {".#.\n", {950, 0, 500}, {2050, 0, 500}, 9000, 0},
    {".#.\n", {1500, 0, 500}, {500, 0, 500}, 9000, 0},
    {".#.\n", {500, 0, 500}, {1500, 0, 500}, 9000, 0},
    /* An open door, a closed one, a thick one, and two. */
    {"./.\n", {500, 0, 500}, {2500, 0, 500}, 2000, 2000},
    {".+.\n", {500, 0, 500}, {2500, 0, 500}, 3999, 0},
    {".++.\n", {500, 0, 500}, {3500, 0, 500}, 6000, 3000},
    {".+.+.\n", {500, 0, 500}, {4500, 0, 500}, 16000, 4000},
    {".+.+.\n", {500, 0, 500}, {4500, 0, 500}, 15999, 0},
    /* A door counts once, though the way bends at both of its jambs. */
    {".#.\n.+.\n", {700, 0, 600}, {2300, 0, 600}, 4000, 2000},
    /* The long way round is heard where the way through the door is not. */
    {".+.\n.#.\n...\n", {100, 0, 800}, {2900, 0, 800}, 4000, 4000},
    {".+.\n.#.\n...\n", {100, 0, 800}, {2900, 0, 800}, 5600, 2800},
};

TEST_EACH(a_case_worked_out_by_hand, COUNT_OF(cases)) {
    struct drawn drawn = drawn_from_text(cases[index].level, 1000);
    struct hearing_check check = {.ear = cases[index].ear, .range_mm = cases[index].range_mm};
    answer(&drawn, cases[index].source, &check, 1);
    ck_assert_int_eq(check.heard, cases[index].path_mm != 0);
    ck_assert_int_eq(check.path_mm, cases[index].path_mm);
    drawn_release(&drawn);
}

enum { SIDE = 11, EARS = 24, MOST_POINTS = 5 * (SIDE + 1) * (SIDE + 1), MOST_DOORS = 4 };

/* Every way between all the points, by the number of closed doors that it passes. */
struct model {
    const struct drawn *drawn;
    struct point points[MOST_POINTS]; /* the source first */
    int count;
    double lengths[MOST_POINTS][MOST_DOORS];
    bool settled[MOST_POINTS][MOST_DOORS];
};

static uint64_t doors_met(const struct drawn *drawn, struct point a, struct point b) {
    uint64_t doors = 0;
    for (int r = 0; r < drawn->rows; r++)
        for (int c = 0; c < drawn->columns; c++)
            if (drawn_letter(drawn, c, r) == '+' &&
                drawn_meets(drawn, a, b, (int[]){c, r, c + 1, r + 1}, true))
                doors |= UINT64_C(1) << grid_door_at(world_grid(drawn->world), c, r);
    return doors;
}

static int doors_entered(const struct drawn *drawn, struct point a, struct point b) {
    return __builtin_popcountll(doors_met(drawn, a, b) & ~doors_met(drawn, a, a));
}

/* Each corner of the grid that touches a wall, and four points round each that touches a door. */
static void add_corner(struct model *model, int column, int row) {
    const struct drawn *drawn = model->drawn;
    struct point at = {column * drawn->cell_mm, 0, row * drawn->cell_mm};
    int walls = 0;
    for (int i = 0; i < 4; i++) {
        bool wall = drawn_blocked(drawn, STOPS_SOUND, column - i % 2, row - i / 2);
        walls += wall;
        if (!wall && doors_met(drawn, at, at))
            model->points[model->count++] =
                (struct point){at.x + 1 - i % 2 * 2, 0, at.z + 1 - i / 2 * 2};
    }
    if (walls == 1)
        model->points[model->count++] = at;
}

static bool settle_nearest(struct model *model) {
    int from = 0;
    int doors = 0;
    double least = INFINITY;
    for (int i = 0; i < model->count * MOST_DOORS; i++) {
        if (!model->settled[i / MOST_DOORS][i % MOST_DOORS] &&
            model->lengths[i / MOST_DOORS][i % MOST_DOORS] < least) {
            from = i / MOST_DOORS;
            doors = i % MOST_DOORS;
            least = model->lengths[from][doors];
        }
    }
    model->settled[from][doors] = true;
    for (int to = 0; to < model->count && !isinf(least); to++) {
        struct point a = model->points[from];
        struct point b = model->points[to];
        if (!drawn_clear(model->drawn, STOPS_SOUND, a, b))
            continue;
        int passed = doors + doors_entered(model->drawn, a, b);
        if (passed < MOST_DOORS)
            model->lengths[to][passed] =
                fmin(model->lengths[to][passed], least + hypot(b.x - a.x, b.z - a.z));
    }
    return !isinf(least);
}

static void solve(struct model *model) {
    for (int row = 0; row <= model->drawn->rows; row++)
        for (int column = 0; column <= model->drawn->columns; column++)
            add_corner(model, column, row);
    for (int i = 0; i < model->count * MOST_DOORS; i++)
        model->lengths[i / MOST_DOORS][i % MOST_DOORS] = INFINITY;
    model->lengths[0][doors_met(model->drawn, model->points[0], model->points[0]) != 0] = 0;
    while (settle_nearest(model))
        ;
}

/* The shortest way that is heard, or infinity. */
static double model_path(const struct model *model, struct point ear, double range) {
    double rise = ear.y;
    double best = INFINITY;
    ear.y = 0;
    for (int i = 0; i < model->count; i++) {
        struct point at = model->points[i];
        if (!drawn_clear(model->drawn, STOPS_SOUND, at, ear))
            continue;
        int last = doors_entered(model->drawn, at, ear);
        for (int doors = 0; doors < MOST_DOORS; doors++) {
            double path = hypot(model->lengths[i][doors] + hypot(ear.x - at.x, ear.z - at.z), rise);
            if (path <= ldexp(range, -doors - last))
                best = fmin(best, path);
        }
    }
    return best;
}

TEST_EACH(the_search_agrees_with_brute_force, 120) {
    struct random random = {.key = (uint64_t)index};
    struct drawn drawn = drawn_at_random(&random, SIDE, index % 2 ? "####~" : "########+");
    struct model model = {.drawn = &drawn, .count = 1};
    model.points[0] = drawn_free_point(&drawn, STOPS_SOUND, &random);
    solve(&model);
    struct hearing_check checks[EARS];
    for (int i = 0; i < EARS; i++) {
        checks[i].ear = drawn_free_point(&drawn, STOPS_SOUND, &random);
        checks[i].ear.y = i % 4 ? 0 : 1300;
        checks[i].range_mm = random_between(&random, 1, INT64_C(20) * drawn.cell_mm);
    }
    answer(&drawn, model.points[0], checks, EARS);
    for (int i = 0; i < EARS; i++) {
        /* A way that is within rounding of the range may go either way. */
        double least = model_path(&model, checks[i].ear, (double)checks[i].range_mm + 8);
        double most = model_path(&model, checks[i].ear, (double)checks[i].range_mm - 8);
        double path = checks[i].heard ? (double)checks[i].path_mm : INFINITY;
        REQUIRE(path >= least - 1.5 && path <= most + 1.5, "%d %d to %d %d: %f, not %f, in\n%s",
                model.points[0].x, model.points[0].z, checks[i].ear.x, checks[i].ear.z, path, most,
                bytes_text(&drawn.text));
        struct hearing_check alone = checks[i];
        answer(&drawn, model.points[0], &alone, 1);
        REQUIRE(alone.path_mm == checks[i].path_mm, "ear %d depends on the others", i);
    }
    drawn_release(&drawn);
}

static void change_at_random(const struct drawn *drawn, struct random *random, int round) {
    struct error error;
    uint32_t count = world_door_count(drawn->world);
    if (count) {
        uint32_t number = 1 + (uint32_t)random_below(random, count);
        struct door door = *world_door(drawn->world, number);
        door.open = !door.open;
        world_set_door(drawn->world, number, door);
    }
    struct demolition blast = {drawn_free_point(drawn, STOPS_SOUND, random), drawn->cell_mm};
    if (round % 8 == 7)
        REQUIRE_OK(world_demolish(drawn->world, blast, &error), error);
}

static void require_as_if_fresh(const struct drawn *drawn, struct hearing *used,
                                struct random *random, int64_t most_mm) {
    struct error error;
    struct point source = drawn_free_point(drawn, STOPS_SOUND, random);
    struct hearing_check checks[2][EARS];
    for (int i = 0; i < EARS; i++) {
        checks[0][i].ear = drawn_free_point(drawn, STOPS_SOUND, random);
        checks[0][i].range_mm = random_between(random, most_mm / 2, most_mm);
        checks[1][i] = checks[0][i];
    }
    REQUIRE_OK(hearing_answer(used, source, checks[0], EARS, &error), error);
    answer(drawn, source, checks[1], EARS);
    for (int i = 0; i < EARS; i++)
        ck_assert_int_eq(checks[0][i].path_mm, checks[1][i].path_mm);
}

TEST_EACH(lines_that_are_kept_show_in_no_later_answer, 20) {
    struct random random = {.key = (uint64_t)index};
    struct drawn drawn = drawn_at_random(&random, 3 * SIDE, "######+");
    struct hearing *used = NULL;
    struct error error;
    REQUIRE_OK(hearing_create(drawn.world, &used, &error), error);
    for (int round = 0; round < 24; round++) {
        require_as_if_fresh(&drawn, used, &random, (round % 8 + 1) * INT64_C(6) * drawn.cell_mm);
        change_at_random(&drawn, &random, round);
    }
    hearing_destroy(used);
    drawn_release(&drawn);
}

/* Each of 1,600 pillars sees hundreds of others, and an ear that is walled in makes the search
 * visit them all. */
TEST(a_forest_of_pillars_is_heard_through_in_bounded_memory) {
    enum { CELLS = 280, APART = 7 };
    struct bytes text = {0};
    for (int i = 0; i < CELLS * (CELLS + 1); i++) {
        int column = i % (CELLS + 1);
        int row = i / (CELLS + 1);
        bool is_wall = (column % APART == 3 && row % APART == 3) || column + row == 1;
        bytes_append_text(&text, column == CELLS ? "\n" : is_wall ? "#" : ".");
    }
    struct drawn drawn = drawn_from_text(bytes_text(&text), 1000);
    struct hearing *hearing = NULL;
    struct error error;
    REQUIRE_OK(hearing_create(drawn.world, &hearing, &error), error);
    for (int round = 0; round < 2; round++) {
        struct hearing_check checks[] = {{.ear = {500, 0, 500}, .range_mm = 900000},
                                         {.ear = {277500, 0, 3500}, .range_mm = 900000}};
        REQUIRE_OK(hearing_answer(hearing, (struct point){2500, 0, 3500}, checks, COUNT_OF(checks),
                                  &error),
                   error);
        ck_assert(!checks[0].heard);
        ck_assert_int_eq(checks[1].path_mm, llround(274000 + 2 * hypot(500, 500)));
        ck_assert_uint_lt(hearing_resident_bytes(hearing), 28 << 20);
    }
    hearing_destroy(hearing);
    drawn_release(&drawn);
    bytes_release(&text);
}
