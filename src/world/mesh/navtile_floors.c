/* Gathers a tile's floors, adds bridges across their gaps, and lists the obstacles that are not
 * facets: drops, and what is left of demolished walls. */
#include "world/mesh/navtile_builder.h"

#include "base/sort.h"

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

void tile_add_extra(struct tile_builder *builder, const struct point *corners, size_t count,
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
    struct point2 on =
        point2_leftwards(a, b, -fixed_min(ledge->gap_mm, builder->navmesh->walker.radius_mm));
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
            tile_add_extra(builder, half.corners, 3, EXTRA_BRIDGE);
        }
    }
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
        tile_add_rubble(builder, facet);
    if (!facet_is_floor(facet))
        return;
    add_floor(builder, facet);
    const uint32_t *before = &navmesh->ledges_before[facet - navmesh->tree->facets];
    for (uint32_t i = before[0]; i < before[1]; i++) {
        if (navmesh->ledges[i].gap_mm)
            add_bridge(builder, &navmesh->ledges[i]);
        else
            tile_add_extra(builder, navmesh->ledges[i].ends, 2, EXTRA_DROP);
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
    builder->facets.count = builder->extras.count = 0;
    builder->outlines.count = builder->floors.count = builder->obstacles.count = 0;
    builder->solids.count = 0;
    if (navmesh->solids)
        world_solids_in(navmesh->solids,
                        rectangle_grown(builder->bounds, tile_clearance_mm(builder)),
                        BLOCKS_WALKERS, list_solid, builder);
    tile_gather_holes(builder, near);
    facet_tree_within(navmesh->tree, near, list_facet, builder);
    for (size_t i = 0; i < builder->facets.count; i++)
        take_facet(builder, builder->facets.items[i]);
    sort_items(builder->floors.items, builder->floors.count, sizeof *builder->floors.items,
               lower_first);
}
