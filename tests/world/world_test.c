/* Standing and walking in straight lines. */
#include "support/test.h"
#include "world/drawn.h"
#include "world/grid.h"

TEST_EACH(line_tests_agree_with_separating_axes, 40) {
    struct random random = {.key = (uint64_t)index};
    struct drawn drawn = drawn_at_random(&random, index % 8 ? 10 : 150, "##~+");
    for (int i = 0; i < 600; i++) {
        struct point a = drawn_free_point(&drawn, STOPS_WALKERS, &random);
        struct point b = drawn_free_point(&drawn, STOPS_WALKERS, &random);
        REQUIRE(world_can_walk(drawn.world, a, b) == drawn_clear(&drawn, STOPS_WALKERS, a, b),
                "%d %d to %d %d in\n%.2000s", a.x, a.z, b.x, b.z, bytes_text(&drawn.text));
        struct point stop = world_walk_towards(drawn.world, a, b);
        REQUIRE(world_can_walk(drawn.world, a, stop), "%d %d to %d %d", a.x, a.z, b.x, b.z);
    }
    drawn_release(&drawn);
}

TEST(two_millimetres_from_the_floor_is_floor) {
    struct drawn drawn = drawn_from_text(".#\n#~\n", 1000);
    ck_assert(world_on_floor(drawn.world, (struct point){1002, 0, 500}));
    ck_assert(world_on_floor(drawn.world, (struct point){-2, 2, 0}));
    ck_assert(!world_on_floor(drawn.world, (struct point){1003, 0, 500}));
    ck_assert(!world_on_floor(drawn.world, (struct point){-2, 0, -2}));
    ck_assert(!world_on_floor(drawn.world, (struct point){500, 3, 500}));
    ck_assert(!world_on_floor(drawn.world, (struct point){1500, 0, 1500}));
    ck_assert(!world_on_floor(drawn.world, (struct point){POINT_LIMIT_MM, 0, -POINT_LIMIT_MM}));
    ck_assert(!world_in_wall(drawn.world, (struct point){1500, 3000, 1500}));
    ck_assert(world_in_wall(drawn.world, (struct point){1500, 3100, 1500}));
    ck_assert(world_in_wall(drawn.world, (struct point){1500, 1600, 500}));
    drawn_release(&drawn);
}

TEST(a_walker_stops_at_the_wall) {
    struct drawn drawn = drawn_from_text("..#.\n", 1000);
    struct point stop =
        world_walk_towards(drawn.world, (struct point){500, 0, 500}, (struct point){3500, 0, 500});
    ck_assert(point_equal(stop, (struct point){2000, 0, 500}));
    drawn_release(&drawn);
}

TEST_EACH(nobody_slips_between_touching_corners_in_two_steps, 2) {
    struct drawn drawn = drawn_from_text(index ? ".#\n#.\n" : "#.\n.#\n", 1000);
    struct point ends[] = {{index ? 500 : 1500, 0, 500}, {index ? 1500 : 500, 0, 1500}};
    for (int from = 0; from < 2; from++) {
        struct point at = world_walk_towards(drawn.world, ends[from], ends[!from]);
        at = world_walk_towards(drawn.world, at, (struct point){1000, 0, 1000});
        ck_assert(!world_can_walk(drawn.world, at, ends[!from]));
    }
    drawn_release(&drawn);
}

TEST(touching_door_cells_are_one_door) {
    struct drawn drawn = drawn_from_text("/.+.+\n/..+.\n", 1000);
    ck_assert_uint_eq(world_grid(drawn.world)->door_count, 2);
    ck_assert_uint_eq(grid_door_at(world_grid(drawn.world), 4, 0), 2);
    ck_assert(world_door(drawn.world, 1)->open);
    ck_assert(!world_door(drawn.world, 2)->open);
    drawn_release(&drawn);
}
