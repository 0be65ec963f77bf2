/* Moves a body along the floor until it touches something. Steering, root motion and avoidance all
 * use this, so they agree on what is in the way. */
#pragma once

#include "world/solid.h"

enum {
    /* Points are rounded, so a move that cuts no further than this into the radius is clear. */
    SWEEP_SLACK_MM = 2,
    /* A thinner body counts as this wide, so that none slips between two things that touch. */
    SWEEP_LEAST_RADIUS_MM = 4,
    SWEEP_MOST_TOUCHES = 8,
};

struct sweep {
    struct point from, to; /* `to.y` is ignored: the body follows the floor */
    int32_t radius_mm;
    bool opens_doors; /* a closed door that is not locked does not stop it */
    /* It goes straight to `to`, height included, and needs no floor. A mesh's walls let it pass. */
    bool in_air;
    solid_visitor *passes; /* if not NULL, returns true for a solid that does not stop it */
    void *context;
};

/* Returns the last point of the straight move at which the body is on the floor and keeps its
 * radius from walls, from solids that block walkers and from closed doors. If nothing is in the
 * way, that has the x and z of `to`.
 *
 * A body that starts too near to something may move in any way that takes it no nearer. If only the
 * rounding of `to` would take it nearer, it ends a millimetre beside `to`. A solid that the body's
 * centre starts in does not stop it, nor does a closed door. But it can leave a locked door only by
 * the nearer side. */
struct point world_sweep(const struct world *world, const struct sweep *sweep);

/* Like world_on_floor. But on a mesh a thin body can also stand where the level's walker cannot. */
bool world_on_floor_for(const struct world *world, struct point at, int32_t radius_mm);

/* Where a body touches a grid's wall, a solid or a closed door. */
struct touch {
    struct point2 normal;  /* towards the body, with a length of UNIT_LENGTH */
    struct point2 face[2]; /* the ends of a flat side, or a corner twice */
    int64_t distance_mm;   /* from the body's centre */
};

/* Finds what is within `margin_mm` of the body at `sweep->from`: the nearest thing in each eighth
 * of a turn. Returns the count. A mesh's walls are left out. */
size_t world_touches(const struct world *world, const struct sweep *sweep, int32_t margin_mm,
                     struct touch touches[SWEEP_MOST_TOUCHES]);
