/* Sound goes round and over solids that block it, and never through a wall of them. */
#include "acoustics/rooms.h"
#include "acoustics/yard.h"
#include "support/test.h"
#include "world/edit.h"

#include <math.h>
#include <stdlib.h>

enum { EAR_MM = HEARING_EAR_HEIGHT_MM, FAR_MM = 100000, EARS = 16, MIDDLE_MM = YARD_MM / 2 };

static const struct point north = {MIDDLE_MM, EAR_MM, 4000};
static const struct point south = {MIDDLE_MM, EAR_MM, 9000};

static void open_empty(struct yard *yard, int index) {
    yard_draw(yard, (enum yard_kind)(index % YARD_KINDS));
    yard_open(yard);
}

static struct solid wall_of(int32_t x, int32_t width_mm, int32_t height_mm) {
    return (struct solid){
        .at = {x, 0, MIDDLE_MM}, .size = {width_mm, height_mm, 200}, .blocks = BLOCKS_SOUND};
}

static void require_path(const struct yard *yard, struct point source, struct point ear,
                         double length_mm) {
    struct hearing_check check = yard_ask(yard, source, ear, FAR_MM);
    REQUIRE(check.heard && fabs((double)check.path_mm - length_mm) <= 3, "%d mm, not %.0f",
            (int)check.path_mm, length_mm);
    ck_assert(yard_ask(yard, source, ear, check.path_mm).heard);
    ck_assert(!yard_ask(yard, source, ear, check.path_mm - 1).heard);
}

TEST_EACH(sound_goes_round_or_over_a_solid_whichever_is_shorter, YARD_KINDS) {
    struct yard yard;
    open_empty(&yard, index);
    yard_add(&yard, wall_of(MIDDLE_MM, 2000, 2900));
    require_path(&yard, north, south, hypot(1900, 1000) + 200 + hypot(2900, 1000));
    yard_remove(&yard, 0);
    require_path(&yard, north, south, 5000);
    yard_add(&yard, wall_of(MIDDLE_MM, 8000, 2500));
    double over_mm = hypot(1900, 900) + 200 + hypot(2900, 900);
    require_path(&yard, north, south, over_mm);
    require_path(&yard, north, (struct point){south.x + 3000, south.y, south.z},
                 hypot(over_mm, 3000));
    yard_close(&yard);
}

TEST_EACH(solids_that_let_sound_through_change_nothing, YARD_KINDS) {
    struct yard yard;
    open_empty(&yard, index);
    struct solid wall = wall_of(MIDDLE_MM, 10000, YARD_HEIGHT_MM);
    wall.blocks = BLOCKS_WALKERS | BLOCKS_SIGHT;
    yard_add(&yard, wall);
    require_path(&yard, north, south, 5000);
    yard_close(&yard);
}

TEST_EACH(a_wall_that_touches_the_level_all_round_stops_sound, 2) {
    struct yard yard;
    open_empty(&yard, YARD_GRID + index);
    for (int32_t i = 0; i < 5; i++) {
        struct solid piece = wall_of(2002 + 1999 * i, 1996, YARD_HEIGHT_MM - 2 * SOLID_TOUCH_MM);
        piece.at.y = SOLID_TOUCH_MM;
        piece.at.x += i == 0 ? -1 : i == 4;
        piece.size.x += i % 4 ? 0 : 2;
        yard_add(&yard, piece);
    }
    struct error error;
    struct hearing_way way;
    struct hearing_check check = {.ear = south, .range_mm = FAR_MM};
    REQUIRE_OK(hearing_explain(yard.hearing, north, &check, &way, &error), error);
    ck_assert_int_eq(way.verdict, HEARING_NO_WAY);
    /* Along a seam, and from the wall's very surface. */
    ck_assert(!yard_ask(&yard, (struct point){3001, EAR_MM, 4000},
                        (struct point){3001, EAR_MM, 9000}, FAR_MM)
                   .heard);
    ck_assert(!yard_ask(&yard, (struct point){3001, EAR_MM, MIDDLE_MM - 100}, south, FAR_MM).heard);
    require_path(&yard, (struct point){MIDDLE_MM, EAR_MM, MIDDLE_MM - 100}, north, 1900);
    yard_remove(&yard, 2);
    require_path(&yard, north, south, 5000);
    yard_close(&yard);
}

TEST_EACH(a_hut_at_any_angle_is_sealed_until_its_roof_comes_off, 4 * YARD_KINDS) {
    struct yard yard;
    open_empty(&yard, index);
    struct point middle = {MIDDLE_MM, 0, MIDDLE_MM};
    int64_t facing = (int64_t)index / YARD_KINDS * 12347;
    int32_t thickness_mm = index % 2 ? SOLID_LEAST_SIZE_MM : 200;
    for (int64_t side = facing; side < facing + FULL_TURN; side += FULL_TURN / 4)
        yard_add(&yard, (struct solid){.at = point_offset(middle, side,
                                                          (struct point){thickness_mm / 2, 0,
                                                                         1501 + thickness_mm / 2}),
                                       .size = {3000 + thickness_mm, 2200, thickness_mm},
                                       .facing = side,
                                       .blocks = BLOCKS_SOUND});
    yard_add(&yard, (struct solid){.at = {MIDDLE_MM, 2200 + SOLID_TOUCH_MM, MIDDLE_MM},
                                   .size = {3000, 100, 3000},
                                   .facing = facing,
                                   .blocks = BLOCKS_SOUND});
    struct point inside = {MIDDLE_MM, EAR_MM, MIDDLE_MM};
    struct point outside = point_offset(inside, facing, (struct point){0, 0, 4000});
    ck_assert(!yard_ask(&yard, inside, outside, POINT_LIMIT_MM).heard);
    ck_assert(!yard_ask(&yard, outside, inside, POINT_LIMIT_MM).heard);
    /* What lies on a shelf in the hut sounds from under the roof. */
    ck_assert_int_lt(hearing_ear(yard.world, (struct point){MIDDLE_MM, 1000, MIDDLE_MM}).y, 2200);
    yard_remove(&yard, 4);
    require_path(&yard, inside, outside,
                 hypot(1501, 600) + thickness_mm + hypot(2499 - thickness_mm, 600));
    yard_close(&yard);
}

TEST(the_largest_solid_works_at_the_edge_of_the_world) {
    enum { SIZE_MM = SOLID_GREATEST_SIZE_MM, EDGE_MM = POINT_LIMIT_MM - 2 * SIZE_MM };
    struct yard yard;
    open_empty(&yard, YARD_OPEN);
    yard_add(&yard, (struct solid){.at = {EDGE_MM, 0, -EDGE_MM},
                                   .size = {SIZE_MM, SIZE_MM, SIZE_MM},
                                   .blocks = BLOCKS_SOUND});
    struct point source = {EDGE_MM - SIZE_MM, EAR_MM, -EDGE_MM};
    struct point ear = {EDGE_MM + SIZE_MM, EAR_MM, -EDGE_MM};
    struct hearing_check check = yard_ask(&yard, source, ear, INT64_MAX);
    ck_assert_double_eq_tol((double)check.path_mm, SIZE_MM * (1 + sqrt(2)), 3);
    source.x = -EDGE_MM;
    check = yard_ask(&yard, source, ear, INT64_MAX);
    ck_assert_double_eq_tol(
        (double)check.path_mm,
        hypot(2.0 * EDGE_MM - SIZE_MM / 2.0, SIZE_MM / 2.0) + SIZE_MM * (1 + sqrt(0.5)), 3);
    yard_close(&yard);
}

TEST_EACH(a_solid_in_an_open_doorway_sends_sound_through_a_closed_door, 2) {
    struct yard yard;
    yard_draw(&yard, (enum yard_kind)(YARD_GRID + index));
    memcpy(yard.cells[6], "###+####.###", YARD_CELLS);
    yard_open(&yard);
    struct point source = {3500, EAR_MM, 4000};
    struct point ear = {3500, EAR_MM, 9000};
    struct error error;
    struct hearing_way way;
    struct hearing_check check = {.ear = ear};
    const struct spread spread = {1000, 60000, FALLOFF_LINEAR};
    struct solid plug = {
        .at = {8500, 0, 6500}, .size = {1000, YARD_HEIGHT_MM, 200}, .blocks = BLOCKS_SOUND};
    yard_add(&yard, (struct solid){.at = {3500, 2000, 6500},
                                   .size = {1000, 1000, 1000},
                                   .blocks = BLOCKS_SOUND});
    REQUIRE_OK(hearing_loudest_way(yard.hearing, source, &spread, &check, &way, &error), error);
    ck_assert(check.heard && way.door_count == 0 && check.path_mm > 10000);
    yard_add(&yard, plug);
    REQUIRE_OK(hearing_loudest_way(yard.hearing, source, &spread, &check, &way, &error), error);
    ck_assert(way.door_count == 1 && way.gain == DOOR_USUAL_TRANSMISSION && check.path_mm == 5000);
    ck_assert(yard_ask(&yard, source, ear, 10000).heard &&
              !yard_ask(&yard, source, ear, 9999).heard);
    yard_close(&yard);
}

static void open_random(struct yard *yard, int index, struct random *random, char opening,
                        int solids) {
    yard_draw(yard, (enum yard_kind)(index % YARD_KINDS));
    yard_scatter_walls(yard, random, opening);
    yard_open(yard);
    for (int i = 0; i < solids; i++)
        yard_add(yard, yard_random_solid(random));
}

static struct point point_outside_solids(const struct yard *yard, struct random *random) {
    for (;;) {
        struct point at = yard_random_point(yard, random);
        bool is_outside = true;
        for (size_t i = 0; i < yard->solid_count; i++)
            is_outside &= solid_distance_mm(yard->solids[i], point2_of(at)) > 20;
        if (is_outside)
            return at;
    }
}

TEST_EACH(paths_are_clear_and_as_short_as_a_brute_force_finds, 8 * YARD_KINDS) {
    struct random random = {.key = (uint64_t)index};
    struct yard yard;
    open_random(&yard, index, &random, '.', 7);
    struct point source = point_outside_solids(&yard, &random);
    struct point ears[EARS];
    double shortest_mm[EARS];
    for (size_t i = 0; i < EARS; i++)
        ears[i] = point_outside_solids(&yard, &random);
    yard_brute_force(&yard, source, ears, EARS, shortest_mm);
    int longer = 0;
    for (size_t i = 0; i < EARS; i++) {
        struct error error;
        struct hearing_way way;
        struct hearing_check check = {.ear = ears[i], .range_mm = FAR_MM};
        REQUIRE_OK(hearing_explain(yard.hearing, source, &check, &way, &error), error);
        int64_t excess_mm = check.path_mm - (int64_t)shortest_mm[i];
        REQUIRE(check.heard == (shortest_mm[i] >= 0) && excess_mm > -100 && excess_mm < 200,
                "ear %d: %d mm, not %.0f", (int)i, (int)check.path_mm, shortest_mm[i]);
        longer += excess_mm > 25;
        for (size_t leg = 1; leg < way.points.count; leg++)
            REQUIRE(!yard_is_pierced(&yard, way.points.items[leg - 1], way.points.items[leg]),
                    "ear %d", (int)i);
    }
    ck_assert_int_le(longer, 2);
    yard_close(&yard);
}

/* Each run of wall cells in a row becomes a solid, in the frame of the rooms' mesh. */
static void add_walls_as_solids(const struct rooms *rooms, struct world *world) {
    const char *text = (const char *)rooms->text.data;
    for (int32_t cell = 0; cell < rooms->side * (rooms->side + 1); cell++) {
        int32_t run = (int32_t)strspn(text + cell, "#");
        if (!run)
            continue;
        int32_t x = cell % (rooms->side + 1) * ROOMS_CELL_MM + run * ROOMS_CELL_MM / 2;
        int32_t z = cell / (rooms->side + 1) * ROOMS_CELL_MM + ROOMS_CELL_MM / 2;
        struct solid solid = {.at = built_point(&rooms->built, x, 0, z),
                              .size = {run * ROOMS_CELL_MM, FAR_MM, ROOMS_CELL_MM},
                              .facing = rooms->built.facing,
                              .blocks = BLOCKS_SOUND};
        const struct solid *added = NULL;
        struct error error;
        REQUIRE_OK(world_add_solid(world, &solid, &added, &error), error);
        cell += run;
    }
}

TEST_EACH(rooms_built_of_solids_at_any_angle_sound_like_rooms_on_a_grid, 2) {
    struct random random = {.key = (uint64_t)index};
    struct rooms rooms = {.side = 120, .built.facing = (int64_t)index * 27183};
    rooms_make(&rooms, &random);
    struct yard exact = {.level = rooms.grid};
    struct yard built;
    struct error error;
    open_empty(&built, YARD_OPEN);
    add_walls_as_solids(&rooms, built.world);
    REQUIRE_OK(world_create(rooms.grid, &exact.world, &error), error);
    REQUIRE_OK(hearing_create(exact.world, &exact.hearing, &error), error);
    for (int i = 0; i < 60; i++) {
        struct point a = rooms_point(&rooms, &random, (struct point){0}, 0);
        struct point b = rooms_point(&rooms, &random, a, 0);
        struct hearing_check wanted = yard_ask(&exact, a, b, FAR_MM);
        struct hearing_check found = yard_ask(&built, built_point(&rooms.built, a.x, a.y, a.z),
                                              built_point(&rooms.built, b.x, b.y, b.z), FAR_MM);
        REQUIRE(found.heard == wanted.heard && llabs(found.path_mm - wanted.path_mm) <= 30,
                "pair %d: %d mm, not %d", i, (int)found.path_mm, (int)wanted.path_mm);
    }
    hearing_destroy(exact.hearing);
    world_destroy(exact.world);
    yard_close(&built);
    rooms_release(&rooms);
}

static void require_same(const struct hearing_check *a, const struct hearing_check *b) {
    REQUIRE(a->heard == b->heard && a->path_mm == b->path_mm && a->level == b->level,
            "%d mm and level %d, not %d mm and level %d", (int)a->path_mm, (int)a->level,
            (int)b->path_mm, (int)b->level);
}

TEST_EACH(a_solid_is_not_there_for_a_source_or_an_ear_inside_it, 2 * YARD_KINDS) {
    struct random random = {.key = (uint64_t)index};
    struct yard yard;
    open_random(&yard, index, &random, '+', 6);
    for (int i = 0; i < 10; i++) {
        struct point inside = point_outside_solids(&yard, &random);
        struct point other = point_outside_solids(&yard, &random);
        struct hearing_check out = yard_ask(&yard, inside, other, FAR_MM);
        struct hearing_check in = yard_ask(&yard, other, inside, FAR_MM);
        yard_add(&yard, (struct solid){.at = {inside.x, 0, inside.z},
                                       .size = {2000, YARD_HEIGHT_MM, 1000},
                                       .facing = (int64_t)i * 10000,
                                       .blocks = BLOCKS_SOUND});
        yard_ask(&yard, north, south, FAR_MM);
        struct hearing_check boxed = yard_ask(&yard, inside, other, FAR_MM);
        require_same(&boxed, &out);
        boxed = yard_ask(&yard, other, inside, FAR_MM);
        require_same(&boxed, &in);
        yard_remove(&yard, yard.solid_count - 1);
    }
    yard_close(&yard);
}

static void edit_at_random(struct yard *yard, struct random *random) {
    struct error error;
    uint64_t choice = random_below(random, 8);
    uint32_t doors = world_door_count(yard->world);
    if (choice < 2 && yard->solid_count) {
        yard_remove(yard, (size_t)random_below(random, yard->solid_count));
    } else if (choice == 2 && yard->kind != YARD_OPEN) {
        struct point at = yard_random_point(yard, random);
        at = (struct point){at.x, EAR_MM, 3500 + 3000 * (at.z % 3)};
        REQUIRE_OK(world_demolish(yard->world, (struct demolition){at, 800}, &error), error);
    } else if (choice == 3 && doors) {
        uint64_t bits = random_next(random);
        world_set_door(yard->world, 1 + (uint32_t)(bits >> 8) % doors,
                       (struct door){bits & 1, bits & 2, bits & 4 ? 300 : 800});
    } else {
        yard_add(yard, yard_random_solid(random));
    }
}

/* Makes the same world in the opposite order, with no queries in between. */
static void build_afresh(const struct yard *yard, struct yard *fresh) {
    struct error error;
    *fresh = *yard;
    fresh->solid_count = 0;
    yard_open(fresh);
    for (size_t i = yard->solid_count; i--;)
        yard_add(fresh, *yard->solids[i]);
    struct demolitions holes = world_demolitions(yard->world);
    for (size_t i = holes.count; i--;)
        REQUIRE_OK(world_demolish(fresh->world, holes.items[i], &error), error);
    for (uint32_t door = 1; door <= world_door_count(yard->world); door++)
        world_set_door(fresh->world, door, *world_door(yard->world, door));
}

/* `yard` is asked about all the ears at once, and `fresh` about each alone. */
static void require_same_answers(const struct yard *yard, const struct yard *fresh,
                                 struct random *random) {
    const struct spread spread = {1000, 25000, FALLOFF_LOG};
    struct error error;
    struct point source = yard_random_point(yard, random);
    struct hearing_check noises[6];
    struct hearing_check hums[COUNT_OF(noises)];
    for (size_t i = 0; i < COUNT_OF(noises); i++) {
        hums[i] = noises[i] = (struct hearing_check){.ear = yard_random_point(yard, random)};
        noises[i].range_mm = random_between(random, 5000, 25000);
    }
    REQUIRE_OK(hearing_answer(yard->hearing, source, noises, COUNT_OF(noises), &error), error);
    REQUIRE_OK(hearing_levels(yard->hearing, source, &spread, hums, COUNT_OF(hums), &error), error);
    for (size_t i = 0; i < COUNT_OF(noises); i++) {
        struct hearing_way way;
        struct hearing_check alone = noises[i];
        REQUIRE_OK(hearing_explain(fresh->hearing, source, &alone, &way, &error), error);
        require_same(&noises[i], &alone);
        REQUIRE_OK(hearing_loudest_way(fresh->hearing, source, &spread, &alone, &way, &error),
                   error);
        require_same(&hums[i], &alone);
    }
}

TEST_EACH(after_random_edits_every_answer_is_that_of_a_world_built_afresh, 3 * YARD_KINDS) {
    struct random random = {.key = (uint64_t)index};
    struct yard yard;
    open_random(&yard, index, &random, '+', 0);
    for (int round = 0; round < 8; round++) {
        for (int i = 0; i < 3; i++)
            edit_at_random(&yard, &random);
        for (int i = 0; i < WORLD_EDITS_KEPT / 2 && round == 5; i++) {
            yard_add(&yard, wall_of(MIDDLE_MM, 1000, 1000));
            yard_remove(&yard, yard.solid_count - 1);
        }
        struct yard fresh;
        build_afresh(&yard, &fresh);
        require_same_answers(&yard, &fresh, &random);
        yard_close(&fresh);
    }
    yard_close(&yard);
}

/* The level is much wider than a noise's range, so most cached lines outlive each demolition. */
TEST(lines_cached_on_a_grid_follow_each_demolition) {
    struct random random = {.key = 1};
    struct rooms rooms = {.side = 150};
    rooms_make(&rooms, &random);
    struct yard kept = {0};
    struct error error;
    REQUIRE_OK(world_create(rooms.grid, &kept.world, &error), error);
    REQUIRE_OK(hearing_create(kept.world, &kept.hearing, &error), error);
    for (int round = 0; round < 150; round++) {
        struct yard fresh = kept;
        struct point at = rooms_point(&rooms, &random, (struct point){0}, 0);
        REQUIRE_OK(world_demolish(kept.world, (struct demolition){at, 700}, &error), error);
        REQUIRE_OK(hearing_create(kept.world, &fresh.hearing, &error), error);
        for (int i = 0; i < 40; i++) {
            struct point source = rooms_point(&rooms, &random, at, i % 2 ? 6000 : 0);
            struct point ear = rooms_point(&rooms, &random, source, 6000);
            struct hearing_check found = yard_ask(&kept, source, ear, 8000);
            struct hearing_check wanted = yard_ask(&fresh, source, ear, 8000);
            require_same(&found, &wanted);
        }
        hearing_destroy(fresh.hearing);
    }
    hearing_destroy(kept.hearing);
    world_destroy(kept.world);
    rooms_release(&rooms);
}

TEST_EACH(the_range_decides_only_whether_a_detour_is_heard, 3 * YARD_KINDS) {
    struct random random = {.key = (uint64_t)index};
    struct yard yard;
    open_random(&yard, index, &random, '.', 8);
    for (int i = 0; i < 20; i++) {
        struct point source = yard_random_point(&yard, &random);
        struct point ear = yard_random_point(&yard, &random);
        struct hearing_check far = yard_ask(&yard, source, ear, FAR_MM);
        struct hearing_check near = yard_ask(&yard, source, ear, far.path_mm);
        require_same(&near, &far);
        REQUIRE(!yard_ask(&yard, source, ear, far.path_mm - 1).heard, "pair %d", i);
    }
    yard_close(&yard);
}
