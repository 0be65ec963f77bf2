/* The curves against their formulas, and the loudest way against ways worked out by hand. */
#include "acoustics/hearing.h"
#include "acoustics/rooms.h"
#include "base/fixed.h"
#include "support/test.h"
#include "world/world.h"

#include <math.h>

enum { EAR_MM = HEARING_EAR_HEIGHT_MM };

static struct error error;

TEST_EACH(a_curve_follows_its_formula_and_never_rises, FALLOFF_COUNT - 1) {
    struct spread spread = {2000, 15000, FALLOFF_LINEAR + index};
    int64_t last = FULL_LEVEL;
    for (int64_t path_mm = 0; path_mm < 16000; path_mm++) {
        double t = fmin(fmax((double)(path_mm - 2000) / 13000, 0), 1);
        double expected[] = {1 - t, 1 - log10(1 + 9 * t), log10(10 - 9 * t),
                             (1 / (1 + 9 * t) - 0.1) / 0.9};
        int64_t level = falloff_level(&spread, path_mm);
        REQUIRE(fabs((double)level - expected[index] * FULL_LEVEL) < 0.51 && level <= last,
                "at %d mm it is %d", (int)path_mm, (int)level);
        last = level;
    }
    spread.max_mm = spread.min_mm;
    ck_assert_int_eq(falloff_level(&spread, 2000), FULL_LEVEL);
    ck_assert_int_eq(falloff_level(&spread, 2001), 0);
}

/* 4 m through a door, or 5.69 m round the end of its wall. */
static const struct {
    int64_t max_mm;
    struct door door;
    int64_t level, slack;
    size_t doors;
} meshes[] = {
    {20000, {true, false, 500}, 80000, 0, 1},  {20000, {false, false, 500}, 71570, 500, 0},
    {20000, {false, false, 950}, 76000, 0, 1}, {5000, {false, false, 100}, 2000, 0, 1},
    {5000, {false, false, 0}, 0, 0, 0},
};

TEST_EACH(on_a_mesh_the_loudest_way_counts, COUNT_OF(meshes)) {
    struct built built = {0};
    built_room(&built, (struct point){0}, 8000, 8000);
    built_wall(&built, (struct point){4000, 0, 0}, (struct point){4000, 0, 3000}, 1000);
    built_door(&built, (struct point){4000, 0, 1000}, FULL_TURN / 4);
    struct level *level = built_level(&built);
    struct world *world = NULL;
    struct hearing *hearing = NULL;
    REQUIRE_OK(world_create(level, &world, &error), error);
    REQUIRE_OK(hearing_create(world, &hearing, &error), error);
    world_set_door(world, 1, meshes[index].door);
    struct hearing_check check = {.ear = {6000, EAR_MM, 1000}};
    struct hearing_way way;
    REQUIRE_OK(hearing_loudest_way(hearing, (struct point){2000, EAR_MM, 1000},
                                   &(struct spread){0, meshes[index].max_mm, FALLOFF_LINEAR},
                                   &check, &way, &error),
               error);
    ck_assert_int_le(fixed_abs(check.level - meshes[index].level), meshes[index].slack);
    ck_assert_uint_eq(way.door_count, meshes[index].doors);
    hearing_destroy(hearing);
    world_destroy(world);
    level_destroy(level);
}

TEST_EACH(many_ears_each_get_the_level_that_they_would_alone, 2) {
    struct random random = {.key = 7};
    struct rooms rooms = {.side = 120};
    rooms_make(&rooms, &random);
    struct world *world = NULL;
    struct hearing *hearing = NULL;
    REQUIRE_OK(world_create(index ? rooms.mesh : rooms.grid, &world, &error), error);
    REQUIRE_OK(hearing_create(world, &hearing, &error), error);
    const struct spread spread = {1000, 18000, FALLOFF_LOG};
    struct point source = rooms_point(&rooms, &random, (struct point){0}, 0);
    struct hearing_check checks[40];
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        checks[i] = (struct hearing_check){.ear = rooms_point(&rooms, &random, source, 12000)};
    REQUIRE_OK(hearing_levels(hearing, source, &spread, checks, COUNT_OF(checks), &error), error);
    int heard = 0;
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        struct hearing_check alone = {.ear = checks[i].ear, .range_mm = spread.max_mm};
        REQUIRE_OK(hearing_answer(hearing, source, &alone, 1, &error), error);
        ck_assert_int_eq(checks[i].level, alone.heard ? falloff_level(&spread, alone.path_mm) : 0);
        heard += alone.heard;
    }
    ck_assert_int_gt(heard, 10);
    hearing_destroy(hearing);
    world_destroy(world);
    rooms_release(&rooms);
}
