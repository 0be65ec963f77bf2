/* Lists, hashes and bakes sectors. */
#include "acoustics/mesh/graph.h"

/* Raised whenever the same geometry would be baked to other bytes. */
enum { BAKE_VERSION = 3 };

struct bake_call {
    struct pool pool;
    struct sound_graph graph;
    struct cube cube;
    struct bytes *packed;
};

struct count_call {
    struct pool pool;
    struct span packed;
    struct sector_totals *totals;
};

/* Halves a range of sectors until it is single or empty, so empty space costs almost nothing. */
bool sectors_find(struct pool *pool, const struct level *level, size_t most, sector_list *sectors) {
    const struct facet_tree *tree = level_facets(level);
    if (!tree || !tree->nodes)
        return true;
    VEC(struct box) waiting = {0};
    struct box all;
    for (int axis = 0; axis < 3; axis++) {
        all.low[axis] = (int32_t)fixed_div_floor(tree->box.low[axis], SECTOR_MM);
        all.high[axis] = (int32_t)fixed_div_floor(tree->box.high[axis], SECTOR_MM);
    }
    VEC_PUSH(pool, &waiting, all);
    while (waiting.count && sectors->count <= most) {
        struct box range = waiting.items[--waiting.count];
        struct box box;
        int longest = 0;
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = range.low[axis] * SECTOR_MM;
            box.high[axis] = (range.high[axis] + 1) * SECTOR_MM - 1;
            if (range.high[axis] - range.low[axis] > range.high[longest] - range.low[longest])
                longest = axis;
        }
        if (box_is_empty(tree, box))
            continue;
        if (range.low[longest] == range.high[longest]) {
            VEC_PUSH(pool, sectors, (struct cube){{range.low[0], range.low[1], range.low[2]}});
            continue;
        }
        struct box upper = range;
        range.high[longest] = range.low[longest] + (range.high[longest] - range.low[longest]) / 2;
        upper.low[longest] = range.high[longest] + 1;
        VEC_PUSH(pool, &waiting, upper);
        VEC_PUSH(pool, &waiting, range);
    }
    return sectors->count <= most;
}

static uint64_t hash_point(uint64_t seed, struct point at) {
    return hash_number(hash_number(seed, (uint64_t)(uint32_t)at.x << 32 | (uint32_t)at.z),
                       (uint32_t)at.y);
}

/* Sums the facets' hashes, so that their order does not matter. */
static bool add_hash(void *context, const struct facet *facet) {
    uint64_t hash = facet->door != 0;
    for (size_t i = 0; i < COUNT_OF(facet->corners); i++)
        hash = hash_point(hash, facet->corners[i]);
    *(uint64_t *)context += hash;
    return false;
}

/* A sector's hops refer to waypoints in the surrounding blocks, so their geometry counts too. */
uint64_t sector_key(const struct level *level, struct cube cube) {
    uint64_t sum = 0;
    facet_tree_within(level_facets(level),
                      cube_box(cube, SECTOR_MM, BLOCK_MM + PLACEMENT_MARGIN_MM), add_hash, &sum);
    return hash_number(hash_point(BAKE_VERSION, (struct point){cube.at[0], cube.at[1], cube.at[2]}),
                       sum);
}

static void bake_blocks(void *context) {
    struct bake_call *call = context;
    for (int part = 0; part < CUBE_PARTS; part++) {
        struct graph_block *block = sound_graph_block(&call->graph, cube_part(call->cube, part));
        for (size_t i = 0; i < block->count; i++)
            sound_graph_hops(&call->graph, block, i);
        block_pack(block, call->packed);
    }
}

void sector_bake(const struct level *level, struct cube cube, struct bytes *packed) {
    struct bake_call call = {.cube = cube, .packed = packed};
    struct error error;
    sound_graph_init(&call.graph, &call.pool, level, (struct sector_source){0});
    if (pool_run(&call.pool, bake_blocks, &call, &error))
        packed->failed = true;
    pool_release(&call.pool);
}

static void count_blocks(void *context) {
    struct count_call *call = context;
    for (int part = 0; part < CUBE_PARTS; part++) {
        struct graph_block *block =
            block_unpack(&call->pool, (struct cube){{0}}, &call->packed, &call->totals->links);
        if (!block)
            pool_fail(&call->pool, STATUS_DAMAGED, "a baked sector is damaged");
        call->totals->nodes += (int64_t)block->count;
        block_free(&call->pool, block);
    }
}

enum status sector_count(struct span packed, struct sector_totals *totals, struct error *error) {
    struct count_call call = {.packed = packed, .totals = totals};
    enum status status = pool_run(&call.pool, count_blocks, &call, error);
    pool_release(&call.pool);
    return status;
}
