/* Planning paths for a point, against a plain search of every cell and an independent floor check.
 */
#include "nav/nav.h"
#include "support/test.h"
#include "world/drawn.h"
#include "world/grid.h"

#include <math.h>
#include <stdlib.h>

static struct nav *nav_of(const struct drawn *drawn) {
    struct nav *nav = NULL;
    struct error error;
    REQUIRE_OK(nav_create(drawn->world, &nav, &error), error);
    nav_set_radius(nav, 0);
    return nav;
}

static struct nav_path plan(struct nav *nav, struct point from, struct point to) {
    struct nav_path path;
    struct error error;
    REQUIRE_OK(nav_plan(nav, from, to, &path, &error), error);
    return path;
}

static int cell_of(const struct drawn *drawn, struct point at) {
    struct grid_point spot;
    REQUIRE(grid_find_floor(world_grid(drawn->world), at, &spot), "%d %d is no floor", at.x, at.z);
    return spot.cell.row * drawn->columns + spot.cell.column;
}

static bool can_move(const struct drawn *drawn, int column, int row, int across, int down) {
    return !drawn_blocked(drawn, STOPS_WALKERS, column + across, row + down) &&
           !drawn_blocked(drawn, STOPS_WALKERS, column + across, row) &&
           !drawn_blocked(drawn, STOPS_WALKERS, column, row + down);
}

/* Dijkstra's search, in cells. The caller frees the lengths. */
static double *lengths_from(const struct drawn *drawn, struct point from) {
    int cells = drawn->columns * drawn->rows;
    double *lengths = calloc((size_t)cells, sizeof *lengths);
    int *open = calloc((size_t)cells, sizeof *open);
    REQUIRE(lengths && open, "out of memory");
    for (int cell = 0; cell < cells; cell++)
        lengths[cell] = INFINITY;
    open[0] = cell_of(drawn, from);
    lengths[open[0]] = 0;
    for (int count = 1; count;) {
        int least = 0;
        for (int i = 1; i < count; i++)
            least = lengths[open[i]] < lengths[open[least]] ? i : least;
        int cell = open[least];
        open[least] = open[--count];
        for (int i = 0; i < 9; i++) {
            int across = i % 3 - 1;
            int down = i / 3 - 1;
            int next = cell + down * drawn->columns + across;
            if (!can_move(drawn, cell % drawn->columns, cell / drawn->columns, across, down))
                continue;
            if (isinf(lengths[next]))
                open[count++] = next;
            lengths[next] = fmin(lengths[next], lengths[cell] + hypot(across, down));
        }
    }
    free(open);
    return lengths;
}

/* Whether a blocked cell at b lies on the inside of the bend. */
static bool wraps_a_corner(const struct drawn *drawn, struct point a, struct point b,
                           struct point c) {
    double in = hypot(a.x - b.x, a.z - b.z);
    double out = hypot(c.x - b.x, c.z - b.z);
    double x = (a.x - b.x) / in + (c.x - b.x) / out;
    double z = (a.z - b.z) / in + (c.z - b.z) / out;
    int size = drawn->cell_mm;
    return b.x % size == 0 && b.z % size == 0 &&
           drawn_blocked(drawn, STOPS_WALKERS, b.x / size - (x < 0), b.z / size - (z < 0));
}

static void require_taut(const struct drawn *drawn, struct points points) {
    const struct point *at = points.items;
    for (size_t i = 1; i < points.count; i++) {
        REQUIRE(drawn_clear(drawn, STOPS_WALKERS, at[i - 1], at[i]), "leg %zu leaves the floor", i);
        if (i == 1)
            continue;
        REQUIRE(!drawn_clear(drawn, STOPS_WALKERS, at[i - 2], at[i]), "bend %zu is needless", i);
        REQUIRE(wraps_a_corner(drawn, at[i - 2], at[i - 1], at[i]), "bend %zu is slack", i);
    }
    REQUIRE(points.count == 2 || !drawn_clear(drawn, STOPS_WALKERS, at[0], at[points.count - 1]),
            "a clear line bends");
}

TEST_EACH(paths_are_optimal_taut_and_on_the_floor, 90) {
    struct random random = {.key = (uint64_t)index};
    struct drawn drawn = drawn_at_random(&random, index % 6 ? 24 : 90, "###~+/");
    struct nav *nav = nav_of(&drawn);
    for (int start = 0; start < 4; start++) {
        struct point from = drawn_free_point(&drawn, STOPS_WALKERS, &random);
        double *lengths = lengths_from(&drawn, from);
        for (int goal = 0; goal < 50; goal++) {
            struct point to = drawn_free_point(&drawn, STOPS_WALKERS, &random);
            double expected = lengths[cell_of(&drawn, to)] * drawn.cell_mm;
            struct nav_path path = plan(nav, from, to);
            REQUIRE(path.found == !isinf(expected), "found is %d", path.found);
            if (!path.found)
                continue;
            REQUIRE(fabs((double)path.grid_length_mm - expected) < 0.51, "not %f", expected);
            REQUIRE(point_equal(path.points.items[0], from) &&
                        point_equal(path.points.items[path.points.count - 1], to),
                    "the ends moved");
            require_taut(&drawn, path.points);
        }
        free(lengths);
    }
    nav_destroy(nav);
    drawn_release(&drawn);
}

TEST_EACH(an_answer_does_not_depend_on_earlier_questions, 5) {
    struct random random = {.key = (uint64_t)index};
    struct drawn drawn = drawn_at_random(&random, 30, "#");
    struct nav *used = nav_of(&drawn);
    for (int i = 0; i < 20; i++) {
        struct point from = drawn_free_point(&drawn, STOPS_WALKERS, &random);
        struct point to = drawn_free_point(&drawn, STOPS_WALKERS, &random);
        struct nav *fresh = nav_of(&drawn);
        struct points a = plan(used, from, to).points;
        struct points b = plan(fresh, from, to).points;
        REQUIRE(a.count == b.count, "question %d", i);
        for (size_t k = 0; k < a.count; k++)
            REQUIRE(point_equal(a.items[k], b.items[k]), "question %d", i);
        nav_destroy(fresh);
    }
    nav_destroy(used);
    drawn_release(&drawn);
}

/* Its cost passes 32 bits, and what landmarks can hold. */
TEST(a_long_maze_is_walked_whole) {
    enum { COLUMNS = 200, WALLS = 1700 };
    struct bytes text = {0};
    for (int row = 0; row <= 2 * WALLS; row++) {
        int gap = row % 4 == 1 ? COLUMNS - 1 : 0;
        for (int column = 0; column < COLUMNS; column++)
            bytes_append(&text, row % 2 && column != gap ? "#" : ".", 1);
        bytes_append_text(&text, "\n");
    }
    struct drawn drawn = drawn_from_text(bytes_text(&text), 1000);
    struct nav *nav = nav_of(&drawn);
    struct nav_path path =
        plan(nav, (struct point){500, 0, 500}, (struct point){500, 0, 2000 * WALLS + 500});
    ck_assert_int_eq(path.grid_length_mm, INT64_C(1000) * WALLS * (COLUMNS + 1));
    ck_assert_uint_eq(path.points.count, 2 * WALLS + 1); /* the last wall needs one bend only */
    nav_destroy(nav);
    drawn_release(&drawn);
    bytes_release(&text);
}

TEST(an_end_may_be_two_millimetres_off_the_floor) {
    struct drawn drawn = drawn_from_text(".#.\n...\n", 1000);
    struct nav *nav = nav_of(&drawn);
    struct nav_path path = plan(nav, (struct point){1002, 0, 0}, (struct point){1998, 1, 0});
    ck_assert_uint_eq(path.points.count, 4);
    ck_assert_int_eq(path.points.items[0].x, 1002);
    ck_assert_int_eq(path.length_mm, 3000);
    ck_assert(!plan(nav, (struct point){1003, 0, 0}, (struct point){2500, 0, 0}).found);
    nav_destroy(nav);
    drawn_release(&drawn);
}

TEST(open_ground_is_crossed_in_a_line) {
    struct drawn open = {0};
    struct error error;
    REQUIRE_OK(level_open_ground(&open.level, &error), error);
    REQUIRE_OK(world_create(open.level, &open.world, &error), error);
    struct nav *nav = nav_of(&open);
    struct nav_path path = plan(nav, (struct point){-3000, 0, 0}, (struct point){0, 0, -4000});
    ck_assert_uint_eq(path.points.count, 2);
    ck_assert_int_eq(path.length_mm, 5000);
    nav_destroy(nav);
    drawn_release(&open);
}

static double distance_to_island(const struct drawn *drawn, const double *lengths,
                                 struct point to) {
    double least = INFINITY;
    for (int cell = 0; cell < drawn->columns * drawn->rows; cell++) {
        int x = cell % drawn->columns * drawn->cell_mm - to.x;
        int z = cell / drawn->columns * drawn->cell_mm - to.z;
        if (!isinf(lengths[cell]))
            least = fmin(least, hypot(fmax(0, fmax(x, -x - drawn->cell_mm)),
                                      fmax(0, fmax(z, -z - drawn->cell_mm))));
    }
    return least;
}

TEST_EACH(nearest_and_random_points_can_be_reached, 30) {
    struct random random = {.key = (uint64_t)index};
    struct drawn drawn = drawn_at_random(&random, 20, "#");
    struct nav *nav = nav_of(&drawn);
    struct point from = drawn_free_point(&drawn, STOPS_WALKERS, &random);
    double *lengths = lengths_from(&drawn, from);
    for (int i = 0; i < 100; i++) {
        int64_t within = random_between(&random, 100, 5000);
        struct point at;
        REQUIRE(nav_random_reachable(nav, from, within, &random, &at), "no point");
        REQUIRE(!isinf(lengths[cell_of(&drawn, at)]) && !point_equal(from, at) &&
                    point_distance(from, at) <= within,
                "random %d %d", at.x, at.z);
        struct point to = drawn_free_point(&drawn, "", &random);
        to.x -= i % 2 * 1700;
        double expected = distance_to_island(&drawn, lengths, to);
        if (nav_nearest_reachable(nav, from, to, within, &at))
            REQUIRE(!isinf(lengths[cell_of(&drawn, at)]) && point_distance(to, at) <= within &&
                        fabs((double)point_distance(to, at) - expected) <= 2,
                    "nearest %d %d", at.x, at.z);
        else
            REQUIRE(expected > (double)within - 1, "missed a point at %f", expected);
    }
    free(lengths);
    nav_destroy(nav);
    drawn_release(&drawn);
}

TEST(a_thin_island_is_sampled_from_end_to_end) {
    enum { SIDE = 200 };
    struct bytes text = {0};
    for (int cell = 0; cell < SIDE * SIDE; cell++)
        bytes_printf(&text, "%c%s", cell < SIDE || cell % SIDE == 0 ? '.' : '#',
                     cell % SIDE == SIDE - 1 ? "\n" : "");
    struct drawn drawn = drawn_from_text(bytes_text(&text), 1000);
    struct nav *nav = nav_of(&drawn);
    struct random random = {0};
    int far_down = 0;
    for (int i = 0; i < 1000; i++) {
        struct point at;
        REQUIRE(nav_random_reachable(nav, (struct point){500, 0, 500}, 0, &random, &at), "none");
        far_down += at.z > SIDE * 500;
    }
    ck_assert(far_down > 200 && far_down < 300);
    nav_destroy(nav);
    drawn_release(&drawn);
    bytes_release(&text);
}
