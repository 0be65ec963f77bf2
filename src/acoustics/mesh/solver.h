/* Hearing on a mesh, behind acoustics/hearing.h. Call inside pool_run.
 *
 * Sound travels on a graph of waypoints (waypoint.h) joined by clear lines called hops, loaded on
 * demand (graph.h). A search (flood.h) finds a route through the graph, and string pulling (pull.h)
 * shortens the route to the final path. */
#pragma once

#include "acoustics/detour/detour.h"

struct mesh_solver;

struct mesh_solver *mesh_solver_create(struct pool *pool, const struct world *world,
                                       struct sector_source source);
/* Frees the memory that is not in the pool. Needs no pool_run, and accepts NULL. */
void mesh_solver_release(struct mesh_solver *solver);
/* Answers a query as if there were no solids. */
void mesh_solver_answer(struct mesh_solver *solver, const struct hearing_query *query);
/* Unloads what is over the budget. Call after each query and its detours. */
void mesh_solver_trim(struct mesh_solver *solver);
/* Returns the mesh as a search for detours sees it. */
struct detour_level mesh_solver_detour_level(struct mesh_solver *solver);

/* For solver.c, from detour.c. */
struct sound_graph;
struct mesh_doors;
struct detour_level mesh_detour_level(struct sound_graph *graph, struct mesh_doors *doors);
