/* A world: a shared level, plus the current state of its doors and demolitions (world/overlay.h).
 * The simulation, the renderer and the audio each have their own, and a world serves one thread.
 * These queries work on every kind of level. */
#ifndef TROUPE_WORLD_WORLD_H
#define TROUPE_WORLD_WORLD_H

#include "world/level.h"

struct grid;
struct world;

struct door {
    bool open, locked;
    int32_t transmission; /* the share of sound that passes while closed, in thousandths */
};

/* The level must outlive the world. */
enum status world_create(const struct level *level, struct world **world, struct error *error);
void world_destroy(struct world *world);

/* Returns the grid with its current doors and demolitions, or NULL if the level is not a grid. */
const struct grid *world_grid(const struct world *world);
/* Returns a door's state. Doors are numbered from 1. */
const struct door *world_door(const struct world *world, uint32_t number);

/* Like level_in_wall and level_on_floor, but with the current doors and demolitions. */
bool world_in_wall(const struct world *world, struct point at);
bool world_on_floor(const struct world *world, struct point at);
/* Returns where something dropped at `at` would land. If there is no floor below, the result is not
 * on the floor. */
struct point world_floor_below(const struct world *world, struct point at);
/* Returns whether a walker's centre can go straight from a to b. It may touch a corner. */
bool world_can_walk(const struct world *world, struct point a, struct point b);
/* Walks straight from a towards b. Returns b, or the last point before the floor ends. */
struct point world_walk_towards(const struct world *world, struct point a, struct point b);

#endif
