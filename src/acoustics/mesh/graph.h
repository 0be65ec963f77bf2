/* The part of a mesh's acoustic graph that is in memory: an LRU cache of sectors. Anything missing
 * is loaded or baked on demand, so the cache never affects an answer. Call inside pool_run. */
#ifndef TROUPE_ACOUSTICS_MESH_GRAPH_H
#define TROUPE_ACOUSTICS_MESH_GRAPH_H

#include "acoustics/hearing.h"
#include "acoustics/mesh/block.h"
#include "base/map.h"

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

#endif
