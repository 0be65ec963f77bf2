/* The cell planner after edits, against a level that is drawn that way from the start and against a
 * plain search of every cell. */
#include "nav/edited.h"
#include "nav/grid/cells.h"
#include "nav/grid/graph.h"
#include "support/test.h"
#include "world/edit.h"

static struct error error;

static struct cell_planner *planner_of(const struct drawn *drawn) {
    struct cell_planner *planner = cell_planner_create(drawn->world);
    REQUIRE(planner, "out of memory");
    REQUIRE_OK(cell_planner_refresh(planner, &error), error);
    return planner;
}

static struct grid_path path_of(struct cell_planner *planner, struct cell start, struct cell goal) {
    struct grid_path path;
    REQUIRE_OK(cell_planner_path(planner, start, goal, &path, &error), error);
    return path;
}

static bool is_floor(const struct drawn *drawn, int column, int row) {
    return !drawn_blocked(drawn, STOPS_WALKERS, column, row);
}

static bool can_move(const struct drawn *drawn, struct cell at, int across, int down) {
    return is_floor(drawn, at.column + across, at.row + down) &&
           is_floor(drawn, at.column + across, at.row) && is_floor(drawn, at.column, at.row + down);
}

static struct cell free_cell(const struct drawn *drawn, struct random *random) {
    for (;;) {
        int column = (int)random_between(random, 0, drawn->columns - 1);
        int row = (int)random_between(random, 0, drawn->rows - 1);
        if (is_floor(drawn, column, row))
            return (struct cell){column, row};
    }
}

/* Dijkstra's search. Gives INT64_MAX where there is no path. */
static int64_t *costs_from(struct pool *pool, const struct drawn *drawn, struct cell start) {
    int cells = drawn->columns * drawn->rows;
    int64_t *costs = pool_alloc(pool, (size_t)cells, sizeof *costs);
    for (int cell = 0; cell < cells; cell++)
        costs[cell] = INT64_MAX;
    struct frontier open = {0};
    int first = start.row * drawn->columns + start.column;
    costs[first] = 0;
    frontier_push(pool, &open, 0, (uint32_t)first);
    while (open.count) {
        int64_t cost = 0;
        int cell = (int)frontier_pop(&open, &cost);
        for (int i = 0; i < 9; i++) {
            int across = i % 3 - 1;
            int down = i / 3 - 1;
            int next = cell + down * drawn->columns + across;
            int64_t further = cost + (across && down ? DIAGONAL_COST : STRAIGHT_COST);
            if (can_move(drawn, (struct cell){cell % drawn->columns, cell / drawn->columns}, across,
                         down) &&
                further < costs[next]) {
                costs[next] = further;
                frontier_push(pool, &open, further, (uint32_t)next);
            }
        }
    }
    return costs;
}

/* Walks the path a cell at a time. */
static int64_t cost_of(const struct drawn *drawn, struct grid_path path) {
    int64_t cost = 0;
    struct cell at = path.items[0];
    for (size_t i = 1; i < path.count;) {
        int across = (int)fixed_clamp(path.items[i].column - at.column, -1, 1);
        int down = (int)fixed_clamp(path.items[i].row - at.row, -1, 1);
        REQUIRE(can_move(drawn, at, across, down), "blocked at %d %d", at.column, at.row);
        at = (struct cell){at.column + across, at.row + down};
        if (across || down)
            cost += across && down ? DIAGONAL_COST : STRAIGHT_COST;
        else
            i++;
    }
    return cost;
}

static void require_island(const struct drawn *drawn, const struct islands *islands,
                           struct cell start, const int64_t *costs) {
    struct cell_box expected = CELL_BOX_EMPTY;
    int cells = 0;
    for (int i = 0; i < drawn->columns * drawn->rows; i++) {
        struct cell cell = {i % drawn->columns, i / drawn->columns};
        if (costs[i] < INT64_MAX)
            expected = cell_box_union(expected, (struct cell_box){cell, cell});
        cells += costs[i] < INT64_MAX;
    }
    struct cell_box bounds = islands_bounds(islands, islands_at(islands, start));
    REQUIRE(!memcmp(&bounds, &expected, sizeof bounds), "the island's bounds are wrong");
    for (struct run_scan scan = islands_scan(islands, islands_at(islands, start), bounds);
         islands_scan_next(&scan);)
        cells -= scan.length;
    REQUIRE(!cells, "the island's runs are %d cells short", cells);
}

struct comparison {
    struct pool pool;
    struct drawn fresh;
    struct cell_planner *used, *unused;
    struct random *random;
};

static void compare_paths(void *context) {
    struct comparison *both = context;
    const struct drawn *fresh = &both->fresh;
    struct cell start = free_cell(fresh, both->random);
    const int64_t *costs = costs_from(&both->pool, fresh, start);
    require_island(fresh, cell_planner_islands(both->used), start, costs);
    for (int i = 0; i < 12; i++) {
        struct cell goal = free_cell(fresh, both->random);
        int64_t cost = costs[goal.row * fresh->columns + goal.column];
        REQUIRE(cell_planner_connects(both->used, start, goal) == (cost < INT64_MAX), "goal %d", i);
        if (cost == INT64_MAX)
            continue;
        struct grid_path a = path_of(both->used, start, goal);
        struct grid_path b = path_of(both->unused, start, goal);
        REQUIRE(cost_of(fresh, a) == cost, "path %d is not the shortest", i);
        REQUIRE(a.count == b.count && !memcmp(a.items, b.items, a.count * sizeof *a.items),
                "path %d depends on the edits", i);
    }
}

static void require_as_if_drawn(const struct drawn *drawn, struct cell_planner *used,
                                struct random *random) {
    struct comparison both = {.fresh = edited_redrawn(drawn), .used = used, .random = random};
    both.unused = planner_of(&both.fresh);
    REQUIRE_OK(cell_planner_refresh(used, &error), error);
    REQUIRE_OK(pool_run(&both.pool, compare_paths, &both, &error), error);
    pool_release(&both.pool);
    cell_planner_destroy(both.unused);
    drawn_release(&both.fresh);
}

TEST_EACH(paths_after_edits_are_optimal_and_those_of_a_level_drawn_so, 48) {
    struct random random = {.key = (uint64_t)index};
    struct drawn drawn = drawn_at_random(&random, index % 8 ? 30 : 140, "####~+/");
    struct cell_planner *planner = planner_of(&drawn);
    for (int round = 0; round < 12; round++) {
        for (int64_t edits = random_between(&random, 1, 6); edits--;)
            edited_at_random(&drawn, &random);
        require_as_if_drawn(&drawn, planner, &random);
    }
    cell_planner_destroy(planner);
    drawn_release(&drawn);
}

/* One corridor that winds to and fro, with pillars in it, and a door in each of its walls. */
static struct drawn winding(struct random *random, int side) {
    struct bytes text = {0};
    for (int row = 0; row < side; row++) {
        int gap = row % 8 == 3 ? side - 1 : 0;
        int64_t door = random_between(random, 0, side - 1);
        for (int column = 0; column < side; column++) {
            bool is_wall = row % 4 == 3 ? column != gap : row % 4 == 1 && column % 2;
            bytes_append_text(&text, !is_wall ? "." : row % 4 == 3 && column == door ? "+" : "#");
        }
        bytes_append_text(&text, "\n");
    }
    struct drawn drawn = drawn_from_text(bytes_text(&text), 1000);
    bytes_release(&text);
    for (uint32_t door = 1; door <= world_door_count(drawn.world); door++)
        world_set_door(drawn.world, door, (struct door){.locked = true});
    return drawn;
}

/* Each short cut lowers most landmark costs, so searches run while they are half repaired. */
TEST_EACH(long_short_cuts_are_taken_at_once, 3) {
    struct random random = {.key = (uint64_t)index};
    struct drawn drawn = winding(&random, 131);
    struct cell_planner *planner = planner_of(&drawn);
    for (int round = 0; round < 10; round++) {
        for (int edits = 0; edits < 2; edits++)
            edited_at_random(&drawn, &random);
        require_as_if_drawn(&drawn, planner, &random);
    }
    cell_planner_destroy(planner);
    drawn_release(&drawn);
}

static void flip_door(struct world *world, uint32_t door) {
    world_set_door(world, door, (struct door){.locked = !world_door_is_wall(world, door)});
}

TEST(a_planner_catches_up_with_more_edits_than_the_world_remembers) {
    struct random random = {0};
    struct drawn drawn = drawn_from_text("..#..#..\n..+..+..\n..#..#..\n", 1000);
    struct cell_planner *planner = planner_of(&drawn);
    flip_door(drawn.world, 1);
    for (int i = 0; i < WORLD_EDITS_KEPT; i++)
        flip_door(drawn.world, 2);
    require_as_if_drawn(&drawn, planner, &random);
    ck_assert(!cell_planner_connects(planner, (struct cell){0, 0}, (struct cell){3, 0}));
    cell_planner_destroy(planner);
    drawn_release(&drawn);
}

TEST(endless_locking_needs_no_more_memory) {
    struct random random = {0};
    struct drawn drawn = winding(&random, 31);
    struct cell_planner *planner = planner_of(&drawn);
    size_t early_bytes = 0;
    for (int i = 0; i < 5000; i++) {
        flip_door(drawn.world, (uint32_t)random_between(&random, 1, world_door_count(drawn.world)));
        REQUIRE_OK(cell_planner_refresh(planner, &error), error);
        struct cell goal = {i % 31, 30};
        if (cell_planner_connects(planner, (struct cell){0, 0}, goal))
            path_of(planner, (struct cell){0, 0}, goal);
        early_bytes = i == 500 ? cell_planner_bytes(planner) : early_bytes;
    }
    ck_assert_uint_le(cell_planner_bytes(planner), early_bytes + early_bytes / 4);
    cell_planner_destroy(planner);
    drawn_release(&drawn);
}
