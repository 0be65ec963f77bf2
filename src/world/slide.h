/* Where a walker goes next who pushes in one direction: straight on, or along a wall. */
#ifndef TROUPE_WORLD_SLIDE_H
#define TROUPE_WORLD_SLIDE_H

#include "world/world.h"

enum { SLIDE_VELOCITY_LIMIT = 100000 }; /* along each axis */

/* A straight line, seen from above, of about a second at most. Its speed is the part of the
 * velocity that lies along it; 0 if the walker cannot move. */
struct slide {
    struct point to;
    int64_t speed;
};

/* The velocity's y is 0. Every slide gains ground along it, so no walker goes round in circles. */
struct slide slide_from(const struct world *world, struct point from, struct point velocity);

/* How many points slide_drape may write. */
size_t slide_point_limit(struct point from, struct point to);
/* The line as points that follow the floor's height, with both its ends. Returns how many. */
size_t slide_drape(const struct world *world, struct point from, struct point to,
                   struct point *points);

#endif
