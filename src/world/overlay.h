/* The changes that a session makes to its level: door states and demolished walls. Also finds the
 * doors that a walk passes through.
 *
 * Anything cached from a world (the planner's graph, the acoustic graph) compares the change
 * counters here before each query, so the next answer after a change is already right. */
#ifndef TROUPE_WORLD_OVERLAY_H
#define TROUPE_WORLD_OVERLAY_H

#include "base/arena.h"
#include "world/world.h"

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
/* Returns a counter that rises whenever world_door_is_wall changes for any door. */
uint64_t world_lock_changes(const struct world *world);

/* Adds a demolition. The resulting geometry does not depend on the order of demolitions. */
enum status world_demolish(struct world *world, struct demolition demolition, struct error *error);
/* Returns all demolitions, oldest first. The array is valid until the next one. */
struct demolitions world_demolitions(const struct world *world);
/* Returns a counter that rises whenever a demolition may have changed the geometry. */
uint64_t world_wall_changes(const struct world *world);

/* The part of a straight walk from a to b that is inside a door, open or closed. */
struct door_crossing {
    uint32_t door;
    int64_t enter_mm, leave_mm; /* distances from a */
};

/* Finds the first door that the walk from a to b leaves more than `after_mm` from a. Pass -1 for
 * the first door of all, then each result's `leave_mm`. Returns false if there is none. */
bool world_next_door(const struct world *world, struct point a, struct point b, int64_t after_mm,
                     struct door_crossing *crossing);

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

#endif
