/* Walking the graph from the ear. If the walk ends without meeting a wave, no wave can get there.
 */
#include "acoustics/mesh/sealed.h"

#include "acoustics/mesh/loss.h"

enum { MOST_WALKED = 4096 };

struct stop {
    struct block *block;
    size_t waypoint;
};

struct walk {
    struct flood *flood;
    struct map seen;
    VEC(struct stop) stops;
    bool has_met_wave;
};

static void visit(struct walk *walk, struct block *block, size_t waypoint) {
    struct pool *pool = walk->flood->atlas->pool;
    uint64_t key = (uintptr_t)&block->waypoints[waypoint];
    if (map_get(&walk->seen, key))
        return;
    map_put(pool, &walk->seen, key, block);
    VEC_PUSH(pool, &walk->stops, (struct stop){block, waypoint});
    walk->has_met_wave |= block->flood == walk->flood->number && block->waves[waypoint];
}

static void leave_ear(struct walk *walk) {
    struct atlas *atlas = walk->flood->atlas;
    struct point ear = walk->flood->ear;
    for (int side = 0; side < SITE_PARTS; side++) {
        struct site site = site_beside(site_of(ear, BLOCK_MM), side);
        struct block *block = atlas_is_near(site, ear) ? atlas_block(atlas, site) : NULL;
        for (size_t i = 0; block && i < block->count && !walk->has_met_wave; i++)
            if (waypoint_reaches(&block->waypoints[i], ear) &&
                sightline_between(&atlas->lines, ear, block->waypoints[i].at) != SIGHTLINE_BLOCKED)
                visit(walk, block, i);
    }
}

bool sealed_off(struct flood *flood) {
    struct atlas *atlas = flood->atlas;
    struct walk walk = {.flood = flood};
    leave_ear(&walk);
    size_t done = 0;
    for (; done < walk.stops.count && walk.stops.count < MOST_WALKED && !walk.has_met_wave;
         done++) {
        struct stop from = walk.stops.items[done];
        const struct hops *hops = atlas_hops(atlas, from.block, from.waypoint);
        struct point at = from.block->waypoints[from.waypoint].at;
        for (const struct hop *hop = hops->items; hop < hops->items + hops->count; hop++) {
            struct block *block = atlas_beside(atlas, from.block, hop->side);
            if (!hop->meets_door ||
                flood_loss(flood, at, block->waypoints[hop->waypoint].at) < LOSS_TOTAL)
                visit(&walk, block, hop->waypoint);
        }
    }
    bool is_sealed = done == walk.stops.count && !walk.has_met_wave;
    map_release(atlas->pool, &walk.seen);
    pool_free(atlas->pool, walk.stops.items);
    return is_sealed;
}
