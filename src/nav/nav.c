/* Passes queries on to the planner for the kind of level: a mesh, or a flat one. */
#include "nav/nav.h"

#include "nav/flat/planner.h"
#include "nav/mesh/planner.h"

#include <stdlib.h>

/* The planner that is not in use has no `world`. */
struct nav {
    struct pool pool;
    struct flat_planner flat;
    struct mesh_planner mesh;
};

enum status nav_refresh(struct nav *nav, struct error *error) {
    if (nav->mesh.world)
        return mesh_planner_refresh(&nav->mesh, error);
    return flat_planner_refresh(&nav->flat, error);
}

enum status nav_create(const struct world *world, struct nav **nav, struct error *error) {
    struct nav *made = *nav = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    if (level_mesh(world_level(world))) {
        mesh_planner_init(&made->mesh, &made->pool, world);
    } else if (flat_planner_init(&made->flat, &made->pool, world, error)) {
        nav_destroy(made);
        *nav = NULL;
        return error->status;
    }
    return STATUS_OK;
}

void nav_set_radius(struct nav *nav, int32_t radius_mm) {
    nav->flat.radius_mm = nav->mesh.radius_mm = radius_mm;
}

void nav_destroy(struct nav *nav) {
    if (!nav)
        return;
    flat_planner_release(&nav->flat);
    pool_release(&nav->pool);
    free(nav);
}

enum status nav_plan(struct nav *nav, struct point from, struct point to, struct nav_path *path,
                     struct error *error) {
    *path = (struct nav_path){0};
    if (nav->mesh.world)
        return mesh_planner_plan(&nav->mesh, from, to, path, error);
    return flat_planner_plan(&nav->flat, from, to, path, error);
}

uint32_t nav_island(struct nav *nav, struct point at) {
    if (nav->mesh.world)
        return mesh_planner_island(&nav->mesh, at);
    return flat_island(&nav->flat, at);
}

bool nav_nearest_reachable(struct nav *nav, struct point from, struct point to, int64_t within_mm,
                           struct point *at) {
    if (nav->mesh.world)
        return mesh_nearest_reachable(&nav->mesh, from, to, within_mm, at);
    return flat_nearest_reachable(&nav->flat, from, to, within_mm, at);
}

bool nav_random_reachable(struct nav *nav, struct point from, int64_t within_mm,
                          struct random *random, struct point *at) {
    if (nav->mesh.world)
        return mesh_random_reachable(&nav->mesh, from, within_mm, random, at);
    return flat_random_reachable(&nav->flat, from, within_mm, random, at);
}
