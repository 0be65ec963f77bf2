/* The crowd's short cuts, each against the plain way. */
#include "base/random.h"
#include "render/avoid.h"
#include "render/walk.h"
#include "support/test.h"

enum { MOST = 300 };

static bool meets(struct mover a, struct mover b) {
    int64_t x = (int64_t)b.at.x - a.at.x;
    int64_t z = (int64_t)b.at.z - a.at.z;
    int64_t vx = ((int64_t)a.ahead_x * a.free_speed - (int64_t)b.ahead_x * b.speed) / 1024;
    int64_t vz = ((int64_t)a.ahead_z * a.free_speed - (int64_t)b.ahead_z * b.speed) / 1024;
    if (!a.free_speed || fixed_abs(x) > 1600 || fixed_abs(z) > 1600 ||
        fixed_abs(a.at.y - b.at.y) > 1800 || x * a.ahead_x + z * a.ahead_z <= 0 ||
        x * vx + z * vz <= 0)
        return false;
    int64_t ms = fixed_min((x * vx + z * vz) * 1000 / (vx * vx + vz * vz), 1000);
    x -= vx * ms / 1000;
    z -= vz * ms / 1000;
    return x * x + z * z < INT64_C(600) * 600;
}

static uint32_t by_trying_all(const struct mover *movers, size_t count, struct mover self) {
    uint32_t nearest = 0;
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
        struct point level = {movers[i].at.x, self.at.y, movers[i].at.z};
        if (point_distance_squared(self.at, level) < least && meets(self, movers[i])) {
            least = point_distance_squared(self.at, level);
            nearest = i + 1;
        }
    }
    return nearest;
}

/* On a lattice, so that there are ties, and walkers at the very edge of sight. */
static struct mover random_mover(struct random *random, int64_t centre, int64_t reach) {
    struct mover mover = {0};
    int64_t x = centre + 200 * random_between(random, -reach, reach);
    int64_t z = centre + 200 * random_between(random, -reach, reach);
    mover.at = point_make(x, 1000 * random_between(random, 0, 2), z);
    mover.ahead_x = (int16_t)random_between(random, -1024, 1024);
    mover.ahead_z = (int16_t)random_between(random, -1024, 1024);
    mover.speed = (int16_t)(700 * random_between(random, 0, 3));
    mover.free_speed = (int16_t)(1400 * random_between(random, 0, 3));
    return mover;
}

static void compare_searches(void *context) {
    struct arena arena = {.pool = context};
    struct random random = random_stream(1, "meeting", "test");
    int collisions = 0;
    for (size_t count = 1; count <= MOST; count += 1 + count / 30) {
        struct mover movers[MOST];
        int64_t centre = POINT_LIMIT_MM * random_between(&random, -1, 1);
        for (size_t i = 0; i < count; i++)
            movers[i] = random_mover(&random, centre, 8 + (int64_t)count / 8);
        const uint32_t *met = collisions_predict(&arena, movers, count);
        for (size_t i = 0; i < count; i++) {
            REQUIRE(met[i] == by_trying_all(movers, count, movers[i]), "%zu of %zu", i, count);
            collisions += met[i] != 0;
        }
    }
    ck_assert_int_gt(collisions, 1000);
}

TEST(the_search_finds_whom_trying_everyone_finds) {
    struct pool pool = {0};
    struct error error;
    ck_assert_int_eq(pool_run(&pool, compare_searches, &pool, &error), STATUS_OK);
    pool_release(&pool);
}

static struct course random_course(struct random *random, int64_t reach, int64_t speed,
                                   struct point points[4], int64_t times_us[3]) {
    for (size_t i = 0; i < 4; i++) {
        points[i].x = (int32_t)random_between(random, -reach, reach);
        points[i].y = (int32_t)random_between(random, 0, 1) * (int32_t)reach;
        points[i].z = (int32_t)random_between(random, -reach, reach);
    }
    struct course course = {.points = {points, 4}, .times_us = {times_us, 3}};
    course_time(course.points, speed, times_us);
    return course;
}

TEST(following_legs_gives_the_very_positions_of_the_walk) {
    static const int64_t reaches[] = {1, 5000, POINT_LIMIT_MM};
    static const int64_t speeds[] = {1, 1400, 1000000, POINT_LIMIT_MM};
    struct random random = random_stream(1, "legs", "test");
    for (size_t round = 0; round < 240; round++) {
        struct point points[2][4];
        int64_t times_us[2][3];
        int64_t reach = reaches[round % 3];
        int64_t speed = speeds[round % 4];
        struct walk walk = {.route = random_course(&random, reach, speed, points[0], times_us[0])};
        int64_t whole_us = course_duration_us(&walk.route);
        walk.end_us = round % 5 ? whole_us : whole_us / 2;
        if (round % 7 < 3) {
            walk.detour = random_course(&random, reach, speed, points[1], times_us[1]);
            walk.rejoin_us = random_between(&random, 0, walk.end_us);
        }
        struct walk_leg leg = {.until_us = INT64_MIN};
        for (int64_t us = -whole_us; us < 2 * whole_us; us += 1 + whole_us / 100)
            REQUIRE(point_equal(walk_follow(&walk, &leg, us), walk_position(&walk, us)),
                    "round %zu", round);
    }
}
