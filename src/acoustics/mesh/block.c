/* A block's memory, and its packed form.
 *
 * That is a list of numbers, each in groups of 7 bits, the least first. It has the count of
 * waypoints; each one's place within the block, its normals and whether it is minor; and for each,
 * a count of hops and the rise from each hop's key to the next. */
#include "acoustics/mesh/block.h"

#include <string.h>

enum { GROUP = 128, KEY_LIMIT = SITE_PARTS * PLACING_MOST * 2 };

struct reading {
    struct span rest;
    bool is_damaged;
};

struct block *block_create(struct pool *pool, struct site site, const struct waypoint *waypoints,
                           size_t count) {
    struct block *block = POOL_NEW(pool, struct block);
    *block = (struct block){.site = site,
                            .count = count,
                            .waypoints = pool_alloc(pool, count, sizeof *block->waypoints),
                            .hops = pool_alloc(pool, count, sizeof *block->hops),
                            .costs = pool_alloc(pool, count, sizeof *block->costs),
                            .waves = pool_alloc(pool, count, sizeof *block->waves),
                            .settled = pool_alloc(pool, count, sizeof *block->settled)};
    if (waypoints)
        memcpy(block->waypoints, waypoints, count * sizeof *waypoints);
    return block;
}

void block_drop_hops(struct pool *pool, struct block *block) {
    for (size_t i = 0; i < block->count; i++) {
        pool_free(pool, block->hops[i].items);
        block->hops[i] = (struct hops){0};
    }
    pool_free(pool, block->packed.data);
    block->packed = (struct span){0};
}

void block_free(struct pool *pool, struct block *block) {
    if (!block)
        return;
    block_drop_hops(pool, block);
    pool_free(pool, block->waypoints);
    pool_free(pool, block->hops);
    pool_free(pool, block->costs);
    pool_free(pool, block->waves);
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

/* One that is missing, or not below the limit, is taken as 0. */
static int32_t take_number(struct reading *reading, int32_t limit) {
    int32_t number = 0;
    for (int shift = 0; shift <= 14 && reading->rest.size; shift += 7) {
        uint8_t byte = *reading->rest.data++;
        reading->rest.size--;
        number += byte % GROUP << shift;
        if (byte < GROUP && number < limit)
            return number;
        if (byte < GROUP)
            break;
    }
    reading->is_damaged = true;
    return 0;
}

void block_pack(const struct block *block, struct bytes *packed) {
    struct box box = site_box(block->site, BLOCK_MM, 0);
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

static void take_waypoint(struct reading *reading, const struct box *box,
                          struct waypoint *waypoint) {
    waypoint->at.x = box->low[0] + take_number(reading, BLOCK_MM);
    waypoint->at.y = box->low[1] + take_number(reading, BLOCK_MM);
    waypoint->at.z = box->low[2] + take_number(reading, BLOCK_MM);
    for (int part = 0; part < 6; part++)
        waypoint->normals[part / 3][part % 3] =
            (int8_t)(take_number(reading, 2 * WAYPOINT_NORMAL + 1) - WAYPOINT_NORMAL);
    waypoint->is_minor = take_number(reading, 2);
}

struct block *block_unpack(struct pool *pool, struct site site, struct span *packed,
                           int64_t *hop_count) {
    struct reading reading = {*packed, false};
    struct box box = site_box(site, BLOCK_MM, 0);
    struct block *block =
        block_create(pool, site, NULL, (size_t)take_number(&reading, PLACING_MOST + 1));
    for (size_t i = 0; i < block->count; i++)
        take_waypoint(&reading, &box, &block->waypoints[i]);
    struct span hops = reading.rest;
    for (size_t i = 0; i < block->count; i++) {
        block->hops[i].packed_at = (uint32_t)(hops.size - reading.rest.size);
        int32_t count = take_number(&reading, KEY_LIMIT);
        *hop_count += count;
        for (int32_t key = 0; count-- && !reading.is_damaged;)
            key += take_number(&reading, KEY_LIMIT - key);
    }
    *packed = reading.rest;
    if (reading.is_damaged || !block->count) {
        block_free(pool, block);
        return NULL;
    }
    hops.size -= reading.rest.size;
    block->packed = (struct span){pool_copy(pool, hops.data, hops.size), hops.size};
    return block;
}

void block_unpack_hops(struct pool *pool, const struct block *block, size_t waypoint,
                       hop_list *hops) {
    size_t start = block->hops[waypoint].packed_at;
    struct reading reading = {{block->packed.data + start, block->packed.size - start}, false};
    uint32_t key = 0;
    for (int32_t count = take_number(&reading, KEY_LIMIT); count--;) {
        key += (uint32_t)take_number(&reading, KEY_LIMIT);
        VEC_PUSH(pool, hops,
                 (struct hop){key % 2, key / 2 % PLACING_MOST, key / 2 / PLACING_MOST % 32, 0});
    }
}
