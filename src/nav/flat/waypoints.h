/* Waypoints: the places where a search among solids lets a path bend. Each corner of a block has a
 * "fan" of them, which are the vertices of a polygon drawn round the body's arc about that corner.
 * A fan has two, unless the polygon might then close a gap or cover an end of the path. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "nav/flat/scene.h"

/* A path passes a waypoint with the corner on its left, or on its right. */
enum hand { HAND_LEFT, HAND_RIGHT, HANDS };

/* What one flood (flood.h) knows of passing a waypoint on one hand. */
struct visit {
    struct waypoint *waypoint;
    const struct visit *parent;
    int64_t cost_mm;
    uint32_t search; /* the rest is stale unless this is the current search's number */
    uint8_t hand;
    bool is_settled;
};

struct waypoint {
    struct point2 at;
    /* The outward normals of the polygon's edges, in the order of a path with the corner on its
     * left. Both are zero for the end of a path, which may be left in any direction. */
    struct unit before, after;
    struct visit visits[2][HANDS]; /* by the flood's direction */
};

struct fan {
    size_t count;
    struct waypoint items[]; /* only those where the body has room */
};

/* The fans that one query has needed. Initialise `arena` and `scene`. */
struct fans {
    struct arena arena;
    const struct scene *scene;
    struct point2 ends[2]; /* of the path that is being mended */
    struct map by_corner;
};

/* Returns the fan of a corner that sticks out, making it if it is new. */
struct fan *fans_at(struct fans *fans, const struct block *block, size_t corner);
void fans_forget(struct fans *fans);

/* Returns how far from its corner a waypoint can be. */
static inline int32_t fans_reach_mm(const struct scene *scene) {
    return scene->radius_mm + scene->radius_mm / 8 + 4;
}

/* Returns whether a leg from a to b, which starts or ends at the waypoint, touches its polygon
 * without entering it. No other leg can be part of a shortest path. */
bool waypoint_is_tangent(const struct waypoint *waypoint, enum hand hand, struct point2 a,
                         struct point2 b);
