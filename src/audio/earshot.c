/* Grids of sounds, kept in one hash map. */
#include "audio/earshot.h"

enum { FINEST_CELL_MM = 8192, PLACE_BITS = 24 };

static int64_t cell_mm(size_t grid) {
    return (int64_t)FINEST_CELL_MM << grid;
}

static size_t grid_for(int64_t range_mm) {
    size_t grid = 0;
    while (grid + 1 < EARSHOT_GRIDS && cell_mm(grid) / 2 < range_mm)
        grid++;
    return grid;
}

static uint64_t key_at(size_t grid, int64_t x, int64_t z) {
    uint64_t mask = (UINT64_C(1) << PLACE_BITS) - 1;
    uint64_t column = (uint64_t)fixed_div_floor(x, cell_mm(grid)) & mask;
    uint64_t row = (uint64_t)fixed_div_floor(z, cell_mm(grid)) & mask;
    return ((uint64_t)grid << PLACE_BITS | column) << PLACE_BITS | row;
}

void earshot_remove(struct earshot *earshot, struct earshot_entry *entry) {
    if (!entry->cell)
        return;
    size_t grid = grid_for(entry->range_mm);
    list_remove(entry->cell, &entry->in_cell);
    earshot->counts[grid]--;
    if (!entry->cell->first) {
        map_put(earshot->pool, &earshot->cells, key_at(grid, entry->at.x, entry->at.z), NULL);
        pool_free(earshot->pool, entry->cell);
    }
    entry->cell = NULL;
}

void earshot_put(struct earshot *earshot, struct earshot_entry *entry, struct point at,
                 int64_t range_mm) {
    earshot_remove(earshot, entry);
    size_t grid = grid_for(range_mm);
    uint64_t key = key_at(grid, at.x, at.z);
    *entry = (struct earshot_entry){at, range_mm, map_get(&earshot->cells, key), {0}};
    if (!entry->cell) {
        entry->cell = POOL_NEW(earshot->pool, struct list);
        map_put(earshot->pool, &earshot->cells, key, entry->cell);
    }
    list_append(entry->cell, &entry->in_cell);
    earshot->counts[grid]++;
}

void earshot_visit(const struct earshot *earshot, struct point ear,
                   void (*visit)(void *context, struct earshot_entry *entry), void *context) {
    for (size_t grid = 0; grid < EARSHOT_GRIDS; grid++) {
        int64_t half = cell_mm(grid) / 2;
        for (int corner = 0; corner < 4 && earshot->counts[grid]; corner++) {
            const struct list *cell =
                map_get(&earshot->cells, key_at(grid, ear.x + (corner & 1 ? half : -half),
                                                ear.z + (corner & 2 ? half : -half)));
            if (!cell)
                continue;
            LIST_EACH (entry, cell, struct earshot_entry, in_cell) {
                uint64_t reach = (uint64_t)entry->range_mm + 1; /* lengths are rounded */
                if (point_distance_squared(entry->at, ear) <= reach * reach)
                    visit(context, entry);
            }
        }
    }
}
