/* Keeps swaths in a hashed grid. */
#include "sim/invariants/swaths.h"

/* Smaller cells hold fewer neighbours, but a walker needs a new swath for each. */
enum { LEAST_CELL_MM = 3000, AXIS_X = 0, AXIS_Z = 2 };

struct swath_cell {
    uint64_t key;
    struct list swaths;
    struct hull hull; /* round all that it has had, so that a search can pass over a tight crowd */
};

static int64_t cell_mm(const struct swaths *grid) {
    return fixed_max(LEAST_CELL_MM, 2 * grid->within_mm);
}

static uint64_t key_of(int64_t column, int64_t row) {
    return (uint64_t)column << 32 | (uint32_t)row;
}

struct swath swath_make(const struct swaths *grid, const struct sim *sim,
                        const struct locus *locus) {
    struct swath swath = {.leg = leg_of(sim, locus)};
    swath.hull = leg_shorten(&swath.leg, sim->now_us, cell_mm(grid));
    return swath;
}

void swaths_add(struct swaths *grid, struct swath *swath) {
    uint64_t key = key_of(fixed_div_floor(swath->hull.low[AXIS_X], cell_mm(grid)),
                          fixed_div_floor(swath->hull.low[AXIS_Z], cell_mm(grid)));
    swath->cell = map_get(&grid->cells, key);
    if (!swath->cell) {
        swath->cell = POOL_NEW(grid->pool, struct swath_cell);
        *swath->cell = (struct swath_cell){.key = key, .hull = swath->hull};
        map_put(grid->pool, &grid->cells, key, swath->cell);
    }
    struct hull *hull = &swath->cell->hull;
    for (size_t axis = 0; axis < COUNT_OF(hull->low); axis++) {
        hull->low[axis] = fixed_min(hull->low[axis], swath->hull.low[axis]);
        hull->high[axis] = fixed_max(hull->high[axis], swath->hull.high[axis]);
    }
    list_append(&swath->cell->swaths, &swath->in_cell);
}

void swaths_remove(struct swaths *grid, struct swath *swath) {
    struct swath_cell *cell = swath->cell;
    if (!cell)
        return;
    list_remove(&cell->swaths, &swath->in_cell);
    swath->cell = NULL;
    if (cell->swaths.first)
        return;
    map_put(grid->pool, &grid->cells, cell->key, NULL);
    pool_free(grid->pool, cell);
}

static bool overlaps(const struct hull *a, const struct hull *b) {
    for (size_t axis = 0; axis < COUNT_OF(a->low); axis++)
        if (a->high[axis] < b->low[axis] || b->high[axis] < a->low[axis])
            return false;
    return true;
}

static void rotate_past(struct list *list, const struct link *last) {
    for (struct link *link = NULL; link != last;) {
        link = list->first;
        list_remove(list, link);
        list_append(list, link);
    }
}

/* Taking turns keeps a crowd from all depending on the same one of them. Those that were passed
 * over go to the back too, or they would gather at the front and slow every search. */
static struct swath *find_in_cell(struct swath_cell *cell, const struct hull *reach,
                                  bool (*visit)(void *context, struct swath *swath),
                                  void *context) {
    if (!overlaps(reach, &cell->hull))
        return NULL;
    LIST_EACH (swath, &cell->swaths, struct swath, in_cell) {
        if (overlaps(reach, &swath->hull) && visit(context, swath)) {
            rotate_past(&cell->swaths, &swath->in_cell);
            return swath;
        }
    }
    return NULL;
}

struct swath *swaths_find(struct swaths *grid, const struct hull *hull,
                          bool (*visit)(void *context, struct swath *swath), void *context) {
    if (!grid->cells.count)
        return NULL;
    struct hull reach = *hull;
    for (size_t axis = 0; axis < COUNT_OF(reach.low); axis++) {
        reach.low[axis] -= grid->within_mm;
        reach.high[axis] += grid->within_mm;
    }
    int64_t size_mm = cell_mm(grid);
    int64_t left = fixed_div_floor(reach.low[AXIS_X], size_mm) - 1;
    int64_t right = fixed_div_floor(reach.high[AXIS_X], size_mm);
    int64_t bottom = fixed_div_floor(reach.high[AXIS_Z], size_mm);
    for (int64_t row = fixed_div_floor(reach.low[AXIS_Z], size_mm) - 1; row <= bottom; row++) {
        for (int64_t column = left; column <= right; column++) {
            struct swath_cell *cell = map_get(&grid->cells, key_of(column, row));
            struct swath *found = cell ? find_in_cell(cell, &reach, visit, context) : NULL;
            if (found)
                return found;
        }
    }
    return NULL;
}

void swaths_release(struct swaths *grid) {
    map_release(grid->pool, &grid->cells);
}
