/* A level from above: which storeys it has, and each one's floor, walls and doors.
 *
 * Everything is allocated from the pool, so call these inside pool_run. */
#ifndef TROUPE_APPS_VIEWER_FLOOR_PLAN_H
#define TROUPE_APPS_VIEWER_FLOOR_PLAN_H

#include "base/pool.h"
#include "world/level.h"

struct storey {
    int32_t y_mm;            /* of its main floor */
    int32_t low_mm, high_mm; /* it has what is from `low_mm` up to but not including `high_mm` */
};

/* From the lowest up. There is at least one, and every height belongs to exactly one. */
struct storeys {
    struct storey *items;
    size_t count;
};

struct plan_box {
    int32_t x_mm, z_mm; /* the least corner */
    int32_t width_mm, depth_mm;
};

enum plan_ground {
    PLAN_NOTHING, /* air with no floor on this storey */
    PLAN_WALL,
    PLAN_FLOOR, /* a door's too */
};

/* The rectangle that a door fills: a thick line from one jamb to the other. */
struct plan_door {
    uint32_t number; /* on a grid, a wide door has one of these for each cell */
    struct point ends[2];
    int32_t thickness_mm;
};

struct plan_wall {
    struct point ends[2];
};

struct plan {
    struct plan_box box;
    int32_t step_mm, columns, rows;
    uint8_t *ground;             /* an enum plan_ground for each square's centre, in rows along x */
    int32_t *floor_y_mm;         /* likewise, where there is floor */
    VEC(struct plan_wall) walls; /* a mesh, cut at waist height: its walls may have no thickness */
    VEC(struct plan_door) doors;
};

/* A level, and where on it anything stands. On a mesh, a roof or a scrap of floor that is cut off
 * from the rest, as in or on a crate, is left out unless one of those points is on it. */
struct plan_subject {
    const struct level *level;
    struct points occupied;
};

struct storeys plan_storeys(struct pool *pool, struct plan_subject subject);
/* The index of the storey that has a height. */
size_t plan_storey_at(struct storeys storeys, int32_t y_mm);
/* False for open ground, which has no edge. */
bool plan_bounds(const struct level *level, struct plan_box *box);
/* The box grows to a whole number of squares; the caller keeps that number within reason. */
struct plan plan_make(struct pool *pool, struct plan_subject subject, struct storey storey,
                      struct plan_box box, int32_t step_mm);

static inline size_t plan_square_count(const struct plan *plan) {
    return (size_t)plan->columns * (size_t)plan->rows;
}

/* On the floor, in the middle of a square. */
struct point plan_centre(const struct plan *plan, size_t square);

/* Columns and rows, from `low` up to but not including `high`. */
struct plan_squares {
    int32_t low[2], high[2];
};

/* Those of the plan that a box touches. */
struct plan_squares plan_squares_in(const struct plan *plan, int64_t low_x, int64_t low_z,
                                    int64_t high_x, int64_t high_z);

#endif
