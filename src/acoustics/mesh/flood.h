/* A flood is one search of the acoustic graph from a source, shared by all its listeners.
 *
 * It finds each ear's best routes exactly: the shortest, and each longer one that loses less to
 * closed doors. Hops are the same in both directions, and ties are broken by a hash of the
 * waypoints. So the routes depend only on the two end points: not on which is the source, on the
 * other ears, or on how far the search goes. Call inside pool_run. */
#pragma once

#include "acoustics/mesh/graph.h"
#include "acoustics/mesh/pull.h"
#include "acoustics/query.h"
#include "base/frontier.h"

enum {
    FLOOD_LENGTH_SHIFT = 32,
    FLOOD_ALTERNATIVE_MM = 800, /* how much longer than the best route an alternative may be */
};

/* A search label: one route from the source to a waypoint. Labels are numbered from 1. */
struct flood_label {
    struct graph_block *block;
    int64_t cost; /* the length in the high 32 bits, and the sum of the waypoints' hashes below */
    int32_t loss;
    uint32_t from;        /* the previous label, or 0 for the source */
    uint32_t next;        /* the next label at the same waypoint */
    uint32_t alternative; /* scratch for alternatives.c, which resets it to 0 */
    uint16_t waypoint;
    bool is_settled, is_beaten;
};

typedef VEC(struct flood_label) label_list;

/* A route from the source to the ear. */
struct flood_arrival {
    uint32_t label; /* the route's last label */
    int32_t loss;
    int64_t cost;
};

/* Initialise `graph` and `world`; the other members start as zero. */
struct flood {
    struct sound_graph *graph;
    const struct world *world;
    const struct hearing_query *query;
    uint64_t number;
    struct box air; /* see flood_air */
    struct point source;
    struct box ears; /* the bounds of all the ears */
    int64_t range_mm;
    label_list labels;
    struct frontier open;
    /* The current ear: */
    struct point ear;
    struct frontier untried;       /* settled labels within its reach */
    uint16_t near[PLACEMENT_MOST]; /* scratch: one block's waypoints that are within its reach */
    VEC(struct flood_arrival) arrivals;
    VEC(struct flood_arrival)
    lossless; /* every arrival so far with no loss, including beaten ones */
    int64_t ear_range_mm;
    bool may_be_sealed; /* sealed_off has not been tried for it yet */
};

/* Returns where a point joins the graph: the point itself, unless it is far outside the mesh. */
struct point flood_entry(const struct sound_graph *graph, struct point at);
/* Returns the mesh's bounds plus a margin. No route needs a waypoint outside them. */
struct box flood_air(const struct sound_graph *graph);
/* Starts a search. `ears` bounds the ears' entry points, and `range_mm` is their longest range. */
void flood_start(struct flood *flood, const struct hearing_query *query, struct point source,
                 struct box ears, int64_t range_mm);
/* Continues the search as far as one ear needs. Fills in `arrivals` with that ear's best routes
 * that could be heard within the range. */
void flood_reach(struct flood *flood, struct point ear, int64_t range_mm);

/* Continues until `lossless` has every route up to `most_mm`, which may exceed the first route's
 * length by at most FLOOD_ALTERNATIVE_MM. */
void flood_reach_alternatives(struct flood *flood, int64_t most_mm);
/* Frees the memory of a large search, which would otherwise count against the budget. */
void flood_end(struct flood *flood);
/* Returns the loss to closed doors along a segment, or 0 if the query ignores doors. */
int32_t flood_loss(const struct flood *flood, struct point a, struct point b);
/* Returns the hash that a waypoint adds to a cost, to break ties. */
int64_t flood_tie_cost(struct point at);

/* Returns the least length that may be reported for this route, however short pulling makes it.
 * This bound lets the range end a search without changing any answer. */
int64_t flood_least_mm(const struct flood_arrival *arrival);

static inline int64_t flood_cost(int64_t length_mm) {
    return length_mm << FLOOD_LENGTH_SHIFT;
}

static inline int64_t flood_length_mm(int64_t cost) {
    return cost >> FLOOD_LENGTH_SHIFT;
}

static inline const struct flood_label *flood_get(const struct flood *flood, uint32_t number) {
    return &flood->labels.items[number - 1];
}

static inline struct point flood_place(const struct flood_label *label) {
    return label->block->waypoints[label->waypoint].at;
}

/* ---- A loss is the attenuation by closed doors, as a logarithm (loss.c). Unlike a product of
 * rounded gains, a sum of losses is the same in any order, and so from either end of a path. */

enum { LOSS_HALVING = 2048, LOSS_TOTAL = 31 * LOSS_HALVING };

/* Returns half of a closed door's loss for each time that the segment enters or leaves the door's
 * box. */
int32_t loss_along(const struct world *world, struct point a, struct point b);
/* Returns an upper bound on the gain with this loss, as a share of FULL_GAIN. It is 0 from
 * LOSS_TOTAL up. */
int64_t loss_most_gain(int32_t loss);

/* ---- Alternative routes: those almost as short as an ear's best, which may be shorter once pulled
 * taut.
 *
 * An alternative is the best route through one waypoint. Like the best route, alternatives depend
 * only on the two end points. None has any loss to doors. Call inside pool_run. */

/* Alternatives are numbered from 1. */
struct alternative {
    uint32_t label; /* the route from the source to its waypoint */
    uint32_t next;  /* the alternative at the next waypoint towards the ear, or 0 */
    int64_t onward; /* the cost from its waypoint to the ear */
    bool is_settled, is_spent;
};

/* Initialise `flood`; the other members start as zero. */
struct alternatives {
    struct flood *flood;
    VEC(struct alternative) found;
    struct frontier open;
};

/* Finds the alternatives to the lossless arrival. Call after flood_reach. */
void alternatives_find(struct alternatives *alternatives, const struct flood_arrival *best);
/* Discards alternatives whose waypoints are on the edges that a taut path bends around: pulling
 * them would give the same path. */
void alternatives_spend_near(struct alternatives *alternatives, const bend_list *way);
/* Removes and returns the shortest alternative that really bends at its waypoint, or NULL. */
const struct alternative *alternatives_take(struct alternatives *alternatives);

static inline const struct alternative *alternatives_get(const struct alternatives *alternatives,
                                                         uint32_t number) {
    return &alternatives->found.items[number - 1];
}
