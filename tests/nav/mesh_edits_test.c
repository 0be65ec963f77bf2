/* Random edits to a mesh: its answers, its memory, and how much of it is built. */
#include "nav/nav.h"
#include "support/test.h"
#include "world/built.h"
#include "world/private.h"

#include <string.h>

enum { SIDE_MM = 30000, ROOM_MM = 7500, DOORS = 6, MOST_SOLIDS = 24, ROUNDS = 12, QUERIES = 10 };

struct game {
    struct world *world;
    struct nav *nav;
    const struct solid *solids[MOST_SOLIDS];
};

/* Rooms, with ramps, stairs and a gallery in them. They cover several tiles. */
static void build_house(struct built *built, int index) {
    built->origin = (struct point){998000000 - index * 7919, -5000, -998000000};
    built->facing = index % 3 ? index * 15731 : 0;
    built_box(built, (struct point){0, -200, 0}, (struct point){SIDE_MM, 0, SIDE_MM});
    for (int32_t i = 0; i < 12; i++) {
        int32_t along = i % 4 * ROOM_MM;
        int32_t across = (i / 4 + 1) * ROOM_MM;
        built_wall(built, (struct point){along, 0, across},
                   (struct point){along + ROOM_MM, 0, across}, 1500);
        built_wall(built, (struct point){across, 0, along},
                   (struct point){across, 0, along + ROOM_MM}, 6000);
        if (i < DOORS)
            built_door(built, (struct point){along + 1500, 0, across}, 0);
    }
    built_stairs(built, (struct point){8500, 0, 9000}, (struct point){12500, 2400, 11000}, 12);
    built_box(built, (struct point){12500, 2200, 8000}, (struct point){14900, 2400, 14900});
    built_ramp(built, (struct point){17000, 0, 17000}, (struct point){22000, 1000, 20000});
    built_box(built, (struct point){25000, 0, 2000}, (struct point){28000, 3000, 5000});
}

static struct game open_game(const struct level *level) {
    struct game game = {0};
    struct error error;
    REQUIRE_OK(world_create(level, &game.world, &error), error);
    REQUIRE_OK(nav_create(game.world, &game.nav, &error), error);
    return game;
}

static void close_game(struct game *game) {
    nav_destroy(game->nav);
    world_destroy(game->world);
}

static struct point any_floor(const struct world *world, struct random *random) {
    struct point at;
    REQUIRE(level_random_floor(world_level(world), random, &at), "there is no floor");
    return at;
}

static void toggle_solid(struct game *game, struct random *random) {
    const struct solid **slot = &game->solids[random_below(random, MOST_SOLIDS)];
    if (*slot) {
        world_remove_solid(game->world, *slot);
        *slot = NULL;
        return;
    }
    struct solid solid = {.at = any_floor(game->world, random), .blocks = BLOCKS_WALKERS};
    int64_t longest_mm = random_below(random, 3) ? 2000 : 12000;
    solid.size.x = (int32_t)random_between(random, 10, longest_mm);
    solid.size.y = (int32_t)random_between(random, 600, 2000);
    solid.size.z = (int32_t)random_between(random, 10, 1500);
    solid.facing = random_below(random, 2) ? 0 : random_between(random, 0, FULL_TURN - 1);
    struct error error;
    REQUIRE_OK(world_add_solid(game->world, &solid, slot, &error), error);
}

static void toggle_door(struct game *game, struct random *random) {
    uint32_t door = 1 + (uint32_t)random_below(random, DOORS);
    world_set_door(game->world, door,
                   (struct door){.locked = !world_door(game->world, door)->locked});
}

static void edit(struct game *game, struct random *random) {
    uint64_t choice = random_below(random, 8);
    if (choice > 2) {
        toggle_solid(game, random);
    } else if (choice) {
        toggle_door(game, random);
    } else {
        struct demolition hole = {.at = any_floor(game->world, random)};
        struct error error;
        hole.at.y += 1000;
        int64_t largest_mm = random_below(random, 6) ? 3000 : 12000;
        hole.radius_mm = random_between(random, 1, largest_mm);
        REQUIRE_OK(world_demolish(game->world, hole, &error), error);
    }
}

/* Makes the same world in another order, as loading a save does. */
static struct game restore(const struct game *game) {
    struct game fresh = open_game(world_level(game->world));
    struct error error;
    for (size_t i = MOST_SOLIDS; i--;)
        if (game->solids[i])
            REQUIRE_OK(world_add_solid(fresh.world, game->solids[i], &fresh.solids[i], &error),
                       error);
    struct demolitions all = world_demolitions(game->world);
    for (size_t i = all.count; i--;)
        REQUIRE_OK(world_demolish(fresh.world, all.items[i], &error), error);
    for (uint32_t door = DOORS; door; door--)
        world_set_door(fresh.world, door, *world_door(game->world, door));
    return fresh;
}

static struct nav_path plan(struct game *game, struct point from, struct point to) {
    struct nav_path path;
    struct error error;
    REQUIRE_OK(nav_plan(game->nav, from, to, &path, &error), error);
    return path;
}

/* A path's height may differ from the floor's on stairs, so a solid counts only if it is clearly
 * level with the walker. */
static bool is_clearly_level(const struct solid *solid, struct point feet) {
    return solid_is_level_with(solid, feet.y + 450, 900);
}

/* The distance from a box, worked out in the box's own frame. */
static int64_t distance_from_box(const struct solid *solid, struct point at) {
    struct point local = point_offset((struct point){0}, FULL_TURN - solid->facing,
                                      (struct point){at.x - solid->at.x, 0, at.z - solid->at.z});
    int64_t x = fixed_max(fixed_abs(local.x) - solid->size.x / 2, 0);
    int64_t z = fixed_max(fixed_abs(local.z) - solid->size.z / 2, 0);
    return fixed_sqrt((uint64_t)(x * x + z * z));
}

static void check_leg(const struct game *game, struct point a, struct point b, int32_t radius_mm) {
    REQUIRE(rays_clear(game->world, (struct point){a.x, a.y + 1200, a.z},
                       (struct point){b.x, b.y + 1200, b.z}, RAY_WALLS),
            "a leg passes through a wall");
    int64_t steps = point_distance(a, b) / 100 + 1;
    for (int64_t step = 0; step <= steps; step++) {
        struct point at = point_between(a, b, step, steps);
        REQUIRE(fixed_abs(world_floor_below(game->world, at).y - at.y) <= 450 || radius_mm < 300,
                "a leg leaves the floor");
        for (size_t i = 0; i < MOST_SOLIDS; i++)
            REQUIRE(!game->solids[i] || point_ground_distance(game->solids[i]->at, at) > 8000 ||
                        !is_clearly_level(game->solids[i], at) ||
                        distance_from_box(game->solids[i], at) >= radius_mm,
                    "a walker of %d mm comes within %d mm of a solid", radius_mm,
                    (int)distance_from_box(game->solids[i], at));
    }
}

static void require_same_path(struct game *used, struct game *fresh, struct point from,
                              struct point to) {
    struct nav_path a = plan(used, from, to);
    struct nav_path b = plan(fresh, from, to);
    REQUIRE(a.found == b.found && a.points.count == b.points.count, "the paths differ");
    for (size_t i = 0; i < a.points.count; i++)
        REQUIRE(point_equal(a.points.items[i], b.points.items[i]), "point %zu differs", i);
}

static void compare_once(struct game *used, struct game *fresh, struct random *random) {
    static const int32_t radii_mm[] = {300, 300, 120, 440};
    int32_t radius_mm = radii_mm[random_below(random, COUNT_OF(radii_mm))];
    nav_set_radius(used->nav, radius_mm);
    nav_set_radius(fresh->nav, radius_mm);
    struct point from = any_floor(used->world, random);
    struct point to = any_floor(used->world, random);
    require_same_path(used, fresh, from, to);
    struct point a = {0};
    struct point b = {0};
    bool found = nav_nearest_reachable(used->nav, from, to, 100000, &a);
    REQUIRE(found == nav_nearest_reachable(fresh->nav, from, to, 100000, &b) && point_equal(a, b),
            "the nearest points differ");
    if (!found)
        return;
    REQUIRE(plan(used, from, a).found, "the nearest reachable point is not");
    struct point ends[2];
    for (size_t i = 0; i < 2; i++) {
        struct random copy = *random;
        REQUIRE(nav_random_reachable(used->nav, from, 0, random, &ends[i]) &&
                    nav_random_reachable(fresh->nav, from, 0, &copy, &b) && point_equal(ends[i], b),
                "the random points differ");
    }
    struct nav_path path = plan(used, ends[0], ends[1]);
    REQUIRE(path.found, "two random reachable points are not connected");
    for (size_t i = 1; i < path.points.count; i++)
        check_leg(used, path.points.items[i - 1], path.points.items[i], radius_mm);
}

TEST_EACH(answers_after_edits_are_those_of_a_world_made_afresh, 6) {
    struct random random = {(uint64_t)index, 0};
    struct built built = {0};
    build_house(&built, index);
    struct level *level = built_level(&built);
    struct game used = open_game(level);
    for (int round = 0; round < ROUNDS; round++) {
        for (int64_t count = random_between(&random, 1, 6); count; count--)
            edit(&used, &random);
        /* Once, there are more edits than the world remembers. */
        for (int i = 0; round == ROUNDS / 2 && i < WORLD_EDITS_KEPT; i++)
            (i % 2 ? toggle_solid : toggle_door)(&used, &random);
        struct game fresh = restore(&used);
        for (int i = 0; i < QUERIES; i++)
            compare_once(&used, &fresh, &random);
        close_game(&fresh);
    }
    close_game(&used);
    level_destroy(level);
}

/* Returns the house with the game's solids as walls, built for a walker of another radius. */
static struct level *bake(const struct game *game, int index, int32_t radius_mm) {
    struct built built = {.walker = {radius_mm, 1800, 400, 45000}};
    build_house(&built, index);
    for (size_t i = 0; i < MOST_SOLIDS; i++) {
        if (!game->solids[i])
            continue;
        struct point size = game->solids[i]->size;
        built.origin = game->solids[i]->at;
        built.facing = game->solids[i]->facing;
        built_box(&built, (struct point){-size.x / 2, 0, -size.z / 2},
                  (struct point){size.x / 2, size.y, size.z / 2});
    }
    return built_level(&built);
}

/* No patch is involved in a baked level, so it is a second opinion on what is connected. */
TEST_EACH(solids_block_what_the_same_boxes_in_the_level_would, 4) {
    struct random random = {(uint64_t)index, 0};
    struct built built = {0};
    build_house(&built, index);
    struct level *level = built_level(&built);
    struct game game = open_game(level);
    for (size_t i = 0; i < MOST_SOLIDS; i++) {
        struct solid wall = {.size = {9000, 9000, 300}, .blocks = BLOCKS_WALKERS};
        struct error error;
        wall.at = any_floor(game.world, &random);
        wall.at.y = built.origin.y;
        wall.size.x = (int32_t)random_between(&random, 200, 4000) * 2;
        wall.facing = random_between(&random, 0, FULL_TURN - 1);
        REQUIRE_OK(world_add_solid(game.world, &wall, &game.solids[i], &error), error);
    }
    struct level *levels[] = {bake(&game, index, 250), bake(&game, index, 350)};
    struct game thin = open_game(levels[0]);
    struct game wide = open_game(levels[1]);
    for (int i = 0; i < 200; i++) {
        struct point from = any_floor(wide.world, &random);
        struct point to = any_floor(game.world, &random);
        if (!nav_random_reachable(game.nav, to, 0, &random, &to))
            continue;
        struct nav_path path = plan(&game, from, to);
        struct nav_path least = plan(&thin, from, to);
        struct nav_path most = plan(&wide, from, to);
        REQUIRE(!path.found || (least.found && path.length_mm > least.length_mm * 19 / 20 - 100),
                "the path takes a way that is too narrow");
        REQUIRE(!most.found || (path.found && path.length_mm < most.length_mm * 21 / 20 + 100),
                "the path misses a way");
    }
    close_game(&thin);
    close_game(&wide);
    close_game(&game);
    level_destroy(levels[0]);
    level_destroy(levels[1]);
    level_destroy(level);
}

TEST(memory_stays_flat_under_endless_edits) {
    struct built built = {0};
    build_house(&built, 1);
    struct level *level = built_level(&built);
    struct game game = open_game(level);
    size_t bytes[4];
    for (size_t lap = 0; lap < COUNT_OF(bytes); lap++) {
        struct random random = {1, 0};
        for (int i = 0; i < 60; i++) {
            (i % 4 ? toggle_solid : toggle_door)(&game, &random);
            struct point from = any_floor(game.world, &random);
            plan(&game, from, any_floor(game.world, &random));
        }
        for (size_t i = 0; i < MOST_SOLIDS; i++)
            if (game.solids[i])
                world_remove_solid(game.world, game.solids[i]);
        memset(game.solids, 0, sizeof game.solids);
        bytes[lap] = game.world->navmesh->pool.live_bytes;
    }
    /* Every second lap leaves the doors as they were. */
    ck_assert_uint_le(bytes[3], bytes[1] + bytes[1] / 100);
    close_game(&game);
    level_destroy(level);
}

static int count_tiles(const struct navmesh *navmesh, const struct navmesh *level) {
    int count = 0;
    for (uint32_t i = 1; i < navmesh->tile_count; i++)
        count +=
            navmesh->tiles[i].polygons && navmesh->tiles[i].polygons != level->tiles[i].polygons;
    return count;
}

TEST(only_the_tiles_that_a_query_needs_are_built) {
    struct built built = {0};
    built_rooms(&built, 12, 12, 12800, true);
    struct level *level = built_level(&built);
    struct game game = open_game(level);
    struct solid crate = {.at = {64000 + 6000, 0, 64000 + 6000}, .size = {1000, 1000, 1000}};
    struct error error;
    crate.blocks = BLOCKS_WALKERS;
    REQUIRE_OK(world_add_solid(game.world, &crate, &game.solids[0], &error), error);
    ck_assert(world_on_floor(game.world, crate.at));
    ck_assert_ptr_eq(world_navmesh(game.world), level_navmesh(level));
    ck_assert_uint_eq(game.world->navmesh->sizes.count, 0);
    struct point from = {68000, 0, 70000};
    struct point to = {72000, 0, 70000};
    ck_assert_uint_gt(plan(&game, from, to).points.count, 2);
    ck_assert_int_eq(count_tiles(world_carved_navmesh(game.world, 300), level_navmesh(level)), 1);
    nav_set_radius(game.nav, 400);
    ck_assert(plan(&game, from, to).found);
    ck_assert_int_le(count_tiles(world_carved_navmesh(game.world, 400), level_navmesh(level)), 5);
    close_game(&game);
    level_destroy(level);
}
