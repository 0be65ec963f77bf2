/* Collects a tile's polygons, whether they are built or spliced, and finds their dead ends and
 * parts. */
#include "world/mesh/navtile_builder.h"

#include <string.h>

enum { POLYGON_CELLS = 4 }; /* cells of the tile's bins for each polygon */

void tile_begin(struct tile_builder *builder, const struct navmesh *navmesh,
                struct rectangle bounds) {
    builder->navmesh = navmesh;
    builder->bounds = bounds;
    builder->last_row = (bounds.z.greatest - bounds.z.least) / NAVMESH_ROW_MM;
    builder->visit = 0;
    builder->polygons.count = builder->corners.count = builder->beyond.count = 0;
    builder->surfaces.count = builder->features.count = builder->bin_numbers.count = 0;
}

void tile_add_corner(struct tile_builder *builder, struct point2 at, uint32_t beyond) {
    VEC_PUSH(builder->pool, &builder->corners, at);
    VEC_PUSH(builder->pool, &builder->beyond, beyond);
}

int32_t tile_height(const struct tile_builder *builder, const struct navpoly *polygon,
                    struct point2 at) {
    if (polygon->is_flat)
        return polygon->centre.y;
    struct navtile so_far = {.surfaces = builder->surfaces.items,
                             .bin_numbers = builder->bin_numbers.items};
    return surface_height(navpoly_surface(&so_far, polygon, at), at);
}

void tile_measure_polygon(const struct tile_builder *builder, struct navpoly *polygon) {
    const struct point2 *corners = builder->corners.items + polygon->first_corner;
    size_t count = builder->corners.count - polygon->first_corner;
    ENSURE(count >= 3);
    polygon->corner_count = (uint16_t)count;
    polygon->area_mm2 = 0;
    int64_t x = 0;
    int64_t z = 0;
    for (size_t i = 0; i < count; i++) {
        x += corners[i].x - corners[0].x;
        z += corners[i].z - corners[0].z;
        polygon->area_mm2 +=
            (uint32_t)(point2_side(corners[0], corners[i], corners[(i + 1) % count]) + 1) / 2;
    }
    struct point2 centre = {(int32_t)(corners[0].x + x / (int64_t)count),
                            (int32_t)(corners[0].z + z / (int64_t)count)};
    polygon->centre = point2_at(centre, tile_height(builder, polygon, centre));
}

/* If the polygon has exactly one neighbour that is not in a dead end, and no edge on the tile's
 * border, returns that neighbour's index + 1. Otherwise returns 0. */
static uint32_t only_way_out(const struct tile_builder *builder, const struct navpoly *polygon) {
    const struct point2 *corners = builder->corners.items + polygon->first_corner;
    uint32_t only = 0;
    for (size_t i = 0; i < polygon->corner_count; i++) {
        uint32_t beyond = builder->beyond.items[polygon->first_corner + i];
        if (beyond && builder->polygons.items[beyond - 1].way_out)
            continue;
        if (beyond ? only
                   : rectangle_side(builder->bounds, corners[i],
                                    corners[(i + 1) % polygon->corner_count]) < RECTANGLE_SIDES)
            return 0;
        only = beyond ? beyond : only;
    }
    return only;
}

/* Marks dead ends by pruning polygons from the leaves inwards. A search enters a dead end only if
 * its goal is there. */
static void find_dead_ends(struct tile_builder *builder) {
    struct navpoly *polygons = builder->polygons.items;
    for (uint32_t i = 1; i <= builder->polygons.count; i++)
        for (uint32_t next = i; next && !polygons[next - 1].way_out;) {
            struct navpoly *polygon = &polygons[next - 1];
            next = polygon->way_out = only_way_out(builder, polygon);
        }
}

#define KEEP(pool, vec)                                                                            \
    ((vec).count ? pool_copy(pool, (vec).items, (vec).count * sizeof *(vec).items) : NULL)

void tile_finish(struct tile_builder *builder, struct navtile *tile) {
    find_dead_ends(builder);
    builder->entries.count = 0;
    for (uint32_t i = 0; i < builder->polygons.count; i++) {
        const struct navpoly *polygon = &builder->polygons.items[i];
        struct rectangle bounds =
            rectangle_around(builder->corners.items + polygon->first_corner, polygon->corner_count);
        VEC_PUSH(builder->pool, &builder->entries, (struct bin_entry){bounds, i});
    }
    tile->bins = bins_make(builder->pool, &builder->bin_numbers, builder->bounds,
                           builder->entries.items, builder->entries.count, POLYGON_CELLS);
    tile->surface_count = (uint32_t)builder->surfaces.count;
    tile->polygons = KEEP(builder->pool, builder->polygons);
    tile->corners = KEEP(builder->pool, builder->corners);
    tile->beyond = KEEP(builder->pool, builder->beyond);
    tile->surfaces = KEEP(builder->pool, builder->surfaces);
    tile->features = KEEP(builder->pool, builder->features);
    tile->bin_numbers = KEEP(builder->pool, builder->bin_numbers);
    tile->polygon_count = (uint32_t)builder->polygons.count;
}

void navtile_free_polygons(struct pool *pool, const struct navtile *tile) {
    const void *arrays[] = {tile->polygons, tile->corners,  tile->beyond,
                            tile->surfaces, tile->features, tile->bin_numbers};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        pool_free(pool, arrays[i]);
}

/* Gives a number to the polygons of one part, and lists them in `pending`. */
static void flood_part(struct tile_builder *builder, const struct navtile *tile, uint32_t first,
                       uint32_t *parts, uint32_t number) {
    builder->pending.count = 0;
    VEC_PUSH(builder->pool, &builder->pending, first);
    parts[first] = number;
    for (size_t next = 0; next < builder->pending.count; next++) {
        const struct navpoly *polygon = &tile->polygons[builder->pending.items[next]];
        for (size_t i = 0; i < polygon->corner_count; i++) {
            uint32_t beyond = tile->beyond[polygon->first_corner + i];
            if (beyond && parts[beyond - 1] != number) {
                parts[beyond - 1] = number;
                VEC_PUSH(builder->pool, &builder->pending, beyond - 1);
            }
        }
    }
}

uint32_t navtile_number_parts(struct tile_builder *builder, const struct navtile *tile,
                              uint32_t *parts) {
    uint32_t count = 0;
    memset(parts, 0xff, tile->polygon_count * sizeof *parts);
    for (uint32_t i = 0; i < tile->polygon_count; i++)
        if (parts[i] == UINT32_MAX)
            flood_part(builder, tile, i, parts, count++);
    return count;
}

void navtile_judge_parts(struct tile_builder *builder, struct navtile *tile) {
    uint32_t *is_judged = pool_alloc(builder->pool, tile->polygon_count, sizeof *is_judged);
    for (uint32_t first = 0; first < tile->polygon_count; first++) {
        if (is_judged[first])
            continue;
        flood_part(builder, tile, first, is_judged, true);
        int64_t lead_mm2 = 0;
        for (size_t i = 0; i < builder->pending.count; i++) {
            const struct navpoly *polygon = &tile->polygons[builder->pending.items[i]];
            lead_mm2 += (polygon->looks_solid ? 1 : -1) * (int64_t)polygon->area_mm2;
        }
        for (size_t i = 0; i < builder->pending.count; i++)
            tile->polygons[builder->pending.items[i]].looks_solid = lead_mm2 > 0;
    }
    pool_free(builder->pool, is_judged);
}
