/* Telling the inside of a solid from the air, in a mesh that need not be watertight.
 *
 * A ray comes out if, anywhere along it, it has passed more backs of triangles than fronts. So a
 * box that overlaps this one makes no difference, and neither does a double-sided surface. Every
 * ray from inside a closed surface comes out. Faces that nobody sees are often left out, so a point
 * is solid if enough of six rays do. */
#include "world/mesh/solid.h"

enum {
    THICKEST_WALL_MM = 3000, /* of those that need no top */
    SAME_LAYER_MM = 3,
    MOST_LAYERS = 32,
    FIRST_RAY_MM = 10000,
    LONGEST_RAY_MM = 2 * MESH_WIDTH_LIMIT_MM,
    WIDEST_PILLAR_MM = 10000,
    DIRECTION_ONE = 10000,
};

/* In opposite pairs. The diagonals find how thick two walls are where they meet. */
enum direction {
    UP,
    DOWN,
    EAST,
    WEST,
    SOUTH,
    NORTH,
    FIRST_DIAGONAL,
    DIRECTIONS = FIRST_DIAGONAL + 4
};

/* Each leans a little, so that it seldom meets an edge, which would count twice. */
static const struct point directions[DIRECTIONS] = {
    {37, DIRECTION_ONE, 91},  {-37, -DIRECTION_ONE, -91}, {DIRECTION_ONE, 0, 73},
    {-DIRECTION_ONE, 0, -73}, {-73, 0, DIRECTION_ONE},    {73, 0, -DIRECTION_ONE},
    {7019, 0, 7123},          {-7019, 0, -7123},          {7123, 0, -7019},
    {-7123, 0, 7019}};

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

/* What a ray finds. */
struct finding {
    int64_t out_mm; /* how far it goes before it comes out; -1 if it does not */
    bool is_flush;  /* it first meets a back with a front against it, as of a crate by a wall */
};

static struct finding bore(const struct facet_tree *tree, struct point from,
                           enum direction direction, int64_t length_mm) {
    struct point way = directions[direction];
    struct boring boring;
    boring.from = from;
    boring.to = point_make(from.x + way.x * length_mm / DIRECTION_ONE,
                           from.y + way.y * length_mm / DIRECTION_ONE,
                           from.z + way.z * length_mm / DIRECTION_ONE);
    boring.count = 0;
    facet_tree_along(tree, from, boring.to, add_layer, &boring);
    struct finding finding = {-1, false};
    int64_t depth = 0;
    for (size_t i = 0, layers = 0; i < boring.count && finding.out_mm < 0; i++) {
        depth += boring.layers[i].backs;
        if (i + 1 == boring.count
                ? boring.count == MOST_LAYERS
                : boring.layers[i + 1].distance_mm - boring.layers[i].distance_mm <= SAME_LAYER_MM)
            continue;
        finding.is_flush |= !layers++ && !depth;
        finding.out_mm = depth > 0 ? boring.layers[i].distance_mm : -1;
    }
    return finding;
}

/* Ever longer rays, since a way out is mostly near and a long ray meets many triangles. */
static struct finding look(const struct facet_tree *tree, struct point from,
                           enum direction direction, int64_t most_mm) {
    int axis = direction <= DOWN ? 1 : direction <= WEST ? 0 : 2;
    const int64_t place[] = {from.x, from.y, from.z};
    int64_t edge_mm =
        direction % 2 ? place[axis] - tree->box.low[axis] : tree->box.high[axis] - place[axis];
    most_mm = fixed_clamp(edge_mm + 2 * (int64_t)SAME_LAYER_MM, 1, most_mm);
    for (int64_t length_mm = FIRST_RAY_MM;; length_mm *= 8) {
        struct finding finding = bore(tree, from, direction, fixed_min(length_mm, most_mm));
        /* At the ray's very end, half of a double-sided surface may be missing. */
        if (length_mm >= most_mm ||
            (finding.out_mm >= 0 && finding.out_mm + SAME_LAYER_MM < length_mm))
            return finding;
    }
}

static bool comes_out(const struct facet_tree *tree, struct point from, enum direction direction) {
    return look(tree, from, direction, LONGEST_RAY_MM).out_mm >= 0;
}

static bool is_between_backs(const struct facet_tree *tree, struct point at) {
    for (enum direction ahead = EAST; ahead < DIRECTIONS; ahead += 2) {
        int64_t ahead_mm = bore(tree, at, ahead, THICKEST_WALL_MM).out_mm;
        if (ahead_mm >= 0 && bore(tree, at, ahead + 1, THICKEST_WALL_MM - ahead_mm).out_mm >= 0)
            return true;
    }
    return false;
}

/* Of the four level rays, all but `most_open` must come out or be flush. Flush ones alone are the
 * walls of a double-sided room, so one must come out plainly, or two after being flush. */
static bool is_walled_in(const struct facet_tree *tree, struct point at, int64_t within_mm,
                         int most_open) {
    int outs = 0;
    for (enum direction side = EAST; side <= NORTH && most_open >= 0; side++) {
        struct finding finding = look(tree, at, side, within_mm);
        outs += finding.out_mm < 0 ? 0 : finding.is_flush ? 1 : 2;
        most_open -= finding.out_mm < 0 && !finding.is_flush;
    }
    return most_open >= 0 && outs >= 2;
}

bool solid_holds(const struct scenery *scenery, struct point at) {
    const struct facet_tree *tree = scenery->tree;
    if (scenery_in_hole(scenery, at))
        return false;
    struct point sky = point_make(at.x, fixed_max(tree->box.high[1], at.y) + 1, at.z);
    bool is_covered = facet_tree_along(tree, at, sky, facet_is_geometry, NULL);
    if (is_covered && comes_out(tree, at, UP))
        return comes_out(tree, at, DOWN) || is_walled_in(tree, at, LONGEST_RAY_MM, 1);
    /* A thin wall needs no top, and nor does a pillar that reaches the ceiling. */
    if (is_between_backs(tree, at))
        return is_walled_in(tree, at, LONGEST_RAY_MM, 0);
    return is_covered && is_walled_in(tree, at, WIDEST_PILLAR_MM, 0);
}
