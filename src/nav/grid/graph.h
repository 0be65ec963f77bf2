/* The subgoal graph of a grid (Uras, Koenig and Hernandez, 2013).
 *
 * A node is a free cell diagonally next to a convex corner. Two cells are linked if every path
 * between them that would be shortest on an empty grid is free and meets no other node. Between any
 * two connected cells, some optimal path is then either such a direct path or a chain of links.
 *
 * A node's links are found when they are first needed. An edit only marks the nodes whose links it
 * may have changed, so that theirs are found again. Node numbers depend on the order of edits. */
#pragma once

#include "base/frontier.h"
#include "base/map.h"
#include "world/grid/obstacles.h"

/* The ratio of the costs is within 2e-9 of sqrt(2), so it takes millions of diagonal moves to
 * prefer a path that is 0.01 cell longer. A path's cost and a node's number share 64 bits. */
enum { STRAIGHT_COST = 13860, DIAGONAL_COST = 19601, NODE_BITS = FRONTIER_NODE_BITS };

/* Directions are numbered in steps of 45 degrees; the even ones are straight. A set of directions
 * is a bit mask. */
enum { DIRECTION_COUNT = 8, ALL_DIRECTIONS = 0xff };

/* A node has at most two links for each line that it scans. */
enum { LINK_COUNT_BITS = 22 };

#define GRAPH_NO_NODE UINT32_MAX

struct graph_link {
    uint32_t node : NODE_BITS;
    uint32_t moves : DIRECTION_COUNT; /* the one or two directions that the link is made of */
    uint32_t cost;
};

/* A cell that stops being a node keeps its number, for when it becomes one again. */
struct graph_node {
    uint16_t column, row;
    uint32_t first_link;
    uint32_t link_count : LINK_COUNT_BITS;
    /* The diagonal directions in which the next cell is blocked; 0 if this is no longer a node. */
    uint32_t corners : DIRECTION_COUNT;
    uint32_t is_linked : 1; /* the links are up to date */
};

struct graph_links {
    struct graph_link *items;
    size_t count, capacity;
};

struct graph {
    struct pool *pool;
    const struct obstacles *obstacles;
    struct obstacles stops; /* obstacles and nodes */
    VEC(struct graph_node) nodes;
    /* The nodes that the graph began with are numbered in row order, and later ones by a map. */
    uint64_t *first_nodes;  /* their bits, laid out like stops.rows */
    uint32_t *nodes_before; /* for each of those words, the number of bits before it */
    struct map later_nodes;
    struct graph_links links;
    size_t unused_links;
    int64_t lines_scanned; /* a running measure of the work of finding links */
    /* What the latest edit did. A node may be listed more than once. */
    VEC(uint32_t) added;
    struct graph_links unlinked; /* lead to the nodes whose links may have changed */
};

void graph_build(struct pool *pool, const struct obstacles *obstacles, struct graph *graph);
/* Updates the graph after obstacles have changed, all of them within the box. */
void graph_edit(struct graph *graph, struct cell_box changed);
uint32_t graph_later_node_at(const struct graph *graph, struct cell cell);
/* Replaces an array of `count` items, one for each node, with one of the graph's capacity. */
void *graph_grow_array(const struct graph *graph, void *items, size_t count, size_t size);

/* ---- Finding links, in graph_links.c. */

/* Finds a node's links afresh. */
void graph_link(struct graph *graph, uint32_t node);
/* Replaces `links` with the links from a free cell into the graph. A cell that is itself a node
 * gets one link, with no moves. */
void graph_enter(struct graph *graph, struct cell cell, struct graph_links *links);
/* Appends the straight links from a free cell, and those in the quadrants of a set of diagonal
 * directions. */
void graph_scan(struct graph *graph, struct cell cell, unsigned diagonals,
                struct graph_links *links);
/* Returns whether b can be reached from a by moving diagonally and then straight. */
bool graph_direct(const struct graph *graph, struct cell a, struct cell b);

static inline struct cell graph_cell(const struct graph *graph, uint32_t node) {
    return (struct cell){graph->nodes.items[node].column, graph->nodes.items[node].row};
}

/* Returns a node's links, which are valid until the next node's are asked for. */
static inline const struct graph_link *graph_links_of(struct graph *graph, uint32_t node,
                                                      const struct graph_link **end) {
    const struct graph_node *own = &graph->nodes.items[node];
    if (!own->is_linked)
        graph_link(graph, node);
    *end = graph->links.items + own->first_link + own->link_count;
    return graph->links.items + own->first_link;
}

/* Returns the number of a cell that is or was a node, or else GRAPH_NO_NODE. */
static inline uint32_t graph_node_at(const struct graph *graph, struct cell cell) {
    uint32_t bit = (uint32_t)(cell.column + 1);
    size_t word = (size_t)(cell.row + 1) * graph->stops.rows.line_words + bit / 64;
    uint64_t nodes = graph->first_nodes[word];
    if (!(nodes >> bit % 64 & 1))
        return graph_later_node_at(graph, cell);
    return graph->nodes_before[word] +
           (uint32_t)__builtin_popcountll(nodes & ~(UINT64_MAX << bit % 64));
}

/* Returns the octile distance: the cost between two cells on an empty grid. */
static inline int64_t graph_open_cost(struct cell a, struct cell b) {
    int64_t columns = fixed_abs(a.column - b.column);
    int64_t rows = fixed_abs(a.row - b.row);
    return fixed_max(columns, rows) * STRAIGHT_COST +
           fixed_min(columns, rows) * (DIAGONAL_COST - STRAIGHT_COST);
}
