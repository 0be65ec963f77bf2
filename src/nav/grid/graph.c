/* Finds the nodes of the subgoal graph, at first and after an edit. */
#include "nav/grid/graph.h"

#include <string.h>

enum { SPARE_NODES = 256 };

/* A word of a row's cells, and of the cells before and after each of them. */
struct neighbours {
    uint64_t own, before, after;
};

static struct neighbours neighbours_in(const struct bitmap *rows, int32_t row, size_t word) {
    const uint64_t *words = bitmap_line(rows, row);
    return (struct neighbours){words[word], words[word] << 1 | (word ? words[word - 1] >> 63 : 0),
                               words[word] >> 1 |
                                   (word + 1 < rows->line_words ? words[word + 1] << 63 : 0)};
}

/* Returns the cells of a word that should be nodes. */
static uint64_t nodes_in(const struct bitmap *rows, int32_t row, size_t word) {
    struct neighbours here = neighbours_in(rows, row, word);
    uint64_t nodes = 0;
    for (int32_t beside = row - 1; beside <= row + 1; beside += 2) {
        struct neighbours there = neighbours_in(rows, beside, word);
        nodes |= ~there.own & ((there.before & ~here.before) | (there.after & ~here.after));
    }
    return nodes & ~here.own;
}

static uint8_t corners_at(const struct obstacles *obstacles, struct cell cell) {
    return (uint8_t)(obstacles_at(obstacles, cell.column + 1, cell.row + 1) << 1 |
                     obstacles_at(obstacles, cell.column - 1, cell.row + 1) << 3 |
                     obstacles_at(obstacles, cell.column - 1, cell.row - 1) << 5 |
                     obstacles_at(obstacles, cell.column + 1, cell.row - 1) << 7);
}

void *graph_grow_array(const struct graph *graph, void *items, size_t count, size_t size) {
    void *grown = pool_alloc(graph->pool, graph->nodes.capacity, size);
    if (count)
        memcpy(grown, items, count * size);
    pool_free(graph->pool, items);
    return grown;
}

/* Grows by only an eighth, because landmarks take many bytes for each node. */
static void reserve_nodes(struct graph *graph, size_t count) {
    if (count > 1U << NODE_BITS)
        pool_fail_no_memory(graph->pool);
    graph->nodes.capacity =
        (size_t)fixed_min((int64_t)(count + count / 8 + SPARE_NODES), 1 << NODE_BITS);
    graph->nodes.items =
        graph_grow_array(graph, graph->nodes.items, graph->nodes.count, sizeof(struct graph_node));
}

static uint32_t append_node(struct graph *graph, struct cell cell) {
    if (graph->nodes.count == graph->nodes.capacity)
        reserve_nodes(graph, graph->nodes.count + 1);
    graph->nodes.items[graph->nodes.count] =
        (struct graph_node){.column = (uint16_t)cell.column, .row = (uint16_t)cell.row};
    return (uint32_t)graph->nodes.count++;
}

void graph_build(struct pool *pool, const struct obstacles *obstacles, struct graph *graph) {
    *graph = (struct graph){.pool = pool, .obstacles = obstacles};
    graph->stops = obstacles_copy(pool, obstacles);
    graph->links.items = pool_grow(pool, NULL, &graph->links.capacity, sizeof(struct graph_link));
    size_t line_words = obstacles->rows.line_words;
    size_t words = (size_t)(obstacles->rows.lines + 1) * line_words;
    graph->first_nodes = pool_alloc(pool, words, sizeof(uint64_t));
    graph->nodes_before = pool_alloc(pool, words, sizeof(uint32_t));
    uint32_t count = 0;
    for (size_t word = line_words; word < words; word++) {
        graph->first_nodes[word] =
            nodes_in(&obstacles->rows, (int32_t)(word / line_words) - 1, word % line_words);
        graph->nodes_before[word] = count;
        count += (uint32_t)__builtin_popcountll(graph->first_nodes[word]);
    }
    reserve_nodes(graph, count);
    for (size_t word = line_words; word < words; word++) {
        for (uint64_t bits = graph->first_nodes[word]; bits; bits &= bits - 1) {
            struct cell cell = {(int32_t)(word % line_words) * 64 + __builtin_ctzll(bits) - 1,
                                (int32_t)(word / line_words) - 1};
            uint32_t node = append_node(graph, cell);
            graph->nodes.items[node].corners = corners_at(obstacles, cell);
            obstacles_block(&graph->stops, cell.column, cell.row);
        }
    }
}

static uint64_t key_of(struct cell cell) {
    return (uint64_t)cell.row << 32 | (uint64_t)cell.column;
}

uint32_t graph_later_node_at(const struct graph *graph, struct cell cell) {
    const uint32_t *node = map_get(&graph->later_nodes, key_of(cell));
    return node ? *node : GRAPH_NO_NODE;
}

static void renew_cell(struct graph *graph, struct cell cell, bool is_node) {
    bool was_stop = obstacles_at(&graph->stops, cell.column, cell.row);
    obstacles_put(&graph->stops, cell,
                  is_node || obstacles_at(graph->obstacles, cell.column, cell.row));
    uint32_t node = is_node || was_stop ? graph_node_at(graph, cell) : GRAPH_NO_NODE;
    if (node == GRAPH_NO_NODE && is_node) {
        node = append_node(graph, cell);
        map_put(graph->pool, &graph->later_nodes, key_of(cell),
                pool_copy(graph->pool, &node, sizeof node));
    }
    if (node == GRAPH_NO_NODE)
        return;
    if (is_node && !graph->nodes.items[node].corners)
        VEC_PUSH(graph->pool, &graph->added, node);
    graph->nodes.items[node].corners = is_node ? corners_at(graph->obstacles, cell) : 0;
    VEC_PUSH(graph->pool, &graph->unlinked,
             (struct graph_link){.node = node & ((1U << NODE_BITS) - 1)});
}

/* Returns the diagonal directions that lead out of a box from one of its cells. */
static unsigned ways_out(struct cell_box box, struct cell cell) {
    return (cell.column == box.high.column ? 1U << 7 | 1U << 1 : 0) |
           (cell.row == box.high.row ? 1U << 1 | 1U << 3 : 0) |
           (cell.column == box.low.column ? 1U << 3 | 1U << 5 : 0) |
           (cell.row == box.low.row ? 1U << 5 | 1U << 7 : 0);
}

/* A link that comes or goes has an end in the box, or crosses it. So an end outside the box is also
 * linked to a cell on the box's rim, by paths that the edit has not touched. */
void graph_edit(struct graph *graph, struct cell_box changed) {
    const struct bitmap *rows = &graph->obstacles->rows;
    struct cell_box box = obstacles_box_around(graph->obstacles, changed, 1);
    graph->added.count = graph->unlinked.count = 0;
    for (struct cell cell = box.low; cell.row <= box.high.row; cell.row++) {
        for (cell.column = box.low.column; cell.column <= box.high.column; cell.column++) {
            size_t bit = (size_t)cell.column + 1;
            renew_cell(graph, cell, nodes_in(rows, cell.row, bit / 64) >> bit % 64 & 1);
        }
    }
    for (struct cell cell = box.low; cell.row <= box.high.row; cell.row++)
        for (cell.column = box.low.column; cell.column <= box.high.column; cell.column++)
            if (ways_out(box, cell) && !obstacles_at(graph->obstacles, cell.column, cell.row))
                graph_scan(graph, cell, ways_out(box, cell), &graph->unlinked);
    for (size_t i = 0; i < graph->unlinked.count; i++)
        graph->nodes.items[graph->unlinked.items[i].node].is_linked = false;
}
