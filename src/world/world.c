/* Stores a world's doors and demolitions, and passes each query on to the grid or mesh code.
 * Changes apply to a grid at once, and to a mesh lazily, in mesh/navmesh_overlay.c and
 * mesh/collider.c. */
#include "world/world.h"

#include "world/mesh/collider.h"
#include "world/mesh/navmesh_query.h"
#include "world/private.h"

#include <stdlib.h>

static bool is_wall(struct door door) {
    return door.locked && !door.open;
}

/* A door starts closed if any of its cells is drawn closed. */
static void find_grid_doors(struct world *world) {
    const struct grid *grid = world->grid;
    world->door_cells = pool_alloc(&world->pool, world->door_count + 1, sizeof(struct cell_box));
    uint32_t met = 0;
    for (int32_t row = 0, cell = 0; row < grid->rows; row++) {
        for (int32_t column = 0; column < grid->columns; column++, cell++) {
            uint32_t number = grid->doors[cell];
            if (!number)
                continue;
            struct cell_box *box = &world->door_cells[number];
            if (number > met) {
                met = number;
                box->low = (struct cell){column, row};
                world->doors[number].open = true;
            }
            box->low.column = (int32_t)fixed_min(box->low.column, column);
            box->high = (struct cell){(int32_t)fixed_max(box->high.column, column), row};
            world->doors[number].open &= grid->terrain[cell] == TERRAIN_OPEN_DOOR;
        }
    }
}

static void overlay_prepare(void *context) {
    struct world *world = context;
    const struct grid *grid = level_grid(world->level);
    const struct mesh *mesh = level_mesh(world->level);
    if (grid) {
        world->present = *grid;
        world->grid = &world->present;
        world->door_count = grid->door_count;
    } else if (mesh) {
        world->door_count = mesh->door_count;
        world->navmesh = POOL_NEW(&world->pool, struct navmesh_overlay);
    }
    world->edits = pool_alloc(&world->pool, WORLD_EDITS_KEPT, sizeof *world->edits);
    world->doors = pool_alloc(&world->pool, (size_t)world->door_count + 1, sizeof(struct door));
    for (uint32_t i = 0; i < world->door_count; i++)
        world->doors[i + 1].transmission = DOOR_USUAL_TRANSMISSION;
    if (grid && grid->door_count) {
        find_grid_doors(world);
        /* Copy in advance, so that locking a door never allocates and cannot fail. */
        world->present.to_walkers = obstacles_copy(&world->pool, &grid->to_walkers);
    }
}

const struct level *world_level(const struct world *world) {
    return world->level;
}

uint32_t world_door_count(const struct world *world) {
    return world->door_count;
}

const struct door *world_door(const struct world *world, uint32_t number) {
    ENSURE(number >= 1 && number <= world->door_count);
    return &world->doors[number];
}

struct point world_door_place(const struct world *world, uint32_t number) {
    if (!world->grid)
        return level_mesh(world->level)->doorways[number - 1].at;
    struct cell_box box = world->door_cells[number];
    int64_t size = world->grid->cell_mm;
    struct point middle = point_make((box.low.column + box.high.column + 1) * size / 2, 0,
                                     (box.low.row + box.high.row + 1) * size / 2);
    struct cell cell = {middle.x / world->grid->cell_mm, middle.z / world->grid->cell_mm};
    if (grid_door_at(world->grid, cell.column, cell.row) == number)
        return middle;
    for (cell.column = box.low.column; grid_door_at(world->grid, cell.column, cell.row) != number;)
        cell.column++;
    return grid_nearest_in_cell(world->grid, cell, middle, size / 2);
}

bool world_door_is_wall(const struct world *world, uint32_t number) {
    return is_wall(*world_door(world, number));
}

static struct world_edit edit_of_cells(const struct grid *grid, struct cell_box box) {
    int32_t size = grid->cell_mm;
    return (struct world_edit){.area = {{box.low.column * size, (box.high.column + 1) * size},
                                        {box.low.row * size, (box.high.row + 1) * size}},
                               .y = {0, grid->height_mm}};
}

static struct world_edit edit_around(struct point at, int64_t reach_mm) {
    struct point low = point_make(at.x - reach_mm, at.y - reach_mm, at.z - reach_mm);
    struct point high = point_make(at.x + reach_mm, at.y + reach_mm, at.z + reach_mm);
    return (struct world_edit){.area = {{low.x, high.x}, {low.z, high.z}}, .y = {low.y, high.y}};
}

static void note_lock(struct world *world, uint32_t number) {
    struct world_edit edit;
    if (world->grid) {
        edit = edit_of_cells(world->grid, world->door_cells[number]);
    } else {
        const struct doorway *door = &level_mesh(world->level)->doorways[number - 1];
        edit = edit_around(door->at, (door->width_mm + door->thickness_mm) / 2 + 1);
        edit.y = (struct extent){door->at.y, door->at.y + door->height_mm};
    }
    edit.kind = world_door_is_wall(world, number) ? EDIT_LOCKS : EDIT_UNLOCKS;
    edit.blocks = BLOCKS_WALKERS;
    world_note_edit(world, edit);
}

static void note_demolition(struct world *world, struct world_edit edit) {
    edit.kind = EDIT_DEMOLISHES;
    edit.blocks = BLOCKS_ANY;
    world_note_edit(world, edit);
}

void world_set_door(struct world *world, uint32_t number, struct door door) {
    bool was_wall = world_door_is_wall(world, number);
    world->doors[number] = door;
    if (is_wall(door) == was_wall)
        return;
    world->locked_doors = was_wall ? world->locked_doors - 1 : world->locked_doors + 1;
    note_lock(world, number);
    if (!world->grid)
        return;
    struct cell_box box = world->door_cells[number];
    for (struct cell cell = box.low; cell.row <= box.high.row; cell.row++)
        for (cell.column = box.low.column; cell.column <= box.high.column; cell.column++)
            if (grid_door_at(world->grid, cell.column, cell.row) == number)
                obstacles_put(&world->present.to_walkers, cell, is_wall(door));
}

/* Copies the level's arrays before the first demolition. Running out of memory changes nothing. */
static void copy_walls(struct world *world) {
    struct pool *pool = &world->pool;
    struct grid own = world->present;
    if (own.terrain != level_grid(world->level)->terrain)
        return;
    own.terrain = pool_copy(pool, own.terrain, grid_cell_count(&own));
    own.floor_before = pool_copy(pool, own.floor_before, ((size_t)own.rows + 1) * sizeof(uint32_t));
    own.to_sound = obstacles_copy(pool, &own.to_sound);
    if (!own.door_count)
        own.to_walkers = obstacles_copy(pool, &own.to_walkers);
    world->present = own;
}

/* Returns the cells that a demolition may touch. */
static struct cell_box box_of(const struct grid *grid, struct demolition demolition) {
    int64_t size = grid->cell_mm;
    int64_t after = demolition.radius_mm;
    int64_t before = after + (after > 0);
    return (struct cell_box){
        {(int32_t)fixed_max(fixed_div_floor(demolition.at.x - before, size), 0),
         (int32_t)fixed_max(fixed_div_floor(demolition.at.z - before, size), 0)},
        {(int32_t)fixed_min(fixed_div_floor(demolition.at.x + after, size), grid->columns - 1),
         (int32_t)fixed_min(fixed_div_floor(demolition.at.z + after, size), grid->rows - 1)}};
}

static void remove_walls(struct world *world, struct demolition demolition) {
    struct grid *grid = &world->present;
    demolition.radius_mm = fixed_clamp(demolition.radius_mm, 0, INT64_C(3) * POINT_LIMIT_MM);
    uint64_t reach = (uint64_t)(demolition.radius_mm * demolition.radius_mm);
    struct cell_box box = box_of(grid, demolition);
    struct cell_box changed = CELL_BOX_EMPTY;
    uint32_t removed = 0;
    for (struct cell cell = box.low; cell.row <= box.high.row; cell.row++) {
        for (cell.column = box.low.column; cell.column <= box.high.column; cell.column++) {
            int32_t index = cell.row * grid->columns + cell.column;
            if (grid->terrain[index] != TERRAIN_WALL ||
                point_distance_squared(grid_nearest_in_cell(grid, cell, demolition.at, 0),
                                       demolition.at) > reach)
                continue;
            grid->terrain[index] = TERRAIN_FLOOR;
            obstacles_put(&grid->to_walkers, cell, false);
            obstacles_put(&grid->to_sound, cell, false);
            changed = cell_box_union(changed, (struct cell_box){cell, cell});
            removed++;
        }
        grid->floor_before[cell.row + 1] += removed;
    }
    if (!removed)
        return;
    for (int32_t row = box.high.row + 1; row < grid->rows; row++)
        grid->floor_before[row + 1] += removed;
    note_demolition(world, edit_of_cells(grid, changed));
}

struct demolish_call {
    struct world *world;
    struct demolition demolition;
};

static void demolish(void *context) {
    const struct demolish_call *call = context;
    struct world *world = call->world;
    if (world->grid)
        copy_walls(world);
    VEC_PUSH(&world->pool, &world->demolitions, call->demolition);
    if (world->grid)
        remove_walls(world, call->demolition);
    else
        note_demolition(world, edit_around(call->demolition.at, call->demolition.radius_mm));
}

enum status world_demolish(struct world *world, struct demolition demolition, struct error *error) {
    return pool_run(&world->pool, demolish, &(struct demolish_call){world, demolition}, error);
}

struct demolitions world_demolitions(const struct world *world) {
    return (struct demolitions){world->demolitions.items, world->demolitions.count};
}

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
