/* Paths on a grid for walkers that are wider than a cell. Such a walker passes between two walls
 * exactly if they are at least two radii apart. Solids are not heeded.
 *
 * The answer is a guide: a taut line that passes every wall on a side where the walker fits. It may
 * be up to a cell too near to the corners at which it bends, so it has yet to be rounded. */
#pragma once

#include "world/world.h"

struct wide_planner;

/* The radius must be more than half a cell. Both ends must be on the floor, and keep the radius
 * from walls; an end that does not may be given no path. */
struct wide_query {
    int32_t radius_mm;
    struct point from, to;
};

/* Returns NULL for lack of memory. The world must have a grid, and outlive the planner. Nothing is
 * prepared until a radius is asked about, and every query first heeds the world's edits. */
struct wide_planner *wide_planner_create(const struct world *world);
void wide_planner_destroy(struct wide_planner *wide);

/* Tells whether there is a path, without searching for it. */
enum status wide_planner_connects(struct wide_planner *wide, struct wide_query query,
                                  bool *connects, struct error *error);
/* Finds the guide, from the exact start to the exact end. It has no points if there is no path, and
 * is valid until the next query. */
enum status wide_planner_guide(struct wide_planner *wide, struct wide_query query,
                               struct points *guide, struct error *error);
