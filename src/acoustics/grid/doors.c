/* Finds the doors that a line touches on a grid, and how much they attenuate a sound. */
#include "acoustics/grid/solver.h"

#include "world/grid.h"

struct door_pass {
    const struct world *world;
    int64_t gain;
    struct pool *pool;
    struct hearing_trace *trace;
};

bool doors_closed_at(const struct world *world, int32_t column, int32_t row) {
    uint32_t door = grid_door_at(world_grid(world), column, row);
    return door && !world_door(world, door)->open;
}

/* Returns the door that touches a point, or 0. There is at most one, because door cells that share
 * a point are one door. */
static uint32_t door_touching(const struct grid *grid, struct point at) {
    uint32_t door = 0;
    for (int32_t i = 0; i < 4 && !door; i++)
        door = grid_door_at(grid, (at.x - i % 2) / grid->cell_mm, (at.z - i / 2) / grid->cell_mm);
    return door;
}

int64_t doors_through(const struct world *world, uint32_t number, int64_t gain) {
    const struct door *door = world_door(world, number);
    return door->open ? gain : gain * door->transmission / FIXED_ONE;
}

int64_t doors_gain_at(const struct world *world, struct point at) {
    const struct grid *grid = world_grid(world);
    uint32_t door = grid->door_count ? door_touching(grid, at) : 0;
    return door ? doors_through(world, door, FULL_GAIN) : FULL_GAIN;
}

/* Gives the first and last columns that a segment touches in a row. Requires a.z <= b.z. */
static void columns_touched(struct point a, struct point b, int64_t row, int64_t size,
                            int32_t columns[2]) {
    int64_t rise = b.z - a.z;
    int64_t enters = a.x;
    int64_t leaves = b.x;
    if (rise) {
        enters = a.x * rise + (b.x - a.x) * (fixed_max(a.z, row * size) - a.z);
        leaves = a.x * rise + (b.x - a.x) * (fixed_min(b.z, (row + 1) * size) - a.z);
    }
    int64_t whole = size * fixed_max(rise, 1);
    columns[0] = (int32_t)((fixed_min(enters, leaves) - 1) / whole);
    columns[1] = (int32_t)(fixed_max(enters, leaves) / whole);
}

/* Calls `meet` for each door on the segment, except one that touches a. It starts from the end with
 * the smaller z. */
static void meet_doors(const struct grid *grid, struct point a, struct point b,
                       void (*meet)(struct door_pass *pass, uint32_t door),
                       struct door_pass *pass) {
    uint32_t counted = door_touching(grid, a);
    struct point low = a.z <= b.z ? a : b;
    struct point high = a.z <= b.z ? b : a;
    /* Cells are visited in order along the segment, so one door's cells are consecutive. */
    bool rightwards = low.x <= high.x;
    bool between_rows = low.z == high.z && low.z % grid->cell_mm == 0;
    uint32_t previous = 0;
    for (int32_t row = (low.z - !between_rows) / grid->cell_mm; row <= high.z / grid->cell_mm;
         row++) {
        int32_t columns[2];
        columns_touched(low, high, row, grid->cell_mm, columns);
        for (int32_t i = 0; i <= columns[1] - columns[0]; i++) {
            int32_t column = rightwards ? columns[0] + i : columns[1] - i;
            uint32_t door = grid_door_at(grid, column, row);
            if (!door && between_rows)
                door = grid_door_at(grid, column, row - 1);
            if (!door || door == counted || door == previous)
                continue;
            meet(pass, door);
            previous = door;
        }
    }
}

static void attenuate(struct door_pass *pass, uint32_t door) {
    pass->gain = doors_through(pass->world, door, pass->gain);
}

int64_t doors_gain_along(const struct world *world, struct point a, struct point b, int64_t gain) {
    struct door_pass pass = {.world = world, .gain = gain};
    if (world_grid(world)->door_count)
        meet_doors(world_grid(world), a, b, attenuate, &pass);
    return pass.gain;
}

static void list_door(struct door_pass *pass, uint32_t door) {
    struct hearing_door passed = {door, *world_door(pass->world, door)};
    VEC_PUSH(pass->pool, &pass->trace->doors, passed);
}

void doors_trace(struct pool *pool, const struct world *world, struct hearing_trace *trace) {
    const struct grid *grid = world_grid(world);
    const struct point *points = trace->points.items;
    struct door_pass pass = {.world = world, .pool = pool, .trace = trace};
    if (door_touching(grid, points[0]))
        list_door(&pass, door_touching(grid, points[0]));
    for (size_t i = 1; i < trace->points.count; i++) {
        size_t first = trace->doors.count;
        meet_doors(grid, points[i - 1], points[i], list_door, &pass);
        for (size_t end = trace->doors.count; points[i - 1].z > points[i].z && first + 1 < end;) {
            struct hearing_door door = trace->doors.items[first];
            trace->doors.items[first++] = trace->doors.items[--end];
            trace->doors.items[end] = door;
        }
    }
}
