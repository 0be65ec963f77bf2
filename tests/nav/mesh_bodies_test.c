/* Paths on meshes among solids, for walkers of many radii. */
#include "site.h"
#include "support/test.h"
#include "world/solid.h"

/* A box of the builder's frame, as a solid that blocks walkers. */
static const struct solid *put(struct site *site, struct point least, struct point greatest) {
    struct solid solid = {
        .at = at(site, (least.x + greatest.x) / 2, least.y, (least.z + greatest.z) / 2),
        .size = {greatest.x - least.x, greatest.y - least.y, greatest.z - least.z},
        .facing = site->built.facing,
        .blocks = BLOCKS_WALKERS};
    const struct solid *added = NULL;
    struct error error;
    REQUIRE_OK(world_add_solid(site->world, &solid, &added, &error), error);
    return added;
}

#define P(x, y, z) ((struct point){x, y, z})

/* Its ends are in the builder's frame. It requires that no leg passes through a wall. */
static struct nav_path walk(struct site *site, struct point from, struct point to) {
    struct nav_path path;
    struct error error;
    REQUIRE_OK(nav_plan(site->nav, at(site, from.x, from.y, from.z), at(site, to.x, to.y, to.z),
                        &path, &error),
               error);
    for (size_t i = 1; i < path.points.count; i++) {
        struct point a = path.points.items[i - 1];
        struct point b = path.points.items[i];
        REQUIRE(
            rays_clear(site->world, P(a.x, a.y + 1000, a.z), P(b.x, b.y + 1000, b.z), RAY_WALLS),
            "leg %zu passes through a wall", i);
    }
    return path;
}

static int64_t clearance_mm(struct nav_path path, const struct solid *solid) {
    int64_t least = INT64_MAX;
    for (size_t i = 1; i < path.points.count; i++)
        least =
            fixed_min(least, solid_segment_distance_mm(solid, point2_of(path.points.items[i - 1]),
                                                       point2_of(path.points.items[i])));
    return least;
}

static struct site room_at(int index, int32_t width_mm, int32_t depth_mm) {
    struct site site = site_at(index);
    built_room(&site.built, P(0, 0, 0), width_mm, depth_mm);
    open_site(&site);
    return site;
}

TEST_EACH(a_path_goes_round_a_solid_until_it_is_removed, 6) {
    struct site site = room_at(index, 40000, 10000);
    const struct solid *sofa = put(&site, P(24000, 0, 4000), P(27000, 100, 6000));
    struct nav_path path = walk(&site, P(20000, 0, 5000), P(31000, 0, 5000));
    /* Two tangents of 4112 mm, two arcs of 95 mm, and the side. The margin adds up to 60 mm. */
    ck_assert_int_ge(path.length_mm, 11410);
    ck_assert_int_le(path.length_mm, 11480);
    ck_assert_int_ge(clearance_mm(path, sofa), 300);
    struct point middle = at(&site, 25500, 0, 5000);
    REQUIRE(world_on_floor(site.world, middle) &&
                world_can_walk(site.world, at(&site, 20000, 0, 5000), middle),
            "the floor under a solid is still floor");
    world_remove_solid(site.world, sofa);
    ck_assert_uint_eq(walk(&site, P(20000, 0, 5000), P(31000, 0, 5000)).points.count, 2);
    close_site(&site);
}

TEST_EACH(a_solid_blocks_only_walkers_who_are_level_with_it, 4) {
    struct site site = site_at(index);
    built_tower(&site.built, 2);
    open_site(&site);
    put(&site, P(5500, 3000, 2000), P(6500, 3900, 6000));
    put(&site, P(2000, 1800, 2000), P(2500, 2500, 6000));
    ck_assert_uint_eq(walk(&site, P(1000, 0, 4000), P(11000, 0, 4000)).points.count, 2);
    ck_assert(walk(&site, P(1000, 0, 4000), P(11000, 3000, 4000)).found);
    ck_assert(!walk(&site, P(11000, 3000, 4000), P(1000, 3000, 4000)).found);
    /* A gate on the ninth tread, which is 1687 mm high. */
    put(&site, P(5550, 1687, 0), P(5750, 2500, 2000));
    ck_assert(!walk(&site, P(1000, 0, 4000), P(11000, 3000, 4000)).found);
    ck_assert(walk(&site, P(1000, 0, 4000), P(4500, 937, 1000)).found);
    close_site(&site);
}

TEST_EACH(a_wall_across_a_slope_blocks_only_where_it_sticks_out, 4) {
    struct site site = site_at(index);
    built_ramp(&site.built, P(0, 0, 0), P(20000, 5000, 10000));
    open_site(&site);
    /* The ramp rises above its top at x = 8 m. */
    put(&site, P(-1000, 0, 4900), P(21000, 2000, 5100));
    struct nav_path path = walk(&site, P(2000, 500, 2000), P(2000, 500, 8000));
    int32_t furthest_mm = 0;
    for (size_t i = 0; i < path.points.count; i++)
        furthest_mm = (int32_t)fixed_max(furthest_mm, in_plan(&site, path.points.items[i]).x);
    ck_assert_int_ge(furthest_mm, 7950);
    ck_assert_int_le(furthest_mm, 8100);
    close_site(&site);
}

static const int32_t radii_mm[] = {50, 170, 300, 455, 1000, 2000};

TEST_EACH(a_gap_between_solids_must_be_as_wide_as_the_walker, 18) {
    int32_t radius_mm = radii_mm[(size_t)index % COUNT_OF(radii_mm)];
    struct site site = room_at(index, 20000, 12000);
    nav_set_radius(site.nav, radius_mm);
    const struct solid *left = put(&site, P(9000, 0, 0), P(11000, 1000, 4000));
    const int32_t gaps_mm[] = {0, 2 * radius_mm - 10, 2 * radius_mm + 100};
    for (size_t i = 0; i < COUNT_OF(gaps_mm); i++) {
        const struct solid *right =
            put(&site, P(9000, 0, 4000 + gaps_mm[i]), P(11000, 1000, 12000));
        struct nav_path path = walk(&site, P(3000, 0, 9000), P(17000, 0, 3000));
        REQUIRE(path.found == (i == 2), "a gap of %d mm", gaps_mm[i]);
        ck_assert_int_ge(fixed_min(clearance_mm(path, left), clearance_mm(path, right)), radius_mm);
        ck_assert(i == 2 || !walk(&site, P(9000 - radius_mm / 5, 0, 4000 + gaps_mm[i] / 2),
                                  P(11000 + radius_mm / 5, 0, 4000 + gaps_mm[i] / 2))
                                 .found);
        world_remove_solid(site.world, right);
    }
    close_site(&site);
}

TEST_EACH(each_walker_takes_the_nearest_opening_that_it_fits, 5) {
    struct site site = site_at(index);
    built_room(&site.built, P(0, 0, 0), 12000, 20000);
    /* Openings of 0.4 m, 0.8 m and 1.6 m. */
    static const int32_t walls[][2] = {{0, 2000}, {2400, 7000}, {7800, 13000}, {14600, 20000}};
    for (size_t i = 0; i < COUNT_OF(walls); i++)
        built_box(&site.built, P(5900, 0, walls[i][0]), P(6100, 3000, walls[i][1]));
    open_site(&site);
    static const int32_t cases[][2] = {{150, 2200}, {300, 7328}, {750, 13778}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        nav_set_radius(site.nav, cases[i][0]);
        struct nav_path path = walk(&site, P(2000, 0, 2200), P(10000, 0, 2200));
        int32_t furthest_mm = 0;
        for (size_t j = 0; j < path.points.count; j++)
            furthest_mm = (int32_t)fixed_max(furthest_mm, in_plan(&site, path.points.items[j]).z);
        REQUIRE(fixed_abs(furthest_mm - cases[i][1]) < 60, "radius %d goes as far as %d",
                cases[i][0], furthest_mm);
    }
    nav_set_radius(site.nav, 810);
    ck_assert(!walk(&site, P(2000, 0, 2200), P(10000, 0, 2200)).found);
    close_site(&site);
}

TEST_EACH(a_wide_walker_can_leave_a_closet_but_not_enter_it, 4) {
    struct site site = site_at(index);
    built_room(&site.built, P(0, 0, 0), 10000, 1500);
    built_wall(&site.built, P(1000, 0, 0), P(1000, 0, 1500), 750);
    open_site(&site);
    nav_set_radius(site.nav, 640);
    ck_assert(!walk(&site, P(8000, 0, 750), P(500, 0, 750)).found);
    ck_assert(walk(&site, P(8000, 0, 750), P(1100, 0, 750)).found);
    ck_assert(walk(&site, P(500, 0, 750), P(8000, 0, 750)).found);
    close_site(&site);
}

TEST_EACH(a_thin_walker_crosses_the_same_cracks_and_keeps_off_drops, 4) {
    struct site site = site_at(index);
    built_box(&site.built, P(0, -200, 0), P(5000, 0, 8000));
    built_box(&site.built, P(5250, -200, 6000), P(9000, 0, 8000));
    open_site(&site);
    nav_set_radius(site.nav, 50);
    ck_assert(walk(&site, P(1000, 0, 1000), P(8000, 0, 7000)).found);
    struct point near;
    ck_assert(nav_nearest_reachable(site.nav, at(&site, 1000, 0, 1000), at(&site, 6000, 0, 3000),
                                    2000, &near));
    ck_assert_int_le(in_plan(&site, near).x, 4950);
    close_site(&site);
}

TEST_EACH(a_walker_leaves_a_solid_by_the_nearest_side_that_leads_to_its_goal, 5) {
    struct site site = room_at(index, 12000, 6000);
    put(&site, P(5000, 0, 0), P(7000, 500, 6000));
    struct nav_path path = walk(&site, P(5200, 0, 3000), P(11000, 0, 3000));
    ck_assert_int_le(fixed_abs(path.length_mm - 5800), 10);
    path = walk(&site, P(5200, 0, 3000), P(1000, 0, 3000));
    ck_assert_int_le(fixed_abs(path.length_mm - 4200), 10);
    ck_assert(!walk(&site, P(1000, 0, 3000), P(5200, 0, 3000)).found);
    ck_assert(!walk(&site, P(4990, 0, 3000), P(11000, 0, 3000)).found);
    ck_assert_uint_eq(walk(&site, P(1000, 0, 3000), P(4997, 0, 3000)).points.count, 2);
    put(&site, P(7000, 0, 0), P(7020, 500, 6000));
    ck_assert(!walk(&site, P(6900, 0, 3000), P(11000, 0, 3000)).found);
    close_site(&site);
}

TEST_EACH(a_walker_leaves_a_bed_in_an_alcove_by_its_foot, 5) {
    struct site site = site_at(index);
    built_room(&site.built, P(0, 0, 0), 10000, 8000);
    built_wall(&site.built, P(0, 0, 1300), P(2600, 0, 1300), 0);
    open_site(&site);
    put(&site, P(50, 0, 50), P(2250, 500, 1250));
    struct nav_path path = walk(&site, P(300, 0, 1100), P(300, 0, 2000));
    ck_assert_int_gt(path.length_mm, 4600);
    ck_assert_int_lt(path.length_mm, 6500);
    close_site(&site);
}

TEST_EACH(reachable_points_keep_the_radius_from_solids, 4) {
    struct site site = room_at(index, index % 2 ? 60000 : 12000, 10000);
    int32_t wall_mm = index % 2 ? 51000 : 9000;
    const struct solid *wall = put(&site, P(wall_mm, 0, 0), P(wall_mm + 500, 1000, 10000));
    nav_set_radius(site.nav, 450);
    struct point from = at(&site, 1000, 0, 5000);
    struct point point;
    ck_assert(
        !nav_nearest_reachable(site.nav, from, at(&site, wall_mm + 2000, 0, 4000), 2400, &point));
    ck_assert(
        nav_nearest_reachable(site.nav, from, at(&site, wall_mm + 2000, 0, 4000), 2600, &point));
    ck_assert_int_le(point_distance(in_plan(&site, point), P(wall_mm - 480, 0, 4000)), 40);
    struct random random = {1, 0};
    int halves[2] = {0};
    for (int i = 0; i < 1000; i++) {
        ck_assert(nav_random_reachable(site.nav, from, 0, &random, &point));
        ck_assert_int_ge(solid_distance_mm(wall, point2_of(point)), 450);
        ck_assert_int_lt(in_plan(&site, point).x, wall_mm);
        halves[in_plan(&site, point).x > wall_mm / 2]++;
        ck_assert(nav_random_reachable(site.nav, from, 3000, &random, &point));
        ck_assert_int_le(point_distance(point, from), 3000);
    }
    ck_assert_int_lt(fixed_abs(halves[0] - halves[1]), 130); /* four standard deviations */
    close_site(&site);
}
