/* A block of the acoustic graph: its waypoints and the hops from them, in memory and packed.
 * Everything here runs inside pool_run. */
#ifndef TROUPE_ACOUSTICS_MESH_BLOCK_H
#define TROUPE_ACOUSTICS_MESH_BLOCK_H

#include "acoustics/mesh/placing.h"

/* A clear line to another waypoint, which has just the same hop back. */
struct hop {
    uint32_t meets_door : 1;
    uint32_t waypoint : 10;
    uint32_t side : 5; /* its block, as for site_beside */
    uint32_t length_mm : 16;
};

/* In the order of their keys. */
struct hops {
    const struct hop *items; /* NULL until they are first needed */
    uint32_t count;
    uint32_t packed_at; /* where they are in the block's `packed` */
};

struct block {
    struct site site;
    size_t count;
    struct waypoint *waypoints;
    struct hops *hops;
    struct span packed; /* the hops as they were baked; nothing if they must be found with rays */
    /* The atlas's own: */
    struct sector *sector;
    uint64_t unloads;
    struct block *beside[SITE_PARTS];
    /* The flood's own, which mean nothing once it has another number: */
    uint64_t flood;
    int64_t *costs;
    uint32_t *waves;
    uint16_t *settled; /* the waypoints that have a settled wave */
    size_t settled_count;
};

typedef VEC(struct hop) hop_list;

static inline uint32_t hop_key(struct hop hop) {
    return ((uint32_t)hop.side * PLACING_MOST + hop.waypoint) * 2 + hop.meets_door;
}

struct block *block_create(struct pool *pool, struct site site, const struct waypoint *waypoints,
                           size_t count);
/* Forgets the hops, baked ones too. */
void block_drop_hops(struct pool *pool, struct block *block);
void block_free(struct pool *pool, struct block *block);

/* Appends a block, all of whose hops are known. */
void block_pack(const struct block *block, struct bytes *packed);
/* Takes one from the front of `packed`, trusting nothing, and adds how many hops it has to
 * `hop_count`. NULL if it is damaged. */
struct block *block_unpack(struct pool *pool, struct site site, struct span *packed,
                           int64_t *hop_count);
/* Appends a waypoint's baked hops, without their lengths. Whether the waypoints that they name
 * exist is for the caller to check. */
void block_unpack_hops(struct pool *pool, const struct block *block, size_t waypoint,
                       hop_list *hops);

#endif
