/* Loading, linking and unloading the acoustic graph.
 *
 * A resident block is always what a bake of the present geometry would give. A place's passages
 * point into its six neighbours, so whatever drops a place unlinks those. */
#include "acoustics/atlas.h"

#include "acoustics/sector.h"

enum { MARGIN_MM = 2 * VOXEL_MM, SITE_BITS = 21 };

/* The nodes of a block. */
struct place {
    struct site site;
    struct sector *sector;
    const struct block *block;
    struct passage *passages; /* NULL until it is linked */
    struct air_node nodes[];
};

struct sector {
    struct link use;
    struct site site;
    const struct block *blocks[SECTOR_BLOCKS];
    struct place *places[SECTOR_BLOCKS]; /* each made when it is first needed */
};

static uint64_t key_of(struct site site) {
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++)
        key = key << SITE_BITS | ((uint32_t)site.at[axis] & ((1U << SITE_BITS) - 1));
    return key;
}

/* Returns the block's index there. */
static int find_sector(struct site block, struct site *sector) {
    int within[3];
    for (int axis = 0; axis < 3; axis++) {
        sector->at[axis] = (int32_t)fixed_div_floor(block.at[axis], SECTOR_SIDE);
        within[axis] = block.at[axis] - sector->at[axis] * SECTOR_SIDE;
    }
    return (within[1] * SECTOR_SIDE + within[2]) * SECTOR_SIDE + within[0];
}

static struct site beside(struct site site, int side) {
    site.at[side / 2] += side % 2 ? 1 : -1;
    return site;
}

static void unlink_place(struct atlas *atlas, struct site site) {
    struct site at;
    int index = find_sector(site, &at);
    const struct sector *sector = map_get(&atlas->sectors, key_of(at));
    if (sector && sector->places[index]) {
        pool_free(atlas->pool, sector->places[index]->passages);
        sector->places[index]->passages = NULL;
    }
}

static void drop_block(struct atlas *atlas, struct sector *sector, int index) {
    struct place *place = sector->places[index];
    if (place) {
        for (int side = 0; side < BLOCK_NEIGHBOURS; side++)
            unlink_place(atlas, beside(place->site, side));
        pool_free(atlas->pool, place->passages);
        pool_free(atlas->pool, place);
    }
    block_free(atlas->pool, sector->blocks[index]);
    sector->places[index] = NULL;
    sector->blocks[index] = NULL;
}

static void unload_oldest(struct atlas *atlas) {
    struct sector *sector = OWNER_OF(atlas->by_use.first, struct sector, use);
    for (int i = 0; i < SECTOR_BLOCKS; i++)
        drop_block(atlas, sector, i);
    list_remove(&atlas->by_use, &sector->use);
    map_put(atlas->pool, &atlas->sectors, key_of(sector->site), NULL);
    pool_free(atlas->pool, sector);
}

static bool is_touched(struct demolitions holes, struct box box) {
    for (size_t i = 0; i < holes.count; i++) {
        struct point at = holes.items[i].at;
        int64_t reach = fixed_min(holes.items[i].radius_mm, INT32_MAX);
        struct box hole =
            box_round((struct point[]){point_make(at.x - reach, at.y - reach, at.z - reach),
                                       point_make(at.x + reach, at.y + reach, at.z + reach)},
                      2);
        if (box_meets(&hole, &box))
            return true;
    }
    return false;
}

/* They are baked again when they are next needed. */
static void drop_demolished(struct atlas *atlas, struct sector *sector, struct demolitions holes) {
    if (!is_touched(holes, voxel_reach(sector->site, SECTOR_MM)))
        return;
    for (int i = 0; i < SECTOR_BLOCKS; i++)
        if (is_touched(holes, voxel_reach(sector_block(sector->site, i), BLOCK_MM)))
            drop_block(atlas, sector, i);
}

/* What the source cannot give, or gives damaged, is left to be baked. */
static void fetch(struct atlas *atlas, struct sector *sector) {
    const struct level *level = world_level(atlas->world);
    atlas->packed.size = 0;
    if (!atlas->source.load || sector_is_empty(level, sector->site) ||
        !atlas->source.load(atlas->source.context, level, &sector->site, &atlas->packed) ||
        atlas->packed.failed)
        return;
    struct span packed = bytes_span(&atlas->packed);
    bool is_whole = true;
    for (int i = 0; i < SECTOR_BLOCKS && is_whole; i++) {
        sector->blocks[i] = block_unpack(atlas->pool, &packed, world_door_count(atlas->world));
        is_whole = sector->blocks[i];
    }
    for (int i = 0; i < SECTOR_BLOCKS && (!is_whole || packed.size); i++)
        drop_block(atlas, sector, i);
    drop_demolished(atlas, sector, atlas->scenery.holes);
}

static void mark_used(struct atlas *atlas, struct sector *sector) {
    if (atlas->by_use.last == &sector->use)
        return;
    list_remove(&atlas->by_use, &sector->use);
    list_append(&atlas->by_use, &sector->use);
}

static struct sector *sector_at(struct atlas *atlas, struct site site) {
    struct sector *sector = map_get(&atlas->sectors, key_of(site));
    if (!sector) {
        sector = POOL_NEW(atlas->pool, struct sector);
        sector->site = site;
        map_put(atlas->pool, &atlas->sectors, key_of(site), sector);
        fetch(atlas, sector);
    }
    mark_used(atlas, sector);
    return sector;
}

static const struct block *bake(struct atlas *atlas, struct site site) {
    atlas->packed.size = 0;
    block_bake(&atlas->scenery, site, &atlas->packed);
    if (atlas->packed.failed)
        pool_fail_no_memory(atlas->pool);
    struct span packed = bytes_span(&atlas->packed);
    const struct block *block = block_unpack(atlas->pool, &packed, world_door_count(atlas->world));
    ENSURE(block);
    return block;
}

static struct place *place_at(struct atlas *atlas, struct site site) {
    struct site at;
    int index = find_sector(site, &at);
    struct sector *sector = sector_at(atlas, at);
    if (sector->places[index])
        return sector->places[index];
    if (!sector->blocks[index])
        sector->blocks[index] = bake(atlas, site);
    const struct block *block = sector->blocks[index];
    struct place *place =
        pool_alloc(atlas->pool, 1, sizeof *place + block->region_count * sizeof *place->nodes);
    place->site = site;
    place->sector = sector;
    place->block = block;
    for (size_t i = 0; i < block->region_count; i++)
        place->nodes[i] =
            (struct air_node){.seed = voxel_centre(site, block->seeds[i]), .place = place};
    sector->places[index] = place;
    return place;
}

struct air_node *atlas_node(struct atlas *atlas, struct point centre) {
    struct site voxel = site_of(centre, VOXEL_MM);
    struct place *place = place_at(atlas, site_of(centre, BLOCK_MM));
    int index = 0;
    for (int axis = 0; axis < 3; axis++)
        index += (voxel.at[axis] - place->site.at[axis] * BLOCK_SIDE) * voxel_stride(axis);
    return &place->nodes[block_region(place->block, index)];
}

static void link_place(struct atlas *atlas, struct place *place) {
    struct place *places[BLOCK_NEIGHBOURS + 1] = {[BLOCK_NEIGHBOURS] = place};
    const struct block *blocks[BLOCK_NEIGHBOURS] = {0};
    for (int side = 0; side < BLOCK_NEIGHBOURS; side++) {
        struct box reach = voxel_reach(beside(place->site, side), BLOCK_MM);
        if (box_meets(&reach, &atlas->air)) {
            places[side] = place_at(atlas, beside(place->site, side));
            blocks[side] = places[side]->block;
        }
    }
    struct contacts *contacts = &atlas->contacts;
    contacts_find(contacts, place->block, blocks);
    struct passage *next = pool_alloc(atlas->pool, contacts->found.count + 1, sizeof *next);
    place->passages = next;
    for (size_t region = 0; region < place->block->region_count; region++) {
        struct air_node *node = &place->nodes[region];
        node->passages = next;
        for (uint32_t i = contacts->firsts[region]; i; i = contacts->found.items[i - 1].next) {
            const struct contact *contact = &contacts->found.items[i - 1];
            struct point at =
                voxel_moved(voxel_centre(place->site, contact->voxel), contact->side / 2,
                            contact->side % 2 ? VOXEL_MM / 2 : -VOXEL_MM / 2);
            *next++ = (struct passage){&places[contact->neighbour]->nodes[contact->other], at,
                                       contact->door, contact->side};
        }
        node->passage_count = (uint32_t)(next - node->passages);
    }
}

void atlas_link(struct atlas *atlas, const struct air_node *node) {
    mark_used(atlas, node->place->sector);
    if (!node->place->passages)
        link_place(atlas, node->place);
}

void atlas_refresh(struct atlas *atlas) {
    size_t known = atlas->scenery.holes.count;
    atlas->scenery = scenery_of(atlas->world);
    atlas->contacts.pool = atlas->pool;
    atlas->air = atlas->scenery.tree->box;
    for (int axis = 0; axis < 3; axis++) {
        atlas->air.low[axis] -= MARGIN_MM;
        atlas->air.high[axis] += MARGIN_MM;
    }
    while (atlas->rebuilds != world_rebuilds(atlas->world) && atlas->by_use.first)
        unload_oldest(atlas);
    atlas->rebuilds = world_rebuilds(atlas->world);
    struct demolitions holes = atlas->scenery.holes;
    if (holes.count <= known)
        return;
    LIST_EACH (sector, &atlas->by_use, struct sector, use)
        drop_demolished(atlas, sector,
                        (struct demolitions){holes.items + known, holes.count - known});
}

void atlas_trim(struct atlas *atlas) {
    size_t budget =
        atlas->source.budget_bytes ? atlas->source.budget_bytes : HEARING_DEFAULT_BUDGET;
    while (atlas->pool->live_bytes > budget && atlas->by_use.first)
        unload_oldest(atlas);
}
