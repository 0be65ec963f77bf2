/* Levels as people block them out: thick boxes that overlap, at any angle, with faces missing. */
#include "site.h"
#include "support/test.h"
#include "world/world.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

enum { TURNS = 24, BOXES = 40, YARD_MM = 30000 };
enum { BOTTOM = 1, TOP = 2, NEAR = 4, FAR = 8, LEFT = 16, RIGHT = 32, INWARDS = 64 };

/* A box without some of its faces, or inside out. */
static void shell(struct site *site, struct point least, struct point greatest, int oddities) {
    static const int faces[][4] = {{0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1},
                                   {4, 5, 7, 6}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    for (size_t face = 0; face < COUNT_OF(faces); face++) {
        struct point corners[4];
        for (size_t i = 0; i < 4; i++) {
            int corner = faces[face][oddities & INWARDS ? 3 - i : i];
            corners[i] =
                (struct point){corner & 1 ? greatest.x : least.x, corner & 2 ? greatest.y : least.y,
                               corner & 4 ? greatest.z : least.z};
        }
        if (!(oddities >> face & 1))
            built_quad(&site->built, corners[0], corners[1], corners[2], corners[3]);
    }
}

static void box(struct site *site, int32_t x, int32_t y, int32_t z, int32_t far_x, int32_t top,
                int32_t far_z) {
    shell(site, (struct point){x, y, z}, (struct point){far_x, top, far_z}, 0);
}

static int32_t lowest_floor_mm(const struct site *site, int64_t x, int64_t z) {
    struct point point = at(site, x, 0, z);
    point = level_floor_at(site->level, point.x, point.z);
    return level_on_floor(site->level, point) ? point.y - site->built.origin.y : INT32_MIN;
}

static void require_starts_at(const struct site *site, int32_t y) {
    struct random random = {1, 0};
    for (int i = 0; i < 200; i++) {
        struct point start;
        REQUIRE(level_random_floor(site->level, &random, &start), "there is no floor");
        ck_assert_int_eq(in_plan(site, start).y, y);
        start.y += 1600;
        ck_assert(!world_in_wall(site->world, start));
    }
}

static const int slabs[] = {0,      LEFT, LEFT | RIGHT, NEAR | FAR | LEFT | RIGHT, BOTTOM | NEAR,
                            INWARDS};

TEST_EACH(nobody_starts_inside_a_thick_slab, 4 * COUNT_OF(slabs)) {
    struct site site = site_at(index);
    int oddities = slabs[index / 4];
    shell(&site, (struct point){-10000, -2500, -10000}, (struct point){10000, 0, 10000}, oddities);
    shell(&site, (struct point){-100, -300, -8000}, (struct point){100, 3000, 8000},
          oddities & INWARDS);
    open_site(&site);
    require_starts_at(&site, 0);
    ck_assert_int_eq(lowest_floor_mm(&site, -5000, 0), 0);
    ck_assert(!level_on_floor(site.level, at(&site, -5000, -2500, 0)));
    ck_assert(world_in_wall(site.world, at(&site, -5000, -900, 0)));
    ck_assert_int_gt(plan(&site, at(&site, -5000, 0, 0), at(&site, 5000, 0, 0)).length_mm, 19000);
    close_site(&site);
}

TEST_EACH(a_lone_box_is_stood_on, 3) {
    struct site site = site_at(index);
    box(&site, 0, -3000, 0, 9000, 0, 4000);
    open_site(&site);
    require_starts_at(&site, 0);
    close_site(&site);
}

TEST_EACH(a_lone_floor_works_wound_either_way, 8) {
    struct site site = site_at(index);
    shell(&site, (struct point){0}, (struct point){9000, 3000, 9000},
          TOP | NEAR | FAR | LEFT | RIGHT | (index % 2 ? INWARDS : 0));
    if (index & 2)
        box(&site, 4000, 0, 0, 4200, 3000, 7000);
    if (index & 4)
        shell(&site, (struct point){0}, (struct point){9000, 3000, 9000}, TOP | BOTTOM);
    open_site(&site);
    require_starts_at(&site, 0);
    ck_assert(plan(&site, at(&site, 1000, 0, 1000), at(&site, 8000, 0, 1000)).found);
    close_site(&site);
}

/* The block has far more floor inside it than there is round it. */
TEST_EACH(nobody_starts_inside_a_block_on_the_ground, 9) {
    static const int blocks[] = {0, BOTTOM, BOTTOM | LEFT};
    struct site site = site_at(index);
    box(&site, 0, -200, 0, 22000, 0, 22000);
    box(&site, 0, 0, 0, 2100, 6000, 22000);
    shell(&site, (struct point){2000, -100, 4000}, (struct point){18000, 5000, 18000},
          blocks[index / 3]);
    open_site(&site);
    ck_assert(!level_on_floor(site.level, at(&site, 9000, 0, 9000)));
    ck_assert_int_eq(lowest_floor_mm(&site, 9000, 9000), 5000);
    ck_assert_int_eq(lowest_floor_mm(&site, 20000, 9000), 0);
    ck_assert(world_in_wall(site.world, at(&site, 9000, 1600, 9000)));
    close_site(&site);
}

/* Its walls and roof have no inner faces, so it looks like a solid but for its door. */
TEST_EACH(a_hut_that_can_be_entered_is_air_even_when_locked, 6) {
    struct site site = site_at(index);
    box(&site, -20000, -200, -20000, 20000, 0, 20000);
    shell(&site, (struct point){0}, (struct point){5000, 3000, 5000}, BOTTOM | NEAR);
    shell(&site, (struct point){0}, (struct point){2000, 3000, 1}, 63 - NEAR);
    shell(&site, (struct point){3000, 0, 0}, (struct point){5000, 3000, 1}, 63 - NEAR);
    built_door(&site.built, (struct point){2500, 0, 0}, 0);
    open_site(&site);
    struct point inside = at(&site, 1000, 0, 3000);
    ck_assert(plan(&site, at(&site, -5000, 0, -5000), inside).found);
    ck_assert(!world_in_wall(site.world, at(&site, 1000, 1600, 3000)));
    world_set_door(site.world, 1, (struct door){.locked = true});
    ck_assert(!plan(&site, at(&site, -5000, 0, -5000), inside).found);
    ck_assert(plan(&site, inside, at(&site, 4000, 0, 4000)).found);
    close_site(&site);
}

TEST_EACH(a_sealed_room_that_faces_outwards_is_a_room, 6) {
    struct site site = site_at(index);
    shell(&site, (struct point){0}, (struct point){9000, 3000, 9000}, index % 2 ? BOTTOM : 0);
    if (index % 2)
        shell(&site, (struct point){0, -1, 0}, (struct point){9000, 0, 9000}, 63 - TOP);
    box(&site, 3000, 0, 3000, 5500, 2500, 5500);
    open_site(&site);
    require_starts_at(&site, 0);
    ck_assert(world_in_wall(site.world, at(&site, 4000, 1600, 4000)));
    close_site(&site);
}

/* They share corners with the room and one another, and have no tops or bottoms. */
TEST_EACH(posts_and_walls_are_solid_in_one_welded_mesh, 6) {
    struct site site = site_at(index);
    shell(&site, (struct point){0}, (struct point){8000, 3000, 8000}, INWARDS);
    shell(&site, (struct point){0}, (struct point){1000, 3000, 1000}, TOP | BOTTOM);
    shell(&site, (struct point){1000, 0, 1000}, (struct point){2000, 3000, 2000}, TOP | BOTTOM);
    shell(&site, (struct point){2000, 0, 2000}, (struct point){6000, 3000, 6000}, TOP | BOTTOM);
    open_site(&site);
    for (int64_t mm = 500; mm < 6000; mm += 1000)
        REQUIRE(world_in_wall(site.world, at(&site, mm, 1600, mm)), "%d is air", (int)mm);
    ck_assert(!world_in_wall(site.world, at(&site, 500, 1600, 1500)));
    ck_assert(!world_in_wall(site.world, at(&site, 7000, 1600, 7000)));
    ck_assert(!level_on_floor(site.level, at(&site, 4000, 0, 4000)));
    close_site(&site);
}

/* The outline of two walls 1 m thick that cross, with a third from the end of one, and no tops. */
TEST_EACH(walls_with_no_tops_are_solid_where_they_meet, 6) {
    static const int32_t outline[][2] = {{0, 5},  {5, 5},  {5, 0},  {11, 0}, {11, 1},
                                         {6, 1},  {6, 5},  {11, 5}, {11, 6}, {6, 6},
                                         {6, 11}, {5, 11}, {5, 6},  {0, 6}};
    struct site site = site_at(index);
    shell(&site, (struct point){-3000, -1, -3000}, (struct point){14000, 0, 14000}, 63 - TOP);
    for (size_t i = 0; i < COUNT_OF(outline); i++) {
        const int32_t *next = outline[(i + 1) % COUNT_OF(outline)];
        struct point a = {outline[i][0] * 1000, 0, outline[i][1] * 1000};
        struct point b = {next[0] * 1000, 0, next[1] * 1000};
        built_quad(&site.built, a, (struct point){a.x, 3000, a.z}, (struct point){b.x, 3000, b.z},
                   b);
    }
    open_site(&site);
    for (int64_t z = 100; z < 11000; z += 200) {
        REQUIRE(world_in_wall(site.world, at(&site, 5300, 1600, z)), "%d is air", (int)z);
        ck_assert(!level_on_floor(site.level, at(&site, 5500, 0, z)));
        ck_assert(world_in_wall(site.world, at(&site, 4900, 1600, z)) == (z / 1000 == 5));
    }
    close_site(&site);
}

TEST_EACH(a_hole_in_a_block_does_not_hollow_out_the_rest, 6) {
    struct site site = site_at(index);
    struct error error;
    box(&site, -20000, -200, -20000, 20000, 0, 20000);
    box(&site, 0, 0, -8000, 8000, 4000, 8000);
    open_site(&site);
    REQUIRE_OK(world_demolish(site.world, (struct demolition){at(&site, 0, 1000, 0), 2000}, &error),
               error);
    ck_assert(plan(&site, at(&site, -5000, 0, 0), at(&site, 1000, 0, 0)).found);
    ck_assert(!plan(&site, at(&site, -5000, 0, 0), at(&site, 5000, 0, 0)).found);
    ck_assert(!world_on_floor(site.world, at(&site, 5000, 0, 0)));
    close_site(&site);
}

static const struct {
    int32_t radius_mm, thickness_mm, height_mm;
} openings[] = {{300, 1, 3000},  {300, 200, 3000}, {300, 30000, 3000}, {300, 500, 450},
                {300, 3000, -1}, {50, 100, 3000},  {450, 900, 1000},   {2000, 300, 3000}};

/* A wall with a gap; or with no height, a plank of that width across a pit. */
static bool passes_opening(int index, size_t row, int32_t spare_mm) {
    struct site site = site_at(index);
    int32_t half = openings[row].radius_mm + spare_mm / 2;
    int32_t depth = openings[row].thickness_mm;
    site.built.walker = (struct walker_size){openings[row].radius_mm, 1800, 400, 45000};
    box(&site, -9000, -2000, -9000 - index, 9000, 0, 0);
    box(&site, -9000, -2000, depth, 9000, 0, depth + 9000);
    box(&site, -half, -2000, -500, half, 0, depth + 500);
    if (openings[row].height_mm > 0) {
        box(&site, -9000, -1000, 0, -half, openings[row].height_mm, depth);
        box(&site, half, -1000, 0, 9000, openings[row].height_mm, depth);
    }
    open_site(&site);
    bool found = plan(&site, at(&site, -4000, 0, -4000), at(&site, 3000, 0, depth + 4000)).found;
    close_site(&site);
    return found;
}

TEST_EACH(an_opening_ten_centimetres_wider_than_the_walker_passes_it, TURNS) {
    for (size_t row = 0; row < COUNT_OF(openings); row++) {
        REQUIRE(passes_opening(index, row, 100), "opening %zu is shut", row);
        REQUIRE(!passes_opening(index, row, -4), "opening %zu is too narrow, but is open", row);
    }
}

TEST_EACH(a_crack_is_stepped_across_and_a_pit_is_not, TURNS) {
    static const int32_t gaps_mm[] = {2, 7, 30, 140, 280, 400};
    int32_t gap_mm = gaps_mm[(size_t)index % COUNT_OF(gaps_mm)];
    struct site site = site_at(index / 2);
    for (int32_t i = 0; i < 16; i++)
        box(&site, i % 4 * 2000, -500, i / 4 * 2000, i % 4 * 2000 + 2000 - gap_mm, i % 3 * 20,
            i / 4 * 2000 + 2000 - gap_mm);
    open_site(&site);
    struct nav_path path = plan(&site, at(&site, 800, 0, 800), at(&site, 6800, 0, 6800));
    ck_assert_int_eq(path.found, gap_mm < 300);
    ck_assert_int_lt(path.length_mm, 8600);
    close_site(&site);
}

/* An upright box in the level's own frame. */
struct block {
    struct point centre;
    double sine, cosine, half_x, half_z;
};

static double distance_to(const struct block *block, double x, double z) {
    x -= block->centre.x;
    z -= block->centre.z;
    return hypot(fmax(fabs(x * block->cosine - z * block->sine) - block->half_x, 0),
                 fmax(fabs(x * block->sine + z * block->cosine) - block->half_z, 0));
}

static double clearance(const struct block blocks[BOXES], double x, double z) {
    double least = fmin(fmin(x, z), YARD_MM - fmax(x, z));
    for (size_t i = 0; i < BOXES; i++)
        least = fmin(least, distance_to(&blocks[i], x, z));
    return least;
}

/* The ground is thick slabs that overlap. Every block is too high to step onto. */
static void build_yard(struct site *site, struct random *random, struct block blocks[BOXES]) {
    for (int32_t i = 0; i < 4; i++)
        box(site, i % 2 * 14000, -2000 - i * 700, i / 2 * 13000, 16000 + i % 2 * 14000, 0,
            17000 + i / 2 * 13000);
    for (size_t i = 0; i < BOXES; i++) {
        int32_t x = (int32_t)random_between(random, 50, 2500);
        int32_t z = (int32_t)random_between(random, 50, i % 2 ? 200 : 1500);
        site->built.facing = random_between(random, 0, FULL_TURN);
        site->built.origin.x = (int32_t)random_between(random, 0, YARD_MM);
        site->built.origin.z = (int32_t)random_between(random, 0, YARD_MM);
        double angle = (double)site->built.facing * M_PI / 180000;
        blocks[i] = (struct block){site->built.origin, sin(angle), cos(angle), x, z};
        shell(site, (struct point){-x, -300, -z}, (struct point){x, i % 3 ? 4000 : 450, z},
              i % 4 ? 0 : BOTTOM);
    }
    site->built.facing = 0;
    site->built.origin = (struct point){0};
}

enum { CELL_MM = 100, CELLS = YARD_MM / CELL_MM };

/* The middles of a fine grid's cells. A way between two that are so clear has 5 cm to spare. */
static void flood_cells(const struct block blocks[BOXES], struct point from, bool *reached) {
    static int queue[CELLS * CELLS];
    int count = 0;
    queue[count++] = from.z / CELL_MM * CELLS + from.x / CELL_MM;
    for (int next = 0; next < count; next++) {
        for (int side = 0; side < 4; side++) {
            int cell = queue[next] + (int[]){1, -1, CELLS, -CELLS}[side];
            int row = cell / CELLS;
            if (!reached[cell] &&
                clearance(blocks, (cell % CELLS + 0.5) * CELL_MM, (row + 0.5) * CELL_MM) > 355) {
                reached[cell] = true;
                queue[count++] = cell;
            }
        }
    }
}

static void require_clear(const struct block blocks[BOXES], struct nav_path path) {
    for (size_t i = 1; i < path.points.count; i++) {
        struct point a = path.points.items[i - 1];
        struct point b = path.points.items[i];
        ck_assert_int_eq(b.y, 0);
        double least = INFINITY;
        for (int64_t gone = 0, whole = point_distance(a, b); gone < whole; gone += 40) {
            struct point here = point_between(a, b, gone, whole);
            least = fmin(least, clearance(blocks, here.x, here.z));
        }
        REQUIRE(least >= 300, "leg %zu is %.1f mm from a wall", i, least);
    }
}

TEST_EACH(walkers_keep_their_radius_and_reach_all_that_has_room, 8) {
    struct random random = {(uint64_t)index, 0};
    struct site site = {0};
    struct block blocks[BOXES];
    static bool reached[CELLS * CELLS];
    build_yard(&site, &random, blocks);
    open_site(&site);
    struct point from;
    do
        REQUIRE(level_random_floor(site.level, &random, &from), "there is no floor");
    while (clearance(blocks, from.x, from.z) < 600);
    memset(reached, 0, sizeof reached);
    flood_cells(blocks, from, reached);
    for (int tried = 0; tried < 60;) {
        int cell = (int)random_below(&random, COUNT_OF(reached));
        struct point to = {cell % CELLS * CELL_MM + CELL_MM / 2, 0,
                           cell / CELLS * CELL_MM + CELL_MM / 2};
        if (!reached[cell])
            continue;
        int64_t back_mm = plan(&site, to, from).length_mm;
        struct nav_path path = plan(&site, from, to);
        REQUIRE(path.found, "%d, %d is cut off", to.x, to.z);
        require_clear(blocks, path);
        ck_assert_int_le(fixed_abs(back_mm - path.length_mm), 1500);
        from = to;
        tried++;
    }
    close_site(&site);
}

/* A deck covers the yard, and its ramp is in a far corner, so the goal's direction is no guide. */
static void build_decked_yard(struct site *site, struct random *random) {
    struct block blocks[BOXES];
    build_yard(site, random, blocks);
    box(site, 0, 4500, 0, YARD_MM, 5000, YARD_MM);
    box(site, 0, -500, -3000, 3000, 0, 100);
    built_ramp(&site->built, (struct point){3000, 0, -3000}, (struct point){13000, 5000, 0});
    box(site, 13000, 4500, -3000, 16000, 5000, 100);
    open_site(site);
}

/* From the ramp's foot the goal's direction is a good guide, so that gives a way to measure by. */
TEST_EACH(a_way_upstairs_takes_no_detour_towards_the_goal, 6) {
    struct random random = {(uint64_t)index, 0};
    struct site site = {0};
    build_decked_yard(&site, &random);
    struct point foot = {1500, 0, -1500};
    for (int i = 0; i < 300; i++) {
        struct point from;
        struct point to = {(int32_t)random_between(&random, 1000, 29000), 5000,
                           (int32_t)random_between(&random, 1000, 29000)};
        level_random_floor(site.level, &random, &from);
        int64_t by_foot_mm = plan(&site, foot, from).length_mm + plan(&site, foot, to).length_mm;
        ck_assert_int_le(plan(&site, from, to).length_mm, by_foot_mm + 300);
    }
    close_site(&site);
}

struct asker {
    const struct site *site;
    uint64_t first;
    int64_t lengths_mm[200];
};

static void *ask(void *context) {
    struct asker *asker = context;
    struct nav *nav = NULL;
    struct error error;
    if (nav_create(asker->site->world, &nav, &error))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(asker->lengths_mm); i++) {
        size_t pair = (asker->first + i) % COUNT_OF(asker->lengths_mm);
        struct random random = {pair, 0};
        struct point ends[2];
        struct nav_path path;
        level_random_floor(asker->site->level, &random, &ends[0]);
        level_random_floor(asker->site->level, &random, &ends[1]);
        asker->lengths_mm[pair] =
            nav_plan(nav, ends[0], ends[1], &path, &error) ? -1 : path.length_mm;
    }
    nav_destroy(nav);
    return NULL;
}

TEST(planners_on_several_threads_share_a_world_and_agree_in_any_order) {
    struct site site = {0};
    build_decked_yard(&site, &(struct random){1, 0});
    struct asker askers[3];
    pthread_t threads[COUNT_OF(askers)];
    for (size_t i = 0; i < COUNT_OF(askers); i++) {
        askers[i] = (struct asker){&site, 70 * i, {0}};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, ask, &askers[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(askers); i++) {
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
        ck_assert_int_gt(askers[i].lengths_mm[0], 0);
        ck_assert_mem_eq(askers[i].lengths_mm, askers[0].lengths_mm, sizeof askers[i].lengths_mm);
    }
    close_site(&site);
}

/* Each triangle has thousands of others within a radius. Comparing them all would take minutes. */
TEST(a_finely_modelled_statue_is_walked_round) {
    enum { PARTS = 240 };
    struct site site = {0};
    box(&site, -5000, -200, -5000, 5000, 0, 5000);
    for (int i = 0; i < PARTS * PARTS; i++) {
        struct point corners[4];
        for (int j = 0; j < 4; j++) {
            int ring = i / PARTS + j / 2;
            double down = M_PI * (ring + 1) / (PARTS + 2);
            double round = 2 * M_PI * (i % PARTS + (j == 1 || j == 2)) / PARTS;
            corners[j] =
                point_make(lround(1000 * sin(down) * cos(round)), lround(900 + 1000 * cos(down)),
                           lround(1000 * sin(down) * sin(round)));
        }
        built_quad(&site.built, corners[0], corners[1], corners[2], corners[3]);
    }
    open_site(&site);
    /* Two tangents to a circle of 1.3 m, and the arc between them. */
    double least_mm = 2 * (sqrt(4000.0 * 4000 - 1300 * 1300) + 1300 * asin(1300.0 / 4000));
    struct nav_path path = plan(&site, (struct point){-4000, 0, 0}, (struct point){4000, 0, 0});
    ck_assert_double_eq_tol((double)path.length_mm, least_mm + 20, 20);
    close_site(&site);
}

static struct point on_hills(int64_t column, int64_t row, int64_t side_mm) {
    double y = 30000 * sin((double)column / 3) * cos((double)row / 4);
    return point_make(column * side_mm, (int64_t)y, row * side_mm);
}

TEST(a_path_follows_the_ground_of_a_terrain_two_kilometres_wide) {
    enum { SQUARES = 32, SIDE_MM = 64000 };
    struct site site = {0};
    for (int64_t i = 0; i < (int64_t)SQUARES * SQUARES; i++) {
        int64_t x = i % SQUARES;
        int64_t z = i / SQUARES;
        built_quad(&site.built, on_hills(x, z, SIDE_MM), on_hills(x, z + 1, SIDE_MM),
                   on_hills(x + 1, z + 1, SIDE_MM), on_hills(x + 1, z, SIDE_MM));
    }
    open_site(&site);
    struct point from = level_floor_at(site.level, 5000, 9000);
    struct point to = level_floor_at(site.level, 2040000, 1500000);
    struct nav_path path = plan(&site, from, to);
    double ground_mm = 0;
    for (size_t i = 1; i < path.points.count; i++) {
        struct point a = path.points.items[i - 1];
        struct point b = path.points.items[i];
        struct point middle = point_between(a, b, 1, 2);
        struct point above = {middle.x, middle.y + 1000, middle.z};
        int64_t down_mm = 0;
        middle.y -= 1000;
        ck_assert(rays_first_hit(site.world, above, middle, RAY_WALLS, &down_mm));
        ck_assert_int_le(fixed_abs(down_mm - 1000), 120);
        ground_mm += hypot(b.x - a.x, b.z - a.z);
    }
    ck_assert_double_eq_tol(ground_mm, hypot(to.x - from.x, to.z - from.z), 20);
    close_site(&site);
}

TEST(two_rooms_eight_kilometres_apart_are_joined_by_a_footbridge) {
    struct site site = site_at(3);
    box(&site, 0, -3000, 0, 10000, 0, 10000);
    box(&site, 8182000, -3000, 0, 8192000, 0, 10000);
    box(&site, 9000, -200, 4000, 8183000, 0, 4700);
    open_site(&site);
    int64_t length_mm =
        plan(&site, at(&site, 5000, 0, 4350), at(&site, 8187000, 0, 4350)).length_mm;
    ck_assert_int_le(fixed_abs(length_mm - 8182000), 100);
    close_site(&site);
}
