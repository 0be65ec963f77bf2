/* Roles that a loop spawns again and again.
 *
 * Such a loop runs as if it were written out, with a role for each copy. The role's lanes serve the
 * newest copy. A step that spawns it, or a test that guards such a step, has the role's *spawn
 * lane*, and does not wait for the lanes that it `renews`: sim/schedule/copy.h hands what is left
 * on those to the earlier copy. A step in the loop that only names the role, as a target or in a
 * condition, has a lane for that alone, so that it too belongs to one copy. */
#ifndef TROUPE_CONTENT_COMPILE_RESPAWN_H
#define TROUPE_CONTENT_COMPILE_RESPAWN_H

#include "content/step.h"

struct scope;

struct respawn {
    size_t role;
    size_t spawn_lane, whole_lane;
    struct indexes lanes; /* of the whole, its parts and its mentions, but not the spawn lane */
};

struct respawn_table {
    const struct respawn **items;
    size_t count;
};

struct respawns {
    /* The items are NULL for other roles and lanes, and later ones are left out. */
    struct respawn_table of_role, of_lane;
    /* For the compiler: how many laps of an `until` with no limit have positions of their own. */
    int64_t distinct_laps;
};

/* `indexes` must be ascending. */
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

static inline const struct respawn *respawn_of_role(const struct program *program, size_t role) {
    const struct respawns *all = program->respawns;
    return all && role < all->of_role.count ? all->of_role.items[role] : NULL;
}

/* For a spawn lane too. */
static inline const struct respawn *respawn_of_lane(const struct program *program, size_t lane) {
    const struct respawns *all = program->respawns;
    return all && lane < all->of_lane.count ? all->of_lane.items[lane] : NULL;
}

/* NULL unless it is a spawn lane. */
static inline const struct respawn *respawn_spawned_on(const struct program *program, size_t lane) {
    const struct respawn *respawn = respawn_of_lane(program, lane);
    return respawn && respawn->spawn_lane == lane ? respawn : NULL;
}

/* Adds the block's to the program's. In the block that it returns, a step's `renews` holds the
 * spawn lanes and mention lanes that the step needs besides its own. */
struct block respawns_find(struct scope *scope, struct block written);

#endif
