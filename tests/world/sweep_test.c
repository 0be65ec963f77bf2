/* Sweeping a body: against distances worked out by hand, and by brute force. */
#include "support/test.h"
#include "world/built.h"
#include "world/drawn.h"
#include "world/sweep.h"

enum { RADIUS_MM = 300, SOLID_COUNT = 4 };

static const struct solid *add_box(struct world *world, struct point at, struct point size,
                                   int64_t facing) {
    const struct solid *added = NULL;
    struct error error;
    struct solid box = {.at = at, .size = size, .facing = facing, .blocks = BLOCKS_WALKERS};
    REQUIRE_OK(world_add_solid(world, &box, &added, &error), error);
    return added;
}

static struct point swept(const struct world *world, struct point from, struct point to) {
    return world_sweep(world, &(struct sweep){.from = from, .to = to, .radius_mm = RADIUS_MM});
}

static void require_at(struct point at, int32_t x, int32_t z) {
    REQUIRE(at.x == x && at.z == z, "at %d, %d and not %d, %d", at.x, at.z, x, z);
}

static struct drawn open_ground(void) {
    struct drawn site = {0};
    struct error error;
    REQUIRE_OK(level_open_ground(&site.level, &error), error);
    REQUIRE_OK(world_create(site.level, &site.world, &error), error);
    return site;
}

static struct drawn site_of(struct built *built) {
    struct drawn site = {.level = built_level(built)};
    struct error error;
    REQUIRE_OK(world_create(site.level, &site.world, &error), error);
    return site;
}

static bool is_low(void *context, const struct solid *solid) {
    (void)context;
    return solid->size.y <= 500;
}

TEST(a_body_stops_its_radius_from_a_side_or_a_corner) {
    struct drawn site = open_ground();
    add_box(site.world, (struct point){0}, (struct point){2000, 500, 2000}, 0);
    struct point far = {POINT_LIMIT_MM, 0, 0};
    require_at(swept(site.world, far, (struct point){-POINT_LIMIT_MM, 0, 0}), 1300, 0);
    /* 180, 240 and 300 make a right triangle. */
    require_at(swept(site.world, (struct point){5000, 0, 1180}, (struct point){0, 0, 1180}), 1240,
               1180);
    require_at(swept(site.world, (struct point){5000, 0, 1300}, (struct point){-5000, 0, 1300}),
               -5000, 1300);
    require_at(swept(site.world, (struct point){900, 0, 0}, (struct point){-5000, 0, 0}), -5000, 0);
    require_at(world_sweep(site.world, &(struct sweep){.from = far, .passes = is_low}), 0, 0);
    add_box(site.world, (struct point){3000, 1800, 0}, (struct point){500, 500, 500}, 0);
    require_at(swept(site.world, far, (struct point){0}), 1300, 0);
    drawn_release(&site);
}

TEST(nobody_slips_between_things_that_touch) {
    struct drawn site = drawn_from_text("..#.\n..#.\n.#..\n", 1000);
    struct sweep sweep = {.from = {2000, 0, 1000}, .to = {3500, 0, 1000}};
    require_at(world_sweep(site.world, &sweep), 2000, 1000);
    sweep = (struct sweep){.from = {1500, 0, 1500}, .to = {2500, 0, 2500}};
    require_at(world_sweep(site.world, &sweep), 1996, 1996);
    drawn_release(&site);
    site = open_ground();
    add_box(site.world, (struct point){500, 0, 500}, (struct point){1000, 500, 1000}, 0);
    add_box(site.world, (struct point){500, 0, -500}, (struct point){1000, 500, 1000}, 0);
    require_at(world_sweep(site.world, &(struct sweep){.to = {2000, 0, 0}}), 0, 0);
    sweep = (struct sweep){.from = {-1000, 0, 0}, .to = {2000, 0, 0}};
    require_at(world_sweep(site.world, &sweep), -4, 0);
    drawn_release(&site);
}

TEST(a_body_that_is_too_near_goes_along_a_wall_but_no_nearer) {
    struct drawn site = drawn_from_text("#...\n#...\n#...\n#...\n", 1000);
    struct point from = {1100, 0, 500};
    require_at(swept(site.world, from, (struct point){1100, 0, 9000}), 1100, 3700);
    require_at(swept(site.world, from, (struct point){1090, 0, 3000}), 1100, 500);
    require_at(swept(site.world, from, (struct point){9000, 0, 500}), 3700, 500);
    require_at(swept(site.world, (struct point){500, 0, 500}, from), 500, 500);
    drawn_release(&site);
}

TEST(small_rounded_steps_along_a_slanting_side_never_stick) {
    for (int64_t facing = 1000; facing < FULL_TURN; facing += 7300) {
        struct drawn site = open_ground();
        const struct solid *box =
            add_box(site.world, (struct point){0}, (struct point){1000, 500, 40000}, facing);
        struct point at = point_offset(box->at, facing, (struct point){800, 0, -15000});
        for (int i = 0; i < 500; i++) {
            struct point to = point_offset(at, facing, (struct point){0, 0, 37});
            at = swept(site.world, at, to);
            REQUIRE(point_distance(at, to) <= 1 && solid_distance_mm(box, point2_of(at)) >= 296,
                    "step %d at a facing of %d", i, (int)facing);
        }
        drawn_release(&site);
    }
}

TEST(a_closed_door_stops_a_body_that_does_not_open_it) {
    struct built built = {0};
    built_room(&built, (struct point){0}, 9000, 3000);
    built_wall(&built, (struct point){4050, 0, 0}, (struct point){4050, 0, 3000}, 1500);
    built_door(&built, (struct point){4050, 0, 1500}, FULL_TURN / 4);
    struct drawn sites[] = {drawn_from_text("....#...\n....+...\n....#...\n", 1000),
                            site_of(&built)};
    for (size_t i = 0; i < COUNT_OF(sites); i++) {
        struct sweep sweep = {.from = {1000, 0, 1500}, .to = {7000, 0, 1500}, RADIUS_MM};
        require_at(world_sweep(sites[i].world, &sweep), 3700, 1500);
        sweep.opens_doors = true;
        require_at(world_sweep(sites[i].world, &sweep), 7000, 1500);
        world_set_door(sites[i].world, 1, (struct door){.locked = true});
        int32_t x = world_sweep(sites[i].world, &sweep).x;
        REQUIRE(x > 3650 && x <= 3700, "%d", x);
        drawn_release(&sites[i]);
    }
}

TEST(on_a_ramp_a_solid_stops_only_a_body_at_its_height) {
    struct built built = {0};
    built_ramp(&built, (struct point){0}, (struct point){20000, 5000, 4000});
    struct drawn site = site_of(&built);
    add_box(site.world, (struct point){10000, 0, 2000}, (struct point){1000, 1000, 1000}, 0);
    add_box(site.world, (struct point){16000, 4000, 2000}, (struct point){1000, 1000, 1000}, 0);
    struct point at =
        swept(site.world, (struct point){1000, 250, 2000}, (struct point){19000, 0, 2000});
    require_at(at, 15200, 2000);
    REQUIRE(fixed_abs(at.y - 3800) <= 1, "%d", at.y);
    /* The same rule for a body that is too near to the drop. */
    struct point from = {2000, 500, 100};
    REQUIRE(swept(site.world, from, (struct point){9000, 0, 100}).x == 9000, "along");
    require_at(swept(site.world, from, (struct point){2000, 0, 20}), 2000, 100);
    drawn_release(&site);
}

TEST(on_a_mesh_each_body_keeps_its_own_radius) {
    struct built built = {0};
    built_room(&built, (struct point){0}, 9000, 4000);
    /* A slot 0.4 m wide, from x = 5 m on. */
    built_box(&built, (struct point){5000, 0, 0}, (struct point){9000, 3000, 1800});
    built_box(&built, (struct point){5000, 0, 2200}, (struct point){9000, 3000, 4000});
    struct drawn site = site_of(&built);
    struct sweep sweep = {.from = {2000, 0, 2000}, .to = {8000, 0, 2000}, .radius_mm = 100};
    struct point in_slot = world_sweep(site.world, &sweep);
    require_at(in_slot, 8000, 2000);
    ck_assert(world_on_floor_for(site.world, in_slot, 100) &&
              !world_on_floor_for(site.world, in_slot, RADIUS_MM));
    sweep.radius_mm = 1000;
    int32_t x = world_sweep(site.world, &sweep).x;
    REQUIRE(x > 3940 && x <= 4020, "%d", x); /* 5000 - sqrt(1000^2 - 200^2), less the margin */
    drawn_release(&site);
}

static int64_t clearance_mm(const struct drawn *site, const struct solid *const *boxes,
                            struct point at) {
    int64_t least = INT64_MAX;
    int64_t size = site->cell_mm;
    for (int row = -1; row <= site->rows; row++)
        for (int column = -1; column <= site->columns; column++) {
            struct point near = point_make(fixed_clamp(at.x, column * size, (column + 1) * size), 0,
                                           fixed_clamp(at.z, row * size, (row + 1) * size));
            if (drawn_blocked(site, STOPS_WALKERS, column, row))
                least = fixed_min(least, point_distance(at, near));
        }
    for (size_t i = 0; i < SOLID_COUNT; i++)
        least = fixed_min(least, solid_distance_mm(boxes[i], point2_of(at)));
    return least;
}

/* Returns whether the body was stopped. */
static bool check_sweep(const struct drawn *site, const struct solid *const *boxes,
                        const struct sweep *sweep) {
    enum { SAMPLES = 24 };
    int64_t start_mm = clearance_mm(site, boxes, sweep->from);
    struct point end = world_sweep(site->world, sweep);
    for (int i = 1; i <= SAMPLES && start_mm >= 0; i++)
        REQUIRE(clearance_mm(site, boxes, point_between(sweep->from, end, i, SAMPLES)) >=
                    fixed_min(start_mm, sweep->radius_mm) - 4,
                "too near between %d, %d and %d, %d", sweep->from.x, sweep->from.z, end.x, end.z);
    bool stopped = point_distance(end, sweep->to) > 1;
    REQUIRE(!stopped || clearance_mm(site, boxes, end) <= sweep->radius_mm + 2,
            "stopped by nothing at %d, %d", end.x, end.z);
    return stopped;
}

TEST(a_body_keeps_its_radius_and_stops_only_where_it_touches) {
    struct random random = random_stream(1, NULL, "sweeps");
    int stopped = 0;
    for (int level = 0; level < 60; level++) {
        struct drawn site = drawn_at_random(&random, 10, "#~");
        const struct solid *boxes[SOLID_COUNT];
        for (size_t i = 0; i < SOLID_COUNT; i++) {
            struct point at = drawn_free_point(&site, STOPS_WALKERS, &random);
            struct point size = {(int32_t)random_between(&random, 10, site.cell_mm + 10), 500, 10};
            size.z += (int32_t)random_between(&random, 0, site.cell_mm);
            boxes[i] = add_box(site.world, at, size, random_between(&random, 0, FULL_TURN));
        }
        for (int i = 0; i < 50; i++) {
            struct sweep sweep = {.from = drawn_free_point(&site, STOPS_WALKERS, &random)};
            sweep.to = drawn_free_point(&site, STOPS_WALKERS, &random);
            sweep.radius_mm = (int32_t)random_between(&random, 4, site.cell_mm / 2 + 4);
            stopped += check_sweep(&site, boxes, &sweep);
        }
        drawn_release(&site);
    }
    REQUIRE(stopped > 500 && stopped < 2900, "%d", stopped);
}
