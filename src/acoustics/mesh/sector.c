/* Baking a sector, and naming it by its content. */
#include "acoustics/mesh/sector.h"

#include "acoustics/mesh/atlas.h"

/* Raised whenever the same geometry would be baked to other bytes. */
enum { BAKE_VERSION = 3 };

struct baking {
    struct pool pool;
    struct atlas atlas;
    struct site site;
    struct bytes *packed;
};

struct counting {
    struct pool pool;
    struct span packed;
    struct sector_census *census;
};

static uint64_t hash_point(uint64_t seed, struct point at) {
    return hash_number(hash_number(seed, (uint64_t)(uint32_t)at.x << 32 | (uint32_t)at.z),
                       (uint32_t)at.y);
}

/* A sum, since the order of the facets makes no difference. */
static bool add_hash(void *context, const struct facet *facet) {
    uint64_t hash = facet->door != 0;
    for (size_t i = 0; i < COUNT_OF(facet->corners); i++)
        hash = hash_point(hash, facet->corners[i]);
    *(uint64_t *)context += hash;
    return false;
}

/* Its hops name waypoints in the blocks all round it. */
uint64_t sector_key(const struct level *level, struct site site) {
    uint64_t sum = 0;
    facet_tree_within(level_facets(level), site_box(site, SECTOR_MM, BLOCK_MM + PLACING_MARGIN_MM),
                      add_hash, &sum);
    return hash_number(hash_point(BAKE_VERSION, (struct point){site.at[0], site.at[1], site.at[2]}),
                       sum);
}

static void bake_blocks(void *context) {
    struct baking *baking = context;
    for (int part = 0; part < SITE_PARTS; part++) {
        struct block *block = atlas_block(&baking->atlas, site_part(baking->site, part));
        for (size_t i = 0; i < block->count; i++)
            atlas_hops(&baking->atlas, block, i);
        block_pack(block, baking->packed);
    }
}

void sector_bake(const struct level *level, struct site site, struct bytes *packed) {
    struct baking baking = {.site = site, .packed = packed};
    struct error error;
    atlas_init(&baking.atlas, &baking.pool, level, (struct sector_source){0});
    if (pool_run(&baking.pool, bake_blocks, &baking, &error))
        packed->failed = true;
    pool_release(&baking.pool);
}

static void count_blocks(void *context) {
    struct counting *counting = context;
    for (int part = 0; part < SITE_PARTS; part++) {
        struct block *block = block_unpack(&counting->pool, (struct site){{0}}, &counting->packed,
                                           &counting->census->links);
        if (!block)
            pool_fail(&counting->pool, STATUS_DAMAGED, "a baked sector is damaged");
        counting->census->nodes += (int64_t)block->count;
        block_free(&counting->pool, block);
    }
}

enum status sector_count(struct span packed, struct sector_census *census, struct error *error) {
    struct counting counting = {.packed = packed, .census = census};
    enum status status = pool_run(&counting.pool, count_blocks, &counting, error);
    pool_release(&counting.pool);
    return status;
}
