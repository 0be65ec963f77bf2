/* Indexes over a program's lanes, so that moving one lane on costs the same however many others
 * there are. A group has a lane, and a copy of each of its steps, for every member. */
#pragma once

#include "content/step.h"

struct scope;

/* A step of a block, by its index there, that has the lane. */
struct lane_use {
    size_t lane, step;
};

struct lane_uses {
    const struct lane_use *items; /* sorted by lane, and then by step */
    size_t count;
    const int64_t *positions; /* each step's; a search of the steps themselves misses the cache */
};

/* Returns the index of the block's first step at or after `from` that has the lane, or the block's
 * count if there is none. */
size_t lane_index_find(const struct block *block, size_t lane, size_t from);

/* For the compiler: builds the indexes, once the program has all its steps, roles and lanes. */
void lane_index_build(struct scope *scope, struct position at);
