/* The part of a mesh's acoustic graph that is in memory. What is missing is loaded when it is asked
 * for, so what happens to be resident never shows. Everything here runs inside pool_run. */
#ifndef TROUPE_ACOUSTICS_ATLAS_H
#define TROUPE_ACOUSTICS_ATLAS_H

#include "acoustics/contacts.h"
#include "acoustics/hearing.h"
#include "base/map.h"

/* A link, one way. */
struct passage {
    struct air_node *to;
    struct point at; /* the middle of a face */
    uint32_t door;   /* or 0 */
    uint8_t side;    /* of the voxel that it leaves */
};

/* A region of the air. */
struct air_node {
    struct point seed;
    uint32_t passage_count;
    const struct passage *passages; /* atlas_link fills them in */
    struct place *place;
    /* The flood's own, which mean nothing once it has another number: */
    uint64_t flood;
    struct wave *settled;
    struct flood_ear *ears;
};

/* Set the first three, and zero the rest. */
struct atlas {
    struct pool *pool;
    const struct world *world;
    struct sector_source source;
    struct scenery scenery;
    struct box air; /* a margin round the mesh; beyond it no way need go */
    struct map sectors;
    struct list by_use; /* the least recent first */
    uint64_t rebuilds;
    struct contacts contacts;
    struct bytes packed; /* not the pool's: its owner releases it */
};

/* Before each question: catches up with demolitions. Nodes last until atlas_trim. */
void atlas_refresh(struct atlas *atlas);
/* After each question: unloads sectors until the pool is within the budget. */
void atlas_trim(struct atlas *atlas);

/* The node of the voxel that has this centre. */
struct air_node *atlas_node(struct atlas *atlas, struct point centre);
void atlas_link(struct atlas *atlas, const struct air_node *node);

#endif
