/* Allocates, packs and unpacks blocks.
 *
 * The packed form is a list of varints (7 bits a byte, least significant first): the number of
 * waypoints; for each waypoint, its position in the block, its normals and `is_minor`; and then for
 * each waypoint, its number of hops and their keys as deltas. */
#include "acoustics/mesh/graph.h"

#include <string.h>

enum { GROUP = 128, KEY_LIMIT = CUBE_PARTS * PLACEMENT_MOST * 2 };

struct block_reader {
    struct span rest;
    bool is_damaged;
};

struct graph_block *block_create(struct pool *pool, struct cube cube,
                                 const struct waypoint *waypoints, size_t count) {
    struct graph_block *block = POOL_NEW(pool, struct graph_block);
    *block = (struct graph_block){.cube = cube,
                                  .count = count,
                                  .waypoints = pool_alloc(pool, count, sizeof *block->waypoints),
                                  .hops = pool_alloc(pool, count, sizeof *block->hops),
                                  .costs = pool_alloc(pool, count, sizeof *block->costs),
                                  .labels = pool_alloc(pool, count, sizeof *block->labels),
                                  .settled = pool_alloc(pool, count, sizeof *block->settled)};
    if (waypoints)
        memcpy(block->waypoints, waypoints, count * sizeof *waypoints);
    return block;
}

void block_drop_hops(struct pool *pool, struct graph_block *block) {
    for (size_t i = 0; i < block->count; i++) {
        pool_free(pool, block->hops[i].items);
        block->hops[i] = (struct hops){0};
    }
    pool_free(pool, block->packed.data);
    block->packed = (struct span){0};
}

void block_free(struct pool *pool, struct graph_block *block) {
    if (!block)
        return;
    block_drop_hops(pool, block);
    pool_free(pool, block->waypoints);
    pool_free(pool, block->hops);
    pool_free(pool, block->costs);
    pool_free(pool, block->labels);
    pool_free(pool, block->settled);
    pool_free(pool, block);
}

static void put_number(struct bytes *packed, int64_t number) {
    uint8_t *out = bytes_reserve(packed, 3);
    if (!out)
        return;
    for (; number >= GROUP; number /= GROUP, packed->size++)
        *out++ = (uint8_t)(number % GROUP + GROUP);
    *out = (uint8_t)number;
    packed->size++;
}

/* Reads a number below `limit`. If it is missing or too large, sets `is_damaged` and returns 0. */
static int32_t take_number(struct block_reader *reader, int32_t limit) {
    int32_t number = 0;
    for (int shift = 0; shift <= 14 && reader->rest.size; shift += 7) {
        uint8_t byte = *reader->rest.data++;
        reader->rest.size--;
        number += byte % GROUP << shift;
        if (byte < GROUP && number < limit)
            return number;
        if (byte < GROUP)
            break;
    }
    reader->is_damaged = true;
    return 0;
}

void block_pack(const struct graph_block *block, struct bytes *packed) {
    struct box box = cube_box(block->cube, BLOCK_MM, 0);
    put_number(packed, (int64_t)block->count);
    for (size_t i = 0; i < block->count; i++) {
        const struct waypoint *waypoint = &block->waypoints[i];
        put_number(packed, waypoint->at.x - box.low[0]);
        put_number(packed, waypoint->at.y - box.low[1]);
        put_number(packed, waypoint->at.z - box.low[2]);
        for (int part = 0; part < 6; part++)
            put_number(packed, waypoint->normals[part / 3][part % 3] + WAYPOINT_NORMAL);
        put_number(packed, waypoint->is_minor);
    }
    for (size_t i = 0; i < block->count; i++) {
        const struct hops *hops = &block->hops[i];
        put_number(packed, hops->count);
        for (size_t j = 0; j < hops->count; j++)
            put_number(packed, hop_key(hops->items[j]) - (j ? hop_key(hops->items[j - 1]) : 0));
    }
}

static void take_waypoint(struct block_reader *reader, const struct box *box,
                          struct waypoint *waypoint) {
    waypoint->at.x = box->low[0] + take_number(reader, BLOCK_MM);
    waypoint->at.y = box->low[1] + take_number(reader, BLOCK_MM);
    waypoint->at.z = box->low[2] + take_number(reader, BLOCK_MM);
    for (int part = 0; part < 6; part++)
        waypoint->normals[part / 3][part % 3] =
            (int8_t)(take_number(reader, 2 * WAYPOINT_NORMAL + 1) - WAYPOINT_NORMAL);
    waypoint->is_minor = take_number(reader, 2);
}

struct graph_block *block_unpack(struct pool *pool, struct cube cube, struct span *packed,
                                 int64_t *hop_count) {
    struct block_reader reader = {*packed, false};
    struct box box = cube_box(cube, BLOCK_MM, 0);
    struct graph_block *block =
        block_create(pool, cube, NULL, (size_t)take_number(&reader, PLACEMENT_MOST + 1));
    for (size_t i = 0; i < block->count; i++)
        take_waypoint(&reader, &box, &block->waypoints[i]);
    struct span hops = reader.rest;
    for (size_t i = 0; i < block->count; i++) {
        block->hops[i].packed_at = (uint32_t)(hops.size - reader.rest.size);
        int32_t count = take_number(&reader, KEY_LIMIT);
        *hop_count += count;
        for (int32_t key = 0; count-- && !reader.is_damaged;)
            key += take_number(&reader, KEY_LIMIT - key);
    }
    *packed = reader.rest;
    if (reader.is_damaged || !block->count) {
        block_free(pool, block);
        return NULL;
    }
    hops.size -= reader.rest.size;
    block->packed = (struct span){pool_copy(pool, hops.data, hops.size), hops.size};
    return block;
}

void block_unpack_hops(struct pool *pool, const struct graph_block *block, size_t waypoint,
                       hop_list *hops) {
    size_t start = block->hops[waypoint].packed_at;
    struct block_reader reader = {{block->packed.data + start, block->packed.size - start}, false};
    uint32_t key = 0;
    for (int32_t count = take_number(&reader, KEY_LIMIT); count--;) {
        key += (uint32_t)take_number(&reader, KEY_LIMIT);
        VEC_PUSH(pool, hops,
                 (struct hop){key % 2, key / 2 % PLACEMENT_MOST, key / 2 / PLACEMENT_MOST % 32, 0});
    }
}
