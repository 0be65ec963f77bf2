/* Finds the doors that a straight walk passes through, and the way out of a locked door. */
#include "world/private.h"

#include <string.h>

enum { FEW_CELLS = 16 };

/* One axis of a cell-by-cell traversal of a grid (DDA). */
struct grid_axis {
    int64_t whole;   /* the walk's length along this axis */
    int64_t to_next; /* distance from the start to the next cell boundary */
    int32_t cell, step;
    bool on_edge; /* the walk runs on the boundary between `cell` and the cell before */
};

static struct grid_axis axis_of(int64_t from, int64_t to, int64_t size) {
    bool back = to < from;
    int64_t cell = fixed_div_floor(from - back, size);
    return (struct grid_axis){fixed_abs(to - from), fixed_abs((cell + !back) * size - from),
                              (int32_t)cell, back ? -1 : 1, to == from && from % size == 0};
}

/* Returns the door that a walker on the boundary of two cells is in, or 0 if either cell is plain
 * floor. */
static uint32_t door_between(const struct grid *grid, struct cell a, struct cell b) {
    uint32_t in_a = grid_door_at(grid, a.column, a.row);
    uint32_t in_b = grid_door_at(grid, b.column, b.row);
    if (!in_a == !in_b)
        return in_a;
    struct cell other = in_a ? b : a;
    return obstacles_at(&grid->to_walkers, other.column, other.row) ? in_a | in_b : 0;
}

/* Adds a stretch of the walk to `crossing`. Returns true when the wanted crossing is complete. */
static bool add_stretch(struct door_crossing *crossing, struct door_crossing stretch,
                        int64_t after_mm) {
    if (stretch.door == crossing->door)
        crossing->leave_mm = stretch.leave_mm;
    else if (crossing->door && crossing->leave_mm > after_mm)
        return true;
    else
        *crossing = stretch;
    return false;
}

/* A fast path for a short walk, such as a sidestep. False means "not sure". */
static bool is_clear_of_doors(const struct grid *grid, struct point a, struct point b) {
    int32_t size = (int32_t)grid->cell_mm;
    struct cell low = {((a.x < b.x ? a.x : b.x) - 1) / size, ((a.z < b.z ? a.z : b.z) - 1) / size};
    struct cell high = {(a.x < b.x ? b.x : a.x) / size, (a.z < b.z ? b.z : a.z) / size};
    if ((int64_t)(high.column - low.column + 1) * (high.row - low.row + 1) > FEW_CELLS)
        return false;
    for (int32_t row = low.row; row <= high.row; row++)
        for (int32_t column = low.column; column <= high.column; column++)
            if (grid_door_at(grid, column, row))
                return false;
    return true;
}

static void next_on_grid(const struct grid *grid, struct point a, struct point b, int64_t after_mm,
                         struct door_crossing *crossing) {
    if (is_clear_of_doors(grid, a, b))
        return;
    int64_t length = point_distance(a, b);
    struct grid_axis x = axis_of(a.x, b.x, grid->cell_mm);
    struct grid_axis z = axis_of(a.z, b.z, grid->cell_mm);
    for (int64_t walked = 0;;) {
        int64_t lead = x.to_next * z.whole - z.to_next * x.whole;
        const struct grid_axis *first = lead <= 0 && x.whole ? &x : &z;
        bool ends = first->to_next >= first->whole;
        int64_t until = ends ? length : fixed_scale(length, first->to_next, first->whole);
        uint32_t door = door_between(grid, (struct cell){x.cell, z.cell},
                                     (struct cell){x.cell - x.on_edge, z.cell - z.on_edge});
        if (add_stretch(crossing, (struct door_crossing){door, walked, until}, after_mm) || ends)
            return;
        walked = until;
        door = lead ? 0
                    : door_between(grid, (struct cell){x.cell + x.step, z.cell},
                                   (struct cell){x.cell, z.cell + z.step});
        if (door && add_stretch(crossing, (struct door_crossing){door, walked, walked}, after_mm))
            return;
        x.cell += lead <= 0 ? x.step : 0;
        x.to_next += lead <= 0 ? grid->cell_mm : 0;
        z.cell += lead >= 0 ? z.step : 0;
        z.to_next += lead >= 0 ? grid->cell_mm : 0;
    }
}

/* Gives twice a walker's offset from the middle of a doorway, along its width, height and
 * thickness. */
static void offset_in(const struct mesh *mesh, const struct doorway *doorway, struct point feet,
                      int64_t offset[3]) {
    int64_t ahead_x = 0;
    int64_t ahead_z = 0;
    fixed_direction(doorway->facing, &ahead_x, &ahead_z);
    int64_t x = (int64_t)feet.x - doorway->at.x;
    int64_t z = (int64_t)feet.z - doorway->at.z;
    offset[0] = (x * ahead_z - z * ahead_x) / (UNIT_LENGTH / 2);
    offset[1] = 2 * ((int64_t)feet.y - doorway->at.y) + mesh->walker.height_mm - doorway->height_mm;
    offset[2] = (x * ahead_x + z * ahead_z) / (UNIT_LENGTH / 2);
}

bool mesh_doorway_holds(const struct mesh *mesh, const struct doorway *doorway, struct point feet) {
    int64_t rounding = INT64_C(2) * OBSTACLES_TOLERANCE_MM;
    int64_t offset[3];
    offset_in(mesh, doorway, feet, offset);
    return fixed_abs(offset[0]) <= doorway->width_mm + rounding &&
           fixed_abs(offset[1]) <= doorway->height_mm &&
           fixed_abs(offset[2]) <= doorway->thickness_mm + rounding;
}

/* Clips `crossing`, which starts as the whole walk, to a doorway. Returns false if nothing is
 * left. */
static bool cut_to_doorway(const struct mesh *mesh, struct point a, struct point b,
                           struct door_crossing *crossing) {
    const struct doorway *doorway = &mesh->doorways[crossing->door - 1];
    int64_t sizes[3] = {doorway->width_mm, doorway->height_mm, doorway->thickness_mm};
    int64_t length = crossing->leave_mm;
    int64_t from[3];
    int64_t to[3];
    offset_in(mesh, doorway, a, from);
    offset_in(mesh, doorway, b, to);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        int64_t start = to[i] < from[i] ? -from[i] : from[i];
        int64_t whole = fixed_abs(to[i] - from[i]);
        if (start > sizes[i] || start + whole < -sizes[i])
            return false;
        if (start < -sizes[i])
            crossing->enter_mm =
                fixed_max(crossing->enter_mm, fixed_scale(length, -sizes[i] - start, whole));
        if (start + whole > sizes[i])
            crossing->leave_mm =
                fixed_min(crossing->leave_mm, fixed_scale(length, sizes[i] - start, whole));
    }
    return crossing->enter_mm <= crossing->leave_mm;
}

static void next_on_mesh(const struct mesh *mesh, struct point a, struct point b, int64_t after_mm,
                         struct door_crossing *crossing) {
    int64_t length = point_distance(a, b);
    for (uint32_t i = 0; i < mesh->door_count; i++) {
        struct door_crossing here = {i + 1, 0, length};
        if (cut_to_doorway(mesh, a, b, &here) && here.leave_mm > after_mm &&
            (!crossing->door || here.leave_mm < crossing->leave_mm))
            *crossing = here;
    }
}

bool world_next_door(const struct world *world, struct point a, struct point b, int64_t after_mm,
                     struct door_crossing *crossing) {
    *crossing = (struct door_crossing){0};
    if (world->door_count && world->grid)
        next_on_grid(world->grid, a, b, after_mm, crossing);
    else if (world->door_count)
        next_on_mesh(level_mesh(world->level), a, b, after_mm, crossing);
    return crossing->door && crossing->leave_mm > after_mm;
}

bool world_meets_closed_door(const struct world *world, struct point a, struct point b) {
    for (struct door_crossing met = {.leave_mm = -1};
         world_next_door(world, a, b, met.leave_mm, &met);)
        if (!world_door(world, met.door)->open)
            return true;
    return false;
}

uint32_t world_door_at(const struct world *world, struct point at) {
    struct door_crossing crossing;
    return world_next_door(world, at, at, -1, &crossing) ? crossing.door : 0;
}

bool world_door_leads_straight(const struct world *world, struct point inside, struct point edge) {
    const struct grid *grid = level_grid(world->level);
    struct grid_point from;
    struct grid_point to;
    return !grid || (grid_find_floor(grid, inside, &from) && grid_find_floor(grid, edge, &to) &&
                     obstacles_clear(&grid->to_walkers, from.at, to.at));
}

struct rectangle world_door_bounds(const struct world *world, uint32_t number) {
    if (world->grid) {
        struct cell_box box = world->door_cells[number];
        int32_t size = world->grid->cell_mm;
        return (struct rectangle){{box.low.column * size, (box.high.column + 1) * size},
                                  {box.low.row * size, (box.high.row + 1) * size}};
    }
    const struct doorway *door = &level_mesh(world->level)->doorways[number - 1];
    return rectangle_grown((struct rectangle){{door->at.x, door->at.x}, {door->at.z, door->at.z}},
                           (door->width_mm + door->thickness_mm) / 2 + 1);
}

/* Grows the array whenever `count` is a power of two, so that it has room for one more span. */
static struct door_span *with_room(struct door_span *spans, size_t count, struct arena *arena) {
    if (count & (count - 1))
        return spans;
    struct door_span *larger = arena_alloc(arena, count ? 2 * count : 1, sizeof *larger);
    return count ? memcpy(larger, spans, count * sizeof *larger) : larger;
}

struct door_spans world_door_spans(const struct world *world, struct points way,
                                   const int64_t *times_us, struct arena *arena) {
    struct door_span *spans = NULL;
    size_t count = 0;
    for (size_t i = 1; i < way.count && world->door_count; i++) {
        struct point from = way.items[i - 1];
        int64_t from_us = i > 1 ? times_us[i - 2] : 0;
        int64_t leg_us = times_us[i - 1] - from_us;
        struct door_crossing in = {.leave_mm = -1};
        while (leg_us && world_next_door(world, from, way.items[i], in.leave_mm, &in)) {
            int64_t leg_mm = fixed_max(point_distance(from, way.items[i]), 1);
            /* A walk that only turns a corner inside the doorway stays in the same span. */
            if (!count || in.door != spans[count - 1].door || in.enter_mm > 0) {
                int64_t into_us = fixed_scale(leg_us, fixed_clamp(in.enter_mm, 0, leg_mm), leg_mm);
                spans = with_room(spans, count, arena);
                spans[count++] = (struct door_span){in.door, from_us + into_us, 0};
            }
            spans[count - 1].leave_us =
                from_us + fixed_scale(leg_us, fixed_clamp(in.leave_mm, 0, leg_mm), leg_mm);
        }
    }
    return (struct door_spans){spans, count};
}

/* Tries each floor cell next to a door's cell as the exit, and keeps the nearest. */
static void offer_exits(const struct world *world, struct point at, struct cell cell,
                        uint64_t *least, struct point *exit) {
    static const struct cell sides[] = {{0, -1}, {-1, 0}, {1, 0}, {0, 1}};
    const struct grid *grid = world->grid;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        struct cell next = {cell.column + sides[i].column, cell.row + sides[i].row};
        if (obstacles_at(&grid->to_walkers, next.column, next.row))
            continue;
        struct point near = grid_nearest_in_cell(grid, next, at, 1);
        if (point_distance_squared(at, near) < *least &&
            obstacles_clear(&level_grid(world->level)->to_walkers, at,
                            grid_nearest_in_cell(grid, cell, near, 0))) {
            *least = point_distance_squared(at, near);
            *exit = near;
        }
    }
}

bool world_way_out(const struct world *world, struct point at, struct point *exit) {
    struct grid_point spot;
    if (!world->grid || !world->locked_doors || grid_find_floor(world->grid, at, &spot) ||
        !grid_find_floor(level_grid(world->level), at, &spot))
        return false;
    uint32_t door = grid_door_at(world->grid, spot.cell.column, spot.cell.row);
    struct cell_box box = world->door_cells[door];
    uint64_t least = UINT64_MAX;
    for (struct cell cell = box.low; cell.row <= box.high.row; cell.row++)
        for (cell.column = box.low.column; cell.column <= box.high.column; cell.column++)
            if (grid_door_at(world->grid, cell.column, cell.row) == door)
                offer_exits(world, spot.at, cell, &least, exit);
    return least < UINT64_MAX;
}
