/* Loading, linking and unloading the acoustic graph.
 *
 * A resident block is always what a bake of the present geometry would give. A hop names its far
 * end by number, so it stays right while that block is unloaded and loaded again. */
#include "acoustics/mesh/atlas.h"

enum { SITE_BITS = 21 };

struct sector {
    struct link use;
    struct site site;
    struct block *blocks[SITE_PARTS]; /* what was not loaded is made when it is first needed */
};

void atlas_init(struct atlas *atlas, struct pool *pool, const struct level *level,
                struct sector_source source) {
    *atlas = (struct atlas){.pool = pool,
                            .level = level,
                            .source = source,
                            .scenery = {.tree = level_facets(level)},
                            .lines = {.scenery = &atlas->scenery},
                            .placing = {.pool = pool, .lines = &atlas->lines}};
}

static uint64_t key_of(struct site site) {
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++)
        key = key << SITE_BITS | ((uint32_t)site.at[axis] & ((1U << SITE_BITS) - 1));
    return key;
}

/* Returns which part of the sector the block is. */
static int find_sector(struct site block, struct site *sector) {
    int part = 0;
    for (int axis = 3; axis--;) {
        sector->at[axis] = (int32_t)fixed_div_floor(block.at[axis], SITE_SIDE);
        part = part * SITE_SIDE + block.at[axis] - sector->at[axis] * SITE_SIDE;
    }
    return part;
}

static void drop_block(struct atlas *atlas, struct sector *sector, int part) {
    block_free(atlas->pool, sector->blocks[part]);
    sector->blocks[part] = NULL;
}

static void unload_oldest(struct atlas *atlas) {
    struct sector *sector = OWNER_OF(atlas->by_use.first, struct sector, use);
    for (int part = 0; part < SITE_PARTS; part++)
        drop_block(atlas, sector, part);
    list_remove(&atlas->by_use, &sector->use);
    map_put(atlas->pool, &atlas->sectors, key_of(sector->site), NULL);
    pool_free(atlas->pool, sector);
    atlas->unloads++;
}

static bool is_touched(struct demolitions holes, struct box box) {
    for (size_t i = 0; i < holes.count; i++) {
        uint64_t radius = (uint64_t)fixed_min(holes.items[i].radius_mm, UINT32_MAX);
        if (box_distance_squared(&box, holes.items[i].at) <= radius * radius)
            return true;
    }
    return false;
}

/* A hole changes the waypoints of the blocks that it touches, and so the hops of the next ones. */
static void drop_demolished(struct atlas *atlas, struct sector *sector, struct demolitions holes) {
    if (!is_touched(holes, site_box(sector->site, SECTOR_MM, BLOCK_MM + PLACING_MARGIN_MM)))
        return;
    for (int part = 0; part < SITE_PARTS; part++) {
        struct site site = site_part(sector->site, part);
        if (is_touched(holes, site_box(site, BLOCK_MM, PLACING_MARGIN_MM)))
            drop_block(atlas, sector, part);
        else if (sector->blocks[part] &&
                 is_touched(holes, site_box(site, BLOCK_MM, BLOCK_MM + PLACING_MARGIN_MM)))
            block_drop_hops(atlas->pool, sector->blocks[part]);
    }
}

/* What the source cannot give, or gives damaged, is left to be made as it is needed. */
static void fetch(struct atlas *atlas, struct sector *sector) {
    atlas->packed.size = 0;
    if (!atlas->source.load ||
        box_is_empty(atlas->scenery.tree, site_box(sector->site, SECTOR_MM, 0)) ||
        !atlas->source.load(atlas->source.context, atlas->level, &sector->site, &atlas->packed) ||
        atlas->packed.failed)
        return;
    struct span packed = bytes_span(&atlas->packed);
    bool is_whole = true;
    int64_t hop_count = 0;
    for (int part = 0; part < SITE_PARTS && is_whole; part++) {
        sector->blocks[part] =
            block_unpack(atlas->pool, site_part(sector->site, part), &packed, &hop_count);
        is_whole = sector->blocks[part];
    }
    for (int part = 0; part < SITE_PARTS && (!is_whole || packed.size); part++)
        drop_block(atlas, sector, part);
    drop_demolished(atlas, sector, atlas->scenery.holes);
}

static void mark_used(struct atlas *atlas, struct sector *sector) {
    if (atlas->by_use.last == &sector->use)
        return;
    list_remove(&atlas->by_use, &sector->use);
    list_append(&atlas->by_use, &sector->use);
}

struct block *atlas_block(struct atlas *atlas, struct site site) {
    struct site at;
    int part = find_sector(site, &at);
    struct sector *sector = map_get(&atlas->sectors, key_of(at));
    if (!sector) {
        sector = POOL_NEW(atlas->pool, struct sector);
        sector->site = at;
        map_put(atlas->pool, &atlas->sectors, key_of(at), sector);
        fetch(atlas, sector);
    }
    mark_used(atlas, sector);
    if (!sector->blocks[part]) {
        struct placing *placing = &atlas->placing;
        placing_run(placing, site);
        sector->blocks[part] =
            block_create(atlas->pool, site, placing->found.items, placing->found.count);
    }
    sector->blocks[part]->sector = sector;
    return sector->blocks[part];
}

struct block *atlas_resident_block(const struct atlas *atlas, struct site site) {
    struct site at;
    int part = find_sector(site, &at);
    const struct sector *sector = map_get(&atlas->sectors, key_of(at));
    return sector ? sector->blocks[part] : NULL;
}

struct block *atlas_beside(struct atlas *atlas, struct block *block, int side) {
    if (block->unloads != atlas->unloads) {
        block->unloads = atlas->unloads;
        for (int i = 0; i < SITE_PARTS; i++)
            block->beside[i] = NULL;
    }
    if (!block->beside[side])
        block->beside[side] = atlas_block(atlas, site_beside(block->site, side));
    return block->beside[side];
}

/* What a waypoint's known hops say of the line to another. */
static enum sightline look_up(const struct hops *hops, struct hop wanted) {
    size_t low = 0;
    for (size_t high = hops->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (hop_key(hops->items[middle]) < hop_key(wanted))
            low = middle + 1;
        else
            high = middle;
    }
    if (low == hops->count || hop_key(hops->items[low]) / 2 != hop_key(wanted) / 2)
        return SIGHTLINE_BLOCKED;
    return hops->items[low].meets_door ? SIGHTLINE_THROUGH_DOOR : SIGHTLINE_CLEAR;
}

static void find_hops(struct atlas *atlas, struct block *block, uint32_t waypoint, uint32_t side) {
    const struct waypoint *from = &block->waypoints[waypoint];
    const struct block *other = atlas_beside(atlas, block, (int)side);
    struct hop back = {0, waypoint % PLACING_MOST, (SITE_PARTS - 1 - side) % 32, 0};
    for (uint32_t i = 0; i < other->count; i++) {
        const struct waypoint *to = &other->waypoints[i];
        if (to == from || !waypoint_joins(from, to))
            continue;
        enum sightline line = other->hops[i].items
                                  ? look_up(&other->hops[i], back)
                                  : sightline_between(&atlas->lines, from->at, to->at);
        if (line != SIGHTLINE_BLOCKED)
            VEC_PUSH(atlas->pool, &atlas->hops,
                     (struct hop){line == SIGHTLINE_THROUGH_DOOR, i % PLACING_MOST, side % 32, 0});
    }
}

/* Gives the hops their lengths, and leaves out any that a damaged sector has made up. */
static void measure_hops(struct atlas *atlas, struct block *block, struct point from) {
    size_t kept = 0;
    for (size_t i = 0; i < atlas->hops.count; i++) {
        struct hop hop = atlas->hops.items[i];
        const struct block *other = atlas_beside(atlas, block, hop.side);
        if (hop.waypoint >= other->count)
            continue;
        hop.length_mm =
            (uint16_t)(point_distance(from, other->waypoints[hop.waypoint].at) + HOP_EXTRA_MM);
        atlas->hops.items[kept++] = hop;
    }
    atlas->hops.count = kept;
}

const struct hops *atlas_hops(struct atlas *atlas, struct block *block, size_t waypoint) {
    struct hops *hops = &block->hops[waypoint];
    mark_used(atlas, block->sector);
    if (hops->items)
        return hops;
    struct point at = block->waypoints[waypoint].at;
    atlas->hops.count = 0;
    if (block->packed.data)
        block_unpack_hops(atlas->pool, block, waypoint, &atlas->hops);
    for (uint32_t side = 0; side < SITE_PARTS && !block->packed.data; side++) {
        struct box box = site_box(site_beside(block->site, (int)side), BLOCK_MM, 0);
        if (box_distance_squared(&box, at) <= waypoint_reach_squared(&block->waypoints[waypoint]))
            find_hops(atlas, block, (uint32_t)waypoint, side);
    }
    measure_hops(atlas, block, at);
    hops->count = (uint32_t)atlas->hops.count;
    hops->items = pool_copy(atlas->pool, atlas->hops.items, hops->count * sizeof *hops->items);
    return hops;
}

void atlas_refresh(struct atlas *atlas, const struct world *world) {
    size_t known = atlas->scenery.holes.count;
    atlas->scenery = scenery_of(world);
    while (atlas->rebuilds != world_rebuilds(world) && atlas->by_use.first)
        unload_oldest(atlas);
    atlas->rebuilds = world_rebuilds(world);
    struct demolitions holes = atlas->scenery.holes;
    if (holes.count <= known)
        return;
    LIST_EACH (sector, &atlas->by_use, struct sector, use)
        drop_demolished(atlas, sector,
                        (struct demolitions){holes.items + known, holes.count - known});
    atlas->unloads++;
}

void atlas_trim(struct atlas *atlas) {
    size_t budget =
        atlas->source.budget_bytes ? atlas->source.budget_bytes : HEARING_DEFAULT_BUDGET;
    while (atlas->pool->live_bytes > budget && atlas->by_use.first)
        unload_oldest(atlas);
}
