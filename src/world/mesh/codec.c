/* Encodes and decodes a mesh.
 *
 * Each number is a signed 32-bit integer, as a zigzag varint (7 bits a byte, least significant
 * first, no padding). In order: the walker's four sizes; the counts of vertices, triangles and
 * doors; each vertex, as a delta from the one before; each corner's index, likewise; and seven
 * numbers for each doorway. A mesh has exactly one encoding, and the decoder accepts no other. */
#include "base/pool.h"
#include "world/mesh.h"

enum { GROUP_BITS = 7, MORE = 1 << GROUP_BITS, GROUP_LIMIT = 5 };

static void put(struct bytes *out, int64_t number) {
    uint8_t groups[GROUP_LIMIT];
    size_t count = 0;
    uint64_t rest = number < 0 ? (uint64_t)-number * 2 - 1 : (uint64_t)number * 2;
    for (; rest >= MORE; rest >>= GROUP_BITS)
        groups[count++] = (uint8_t)(rest | MORE);
    groups[count++] = (uint8_t)rest;
    bytes_append(out, groups, count);
}

static void put_point(struct bytes *out, struct point at, struct point before) {
    put(out, at.x - before.x);
    put(out, at.y - before.y);
    put(out, at.z - before.z);
}

void mesh_encode(const struct mesh *mesh, struct bytes *out) {
    put(out, mesh->walker.radius_mm);
    put(out, mesh->walker.height_mm);
    put(out, mesh->walker.step_mm);
    put(out, mesh->walker.slope);
    put(out, (int64_t)mesh->vertices.count);
    put(out, (int64_t)mesh->triangle_count);
    put(out, mesh->door_count);
    for (size_t i = 0; i < mesh->vertices.count; i++)
        put_point(out, mesh->vertices.items[i],
                  i ? mesh->vertices.items[i - 1] : (struct point){0});
    int64_t before = 0;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        put(out, mesh->triangles[i / 3].corners[i % 3] - before);
        before = mesh->triangles[i / 3].corners[i % 3];
    }
    for (uint32_t i = 0; i < mesh->door_count; i++) {
        const struct doorway *door = &mesh->doorways[i];
        put_point(out, door->at, (struct point){0});
        put(out, door->width_mm);
        put(out, door->height_mm);
        put(out, door->thickness_mm);
        put(out, door->facing);
    }
}

struct mesh_decoder {
    struct pool *pool;
    struct span rest;
    struct mesh *mesh;
};

static void require(const struct mesh_decoder *in, bool condition) {
    if (!condition)
        pool_fail(in->pool, STATUS_BAD_INPUT, "its mesh is not well formed");
}

/* Reads the next number, and returns it plus `before`. */
static int32_t take(struct mesh_decoder *in, int64_t before) {
    uint64_t bits = 0;
    uint8_t group = MORE;
    for (size_t i = 0; group & MORE; i++) {
        require(in, in->rest.size && i < GROUP_LIMIT);
        group = *in->rest.data++;
        in->rest.size--;
        require(in, group || !i);
        bits |= (uint64_t)(group & (MORE - 1)) << GROUP_BITS * i;
    }
    int64_t number = before + (bits % 2 ? -(int64_t)(bits / 2) - 1 : (int64_t)(bits / 2));
    require(in, fixed_abs(number) <= POINT_LIMIT_MM);
    return (int32_t)number;
}

/* Each counted item takes at least three bytes, which limits what a false count can allocate. */
static uint32_t take_count(struct mesh_decoder *in) {
    int32_t count = take(in, 0);
    require(in, count >= 0 && (size_t)count <= in->rest.size / 3);
    return (uint32_t)count;
}

static struct point take_point(struct mesh_decoder *in, struct point at) {
    at.x = take(in, at.x);
    at.y = take(in, at.y);
    at.z = take(in, at.z);
    return at;
}

static void take_doorway(struct mesh_decoder *in, struct doorway *door) {
    door->at = take_point(in, (struct point){0});
    door->width_mm = take(in, 0);
    door->height_mm = take(in, 0);
    door->thickness_mm = take(in, 0);
    door->facing = take(in, 0);
    require(in, door->facing == fixed_wrap_angle(door->facing));
}

static void take_mesh(void *context) {
    struct mesh_decoder *in = context;
    struct mesh raw = {0};
    raw.walker.radius_mm = take(in, 0);
    raw.walker.height_mm = take(in, 0);
    raw.walker.step_mm = take(in, 0);
    raw.walker.slope = take(in, 0);
    raw.vertices.count = take_count(in);
    raw.triangle_count = take_count(in);
    raw.door_count = take_count(in);
    struct point *vertices = pool_alloc(in->pool, raw.vertices.count, sizeof *vertices);
    struct triangle *triangles = pool_alloc(in->pool, raw.triangle_count, sizeof *triangles);
    struct doorway *doorways = pool_alloc(in->pool, raw.door_count, sizeof *doorways);
    for (size_t i = 0; i < raw.vertices.count; i++)
        vertices[i] = take_point(in, i ? vertices[i - 1] : (struct point){0});
    int32_t index = 0;
    for (size_t i = 0; i < 3 * raw.triangle_count; i++) {
        index = take(in, index);
        triangles[i / 3].corners[i % 3] = (uint32_t)index;
    }
    for (uint32_t i = 0; i < raw.door_count; i++)
        take_doorway(in, &doorways[i]);
    require(in, !in->rest.size);
    raw.vertices.items = vertices;
    raw.triangles = triangles;
    raw.doorways = doorways;
    mesh_copy(in->pool, &raw, in->mesh);
    pool_free(in->pool, vertices);
    pool_free(in->pool, triangles);
    pool_free(in->pool, doorways);
}

void mesh_decode(struct pool *pool, struct span encoded, struct mesh *mesh) {
    struct error error;
    enum status status =
        pool_run(pool, take_mesh, &(struct mesh_decoder){pool, encoded, mesh}, &error);
    if (status == STATUS_BAD_INPUT)
        pool_fail(pool, STATUS_DAMAGED, "the recorded level is damaged: %s", error.message);
    if (status != STATUS_OK)
        pool_fail_with(pool, &error);
}
