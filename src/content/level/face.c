/* Cutting a face into triangles, by clipping ears.
 *
 * The face is projected along an axis so that it runs anticlockwise, and its corners form a ring.
 * An ear is a corner that turns left, and whose triangle with its two neighbours no other part of
 * the ring enters. Clipping an ear changes only whether its neighbours are ears, so corners wait in
 * a queue. A tree of boxes finds the corners that lie in a triangle. */
#include "content/level/level_file.h"

#include "base/pool.h"
#include "base/sort.h"
#include "world/plane.h"

/* The budget of work: how many boxes may be visited per corner of the face. */
enum { WORK_A_CORNER = 500 };

/* When the ring has no ear, the next of these is tried. */
enum rule {
    RULE_EAR,
    RULE_RETRACED_EAR, /* the ring may also run back along both of its edges */
    RULE_LEFT_TURN,    /* from here on, the face crosses itself */
    RULE_ANY,
};

struct face_corner {
    struct point2 at;
    uint32_t before, after;
    uint32_t leaf;   /* its place in the tree */
    uint32_t ticket; /* its latest place in the queue */
    bool clipped;
};

struct leaf {
    uint64_t order;
    uint32_t corner;
};

struct face_view {
    size_t u, v; /* axes */
};

struct cutting {
    struct pool pool;
    struct points points;
    struct face_view view;
    struct bytes *triangles;
    struct face_corner *ring;
    uint32_t left; /* corners that are not clipped */
    /* Box n holds boxes 2n and 2n + 1. Box `first_leaf` + n holds the corner of leaf n. */
    struct rectangle *boxes;
    struct leaf *leaves;
    uint32_t first_leaf;
    VEC(uint32_t) queue;
    VEC(uint32_t) changed; /* corners that have a new neighbour */
    enum rule rule;
    int64_t work; /* that may still be done */
};

static const struct rectangle empty_box = {{INT32_MAX, INT32_MIN}, {INT32_MAX, INT32_MIN}};

static struct point2 project(struct point at, struct face_view view) {
    const int32_t axes[] = {at.x, at.y, at.z};
    return (struct point2){axes[view.u], axes[view.v]};
}

/* Returns the projection in which the face has the greatest area. Partial sums may overflow, which
 * is harmless in unsigned arithmetic. */
static struct face_view choose_view(struct points points) {
    struct face_view best = {2, 0};
    uint64_t greatest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        struct face_view view = {(axis + 2) % 3, axis};
        uint64_t area = 0;
        for (size_t i = 2; i < points.count; i++)
            area += (uint64_t)point2_side(project(points.items[0], view),
                                          project(points.items[i - 1], view),
                                          project(points.items[i], view));
        bool clockwise = area > INT64_MAX;
        area = clockwise ? 0 - area : area;
        if (area > greatest) {
            greatest = area;
            best = clockwise ? (struct face_view){view.v, view.u} : view;
        }
    }
    return best;
}

/* Tests for a convex face. A star that goes round twice, and so crosses itself, passes too. */
static bool always_turns_left(struct points points, struct face_view view) {
    for (size_t i = 0; i < points.count; i++)
        if (point2_side(project(points.items[i], view),
                        project(points.items[(i + 1) % points.count], view),
                        project(points.items[(i + 2) % points.count], view)) <= 0)
            return false;
    return true;
}

static void add_triangle(struct bytes *triangles, struct point a, struct point b, struct point c) {
    if (!point_equal(a, b) && !point_equal(b, c) && !point_equal(a, c))
        bytes_append(triangles, (struct point[]){a, b, c}, 3 * sizeof a);
}

/* ---- The tree */

/* Returns the point's index on a Z-order curve, which tends to keep near points together. */
static uint64_t z_order(struct point2 at) {
    uint64_t u = (uint64_t)((int64_t)at.x - INT32_MIN);
    uint64_t v = (uint64_t)((int64_t)at.z - INT32_MIN);
    uint64_t order = 0;
    for (size_t bit = 0; bit < 32; bit++)
        order |= (u >> bit & 1) << 2 * bit | (v >> bit & 1) << (2 * bit + 1);
    return order;
}

static int by_order(const void *a, const void *b) {
    uint64_t first = ((const struct leaf *)a)->order;
    uint64_t second = ((const struct leaf *)b)->order;
    return (first > second) - (first < second);
}

static void fit_box(struct rectangle *boxes, size_t box) {
    boxes[box] = rectangle_union(boxes[2 * box], boxes[2 * box + 1]);
}

static void build_tree(struct cutting *cutting) {
    uint32_t count = cutting->left;
    for (cutting->first_leaf = 1; cutting->first_leaf < count;)
        cutting->first_leaf *= 2;
    cutting->leaves = pool_alloc(&cutting->pool, count, sizeof *cutting->leaves);
    cutting->boxes = pool_alloc(&cutting->pool, cutting->first_leaf, 2 * sizeof *cutting->boxes);
    for (uint32_t i = 0; i < count; i++)
        cutting->leaves[i] = (struct leaf){z_order(cutting->ring[i].at), i};
    sort_items(cutting->leaves, count, sizeof *cutting->leaves, by_order);
    for (uint32_t i = 0; i < count; i++) {
        struct face_corner *corner = &cutting->ring[cutting->leaves[i].corner];
        corner->leaf = cutting->first_leaf + i;
        cutting->boxes[corner->leaf] = rectangle_around(&corner->at, 1);
    }
    for (uint32_t i = count; i < cutting->first_leaf; i++)
        cutting->boxes[cutting->first_leaf + i] = empty_box;
    for (uint32_t box = cutting->first_leaf - 1; box; box--)
        fit_box(cutting->boxes, box);
}

/* ---- Ears */

/* A candidate triangle. Its sides run from each corner to the next. The last side is the cut. */
struct ear {
    struct point2 corners[3];
    struct rectangle bounds;
    uint32_t tip;
};

static bool touches(const struct ear *ear, struct rectangle box) {
    if (!rectangle_meets(box, ear->bounds))
        return false;
    for (size_t side = 0; side < 3; side++) {
        struct point2 from = ear->corners[side];
        struct point2 to = ear->corners[(side + 1) % 3];
        struct point2 leftmost = {to.z > from.z ? box.x.least : box.x.greatest,
                                  to.x > from.x ? box.z.greatest : box.z.least};
        if (point2_side(from, to, leftmost) < 0)
            return false;
    }
    return true;
}

/* Whether an edge from a point of the triangle, or of its outline, leads inside it. */
static bool leads_inside(const struct ear *ear, struct point2 start, struct point2 end) {
    for (size_t side = 0; side < 3; side++) {
        struct point2 from = ear->corners[side];
        struct point2 to = ear->corners[(side + 1) % 3];
        if (point2_side(from, to, start) == 0 && point2_side(from, to, end) <= 0)
            return false;
    }
    return true;
}

/* Returns whether a corner in or on the triangle keeps the triangle from being an ear. */
static bool corner_spoils(const struct cutting *cutting, const struct ear *ear, uint32_t index) {
    const struct face_corner *corner = &cutting->ring[index];
    const struct point2 *own = ear->corners;
    struct point2 before = cutting->ring[corner->before].at;
    struct point2 after = cutting->ring[corner->after].at;
    if (index == ear->tip)
        return false;
    if (leads_inside(ear, corner->at, before) || leads_inside(ear, corner->at, after))
        return true;
    /* Where the ring runs back along both edges, the triangle may be outside the face. */
    if (point2_equal(corner->at, own[1]))
        return cutting->rule == RULE_EAR && point2_side(own[1], own[2], before) == 0 &&
               point2_side(own[0], own[1], after) == 0 &&
               point2_side(before, corner->at, after) < 0;
    /* A corner on the cut would leave a crack between the triangles. */
    return point2_side(own[2], own[0], corner->at) == 0 && !point2_equal(corner->at, own[0]) &&
           !point2_equal(corner->at, own[2]);
}

static bool box_spoils(struct cutting *cutting, const struct ear *ear, uint32_t box) {
    cutting->work--;
    if (!touches(ear, cutting->boxes[box]))
        return false;
    if (box >= cutting->first_leaf)
        return corner_spoils(cutting, ear, cutting->leaves[box - cutting->first_leaf].corner);
    return box_spoils(cutting, ear, 2 * box) || box_spoils(cutting, ear, 2 * box + 1);
}

static bool may_clip(struct cutting *cutting, uint32_t tip) {
    const struct face_corner *ring = cutting->ring;
    struct ear ear = {
        {ring[ring[tip].before].at, ring[tip].at, ring[ring[tip].after].at}, empty_box, tip};
    if (point2_side(ear.corners[0], ear.corners[1], ear.corners[2]) <= 0)
        return cutting->rule == RULE_ANY;
    ear.bounds = rectangle_around(ear.corners, 3);
    return cutting->rule >= RULE_LEFT_TURN || !box_spoils(cutting, &ear, 1);
}

/* ---- The ring */

/* A corner that is already waiting moves to the back, which keeps triangles from growing thin. */
static void enqueue(struct cutting *cutting, uint32_t index) {
    cutting->ring[index].ticket = (uint32_t)cutting->queue.count;
    VEC_PUSH(&cutting->pool, &cutting->queue, index);
}

static void clip(struct cutting *cutting, uint32_t tip) {
    struct face_corner *corner = &cutting->ring[tip];
    const struct point *points = cutting->points.items;
    add_triangle(cutting->triangles, points[corner->before], points[tip], points[corner->after]);
    cutting->ring[corner->before].after = corner->after;
    cutting->ring[corner->after].before = corner->before;
    corner->clipped = true;
    cutting->left--;
    cutting->boxes[corner->leaf] = empty_box;
    for (uint32_t box = corner->leaf / 2; box; box /= 2)
        fit_box(cutting->boxes, box);
    VEC_PUSH(&cutting->pool, &cutting->changed, corner->after);
    VEC_PUSH(&cutting->pool, &cutting->changed, corner->before);
}

/* Returns whether b equals a neighbour, or the ring turns straight back at b. */
static bool is_spike(struct point2 a, struct point2 b, struct point2 c) {
    return point2_side(a, b, c) == 0 && point2_dot(b, a, c) >= 0;
}

/* Spikes have no area, and would mislead the test for an ear, so they are removed at once. */
static void review_changed(struct cutting *cutting) {
    const struct face_corner *ring = cutting->ring;
    while (cutting->changed.count && cutting->left > 2) {
        uint32_t index = cutting->changed.items[--cutting->changed.count];
        if (ring[index].clipped)
            continue;
        if (is_spike(ring[ring[index].before].at, ring[index].at, ring[ring[index].after].at))
            clip(cutting, index);
        else
            enqueue(cutting, index);
    }
}

/* Tries every corner, and the neighbours of each that it clips. */
static void go_round(struct cutting *cutting) {
    cutting->queue.count = 0;
    cutting->work -= (int64_t)cutting->points.count;
    for (uint32_t i = (uint32_t)cutting->points.count; i--;)
        VEC_PUSH(&cutting->pool, &cutting->changed, i);
    review_changed(cutting);
    for (size_t i = 0; i < cutting->queue.count && cutting->left > 2 && cutting->work > 0; i++) {
        uint32_t tip = cutting->queue.items[i];
        if (cutting->ring[tip].clipped || cutting->ring[tip].ticket != i || !may_clip(cutting, tip))
            continue;
        clip(cutting, tip);
        review_changed(cutting);
        if (cutting->rule == RULE_RETRACED_EAR)
            cutting->rule = RULE_EAR;
    }
}

static void clip_all(void *context) {
    struct cutting *cutting = context;
    uint32_t count = cutting->left = (uint32_t)cutting->points.count;
    cutting->ring = pool_alloc(&cutting->pool, count, sizeof *cutting->ring);
    for (uint32_t i = 0; i < count; i++)
        cutting->ring[i] =
            (struct face_corner){.at = project(cutting->points.items[i], cutting->view),
                                 .before = (i + count - 1) % count,
                                 .after = (i + 1) % count};
    build_tree(cutting);
    while (cutting->left > 2 && cutting->work > 0) {
        uint32_t before = cutting->left;
        go_round(cutting);
        if (cutting->left == before)
            cutting->rule++;
    }
}

bool face_cut(struct points corners, struct bytes *triangles) {
    struct face_view view = choose_view(corners);
    if (corners.count <= 3 || always_turns_left(corners, view)) {
        for (size_t i = 2; i < corners.count; i++)
            add_triangle(triangles, corners.items[0], corners.items[i - 1], corners.items[i]);
        return true;
    }
    struct cutting cutting = {.points = corners,
                              .view = view,
                              .triangles = triangles,
                              .work = (int64_t)corners.count * WORK_A_CORNER};
    struct error error;
    if (pool_run(&cutting.pool, clip_all, &cutting, &error) != STATUS_OK)
        triangles->failed = true;
    pool_release(&cutting.pool);
    return cutting.left <= 2;
}
