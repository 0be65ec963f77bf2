/* Diagnoses a failed path by planning again with fewer doors locked, with fewer solids, and for a
 * thinner walker. */
#include "nav/diagnosis.h"

#include "base/sort.h"
#include "world/grid.h"
#include "world/mesh.h"
#include "world/solid.h"

enum { NEAREST_REACH_MM = 100000, RADIUS_STEP_MM = 10, RIM_MM = 100 };

struct trial_solid {
    struct solid solid;
    const struct solid *added; /* NULL while it is out of the world */
};

struct diagnosis_run {
    struct world *world;
    struct nav *nav;
    struct link_planner *links;
    int32_t radius_mm;
    const struct point *ends;
    struct diagnosis *diagnosis;
    VEC(struct trial_solid) solids;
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

static bool list_solid(void *context, const struct solid *solid) {
    struct diagnosis_run *run = context;
    VEC_PUSH(&run->diagnosis->pool, &run->solids, (struct trial_solid){*solid, solid});
    return false;
}

static int compare_solids(const void *a, const void *b) {
    return solid_order(&((const struct trial_solid *)a)->solid,
                       &((const struct trial_solid *)b)->solid);
}

static void take_out(const struct diagnosis_run *run, struct trial_solid *trial) {
    world_remove_solid(run->world, trial->added);
    trial->added = NULL;
}

static enum status put_back(const struct diagnosis_run *run, struct trial_solid *trial,
                            struct error *error) {
    return trial->added ? STATUS_OK
                        : world_add_solid(run->world, &trial->solid, &trial->added, error);
}

/* Returns whether there were any. */
static bool take_out_solids(struct diagnosis_run *run) {
    const struct extent all = {-POINT_LIMIT_MM, POINT_LIMIT_MM};
    world_solids_in(run->world, (struct rectangle){all, all}, BLOCKS_WALKERS, list_solid, run);
    if (!run->solids.count)
        return false;
    sort_items(run->solids.items, run->solids.count, sizeof *run->solids.items, compare_solids);
    for (size_t i = 0; i < run->solids.count; i++)
        take_out(run, &run->solids.items[i]);
    return true;
}

static void put_back_solids(const struct diagnosis_run *run) {
    struct error error;
    for (size_t i = 0; i < run->solids.count; i++)
        if (put_back(run, &run->solids.items[i], &error))
            pool_fail_with(&run->diagnosis->pool, &error);
}

/* On a mesh, a solid may keep walkers a little farther off than their radius. */
static bool is_by_the_way(const struct diagnosis_run *run, const struct solid *solid) {
    const struct points points = run->diagnosis->way.points;
    for (size_t i = 1; i < points.count; i++)
        if (solid_segment_distance_mm(solid, point2_of(points.items[i - 1]),
                                      point2_of(points.items[i])) < run->radius_mm + RIM_MM)
            return true;
    return false;
}

/* Starting from a path with no solids, puts back each one that some path can avoid. */
static void name_needed_solids(const struct diagnosis_run *run) {
    struct diagnosis *diagnosis = run->diagnosis;
    struct error error;
    for (size_t i = 0; i < run->solids.count; i++) {
        struct trial_solid *trial = &run->solids.items[i];
        if (put_back(run, trial, &error))
            pool_fail_with(&diagnosis->pool, &error);
        if (is_by_the_way(run, &trial->solid) && !plan(run)) {
            take_out(run, trial);
            VEC_PUSH(&diagnosis->pool, &diagnosis->solids, trial->solid.name);
            plan(run);
        }
    }
}

static bool plan_for(const struct diagnosis_run *run, int32_t radius_mm) {
    link_planner_set_radius(run->links, radius_mm);
    return plan(run);
}

/* Returns whether a thinner walker has a path, and if so leaves the planners at its radius. */
static bool find_fitting_radius(struct diagnosis_run *run) {
    int32_t fits =
        level_mesh(world_level(run->world)) ? WALKER_LEAST_RADIUS_MM / RADIUS_STEP_MM : 0;
    int32_t fails = (run->radius_mm + RADIUS_STEP_MM - 1) / RADIUS_STEP_MM;
    if (fits >= fails || !plan_for(run, fits * RADIUS_STEP_MM)) {
        link_planner_set_radius(run->links, run->radius_mm);
        return false;
    }
    while (fails - fits > 1) {
        int32_t middle = (fits + fails) / 2;
        *(plan_for(run, middle * RADIUS_STEP_MM) ? &fits : &fails) = middle;
    }
    run->radius_mm = run->diagnosis->fitting_radius_mm = fits * RADIUS_STEP_MM;
    return plan_for(run, run->radius_mm);
}

/* Lifts one more limit at a time, until there is a path. */
static enum path_fault find_fault(struct diagnosis_run *run) {
    const struct solid *holder = world_solid_around(run->world, run->ends[1], 0);
    if (holder) {
        VEC_PUSH(&run->diagnosis->pool, &run->diagnosis->solids, holder->name);
        return FAULT_TO_IN_SOLID;
    }
    if (plan(run))
        return FAULT_LOCKED_DOOR;
    if (take_out_solids(run) && plan(run))
        return FAULT_SOLID;
    return find_fitting_radius(run) ? FAULT_TOO_WIDE : FAULT_NO_CONNECTION;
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
    for (size_t end = 0; end < 2; end++) {
        if (!world_on_floor(run->world, run->ends[end])) {
            diagnosis->fault = end ? FAULT_TO_OFF_FLOOR : FAULT_FROM_OFF_FLOOR;
            diagnosis->has_nearest = nearest_floor(run, end, &diagnosis->nearest);
            return;
        }
    }
    diagnosis->fault = find_fault(run);
    if (diagnosis->way.points.count) {
        name_needed_solids(run);
        keep_needed_doors(run);
        return;
    }
    set_all_locked(run, true);
    put_back_solids(run);
    struct error error;
    if (links_nearest_reachable(run->links, run->ends[0], run->ends[1],
                                point_distance(run->ends[0], run->ends[1]), &diagnosis->nearest,
                                &diagnosis->has_nearest, &error))
        pool_fail_with(&diagnosis->pool, &error);
}

enum status diagnosis_make(const struct diagnosis_query *query, struct diagnosis *diagnosis,
                           struct error *error) {
    *diagnosis = (struct diagnosis){0};
    struct diagnosis_run run = {query->world,     query->nav,  query->links,
                                query->radius_mm, query->ends, .diagnosis = diagnosis};
    enum status status = pool_run(&diagnosis->pool, diagnose, &run, error);
    set_all_locked(&run, true);
    link_planner_set_radius(query->links, query->radius_mm);
    for (size_t i = 0; i < run.solids.count && !status; i++)
        status = put_back(&run, &run.solids.items[i], error);
    return status;
}
