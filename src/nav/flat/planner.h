/* Answers nav.h's queries on grids and open ground. */
#pragma once

#include "nav/flat/rounding.h"
#include "nav/flat/scene.h"
#include "nav/grid/funnel.h"
#include "nav/nav.h"

struct flat_planner {
    struct pool *pool;
    const struct world *world;
    const struct grid *grid; /* NULL on open ground */
    struct cell_planner *cells;
    int32_t radius_mm;
    struct grid_funnel funnel;
    struct rounding rounding;
    /* The latest query: */
    struct scene scene;
    struct grid_path cell_path;
    struct trail trail;
    VEC(struct point) points;
};

/* Call flat_planner_release after any result. The pool outlives the planner. */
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

/* ---- For the files of this folder. */

/* Brings the planner up to date, and finds where a walk from a point starts on the floor: a walker
 * in a locked door first leaves it. Returns false if it is off the floor. Call inside pool_run. */
bool flat_begin(struct flat_planner *planner, struct point from, struct grid_point *start);
