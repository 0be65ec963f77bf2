/* Paths round solids on grids and open ground, against the model in plot.c. */
#include "nav/plot.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

/* The model's body is this much larger, since a gap is sure to be passed only with 1 cm to spare.
 */
enum { SPARE_MM = 5, OPEN_SIDE_MM = 9000 };

static struct point anywhere(const struct plot *plot, struct random *random) {
    const struct drawn *drawn = &plot->drawn;
    int64_t x =
        random_between(random, 0, drawn->columns ? drawn->columns * drawn->cell_mm : OPEN_SIDE_MM);
    int64_t z =
        random_between(random, 0, drawn->columns ? drawn->rows * drawn->cell_mm : OPEN_SIDE_MM);
    return point_make(x, 0, z);
}

static void add_furniture(struct plot *plot, struct random *random) {
    int32_t size_mm = plot->drawn.columns ? plot->drawn.cell_mm : 1500;
    struct point at = anywhere(plot, random);
    int32_t width_mm =
        (int32_t)random_between(random, 10, size_mm * (random_below(random, 3) ? 1 : 6));
    int32_t depth_mm = (int32_t)random_between(random, 10, size_mm);
    int facing = (int)random_below(random, 360);
    plot_add(plot, at, width_mm, depth_mm, random_below(random, 3) ? facing : facing / 90 * 90);
}

static struct plot plot_at_random(struct random *random, int index) {
    struct plot plot =
        plot_make(index % 3 ? drawn_at_random(random, 12, "#~....") : (struct drawn){0});
    for (int64_t left = random_between(random, index % 3 ? 0 : 5, index % 3 ? 9 : 22); left; left--)
        add_furniture(&plot, random);
    return plot;
}

static int32_t radius_at_random(const struct plot *plot, struct random *random) {
    int32_t size_mm = plot->drawn.columns ? plot->drawn.cell_mm : 1000;
    return (int32_t)random_between(random, 4,
                                   random_below(random, 4) ? size_mm / 2 : size_mm * 5 / 4);
}

static bool find_room(const struct plot *plot, int32_t radius_mm, struct random *random,
                      struct point *at) {
    for (int i = 0; i < 200; i++) {
        *at = anywhere(plot, random);
        if (plot_clearance(plot, *at, *at) > radius_mm + SPARE_MM)
            return true;
    }
    return false;
}

static void require_clear(const struct plot *plot, struct points points, size_t first, size_t end,
                          int32_t radius_mm) {
    for (size_t i = first + 1; i < end; i++) {
        double clearance = plot_clearance(plot, points.items[i - 1], points.items[i]);
        REQUIRE(clearance > radius_mm - 2, "leg %zu to %d %d has %f mm, not %d", i,
                points.items[i].x, points.items[i].z, clearance, radius_mm);
    }
}

TEST_EACH(a_path_is_clear_and_short_and_found_if_the_body_fits, 90) {
    struct random random = {.key = (uint64_t)index};
    struct plot plot = plot_at_random(&random, index);
    int32_t radius_mm = radius_at_random(&plot, &random);
    struct point from;
    struct point to;
    while (!find_room(&plot, radius_mm, &random, &from) && radius_mm > 8)
        radius_mm /= 2;
    struct ways ways = ways_from(&plot, from, radius_mm + SPARE_MM);
    for (int i = 0; i < 30 && find_room(&plot, radius_mm, &random, &to); i++) {
        double expected = ways_length(&ways, to);
        struct nav_path path = plot_plan(&plot, radius_mm, from, to);
        REQUIRE(path.found || isinf(expected), "no path from %d %d to %d %d for %d", from.x, from.z,
                to.x, to.z, radius_mm);
        require_clear(&plot, path.points, 0, path.points.count, radius_mm);
        /* Arcs are drawn as polygons, and a cell path may pass a wall on the longer side. */
        double most = expected * 1.02 + radius_mm / 4.0 + 2;
        if (plot.drawn.columns)
            most += expected * 0.08 + plot.drawn.cell_mm;
        REQUIRE((double)path.length_mm <= most, "%d mm, not %f, from %d %d to %d %d for %d",
                (int)path.length_mm, expected, from.x, from.z, to.x, to.z, radius_mm);
    }
    ways_release(&ways);
    plot_release(&plot);
}

static bool is_in_solid(const struct plot *plot, struct point at) {
    for (size_t i = 0; i < plot->solid_count; i++)
        if (solid_distance_mm(plot->solids[i], point2_of(at)) < 0)
            return true;
    return false;
}

/* Only a solid that the path starts in, or on, may be met. */
static void require_no_crossing(const struct plot *plot, struct points points) {
    for (size_t i = 1; i < points.count; i++) {
        struct point a = points.items[i - 1];
        struct point b = points.items[i];
        REQUIRE(!plot->drawn.columns || drawn_clear(&plot->drawn, STOPS_WALKERS, a, b),
                "leg %zu crosses a wall", i);
        for (size_t k = 0; k < plot->solid_count; k++) {
            const struct solid *solid = plot->solids[k];
            REQUIRE(solid_segment_distance_mm(solid, point2_of(a), point2_of(b)) > 0 ||
                        (i == 1 && solid_distance_mm(solid, point2_of(a)) <= SOLID_TOUCH_MM) ||
                        (i + 1 == points.count &&
                         solid_distance_mm(solid, point2_of(b)) <= SOLID_TOUCH_MM),
                    "leg %zu crosses solid %zu", i, k);
        }
    }
}

TEST_EACH(only_the_end_legs_are_too_near_and_none_ends_in_a_solid, 60) {
    struct random random = {.key = (uint64_t)index};
    struct plot plot = plot_at_random(&random, index);
    for (int i = 0; i < 40; i++) {
        int32_t radius_mm = i % 8 ? radius_at_random(&plot, &random) : 0;
        struct point from = anywhere(&plot, &random);
        struct point to = anywhere(&plot, &random);
        if (plot.drawn.columns) {
            from = drawn_free_point(&plot.drawn, STOPS_WALKERS, &random);
            to = drawn_free_point(&plot.drawn, STOPS_WALKERS, &random);
        }
        struct nav_path path = plot_plan(&plot, radius_mm, from, to);
        if (!path.found)
            continue;
        REQUIRE(!is_in_solid(&plot, to), "pair %d ends in a solid", i);
        require_no_crossing(&plot, path.points);
        require_clear(&plot, path.points, 1, path.points.count - 1, radius_mm);
    }
    plot_release(&plot);
}

TEST_EACH(chosen_points_can_be_reached_and_none_is_nearer, 45) {
    struct random random = {.key = (uint64_t)index};
    struct plot plot = plot_at_random(&random, index);
    int32_t radius_mm = radius_at_random(&plot, &random);
    struct point from;
    struct point at;
    while (!find_room(&plot, radius_mm, &random, &from) && radius_mm > 8)
        radius_mm /= 2;
    struct ways ways = ways_from(&plot, from, radius_mm + SPARE_MM);
    struct point known[40] = {from};
    for (size_t i = 1; i < COUNT_OF(known); i++)
        if (!find_room(&plot, radius_mm, &random, &known[i]) || isinf(ways_length(&ways, known[i])))
            known[i] = from;
    bool has_room = plot_clearance(&plot, from, from) > radius_mm;
    nav_set_radius(plot.nav, radius_mm);
    for (int i = 0; i < 12 && has_room; i++) {
        struct point to = anywhere(&plot, &random);
        REQUIRE(nav_nearest_reachable(plot.nav, from, to, 100000, &at), "none near %d %d", to.x,
                to.z);
        REQUIRE(plot_plan(&plot, radius_mm, from, at).found, "no path to %d %d", at.x, at.z);
        REQUIRE(point_equal(at, to) || plot_clearance(&plot, at, at) > radius_mm - 2, "too near");
        for (size_t k = 0; k < COUNT_OF(known); k++)
            REQUIRE(point_distance(to, at) <= point_distance(to, known[k]) + radius_mm / 2,
                    "%d %d is nearer to %d %d than %d %d", known[k].x, known[k].z, to.x, to.z, at.x,
                    at.z);
        int64_t within_mm = random_between(&random, 100, 6000);
        REQUIRE(nav_random_reachable(plot.nav, from, within_mm, &random, &at), "no random point");
        REQUIRE(point_distance(from, at) <= within_mm &&
                    plot_plan(&plot, radius_mm, from, at).found,
                "random %d %d", at.x, at.z);
    }
    ways_release(&ways);
    plot_release(&plot);
}

static struct plot built_afresh(const struct plot *plot) {
    struct bytes text = {0};
    bytes_append(&text, plot->drawn.text.data, plot->drawn.text.size);
    struct plot fresh =
        plot_make(plot->drawn.columns ? drawn_from_text(bytes_text(&text), plot->drawn.cell_mm)
                                      : (struct drawn){0});
    for (size_t i = plot->solid_count; i--;) {
        const struct solid *solid = plot->solids[i];
        plot_add(&fresh, solid->at, solid->size.x, solid->size.z, (int)(solid->facing / 1000));
    }
    bytes_release(&text);
    return fresh;
}

static void require_same_answers(const struct plot plots[2], struct random *random) {
    int32_t radius_mm = radius_at_random(plots, random);
    struct point from = anywhere(plots, random);
    struct point to = anywhere(plots, random);
    struct points a = plot_plan(&plots[0], radius_mm, from, to).points;
    struct points b = plot_plan(&plots[1], radius_mm, from, to).points;
    REQUIRE(a.count == b.count &&
                (!a.count || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0),
            "the paths differ");
    struct point chosen[2][2] = {{{0}}};
    for (size_t i = 0; i < 2; i++) {
        struct random stream = *random;
        if (!nav_nearest_reachable(plots[i].nav, from, to, 3000, &chosen[i][0]))
            chosen[i][0] = from;
        if (!nav_random_reachable(plots[i].nav, from, 0, &stream, &chosen[i][1]))
            chosen[i][1] = from;
    }
    REQUIRE(memcmp(chosen[0], chosen[1], sizeof *chosen) == 0, "the chosen points differ");
}

TEST_EACH(after_edits_every_answer_is_that_of_a_world_built_afresh, 12) {
    struct random random = {.key = (uint64_t)index};
    struct plot plots[2] = {plot_at_random(&random, index)};
    for (int edit = 0; edit < 15; edit++) {
        if (plots->solid_count && random_below(&random, 5) < 2)
            plot_remove(plots, random_below(&random, plots->solid_count));
        else
            add_furniture(plots, &random);
        plots[1] = built_afresh(plots);
        for (int i = 0; i < 4; i++)
            require_same_answers(plots, &random);
        plot_release(&plots[1]);
    }
    plot_release(plots);
}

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
    require_clear(&plot, path.points, 0, path.points.count, 300);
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
