/* Solids that close a way, or nearly do, in cases that are worked out by hand. */
#include "nav/plot.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

/* Four walls round the origin, 3 m from it, at an angle. One of them has a gap in its middle. */
static struct plot pen_with_gap(int facing, int32_t gap_mm) {
    struct plot plot = plot_make((struct drawn){0});
    const struct point origin = {0};
    for (int side = 1; side < 4; side++)
        plot_add(&plot,
                 point_offset(origin, (facing + 90 * side) % 360 * INT64_C(1000),
                              (struct point){0, 0, 3000}),
                 6200, 200, (facing + 90 * side) % 360);
    for (int32_t hand = -1; hand <= 1; hand += 2)
        plot_add(&plot,
                 point_offset(origin, facing * INT64_C(1000),
                              (struct point){hand * (1550 + gap_mm / 2), 0, 3000}),
                 3100, 200, facing);
    return plot;
}

TEST_EACH(a_gap_is_passed_only_if_it_is_as_wide_as_the_body, 24) {
    static const int32_t radii_mm[] = {0, 300, 50, 1400};
    const int32_t radius_mm = radii_mm[index % 4];
    const struct point outside = {20000, 0, -7000};
    for (int32_t spare_mm = -10; spare_mm <= 10; spare_mm += 20) {
        struct plot plot =
            pen_with_gap(index / 4 * 17, (int32_t)fixed_max(2 * radius_mm + spare_mm, 0));
        ck_assert_int_eq(plot_plan(&plot, radius_mm, (struct point){0}, outside).found,
                         spare_mm > 0);
        ck_assert_int_eq(plot_plan(&plot, radius_mm, outside, (struct point){0}).found,
                         spare_mm > 0);
        plot_release(&plot);
    }
}

TEST(an_end_beside_a_narrow_gap_does_not_slip_through_it) {
    struct plot plot = pen_with_gap(0, 400);
    const struct point outside = {0, 0, 9000};
    for (int32_t x = -400; x <= 400; x += 50) {
        const struct point inside = {x, 0, 2850};
        REQUIRE(!plot_plan(&plot, 300, inside, outside).found, "out from %d", x);
        REQUIRE(!plot_plan(&plot, 300, outside, inside).found, "in to %d", x);
        REQUIRE(plot_plan(&plot, 300, inside, (struct point){0}).found, "back from %d", x);
    }
    plot_release(&plot);
}

static const char two_doors[] = "....#....\n"
                                ".........\n"
                                "....#....\n"
                                "....#....\n"
                                "....#....\n"
                                ".........\n";

TEST(a_wardrobe_in_a_doorway_sends_a_walker_round_but_lets_one_in_it_out_either_way) {
    struct plot plot = plot_make(drawn_from_text(two_doors, 1000));
    const struct point west = {2500, 0, 1500};
    const struct point east = {6500, 0, 1500};
    const struct point inside = {4400, 0, 1500};
    plot_add(&plot, (struct point){4500, 0, 1500}, 600, 900, 0);
    struct nav_path path = plot_plan(&plot, 300, west, east);
    ck_assert(path.length_mm > 8600 && path.length_mm < 9500 && path.grid_length_mm == 4000);
    plot_add(&plot, (struct point){4500, 0, 5750}, 600, 500, 0);
    ck_assert(!plot_plan(&plot, 300, west, east).found);
    ck_assert(plot_plan(&plot, 250, west, east).found);
    ck_assert_int_lt(plot_plan(&plot, 300, inside, west).length_mm, 2000);
    ck_assert_int_lt(plot_plan(&plot, 300, inside, east).length_mm, 2200);
    ck_assert(!plot_plan(&plot, 300, west, inside).found);
    plot_release(&plot);
}

/* Both halves have too many pillars for a flood to cover before the fences are tried. */
TEST_EACH(solids_that_cut_a_level_in_two_leave_no_path_until_one_goes, 3) {
    enum { SIDE = 91 };
    struct bytes text = {0};
    for (int cell = 0; cell < SIDE * SIDE; cell++) {
        int column = cell % SIDE;
        int row = cell / SIDE;
        bool is_wall = column == SIDE / 2
                           ? row % 45 > 1
                           : column % 3 == 1 && row % 3 == 1 && abs(column - SIDE / 2) > 2;
        bytes_printf(&text, "%c%s", is_wall ? '#' : '.', column == SIDE - 1 ? "\n" : "");
    }
    struct plot plot = plot_make(drawn_from_text(bytes_text(&text), 1000));
    const struct point west = {40000, 0, 3000};
    const struct point east = {51000, 0, 3000};
    for (int32_t z = 1000; z < SIDE * 1000 + 1000; z += 45000)
        plot_add(&plot, (struct point){45500, 0, z}, 300, 1500, 10);
    ck_assert(!plot_plan(&plot, 300, west, east).found);
    struct point at;
    ck_assert(nav_nearest_reachable(plot.nav, west, east, 20000, &at));
    ck_assert_int_lt(at.x, 45500);
    plot_remove(&plot, (size_t)index);
    struct nav_path path = plot_plan(&plot, 300, west, east);
    plot_require_clear(&plot, path.points, 0, path.points.count, 300);
    const double lengths_mm[] = {11500, 86000, 175500};
    ck_assert_double_eq_tol((double)path.length_mm, lengths_mm[index], lengths_mm[index] / 25);
    plot_release(&plot);
    bytes_release(&text);
}

TEST(a_solid_overhead_is_no_obstacle_and_the_edge_of_the_world_is) {
    struct plot plot = plot_make((struct drawn){0});
    plot_add(&plot, (struct point){0, 1800, 0}, 1000, 1000, 0);
    ck_assert_uint_eq(
        plot_plan(&plot, 300, (struct point){-2000, 0, 0}, (struct point){2000, 0, 0}).points.count,
        2);
    const int32_t edge = POINT_LIMIT_MM;
    plot_add(&plot, (struct point){edge - 1000, 0, edge - 1000}, SOLID_GREATEST_SIZE_MM, 100, 0);
    struct nav_path path =
        plot_plan(&plot, 300, (struct point){edge, 0, edge}, (struct point){edge, 0, -edge});
    ck_assert(path.found && path.points.items[1].x < edge - SOLID_GREATEST_SIZE_MM / 2);
    plot_release(&plot);
}
