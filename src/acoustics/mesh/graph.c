/* Loads, links and unloads the acoustic graph.
 *
 * A block in memory always equals what a bake of the current geometry would give. A hop refers to
 * its far end by index, so it stays valid when that block is unloaded and loaded again. */
#include "acoustics/mesh/graph.h"

enum { CUBE_BITS = 21 };

struct sector {
    struct link use;
    struct cube cube;
    struct graph_block *blocks[CUBE_PARTS]; /* a block that was not loaded is baked on first use */
};

void sound_graph_init(struct sound_graph *graph, struct pool *pool, const struct level *level,
                      struct sector_source source) {
    *graph = (struct sound_graph){.pool = pool,
                                  .level = level,
                                  .source = source,
                                  .collider = {.tree = level_facets(level)},
                                  .lines = {.collider = &graph->collider},
                                  .placement = {.pool = pool, .lines = &graph->lines}};
}

static uint64_t key_of(struct cube cube) {
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++)
        key = key << CUBE_BITS | ((uint32_t)cube.at[axis] & ((1U << CUBE_BITS) - 1));
    return key;
}

/* Finds a block's sector, and returns the block's index in it. */
static int find_sector(struct cube block, struct cube *sector) {
    int part = 0;
    for (int axis = 3; axis--;) {
        sector->at[axis] = (int32_t)fixed_div_floor(block.at[axis], CUBE_SIDE);
        part = part * CUBE_SIDE + block.at[axis] - sector->at[axis] * CUBE_SIDE;
    }
    return part;
}

static void drop_block(struct sound_graph *graph, struct sector *sector, int part) {
    block_free(graph->pool, sector->blocks[part]);
    sector->blocks[part] = NULL;
}

static void unload_oldest(struct sound_graph *graph) {
    struct sector *sector = OWNER_OF(graph->by_use.first, struct sector, use);
    for (int part = 0; part < CUBE_PARTS; part++)
        drop_block(graph, sector, part);
    list_remove(&graph->by_use, &sector->use);
    map_put(graph->pool, &graph->sectors, key_of(sector->cube), NULL);
    pool_free(graph->pool, sector);
    graph->unloads++;
}

static bool is_touched(struct demolitions holes, struct box box) {
    for (size_t i = 0; i < holes.count; i++) {
        uint64_t radius = (uint64_t)fixed_min(holes.items[i].radius_mm, UINT32_MAX);
        if (box_distance_squared(&box, holes.items[i].at) <= radius * radius)
            return true;
    }
    return false;
}

/* A hole changes the waypoints of the blocks that it touches, and so the hops of their
 * neighbours. */
static void drop_demolished(struct sound_graph *graph, struct sector *sector,
                            struct demolitions holes) {
    if (!is_touched(holes, cube_box(sector->cube, SECTOR_MM, BLOCK_MM + PLACEMENT_MARGIN_MM)))
        return;
    for (int part = 0; part < CUBE_PARTS; part++) {
        struct cube cube = cube_part(sector->cube, part);
        if (is_touched(holes, cube_box(cube, BLOCK_MM, PLACEMENT_MARGIN_MM)))
            drop_block(graph, sector, part);
        else if (sector->blocks[part] &&
                 is_touched(holes, cube_box(cube, BLOCK_MM, BLOCK_MM + PLACEMENT_MARGIN_MM)))
            block_drop_hops(graph->pool, sector->blocks[part]);
    }
}

/* Loads a sector from the source. If it is missing or damaged, its blocks are left to be baked on
 * demand. */
static void fetch(struct sound_graph *graph, struct sector *sector) {
    graph->packed.size = 0;
    if (!graph->source.load ||
        box_is_empty(graph->collider.tree, cube_box(sector->cube, SECTOR_MM, 0)) ||
        !graph->source.load(graph->source.context, graph->level, &sector->cube, &graph->packed) ||
        graph->packed.failed)
        return;
    struct span packed = bytes_span(&graph->packed);
    bool is_whole = true;
    int64_t hop_count = 0;
    for (int part = 0; part < CUBE_PARTS && is_whole; part++) {
        sector->blocks[part] =
            block_unpack(graph->pool, cube_part(sector->cube, part), &packed, &hop_count);
        is_whole = sector->blocks[part];
    }
    for (int part = 0; part < CUBE_PARTS && (!is_whole || packed.size); part++)
        drop_block(graph, sector, part);
    drop_demolished(graph, sector, graph->collider.holes);
}

static void mark_used(struct sound_graph *graph, struct sector *sector) {
    if (graph->by_use.last == &sector->use)
        return;
    list_remove(&graph->by_use, &sector->use);
    list_append(&graph->by_use, &sector->use);
}

struct graph_block *sound_graph_block(struct sound_graph *graph, struct cube cube) {
    struct cube at;
    int part = find_sector(cube, &at);
    struct sector *sector = map_get(&graph->sectors, key_of(at));
    if (!sector) {
        sector = POOL_NEW(graph->pool, struct sector);
        sector->cube = at;
        map_put(graph->pool, &graph->sectors, key_of(at), sector);
        fetch(graph, sector);
    }
    mark_used(graph, sector);
    if (!sector->blocks[part]) {
        struct placement *placement = &graph->placement;
        placement_run(placement, cube);
        sector->blocks[part] =
            block_create(graph->pool, cube, placement->found.items, placement->found.count);
    }
    sector->blocks[part]->sector = sector;
    return sector->blocks[part];
}

struct graph_block *sound_graph_resident_block(const struct sound_graph *graph, struct cube cube) {
    struct cube at;
    int part = find_sector(cube, &at);
    const struct sector *sector = map_get(&graph->sectors, key_of(at));
    return sector ? sector->blocks[part] : NULL;
}

struct graph_block *sound_graph_beside(struct sound_graph *graph, struct graph_block *block,
                                       int side) {
    if (block->unloads != graph->unloads) {
        block->unloads = graph->unloads;
        for (int i = 0; i < CUBE_PARTS; i++)
            block->beside[i] = NULL;
    }
    if (!block->beside[side])
        block->beside[side] = sound_graph_block(graph, cube_beside(block->cube, side));
    return block->beside[side];
}

/* Answers a line-of-sight test from the other waypoint's known hops, without a ray. */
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

static void find_hops(struct sound_graph *graph, struct graph_block *block, uint32_t waypoint,
                      uint32_t side) {
    const struct waypoint *from = &block->waypoints[waypoint];
    const struct graph_block *other = sound_graph_beside(graph, block, (int)side);
    struct hop back = {0, waypoint % PLACEMENT_MOST, (CUBE_PARTS - 1 - side) % 32, 0};
    for (uint32_t i = 0; i < other->count; i++) {
        const struct waypoint *to = &other->waypoints[i];
        if (to == from || !waypoint_joins(from, to))
            continue;
        enum sightline line = other->hops[i].items
                                  ? look_up(&other->hops[i], back)
                                  : sightline_between(&graph->lines, from->at, to->at);
        if (line != SIGHTLINE_BLOCKED)
            VEC_PUSH(
                graph->pool, &graph->hops,
                (struct hop){line == SIGHTLINE_THROUGH_DOOR, i % PLACEMENT_MOST, side % 32, 0});
    }
}

/* Computes the hops' lengths, and drops any hop to a waypoint that does not exist (a damaged
 * sector). */
static void measure_hops(struct sound_graph *graph, struct graph_block *block, struct point from) {
    size_t kept = 0;
    for (size_t i = 0; i < graph->hops.count; i++) {
        struct hop hop = graph->hops.items[i];
        const struct graph_block *other = sound_graph_beside(graph, block, hop.side);
        if (hop.waypoint >= other->count)
            continue;
        hop.length_mm =
            (uint16_t)(point_distance(from, other->waypoints[hop.waypoint].at) + HOP_EXTRA_MM);
        graph->hops.items[kept++] = hop;
    }
    graph->hops.count = kept;
}

const struct hops *sound_graph_hops(struct sound_graph *graph, struct graph_block *block,
                                    size_t waypoint) {
    struct hops *hops = &block->hops[waypoint];
    mark_used(graph, block->sector);
    if (hops->items)
        return hops;
    struct point at = block->waypoints[waypoint].at;
    graph->hops.count = 0;
    if (block->packed.data)
        block_unpack_hops(graph->pool, block, waypoint, &graph->hops);
    for (uint32_t side = 0; side < CUBE_PARTS && !block->packed.data; side++) {
        struct box box = cube_box(cube_beside(block->cube, (int)side), BLOCK_MM, 0);
        if (box_distance_squared(&box, at) <= waypoint_reach_squared(&block->waypoints[waypoint]))
            find_hops(graph, block, (uint32_t)waypoint, side);
    }
    measure_hops(graph, block, at);
    hops->count = (uint32_t)graph->hops.count;
    hops->items = pool_copy(graph->pool, graph->hops.items, hops->count * sizeof *hops->items);
    return hops;
}

void sound_graph_refresh(struct sound_graph *graph, const struct world *world) {
    size_t known = graph->collider.holes.count;
    graph->collider = collider_of(world);
    struct demolitions holes = graph->collider.holes;
    if (holes.count <= known)
        return;
    LIST_EACH (sector, &graph->by_use, struct sector, use)
        drop_demolished(graph, sector,
                        (struct demolitions){holes.items + known, holes.count - known});
    graph->unloads++;
}

void sound_graph_trim(struct sound_graph *graph) {
    size_t budget =
        graph->source.budget_bytes ? graph->source.budget_bytes : HEARING_DEFAULT_BUDGET;
    while (graph->pool->live_bytes > budget && graph->by_use.first)
        unload_oldest(graph);
}
