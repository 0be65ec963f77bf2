/* What a session changes in its level: doors, and demolished walls. Whatever is derived from a
 * world looks at these before it answers, so that an answer is right on the very next question. */
#ifndef TROUPE_WORLD_OVERLAY_H
#define TROUPE_WORLD_OVERLAY_H

#include "base/arena.h"
#include "world/world.h"

enum { DOOR_USUAL_TRANSMISSION = 500 };

/* On a grid: every wall cell that the circle touches, or with no radius the one at the point. On a
 * mesh: whatever part of any wall lies in the sphere, whose radius is never 0 there. */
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
/* On the floor in the door, as near to its middle as may be. */
struct point world_door_place(const struct world *world, uint32_t number);
/* A door that is locked and closed is a wall to walkers. */
void world_set_door(struct world *world, uint32_t number, struct door door);
bool world_door_is_wall(const struct world *world, uint32_t number);
/* Rises whenever a door becomes or ceases to be such a wall. */
uint64_t world_lock_changes(const struct world *world);

/* The geometry that results depends on the set of demolitions, not on their order. */
enum status world_demolish(struct world *world, struct demolition demolition, struct error *error);
/* Oldest first, until the next change. */
struct demolitions world_demolitions(const struct world *world);
/* Always 0: no demolition is ever taken back. */
uint64_t world_rebuilds(const struct world *world);
/* Rises whenever a demolition may have changed the geometry. */
uint64_t world_wall_changes(const struct world *world);

/* Where a walker who goes straight from a to b comes into a door, open or not. */
struct door_crossing {
    uint32_t door;
    int64_t enter_mm, leave_mm; /* from a */
};

/* The first that it is in or comes into beyond `after_mm` (-1 for any), by where it leaves. False
 * if there is none. */
bool world_next_door(const struct world *world, struct point a, struct point b, int64_t after_mm,
                     struct door_crossing *crossing);

/* When a walker is in a door, open or not. */
struct door_span {
    uint32_t door;
    int64_t enter_us, leave_us;
};

struct door_spans {
    const struct door_span *items;
    size_t count;
};

/* Those of a walk, in order. `times_us` has when each point after the first is reached. Call it
 * inside the arena's pool_run. */
struct door_spans world_door_spans(const struct world *world, struct points way,
                                   const int64_t *times_us, struct arena *arena);

/* For someone on a grid who stands in a door that is a wall: the nearest floor, which is the only
 * way out. False for anyone else. */
bool world_way_out(const struct world *world, struct point at, struct point *exit);

#endif
