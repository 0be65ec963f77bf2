/* Finds a place for a walker to stand: beside a solid, or near a target and apart from the actors
 * who stand there or are on their way. Places are tried in rings, a body apart. */
#pragma once

#include "sim/steps/route_goal.h"

struct standing_search {
    struct sim *sim;
    const struct entity *walker; /* or NULL */
    const struct entity *target; /* or NULL; it is never counted as in the way */
    struct route_goal *goal;
    bool alone; /* no place counts as taken */
};

/* Puts `at` on the floor that is level with it or beneath it. Returns whether the body fits there.
 */
bool standing_place_fits(const struct standing_search *search, struct point *at);
/* Returns the length of the walk to a place, or INT64_MAX if there is no path. */
int64_t standing_place_walk_mm(const struct standing_search *search, struct point to);
/* Makes a place the end of the goal's path, where the walker turns to `faced`. */
void standing_place_take(const struct standing_search *search, struct point at, struct point faced);

/* Makes the goal a place beside the solid. With `any_side`, that is the one with the shortest walk;
 * otherwise it is the nearest to the goal's target. Returns false, and changes nothing, if no such
 * place can be reached. */
bool standing_place_beside(const struct standing_search *search, const struct solid *solid,
                           bool any_side);
/* If the walk would end on top of someone, makes the goal a free place at `near_mm` from the
 * target, or else nearer, or else as little farther as there is room. The goal must have a way. */
void standing_place_apart(const struct standing_search *search, int64_t near_mm);
/* If the goal's end is taken, makes the walk stop at the last free place on its way there. */
void standing_place_queue(const struct standing_search *search);
