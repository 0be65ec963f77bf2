/* Finding a mesh's floors: sorting its triangles into tiles, and its patches into islands. */
#include "world/floors.h"

#include <string.h>

/* The limits on work allow a square kilometre that has twenty surfaces above every point. */
enum {
    GREATEST_CELL_MM = 150,
    TILE_TRIANGLE_LIMIT = 1 << 25,
    DRAWN_CELL_LIMIT = 1000000000,
    PATCH_LIMIT = 1 << 23,
};

static _Noreturn void fail_as_too_large(struct pool *pool) {
    pool_fail(pool, STATUS_BAD_INPUT,
              "the mesh has too much surface to find its floors; check its scale, use its "
              "collision geometry, or raise the walker's radius");
}

static int64_t rise_over(struct walker_size walker, int64_t run_mm) {
    int64_t sine = 0;
    int64_t cosine = 0;
    fixed_direction(walker.slope, &sine, &cosine);
    return run_mm * sine / cosine;
}

static void measure(const struct mesh *mesh, struct floors *floors) {
    struct walker_size walker = mesh->walker;
    int32_t cell = (int32_t)fixed_min(walker.radius_mm / 2, GREATEST_CELL_MM);
    /* Under half the height, so that a floor continues in at most one floor of the next cell. */
    int64_t climb = fixed_min(fixed_max(walker.step_mm, rise_over(walker, cell * 3 / 2) + 2),
                              (walker.height_mm - 1) / 2);
    int64_t knee =
        fixed_min(walker.step_mm + rise_over(walker, walker.radius_mm), walker.height_mm * 2 / 3);
    *floors = (struct floors){.mesh = mesh,
                              .cell_mm = cell,
                              .climb_mm = (int32_t)climb,
                              .knee_mm = (int32_t)knee,
                              .reach_mm = walker.radius_mm * 3 / 2 + 2 * cell};
    for (size_t axis = 0; axis < 2; axis++) {
        floors->origin[axis] = point_along(mesh->least, axis);
        floors->tile_counts[axis] =
            floors_cell(floors, axis, point_along(mesh->greatest, axis)) / TILE_CELLS + 1;
    }
}

/* Those that a range of coordinates touches; the least is above the greatest if there are none. */
static struct extent tiles_along(const struct floors *floors, size_t axis, int64_t least,
                                 int64_t greatest) {
    int64_t size = (int64_t)floors->cell_mm * TILE_CELLS;
    int64_t count = floors->tile_counts[axis];
    return (struct extent){
        (int32_t)fixed_clamp(fixed_div_floor(least - floors->origin[axis], size), 0, count),
        (int32_t)fixed_clamp(fixed_div_floor(greatest - floors->origin[axis], size), -1,
                             count - 1)};
}

struct area floors_tiles_near(const struct floors *floors, struct point at, int64_t distance_mm) {
    struct area area;
    for (size_t axis = 0; axis < 2; axis++) {
        int64_t middle = point_along(at, axis);
        struct extent tiles = tiles_along(floors, axis, middle - distance_mm, middle + distance_mm);
        area.low[axis] = tiles.least;
        area.high[axis] = tiles.greatest + 1;
    }
    return area;
}

struct area floors_tiles_of_door(const struct floors *floors, const struct doorway *door) {
    return floors_tiles_near(floors, door->at,
                             (door->width_mm + door->thickness_mm) / 2 + floors->reach_mm);
}

struct area floors_tiles_of_demolition(const struct floors *floors, struct demolition demolition) {
    return floors_tiles_near(floors, demolition.at,
                             fixed_min(demolition.radius_mm, INT64_C(4) * POINT_LIMIT_MM) +
                                 floors->reach_mm);
}

/* Counts a triangle in `places` for each tile within reach, and lists it there if there is a list.
 * Returns how many those are. */
static int64_t place_triangle(const struct floors *floors, uint32_t triangle, uint32_t *places,
                              uint32_t *list) {
    int64_t reach = floors->reach_mm;
    struct polygon polygon;
    polygon_of_triangle(floors->mesh, triangle, &polygon);
    struct extent extent = polygon_extent(&polygon, AXIS_Z);
    struct extent rows = tiles_along(floors, AXIS_Z, extent.least - reach, extent.greatest + reach);
    int64_t count = 0;
    for (int32_t z = rows.least; z <= rows.greatest; z++) {
        struct polygon row;
        if (!polygon_clip(&polygon, AXIS_Z, floors_edge(floors, AXIS_Z, z * TILE_CELLS) - reach,
                          floors_edge(floors, AXIS_Z, (z + 1) * TILE_CELLS) + reach, &row))
            continue;
        extent = polygon_extent(&row, AXIS_X);
        struct extent columns =
            tiles_along(floors, AXIS_X, extent.least - reach, extent.greatest + reach);
        for (int32_t x = columns.least; x <= columns.greatest; x++, count++) {
            uint32_t place = places[floors_tile_at(floors, x, z)]++;
            if (list)
                list[place] = triangle;
        }
    }
    return count;
}

/* Roughly, and counting each cell of its outline as several, since those take longer. */
static int64_t cells_drawn(const struct floors *floors, uint32_t triangle) {
    const uint32_t *corners = floors->mesh->triangles[triangle].corners;
    struct point a = floors->mesh->vertices.items[corners[0]];
    struct point b = floors->mesh->vertices.items[corners[1]];
    struct point c = floors->mesh->vertices.items[corners[2]];
    return (fixed_abs(point_side(a, b, c)) / 2 / floors->cell_mm +
            4 * (point_ground_distance(a, b) + point_ground_distance(a, c))) /
           floors->cell_mm;
}

static void sort_triangles(struct pool *pool, struct floors *floors) {
    uint32_t count = (uint32_t)floors->mesh->triangle_count;
    uint32_t tiles = floors_tile_count(floors);
    bool *is_wall = pool_alloc(pool, count, sizeof *is_wall);
    uint32_t *before = pool_alloc(pool, (size_t)tiles + 2, sizeof *before);
    int64_t placed = 0;
    int64_t drawn = 0;
    for (uint32_t i = 0; i < count; i++) {
        is_wall[i] = mesh_is_wall(floors->mesh, i);
        placed += place_triangle(floors, i, before + 2, NULL);
        drawn += cells_drawn(floors, i);
        if (placed > TILE_TRIANGLE_LIMIT || drawn > DRAWN_CELL_LIMIT)
            fail_as_too_large(pool);
    }
    for (uint32_t tile = 0; tile < tiles; tile++)
        before[tile + 2] += before[tile + 1];
    uint32_t *list = pool_alloc(pool, (size_t)placed, sizeof *list);
    for (uint32_t i = 0; i < count; i++)
        place_triangle(floors, i, before + 1, list);
    floors->is_wall = is_wall;
    floors->triangles = list;
    floors->triangles_before = before;
}

/* Lists an island breadth first. Returns its cells that have no floor beneath them. */
static uint64_t flood(struct floors *floors, struct patch_id first, uint32_t island) {
    uint32_t next = floors->shares_before[island];
    uint32_t end = next;
    floors->islands[floors_patch_number(floors, first)] = island;
    floors->shares[end++].patch = first;
    uint64_t lowest = 0;
    for (uint64_t cells = 0; next < end; next++) {
        struct patch_id id = floors->shares[next].patch;
        const struct patch *patch = floors_patch(floors, id);
        cells += (uint64_t)(area_side(patch->cells, AXIS_X) * area_side(patch->cells, AXIS_Z));
        floors->shares[next].cells_so_far = cells;
        lowest += patch->lowest_count;
        PORTAL_EACH (portal, floors, id) {
            if (floors_island(floors, portal->to) != island) {
                floors->islands[floors_patch_number(floors, portal->to)] = island;
                floors->shares[end++].patch = portal->to;
            }
        }
    }
    floors->shares_before[island + 1] = end;
    return lowest;
}

static void find_islands(struct pool *pool, struct floors *floors) {
    size_t count = floors->patch_count;
    floors->islands = pool_alloc(pool, count, sizeof *floors->islands);
    floors->shares = pool_alloc(pool, count, sizeof *floors->shares);
    floors->shares_before = pool_alloc(pool, count + 1, sizeof *floors->shares_before);
    memset(floors->islands, 0xff, count * sizeof *floors->islands);
    floors->main_island = 0;
    uint64_t most = 0;
    for (uint32_t tile = 0, island = 0; tile < floors_tile_count(floors); tile++) {
        for (struct patch_id id = {tile, 0}; id.index < floors->tiles[tile].patch_count;
             id.index++) {
            if (floors_island(floors, id) != UINT32_MAX)
                continue;
            uint64_t lowest = flood(floors, id, island);
            if (lowest > most) {
                most = lowest;
                floors->main_island = island;
            }
            island++;
        }
    }
}

void floors_number(struct pool *pool, struct floors *floors) {
    floors->patch_count = floors->portal_count = 0;
    for (uint32_t i = 0; i < floors_tile_count(floors); i++) {
        struct tile *tile = &floors->tiles[i];
        tile->first_patch = floors->patch_count;
        tile->first_portal = floors->portal_count;
        floors->patch_count += tile->patch_count;
        floors->portal_count += tile->patch_count ? tile->portals_before[tile->patch_count] : 0;
        if (floors->portal_count >= FLOORS_PORTAL_LIMIT)
            fail_as_too_large(pool);
    }
    find_islands(pool, floors);
}

static void find_patches(struct pool *pool, struct floors *floors) {
    struct tile_workspace *workspace = tile_workspace_create(pool);
    for (uint32_t tile = 0, patches = 0; tile < floors_tile_count(floors); tile++) {
        tile_find_patches(workspace, floors, tile);
        patches += floors->tiles[tile].patch_count;
        if (patches > PATCH_LIMIT)
            fail_as_too_large(pool);
    }
    tile_workspace_destroy(workspace);
}

void floors_find(struct pool *pool, const struct mesh *mesh, struct floors *floors) {
    measure(mesh, floors);
    sort_triangles(pool, floors);
    floors->tiles = pool_alloc(pool, floors_tile_count(floors), sizeof *floors->tiles);
    find_patches(pool, floors);
    for (uint32_t tile = 0; tile < floors_tile_count(floors); tile++)
        tile_find_portals(pool, floors, tile);
    floors_number(pool, floors);
}
