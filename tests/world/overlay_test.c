/* Doors and demolition on grids, against a fresh level that is drawn as the changes left it. */
#include "acoustics/hearing.h"
#include "nav/nav.h"
#include "support/scratch.h"
#include "support/test.h"
#include "world/drawn.h"
#include "world/edit.h"
#include "world/grid.h"
#include "world/world.h"

#include <math.h>

static const struct door locked = {.locked = true, .transmission = 500};
static struct error error;

static void demolish_both(struct drawn *drawn, struct random *random) {
    int size = drawn->cell_mm;
    struct demolition blast = {
        point_make(random_between(random, -size, (int64_t)(drawn->columns + 1) * size), 0, 0),
        random_below(random, 2) ? 0 : random_between(random, 1, INT64_C(2) * size)};
    blast.at.z = (int32_t)random_between(random, -size, (int64_t)(drawn->rows + 1) * size);
    REQUIRE_OK(world_demolish(drawn->world, blast, &error), error);
    for (int row = 0; row < drawn->rows; row++) {
        for (int column = 0; column < drawn->columns; column++) {
            double x = blast.at.x - column * size;
            double z = blast.at.z - row * size;
            double gap = hypot(fmax(0, fmax(-x, x - size)), fmax(0, fmax(-z, z - size)));
            if (gap <= (double)blast.radius_mm && (blast.radius_mm || (x < size && z < size)) &&
                drawn_letter(drawn, column, row) == '#')
                drawn->text.data[row * (drawn->columns + 1) + column] = '.';
        }
    }
}

static void change_a_door(struct world *world, struct random *random) {
    if (!world_door_count(world))
        return;
    uint64_t state = random_below(random, 4);
    world_set_door(world, (uint32_t)random_between(random, 1, world_door_count(world)),
                   (struct door){state == 0, state != 1, 500});
}

/* Locked doors become gaps, which stop walkers alone. */
static struct drawn redrawn_for_walkers(const struct drawn *drawn) {
    struct bytes text = {0};
    for (int row = 0; row < drawn->rows; row++) {
        for (int column = 0; column < drawn->columns; column++) {
            uint32_t door = grid_door_at(level_grid(drawn->level), column, row);
            char letter = drawn_letter(drawn, column, row);
            bytes_append(&text, door && world_door_is_wall(drawn->world, door) ? "~" : &letter, 1);
        }
        bytes_append_text(&text, "\n");
    }
    struct drawn fresh = drawn_from_text(bytes_text(&text), drawn->cell_mm);
    bytes_release(&text);
    return fresh;
}

static void require_same_paths(const struct drawn *drawn, struct nav *used, struct random *random) {
    struct drawn fresh = redrawn_for_walkers(drawn);
    struct nav *nav = NULL;
    REQUIRE_OK(nav_create(fresh.world, &nav, &error), error);
    for (int i = 0; i < 10; i++) {
        struct point from = drawn_free_point(&fresh, STOPS_WALKERS, random);
        struct point to = drawn_free_point(drawn, STOPS_WALKERS, random);
        struct nav_path a;
        struct nav_path b;
        REQUIRE_OK(nav_plan(used, from, to, &a, &error), error);
        REQUIRE_OK(nav_plan(nav, from, to, &b, &error), error);
        REQUIRE(a.found == b.found && a.points.count == b.points.count, "question %d", i);
        for (size_t k = 0; k < a.points.count; k++)
            REQUIRE(point_equal(a.points.items[k], b.points.items[k]), "question %d", i);
    }
    size_t size = ((size_t)drawn->rows + 1) * sizeof(uint32_t);
    REQUIRE(!memcmp(world_grid(drawn->world)->floor_before, world_grid(fresh.world)->floor_before,
                    size),
            "the floor is miscounted");
    nav_destroy(nav);
    drawn_release(&fresh);
}

static void require_same_hearing(struct drawn *drawn, struct hearing *used, struct random *random) {
    struct drawn fresh = drawn_from_text(bytes_text(&drawn->text), drawn->cell_mm);
    for (uint32_t door = 1; door <= world_door_count(fresh.world); door++)
        world_set_door(fresh.world, door, *world_door(drawn->world, door));
    struct hearing *hearing = NULL;
    REQUIRE_OK(hearing_create(fresh.world, &hearing, &error), error);
    for (int i = 0; i < 5; i++) {
        struct point source = drawn_free_point(drawn, STOPS_SOUND, random);
        struct hearing_check a = {.range_mm = INT64_C(25) * drawn->cell_mm,
                                  .ear = drawn_free_point(drawn, STOPS_SOUND, random)};
        struct hearing_check b = a;
        REQUIRE_OK(hearing_answer(used, source, &a, 1, &error), error);
        REQUIRE_OK(hearing_answer(hearing, source, &b, 1, &error), error);
        REQUIRE(a.heard == b.heard && a.path_mm == b.path_mm, "noise %d", i);
    }
    hearing_destroy(hearing);
    drawn_release(&fresh);
}

TEST_EACH(the_next_answer_is_that_of_a_level_drawn_so, 40) {
    struct random random = {.key = (uint64_t)index};
    struct drawn drawn = drawn_at_random(&random, 20, index % 4 ? "####~+/" : "#");
    struct nav *nav = NULL;
    struct hearing *hearing = NULL;
    REQUIRE_OK(nav_create(drawn.world, &nav, &error), error);
    REQUIRE_OK(hearing_create(drawn.world, &hearing, &error), error);
    for (int change = 0; change < 20; change++) {
        if (random_below(&random, 2))
            demolish_both(&drawn, &random);
        else
            change_a_door(drawn.world, &random);
        require_same_paths(&drawn, nav, &random);
        require_same_hearing(&drawn, hearing, &random);
    }
    hearing_destroy(hearing);
    nav_destroy(nav);
    drawn_release(&drawn);
}

TEST(changes_stay_in_their_own_world) {
    struct drawn drawn = drawn_from_text(".+#.\n", 1000);
    world_set_door(drawn.world, 1, (struct door){.open = true, .locked = true});
    world_set_door(drawn.world, 1, (struct door){0});
    ck_assert_uint_eq(world_last_edit(drawn.world), 0);
    world_set_door(drawn.world, 1, locked);
    struct point wall = {2500, 0, 500};
    REQUIRE_OK(world_demolish(drawn.world, (struct demolition){wall, 0}, &error), error);
    ck_assert(world_on_floor(drawn.world, wall) && level_in_wall(drawn.level, wall));
    struct point door = {1500, 0, 500};
    ck_assert(!world_on_floor(drawn.world, door) && level_on_floor(drawn.level, door));
    drawn_release(&drawn);
}

TEST(a_walker_leaves_a_locked_door_by_its_nearer_side) {
    struct drawn drawn = drawn_from_text("..#..\n..+..\n..#..\n", 1000);
    world_set_door(drawn.world, 1, locked);
    struct nav *nav = NULL;
    REQUIRE_OK(nav_create(drawn.world, &nav, &error), error);
    struct point inside = {2700, 0, 1500};
    struct point east = {4500, 0, 1500};
    struct point west = {500, 0, 1500};
    struct nav_path path;
    REQUIRE_OK(nav_plan(nav, inside, west, &path, &error), error);
    ck_assert(!path.found);
    REQUIRE_OK(nav_plan(nav, inside, east, &path, &error), error);
    ck_assert(path.found && path.length_mm == 1800 && point_equal(path.points.items[0], inside));
    ck_assert(world_can_walk(drawn.world, inside, east));
    ck_assert(world_can_walk(drawn.world, inside, (struct point){2750, 0, 1500}));
    ck_assert(!world_can_walk(drawn.world, inside, (struct point){2650, 0, 1500}));
    ck_assert(!world_can_walk(drawn.world, inside, west));
    ck_assert(!world_can_walk(drawn.world, east, inside));
    struct point anywhere;
    ck_assert(nav_random_reachable(nav, inside, 0, &(struct random){0}, &anywhere));
    ck_assert_int_ge(anywhere.x, 3000);
    nav_destroy(nav);
    drawn_release(&drawn);
}

static const struct {
    struct point a, b;
    int64_t after_mm;
    struct door_crossing expected;
} walks[] = {
    {{500, 0, 1500}, {6500, 0, 1500}, -1, {1, 1500, 2500}},
    {{500, 0, 1500}, {6500, 0, 1500}, 2499, {1, 1500, 2500}},
    {{500, 0, 1500}, {6500, 0, 1500}, 2500, {2, 3500, 5500}},
    {{500, 0, 1500}, {6500, 0, 1500}, 5500, {0}},
    {{6500, 0, 1000}, {500, 0, 1000}, -1, {2, 500, 2500}}, /* along the jambs */
    {{2000, 0, 500}, {2000, 0, 2500}, -1, {0}},            /* along the wall, past the door */
    {{1500, 0, 500}, {2000, 0, 1000}, -1, {0}},
    {{2200, 0, 1100}, {2500, 0, 1500}, -1, {1, 0, 500}},
    {{2500, 0, 1500}, {2500, 0, 1500}, -1, {1, 0, 0}},
    {{7500, 0, 1500}, {8500, 0, 500}, -1, {3, 707, 707}}, /* between a door and a wall's corner */
};

TEST_EACH(a_walk_meets_the_doors_that_it_goes_through, COUNT_OF(walks)) {
    struct drawn drawn = drawn_from_text("..#.##.#.\n..+.//..+\n..#.##...\n", 1000);
    struct door_crossing met;
    bool found =
        world_next_door(drawn.world, walks[index].a, walks[index].b, walks[index].after_mm, &met);
    ck_assert_uint_eq(found ? met.door : 0, walks[index].expected.door);
    ck_assert_int_eq(found ? met.enter_mm : 0, walks[index].expected.enter_mm);
    ck_assert_int_eq(found ? met.leave_mm : 0, walks[index].expected.leave_mm);
    drawn_release(&drawn);
}
