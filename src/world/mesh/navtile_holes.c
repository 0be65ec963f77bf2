/* Finds what demolitions leave in a walker's way: the remains of walls ("rubble"), and the rims of
 * holes in solids. */
#include "world/mesh/navtile_builder.h"

#include "base/sort.h"

enum {
    /* Rubble may reach this far into a hole, because it has straight edges. */
    BITE_MM = RUBBLE_MM / 2,
    MOST_CORNERS = POLYGON_CORNER_LIMIT - 4,
    RIM_SEGMENT_MM = 100,
    MOST_RIM_SEGMENTS = 4096,
    RIM_TEST_EVERY = 16, /* points; a solid with a side missing has no face to cross there */
    RIM_LAYER_MM = 32,   /* floors at nearly the same height share a rim */
};

/* A convex piece of a wall, from which the holes before `hole` have been removed. */
struct rubble {
    struct polygon polygon;
    size_t hole;
};

enum rim_verdict { RIM_UNTESTED, RIM_IN_AIR, RIM_IN_SOLID };

/* A circle around a hole at one height. */
struct rim {
    struct rim *next;
    size_t count;
    struct rim_point {
        struct point at;
        enum rim_verdict verdict;
    } points[];
};

bool hole_meets_box(struct demolition hole, struct box box) {
    uint64_t radius_mm = (uint64_t)fixed_min(hole.radius_mm, UINT32_MAX);
    return box_distance_squared(&box, hole.at) <= radius_mm * radius_mm;
}

static int compare_holes(const void *a, const void *b) {
    const struct demolition *first = a;
    const struct demolition *second = b;
    const int orders[] = {compare_numbers(second->radius_mm, first->radius_mm),
                          compare_numbers(first->at.x, second->at.x),
                          compare_numbers(first->at.y, second->at.y)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return compare_numbers(first->at.z, second->at.z);
}

/* The holes are sorted, because the shape of rubble depends on their order. */
void tile_gather_holes(struct tile_builder *builder, struct box near) {
    collider_near(&(struct collider){.holes = builder->navmesh->demolitions}, near, 0,
                  builder->pool, &builder->holes);
    struct demolition *holes = builder->holes.items;
    sort_items(holes, builder->holes.count, sizeof *holes, compare_holes);
    size_t kept = 0;
    for (size_t i = 0; i < builder->holes.count; i++)
        if (!kept || compare_holes(&holes[kept - 1], &holes[i]))
            holes[kept++] = holes[i];
    builder->holes.count = kept;
}

bool tile_has_hole_near(const struct tile_builder *builder, const struct point corners[3]) {
    for (size_t i = 0; i < builder->holes.count; i++)
        if (hole_meets_box(builder->holes.items[i], box_around(corners, 3)))
            return true;
    return false;
}

static struct collider tile_collider(const struct tile_builder *builder) {
    return (struct collider){.tree = builder->navmesh->tree,
                             .holes = {builder->holes.items, builder->holes.count},
                             .navmesh = builder->navmesh->level};
}

bool tile_is_solid_at(const struct tile_builder *builder, struct point at) {
    struct collider collider = tile_collider(builder);
    return collider_is_solid(&collider, at);
}

static struct point furthest_corner(const struct polygon *polygon, struct point from) {
    struct point furthest = polygon->corners[0];
    for (size_t i = 1; i < polygon->count; i++)
        if (point_distance_squared(polygon->corners[i], from) >
            point_distance_squared(furthest, from))
            furthest = polygon->corners[i];
    return furthest;
}

/* Cuts a polygon by the plane that faces a point and is just inside the hole. Returns the part
 * beyond that plane, and leaves the rest. */
static struct polygon cut_towards(struct polygon *polygon, struct demolition hole,
                                  struct point to) {
    struct vector out = vector_shortened(vector_between(hole.at, to));
    int64_t limit = fixed_sqrt((uint64_t)vector_dot(out, out)) * (hole.radius_mm - BITE_MM);
    int64_t beyond[POLYGON_CORNER_LIMIT];
    int64_t within[POLYGON_CORNER_LIMIT];
    for (size_t i = 0; i < polygon->count; i++) {
        beyond[i] = vector_dot(out, vector_between(hole.at, polygon->corners[i])) - limit;
        within[i] = -beyond[i];
    }
    struct polygon outer = *polygon;
    polygon_keep(&outer, beyond);
    polygon_keep(polygon, within);
    return outer;
}

/* Cuts off one corner after another as rubble, until the rest is inside the hole. Returns whether
 * there was any such rest. */
static bool pare(struct tile_builder *builder, struct polygon polygon, size_t number) {
    struct demolition hole = builder->holes.items[number];
    bool is_hit = false;
    while (polygon.count >= 3) {
        struct point corner = furthest_corner(&polygon, hole.at);
        if (point_distance(corner, hole.at) <= hole.radius_mm)
            return true;
        if (polygon.count > MOST_CORNERS) {
            struct polygon half;
            size_t middle = polygon.count / 2;
            polygon_of_points(polygon.corners + middle, polygon.count - middle, &half);
            half.corners[half.count++] = polygon.corners[0];
            polygon.count = middle + 1;
            is_hit |= pare(builder, half, number);
            continue;
        }
        struct rubble outer = {cut_towards(&polygon, hole, corner), number + 1};
        VEC_PUSH(builder->pool, &builder->rubble, outer);
    }
    return is_hit;
}

/* Pushes what one more hole leaves of a piece. */
static void apply_hole(struct tile_builder *builder, struct rubble piece) {
    struct demolition hole = builder->holes.items[piece.hole];
    size_t before = builder->rubble.count;
    if (hole.radius_mm > RUBBLE_MM &&
        hole_meets_box(hole, box_around(piece.polygon.corners, piece.polygon.count)) &&
        pare(builder, piece.polygon, piece.hole))
        return;
    builder->rubble.count = before;
    piece.hole++;
    VEC_PUSH(builder->pool, &builder->rubble, piece);
}

void tile_add_rubble(struct tile_builder *builder, const struct facet *wall) {
    struct rubble piece = {.hole = 0};
    polygon_of_points(wall->corners, 3, &piece.polygon);
    if (!polygon_clip(&piece.polygon, rectangle_grown(builder->bounds, builder->navmesh->reach_mm)))
        return;
    builder->rubble.count = 0;
    VEC_PUSH(builder->pool, &builder->rubble, piece);
    while (builder->rubble.count) {
        piece = builder->rubble.items[--builder->rubble.count];
        const struct point *corners = piece.polygon.corners;
        if (piece.hole < builder->holes.count)
            apply_hole(builder, piece);
        for (size_t i = 2; piece.hole == builder->holes.count && i < piece.polygon.count; i++)
            tile_add_extra(builder, (struct point[]){corners[0], corners[i - 1], corners[i]}, 3,
                           EXTRA_RUBBLE);
    }
}

static struct rim *make_rim(struct tile_builder *builder, struct demolition hole, int64_t rise_mm) {
    int64_t radius_mm = fixed_sqrt((uint64_t)(hole.radius_mm * hole.radius_mm - rise_mm * rise_mm));
    size_t count = (size_t)fixed_min(8 + 6 * radius_mm / RIM_SEGMENT_MM, MOST_RIM_SEGMENTS) / 4 * 4;
    struct rim *rim = pool_alloc(builder->pool, 1, sizeof *rim + count * sizeof *rim->points);
    rim->next = builder->last_rim;
    rim->count = count;
    builder->last_rim = rim;
    for (size_t i = 0; i < count / 4; i++) {
        struct point out = point_offset((struct point){0}, FULL_TURN * (int64_t)i / (int64_t)count,
                                        (struct point){0, 0, (int32_t)(radius_mm + RUBBLE_MM)});
        for (size_t turns = 0; turns < 4; turns++, out = (struct point){out.z, 0, -out.x})
            rim->points[i + turns * count / 4].at = point_make(
                (int64_t)hole.at.x + out.x, hole.at.y + rise_mm, (int64_t)hole.at.z + out.z);
    }
    return rim;
}

/* Returns a hole's rim at about a height, or NULL if it has none there. */
static struct rim *rim_at(struct tile_builder *builder, size_t number, int32_t y) {
    struct demolition hole = builder->holes.items[number];
    int64_t layer = fixed_div_floor((int64_t)y - hole.at.y + RIM_LAYER_MM / 2, RIM_LAYER_MM);
    if (hole.radius_mm <= fixed_abs(layer * RIM_LAYER_MM) || hole.radius_mm > MESH_WIDTH_LIMIT_MM)
        return NULL;
    uint64_t key = (uint64_t)number << 32 | (uint32_t)layer;
    struct rim *rim = map_get(&builder->rims, key);
    if (!rim) {
        rim = make_rim(builder, hole, layer * RIM_LAYER_MM);
        map_put(builder->pool, &builder->rims, key, rim);
    }
    return rim;
}

/* Returns whether two points of a rim have nothing between them that could bound a solid. */
static bool is_same_space(const struct tile_builder *builder, struct point a, struct point b) {
    struct collider collider = tile_collider(builder);
    return collider_in_hole(&collider, a) == collider_in_hole(&collider, b) &&
           !facet_tree_along(collider.tree, a, b, facet_is_geometry, NULL);
}

/* The full test takes many long rays, so most points copy the verdict of the one before. */
static bool is_in_solid(const struct tile_builder *builder, struct rim *rim, size_t i) {
    struct rim_point *point = &rim->points[i];
    if (point->verdict == RIM_UNTESTED && i % RIM_TEST_EVERY && point[-1].verdict != RIM_UNTESTED &&
        is_same_space(builder, point[-1].at, point->at))
        point->verdict = point[-1].verdict;
    if (point->verdict == RIM_UNTESTED)
        point->verdict = tile_is_solid_at(builder, point->at) ? RIM_IN_SOLID : RIM_IN_AIR;
    return point->verdict == RIM_IN_SOLID;
}

void tile_visit_rim(struct tile_builder *builder, size_t hole, int32_t y, struct rectangle near,
                    rim_visitor *visit, void *context) {
    struct rim *rim = rim_at(builder, hole, y);
    for (size_t i = 0; rim && i < rim->count; i++) {
        size_t before = i ? i - 1 : rim->count - 1;
        const struct point ends[] = {rim->points[before].at, rim->points[i].at};
        if (!rectangle_meets(
                rectangle_around((struct point2[]){point2_of(ends[0]), point2_of(ends[1])}, 2),
                near))
            continue;
        struct polygon segment;
        polygon_of_points(ends, 2, &segment);
        if (polygon_clip(&segment, near) &&
            (is_in_solid(builder, rim, before) || is_in_solid(builder, rim, i)))
            visit(context, &segment);
    }
}

void tile_forget_rims(struct tile_builder *builder) {
    map_release(builder->pool, &builder->rims);
    while (builder->last_rim) {
        const struct rim *rim = builder->last_rim;
        builder->last_rim = rim->next;
        pool_free(builder->pool, rim);
    }
}
