/* A surface is a floor triangle, stored as a plane so that heights are quick to compute. */
#ifndef TROUPE_WORLD_MESH_SURFACE_H
#define TROUPE_WORLD_MESH_SURFACE_H

#include "world/mesh/facet.h"
#include "world/plane.h"

enum { SURFACE_SLOPE_ONE = 1 << 24 };

struct surface {
    struct point2 corners[3]; /* each is left of the line between the other two */
    int32_t y;                /* at the first corner */
    int32_t slope_x, slope_z; /* in units of SURFACE_SLOPE_ONE */
    bool covered;             /* another floor lies just above part of it */
    bool hidden;              /* and that floor is high enough above for a walker to notice */
    uint32_t beyond[3];       /* in a tile, the index + 1 of the surface across each edge, or 0 */
};

/* Returns whether a walker might stand on the facet. Either winding counts, except the underside of
 * a solid. */
static inline bool facet_is_floor(const struct facet *facet) {
    return !facet->door && !facet->is_wall && !(facet->is_shell && facet->normal.y < 0);
}

/* The facet must not be a wall. */
static inline struct surface surface_of_facet(const struct facet *facet) {
    struct vector normal = vector_shortened(facet->normal);
    bool up = normal.y > 0;
    int64_t one = up ? -SURFACE_SLOPE_ONE : SURFACE_SLOPE_ONE;
    return (struct surface){{point2_of(facet->corners[0]), point2_of(facet->corners[1 + up]),
                             point2_of(facet->corners[2 - up])},
                            facet->corners[0].y,
                            (int32_t)fixed_scale(normal.x, one, fixed_abs(normal.y)),
                            (int32_t)fixed_scale(normal.z, one, fixed_abs(normal.y)),
                            .covered = false};
}

/* Returns the height of the surface's plane, which extends beyond the triangle. */
static inline int32_t surface_height(const struct surface *surface, struct point2 at) {
    int64_t rise = (int64_t)(at.x - surface->corners[0].x) * surface->slope_x +
                   (int64_t)(at.z - surface->corners[0].z) * surface->slope_z;
    /* The offset keeps the dividend positive, so that the division rounds down. */
    const int64_t offset = INT64_C(1) << 32;
    uint64_t raised = (uint64_t)(rise + SURFACE_SLOPE_ONE / 2 + offset * SURFACE_SLOPE_ONE);
    return (int32_t)(surface->y + (int64_t)(raised / SURFACE_SLOPE_ONE) - offset);
}

/* Returns whether the triangle contains the point in the ground plane, edges included. */
static inline bool surface_covers(const struct surface *surface, struct point2 at) {
    const struct point2 *corners = surface->corners;
    return (point2_side(corners[0], corners[1], at) | point2_side(corners[1], corners[2], at) |
            point2_side(corners[2], corners[0], at)) >= 0;
}

#endif
