/* Keeps a world's navigation mesh up to date. A tile that no locked door or demolition touches is
 * the level's own. Any other is rebuilt from the current state alone, so history has no effect. */

#include "world/private.h"

#include <string.h>

enum { MARK_STALE = 1, MARK_CHANGED = 2, MARK_BESIDE_STALE = 4 };

static void mark(struct navmesh_overlay *overlay, struct point at, int64_t distance_mm,
                 uint8_t marks) {
    struct rectangle tiles = navmesh_tiles_near(overlay->level, at, distance_mm);
    AREA_EACH (column, row, tiles) {
        overlay->marks[navmesh_tile_at(overlay->level, column, row)] |= marks;
    }
}

static void mark_doors(struct navmesh_overlay *overlay) {
    const struct mesh *mesh = overlay->level->mesh;
    overlay->navmesh.locked.count = 0;
    for (uint32_t number = 1; number <= mesh->door_count; number++) {
        const struct doorway *door = &mesh->doorways[number - 1];
        bool locked = world_door_is_wall(overlay->world, number);
        mark(overlay, door->at,
             (door->width_mm + door->thickness_mm) / 2 + overlay->level->reach_mm,
             (locked ? MARK_CHANGED : 0) | (locked != overlay->is_locked[number] ? MARK_STALE : 0));
        overlay->is_locked[number] = locked;
        if (locked)
            VEC_PUSH(&overlay->pool, &overlay->navmesh.locked, *door);
    }
}

static void mark_demolitions(struct navmesh_overlay *overlay) {
    size_t seen = overlay->navmesh.demolitions.count;
    struct demolitions all = overlay->navmesh.demolitions = world_demolitions(overlay->world);
    for (size_t i = 0; i < all.count; i++)
        mark(overlay, all.items[i].at,
             fixed_min(all.items[i].radius_mm, INT64_C(4) * POINT_LIMIT_MM) +
                 overlay->level->reach_mm + 2,
             MARK_CHANGED | (i >= seen ? MARK_STALE : 0));
}

static void renew_polygons(struct navmesh_overlay *overlay, struct tile_builder *builder,
                           uint32_t number) {
    struct navtile *tile = &overlay->navmesh.tiles[number];
    struct navtile shared = overlay->level->tiles[number];
    if (tile->bin_numbers != shared.bin_numbers) {
        const void *arrays[] = {tile->polygons, tile->corners,  tile->beyond,
                                tile->surfaces, tile->features, tile->bin_numbers};
        for (size_t i = 0; i < COUNT_OF(arrays); i++)
            pool_free(&overlay->pool, arrays[i]);
    }
    shared.portals = tile->portals;
    shared.portals_before = tile->portals_before;
    *tile = shared;
    if (overlay->marks[number] & MARK_CHANGED)
        navtile_find_polygons(builder, &overlay->navmesh, tile);
    struct rectangle bounds = navtile_bounds(overlay->level, tile);
    mark(overlay, (struct point){bounds.x.least, 0, bounds.z.least}, NAVMESH_TILE_MM,
         MARK_BESIDE_STALE);
}

static void renew_portals(struct navmesh_overlay *overlay, uint32_t number) {
    const struct navtile *tile = &overlay->navmesh.tiles[number];
    if (tile->portals != overlay->level->tiles[number].portals) {
        pool_free(&overlay->pool, tile->portals);
        pool_free(&overlay->pool, tile->portals_before);
    }
    navtile_find_portals(&overlay->pool, &overlay->navmesh, number);
}

static void update(void *context) {
    struct navmesh_overlay *overlay = context;
    struct pool *pool = &overlay->pool;
    uint32_t count = overlay->level->tile_count;
    if (overlay->marks) {
        memset(overlay->marks, 0, count);
        pool_free(pool, overlay->navmesh.island_numbers);
        pool_free(pool, overlay->navmesh.islands);
        pool_free(pool, overlay->navmesh.shares);
    } else {
        overlay->navmesh = *overlay->level;
        overlay->navmesh.level = overlay->level;
        overlay->navmesh.tiles =
            pool_copy(pool, overlay->level->tiles, count * sizeof(struct navtile));
        overlay->marks = pool_alloc(pool, count, sizeof *overlay->marks);
        overlay->navmesh.is_locked = overlay->is_locked = pool_alloc(
            pool, (size_t)overlay->level->mesh->door_count + 1, sizeof *overlay->is_locked);
    }
    mark_doors(overlay);
    mark_demolitions(overlay);
    struct tile_builder *builder = tile_builder_create(pool);
    for (uint32_t tile = 1; tile < count; tile++)
        if (overlay->marks[tile] & MARK_STALE)
            renew_polygons(overlay, builder, tile);
    tile_builder_destroy(builder);
    for (uint32_t tile = 1; tile < count; tile++)
        if (overlay->marks[tile] & MARK_BESIDE_STALE)
            renew_portals(overlay, tile);
    navmesh_find_islands(pool, &overlay->navmesh);
}

const struct navmesh *world_navmesh(const struct world *world) {
    const struct navmesh *level = level_navmesh(world->level);
    uint64_t changes = world->lock_changes + world->wall_changes;
    if (!level || !changes)
        return level;
    struct navmesh_overlay *overlay = world->navmesh;
    if (overlay->changes != changes && !overlay->failed) {
        struct error error;
        overlay->world = world;
        overlay->level = level;
        overlay->changes = changes;
        overlay->failed = pool_run(&overlay->pool, update, overlay, &error) != STATUS_OK;
    }
    return overlay->failed ? NULL : &overlay->navmesh;
}
