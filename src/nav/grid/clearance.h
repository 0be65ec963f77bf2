/* Where a walker that is wider than a cell fits, as a second grid that the cell planner can search.
 *
 * That grid's cells are "sites": points half a cell apart, so that the middle of every gap is one.
 * Site (i, j) is at x = i * cell / 2 and z = j * cell / 2, and lengths here are in half cells. The
 * walker's radius is then R, the same number as its width in cells.
 *
 * A site is blocked if it is nearer to a wall than R - sqrt(1/2), or is midway between two points
 * of walls that are less than 2R apart. The first rule frees the site nearest to any place where
 * the walker fits. The second closes the narrow gaps that the first leaves ajar, and no others,
 * since the walker's centre never comes within 1 of such a site. So sites are connected exactly
 * where the walker can pass, through gaps of any direction. */
#pragma once

#include "world/grid/obstacles.h"

/* A site's size in the units of its own grid's points, which are not millimetres. */
enum { SITE_SIZE = 64 };

/* The points that are nearer to a centre than some distance. */
struct site_disc {
    int32_t reach;        /* the greatest offset along an axis */
    int32_t *half_widths; /* by offset in rows, up to `reach` */
};

struct clearance {
    const struct obstacles *walls;
    struct site_disc body; /* of radius R */
    struct site_disc core; /* of radius R - sqrt(1/2) */
};

/* Returns R squared: the square of the narrowest gap between two cells, in cells, that is at least
 * two radii. Radii with the same result pass the same gaps. */
int64_t clearance_width_squared(int64_t radius_mm, int64_t cell_mm);

/* `width_squared` must be above 1. */
struct clearance clearance_make(struct pool *pool, const struct obstacles *walls,
                                int64_t width_squared);
/* Returns a box, perhaps beyond the grid, around the sites that depend on a box of cells. */
struct cell_box clearance_sites_near(const struct clearance *clearance, struct cell_box cells);
/* Works out a row of sites from column `first` to `last`. `line` is laid out like a bitmap's line
 * and has those bits set; the bits of the free sites are cleared. */
void clearance_find_row(const struct clearance *clearance, int32_t row, int32_t first, int32_t last,
                        uint64_t *line);
