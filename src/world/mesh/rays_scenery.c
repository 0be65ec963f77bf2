/* Where the air is in a mesh as it is now. */
#include "world/mesh/rays_scenery.h"

#include "world/mesh/solid.h"
#include "world/mesh/stride.h"

enum { TOLERANCE_MM = 2, ABOVE_FLOOR_MM = 10 };

bool scenery_in_hole(const struct scenery *scenery, struct point at) {
    for (size_t i = 0; i < scenery->holes.count; i++) {
        const struct demolition *hole = &scenery->holes.items[i];
        uint64_t radius = (uint64_t)fixed_min(hole->radius_mm, UINT32_MAX);
        if (point_distance_squared(at, hole->at) <= radius * radius)
            return true;
    }
    return false;
}

bool facet_is_geometry(void *context, const struct facet *facet) {
    (void)context;
    return !facet->door;
}

/* Where someone can walk in, it is a room, whichever way its walls face. */
static bool is_over_floor(const struct scenery *scenery, struct point at) {
    struct stance stance;
    if (!scenery->navmesh || !stance_beneath(scenery->navmesh, at, &stance))
        return false;
    stance.at.y += ABOVE_FLOOR_MM;
    return !facet_tree_along(scenery->tree, at, stance.at, facet_is_geometry, NULL);
}

bool scenery_is_solid(const struct scenery *scenery, struct point at) {
    /* Most questions are about an ear, which this settles with no ray. */
    if (scenery->navmesh && navmesh_has_headroom_at(scenery->navmesh, at))
        return false;
    return solid_holds(scenery, at) && !is_over_floor(scenery, at);
}

bool scenery_find_air(const struct scenery *scenery, struct point at, struct point *air) {
    static const struct point nudges[] = {{0, 0, 0},  {0, 1, 0}, {0, -1, 0}, {1, 0, 0},
                                          {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}, {-1, 0, -1},
                                          {1, 0, -1}, {-1, 0, 1}};
    struct box near = box_round(
        (struct point[]){point_make(at.x - TOLERANCE_MM, at.y - TOLERANCE_MM, at.z - TOLERANCE_MM),
                         point_make(at.x + TOLERANCE_MM, at.y + TOLERANCE_MM, at.z + TOLERANCE_MM)},
        2);
    for (size_t i = 0; i < COUNT_OF(nudges); i++) {
        *air = point_make(at.x + nudges[i].x * TOLERANCE_MM, at.y + nudges[i].y * TOLERANCE_MM,
                          at.z + nudges[i].z * TOLERANCE_MM);
        if (!scenery_is_solid(scenery, *air))
            return true;
        if (!i && !scenery->holes.count &&
            !facet_tree_within(scenery->tree, near, facet_is_geometry, NULL))
            break;
    }
    return false;
}
