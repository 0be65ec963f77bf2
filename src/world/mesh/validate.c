/* Validates a mesh, and classifies its triangles as walls or floors. */
#include "world/mesh.h"

#include "base/pool.h"

#include <inttypes.h>

static bool within(int64_t value, int64_t least, int64_t greatest) {
    return value >= least && value <= greatest;
}

static bool near_origin(struct point at) {
    return fixed_max(fixed_abs(at.x), fixed_max(fixed_abs(at.y), fixed_abs(at.z))) <=
           MESH_ORIGIN_LIMIT_MM;
}

static void check_walker(struct pool *pool, struct walker_size walker) {
    if (!within(walker.radius_mm, WALKER_LEAST_RADIUS_MM, WALKER_GREATEST_RADIUS_MM))
        pool_fail(pool, STATUS_BAD_INPUT, "a walker's radius must be from 0.05 to 2 metres");
    if (!within(walker.height_mm, WALKER_LEAST_HEIGHT_MM, WALKER_GREATEST_HEIGHT_MM))
        pool_fail(pool, STATUS_BAD_INPUT, "a walker's height must be from 0.1 to 10 metres");
    if (!within(walker.step_mm, 0, (walker.height_mm - 1) / 2))
        pool_fail(pool, STATUS_BAD_INPUT, "a walker's step must be less than half of its height");
    if (!within(walker.slope, 0, WALKER_GREATEST_SLOPE))
        pool_fail(pool, STATUS_BAD_INPUT, "a walker's slope must be from 0 to 80 degrees");
}

static void check_triangles(struct pool *pool, const struct mesh *mesh) {
    if (!mesh->triangle_count)
        pool_fail(pool, STATUS_BAD_INPUT, "the mesh has no triangles");
    if (mesh->triangle_count > MESH_TRIANGLE_LIMIT || mesh->vertices.count > MESH_VERTEX_LIMIT)
        pool_fail(pool, STATUS_BAD_INPUT,
                  "the mesh has more than %d triangles or %d vertices; use its collision geometry",
                  MESH_TRIANGLE_LIMIT, MESH_VERTEX_LIMIT);
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (size_t corner = 0; corner < 3; corner++)
            if (mesh->triangles[i].corners[corner] >= mesh->vertices.count)
                pool_fail(pool, STATUS_BAD_INPUT,
                          "triangle %zu has the vertex index %" PRIu32
                          ", but there are only %zu vertices",
                          i + 1, mesh->triangles[i].corners[corner], mesh->vertices.count);
}

static void find_bounds(struct pool *pool, struct mesh *mesh) {
    struct point least = mesh->vertices.items[0];
    struct point greatest = least;
    for (size_t i = 1; i < mesh->vertices.count; i++) {
        struct point at = mesh->vertices.items[i];
        least = point_make(fixed_min(least.x, at.x), fixed_min(least.y, at.y),
                           fixed_min(least.z, at.z));
        greatest = point_make(fixed_max(greatest.x, at.x), fixed_max(greatest.y, at.y),
                              fixed_max(greatest.z, at.z));
    }
    int64_t width = fixed_max((int64_t)greatest.x - least.x, (int64_t)greatest.z - least.z);
    int64_t height = (int64_t)greatest.y - least.y;
    if (width > MESH_WIDTH_LIMIT_MM || height > MESH_HEIGHT_LIMIT_MM)
        pool_fail(pool, STATUS_BAD_INPUT,
                  "the mesh is %" PRId64 " m wide and %" PRId64 " m high, and the limits are %d m "
                  "and %d m; if it is in millimetres set scale to 0.001, or in centimetres to 0.01",
                  width / FIXED_ONE, height / FIXED_ONE, MESH_WIDTH_LIMIT_MM / FIXED_ONE,
                  MESH_HEIGHT_LIMIT_MM / FIXED_ONE);
    if (!near_origin(least) || !near_origin(greatest))
        pool_fail(pool, STATUS_BAD_INPUT,
                  "the mesh is more than %d km from the origin; move it nearer",
                  MESH_ORIGIN_LIMIT_MM / FIXED_ONE / FIXED_ONE);
    mesh->least = least;
    mesh->greatest = greatest;
}

static bool near_mesh(const struct mesh *mesh, struct point at) {
    enum { MARGIN_MM = 10000 };
    return within(at.x, mesh->least.x - MARGIN_MM, mesh->greatest.x + MARGIN_MM) &&
           within(at.y, mesh->least.y - MARGIN_MM, mesh->greatest.y + MARGIN_MM) &&
           within(at.z, mesh->least.z - MARGIN_MM, mesh->greatest.z + MARGIN_MM);
}

static void check_doorways(struct pool *pool, const struct mesh *mesh) {
    if (mesh->door_count > MESH_DOOR_LIMIT)
        pool_fail(pool, STATUS_BAD_INPUT, "the mesh has more than %d doors", MESH_DOOR_LIMIT);
    for (uint32_t i = 0; i < mesh->door_count; i++) {
        const struct doorway *door = &mesh->doorways[i];
        if (!near_mesh(mesh, door->at))
            pool_fail(pool, STATUS_BAD_INPUT, "door %" PRIu32 " is outside the mesh", i + 1);
        if (!within(door->width_mm, 1, MESH_DOOR_SIZE_LIMIT_MM) ||
            !within(door->height_mm, 1, MESH_DOOR_SIZE_LIMIT_MM) ||
            !within(door->thickness_mm, 1, MESH_DOOR_SIZE_LIMIT_MM))
            pool_fail(pool, STATUS_BAD_INPUT,
                      "each side of door %" PRIu32 " must be from 0.001 to %d metres", i + 1,
                      MESH_DOOR_SIZE_LIMIT_MM / FIXED_ONE);
    }
}

void mesh_copy(struct pool *pool, const struct mesh *source, struct mesh *mesh) {
    *mesh = *source;
    check_walker(pool, mesh->walker);
    check_triangles(pool, mesh);
    find_bounds(pool, mesh);
    check_doorways(pool, mesh);
    mesh->vertices.items =
        pool_copy(pool, source->vertices.items, source->vertices.count * sizeof(struct point));
    mesh->triangles =
        pool_copy(pool, source->triangles, source->triangle_count * sizeof(struct triangle));
    struct doorway *doorways = pool_alloc(pool, source->door_count, sizeof *doorways);
    for (uint32_t i = 0; i < source->door_count; i++) {
        doorways[i] = source->doorways[i];
        doorways[i].facing = (int32_t)fixed_wrap_angle(doorways[i].facing);
    }
    mesh->doorways = doorways;
}

bool mesh_is_wall(const struct mesh *mesh, size_t triangle) {
    /* Rounding to millimetres must not turn a ramp of exactly the steepest slope into a wall. */
    enum { LEEWAY = 250, NORMAL_LIMIT = 1 << 30 };
    const uint32_t *corners = mesh->triangles[triangle].corners;
    struct point a = mesh->vertices.items[corners[0]];
    struct point b = mesh->vertices.items[corners[1]];
    struct point c = mesh->vertices.items[corners[2]];
    int64_t x = fixed_abs((int64_t)(b.y - a.y) * (c.z - a.z) - (int64_t)(b.z - a.z) * (c.y - a.y));
    int64_t y = fixed_abs((int64_t)(b.z - a.z) * (c.x - a.x) - (int64_t)(b.x - a.x) * (c.z - a.z));
    int64_t z = fixed_abs((int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x));
    if (!y || !(x | z))
        return !y;
    for (; (x | y | z) >= NORMAL_LIMIT; z /= 2) {
        x /= 2;
        y /= 2;
    }
    int64_t sine = 0;
    int64_t cosine = 0;
    fixed_direction(mesh->walker.slope + LEEWAY, &sine, &cosine);
    return fixed_sqrt((uint64_t)(x * x + z * z)) * cosine > y * sine;
}
