/* The search for detours between two points: A* over points on the edges of screens and the level's
 * own nodes. Call inside pool_run.
 *
 * Nodes are made for each search, and only within a "band": the ellipsoid in which a route of a
 * given length must stay. The band widens until the search ends. So its cost depends on how far
 * round the sound must go, and not on the range or on the number of solids in the world.
 *
 * A route is always a clear polyline. When it is extended, its last bend first slides along its
 * edge to the best place. Ties are broken by a hash of positions, so the order in which solids are
 * visited makes no difference. */
#pragma once

#include "acoustics/detour/detour.h"
#include "acoustics/detour/edges.h"
#include "base/hash.h"
#include "base/heap.h"

enum { DETOUR_DIRECTIONS = 16 };

struct detour_node {
    struct point at;
    const struct sound_edge *edge; /* along which a bend here may slide, or NULL */
    /* For a node of the level, what the level knows it by: */
    void *owner;
    size_t index;
    /* Search state: */
    int64_t to_goal_mm;
    int64_t lossless_mm; /* of the shortest route to it that has passed no closed door */
    struct detour_label *labels;
};

/* One route from the start to a node. */
struct detour_label {
    struct heap_node in_heap;
    struct detour_node *node;
    const struct detour_label *from; /* NULL at the start */
    struct detour_label *next;       /* at the same node */
    int64_t length_mm, loss;
    /* The bend before the node, which has slid from `from->node->at`, and the route so far: */
    struct point bend;
    int64_t bend_mm, bend_loss;
    int64_t most_estimate_mm; /* the greatest estimate of the whole length along the route */
    bool is_settled;
};

/* Initialise the members up to `arena.pool`; the others start as zero. */
struct detour_search {
    const struct detour_level *level;
    struct sound_edges *edges;
    struct arena arena;
    /* The current search: */
    const struct hearing_query *query;
    const struct hearing_check *check;
    struct detour_node start, goal;
    int64_t start_loss;
    struct heap open;
    VEC(struct detour_node *) on_screens;
    struct map of_level; /* for the level to keep its nodes in */
    VEC(struct detour_label *) settled;
    int64_t least_mm, band_mm;
    bool is_over;
    /* The label that is being extended, and the estimates that are wanted: */
    const struct detour_label *current;
    struct edge_view view; /* of its `bend`, from its node's edge */
    int64_t above_mm, most_mm;
    /* The last two screens that stopped a line in each direction. They are tried first, which only
     * saves time. */
    const struct solid *blockers[DETOUR_DIRECTIONS][2];
};

/* The check decides only which routes are too long to matter. No route is expected to be shorter
 * than `least_mm`. */
void detour_search_start(struct detour_search *search, const struct hearing_query *query,
                         const struct hearing_check *check, struct point start, struct point goal,
                         int64_t least_mm);
/* Returns the next route to the goal, about shortest first. Returns NULL once `budget` labels are
 * settled in all; or, setting `is_over`, if no route of up to `most_mm` is left. `most_mm` must not
 * rise from one call to the next. */
const struct detour_label *detour_search_next(struct detour_search *search, int64_t most_mm,
                                              size_t budget);
/* Tries to extend the current label to a node. `is_open` says that no wall or door is between the
 * two nodes. */
void detour_offer(struct detour_search *search, struct detour_node *node, bool is_open);

/* Returns the least length that may be reported for a route, however short pulling makes it. This
 * bound lets the range end a search without changing any answer. */
int64_t detour_least_mm(const struct detour_label *label);
int64_t detour_most_gain(const struct detour_level *level, int64_t loss);

/* ---- Nodes (nodes.c) */

struct detour_nodes {
    struct detour_node *items;
    size_t count;
};

struct detour_node detour_node_at(const struct detour_search *search, struct point at);
/* Returns a node for each uncovered part of one of the level's edges. It is where the shortest path
 * from the start to the goal by way of that part meets it. */
struct detour_nodes detour_nodes_along(struct detour_search *search, struct point a, struct point b,
                                       void *owner, size_t index);
/* Adds to `on_screens` the nodes by way of which the goal is more than `above_mm` from the start,
 * and at most `most_mm`. */
void detour_add_screen_nodes(struct detour_search *search, int64_t above_mm, int64_t most_mm);

static inline uint64_t detour_hash(uint64_t seed, struct point at) {
    return hash_number(hash_number(seed, (uint64_t)(uint32_t)at.x << 32 | (uint32_t)at.z),
                       (uint32_t)at.y);
}
