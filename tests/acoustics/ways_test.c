/* Two points of a mesh have one way between them, on block-outs of thick, overlapping, turned
 * boxes.
 */
#include "acoustics/hearing.h"
#include "acoustics/mesh/cube.h"
#include "acoustics/survey.h"
#include "support/test.h"
#include "world/built.h"
#include "world/world.h"

#include <math.h>
#include <stdlib.h>

enum { EAR_MM = HEARING_EAR_HEIGHT_MM, YARD_MM = 30000 };

struct stage {
    struct built built;
    struct level *level;
    struct world *world;
    struct survey survey;
};

static void open_stage(struct stage *stage, int seed) {
    struct error error;
    stage->level = built_level(&stage->built);
    REQUIRE_OK(world_create(stage->level, &stage->world, &error), error);
    survey_open(&stage->survey, stage->world, (uint64_t)seed);
}

static void close_stage(struct stage *stage) {
    survey_close(&stage->survey);
    world_destroy(stage->world);
    level_destroy(stage->level);
}

static int32_t between(struct random *random, int32_t least, int32_t most) {
    return (int32_t)random_between(random, least, most);
}

/* Walls, blocks and floating decks round the origin, where eight sectors meet. Odd seeds have a
 * roof. */
static void open_block_out(struct stage *stage, int seed) {
    struct random random = {.key = (uint64_t)seed};
    struct built *built = &stage->built;
    int32_t half = YARD_MM / 2;
    built_box(built, (struct point){-half, -3000, -half}, (struct point){half, -2000, half});
    if (seed % 2)
        built_box(built, (struct point){-half, 2500, -half}, (struct point){half, 3000, half});
    for (int i = 0; i < 40; i++) {
        built->origin.x = between(&random, -half, half);
        built->origin.y = i % 5 ? -2200 : between(&random, 0, 1000);
        built->origin.z = between(&random, -half, half);
        built->facing = between(&random, 0, FULL_TURN);
        struct point size = {between(&random, 1000, 9000), 0, 0};
        size.y = i % 5 ? between(&random, 2000, 6000) : 400;
        size.z = i % 5 ? between(&random, 300, 1500) : 5000;
        built_box(built, (struct point){0}, size);
    }
    open_stage(stage, seed);
}

static struct hearing_check heard(struct hearing *hearing, struct point source, struct point ear,
                                  int64_t range_mm) {
    struct hearing_check check = {.ear = ear, .range_mm = range_mm};
    struct error error;
    REQUIRE_OK(hearing_answer(hearing, source, &check, 1, &error), error);
    return check;
}

TEST_EACH(a_way_depends_on_neither_the_range_nor_the_direction, 4) {
    struct stage stage = {0};
    struct survey *survey = &stage.survey;
    open_block_out(&stage, index);
    for (int i = 0; i < 200; i++) {
        struct point source = survey_point(survey);
        survey_pair(survey, source, survey_point_near(survey, source, 20000));
    }
    ck_assert_int_gt(survey->bent, 80);
    ck_assert_int_eq(survey->by_range, 0);
    ck_assert_int_eq(survey->by_direction, 0);
    ck_assert_int_le(survey->overstated, 2);
    close_stage(&stage);
}

/* There are more edges here than a block has room for. */
TEST(a_way_through_dense_clutter_is_the_same_at_any_range_and_from_either_end) {
    struct stage stage = {0};
    struct survey *survey = &stage.survey;
    struct random random = {.key = 1};
    built_box(&stage.built, (struct point){-3000, -500, -3000}, (struct point){15000, 100, 15000});
    for (int i = 0; i < 150; i++) {
        stage.built.origin.x = between(&random, 1000, 11000);
        stage.built.origin.y = between(&random, 200, 3000);
        stage.built.origin.z = between(&random, 1000, 11000);
        stage.built.facing = between(&random, 0, FULL_TURN);
        built_box(&stage.built, (struct point){0}, (struct point){600, 600, 600});
    }
    open_stage(&stage, 0);
    for (int i = 0; i < 100; i++) {
        struct point source = survey_point(survey);
        survey_pair(survey, source, survey_point_near(survey, source, 20000));
    }
    ck_assert_int_gt(survey->bent, 20);
    ck_assert_int_eq(survey->heard, 100);
    ck_assert_int_eq(survey->by_range, 0);
    ck_assert_int_eq(survey->by_direction, 0);
    close_stage(&stage);
}

/* Each walk starts within 0.3 m of a border between blocks, so most cross it. */
TEST_EACH(a_way_seldom_jumps_and_never_far, 4) {
    struct stage stage = {0};
    struct survey *survey = &stage.survey;
    open_block_out(&stage, index);
    for (int walks = 0; walks < 100;) {
        struct point ear = survey_point(survey);
        if (fixed_abs(ear.x % BLOCK_MM) > 300 && fixed_abs(ear.z % BLOCK_MM) > 300)
            continue;
        survey_walk(survey, survey_point_near(survey, ear, 20000), ear);
        walks++;
    }
    ck_assert_int_gt(survey->steps, 3000);
    ck_assert_int_le(survey->jumps[0], survey->steps / 500);
    ck_assert_int_lt(survey->largest_jump_mm, 250);
    close_stage(&stage);
}

TEST_EACH(an_ambient_level_follows_the_way_of_a_noise_from_either_end, 2) {
    struct stage stage = {0};
    struct survey *survey = &stage.survey;
    open_block_out(&stage, index);
    struct spread spread = {.min_mm = 1000, .max_mm = 16000};
    struct hearing_check checks[100];
    struct point source = survey_point(survey);
    struct error error;
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        checks[i].ear = survey_point_near(survey, source, spread.max_mm);
    REQUIRE_OK(hearing_levels(survey->hearing, source, &spread, checks, COUNT_OF(checks), &error),
               error);
    int bent = 0;
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        struct hearing_check back = heard(survey->hearing, checks[i].ear, source, SURVEY_RANGE_MM);
        ck_assert_int_eq(checks[i].level, back.heard ? falloff_level(&spread, back.path_mm) : 0);
        bent += checks[i].heard && back.path_mm > back.direct_mm;
    }
    ck_assert_int_gt(bent, 10);
    close_stage(&stage);
}

/* With doors a pair has several ways. The one that a range hears is still heard, from either end,
 * by the least range that its own doors allow, and by no less. */
TEST_EACH(a_way_through_closed_doors_is_heard_exactly_as_far_as_they_allow, 3) {
    struct stage stage = {.built.facing = index * INT64_C(17000)};
    struct survey *survey = &stage.survey;
    built_rooms(&stage.built, 3, 3, 4000, true);
    for (int32_t i = 0; i < 6; i++) {
        built_door(&stage.built, (struct point){4000 + i % 2 * 4000, 0, 2000 + i / 2 * 4000},
                   FULL_TURN / 4);
        built_door(&stage.built, (struct point){2000 + i / 2 * 4000, 0, 4000 + i % 2 * 4000}, 0);
    }
    open_stage(&stage, index);
    for (uint32_t door = 1; door <= 12; door++)
        world_set_door(stage.world, door,
                       (struct door){.open = door % 3 == 0, .transmission = 500 >> door % 2});
    int muffled = 0;
    for (int i = 0; i < 150; i++) {
        struct point ends[2];
        for (int end = 0; end < 2; end++) {
            int32_t x = between(&survey->random, 0, 11999);
            ends[end] = built_point(&stage.built, x, EAR_MM, between(&survey->random, 0, 11999));
        }
        struct hearing_check check = {.ear = ends[1],
                                      .range_mm = between(&survey->random, 10000, 50000)};
        struct hearing_way way;
        struct error error;
        REQUIRE_OK(hearing_explain(survey->hearing, ends[0], &check, &way, &error), error);
        ck_assert_int_eq(heard(survey->hearing, ends[1], ends[0], check.range_mm).path_mm,
                         check.path_mm);
        if (!check.heard)
            continue;
        int64_t least_mm = check.path_mm;
        for (size_t door = 0; door < way.door_count; door++)
            least_mm *= way.doors[door].state.open ? 1 : 1000 / way.doors[door].state.transmission;
        muffled += least_mm > check.path_mm;
        ck_assert_int_eq(heard(survey->hearing, ends[1], ends[0], least_mm).path_mm, check.path_mm);
        ck_assert_int_ne(heard(survey->hearing, ends[0], ends[1], least_mm - 1).path_mm,
                         check.path_mm);
    }
    ck_assert_int_gt(muffled, 30);
    close_stage(&stage);
}

static bool bake_sector(void *context, const struct level *level, const struct cube *cube,
                        struct bytes *packed) {
    (void)context;
    sector_bake(level, *cube, packed);
    return true;
}

TEST_EACH(after_demolitions_a_way_is_the_same_from_either_end_and_from_a_fresh_bake, 2) {
    struct stage stage = {0};
    struct survey *survey = &stage.survey;
    struct point ends[60][2];
    int64_t before_mm[COUNT_OF(ends)];
    struct error error;
    open_block_out(&stage, index);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        ends[i][0] = survey_point(survey);
        ends[i][1] = survey_point_near(survey, ends[i][0], 20000);
        before_mm[i] = heard(survey->hearing, ends[i][0], ends[i][1], 30000).path_mm;
    }
    for (int i = 0; i < 8; i++) {
        struct point at = point_between(ends[i][0], ends[i][1], 1, 2);
        REQUIRE_OK(world_demolish(stage.world, (struct demolition){at, 3000}, &error), error);
    }
    struct hearing *fresh = NULL;
    REQUIRE_OK(hearing_create(stage.world, &fresh, &error), error);
    hearing_stream_from(fresh, (struct sector_source){.load = bake_sector});
    int changed = 0;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        int64_t path_mm = heard(survey->hearing, ends[i][0], ends[i][1], 30000).path_mm;
        ck_assert_int_eq(heard(fresh, ends[i][1], ends[i][0], 30000).path_mm, path_mm);
        changed += path_mm < before_mm[i] - 100;
    }
    ck_assert_int_gt(changed, 0);
    hearing_destroy(fresh);
    close_stage(&stage);
}

/* Between points of the builder's frame; 0 for no way. */
static void require_way(struct stage *stage, struct point from, struct point to, double way_mm) {
    struct hearing_check check =
        heard(stage->survey.hearing, built_point(&stage->built, from.x, from.y, from.z),
              built_point(&stage->built, to.x, to.y, to.z), SURVEY_RANGE_MM);
    REQUIRE(fabs((double)check.path_mm - way_mm) < 40, "the way is %d mm, not %.0f",
            (int)check.path_mm, way_mm);
}

/* The ear walks out of sight of the source, through a slit of 10 cm in a wall 0.5 m thick. */
TEST_EACH(a_way_bends_through_a_slit_as_the_straight_line_is_lost, 6) {
    struct stage stage = {.built.facing = index * INT64_C(13000)};
    built_room(&stage.built, (struct point){0}, 8000, 8000);
    built_box(&stage.built, (struct point){4000, -100, -20}, (struct point){4500, 3100, 3950});
    built_box(&stage.built, (struct point){4000, -100, 4050}, (struct point){4500, 3100, 8020});
    open_stage(&stage, index);
    for (int32_t z = 4200; z < 7500; z += 300)
        require_way(&stage, (struct point){1000, EAR_MM, 4000}, (struct point){7000, EAR_MM, z},
                    hypot(3500, 50) + hypot(2500, z - 4050));
    close_stage(&stage);
}

/* The two faces of the corner share no edge, and the way round the other ends is far longer. */
TEST_EACH(a_corner_whose_faces_are_cut_differently_is_still_a_corner, 6) {
    struct stage stage = {.built.facing = index * INT64_C(13000)};
    struct built *built = &stage.built;
    built_room(built, (struct point){-300, 0, -300}, 8000, 8000);
    built_quad(built, (struct point){0, -50, 0}, (struct point){0, 3050, 0},
               (struct point){7750, 3050, 0}, (struct point){7750, -50, 0});
    for (int32_t y = -50; y < 3000; y += 1550)
        built_quad(built, (struct point){0, y, 0}, (struct point){0, y, 7750},
                   (struct point){0, y + 1550, 7750}, (struct point){0, y + 1550, 0});
    open_stage(&stage, index);
    require_way(&stage, (struct point){5000, EAR_MM, -100}, (struct point){-100, EAR_MM, 6000},
                hypot(5000, 100) + hypot(6000, 100));
    require_way(&stage, (struct point){5000, EAR_MM, -100}, (struct point){5000, EAR_MM, 100}, 0);
    close_stage(&stage);
}

/* Each way goes round one end of a long wall. Half way along, the shorter changes ends. */
TEST_EACH(of_two_ways_that_are_almost_as_long_the_shorter_is_found, 4) {
    struct stage stage = {.built.facing = index * INT64_C(11000)};
    built_room(&stage.built, (struct point){-25000, 0, -25000}, 50000, 50000);
    built_box(&stage.built, (struct point){0, -100, -6000}, (struct point){300, 3100, 6000});
    open_stage(&stage, index);
    for (int32_t z = -600; z <= 600; z += 200)
        if (z)
            require_way(&stage, (struct point){-19000, EAR_MM, 0}, (struct point){17000, EAR_MM, z},
                        hypot(19000, 6000) + 300 + hypot(16700, 6000 - abs(z)));
    close_stage(&stage);
}

static bool count_sector(void *context, const struct level *level, const struct cube *cube,
                         struct bytes *packed) {
    (void)level;
    (void)cube;
    (void)packed;
    REQUIRE(++*(int *)context < 400, "the search has left the neighbourhood");
    return false;
}

TEST(a_noise_of_any_range_soon_gives_up_on_a_sealed_hut_in_a_huge_level) {
    struct stage stage = {0};
    built_box(&stage.built, (struct point){-4000000, -1000, -4000000},
              (struct point){4000000, -100, 4000000});
    built_room(&stage.built, (struct point){0}, 4000, 4000);
    open_stage(&stage, 0);
    int sectors = 0;
    hearing_stream_from(stage.survey.hearing, (struct sector_source){count_sector, &sectors, 0});
    struct point outside = {-3000, EAR_MM, 2000};
    ck_assert(
        !heard(stage.survey.hearing, outside, (struct point){2000, EAR_MM, 2000}, 5000000).heard);
    require_way(&stage, outside, (struct point){7000, EAR_MM, 2000}, 2 * hypot(3000, 1600) + 4000);
    close_stage(&stage);
}
