/* Where a block's waypoints go: in the open air, round the rims of holes, and along wedges.
 *
 * One rule thins them out: a waypoint is left out if a similar one nearby can see it. So the far
 * side of a wall always gets its own, and fine detail gets few. Which way
 * a triangle faces matters only in a block that is full. */
#include "acoustics/mesh/placing.h"

#include "acoustics/mesh/unit.h"
#include "acoustics/mesh/wedges.h"
#include "base/sort.h"

enum {
    /* In the open air, places on a lattice are tried. It is off the round numbers where walls are.
     */
    LATTICE_MM = 1000,
    LATTICE_SIDE = AIR_CELL_MM / LATTICE_MM,
    LATTICE_START_MM = 537,
    MOST_IN_CELL = 12,

    RIM_POINTS = 12,
    MOST_ON_RIMS = 256,

    /* An edge is cut into stretches of at least this length. Each is tried at its middle, and later
     * at its other steps, in case only a part of it is in the open. */
    STRETCH_MM = 1900,
    STRETCH_STEPS = 5,
    DETAIL_MM = 300, /* a shorter edge is fine detail, and is tried only at its middle */
    /* A waypoint stands in for a similar one this near, */
    SPACING_MM = 1400,
    FLUSH_MM = 250,     /* whose faces are no further than this from its own, */
    ALIKE_PERCENT = 85, /* and within 32° of them: this is the cosine. */

    MOST_MAJOR = 300, /* on a block's wedges; any more are minor */

    LIFT_MM = 40,
    BLUNT_LIFT_MM = 150,      /* so that waypoints see one another over a curved surface */
    SHEET = UNIT - UNIT / 50, /* the cosine of 11°, between faces that are the sides of a sheet */
    PROBE_ALONG_MM = 30,
    PROBE_OFF_MM = 12,
};

static bool sees(struct placing *placing, struct point a, struct point b) {
    return sightline_between(placing->lines, a, b) != SIGHTLINE_BLOCKED;
}

/* A door may close, so a waypoint on one side of it does not stand in for one on the other. */
static bool stands_in(struct placing *placing, struct point old, struct point at) {
    return sightline_between(placing->lines, old, at) == SIGHTLINE_CLEAR;
}

static bool holds(const struct placing *placing, struct point at) {
    return !box_distance_squared(&placing->box, at);
}

/* The place nearest to the middle, and then each that no earlier one sees. */
static void fill_cell(struct placing *placing, struct site cell) {
    struct box box = site_box(cell, AIR_CELL_MM, -LATTICE_START_MM);
    size_t first = placing->found.count;
    int rings = box_is_empty(placing->lines->scenery->tree, site_box(cell, AIR_CELL_MM, 0)) ? 0 : 6;
    for (int ring = 0; ring <= rings; ring++) {
        for (int i = 0; i < LATTICE_SIDE * LATTICE_SIDE * LATTICE_SIDE; i++) {
            int x = i % LATTICE_SIDE;
            int y = i / LATTICE_SIDE / LATTICE_SIDE;
            int z = i / LATTICE_SIDE % LATTICE_SIDE;
            if (fixed_abs(x - 1) + fixed_abs(y - 1) + fixed_abs(z - 1) != ring)
                continue;
            struct point at = {box.low[0] + x * LATTICE_MM, box.low[1] + y * LATTICE_MM,
                               box.low[2] + z * LATTICE_MM};
            size_t old = first;
            while (old < placing->found.count &&
                   !stands_in(placing, placing->found.items[old].at, at))
                old++;
            if (old == placing->found.count && old < first + MOST_IN_CELL)
                VEC_PUSH(placing->pool, &placing->found, (struct waypoint){.at = at});
        }
    }
}

static struct vector normal_of(const struct waypoint *waypoint, int face) {
    const int8_t *normal = waypoint->normals[face];
    return (struct vector){normal[0], normal[1], normal[2]};
}

static bool are_alike(struct vector a, struct vector b) {
    int64_t product = vector_dot(a, b);
    return product > 0 && product * product * 100 * 100 >=
                              vector_dot(a, a) * vector_dot(b, b) * ALIKE_PERCENT * ALIKE_PERCENT;
}

static struct vector outwards_of(const struct waypoint *waypoint) {
    return vector_sum(normal_of(waypoint, 0), normal_of(waypoint, 1));
}

/* Whether they are on much the same edge: their faces are parallel and nearly flush. The new edge
 * must not stick out past the old waypoint, or it would block the lines from there. */
static bool are_flush(const struct waypoint *old, const struct waypoint *new, int64_t lift_mm) {
    const struct vector olds[2] = {normal_of(old, 0), normal_of(old, 1)};
    const struct vector news[2] = {normal_of(new, 0), normal_of(new, 1)};
    for (int face = 0; face < 2; face++) {
        int64_t out_mm = vector_dot(news[face], vector_between(old->at, new->at)) / WAYPOINT_NORMAL;
        if (out_mm > lift_mm || out_mm < -FLUSH_MM)
            return false;
    }
    return (are_alike(olds[0], news[0]) && are_alike(olds[1], news[1])) ||
           (are_alike(olds[0], news[1]) && are_alike(olds[1], news[0]));
}

/* For the fine detail of a prop, any waypoint nearby that faces the same way will do. */
static bool is_covered(struct placing *placing, const struct wedge *wedge,
                       const struct waypoint *new, int64_t lift_mm) {
    for (size_t i = placing->found.count; i--;) {
        const struct waypoint *old = &placing->found.items[i];
        if (point_distance_squared(old->at, new->at) <= (uint64_t)SPACING_MM * SPACING_MM &&
            are_alike(outwards_of(old), outwards_of(new)) &&
            (wedge->length_mm < DETAIL_MM || are_flush(old, new, lift_mm)) &&
            stands_in(placing, old->at, new->at))
            return true;
    }
    return false;
}

static struct waypoint lifted(const struct wedge *wedge, struct point on_edge, int64_t lift_mm) {
    struct vector out = vector_sum(vector_sum(wedge->normals[0], wedge->normals[1]),
                                   unit_reversed(vector_sum(wedge->inwards[0], wedge->inwards[1])));
    out = unit_along(out);
    struct waypoint waypoint = {.at = moved(on_edge, out, lift_mm)};
    /* The two sides of a sheet lean outwards a little, so that they still tell where its edge is.
     */
    int64_t lean = vector_dot(wedge->inwards[0], wedge->inwards[1]) / UNIT > SHEET;
    out = (struct vector){lean * out.x / 10, lean * out.y / 10, lean * out.z / 10};
    for (int face = 0; face < 2; face++) {
        struct vector normal = unit_along(vector_sum(wedge->normals[face], out));
        const int64_t parts[3] = {normal.x, normal.y, normal.z};
        for (int axis = 0; axis < 3; axis++)
            waypoint.normals[face][axis] = (int8_t)(parts[axis] * WAYPOINT_NORMAL / UNIT);
    }
    return waypoint;
}

/* Sound can go round an edge only if both faces are in the open there. Most edges fail this: they
 * stand on a floor, or are seams between two boxes. */
static bool is_exposed(struct placing *placing, const struct wedge *wedge, struct point on_edge,
                       struct point at) {
    for (int face = 0; face < 2; face++) {
        struct point on_face = moved(on_edge, wedge->inwards[face], PROBE_ALONG_MM);
        if (!sees(placing, at, moved(on_face, wedge->normals[face], PROBE_OFF_MM)))
            return false;
    }
    return true;
}

/* Returns whether the edge has a waypoint near there now. */
static bool try_wedge(struct placing *placing, const struct wedge *wedge, struct point on_edge) {
    bool is_blunt = vector_dot(wedge->normals[0], wedge->normals[1]) / UNIT * 100 >
                    (int64_t)ALIKE_PERCENT * UNIT;
    for (int64_t lift_mm = is_blunt ? BLUNT_LIFT_MM : LIFT_MM; lift_mm >= LIFT_MM;
         lift_mm -= BLUNT_LIFT_MM - LIFT_MM) {
        struct waypoint new = lifted(wedge, on_edge, lift_mm);
        if (!holds(placing, new.at))
            return false;
        if (is_covered(placing, wedge, &new, lift_mm))
            return true;
        if (is_exposed(placing, wedge, on_edge, new.at)) {
            VEC_PUSH(placing->pool, &placing->found, new);
            return true;
        }
    }
    return false;
}

/* A lone edge may yet be a corner, whose other face is cut up differently. So a second face is
 * imagined at 90° and at 135° to each side. */
static void try_place(struct placing *placing, const struct wedge *wedge, struct point on_edge) {
    if (try_wedge(placing, wedge, on_edge) || !wedge->is_lone)
        return;
    for (int guess = 0; guess < 4; guess++) {
        struct wedge corner = *wedge;
        struct vector inwards = wedge->normals[guess % 2];
        if (guess >= 2)
            inwards = unit_along(vector_sum(inwards, unit_reversed(wedge->inwards[0])));
        wedge_set_second_face(&corner, inwards);
        if (try_wedge(placing, &corner, on_edge))
            return;
    }
}

/* Narrows the steps along an edge to those that are near the block. */
static void clip_steps(const struct box *box, const struct wedge *wedge, int64_t steps,
                       int64_t kept[2]) {
    struct vector edge = vector_between(wedge->ends[0], wedge->ends[1]);
    const int64_t starts[3] = {wedge->ends[0].x, wedge->ends[0].y, wedge->ends[0].z};
    const int64_t spans[3] = {edge.x, edge.y, edge.z};
    for (int axis = 0; axis < 3; axis++) {
        if (!spans[axis])
            continue;
        int64_t a = (box->low[axis] - BLUNT_LIFT_MM - starts[axis]) * steps / spans[axis];
        int64_t b = (box->high[axis] + BLUNT_LIFT_MM - starts[axis]) * steps / spans[axis];
        kept[0] = fixed_max(kept[0], fixed_min(a, b) - 1);
        kept[1] = fixed_min(kept[1], fixed_max(a, b) + 1);
    }
}

static void follow_wedge(struct placing *placing, const struct wedge *wedge, bool at_middles) {
    if (!at_middles && wedge->length_mm < DETAIL_MM)
        return;
    int64_t steps = STRETCH_STEPS * fixed_max(wedge->length_mm / STRETCH_MM, 1);
    int64_t kept[2] = {0, steps - 1};
    clip_steps(&placing->box, wedge, steps, kept);
    for (int64_t step = kept[0]; step <= kept[1] && placing->found.count < PLACING_MOST; step++)
        if (at_middles == (step % STRETCH_STEPS == STRETCH_STEPS / 2))
            try_place(placing, wedge,
                      point_between(wedge->ends[0], wedge->ends[1], 2 * step + 1, 2 * steps));
}

/* What matters least comes last, since a block may fill up. */
static void follow_wedges(struct placing *placing, struct box near) {
    wedge_list wedges = wedges_find(placing->pool, placing->lines->scenery->tree, near);
    for (int behind = 0; behind < 2; behind++)
        for (int pass = 0; pass < 2; pass++)
            for (size_t i = 0; i < wedges.count; i++)
                if (wedges.items[i].is_behind == behind)
                    follow_wedge(placing, &wedges.items[i], !pass);
    pool_free(placing->pool, wedges.items);
}

/* Points on the circle in which each hole cuts a wall. */
static bool add_rims(void *context, const struct facet *wall) {
    struct placing *placing = context;
    struct demolitions holes = placing->lines->scenery->holes;
    if (!wall->is_wall)
        return false;
    struct vector normal = unit_along(wall->normal);
    struct vector level = unit_along(vector_cross(normal, (struct vector){0, UNIT, 0}));
    struct vector upright = unit_along(vector_cross(level, normal));
    for (size_t i = 0; i < holes.count; i++) {
        int64_t off_mm = along(normal, wall->corners[0], holes.items[i].at);
        int64_t radius_mm = fixed_min(holes.items[i].radius_mm, INT32_MAX) - LIFT_MM;
        if (fixed_abs(off_mm) >= radius_mm)
            continue;
        struct point middle = moved(holes.items[i].at, normal, -off_mm);
        int64_t rim_mm = fixed_sqrt((uint64_t)(radius_mm * radius_mm - off_mm * off_mm));
        for (int64_t angle = 0; angle < FULL_TURN; angle += FULL_TURN / RIM_POINTS) {
            struct point spoke = point_offset((struct point){0}, angle, point_make(0, 0, rim_mm));
            struct point at = moved(moved(middle, level, spoke.x), upright, spoke.z);
            struct point through[2] = {moved(at, normal, LIFT_MM), moved(at, normal, -LIFT_MM)};
            if (holds(placing, at) && facet_is_crossed(wall, through))
                VEC_PUSH(placing->pool, &placing->found, (struct waypoint){.at = at});
        }
    }
    return false;
}

/* Along a Z-order curve, so that waypoints that are close in the list are close in space. */
static int compare_places(const void *first, const void *second) {
    struct point a = ((const struct waypoint *)first)->at;
    struct point b = ((const struct waypoint *)second)->at;
    const int32_t pairs[3][2] = {{a.y, b.y}, {a.x, b.x}, {a.z, b.z}};
    int widest = 0;
    uint32_t most = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t differing = (uint32_t)pairs[axis][0] ^ (uint32_t)pairs[axis][1];
        if (most < differing && most < (most ^ differing)) {
            most = differing;
            widest = axis;
        }
    }
    return (pairs[widest][0] > pairs[widest][1]) - (pairs[widest][0] < pairs[widest][1]);
}

/* Facets come in no order, so the points are sorted. If they are too many, they are thinned evenly.
 */
static void follow_rims(struct placing *placing, struct box near) {
    size_t first = placing->found.count;
    facet_tree_within(placing->lines->scenery->tree, near, add_rims, placing);
    struct waypoint *rims = placing->found.items + first;
    size_t count = placing->found.count - first;
    sort_items(rims, count, sizeof *rims, compare_places);
    if (count <= MOST_ON_RIMS)
        return;
    for (uint64_t i = 0; i < MOST_ON_RIMS; i++)
        rims[i] = rims[i * count / MOST_ON_RIMS];
    placing->found.count = first + MOST_ON_RIMS;
}

void placing_run(struct placing *placing, struct site block) {
    const struct scenery *scenery = placing->lines->scenery;
    struct box near = site_box(block, BLOCK_MM, BLUNT_LIFT_MM);
    placing->box = site_box(block, BLOCK_MM, 0);
    placing->found.count = 0;
    for (int cell = 0; cell < SITE_PARTS; cell++)
        fill_cell(placing, site_part(block, cell));
    if (scenery->holes.count)
        follow_rims(placing, near);
    size_t first_minor = placing->found.count + MOST_MAJOR;
    follow_wedges(placing, near);
    for (size_t i = first_minor; i < placing->found.count; i++)
        placing->found.items[i].is_minor = true;
    sort_items(placing->found.items, placing->found.count, sizeof *placing->found.items,
               compare_places);
}
