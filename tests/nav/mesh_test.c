/* Walking on meshes, against the plans that they were built from. */
#include "base/fixed.h"
#include "site.h"
#include "support/test.h"
#include "world/built.h"
#include "world/world.h"

#include <math.h>

enum { SIDE_MM = 4000, TURNS = 24 };

/* Calls `check` for a point of the plan every 5 cm. */
static void follow(const struct site *site, struct nav_path path, void (*check)(struct point)) {
    REQUIRE(path.found, "there is no path");
    for (size_t i = 1; i < path.points.count; i++) {
        struct point a = path.points.items[i - 1];
        struct point b = path.points.items[i];
        for (int64_t gone = 0, whole = point_distance(a, b); gone < whole; gone += 50) {
            struct point here = point_between(a, b, gone, whole);
            REQUIRE(world_on_floor(site->world, here), "leg %zu leaves the floor", i);
            check(in_plan(site, here));
        }
    }
}

static void check_clear_of_walls(struct point point) {
    for (int i = 0; i < 2; i++) {
        int32_t across = (i ? point.x : point.z) % SIDE_MM;
        int32_t along = (i ? point.z : point.x) % SIDE_MM;
        int64_t from_wall = fixed_min(across, SIDE_MM - across) - BUILT_WALL_MM / 2;
        int64_t from_jamb = BUILT_DOOR_WIDTH_MM / 2 - fixed_abs(along - SIDE_MM / 2);
        REQUIRE(hypot(fmax(0, (double)from_wall), fmax(0, (double)from_jamb)) > 298,
                "%d, %d is in or at a wall", point.x, point.z);
    }
}

TEST_EACH(every_doorway_passes_a_walker_at_any_rotation, TURNS) {
    struct site site = site_at(index);
    built_rooms(&site.built, 4, 4, SIDE_MM, true);
    open_site(&site);
    for (int64_t i = 0; i < 24; i++) {
        int64_t a = i % 3 * SIDE_MM + 2000;
        int64_t b = i / 3 % 4 * SIDE_MM + 2000;
        struct point from = i < 12 ? at(&site, a, 0, b) : at(&site, b, 0, a);
        struct point to = i < 12 ? at(&site, a + SIDE_MM, 0, b) : at(&site, b, 0, a + SIDE_MM);
        struct nav_path path = plan(&site, from, to);
        REQUIRE(path.points.count == 2, "doorway %d takes %zu points", (int)i, path.points.count);
    }
    struct random random = {1, 0};
    for (int i = 0; i < 40; i++) {
        struct point from;
        struct point to;
        REQUIRE(level_random_floor(site.level, &random, &from), "no floor");
        REQUIRE(nav_random_reachable(site.nav, from, i % 2 ? 0 : 3000, &random, &to), "no goal");
        REQUIRE(i % 2 || point_distance(from, to) <= 3000, "the goal is too far");
        struct nav_path path = plan(&site, from, to);
        follow(&site, path, check_clear_of_walls);
        REQUIRE(point_equal(path.points.items[0], from) &&
                    point_equal(path.points.items[path.points.count - 1], to),
                "the ends have moved");
    }
    close_site(&site);
}

TEST_EACH(no_wall_passes_a_walker_even_from_beside_it, TURNS) {
    struct site site = site_at(index);
    built_rooms(&site.built, 2, 1, SIDE_MM, false);
    open_site(&site);
    for (int64_t z = 100; z <= 3900; z += 190) {
        struct point near = at(&site, 3900, 0, z);
        struct point far = at(&site, 4100, 0, z);
        REQUIRE(plan(&site, near, at(&site, 2000, 0, 2000)).found, "%d is cut off", (int)z);
        REQUIRE(plan(&site, at(&site, 6000, 0, 2000), far).found, "%d is cut off", (int)z);
        REQUIRE(!plan(&site, near, far).found && !world_can_walk(site.world, near, far), "a leak");
        REQUIRE(!world_on_floor(site.world, at(&site, 4000, 0, z)), "the wall is floor");
        REQUIRE(in_plan(&site, world_walk_towards(site.world, near, far)).x < 3950, "a leak");
    }
    struct point stop =
        world_walk_towards(site.world, at(&site, 1000, 0, 2000), at(&site, 7000, 0, 2000));
    ck_assert_int_le(fixed_abs(in_plan(&site, stop).x - 3620), 150);
    REQUIRE(nav_nearest_reachable(site.nav, stop, at(&site, 5000, 0, 1000), 2000, &stop), "none");
    ck_assert_int_le(point_distance(stop, at(&site, 3650, 0, 1000)), 400);
    REQUIRE(!nav_nearest_reachable(site.nav, stop, at(&site, 5000, 0, 1000), 1000, &stop), "far");
    close_site(&site);
}

TEST_EACH(a_gap_narrower_than_the_walker_is_a_wall, TURNS) {
    struct site site = site_at(index);
    built_rooms(&site.built, 2, 1, SIDE_MM, true);
    built_box(&site.built, (struct point){3950, 0, 1500}, (struct point){4050, 2100, 1950});
    open_site(&site);
    ck_assert(!plan(&site, at(&site, 2000, 0, 2200), at(&site, 6000, 0, 2200)).found);
    close_site(&site);
}

/* The shortest way for a point past the end of a wall is known, and so is that for a circle. */
TEST_EACH(a_way_round_a_wall_is_taut, TURNS) {
    struct site site = site_at(index);
    built_box(&site.built, (struct point){-30000, -200, -30000}, (struct point){30000, 0, 30000});
    built_box(&site.built, (struct point){-50, 0, -30000}, (struct point){50, 3000, 0});
    open_site(&site);
    struct random random = {2, 0};
    for (int i = 0; i < 30; i++) {
        int64_t ends[4];
        for (size_t j = 0; j < COUNT_OF(ends); j++)
            ends[j] = random_between(&random, 1000, 29000);
        struct point from = at(&site, -ends[0], 0, -ends[1]);
        struct point to = at(&site, ends[2], 0, -ends[3]);
        int64_t least =
            point_distance(from, site.built.origin) + point_distance(site.built.origin, to);
        int64_t length = plan(&site, from, to).length_mm;
        REQUIRE(length > least && length < least * 102 / 100 + 1300, "%d, not %d", (int)length,
                (int)least);
        ck_assert_uint_eq(plan(&site, from, at(&site, -ends[2], 0, ends[3])).points.count, 2);
    }
    close_site(&site);
}

static void check_on_tower(struct point point) {
    bool on_stairs = point.z < 2000 && point.x > 3000 && point.x < 8000;
    int32_t rise = on_stairs ? ((point.x - 3000) * 16 / 5000 + 1) * BUILT_STOREY_MM / 16 : 0;
    int32_t off = (point.y - rise + 2 * BUILT_STOREY_MM + 1500) % BUILT_STOREY_MM - 1500;
    bool at_edge = point.z > 1850 && point.z < 2150; /* where the lowest steps can be mounted */
    REQUIRE(fixed_abs(off) <= (at_edge ? 600 : 350), "%d, %d, %d is %d mm off the floor", point.x,
            point.y, point.z, off);
}

TEST_EACH(a_path_up_a_tall_building_is_whole, 6) {
    int32_t storeys = index ? 6 : 120;
    struct site site = site_at(index);
    built_tower(&site.built, storeys);
    open_site(&site);
    struct point top = at(&site, 10000, (int64_t)(storeys - 1) * BUILT_STOREY_MM, 4000);
    struct nav_path path =
        plan(&site, at(&site, 1000, 100, 4000), (struct point){top.x, top.y - 150, top.z});
    follow(&site, path, check_on_tower);
    ck_assert(point_equal(path.points.items[path.points.count - 1], top));
    ck_assert_int_lt(path.length_mm, INT64_C(14000) * storeys);
    ck_assert(
        !plan(&site, top, at(&site, 10000, storeys * BUILT_STOREY_MM + BUILT_SLAB_MM, 4000)).found);
    ck_assert_int_eq(level_floor_at(site.level, top.x, top.z).y, site.built.origin.y);
    ck_assert_int_eq(world_floor_below(site.world, at(&site, 10000, 4600, 4000)).y,
                     site.built.origin.y + 3000);
    close_site(&site);
}

static const struct {
    int32_t run_mm, rise_mm, headroom_mm;
    struct walker_size walker;
    bool passes;
} climbs[] = {
    {0, 400, 3000, {0}, true},
    {0, 420, 3000, {0}, false},
    {3000, 3000, 3000, {0}, true},
    {3000, 3200, 3000, {0}, false},
    {2000, 3200, 3000, {300, 1800, 400, 60000}, true},
    {6000, 3000, 3000, {300, 1800, 0, 45000}, true},
    {0, 0, 1800, {0}, true},
    {0, 0, 1790, {0}, false},
    {0, 0, 1000, {100, 900, 200, 45000}, true},
    {6000, 1000, 4000, {900, 3000, 400, 45000}, true},
    {6000, 1000, 4000, {2000, 3000, 400, 45000}, false},
};

/* A strip 2.4 m wide, with a slope or a step and then a beam overhead. */
TEST_EACH(a_walker_climbs_and_ducks_by_its_size, 3 * COUNT_OF(climbs)) {
    size_t row = (size_t)index / 3;
    int32_t run = climbs[row].run_mm;
    int32_t rise = climbs[row].rise_mm;
    struct site site = site_at(index);
    site.built.walker = climbs[row].walker;
    built_box(&site.built, (struct point){-5000, -200, 0}, (struct point){0, 0, 2400});
    built_ramp(&site.built, (struct point){0}, (struct point){run, rise, 2400});
    built_box(&site.built, (struct point){run, rise - 200, 0}, (struct point){15000, rise, 2400});
    built_box(&site.built, (struct point){9000, rise + climbs[row].headroom_mm, 0},
              (struct point){9100, 9000, 2400});
    open_site(&site);
    struct point from = at(&site, -3000, 0, 1200);
    struct point to = at(&site, 13000, rise, 1200);
    ck_assert_int_eq(plan(&site, from, to).found, climbs[row].passes);
    ck_assert_int_eq(
        point_equal(world_walk_towards(site.world, from, at(&site, 13000, 0, 1200)), to),
        climbs[row].passes);
    close_site(&site);
}

TEST_EACH(a_bridge_is_walked_over_and_under, 6) {
    struct site site = site_at(index);
    built_box(&site.built, (struct point){-2000, -200, -5000}, (struct point){16000, 0, 5000});
    built_ramp(&site.built, (struct point){0, 0, -1000}, (struct point){6000, 3000, 1000});
    built_box(&site.built, (struct point){6000, 2800, -1000}, (struct point){14000, 3000, 1000});
    open_site(&site);
    ck_assert_uint_eq(
        plan(&site, at(&site, 10000, 0, -4000), at(&site, 10000, 0, 4000)).points.count, 2);
    struct nav_path up = plan(&site, at(&site, 10000, 0, 0), at(&site, 10000, 3000, 0));
    ck_assert_int_gt(up.length_mm, 19000);
    ck_assert_int_lt(up.length_mm, 23000);
    ck_assert(!world_can_walk(site.world, at(&site, 10000, 0, 0), at(&site, 11000, 3000, 0)));
    close_site(&site);
}

TEST_EACH(locks_and_demolitions_count_at_once, TURNS) {
    struct site site = site_at(index);
    struct error error;
    built_rooms(&site.built, 2, 2, SIDE_MM, true);
    built_door(&site.built, (struct point){4000, 0, 2000}, 90000);
    built_door(&site.built, (struct point){2000, 0, 4000}, 0);
    open_site(&site);
    struct point from = at(&site, 2000, 0, 2000);
    struct point to = at(&site, 6000, 0, 2000);
    world_set_door(site.world, 1, (struct door){.locked = true});
    int64_t round = plan(&site, from, to).length_mm;
    ck_assert_int_gt(round, 8000);
    ck_assert(!world_can_walk(site.world, at(&site, 3900, 0, 2000), at(&site, 4100, 0, 2000)));
    ck_assert(plan(&site, at(&site, 3980, 0, 2000), from).found);
    world_set_door(site.world, 2, (struct door){.locked = true});
    ck_assert(!plan(&site, from, to).found);
    world_set_door(site.world, 2, (struct door){0});
    ck_assert_int_eq(plan(&site, from, to).length_mm, round);
    world_set_door(site.world, 2, (struct door){.locked = true});
    REQUIRE_OK(
        world_demolish(site.world, (struct demolition){at(&site, 4000, 1000, 700), 500}, &error),
        error);
    ck_assert(!plan(&site, from, to).found);
    REQUIRE_OK(
        world_demolish(site.world, (struct demolition){at(&site, 4000, 1000, 800), 1100}, &error),
        error);
    struct nav_path breach = plan(&site, from, to);
    ck_assert(breach.found);
    ck_assert_int_lt(breach.length_mm, 5200);
    world_set_door(site.world, 1, (struct door){0});
    ck_assert_uint_eq(plan(&site, from, to).points.count, 2);
    close_site(&site);
}

TEST_EACH(a_locked_door_can_be_left_but_is_no_goal, TURNS) {
    struct site site = site_at(index);
    built_rooms(&site.built, 2, 1, SIDE_MM, true);
    built_door(&site.built, (struct point){4000, 0, 2000}, 90000);
    open_site(&site);
    struct point rooms[] = {at(&site, 2000, 0, 2000), at(&site, 6000, 0, 2000)};
    for (int64_t x = 3960; x <= 4040; x += 20) {
        struct point door = at(&site, x, 0, 2000);
        world_set_door(site.world, 1, (struct door){.locked = true});
        for (size_t i = 0; i < COUNT_OF(rooms); i++) {
            struct point near;
            ck_assert(!plan(&site, rooms[i], door).found);
            ck_assert(!world_can_walk(site.world, rooms[i], door));
            ck_assert(nav_nearest_reachable(site.nav, rooms[i], door, 1000, &near));
            ck_assert(plan(&site, rooms[i], near).found);
        }
        ck_assert(plan(&site, door, rooms[0]).found != plan(&site, door, rooms[1]).found);
        world_set_door(site.world, 1, (struct door){0});
        ck_assert(plan(&site, rooms[0], door).found);
    }
    close_site(&site);
}

/* It shuts off a strip along a wall that is too narrow to have any patch of its own. */
TEST_EACH(a_rail_at_the_waist_is_not_walked_through, TURNS) {
    struct site site = site_at(index);
    built_rooms(&site.built, 1, 1, SIDE_MM, false);
    built_box(&site.built, (struct point){200, 900, 0}, (struct point){240, 1000, SIDE_MM});
    open_site(&site);
    struct point from = at(&site, 2000, 0, 2000);
    ck_assert(plan(&site, from, at(&site, 300, 0, 2000)).found);
    ck_assert(!plan(&site, from, at(&site, 150, 0, 2000)).found);
    ck_assert(!world_can_walk(site.world, from, at(&site, 150, 0, 2000)));
    close_site(&site);
}
