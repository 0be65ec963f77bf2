/* Removes the corners that splicing leaves in open floor and on the tile's border, by triangulating
 * the faces around them and merging the triangles anew. A search would try both sides of every such
 * corner, which makes it several times slower. */
#include "world/mesh/navtile_builder.h"

enum {
    MERGED_CELLS = 2, /* cells of a polygon's bins for each surface */
    KINK_MM = 3,      /* a corner that rounding has left on a straight wall */
};

/* Returns the next edge that starts at the same corner, or 0. */
static uint32_t turn(const struct faces *faces, uint32_t edge) {
    return faces->edges.items[faces->edges.items[edge].previous].twin;
}

static struct face *face_of(const struct faces *faces, uint32_t edge) {
    return &faces->faces.items[faces->edges.items[edge].face];
}

static void choose_faces_around(struct faces *faces, uint32_t first) {
    face_of(faces, first)->is_chosen = true;
    uint32_t edge = turn(faces, first);
    while (edge && edge != first)
        edge = turn(faces, edge);
    for (; edge; edge = turn(faces, edge) == first ? 0 : turn(faces, edge))
        face_of(faces, edge)->is_chosen = true;
}

/* Makes a vertex of an edge's start, and of the chosen faces' corners that follow around it. */
static void add_vertex(struct tile_builder *builder, uint32_t first) {
    struct faces *faces = &builder->faces;
    VEC_PUSH(builder->pool, &builder->triangulation.vertices,
             (struct tagged_point){faces->edges.items[first].start, first, false});
    for (uint32_t edge = first; face_of(faces, edge)->is_chosen && !faces->edges.items[edge].vertex;
         edge = turn(faces, edge))
        faces->edges.items[edge].vertex = (uint32_t)builder->triangulation.vertices.count;
}

/* A vertex on the outline of the chosen faces is tagged with the outline's edge that leaves it. */
static void add_vertices(struct tile_builder *builder) {
    const struct faces *faces = &builder->faces;
    for (uint32_t edge = 1; edge < faces->edges.count; edge++)
        if (face_of(faces, edge)->is_chosen &&
            !face_of(faces, faces->edges.items[edge].twin)->is_chosen)
            add_vertex(builder, edge);
    for (uint32_t edge = 1; edge < faces->edges.count; edge++)
        if (face_of(faces, edge)->is_chosen && !faces->edges.items[edge].vertex)
            add_vertex(builder, edge);
    struct tagged_point *vertices = builder->triangulation.vertices.items;
    for (uint32_t i = 0; i < builder->triangulation.vertices.count; i++) {
        struct face_edge edge = faces->edges.items[vertices[i].tag];
        if (edge.twin && !face_of(faces, edge.twin)->is_chosen)
            vertices[i].is_pinned = vertices[faces->edges.items[edge.next].vertex - 1].is_pinned =
                true;
    }
}

/* Cuts off one corner after another. Corners may be in line, and no triangle may be flat. */
static void triangulate(struct tile_builder *builder, uint32_t face) {
    builder->pending.count = 0;
    FACE_EACH (edge, &builder->faces, face) {
        VEC_PUSH(builder->pool, &builder->pending, builder->faces.edges.items[edge].vertex - 1);
    }
    const struct tagged_point *points = builder->triangulation.vertices.items;
    uint32_t *ring = builder->pending.items;
    for (size_t count = builder->pending.count, i = 0; count >= 3; i = (i + 1) % count) {
        const uint32_t ear[] = {ring[(i + count - 1) % count], ring[i], ring[(i + 1) % count]};
        if (!point2_side(points[ear[0]].at, points[ear[1]].at, points[ear[2]].at) ||
            (count > 3 &&
             !point2_side(points[ear[0]].at, points[ear[2]].at, points[ring[(i + 2) % count]].at)))
            continue;
        triangulation_add(&builder->triangulation, ear);
        count--;
        for (size_t j = i; j < count; j++)
            ring[j] = ring[j + 1];
    }
}

/* Keeps the part of a polygon that is in a face. Returns false if there is none. */
static bool clip_to_face(const struct faces *faces, uint32_t face, struct polygon *part) {
    FACE_EACH (edge, faces, face) {
        if (!polygon_clip_left(part, faces->edges.items[edge].start, face_edge_end(faces, edge)))
            return false;
    }
    return true;
}

/* Lists in `under` the chosen faces that a merged face covers or touches. Going from one to the
 * next keeps the list on one storey. */
static void find_sources(struct tile_builder *builder, uint32_t merged, uint32_t first) {
    struct faces *faces = &builder->faces;
    builder->under.count = 0;
    VEC_PUSH(builder->pool, &builder->under, first);
    faces->faces.items[first].visit = merged;
    for (size_t next = 0; next < builder->under.count; next++) {
        FACE_EACH (edge, faces, builder->under.items[next]) {
            struct face *other = face_of(faces, faces->edges.items[edge].twin);
            if (!other->is_chosen || other->visit == merged)
                continue;
            struct polygon line;
            const struct point ends[] = {point2_at(faces->edges.items[edge].start, 0),
                                         point2_at(face_edge_end(faces, edge), 0)};
            polygon_of_points(ends, 2, &line);
            if (!clip_to_face(faces, merged, &line))
                continue;
            other->visit = merged;
            VEC_PUSH(builder->pool, &builder->under, (uint32_t)(other - faces->faces.items));
        }
    }
}

/* Adds an entry for a surface, if it is under both a merged face and one of its sources. A surface
 * that is the floor in another part of the source could be overhead in the merged face. */
static bool add_entry(struct tile_builder *builder, uint32_t merged, uint32_t source,
                      const struct surface *surface, uint32_t index) {
    struct polygon part;
    part.count = 3;
    for (size_t i = 0; i < part.count; i++)
        part.corners[i] = point2_at(surface->corners[i], 0);
    if (!clip_to_face(&builder->faces, merged, &part) ||
        !clip_to_face(&builder->faces, source, &part) || !polygon_area(&part))
        return false;
    VEC_PUSH(builder->pool, &builder->entries,
             (struct bin_entry){rectangle_grown(polygon_bounds(&part), NAVMESH_ROW_MM), index});
    return true;
}

/* A flat polygon has no surfaces, so this makes them from its corners. */
static void add_flat_entries(struct tile_builder *builder, uint32_t merged, uint32_t source,
                             int32_t y) {
    const struct faces *faces = &builder->faces;
    struct point2 apex = faces->edges.items[faces->faces.items[source].edge].start;
    FACE_EACH (edge, faces, source) {
        struct surface surface = {
            {apex, faces->edges.items[edge].start, face_edge_end(faces, edge)}, .y = y};
        if (point2_side(apex, surface.corners[1], surface.corners[2]) &&
            add_entry(builder, merged, source, &surface, (uint32_t)builder->surfaces.count))
            VEC_PUSH(builder->pool, &builder->surfaces, surface);
    }
}

static void add_entries(struct tile_builder *builder, uint32_t merged, uint32_t source,
                        const struct bins *bins) {
    struct rectangle own = builder->faces.faces.items[merged].bounds;
    struct rectangle other = builder->faces.faces.items[source].bounds;
    struct rectangle cells = bins_cells(
        bins, (struct rectangle){extent_common(own.x, other.x), extent_common(own.z, other.z)});
    uint32_t visit = ++builder->visit;
    AREA_EACH (column, row, cells) {
        struct bin_list list = bins_list(bins, builder->bin_numbers.items, column, row);
        for (; list.next < list.end; list.next++) {
            if (builder->surface_visits.items[*list.next] != visit)
                add_entry(builder, merged, source, &builder->surfaces.items[*list.next],
                          *list.next);
            builder->surface_visits.items[*list.next] = visit;
        }
    }
}

static const struct navpoly *original_of(const struct tile_builder *builder, uint32_t face) {
    return &builder->originals.items[builder->faces.faces.items[face].tag];
}

/* Returns a polygon that has the floor of all the sources in `under`. */
static struct navpoly merged_floor(struct tile_builder *builder, uint32_t merged) {
    const struct navpoly *largest = original_of(builder, builder->under.items[0]);
    bool is_alike = true;
    for (size_t i = 1; i < builder->under.count; i++) {
        const struct navpoly *other = original_of(builder, builder->under.items[i]);
        is_alike &= other == largest ||
                    (other->is_flat && largest->is_flat && other->centre.y == largest->centre.y);
        largest = other->area_mm2 > largest->area_mm2 ? other : largest;
    }
    builder->entries.count = 0;
    for (size_t i = 0; !is_alike && i < builder->under.count; i++) {
        const struct navpoly *other = original_of(builder, builder->under.items[i]);
        if (other->is_flat)
            add_flat_entries(builder, merged, builder->under.items[i], other->centre.y);
        else
            add_entries(builder, merged, builder->under.items[i], &other->surfaces);
    }
    if (!builder->entries.count)
        return *largest;
    struct navpoly polygon = {.is_flat = true,
                              .looks_solid = largest->looks_solid,
                              .centre.y =
                                  builder->surfaces.items[builder->entries.items[0].item].y};
    for (size_t i = 0; i < builder->entries.count; i++) {
        const struct surface *surface = &builder->surfaces.items[builder->entries.items[i].item];
        polygon.is_flat &= !surface->slope_x && !surface->slope_z && surface->y == polygon.centre.y;
    }
    if (!polygon.is_flat)
        polygon.surfaces = bins_make(builder->pool, &builder->bin_numbers,
                                     builder->faces.faces.items[merged].bounds,
                                     builder->entries.items, builder->entries.count, MERGED_CELLS);
    return polygon;
}

static void add_merged_face(struct tile_builder *builder, uint32_t first) {
    const struct triangulation *triangulation = &builder->triangulation;
    const struct half_edge *edges = triangulation->edges.items;
    struct faces *faces = &builder->faces;
    struct point2 corners[TRIANGULATION_CORNER_LIMIT];
    size_t count = 0;
    for (uint32_t edge = first; !count || edge != first; edge = edges[edge].next)
        corners[count++] = triangulation->vertices.items[edges[edge].origin].at;
    uint32_t merged = (uint32_t)faces->faces.count;
    faces_add(faces, corners, count, (uint32_t)builder->originals.count);
    faces->faces.items[merged].is_changed = true;
    find_sources(builder, merged,
                 faces->edges.items[triangulation->vertices.items[edges[first].origin].tag].face);
    struct navpoly polygon = merged_floor(builder, merged);
    VEC_PUSH(builder->pool, &builder->originals, polygon);
}

/* `before` is the number of the last face that is not a merged one. */
static void join_merged_face(struct tile_builder *builder, uint32_t before, uint32_t half) {
    const struct triangulation *triangulation = &builder->triangulation;
    const struct half_edge *halves = triangulation->edges.items;
    struct faces *faces = &builder->faces;
    struct face_edge *edges = faces->edges.items;
    FACE_EACH (edge, faces, before + halves[half].face) {
        uint32_t twin = edges[triangulation->vertices.items[halves[half].origin].tag].twin;
        if (halves[half].twin) {
            twin = faces->faces.items[before + halves[halves[half].twin].face].edge;
            while (!point2_equal(edges[twin].start, face_edge_end(faces, edge)))
                twin = edges[twin].next;
        }
        edges[edge].twin = twin;
        if (twin)
            edges[twin].twin = edge;
        half = halves[half].next;
    }
}

void tile_merge_faces(struct tile_builder *builder) {
    struct faces *faces = &builder->faces;
    struct triangulation *triangulation = &builder->triangulation;
    uint32_t before = (uint32_t)faces->faces.count - 1;
    for (uint32_t edge = 1; edge < faces->edges.count; edge++)
        if (face_of(faces, edge)->is_changed && face_of(faces, edge)->edge)
            choose_faces_around(faces, edge);
    triangulation_clear(triangulation);
    add_vertices(builder);
    for (uint32_t face = 1; face <= before; face++)
        if (faces->faces.items[face].is_chosen)
            triangulate(builder, face);
    triangulation_merge(triangulation, (struct outline_tolerance){0, KINK_MM, builder->bounds});
    for (builder->surface_visits.count = 0;
         builder->surface_visits.count < builder->surfaces.count;)
        VEC_PUSH(builder->pool, &builder->surface_visits, 0);
    for (size_t i = 0; i < triangulation->faces.count; i++)
        add_merged_face(builder, triangulation->faces.items[i]);
    for (size_t i = 0; i < triangulation->faces.count; i++)
        join_merged_face(builder, before, triangulation->faces.items[i]);
    for (uint32_t face = 1; face <= before; face++)
        if (faces->faces.items[face].is_chosen)
            faces->faces.items[face].edge = 0;
}
