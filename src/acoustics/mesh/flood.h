/* One search of the acoustic graph from a source, for all its listeners.
 *
 * It finds each ear's best routes exactly: the shortest, and each longer one that loses less to
 * closed doors. Every hop is the same in both directions and ties are broken by a hash of the
 * waypoints, so those routes belong to the pair of points. They do not depend on which is the
 * source, on the other ears, or on how far the search goes. Everything here runs inside pool_run.
 */
#ifndef TROUPE_ACOUSTICS_MESH_FLOOD_H
#define TROUPE_ACOUSTICS_MESH_FLOOD_H

#include "acoustics/mesh/atlas.h"
#include "acoustics/question.h"
#include "base/frontier.h"

enum {
    FLOOD_LENGTH_SHIFT = 32,
    FLOOD_RIVAL_MM = 800, /* how much longer than the best route a rival may be */
};

/* A route from the source to a waypoint. Waves are numbered from 1. */
struct wave {
    struct block *block;
    int64_t cost; /* its length in the high half, and the sum of its waypoints' hashes below */
    int32_t loss;
    uint32_t from;  /* 0 for the source */
    uint32_t next;  /* at the same waypoint */
    uint32_t rival; /* for rivals.c, which leaves it 0 */
    uint16_t waypoint;
    bool is_settled, is_beaten;
};

typedef VEC(struct wave) wave_list;

/* A route from the source to the ear. */
struct arrival {
    uint32_t wave; /* its last */
    int32_t loss;
    int64_t cost;
};

/* Set the first two, and zero the rest. */
struct flood {
    struct atlas *atlas;
    const struct world *world;
    const struct question *question;
    uint64_t number;
    struct box air; /* a margin round the mesh; beyond it no way need go */
    struct point source;
    struct box ears; /* round them all */
    int64_t range_mm;
    wave_list waves;
    struct frontier open;
    /* Of the ear in hand: */
    struct point ear;
    struct frontier untried;     /* settled waves within its reach */
    uint16_t near[PLACING_MOST]; /* room for those of one block */
    VEC(struct arrival) arrivals;
    VEC(struct arrival) lossless; /* every one so far that has no loss, even if it is beaten */
    int64_t ear_range_mm;
    bool may_be_sealed; /* it has not been checked yet */
};

/* Where a point joins the graph: the point itself, unless it is far outside the mesh. */
struct point flood_entry(const struct flood *flood, struct point at);
/* Starts a search for ears whose entries are in a box, and whose ranges are at most this. */
void flood_start(struct flood *flood, const struct question *question, struct point source,
                 struct box ears, int64_t range_mm);
/* Searches on as far as one ear needs, and fills in `arrivals` with those of its best routes that
 * could be heard within the range. */
void flood_reach(struct flood *flood, struct point ear, int64_t range_mm);

/* Goes on until `lossless` has every route up to this length, which is no more than FLOOD_RIVAL_MM
 * beyond the first. */
void flood_reach_rivals(struct flood *flood, int64_t most_mm);
/* Gives back the memory of a large search, which would otherwise count against the budget. */
void flood_end(struct flood *flood);
/* What closed doors take from a line, as far as the question is concerned. */
int32_t flood_loss(const struct flood *flood, struct point a, struct point b);
/* The hash that a waypoint adds to a cost. */
int64_t flood_tie_cost(struct point at);

/* The least that the way by this route may be said to be, however taut it is pulled. This is what
 * lets the range end a search without changing an answer. */
int64_t flood_least_mm(const struct arrival *arrival);

static inline int64_t flood_cost(int64_t length_mm) {
    return length_mm << FLOOD_LENGTH_SHIFT;
}

static inline int64_t flood_length_mm(int64_t cost) {
    return cost >> FLOOD_LENGTH_SHIFT;
}

static inline const struct wave *flood_wave(const struct flood *flood, uint32_t number) {
    return &flood->waves.items[number - 1];
}

static inline struct point flood_place(const struct wave *wave) {
    return wave->block->waypoints[wave->waypoint].at;
}

#endif
