/* Builds a level's navigation mesh tile by tile, and reads floor heights from it. */
#include "world/mesh/navmesh.h"

#include "world/mesh/navtile_builder.h"

enum {
    ROUNDING_MM = 2,
    WIDEST_GAP_MM = 300,
    /* The most triangles, counting each once for every tile that it is in. */
    TILE_TRIANGLE_LIMIT = 1 << 24,
};

_Noreturn void navmesh_fail_as_too_large(struct pool *pool) {
    pool_fail(pool, STATUS_BAD_INPUT,
              "the mesh has too much surface to find its floors; check its scale, or use its "
              "collision geometry");
}

void navmesh_set_radius(struct navmesh *navmesh, int32_t radius_mm) {
    navmesh->walker.radius_mm = radius_mm;
    struct walker_size walker = navmesh->walker;
    int64_t sine = 0;
    int64_t cosine = 0;
    fixed_direction(walker.slope, &sine, &cosine);
    int64_t rise_mm = (walker.radius_mm + 2 * NAVMESH_MARGIN_MM) * sine / cosine;
    navmesh->climb_mm = walker.step_mm + ROUNDING_MM;
    navmesh->join_mm =
        (int32_t)(navmesh->climb_mm + NAVMESH_ROW_MM + NAVMESH_ROW_MM * sine / cosine);
    navmesh->knee_mm = (int32_t)fixed_min(INT64_C(2) * navmesh->climb_mm + rise_mm + NAVMESH_ROW_MM,
                                          walker.height_mm * 2 / 3);
    /* A thin walker must find its way from wherever the level's own walker can stand. */
    navmesh->reach_mm =
        (int32_t)fixed_max(navmesh->reach_mm, walker.radius_mm * 9 / 4 + 3 * NAVMESH_MARGIN_MM);
}

static void measure(struct navmesh *navmesh) {
    const struct mesh *mesh = navmesh->mesh;
    navmesh_set_radius(navmesh, navmesh->walker.radius_mm);
    navmesh->gap_mm = (int32_t)fixed_min(navmesh->walker.radius_mm, WIDEST_GAP_MM);
    navmesh->origin = point2_of(mesh->least);
    navmesh->columns = (mesh->greatest.x - mesh->least.x) / NAVMESH_TILE_MM + 1;
    navmesh->rows = (mesh->greatest.z - mesh->least.z) / NAVMESH_TILE_MM + 1;
}

static struct extent tiles_along(int64_t offset_mm, int64_t distance_mm, int32_t count) {
    int64_t least = fixed_div_floor(offset_mm - distance_mm, NAVMESH_TILE_MM);
    int64_t greatest = fixed_div_floor(offset_mm + distance_mm, NAVMESH_TILE_MM);
    return (struct extent){(int32_t)fixed_clamp(least, 0, count),
                           (int32_t)fixed_clamp(greatest, -1, count - 1)};
}

struct rectangle navmesh_tiles_near(const struct navmesh *navmesh, struct point at,
                                    int64_t distance_mm) {
    return (struct rectangle){
        tiles_along((int64_t)at.x - navmesh->origin.x, distance_mm, navmesh->columns),
        tiles_along((int64_t)at.z - navmesh->origin.z, distance_mm, navmesh->rows)};
}

static struct extent tiles_between(struct extent range, int32_t origin, int32_t count) {
    return (struct extent){tiles_along((int64_t)range.least - origin, 0, count).least,
                           tiles_along((int64_t)range.greatest - origin, 0, count).greatest};
}

struct rectangle navmesh_tiles_in(const struct navmesh *navmesh, struct rectangle area) {
    return (struct rectangle){tiles_between(area.x, navmesh->origin.x, navmesh->columns),
                              tiles_between(area.z, navmesh->origin.z, navmesh->rows)};
}

uint32_t navtile_neighbour(const struct navmesh *navmesh, const struct navtile *tile, int side) {
    int32_t column = tile->column + (side < 2 ? 2 * side - 1 : 0);
    int32_t row = tile->row + (side < 2 ? 0 : 2 * side - 5);
    if (column < 0 || column >= navmesh->columns || row < 0 || row >= navmesh->rows)
        return 0;
    return navmesh_tile_number(navmesh, column, row);
}

struct layout {
    struct pool *pool;
    const struct navmesh *navmesh;
    uint32_t *tile_numbers;
    int64_t visits;
};

/* Marks the tiles that contain a floor triangle, or that a step from its edge can reach. */
static void mark_tiles(struct layout *layout, const struct facet *facet) {
    const struct navmesh *navmesh = layout->navmesh;
    struct polygon polygon;
    polygon_of_points(facet->corners, 3, &polygon);
    struct rectangle bounds = polygon_bounds(&polygon);
    struct extent rows =
        tiles_along(extent_middle(bounds.z) - navmesh->origin.z,
                    (bounds.z.greatest - bounds.z.least) / 2 + navmesh->reach_mm, navmesh->rows);
    for (int32_t row = rows.least; row <= rows.greatest; row++) {
        struct extent band = navtile_bounds(navmesh, &(struct navtile){.row = row}).z;
        polygon_of_points(facet->corners, 3, &polygon);
        if (!polygon_clip(&polygon,
                          (struct rectangle){bounds.x, extent_grown(band, navmesh->reach_mm)}))
            continue;
        struct extent x = polygon_bounds(&polygon).x;
        struct extent columns =
            tiles_along(extent_middle(x) - navmesh->origin.x,
                        (x.greatest - x.least) / 2 + navmesh->reach_mm, navmesh->columns);
        for (int32_t column = columns.least; column <= columns.greatest; column++, layout->visits++)
            layout->tile_numbers[row * navmesh->columns + column] = 1;
    }
    if (layout->visits > TILE_TRIANGLE_LIMIT)
        navmesh_fail_as_too_large(layout->pool);
}

static void lay_out_tiles(struct pool *pool, struct navmesh *navmesh) {
    int32_t count = navmesh->columns * navmesh->rows;
    struct layout layout = {pool, navmesh, pool_alloc(pool, (size_t)count, sizeof(uint32_t)), 0};
    for (uint32_t i = 0; i < navmesh->tree->facet_count; i++)
        if (facet_is_floor(&navmesh->tree->facets[i]))
            mark_tiles(&layout, &navmesh->tree->facets[i]);
    navmesh->tile_numbers = layout.tile_numbers;
    navmesh->tile_count = 1;
    for (int32_t i = 0; i < count; i++)
        if (layout.tile_numbers[i])
            layout.tile_numbers[i] = navmesh->tile_count++;
    navmesh->tiles = pool_alloc(pool, navmesh->tile_count, sizeof *navmesh->tiles);
    for (int32_t i = 0; i < count; i++)
        if (layout.tile_numbers[i])
            navmesh->tiles[layout.tile_numbers[i]] =
                (struct navtile){.column = i % navmesh->columns, .row = i / navmesh->columns};
}

void navmesh_build(struct pool *pool, const struct mesh *mesh, const struct facet_tree *tree,
                   struct walker_size walker, struct navmesh *navmesh) {
    *navmesh = (struct navmesh){.mesh = mesh, .tree = tree, .walker = walker};
    measure(navmesh);
    lay_out_tiles(pool, navmesh);
    ledges_find(pool, navmesh);
    struct tile_builder *builder = tile_builder_create(pool);
    for (uint32_t number = 1, polygons = 0; number < navmesh->tile_count; number++) {
        struct navtile *tile = &navmesh->tiles[number];
        navtile_find_polygons(builder, navmesh, navtile_bounds(navmesh, tile), tile);
        tile->area_so_far_mm2 = tile[-1].area_so_far_mm2;
        for (uint32_t i = 0; i < tile->polygon_count; i++)
            tile->area_so_far_mm2 += tile->polygons[i].area_mm2;
        polygons += tile->polygon_count;
        if (polygons > NAVMESH_PORTAL_LIMIT / 2)
            navmesh_fail_as_too_large(pool);
    }
    tile_builder_destroy(builder);
    for (uint32_t tile = 1; tile < navmesh->tile_count; tile++)
        navtile_find_portals(pool, navmesh, tile);
    navmesh_find_islands(pool, navmesh);
    navmesh_judge_islands(navmesh);
}

/* Returns roughly how far a point is outside a surface. */
static int64_t distance_outside_mm(const struct surface *surface, struct point2 at) {
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < 3; i++) {
        struct point2 near = point2_nearest(surface->corners[i], surface->corners[(i + 1) % 3], at);
        least = fixed_min(least, fixed_abs(near.x - at.x) + fixed_abs(near.z - at.z));
    }
    return least;
}

/* The fallback for a point over a crack, or over a triangle too small to be on any row. */
static const struct surface *nearest_surface(const struct navtile *tile, const struct bins *bins,
                                             struct bin_list list, struct point2 at) {
    if (list.next == list.end)
        list = (struct bin_list){
            bins_list(bins, tile->bin_numbers, 0, 0).next,
            bins_list(bins, tile->bin_numbers, bins->columns - 1, bins->rows - 1).end};
    const struct surface *nearest = &tile->surfaces[*list.next];
    for (int64_t least = INT64_MAX; list.next < list.end; list.next++) {
        int64_t distance_mm = distance_outside_mm(&tile->surfaces[*list.next], at);
        if (distance_mm < least) {
            least = distance_mm;
            nearest = &tile->surfaces[*list.next];
        }
    }
    return nearest;
}

/* The highest surface at the point is the floor. A surface that is floor in one part of a convex
 * polygon cannot be overhead in another part, because it would block the line between them. */
const struct surface *navpoly_surface(const struct navtile *tile, const struct navpoly *polygon,
                                      struct point2 at) {
    struct bin_list list = bins_at(&polygon->surfaces, tile->bin_numbers, at);
    const struct surface *highest = NULL;
    for (const uint32_t *next = list.next; next < list.end; next++) {
        const struct surface *surface = &tile->surfaces[*next];
        if (!surface_covers(surface, at))
            continue;
        if (!surface->covered)
            return surface;
        if (!highest || surface_height(surface, at) > surface_height(highest, at))
            highest = surface;
    }
    return highest ? highest : nearest_surface(tile, &polygon->surfaces, list, at);
}

int32_t navpoly_height(const struct navmesh *navmesh, struct navpoly_id id, struct point2 at) {
    const struct navtile *tile = &navmesh->tiles[id.tile];
    const struct navpoly *polygon = &tile->polygons[id.index];
    return polygon->is_flat ? polygon->centre.y
                            : surface_height(navpoly_surface(tile, polygon, at), at);
}

struct navpoly_sample navpoly_sample(const struct navmesh *navmesh, struct navpoly_id id,
                                     size_t edge) {
    const struct navpoly *polygon = navpoly_of(navmesh, id);
    struct point2 centre = point2_of(polygon->centre);
    struct point2 a = navpoly_corners(navmesh, id)[edge];
    struct point2 b = navpoly_corners(navmesh, id)[(edge + 1) % polygon->corner_count];
    struct point2 at = {centre.x + (a.x - centre.x + (b.x - centre.x)) / 3,
                        centre.z + (a.z - centre.z + (b.z - centre.z)) / 3};
    return (struct navpoly_sample){point2_at(at, navpoly_height(navmesh, id, at)),
                                   (uint32_t)fixed_max(point2_side(centre, a, b) / 2, 0)};
}
