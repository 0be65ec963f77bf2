/* Hearing on meshes, against the exact search of the same rooms and ways worked out by hand. */
#include "acoustics/mesh/cube.h"
#include "acoustics/rooms.h"
#include "support/test.h"
#include "world/world.h"

#include <math.h>

enum { EAR_MM = HEARING_EAR_HEIGHT_MM, LOUD_MM = 100000, EARS = 24 };

struct stage {
    struct built built;
    struct level *level;
    struct world *world;
    struct hearing *hearing;
};

/* The first is square to the axes; the others are at any angle, and ever further out. */
static struct built frame_for(int index) {
    struct random random = {.key = (uint64_t)index};
    int64_t reach_mm = index % 3 == 2 ? 990000000 : index ? 50000 : 0;
    struct built built = {.facing = index % 4 ? random_between(&random, 0, FULL_TURN)
                                              : index * INT64_C(11250)};
    built.origin.x = (int32_t)random_between(&random, -reach_mm, reach_mm);
    built.origin.y = (int32_t)random_between(&random, -reach_mm, reach_mm);
    built.origin.z = (int32_t)random_between(&random, -reach_mm, reach_mm);
    return built;
}

static void listen_afresh(struct stage *stage, struct sector_source source) {
    struct error error;
    hearing_destroy(stage->hearing);
    REQUIRE_OK(hearing_create(stage->world, &stage->hearing, &error), error);
    hearing_stream_from(stage->hearing, source);
}

static void open_stage(struct stage *stage) {
    struct error error;
    if (!stage->level)
        stage->level = built_level(&stage->built);
    REQUIRE_OK(world_create(stage->level, &stage->world, &error), error);
    listen_afresh(stage, (struct sector_source){0});
}

static void close_stage(struct stage *stage) {
    hearing_destroy(stage->hearing);
    world_destroy(stage->world);
    level_destroy(stage->level);
}

static struct point placed(const struct stage *stage, struct point at) {
    return built_point(&stage->built, at.x, at.y, at.z);
}

/* Between points of the builder's frame; 0 if it is not heard. */
static int64_t path_between(const struct stage *stage, struct point source, struct point ear,
                            int64_t range_mm) {
    struct hearing_check check = {.ear = placed(stage, ear), .range_mm = range_mm};
    struct error error;
    REQUIRE_OK(hearing_answer(stage->hearing, placed(stage, source), &check, 1, &error), error);
    return check.path_mm;
}

static int64_t flat_path(const struct stage *stage, int32_t x, int32_t z, int32_t ear_x,
                         int32_t ear_z, int64_t range_mm) {
    return path_between(stage, (struct point){x, EAR_MM, z}, (struct point){ear_x, EAR_MM, ear_z},
                        range_mm);
}

#define REQUIRE_NEAR(found, expected, slack)                                                       \
    REQUIRE(fabs((double)(found) - (expected)) <= (slack), "%s is %.0f, not %.0f", #found,         \
            (double)(found), (double)(expected))

TEST(the_graph_agrees_with_exact_shortest_ways) {
    struct agreement agreement = {0};
    for (int i = 0; i < 6; i++) {
        struct random random = {.key = (uint64_t)i};
        struct rooms rooms = {.side = 200, .built = frame_for(i)};
        rooms_make(&rooms, &random);
        rooms_compare(&rooms, &random, 20, 20000, &agreement);
        rooms_release(&rooms);
    }
    ck_assert_int_gt(agreement.heard, agreement.checks / 3);
    ck_assert_int_eq(agreement.leaks, 0);
    ck_assert_int_le(agreement.wrong, agreement.checks / 100);
    ck_assert_int_le(agreement.far_wrong, agreement.checks * 3 / 1000);
}

TEST_EACH(every_doorway_passes_sound_and_no_wall_does, 48) {
    bool open = index / 4 % 2;
    struct stage stage = {.built = frame_for(index)};
    built_rooms(&stage.built, 4, 2, 4000, open);
    open_stage(&stage);
    for (int32_t wall = 4000; wall < 16000; wall += 4000) {
        for (int32_t z = 300; z < 8000; z += 4000) {
            /* Each is 5 cm from the wall, and 1.2 m along it from the jamb. */
            int64_t path_mm = flat_path(&stage, wall - 100, z, wall + 100, z, LOUD_MM);
            REQUIRE_NEAR(path_mm, open ? 2502 : 0, open ? 60 : 0);
            REQUIRE_NEAR(flat_path(&stage, wall - 100, z, wall - 2100, z, LOUD_MM), 2000, 2);
            ck_assert_int_eq(flat_path(&stage, wall, z, wall - 2000, z, LOUD_MM), 0);
            ck_assert_int_eq(flat_path(&stage, wall - 2000, z, wall, z, LOUD_MM), 0);
        }
        ck_assert_int_eq(flat_path(&stage, wall + 900, 100, wall + 900, -100, LOUD_MM), 0);
    }
    close_stage(&stage);
}

TEST_EACH(a_surface_through_the_waypoints_of_open_air_lets_nothing_by, 3) {
    struct stage stage = {.built = {.origin = {537, 537, 537}, .facing = index * INT64_C(45000)}};
    built_box(&stage.built, (struct point){0}, (struct point){8000, 3000, 4000});
    built_quad(&stage.built, (struct point){4000, 0, 0}, (struct point){4000, 3000, 0},
               (struct point){4000, 3000, 4000}, (struct point){4000, 0, 4000});
    open_stage(&stage);
    ck_assert_int_eq(flat_path(&stage, 3950, 2000, 4050, 2000, LOUD_MM), 0);
    ck_assert_int_eq(flat_path(&stage, 1000, 50, 1000, -50, LOUD_MM), 0);
    REQUIRE_NEAR(flat_path(&stage, 1000, 2000, 3000, 2000, LOUD_MM), 2000, 2);
    close_stage(&stage);
}

TEST_EACH(sound_goes_over_a_wall_and_up_a_stairwell, 12) {
    struct stage stage = {.built = frame_for(index)};
    built_tower(&stage.built, 2);
    built_box(&stage.built, (struct point){30000, -200, -30000}, (struct point){60000, 0, 30000});
    built_wall(&stage.built, (struct point){45000, 0, -30000}, (struct point){45000, 0, 30000}, 0);
    open_stage(&stage);
    REQUIRE_NEAR(flat_path(&stage, 41950, 0, 48050, 4000, 20000),
                 hypot(2 * hypot(3000, 1400) + 100, 4000), 60);
    /* Round the edge of the slab, which is 0.2 m thick. */
    REQUIRE_NEAR(path_between(&stage, (struct point){4000, 1600, 5000},
                              (struct point){4000, 4600, 5000}, 20000),
                 hypot(3000, 1200) + 200 + hypot(3000, 1600), 100);
    close_stage(&stage);
}

static double to_slab_edge(struct point from, double x, double y) {
    return hypot(hypot(from.x - x, from.y - y), from.z - 2000);
}

/* From beyond the stairs, a way slides along the slab's lower edge until it meets the last step but
 * one, at x = 7.375 m, and along the upper edge until it meets the last. */
TEST(a_way_up_a_stairwell_slides_as_far_as_the_steps) {
    enum { PAIRS = 100 };
    struct stage stage = {0};
    struct random random = {.key = 1};
    built_tower(&stage.built, 2);
    open_stage(&stage);
    int wrong = 0;
    for (int i = 0; i < PAIRS; i++) {
        struct point ends[2];
        for (int32_t storey = 0; storey < 2; storey++) {
            ends[storey].x = (int32_t)random_between(&random, 8200, 11800);
            ends[storey].y = storey * BUILT_STOREY_MM + EAR_MM;
            ends[storey].z = (int32_t)random_between(&random, 2200, 5800);
        }
        double above_mm = INFINITY;
        for (int x = 7375; x < 7688; x++)
            above_mm = fmin(above_mm, hypot(x - 7375, 200) + to_slab_edge(ends[1], x, 3000));
        double exact_mm = to_slab_edge(ends[0], 7375, 2800) + above_mm;
        for (int way = 0; way < 2; way++)
            wrong +=
                fabs((double)path_between(&stage, ends[way], ends[!way], LOUD_MM) - exact_mm) > 100;
    }
    ck_assert_int_le(wrong, PAIRS / 20);
    close_stage(&stage);
}

TEST_EACH(a_way_up_to_a_balcony_takes_the_nearer_edge, 4) {
    struct stage stage = {.built = frame_for(index)};
    built_box(&stage.built, (struct point){0, -200, 0}, (struct point){20000, 0, 10000});
    built_box(&stage.built, (struct point){12000, 2800, 0}, (struct point){20000, 3000, 10000});
    open_stage(&stage);
    for (int32_t x = 12500; x < 15000; x += 500) {
        for (int32_t z = 5000; z < 10000; z += 500) {
            double in_mm = fmin(x - 12000, 10000 - z);
            double exact_mm = hypot(in_mm, 1200) + 200 + hypot(in_mm, 1600);
            REQUIRE_NEAR(
                path_between(&stage, (struct point){x, 1600, z}, (struct point){x, 4600, z}, 20000),
                exact_mm, 100);
        }
    }
    close_stage(&stage);
}

TEST(an_ear_stays_on_its_own_storey) {
    struct stage stage = {0};
    built_tower(&stage.built, 2);
    built_box(&stage.built, (struct point){9000, 0, 3000}, (struct point){11000, 1000, 5000});
    open_stage(&stage);
    /* Aloft, even within a step of the floor above; sunk into a stair. */
    for (int32_t y = 1200; y < 2790; y += 50)
        ck_assert_int_eq(hearing_ear(stage.world, (struct point){1000, y, 4000}).y, 2790);
    ck_assert_int_eq(hearing_ear(stage.world, (struct point){5600, 1490, 1000}).y, 1490 + EAR_MM);
    /* On the floor, and inside a machine. */
    ck_assert_int_eq(hearing_ear(stage.world, (struct point){1000, 0, 4000}).y, EAR_MM);
    ck_assert_int_eq(hearing_ear(stage.world, (struct point){10000, 0, 4000}).y, EAR_MM);
    close_stage(&stage);
}

TEST(a_point_far_outside_the_mesh_is_heard_round_it) {
    struct stage stage = {0};
    built_room(&stage.built, (struct point){0}, 4000, 4000);
    open_stage(&stage);
    REQUIRE_NEAR(flat_path(&stage, -300000, 1000, 5050, 1000, 400000),
                 hypot(299950, 1050) + 4100 + hypot(1000, 1050), 900);
    close_stage(&stage);
}

TEST_EACH(length_is_continuous_across_a_sector_border, 4) {
    struct stage stage = {
        .built = {.origin = {SECTOR_MM - 10000, -EAR_MM, -6000}, .facing = index * INT64_C(7000)}};
    built_rooms(&stage.built, 2, 1, 7000, true);
    open_stage(&stage);
    for (int32_t x = 7500; x < 13500; x += 50)
        REQUIRE_NEAR(flat_path(&stage, 5000, 500, x, 500, 20000),
                     hypot(1950, 2500) + 100 + hypot(x - 7050, 2500), 30);
    close_stage(&stage);
}

static void set_door(struct stage *stage, uint32_t number, bool open, int32_t transmission) {
    world_set_door(stage->world, number, (struct door){.open = open, .transmission = transmission});
}

TEST_EACH(a_door_counts_on_the_very_next_question, 12) {
    struct stage stage = {.built = frame_for(index)};
    built_rooms(&stage.built, 2, 2, 4000, true);
    built_door(&stage.built, (struct point){4000, 0, 2000}, FULL_TURN / 4);
    open_stage(&stage);
    double through = 2 * hypot(1950, 500) + 100;
    double round = 2 * hypot(500, 2950) + 200 + 2 * hypot(1450, 1450) + 100;
    for (int again = 0; again < 2; again++) {
        set_door(&stage, 1, true, 500);
        REQUIRE_NEAR(flat_path(&stage, 2000, 1000, 6000, 1000, 5000), through, 30);
        set_door(&stage, 1, false, 500);
        ck_assert_int_eq(flat_path(&stage, 2000, 1000, 6000, 1000, 8000), 0);
        REQUIRE_NEAR(flat_path(&stage, 2000, 1000, 6000, 1000, 8400), through, 30);
        ck_assert_int_eq(flat_path(&stage, 2000, 2000, 6000, 2000, 7900), 0);
        set_door(&stage, 1, false, 200);
        REQUIRE_NEAR(flat_path(&stage, 2000, 1000, 6000, 1000, 12000), round, 80);
        set_door(&stage, 1, false, 0);
        REQUIRE_NEAR(flat_path(&stage, 2000, 1000, 6000, 1000, LOUD_MM), round, 80);
    }
    close_stage(&stage);
}

static bool bake_sector(void *context, const struct level *level, const struct cube *cube,
                        struct bytes *packed) {
    ++*(int *)context;
    sector_bake(level, *cube, packed);
    return true;
}

TEST_EACH(a_demolition_counts_on_the_very_next_question, 8) {
    struct stage stage = {.built = frame_for(index)};
    built_rooms(&stage.built, 2, 1, 8000, false);
    open_stage(&stage);
    int loads = 0;
    listen_afresh(&stage, (struct sector_source){bake_sector, &loads, 0});
    ck_assert_int_eq(flat_path(&stage, 6000, 1000, 10000, 1000, LOUD_MM), 0);
    struct error error;
    struct demolition hole = {placed(&stage, (struct point){8000, EAR_MM, 4000}), 1000};
    REQUIRE_OK(world_demolish(stage.world, hole, &error), error);
    int64_t path_mm = flat_path(&stage, 6000, 1000, 10000, 1000, LOUD_MM);
    REQUIRE_NEAR(path_mm, 2 * hypot(1950, 2000) + 100, 200);
    for (int with_source = 0; with_source < 2; with_source++) {
        listen_afresh(&stage, (struct sector_source){with_source ? bake_sector : NULL, &loads, 0});
        ck_assert_int_eq(flat_path(&stage, 6000, 1000, 10000, 1000, LOUD_MM), path_mm);
    }
    close_stage(&stage);
}

static bool bake_cut_short(void *context, const struct level *level, const struct cube *cube,
                           struct bytes *packed) {
    bake_sector(context, level, cube, packed);
    packed->size -= packed->size / (size_t)(2 + *(int *)context);
    return true;
}

TEST_EACH(an_answer_owes_nothing_to_other_listeners_earlier_questions_or_the_budget, 3) {
    struct random random = {.key = (uint64_t)index};
    struct rooms rooms = {.side = 160, .built = frame_for(index)};
    rooms_make(&rooms, &random);
    struct stage together = {.built = rooms.built, .level = rooms.mesh};
    struct stage alone = together;
    open_stage(&together);
    open_stage(&alone);
    int loads = 0;
    struct sector_source sources[] = {
        {0}, {bake_sector, &loads, 200000}, {bake_cut_short, &loads, 0}};
    listen_afresh(&alone, sources[index]);
    for (int noise = 0; noise < (index == 1 ? 1 : 8); noise++) {
        struct point source = rooms_point(&rooms, &random, (struct point){0}, 0);
        struct point ears[EARS];
        struct hearing_check checks[EARS];
        for (int i = 0; i < EARS; i++) {
            ears[i] = rooms_point(&rooms, &random, source, 20000);
            checks[i] = (struct hearing_check){.ear = placed(&together, ears[i]),
                                               .range_mm = random_between(&random, 10000, 40000)};
        }
        struct error error;
        REQUIRE_OK(
            hearing_answer(together.hearing, placed(&together, source), checks, EARS, &error),
            error);
        for (int i = EARS; i--;)
            ck_assert_int_eq(path_between(&alone, source, ears[i], checks[i].range_mm),
                             checks[i].path_mm);
    }
    if (index == 1)
        ck_assert_uint_le(hearing_resident_bytes(alone.hearing), sources[1].budget_bytes);
    together.level = alone.level = NULL;
    close_stage(&together);
    close_stage(&alone);
    rooms_release(&rooms);
}

TEST(outdoorness_falls_from_a_field_to_a_wall_to_a_room) {
    struct stage stage = {0};
    built_room(&stage.built, (struct point){0}, 40000, 4000);
    open_stage(&stage);
    const struct point places[] = {
        {20000, EAR_MM, -9000}, {20000, 500, -100}, {20000, EAR_MM, 2000}};
    const double expected[] = {1000, 500, 0};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        int32_t outdoorness = hearing_outdoorness(stage.hearing, places[i]);
        REQUIRE_NEAR(outdoorness, expected[i], i == 1 ? 100 : 0);
    }
    close_stage(&stage);
}
