/* Two squares are joined if each one's ear height is clear all the way to the other. */
#include "audio/floor_plan.h"

#include "acoustics/hearing.h"
#include "world/grid/grid.h"
#include "world/rays.h"

enum {
    OFFSET_MM = 237, /* no round number, so that the lattice does not lie in the faces of walls */
    REACH_MM = 50000,
    NEAR_STEPS = 3,
    UNKNOWN = -3,
};

static const struct {
    int32_t columns, rows;
} sides[PLAN_SIDES] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};

static struct point lattice_point(int32_t column, int32_t row, int64_t y) {
    return point_make((int64_t)column * PLAN_STEP_MM + OFFSET_MM, y,
                      (int64_t)row * PLAN_STEP_MM + OFFSET_MM);
}

/* The last line of the lattice that is not beyond it. */
static int32_t line_before(int64_t at_mm) {
    return (int32_t)fixed_div_floor(at_mm - OFFSET_MM, PLAN_STEP_MM);
}

struct point floor_plan_ear(const struct square *square) {
    return lattice_point(square->column, square->row,
                         (int64_t)square->floor_mm + HEARING_EAR_HEIGHT_MM);
}

static bool is_clear(const struct world *world, struct point a, struct point b) {
    return rays_clear(world, a, b, RAY_WALLS_AND_CLOSED_DOORS);
}

static bool meets(const struct world *world, struct point from, int64_t rise_mm, int32_t *y) {
    int64_t distance_mm = REACH_MM;
    bool met = rays_first_hit(world, from, point_make(from.x, from.y + rise_mm, from.z),
                              RAY_WALLS_AND_CLOSED_DOORS, &distance_mm);
    *y = (int32_t)(from.y + (!met ? rise_mm : rise_mm < 0 ? -distance_mm : distance_mm));
    return met;
}

/* The square that has that height in its air. False if it has no floor, or no room for ears. */
static bool probe(const struct world *world, int32_t column, int32_t row, int32_t y,
                  struct square *square) {
    const struct grid *grid = world_grid(world);
    struct point at = lattice_point(column, row, y);
    *square = (struct square){column, row, .beside = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}};
    if (grid) {
        if (world_in_wall(world, at))
            return false;
        square->ceiling_mm = grid->height_mm;
        square->roofed = true;
    } else if (meets(world, at, -REACH_MM, &square->floor_mm)) {
        square->roofed =
            meets(world, at, (int64_t)square->floor_mm + REACH_MM - y + 1, &square->ceiling_mm);
    } else {
        return false;
    }
    return floor_plan_ear(square).y < square->ceiling_mm;
}

bool floor_plan_square_near(const struct world *world, const struct world *seen_in, struct point at,
                            struct square *square) {
    uint64_t nearest = UINT64_MAX;
    for (int32_t steps = 1; steps <= NEAR_STEPS && nearest == UINT64_MAX; steps++) {
        for (int32_t i = 0; i < 4 * steps * steps; i++) {
            int32_t column = line_before(at.x) + 1 - steps + i % (2 * steps);
            int32_t row = line_before(at.z) + 1 - steps + i / (2 * steps);
            struct point there = lattice_point(column, row, at.y);
            struct point above = point_make(there.x, (int64_t)there.y + 1, there.z);
            struct square found;
            if (point_distance_squared(at, there) < nearest && is_clear(seen_in, at, there) &&
                is_clear(world, there, above) && probe(world, column, row, at.y, &found)) {
                nearest = point_distance_squared(at, there);
                *square = found;
            }
        }
    }
    return nearest != UINT64_MAX;
}

static int32_t lines_between(int32_t low_mm, int32_t high_mm) {
    return line_before(high_mm) - line_before(low_mm) + 1;
}

/* NULL out of bounds. */
static int32_t *column_at(const struct floor_plan *plan, int32_t column, int32_t row) {
    struct plan_bounds bounds = plan->bounds;
    struct point at = lattice_point(column, row, 0);
    if (at.x < bounds.low.x || at.x >= bounds.high.x || at.z < bounds.low.z ||
        at.z >= bounds.high.z)
        return NULL;
    return &plan->columns[(row - line_before(bounds.low.z)) *
                              lines_between(bounds.low.x, bounds.high.x) +
                          column - line_before(bounds.low.x)];
}

static int32_t find_at(const struct floor_plan *plan, int32_t column, int32_t row, int32_t y) {
    const int32_t *first = column_at(plan, column, row);
    int32_t index = first ? *first - 1 : -1;
    while (index >= 0 &&
           (y <= plan->squares.items[index].floor_mm || y >= plan->squares.items[index].ceiling_mm))
        index = plan->squares.items[index].next_in_column;
    return index;
}

int32_t floor_plan_find(const struct floor_plan *plan, const struct square *square) {
    return find_at(plan, square->column, square->row, floor_plan_ear(square).y);
}

static int32_t add(struct floor_plan *plan, struct square square) {
    int32_t *first = column_at(plan, square.column, square.row);
    ENSURE(first);
    square.next_in_column = *first - 1;
    VEC_PUSH(plan->pool, &plan->squares, square);
    *first = (int32_t)plan->squares.count;
    return *first - 1;
}

static int32_t look_beside(struct floor_plan *plan, struct square from, size_t side) {
    int32_t column = from.column + sides[side].columns;
    int32_t row = from.row + sides[side].rows;
    struct point ear = floor_plan_ear(&from);
    if (!is_clear(plan->world, ear, lattice_point(column, row, ear.y)))
        return PLAN_WALL;
    if (!column_at(plan, column, row))
        return PLAN_EDGE;
    int32_t index = find_at(plan, column, row, ear.y);
    struct square to;
    if (index >= 0)
        to = plan->squares.items[index];
    else if (!probe(plan->world, column, row, ear.y, &to))
        return PLAN_EDGE;
    struct point other = floor_plan_ear(&to);
    if (other.y < plan->bounds.low.y || other.y >= plan->bounds.high.y ||
        other.y <= from.floor_mm || other.y >= from.ceiling_mm)
        return PLAN_EDGE;
    if (other.y != ear.y &&
        !is_clear(plan->world, other, lattice_point(from.column, from.row, other.y)))
        return PLAN_WALL;
    return index >= 0 ? index : add(plan, to);
}

void floor_plan_survey(struct floor_plan *plan, struct square first, struct plan_bounds bounds) {
    plan->bounds = bounds;
    plan->columns = pool_alloc(plan->pool,
                               (size_t)lines_between(bounds.low.x, bounds.high.x) *
                                   (size_t)lines_between(bounds.low.z, bounds.high.z),
                               sizeof *plan->columns);
    add(plan, first);
    for (size_t i = 0; i < plan->squares.count; i++) {
        for (size_t side = 0; side < PLAN_SIDES; side++) {
            if (plan->squares.items[i].beside[side] != UNKNOWN)
                continue;
            int32_t found = look_beside(plan, plan->squares.items[i], side);
            plan->squares.items[i].beside[side] = found;
            if (found >= 0)
                plan->squares.items[found].beside[(side + 2) % PLAN_SIDES] = (int32_t)i;
        }
    }
}
