/* The geometry of a mesh level: triangles with integer coordinates, doorways, and the walker's
 * size. The importer and the scenario compiler fill this in. A triangle has two sides and no
 * thickness. */
#pragma once

#include "world/level.h"

/* A mesh may be placed anywhere, but its extent is limited. */
enum {
    MESH_WIDTH_LIMIT_MM = 10000000,
    MESH_HEIGHT_LIMIT_MM = 4000000,
    MESH_ORIGIN_LIMIT_MM = POINT_LIMIT_MM - 1000000, /* the largest magnitude of a coordinate */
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

/* The agent that the navigation mesh is built for. */
struct walker_size {
    int32_t radius_mm, height_mm, step_mm;
    int32_t slope; /* the steepest that can be walked, in thousandths of a degree */
};

/* A door on a mesh level: a box that fills an opening in the mesh. */
struct doorway {
    struct point at; /* the middle of its threshold */
    int32_t width_mm, height_mm, thickness_mm;
    int32_t facing; /* the direction of passing through it */
};

struct mesh {
    struct points vertices;
    const struct triangle *triangles;
    size_t triangle_count;
    struct walker_size walker;
    const struct doorway *doorways; /* door n is doorways[n - 1] */
    uint32_t door_count;
    struct point least, greatest; /* its bounds; level_make_mesh fills them in */
};

/* Makes a level from a copy of the mesh. An invalid mesh gives STATUS_BAD_INPUT. */
enum status level_make_mesh(const struct mesh *mesh, struct level **level, struct error *error);
/* Returns the level's mesh, or NULL if it is not a mesh level. */
const struct mesh *level_mesh(const struct level *level);

/* Returns whether a triangle is too steep to walk on. Demolitions remove only such walls. */
bool mesh_is_wall(const struct mesh *mesh, size_t triangle);
/* Returns whether a walker with its feet at this point is in the doorway, allowing for rounding. */
bool mesh_doorway_holds(const struct mesh *mesh, const struct doorway *doorway, struct point feet);

/* For level.c. mesh_copy and mesh_decode validate the mesh and allocate it in the pool, or fail the
 * pool. */
struct pool;
void mesh_copy(struct pool *pool, const struct mesh *source, struct mesh *mesh);
void mesh_decode(struct pool *pool, struct span encoded, struct mesh *mesh);
void mesh_encode(const struct mesh *mesh, struct bytes *out);
