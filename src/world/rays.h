/* Exact ray casts through any kind of world, for sight and hearing. A ray is stopped by a mesh's
 * triangles (except where demolished), by a grid's walls, floor and ceiling, and by open ground.
 *
 * On a mesh, a ray that only touches an edge is stopped, so none slips between two triangles. But a
 * ray may start or end on a surface, or run along one. A cast allocates nothing and changes
 * nothing: the search structure belongs to the level. */
#ifndef TROUPE_WORLD_RAYS_H
#define TROUPE_WORLD_RAYS_H

#include "world/world.h"

enum ray_stops { RAY_WALLS, RAY_WALLS_AND_CLOSED_DOORS };

/* Returns whether nothing stops the segment from a to b. */
bool rays_clear(const struct world *world, struct point a, struct point b, enum ray_stops stops);
/* Sets `distance_mm` to the distance from a to the first hit. Returns false if there is no hit. */
bool rays_first_hit(const struct world *world, struct point a, struct point b, enum ray_stops stops,
                    int64_t *distance_mm);

#endif
