/* The geometry of a mesh level, as integers. A triangle has no thickness and two sides. */
#ifndef TROUPE_WORLD_MESH_MESH_H
#define TROUPE_WORLD_MESH_MESH_H

#include "world/level.h"

/* A mesh may lie anywhere, but spans no more than this. */
enum {
    MESH_WIDTH_LIMIT_MM = 10000000,
    MESH_HEIGHT_LIMIT_MM = 4000000,
    MESH_ORIGIN_LIMIT_MM = POINT_LIMIT_MM - 1000000, /* no coordinate is further out */
    MESH_TRIANGLE_LIMIT = 4000000,
    MESH_VERTEX_LIMIT = 3 * MESH_TRIANGLE_LIMIT,
    MESH_DOOR_LIMIT = 100000,
    MESH_DOOR_SIZE_LIMIT_MM = 50000,
};

enum {
    WALKER_LEAST_RADIUS_MM = 50,
    WALKER_GREATEST_RADIUS_MM = 2000,
    WALKER_LEAST_HEIGHT_MM = 100,
    WALKER_GREATEST_HEIGHT_MM = 10000,
    WALKER_GREATEST_SLOPE = 80000,
};

#define WALKER_DEFAULT_SIZE ((struct walker_size){300, 1800, 400, 45000})

struct triangle {
    uint32_t corners[3]; /* indexes of vertices */
};

/* Whom the floors are found for. */
struct walker_size {
    int32_t radius_mm, height_mm, step_mm;
    int32_t slope; /* the steepest, in thousandths of a degree */
};

/* A door on a mesh level: the box that fills its opening, where the mesh itself has none. */
struct doorway {
    struct point at; /* the middle of its threshold */
    int32_t width_mm, height_mm, thickness_mm;
    int32_t facing; /* the way through it */
};

struct mesh {
    struct points vertices;
    const struct triangle *triangles;
    size_t triangle_count;
    struct walker_size walker;
    const struct doorway *doorways; /* door n is the nth */
    uint32_t door_count;
    struct point least, greatest; /* its bounds; level_make_mesh fills them in */
};

/* Checks and copies it. What is wrong with it is bad input. */
enum status level_make_mesh(const struct mesh *mesh, struct level **level, struct error *error);
/* NULL for any other kind of level. */
const struct mesh *level_mesh(const struct level *level);

/* Whether it is too steep to walk on, and so is something that a demolition removes. */
bool mesh_is_wall(const struct mesh *mesh, size_t triangle);
/* Whether a walker whose feet are at a point is in a doorway, or within rounding of it. */
bool mesh_doorway_holds(const struct mesh *mesh, const struct doorway *doorway, struct point feet);

/* For level.c. Each leaves the pool with an error, or fills in `mesh` with memory of the pool's. */
struct pool;
void mesh_copy(struct pool *pool, const struct mesh *source, struct mesh *mesh);
void mesh_decode(struct pool *pool, struct span encoded, struct mesh *mesh);
void mesh_encode(const struct mesh *mesh, struct bytes *out);

#endif
