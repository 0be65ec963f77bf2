/* Why there is a path or none, found by asking the planner again with other doors locked. */
#include "nav/diagnosis.h"

#include "world/grid/grid.h"

enum { NEAREST_REACH_MM = 100000 };

struct inquiry {
    struct world *world;
    struct nav *nav;
    struct point ends[2];
    struct diagnosis *diagnosis;
    VEC(uint32_t) walls; /* the doors that are walls in the world as it was given */
};

static void list_doors(const struct world *world, struct diagnosis *diagnosis) {
    const struct points points = diagnosis->way.points;
    int64_t walked_mm = 0;
    diagnosis->doors.count = 0;
    for (size_t i = 1; i < points.count; i++) {
        struct point a = points.items[i - 1];
        struct point b = points.items[i];
        for (struct door_crossing met = {.leave_mm = -1};
             world_next_door(world, a, b, met.leave_mm, &met);) {
            size_t count = diagnosis->doors.count;
            if (!count || diagnosis->doors.items[count - 1].door != met.door)
                VEC_PUSH(&diagnosis->pool, &diagnosis->doors,
                         (struct door_crossing){met.door, walked_mm + met.enter_mm, 0});
            diagnosis->doors.items[diagnosis->doors.count - 1].leave_mm = walked_mm + met.leave_mm;
        }
        walked_mm += point_distance(a, b);
    }
}

static bool plan(const struct inquiry *inquiry) {
    struct diagnosis *diagnosis = inquiry->diagnosis;
    struct error error;
    if (nav_plan(inquiry->nav, inquiry->ends[0], inquiry->ends[1], &diagnosis->way, &error))
        pool_fail_with(&diagnosis->pool, &error);
    list_doors(inquiry->world, diagnosis);
    return diagnosis->way.found;
}

static void set_locked(struct world *world, uint32_t number, bool locked) {
    struct door door = *world_door(world, number);
    door.locked = locked;
    world_set_door(world, number, door);
}

static void set_all_locked(const struct inquiry *inquiry, bool locked) {
    for (size_t i = 0; i < inquiry->walls.count; i++)
        set_locked(inquiry->world, inquiry->walls.items[i], locked);
}

static bool is_on_the_way(const struct diagnosis *diagnosis, uint32_t door) {
    for (size_t i = 0; i < diagnosis->doors.count; i++)
        if (diagnosis->doors.items[i].door == door)
            return true;
    return false;
}

/* Given a way with all unlocked, locks again each door that some way can do without. */
static void keep_needed_doors(const struct inquiry *inquiry) {
    for (size_t i = 0; i < inquiry->walls.count; i++) {
        uint32_t door = inquiry->walls.items[i];
        set_locked(inquiry->world, door, true);
        if (is_on_the_way(inquiry->diagnosis, door) && !plan(inquiry)) {
            set_locked(inquiry->world, door, false);
            plan(inquiry);
        }
    }
}

static bool nearest_on_grid(const struct grid *grid, struct point at, struct point *nearest) {
    uint64_t least = UINT64_MAX;
    at.y = 0;
    for (struct cell cell = {0, 0}; cell.row < grid->rows; cell.row++) {
        for (cell.column = 0; cell.column < grid->columns; cell.column++) {
            struct point near = grid_nearest_in_cell(grid, cell, at, 0);
            if (!obstacles_at(&grid->to_walkers, cell.column, cell.row) &&
                point_distance_squared(at, near) < least) {
                least = point_distance_squared(at, near);
                *nearest = near;
            }
        }
    }
    return least < UINT64_MAX;
}

static bool nearest_floor(const struct inquiry *inquiry, size_t end, struct point *nearest) {
    const struct world *world = inquiry->world;
    struct point at = inquiry->ends[end];
    if (world_grid(world))
        return nearest_on_grid(world_grid(world), at, nearest);
    *nearest = world_floor_below(world, at);
    struct point from = world_floor_below(world, inquiry->ends[!end]);
    if (!world_on_floor(world, from))
        level_random_floor(world_level(world), &(struct random){0}, &from);
    return world_on_floor(world, *nearest) ||
           nav_nearest_reachable(inquiry->nav, from, at, NEAREST_REACH_MM, nearest);
}

static void inquire(void *context) {
    struct inquiry *inquiry = context;
    struct diagnosis *diagnosis = inquiry->diagnosis;
    if (plan(inquiry))
        return;
    for (uint32_t door = 1; door <= world_door_count(inquiry->world); door++)
        if (world_door_is_wall(inquiry->world, door))
            VEC_PUSH(&diagnosis->pool, &inquiry->walls, door);
    set_all_locked(inquiry, false);
    for (size_t end = 0; end < COUNT_OF(inquiry->ends); end++) {
        if (!world_on_floor(inquiry->world, inquiry->ends[end])) {
            diagnosis->fault = end ? FAULT_TO_OFF_FLOOR : FAULT_FROM_OFF_FLOOR;
            diagnosis->has_nearest = nearest_floor(inquiry, end, &diagnosis->nearest);
            return;
        }
    }
    if (plan(inquiry)) {
        diagnosis->fault = FAULT_LOCKED_DOOR;
        keep_needed_doors(inquiry);
        return;
    }
    set_all_locked(inquiry, true);
    diagnosis->fault = FAULT_NO_CONNECTION;
    diagnosis->has_nearest = nav_nearest_reachable(
        inquiry->nav, inquiry->ends[0], inquiry->ends[1],
        point_distance(inquiry->ends[0], inquiry->ends[1]), &diagnosis->nearest);
}

enum status diagnosis_make(struct world *world, struct nav *nav, struct point from, struct point to,
                           struct diagnosis *diagnosis, struct error *error) {
    *diagnosis = (struct diagnosis){0};
    struct inquiry inquiry = {world, nav, {from, to}, diagnosis, {0}};
    enum status status = pool_run(&diagnosis->pool, inquire, &inquiry, error);
    set_all_locked(&inquiry, true);
    return status;
}
