/* Builds the subgoal graph, and links any cell to it. */
#include "nav/grid/graph.h"

static const struct cell steps[DIRECTION_COUNT] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                                   {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};

static struct cell moved(struct cell cell, struct cell step, int32_t times) {
    return (struct cell){cell.column + step.column * times, cell.row + step.row * times};
}

static inline bool is_set(const struct obstacles *obstacles, struct cell cell) {
    return obstacles_at(obstacles, cell.column, cell.row);
}

static inline bool sides_are_free(const struct obstacles *obstacles, struct cell cell,
                                  struct cell step) {
    return !obstacles_at(obstacles, cell.column + step.column, cell.row) &&
           !obstacles_at(obstacles, cell.column, cell.row + step.row);
}

static bool can_step(const struct obstacles *obstacles, struct cell cell, struct cell step) {
    return sides_are_free(obstacles, cell, step) && !is_set(obstacles, moved(cell, step, 1));
}

/* Returns the number of straight steps to the next set cell. */
static inline int32_t steps_to_stop(const struct obstacles *stops, struct cell cell,
                                    struct cell step) {
    const struct bitmap *bitmap = step.column ? &stops->rows : &stops->columns;
    int32_t line = step.column ? cell.row : cell.column;
    int32_t place = step.column ? cell.column : cell.row;
    return step.column + step.row > 0 ? bitmap_next(bitmap, line, place + 1) - place
                                      : place - bitmap_previous(bitmap, line, place - 1);
}

static uint64_t nodes_in_word(const struct graph *graph, size_t word) {
    return graph->stops.rows.words[word] & ~graph->obstacles->rows.words[word];
}

static uint32_t node_at(const struct graph *graph, struct cell cell) {
    uint32_t bit = (uint32_t)(cell.column + 1);
    size_t word = (size_t)(cell.row + 1) * graph->stops.rows.line_words + bit / 64;
    uint64_t earlier = nodes_in_word(graph, word) & ~(UINT64_MAX << bit % 64);
    return graph->nodes_before[word] + (uint32_t)__builtin_popcountll(earlier);
}

struct cell_linker {
    struct pool *pool;
    const struct graph *graph;
    struct cell from;
    struct graph_links *links;
};

static void link_node(const struct cell_linker *linker, struct cell stop, unsigned moves) {
    struct graph_link link = {node_at(linker->graph, stop) & ((1U << NODE_BITS) - 1),
                              moves & ALL_DIRECTIONS,
                              (uint32_t)graph_open_cost(linker->from, stop)};
    VEC_PUSH(linker->pool, linker->links, link);
}

static inline void link_unless_blocked(const struct cell_linker *linker, struct cell stop,
                                       unsigned moves) {
    if (!is_set(linker->graph->obstacles, stop))
        link_node(linker, stop, moves);
}

/* Moves along a diagonal, scanning straight to both sides. A stop on one side hides everything as
 * far or further away in the following lines. Inlined, so that each direction gets its own loop. */
static inline __attribute__((always_inline)) void
link_quadrant(const struct cell_linker *linker, unsigned diagonal,
              const int32_t reach[DIRECTION_COUNT]) {
    const struct obstacles *obstacles = linker->graph->obstacles;
    const struct obstacles stops = linker->graph->stops;
    const struct cell step = steps[diagonal];
    const unsigned before = diagonal - 1;
    const unsigned after = (diagonal + 1) % DIRECTION_COUNT;
    int32_t hidden_before = reach[before];
    int32_t hidden_after = reach[after];
    /* While neither side's next cell is a stop, the diagonal step cuts no corner. */
    for (struct cell cell = linker->from;
         (hidden_before > 1 && hidden_after > 1) || sides_are_free(obstacles, cell, step);) {
        cell = moved(cell, step, 1);
        if (is_set(&stops, cell)) {
            link_unless_blocked(linker, cell, 1U << diagonal);
            return;
        }
        int32_t distance = steps_to_stop(&stops, cell, steps[before]);
        if (distance < hidden_before) {
            hidden_before = distance;
            link_unless_blocked(linker, moved(cell, steps[before], distance),
                                1U << diagonal | 1U << before);
        }
        distance = steps_to_stop(&stops, cell, steps[after]);
        if (distance < hidden_after) {
            hidden_after = distance;
            link_unless_blocked(linker, moved(cell, steps[after], distance),
                                1U << diagonal | 1U << after);
        }
    }
}

static void link_cell(const struct cell_linker *linker) {
    int32_t reach[DIRECTION_COUNT] = {0};
    for (unsigned straight = 0; straight < DIRECTION_COUNT; straight += 2) {
        reach[straight] = steps_to_stop(&linker->graph->stops, linker->from, steps[straight]);
        link_unless_blocked(linker, moved(linker->from, steps[straight], reach[straight]),
                            1U << straight);
    }
    link_quadrant(linker, 1, reach);
    link_quadrant(linker, 3, reach);
    link_quadrant(linker, 5, reach);
    link_quadrant(linker, 7, reach);
}

void graph_enter(struct pool *pool, const struct graph *graph, struct cell cell,
                 struct graph_links *links) {
    struct cell_linker linker = {pool, graph, cell, links};
    links->count = 0;
    if (is_set(&graph->stops, cell))
        link_unless_blocked(&linker, cell, 0);
    else
        link_cell(&linker);
}

bool graph_direct(const struct graph *graph, struct cell a, struct cell b) {
    struct cell step = {b.column > a.column ? 1 : -1, b.row > a.row ? 1 : -1};
    for (; a.column != b.column && a.row != b.row; a = moved(a, step, 1))
        if (!can_step(graph->obstacles, a, step))
            return false;
    step = a.row == b.row ? (struct cell){step.column, 0} : (struct cell){0, step.row};
    return steps_to_stop(graph->obstacles, a, step) >
           fixed_abs(b.column - a.column) + fixed_abs(b.row - a.row);
}

/* Returns the blocked diagonal directions, or 0 if the cell is not a node. */
static uint8_t corners_at(const struct obstacles *obstacles, struct cell cell) {
    unsigned corners = 0;
    bool convex = false;
    for (unsigned diagonal = 1; diagonal < DIRECTION_COUNT; diagonal += 2) {
        if (is_set(obstacles, moved(cell, steps[diagonal], 1))) {
            corners |= 1U << diagonal;
            convex |= sides_are_free(obstacles, cell, steps[diagonal]);
        }
    }
    return convex ? (uint8_t)corners : 0;
}

static void mark_nodes(struct pool *pool, struct graph *graph) {
    const struct obstacles *obstacles = graph->obstacles;
    graph->stops = obstacles_copy(pool, obstacles);
    for (struct cell cell = {0, 0}; cell.row < obstacles->rows.lines; cell.row++)
        for (cell.column = 0; cell.column < obstacles->rows.places; cell.column++)
            if (!is_set(obstacles, cell) && corners_at(obstacles, cell))
                obstacles_block(&graph->stops, cell.column, cell.row);
}

void graph_build(struct pool *pool, const struct obstacles *obstacles, struct graph *graph) {
    *graph = (struct graph){.obstacles = obstacles};
    mark_nodes(pool, graph);
    size_t line_words = obstacles->rows.line_words;
    size_t words = (size_t)(obstacles->rows.lines + 2) * line_words;
    graph->nodes_before = pool_alloc(pool, words, sizeof(uint32_t));
    for (size_t word = 0; word < words; word++) {
        graph->nodes_before[word] = graph->node_count;
        graph->node_count += (uint32_t)__builtin_popcountll(nodes_in_word(graph, word));
    }
    struct graph_node *node = pool_alloc(pool, (size_t)graph->node_count + 1, sizeof *node);
    graph->nodes = node;
    for (size_t word = 0; word < words; word++) {
        for (uint64_t bits = nodes_in_word(graph, word); bits; bits &= bits - 1, node++) {
            struct cell cell = {(int32_t)(word % line_words) * 64 + __builtin_ctzll(bits) - 1,
                                (int32_t)(word / line_words) - 1};
            *node = (struct graph_node){(uint16_t)cell.column, (uint16_t)cell.row,
                                        (uint32_t)graph->links.count, corners_at(obstacles, cell)};
            link_cell(&(struct cell_linker){pool, graph, cell, &graph->links});
        }
    }
    node->first_link = (uint32_t)graph->links.count;
}
