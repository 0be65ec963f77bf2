/* Meshes that tests build from boxes. */
#include "built.h"

#include "base/fixed.h"
#include "support/test.h"

struct point built_point(const struct built *built, int64_t x, int64_t y, int64_t z) {
    return point_offset(built->origin, built->facing, point_make(x, y, z));
}

static uint32_t add_vertices(struct built *built, const struct point *points, size_t count) {
    size_t first = built->vertices.size / sizeof(struct point);
    for (size_t i = 0; i < count; i++) {
        struct point at = point_offset(built->origin, built->facing, points[i]);
        bytes_append(&built->vertices, &at, sizeof at);
    }
    return (uint32_t)first;
}

static void add_face(struct built *built, uint32_t first, const uint32_t corners[4]) {
    for (size_t i = 1; i < 3; i++) {
        struct triangle half = {{first + corners[0], first + corners[i], first + corners[i + 1]}};
        bytes_append(&built->triangles, &half, sizeof half);
    }
}

void built_quad(struct built *built, struct point a, struct point b, struct point c,
                struct point d) {
    add_face(built, add_vertices(built, (struct point[]){a, b, c, d}, 4), (uint32_t[]){0, 1, 2, 3});
}

/* A box whose top is at `near_top` on the side of least x. Faces are wound outwards. */
static void add_solid(struct built *built, struct point least, struct point greatest,
                      int32_t near_top) {
    static const uint32_t faces[][4] = {{0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1},
                                        {4, 5, 7, 6}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    struct point corners[8];
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        int32_t top = i & 1 ? greatest.y : near_top;
        corners[i] = (struct point){i & 1 ? greatest.x : least.x, i & 2 ? top : least.y,
                                    i & 4 ? greatest.z : least.z};
    }
    uint32_t first = add_vertices(built, corners, COUNT_OF(corners));
    for (size_t i = 0; i < COUNT_OF(faces); i++)
        add_face(built, first, faces[i]);
}

void built_box(struct built *built, struct point least, struct point greatest) {
    add_solid(built, least, greatest, greatest.y);
}

void built_ramp(struct built *built, struct point least, struct point greatest) {
    add_solid(built, least, greatest, least.y);
}

void built_stairs(struct built *built, struct point least, struct point greatest, int32_t steps) {
    for (int32_t i = 0; i < steps; i++) {
        struct point near = point_between(least, greatest, i, steps);
        struct point far = point_between(least, greatest, i + 1, steps);
        built_box(built, (struct point){near.x, near.y, least.z},
                  (struct point){far.x, far.y, greatest.z});
    }
}

static void add_wall_part(struct built *built, struct point from, bool along_x, int32_t start,
                          int32_t end, int32_t bottom) {
    int32_t half = BUILT_WALL_MM / 2;
    built_box(built,
              (struct point){from.x + (along_x ? start : -half), from.y + bottom,
                             from.z + (along_x ? -half : start)},
              (struct point){from.x + (along_x ? end : half), from.y + BUILT_STOREY_MM,
                             from.z + (along_x ? half : end)});
}

void built_wall(struct built *built, struct point from, struct point to, int32_t doorway_mm) {
    bool along_x = from.z == to.z;
    int32_t start = -BUILT_WALL_MM / 2;
    if (doorway_mm) {
        int32_t jamb = doorway_mm - BUILT_DOOR_WIDTH_MM / 2;
        add_wall_part(built, from, along_x, start, jamb, 0);
        start = jamb + BUILT_DOOR_WIDTH_MM;
        add_wall_part(built, from, along_x, jamb, start, BUILT_DOOR_HEIGHT_MM);
    }
    add_wall_part(built, from, along_x, start,
                  (int32_t)point_distance(from, to) + BUILT_WALL_MM / 2, 0);
}

void built_door(struct built *built, struct point at, int64_t facing) {
    struct doorway door = {point_offset(built->origin, built->facing, at), BUILT_DOOR_WIDTH_MM,
                           BUILT_DOOR_HEIGHT_MM, BUILT_WALL_MM,
                           (int32_t)fixed_wrap_angle(facing + built->facing)};
    bytes_append(&built->doorways, &door, sizeof door);
}

static void add_outer_walls(struct built *built, struct point least, int32_t width_mm,
                            int32_t depth_mm) {
    struct point east = {least.x + width_mm, least.y, least.z};
    struct point south = {least.x, least.y, least.z + depth_mm};
    struct point far = {east.x, least.y, south.z};
    built_wall(built, least, east, 0);
    built_wall(built, least, south, 0);
    built_wall(built, east, far, 0);
    built_wall(built, south, far, 0);
}

/* Its top is at the height of `least`. */
static void add_slab(struct built *built, struct point least, int32_t width_mm, int32_t depth_mm) {
    built_box(built, (struct point){least.x, least.y - BUILT_SLAB_MM, least.z},
              (struct point){least.x + width_mm, least.y, least.z + depth_mm});
}

void built_room(struct built *built, struct point least, int32_t width_mm, int32_t depth_mm) {
    add_slab(built, least, width_mm, depth_mm);
    add_outer_walls(built, least, width_mm, depth_mm);
    least.y += BUILT_STOREY_MM + BUILT_SLAB_MM;
    add_slab(built, least, width_mm, depth_mm);
}

void built_rooms(struct built *built, int32_t columns, int32_t rows, int32_t side_mm, bool open) {
    built_room(built, (struct point){0}, columns * side_mm, rows * side_mm);
    int32_t doorway_mm = open ? side_mm / 2 : 0;
    for (int32_t i = 0; i < columns * rows; i++) {
        struct point at = {i % columns * side_mm, 0, i / columns * side_mm};
        if (at.x)
            built_wall(built, at, (struct point){at.x, 0, at.z + side_mm}, doorway_mm);
        if (at.z)
            built_wall(built, at, (struct point){at.x + side_mm, 0, at.z}, doorway_mm);
    }
}

void built_tower(struct built *built, int32_t storeys) {
    add_slab(built, (struct point){0}, 12000, 6000);
    add_slab(built, (struct point){0, storeys * BUILT_STOREY_MM + BUILT_SLAB_MM, 0}, 12000, 6000);
    for (int32_t y = 0; y < storeys * BUILT_STOREY_MM; y += BUILT_STOREY_MM) {
        add_outer_walls(built, (struct point){0, y, 0}, 12000, 6000);
        if (!y)
            continue;
        built_stairs(built, (struct point){3000, y - BUILT_STOREY_MM, 0},
                     (struct point){8000, y, 2000}, 16);
        add_slab(built, (struct point){0, y, 2000}, 12000, 4000);
        add_slab(built, (struct point){0, y, 0}, 3000, 2000);
        add_slab(built, (struct point){8000, y, 0}, 4000, 2000);
    }
}

struct mesh built_mesh(const struct built *built) {
    REQUIRE(!built->vertices.failed && !built->triangles.failed && !built->doorways.failed,
            "out of memory");
    const void *vertices = built->vertices.data;
    const void *triangles = built->triangles.data;
    const void *doorways = built->doorways.data;
    return (struct mesh){.vertices = {vertices, built->vertices.size / sizeof(struct point)},
                         .triangles = triangles,
                         .triangle_count = built->triangles.size / sizeof(struct triangle),
                         .walker = built->walker.radius_mm ? built->walker : WALKER_DEFAULT_SIZE,
                         .doorways = doorways,
                         .door_count = (uint32_t)(built->doorways.size / sizeof(struct doorway))};
}

struct level *built_level(struct built *built) {
    struct mesh mesh = built_mesh(built);
    struct level *level = NULL;
    struct error error;
    REQUIRE_OK(level_make_mesh(&mesh, &level, &error), error);
    built_release(built);
    return level;
}

void built_obj(const struct built *built, struct bytes *text) {
    struct mesh mesh = built_mesh(built);
    for (size_t i = 0; i < mesh.vertices.count; i++) {
        struct point at = mesh.vertices.items[i];
        bytes_printf(text, "v %.3f %.3f %.3f\n", at.x / 1e3, at.y / 1e3, at.z / 1e3);
    }
    for (size_t i = 0; i < mesh.triangle_count; i++) {
        const uint32_t *corners = mesh.triangles[i].corners;
        bytes_printf(text, "f %u %u %u\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
    }
}

void built_release(struct built *built) {
    bytes_release(&built->vertices);
    bytes_release(&built->triangles);
    bytes_release(&built->doorways);
}
