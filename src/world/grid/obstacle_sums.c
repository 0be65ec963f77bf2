/* Builds the summed-area table, and finds a point's box in it. */
#include "world/obstacle_sums.h"

/* A point nearer than this to a wall is left to a ray cast, which has its own rules for it. */
enum { MARGIN_MM = 3 };

void obstacle_sums_build(struct pool *pool, const struct level *level, struct obstacle_sums *sums) {
    const struct grid *grid = sums->grid = level_grid(level);
    if (!grid)
        return;
    size_t width = (size_t)grid->columns + 1;
    uint32_t *before = pool_alloc(pool, width * ((size_t)grid->rows + 1), sizeof *before);
    const uint8_t *terrain = grid->terrain;
    for (size_t row = 1; row <= (size_t)grid->rows; row++) {
        uint32_t in_row = 0;
        for (size_t column = 1; column < width; column++, terrain++) {
            in_row += *terrain != TERRAIN_FLOOR && *terrain != TERRAIN_GAP;
            before[row * width + column] = before[(row - 1) * width + column] + in_row;
        }
    }
    sums->before = before;
}

struct corner_box obstacle_sums_box(const struct obstacle_sums *sums, struct point at,
                                    int64_t rise_mm) {
    const struct grid *grid = sums->grid;
    if (!grid || at.x < MARGIN_MM || at.z < MARGIN_MM || at.y < 0 ||
        at.y + rise_mm >= grid->height_mm)
        return (struct corner_box){0};
    struct corner_box box = {.left = (at.x - MARGIN_MM) / grid->cell_mm,
                             .top = (at.z - MARGIN_MM) / grid->cell_mm};
    box.right = box.left + 1 + (at.x + MARGIN_MM >= (int64_t)(box.left + 1) * grid->cell_mm);
    box.bottom = box.top + 1 + (at.z + MARGIN_MM >= (int64_t)(box.top + 1) * grid->cell_mm);
    box.inside = box.right <= grid->columns && box.bottom <= grid->rows;
    return box;
}
