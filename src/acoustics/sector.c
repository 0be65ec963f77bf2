/* Baking a sector, and naming it by its content. */
#include "acoustics/sector.h"

#include "acoustics/contacts.h"

/* Raised whenever the same geometry would be baked to other bytes. */
enum { BAKE_VERSION = 1 };

struct counting {
    struct pool pool;
    struct span packed;
    uint32_t door_count;
    struct sector_census *census;
};

static bool stop_at_once(void *context, const struct facet *facet) {
    (void)context;
    (void)facet;
    return true;
}

bool sector_is_empty(const struct level *level, struct site site) {
    return !facet_tree_within(level_facets(level), voxel_reach(site, SECTOR_MM), stop_at_once,
                              NULL);
}

static uint64_t hash_point(uint64_t seed, struct point at) {
    return hash_number(hash_number(seed, (uint64_t)(uint32_t)at.x << 32 | (uint32_t)at.z),
                       (uint32_t)at.y);
}

/* A sum, since the order of the facets makes no difference. */
static bool add_hash(void *context, const struct facet *facet) {
    uint64_t hash = facet->door;
    for (size_t i = 0; i < COUNT_OF(facet->corners); i++)
        hash = hash_point(hash, facet->corners[i]);
    *(uint64_t *)context += hash;
    return false;
}

uint64_t sector_key(const struct level *level, struct site site) {
    uint64_t sum = 0;
    facet_tree_within(level_facets(level), voxel_reach(site, SECTOR_MM), add_hash, &sum);
    return hash_number(hash_point(BAKE_VERSION, (struct point){site.at[0], site.at[1], site.at[2]}),
                       sum);
}

void sector_bake(const struct level *level, struct site site, struct bytes *packed) {
    struct scenery scenery = {.tree = level_facets(level)};
    for (int i = 0; i < SECTOR_BLOCKS; i++)
        block_bake(&scenery, sector_block(site, i), packed);
}

static void count_blocks(void *context) {
    struct counting *counting = context;
    struct contacts contacts = {.pool = &counting->pool};
    for (int i = 0; i < SECTOR_BLOCKS; i++) {
        const struct block *block =
            block_unpack(&counting->pool, &counting->packed, counting->door_count);
        if (!block)
            pool_fail(&counting->pool, STATUS_DAMAGED, "a baked sector is damaged");
        contacts_find(&contacts, block, (const struct block *[BLOCK_NEIGHBOURS]){0});
        counting->census->nodes += block->region_count;
        counting->census->links += (int64_t)contacts.found.count / 2;
        block_free(&counting->pool, block);
    }
}

enum status sector_count(const struct level *level, struct span packed,
                         struct sector_census *census, struct error *error) {
    struct counting counting = {
        .packed = packed, .door_count = level_mesh(level)->door_count, .census = census};
    enum status status = pool_run(&counting.pool, count_blocks, &counting, error);
    pool_release(&counting.pool);
    return status;
}
