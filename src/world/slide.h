/* Sliding, for steered actors: where a body that pushes in one direction goes next, either straight
 * on or along a wall, a solid or a locked door. */
#pragma once

#include "world/world.h"

enum { SLIDE_VELOCITY_LIMIT = 100000 }; /* along each axis */

/* One straight move in the ground plane, lasting about a second at most. `speed` is the component
 * of the velocity along the move, or 0 if the walker is stuck. */
struct slide {
    struct point to;
    int64_t speed;
};

/* Returns the next move. velocity.y must be 0. Every move makes progress along the velocity, so a
 * walker never goes round in circles. */
struct slide slide_from(const struct world *world, struct point from, struct point velocity,
                        int32_t radius_mm);

/* Returns the most points that slide_drape can write. */
size_t slide_point_limit(struct point from, struct point to);
/* Writes the move as a polyline that follows the floor's height, including both ends. Returns the
 * number of points. */
size_t slide_drape(const struct world *world, struct point from, struct point to,
                   struct point *points);
