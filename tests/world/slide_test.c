/* Sliding: along walls and solids at any angle, up stairs, and never off the floor. */
#include "support/test.h"
#include "world/mesh.h"
#include "world/slide.h"
#include "world/solid.h"

#include "base/fixed.h"

enum { STAIRS = 8, RISE_MM = 200, TREAD_MM = 300, MOST_QUADS = 2 * STAIRS + 4 };

struct site {
    struct point vertices[4 * MOST_QUADS];
    struct triangle triangles[2 * MOST_QUADS];
    uint32_t quads;
    struct level *level;
    struct world *world;
};

/* From a by two edges. */
static void add_quad(struct site *site, struct point a, struct point u, struct point v) {
    uint32_t first = 4 * site->quads;
    for (int i = 0; i < 4; i++)
        site->vertices[first + (uint32_t)i] =
            (struct point){a.x + i % 2 * u.x + i / 2 * v.x, a.y + i % 2 * u.y + i / 2 * v.y,
                           a.z + i % 2 * u.z + i / 2 * v.z};
    site->triangles[first / 2] = (struct triangle){{first, first + 2, first + 1}};
    site->triangles[first / 2 + 1] = (struct triangle){{first + 1, first + 2, first + 3}};
    site->quads++;
}

/* A floor 20 m square with a wall from (10, 0) to (20, 10). At z = 20, for x from 0 to 3, stairs
 * lead up to a landing 3 m deep. */
static void build(struct site *site) {
    struct point wide = {3000, 0, 0};
    add_quad(site, (struct point){0}, (struct point){20000, 0, 0}, (struct point){0, 0, 20000});
    add_quad(site, (struct point){10000, 0, 0}, (struct point){10000, 0, 10000},
             (struct point){0, 3000, 0});
    for (int i = 0; i < STAIRS; i++) {
        struct point foot = {0, i * RISE_MM, 20000 + i * TREAD_MM};
        add_quad(site, foot, wide, (struct point){0, RISE_MM, 0});
        foot.y += RISE_MM;
        add_quad(site, foot, wide, (struct point){0, 0, i + 1 < STAIRS ? TREAD_MM : 3000});
    }
    struct mesh mesh = {.vertices = {site->vertices, (size_t)4 * site->quads},
                        .triangles = site->triangles,
                        .triangle_count = (size_t)2 * site->quads,
                        .walker = WALKER_DEFAULT_SIZE};
    struct error error;
    REQUIRE_OK(level_make_mesh(&mesh, &site->level, &error), error);
    REQUIRE_OK(world_create(site->level, &site->world, &error), error);
}

static void demolish(struct site *site) {
    world_destroy(site->world);
    level_destroy(site->level);
}

static void require_on_floor(const struct site *site, struct point at) {
    int64_t stair = fixed_clamp(fixed_div_ceil(at.z - 20000, TREAD_MM), 0, STAIRS);
    REQUIRE(world_on_floor(site->world, at) && at.x >= 0 && at.z >= 0 && at.x - at.z < 10000 &&
                at.x <= (stair ? 3000 : 20000) && fixed_abs(at.y - stair * RISE_MM) <= RISE_MM,
            "off the floor at %d, %d, %d", at.x, at.y, at.z);
}

/* Where it is after so long, or sooner if it comes to rest. */
static struct point push(const struct site *site, struct point at, struct point velocity,
                         int64_t left_us) {
    for (int slides = 0; left_us > 0; slides++) {
        REQUIRE(slides < 300, "it dithers at %d, %d", at.x, at.z);
        struct slide slide = slide_from(site->world, at, velocity, 300);
        if (!slide.speed)
            break;
        struct point points[64];
        ck_assert_uint_le(slide_point_limit(at, slide.to), COUNT_OF(points));
        size_t count = slide_drape(site->world, at, slide.to, points);
        for (size_t i = 1; i < count && left_us > 0; i++) {
            int64_t leg_us = fixed_scale(point_distance(at, points[i]), SECOND_US, slide.speed);
            at = point_between(at, points[i], fixed_min(left_us, leg_us), leg_us);
            left_us -= leg_us;
            require_on_floor(site, at);
        }
    }
    return at;
}

TEST(a_walker_slides_along_a_slanting_wall_at_the_speed_that_is_left) {
    struct site site = {0};
    build(&site);
    /* About 1.4 s to the wall; after that, each second is 0.5 m along each axis. */
    struct point at =
        push(&site, (struct point){10000, 0, 2000}, (struct point){1000, 0, 0}, 10 * SECOND_US);
    REQUIRE(fixed_abs(at.x - 15700) < 600 && fixed_abs(at.z - 6300) < 600, "%d, %d", at.x, at.z);
    demolish(&site);
}

TEST(a_walker_keeps_one_heading_along_a_slanting_wall) {
    struct site site = {0};
    build(&site);
    for (int32_t lean = -1500; lean <= 2700; lean += 300) {
        struct point at = {10500, 0, 1500};
        int slides = 0;
        for (bool sliding = false; at.z < 8000; slides++) {
            struct slide slide = slide_from(site.world, at, (struct point){3000, 0, lean}, 300);
            int64_t off = fixed_abs(point_heading(at, slide.to, 0) - FULL_TURN / 8);
            REQUIRE(slide.speed && slides < 20 && (!sliding || off < 4000),
                    "slide %d is %d off, with a lean of %d", slides, (int)off, lean);
            sliding |= off < 2000;
            at = slide.to;
        }
    }
    demolish(&site);
}

TEST(a_walker_climbs_stairs_and_stops_at_the_drop) {
    struct site site = {0};
    build(&site);
    struct point at =
        push(&site, (struct point){1500, 0, 18000}, (struct point){0, 0, 2000}, 20 * SECOND_US);
    ck_assert_int_eq(at.x, 1500);
    ck_assert_int_eq(at.y, (int64_t)STAIRS * RISE_MM);
    REQUIRE(at.z > 24400 && at.z < 25100, "%d", at.z);
    demolish(&site);
}

TEST(a_walker_slides_straight_along_a_straight_edge) {
    struct site site = {0};
    build(&site);
    struct point at =
        push(&site, (struct point){1500, 0, 5000}, (struct point){-1000, 0, 700}, 10 * SECOND_US);
    REQUIRE(at.x < 600 && fixed_abs(at.z - 12000) < 30, "%d, %d", at.x, at.z);
    demolish(&site);
}

TEST(a_random_stick_never_leaves_a_mesh) {
    struct site site = {0};
    build(&site);
    struct random random = random_stream(1, NULL, "stick");
    int moves = 0;
    struct point at = {0};
    for (int i = 0; i < 2000; i++) {
        if (i % 20 == 0)
            at = i % 40 ? (struct point){1500, 0, 19500} : (struct point){13000, 0, 5000};
        struct point velocity = {(int32_t)random_below(&random, 8001) - 4000, 0,
                                 (int32_t)random_below(&random, 8001) - 4000};
        struct point to = push(&site, at, velocity, 1 + (int64_t)random_below(&random, SECOND_US));
        moves += !point_equal(at, to);
        at = to;
    }
    ck_assert_int_gt(moves, 1700);
    demolish(&site);
}

/* ---- Solids, on open ground and on the mesh's floor. The box's frame is turned by `facing`. */

struct yard {
    struct site site;
    int64_t facing;
    const struct solid *boxes[4];
    size_t count;
};

static struct point in_yard(const struct yard *yard, int32_t x, int32_t z) {
    return point_offset((struct point){8000, 0, 12000}, yard->facing, (struct point){x, 0, z});
}

static void open_yard(struct yard *yard, bool on_mesh) {
    struct error error;
    if (on_mesh) {
        build(&yard->site);
        return;
    }
    REQUIRE_OK(level_open_ground(&yard->site.level, &error), error);
    REQUIRE_OK(world_create(yard->site.level, &yard->site.world, &error), error);
}

static void put_box(struct yard *yard, struct point at, int32_t width_mm, int64_t turn) {
    struct error error;
    struct solid box = {at, {width_mm, 1000, 1000}, yard->facing + turn, .blocks = BLOCKS_WALKERS};
    REQUIRE_OK(world_add_solid(yard->site.world, &box, &yard->boxes[yard->count++], &error), error);
}

static void clear_yard(struct yard *yard) {
    while (yard->count)
        world_remove_solid(yard->site.world, yard->boxes[--yard->count]);
}

struct push {
    struct point at;
    int slides, reversals; /* a reversal is a turn against the one before */
    bool rests;
};

/* Pushes in a direction of the yard's frame until the body has gone 5 m, or rests. */
static struct push push_in_yard(const struct yard *yard, struct point from, struct point stick) {
    struct point velocity = point_offset((struct point){0}, yard->facing, stick);
    struct push push = {.at = from};
    int64_t heading = -1;
    int64_t last_turn = 0;
    for (; point_distance(from, push.at) < 5000; push.slides++) {
        struct slide slide = slide_from(yard->site.world, push.at, velocity, 300);
        push.rests = !slide.speed;
        if (push.rests)
            break;
        REQUIRE(push.slides < 200, "it dithers, at a facing of %d", (int)yard->facing);
        for (size_t i = 0; i < yard->count; i++)
            ck_assert_int_ge(
                solid_segment_distance_mm(yard->boxes[i], point2_of(push.at), point2_of(slide.to)),
                297);
        int64_t next = point_heading(push.at, slide.to, 0);
        int64_t turn = fixed_wrap_angle(next - heading + FULL_TURN / 2) - FULL_TURN / 2;
        if (heading >= 0 && fixed_abs(turn) > 2000) {
            push.reversals += turn * last_turn < 0;
            last_turn = turn;
        }
        heading = next;
        push.at = slide.to;
    }
    return push;
}

/* It turns to follow the row, and turns back as it rounds the end. */
TEST_EACH(a_body_slides_along_a_row_of_solids_and_round_its_end_smoothly, 2) {
    struct yard yard = {0};
    open_yard(&yard, index);
    for (; yard.facing < FULL_TURN; yard.facing += 3750) {
        for (int32_t x = -1000; x <= 1000; x += 1000)
            put_box(&yard, in_yard(&yard, x, 0), 1000, 0);
        for (int32_t lean = 300; lean < 3000; lean += 900) {
            struct push push =
                push_in_yard(&yard, in_yard(&yard, -1400, -1000), (struct point){lean, 0, 1000});
            REQUIRE(!push.rests && push.reversals <= 1 && push.slides < 25,
                    "%d slides and %d reversals, at a facing of %d and a lean of %d", push.slides,
                    push.reversals, (int)yard.facing, lean);
        }
        clear_yard(&yard);
    }
    demolish(&yard.site);
}

TEST_EACH(a_body_rests_in_a_notch_or_a_narrow_gap_and_passes_a_wide_one, 2) {
    struct yard yard = {0};
    open_yard(&yard, index);
    for (; yard.facing < FULL_TURN; yard.facing += 7500) {
        for (int32_t gap_mm = 0; gap_mm <= 620; gap_mm += 155) {
            /* Two boxes point their corners at each other. */
            put_box(&yard, in_yard(&yard, -707 - gap_mm / 2, 0), 1000, FULL_TURN / 8);
            put_box(&yard, in_yard(&yard, 707 + gap_mm / 2, 0), 1000, FULL_TURN / 8);
            struct push push =
                push_in_yard(&yard, in_yard(&yard, 400, -2000), (struct point){0, 0, 1500});
            REQUIRE(push.rests == (gap_mm < 600) && push.slides < 15,
                    "%d slides, at a facing of %d and a gap of %d", push.slides, (int)yard.facing,
                    gap_mm);
            clear_yard(&yard);
        }
    }
    demolish(&yard.site);
}

TEST(a_body_that_is_put_where_it_does_not_fit_gets_out) {
    struct yard yard = {0};
    open_yard(&yard, false);
    put_box(&yard, in_yard(&yard, -700, 0), 1000, 0);
    put_box(&yard, in_yard(&yard, 700, 0), 1000, 0);
    put_box(&yard, in_yard(&yard, 0, 1350), 1000, 0);
    /* Between two corners and a side, every move takes it nearer to one of them. */
    struct point at = in_yard(&yard, 0, 600);
    for (int i = 0; i < 10; i++)
        at = slide_from(yard.site.world, at, (struct point){0, 0, -1000}, 300).to;
    ck_assert_int_lt(at.z, in_yard(&yard, 0, -1000).z);
    demolish(&yard.site);
}
