/* The geometry of a mesh level, as integers. A triangle has no thickness and two sides. */
#ifndef TROUPE_WORLD_MESH_H
#define TROUPE_WORLD_MESH_H

#include "world/level.h"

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

#endif
