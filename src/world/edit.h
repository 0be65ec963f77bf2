/* Edits: the one way in which caches learn that a world has changed.
 *
 * Demolishing a wall, locking or unlocking a door, and adding or removing a solid are each an edit,
 * with an id and the region that changed. Opening and closing a door are not: queries read that
 * directly. A cache keeps the id of the last edit that it has heeded. Before each query it takes
 * the later ones, and renews what they touch from the world as it now is. So the next answer after
 * an edit is right, and it never depends on the order of the edits or on when the cache was made.
 */
#pragma once

#include "world/solid.h"

enum edit_kind {
    EDIT_DEMOLISHES,
    EDIT_LOCKS,   /* a door becomes a wall to walkers */
    EDIT_UNLOCKS, /* or ceases to be one */
    EDIT_ADDS,    /* a solid */
    EDIT_REMOVES,
};

struct world_edit {
    enum edit_kind kind;
    unsigned blocks; /* whom it may affect: bits of `enum solid_blocks` */
    /* The geometry that changed is within these bounds. On a grid, walls change by whole cells. */
    struct rectangle area;
    struct extent y;
};

/* A world remembers this many edits, so that its memory does not grow. */
enum { WORLD_EDITS_KEPT = 4096 };

/* Returns the id of the latest edit, or 0. Ids count up from 1. */
uint64_t world_last_edit(const struct world *world);
/* Returns an edit, or NULL if it is too old to be remembered: then everything may have changed. */
const struct world_edit *world_edit(const struct world *world, uint64_t id);

static inline bool edit_is_of_solid(const struct world_edit *edit) {
    return edit->kind == EDIT_ADDS || edit->kind == EDIT_REMOVES;
}
