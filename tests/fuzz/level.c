/* libFuzzer target: any bytes as an encoded level. One that decodes must encode to the same bytes,
 * and its random floor points must be on the floor and have a path to whatever they can reach. */
#include "base/pool.h"
#include "nav/nav.h"
#include "world/mesh.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MESH_KIND = 2, QUICK_WIDTH_MM = 40000, WALKS = 8 };

struct peek {
    struct pool pool;
    struct span encoded;
    struct mesh mesh;
};

static void decode_mesh(void *context) {
    struct peek *peek = context;
    mesh_decode(&peek->pool, peek->encoded, &peek->mesh);
}

/* Finding the floors of a wide mesh takes seconds, in which nothing new is tried. */
static bool is_slow(struct span encoded) {
    if (!encoded.size || encoded.data[0] != MESH_KIND)
        return false;
    struct peek peek = {.encoded = {encoded.data + 1, encoded.size - 1}};
    struct error error;
    bool slow = pool_run(&peek.pool, decode_mesh, &peek, &error) == STATUS_OK &&
                point_distance(peek.mesh.least, peek.mesh.greatest) > QUICK_WIDTH_MM;
    pool_release(&peek.pool);
    return slow;
}

static void walk(const struct level *level) {
    struct world *world = NULL;
    struct nav *nav = NULL;
    struct error error;
    struct random random = {0};
    struct point from;
    struct point to;
    struct nav_path path;
    ENSURE(!world_create(level, &world, &error) && !nav_create(world, &nav, &error));
    for (size_t i = 0; i < WALKS && level_random_floor(level, &random, &from); i++) {
        ENSURE(nav_random_reachable(nav, from, 0, &random, &to));
        ENSURE(!nav_plan(nav, from, to, &path, &error) && path.found);
    }
    nav_destroy(nav);
    world_destroy(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct span encoded = {data, size};
    struct level *level = NULL;
    struct error error;
    if (is_slow(encoded) || level_decode(encoded, &level, &error) != STATUS_OK)
        return 0;
    struct bytes again = {0};
    level_encode(level, &again);
    ENSURE(span_equal(bytes_span(&again), encoded));
    bytes_release(&again);
    walk(level);
    level_destroy(level);
    return 0;
}
