/* The plan view of a level: its storeys, and each storey's floor, walls and doors seen from above.
 * The viewer and the sound map draw it. Call inside pool_run: results are in the pool. */
#pragma once

#include "base/pool.h"
#include "world/level.h"

struct storey {
    int32_t y_mm;            /* the height of its main floor */
    int32_t low_mm, high_mm; /* it covers the heights [low_mm, high_mm) */
};

/* Lowest first. There is at least one, and every height belongs to exactly one. */
struct storeys {
    struct storey *items;
    size_t count;
};

struct plan_box {
    int32_t x_mm, z_mm; /* the corner with the least x and z */
    int32_t width_mm, depth_mm;
};

enum plan_ground {
    PLAN_NOTHING, /* air with no floor on this storey */
    PLAN_WALL,
    PLAN_FLOOR, /* including the floor of a door */
};

/* The rectangle that a door fills: a thick line from one jamb to the other. */
struct plan_door {
    uint32_t number; /* on a grid, a wide door has one entry for each cell */
    struct point ends[2];
    int32_t thickness_mm;
};

struct plan_wall {
    struct point ends[2];
};

struct plan {
    struct plan_box box;
    int32_t step_mm, columns, rows;
    uint8_t *ground;     /* an enum plan_ground for each square's centre, in rows along x */
    int32_t *floor_y_mm; /* the floor's height for each square that has floor */
    /* A mesh's cross-section at waist height; walls may have no thickness. */
    VEC(struct plan_wall) walls;
    VEC(struct plan_door) doors;
};

/* A level, and the points where entities stand on it. On a mesh, a roof or a small isolated floor
 * (such as in or on a crate) is left out unless one of those points is on it. */
struct plan_subject {
    const struct level *level;
    struct points occupied;
};

struct storeys plan_storeys(struct pool *pool, struct plan_subject subject);
/* Returns the index of the storey that covers a height. */
size_t plan_storey_at(struct storeys storeys, int32_t y_mm);
/* Gives the level's bounds. Returns false for open ground, which has no edge. */
bool plan_bounds(const struct level *level, struct plan_box *box);
/* Rasterises one storey. The box grows to a whole number of squares; the caller must keep that
 * number reasonable. */
struct plan plan_make(struct pool *pool, struct plan_subject subject, struct storey storey,
                      struct plan_box box, int32_t step_mm);

static inline size_t plan_square_count(const struct plan *plan) {
    return (size_t)plan->columns * (size_t)plan->rows;
}

/* Returns the floor point in the middle of a square. */
struct point plan_centre(const struct plan *plan, size_t square);

/* A range of columns and rows, [low, high). */
struct plan_squares {
    int32_t low[2], high[2];
};

/* Returns the plan's squares that a box touches. */
struct plan_squares plan_squares_in(const struct plan *plan, int64_t low_x, int64_t low_z,
                                    int64_t high_x, int64_t high_z);
