/* Finds islands by union-find over runs. */
#include "nav/grid/islands.h"

/* Until the islands are numbered, a run's `island` is its union-find parent: an earlier run, or
 * itself. */
static uint32_t root_of(struct cell_run *runs, uint32_t run) {
    while (runs[run].island != run)
        run = runs[run].island = runs[runs[run].island].island;
    return run;
}

static void join_rows(struct cell_run *runs, uint32_t above, uint32_t below, uint32_t end) {
    for (uint32_t above_end = below; above < above_end && below < end;) {
        if (runs[above].first <= runs[below].last && runs[below].first <= runs[above].last) {
            uint32_t a = root_of(runs, above);
            uint32_t b = root_of(runs, below);
            runs[a > b ? a : b].island = a > b ? b : a;
        }
        if (runs[above].last < runs[below].last)
            above++;
        else
            below++;
    }
}

static void number_run(struct pool *pool, struct islands *islands, uint32_t index, int32_t row) {
    struct cell_run *run = &islands->runs.items[index];
    if (run->island == index) {
        run->island = (uint32_t)islands->bounds.count;
        VEC_PUSH(pool, &islands->bounds, (struct cell_box){{run->first, row}, {run->last, row}});
        return;
    }
    run->island = islands->runs.items[run->island].island;
    struct cell_box *box = &islands->bounds.items[run->island];
    box->low.column = (int32_t)fixed_min(box->low.column, run->first);
    box->high = (struct cell){(int32_t)fixed_max(box->high.column, run->last), row};
}

void islands_find(struct pool *pool, const struct obstacles *obstacles, struct islands *islands) {
    const struct bitmap *blocked = &obstacles->rows;
    uint32_t *before = pool_alloc(pool, (size_t)blocked->lines + 1, sizeof *before);
    islands->runs_before = before;
    for (int32_t row = 0; row < blocked->lines; row++) {
        for (int32_t column = 0, end = 0; column < blocked->places; column = end + 1) {
            end = bitmap_next(blocked, row, column);
            struct cell_run run = {(uint16_t)column, (uint16_t)(end - 1),
                                   (uint32_t)islands->runs.count};
            if (end > column)
                VEC_PUSH(pool, &islands->runs, run);
        }
        before[row + 1] = (uint32_t)islands->runs.count;
        if (row && islands->runs.items)
            join_rows(islands->runs.items, before[row - 1], before[row], before[row + 1]);
    }
    for (int32_t row = 0; row < blocked->lines && islands->runs.items; row++)
        for (uint32_t run = before[row]; run < before[row + 1]; run++)
            number_run(pool, islands, run, row);
}

uint32_t islands_run_from(const struct islands *islands, struct cell cell) {
    uint32_t first = islands->runs_before[cell.row];
    for (uint32_t count = islands->runs_before[cell.row + 1] - first; count;) {
        uint32_t half = count / 2;
        bool before = islands->runs.items[first + half].last < cell.column;
        first += before ? half + 1 : 0;
        count = before ? count - half - 1 : half;
    }
    return first;
}

struct cell_box islands_bounds(const struct islands *islands, uint32_t island) {
    return islands->bounds.items[island];
}

bool islands_scan_next(struct run_scan *scan) {
    const struct islands *islands = scan->islands;
    struct cell at = {scan->first.column + scan->length, scan->first.row};
    for (; at.row <= scan->box.high.row; at = (struct cell){scan->box.low.column, at.row + 1}) {
        for (uint32_t i = islands_run_from(islands, at); i < islands->runs_before[at.row + 1];
             i++) {
            struct cell_run run = islands->runs.items[i];
            scan->first = (struct cell){(int32_t)fixed_max(at.column, run.first), at.row};
            scan->length =
                (int32_t)fixed_min(run.last, scan->box.high.column) - scan->first.column + 1;
            if (scan->length <= 0)
                break;
            if (run.island == scan->island)
                return true;
        }
    }
    return false;
}
