/* Builds a tile's polygons one layer at a time, and stores each with the surfaces under it. */
#include "world/mesh/navtile_builder.h"

enum {
    /* The rest of the margin is for rounding, and for the outline's error between rows. */
    OUTWARDS_MM = NAVMESH_MARGIN_MM - 6,
    INWARDS_MM = 40,
    SURFACE_CELLS = 2, /* cells of a polygon's bins for each surface */
    WASTE_MM2 = 250000,
    PLAIN_MM = 12, /* for paths, a surface this near to a plane counts as part of it */
};

struct tile_builder *tile_builder_create(struct pool *pool) {
    struct tile_builder *builder = POOL_NEW(pool, struct tile_builder);
    builder->pool = builder->probe.pool = builder->triangulation.pool = builder->faces.pool = pool;
    return builder;
}

void tile_builder_destroy(struct tile_builder *builder) {
    const void *arrays[] = {builder->probe.open.items,     builder->facets.items,
                            builder->holes.items,          builder->rubble.items,
                            builder->solids.items,         builder->extras.items,
                            builder->entries.items,        builder->extra_numbers.items,
                            builder->outlines.items,       builder->floors.items,
                            builder->obstacles.items,      builder->disc.items,
                            builder->spans.items,          builder->sorted.items,
                            builder->runs.items,           builder->links.items,
                            builder->strips.items,         builder->strip_ends.items,
                            builder->pending.items,        builder->under.items,
                            builder->polygons.items,       builder->corners.items,
                            builder->beyond.items,         builder->surfaces.items,
                            builder->features.items,       builder->bin_numbers.items,
                            builder->faces.edges.items,    builder->faces.faces.items,
                            builder->originals.items,      builder->seams.items,
                            builder->surface_visits.items, builder};
    struct pool *pool = builder->pool;
    triangulation_release(&builder->triangulation);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        pool_free(pool, arrays[i]);
}

static void add_floor_under(struct tile_builder *builder, uint32_t number, struct rectangle clear) {
    struct tile_floor *floor = &builder->floors.items[number];
    if (floor->visit != builder->visit) {
        floor->visit = builder->visit;
        floor->clear_bounds = clear;
        floor->clear_mm2 = 0;
        VEC_PUSH(builder->pool, &builder->under, number);
    }
    floor->clear_bounds = rectangle_union(floor->clear_bounds, clear);
    floor->clear_mm2 += rectangle_area(clear);
}

static void visit_run(struct tile_builder *builder, uint32_t run) {
    if (builder->runs.items[run].visit == builder->visit)
        return;
    builder->runs.items[run].visit = builder->visit;
    VEC_PUSH(builder->pool, &builder->pending, run);
}

/* Flood-fills from the runs in `pending` through those that the polygon covers, and adds their
 * floors to `under`. Following links keeps the fill on the polygon's own storey. */
static void find_floors_under(struct tile_builder *builder, const struct point2 *corners,
                              size_t count) {
    struct extent rows = tile_slice(builder, corners, count, 0);
    while (builder->pending.count) {
        const struct row_run *run =
            &builder->runs.items[builder->pending.items[--builder->pending.count]];
        struct extent slice = builder->slices[run->row];
        int32_t z = tile_row_z(builder, run->row);
        struct extent band = extent_grown((struct extent){z, z}, NAVMESH_ROW_MM / 2);
        for (uint32_t span = run->first_span; span; span = builder->spans.items[span].next)
            if (extent_meets(builder->spans.items[span].x, slice))
                add_floor_under(
                    builder, builder->spans.items[span].floor,
                    (struct rectangle){extent_common(builder->spans.items[span].x, slice), band});
        for (size_t way = 0; way < 2; way++) {
            int32_t row = run->row + (way ? 1 : -1);
            if (row < rows.least || row > rows.greatest)
                continue;
            struct extent near = builder->slices[row];
            extent_include(&near, slice.least);
            extent_include(&near, slice.greatest);
            for (uint32_t next = run->first_link[way]; next;) {
                const struct run_link *link = &builder->links.items[next];
                if (extent_meets(link->x[way], extent_grown(near, NAVMESH_MARGIN_MM)))
                    visit_run(builder, link->runs[way]);
                next = link->next[!way];
            }
        }
    }
}

static struct bins store_surfaces(struct tile_builder *builder, struct rectangle bounds) {
    builder->entries.count = 0;
    for (size_t i = 0; i < builder->under.count; i++) {
        struct tile_floor *floor = &builder->floors.items[builder->under.items[i]];
        if (!floor->stored) {
            VEC_PUSH(builder->pool, &builder->surfaces, floor->surface);
            floor->stored = (uint32_t)builder->surfaces.count;
        }
        VEC_PUSH(builder->pool, &builder->entries,
                 (struct bin_entry){rectangle_grown(floor->clear_bounds, NAVMESH_ROW_MM),
                                    floor->stored - 1});
    }
    return bins_make(builder->pool, &builder->bin_numbers, bounds, builder->entries.items,
                     builder->entries.count, SURFACE_CELLS);
}

static bool is_in_plane(const struct tile_builder *builder, const struct tile_floor *floor,
                        const struct surface *plane) {
    for (uint32_t i = 0; i < floor->outline.count; i++) {
        struct point2 at = builder->outlines.items[floor->outline.first + i];
        if (fixed_abs(surface_height(&floor->surface, at) - surface_height(plane, at)) > PLAIN_MM)
            return false;
    }
    return true;
}

/* Adds a rectangle to the features from `first` on. Merges it with the feature that would grow
 * least, if that wastes little area or the limit is reached. */
static void add_feature(struct tile_builder *builder, size_t first, struct rectangle added) {
    struct rectangle *best = NULL;
    int64_t least_mm2 =
        builder->features.count - first < NAVMESH_FEATURE_LIMIT ? WASTE_MM2 : INT64_MAX;
    for (size_t i = first; i < builder->features.count; i++) {
        struct rectangle *feature = &builder->features.items[i];
        int64_t waste_mm2 = rectangle_area(rectangle_union(*feature, added)) -
                            rectangle_area(*feature) - rectangle_area(added);
        if (waste_mm2 < least_mm2) {
            least_mm2 = waste_mm2;
            best = feature;
        }
    }
    if (best)
        *best = rectangle_union(*best, added);
    else
        VEC_PUSH(builder->pool, &builder->features, added);
}

/* Records where the floor leaves the plane of its largest surface, unless that is nearly
 * everywhere. */
static void store_features(struct tile_builder *builder, struct navpoly *polygon) {
    const struct tile_floor *floors = builder->floors.items;
    const struct tile_floor *largest = &floors[builder->under.items[0]];
    for (size_t i = 1; i < builder->under.count; i++)
        if (floors[builder->under.items[i]].clear_mm2 > largest->clear_mm2)
            largest = &floors[builder->under.items[i]];
    size_t first = builder->features.count;
    int64_t lead_mm2 = 0;
    for (size_t i = 0; i < builder->under.count; i++) {
        const struct tile_floor *floor = &floors[builder->under.items[i]];
        bool is_plain = is_in_plane(builder, floor, &largest->surface);
        lead_mm2 += is_plain ? 3 * floor->clear_mm2 : -floor->clear_mm2;
        if (!is_plain)
            add_feature(builder, first, rectangle_grown(floor->clear_bounds, NAVMESH_MARGIN_MM));
    }
    if (lead_mm2 < 0) {
        builder->features.count = first;
        return;
    }
    polygon->plain = largest->stored;
    polygon->first_feature = (uint32_t)first;
    polygon->feature_count = (uint32_t)(builder->features.count - first);
}

/* Adds the polygon that has the corners from `first` on, and lies on the floors in `under`. */
static void add_polygon(struct tile_builder *builder, size_t first) {
    const struct point2 *corners = builder->corners.items + first;
    size_t count = builder->corners.count - first;
    struct navpoly polygon = {.first_corner = (uint32_t)first};
    struct extent heights = EXTENT_EMPTY;
    for (size_t i = 0; i < builder->under.count; i++) {
        const struct tile_floor *floor = &builder->floors.items[builder->under.items[i]];
        extent_include(&heights, floor->heights.least);
        extent_include(&heights, floor->heights.greatest);
        polygon.faces_up |= floor->faces_up && !floor->is_bridge;
    }
    polygon.centre.y = heights.least;
    polygon.is_flat = heights.least == heights.greatest;
    if (!polygon.is_flat) {
        polygon.surfaces = store_surfaces(builder, rectangle_around(corners, count));
        store_features(builder, &polygon);
    }
    tile_measure_polygon(builder, &polygon);
    const struct navmesh *navmesh = builder->navmesh;
    struct point chest = polygon.centre;
    chest.y += (navmesh->knee_mm + navmesh->walker.height_mm) / 2;
    polygon.looks_solid = tile_is_solid_at(builder, chest);
    VEC_PUSH(builder->pool, &builder->polygons, polygon);
}

/* Adds a polygon for each face of the triangulation. On a flat layer, any floor serves for all. */
static void add_faces(struct tile_builder *builder, bool is_flat) {
    const struct triangulation *triangulation = &builder->triangulation;
    const struct half_edge *edges = triangulation->edges.items;
    uint32_t before = (uint32_t)builder->polygons.count;
    for (size_t i = 0; i < triangulation->faces.count; i++) {
        size_t first = builder->corners.count;
        uint32_t edge = triangulation->faces.items[i];
        const struct row_run *run = NULL;
        builder->visit++;
        builder->under.count = builder->pending.count = 0;
        do {
            struct tagged_point corner = triangulation->vertices.items[edges[edge].origin];
            tile_add_corner(builder, corner.at,
                            edges[edge].twin ? before + edges[edges[edge].twin].face : 0);
            visit_run(builder, corner.tag);
            run = &builder->runs.items[corner.tag];
            edge = edges[edge].next;
        } while (edge != triangulation->faces.items[i]);
        if (!is_flat)
            find_floors_under(builder, builder->corners.items + first,
                              builder->corners.count - first);
        if (!builder->under.count)
            add_floor_under(builder, builder->spans.items[run->first_span].floor, builder->bounds);
        add_polygon(builder, first);
    }
}

static void add_whole_tile(struct tile_builder *builder, size_t first, size_t end) {
    struct rectangle bounds = builder->bounds;
    size_t first_corner = builder->corners.count;
    for (size_t i = 0; i < 4; i++)
        tile_add_corner(builder,
                        (struct point2){i == 1 || i == 2 ? bounds.x.greatest : bounds.x.least,
                                        i < 2 ? bounds.z.least : bounds.z.greatest},
                        0);
    builder->visit++;
    builder->under.count = 0;
    for (size_t i = first; i < end; i++)
        add_floor_under(builder, (uint32_t)i, builder->floors.items[i].bounds);
    add_polygon(builder, first_corner);
}

/* Builds one layer, and returns the index of the next layer's first floor. A tile with no obstacles
 * skips the rows, so terrain costs only as much as its triangles. */
static size_t add_layer(struct tile_builder *builder, size_t first) {
    const struct tile_floor *floors = builder->floors.items;
    struct extent heights = floors[first].heights;
    int64_t area_mm2 = 0;
    bool is_open = true;
    size_t end = first;
    for (; end < builder->floors.count &&
           floors[end].heights.least - heights.greatest <= builder->navmesh->knee_mm;
         end++) {
        extent_include(&heights, floors[end].heights.greatest);
        area_mm2 += floors[end].area_mm2;
        is_open &= !floors[end].obstacle_count && !floors[end].is_bridge;
    }
    int64_t percent = area_mm2 * 100 / rectangle_area(builder->bounds);
    if (is_open && percent >= 99 &&
        (percent <= 101 || heights.greatest - heights.least < builder->navmesh->walker.height_mm)) {
        add_whole_tile(builder, first, end);
        return end;
    }
    tile_find_spans(builder, first, end);
    tile_join_spans(builder);
    triangulation_finish(&builder->triangulation,
                         (struct outline_tolerance){OUTWARDS_MM, INWARDS_MM, builder->bounds});
    add_faces(builder, heights.least == heights.greatest);
    return end;
}

static uint64_t edge_key(const struct surface *surface, size_t from, size_t to) {
    struct point2 a = surface->corners[from];
    struct point2 b = surface->corners[to];
    /* A surface gives its corners' heights to within rounding, so a few edges go unmatched. */
    uint64_t key = hash_number((uint64_t)surface_height(surface, a),
                               (uint64_t)(uint32_t)a.x << 32 | (uint32_t)a.z);
    return hash_number(key + (uint64_t)surface_height(surface, b),
                       (uint64_t)(uint32_t)b.x << 32 | (uint32_t)b.z);
}

static void link_surfaces(struct tile_builder *builder) {
    struct surface *surfaces = builder->surfaces.items;
    struct map edges = {0};
    for (size_t i = 0; i < 3 * builder->surfaces.count; i++)
        map_put(builder->pool, &edges, edge_key(&surfaces[i / 3], i % 3, (i + 1) % 3),
                &surfaces[i / 3]);
    for (size_t i = 0; i < 3 * builder->surfaces.count; i++) {
        const struct surface *other =
            map_get(&edges, edge_key(&surfaces[i / 3], (i + 1) % 3, i % 3));
        surfaces[i / 3].beyond[i % 3] = other ? (uint32_t)(other - surfaces) + 1 : 0;
    }
    map_release(builder->pool, &edges);
}

void navtile_find_polygons(struct tile_builder *builder, const struct navmesh *navmesh,
                           struct rectangle bounds, struct navtile *tile) {
    tile_begin(builder, navmesh, bounds);
    tile_gather_floors(builder);
    tile_find_obstacles(builder);
    for (size_t first = 0; first < builder->floors.count;)
        first = add_layer(builder, first);
    link_surfaces(builder);
    tile_finish(builder, tile);
}
