/* Puts patches into a tile. Each patch's rectangle is cut out of the tile's polygons, and the
 * patch's own polygons are stitched into the hole. The result is a tile like any other. */
#include "world/mesh/navtile_builder.h"

#include "base/sort.h"

/* The tile's outline and a patch's are simplified separately, so they may miss each other where
 * they meet. A notch up to this size is smoothed away, so that it catches nobody on a wall. */
enum { NOTCH_MM = 100 };

/* An edge with no twin, on a line of constant x or z. */
struct seam_edge {
    int64_t line;
    struct extent along;
    uint32_t edge;
    bool rises; /* it runs from `along.least` to `along.greatest` */
};

static struct bins copy_bins(struct tile_builder *builder, const struct navtile *tile,
                             struct bins bins, uint32_t first_surface) {
    const uint32_t *numbers = tile->bin_numbers;
    uint32_t first = (uint32_t)builder->bin_numbers.count;
    uint32_t last_cell = bins.first + (uint32_t)bins.columns * bins.rows;
    for (uint32_t i = bins.first; i < numbers[last_cell]; i++)
        VEC_PUSH(builder->pool, &builder->bin_numbers,
                 i <= last_cell ? numbers[i] - bins.first + first : numbers[i] + first_surface);
    bins.first = first;
    return bins;
}

static void copy_surfaces(struct tile_builder *builder, const struct navtile *tile) {
    uint32_t first = (uint32_t)builder->surfaces.count;
    for (uint32_t i = 0; i < tile->surface_count; i++) {
        struct surface surface = tile->surfaces[i];
        for (size_t edge = 0; edge < 3; edge++)
            surface.beyond[edge] += surface.beyond[edge] ? first : 0;
        VEC_PUSH(builder->pool, &builder->surfaces, surface);
    }
}

/* Returns the corner at which a neighbour's side of an edge starts. That is the edge's end. */
static uint32_t twin_corner(const struct navtile *tile, uint32_t neighbour, struct point2 end) {
    const struct navpoly *polygon = &tile->polygons[neighbour];
    uint32_t corner = polygon->first_corner;
    while (!point2_equal(tile->corners[corner], end))
        corner++;
    ENSURE(corner < polygon->first_corner + polygon->corner_count);
    return corner;
}

/* Adds a tile's polygons as faces, each tagged with its index in `originals`. */
static void load(struct tile_builder *builder, const struct navtile *tile) {
    struct faces *faces = &builder->faces;
    uint32_t first_edge = (uint32_t)faces->edges.count;
    uint32_t first_surface = (uint32_t)builder->surfaces.count;
    copy_surfaces(builder, tile);
    for (uint32_t i = 0; i < tile->polygon_count; i++) {
        struct navpoly polygon = tile->polygons[i];
        faces_add(faces, tile->corners + polygon.first_corner, polygon.corner_count,
                  (uint32_t)builder->originals.count);
        if (!polygon.is_flat)
            polygon.surfaces = copy_bins(builder, tile, polygon.surfaces, first_surface);
        for (uint32_t j = 0; j < polygon.feature_count; j++)
            VEC_PUSH(builder->pool, &builder->features, tile->features[polygon.first_feature + j]);
        polygon.first_feature = (uint32_t)builder->features.count - polygon.feature_count;
        polygon.plain += polygon.plain ? first_surface : 0;
        polygon.way_out = 0;
        VEC_PUSH(builder->pool, &builder->originals, polygon);
    }
    for (uint32_t edge = first_edge; edge < faces->edges.count; edge++) {
        uint32_t beyond = tile->beyond[edge - first_edge];
        if (beyond)
            faces->edges.items[edge].twin =
                first_edge + twin_corner(tile, beyond - 1, face_edge_end(faces, edge));
    }
}

static int compare_seam_edges(const void *a, const void *b) {
    const struct seam_edge *first = a;
    const struct seam_edge *second = b;
    return first->line != second->line ? compare_numbers(first->line, second->line)
                                       : compare_numbers(first->edge, second->edge);
}

static void list_seam_edges(struct tile_builder *builder) {
    const struct faces *faces = &builder->faces;
    builder->seams.count = 0;
    for (uint32_t edge = 1; edge < faces->edges.count; edge++) {
        if (faces->edges.items[edge].twin || !faces->edges.items[edge].face)
            continue;
        struct point2 a = faces->edges.items[edge].start;
        struct point2 b = face_edge_end(faces, edge);
        struct rectangle box = rectangle_around((struct point2[]){a, b}, 2);
        if (a.x == b.x && (a.x - builder->bounds.x.least) % NAVPATCH_STEP_MM == 0)
            VEC_PUSH(builder->pool, &builder->seams,
                     (struct seam_edge){2 * (int64_t)a.x, box.z, edge, a.z < b.z});
        else if (a.z == b.z && (a.z - builder->bounds.z.least) % NAVPATCH_STEP_MM == 0)
            VEC_PUSH(builder->pool, &builder->seams,
                     (struct seam_edge){2 * (int64_t)a.z + 1, box.x, edge, a.x < b.x});
    }
    sort_items(builder->seams.items, builder->seams.count, sizeof(struct seam_edge),
               compare_seam_edges);
}

static struct point2 seam_point(const struct seam_edge *seam, int32_t along) {
    int32_t place = (int32_t)fixed_div_floor(seam->line, 2);
    return seam->line % 2 ? (struct point2){along, place} : (struct point2){place, along};
}

static int32_t height_beside(const struct tile_builder *builder, uint32_t edge, struct point2 at) {
    const struct faces *faces = &builder->faces;
    uint32_t tag = faces->faces.items[faces->edges.items[edge].face].tag;
    return tile_height(builder, &builder->originals.items[tag], at);
}

/* Returns an edge that covers exactly a range of a seam's edge, which it splits as needed. Returns
 * 0 if some of that range is stitched already. */
static uint32_t isolate(struct faces *faces, const struct seam_edge *seam, struct extent range) {
    struct point2 from = seam_point(seam, seam->rises ? range.least : range.greatest);
    struct point2 to = seam_point(seam, seam->rises ? range.greatest : range.least);
    uint32_t edge = seam->edge;
    while (point2_dot(from, to, face_edge_end(faces, edge)) <= 0)
        edge = faces->edges.items[edge].next;
    if (faces->edges.items[edge].twin || point2_dot(to, from, face_edge_end(faces, edge)) > 0)
        return 0;
    if (!point2_equal(faces->edges.items[edge].start, from))
        edge = faces_split_edge(faces, edge, from);
    if (!point2_equal(face_edge_end(faces, edge), to))
        faces_split_edge(faces, edge, to);
    return edge;
}

static void stitch_pair(struct tile_builder *builder, const struct seam_edge *a,
                        const struct seam_edge *b) {
    struct extent common = extent_common(a->along, b->along);
    if (a->rises == b->rises || common.least >= common.greatest)
        return;
    struct point2 middle = seam_point(a, extent_middle(common));
    if (fixed_abs(height_beside(builder, a->edge, middle) -
                  height_beside(builder, b->edge, middle)) > builder->navmesh->join_mm)
        return;
    uint32_t first = isolate(&builder->faces, a, common);
    uint32_t second = first ? isolate(&builder->faces, b, common) : 0;
    if (!second)
        return;
    faces_join(&builder->faces, first, second);
    VEC_PUSH(builder->pool, &builder->pending, first);
    VEC_PUSH(builder->pool, &builder->pending, second);
}

/* Removes the corner that starts `corner`, if it is a notch beside a stitched edge. `near` is that
 * edge's nearer end, and `far` is the corner on the notch's other side. */
static void smooth_notch(struct tile_builder *builder, uint32_t stitched, uint32_t corner,
                         struct point2 near, struct point2 far) {
    struct faces *faces = &builder->faces;
    const struct face_edge *edges = faces->edges.items;
    struct point2 a = edges[stitched].start;
    struct point2 b = face_edge_end(faces, stitched);
    struct point2 at = edges[corner].start;
    if (!edges[corner].twin && !edges[edges[corner].previous].twin && !point2_side(a, b, at) &&
        point2_side(a, b, far) > 0 && point2_distance(at, near) <= NOTCH_MM &&
        rectangle_side(builder->bounds, at, far) == RECTANGLE_SIDES)
        faces_remove_corner(faces, corner);
}

static void stitch(struct tile_builder *builder) {
    list_seam_edges(builder);
    const struct seam_edge *seams = builder->seams.items;
    builder->pending.count = 0;
    for (size_t i = 0; i < builder->seams.count; i++)
        for (size_t j = i + 1; j < builder->seams.count && seams[j].line == seams[i].line; j++)
            stitch_pair(builder, &seams[i], &seams[j]);
    const struct face_edge *edges = builder->faces.edges.items;
    for (size_t i = 0; i < builder->pending.count; i++) {
        uint32_t edge = builder->pending.items[i];
        uint32_t before = edges[edge].previous;
        smooth_notch(builder, edge, before, edges[edge].start, edges[edges[before].previous].start);
        uint32_t after = edges[edges[edge].next].next;
        smooth_notch(builder, edge, after, face_edge_end(&builder->faces, edge),
                     face_edge_end(&builder->faces, after));
    }
}

static void store(struct tile_builder *builder) {
    const struct faces *faces = &builder->faces;
    const struct face_edge *edges = faces->edges.items;
    builder->pending.count = 0; /* by face: its polygon's index + 1 */
    for (uint32_t i = 0, count = 0; i < faces->faces.count; i++)
        VEC_PUSH(builder->pool, &builder->pending, faces->faces.items[i].edge ? ++count : 0);
    for (uint32_t i = 1; i < faces->faces.count; i++) {
        struct face face = faces->faces.items[i];
        if (!face.edge)
            continue;
        struct navpoly polygon = builder->originals.items[face.tag];
        polygon.first_corner = (uint32_t)builder->corners.count;
        FACE_EACH (edge, faces, i) {
            tile_add_corner(builder, edges[edge].start,
                            builder->pending.items[edges[edges[edge].twin].face]);
        }
        if (face.is_changed)
            tile_measure_polygon(builder, &polygon);
        VEC_PUSH(builder->pool, &builder->polygons, polygon);
    }
}

bool navtile_splice(struct tile_builder *builder, const struct navmesh *navmesh,
                    const struct navtile *plain, const struct navpatch *patches, size_t count,
                    struct navtile *tile) {
    tile_begin(builder, navmesh, navtile_bounds(navmesh, tile));
    faces_clear(&builder->faces);
    builder->originals.count = 0;
    load(builder, plain);
    for (size_t i = 0; i < count; i++)
        if (rectangle_area(patches[i].bounds))
            faces_cut_out(&builder->faces, patches[i].bounds);
    size_t first_of_patch = builder->surfaces.count;
    for (size_t i = 0; i < count; i++)
        load(builder, &patches[i].tile);
    /* A patch does not know what is above its surfaces where they extend beyond it. */
    for (size_t i = first_of_patch; i < builder->surfaces.count; i++)
        builder->surfaces.items[i].covered = builder->surfaces.items[i].hidden = true;
    stitch(builder);
    if (!faces_mend(&builder->faces))
        return false;
    tile_merge_faces(builder);
    store(builder);
    tile_finish(builder, tile);
    return true;
}
