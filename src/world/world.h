/* A world: a shared level, plus the current state of its doors and demolitions.
 * The simulation, the renderer and the audio each have their own, and a world serves one thread.
 * These queries work on every kind of level. */
#pragma once

#include "base/arena.h"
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

/* ---- The changes that a session makes to its level: door states and demolished walls. Also finds
 * the doors that a walk passes through.
 *
 * Anything cached from a world learns of these changes from world/edit.h. */

enum { DOOR_USUAL_TRANSMISSION = 500 };

/* On a grid, removes every wall cell that the circle touches; with a radius of 0, the cell at the
 * point. On a mesh, removes the parts of walls inside the sphere, whose radius is never 0. */
struct demolition {
    struct point at;
    int64_t radius_mm;
};

struct demolitions {
    const struct demolition *items;
    size_t count;
};

const struct level *world_level(const struct world *world);
uint32_t world_door_count(const struct world *world);
/* Returns the floor point of a door that is nearest to the door's middle. */
struct point world_door_place(const struct world *world, uint32_t number);
/* Sets a door's state. A door that is locked and closed is a wall to walkers. */
void world_set_door(struct world *world, uint32_t number, struct door door);
bool world_door_is_wall(const struct world *world, uint32_t number);

/* Adds a demolition. The resulting geometry does not depend on the order of demolitions. */
enum status world_demolish(struct world *world, struct demolition demolition, struct error *error);
/* Returns all demolitions, oldest first. The array is valid until the next one. */
struct demolitions world_demolitions(const struct world *world);

/* The part of a straight walk from a to b that is inside a door, open or closed. */
struct door_crossing {
    uint32_t door;
    int64_t enter_mm, leave_mm; /* distances from a */
};

/* Finds the first door that the walk from a to b leaves more than `after_mm` from a. Pass -1 for
 * the first door of all, then each result's `leave_mm`. Returns false if there is none. */
bool world_next_door(const struct world *world, struct point a, struct point b, int64_t after_mm,
                     struct door_crossing *crossing);

/* Returns whether a straight walk from a to b touches a closed door. */
bool world_meets_closed_door(const struct world *world, struct point a, struct point b);

/* Returns the door that a point is inside, or 0. */
uint32_t world_door_at(const struct world *world, struct point at);
/* Returns whether no wall is between a point in a door and a point at its edge. */
bool world_door_leads_straight(const struct world *world, struct point inside, struct point edge);
/* Returns a rectangle that holds a door. */
struct rectangle world_door_bounds(const struct world *world, uint32_t number);

/* The time that a walker spends inside a door, open or closed. */
struct door_span {
    uint32_t door;
    int64_t enter_us, leave_us;
};

struct door_spans {
    const struct door_span *items;
    size_t count;
};

/* Returns the door spans of a walk, in order. times_us[i] is when point i + 1 is reached. Call
 * inside the arena's pool_run. */
struct door_spans world_door_spans(const struct world *world, struct points way,
                                   const int64_t *times_us, struct arena *arena);

/* If `at` is inside a locked, closed door of a grid, sets `exit` to the nearest floor, which is the
 * only way out, and returns true. Otherwise returns false. */
bool world_way_out(const struct world *world, struct point at, struct point *exit);

/* ---- Exact ray casts through any kind of world, for sight and hearing. A ray is stopped by a
 * mesh's triangles (except where demolished), by a grid's walls, floor and ceiling, and by open
 * ground.
 *
 * On a mesh, a ray that only touches an edge is stopped, so none slips between two triangles. But a
 * ray may start or end on a surface, or run along one. A cast allocates nothing and changes
 * nothing: the search structure belongs to the level. */

enum ray_stops { RAY_WALLS, RAY_WALLS_AND_CLOSED_DOORS };

/* Returns whether nothing stops the segment from a to b. */
bool rays_clear(const struct world *world, struct point a, struct point b, enum ray_stops stops);
/* Sets `distance_mm` to the distance from a to the first hit. Returns false if there is no hit. */
bool rays_first_hit(const struct world *world, struct point a, struct point b, enum ray_stops stops,
                    int64_t *distance_mm);
