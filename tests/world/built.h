/* Meshes that tests build from boxes. Lengths are millimetres, in the builder's own frame. */
#pragma once

#include "world/mesh.h"

enum {
    BUILT_WALL_MM = 100,
    BUILT_SLAB_MM = 200,
    BUILT_STOREY_MM = 3000,
    BUILT_DOOR_WIDTH_MM = 1000,
    BUILT_DOOR_HEIGHT_MM = 2100,
};

/* All zeroes is empty. What is added is turned by `facing` and then moved to `origin`; both may
 * change between additions. */
struct built {
    struct point origin;
    int64_t facing;
    struct walker_size walker; /* zeroes for the default */
    struct bytes vertices, triangles, doorways;
};

/* Where a point of the builder's frame is in the level. */
struct point built_point(const struct built *built, int64_t x, int64_t y, int64_t z);

void built_quad(struct built *built, struct point a, struct point b, struct point c,
                struct point d);
void built_box(struct built *built, struct point least, struct point greatest);
/* A storey high, centred on a line along x or z. `doorway_mm` is from `from` to the middle of an
 * opening, or 0 for none. */
void built_wall(struct built *built, struct point from, struct point to, int32_t doorway_mm);
/* A door that fills such an opening; `facing` is the way through it. */
void built_door(struct built *built, struct point at, int64_t facing);
/* A floor, a ceiling and four walls, centred on the edges of a rectangle at the height of `least`.
 */
void built_room(struct built *built, struct point least, int32_t width_mm, int32_t depth_mm);
/* Such a room from the origin, split into square rooms. Each inner wall has a doorway in its middle
 * if `open`. */
void built_rooms(struct built *built, int32_t columns, int32_t rows, int32_t side_mm, bool open);
/* Both fill a box, and rise along x. */
void built_ramp(struct built *built, struct point least, struct point greatest);
void built_stairs(struct built *built, struct point least, struct point greatest, int32_t steps);
/* 12 by 6 m from the origin. Each flight of stairs rises from x = 3 to 8 m, at z below 2 m. */
void built_tower(struct built *built, int32_t storeys);

/* It lasts until the next addition. */
struct mesh built_mesh(const struct built *built);
/* Makes the level, and frees what was added. The frame stays, for built_point. */
struct level *built_level(struct built *built);
/* Appends it as a Wavefront file in metres. */
void built_obj(const struct built *built, struct bytes *text);
void built_release(struct built *built);
