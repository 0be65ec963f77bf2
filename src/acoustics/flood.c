/* Flooding the acoustic graph: Dijkstra's search, over arrivals in regions.
 *
 * A region keeps each arrival that no earlier one beats, in gain and in length to the place where
 * it came in. Waves settle in order of length and then of age, and only a settled wave that is no
 * longer and no weaker can beat another. So the waves that one ear cares about are the same, and
 * settle in the same order, however far a keener ear makes the flood go. */
#include "acoustics/flood.h"

#include "acoustics/doors.h"

enum {
    /* A rough way is rarely more than a quarter, and this, longer than when it is taut. */
    ROUGH_EXTRA_MM = 4000,
    /* An arrival must be this much shorter than an earlier one to be worth keeping. */
    WORTHWHILE_MM = 500,
    /* A way that is roughly this much longer than another may yet be the shorter when taut. */
    RIVAL_MM = 1000,
    SNAP_SIDE = 4, /* in voxels */
};

/* A wave that may yet settle. */
struct ripple {
    struct wave *from;
    const struct passage *via;
    int64_t gain;
};

struct sighting {
    const struct scenery *scenery;
    struct point from, to;
    uint32_t door;
};

static bool hides(void *context, const struct facet *facet) {
    struct sighting *sighting = context;
    if (facet->door > sighting->door)
        sighting->door = facet->door;
    return !facet->door && scenery_stands(sighting->scenery, facet, sighting->from, sighting->to);
}

/* Takes the centre if it is in sight and is an improvement: one that needs no door, or a nearer. */
static void try_centre(const struct scenery *scenery, struct point centre,
                       struct foothold *foothold, uint64_t *least) {
    uint64_t cost = point_distance_squared(foothold->edge, centre);
    struct sighting sighting = {scenery, foothold->edge, centre, 0};
    if (cost >= *least || facet_tree_along(scenery->tree, foothold->edge, centre, hides, &sighting))
        return;
    cost += sighting.door ? UINT32_MAX : 0;
    if (cost < *least) {
        *least = cost;
        foothold->centre = centre;
        foothold->door = sighting.door;
    }
}

/* The centre so many voxels along from the one that is `back_mm` behind the point. */
static int32_t centre_near(int32_t place, int32_t back_mm, int step) {
    return (int32_t)(fixed_div_floor(place - back_mm, VOXEL_MM) + step) * VOXEL_MM + VOXEL_MM / 2;
}

bool flood_find_foothold(struct atlas *atlas, struct point at, struct foothold *foothold) {
    const struct box *air = &atlas->air;
    struct point edge = {(int32_t)fixed_clamp(at.x, air->low[0], air->high[0]),
                         (int32_t)fixed_clamp(at.y, air->low[1], air->high[1]),
                         (int32_t)fixed_clamp(at.z, air->low[2], air->high[2])};
    *foothold = (struct foothold){.at = at, .edge = edge};
    uint64_t least = UINT64_MAX;
    for (int side = 1; side <= SNAP_SIDE && least >= UINT32_MAX; side *= 2) {
        int32_t back_mm = (side - 1) * VOXEL_MM / 2;
        for (int i = 0; i < side * side * side; i++) {
            struct point centre = {centre_near(edge.x, back_mm, i % side),
                                   centre_near(edge.y, back_mm, i / side / side),
                                   centre_near(edge.z, back_mm, i / side % side)};
            try_centre(&atlas->scenery, centre, foothold, &least);
        }
    }
    if (least != UINT64_MAX)
        foothold->node = atlas_node(atlas, foothold->centre);
    return foothold->node;
}

static int64_t rough_limit_mm(const struct flood *flood, int64_t range_mm, int64_t gain) {
    return gain ? doors_allowance_mm(range_mm, flood->keeps_range ? FULL_GAIN : gain) * 5 / 4 +
                      ROUGH_EXTRA_MM
                : -1;
}

static void claim(const struct flood *flood, struct air_node *node) {
    if (node->flood == flood->number)
        return;
    node->flood = flood->number;
    node->settled = NULL;
    node->ears = NULL;
}

static bool is_beaten(const struct air_node *node, struct point at, int64_t length_mm,
                      int64_t gain) {
    for (const struct wave *rival = node->settled; rival; rival = rival->next) {
        uint64_t lead =
            (uint64_t)fixed_min(length_mm + WORTHWHILE_MM - rival->length_mm, INT32_MAX);
        if (rival->gain >= gain && point_distance_squared(rival->at, at) <= lead * lead)
            return true;
    }
    return false;
}

static void enqueue(struct flood *flood, struct ripple ripple, int64_t length_mm) {
    struct pool *pool = flood->arena.pool;
    if (flood->ripples.count >> FRONTIER_NODE_BITS)
        pool_fail_no_memory(pool);
    frontier_push(pool, &flood->open, length_mm, (uint32_t)flood->ripples.count);
    VEC_PUSH(pool, &flood->ripples, ripple);
}

static int64_t through(const struct flood *flood, uint32_t door, int64_t gain) {
    return door && !flood->ignores_doors ? doors_through(flood->atlas->world, door, gain) : gain;
}

static void spread_from(struct flood *flood, struct wave *from, int64_t range_mm,
                        int64_t limit_mm) {
    atlas_link(flood->atlas, from->node);
    const struct passage *end = from->node->passages + from->node->passage_count;
    for (const struct passage *via = from->node->passages; via < end; via++) {
        if (from->from && via->to == from->from->node && !via->door)
            continue;
        claim(flood, via->to);
        int64_t gain = via->door == from->door ? from->gain : through(flood, via->door, from->gain);
        if (is_beaten(via->to, via->at, from->length_mm, gain))
            continue;
        int64_t length_mm = from->length_mm + point_distance(from->at, via->at);
        if (length_mm <= limit_mm &&
            (gain == FULL_GAIN || length_mm <= rough_limit_mm(flood, range_mm, gain)) &&
            !is_beaten(via->to, via->at, length_mm, gain))
            enqueue(flood, (struct ripple){from, via, gain}, length_mm);
    }
}

/* The next that is not beaten, or NULL if there is none within the limit. */
static struct wave *next_wave(struct flood *flood, int64_t limit_mm) {
    while (flood->open.count) {
        int64_t length_mm = 0;
        struct ripple ripple = flood->ripples.items[frontier_pop(&flood->open, &length_mm)];
        const struct passage *via = ripple.via;
        if (length_mm > limit_mm)
            break;
        if (is_beaten(via->to, via->at, length_mm, ripple.gain))
            continue;
        struct wave *wave = arena_alloc(&flood->arena, 1, sizeof *wave);
        *wave = (struct wave){.from = ripple.from,
                              .via = via,
                              .node = via->to,
                              .at = via->at,
                              .door = via->door ? via->door : ripple.from->door,
                              .length_mm = length_mm,
                              .gain = ripple.gain};
        return wave;
    }
    return NULL;
}

static int64_t length_to_ear(const struct wave *wave, const struct flood_ear *ear) {
    return wave->length_mm + point_distance(wave->at, ear->foothold.at);
}

/* Returns whether any ear's limit has come nearer. */
static bool settle(struct wave *wave) {
    wave->next = wave->node->settled;
    wave->node->settled = wave;
    bool is_nearer = false;
    for (struct flood_ear *ear = wave->node->ears; ear && wave->gain == FULL_GAIN;
         ear = ear->next) {
        int64_t limit_mm = length_to_ear(wave, ear) + RIVAL_MM;
        is_nearer |= limit_mm < ear->limit_mm;
        ear->limit_mm = fixed_min(ear->limit_mm, limit_mm);
    }
    return is_nearer;
}

/* It is known to be no more than `most_mm`. */
static int64_t farthest_limit_mm(const struct flood_ear *ears, size_t count, int64_t most_mm) {
    int64_t limit_mm = -1;
    for (size_t i = 0; i < count && limit_mm < most_mm; i++)
        limit_mm = fixed_max(limit_mm, ears[i].limit_mm);
    return limit_mm;
}

void flood_spread(struct flood *flood, const struct foothold *source, struct flood_ear *ears,
                  size_t count) {
    flood->number++;
    flood->open.count = flood->ripples.count = 0;
    arena_reset(&flood->arena);
    int64_t range_mm = 0;
    for (size_t i = 0; i < count; i++) {
        struct air_node *node = ears[i].foothold.node;
        claim(flood, node);
        ears[i].next = node->ears;
        node->ears = &ears[i];
        ears[i].limit_mm = rough_limit_mm(flood, ears[i].range_mm, FULL_GAIN);
        range_mm = fixed_max(range_mm, ears[i].range_mm);
    }
    claim(flood, source->node);
    struct wave *wave = arena_alloc(&flood->arena, 1, sizeof *wave);
    *wave = (struct wave){.node = source->node,
                          .at = source->at,
                          .door = source->door,
                          .gain = through(flood, source->door, FULL_GAIN)};
    for (int64_t limit_mm = farthest_limit_mm(ears, count, INT64_MAX); wave;
         wave = next_wave(flood, limit_mm)) {
        if (settle(wave))
            limit_mm = farthest_limit_mm(ears, count, limit_mm);
        spread_from(flood, wave, range_mm, limit_mm);
    }
}

struct wave *flood_next_wave(const struct flood *flood, const struct flood_ear *ear,
                             const struct wave *wave) {
    struct wave *next = wave ? wave->next : ear->foothold.node->settled;
    while (next && length_to_ear(next, ear) >
                       fixed_min(ear->limit_mm, rough_limit_mm(flood, ear->range_mm, next->gain)))
        next = next->next;
    return next;
}
