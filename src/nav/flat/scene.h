/* A flat level as one round body meets it: the walls, gaps and locked doors of a grid, if there is
 * one, and the solids that are in a walker's way. The tests here are exact, and keep no state. */
#pragma once

#include "world/grid/obstacles.h"
#include "world/solid.h"

enum {
    /* Points are rounded to millimetres, so a body may be this much nearer than its radius. */
    SCENE_SLACK_MM = 1,
    BLOCK_CORNERS = 4,
};

struct scene {
    const struct world *world;
    const struct obstacles *walls; /* NULL on open ground */
    int32_t radius_mm, height_mm;
    bool has_solids;
};

/* Returns how far a point is from the nearest wall or solid, or the radius if that is less. */
int32_t scene_clearance_mm(const struct scene *scene, struct point2 at);
/* Returns whether the body fits at a point. */
bool scene_has_room(const struct scene *scene, struct point2 at);
/* Returns whether the body can go straight from a to b. It must fit at both. */
bool scene_is_clear(const struct scene *scene, struct point2 a, struct point2 b);
/* Returns whether the body keeps clear of solids from a to b, both included. */
bool scene_misses_solids(const struct scene *scene, struct point2 a, struct point2 b);

/* A convex obstacle: a solid's footprint, or a rectangle of blocked cells. */
struct block {
    struct point2 corners[BLOCK_CORNERS]; /* the inside is left of each edge */
    const struct solid *solid;            /* or NULL */
};

struct blocks {
    struct block *items;
    size_t count, capacity;
};

/* Replaces `blocks` with those that may meet a rectangle, in an order that depends only on their
 * shapes. Walls are cut off outside the rectangle. Gives up and returns false if there are more
 * than `most`. */
bool scene_gather(const struct scene *scene, struct pool *pool, struct rectangle area, size_t most,
                  struct blocks *blocks);
/* Returns whether a block's corner sticks out. That of a piece of wall may be part of a face. */
bool scene_is_corner(const struct scene *scene, const struct block *block, size_t corner);
/* Returns whether a segment meets a block, or comes nearer to it than `limit_mm`. */
bool block_is_near(const struct point2 corners[BLOCK_CORNERS], struct point2 a, struct point2 b,
                   int64_t limit_mm);
