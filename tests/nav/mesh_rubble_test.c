/* Walking among random boxes and triangles, for walkers of every size. */
#include "base/fixed.h"
#include "nav/nav.h"
#include "support/test.h"
#include "world/built.h"
#include "world/world.h"

enum { YARD_MM = 14000, DOORS = 3 };

struct yard {
    struct world *world;
    struct nav *nav;
};

static struct point anywhere(struct random *random, int64_t side_mm, int64_t height_mm) {
    int64_t x = random_between(random, 0, side_mm);
    int64_t y = random_between(random, 0, height_mm);
    return point_make(x, y, random_between(random, 0, side_mm));
}

static struct level *make_rubble(struct random *random, struct built *built) {
    built->origin = (struct point){-998000000, 998000000, 998000000};
    if (random_below(random, 2)) {
        built->walker.radius_mm = (int32_t)random_between(random, 150, 700);
        built->walker.height_mm = (int32_t)random_between(random, 1000, 3000);
        built->walker.step_mm = (int32_t)random_between(random, 0, 490);
        built->walker.slope = (int32_t)random_between(random, 0, 60000);
    }
    built_box(built, (struct point){-YARD_MM, -200, -YARD_MM}, (struct point){YARD_MM, 0, YARD_MM});
    for (int i = 0; i < 60; i++) {
        built->facing = random_between(random, 0, FULL_TURN);
        struct point least = anywhere(random, YARD_MM * 2 / 3, i % 5 ? 0 : 2500);
        struct point size = anywhere(random, i % 2 ? 1000 : 4000, 3000);
        struct point greatest = {least.x + size.x, least.y + size.y, least.z + size.z};
        if (i < DOORS)
            built_door(built, least, 0);
        else if (i % 3)
            built_box(built, least, greatest);
        else
            built_ramp(built, least, greatest);
    }
    return built_level(built);
}

static struct yard open_yard(const struct level *level) {
    struct yard yard;
    struct error error;
    REQUIRE_OK(world_create(level, &yard.world, &error), error);
    REQUIRE_OK(nav_create(yard.world, &yard.nav, &error), error);
    return yard;
}

static void close_yard(struct yard yard) {
    nav_destroy(yard.nav);
    world_destroy(yard.world);
}

static struct nav_path plan(struct yard yard, struct point from, struct point to) {
    struct nav_path path;
    struct error error;
    REQUIRE_OK(nav_plan(yard.nav, from, to, &path, &error), error);
    return path;
}

/* Rays know nothing of cells, so they are a second opinion on what is in the way. */
static void check_path(struct yard yard, struct nav_path path) {
    int32_t chest = level_mesh(world_level(yard.world))->walker.height_mm * 7 / 10;
    for (size_t i = 1; i < path.points.count; i++) {
        struct point a = path.points.items[i - 1];
        struct point b = path.points.items[i];
        REQUIRE(world_can_walk(yard.world, a, b), "leg %zu of %zu cannot be walked", i,
                path.points.count - 1);
        a.y += chest;
        b.y += chest;
        int64_t distance_mm = 0;
        REQUIRE(!rays_first_hit(yard.world, a, b, RAY_WALLS, &distance_mm),
                "leg %zu of %zu goes through something", i, path.points.count - 1);
    }
}

static void check_paths_in_rubble(uint64_t seed) {
    struct random random = {seed, 0};
    struct built built = {0};
    struct level *level = make_rubble(&random, &built);
    struct yard yard = open_yard(level);
    for (int i = 0; i < 100; i++) {
        struct point from;
        REQUIRE(level_random_floor(level, &random, &from), "there is no floor");
        built.facing = random_between(&random, 0, FULL_TURN);
        struct point to = anywhere(&random, YARD_MM * 2 / 3, 4000);
        to = built_point(&built, to.x, to.y, to.z);
        REQUIRE(nav_nearest_reachable(yard.nav, from, to, 100000, &to), "nothing is near");
        struct nav_path path = plan(yard, from, to);
        REQUIRE(path.found, "the nearest reachable point is not");
        check_path(yard, path);
        path = plan(yard, to, from);
        REQUIRE(path.found, "there is no way back");
        check_path(yard, path);
    }
    close_yard(yard);
    level_destroy(level);
}

/* Among these are a way along a line of cell edges (64), an end under a ramp (36), and a change of
 * slope on a leg that grazes an edge (232). */
TEST_EACH(a_path_goes_through_nothing_and_can_be_walked_back, 12) {
    check_paths_in_rubble((uint64_t)index * 28 + 8);
}

TEST(a_path_does_not_end_through_a_box_that_hangs_at_the_waist) {
    check_paths_in_rubble(3396);
}

TEST_EACH(answers_do_not_depend_on_how_the_world_came_to_be, 4) {
    struct random random = {(uint64_t)index, 0};
    struct built built = {0};
    struct level *level = make_rubble(&random, &built);
    struct yard used = open_yard(level);
    struct error error;
    for (int change = 0; change < 10; change++) {
        struct point from;
        struct point to;
        level_random_floor(level, &random, &from);
        world_set_door(used.world, 1 + (uint32_t)random_below(&random, DOORS),
                       (struct door){.locked = change % 3 < 2});
        REQUIRE_OK(world_demolish(used.world, (struct demolition){from, 3000}, &error), error);
        struct yard fresh = open_yard(level);
        for (uint32_t door = 1; door <= DOORS; door++)
            world_set_door(fresh.world, door, *world_door(used.world, door));
        struct demolitions all = world_demolitions(used.world);
        for (size_t i = all.count; i--;)
            REQUIRE_OK(world_demolish(fresh.world, all.items[i], &error), error);
        for (int i = 0; i < 10; i++, from = to) {
            level_random_floor(level, &random, &to);
            REQUIRE(plan(used, from, to).length_mm == plan(fresh, from, to).length_mm,
                    "the paths differ after change %d", change);
        }
        close_yard(fresh);
    }
    close_yard(used);
    level_destroy(level);
}
