/* Telling the inside of a solid from the air, in a mesh that need not be watertight.
 *
 * A ray comes out if, anywhere along it, it has passed more backs of triangles than fronts. So a
 * box that overlaps this one makes no difference, and neither does a double-sided surface. Every
 * ray from inside a closed surface comes out. Faces that nobody sees are often left out, so a point
 * is solid if enough of six rays do. */
#include "world/solid.h"

enum {
    LEAST_ROOM_MM = 1500, /* anything narrower is a wall or a post, even with no top or bottom */
    SAME_LAYER_MM = 3,
    MOST_LAYERS = 32,
    FIRST_RAY_MM = 8000,
    DIRECTION_ONE = 10000,
};

enum direction { UP, DOWN, EAST, WEST, SOUTH, NORTH, DIRECTIONS };

/* Each leans a little, so that it seldom meets an edge, which would count twice. */
static const struct point directions[DIRECTIONS] = {
    {37, DIRECTION_ONE, 91},  {-37, -DIRECTION_ONE, -91}, {DIRECTION_ONE, 0, 73},
    {-DIRECTION_ONE, 0, -73}, {-73, 0, DIRECTION_ONE},    {73, 0, -DIRECTION_ONE}};

/* The triangles at one distance along a ray: backs less fronts. */
struct layer {
    int64_t distance_mm, backs;
};

struct boring {
    struct point from, to;
    struct layer layers[MOST_LAYERS + 1]; /* the nearest, in order */
    size_t count;
};

static bool add_layer(void *context, const struct facet *facet) {
    struct boring *boring = context;
    if (facet->door)
        return false;
    struct layer layer = {
        point_distance(boring->from, facet_crossing(facet, boring->from, boring->to)),
        facet_is_facing(facet, boring->from) ? -1 : 1};
    size_t place = boring->count;
    /* Of two at one distance the front comes first, whichever was met first. */
    for (; place &&
           2 * boring->layers[place - 1].distance_mm + (boring->layers[place - 1].backs > 0) >
               2 * layer.distance_mm + (layer.backs > 0);
         place--)
        boring->layers[place] = boring->layers[place - 1];
    boring->layers[place] = layer;
    boring->count += boring->count < MOST_LAYERS;
    return false;
}

/* How far a ray goes before it comes out; -1 if it does not. */
static int64_t way_out_mm(const struct facet_tree *tree, struct point from,
                          enum direction direction, int64_t length_mm) {
    struct point way = directions[direction];
    struct boring boring;
    boring.from = from;
    boring.to = point_make(from.x + way.x * length_mm / DIRECTION_ONE,
                           from.y + way.y * length_mm / DIRECTION_ONE,
                           from.z + way.z * length_mm / DIRECTION_ONE);
    boring.count = 0;
    facet_tree_along(tree, from, boring.to, add_layer, &boring);
    int64_t depth = 0;
    for (size_t i = 0; i < boring.count; i++) {
        depth += boring.layers[i].backs;
        bool ends_layer =
            i + 1 == boring.count
                ? boring.count < MOST_LAYERS
                : boring.layers[i + 1].distance_mm - boring.layers[i].distance_mm > SAME_LAYER_MM;
        if (depth > 0 && ends_layer)
            return boring.layers[i].distance_mm;
    }
    return -1;
}

/* Ever longer rays, since a way out is mostly near and a long ray meets many triangles. */
static bool comes_out(const struct facet_tree *tree, struct point from, enum direction direction) {
    int axis = direction <= DOWN ? 1 : direction <= WEST ? 0 : 2;
    int64_t place = axis == 0 ? from.x : axis == 1 ? from.y : from.z;
    int64_t most_mm =
        1 + (direction % 2 ? place - tree->box.low[axis] : tree->box.high[axis] - place);
    most_mm = fixed_min(most_mm, INT64_C(2) * MESH_WIDTH_LIMIT_MM);
    for (int64_t length_mm = direction <= DOWN ? 2 * most_mm : FIRST_RAY_MM; most_mm > 0;
         length_mm *= 8) {
        length_mm = fixed_min(length_mm, most_mm + SAME_LAYER_MM);
        int64_t out_mm = way_out_mm(tree, from, direction, length_mm);
        /* At the ray's very end, half of a double-sided surface may be missing. */
        if (length_mm > most_mm || (out_mm >= 0 && out_mm + SAME_LAYER_MM < length_mm))
            return out_mm >= 0;
    }
    return false;
}

static bool is_between_backs(const struct facet_tree *tree, struct point at, enum direction ahead) {
    int64_t ahead_mm = way_out_mm(tree, at, ahead, LEAST_ROOM_MM);
    return ahead_mm >= 0 && way_out_mm(tree, at, ahead + 1, LEAST_ROOM_MM - ahead_mm) >= 0;
}

bool solid_holds(const struct scenery *scenery, struct point at) {
    const struct facet_tree *tree = scenery->tree;
    bool has_top = comes_out(tree, at, UP);
    if ((!has_top && !is_between_backs(tree, at, EAST) && !is_between_backs(tree, at, SOUTH)) ||
        scenery_in_hole(scenery, at))
        return false;
    if (has_top && comes_out(tree, at, DOWN))
        return true;
    int open_sides = 0;
    for (enum direction side = EAST; side < DIRECTIONS && open_sides <= has_top; side++)
        open_sides += !comes_out(tree, at, side);
    return open_sides <= has_top;
}
