/* A level as it is now: the shared geometry under one thread's own overlay of changes. */
#ifndef TROUPE_WORLD_WORLD_H
#define TROUPE_WORLD_WORLD_H

#include "world/level.h"

struct grid;
struct world;

struct door {
    bool open, locked;
    int32_t transmission; /* while closed, in thousandths */
};

/* The level must outlive the world. */
enum status world_create(const struct level *level, struct world **world, struct error *error);
void world_destroy(struct world *world);

/* The present geometry of a grid level; NULL for open ground. */
const struct grid *world_grid(const struct world *world);
/* Doors are numbered from 1, as in the grid. */
const struct door *world_door(const struct world *world, uint32_t number);

bool world_in_wall(const struct world *world, struct point at);
bool world_on_floor(const struct world *world, struct point at);
/* Where someone at this point would land. It is not on the floor if there is none below. */
struct point world_floor_below(const struct world *world, struct point at);
/* Whether a walker's centre can go straight from a to b. It may touch a corner. */
bool world_can_walk(const struct world *world, struct point a, struct point b);
/* How far a walker gets from a straight towards b: b, or the last point that is on the floor. */
struct point world_walk_towards(const struct world *world, struct point a, struct point b);

#endif
