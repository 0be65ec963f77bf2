/* Finds the doors that a path goes through on a mesh, and how much they attenuate a sound. Call
 * inside pool_run. */
#pragma once

#include "acoustics/mesh/pull.h"
#include "acoustics/query.h"

typedef VEC(uint32_t) door_list;

/* Initialise `pool` and `world`, and set `are_ignored` for each query. */
struct mesh_doors {
    struct pool *pool;
    const struct world *world;
    bool are_ignored;
    door_list on_route, on_path; /* before and after pulling */
    /* Scratch, for one segment: */
    struct point from, to;
    VEC(struct door_met) met;
};

/* Fills in `on_route`. */
void mesh_doors_take_route(struct mesh_doors *doors, const bend_list *way);
/* For `struct pull`: a path must stay out of each closed door that its route does not go through.
 */
bool mesh_doors_avoids(const void *context, uint32_t door);
/* Fills in `on_path`, and returns the path's gain. A closed door on the route counts even if the
 * taut path misses it, because the search has already charged for it. */
int64_t mesh_doors_pass(struct mesh_doors *doors, const bend_list *way);
/* Replaces a trace's doors by `on_path`. */
void mesh_doors_trace(const struct mesh_doors *doors, bool is_reversed,
                      struct hearing_trace *trace);
