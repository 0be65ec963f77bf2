/* Searching the hierarchy of a mesh's facets. Every decision is the exact sign of a product of
 * integers, wherever the points are. */
#include "world/rays_tree.h"

enum { LIMB = 1 << 22 };

/* Long multiplication, in three limbs of `wide`. */
static int long_dot_sign(struct vector wide, struct vector narrow) {
    int64_t carry = 0;
    bool has_rest = false;
    for (int limb = 0; limb < 2; limb++) {
        carry += vector_dot((struct vector){wide.x % LIMB, wide.y % LIMB, wide.z % LIMB}, narrow);
        wide = (struct vector){wide.x / LIMB, wide.y / LIMB, wide.z / LIMB};
        has_rest |= carry % LIMB != 0;
        carry = fixed_div_floor(carry, LIMB);
    }
    carry += vector_dot(wide, narrow);
    return carry < 0 ? -1 : carry > 0 || has_rest;
}

/* Of a cross product and a difference. */
static inline int dot_sign(struct vector wide, struct vector narrow) {
    int64_t x = 0;
    int64_t y = 0;
    int64_t z = 0;
    if (__builtin_mul_overflow(wide.x, narrow.x, &x) ||
        __builtin_mul_overflow(wide.y, narrow.y, &y) ||
        __builtin_mul_overflow(wide.z, narrow.z, &z) || __builtin_add_overflow(x, y, &x) ||
        __builtin_add_overflow(x, z, &x))
        return long_dot_sign(wide, narrow);
    return (x > 0) - (x < 0);
}

int facet_side(const struct facet *facet, struct point at) {
    return dot_sign(facet->normal, vector_between(facet->corners[0], at));
}

static inline bool is_facing(const struct facet *facet, struct point at) {
    int side = dot_sign(facet->normal, vector_between(facet->corners[0], at));
    if (side)
        return side > 0;
    if (facet->normal.y)
        return facet->normal.y > 0;
    return (facet->normal.x ? facet->normal.x : facet->normal.z) > 0;
}

bool facet_is_facing(const struct facet *facet, struct point at) {
    return is_facing(facet, at);
}

static inline bool is_crossed(const struct facet *facet, struct point a, struct point b) {
    bool faces_a = is_facing(facet, a);
    if (faces_a == is_facing(facet, b))
        return false;
    struct vector line = vector_between(a, b);
    struct vector previous = vector_between(a, facet->corners[2]);
    for (size_t i = 0; i < 3; i++) {
        struct vector corner = vector_between(a, facet->corners[i]);
        if (dot_sign(vector_cross(previous, corner), line) == (faces_a ? 1 : -1))
            return false;
        previous = corner;
    }
    return true;
}

bool facet_is_crossed(const struct facet *facet, struct point a, struct point b) {
    return is_crossed(facet, a, b);
}

struct point facet_crossing(const struct facet *facet, struct point a, struct point b) {
    struct vector normal = vector_shortened(facet->normal);
    int64_t before = fixed_abs(vector_dot(normal, vector_between(facet->corners[0], a)));
    int64_t after = fixed_abs(vector_dot(normal, vector_between(facet->corners[0], b)));
    return point_between(a, b, before, before + after);
}

/* A box, perhaps cut down by upright planes. */
struct volume {
    struct box box;
    size_t fence_count;
    struct fence {
        int64_t x, z, least; /* keeps the points whose product with (x, z) is at least that */
    } fences[3];
};

static inline bool volume_meets(const struct volume *volume, const struct box *box) {
    if (!box_meets(box, &volume->box))
        return false;
    for (const struct fence *fence = volume->fences; fence < volume->fences + volume->fence_count;
         fence++)
        if (fence->x * (fence->x > 0 ? box->high : box->low)[0] +
                fence->z * (fence->z > 0 ? box->high : box->low)[2] <
            fence->least)
            return false;
    return true;
}

static bool is_fenced_out(const struct volume *volume, const struct point corners[3]) {
    for (const struct fence *fence = volume->fences; fence < volume->fences + volume->fence_count;
         fence++)
        if (fence->x * corners[0].x + fence->z * corners[0].z < fence->least &&
            fence->x * corners[1].x + fence->z * corners[1].z < fence->least &&
            fence->x * corners[2].x + fence->z * corners[2].z < fence->least)
            return true;
    return false;
}

static bool search(const struct facet_tree *tree, const struct volume *volume, facet_visitor *visit,
                   void *context) {
    uint32_t waiting[FACET_TREE_DEPTH];
    waiting[0] = 0;
    for (size_t count = tree->nodes != NULL; count;) {
        const struct facet_node *node = &tree->nodes[waiting[--count]];
        if (!volume_meets(volume, &node->box))
            continue;
        if (!node->count) {
            waiting[count++] = node->first + 1;
            waiting[count++] = node->first;
        }
        for (uint32_t i = node->first; i < node->first + node->count; i++) {
            if (is_fenced_out(volume, tree->facets[i].corners))
                continue;
            struct box bounds = box_round(tree->facets[i].corners, 3);
            if (box_meets(&bounds, &volume->box) && visit(context, &tree->facets[i]))
                return true;
        }
    }
    return false;
}

bool facet_tree_within(const struct facet_tree *tree, struct box box, facet_visitor *visit,
                       void *context) {
    return search(tree, &(struct volume){.box = box}, visit, context);
}

bool facet_tree_near(const struct facet_tree *tree, const struct facet *triangle,
                     facet_visitor *visit, void *context) {
    struct volume volume = {.box = box_round(triangle->corners, 3), .fence_count = 3};
    int64_t inwards = triangle->normal.y > 0 ? 1 : -1;
    for (size_t i = 0; i < 3; i++) {
        struct point from = triangle->corners[i];
        struct vector edge = vector_between(from, triangle->corners[(i + 1) % 3]);
        volume.fences[i] = (struct fence){inwards * edge.z, -inwards * edge.x,
                                          inwards * (edge.z * from.x - edge.x * from.z)};
    }
    return search(tree, &volume, visit, context);
}

struct segment {
    struct box bounds;
    int64_t sum_x, sum_z; /* of its ends */
    int64_t line_x, line_z, reach_x, reach_z;
};

/* By separating axes, with every length doubled. The two that only a sloping line has are left out,
 * since they cost more than they save. */
static inline bool segment_meets(const struct segment *segment, const struct box *box) {
    if (!box_meets(box, &segment->bounds))
        return false;
    int64_t miss = (segment->sum_z - box->low[2] - box->high[2]) * segment->line_x -
                   (segment->sum_x - box->low[0] - box->high[0]) * segment->line_z;
    return fixed_abs(miss) <= ((int64_t)box->high[0] - box->low[0]) * segment->reach_z +
                                  ((int64_t)box->high[2] - box->low[2]) * segment->reach_x;
}

bool facet_tree_along(const struct facet_tree *tree, struct point a, struct point b,
                      facet_visitor *visit, void *context) {
    struct vector line = vector_between(a, b);
    const struct segment segment = {box_round((struct point[]){a, b}, 2),
                                    (int64_t)a.x + b.x,
                                    (int64_t)a.z + b.z,
                                    line.x,
                                    line.z,
                                    fixed_abs(line.x),
                                    fixed_abs(line.z)};
    const struct facet_node *waiting[FACET_TREE_DEPTH];
    size_t count = 0;
    for (const struct facet_node *node = tree->nodes; node;) {
        if (!node->count) {
            const struct facet_node *children = &tree->nodes[node->first];
            bool first = segment_meets(&segment, &children[0].box);
            bool second = segment_meets(&segment, &children[1].box);
            waiting[count] = children + 1;
            count += first && second;
            if (first || second) {
                node = children + !first;
                continue;
            }
        }
        for (uint32_t i = node->first; i < node->first + node->count; i++)
            if (is_crossed(&tree->facets[i], a, b) && visit(context, &tree->facets[i]))
                return true;
        node = count ? waiting[--count] : NULL;
    }
    return false;
}
