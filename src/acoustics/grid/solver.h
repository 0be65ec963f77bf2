/* Hearing on a grid, behind acoustics/hearing.h. Call inside pool_run. */
#pragma once

#include "acoustics/detour/detour.h"
#include "acoustics/grid/corners.h"

/* ---- Doors on a grid, in doors.c. */

bool doors_closed_at(const struct world *world, int32_t column, int32_t row);
/* Returns the initial gain of a sound at this point, which may be touching a door. */
int64_t doors_gain_at(const struct world *world, struct point at);
/* Returns what is left at b of the gain at a. A door that touches a must already be counted. */
int64_t doors_gain_along(const struct world *world, struct point a, struct point b, int64_t gain);
/* Lists the doors along a trace's points. */
void doors_trace(struct pool *pool, const struct world *world, struct hearing_trace *trace);

/* ---- The exact shortest paths from one source to many ears, in search.c. */

/* A check that the straight line has not settled, and its ear snapped to free space. */
struct grid_listener {
    struct hearing_check *check;
    struct point ear;
};

struct corner_search;

struct corner_search *corner_search_create(struct corners *corners);
/* Answers the checks that are heard, and fills in the trace's points. The source must be in free
 * space. */
void corner_search_run(struct corner_search *search, const struct hearing_query *query,
                       struct point source, const struct grid_listener *listeners, size_t count);

struct grid_solver {
    struct pool *pool;
    const struct world *world;
    struct corners corners;
    struct corner_search *search;
    VEC(struct grid_listener) unsettled;
};

struct grid_solver *grid_solver_create(struct pool *pool, const struct world *world);
/* Answers a query as if there were no solids. */
void grid_solver_answer(struct grid_solver *solver, const struct hearing_query *query);
/* Returns the grid as a search for detours sees it (detour.c). */
struct detour_level grid_detour_level(struct grid_solver *solver);
