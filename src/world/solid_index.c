/* Keeps a world's solids in an index of areas, tagged with what they block. */
#include "world/private.h"
#include "world/reuse.h"

struct indexed_solid {
    struct solid solid;
    struct indexed_area area;
    struct link in_spares;
};

static void note_edit(struct world *world, const struct solid *solid, enum edit_kind kind) {
    world_note_edit(world, (struct world_edit){kind, solid->blocks, solid->bounds, solid->y});
}

struct solid_addition {
    struct world *world;
    const struct solid *solid;
    const struct solid **added;
};

static bool take_if_same_spare(void *context, const struct indexed_area *area) {
    const struct solid_addition *call = context;
    struct list *spares = &call->world->solids.spares;
    struct indexed_solid *entry = OWNER_OF(area, struct indexed_solid, area);
    if (!list_has(spares, &entry->in_spares) || !solid_is_same(&entry->solid, call->solid))
        return false;
    list_remove(spares, &entry->in_spares);
    entry->solid.name = call->solid->name;
    *call->added = &entry->solid;
    return true;
}

static bool take_spare(struct solid_addition *call) {
    struct solid prepared = *call->solid;
    solid_prepare(&prepared);
    return area_index_search(&call->world->solids.areas,
                             &(struct area_search){.within = prepared.bounds,
                                                   .tags = BLOCKS_ANY,
                                                   .visit = take_if_same_spare,
                                                   .context = call});
}

static void add(void *context) {
    const struct solid_addition *call = context;
    struct world *world = call->world;
    struct solid_index *index = &world->solids;
    struct indexed_solid *entry = POOL_NEW(&world->pool, struct indexed_solid);
    entry->solid = *call->solid;
    solid_prepare(&entry->solid);
    ENSURE(entry->solid.blocks <= BLOCKS_ANY);
    entry->area.bounds = entry->solid.bounds;
    entry->area.tags = entry->solid.blocks;
    area_index_add(&world->pool, &index->areas, &entry->area);
    index->counts[entry->solid.blocks]++;
    note_edit(world, &entry->solid, EDIT_ADDS);
    *call->added = &entry->solid;
}

enum status world_add_solid(struct world *world, const struct solid *solid,
                            const struct solid **added, struct error *error) {
    struct solid_addition call = {world, solid, added};
    if (world->solids.spares.first && take_spare(&call))
        return STATUS_OK;
    return pool_run(&world->pool, add, &call, error);
}

void world_remove_solid(struct world *world, const struct solid *added) {
    struct solid_index *index = &world->solids;
    struct indexed_solid *entry = OWNER_OF(added, struct indexed_solid, solid);
    list_remove(&index->spares, &entry->in_spares);
    area_index_remove(&world->pool, &index->areas, &entry->area);
    index->counts[added->blocks]--;
    note_edit(world, added, EDIT_REMOVES);
    pool_free(&world->pool, entry);
}

bool world_begin_reuse(struct world *world) {
    struct solid_index *index = &world->solids;
    if (world->demolitions.count)
        return false;
    for (size_t tier = 0; tier < AREA_TIERS; tier++) {
        LIST_EACH (entry, &index->areas.tiers[tier], struct indexed_solid, area.in_tier) {
            entry->solid.name = NULL;
            if (!list_has(&index->spares, &entry->in_spares))
                list_append(&index->spares, &entry->in_spares);
        }
    }
    return true;
}

void world_end_reuse(struct world *world) {
    const struct list *spares = &world->solids.spares;
    while (spares->first)
        world_remove_solid(world, &OWNER_OF(spares->first, struct indexed_solid, in_spares)->solid);
}

bool world_has_solids(const struct world *world, unsigned blocks) {
    if (!world->solids.areas.bins.count)
        return false;
    for (unsigned mix = 1; mix <= BLOCKS_ANY; mix++)
        if ((mix & blocks) && world->solids.counts[mix])
            return true;
    return false;
}

struct solid_visit {
    solid_visitor *visit;
    void *context;
};

static bool visit_solid(void *context, const struct indexed_area *area) {
    const struct solid_visit *call = context;
    return call->visit(call->context, &OWNER_OF(area, struct indexed_solid, area)->solid);
}

bool world_solids_in(const struct world *world, struct rectangle area, unsigned blocks,
                     solid_visitor *visit, void *context) {
    return world_has_solids(world, blocks) &&
           area_index_search(
               &world->solids.areas,
               &(struct area_search){.within = area,
                                     .tags = blocks,
                                     .visit = visit_solid,
                                     .context = &(struct solid_visit){visit, context}});
}

bool world_solids_along(const struct world *world, struct point2 a, struct point2 b,
                        int32_t margin_mm, unsigned blocks, solid_visitor *visit, void *context) {
    if (!world_has_solids(world, blocks))
        return false;
    const struct point2 ends[] = {a.x <= b.x ? a : b, a.x <= b.x ? b : a};
    struct rectangle area = rectangle_grown(rectangle_around(ends, 2), margin_mm);
    return area_index_search(&world->solids.areas,
                             &(struct area_search){area, ends[0], ends[1], margin_mm, blocks,
                                                   visit_solid,
                                                   &(struct solid_visit){visit, context}});
}

struct deepest_search {
    struct point feet;
    int32_t height_mm;
    int64_t least_mm;
    const struct solid *deepest;
};

static bool keep_deepest(void *context, const struct solid *solid) {
    struct deepest_search *search = context;
    if (!solid_is_level_with(solid, search->feet.y, search->height_mm))
        return false;
    int64_t distance_mm = solid_distance_mm(solid, point2_of(search->feet));
    if (distance_mm < search->least_mm || (distance_mm == search->least_mm && search->deepest &&
                                           solid_order(solid, search->deepest) < 0)) {
        search->least_mm = distance_mm;
        search->deepest = solid;
    }
    return false;
}

const struct solid *world_solid_around(const struct world *world, struct point feet,
                                       int32_t radius_mm) {
    struct deepest_search search = {feet, level_walker_height_mm(world->level), radius_mm, NULL};
    struct point2 at = point2_of(feet);
    world_solids_in(world, rectangle_grown(rectangle_around(&at, 1), radius_mm), BLOCKS_WALKERS,
                    keep_deepest, &search);
    return search.deepest;
}
