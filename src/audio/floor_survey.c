/* Surveying floors by flood fill. Two squares are connected if a level ray at each one's ear height
 * reaches the other. */
#include "audio/reverb.h"

#include "acoustics/hearing.h"
#include "world/grid.h"

enum {
    OFFSET_MM = 237, /* no round number, so that the lattice does not lie in the faces of walls */
    REACH_MM = 50000,
    NEAR_STEPS = 3,
    UNKNOWN = -3,
};

static const struct {
    int32_t columns, rows;
} sides[SURVEY_SIDES] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};

static struct point lattice_point(int32_t column, int32_t row, int64_t y) {
    return point_make((int64_t)column * SURVEY_STEP_MM + OFFSET_MM, y,
                      (int64_t)row * SURVEY_STEP_MM + OFFSET_MM);
}

/* Returns the last lattice line at or before a coordinate. */
static int32_t line_before(int64_t at_mm) {
    return (int32_t)fixed_div_floor(at_mm - OFFSET_MM, SURVEY_STEP_MM);
}

struct point floor_survey_ear(const struct square *square) {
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

/* Finds the square whose air contains height `y`. Returns false if there is no floor, or the
 * ceiling is below ear height. */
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
    return floor_survey_ear(square).y < square->ceiling_mm;
}

bool floor_survey_square_near(const struct world *world, const struct world *seen_in,
                              struct point at, struct square *square) {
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

/* Returns NULL out of bounds. */
static int32_t *column_at(const struct floor_survey *floors, int32_t column, int32_t row) {
    struct survey_bounds bounds = floors->bounds;
    struct point at = lattice_point(column, row, 0);
    if (at.x < bounds.low.x || at.x >= bounds.high.x || at.z < bounds.low.z ||
        at.z >= bounds.high.z)
        return NULL;
    return &floors->columns[(row - line_before(bounds.low.z)) *
                                lines_between(bounds.low.x, bounds.high.x) +
                            column - line_before(bounds.low.x)];
}

static int32_t find_at(const struct floor_survey *floors, int32_t column, int32_t row, int32_t y) {
    const int32_t *first = column_at(floors, column, row);
    int32_t index = first ? *first - 1 : -1;
    while (index >= 0 && (y <= floors->squares.items[index].floor_mm ||
                          y >= floors->squares.items[index].ceiling_mm))
        index = floors->squares.items[index].next_in_column;
    return index;
}

int32_t floor_survey_find(const struct floor_survey *floors, const struct square *square) {
    return find_at(floors, square->column, square->row, floor_survey_ear(square).y);
}

static int32_t add(struct floor_survey *floors, struct square square) {
    int32_t *first = column_at(floors, square.column, square.row);
    ENSURE(first);
    square.next_in_column = *first - 1;
    VEC_PUSH(floors->pool, &floors->squares, square);
    *first = (int32_t)floors->squares.count;
    return *first - 1;
}

static int32_t look_beside(struct floor_survey *floors, struct square from, size_t side) {
    int32_t column = from.column + sides[side].columns;
    int32_t row = from.row + sides[side].rows;
    struct point ear = floor_survey_ear(&from);
    if (!is_clear(floors->world, ear, lattice_point(column, row, ear.y)))
        return SURVEY_WALL;
    if (!column_at(floors, column, row))
        return SURVEY_EDGE;
    int32_t index = find_at(floors, column, row, ear.y);
    struct square to;
    if (index >= 0)
        to = floors->squares.items[index];
    else if (!probe(floors->world, column, row, ear.y, &to))
        return SURVEY_EDGE;
    struct point other = floor_survey_ear(&to);
    if (other.y < floors->bounds.low.y || other.y >= floors->bounds.high.y ||
        other.y <= from.floor_mm || other.y >= from.ceiling_mm)
        return SURVEY_EDGE;
    if (other.y != ear.y &&
        !is_clear(floors->world, other, lattice_point(from.column, from.row, other.y)))
        return SURVEY_WALL;
    return index >= 0 ? index : add(floors, to);
}

void floor_survey_fill(struct floor_survey *floors, struct square first,
                       struct survey_bounds bounds) {
    floors->bounds = bounds;
    floors->columns = pool_alloc(floors->pool,
                                 (size_t)lines_between(bounds.low.x, bounds.high.x) *
                                     (size_t)lines_between(bounds.low.z, bounds.high.z),
                                 sizeof *floors->columns);
    add(floors, first);
    for (size_t i = 0; i < floors->squares.count; i++) {
        for (size_t side = 0; side < SURVEY_SIDES; side++) {
            if (floors->squares.items[i].beside[side] != UNKNOWN)
                continue;
            int32_t found = look_beside(floors, floors->squares.items[i], side);
            floors->squares.items[i].beside[side] = found;
            if (found >= 0)
                floors->squares.items[found].beside[(side + 2) % SURVEY_SIDES] = (int32_t)i;
        }
    }
}
