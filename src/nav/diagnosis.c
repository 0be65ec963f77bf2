/* Diagnoses a failed path by planning again with different doors locked. */
#include "nav/diagnosis.h"

#include "world/grid.h"

enum { NEAREST_REACH_MM = 100000 };

struct diagnosis_run {
    struct world *world;
    struct nav *nav;
    struct link_planner *links;
    struct point ends[2];
    struct diagnosis *diagnosis;
    VEC(uint32_t) walls; /* the doors that were locked and closed at the start */
};

static void list_doors(const struct world *world, struct diagnosis *diagnosis) {
    const struct points points = diagnosis->way.points;
    int64_t walked_mm = 0;
    size_t crossed = 0;
    diagnosis->doors.count = 0;
    for (size_t i = 1; i < points.count; i++) {
        struct point a = points.items[i - 1];
        struct point b = points.items[i];
        bool on_link = crossed < diagnosis->way.crossings.count &&
                       diagnosis->way.crossings.items[crossed].point == i - 1;
        crossed += on_link;
        for (struct door_crossing met = {.leave_mm = -1};
             !on_link && world_next_door(world, a, b, met.leave_mm, &met);) {
            size_t count = diagnosis->doors.count;
            if (!count || diagnosis->doors.items[count - 1].door != met.door)
                VEC_PUSH(&diagnosis->pool, &diagnosis->doors,
                         (struct door_crossing){met.door, walked_mm + met.enter_mm, 0});
            diagnosis->doors.items[diagnosis->doors.count - 1].leave_mm = walked_mm + met.leave_mm;
        }
        walked_mm += point_distance(a, b);
    }
}

static bool plan(const struct diagnosis_run *run) {
    struct diagnosis *diagnosis = run->diagnosis;
    struct error error;
    if (links_plan(run->links, run->ends[0], run->ends[1], &diagnosis->way, &error))
        pool_fail_with(&diagnosis->pool, &error);
    list_doors(run->world, diagnosis);
    return diagnosis->way.points.count > 0;
}

static void set_locked(struct world *world, uint32_t number, bool locked) {
    struct door door = *world_door(world, number);
    door.locked = locked;
    world_set_door(world, number, door);
}

static void set_all_locked(const struct diagnosis_run *run, bool locked) {
    for (size_t i = 0; i < run->walls.count; i++)
        set_locked(run->world, run->walls.items[i], locked);
}

static bool is_on_the_way(const struct diagnosis *diagnosis, uint32_t door) {
    for (size_t i = 0; i < diagnosis->doors.count; i++)
        if (diagnosis->doors.items[i].door == door)
            return true;
    return false;
}

/* Starting from a path with all doors unlocked, locks again each door that some path can avoid. */
static void keep_needed_doors(const struct diagnosis_run *run) {
    for (size_t i = 0; i < run->walls.count; i++) {
        uint32_t door = run->walls.items[i];
        set_locked(run->world, door, true);
        if (is_on_the_way(run->diagnosis, door) && !plan(run)) {
            set_locked(run->world, door, false);
            plan(run);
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

static bool nearest_floor(const struct diagnosis_run *run, size_t end, struct point *nearest) {
    const struct world *world = run->world;
    struct point at = run->ends[end];
    if (world_grid(world))
        return nearest_on_grid(world_grid(world), at, nearest);
    *nearest = world_floor_below(world, at);
    struct point from = world_floor_below(world, run->ends[!end]);
    if (!world_on_floor(world, from))
        level_random_floor(world_level(world), &(struct random){0}, &from);
    return world_on_floor(world, *nearest) ||
           nav_nearest_reachable(run->nav, from, at, NEAREST_REACH_MM, nearest);
}

static void diagnose(void *context) {
    struct diagnosis_run *run = context;
    struct diagnosis *diagnosis = run->diagnosis;
    if (plan(run))
        return;
    for (uint32_t door = 1; door <= world_door_count(run->world); door++)
        if (world_door_is_wall(run->world, door))
            VEC_PUSH(&diagnosis->pool, &run->walls, door);
    set_all_locked(run, false);
    for (size_t end = 0; end < COUNT_OF(run->ends); end++) {
        if (!world_on_floor(run->world, run->ends[end])) {
            diagnosis->fault = end ? FAULT_TO_OFF_FLOOR : FAULT_FROM_OFF_FLOOR;
            diagnosis->has_nearest = nearest_floor(run, end, &diagnosis->nearest);
            return;
        }
    }
    if (plan(run)) {
        diagnosis->fault = FAULT_LOCKED_DOOR;
        keep_needed_doors(run);
        return;
    }
    set_all_locked(run, true);
    diagnosis->fault = FAULT_NO_CONNECTION;
    struct error error;
    if (links_nearest_reachable(run->links, run->ends[0], run->ends[1],
                                point_distance(run->ends[0], run->ends[1]), &diagnosis->nearest,
                                &diagnosis->has_nearest, &error))
        pool_fail_with(&diagnosis->pool, &error);
}

enum status diagnosis_make(struct world *world, struct nav *nav, struct link_planner *links,
                           struct point from, struct point to, struct diagnosis *diagnosis,
                           struct error *error) {
    *diagnosis = (struct diagnosis){0};
    struct diagnosis_run run = {world, nav, links, {from, to}, diagnosis, {0}};
    enum status status = pool_run(&diagnosis->pool, diagnose, &run, error);
    set_all_locked(&run, true);
    return status;
}
