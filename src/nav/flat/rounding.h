/* Moves a taut path away from a grid's walls, so that it keeps a radius from them. It passes each
 * wall on the same side as before, and is the shortest such path but for its arcs, which are drawn
 * with one or two points each. */
#pragma once

#include "nav/flat/corners.h"
#include "nav/flat/trail.h"

/* Initialise `pool` and `walls`; the other members start as zero. */
struct rounding {
    struct pool *pool;
    const struct obstacles *walls;
    VEC(struct post) posts;
    VEC(struct pivot) passed, ahead;
};

/* Appends the rounded path to `trail`. The guide's ends must keep the radius already.
 *
 * If the body is no wider than a cell, the guide must bend only at the walls' corners, and the
 * result is always clear. A wider body's guide may bend anywhere within the radius and a cell of a
 * corner, and the caller must check the result. */
void rounding_apply(struct rounding *rounding, struct points guide, int32_t radius_mm,
                    struct trail *trail);

/* Returns the point nearest to `at` that keeps a radius of at most half a cell from the walls. It
 * is in the same cell. */
struct point2 rounding_room_in_cell(const struct obstacles *walls, struct grid_point at,
                                    int32_t radius_mm);
