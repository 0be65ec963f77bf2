/* A world's own view of a navigation mesh. A tile that no lock or demolition touches is always the
 * level's own, and any other is made from the present state alone. */
#include "world/mesh/navmesh_now.h"

#include "world/state.h"

#include <string.h>

enum { MARK_STALE = 1, MARK_CHANGED = 2, MARK_BESIDE_STALE = 4 };

static void mark(struct navmesh_now *now, struct point at, int64_t distance_mm, uint8_t marks) {
    struct rectangle tiles = navmesh_tiles_near(now->level, at, distance_mm);
    AREA_EACH (column, row, tiles) {
        now->marks[navmesh_tile_at(now->level, column, row)] |= marks;
    }
}

static void mark_doors(struct navmesh_now *now) {
    const struct mesh *mesh = now->level->mesh;
    now->navmesh.locked.count = 0;
    for (uint32_t number = 1; number <= mesh->door_count; number++) {
        const struct doorway *door = &mesh->doorways[number - 1];
        bool locked = world_door_is_wall(now->world, number);
        mark(now, door->at, (door->width_mm + door->thickness_mm) / 2 + now->level->reach_mm,
             (locked ? MARK_CHANGED : 0) | (locked != now->is_locked[number] ? MARK_STALE : 0));
        now->is_locked[number] = locked;
        if (locked)
            VEC_PUSH(&now->pool, &now->navmesh.locked, *door);
    }
}

static void mark_demolitions(struct navmesh_now *now) {
    size_t seen = now->navmesh.demolitions.count;
    struct demolitions all = now->navmesh.demolitions = world_demolitions(now->world);
    for (size_t i = 0; i < all.count; i++)
        mark(now, all.items[i].at,
             fixed_min(all.items[i].radius_mm, INT64_C(4) * POINT_LIMIT_MM) + now->level->reach_mm +
                 2,
             MARK_CHANGED | (i >= seen ? MARK_STALE : 0));
}

static void renew_polygons(struct navmesh_now *now, struct tile_builder *builder, uint32_t number) {
    struct navtile *tile = &now->navmesh.tiles[number];
    struct navtile shared = now->level->tiles[number];
    if (tile->bin_numbers != shared.bin_numbers) {
        const void *arrays[] = {tile->polygons, tile->corners,  tile->beyond,
                                tile->surfaces, tile->features, tile->bin_numbers};
        for (size_t i = 0; i < COUNT_OF(arrays); i++)
            pool_free(&now->pool, arrays[i]);
    }
    shared.portals = tile->portals;
    shared.portals_before = tile->portals_before;
    *tile = shared;
    if (now->marks[number] & MARK_CHANGED)
        navtile_find_polygons(builder, &now->navmesh, tile);
    struct rectangle bounds = navtile_bounds(now->level, tile);
    mark(now, (struct point){bounds.x.least, 0, bounds.z.least}, NAVMESH_TILE_MM,
         MARK_BESIDE_STALE);
}

static void renew_portals(struct navmesh_now *now, uint32_t number) {
    const struct navtile *tile = &now->navmesh.tiles[number];
    if (tile->portals != now->level->tiles[number].portals) {
        pool_free(&now->pool, tile->portals);
        pool_free(&now->pool, tile->portals_before);
    }
    navtile_find_portals(&now->pool, &now->navmesh, number);
}

static void update(void *context) {
    struct navmesh_now *now = context;
    struct pool *pool = &now->pool;
    uint32_t count = now->level->tile_count;
    if (now->marks) {
        memset(now->marks, 0, count);
        pool_free(pool, now->navmesh.island_numbers);
        pool_free(pool, now->navmesh.islands);
        pool_free(pool, now->navmesh.shares);
    } else {
        now->navmesh = *now->level;
        now->navmesh.level = now->level;
        now->navmesh.tiles = pool_copy(pool, now->level->tiles, count * sizeof(struct navtile));
        now->marks = pool_alloc(pool, count, sizeof *now->marks);
        now->navmesh.is_locked = now->is_locked =
            pool_alloc(pool, (size_t)now->level->mesh->door_count + 1, sizeof *now->is_locked);
    }
    mark_doors(now);
    mark_demolitions(now);
    struct tile_builder *builder = tile_builder_create(pool);
    for (uint32_t tile = 1; tile < count; tile++)
        if (now->marks[tile] & MARK_STALE)
            renew_polygons(now, builder, tile);
    tile_builder_destroy(builder);
    for (uint32_t tile = 1; tile < count; tile++)
        if (now->marks[tile] & MARK_BESIDE_STALE)
            renew_portals(now, tile);
    navmesh_find_islands(pool, &now->navmesh);
}

const struct navmesh *world_navmesh(const struct world *world) {
    const struct navmesh *level = level_navmesh(world->level);
    uint64_t changes = world->lock_changes + world->wall_changes;
    if (!level || !changes)
        return level;
    struct navmesh_now *now = world->navmesh;
    if (now->changes != changes && !now->failed) {
        struct error error;
        now->world = world;
        now->level = level;
        now->changes = changes;
        now->failed = pool_run(&now->pool, update, now, &error) != STATUS_OK;
    }
    return now->failed ? NULL : &now->navmesh;
}
