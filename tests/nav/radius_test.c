/* Paths for a body with a radius among a grid's walls, against the model in plot.c. */
#include "nav/plot.h"
#include "support/test.h"

#include <math.h>

static const char wall_end[] = "#########\n"
                               "#...#...#\n"
                               "#...#...#\n"
                               "#...#...#\n"
                               "#...#...#\n"
                               "#.......#\n"
                               "#.......#\n"
                               "#########\n";

TEST(a_path_rounds_the_end_of_a_wall) {
    struct plot plot = plot_make(drawn_from_text(wall_end, 1000));
    struct nav_path path =
        plot_plan(&plot, 300, (struct point){3700, 0, 1500}, (struct point){5300, 0, 1500});
    /* Two legs of 3.5 m, the wall's thickness, and half an octagon. */
    ck_assert_double_eq_tol((double)path.length_mm, 8000 + 8 * 300 * (sqrt(2) - 1), 3);
    ck_assert_uint_eq(path.points.count, 6);
    ck_assert_int_eq(path.grid_length_mm, 10000);
    plot_release(&plot);
}

TEST(a_short_walk_beside_a_wall_is_straight_but_a_long_one_moves_out) {
    struct plot plot = plot_make(drawn_from_text(wall_end, 1000));
    struct point from = {1100, 0, 1500};
    ck_assert_uint_eq(plot_plan(&plot, 300, from, (struct point){1050, 0, 2000}).points.count, 2);
    ck_assert_uint_eq(plot_plan(&plot, 300, from, (struct point){3000, 0, 2000}).points.count, 2);
    struct points far = plot_plan(&plot, 300, from, (struct point){1100, 0, 6000}).points;
    ck_assert_uint_eq(far.count, 4);
    ck_assert(far.items[1].x == 1300 && far.items[2].x == 1300);
    /* It moves out and back at a slant, over one and a half radii. */
    ck_assert(far.items[1].z == 1950 && far.items[2].z == 5550);
    plot_release(&plot);
}

/* Returns the point of a leg that is `by_mm` from its start, or its end if that is nearer. */
static struct point along(struct point a, struct point b, int64_t by_mm) {
    int64_t length_mm = point_distance(a, b);
    return length_mm > by_mm ? point_between(a, b, by_mm, length_mm) : b;
}

/* An end may be too near to a wall, and so may the path within two radii of it. */
static void require_clear(const struct plot *plot, struct points points, int32_t radius_mm) {
    for (size_t i = 1; i < points.count; i++) {
        struct point a = points.items[i - 1];
        struct point b = points.items[i];
        REQUIRE(drawn_clear(&plot->drawn, STOPS_WALKERS, a, b), "leg %zu leaves the floor", i);
        if (i == 1 && plot_clearance(plot, a, a) < radius_mm)
            a = along(a, b, INT64_C(2) * radius_mm);
        if (i + 1 == points.count && plot_clearance(plot, b, b) < radius_mm)
            b = along(b, a, INT64_C(2) * radius_mm);
        REQUIRE(point_equal(a, b) || plot_clearance(plot, a, b) > radius_mm - 2,
                "leg %zu to %d %d is %f from a wall, not %d", i, b.x, b.z,
                plot_clearance(plot, a, b), radius_mm);
    }
}

TEST_EACH(a_body_that_fits_one_cell_goes_wherever_a_point_does, 60) {
    struct random random = {.key = (uint64_t)index};
    struct plot plot = plot_make(drawn_at_random(&random, index % 6 ? 16 : 80, "###~+/"));
    const int32_t half_mm = plot.drawn.cell_mm / 2;
    for (int i = 0; i < 40; i++) {
        int32_t radius_mm = i % 4 ? (int32_t)random_between(&random, 3, half_mm) : half_mm;
        struct point from = drawn_free_point(&plot.drawn, STOPS_WALKERS, &random);
        struct point to = drawn_free_point(&plot.drawn, STOPS_WALKERS, &random);
        struct nav_path thin = plot_plan(&plot, 0, from, to);
        struct nav_path path = plot_plan(&plot, radius_mm, from, to);
        REQUIRE(path.found == thin.found && path.grid_length_mm == thin.grid_length_mm, "pair %d",
                i);
        if (!path.found)
            continue;
        REQUIRE(point_equal(path.points.items[0], from) &&
                    point_equal(path.points.items[path.points.count - 1], to),
                "the ends moved");
        require_clear(&plot, path.points, radius_mm);
    }
    plot_release(&plot);
}

/* With one way round each wall, the cell path cannot choose a longer one than the model does. */
TEST_EACH(a_rounded_path_is_the_shortest, 6) {
    struct plot plot = plot_make(drawn_from_text("..#......#\n"
                                                 "..#..##...\n"
                                                 ".....###..\n"
                                                 "#...####..\n"
                                                 "##.###....\n"
                                                 "#######..#\n"
                                                 "....#....#\n"
                                                 "##.......#\n",
                                                 1000));
    struct random random = {.key = (uint64_t)index};
    int32_t radius_mm = 100 + 75 * index;
    struct point from = {index % 2 ? 500 : 9500, 0, 1500};
    struct ways ways = ways_from(&plot, from, radius_mm);
    for (int i = 0; i < 100; i++) {
        struct point to = drawn_free_point(&plot.drawn, STOPS_WALKERS, &random);
        if (plot_clearance(&plot, to, to) < radius_mm)
            continue;
        double ratio =
            (double)plot_plan(&plot, radius_mm, from, to).length_mm / ways_length(&ways, to);
        REQUIRE(point_equal(from, to) || (ratio > 0.995 && ratio < 1.025), "%f to %d %d", ratio,
                to.x, to.z);
    }
    ways_release(&ways);
    plot_release(&plot);
}
