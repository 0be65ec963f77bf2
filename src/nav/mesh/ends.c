/* Finds where a path's ends join the polygons.
 *
 * Usually an end is on a polygon, or one step from the nearest. But an end that is in or beside a
 * solid, or a wide walker's in a tight spot, may have ways to several islands. Then the nearest way
 * that connects the ends is taken. */
#include "nav/mesh/planner.h"

#include "base/sort.h"
#include "world/solid.h"

/* A walker inside a solid may go this much further than its nearest side, as from a bed in an
 * alcove. */
enum { WAY_OUT_MM = 4000 };

struct way_candidate {
    struct navpoint location;
    int64_t squared_mm2;
    size_t order;
};

struct way_search {
    struct mesh_planner *planner;
    struct path_end *end;
    struct point at; /* on its floor */
    int32_t reach_mm;
    bool has_solid_near;
};

static bool note_solid(void *context, const struct solid *solid) {
    struct way_search *search = context;
    const struct navmesh *navmesh = search->planner->navmesh;
    struct point2 at = point2_of(search->at);
    if (!solid_is_level_with(solid, search->at.y, navmesh->walker.height_mm))
        return false;
    search->has_solid_near = true;
    int64_t depth_mm = -solid_distance_mm(solid, at);
    if (depth_mm > 0) {
        int64_t across_mm = point2_distance(solid->corners[0], solid->corners[2]);
        search->end->is_in_solid = true;
        search->reach_mm = (int32_t)fixed_max(
            search->reach_mm, fixed_min(across_mm, depth_mm + WAY_OUT_MM) + navmesh->reach_mm);
    }
    return false;
}

static struct rectangle area_of(const struct way_search *search) {
    struct point2 at = point2_of(search->at);
    return rectangle_grown(rectangle_around(&at, 1), search->reach_mm);
}

static void add_candidate(const struct way_search *search, struct navpoly_id id,
                          struct point2 ground) {
    struct mesh_planner *planner = search->planner;
    const struct navmesh *navmesh = planner->navmesh;
    int64_t squared = point2_dot(point2_of(search->at), ground, ground);
    if (squared > (int64_t)search->reach_mm * search->reach_mm)
        return;
    struct navpoint location = {point2_at(ground, navpoly_height(navmesh, id, ground)), id};
    VEC_PUSH(planner->pool, &planner->candidates,
             (struct way_candidate){location, squared, planner->candidates.count});
}

/* The candidates are the corners and the nearest point of each edge where the polygons end. */
static void add_candidates(const struct way_search *search, struct navpoly_id id) {
    const struct navmesh *navmesh = search->planner->navmesh;
    const struct navpoly *polygon = navpoly_of(navmesh, id);
    const struct point2 *corners = navpoly_corners(navmesh, id);
    if (polygon->looks_solid ||
        !rectangle_meets(rectangle_around(corners, polygon->corner_count), area_of(search)))
        return;
    for (size_t i = 0; i < polygon->corner_count; i++) {
        if (navmesh->tiles[id.tile].beyond[polygon->first_corner + i])
            continue;
        struct point2 end = corners[(i + 1) % polygon->corner_count];
        struct point2 near = point2_nearest(corners[i], end, point2_of(search->at));
        add_candidate(search, id, near);
        if (!point2_equal(near, corners[i]))
            add_candidate(search, id, corners[i]);
    }
}

static int nearest_first(const void *a, const void *b) {
    const struct way_candidate *first = a;
    const struct way_candidate *second = b;
    return first->squared_mm2 != second->squared_mm2
               ? compare_numbers(first->squared_mm2, second->squared_mm2)
               : compare_numbers((int64_t)first->order, (int64_t)second->order);
}

static void list_candidates(const struct way_search *search) {
    struct mesh_planner *planner = search->planner;
    const struct navmesh *navmesh = planner->navmesh;
    struct rectangle tiles = navmesh_tiles_in(navmesh, area_of(search));
    planner->candidates.count = 0;
    AREA_EACH (column, row, tiles) {
        struct navpoly_id id = {navmesh_tile_at(navmesh, column, row), 0};
        for (; id.index < navmesh->tiles[id.tile].polygon_count; id.index++)
            add_candidates(search, id);
    }
    sort_items(planner->candidates.items, planner->candidates.count, sizeof(struct way_candidate),
               nearest_first);
}

static const struct navmesh *mesh_without_solids(const struct mesh_planner *planner) {
    return world_navmesh_for(planner->world, planner->radius_mm);
}

static bool is_one_step(const struct navmesh *navmesh, struct point a, struct point b) {
    return fixed_abs(a.y - b.y) <= navmesh_tolerance_mm(navmesh) &&
           navpoint_in_sight(navmesh, a, b);
}

/* Returns whether the straight way to a candidate is open. */
static bool is_open(const struct way_search *search, struct point to, enum step_room room) {
    const struct navmesh *navmesh = search->planner->navmesh;
    if (!navmesh_step_clears_solids(navmesh, search->at, to, room))
        return false;
    if (!search->end->is_in_solid)
        return is_one_step(navmesh, search->at, to) &&
               (room == STEP_SQUEEZES || !navmesh_step_has_neck(navmesh, search->at, to));
    /* This way may be long, so it has to follow the floor. */
    return navmesh_can_walk(mesh_without_solids(search->planner), search->at, to) ||
           (room == STEP_SQUEEZES && is_one_step(navmesh, search->at, to));
}

static void add_ways(const struct way_search *search, enum step_room room) {
    struct path_end *end = search->end;
    const struct mesh_planner *planner = search->planner;
    for (size_t i = 0; i < planner->candidates.count && end->count < PATH_END_WAYS; i++) {
        struct navpoint location = planner->candidates.items[i].location;
        if (fixed_abs(location.at.y - search->at.y) >
                search->reach_mm + planner->navmesh->knee_mm ||
            path_end_way_to(planner->navmesh, end, location.polygon) ||
            !is_open(search, location.at, room))
            continue;
        end->ways[end->count++] = location;
        if (room == STEP_SQUEEZES && !search->end->is_in_solid)
            return;
    }
}

void path_end_find(const struct navmesh *navmesh, struct point at, bool is_goal,
                   struct path_end *end) {
    end->at = at;
    end->is_goal = is_goal;
    end->is_in_solid = false;
    end->count = (is_goal ? navpoint_find_goal : navpoint_find)(navmesh, at, end->ways);
    end->is_complete = !navmesh->variant || (end->count && navpoint_is_near(end->ways[0], at));
}

static void find_all_ways(void *context) {
    struct way_search *search = context;
    const struct navmesh *navmesh = search->planner->navmesh;
    struct path_end *end = search->end;
    if (!navmesh_settle_on_top(navmesh, &search->at) ||
        (end->is_goal && navmesh_in_locked_door(navmesh, end->at)))
        return;
    if (navmesh->solids)
        world_solids_in(navmesh->solids, area_of(search), BLOCKS_WALKERS, note_solid, search);
    if ((!search->has_solid_near && navmesh_has_level_radius(navmesh)) ||
        (end->is_goal && end->is_in_solid))
        return;
    list_candidates(search);
    add_ways(search, STEP_KEEPS_ROOM);
    /* Squeezing out is better than being stuck for good. */
    if (!end->is_goal && (!end->count || end->is_in_solid))
        add_ways(search, STEP_SQUEEZES);
}

void path_end_complete(struct mesh_planner *planner, struct path_end *end) {
    struct way_search search = {planner, end, end->at, planner->navmesh->reach_mm, false};
    struct error error;
    if (!end->is_complete && !planner->failed)
        planner->failed = pool_run(planner->pool, find_all_ways, &search, &error) != STATUS_OK;
    end->is_complete = true;
}

const struct navpoint *path_end_way_to(const struct navmesh *navmesh, const struct path_end *end,
                                       struct navpoly_id polygon) {
    for (size_t i = 0; i < end->count; i++)
        if (navpoly_connects(navmesh, end->ways[i].polygon, polygon))
            return &end->ways[i];
    return NULL;
}
