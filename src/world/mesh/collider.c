/* Tells air from solid, using the holes, the navigation mesh and the ray tests of solid.c. */
#include "world/mesh/collider.h"

#include "world/mesh/navmesh_query.h"

enum { TOLERANCE_MM = 2, ABOVE_FLOOR_MM = 10 };

bool collider_in_hole(const struct collider *collider, struct point at) {
    for (size_t i = 0; i < collider->holes.count; i++) {
        const struct demolition *hole = &collider->holes.items[i];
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

/* Space above a walkable floor is a room, whichever way its walls face. */
static bool is_over_floor(const struct collider *collider, struct point at) {
    struct navpoint location;
    if (!collider->navmesh || !navpoint_beneath(collider->navmesh, at, &location))
        return false;
    location.at.y += ABOVE_FLOOR_MM;
    return !facet_tree_along(collider->tree, at, location.at, facet_is_geometry, NULL);
}

bool collider_is_solid(const struct collider *collider, struct point at) {
    /* Most queries are at ear height above a floor, which this answers without a ray. */
    if (collider->navmesh && navmesh_has_headroom_at(collider->navmesh, at))
        return false;
    return solid_holds(collider, at) && !is_over_floor(collider, at);
}

bool collider_find_air(const struct collider *collider, struct point at, struct point *air) {
    static const struct point nudges[] = {{0, 0, 0},  {0, 1, 0}, {0, -1, 0}, {1, 0, 0},
                                          {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}, {-1, 0, -1},
                                          {1, 0, -1}, {-1, 0, 1}};
    struct box near = box_around(
        (struct point[]){point_make(at.x - TOLERANCE_MM, at.y - TOLERANCE_MM, at.z - TOLERANCE_MM),
                         point_make(at.x + TOLERANCE_MM, at.y + TOLERANCE_MM, at.z + TOLERANCE_MM)},
        2);
    for (size_t i = 0; i < COUNT_OF(nudges); i++) {
        *air = point_make(at.x + nudges[i].x * TOLERANCE_MM, at.y + nudges[i].y * TOLERANCE_MM,
                          at.z + nudges[i].z * TOLERANCE_MM);
        if (!collider_is_solid(collider, *air))
            return true;
        if (!i && !collider->holes.count &&
            !facet_tree_within(collider->tree, near, facet_is_geometry, NULL))
            break;
    }
    return false;
}
