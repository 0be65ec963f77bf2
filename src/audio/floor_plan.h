/* A level's floors, surveyed at ear height on a lattice that is fixed in the world. It is the same
 * for a grid and a mesh, and for any place from which the survey begins. It runs inside pool_run.
 */
#ifndef TROUPE_AUDIO_FLOOR_PLAN_H
#define TROUPE_AUDIO_FLOOR_PLAN_H

#include "base/pool.h"
#include "world/world.h"

enum { PLAN_STEP_MM = 500, PLAN_SIDES = 4 };

/* What is beside a square, other than a square. An edge is a drop, or the end of the survey. */
enum { PLAN_WALL = -1, PLAN_EDGE = -2 };

/* The air above one floor at one point of the lattice. */
struct square {
    int32_t column, row;
    int32_t floor_mm, ceiling_mm;
    bool roofed;
    int32_t beside[PLAN_SIDES]; /* indexes, in order round it */
    int32_t next_in_column;     /* an index, or -1 */
};

/* Bounds on the squares' ears. `high` is outside. */
struct plan_bounds {
    struct point low, high;
};

/* Set `pool` and `world`, and zero the rest. */
struct floor_plan {
    struct pool *pool;
    const struct world *world;
    struct plan_bounds bounds;
    VEC(struct square) squares;
    int32_t *columns; /* for each point of the lattice in bounds, a square's index + 1, or 0 */
};

/* The nearest square that can be seen from a point in `seen_in`, and is in air in `world`. False if
 * there is none within a metre or so. It has no neighbours yet. */
bool floor_plan_square_near(const struct world *world, const struct world *seen_in, struct point at,
                            struct square *square);
struct point floor_plan_ear(const struct square *square);

/* Finds all that is joined to the first square within the bounds, which must hold that. */
void floor_plan_survey(struct floor_plan *plan, struct square first, struct plan_bounds bounds);
/* The index of that square, or -1. */
int32_t floor_plan_find(const struct floor_plan *plan, const struct square *square);

#endif
