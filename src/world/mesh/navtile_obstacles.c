/* Finds the obstacles on each of a tile's floors.
 *
 * Heights here are measured from the current floor. These are obstacles:
 * - anything between the knee and the walker's height;
 * - a drop, from a step below the floor up to the knee;
 * - a wall between a step and the knee, unless there is floor to step to on both sides of it, as at
 *   the riser of a stair;
 * - a solid (world/solid.h), wherever it is level with a walker on this floor. */
#include "world/mesh/navtile_builder.h"

enum {
    COPLANAR_MM = 10,    /* a floor that is less far above another does not hide it */
    NEARLY_FLAT_MM = 40, /* a floor that rises less is too small to say how the ground slopes */
    ABOVE_CLIMB_MM = 10, /* so that probes from an obstacle do not find the current floor */
    SMALL_WALL_MM = 120,
};

/* The search for one floor's obstacles. */
struct obstacle_search {
    struct tile_builder *builder;
    struct tile_floor *floor;
    struct surface datum;  /* obstacle heights are measured from this plane */
    struct rectangle near; /* anything outside this is more than a radius away */
    bool is_all_blocked;   /* the whole floor is blocked, so the search can stop */
};

/* A separating-axis test: returns whether some edge of the first outline separates it from the
 * second by more than the margin. */
static bool is_beyond_edge(const struct point2 *edges, size_t edge_count,
                           const struct point2 *others, size_t other_count, int64_t margin_mm) {
    for (size_t i = 0, before = edge_count - 1; i < edge_count; before = i++) {
        struct point2 a = edges[before];
        struct point2 b = edges[i];
        int64_t sides[2][2] = {{INT64_MAX, INT64_MIN}, {INT64_MAX, INT64_MIN}};
        for (size_t j = 0; j < edge_count + other_count; j++) {
            int64_t *range = sides[j >= edge_count];
            int64_t side = point2_side(a, b, j < edge_count ? edges[j] : others[j - edge_count]);
            range[0] = fixed_min(range[0], side);
            range[1] = fixed_max(range[1], side);
        }
        if (fixed_max(sides[0][0] - sides[1][1], sides[1][0] - sides[0][1]) >
            margin_mm * (fixed_abs(b.x - a.x) + fixed_abs(b.z - a.z)))
            return true;
    }
    return false;
}

/* Skips an obstacle that is clearly out of reach, so that add_layer can recognise open ground. */
static void add_obstacle(struct obstacle_search *search, const struct polygon *polygon,
                         bool is_kept_off) {
    struct tile_builder *builder = search->builder;
    struct floor_obstacle obstacle = {.outline = tile_keep_outline(builder, polygon),
                                      .is_kept_off = is_kept_off};
    const struct point2 *own = builder->outlines.items + obstacle.outline.first;
    const struct point2 *floor = builder->outlines.items + search->floor->outline.first;
    size_t floor_count = search->floor->outline.count;
    int64_t margin_mm = tile_clearance_mm(builder) + 2 * FLOOR_OVERLAP_MM;
    if (is_beyond_edge(floor, floor_count, own, obstacle.outline.count, margin_mm) ||
        is_beyond_edge(own, obstacle.outline.count, floor, floor_count, margin_mm)) {
        builder->outlines.count = obstacle.outline.first;
        return;
    }
    VEC_PUSH(builder->pool, &builder->obstacles, obstacle);
    search->floor->obstacle_count++;
    /* Without this, each of a statue's small triangles would collect thousands of the others. */
    int64_t reach_mm = builder->navmesh->walker.radius_mm;
    size_t near = 0;
    while (is_kept_off && near < floor_count &&
           point2_dot(own[0], floor[near], floor[near]) <= reach_mm * reach_mm)
        near++;
    search->is_all_blocked |= near == floor_count;
}

/* With `sign` -1, makes a polygon's heights relative to a surface. With 1, makes them absolute
 * again. */
static void shift_heights(struct polygon *polygon, const struct surface *surface, int32_t sign) {
    for (size_t i = 0; i < polygon->count; i++)
        polygon->corners[i].y += sign * surface_height(surface, point2_of(polygon->corners[i]));
}

/* Adds the parts of an edge that cannot be stepped over. Returns whether that is the whole edge. */
static bool add_barrier(struct obstacle_search *search, struct point a, struct point b) {
    struct floor_probe *probe = &search->builder->probe;
    for (int side = -1; side <= 1; side += 2) {
        floor_probe_side(probe, a, b, side);
        for (size_t i = 0; i < probe->open.count; i++) {
            struct extent open = probe->open.items[i];
            struct polygon barrier = {.count = 2};
            floor_probe_stretch(probe, open, barrier.corners);
            add_obstacle(search, &barrier, true);
            if (open.greatest - open.least == probe->length_mm)
                return true;
        }
    }
    return false;
}

/* Calls add_barrier on each edge of a low polygon. In the ground plane, a vertical or small polygon
 * is little more than its longest edge, so if that edge blocks, the others need no probes. */
static void add_barriers(struct obstacle_search *search, const struct polygon *low) {
    const struct point *corners = low->corners;
    size_t longest = 0;
    int64_t most_mm = 0;
    for (size_t i = 0; i < low->count; i++) {
        int64_t length_mm = point_ground_distance(corners[i], corners[(i + 1) % low->count]);
        longest = length_mm > most_mm ? i : longest;
        most_mm = fixed_max(most_mm, length_mm);
    }
    struct rectangle bounds = polygon_bounds(low);
    int64_t across_mm = point2_distance((struct point2){bounds.x.least, bounds.z.least},
                                        (struct point2){bounds.x.greatest, bounds.z.greatest});
    bool is_slight = across_mm <= most_mm + RUBBLE_MM && polygon_area(low) <= most_mm * RUBBLE_MM;
    for (size_t i = 0; i < low->count; i++) {
        size_t edge = (longest + i) % low->count;
        if (add_barrier(search, corners[edge], corners[(edge + 1) % low->count]) && !i &&
            is_slight) {
            add_obstacle(search, low, true);
            return;
        }
    }
}

/* Returns whether all of a small wall can be stepped over. The answer is cached, because the floors
 * around such a wall are likely to be as small, and to number hundreds. */
static bool is_riser(struct tile_builder *builder, const struct facet *wall) {
    static const bool verdicts[] = {false, true};
    uint64_t key = (uint64_t)(wall - builder->navmesh->tree->facets);
    const bool *known = map_get(&builder->risers, key);
    if (known)
        return *known;
    bool passes = true;
    for (size_t i = 0; i < 6 && passes; i++) {
        floor_probe_side(&builder->probe, wall->corners[i / 2], wall->corners[(i / 2 + 1) % 3],
                         i % 2 ? 1 : -1);
        passes = !builder->probe.open.count;
    }
    map_put(builder->pool, &builder->risers, key, &verdicts[passes]);
    return passes;
}

/* How a triangle blocks at heights between a step and the knee. */
enum blocker {
    BLOCKER_STEP,  /* not at all, except by its drops */
    BLOCKER_WALL,  /* where it cannot be stepped over */
    BLOCKER_WHOLE, /* everywhere */
};

static void block_by_triangle(struct obstacle_search *search, const struct point corners[3],
                              enum blocker blocker) {
    const struct navmesh *navmesh = search->builder->navmesh;
    int32_t height_mm = navmesh->walker.height_mm - 1;
    struct extent body = {blocker == BLOCKER_STEP ? navmesh->knee_mm + 1
                                                  : navmesh->climb_mm + ABOVE_CLIMB_MM,
                          height_mm};
    struct polygon part;
    polygon_of_points(corners, 3, &part);
    shift_heights(&part, &search->datum, -1);
    if (!extent_meets(polygon_heights(&part), body))
        return;
    polygon_of_points(corners, 3, &part);
    if (!polygon_clip(&part, search->near) ||
        !polygon_clip_heights(
            &part, (struct extent){-POINT_LIMIT_MM, search->floor->heights.greatest + height_mm}))
        return;
    shift_heights(&part, &search->datum, -1);
    if (!polygon_clip_heights(&part, body))
        return;
    struct polygon low = part;
    if (blocker == BLOCKER_WALL &&
        polygon_clip_heights(&low, (struct extent){0, navmesh->knee_mm})) {
        shift_heights(&low, &search->datum, 1);
        if (floor_is_near(navmesh, &low)) {
            add_barriers(search, &low);
            if (!polygon_clip_heights(&part, (struct extent){navmesh->knee_mm + 1, height_mm}))
                return;
        }
    }
    add_obstacle(search, &part, true);
}

static enum blocker blocker_of(struct tile_builder *builder, const struct facet *facet) {
    if (facet->door)
        return BLOCKER_WHOLE;
    if (facet_is_floor(facet))
        return BLOCKER_STEP;
    struct box box = box_around(facet->corners, 3);
    for (int axis = 0; axis < 3; axis++)
        if (box.high[axis] - box.low[axis] > SMALL_WALL_MM)
            return BLOCKER_WALL;
    return is_riser(builder, facet) ? BLOCKER_STEP : BLOCKER_WHOLE;
}

static bool block_by_facet(void *context, const struct facet *facet) {
    struct obstacle_search *search = context;
    struct tile_builder *builder = search->builder;
    const bool *is_locked = builder->navmesh->is_locked;
    if (facet->door ? is_locked && is_locked[facet->door]
                    : !facet->is_wall || !tile_has_hole_near(builder, facet->corners))
        block_by_triangle(search, facet->corners, blocker_of(builder, facet));
    return search->is_all_blocked;
}

/* Returns whether the second triangle is wholly outside one edge of the first. */
static bool keeps_out(const struct point2 first[3], const struct point2 second[3]) {
    for (size_t i = 0; i < 3; i++) {
        struct point2 a = first[i];
        struct point2 b = first[(i + 1) % 3];
        if (point2_side(a, b, second[0]) <= 0 && point2_side(a, b, second[1]) <= 0 &&
            point2_side(a, b, second[2]) <= 0)
            return true;
    }
    return false;
}

/* Of two floors with no room between them, only the upper can be stood on. */
static void hide_by_triangle(struct obstacle_search *search, const struct point above[3]) {
    struct tile_floor *floor = search->floor;
    bool up = point2_side(point2_of(above[0]), point2_of(above[1]), point2_of(above[2])) < 0;
    const struct point2 corners[] = {point2_of(above[0]), point2_of(above[1 + up]),
                                     point2_of(above[2 - up])};
    if (keeps_out(floor->surface.corners, corners) || keeps_out(corners, floor->surface.corners))
        return;
    struct polygon part;
    polygon_of_points(above, 3, &part);
    if (!polygon_clip(&part, rectangle_grown(floor->bounds, 2 * FLOOR_OVERLAP_MM)))
        return;
    shift_heights(&part, &floor->surface, -1);
    int32_t knee_mm = search->builder->navmesh->knee_mm;
    floor->surface.covered |= extent_meets(polygon_heights(&part), (struct extent){2, knee_mm});
    if (polygon_clip_heights(&part, (struct extent){COPLANAR_MM, knee_mm})) {
        floor->surface.hidden = true;
        add_obstacle(search, &part, false);
    }
}

static bool hide_by_facet(void *context, const struct facet *facet) {
    if (facet_is_floor(facet))
        hide_by_triangle(context, facet->corners);
    return false;
}

/* A bridge may be wider than a thin walker's radius. So on a bridge, a drop covers the whole gap.
 */
static void widen_drop(const struct navmesh *navmesh, struct polygon *drop) {
    struct point *corners = drop->corners;
    if (navmesh->walker.radius_mm >= navmesh->gap_mm ||
        point2_equal(point2_of(corners[0]), point2_of(corners[1])))
        return;
    struct point2 out = point2_leftwards(point2_of(corners[0]), point2_of(corners[1]),
                                         navmesh->walker.radius_mm - navmesh->gap_mm);
    for (size_t i = 0; i < 2; i++)
        corners[3 - i] = point2_at(point2_moved(point2_of(corners[i]), out), corners[i].y);
    drop->count = 4;
}

static void block_by_extra(struct obstacle_search *search, const struct extra_obstacle *extra) {
    if (extra->kind == EXTRA_RUBBLE)
        block_by_triangle(search, extra->corners, BLOCKER_WALL);
    if (extra->kind == EXTRA_BRIDGE)
        hide_by_triangle(search, extra->corners);
    if (extra->kind != EXTRA_DROP)
        return;
    int32_t climb_mm = search->builder->navmesh->climb_mm + ABOVE_CLIMB_MM;
    struct polygon drop;
    polygon_of_points(extra->corners, extra->count, &drop);
    if (search->floor->is_bridge)
        widen_drop(search->builder->navmesh, &drop);
    if (!polygon_clip(&drop, search->near))
        return;
    shift_heights(&drop, &search->floor->surface, -1);
    if (polygon_clip_heights(&drop, (struct extent){-climb_mm, search->builder->navmesh->knee_mm}))
        add_obstacle(search, &drop, true);
}

static void block_by_rim(void *search, const struct polygon *segment) {
    add_obstacle(search, segment, true);
}

static void block_by_extras(struct obstacle_search *search, const struct bins *bins,
                            struct extent heights) {
    struct tile_builder *builder = search->builder;
    const struct navmesh *navmesh = builder->navmesh;
    int32_t widened_mm = (int32_t)fixed_max(navmesh->gap_mm - navmesh->walker.radius_mm, 0);
    struct rectangle ground =
        rectangle_grown(search->near, search->floor->is_bridge ? widened_mm : 0);
    struct rectangle cells = bins_cells(bins, ground);
    struct box near = box_over(ground, heights);
    uint32_t visit = ++builder->visit;
    AREA_EACH (column, row, cells) {
        struct bin_list list = bins_list(bins, builder->extra_numbers.items, column, row);
        for (; list.next < list.end && !search->is_all_blocked; list.next++) {
            struct extra_obstacle *extra = &builder->extras.items[*list.next];
            struct box box = box_around(extra->corners, extra->count);
            if (extra->visit != visit && box_meets(&box, &near))
                block_by_extra(search, extra);
            extra->visit = visit;
        }
    }
}

static void block_by_solid(const struct obstacle_search *search, const struct solid *solid) {
    struct tile_builder *builder = search->builder;
    /* The heights at which solid_is_level_with holds. */
    struct extent feet = {solid->y.least - builder->navmesh->walker.height_mm + SOLID_TOUCH_MM + 1,
                          solid->y.greatest - SOLID_TOUCH_MM - 1};
    struct polygon part = {.count = COUNT_OF(solid->corners)};
    for (size_t i = 0; i < part.count; i++)
        part.corners[i] = point2_at(solid->corners[i], 0);
    if (!extent_meets(feet, search->floor->heights) || !polygon_clip(&part, search->near))
        return;
    struct floor_obstacle obstacle = {tile_keep_outline(builder, &part), true, true, feet};
    VEC_PUSH(builder->pool, &builder->obstacles, obstacle);
    search->floor->obstacle_count++;
}

static void find_obstacles(struct tile_builder *builder, struct tile_floor *floor,
                           const struct bins *extras) {
    const struct navmesh *navmesh = builder->navmesh;
    struct extent heights = floor->heights;
    struct obstacle_search search = {
        builder, floor, floor->surface,
        rectangle_grown(floor->bounds, tile_clearance_mm(builder) + 2 * FLOOR_OVERLAP_MM), false};
    if (heights.greatest - heights.least < NEARLY_FLAT_MM)
        search.datum = (struct surface){.y = heights.greatest};
    floor->first_obstacle = (uint32_t)builder->obstacles.count;
    struct extent above = {heights.least + 1, heights.greatest + navmesh->knee_mm};
    struct extent body = {heights.least + navmesh->climb_mm,
                          heights.greatest + navmesh->walker.height_mm};
    if (facet_tree_within(navmesh->tree, box_over(search.near, body), block_by_facet, &search))
        return;
    block_by_extras(&search, extras,
                    (struct extent){heights.least - navmesh->knee_mm, body.greatest});
    if (search.is_all_blocked)
        return;
    for (size_t i = 0; i < builder->solids.count; i++)
        block_by_solid(&search, builder->solids.items[i]);
    facet_tree_within(navmesh->tree, box_over(floor->bounds, above), hide_by_facet, &search);
    for (size_t i = 0; i < builder->holes.count; i++) {
        if (!hole_meets_box(builder->holes.items[i], box_over(search.near, body)))
            continue;
        int32_t y = extent_middle(heights);
        tile_visit_rim(builder, i, y + navmesh->climb_mm + ABOVE_CLIMB_MM, search.near,
                       block_by_rim, &search);
        tile_visit_rim(builder, i, y + navmesh->walker.height_mm - ABOVE_CLIMB_MM, search.near,
                       block_by_rim, &search);
    }
}

static struct bins bin_extras(struct tile_builder *builder) {
    builder->entries.count = builder->extra_numbers.count = 0;
    for (uint32_t i = 0; i < builder->extras.count; i++) {
        struct polygon polygon;
        polygon_of_points(builder->extras.items[i].corners, builder->extras.items[i].count,
                          &polygon);
        VEC_PUSH(builder->pool, &builder->entries, (struct bin_entry){polygon_bounds(&polygon), i});
    }
    return bins_make(builder->pool, &builder->extra_numbers, builder->bounds,
                     builder->entries.items, builder->entries.count, 1);
}

void tile_find_obstacles(struct tile_builder *builder) {
    struct bins extras = bin_extras(builder);
    for (size_t i = 0; i < builder->floors.count; i++)
        find_obstacles(builder, &builder->floors.items[i], &extras);
    map_release(builder->pool, &builder->risers);
    tile_forget_rims(builder);
}
