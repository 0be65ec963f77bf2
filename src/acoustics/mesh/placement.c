/* Places a block's waypoints: in open air, around the rims of holes, and along wedges.
 *
 * One rule thins them out: a waypoint is skipped if a similar one nearby can see it. So the far
 * side of a wall always gets its own waypoints, and fine detail gets few. A triangle's winding
 * matters only when a block is full. */
#include "acoustics/mesh/waypoint.h"

#include "acoustics/mesh/unit.h"
#include "base/sort.h"

enum {
    /* In open air, points of a lattice are tried. It avoids round coordinates, where walls tend to
     * be. */
    LATTICE_MM = 1000,
    LATTICE_SIDE = AIR_CELL_MM / LATTICE_MM,
    LATTICE_START_MM = 537,
    MOST_IN_CELL = 12,

    RIM_POINTS = 12,
    MOST_ON_RIMS = 256,

    /* An edge is cut into stretches of at least this length. Each is tried at its middle, and later
     * at its other steps, in case only part of it is exposed. */
    STRETCH_MM = 1900,
    STRETCH_STEPS = 5,
    DETAIL_MM = 300, /* a shorter edge is fine detail, and is tried only at its middle */
    /* A waypoint replaces another that is within SPACING_MM, if their faces are: */
    SPACING_MM = 1400,
    FLUSH_MM = 250,     /* at most this far apart, */
    ALIKE_PERCENT = 85, /* and within 32 degrees of parallel (this is the cosine). */

    MOST_MAJOR = 300, /* on a block's wedges; any further waypoints are minor */

    LIFT_MM = 40,
    BLUNT_LIFT_MM = 150,      /* so that waypoints see one another over a curved surface */
    SHEET = UNIT - UNIT / 50, /* cos 11 degrees: faces this close are the two sides of a sheet */
    PROBE_ALONG_MM = 30,
    PROBE_OFF_MM = 12,
};

static bool sees(struct placement *placement, struct point a, struct point b) {
    return sightline_between(placement->lines, a, b) != SIGHTLINE_BLOCKED;
}

/* A door may close, so a waypoint on one side of it cannot replace one on the other. */
static bool can_replace(struct placement *placement, struct point old, struct point at) {
    return sightline_between(placement->lines, old, at) == SIGHTLINE_CLEAR;
}

static bool holds(const struct placement *placement, struct point at) {
    return !box_distance_squared(&placement->box, at);
}

/* Adds the lattice point nearest to the cell's middle, and then each point that no earlier one
 * sees. */
static void fill_cell(struct placement *placement, struct cube cell) {
    struct box box = cube_box(cell, AIR_CELL_MM, -LATTICE_START_MM);
    size_t first = placement->found.count;
    int rings =
        box_is_empty(placement->lines->collider->tree, cube_box(cell, AIR_CELL_MM, 0)) ? 0 : 6;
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
            while (old < placement->found.count &&
                   !can_replace(placement, placement->found.items[old].at, at))
                old++;
            if (old == placement->found.count && old < first + MOST_IN_CELL)
                VEC_PUSH(placement->pool, &placement->found, (struct waypoint){.at = at});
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

/* Returns whether two waypoints are on nearly the same edge: their faces are parallel and nearly
 * flush. The new edge must not stick out past the old waypoint, or it would block lines from
 * there. */
static bool are_flush(const struct waypoint *old, const struct waypoint *new, int64_t lift_mm) {
    const struct vector old_normals[2] = {normal_of(old, 0), normal_of(old, 1)};
    const struct vector new_normals[2] = {normal_of(new, 0), normal_of(new, 1)};
    for (int face = 0; face < 2; face++) {
        int64_t out_mm =
            vector_dot(new_normals[face], vector_between(old->at, new->at)) / WAYPOINT_NORMAL;
        if (out_mm > lift_mm || out_mm < -FLUSH_MM)
            return false;
    }
    return (are_alike(old_normals[0], new_normals[0]) &&
            are_alike(old_normals[1], new_normals[1])) ||
           (are_alike(old_normals[0], new_normals[1]) && are_alike(old_normals[1], new_normals[0]));
}

/* Returns whether an existing waypoint makes the new one needless. For fine detail, any nearby
 * waypoint that faces the same way does. */
static bool is_covered(struct placement *placement, const struct wedge *wedge,
                       const struct waypoint *new, int64_t lift_mm) {
    for (size_t i = placement->found.count; i--;) {
        const struct waypoint *old = &placement->found.items[i];
        if (point_distance_squared(old->at, new->at) <= (uint64_t)SPACING_MM * SPACING_MM &&
            are_alike(outwards_of(old), outwards_of(new)) &&
            (wedge->length_mm < DETAIL_MM || are_flush(old, new, lift_mm)) &&
            can_replace(placement, old->at, new->at))
            return true;
    }
    return false;
}

static struct waypoint lifted(const struct wedge *wedge, struct point on_edge, int64_t lift_mm) {
    struct vector out = vector_sum(vector_sum(wedge->normals[0], wedge->normals[1]),
                                   unit_reversed(vector_sum(wedge->inwards[0], wedge->inwards[1])));
    out = unit_along(out);
    struct waypoint waypoint = {.at = moved(on_edge, out, lift_mm)};
    /* Tilt the two normals of a sheet outwards a little, so that they still define its edge. */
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

/* Sound can go around an edge only if both faces are exposed there. Most edges are not: they rest
 * on a floor, or are seams between two boxes. */
static bool is_exposed(struct placement *placement, const struct wedge *wedge, struct point on_edge,
                       struct point at) {
    for (int face = 0; face < 2; face++) {
        struct point on_face = moved(on_edge, wedge->inwards[face], PROBE_ALONG_MM);
        if (!sees(placement, at, moved(on_face, wedge->normals[face], PROBE_OFF_MM)))
            return false;
    }
    return true;
}

/* Tries to place a waypoint. Returns whether the edge now has one near that point. */
static bool try_wedge(struct placement *placement, const struct wedge *wedge,
                      struct point on_edge) {
    bool is_blunt = vector_dot(wedge->normals[0], wedge->normals[1]) / UNIT * 100 >
                    (int64_t)ALIKE_PERCENT * UNIT;
    for (int64_t lift_mm = is_blunt ? BLUNT_LIFT_MM : LIFT_MM; lift_mm >= LIFT_MM;
         lift_mm -= BLUNT_LIFT_MM - LIFT_MM) {
        struct waypoint new = lifted(wedge, on_edge, lift_mm);
        if (!holds(placement, new.at))
            return false;
        if (is_covered(placement, wedge, &new, lift_mm))
            return true;
        if (is_exposed(placement, wedge, on_edge, new.at)) {
            VEC_PUSH(placement->pool, &placement->found, new);
            return true;
        }
    }
    return false;
}

/* An edge with one face may still be a corner whose other face is triangulated differently. So also
 * try an assumed second face at 90 and 135 degrees to each side. */
static void try_place(struct placement *placement, const struct wedge *wedge,
                      struct point on_edge) {
    if (try_wedge(placement, wedge, on_edge) || !wedge->is_lone)
        return;
    for (int guess = 0; guess < 4; guess++) {
        struct wedge corner = *wedge;
        struct vector inwards = wedge->normals[guess % 2];
        if (guess >= 2)
            inwards = unit_along(vector_sum(inwards, unit_reversed(wedge->inwards[0])));
        wedge_set_second_face(&corner, inwards);
        if (try_wedge(placement, &corner, on_edge))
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

static void follow_wedge(struct placement *placement, const struct wedge *wedge, bool at_middles) {
    if (!at_middles && wedge->length_mm < DETAIL_MM)
        return;
    int64_t steps = STRETCH_STEPS * fixed_max(wedge->length_mm / STRETCH_MM, 1);
    int64_t kept[2] = {0, steps - 1};
    clip_steps(&placement->box, wedge, steps, kept);
    for (int64_t step = kept[0]; step <= kept[1] && placement->found.count < PLACEMENT_MOST; step++)
        if (at_middles == (step % STRETCH_STEPS == STRETCH_STEPS / 2))
            try_place(placement, wedge,
                      point_between(wedge->ends[0], wedge->ends[1], 2 * step + 1, 2 * steps));
}

/* Places the least important waypoints last, since the block may fill up. */
static void follow_wedges(struct placement *placement, struct box near) {
    wedge_list wedges = wedges_find(placement->pool, placement->lines->collider->tree, near);
    for (int behind = 0; behind < 2; behind++)
        for (int pass = 0; pass < 2; pass++)
            for (size_t i = 0; i < wedges.count; i++)
                if (wedges.items[i].is_behind == behind)
                    follow_wedge(placement, &wedges.items[i], !pass);
    pool_free(placement->pool, wedges.items);
}

/* Adds waypoints on the circle where each hole cuts a wall. */
static bool add_rims(void *context, const struct facet *wall) {
    struct placement *placement = context;
    struct demolitions holes = {placement->holes.items, placement->holes.count};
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
            if (holds(placement, at) && facet_is_crossed(wall, through))
                VEC_PUSH(placement->pool, &placement->found, (struct waypoint){.at = at});
        }
    }
    return false;
}

/* Orders waypoints along a Z-order curve, so that neighbours in the list are close in space. */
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

/* Sorts the rim points, since facets are visited in no fixed order, and thins them evenly if there
 * are too many. */
static void follow_rims(struct placement *placement, struct box near) {
    size_t first = placement->found.count;
    facet_tree_within(placement->lines->collider->tree, near, add_rims, placement);
    struct waypoint *rims = placement->found.items + first;
    size_t count = placement->found.count - first;
    sort_items(rims, count, sizeof *rims, compare_places);
    if (count <= MOST_ON_RIMS)
        return;
    for (uint64_t i = 0; i < MOST_ON_RIMS; i++)
        rims[i] = rims[i * count / MOST_ON_RIMS];
    placement->found.count = first + MOST_ON_RIMS;
}

void placement_run(struct placement *placement, struct cube block) {
    const struct collider *collider = placement->lines->collider;
    struct box near = cube_box(block, BLOCK_MM, BLUNT_LIFT_MM);
    placement->box = cube_box(block, BLOCK_MM, 0);
    placement->found.count = 0;
    for (int cell = 0; cell < CUBE_PARTS; cell++)
        fill_cell(placement, cube_part(block, cell));
    if (collider_near(collider, placement->box, LIFT_MM, placement->pool, &placement->holes)
            .holes.count)
        follow_rims(placement, near);
    size_t first_minor = placement->found.count + MOST_MAJOR;
    follow_wedges(placement, near);
    for (size_t i = first_minor; i < placement->found.count; i++)
        placement->found.items[i].is_minor = true;
    sort_items(placement->found.items, placement->found.count, sizeof *placement->found.items,
               compare_places);
}
