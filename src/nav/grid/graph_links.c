/* Links a cell to the nodes of the subgoal graph, by scanning outwards from it. */
#include "nav/grid/graph.h"

#include <string.h>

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

struct cell_linker {
    struct graph *graph;
    struct cell from;
    struct graph_links *links;
};

static void link_node(const struct cell_linker *linker, struct cell stop, unsigned moves) {
    struct graph_link link = {graph_node_at(linker->graph, stop) & ((1U << NODE_BITS) - 1),
                              moves & ALL_DIRECTIONS,
                              (uint32_t)graph_open_cost(linker->from, stop)};
    VEC_PUSH(linker->graph->pool, linker->links, link);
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
        linker->graph->lines_scanned++;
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

void graph_scan(struct graph *graph, struct cell cell, unsigned diagonals,
                struct graph_links *links) {
    const struct cell_linker linker = {graph, cell, links};
    int32_t reach[DIRECTION_COUNT] = {0};
    for (unsigned straight = 0; straight < DIRECTION_COUNT; straight += 2) {
        reach[straight] = steps_to_stop(&graph->stops, cell, steps[straight]);
        link_unless_blocked(&linker, moved(cell, steps[straight], reach[straight]), 1U << straight);
    }
    if (diagonals & 1U << 1)
        link_quadrant(&linker, 1, reach);
    if (diagonals & 1U << 3)
        link_quadrant(&linker, 3, reach);
    if (diagonals & 1U << 5)
        link_quadrant(&linker, 5, reach);
    if (diagonals & 1U << 7)
        link_quadrant(&linker, 7, reach);
}

/* Copies the links that are in use to a new array, so that endless edits need no more memory. */
static void pack_links(struct graph *graph) {
    struct graph_links *links = &graph->links;
    struct graph_link *packed = pool_alloc(graph->pool, links->capacity, sizeof *packed);
    links->count = graph->unused_links = 0;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        struct graph_node *node = &graph->nodes.items[i];
        memcpy(packed + links->count, links->items + node->first_link,
               node->link_count * sizeof *packed);
        node->first_link = (uint32_t)links->count;
        links->count += node->link_count;
    }
    pool_free(graph->pool, links->items);
    links->items = packed;
}

void graph_link(struct graph *graph, uint32_t node) {
    struct graph_node *own = &graph->nodes.items[node];
    graph->unused_links += own->link_count;
    own->link_count = 0;
    if (graph->unused_links > (graph->links.count + graph->nodes.count) / 2)
        pack_links(graph);
    own->first_link = (uint32_t)graph->links.count;
    if (own->corners)
        graph_scan(graph, graph_cell(graph, node), ALL_DIRECTIONS, &graph->links);
    own->link_count = (graph->links.count - own->first_link) & ((1U << LINK_COUNT_BITS) - 1);
    own->is_linked = true;
}

void graph_enter(struct graph *graph, struct cell cell, struct graph_links *links) {
    links->count = 0;
    if (is_set(&graph->stops, cell))
        link_unless_blocked(&(struct cell_linker){graph, cell, links}, cell, 0);
    else
        graph_scan(graph, cell, ALL_DIRECTIONS, links);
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
