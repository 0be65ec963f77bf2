/* The heights at which a walker can stand in each cell of a tile.
 *
 * A triangle counts in every cell that it touches, so no wall is too thin and no crack makes a
 * hole. Footings are then lost in two ways. Those next to a drop or to something low are worn away,
 * cell by cell. Those within the radius of a wall are found by measuring to the wall itself, since
 * whole cells would narrow a doorway that is turned to the axes. Winding is never looked at. */
#include "world/footing.h"

#include <string.h>

static void absorb(struct solid *solid, struct solid other) {
    solid->low = (int32_t)fixed_min(solid->low, other.low);
    solid->high = (int32_t)fixed_max(solid->high, other.high);
    solid->floor = (int32_t)fixed_max(solid->floor, other.floor);
}

/* The result does not depend on the order in which solids are added. */
static inline void add_solid(struct tile_workspace *work, int32_t cell, struct solid added) {
    int32_t height = work->floors->mesh->walker.height_mm;
    struct solid *solids = work->solids.items;
    uint32_t above = 0;
    uint32_t next = work->top_solids[cell];
    for (; next && solids[next].low - added.high >= height; next = solids[next].below)
        above = next;
    if (next && added.low - solids[next].high < height) {
        struct solid *solid = &solids[next];
        absorb(solid, added);
        for (; solid->below && solid->low - solids[solid->below].high < height;
             solid->below = solids[solid->below].below)
            absorb(solid, solids[solid->below]);
        return;
    }
    added.below = next;
    *(above ? &solids[above].below : &work->top_solids[cell]) = (uint32_t)work->solids.count;
    VEC_PUSH(work->pool, &work->solids, added);
}

static struct point middle_of(const struct floors *floors, int32_t x, int32_t y, int32_t z) {
    return (struct point){floors_edge(floors, AXIS_X, x) + floors->cell_mm / 2, y,
                          floors_edge(floors, AXIS_Z, z) + floors->cell_mm / 2};
}

/* The cells of an area, along an axis, that are within a distance of a polygon's extent. */
static struct extent cells_near(const struct floors *floors, struct area area,
                                const struct polygon *polygon, enum axis axis,
                                int32_t distance_mm) {
    struct extent extent = polygon_extent(polygon, axis);
    return (struct extent){
        (int32_t)fixed_max(floors_cell(floors, axis, extent.least - distance_mm), area.low[axis]),
        (int32_t)fixed_min(floors_cell(floors, axis, extent.greatest + distance_mm),
                           area.high[axis] - 1)};
}

static bool clip_to_cell(const struct floors *floors, const struct polygon *polygon, enum axis axis,
                         int32_t cell, struct polygon *part) {
    int32_t edge = floors_edge(floors, axis, cell);
    return polygon_clip(polygon, axis, edge, edge + floors->cell_mm - 1, part);
}

/* The heights that a demolition empties above a point. */
static bool hole_at(struct demolition hole, struct point at, struct extent *heights) {
    at.y = hole.at.y;
    uint64_t radius = (uint64_t)fixed_min(hole.radius_mm, INT64_C(4) * POINT_LIMIT_MM);
    uint64_t off = point_distance_squared(at, hole.at);
    if (off >= radius * radius)
        return false;
    int64_t half = fixed_sqrt(radius * radius - off);
    *heights = (struct extent){(int32_t)fixed_max(hole.at.y - half, -POINT_LIMIT_MM),
                               (int32_t)fixed_min(hole.at.y + half, POINT_LIMIT_MM)};
    return true;
}

/* Adds the parts of a wall's heights that are in no hole, from the bottom up. */
static void add_holed_wall(struct tile_workspace *work, int32_t x, int32_t z, struct extent wall) {
    struct point middle = middle_of(work->floors, x, 0, z);
    while (wall.least <= wall.greatest) {
        int32_t top = wall.greatest;
        int32_t resume = wall.least;
        for (size_t i = 0; i < work->holes.count; i++) {
            struct extent hole;
            if (!hole_at(work->holes.items[i], middle, &hole) || hole.greatest < wall.least)
                continue;
            if (hole.least <= wall.least)
                resume = (int32_t)fixed_max(resume, hole.greatest + 1);
            top = (int32_t)fixed_min(top, hole.least - 1);
        }
        if (resume == wall.least)
            add_solid(work, footing_cell(work, x, z),
                      (struct solid){wall.least, top, INT32_MIN, 0});
        wall.least = resume == wall.least ? top + 1 : resume;
    }
}

enum surface { SURFACE_FLOOR, SURFACE_WALL, SURFACE_DOOR };

static void draw_row(struct tile_workspace *work, const struct polygon *polygon,
                     enum surface surface, const struct polygon *row, int32_t z) {
    const struct floors *floors = work->floors;
    struct extent columns = cells_near(floors, work->window, row, AXIS_X, 0);
    struct extent heights = polygon_extent(row, AXIS_Y);
    int32_t cell = footing_cell(work, columns.least, z);
    for (int32_t x = columns.least; x <= columns.greatest; x++, cell++) {
        struct polygon part;
        if (surface == SURFACE_FLOOR) {
            struct point at = middle_of(floors, x, heights.least, z);
            if (heights.least < heights.greatest)
                at.y = (int32_t)fixed_clamp(polygon_height(polygon, at.x, at.z), heights.least,
                                            heights.greatest);
            add_solid(work, cell, (struct solid){at.y, at.y, at.y, 0});
        } else if (clip_to_cell(floors, row, AXIS_X, x, &part)) {
            struct extent wall = polygon_extent(&part, AXIS_Y);
            if (surface == SURFACE_WALL && work->holes.count)
                add_holed_wall(work, x, z, wall);
            else
                add_solid(work, cell, (struct solid){wall.least, wall.greatest, INT32_MIN, 0});
        }
    }
}

static void draw(struct tile_workspace *work, const struct polygon *polygon, enum surface surface) {
    struct extent rows = cells_near(work->floors, work->window, polygon, AXIS_Z, 0);
    for (int32_t z = rows.least; z <= rows.greatest; z++) {
        struct polygon row;
        if (clip_to_cell(work->floors, polygon, AXIS_Z, z, &row))
            draw_row(work, polygon, surface, &row, z);
    }
}

static void list_footings(struct tile_workspace *work, int32_t cell_count) {
    int32_t step = work->floors->mesh->walker.step_mm;
    work->footings.count = 0;
    for (int32_t cell = 0; cell < cell_count; cell++) {
        int32_t ceiling = POINT_LIMIT_MM;
        for (uint32_t i = work->top_solids[cell]; i; i = work->solids.items[i].below) {
            struct solid solid = work->solids.items[i];
            if (solid.floor >= solid.high - step)
                VEC_PUSH(work->pool, &work->footings,
                         (struct footing){solid.floor, ceiling, .lowest = !solid.below});
            ceiling = solid.low;
        }
        work->footings_before[cell + 1] = (uint32_t)work->footings.count;
    }
}

static inline bool continues(const struct tile_workspace *work, const struct footing *from,
                             int32_t cell, uint8_t pass) {
    const struct footing *to = footing_near(work, cell, from->y);
    return to && (!to->lost || to->lost == pass) &&
           fixed_min(from->ceiling, to->ceiling) - fixed_max(from->y, to->y) >=
               work->floors->mesh->walker.height_mm;
}

/* Takes one cell from both sides of every floor, along one axis. */
static void wear(struct tile_workspace *work, int32_t cell_count, int32_t stride, uint8_t pass) {
    for (int32_t cell = stride; cell < cell_count - stride; cell++) {
        for (uint32_t i = work->footings_before[cell]; i < work->footings_before[cell + 1]; i++) {
            struct footing *footing = &work->footings.items[i];
            if (!footing->lost && !(continues(work, footing, cell - stride, pass) &&
                                    continues(work, footing, cell + stride, pass)))
                footing->lost = pass;
        }
    }
}

static bool is_beside_hole(const struct tile_workspace *work, struct point at) {
    for (size_t i = 0; i < work->holes.count; i++) {
        struct demolition hole = work->holes.items[i];
        if (point_distance(hole.at, at) - work->floors->reach_mm < hole.radius_mm)
            return true;
    }
    return false;
}

/* What is left of a wall beside a hole has no simple outline, and is kept off by wear alone. */
static void keep_off_row(struct tile_workspace *work, const struct polygon *row,
                         enum surface surface, int32_t z) {
    const struct floors *floors = work->floors;
    struct walker_size walker = floors->mesh->walker;
    struct extent columns = cells_near(floors, work->core, row, AXIS_X, walker.radius_mm);
    struct extent heights = polygon_extent(row, AXIS_Y);
    struct polygon part = {0};
    int32_t part_y = INT32_MIN;
    for (int32_t x = columns.least; x <= columns.greatest; x++) {
        int32_t cell = footing_cell(work, x, z);
        for (uint32_t i = work->footings_before[cell]; i < work->footings_before[cell + 1]; i++) {
            struct footing *footing = &work->footings.items[i];
            if (footing->lost || footing->y + floors->knee_mm >= heights.greatest ||
                footing->y + walker.height_mm <= heights.least)
                continue;
            if (footing->y != part_y)
                polygon_clip(row, AXIS_Y, footing->y + floors->knee_mm + 1,
                             footing->y + walker.height_mm - 1, &part);
            part_y = footing->y;
            struct point at = middle_of(floors, x, footing->y + walker.height_mm / 2, z);
            footing->lost = polygon_is_near(&part, at, walker.radius_mm) &&
                            (surface == SURFACE_DOOR || !is_beside_hole(work, at));
        }
    }
}

static void keep_off(struct tile_workspace *work, const struct polygon *polygon,
                     enum surface surface) {
    if (surface == SURFACE_FLOOR)
        return;
    int32_t radius = work->floors->mesh->walker.radius_mm;
    struct extent rows = cells_near(work->floors, work->core, polygon, AXIS_Z, radius);
    for (int32_t z = rows.least; z <= rows.greatest; z++) {
        int32_t middle = middle_of(work->floors, 0, 0, z).z;
        struct polygon row;
        if (polygon_clip(polygon, AXIS_Z, middle - radius, middle + radius, &row))
            keep_off_row(work, &row, surface, z);
    }
}

static bool has_tile(const struct tile_workspace *work, struct area tiles) {
    return area_has(tiles, work->core.low[AXIS_X] / TILE_CELLS,
                    work->core.low[AXIS_Z] / TILE_CELLS);
}

static void visit_polygons(struct tile_workspace *work, uint32_t tile,
                           void (*visit)(struct tile_workspace *, const struct polygon *,
                                         enum surface)) {
    const struct floors *floors = work->floors;
    struct polygon polygon;
    for (uint32_t i = floors->triangles_before[tile]; i < floors->triangles_before[tile + 1]; i++) {
        polygon_of_triangle(floors->mesh, floors->triangles[i], &polygon);
        visit(work, &polygon, floors->is_wall[floors->triangles[i]] ? SURFACE_WALL : SURFACE_FLOOR);
    }
    for (size_t i = 0; i < floors->locked.count; i++) {
        if (!has_tile(work, floors_tiles_of_door(floors, &floors->locked.items[i])))
            continue;
        for (size_t face = 0; face < DOOR_FACE_COUNT; face++) {
            polygon_of_door(&floors->locked.items[i], face, &polygon);
            visit(work, &polygon, SURFACE_DOOR);
        }
    }
}

void footings_find(struct tile_workspace *work, const struct floors *floors, uint32_t tile) {
    /* A square of this many cells each way fits in the walker's circle at any rotation. */
    int32_t border =
        (int32_t)fixed_max(1, floors->mesh->walker.radius_mm * 2 / 3 / floors->cell_mm);
    int32_t x = (int32_t)tile % floors->tile_counts[AXIS_X] * TILE_CELLS;
    int32_t z = (int32_t)tile / floors->tile_counts[AXIS_X] * TILE_CELLS;
    int32_t side = TILE_CELLS + 2 * border;
    ENSURE(border <= FOOTING_BORDER_LIMIT);
    work->floors = floors;
    work->core = (struct area){{x, z}, {x + TILE_CELLS, z + TILE_CELLS}};
    work->window = (struct area){{x - border, z - border}, {x - border + side, z - border + side}};
    work->holes.count = 0;
    for (size_t i = 0; i < floors->demolitions.count; i++)
        if (has_tile(work, floors_tiles_of_demolition(floors, floors->demolitions.items[i])))
            VEC_PUSH(work->pool, &work->holes, floors->demolitions.items[i]);
    work->solids.count = 0;
    VEC_PUSH(work->pool, &work->solids, (struct solid){0});
    memset(work->top_solids, 0, sizeof work->top_solids);
    visit_polygons(work, tile, draw);
    list_footings(work, side * side);
    for (int32_t pass = 1; pass <= 2 * border; pass++)
        wear(work, side * side, pass % 2 ? 1 : side, (uint8_t)pass);
    visit_polygons(work, tile, keep_off);
}
