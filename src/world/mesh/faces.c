/* Cuts faces along lines of constant x or z, and splits those that rounding has made concave. */
#include "world/mesh/faces.h"

void faces_clear(struct faces *faces) {
    faces->edges.count = faces->faces.count = 0;
    VEC_PUSH(faces->pool, &faces->edges, (struct face_edge){.face = 0});
    VEC_PUSH(faces->pool, &faces->faces, (struct face){0});
}

void faces_add(struct faces *faces, const struct point2 *corners, size_t count, uint32_t tag) {
    uint32_t first = (uint32_t)faces->edges.count;
    uint32_t last = first + (uint32_t)count - 1;
    for (uint32_t edge = first; edge <= last; edge++)
        VEC_PUSH(faces->pool, &faces->edges,
                 (struct face_edge){corners[edge - first], edge < last ? edge + 1 : first,
                                    edge > first ? edge - 1 : last,
                                    .face = (uint32_t)faces->faces.count});
    VEC_PUSH(faces->pool, &faces->faces,
             (struct face){first, tag, .bounds = rectangle_around(corners, count)});
}

static void chain(struct faces *faces, uint32_t first, uint32_t second) {
    faces->edges.items[first].next = second;
    faces->edges.items[second].previous = first;
}

static uint32_t insert_after(struct faces *faces, uint32_t edge, struct point2 at) {
    uint32_t added = (uint32_t)faces->edges.count;
    struct face_edge old = faces->edges.items[edge];
    VEC_PUSH(faces->pool, &faces->edges, (struct face_edge){.start = at, .face = old.face});
    chain(faces, edge, added);
    chain(faces, added, old.next);
    faces->faces.items[old.face].is_changed = true;
    return added;
}

static void pair(struct faces *faces, uint32_t a, uint32_t b) {
    if (a)
        faces->edges.items[a].twin = b;
    if (b)
        faces->edges.items[b].twin = a;
}

void faces_join(struct faces *faces, uint32_t edge, uint32_t twin) {
    pair(faces, edge, twin);
    faces->faces.items[faces->edges.items[edge].face].is_changed = true;
    faces->faces.items[faces->edges.items[twin].face].is_changed = true;
}

uint32_t faces_split_edge(struct faces *faces, uint32_t edge, struct point2 at) {
    uint32_t twin = faces->edges.items[edge].twin;
    uint32_t added = insert_after(faces, edge, at);
    if (twin) {
        pair(faces, edge, insert_after(faces, twin, at));
        pair(faces, added, twin);
    }
    return added;
}

void faces_remove_corner(struct faces *faces, uint32_t edge) {
    struct face_edge old = faces->edges.items[edge];
    chain(faces, old.previous, old.next);
    faces->edges.items[edge].face = 0;
    faces->faces.items[old.face].edge = old.next;
    faces->faces.items[old.face].is_changed = true;
}

static void claim_edges(struct faces *faces, uint32_t number) {
    struct face *face = &faces->faces.items[number];
    face->bounds = (struct rectangle){EXTENT_EMPTY, EXTENT_EMPTY};
    face->is_changed = true;
    FACE_EACH (edge, faces, number) {
        faces->edges.items[edge].face = number;
        extent_include(&face->bounds.x, faces->edges.items[edge].start.x);
        extent_include(&face->bounds.z, faces->edges.items[edge].start.z);
    }
}

/* Joins the starts of two edges of a face. The face keeps `kept`, and a new one gets `lost`. */
static void split_face(struct faces *faces, uint32_t kept, uint32_t lost) {
    struct face_edge a = faces->edges.items[kept];
    struct face_edge b = faces->edges.items[lost];
    uint32_t back = (uint32_t)faces->edges.count;
    VEC_PUSH(faces->pool, &faces->edges, (struct face_edge){.start = b.start, .twin = back + 1});
    VEC_PUSH(faces->pool, &faces->edges, (struct face_edge){.start = a.start, .twin = back});
    chain(faces, b.previous, back);
    chain(faces, back, kept);
    chain(faces, a.previous, back + 1);
    chain(faces, back + 1, lost);
    struct face added = {.edge = lost, .tag = faces->faces.items[a.face].tag};
    VEC_PUSH(faces->pool, &faces->faces, added);
    faces->faces.items[a.face].edge = kept;
    claim_edges(faces, a.face);
    claim_edges(faces, (uint32_t)faces->faces.count - 1);
}

/* One side of a rectangle, as a whole line. The rectangle is in the direction of `sign`. */
struct cut_line {
    bool is_x; /* x is constant along it */
    int32_t place, sign;
};

static int64_t depth_mm(struct cut_line line, struct point2 at) {
    return ((int64_t)(line.is_x ? at.x : at.z) - line.place) * line.sign;
}

/* Returns where an edge crosses the line, as a coordinate along the line. Rounds up if `way` is 1,
 * and down if it is -1. */
static int32_t crossing(const struct faces *faces, struct cut_line line, uint32_t edge, int way) {
    struct point2 a = faces->edges.items[edge].start;
    struct point2 b = face_edge_end(faces, edge);
    int64_t first = line.is_x ? a.z : a.x;
    int64_t change = (line.is_x ? b.z : b.x) - first;
    int64_t part = fixed_abs(depth_mm(line, a));
    int64_t whole = part + fixed_abs(depth_mm(line, b));
    return (int32_t)(first + way * fixed_div_ceil(way * change * part, whole));
}

static struct point2 point_on(struct cut_line line, int32_t along) {
    return line.is_x ? (struct point2){line.place, along} : (struct point2){along, line.place};
}

/* Cuts off what is outside the line as a new face. Returns false if nothing is inside. The cut's
 * ends are rounded into the face, which leaves its neighbours convex. */
static bool cut_off(struct faces *faces, uint32_t face, struct cut_line line) {
    uint32_t leaves = 0;
    uint32_t enters = 0;
    bool has_inside = false;
    FACE_EACH (edge, faces, face) {
        int64_t first = depth_mm(line, faces->edges.items[edge].start);
        int64_t last = depth_mm(line, face_edge_end(faces, edge));
        has_inside |= first > 0;
        leaves = first >= 0 && last < 0 ? edge : leaves;
        enters = first < 0 && last >= 0 ? edge : enters;
    }
    if (!has_inside || !leaves)
        return has_inside;
    int way = line.is_x ? -line.sign : line.sign;
    int32_t from = crossing(faces, line, leaves, way);
    int32_t to = crossing(faces, line, enters, -way);
    bool splits_first = depth_mm(line, faces->edges.items[leaves].start) != 0;
    bool splits_last = depth_mm(line, face_edge_end(faces, enters)) != 0;
    if ((to - from) * way < 0 && (splits_first || splits_last))
        to = from = splits_last ? from : to;
    uint32_t lost = splits_first ? faces_split_edge(faces, leaves, point_on(line, from)) : leaves;
    uint32_t kept = splits_last ? faces_split_edge(faces, enters, point_on(line, to))
                                : faces->edges.items[enters].next;
    split_face(faces, kept, lost);
    return true;
}

/* Returns whether a line parallel to an edge has the face on one side and the box on the other. */
static bool is_parted_from(const struct faces *faces, uint32_t face, struct rectangle box) {
    FACE_EACH (edge, faces, face) {
        struct point2 a = faces->edges.items[edge].start;
        struct point2 b = face_edge_end(faces, edge);
        struct point2 deepest = {b.z < a.z ? box.x.greatest : box.x.least,
                                 b.x > a.x ? box.z.greatest : box.z.least};
        int64_t most = point2_side(a, b, deepest);
        if (most > 0 || point2_equal(a, b))
            continue;
        bool parts = true;
        FACE_EACH (other, faces, face) {
            parts &= point2_side(a, b, faces->edges.items[other].start) >= most;
        }
        if (parts)
            return true;
    }
    return false;
}

static void remove_face(struct faces *faces, uint32_t face) {
    FACE_EACH (edge, faces, face) {
        pair(faces, faces->edges.items[edge].twin, 0);
        faces->edges.items[edge].face = 0;
    }
    faces->faces.items[face].edge = 0;
}

void faces_cut_out(struct faces *faces, struct rectangle hole) {
    const struct cut_line sides[] = {{false, hole.z.least, 1},
                                     {false, hole.z.greatest, -1},
                                     {true, hole.x.least, 1},
                                     {true, hole.x.greatest, -1}};
    struct rectangle inside = rectangle_grown(hole, -1);
    for (uint32_t face = 1, end = (uint32_t)faces->faces.count; face < end; face++) {
        if (!rectangle_meets(faces->faces.items[face].bounds, inside) ||
            !faces->faces.items[face].edge || is_parted_from(faces, face, hole))
            continue;
        size_t side = 0;
        while (side < COUNT_OF(sides) && cut_off(faces, face, sides[side]))
            side++;
        if (side == COUNT_OF(sides))
            remove_face(faces, face);
    }
}

/* A cut across a sharp tip may have no length. That leaves a face of two edges, which is removed by
 * joining its neighbours. */
static void drop_empty_edges(struct faces *faces, uint32_t face) {
    struct face_edge *edges = faces->edges.items;
    size_t count = 0;
    FACE_EACH (edge, faces, face) {
        count++;
    }
    uint32_t edge = faces->faces.items[face].edge;
    for (size_t left = count; left; left--, edge = edges[edge].next) {
        if (point2_equal(edges[edge].start, face_edge_end(faces, edge))) {
            faces_remove_corner(faces, edge);
            count--;
        }
    }
    edge = faces->faces.items[face].edge;
    if (count == 2)
        pair(faces, edges[edge].twin, edges[edges[edge].next].twin);
    if (count <= 2)
        faces->faces.items[face].edge = 0;
}

/* Returns an edge that starts at a concave corner, or where the outline doubles back, or 0. */
static uint32_t find_dent(const struct faces *faces, uint32_t face) {
    const struct face_edge *edges = faces->edges.items;
    FACE_EACH (edge, faces, face) {
        struct point2 before = edges[edges[edge].previous].start;
        struct point2 after = face_edge_end(faces, edge);
        int64_t turn = point2_side(before, edges[edge].start, after);
        if (turn < 0 || (!turn && point2_dot(edges[edge].start, before, after) >= 0))
            return edge;
    }
    return 0;
}

/* Returns the edge whose start makes the best diagonal with a dent, or 0 if none makes any. */
static uint32_t find_diagonal(const struct faces *faces, uint32_t dent) {
    const struct face_edge *edges = faces->edges.items;
    struct point2 at = edges[dent].start;
    uint32_t best = 0;
    int64_t most = INT64_MIN;
    for (uint32_t edge = edges[edges[dent].next].next; edge != edges[dent].previous;
         edge = edges[edge].next) {
        struct point2 to = edges[edge].start;
        int64_t before = point2_side(edges[edges[dent].previous].start, at, to);
        int64_t after = point2_side(to, at, face_edge_end(faces, dent));
        if (fixed_min(before, after) > most && fixed_max(before, after) > 0 &&
            point2_side(edges[edges[edge].previous].start, to, at) > 0 &&
            point2_side(at, to, face_edge_end(faces, edge)) > 0) {
            most = fixed_min(before, after);
            best = edge;
        }
    }
    return best;
}

bool faces_mend(struct faces *faces) {
    for (uint32_t face = 1; face < faces->faces.count; face++)
        if (faces->faces.items[face].is_changed && faces->faces.items[face].edge)
            drop_empty_edges(faces, face);
    for (uint32_t face = 1; face < faces->faces.count; face++) {
        for (uint32_t dent = 0;
             faces->faces.items[face].is_changed && (dent = find_dent(faces, face));) {
            uint32_t other = find_diagonal(faces, dent);
            if (!other)
                return false;
            split_face(faces, dent, other);
        }
    }
    return true;
}
