/* What is solid in a mesh, which says so only by the way that its triangles face.
 *
 * The inside of a closed surface that faces outwards is solid. Open surfaces are taken for a wall
 * only where their backs are close together and nearly all round a point, since a room whose walls
 * face outwards looks just the same but for its size. A double-sided surface has no back. */
#include "world/rays_scenery.h"

enum {
    TOLERANCE_MM = 2,
    LEAST_ROOM_MM = 1500, /* across, in every direction */
    FARTHEST_SIDE_MM = 1000000,
    LEAN_X_MM = 37,
    LEAN_Z_MM = 91,
    MOST_LAYERS = 16,
};

/* The open surfaces at one distance along a line: backs less fronts. */
struct layer {
    int64_t distance_mm, backs;
};

struct winding {
    struct point from;
    int64_t backs;
};

struct boring {
    struct point from, to;
    struct layer layers[MOST_LAYERS + 1]; /* the nearest, in order */
    size_t count;
};

bool scenery_in_hole(const struct scenery *scenery, struct point at) {
    for (size_t i = 0; i < scenery->holes.count; i++) {
        const struct demolition *hole = &scenery->holes.items[i];
        uint64_t radius = (uint64_t)fixed_min(hole->radius_mm, UINT32_MAX);
        if (point_distance_squared(at, hole->at) <= radius * radius)
            return true;
    }
    return false;
}

static bool add_layer(void *context, const struct facet *facet) {
    struct boring *boring = context;
    if (facet->door || facet->is_shell)
        return false;
    struct vector line =
        vector_between(boring->from, facet_crossing(facet, boring->from, boring->to));
    int64_t distance_mm = fixed_abs(line.x + line.y + line.z);
    size_t place = 0;
    while (place < boring->count && boring->layers[place].distance_mm < distance_mm)
        place++;
    if (place == boring->count || boring->layers[place].distance_mm != distance_mm) {
        for (size_t i = boring->count; i > place; i--)
            boring->layers[i] = boring->layers[i - 1];
        boring->layers[place] = (struct layer){distance_mm, 0};
        boring->count += boring->count < MOST_LAYERS;
    }
    boring->layers[place].backs += facet_is_facing(facet, boring->from) ? -1 : 1;
    return false;
}

/* How far along an axis a line first comes out of something that it has not gone into; -1 if it
 * does not. A layer counts once, since a line through an edge meets two triangles. */
static int64_t way_out_mm(const struct scenery *scenery, struct point from, int axis,
                          int64_t step_mm) {
    struct boring boring;
    boring.from = from;
    boring.to = point_make(from.x + (axis == 0) * step_mm, from.y + (axis == 1) * step_mm,
                           from.z + (axis == 2) * step_mm);
    boring.count = 0;
    facet_tree_along(scenery->tree, from, boring.to, add_layer, &boring);
    int64_t depth = 0;
    for (size_t i = 0; i < boring.count; i++) {
        depth += fixed_clamp(boring.layers[i].backs, -1, 1);
        if (depth > 0)
            return boring.layers[i].distance_mm;
    }
    return -1;
}

static bool is_between_backs(const struct scenery *scenery, struct point at, int axis) {
    int64_t ahead_mm = way_out_mm(scenery, at, axis, LEAST_ROOM_MM);
    return ahead_mm >= 0 && way_out_mm(scenery, at, axis, ahead_mm - LEAST_ROOM_MM) >= 0;
}

static bool wind(void *context, const struct facet *facet) {
    struct winding *winding = context;
    if (facet->is_shell)
        winding->backs += facet_is_facing(facet, winding->from) ? -1 : 1;
    return false;
}

/* The line leans a little, so that it seldom meets an edge, which would count twice. */
static bool leaves_shell(const struct scenery *scenery, struct point from, int64_t way) {
    struct winding winding = {from, 0};
    struct point to =
        point_make(from.x + LEAN_X_MM, from.y + way * FARTHEST_SIDE_MM, from.z + LEAN_Z_MM);
    facet_tree_along(scenery->tree, from, to, wind, &winding);
    return winding.backs > 0;
}

/* Walls are often left open above and below, and anything may lack one side. */
static bool is_solid(const struct scenery *scenery, struct point at) {
    if (leaves_shell(scenery, at, 1) && leaves_shell(scenery, at, -1))
        return true;
    if (!is_between_backs(scenery, at, 0) && !is_between_backs(scenery, at, 1) &&
        !is_between_backs(scenery, at, 2))
        return false;
    int open[3] = {0};
    for (int i = 0; i < 6; i++)
        open[i / 2] +=
            way_out_mm(scenery, at, i / 2, i % 2 ? FARTHEST_SIDE_MM : -FARTHEST_SIDE_MM) < 0;
    return open[0] + open[2] == 0 || open[0] + open[1] + open[2] == 1;
}

bool scenery_find_air(const struct scenery *scenery, struct point at, struct point *air) {
    static const struct point nudges[] = {{0, 0, 0},  {0, 1, 0}, {0, -1, 0}, {1, 0, 0},
                                          {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}, {-1, 0, -1},
                                          {1, 0, -1}, {-1, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(nudges); i++) {
        *air = point_make(at.x + nudges[i].x * TOLERANCE_MM, at.y + nudges[i].y * TOLERANCE_MM,
                          at.z + nudges[i].z * TOLERANCE_MM);
        if (!is_solid(scenery, *air) || scenery_in_hole(scenery, *air))
            return true;
    }
    return false;
}
