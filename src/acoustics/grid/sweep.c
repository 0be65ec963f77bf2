/* Casts a cone outwards one row at a time. It splits into one beam for each run of free cells that
 * it meets. Slopes are exact fractions. */
#include "acoustics/grid/corners.h"

struct beam {
    struct slope low, high;
    int32_t row; /* the next row to cross */
};

struct sweep_view {
    struct sweep *sweep;
    struct point origin;
    int32_t side;
    int64_t size;
    int32_t first_column, last_column; /* within reach */
};

/* The distances from the origin to a row's two edges. `near` is 0 for the origin's own row. */
struct depths {
    int64_t near, far;
};

/* Returns the column that a slope reaches at a depth, after moving it `margin` mm along X. */
static int32_t column_at(const struct sweep_view *view, struct slope slope, int64_t depth,
                         int64_t margin) {
    int64_t x = view->origin.x + (depth ? slope.x * depth / slope.away : 0) + margin;
    return (int32_t)fixed_clamp(x / view->size, view->first_column, view->last_column);
}

static void meet_marks(const struct sweep_view *view, int32_t row, int32_t first, int32_t last) {
    const struct sweep *sweep = view->sweep;
    while (first <= last && bitmap_any(sweep->marks, row, first, last)) {
        first = bitmap_next(sweep->marks, row, first);
        sweep->meet(sweep->context, (struct cell){first++, row});
    }
}

static void cross_run(const struct sweep_view *view, struct beam beam, struct depths depths,
                      int32_t first, int32_t last) {
    if (depths.near) {
        int64_t low_depth = beam.low.x < 0 ? depths.far : depths.near;
        int64_t high_depth = beam.high.x > 0 ? depths.far : depths.near;
        meet_marks(view, beam.row,
                   (int32_t)fixed_max(first, column_at(view, beam.low, low_depth, -1)),
                   (int32_t)fixed_min(last, column_at(view, beam.high, high_depth, 1)));
    } else {
        meet_marks(view, beam.row, (int32_t)fixed_max(first, view->first_column),
                   (int32_t)fixed_min(last, view->last_column));
    }
    int64_t low_x = first * view->size - view->origin.x;
    int64_t high_x = (last + 1) * view->size - view->origin.x;
    struct slope low = {low_x, low_x > 0 ? depths.near : depths.far};
    struct slope high = {high_x, high_x < 0 ? depths.near : depths.far};
    beam.low = slope_is_below(beam.low, low) ? low : beam.low;
    beam.high = slope_is_below(high, beam.high) ? high : beam.high;
    beam.row += view->side;
    if (beam.low.away && beam.high.away && !slope_is_below(beam.high, beam.low))
        VEC_PUSH(view->sweep->pool, &view->sweep->beams, beam);
}

static void cross_row(const struct sweep_view *view, struct beam beam, struct depths depths) {
    const struct bitmap *blocked = &view->sweep->obstacles->rows;
    int32_t end = column_at(view, beam.high, depths.near, 1);
    for (int32_t column = column_at(view, beam.low, depths.near, -1); column <= end; column++) {
        if (bitmap_get(blocked, beam.row, column))
            continue;
        int32_t first = bitmap_previous(blocked, beam.row, column) + 1;
        column = bitmap_next(blocked, beam.row, column);
        cross_run(view, beam, depths, first, column - 1);
    }
}

void sweep_cast(struct sweep *sweep, struct point origin, struct sweep_cone_ cone,
                int64_t reach_mm) {
    int64_t size = sweep->obstacles->cell_mm;
    int64_t last_column = sweep->obstacles->rows.places - 1;
    struct sweep_view view = {sweep,
                              origin,
                              cone.side,
                              size,
                              (int32_t)fixed_max((origin.x - reach_mm - 1) / size, 0),
                              (int32_t)fixed_min((origin.x + reach_mm) / size, last_column)};
    int32_t row = (int32_t)fixed_div_floor(origin.z - (cone.side < 0), size);
    sweep->beams.count = 0;
    VEC_PUSH(sweep->pool, &sweep->beams, (struct beam){cone.low, cone.high, row});
    while (sweep->beams.count) {
        struct beam beam = sweep->beams.items[--sweep->beams.count];
        int64_t far = fixed_abs((beam.row + (cone.side > 0)) * size - origin.z);
        struct depths depths = {fixed_max(far - size, 0), far};
        if (depths.near <= reach_mm)
            cross_row(&view, beam, depths);
    }
}
