/* Straight lines through a world of any kind, tested exactly. They are stopped by a mesh's
 * triangles, less what is demolished; by a grid's walls, floor and ceiling; and by open ground.
 *
 * On a mesh, a line that so much as touches an edge is stopped, so none slips between triangles,
 * but a line may start or end on a surface, or run along it. Nothing here allocates or changes
 * anything, and the search structure belongs to the level. */
#ifndef TROUPE_WORLD_RAYS_H
#define TROUPE_WORLD_RAYS_H

#include "world/world.h"

enum ray_stops { RAY_WALLS, RAY_WALLS_AND_CLOSED_DOORS };

bool rays_clear(const struct world *world, struct point a, struct point b, enum ray_stops stops);
/* How far from a the line to b is first stopped, to the millimetre. False if it is clear. */
bool rays_first_hit(const struct world *world, struct point a, struct point b, enum ray_stops stops,
                    int64_t *distance_mm);

#endif
