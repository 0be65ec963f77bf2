/* Paths round solids on grids and open ground, against the model in plot.c. */
#include "nav/flat/fences.h"
#include "nav/plot.h"
#include "support/test.h"
#include "world/grid.h"

#include <math.h>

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
        (int32_t)random_between(random, 10, random_below(random, 3) ? size_mm : size_mm * 6);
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

static void compare_with_model(const struct plot *plot, struct random *random) {
    int32_t radius_mm = radius_at_random(plot, random);
    struct point from;
    struct point to;
    while (!find_room(plot, radius_mm, random, &from) && radius_mm > 8)
        radius_mm /= 2;
    struct ways ways = ways_from(plot, from, radius_mm + SPARE_MM);
    for (int i = 0; i < 30 && find_room(plot, radius_mm, random, &to); i++) {
        double expected = ways_length(&ways, to);
        struct nav_path path = plot_plan(plot, radius_mm, from, to);
        REQUIRE(path.found || isinf(expected), "no path from %d %d to %d %d for %d", from.x, from.z,
                to.x, to.z, radius_mm);
        plot_require_clear(plot, path.points, 0, path.points.count, radius_mm);
        /* Arcs are drawn as polygons, and a cell path may pass a wall on the longer side. */
        double most = expected * 1.02 + radius_mm / 4.0 + 2;
        if (plot->drawn.columns)
            most += expected * 0.08 + plot->drawn.cell_mm;
        REQUIRE((double)path.length_mm <= most, "%d mm, not %f, from %d %d to %d %d for %d",
                (int)path.length_mm, expected, from.x, from.z, to.x, to.z, radius_mm);
    }
    ways_release(&ways);
}

TEST_EACH(a_path_is_clear_and_short_and_found_if_the_body_fits, 90) {
    struct random random = {.key = (uint64_t)index};
    struct plot plot = plot_at_random(&random, index);
    compare_with_model(&plot, &random);
    plot_release(&plot);
}

/* Such a path is mended a stretch at a time. */
TEST_EACH(so_is_one_along_a_long_street, 6) {
    enum { COLUMNS = 150, ROWS = 7 };
    struct random random = {.key = (uint64_t)index};
    struct bytes text = {0};
    for (int cell = 0; cell < COLUMNS * ROWS; cell++)
        bytes_printf(&text, "%c%s", random_below(&random, 40) ? '.' : '#',
                     cell % COLUMNS == COLUMNS - 1 ? "\n" : "");
    struct plot plot = plot_make(drawn_from_text(bytes_text(&text), 1000));
    for (int i = 0; i < 30; i++)
        add_furniture(&plot, &random);
    compare_with_model(&plot, &random);
    plot_release(&plot);
    bytes_release(&text);
}

struct fence_query {
    struct fences fences;
    const struct scene *scene;
    struct point2 line[2];
    bool parts;
};

static void ask_fences(void *context) {
    struct fence_query *query = context;
    query->parts = fences_part(&query->fences, query->scene, query->line, COUNT_OF(query->line));
}

/* A search would find the same, so this asks the fences directly. */
TEST_EACH(fences_part_the_points_that_the_model_cannot_join, 30) {
    struct random random = {.key = (uint64_t)index};
    struct plot plot = plot_at_random(&random, index);
    const struct grid *grid = world_grid(plot.drawn.world);
    const struct scene scene = {plot.drawn.world, grid ? &grid->to_walkers : NULL,
                                grid ? grid->cell_mm * 2 / 5 : 500, 1800, true};
    struct pool pool = {0};
    struct fence_query query = {.fences = {.pool = &pool}, .scene = &scene};
    struct point from;
    struct point to;
    struct error error;
    bool has_room = find_room(&plot, scene.radius_mm, &random, &from);
    struct ways wide = ways_from(&plot, from, scene.radius_mm + SPARE_MM);
    struct ways thin = ways_from(&plot, from, scene.radius_mm - SPARE_MM);
    for (int i = 0; has_room && i < 60 && find_room(&plot, scene.radius_mm, &random, &to); i++) {
        const struct scene walls = {scene.world, scene.walls, 5, 1800, false};
        query.line[0] = point2_of(from);
        query.line[1] = point2_of(to);
        REQUIRE_OK(pool_run(&pool, ask_fences, &query, &error), error);
        REQUIRE(query.parts ? isinf(ways_length(&wide, to))
                            : !isinf(ways_length(&thin, to)) ||
                                  !scene_is_clear(&walls, query.line[0], query.line[1]),
                "%d from %d %d to %d %d", query.parts, from.x, from.z, to.x, to.z);
    }
    ways_release(&wide);
    ways_release(&thin);
    pool_release(&pool);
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
        plot_require_clear(&plot, path.points, 1, path.points.count - 1, radius_mm);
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
