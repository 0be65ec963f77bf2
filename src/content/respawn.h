/* Lanes for a role that a loop spawns repeatedly. The compiler builds these tables, and
 * sim/schedule/copy.c runs by them. step.h explains lanes.
 *
 * Such a loop behaves as if it were unrolled, with a separate role for each spawned copy:
 * - The role's ordinary lanes always belong to the newest copy.
 * - A step that spawns the role, or a test that guards such a step, is on the role's *spawn lane*.
 *   That step does not wait for the lanes in its `renews`. Their unfinished steps stay with the
 *   earlier copy.
 * - A step in the loop that only mentions the role, as a target or in a condition, gets a *mention
 *   lane*, so that it also belongs to one copy. */
#pragma once

#include "content/step.h"

struct scope;

struct respawn {
    size_t role;
    size_t spawn_lane, whole_lane;
    struct indexes
        lanes; /* the whole entity's, its parts' and the mention lanes; not `spawn_lane` */
};

struct respawn_table {
    const struct respawn **items;
    size_t count;
};

struct respawns {
    /* Indexed by role and by lane. For one that no loop spawns, the item is NULL or out of range.
     */
    struct respawn_table of_role, of_lane;
    /* For the compiler: how many laps of an unlimited `until` get distinct step positions. */
    int64_t distinct_laps;
};

/* Returns whether `index` is among `indexes`, which must be sorted. */
static inline bool indexes_have(struct indexes indexes, size_t index) {
    size_t low = 0;
    for (size_t high = indexes.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (indexes.items[middle] < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low < indexes.count && indexes.items[low] == index;
}

/* Returns NULL unless a loop spawns the role. */
static inline const struct respawn *respawn_of_role(const struct program *program, size_t role) {
    const struct respawns *all = program->respawns;
    return all && role < all->of_role.count ? all->of_role.items[role] : NULL;
}

/* Returns the respawned role that owns the lane, which may be its spawn lane, or NULL. */
static inline const struct respawn *respawn_of_lane(const struct program *program, size_t lane) {
    const struct respawns *all = program->respawns;
    return all && lane < all->of_lane.count ? all->of_lane.items[lane] : NULL;
}

/* Does the same, but returns NULL unless the lane is a spawn lane. */
static inline const struct respawn *respawn_spawned_on(const struct program *program, size_t lane) {
    const struct respawn *respawn = respawn_of_lane(program, lane);
    return respawn && respawn->spawn_lane == lane ? respawn : NULL;
}

/* For the compiler: adds the roles that the block's loops spawn to the program's `respawns`.
 * Returns the block with each step's `renews` set to the spawn and mention lanes that the step also
 * needs. */
struct block respawns_find(struct scope *scope, struct block written);
