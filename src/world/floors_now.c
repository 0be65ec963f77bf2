/* A world's own view of a mesh's floors. A tile that no lock or demolition touches is always the
 * level's own, and any other is made from the present state alone. */
#include "world/floors_now.h"

#include "world/state.h"

#include <string.h>

enum { MARK_STALE = 1, MARK_CHANGED = 2, MARK_BESIDE_STALE = 4 };

static void mark(struct floors_now *now, struct area tiles, uint8_t marks) {
    AREA_EACH (x, z, tiles) {
        now->marks[floors_tile_at(now->level, x, z)] |= marks;
    }
}

static void mark_doors(struct floors_now *now) {
    const struct mesh *mesh = now->level->mesh;
    now->floors.locked.count = 0;
    for (uint32_t i = 0; i < mesh->door_count; i++) {
        bool locked = world_door_is_wall(now->world, i + 1);
        mark(now, floors_tiles_of_door(now->level, &mesh->doorways[i]),
             (locked ? MARK_CHANGED : 0) | (locked != now->locked[i] ? MARK_STALE : 0));
        now->locked[i] = locked;
        if (locked)
            VEC_PUSH(&now->pool, &now->floors.locked, mesh->doorways[i]);
    }
}

static void mark_demolitions(struct floors_now *now) {
    size_t seen = now->floors.demolitions.count;
    struct demolitions all = now->floors.demolitions = world_demolitions(now->world);
    for (size_t i = 0; i < all.count; i++)
        mark(now, floors_tiles_of_demolition(now->level, all.items[i]),
             MARK_CHANGED | (i >= seen ? MARK_STALE : 0));
}

static void renew_patches(struct floors_now *now, struct tile_workspace *workspace,
                          uint32_t index) {
    struct tile *tile = &now->floors.tiles[index];
    const struct tile *shared = &now->level->tiles[index];
    if (tile->patches != shared->patches) {
        for (uint32_t i = 0; i < tile->patch_count; i++)
            pool_free(&now->pool, tile->patches[i].rises);
        pool_free(&now->pool, tile->patches);
    }
    tile->patches = shared->patches;
    tile->patch_count = shared->patch_count;
    if (now->marks[index] & MARK_CHANGED)
        tile_find_patches(workspace, &now->floors, index);
    int32_t columns = now->level->tile_counts[AXIS_X];
    struct point corner = {floors_edge(now->level, AXIS_X, (int32_t)index % columns * TILE_CELLS),
                           0,
                           floors_edge(now->level, AXIS_Z, (int32_t)index / columns * TILE_CELLS)};
    mark(now, floors_tiles_near(now->level, corner, (int64_t)now->level->cell_mm * TILE_CELLS),
         MARK_BESIDE_STALE);
}

static void renew_portals(struct floors_now *now, uint32_t index) {
    const struct tile *tile = &now->floors.tiles[index];
    if (tile->portals != now->level->tiles[index].portals) {
        pool_free(&now->pool, tile->portals);
        pool_free(&now->pool, tile->portals_before);
    }
    tile_find_portals(&now->pool, &now->floors, index);
}

static void update(void *context) {
    struct floors_now *now = context;
    struct pool *pool = &now->pool;
    uint32_t count = floors_tile_count(now->level);
    if (now->marks) {
        memset(now->marks, 0, count);
        pool_free(pool, now->floors.islands);
        pool_free(pool, now->floors.shares);
        pool_free(pool, now->floors.shares_before);
    } else {
        now->floors = *now->level;
        now->floors.tiles = pool_copy(pool, now->level->tiles, count * sizeof(struct tile));
        now->marks = pool_alloc(pool, count, sizeof *now->marks);
        now->locked = pool_alloc(pool, now->level->mesh->door_count, sizeof *now->locked);
    }
    mark_doors(now);
    mark_demolitions(now);
    struct tile_workspace *workspace = tile_workspace_create(pool);
    for (uint32_t tile = 0; tile < count; tile++)
        if (now->marks[tile] & MARK_STALE)
            renew_patches(now, workspace, tile);
    tile_workspace_destroy(workspace);
    for (uint32_t tile = 0; tile < count; tile++)
        if (now->marks[tile] & MARK_BESIDE_STALE)
            renew_portals(now, tile);
    floors_number(pool, &now->floors);
}

const struct floors *world_floors(const struct world *world) {
    const struct floors *level = level_floors(world->level);
    uint64_t changes = world_lock_changes(world) + world_wall_changes(world);
    if (!level || !changes)
        return level;
    struct floors_now *now = world->floors;
    if (now->changes != changes && !now->failed) {
        struct error error;
        now->world = world;
        now->level = level;
        now->changes = changes;
        now->failed = pool_run(&now->pool, update, now, &error) != STATUS_OK;
    }
    return now->failed ? NULL : &now->floors;
}
