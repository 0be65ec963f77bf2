/* The part of a mesh's acoustic graph that is in memory. What is missing is loaded when it is asked
 * for, so what happens to be resident never shows. Everything here runs inside pool_run. */
#ifndef TROUPE_ACOUSTICS_MESH_ATLAS_H
#define TROUPE_ACOUSTICS_MESH_ATLAS_H

#include "acoustics/hearing.h"
#include "acoustics/mesh/block.h"
#include "base/map.h"

/* A hop counts as this much longer than it is. So after rounding, a way by more hops is never
 * shorter than the straight line. */
enum { HOP_EXTRA_MM = 4 };

struct atlas {
    struct pool *pool;
    const struct level *level;
    struct sector_source source;
    struct scenery scenery;
    struct sightlines lines;
    struct map sectors;
    struct list by_use; /* the least recent first */
    uint64_t rebuilds, unloads;
    struct placing placing;
    hop_list hops;
    struct bytes packed; /* not the pool's: its owner releases it */
};

/* The level is a mesh, and has no demolitions until atlas_refresh finds some. */
void atlas_init(struct atlas *atlas, struct pool *pool, const struct level *level,
                struct sector_source source);
/* Before each question: catches up with demolitions. Blocks last until atlas_trim. */
void atlas_refresh(struct atlas *atlas, const struct world *world);
/* After each question: unloads sectors until the pool is within the budget. */
void atlas_trim(struct atlas *atlas);

struct block *atlas_block(struct atlas *atlas, struct site site);
/* NULL if it is not in memory. */
struct block *atlas_resident_block(const struct atlas *atlas, struct site site);
/* The block on one side, as for site_beside. */
struct block *atlas_beside(struct atlas *atlas, struct block *block, int side);
const struct hops *atlas_hops(struct atlas *atlas, struct block *block, size_t waypoint);

/* Whether any of a block is within a waypoint's reach of a point. */
static inline bool atlas_is_near(struct site block, struct point at) {
    struct box box = site_box(block, BLOCK_MM, 0);
    return box_distance_squared(&box, at) <= (uint64_t)WAYPOINT_REACH_MM * WAYPOINT_REACH_MM;
}

#endif
