/* Where a point stands on a mesh's floors. */
#include "world/stride.h"

static int32_t tolerance_mm(const struct floors *floors) {
    return (int32_t)fixed_max(floors->climb_mm, floors->mesh->walker.height_mm / 4);
}

/* False if the point is not over the mesh. */
static bool find_tile(const struct floors *floors, struct point at, uint32_t *tile) {
    struct area tiles = floors_tiles_near(floors, at, 0);
    *tile = floors_tile_at(floors, tiles.low[AXIS_X], tiles.low[AXIS_Z]);
    return area_side(tiles, AXIS_X) > 0 && area_side(tiles, AXIS_Z) > 0;
}

/* Of the surfaces at a point that are not walls and whose height is in a range, moves it to the
 * highest or the lowest. */
static bool find_surface(const struct floors *floors, struct point *at, int64_t least,
                         int64_t greatest, bool highest) {
    uint32_t tile = 0;
    bool found = false;
    if (!find_tile(floors, *at, &tile))
        return false;
    for (uint32_t i = floors->triangles_before[tile]; i < floors->triangles_before[tile + 1]; i++) {
        if (floors->is_wall[floors->triangles[i]])
            continue;
        struct polygon polygon;
        polygon_of_triangle(floors->mesh, floors->triangles[i], &polygon);
        if (!polygon_covers(&polygon, *at))
            continue;
        int32_t y = polygon_height(&polygon, at->x, at->z);
        if (y >= least && y <= greatest) {
            *(highest ? &least : &greatest) = at->y = y;
            found = true;
        }
    }
    return found;
}

struct stance stance_nearest(const struct floors *floors, struct patch_id id, struct point to) {
    const struct patch *patch = floors_patch(floors, id);
    int32_t along[2];
    for (size_t axis = 0; axis < 2; axis++)
        along[axis] = (int32_t)fixed_clamp(point_along(to, axis),
                                           floors_edge(floors, axis, patch->cells.low[axis]),
                                           floors_edge(floors, axis, patch->cells.high[axis]) - 1);
    int32_t y = patch->rises ? patch_height(patch, floors_cell(floors, AXIS_X, along[AXIS_X]),
                                            floors_cell(floors, AXIS_Z, along[AXIS_Z]))
                             : patch->y;
    return (struct stance){{along[AXIS_X], y, along[AXIS_Z]}, id};
}

static bool find_in_patch(const struct floors *floors, struct point at, struct stance *stance) {
    uint32_t tile = 0;
    if (!find_tile(floors, at, &tile))
        return false;
    int32_t x = floors_cell(floors, AXIS_X, at.x);
    int32_t z = floors_cell(floors, AXIS_Z, at.z);
    for (uint32_t i = 0; i < floors->tiles[tile].patch_count; i++) {
        const struct patch *patch = &floors->tiles[tile].patches[i];
        if (area_has(patch->cells, x, z) &&
            fixed_abs((int64_t)patch_height(patch, x, z) - at.y) <= tolerance_mm(floors)) {
            *stance = (struct stance){{at.x, patch_height(patch, x, z), at.z}, {tile, i}};
            return true;
        }
    }
    return false;
}

static bool is_demolished(const struct floors *floors, struct point at) {
    for (size_t i = 0; i < floors->demolitions.count; i++)
        if (point_distance(floors->demolitions.items[i].at, at) <
            floors->demolitions.items[i].radius_mm)
            return true;
    return false;
}

/* Only a door's middle counts, so that someone whom it is locked on can step out of it. */
static bool crosses_locked_door(const struct floors *floors, struct point a, struct point b) {
    for (size_t i = 0; i < floors->locked.count; i++) {
        struct doorway door = floors->locked.items[i];
        if (fixed_max(fixed_abs(door.at.x - a.x), fixed_abs(door.at.z - a.z)) >
            door.width_mm + 2 * floors->reach_mm)
            continue;
        struct polygon leaf;
        struct point at;
        door.thickness_mm = 0;
        polygon_of_door(&door, 0, &leaf);
        if (polygon_pierced(&leaf, a, b, &at))
            return true;
    }
    return false;
}

/* Whether an edge of one polygon goes through another, at a place that has not been demolished. */
static bool pierces(const struct floors *floors, const struct polygon *edges,
                    const struct polygon *face, bool of_wall) {
    for (size_t i = 0; i < edges->count; i++) {
        struct point ends[2];
        struct point at;
        polygon_edge(edges, i, ends);
        if (polygon_pierced(face, ends[0], ends[1], &at) && !(of_wall && is_demolished(floors, at)))
            return true;
    }
    return false;
}

static bool is_to_one_side(const struct mesh *mesh, uint32_t triangle, struct point a,
                           struct point b) {
    int sides = 0;
    for (size_t i = 0; i < 3; i++) {
        int64_t side = point_side(a, b, mesh->vertices.items[mesh->triangles[triangle].corners[i]]);
        sides += (side > 0) - (side < 0);
    }
    return fixed_abs(sides) == 3;
}

/* Two convex polygons meet only if an edge of one goes through the other. Both ways are needed,
 * since a rail can pass through the body's outline and touch none of its edges. */
bool stance_in_sight(const struct floors *floors, struct point a, struct point b) {
    struct extent heights = {floors->climb_mm + 1, floors->mesh->walker.height_mm * 3 / 4};
    struct polygon body;
    struct point knees[2];
    polygon_over_line(a, b, heights, &body);
    polygon_edge(&body, 0, knees);
    uint32_t tile = 0;
    if (!find_tile(floors, a, &tile) || crosses_locked_door(floors, knees[0], knees[1]))
        return false;
    for (uint32_t i = floors->triangles_before[tile]; i < floors->triangles_before[tile + 1]; i++) {
        uint32_t index = floors->triangles[i];
        if (is_to_one_side(floors->mesh, index, a, b))
            continue;
        struct polygon triangle;
        polygon_of_triangle(floors->mesh, index, &triangle);
        if (pierces(floors, &body, &triangle, floors->is_wall[index]) ||
            pierces(floors, &triangle, &body, floors->is_wall[index]))
            return false;
    }
    return true;
}

static bool settle_on_surface(const struct floors *floors, struct point *at, int64_t within_mm) {
    return find_surface(floors, at, at->y - within_mm, at->y + within_mm, true);
}

static bool find_from_fringe(const struct floors *floors, struct point at, bool through_walls,
                             struct stance *stance) {
    if (!settle_on_surface(floors, &at, tolerance_mm(floors)))
        return false;
    /* The underside of a slab is no floor. */
    struct point above = at;
    if (find_surface(floors, &above, at.y + 1, at.y + floors->climb_mm, true))
        return false;
    uint64_t reach = (uint64_t)floors->reach_mm * (uint64_t)floors->reach_mm;
    uint64_t least = reach;
    struct area tiles = floors_tiles_near(floors, at, floors->reach_mm);
    AREA_EACH (x, z, tiles) {
        struct patch_id id = {floors_tile_at(floors, x, z), 0};
        for (; id.index < floors->tiles[id.tile].patch_count; id.index++) {
            struct stance near = stance_nearest(floors, id, at);
            uint64_t distance = point_distance_squared(near.at, at);
            if (distance < least && fixed_abs(near.at.y - at.y) <= floors->climb_mm &&
                (through_walls || stance_in_sight(floors, at, near.at))) {
                least = distance;
                *stance = near;
            }
        }
    }
    return least < reach;
}

bool stance_find(const struct floors *floors, struct point at, struct stance *stance) {
    return find_in_patch(floors, at, stance) || find_from_fringe(floors, at, false, stance);
}

bool stance_find_goal(const struct floors *floors, struct point at, struct stance *stance) {
    return find_in_patch(floors, at, stance) ||
           (!floors_in_locked_door(floors, at) && find_from_fringe(floors, at, false, stance));
}

bool stance_towards(const struct floors *floors, struct point from, struct point to,
                    struct stance *stance) {
    if (find_in_patch(floors, from, stance))
        return true;
    settle_on_surface(floors, &from, tolerance_mm(floors));
    to.y = from.y;
    int64_t whole = point_distance(from, to);
    for (int64_t gone = 0; gone < fixed_min(whole, floors->reach_mm);) {
        gone = fixed_min(gone + floors->cell_mm / 2, fixed_min(whole, floors->reach_mm));
        if (find_in_patch(floors, point_between(from, to, gone, whole), stance))
            return stance_in_sight(floors, from, stance->at);
    }
    return false;
}

struct stance stance_random(const struct floors *floors, struct patch_id id, struct area cells,
                            struct random *random) {
    int64_t along[2];
    for (size_t axis = 0; axis < 2; axis++)
        along[axis] = random_between(random, floors_edge(floors, axis, cells.low[axis]),
                                     floors_edge(floors, axis, cells.high[axis]) - 1);
    return stance_nearest(floors, id, point_make(along[AXIS_X], 0, along[AXIS_Z]));
}

struct stance stance_random_on_island(const struct floors *floors, uint32_t island,
                                      struct random *random) {
    uint32_t first = floors->shares_before[island];
    uint32_t last = floors->shares_before[island + 1] - 1;
    uint64_t cell = random_below(random, floors->shares[last].cells_so_far);
    while (first < last) {
        uint32_t middle = first + (last - first) / 2;
        if (floors->shares[middle].cells_so_far > cell)
            last = middle;
        else
            first = middle + 1;
    }
    struct patch_id id = floors->shares[first].patch;
    return stance_random(floors, id, floors_patch(floors, id)->cells, random);
}

bool floors_hold(const struct floors *floors, struct point at) {
    struct stance stance;
    return floors && stance_find(floors, at, &stance);
}

bool floors_in_locked_door(const struct floors *floors, struct point at) {
    for (size_t i = 0; i < floors->locked.count; i++)
        if (mesh_doorway_holds(floors->mesh, &floors->locked.items[i], at))
            return true;
    return false;
}

static bool settle(const struct floors *floors, struct point *at) {
    struct stance stance;
    if (find_in_patch(floors, *at, &stance)) {
        *at = stance.at;
        settle_on_surface(floors, at, floors->climb_mm);
        return true;
    }
    return find_from_fringe(floors, *at, false, &stance) &&
           settle_on_surface(floors, at, tolerance_mm(floors));
}

struct point floors_below(const struct floors *floors, struct point at) {
    if (floors && !settle(floors, &at) && find_surface(floors, &at, INT32_MIN, at.y, true))
        settle(floors, &at);
    return at;
}

/* A point in a wall or under a table is not taken up to the roof or the table top, unless those can
 * be walked to from beside it, as a stair can. */
struct point floors_lowest(const struct floors *floors, struct point at) {
    struct point surface = at;
    struct stance beside;
    struct stance stance;
    bool hidden = false;
    for (int64_t least = INT32_MIN;
         floors && find_surface(floors, &surface, least, INT32_MAX, false); least = surface.y + 1) {
        if (stance_find(floors, surface, &stance))
            return hidden && floors_island(floors, stance.patch) !=
                                 floors_island(floors, beside.patch)
                       ? at
                       : floors_below(floors, surface);
        if (!hidden && find_from_fringe(floors, surface, true, &beside)) {
            hidden = true;
            at.y = beside.at.y;
        }
    }
    return at;
}
