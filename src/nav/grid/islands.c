/* Finds islands by union-find: over the runs of each tile, and then over the parts of all tiles. */
#include "nav/grid/islands.h"

/* A tile's row is one word of the bitmap, so tiles start at column -1. */
enum { TILE_SIDE = 64, MOST_RUNS = TILE_SIDE * TILE_SIDE / 2 };

/* Two parts that touch: one of this tile, and one of the next tile in the row or the column. */
struct tile_seam {
    uint16_t own, other;
};

struct tile_seams {
    struct tile_seam *items;
    size_t count, capacity;
};

/* A run is a maximal row of free cells in the tile. Runs are numbered in row order. */
struct island_tile {
    uint16_t runs_before[TILE_SIDE];
    uint16_t *part_of_run;
    struct cell_box *part_bounds;
    uint32_t part_count, first_part;
    struct tile_seams across, down;
    bool is_edited;
};

struct tile_scratch {
    uint32_t parents[MOST_RUNS];
    struct cell_box bounds[MOST_RUNS];
};

/* ---- Union-find. An item's parent is an earlier item, or itself. */

static uint32_t root_of(uint32_t *parents, uint32_t item) {
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

static void unite(uint32_t *parents, uint32_t a, uint32_t b) {
    a = root_of(parents, a);
    b = root_of(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}

/* Replaces an item's parent with the number of its set, and adds its box to the set's. Call it for
 * every item in order. Returns the new count of sets. */
static uint32_t number_item(uint32_t *parents, uint32_t item, struct cell_box box,
                            struct cell_box *bounds, uint32_t count) {
    bool is_first = parents[item] == item;
    uint32_t set = parents[item] = is_first ? count : parents[parents[item]];
    bounds[set] = is_first ? box : cell_box_union(bounds[set], box);
    return count + is_first;
}

/* ---- Tiles. */

static struct cell tile_holding(struct cell cell) {
    return (struct cell){(cell.column + 1) / TILE_SIDE, cell.row / TILE_SIDE};
}

static struct island_tile *tile_at(const struct islands *islands, struct cell place) {
    return &islands->tiles[place.row * islands->tile_columns + place.column];
}

static uint64_t free_cells(const struct islands *islands, int32_t word, int32_t row) {
    const struct bitmap *blocked = &islands->obstacles->rows;
    if (row >= blocked->lines)
        return 0;
    int32_t last_bit = blocked->places - word * TILE_SIDE;
    uint64_t inside = last_bit < TILE_SIDE - 1 ? ~(UINT64_MAX << (last_bit + 1)) : UINT64_MAX;
    return ~bitmap_line(blocked, row)[word] & inside;
}

static uint64_t run_starts(uint64_t cells) {
    return cells & ~(cells << 1);
}

/* Returns which of a word's runs holds a bit. */
static uint32_t run_holding(uint64_t cells, int bit) {
    return (uint32_t)__builtin_popcountll(run_starts(cells) << (TILE_SIDE - 1 - bit)) - 1;
}

/* Returns the part of its tile that a free cell is in. */
static uint16_t part_at(const struct islands *islands, struct cell cell) {
    struct cell place = tile_holding(cell);
    const struct island_tile *tile = tile_at(islands, place);
    uint64_t cells = ~bitmap_line(&islands->obstacles->rows, cell.row)[place.column];
    return tile->part_of_run[tile->runs_before[cell.row % TILE_SIDE] +
                             run_holding(cells, (cell.column + 1) % TILE_SIDE)];
}

/* Numbers a tile's runs and unites those that touch. Returns their count. */
static uint32_t unite_runs(struct islands *islands, struct cell place) {
    struct island_tile *tile = tile_at(islands, place);
    uint32_t *parents = islands->scratch->parents;
    uint32_t count = 0;
    uint64_t above = 0;
    for (int32_t line = 0; line < TILE_SIDE; line++) {
        uint64_t cells = free_cells(islands, place.column, place.row * TILE_SIDE + line);
        tile->runs_before[line] = (uint16_t)count;
        for (uint64_t starts = run_starts(cells); starts; starts &= starts - 1, count++)
            parents[count] = count;
        for (uint64_t shared = run_starts(cells & above); shared; shared &= shared - 1)
            unite(parents,
                  tile->runs_before[line - 1] + run_holding(above, __builtin_ctzll(shared)),
                  tile->runs_before[line] + run_holding(cells, __builtin_ctzll(shared)));
        above = cells;
    }
    return count;
}

static void divide_tile(struct islands *islands, struct cell place) {
    struct island_tile *tile = tile_at(islands, place);
    struct tile_scratch *scratch = islands->scratch;
    pool_free(islands->pool, tile->part_of_run);
    pool_free(islands->pool, tile->part_bounds);
    tile->part_of_run = pool_alloc(islands->pool, unite_runs(islands, place), sizeof(uint16_t));
    tile->part_count = 0;
    int32_t left = place.column * TILE_SIDE - 1;
    uint32_t run = 0;
    for (int32_t row = place.row * TILE_SIDE; row < (place.row + 1) * TILE_SIDE; row++) {
        uint64_t cells = free_cells(islands, place.column, row);
        for (uint64_t starts = run_starts(cells), ends = cells & ~(cells >> 1); starts;
             starts &= starts - 1, ends &= ends - 1, run++) {
            struct cell_box box = {{left + __builtin_ctzll(starts), row},
                                   {left + __builtin_ctzll(ends), row}};
            tile->part_count =
                number_item(scratch->parents, run, box, scratch->bounds, tile->part_count);
            tile->part_of_run[run] = (uint16_t)scratch->parents[run];
        }
    }
    tile->part_bounds =
        pool_copy(islands->pool, scratch->bounds, tile->part_count * sizeof(struct cell_box));
}

/* Lists the parts that touch across a tile's far edge. `step` leads over that edge. */
static void find_seams(struct islands *islands, struct cell place, struct cell step,
                       struct tile_seams *seams) {
    const struct obstacles *obstacles = islands->obstacles;
    struct cell last = {(place.column + 1) * TILE_SIDE - 2, (place.row + 1) * TILE_SIDE - 1};
    bool was_open = false;
    seams->count = 0;
    for (int32_t back = 0; back < TILE_SIDE; back++) {
        struct cell own = {last.column - back * step.row, last.row - back * step.column};
        struct cell other = {own.column + step.column, own.row + step.row};
        bool is_open = other.column < obstacles->rows.places && other.row < obstacles->rows.lines &&
                       !obstacles_at(obstacles, own.column, own.row) &&
                       !obstacles_at(obstacles, other.column, other.row);
        if (is_open && !was_open)
            VEC_PUSH(islands->pool, seams,
                     (struct tile_seam){part_at(islands, own), part_at(islands, other)});
        was_open = is_open;
    }
}

static void unite_seams(struct islands *islands, struct cell place, struct cell step) {
    struct cell next = {place.column + step.column, place.row + step.row};
    if (next.column == islands->tile_columns || next.row == islands->tile_rows)
        return;
    struct island_tile *own = tile_at(islands, place);
    const struct island_tile *other = tile_at(islands, next);
    struct tile_seams *seams = step.column ? &own->across : &own->down;
    if (own->is_edited || other->is_edited)
        find_seams(islands, place, step, seams);
    for (size_t i = 0; i < seams->count; i++)
        unite(islands->of_part.items, own->first_part + seams->items[i].own,
              other->first_part + seams->items[i].other);
}

static void list_parts(struct islands *islands) {
    islands->of_part.count = 0;
    for (struct cell place = {0, 0}; place.row < islands->tile_rows; place.row++) {
        for (place.column = 0; place.column < islands->tile_columns; place.column++) {
            struct island_tile *tile = tile_at(islands, place);
            if (tile->is_edited)
                divide_tile(islands, place);
            tile->first_part = (uint32_t)islands->of_part.count;
            for (uint32_t part = 0; part < tile->part_count; part++)
                VEC_PUSH(islands->pool, &islands->of_part, tile->first_part + part);
        }
    }
}

static void number_parts(struct islands *islands, const struct island_tile *tile) {
    while (islands->bounds.capacity < islands->bounds.count + tile->part_count)
        islands->bounds.items = pool_grow(islands->pool, islands->bounds.items,
                                          &islands->bounds.capacity, sizeof(struct cell_box));
    for (uint32_t part = 0; part < tile->part_count; part++)
        islands->bounds.count =
            number_item(islands->of_part.items, tile->first_part + part, tile->part_bounds[part],
                        islands->bounds.items, (uint32_t)islands->bounds.count);
}

void islands_join(struct islands *islands) {
    list_parts(islands);
    for (struct cell place = {0, 0}; place.row < islands->tile_rows; place.row++) {
        for (place.column = 0; place.column < islands->tile_columns; place.column++) {
            unite_seams(islands, place, (struct cell){1, 0});
            unite_seams(islands, place, (struct cell){0, 1});
            tile_at(islands, place)->is_edited = false;
        }
    }
    islands->bounds.count = 0;
    for (int32_t i = 0; i < islands->tile_columns * islands->tile_rows; i++)
        number_parts(islands, &islands->tiles[i]);
}

void islands_edit(struct islands *islands, struct cell_box changed) {
    struct cell low = tile_holding(changed.low);
    struct cell high = tile_holding(changed.high);
    for (struct cell place = low; place.row <= high.row; place.row++)
        for (place.column = low.column; place.column <= high.column; place.column++)
            tile_at(islands, place)->is_edited = true;
}

void islands_find(struct pool *pool, const struct obstacles *obstacles, struct islands *islands) {
    struct cell_box all = obstacles_box(obstacles);
    struct cell last = tile_holding(all.high);
    *islands = (struct islands){.pool = pool,
                                .obstacles = obstacles,
                                .tile_columns = last.column + 1,
                                .tile_rows = last.row + 1};
    islands->tiles = pool_alloc(pool, (size_t)islands->tile_columns * (size_t)islands->tile_rows,
                                sizeof *islands->tiles);
    islands->scratch = POOL_NEW(pool, struct tile_scratch);
    islands_edit(islands, all);
    islands_join(islands);
}

uint32_t islands_at(const struct islands *islands, struct cell cell) {
    return islands->of_part
        .items[tile_at(islands, tile_holding(cell))->first_part + part_at(islands, cell)];
}

struct cell_box islands_bounds(const struct islands *islands, uint32_t island) {
    return islands->bounds.items[island];
}

bool islands_scan_next(struct run_scan *scan) {
    const struct bitmap *blocked = &scan->islands->obstacles->rows;
    struct cell_box box = scan->box;
    struct cell at = {scan->first.column + scan->length, scan->first.row};
    for (; at.row <= box.high.row; at = (struct cell){box.low.column, at.row + 1}) {
        while ((at.column = bitmap_next_clear(blocked, at.row, at.column, box.high.column)) <=
               box.high.column) {
            int32_t end = bitmap_next(blocked, at.row, at.column);
            if (islands_at(scan->islands, at) == scan->island) {
                scan->first = at;
                scan->length = (int32_t)fixed_min(end, box.high.column + 1) - at.column;
                return true;
            }
            at.column = end;
        }
    }
    return false;
}
