/* Picks the navigation mesh for a query, and tells it of the world's edits. */
#include "world/mesh/polygon.h"
#include "world/private.h"

static void note_door(struct navmesh_overlay *overlay, uint32_t number) {
    bool is_locked = world_door_is_wall(overlay->world, number);
    if (is_locked == overlay->is_locked[number])
        return;
    overlay->is_locked[number] = is_locked;
    if (is_locked) {
        VEC_PUSH(&overlay->pool, &overlay->locked, number);
        return;
    }
    uint32_t *place = overlay->locked.items;
    while (*place != number)
        place++;
    *place = overlay->locked.items[--overlay->locked.count];
}

static bool note_door_of(void *overlay, const struct facet *facet) {
    if (facet->door)
        note_door(overlay, facet->door);
    return false;
}

static void heed_locks(void *context) {
    struct navmesh_overlay *overlay = context;
    const struct world *world = overlay->world;
    uint32_t door_count = world_door_count(world);
    if (!overlay->is_locked)
        overlay->is_locked = pool_alloc(&overlay->pool, (size_t)door_count + 1, sizeof(bool));
    while (overlay->last_edit < world_last_edit(world)) {
        const struct world_edit *edit = world_edit(world, ++overlay->last_edit);
        if (!edit) {
            for (uint32_t number = 1; number <= door_count; number++)
                note_door(overlay, number);
            overlay->last_edit = world_last_edit(world);
        } else if (edit->kind == EDIT_LOCKS || edit->kind == EDIT_UNLOCKS) {
            facet_tree_within(overlay->level->tree, box_over(edit->area, edit->y), note_door_of,
                              overlay);
        }
    }
}

static void heed_edits(struct navmesh_variant *variant) {
    const struct navmesh_overlay *overlay = variant->overlay;
    struct navmesh *navmesh = &variant->navmesh;
    navmesh->demolitions = world_demolitions(overlay->world);
    navmesh->is_locked = overlay->is_locked;
    navmesh->locked = overlay->locked.items;
    navmesh->locked_count = overlay->locked.count;
    while (variant->last_edit < overlay->last_edit) {
        const struct world_edit *edit = world_edit(overlay->world, ++variant->last_edit);
        if (!edit) {
            struct extent all = {-POINT_LIMIT_MM, POINT_LIMIT_MM};
            variant_forget(variant, (struct rectangle){all, all});
            variant->last_edit = overlay->last_edit;
        } else if ((edit->blocks & BLOCKS_WALKERS) &&
                   (navmesh->solids || !edit_is_of_solid(edit))) {
            variant_forget(variant, edit->area);
        }
    }
}

/* Returns a copy of the level's mesh that has no tiles yet, and no islands. */
static struct navmesh empty_mesh(const struct navmesh_overlay *overlay, int32_t radius_mm) {
    struct navmesh navmesh = *overlay->level;
    navmesh.level = overlay->level;
    navmesh_set_radius(&navmesh, radius_mm);
    navmesh.tiles = NULL;
    navmesh.portal_count = navmesh.island_count = 0;
    navmesh.island_numbers = NULL;
    navmesh.islands = NULL;
    navmesh.shares = NULL;
    return navmesh;
}

struct variant_request {
    struct navmesh_overlay *overlay;
    int32_t radius_mm;
    bool has_solids;
};

static void add_variant(void *context) {
    const struct variant_request *request = context;
    struct navmesh_overlay *overlay = request->overlay;
    struct pool *pool = &overlay->pool;
    struct navmesh_size *size = map_get(&overlay->sizes, (uint64_t)request->radius_mm);
    if (!size) {
        size = POOL_NEW(pool, struct navmesh_size);
        size->plain = empty_mesh(overlay, request->radius_mm);
        map_put(pool, &overlay->sizes, (uint64_t)request->radius_mm, size);
    }
    if (!overlay->builder)
        overlay->builder = tile_builder_create(pool);
    struct navmesh_variant *variant = POOL_NEW(pool, struct navmesh_variant);
    *variant = (struct navmesh_variant){size->plain, overlay, size, .last_edit = overlay->last_edit,
                                        .generation = 1};
    variant->states = pool_alloc(pool, overlay->level->tile_count, sizeof(struct tile_state *));
    variant->navmesh.tiles = pool_alloc(pool, overlay->level->tile_count, sizeof(struct navtile));
    variant->navmesh.tiles[0].stage = NAVTILE_LINKED;
    variant->navmesh.variant = variant;
    variant->navmesh.solids = request->has_solids ? overlay->world : NULL;
    size->variants[request->has_solids] = variant;
}

static struct navmesh_variant *find_variant(const struct variant_request *request) {
    const struct navmesh_size *size =
        map_get(&request->overlay->sizes, (uint64_t)request->radius_mm);
    return size ? size->variants[request->has_solids] : NULL;
}

/* A world whose edits are all undone uses the level's own mesh again, as a new world would. */
static const struct navmesh *find_mesh(const struct world *world, int32_t radius_mm,
                                       bool has_solids) {
    struct navmesh_overlay *overlay = world->navmesh;
    if (!overlay)
        return NULL;
    const struct navmesh *level = level_navmesh(world->level);
    /* This writes nothing, so planners on several threads can share a world that has no edits. */
    if (!world->last_edit && radius_mm == level->walker.radius_mm)
        return level;
    overlay->world = world;
    overlay->level = level;
    if (overlay->last_edit != world->last_edit)
        overlay_run(overlay, heed_locks, overlay);
    if (overlay->failed)
        return NULL;
    if (radius_mm == overlay->level->walker.radius_mm && !has_solids && !overlay->locked.count &&
        !world->demolitions.count)
        return overlay->level;
    struct variant_request request = {
        overlay, (int32_t)fixed_clamp(radius_mm, WALKER_LEAST_RADIUS_MM, WALKER_GREATEST_RADIUS_MM),
        has_solids};
    if (request.radius_mm != radius_mm)
        return find_mesh(world, request.radius_mm, has_solids);
    if (!find_variant(&request))
        overlay_run(overlay, add_variant, &request);
    if (overlay->failed)
        return NULL;
    struct navmesh_variant *variant = find_variant(&request);
    heed_edits(variant);
    return &variant->navmesh;
}

const struct navmesh *world_navmesh(const struct world *world) {
    const struct navmesh *level = level_navmesh(world->level);
    return level ? find_mesh(world, level->walker.radius_mm, false) : NULL;
}

const struct navmesh *world_navmesh_for(const struct world *world, int32_t radius_mm) {
    return find_mesh(world, radius_mm, false);
}

const struct navmesh *world_carved_navmesh(const struct world *world, int32_t radius_mm) {
    return find_mesh(world, radius_mm, world_has_solids(world, BLOCKS_WALKERS));
}
