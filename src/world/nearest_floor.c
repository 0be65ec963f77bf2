/* Searches a grid in rings of cells, and a mesh tile by tile. */
#include "world/nearest_floor.h"

#include "world/grid.h"
#include "world/mesh/navmesh_query.h"

enum {
    WALL_GAP_MM = 300,
    /* A smaller island, such as a table's top, is chosen only if there is nothing else. */
    ROOMY_ISLAND_MM2 = 4000000,
};

struct floor_search {
    struct point from, best;
    uint64_t least; /* the squared distance to `best`, or UINT64_MAX */
};

static void offer(struct floor_search *search, struct point at) {
    int64_t rise = (int64_t)at.y - search->from.y;
    int64_t along = point_ground_distance(at, search->from);
    uint64_t squared = (uint64_t)(along * along) + (uint64_t)(rise * rise);
    if (squared < search->least) {
        search->least = squared;
        search->best = at;
    }
}

static void offer_cell(struct floor_search *search, const struct grid *grid, struct cell cell) {
    if (cell.column >= 0 && cell.column < grid->columns &&
        !obstacles_at(&grid->to_walkers, cell.column, cell.row))
        offer(search, grid_nearest_in_cell(grid, cell, search->from,
                                           fixed_min(WALL_GAP_MM, grid->cell_mm / 2)));
}

static void search_grid(struct floor_search *search, const struct grid *grid) {
    search->from.y = 0;
    int32_t column =
        (int32_t)fixed_clamp(fixed_div_floor(search->from.x, grid->cell_mm), 0, grid->columns - 1);
    int32_t row =
        (int32_t)fixed_clamp(fixed_div_floor(search->from.z, grid->cell_mm), 0, grid->rows - 1);
    for (int32_t ring = 0; ring < grid->columns || ring < grid->rows; ring++) {
        uint64_t nearest_mm = (uint64_t)fixed_max(ring - 1, 0) * (uint64_t)grid->cell_mm;
        if (nearest_mm * nearest_mm >= search->least)
            return;
        for (int32_t z = (int32_t)fixed_max(row - ring, 0); z <= row + ring && z < grid->rows;
             z++) {
            int32_t stride = z == row - ring || z == row + ring ? 1 : 2 * ring;
            for (int32_t x = column - ring; x <= column + ring; x += stride)
                offer_cell(search, grid, (struct cell){x, z});
        }
    }
}

static bool may_be_nearer(const struct floor_search *search, struct rectangle box) {
    struct point near = point_make(fixed_clamp(search->from.x, box.x.least, box.x.greatest), 0,
                                   fixed_clamp(search->from.z, box.z.least, box.z.greatest));
    uint64_t along = (uint64_t)point_ground_distance(near, search->from);
    return along * along < search->least;
}

static void search_mesh(struct floor_search *search, const struct navmesh *navmesh,
                        uint64_t least_area_mm2) {
    const struct navmesh *level = navmesh->level ? navmesh->level : navmesh;
    for (struct navpoly_id id = {0}; id.tile < navmesh->tile_count; id.tile++) {
        if (!may_be_nearer(search, navtile_bounds(level, &level->tiles[id.tile])) ||
            !navmesh_prepare(navmesh, id.tile, NAVTILE_BUILT))
            continue;
        for (id.index = 0; id.index < navmesh->tiles[id.tile].polygon_count; id.index++)
            if (!navpoly_is_solid(navmesh, id) &&
                !navpoly_island_is_below(navmesh, id, least_area_mm2, NULL))
                offer(search, navpoint_nearest(navmesh, id, search->from).at);
    }
}

bool world_nearest_floor(const struct world *world, struct point at, struct point *floor) {
    const struct navmesh *navmesh = world_navmesh(world);
    struct floor_search search = {.from = at, .least = UINT64_MAX};
    *floor = world_floor_below(world, at);
    if (world_on_floor(world, at) || (!navmesh && world_on_floor(world, *floor)))
        return true;
    if (world_grid(world))
        search_grid(&search, world_grid(world));
    if (navmesh)
        search_mesh(&search, navmesh, ROOMY_ISLAND_MM2);
    if (navmesh && search.least == UINT64_MAX)
        search_mesh(&search, navmesh, 0);
    *floor = search.best;
    return search.least < UINT64_MAX;
}
