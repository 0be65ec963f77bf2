/* Finds the sites where a wide walker fits, a run at a time. */
#include "nav/grid/clearance.h"

static int64_t root_down(int64_t value) {
    int64_t root = fixed_sqrt((uint64_t)value);
    return root - (root * root > value);
}

int64_t clearance_width_squared(int64_t radius_mm, int64_t cell_mm) {
    int64_t least = fixed_max(fixed_div_ceil(4 * radius_mm * radius_mm, cell_mm * cell_mm), 1);
    int64_t best = INT64_MAX;
    for (int64_t rows = 0; 2 * (rows - 1) * (rows - 1) < least || !rows; rows++) {
        int64_t rest = least - rows * rows;
        int64_t columns = rest > 0 ? root_down(rest - 1) + 1 : 0;
        best = fixed_min(best, columns * columns + rows * rows);
    }
    return best;
}

static struct site_disc disc_within(struct pool *pool, int64_t radius_squared) {
    struct site_disc disc = {.reach = (int32_t)root_down(radius_squared - 1)};
    disc.half_widths = pool_alloc(pool, (size_t)disc.reach + 1, sizeof(int32_t));
    for (int64_t rows = 0; rows <= disc.reach; rows++)
        disc.half_widths[rows] = (int32_t)root_down(radius_squared - 1 - rows * rows);
    return disc;
}

struct clearance clearance_make(struct pool *pool, const struct obstacles *walls,
                                int64_t width_squared) {
    struct clearance clearance = {.walls = walls};
    clearance.body = disc_within(pool, width_squared);
    /* (R - sqrt(1/2))^2 = R^2 - (sqrt(8 R^2) - 1) / 2, rounded up. */
    clearance.core = disc_within(pool, width_squared - (root_down(8 * width_squared) - 1) / 2);
    return clearance;
}

struct cell_box clearance_sites_near(const struct clearance *clearance, struct cell_box cells) {
    int32_t reach = clearance->body.reach;
    return (struct cell_box){{2 * cells.low.column - reach, 2 * cells.low.row - reach},
                             {2 * cells.high.column + 2 + reach, 2 * cells.high.row + 2 + reach}};
}

/* Returns the cell that a site's column or row is in, or on the low edge of. */
static int32_t cell_holding(int32_t site) {
    return site < 0 ? -1 : site / 2;
}

/* The sites of a row from `first` up to, but not including, `end`. */
struct site_run {
    int32_t first, end;
};

/* Returns the first run of sites within `range` at which the disc touches no wall. If there is
 * none, the result's `first` is at or beyond the range's end. */
static struct site_run next_room(const struct bitmap *walls, const struct site_disc *disc,
                                 int32_t row, struct site_run range) {
    int32_t top = cell_holding(row - disc->reach - 1);
    int32_t bottom = cell_holding(row + disc->reach);
    if (top < 0 || bottom >= walls->lines)
        return (struct site_run){range.end, range.end};
    /* Goes round the rows of cells, from the middle one, until none moves the start on. */
    struct site_run run = range;
    for (int32_t line = row / 2, agreed = 0; agreed <= bottom - top && run.first < range.end;) {
        int32_t reach = disc->half_widths[fixed_max(fixed_abs(2 * line + 1 - row) - 1, 0)];
        int32_t wall = bitmap_next(walls, line, cell_holding(run.first - reach - 1));
        if (2 * wall - reach <= run.first) {
            int32_t beyond = bitmap_next_clear(walls, line, wall + 1, (range.end - 1) / 2);
            run = (struct site_run){2 * beyond + reach + 1, range.end};
            agreed = 0;
        } else {
            run.end = (int32_t)fixed_min(run.end, 2 * wall - reach);
            line = line == bottom ? top : line + 1;
            agreed++;
        }
    }
    return run;
}

static bool touches_wall(const struct obstacles *walls, int32_t column, int32_t row) {
    int32_t left = cell_holding(column - 1);
    int32_t right = cell_holding(column);
    return bitmap_any(&walls->rows, cell_holding(row - 1), left, right) ||
           bitmap_any(&walls->rows, cell_holding(row), left, right);
}

/* The site has no wall in its core, so only the ring between core and body is looked at. */
static bool is_in_narrow_gap(const struct clearance *clearance, struct cell site) {
    const struct obstacles *walls = clearance->walls;
    for (int32_t down = -clearance->body.reach; down <= clearance->body.reach; down++) {
        int64_t rows = fixed_abs(down);
        int32_t across = rows <= clearance->core.reach ? clearance->core.half_widths[rows] + 1 : 0;
        for (; across <= clearance->body.half_widths[rows]; across++)
            if (touches_wall(walls, site.column + across, site.row + down) &&
                touches_wall(walls, site.column - across, site.row - down))
                return true;
    }
    return false;
}

static void clear_run(uint64_t *line, struct site_run run) {
    for (int32_t word = (run.first + 1) / 64; run.first < run.end && word <= run.end / 64; word++)
        line[word] &= ~bitmap_mask(word, run.first, run.end - 1);
}

void clearance_find_row(const struct clearance *clearance, int32_t row, int32_t first, int32_t last,
                        uint64_t *line) {
    const struct bitmap *walls = &clearance->walls->rows;
    for (struct site_run rest = {first, last + 1}; rest.first < rest.end;) {
        struct site_run loose = next_room(walls, &clearance->core, row, rest);
        while (loose.first < loose.end) {
            struct site_run sure = next_room(walls, &clearance->body, row, loose);
            for (struct cell site = {loose.first, row};
                 site.column < fixed_min(sure.first, loose.end); site.column++)
                if (!is_in_narrow_gap(clearance, site))
                    clear_run(line, (struct site_run){site.column, site.column + 1});
            clear_run(line, sure);
            loose.first = sure.end;
        }
        rest.first = loose.end;
    }
}
