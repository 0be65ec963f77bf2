/* Answers nav.h's queries on grids and open ground. */
#pragma once

#include "nav/flat/detour.h"
#include "nav/flat/ends.h"
#include "nav/flat/rounding.h"
#include "nav/grid/funnel.h"
#include "nav/grid/wide.h"
#include "nav/nav.h"

struct flat_planner {
    struct pool *pool;
    const struct world *world;
    const struct grid *grid; /* NULL on open ground */
    struct cell_planner *cells;
    struct wide_planner *wide;
    int32_t radius_mm;
    struct grid_funnel funnel;
    struct rounding rounding;
    struct detours detours;
    struct spots spots, end_spots; /* round a goal that is being chosen, and round the ends */
    /* The latest query: */
    struct scene scene;
    struct trail_end start, goal;
    struct grid_path cell_path;
    struct trail trail; /* from a foothold of the start to one of the goal */
    VEC(struct point) points;
};

/* Call flat_planner_release after any result. The planner must then stay at its address. */
enum status flat_planner_init(struct flat_planner *planner, struct pool *pool,
                              const struct world *world, struct error *error);
void flat_planner_release(struct flat_planner *planner);
enum status flat_planner_refresh(struct flat_planner *planner, struct error *error);

enum status flat_planner_plan(struct flat_planner *planner, struct point from, struct point to,
                              struct nav_path *path, struct error *error);
uint32_t flat_island(struct flat_planner *planner, struct point at);
bool flat_nearest_reachable(struct flat_planner *planner, struct point from, struct point to,
                            int64_t within_mm, struct point *at);
bool flat_random_reachable(struct flat_planner *planner, struct point from, int64_t within_mm,
                           struct random *random, struct point *at);

/* ---- For the files of this folder. Call these inside pool_run. */

/* Starts a query, and sets `start`. A walker in a locked door first leaves it. Returns false if
 * `from` is off the floor. */
bool flat_begin(struct flat_planner *planner, struct point from);
/* Returns whether there is a path from the start to a point of the floor. */
bool flat_reaches(struct flat_planner *planner, struct point to);
