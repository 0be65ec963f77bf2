/* Cutting doorways into a mesh level. A size or facing that a door omits is measured from the
 * walls. */
#include "content/compile/compiler.h"

enum {
    USUAL_WIDTH_MM = 1000,
    USUAL_HEIGHT_MM = 2100,
    USUAL_THICKNESS_MM = 200,
    SEARCH_MM = 10000, /* how far to look for jambs and the lintel */
    DROP_MM = 2000,    /* how far above its threshold a door may be given */
    SLICE_MM = 1000,   /* the height at which jambs are looked for */
};

static const struct range range_side = {3, 0, MESH_DOOR_SIZE_LIMIT_MM, " metres"};

/* The segments in which a horizontal plane cuts the triangles near a point. */
struct wall_slice {
    struct point centre;
    VEC(struct point) ends; /* two per segment */
};

static struct wall_slice slice_around(struct pool *pool, const struct mesh *mesh,
                                      struct point centre) {
    struct wall_slice slice = {.centre = centre};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        for (size_t k = 0; k < 3; k++) {
            struct point a = mesh->vertices.items[corners[k]];
            struct point b = mesh->vertices.items[corners[(k + 1) % 3]];
            if ((a.y > centre.y) != (b.y > centre.y))
                VEC_PUSH(pool, &slice.ends,
                         point_between(a, b, fixed_abs(centre.y - a.y), fixed_abs(b.y - a.y)));
        }
    }
    return slice;
}

/* Returns (a - origin) . (b - origin), in X and Z only. */
static int64_t dot(struct point origin, struct point a, struct point b) {
    return ((int64_t)a.x - origin.x) * ((int64_t)b.x - origin.x) +
           ((int64_t)a.z - origin.z) * ((int64_t)b.z - origin.z);
}

/* Finds the nearest point on a wall. If `other` is given, only points roughly opposite it count. */
static bool find_jamb(const struct wall_slice *slice, const struct point *other,
                      struct point *jamb) {
    int64_t least = SEARCH_MM;
    for (size_t i = 0; i < slice->ends.count; i += 2) {
        struct point a = slice->ends.items[i];
        struct point b = slice->ends.items[i + 1];
        int64_t whole = fixed_max(dot(a, b, b), 1);
        struct point near =
            point_between(a, b, fixed_clamp(dot(a, b, slice->centre), 0, whole), whole);
        int64_t distance = point_distance(slice->centre, near);
        if (distance < least && (!other || 2 * dot(slice->centre, near, *other) <
                                               -distance * point_distance(slice->centre, *other))) {
            least = distance;
            *jamb = near;
        }
    }
    return least < SEARCH_MM;
}

static bool find_jambs(struct pool *pool, const struct mesh *mesh, const struct doorway *doorway,
                       struct point jambs[2]) {
    struct point centre = doorway->at;
    centre.y += (int32_t)fixed_min(doorway->height_mm / 2, SLICE_MM);
    struct wall_slice slice = slice_around(pool, mesh, centre);
    bool found = find_jamb(&slice, NULL, &jambs[0]) && find_jamb(&slice, &jambs[0], &jambs[1]);
    pool_free(pool, slice.ends.items);
    return found;
}

/* Drops the doorway to the floor. If it has no height, measures the height to whatever is above. */
static void measure_upright(struct reader *in, const struct level *level, struct doorway *doorway) {
    int32_t step_mm = level_mesh(level)->walker.step_mm + 1;
    struct world *world = NULL;
    struct error error;
    if (world_create(level, &world, &error) != STATUS_OK)
        pool_fail_with(in->pool, &error);
    struct point at = doorway->at;
    struct point from = {at.x, at.y + step_mm, at.z};
    int64_t gap_mm = 0;
    if (rays_first_hit(world, from, (struct point){at.x, at.y - DROP_MM, at.z}, RAY_WALLS, &gap_mm))
        doorway->at.y = from.y - (int32_t)gap_mm;
    from.y = doorway->at.y + step_mm;
    if (!doorway->height_mm)
        doorway->height_mm =
            rays_first_hit(world, from, (struct point){at.x, from.y + SEARCH_MM, at.z}, RAY_WALLS,
                           &gap_mm)
                ? step_mm + (int32_t)gap_mm
                : USUAL_HEIGHT_MM;
    world_destroy(world);
}

/* A side that is left out, or 0, stays 0. */
static void read_size(struct reader *in, struct node *node, struct doorway *doorway) {
    int32_t *sides[] = {&doorway->width_mm, &doorway->height_mm, &doorway->thickness_mm};
    struct nodes numbers = node_one_or_list(node);
    if (numbers.count > COUNT_OF(sides))
        reader_fail(in, node->at, "size must be [width, height] or [width, height, thickness]");
    for (size_t i = 0; i < numbers.count; i++)
        *sides[i] = (int32_t)node_number(in, &numbers.items[i], "size", &range_side);
}

static void check_near(struct reader *in, const struct mesh *mesh, const struct node *node,
                       struct point at) {
    struct point near = point_make(fixed_clamp(at.x, mesh->least.x, mesh->greatest.x),
                                   fixed_clamp(at.y, mesh->least.y, mesh->greatest.y),
                                   fixed_clamp(at.z, mesh->least.z, mesh->greatest.z));
    if (point_distance(at, near) > DROP_MM)
        reader_fail(in, node->at,
                    "this door is outside the mesh; set \"at\" to the middle of its threshold");
}

static struct doorway read_doorway(struct reader *in, const struct level *level,
                                   const struct node *map) {
    const struct mesh *mesh = level_mesh(level);
    struct node *at = node_require(in, map, "at", "a door");
    struct doorway doorway = {.at = node_point(in, at, "at")};
    if (at->count == 2)
        doorway.at = level_floor_at(level, doorway.at.x, doorway.at.z);
    check_near(in, mesh, at, doorway.at);
    read_size(in, node_get(map, "size"), &doorway);
    struct maybe_int facing = node_maybe_angle(in, node_get(map, "facing"), "facing");
    /* No door is thicker than it is wide, so these are the sides of a box along X, Y and Z. */
    bool across_x = !facing.set && doorway.thickness_mm > doorway.width_mm;
    if (across_x)
        doorway = (struct doorway){doorway.at, doorway.thickness_mm, doorway.height_mm,
                                   doorway.width_mm, FULL_TURN / 4};
    measure_upright(in, level, &doorway);
    struct point jambs[2];
    bool between =
        (!facing.set || !doorway.width_mm) && find_jambs(in->pool, mesh, &doorway, jambs);
    if (facing.set)
        doorway.facing = (int32_t)facing.value;
    else if (between)
        doorway.facing =
            (int32_t)((point_heading(jambs[0], jambs[1], 0) + FULL_TURN / 4) % (FULL_TURN / 2));
    else if (!doorway.thickness_mm)
        reader_fail(in, at->at,
                    "this door does not stand between two walls; set \"at\" to the middle of its "
                    "threshold, or give its \"facing\"");
    if (between && !doorway.width_mm) {
        struct point middle = point_between(jambs[0], jambs[1], 1, 2);
        doorway.at = (struct point){middle.x, doorway.at.y, middle.z};
        doorway.width_mm = (int32_t)point_distance(jambs[0], jambs[1]);
    }
    doorway.width_mm = doorway.width_mm ? doorway.width_mm : USUAL_WIDTH_MM;
    doorway.thickness_mm = doorway.thickness_mm ? doorway.thickness_mm : USUAL_THICKNESS_MM;
    return doorway;
}

void doorways_compile(struct reader *in, struct content *content, struct node *section) {
    size_t count = node_pairs(in, section, "doors");
    const struct mesh *bare = level_mesh(content->level);
    if (!count || !bare || bare->door_count) /* a recording's level has them already */
        return;
    if (count > MESH_DOOR_LIMIT)
        reader_fail(in, section->at, "a mesh level has at most %d doors", MESH_DOOR_LIMIT);
    struct doorway *doorways = arena_alloc(&in->scratch, count, sizeof *doorways);
    for (size_t i = 0; i < count; i++) {
        node_check_keys(in, node_value(section, i), &keys_door);
        doorways[i] = read_doorway(in, content->level, node_value(section, i));
    }
    struct mesh mesh = *bare;
    mesh.doorways = doorways;
    mesh.door_count = (uint32_t)count;
    struct level *level = NULL;
    struct error error;
    enum status status = level_make_mesh(&mesh, &level, &error);
    if (status == STATUS_BAD_INPUT)
        reader_fail(in, section->at, "%s", error.message);
    if (status != STATUS_OK)
        pool_fail_with(in->pool, &error);
    level_destroy(content->level);
    content->level = level;
}
