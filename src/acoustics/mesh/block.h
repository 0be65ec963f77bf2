/* A block is a 12 m cube of the acoustic graph: its waypoints and the hops from them, in memory and
 * in packed form. Call inside pool_run. */
#ifndef TROUPE_ACOUSTICS_MESH_BLOCK_H
#define TROUPE_ACOUSTICS_MESH_BLOCK_H

#include "acoustics/mesh/placement.h"

/* An edge of the graph: a clear line to another waypoint, which has the same hop back. */
struct hop {
    uint32_t meets_door : 1;
    uint32_t waypoint : 10;
    uint32_t side : 5; /* the other waypoint's block, as for cube_beside */
    uint32_t length_mm : 16;
};

/* One waypoint's hops, sorted by hop_key. */
struct hops {
    const struct hop *items; /* NULL until they are first needed */
    uint32_t count;
    uint32_t packed_at; /* their offset in the block's `packed` */
};

struct graph_block {
    struct cube cube;
    size_t count;
    struct waypoint *waypoints;
    struct hops *hops;
    struct span packed; /* the baked hops; empty if they must be found with rays */
    /* Used by graph.c: */
    struct sector *sector;
    uint64_t unloads;
    struct graph_block *beside[CUBE_PARTS];
    /* Used by flood.c, and valid only while `flood` is the current flood's number: */
    uint64_t flood;
    int64_t *costs;
    uint32_t *labels;
    uint16_t *settled; /* the waypoints that have a settled label */
    size_t settled_count;
};

typedef VEC(struct hop) hop_list;

static inline uint32_t hop_key(struct hop hop) {
    return ((uint32_t)hop.side * PLACEMENT_MOST + hop.waypoint) * 2 + hop.meets_door;
}

struct graph_block *block_create(struct pool *pool, struct cube cube,
                                 const struct waypoint *waypoints, size_t count);
/* Discards the block's hops, including baked ones. */
void block_drop_hops(struct pool *pool, struct graph_block *block);
void block_free(struct pool *pool, struct graph_block *block);

/* Appends a block's packed form. All of its hops must be known. */
void block_pack(const struct graph_block *block, struct bytes *packed);
/* Reads and validates one block from the front of `packed`, and adds its number of hops to
 * `hop_count`. Returns NULL if the data is damaged. */
struct graph_block *block_unpack(struct pool *pool, struct cube cube, struct span *packed,
                                 int64_t *hop_count);
/* Appends a waypoint's baked hops, without their lengths. The caller must check that the waypoints
 * they refer to exist. */
void block_unpack_hops(struct pool *pool, const struct graph_block *block, size_t waypoint,
                       hop_list *hops);

#endif
