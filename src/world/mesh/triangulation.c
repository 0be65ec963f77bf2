/* Turns thin triangles into good convex polygons. Lawson's flips make the triangulation Delaunay.
 * Edge collapses simplify the outline. Then every edge that is not needed to keep a corner convex
 * is removed, longest first (Hertel and Mehlhorn, 1983). */
#include "world/mesh/triangulation.h"

#include "base/sort.h"

/* The first pass removes the vertices of straight walls, so that later ones start at corners. */
enum { FIRST_PASS_MM = 3, PASSES = 3 };

struct skipped_vertex {
    struct point2 at;
    uint32_t next; /* from 1 */
};

struct edge_key {
    uint64_t key;
    uint32_t edge;
};

void triangulation_clear(struct triangulation *triangulation) {
    triangulation->vertices.count = triangulation->edges.count = 0;
    triangulation->skipped.count = triangulation->faces.count = 0;
    VEC_PUSH(triangulation->pool, &triangulation->edges, (struct half_edge){0});
    VEC_PUSH(triangulation->pool, &triangulation->skipped, (struct skipped_vertex){0});
}

void triangulation_release(struct triangulation *triangulation) {
    const void *arrays[] = {triangulation->vertices.items, triangulation->edges.items,
                            triangulation->skipped.items,  triangulation->keys.items,
                            triangulation->pending.items,  triangulation->faces.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        pool_free(triangulation->pool, arrays[i]);
}

void triangulation_add(struct triangulation *triangulation, const uint32_t vertices[3]) {
    uint32_t first = (uint32_t)triangulation->edges.count;
    for (uint32_t i = 0; i < 3; i++)
        VEC_PUSH(triangulation->pool, &triangulation->edges,
                 (struct half_edge){.origin = vertices[i],
                                    .next = first + (i + 1) % 3,
                                    .previous = first + (i + 2) % 3});
}

static struct point2 start_of(const struct triangulation *triangulation, uint32_t edge) {
    return triangulation->vertices.items[triangulation->edges.items[edge].origin].at;
}

static struct point2 end_of(const struct triangulation *triangulation, uint32_t edge) {
    return start_of(triangulation, triangulation->edges.items[edge].next);
}

static int compare_keys(const void *a, const void *b) {
    const struct edge_key *first = a;
    const struct edge_key *second = b;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    return first->edge < second->edge ? -1 : 1;
}

static void sort_keys(struct triangulation *triangulation) {
    sort_items(triangulation->keys.items, triangulation->keys.count, sizeof(struct edge_key),
               compare_keys);
}

static void find_twins(struct triangulation *triangulation) {
    struct half_edge *edges = triangulation->edges.items;
    triangulation->keys.count = 0;
    for (uint32_t i = 1; i < triangulation->edges.count; i++) {
        uint64_t a = edges[i].origin;
        uint64_t b = edges[edges[i].next].origin;
        VEC_PUSH(triangulation->pool, &triangulation->keys,
                 (struct edge_key){a < b ? a << 32 | b : b << 32 | a, i});
    }
    sort_keys(triangulation);
    const struct edge_key *keys = triangulation->keys.items;
    for (size_t i = 1; i < triangulation->keys.count; i++) {
        uint32_t a = keys[i - 1].edge;
        uint32_t b = keys[i].edge;
        if (keys[i - 1].key == keys[i].key && !edges[a].twin &&
            edges[a].origin != edges[b].origin) {
            edges[a].twin = b;
            edges[b].twin = a;
        }
    }
}

static void chain(struct half_edge *edges, uint32_t first, uint32_t second) {
    edges[first].next = second;
    edges[second].previous = first;
}

/* Returns whether `other` is inside the triangle's circumcircle. Each term is below 2^61. */
static bool is_in_circle(struct point2 a, struct point2 b, struct point2 c, struct point2 other) {
    return point2_dot(other, a, a) * point2_side(other, b, c) +
               point2_dot(other, b, b) * point2_side(other, c, a) +
               point2_dot(other, c, c) * point2_side(other, a, b) >
           0;
}

/* Flips the edges in `pending`, and those that a flip affects, until all are Delaunay. */
static void flip_pending(struct triangulation *triangulation) {
    struct half_edge *edges = triangulation->edges.items;
    while (triangulation->pending.count) {
        uint32_t edge = triangulation->pending.items[--triangulation->pending.count];
        uint32_t twin = edges[edge].twin;
        if (!edges[edge].next || !twin)
            continue;
        const uint32_t round[] = {edges[edge].next, edges[edge].previous, edges[twin].next,
                                  edges[twin].previous};
        if (!is_in_circle(start_of(triangulation, edge), start_of(triangulation, twin),
                          start_of(triangulation, round[1]), start_of(triangulation, round[3])))
            continue;
        edges[edge].origin = edges[round[3]].origin;
        edges[twin].origin = edges[round[1]].origin;
        chain(edges, edge, round[1]);
        chain(edges, round[1], round[2]);
        chain(edges, round[2], edge);
        chain(edges, twin, round[3]);
        chain(edges, round[3], round[0]);
        chain(edges, round[0], twin);
        for (size_t i = 0; i < COUNT_OF(round); i++)
            VEC_PUSH(triangulation->pool, &triangulation->pending, round[i]);
    }
}

/* Returns the next edge along the outline. */
static uint32_t outline_after(const struct half_edge *edges, uint32_t edge) {
    for (edge = edges[edge].next; edges[edge].twin;)
        edge = edges[edges[edge].twin].next;
    return edge;
}

static bool is_along_border(struct rectangle border, struct point2 a, struct point2 b) {
    return rectangle_side(border, a, b) < RECTANGLE_SIDES;
}

/* Returns whether the segment from a to b passes near enough to a vertex to replace it. */
static bool can_skip(struct outline_tolerance tolerance, struct point2 a, struct point2 b,
                     int64_t length_mm, struct point2 vertex) {
    int64_t inside = point2_side(a, b, vertex);
    int64_t along = point2_dot(a, b, vertex);
    int64_t beyond = length_mm * (inside > 0 ? 0 : tolerance.inwards_mm);
    return inside <= length_mm * tolerance.outwards_mm &&
           -inside <= length_mm * tolerance.inwards_mm && along >= -beyond &&
           along <= point2_dot(a, b, b) + beyond;
}

/* Returns whether one edge can replace two consecutive edges of the outline. */
static bool can_join(const struct triangulation *triangulation, struct outline_tolerance tolerance,
                     uint32_t first, uint32_t second) {
    const struct half_edge *edges = triangulation->edges.items;
    struct point2 a = start_of(triangulation, first);
    struct point2 middle = start_of(triangulation, second);
    struct point2 b = end_of(triangulation, second);
    int64_t length_mm = point2_distance(a, b);
    if (!length_mm || !can_skip(tolerance, a, b, length_mm, middle) ||
        (point2_side(a, b, middle) && (is_along_border(tolerance.border, a, middle) ||
                                       is_along_border(tolerance.border, middle, b))))
        return false;
    const struct skipped_vertex *skipped = triangulation->skipped.items;
    for (size_t i = 0; i < 2; i++)
        for (uint32_t next = edges[i ? second : first].first_skipped; next;
             next = skipped[next].next)
            if (!can_skip(tolerance, a, b, length_mm, skipped[next].at))
                return false;
    return true;
}

/* Returns whether moving the vertex at the end of `first` to `to` leaves every triangle around it
 * with a positive area. The triangle of the edge `lost` is ignored. */
static bool can_move(const struct triangulation *triangulation, uint32_t first, uint32_t lost,
                     struct point2 to) {
    const struct half_edge *edges = triangulation->edges.items;
    for (uint32_t in = first; in; in = edges[edges[in].next].twin) {
        uint32_t out = edges[in].next;
        if (in != lost && out != lost &&
            point2_side(to, end_of(triangulation, out), start_of(triangulation, in)) <= 0)
            return false;
    }
    return true;
}

/* Gives `joined` the skipped vertices of two edges, and the vertex between them. */
static void inherit_skipped(struct triangulation *triangulation, struct half_edge first,
                            struct half_edge second, uint32_t joined) {
    uint32_t added = (uint32_t)triangulation->skipped.count;
    struct point2 between = triangulation->vertices.items[second.origin].at;
    VEC_PUSH(triangulation->pool, &triangulation->skipped,
             (struct skipped_vertex){between, second.first_skipped});
    if (first.last_skipped)
        triangulation->skipped.items[first.last_skipped].next = added;
    struct half_edge *edge = &triangulation->edges.items[joined];
    edge->first_skipped = first.first_skipped ? first.first_skipped : added;
    edge->last_skipped = second.last_skipped ? second.last_skipped : added;
}

/* Removes the triangle of an edge of the outline. Its other two sides become one. */
static void remove_triangle(struct half_edge *edges, uint32_t edge) {
    const uint32_t sides[] = {edges[edge].next, edges[edge].previous};
    for (size_t i = 0; i < 2; i++) {
        struct half_edge other = edges[sides[!i]];
        uint32_t twin = edges[sides[i]].twin;
        if (twin) {
            edges[twin].twin = other.twin;
            edges[twin].first_skipped = other.first_skipped;
            edges[twin].last_skipped = other.last_skipped;
        }
    }
    edges[edge].next = edges[sides[0]].next = edges[sides[1]].next = 0;
}

/* Removes the vertex at the end of an edge of the outline, by moving it onto a neighbour. Returns
 * the edge that replaces the two, or 0 if the vertex has to stay. */
static uint32_t remove_vertex(struct triangulation *triangulation,
                              struct outline_tolerance tolerance, uint32_t first) {
    struct half_edge *edges = triangulation->edges.items;
    uint32_t second = outline_after(edges, first);
    const struct half_edge both[] = {edges[first], edges[second]};
    bool is_ear = both[0].next == second;
    uint32_t joined = is_ear ? edges[both[0].previous].twin : second;
    if (!joined || triangulation->vertices.items[both[1].origin].is_pinned ||
        outline_after(edges, outline_after(edges, second)) == first ||
        !can_join(triangulation, tolerance, first, second))
        return 0;
    if (!can_move(triangulation, first, first, start_of(triangulation, first)))
        joined = first;
    if (joined == first && !can_move(triangulation, first, second, end_of(triangulation, second)))
        return 0;
    uint32_t kept = joined == first ? edges[both[1].next].origin : both[0].origin;
    for (uint32_t in = first; in; in = edges[edges[in].next].twin) {
        edges[edges[in].next].origin = kept;
        VEC_PUSH(triangulation->pool, &triangulation->pending, in);
        VEC_PUSH(triangulation->pool, &triangulation->pending, edges[in].next);
        VEC_PUSH(triangulation->pool, &triangulation->pending, edges[in].previous);
    }
    remove_triangle(edges, joined == first ? second : first);
    inherit_skipped(triangulation, both[0], both[1], joined);
    flip_pending(triangulation);
    return joined;
}

static void straighten(struct triangulation *triangulation, struct outline_tolerance tolerance) {
    struct half_edge *edges = triangulation->edges.items;
    for (uint32_t i = 1; i < triangulation->edges.count; i++)
        edges[i].face = 0;
    /* Here `face` marks the edges that have been made as long as they can be. */
    for (uint32_t i = 1; i < triangulation->edges.count; i++) {
        for (uint32_t edge = i; edges[edge].next && !edges[edge].twin && !edges[edge].face;) {
            uint32_t joined = remove_vertex(triangulation, tolerance, edge);
            edges[joined ? joined : edge].face = !joined;
            edge = joined ? joined : outline_after(edges, edge);
        }
    }
}

static size_t corner_count(const struct half_edge *edges, uint32_t edge) {
    size_t count = 1;
    for (uint32_t next = edges[edge].next; next != edge; next = edges[next].next)
        count++;
    return count;
}

/* Returns whether the corner at the start of an inner edge stays convex if the edge is removed. */
static bool stays_convex(const struct triangulation *triangulation, uint32_t edge) {
    const struct half_edge *edges = triangulation->edges.items;
    struct point2 before = start_of(triangulation, edges[edge].previous);
    struct point2 corner = start_of(triangulation, edge);
    struct point2 after = end_of(triangulation, edges[edges[edge].twin].next);
    int64_t turn = point2_side(before, corner, after);
    return turn > 0 || (!turn && point2_dot(corner, before, after) < 0);
}

static void merge_faces(struct triangulation *triangulation) {
    struct half_edge *edges = triangulation->edges.items;
    triangulation->keys.count = 0;
    for (uint32_t i = 1; i < triangulation->edges.count; i++) {
        if (!edges[i].next || edges[i].twin < i)
            continue;
        struct point2 end = end_of(triangulation, i);
        uint64_t squared = (uint64_t)point2_dot(start_of(triangulation, i), end, end);
        VEC_PUSH(triangulation->pool, &triangulation->keys, (struct edge_key){~squared, i});
    }
    sort_keys(triangulation);
    for (size_t i = 0; i < triangulation->keys.count; i++) {
        uint32_t edge = triangulation->keys.items[i].edge;
        uint32_t twin = edges[edge].twin;
        if (!stays_convex(triangulation, edge) || !stays_convex(triangulation, twin) ||
            corner_count(edges, edge) + corner_count(edges, twin) - 2 > TRIANGULATION_CORNER_LIMIT)
            continue;
        chain(edges, edges[edge].previous, edges[twin].next);
        chain(edges, edges[twin].previous, edges[edge].next);
        edges[edge].next = edges[twin].next = 0;
    }
}

static void make_delaunay(struct triangulation *triangulation) {
    const struct half_edge *edges = triangulation->edges.items;
    find_twins(triangulation);
    for (uint32_t i = 1; i < triangulation->edges.count; i++)
        if (edges[i].twin > i)
            VEC_PUSH(triangulation->pool, &triangulation->pending, i);
    flip_pending(triangulation);
}

static void find_faces(struct triangulation *triangulation) {
    struct half_edge *edges = triangulation->edges.items;
    merge_faces(triangulation);
    for (uint32_t i = 1; i < triangulation->edges.count; i++)
        edges[i].face = 0;
    for (uint32_t i = 1; i < triangulation->edges.count; i++) {
        if (!edges[i].next || edges[i].face)
            continue;
        VEC_PUSH(triangulation->pool, &triangulation->faces, i);
        for (uint32_t edge = i; !edges[edge].face; edge = edges[edge].next)
            edges[edge].face = (uint32_t)triangulation->faces.count;
    }
}

void triangulation_finish(struct triangulation *triangulation, struct outline_tolerance tolerance) {
    make_delaunay(triangulation);
    straighten(triangulation,
               (struct outline_tolerance){FIRST_PASS_MM, tolerance.inwards_mm, tolerance.border});
    for (int pass = 1; pass < PASSES; pass++)
        straighten(triangulation, tolerance);
    find_faces(triangulation);
}

/* Removes the vertex at the start of an edge by moving it to the edge's end. Returns false if it is
 * on the outline, or if that would turn a triangle over. */
static bool collapse(struct triangulation *triangulation, uint32_t edge) {
    struct half_edge *edges = triangulation->edges.items;
    uint32_t twin = edges[edge].twin;
    uint32_t last = edges[twin].next;
    struct point2 to = end_of(triangulation, edge);
    uint32_t out = edges[edges[edge].previous].twin;
    for (; out && out != last; out = edges[edges[out].previous].twin)
        if (point2_side(to, end_of(triangulation, out),
                        start_of(triangulation, edges[out].previous)) <= 0)
            return false;
    if (!out)
        return false;
    for (out = edges[edges[edge].previous].twin; out != last;
         out = edges[edges[out].previous].twin) {
        edges[out].origin = edges[twin].origin;
        VEC_PUSH(triangulation->pool, &triangulation->pending, out);
        VEC_PUSH(triangulation->pool, &triangulation->pending, edges[out].next);
        VEC_PUSH(triangulation->pool, &triangulation->pending, edges[out].previous);
    }
    remove_triangle(edges, edge);
    remove_triangle(edges, twin);
    flip_pending(triangulation);
    return true;
}

void triangulation_merge(struct triangulation *triangulation, struct outline_tolerance tolerance) {
    make_delaunay(triangulation);
    const struct half_edge *edges = triangulation->edges.items;
    for (bool removed = true; removed;) {
        removed = false;
        for (uint32_t i = 1; i < triangulation->edges.count; i++)
            removed |= edges[i].next && edges[i].twin && collapse(triangulation, i);
    }
    straighten(triangulation, tolerance);
    find_faces(triangulation);
}
