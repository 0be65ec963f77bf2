/* The nearest floor, against a scan of every point of a lattice. */
#include "apps/import/import.h"
#include "content/content.h"
#include "support/scratch.h"
#include "support/test.h"
#include "world/mesh/navmesh.h"
#include "world/nearest_floor.h"

enum { PITCH_MM = 100, SIDE_MM = 12000, POINTS = 60 };

static struct world *world_of(const struct level *level) {
    struct world *world = NULL;
    struct error error;
    REQUIRE_OK(world_create(level, &world, &error), error);
    return world;
}

static struct level *grid_of(const char *text) {
    struct level *level = NULL;
    struct error error;
    struct grid_source source = {.file = "grid", .text = {(const uint8_t *)text, strlen(text)}};
    REQUIRE_OK(level_read_grid(&source, &level, &error), error);
    return level;
}

static int64_t least_distance_mm(const struct world *world, struct point from) {
    int64_t least = INT64_MAX;
    for (int32_t x = 0; x <= SIDE_MM; x += PITCH_MM)
        for (int32_t z = 0; z <= SIDE_MM; z += PITCH_MM)
            if (point_distance(from, (struct point){x, 0, z}) < least &&
                world_on_floor(world, (struct point){x, 0, z}))
                least = point_distance(from, (struct point){x, 0, z});
    return least;
}

/* The scan goes right up to walls and low ceilings. The answer may keep `room_mm` from them. */
static void check_against_scan(const struct world *world, struct random *random, int64_t room_mm) {
    for (int i = 0; i < POINTS; i++) {
        int64_t x = random_between(random, -3000, SIDE_MM);
        struct point from = point_make(x, 0, random_between(random, -3000, SIDE_MM));
        struct point floor;
        REQUIRE(world_nearest_floor(world, from, &floor) && world_on_floor(world, floor),
                "no floor from [%d, %d]", from.x, from.z);
        REQUIRE(point_distance(from, floor) <= least_distance_mm(world, from) + room_mm,
                "a floor is nearer to [%d, %d]", from.x, from.z);
    }
}

TEST_EACH(on_a_grid_it_is_as_near_as_a_scan_finds, 4) {
    struct random random = random_stream((uint64_t)index, NULL, "grid");
    struct bytes text = {0};
    for (int cell = 0; cell < 100; cell++)
        bytes_printf(&text, "%c%s", cell && random_below(&random, 12) ? '#' : '.',
                     cell % 10 == 9 ? "\n" : "");
    struct level *level = grid_of(bytes_text(&text));
    struct world *world = world_of(level);
    check_against_scan(world, &random, 425); /* 0.3 m along each axis */
    world_destroy(world);
    level_destroy(level);
    bytes_release(&text);
}

TEST(on_a_mesh_it_is_as_near_as_a_scan_finds) {
    struct random random = random_stream(1, NULL, "mesh");
    struct content *content = NULL;
    struct error error;
    REQUIRE_OK(
        content_load(source_path("examples/townhouse.yaml"), &mesh_importer, &content, &error),
        error);
    struct world *world = world_of(content->level);
    check_against_scan(world, &random, world_navmesh(world)->reach_mm);
    world_destroy(world);
    content_destroy(content);
}

TEST(a_level_that_is_all_wall_has_none) {
    struct level *level = grid_of("##\n##\n");
    struct world *world = world_of(level);
    struct point floor;
    ck_assert(!world_nearest_floor(world, (struct point){500, 0, 500}, &floor));
    world_destroy(world);
    level_destroy(level);
}
