/* Creates worlds, and passes each query on to the grid or mesh code. */
#include "world/world.h"

#include "world/mesh/collider.h"
#include "world/mesh/navmesh_query.h"
#include "world/private.h"

#include <stdlib.h>

enum status world_create(const struct level *level, struct world **world, struct error *error) {
    *world = calloc(1, sizeof **world);
    if (!*world)
        return error_no_memory(error);
    (*world)->level = level;
    if (pool_run(&(*world)->pool, overlay_prepare, *world, error) == STATUS_OK)
        return STATUS_OK;
    world_destroy(*world);
    *world = NULL;
    return error->status;
}

void world_destroy(struct world *world) {
    if (world && world->navmesh)
        pool_release(&world->navmesh->pool);
    if (world)
        pool_release(&world->pool);
    free(world);
}

const struct grid *world_grid(const struct world *world) {
    return world->grid;
}

bool world_in_wall(const struct world *world, struct point at) {
    struct collider collider = collider_of(world);
    if (collider.tree)
        return !collider_find_air(&collider, at, &at);
    struct grid_point spot;
    return world->grid ? !grid_find_air(world->grid, at, &spot) : level_in_wall(world->level, at);
}

bool world_on_floor(const struct world *world, struct point at) {
    if (world->navmesh)
        return navmesh_on_floor(world_navmesh(world), at);
    struct grid_point spot;
    return world->grid ? grid_find_floor(world->grid, at, &spot) : level_on_floor(world->level, at);
}

static bool is_clear_on(const struct grid *grid, struct point a, struct point b) {
    struct grid_point from;
    struct grid_point to;
    return grid_find_floor(grid, a, &from) && grid_find_floor(grid, b, &to) &&
           obstacles_clear(&grid->to_walkers, from.at, to.at);
}

bool world_can_walk(const struct world *world, struct point a, struct point b) {
    if (world->navmesh)
        return navmesh_can_walk(world_navmesh(world), a, b);
    if (!world->grid)
        return world_on_floor(world, a) && world_on_floor(world, b);
    struct point exit;
    if (!world_way_out(world, a, &exit))
        return is_clear_on(world->grid, a, b);
    return is_clear_on(level_grid(world->level), a, b) &&
           (world_on_floor(world, b)
                ? is_clear_on(world->grid, exit, b)
                : point_distance_squared(b, exit) <= point_distance_squared(a, exit));
}

struct point world_walk_towards(const struct world *world, struct point a, struct point b) {
    if (world->navmesh)
        return navmesh_walk_towards(world_navmesh(world), a, b);
    if (world_can_walk(world, a, b))
        return b;
    b.y = a.y;
    if (world_can_walk(world, a, b))
        return b;
    struct grid_point from;
    if (!world->grid || !grid_find_floor(world->grid, a, &from))
        return a;
    /* Bisect, keeping only points that were tested and found reachable. */
    struct point reached = a;
    int64_t whole = point_distance(a, b);
    for (int64_t good = 0, bad = whole; bad - good > 1;) {
        int64_t middle = (good + bad) / 2;
        struct point at = point_between(a, b, middle, whole);
        struct grid_point to;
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
    if (world->navmesh)
        return navmesh_floor_below(world_navmesh(world), at);
    return (struct point){at.x, 0, at.z};
}
