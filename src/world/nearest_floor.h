/* Finds a place to stand for someone who is in a wall, or off the floor. */
#pragma once

#include "world/world.h"

/* Gives the nearest point of the floor that keeps a little way from the walls. That is `at` itself
 * if it is on the floor. Returns false if the world has no floor. */
bool world_nearest_floor(const struct world *world, struct point at, struct point *floor);
