/* A triangle of floor, in the form that gives its height quickly. */
#ifndef TROUPE_WORLD_MESH_SURFACE_H
#define TROUPE_WORLD_MESH_SURFACE_H

#include "world/mesh/rays_facet.h"
#include "world/plane.h"

enum { SURFACE_SLOPE_ONE = 1 << 24 };

struct surface {
    struct point2 corners[3]; /* each is to the left of the line between the other two */
    int32_t y;                /* at the first corner */
    int32_t slope_x, slope_z; /* in units of SURFACE_SLOPE_ONE */
    bool covered;             /* some other floor lies just above a part of it, */
    bool hidden;              /* and by enough for a walker to notice */
    uint32_t beyond[3];       /* in a tile, the surface that shares each edge, plus 1; or 0 */
};

/* Whether a walker might stand on it. Either winding will do, but for the underside of a solid. */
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

/* Of its plane, which goes on beyond the triangle. */
static inline int32_t surface_height(const struct surface *surface, struct point2 at) {
    int64_t rise = (int64_t)(at.x - surface->corners[0].x) * surface->slope_x +
                   (int64_t)(at.z - surface->corners[0].z) * surface->slope_z;
    /* The offset keeps the dividend positive, so that the division rounds down. */
    const int64_t offset = INT64_C(1) << 32;
    uint64_t raised = (uint64_t)(rise + SURFACE_SLOPE_ONE / 2 + offset * SURFACE_SLOPE_ONE);
    return (int32_t)(surface->y + (int64_t)(raised / SURFACE_SLOPE_ONE) - offset);
}

/* Edges included. */
static inline bool surface_covers(const struct surface *surface, struct point2 at) {
    const struct point2 *corners = surface->corners;
    return (point2_side(corners[0], corners[1], at) | point2_side(corners[1], corners[2], at) |
            point2_side(corners[2], corners[0], at)) >= 0;
}

#endif
