/* Locates points on a navigation mesh: the polygon under a point, the nearest one, or a random
 * one. */
#include "world/mesh/navmesh_query.h"
#include "world/mesh/polygon.h"

enum { TOWARDS_STEP_MM = 25 };

int32_t navmesh_tolerance_mm(const struct navmesh *navmesh) {
    return (int32_t)fixed_clamp(navmesh->join_mm, navmesh->walker.height_mm / 4,
                                navmesh->walker.height_mm * 2 / 3);
}

struct height_probe {
    struct point at;
    struct extent heights;
    bool wants_highest, found;
};

static bool probe_facet(void *context, const struct facet *facet) {
    struct height_probe *probe = context;
    struct point2 at = point2_of(probe->at);
    if (!facet_is_floor(facet))
        return false;
    struct surface surface = surface_of_facet(facet);
    if (!surface_covers(&surface, at))
        return false;
    int32_t y = surface_height(&surface, at);
    if (extent_holds(probe->heights, y)) {
        *(probe->wants_highest ? &probe->heights.least : &probe->heights.greatest) = y;
        probe->at.y = y;
        probe->found = true;
    }
    return false;
}

/* Moves `at` to the highest or lowest floor triangle above or below it within `heights`. Returns
 * false if there is none. */
static bool find_surface(const struct navmesh *navmesh, struct point *at, struct extent heights,
                         bool highest) {
    struct height_probe probe = {*at, heights, highest, false};
    struct rectangle ground = {{at->x, at->x}, {at->z, at->z}};
    facet_tree_within(navmesh->tree, box_over(ground, heights), probe_facet, &probe);
    *at = probe.at;
    return probe.found;
}

static bool settle_on_surface(const struct navmesh *navmesh, struct point *at) {
    return find_surface(navmesh, at,
                        extent_grown((struct extent){at->y, at->y}, navmesh_tolerance_mm(navmesh)),
                        true);
}

static struct point2 nearest_in(const struct navmesh *navmesh, struct navpoly_id id,
                                struct point2 to) {
    const struct point2 *corners = navpoly_corners(navmesh, id);
    size_t count = navpoly_of(navmesh, id)->corner_count;
    struct point2 nearest = to;
    int64_t least = INT64_MAX;
    for (size_t i = 0, before = count - 1; i < count; before = i++) {
        if (point2_side(corners[before], corners[i], to) >= 0)
            continue;
        struct point2 near = point2_nearest(corners[before], corners[i], to);
        if (point2_dot(to, near, near) < least) {
            least = point2_dot(to, near, near);
            nearest = near;
        }
    }
    return nearest;
}

struct navpoint navpoint_nearest(const struct navmesh *navmesh, struct navpoly_id id,
                                 struct point to) {
    struct point2 at = nearest_in(navmesh, id, point2_of(to));
    return (struct navpoint){point2_at(at, navpoly_height(navmesh, id, at)), id};
}

/* Finds a polygon straight above or below a point, whose floor there is within `heights`. */
static bool find_at_heights(const struct navmesh *navmesh, struct point at, struct extent heights,
                            struct navpoint *location) {
    uint32_t column = (uint32_t)(at.x - navmesh->origin.x) / NAVMESH_TILE_MM;
    uint32_t row = (uint32_t)(at.z - navmesh->origin.z) / NAVMESH_TILE_MM;
    if (column >= (uint32_t)navmesh->columns || row >= (uint32_t)navmesh->rows)
        return false;
    struct navpoly_id id = {navmesh_tile_at(navmesh, (int32_t)column, (int32_t)row), 0};
    const struct navtile *tile = &navmesh->tiles[id.tile];
    if (!tile->polygon_count)
        return false;
    struct bin_list list = bins_at(&tile->bins, tile->bin_numbers, point2_of(at));
    for (; list.next < list.end; list.next++) {
        const struct navpoly *polygon = &tile->polygons[id.index = *list.next];
        if ((polygon->is_flat && !extent_holds(heights, polygon->centre.y)) ||
            !navpoly_holds(navmesh, id, point2_of(at)) || navpoly_is_solid(navmesh, id))
            continue;
        int32_t y = navpoly_height(navmesh, id, point2_of(at));
        if (extent_holds(heights, y)) {
            *location = (struct navpoint){{at.x, y, at.z}, id};
            return true;
        }
    }
    return false;
}

static bool find_in_polygon(const struct navmesh *navmesh, struct point at,
                            struct navpoint *location) {
    return find_at_heights(navmesh, at,
                           extent_grown((struct extent){at.y, at.y}, navmesh_tolerance_mm(navmesh)),
                           location);
}

/* A search for the nearest polygon that can be stepped to. */
struct fringe_search {
    const struct navmesh *navmesh;
    struct point at;
    bool through_walls;
    int64_t least_squared;
    struct navpoint best;
};

static void try_polygon(struct fringe_search *search, struct navpoly_id id) {
    const struct navmesh *navmesh = search->navmesh;
    const struct navpoly *polygon = navpoly_of(navmesh, id);
    struct point at = search->at;
    if (polygon->is_flat && fixed_abs(polygon->centre.y - at.y) > navmesh->knee_mm)
        return;
    struct point2 ground = nearest_in(navmesh, id, point2_of(at));
    int64_t squared = point2_dot(point2_of(at), ground, ground);
    if (squared >= search->least_squared || navpoly_is_solid(navmesh, id))
        return;
    struct navpoint near = {point2_at(ground, navpoly_height(navmesh, id, ground)), id};
    if (fixed_abs(near.at.y - at.y) <= navmesh_tolerance_mm(navmesh) &&
        (search->through_walls || navpoint_is_near(near, at) ||
         navpoint_can_step(navmesh, at, near.at))) {
        search->least_squared = squared;
        search->best = near;
    }
}

static bool find_within(const struct navmesh *navmesh, struct point at, int32_t reach_mm,
                        bool through_walls, struct navpoint *location) {
    int64_t too_far = (int64_t)reach_mm * reach_mm + 1;
    struct fringe_search search = {navmesh, at, through_walls, too_far, {at, {0, 0}}};
    struct rectangle tiles = navmesh_tiles_near(navmesh, at, reach_mm);
    struct rectangle near =
        rectangle_grown((struct rectangle){{at.x, at.x}, {at.z, at.z}}, reach_mm);
    AREA_EACH (tile_column, tile_row, tiles) {
        uint32_t number = navmesh_tile_at(navmesh, tile_column, tile_row);
        const struct navtile *tile = &navmesh->tiles[number];
        if (!tile->polygon_count)
            continue;
        struct rectangle cells = bins_cells(&tile->bins, near);
        AREA_EACH (column, row, cells) {
            struct bin_list list = bins_list(&tile->bins, tile->bin_numbers, column, row);
            for (; list.next < list.end; list.next++)
                try_polygon(&search, (struct navpoly_id){number, *list.next});
        }
    }
    if (search.least_squared < too_far)
        *location = search.best;
    return search.least_squared < too_far;
}

/* Finds a polygon that contains the point, allowing for rounding. */
static bool find_on_polygon(const struct navmesh *navmesh, struct point at,
                            struct navpoint *location) {
    return find_in_polygon(navmesh, at, location) ||
           find_within(navmesh, at, NAVMESH_SLACK_MM, true, location);
}

bool navmesh_settle_on_top(const struct navmesh *navmesh, struct point *at) {
    if (!settle_on_surface(navmesh, at))
        return false;
    struct point above = *at;
    return !find_surface(navmesh, &above, (struct extent){at->y + 1, at->y + navmesh->climb_mm},
                         true);
}

static bool find_from_fringe(const struct navmesh *navmesh, struct point at, bool through_walls,
                             struct navpoint *location) {
    return navmesh_settle_on_top(navmesh, &at) &&
           find_within(navmesh, at, navmesh->reach_mm, through_walls, location);
}

bool navpoint_find(const struct navmesh *navmesh, struct point at, struct navpoint *location) {
    return find_on_polygon(navmesh, at, location) || find_from_fringe(navmesh, at, false, location);
}

bool navpoint_find_goal(const struct navmesh *navmesh, struct point at, struct navpoint *location) {
    return find_on_polygon(navmesh, at, location) ||
           (!navmesh_in_locked_door(navmesh, at) && find_from_fringe(navmesh, at, false, location));
}

bool navpoint_beneath(const struct navmesh *navmesh, struct point at, struct navpoint *location) {
    return find_surface(navmesh, &at, (struct extent){-POINT_LIMIT_MM, at.y}, true) &&
           navpoint_find(navmesh, at, location);
}

bool navmesh_has_headroom_at(const struct navmesh *navmesh, struct point at) {
    struct navpoint location;
    struct extent floor = {at.y - navmesh->walker.height_mm + 1, at.y - navmesh->join_mm};
    return find_at_heights(navmesh, at, floor, &location);
}

bool navpoint_towards(const struct navmesh *navmesh, struct point from, struct point to,
                      struct navpoint *location) {
    if (find_on_polygon(navmesh, from, location))
        return true;
    settle_on_surface(navmesh, &from);
    to.y = from.y;
    int64_t whole = point_distance(from, to);
    int64_t most = fixed_min(whole, navmesh->reach_mm);
    for (int64_t gone = 0; gone < most;) {
        gone = fixed_min(gone + TOWARDS_STEP_MM, most);
        if (find_in_polygon(navmesh, point_between(from, to, gone, whole), location))
            return navpoint_can_step(navmesh, from, location->at);
    }
    return false;
}

struct navpoint navpoint_random(const struct navmesh *navmesh, struct navpoly_id id,
                                const struct point2 *corners, size_t count, struct random *random) {
    enum { PARTS = 1 << 16 };
    uint64_t area = 1;
    for (size_t i = 2; i < count; i++)
        area += (uint64_t)fixed_abs(point2_side(corners[0], corners[i - 1], corners[i]));
    int64_t left = (int64_t)random_below(random, area);
    size_t last = count > 2 ? 2 : count - 1;
    while (last + 1 < count &&
           (left -= fixed_abs(point2_side(corners[0], corners[last - 1], corners[last]))) >= 0)
        last++;
    int64_t u = (int64_t)random_below(random, PARTS);
    int64_t v = (int64_t)random_below(random, PARTS);
    if (u + v > PARTS) {
        u = PARTS - u;
        v = PARTS - v;
    }
    struct point2 a = corners[0];
    struct point2 b = corners[last ? last - 1 : 0];
    struct point2 c = corners[last];
    return navpoint_nearest(navmesh, id,
                            point_make(a.x + ((b.x - a.x) * u + (c.x - a.x) * v) / PARTS, 0,
                                       a.z + ((b.z - a.z) * u + (c.z - a.z) * v) / PARTS));
}

struct navpoint navpoint_random_on_island(const struct navmesh *navmesh, uint32_t island,
                                          struct random *random) {
    uint32_t first = navmesh->islands[island].first_share;
    uint32_t last = first + navmesh->islands[island].share_count - 1;
    uint64_t area_mm2 = random_below(random, navmesh->islands[island].area_mm2);
    while (first < last) {
        uint32_t middle = first + (last - first) / 2;
        if (navmesh->shares[middle].area_so_far_mm2 > area_mm2)
            last = middle;
        else
            first = middle + 1;
    }
    struct navpoly_id id = navmesh->shares[first].polygon;
    return navpoint_random(navmesh, id, navpoly_corners(navmesh, id),
                           navpoly_of(navmesh, id)->corner_count, random);
}

static bool is_steepest(const struct navmesh *navmesh, struct navpoint location) {
    enum { LEEWAY = 1000 };
    const struct navpoly *polygon = navpoly_of(navmesh, location.polygon);
    if (polygon->is_flat)
        return false;
    const struct surface *surface =
        navpoly_surface(&navmesh->tiles[location.polygon.tile], polygon, point2_of(location.at));
    int64_t rise =
        point2_distance((struct point2){0}, (struct point2){surface->slope_x, surface->slope_z});
    return rise && fixed_heading(rise, SURFACE_SLOPE_ONE) > navmesh->walker.slope - LEEWAY;
}

bool navmesh_random_start(const struct navmesh *navmesh, struct random *random, struct point *at) {
    enum { TRIES = 16 };
    for (int i = 0; i < TRIES && navmesh->main_island < navmesh->island_count; i++) {
        struct navpoint location = navpoint_random_on_island(navmesh, navmesh->main_island, random);
        *at = location.at;
        if (!is_steepest(navmesh, location))
            break;
    }
    return navmesh->main_island < navmesh->island_count;
}

bool navmesh_on_floor(const struct navmesh *navmesh, struct point at) {
    struct navpoint location;
    return navmesh && navpoint_find(navmesh, at, &location);
}

bool navmesh_in_locked_door(const struct navmesh *navmesh, struct point at) {
    for (size_t i = 0; i < navmesh->locked_count; i++)
        if (mesh_doorway_holds(navmesh->mesh, navmesh_locked_door(navmesh, i), at))
            return true;
    return false;
}

static bool settle(const struct navmesh *navmesh, struct point *at) {
    struct navpoint location;
    if (find_on_polygon(navmesh, *at, &location)) {
        at->y = location.at.y;
        return true;
    }
    return find_from_fringe(navmesh, *at, false, &location) && settle_on_surface(navmesh, at);
}

struct point navmesh_floor_below(const struct navmesh *navmesh, struct point at) {
    if (navmesh && !settle(navmesh, &at) &&
        find_surface(navmesh, &at, (struct extent){-POINT_LIMIT_MM, at.y}, true))
        settle(navmesh, &at);
    return at;
}

/* A point in a wall or under a table is not lifted to the roof or the table top, unless that can be
 * walked to from beside the point, as a stair can. */
struct point navmesh_lowest_floor(const struct navmesh *navmesh, struct point at) {
    struct point surface = at;
    struct navpoint beside;
    struct navpoint location;
    bool hidden = false;
    for (struct extent heights = {-POINT_LIMIT_MM, POINT_LIMIT_MM};
         navmesh && find_surface(navmesh, &surface, heights, false);
         heights.least = surface.y + 1) {
        if (navpoint_find(navmesh, surface, &location))
            return hidden && !navpoly_connects(navmesh, location.polygon, beside.polygon)
                       ? at
                       : navmesh_floor_below(navmesh, surface);
        if (!hidden && find_from_fringe(navmesh, surface, true, &beside)) {
            hidden = true;
            at.y = beside.at.y;
        }
    }
    return at;
}
