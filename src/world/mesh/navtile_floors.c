/* Gathers a tile's floors, adds bridges across their gaps, and lists the obstacles that are not
 * facets: drops, and what is left of demolished walls. */
#include "world/mesh/navtile_builder.h"

#include "base/sort.h"
#include "world/mesh/collider.h"

struct tile_outline tile_keep_outline(struct tile_builder *builder, const struct polygon *polygon) {
    struct tile_outline outline = {(uint32_t)builder->outlines.count, 0};
    for (size_t i = 0; i < polygon->count; i++) {
        struct point2 at = point2_of(polygon->corners[i]);
        if (i && point2_equal(at, point2_of(polygon->corners[i - 1])))
            continue;
        VEC_PUSH(builder->pool, &builder->outlines, at);
        outline.count++;
    }
    return outline;
}

static void add_floor(struct tile_builder *builder, const struct facet *facet) {
    struct polygon polygon;
    polygon_of_points(facet->corners, 3, &polygon);
    if (!polygon_clip(&polygon, rectangle_grown(builder->bounds, FLOOR_OVERLAP_MM)))
        return;
    struct tile_floor floor = {.surface = surface_of_facet(facet),
                               .outline = tile_keep_outline(builder, &polygon),
                               .bounds = polygon_bounds(&polygon),
                               .heights = polygon_heights(&polygon),
                               .area_mm2 = polygon_area(&polygon) / 2,
                               .faces_up = facet->normal.y > 0};
    VEC_PUSH(builder->pool, &builder->floors, floor);
}

static void add_extra(struct tile_builder *builder, const struct point *corners, size_t count,
                      enum extra_kind kind) {
    struct extra_obstacle extra = {.count = (uint32_t)count, .kind = kind};
    for (size_t i = 0; i < count; i++)
        extra.corners[i] = corners[i];
    VEC_PUSH(builder->pool, &builder->extras, extra);
}

/* Adds floor across a gap. The bridge is longer than its ledge, to fill the place where two gaps
 * cross. Where the ledge is really a drop, that drop blocks all of the bridge. */
static void add_bridge(struct tile_builder *builder, const struct ledge *ledge) {
    struct point2 a = point2_of(ledge->ends[0]);
    struct point2 b = point2_of(ledge->ends[1]);
    if (point2_equal(a, b))
        return;
    struct point2 out = point2_leftwards(a, b, -ledge->gap_mm);
    struct point2 on = point2_leftwards(
        a, b, -fixed_min(ledge->gap_mm, builder->navmesh->walker.radius_mm));
    on = (struct point2){-on.z, on.x};
    struct point2 across[] = {point2_moved(a, out), point2_moved(b, out)};
    const struct point corners[] = {
        {a.x - on.x * 4 / 5, ledge->ends[0].y, a.z - on.z * 4 / 5},
        {b.x + on.x * 4 / 5, ledge->ends[1].y, b.z + on.z * 4 / 5},
        {across[1].x + on.x / 4, ledge->ends[1].y, across[1].z + on.z / 4},
        {across[0].x - on.x / 4, ledge->ends[0].y, across[0].z - on.z / 4}};
    for (size_t i = 1; i <= 2; i++) {
        struct facet half = {.corners = {corners[0], corners[i], corners[i + 1]}};
        half.normal = triangle_normal(corners[0], corners[i], corners[i + 1]);
        size_t place = builder->floors.count;
        if (half.normal.y &&
            fixed_abs(half.normal.x) + fixed_abs(half.normal.z) < 16 * fixed_abs(half.normal.y))
            add_floor(builder, &half);
        if (place < builder->floors.count) {
            builder->floors.items[place].surface.covered = true;
            builder->floors.items[place].is_bridge = true;
            add_extra(builder, half.corners, 3, EXTRA_BRIDGE);
        }
    }
}

static bool is_in_hole(struct demolition hole, struct point at) {
    return point_distance(hole.at, at) <= hole.radius_mm;
}

bool hole_meets_box(struct demolition hole, struct box box) {
    return fixed_sqrt(box_distance_squared(&box, hole.at)) <= hole.radius_mm;
}

bool tile_has_hole_near(const struct tile_builder *builder, const struct point corners[3]) {
    for (size_t i = 0; i < builder->holes.count; i++)
        if (hole_meets_box(builder->holes.items[i], box_around(corners, 3)))
            return true;
    return false;
}

bool tile_is_solid_at(const struct tile_builder *builder, struct point at) {
    struct collider collider = {.tree = builder->navmesh->tree,
                                .holes = {builder->holes.items, builder->holes.count},
                                .navmesh = builder->navmesh->level};
    return collider_is_solid(&collider, at);
}

/* Adds what the holes leave of a wall, by halving it until each piece is intact, gone or small. */
static void add_rubble(struct tile_builder *builder, const struct point corners[3]) {
    struct box box = box_around(corners, 3);
    struct box near = box_over(rectangle_grown(builder->bounds, builder->navmesh->reach_mm),
                               (struct extent){INT32_MIN, INT32_MAX});
    if (!box_meets(&box, &near))
        return;
    for (size_t i = 0; i < builder->holes.count; i++) {
        struct demolition hole = builder->holes.items[i];
        if (is_in_hole(hole, corners[0]) && is_in_hole(hole, corners[1]) &&
            is_in_hole(hole, corners[2]))
            return;
    }
    size_t longest = 0;
    uint64_t most = 0;
    for (size_t i = 0; i < 3; i++) {
        uint64_t squared = point_distance_squared(corners[i], corners[(i + 1) % 3]);
        longest = squared > most ? i : longest;
        most = squared > most ? squared : most;
    }
    if (most <= (uint64_t)RUBBLE_MM * RUBBLE_MM || !tile_has_hole_near(builder, corners)) {
        add_extra(builder, corners, 3, EXTRA_RUBBLE);
        return;
    }
    struct point a = corners[longest];
    struct point b = corners[(longest + 1) % 3];
    struct point apex = corners[(longest + 2) % 3];
    struct point middle = point_between(a, b, 1, 2);
    add_rubble(builder, (struct point[]){a, middle, apex});
    add_rubble(builder, (struct point[]){middle, b, apex});
}

static bool list_facet(void *context, const struct facet *facet) {
    struct tile_builder *builder = context;
    VEC_PUSH(builder->pool, &builder->facets, facet);
    return false;
}

static bool list_solid(void *context, const struct solid *solid) {
    struct tile_builder *builder = context;
    VEC_PUSH(builder->pool, &builder->solids, solid);
    return false;
}

static void take_facet(struct tile_builder *builder, const struct facet *facet) {
    const struct navmesh *navmesh = builder->navmesh;
    if (facet->is_wall && tile_has_hole_near(builder, facet->corners))
        add_rubble(builder, facet->corners);
    if (!facet_is_floor(facet))
        return;
    add_floor(builder, facet);
    const uint32_t *before = &navmesh->ledges_before[facet - navmesh->tree->facets];
    for (uint32_t i = before[0]; i < before[1]; i++) {
        if (navmesh->ledges[i].gap_mm)
            add_bridge(builder, &navmesh->ledges[i]);
        else
            add_extra(builder, navmesh->ledges[i].ends, 2, EXTRA_DROP);
    }
}

static int lower_first(const void *a, const void *b) {
    const struct tile_floor *first = a;
    const struct tile_floor *second = b;
    if (first->heights.least != second->heights.least)
        return first->heights.least < second->heights.least ? -1 : 1;
    return first->outline.first < second->outline.first ? -1 : 1;
}

void tile_gather_floors(struct tile_builder *builder) {
    const struct navmesh *navmesh = builder->navmesh;
    struct box near = box_over(rectangle_grown(builder->bounds, navmesh->reach_mm),
                               (struct extent){-POINT_LIMIT_MM, POINT_LIMIT_MM});
    builder->probe.navmesh = navmesh;
    builder->holes.count = builder->facets.count = builder->extras.count = 0;
    builder->outlines.count = builder->floors.count = builder->obstacles.count = 0;
    builder->solids.count = 0;
    if (navmesh->solids)
        world_solids_in(navmesh->solids,
                        rectangle_grown(builder->bounds, tile_clearance_mm(builder)),
                        BLOCKS_WALKERS, list_solid, builder);
    for (size_t i = 0; i < navmesh->demolitions.count; i++)
        if (hole_meets_box(navmesh->demolitions.items[i], near))
            VEC_PUSH(builder->pool, &builder->holes, navmesh->demolitions.items[i]);
    facet_tree_within(navmesh->tree, near, list_facet, builder);
    for (size_t i = 0; i < builder->facets.count; i++)
        take_facet(builder, builder->facets.items[i]);
    sort_items(builder->floors.items, builder->floors.count, sizeof *builder->floors.items,
               lower_first);
}
