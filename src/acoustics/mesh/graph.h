/* The part of a mesh's acoustic graph that is in memory: an LRU cache of sectors. Anything missing
 * is loaded or baked on demand, so the cache never affects an answer. Call inside pool_run. */
#pragma once

#include "acoustics/hearing.h"
#include "acoustics/mesh/waypoint.h"
#include "base/map.h"

/* ---- A block is a 12 m cube of the acoustic graph: its waypoints and the hops from them, in
 * memory and in packed form. Call inside pool_run. */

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

/* Added to each hop's length, so that after rounding, a route of several hops is never shorter than
 * the straight line. */
enum { HOP_EXTRA_MM = 4 };

struct sound_graph {
    struct pool *pool;
    const struct level *level;
    struct sector_source source;
    struct collider collider;
    struct sightlines lines;
    struct map sectors;
    struct list by_use; /* least recently used first */
    uint64_t unloads;
    struct placement placement;
    hop_list hops;
    struct bytes packed; /* not in the pool: the owner releases it */
};

/* The level must be a mesh. The graph has no demolitions until sound_graph_refresh finds some. */
void sound_graph_init(struct sound_graph *graph, struct pool *pool, const struct level *level,
                      struct sector_source source);
/* Applies new demolitions. Call before each query. Blocks then stay valid until sound_graph_trim.
 */
void sound_graph_refresh(struct sound_graph *graph, const struct world *world);
/* Unloads sectors until the pool is within the budget. Call after each query. */
void sound_graph_trim(struct sound_graph *graph);

/* Returns a block, loading or baking it if necessary. */
struct graph_block *sound_graph_block(struct sound_graph *graph, struct cube cube);
/* Returns a block, or NULL if it is not in memory. */
struct graph_block *sound_graph_resident_block(const struct sound_graph *graph, struct cube cube);
/* Returns a neighbouring block. `side` is as for cube_beside. */
struct graph_block *sound_graph_beside(struct sound_graph *graph, struct graph_block *block,
                                       int side);
/* Returns the hops from a waypoint, finding them if necessary. */
const struct hops *sound_graph_hops(struct sound_graph *graph, struct graph_block *block,
                                    size_t waypoint);

/* Returns whether any part of a block is within WAYPOINT_REACH_MM of a point. */
static inline bool sound_graph_is_near(struct cube block, struct point at) {
    struct box box = cube_box(block, BLOCK_MM, 0);
    return box_distance_squared(&box, at) <= (uint64_t)WAYPOINT_REACH_MM * WAYPOINT_REACH_MM;
}
