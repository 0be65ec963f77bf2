/* A flat level as one round body meets it: the walls, gaps and locked doors of a grid, if there is
 * one, and the solids that are in a walker's way. The tests here are exact, and keep no state. */
#pragma once

#include "nav/flat/block.h"
#include "world/grid/obstacles.h"

enum {
    /* Points are rounded to millimetres, so a body may be this much nearer than its radius. */
    SCENE_SLACK_MM = 1,
    /* Among solids a body is at least this large, so that those that touch leave it no gap. */
    SCENE_LEAST_RADIUS_MM = SOLID_TOUCH_MM + SCENE_SLACK_MM,
    /* Every wall and solid is within this distance of the origin, along each axis. */
    SCENE_LIMIT_MM = POINT_LIMIT_MM + 2 * SOLID_GREATEST_SIZE_MM,
};

struct scene {
    const struct world *world;
    const struct obstacles *walls; /* NULL on open ground */
    int32_t radius_mm, height_mm;
    bool has_solids;
};

/* Returns whether there is a grid, and the body can go wherever on it a point can, solids aside. */
static inline bool scene_fits_one_cell(const struct scene *scene) {
    return scene->walls && 2 * scene->radius_mm <= scene->walls->cell_mm;
}

/* Returns how far a point is from the nearest wall or solid, or the radius if that is less. Inside
 * a solid, it is minus the depth. */
int32_t scene_clearance_mm(const struct scene *scene, struct point2 at);
/* Returns whether the body fits at a point. */
bool scene_has_room(const struct scene *scene, struct point2 at);
/* Returns whether the body can go straight from a to b. It must fit at both. */
bool scene_is_clear(const struct scene *scene, struct point2 a, struct point2 b);
/* Returns whether the body keeps clear of solids from a to b, both included. */
bool scene_misses_solids(const struct scene *scene, struct point2 a, struct point2 b);

/* Replaces `blocks` with those that may meet a rectangle, in an order that depends only on their
 * shapes. Walls are cut off outside the rectangle. Gives up and returns false if there are more
 * than `most`. */
bool scene_gather(const struct scene *scene, struct pool *pool, struct rectangle area, size_t most,
                  struct blocks *blocks);
/* Returns whether a block's corner sticks out. That of a piece of wall may be part of a face. */
bool scene_is_corner(const struct scene *scene, const struct block *block, size_t corner);
/* Returns whether a solid carries on one of the corner's faces, so that no path need bend there. */
bool scene_is_seam(const struct scene *scene, const struct block *block, size_t corner);
/* Returns the first free column of a row from `first` on, or `last` + 1 if that is less. */
int32_t scene_run_end(const struct bitmap *bits, int32_t row, int32_t first, int32_t last);
