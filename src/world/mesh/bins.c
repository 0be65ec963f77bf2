/* Builds a uniform grid by counting sort. */
#include "world/mesh/bins.h"

/* Cells are enlarged until, on average, no more than this many list each entry. */
enum { MOST_CELLS_AN_ENTRY = 8, LEAST_SHIFT = 5 };

static bool is_too_fine(const struct bins *bins, const struct bin_entry *entries, size_t count,
                        int64_t density) {
    if ((int64_t)bins->columns * bins->rows > 1 + ((int64_t)count - 1) * 2 * density)
        return true;
    int64_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        struct rectangle cells = bins_cells(bins, entries[i].bounds);
        listed += (int64_t)(cells.x.greatest - cells.x.least + 1) *
                  (cells.z.greatest - cells.z.least + 1);
    }
    return listed > (int64_t)count * MOST_CELLS_AN_ENTRY * density;
}

struct bins bins_make(struct pool *pool, bin_numbers *numbers, struct rectangle bounds,
                      const struct bin_entry *entries, size_t count, int64_t density) {
    struct bins bins = {.origin = {bounds.x.least, bounds.z.least},
                        .shift = LEAST_SHIFT - 1,
                        .first = (uint32_t)numbers->count};
    do {
        bins.shift++;
        bins.columns = (uint16_t)(((bounds.x.greatest - bounds.x.least) >> bins.shift) + 1);
        bins.rows = (uint16_t)(((bounds.z.greatest - bounds.z.least) >> bins.shift) + 1);
    } while (bins.columns * bins.rows > 1 && is_too_fine(&bins, entries, count, density));
    uint32_t cell_count = (uint32_t)bins.columns * bins.rows;
    for (uint32_t i = 0; i <= cell_count; i++)
        VEC_PUSH(pool, numbers, 0);
    for (size_t i = 0; i < count; i++) {
        struct rectangle cells = bins_cells(&bins, entries[i].bounds);
        AREA_EACH (column, row, cells) {
            numbers->items[bins.first + (uint32_t)(row * bins.columns + column)]++;
            VEC_PUSH(pool, numbers, 0);
        }
    }
    /* Point each cell at the end of its list, and then fill the lists backwards. */
    uint32_t *places = numbers->items + bins.first;
    for (uint32_t i = 0, end = bins.first + cell_count + 1; i <= cell_count; i++)
        places[i] = end += places[i];
    for (size_t i = count; i--;) {
        struct rectangle cells = bins_cells(&bins, entries[i].bounds);
        AREA_EACH (column, row, cells)
            numbers->items[--places[row * bins.columns + column]] = entries[i].item;
    }
    return bins;
}
