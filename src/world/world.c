/* A level as it is now: the shared geometry under one thread's own overlay of changes. */
#include "world/world.h"

#include "world/grid.h"

#include <stdlib.h>

enum { DEFAULT_TRANSMISSION = 500 };

struct world {
    const struct level *level;
    const struct grid *grid;
    struct door doors[]; /* by number */
};

/* A door starts closed if any of its cells is drawn closed. */
static void reset_doors(struct world *world) {
    const struct grid *grid = world->grid;
    for (uint32_t door = 1; door <= grid->door_count; door++)
        world->doors[door] = (struct door){.open = true, .transmission = DEFAULT_TRANSMISSION};
    for (size_t cell = 0; cell < grid_cell_count(grid); cell++)
        if (grid->terrain[cell] == TERRAIN_CLOSED_DOOR)
            world->doors[grid->doors[cell]].open = false;
}

enum status world_create(const struct level *level, struct world **world, struct error *error) {
    const struct grid *grid = level_grid(level);
    size_t doors = grid ? grid->door_count : 0;
    *world = calloc(1, sizeof **world + (doors + 1) * sizeof(struct door));
    if (!*world)
        return error_no_memory(error);
    (*world)->level = level;
    (*world)->grid = grid;
    if (doors)
        reset_doors(*world);
    return STATUS_OK;
}

void world_destroy(struct world *world) {
    free(world);
}

const struct grid *world_grid(const struct world *world) {
    return world->grid;
}

const struct door *world_door(const struct world *world, uint32_t number) {
    ENSURE(world->grid && number >= 1 && number <= world->grid->door_count);
    return &world->doors[number];
}

bool world_in_wall(const struct world *world, struct point at) {
    return level_in_wall(world->level, at);
}

bool world_on_floor(const struct world *world, struct point at) {
    return level_on_floor(world->level, at);
}

bool world_can_walk(const struct world *world, struct point a, struct point b) {
    if (!world->grid)
        return world_on_floor(world, a) && world_on_floor(world, b);
    struct spot from;
    struct spot to;
    return grid_find_floor(world->grid, a, &from) && grid_find_floor(world->grid, b, &to) &&
           obstacles_clear(&world->grid->to_walkers, from.at, to.at);
}

struct point world_walk_towards(const struct world *world, struct point a, struct point b) {
    if (world_can_walk(world, a, b))
        return b;
    b.y = a.y;
    if (world_can_walk(world, a, b))
        return b;
    struct spot from;
    if (!world->grid || !grid_find_floor(world->grid, a, &from))
        return a;
    /* Bisection, which only ever keeps a point that it has seen to be reachable. */
    struct point reached = a;
    int64_t whole = point_distance(a, b);
    for (int64_t good = 0, bad = whole; bad - good > 1;) {
        int64_t middle = (good + bad) / 2;
        struct point at = point_between(a, b, middle, whole);
        struct spot to;
        if (grid_find_floor(world->grid, at, &to) && to.at.x == at.x && to.at.z == at.z &&
            obstacles_clear(&world->grid->to_walkers, from.at, at)) {
            good = middle;
            reached = at;
        } else {
            bad = middle;
        }
    }
    return reached;
}

struct point world_floor_below(const struct world *world, struct point at) {
    (void)world; /* grids and open ground are flat */
    return (struct point){at.x, 0, at.z};
}
