/* Doors on a mesh level, measured from the walls beside them. */
#include "content/fixture.h"
#include "world/mesh.h"
#include "world/world.h"

#include <stdlib.h>

/* A floor 1 m up, a ceiling 3 m above it, and a wall with no thickness along (3, 4) through the
 * origin, open from 0 to 1.5 m. */
static struct bytes encoded_level(void) {
    static const struct point vertices[] = {
        {-9000, 1000, -9000}, {9000, 1000, -9000}, {0, 1000, 9000},      {-9000, 4000, -9000},
        {9000, 4000, -9000},  {0, 4000, 9000},     {-3000, 1000, -4000}, {0, 1000, 0},
        {0, 4000, 0},         {900, 1000, 1200},   {900, 4000, 1200},    {3000, 1000, 4000}};
    static const struct triangle triangles[] = {
        {{0, 1, 2}}, {{3, 4, 5}}, {{6, 7, 8}}, {{9, 10, 11}}};
    struct mesh mesh = {.vertices = {vertices, COUNT_OF(vertices)},
                        .triangles = triangles,
                        .triangle_count = COUNT_OF(triangles),
                        .walker = WALKER_DEFAULT_SIZE};
    struct level *level = NULL;
    struct error error;
    REQUIRE_OK(level_make_mesh(&mesh, &level, &error), error);
    struct bytes encoded = {0};
    level_encode(level, &encoded);
    level_destroy(level);
    return encoded;
}

static enum status compile(const char *door, struct content **content, struct error *error) {
    struct bytes level = encoded_level();
    struct source source = {"s.yaml", scratch_printf("troupe: 1\ndoors: {front: {%s}}", door)};
    enum status status = content_restore_sources(&source, 1, bytes_span(&level), content, error);
    bytes_release(&level);
    return status;
}

static const struct {
    const char *door;
    struct doorway expected;
} doors[] = {
    {"at: [0.3, 1, 0.4]", {{450, 1000, 600}, 1500, 3000, 200, 126870}},
    {"at: [0.45, 2, 0.6], size: [2, 2.1]", {{450, 1000, 600}, 2000, 2100, 200, 126870}},
    {"at: [0.45, 1, 0.6], size: [0.1, 2, 1.6]", {{450, 1000, 600}, 1600, 2000, 100, 126870}},
    {"at: [0.45, 1, 0.6], size: 2, facing: -90", {{450, 1000, 600}, 2000, 3000, 200, 270000}},
    {"at: [4, 1, -4], size: [0.1, 2, 1.6]", {{4000, 1000, -4000}, 1600, 2000, 100, 90000}},
};

TEST_EACH(a_door_fills_its_opening_unless_it_says_otherwise, COUNT_OF(doors)) {
    struct content *content = NULL;
    struct error error;
    REQUIRE_OK(compile(doors[index].door, &content, &error), error);
    const struct doorway *found = level_mesh(content->level)->doorways;
    const struct doorway *expected = &doors[index].expected;
    ck_assert(point_equal(found->at, expected->at));
    ck_assert(point_equal(content->doors.items[0].at, expected->at));
    ck_assert_int_eq(found->width_mm, expected->width_mm);
    ck_assert_int_eq(found->height_mm, expected->height_mm);
    ck_assert_int_eq(found->thickness_mm, expected->thickness_mm);
    ck_assert_int_eq(found->facing, expected->facing);
    content_destroy(content);
}

TEST(a_walk_meets_a_doorway_on_its_own_storey) {
    struct content *content = NULL;
    struct world *world = NULL;
    struct error error;
    REQUIRE_OK(compile("at: [0.45, 1, 0.6]", &content, &error), error);
    REQUIRE_OK(content_make_world(content, &world, &error), error);
    struct point a = {450 - 800, 1000, 600 + 600};
    struct point b = {450 + 1600, 1000, 600 - 1200};
    struct door_crossing met;
    ck_assert(world_next_door(world, a, b, -1, &met) && met.door == 1);
    ck_assert(labs((long)met.enter_mm - 900) <= 1 && labs((long)met.leave_mm - 1100) <= 1);
    ck_assert(!world_next_door(world, a, b, met.leave_mm, &met));
    a.y = b.y = 4000;
    ck_assert(!world_next_door(world, a, b, -1, &met));
    world_destroy(world);
    content_destroy(content);
}

TEST(a_door_needs_walls_or_a_facing) {
    struct content *content = NULL;
    struct error error;
    ck_assert_int_eq(compile("at: [4, 1, -4]", &content, &error), STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "s.yaml:2:21: this door does not stand between two walls");
    ck_assert_int_eq(compile("at: [40, 1, 0]", &content, &error), STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "outside the mesh");
}
