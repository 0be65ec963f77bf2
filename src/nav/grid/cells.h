/* The cell planner: which cells of a world's grid are connected, and the optimal path between two
 * of them. It knows walls and locked doors, but not solids. Every answer depends only on the grid
 * as it now is, never on the order of edits or on earlier queries. */
#pragma once

#include "nav/grid/islands.h"
#include "world/world.h"

struct cell_planner;

/* A cell path. From each cell to the next it moves diagonally, and then straight. */
struct grid_path {
    struct cell *items;
    size_t count, capacity;
};

/* Returns NULL for lack of memory. The world must have a grid, and outlive the planner. */
struct cell_planner *cell_planner_create(const struct world *world);
/* Likewise for a walker that is wider than a cell. Its cells are the sites of clearance.h. */
struct cell_planner *cell_planner_create_wide(const struct world *world, int64_t width_squared);
void cell_planner_destroy(struct cell_planner *planner);

/* Heeds the world's edits. Call it before the other functions: at first, after any edit, and after
 * any failure. */
enum status cell_planner_refresh(struct cell_planner *planner, struct error *error);

size_t cell_planner_bytes(const struct cell_planner *planner);
const struct obstacles *cell_planner_obstacles(const struct cell_planner *planner);
const struct islands *cell_planner_islands(const struct cell_planner *planner);
/* Returns whether there is a path between two free cells. */
bool cell_planner_connects(const struct cell_planner *planner, struct cell a, struct cell b);
/* Finds the optimal path between two connected cells. It is valid until the planner's next path. */
enum status cell_planner_path(struct cell_planner *planner, struct cell start, struct cell goal,
                              struct grid_path *path, struct error *error);

/* Returns the length of a path, from the middle of its first cell to the middle of its last. */
int64_t grid_path_length_mm(const struct grid_path *path, int64_t cell_mm);
