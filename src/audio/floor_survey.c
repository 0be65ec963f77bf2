/* Surveying floors by flood fill. Two squares are connected if a level ray at each one's ear height
 * reaches the other. */
#include "audio/reverb.h"

#include "acoustics/hearing.h"
#include "world/grid.h"
#include "world/mesh.h"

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

static bool meets(const struct sound_rays *rays, struct point from, int64_t rise_mm, int32_t *y) {
    int64_t distance_mm = REACH_MM;
    bool met = sound_rays_first_hit_level(rays, from, point_make(from.x, from.y + rise_mm, from.z),
                                          &distance_mm);
    *y = (int32_t)(from.y + (!met ? rise_mm : rise_mm < 0 ? -distance_mm : distance_mm));
    return met;
}

/* Lowers a square's ceiling to the first screen above its ear. It looks from there, and not from
 * where the square was entered, so that the square is the same whichever way it is reached. */
static void look_for_screen(const struct sound_rays *rays, struct square *square) {
    struct point ear = floor_survey_ear(square);
    int64_t distance_mm = 0;
    if (ear.y < square->ceiling_mm &&
        screens_first_hit(&rays->screens, ear, (struct point){ear.x, square->ceiling_mm, ear.z},
                          &distance_mm)) {
        square->ceiling_mm = ear.y + (int32_t)distance_mm;
        square->roofed = true;
    }
}

/* Finds the square whose air contains height `y`. Returns false if there is no floor, or the
 * ceiling is below ear height. */
static bool probe(const struct sound_rays *rays, int32_t column, int32_t row, int32_t y,
                  struct square *square) {
    const struct world *world = rays->screens.world;
    const struct grid *grid = world_grid(world);
    struct point at = lattice_point(column, row, y);
    *square = (struct square){column, row, .beside = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}};
    if (!level_mesh(world_level(world))) {
        if (world_in_wall(world, at))
            return false;
        square->ceiling_mm = grid ? grid->height_mm : REACH_MM;
        square->roofed = grid;
    } else if (meets(rays, at, -REACH_MM, &square->floor_mm)) {
        square->roofed =
            meets(rays, at, (int64_t)square->floor_mm + REACH_MM - y + 1, &square->ceiling_mm);
    } else {
        return false;
    }
    int32_t level_ceiling_mm = square->ceiling_mm;
    look_for_screen(rays, square);
    return floor_survey_ear(square).y < square->ceiling_mm &&
           (square->ceiling_mm == level_ceiling_mm || y < square->ceiling_mm);
}

bool floor_survey_square_near(const struct sound_rays *rays, struct point at,
                              struct square *square) {
    const struct sound_rays seen = {.screens = screens_between(rays->screens.world, at, at)};
    at = seen.screens.ends[0];
    uint64_t nearest = UINT64_MAX;
    for (int32_t steps = 1; steps <= NEAR_STEPS && nearest == UINT64_MAX; steps++) {
        for (int32_t i = 0; i < 4 * steps * steps; i++) {
            int32_t column = line_before(at.x) + 1 - steps + i % (2 * steps);
            int32_t row = line_before(at.z) + 1 - steps + i / (2 * steps);
            struct point there = lattice_point(column, row, at.y);
            struct point above = point_make(there.x, (int64_t)there.y + 1, there.z);
            struct square found;
            if (point_distance_squared(at, there) < nearest && sound_rays_clear(&seen, at, there) &&
                sound_rays_clear(rays, there, above) && probe(rays, column, row, at.y, &found)) {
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
    if (!sound_rays_clear(floors->rays, ear, lattice_point(column, row, ear.y)))
        return SURVEY_WALL;
    if (!column_at(floors, column, row))
        return SURVEY_EDGE;
    int32_t index = find_at(floors, column, row, ear.y);
    struct square to;
    if (index >= 0)
        to = floors->squares.items[index];
    else if (!probe(floors->rays, column, row, ear.y, &to))
        return SURVEY_EDGE;
    struct point other = floor_survey_ear(&to);
    if (other.y < floors->bounds.low.y || other.y >= floors->bounds.high.y ||
        other.y <= from.floor_mm || other.y >= from.ceiling_mm)
        return SURVEY_EDGE;
    if (other.y != ear.y &&
        !sound_rays_clear(floors->rays, other, lattice_point(from.column, from.row, other.y)))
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
