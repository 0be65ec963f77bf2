/* Tells air from solid, using the holes, the navigation mesh and ray tests. */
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

struct collider collider_near(const struct collider *collider, struct box box, int32_t margin_mm,
                              struct pool *pool, hole_list *kept) {
    kept->count = 0;
    for (size_t i = 0; i < collider->holes.count; i++) {
        struct demolition hole = collider->holes.items[i];
        uint64_t reach = (uint64_t)fixed_min(hole.radius_mm, UINT32_MAX - (uint32_t)margin_mm) +
                         (uint64_t)margin_mm;
        if (box_distance_squared(&box, hole.at) <= reach * reach)
            VEC_PUSH(pool, kept, hole);
    }
    return (struct collider){collider->tree, {kept->items, kept->count}, collider->navmesh};
}

bool facet_is_geometry(void *context, const struct facet *facet) {
    (void)context;
    return !facet->door;
}

/* Tells the inside of a solid from air, in a mesh that need not be watertight.
 *
 * A ray "comes out" if, at some point along it, it has crossed more back faces than front faces. So
 * an overlapping box makes no difference, and neither does a double-sided surface. From inside a
 * closed surface every ray comes out. Artists often leave out faces that nobody sees, so a point is
 * solid if enough of six rays come out. */

enum {
    THICKEST_WALL_MM = 3000, /* the thickest wall that is solid without a top face */
    SAME_LAYER_MM = 3,
    MOST_LAYERS = 32,
    FIRST_RAY_MM = 10000,
    LONGEST_RAY_MM = 2 * MESH_WIDTH_LIMIT_MM,
    WIDEST_PILLAR_MM = 10000,
    DIRECTION_ONE = 10000,
};

/* In opposite pairs. The diagonals measure the thickness where two walls meet. */
enum compass {
    UP,
    DOWN,
    EAST,
    WEST,
    SOUTH,
    NORTH,
    FIRST_DIAGONAL,
    DIRECTIONS = FIRST_DIAGONAL + 4
};

/* Each is slightly tilted, so that it seldom meets an edge, which would count twice. */
static const struct point directions[DIRECTIONS] = {
    {37, DIRECTION_ONE, 91},  {-37, -DIRECTION_ONE, -91}, {DIRECTION_ONE, 0, 73},
    {-DIRECTION_ONE, 0, -73}, {-73, 0, DIRECTION_ONE},    {73, 0, -DIRECTION_ONE},
    {7019, 0, 7123},          {-7019, 0, -7123},          {7123, 0, -7019},
    {-7123, 0, 7019}};

/* The triangles at one distance along a ray. `backs` is back faces minus front faces. */
struct ray_layer {
    int64_t distance_mm, backs;
};

struct ray_hits {
    struct point from, to;
    struct ray_layer layers[MOST_LAYERS + 1]; /* the nearest layers, in order */
    size_t count;
};

static bool add_layer(void *context, const struct facet *facet) {
    struct ray_hits *hits = context;
    if (facet->door)
        return false;
    struct ray_layer layer = {
        point_distance(hits->from, facet_crossing(facet, hits->from, hits->to)),
        facet_is_facing(facet, hits->from) ? -1 : 1};
    size_t place = hits->count;
    /* At equal distances a front face sorts first, whichever was visited first. */
    for (; place && 2 * hits->layers[place - 1].distance_mm + (hits->layers[place - 1].backs > 0) >
                        2 * layer.distance_mm + (layer.backs > 0);
         place--)
        hits->layers[place] = hits->layers[place - 1];
    hits->layers[place] = layer;
    hits->count += hits->count < MOST_LAYERS;
    return false;
}

struct ray_result {
    int64_t out_mm; /* the distance at which the ray comes out, or -1 */
    /* Its first hit is a back face that touches a front face, like a crate by a wall. */
    bool is_flush;
};

static struct ray_result cast(const struct facet_tree *tree, struct point from,
                              enum compass direction, int64_t length_mm) {
    struct point way = directions[direction];
    struct ray_hits hits;
    hits.from = from;
    hits.to = point_make(from.x + way.x * length_mm / DIRECTION_ONE,
                         from.y + way.y * length_mm / DIRECTION_ONE,
                         from.z + way.z * length_mm / DIRECTION_ONE);
    hits.count = 0;
    facet_tree_along(tree, from, hits.to, add_layer, &hits);
    struct ray_result result = {-1, false};
    int64_t depth = 0;
    for (size_t i = 0, layers = 0; i < hits.count && result.out_mm < 0; i++) {
        depth += hits.layers[i].backs;
        if (i + 1 == hits.count
                ? hits.count == MOST_LAYERS
                : hits.layers[i + 1].distance_mm - hits.layers[i].distance_mm <= SAME_LAYER_MM)
            continue;
        result.is_flush |= !layers++ && !depth;
        result.out_mm = depth > 0 ? hits.layers[i].distance_mm : -1;
    }
    return result;
}

/* Casts ever longer rays: the way out is usually near, and a long ray meets many triangles. */
static struct ray_result cast_outwards(const struct facet_tree *tree, struct point from,
                                       enum compass direction, int64_t most_mm) {
    int axis = direction <= DOWN ? 1 : direction <= WEST ? 0 : 2;
    const int64_t place[] = {from.x, from.y, from.z};
    int64_t edge_mm =
        direction % 2 ? place[axis] - tree->box.low[axis] : tree->box.high[axis] - place[axis];
    most_mm = fixed_clamp(edge_mm + 2 * (int64_t)SAME_LAYER_MM, 1, most_mm);
    for (int64_t length_mm = FIRST_RAY_MM;; length_mm *= 8) {
        struct ray_result result = cast(tree, from, direction, fixed_min(length_mm, most_mm));
        /* At the very end of a ray, half of a double-sided surface may be missed. */
        if (length_mm >= most_mm ||
            (result.out_mm >= 0 && result.out_mm + SAME_LAYER_MM < length_mm))
            return result;
    }
}

static bool comes_out(const struct facet_tree *tree, struct point from, enum compass direction) {
    return cast_outwards(tree, from, direction, LONGEST_RAY_MM).out_mm >= 0;
}

static bool is_between_backs(const struct facet_tree *tree, struct point at) {
    for (enum compass ahead = EAST; ahead < DIRECTIONS; ahead += 2) {
        int64_t ahead_mm = cast(tree, at, ahead, THICKEST_WALL_MM).out_mm;
        if (ahead_mm >= 0 && cast(tree, at, ahead + 1, THICKEST_WALL_MM - ahead_mm).out_mm >= 0)
            return true;
    }
    return false;
}

/* Of the four horizontal rays, all but `most_open` must come out or be flush. Flush hits alone are
 * the walls of a double-sided room, so also one ray must come out directly, or two after a flush
 * hit. */
static bool is_walled_in(const struct facet_tree *tree, struct point at, int64_t within_mm,
                         int most_open) {
    int outs = 0;
    for (enum compass side = EAST; side <= NORTH && most_open >= 0; side++) {
        struct ray_result result = cast_outwards(tree, at, side, within_mm);
        outs += result.out_mm < 0 ? 0 : result.is_flush ? 1 : 2;
        most_open -= result.out_mm < 0 && !result.is_flush;
    }
    return most_open >= 0 && outs >= 2;
}

/* Returns whether the winding of the triangles around a point suggests that it is inside a solid,
 * and it is in no hole. A hut with no inner faces looks solid too: only its floor shows
 * otherwise. */
static bool solid_holds(const struct collider *collider, struct point at) {
    const struct facet_tree *tree = collider->tree;
    if (collider_in_hole(collider, at))
        return false;
    struct point sky = point_make(at.x, fixed_max(tree->box.high[1], at.y) + 1, at.z);
    bool is_covered = facet_tree_along(tree, at, sky, facet_is_geometry, NULL);
    if (is_covered && comes_out(tree, at, UP))
        return comes_out(tree, at, DOWN) || is_walled_in(tree, at, LONGEST_RAY_MM, 1);
    /* A thin wall needs no top face, nor does a pillar that reaches the ceiling. */
    if (is_between_backs(tree, at))
        return is_walled_in(tree, at, LONGEST_RAY_MM, 0);
    return is_covered && is_walled_in(tree, at, WIDEST_PILLAR_MM, 0);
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
