/* Solids, their index and their fit, against floating-point models that sample or try everything.
 */
#include "support/test.h"
#include "world/built.h"
#include "world/drawn.h"
#include "world/edit.h"
#include "world/solid_fit.h"

#include <math.h>

static struct point random_point(struct random *random, int64_t reach_mm) {
    int64_t x = random_between(random, -reach_mm, reach_mm);
    int64_t y = random_between(random, 0, 2000);
    return point_make(x, y, random_between(random, -reach_mm, reach_mm));
}

static struct solid random_solid(struct random *random, int64_t reach_mm, int64_t size_mm) {
    struct solid solid = {.at = random_point(random, reach_mm)};
    solid.size.x = (int32_t)random_between(random, 100, size_mm);
    solid.size.y = (int32_t)random_between(random, 100, 2000);
    solid.size.z = (int32_t)random_between(random, 100, size_mm);
    solid.facing = random_below(random, 3) ? random_between(random, 0, FULL_TURN - 1) : 90000;
    solid.blocks = (unsigned)random_between(random, 1, BLOCKS_ANY);
    solid_prepare(&solid);
    return solid;
}

/* The signed distance from the footprint. */
static double outside_mm(const struct solid *solid, double x, double z) {
    double angle = (double)solid->facing * acos(-1) / 180000;
    x -= solid->at.x;
    z -= solid->at.z;
    double across = fabs(x * cos(angle) - z * sin(angle)) - solid->size.x / 2.0;
    double along = fabs(x * sin(angle) + z * cos(angle)) - solid->size.z / 2.0;
    return across < 0 && along < 0 ? fmax(across, along) : hypot(fmax(across, 0), fmax(along, 0));
}

/* The least such distance along a segment. It is convex, so a ternary search finds it. */
static double least_along(const struct solid *solid, struct point a, struct point b, bool heights) {
    double ends[] = {0, 1};
    double values[2];
    for (int round = 0; round < 50; round++) {
        double parts[] = {(2 * ends[0] + ends[1]) / 3, (ends[0] + 2 * ends[1]) / 3};
        for (size_t i = 0; i < 2; i++) {
            double y = a.y + (b.y - a.y) * parts[i];
            values[i] =
                outside_mm(solid, a.x + (b.x - a.x) * parts[i], a.z + (b.z - a.z) * parts[i]);
            if (heights)
                values[i] = fmax(values[i], fmax(solid->y.least - y, y - solid->y.greatest));
        }
        ends[values[0] < values[1]] = parts[values[0] < values[1]];
    }
    return values[0];
}

TEST_EACH(distances_and_rays_agree_with_the_model, 4) {
    struct random random = random_stream((uint64_t)index, "solid", "geometry");
    for (int i = 0; i < 1000; i++) {
        struct solid solid = random_solid(&random, 2000, 4000);
        struct point a = random_point(&random, 5000);
        struct point b = random_point(&random, 5000);
        REQUIRE(fabs((double)solid_distance_mm(&solid, point2_of(a)) -
                     outside_mm(&solid, a.x, a.z)) < 3,
                "point %d", i);
        REQUIRE(fabs((double)solid_segment_distance_mm(&solid, point2_of(a), point2_of(b)) -
                     fmax(least_along(&solid, a, b, false), 0)) < 3,
                "segment %d", i);
        double depth = least_along(&solid, a, b, true);
        REQUIRE(fabs(depth) < 2 || solid_stops(&solid, a, b, NULL) == (depth < 0), "ray %d", i);
    }
}

TEST_EACH(boxes_that_touch_do_not_overlap_at_any_angle, 4) {
    struct random random = random_stream((uint64_t)index, "solid", "touch");
    for (int i = 0; i < 1000; i++) {
        struct solid a = random_solid(&random, 900000000, 20000);
        struct solid b = a;
        b.at = point_offset(a.at, a.facing, (struct point){.x = a.size.x});
        solid_prepare(&b);
        REQUIRE(!solids_overlap(&a, &b), "beside %d", i);
        b.at = point_offset(a.at, a.facing, (struct point){.x = a.size.x - 8});
        solid_prepare(&b);
        REQUIRE(solids_overlap(&a, &b) && solids_overlap(&b, &a), "into %d", i);
        b.at.y += a.size.y;
        solid_prepare(&b);
        REQUIRE(!solids_overlap(&a, &b) && !solids_overlap(&b, &a), "on top %d", i);
    }
}

enum { MOST_SOLIDS = 400 };

struct census {
    const struct solid *solids[MOST_SOLIDS];
    int visits[MOST_SOLIDS];
};

static bool count_visit(void *context, const struct solid *solid) {
    struct census *census = context;
    size_t i = 0;
    while (census->solids[i] != solid)
        i++;
    census->visits[i]++;
    return false;
}

static void check_searches(const struct world *world, struct census *census,
                           struct random *random) {
    struct point a = random_point(random, 40000);
    struct point b = random_point(random, random_below(random, 2) ? 3000 : 60000);
    const struct point2 ends[] = {point2_of(a), {a.x + b.x, a.z + b.z}};
    unsigned blocks = (unsigned)random_between(random, 1, BLOCKS_ANY);
    struct rectangle area = rectangle_around(ends, 2);
    memset(census->visits, 0, sizeof census->visits);
    world_solids_in(world, area, blocks, count_visit, census);
    for (size_t i = 0; i < MOST_SOLIDS; i++) {
        const struct solid *solid = census->solids[i];
        REQUIRE(census->visits[i] ==
                    (solid && (solid->blocks & blocks) && rectangle_meets(solid->bounds, area)),
                "solid %zu in the rectangle", i);
        census->visits[i] = 0;
    }
    world_solids_along(world, ends[0], ends[1], 700, blocks, count_visit, census);
    for (size_t i = 0; i < MOST_SOLIDS; i++) {
        const struct solid *solid = census->solids[i];
        bool is_near = solid && (solid->blocks & blocks) &&
                       solid_segment_distance_mm(solid, ends[0], ends[1]) < 700;
        REQUIRE(census->visits[i] <= 1 && census->visits[i] >= is_near, "solid %zu by the line", i);
    }
}

TEST_EACH(searches_find_each_solid_once_whatever_has_come_and_gone, 3) {
    struct random random = random_stream((uint64_t)index, "solid", "index");
    struct drawn drawn = drawn_from_text(".\n", 1000);
    struct census census = {0};
    struct error error;
    for (uint64_t edit = 1; edit <= WORLD_EDITS_KEPT + 1; edit++) {
        const struct solid **slot = &census.solids[random_below(&random, MOST_SOLIDS)];
        struct solid solid = random_solid(&random, 40000, edit % 10 ? 1400 : 200000);
        struct rectangle bounds = *slot ? (*slot)->bounds : solid.bounds;
        if (*slot) {
            world_remove_solid(drawn.world, *slot);
            *slot = NULL;
        } else {
            REQUIRE_OK(world_add_solid(drawn.world, &solid, slot, &error), error);
        }
        const struct world_edit *noted = world_edit(drawn.world, world_last_edit(drawn.world));
        REQUIRE(world_last_edit(drawn.world) == edit &&
                    noted->kind == (*slot ? EDIT_ADDS : EDIT_REMOVES) &&
                    !memcmp(&noted->area, &bounds, sizeof bounds),
                "edit %d", (int)edit);
        if (edit % 16 == 0)
            check_searches(drawn.world, &census, &random);
    }
    ck_assert(!world_edit(drawn.world, 1) && world_edit(drawn.world, 2));
    drawn_release(&drawn);
}

/* How deep the solid's outline goes into any wall cell, or a wall cell's outline into it. */
static double depth_in_walls(const struct drawn *drawn, const struct solid *solid) {
    double least = 1e9;
    for (int row = -4; row < drawn->rows + 4; row++) {
        for (int column = -4; column < drawn->columns + 4; column++) {
            struct solid cell = {.at = {column * 1000 + 500, 0, row * 1000 + 500},
                                 .size = {1000, 3000, 1000}};
            solid_prepare(&cell);
            if (drawn_letter(drawn, column, row) != '#' ||
                !rectangle_meets(rectangle_grown(cell.bounds, 10), solid->bounds))
                continue;
            for (size_t i = 0; i < 4; i++) {
                least = fmin(least, least_along(&cell, point2_at(solid->corners[i], 0),
                                                point2_at(solid->corners[(i + 1) % 4], 0), false));
                least = fmin(least, least_along(solid, point2_at(cell.corners[i], 0),
                                                point2_at(cell.corners[(i + 1) % 4], 0), false));
            }
        }
    }
    return -least;
}

TEST_EACH(a_solid_fits_on_a_grid_unless_it_is_in_a_wall, 3) {
    struct random random = random_stream((uint64_t)index, "solid", "grid");
    struct drawn drawn =
        drawn_from_text("........\n..#..~..\n........\n.....##.\n........\n#.......\n", 1000);
    for (int i = 0; i < 300; i++) {
        struct solid solid = random_solid(&random, 3000, 2500);
        solid.at = (struct point){solid.at.x + 4000, 0, solid.at.z + 3000};
        solid_prepare(&solid);
        double depth = depth_in_walls(&drawn, &solid);
        struct solid_obstacle obstacle;
        world_find_obstacle(drawn.world, &solid, NULL, &obstacle);
        REQUIRE((depth > 0 && depth < 10) || obstacle.wall == (depth > 0), "solid %d", i);
    }
    drawn_release(&drawn);
}

static struct solid_obstacle obstacle_at(const struct world *world, const struct built *built,
                                         struct point at, struct point size) {
    struct solid solid = {built_point(built, at.x, at.y, at.z), size, built->facing,
                          .blocks = BLOCKS_WALKERS};
    solid_prepare(&solid);
    struct solid_obstacle obstacle;
    bool found = world_find_obstacle(world, &solid, NULL, &obstacle);
    ck_assert(found == (obstacle.wall || obstacle.door));
    return obstacle;
}

/* Two rooms of 6 m, with a wall 0.1 m thick at x = 6 m and a door in it at z = 3 m. */
TEST_EACH(a_solid_fits_on_a_mesh_unless_it_is_in_a_wall_or_a_closed_door, 3) {
    struct built built = {.origin = {70000, 5000, -9000}, .facing = INT64_C(37000) * index};
    built_rooms(&built, 2, 1, 6000, true);
    built_door(&built, (struct point){6000, 0, 3000}, 90000);
    struct level *level = built_level(&built);
    struct world *world = NULL;
    struct error error;
    REQUIRE_OK(world_create(level, &world, &error), error);
    const struct point crate = {800, 1000, 800};
    ck_assert(!obstacle_at(world, &built, (struct point){5550, 0, 1000}, crate).wall);
    ck_assert(obstacle_at(world, &built, (struct point){5560, 0, 1000}, crate).wall);
    ck_assert(obstacle_at(world, &built, (struct point){6000, 0, 1000}, (struct point){20, 900, 20})
                  .wall);
    ck_assert_uint_eq(obstacle_at(world, &built, (struct point){6000, 0, 3000}, crate).door, 1);
    world_set_door(world, 1, (struct door){.open = true});
    struct solid_obstacle open = obstacle_at(world, &built, (struct point){6000, 0, 3000}, crate);
    ck_assert(!open.wall && !open.door);
    ck_assert(
        obstacle_at(world, &built, (struct point){6000, 0, 3000}, (struct point){800, 2500, 800})
            .wall);
    struct demolition hole = {built_point(&built, 6000, 500, 1200), 900};
    REQUIRE_OK(world_demolish(world, hole, &error), error);
    ck_assert(!obstacle_at(world, &built, (struct point){6000, 0, 1200}, crate).wall);
    ck_assert(obstacle_at(world, &built, (struct point){6000, 0, 1800}, crate).wall);
    world_destroy(world);
    level_destroy(level);
}
