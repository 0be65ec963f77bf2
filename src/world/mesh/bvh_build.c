/* Builds the BVH. Each node is split where the surface area heuristic is lowest, among a few bins
 * on each axis. The binary tree is then collapsed into nodes with four children. */
#include "world/mesh/bvh.h"

enum {
    BINS = 12,
    /* Size acts as a fourth axis: a few huge facets would otherwise inflate every box. */
    BY_SIZE = 3,
    LEAF_FACETS = 2,
    /* Below this depth nodes are simply halved, which ends within 32 more levels. */
    HEURISTIC_DEPTH = FACET_TREE_DEPTH - 34,
    /* A door's box is this much larger all round, so that rounding leaves no crack beside it. */
    DOOR_OVERLAP_MM = 10,
    BOX_FACETS = 12,
    ALL_EDGES = 7,
};

struct item {
    struct box box;
    uint32_t facet;
};

/* A node of the binary tree. A leaf has `count` facets from `first`. If `count` is 0, the children
 * are the nodes `first` and `first` + 1. */
struct branch {
    struct box box;
    uint32_t first, count;
};

struct bvh_builder {
    struct pool *pool;
    struct facet *facets;
    struct item *items;
    uint32_t count;
    VEC(struct branch) nodes;
};

struct bin {
    struct box box;
    uint32_t count;
};

struct split {
    int axis;
    int64_t last_bin, cost;
};

static const struct box no_box = {{INT32_MAX, INT32_MAX, INT32_MAX},
                                  {INT32_MIN, INT32_MIN, INT32_MIN}};

/* Returns the catching edges. A closed surface has each edge once in each direction, so only one of
 * the two is kept. */
static unsigned edges_to_keep(const struct facet *facet, bool is_closed) {
    unsigned edges = 0;
    for (size_t i = 0; i < 3; i++)
        if (!is_closed || point_order(facet->corners[i], facet->corners[(i + 1) % 3]) < 0)
            edges |= 1U << i;
    return edges;
}

/* Clears the shared edge of two coplanar triangles. Files list a polygon's triangles together, so
 * only consecutive ones are compared. */
static void join_if_flat(struct facet *a, struct facet *b) {
    if (a->door != b->door || a->is_shell != b->is_shell ||
        vector_dot(vector_shortened(a->normal), vector_shortened(b->normal)) <= 0)
        return;
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 3; j++)
            if (point_equal(a->corners[i], b->corners[(j + 1) % 3]) &&
                point_equal(b->corners[j], a->corners[(i + 1) % 3]) &&
                !facet_side(a, b->corners[(j + 2) % 3])) {
                a->catching_edges &= ~(1U << i) & ALL_EDGES;
                b->catching_edges &= ~(1U << j) & ALL_EDGES;
            }
}

static void add_facet(struct bvh_builder *builder, struct facet facet, bool is_closed) {
    facet.normal = triangle_normal(facet.corners[0], facet.corners[1], facet.corners[2]);
    if (vector_is_zero(facet.normal))
        return;
    facet.catching_edges = edges_to_keep(&facet, is_closed) & ALL_EDGES;
    if (builder->count)
        join_if_flat(&builder->facets[builder->count - 1], &facet);
    builder->items[builder->count] = (struct item){box_around(facet.corners, 3), builder->count};
    builder->facets[builder->count++] = facet;
}

static void add_door(struct bvh_builder *builder, const struct doorway *doorway, uint32_t number) {
    static const uint8_t sides[][4] = {{0, 1, 3, 2}, {4, 6, 7, 5}, {0, 4, 5, 1},
                                       {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 5, 7, 3}};
    int32_t across = doorway->width_mm / 2 + DOOR_OVERLAP_MM;
    int32_t through = doorway->thickness_mm / 2 + DOOR_OVERLAP_MM;
    struct point corners[8];
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        struct point offset = {i & 1 ? across : -across,
                               i & 2 ? doorway->height_mm + DOOR_OVERLAP_MM : -DOOR_OVERLAP_MM,
                               i & 4 ? through : -through};
        corners[i] = point_offset(doorway->at, doorway->facing, offset);
    }
    for (size_t i = 0; i < BOX_FACETS; i++) {
        const uint8_t *side = sides[i / 2];
        add_facet(builder,
                  (struct facet){.corners = {corners[side[0]], corners[side[1 + i % 2]],
                                             corners[side[2 + i % 2]]},
                                 .door = number & ((1U << FACET_DOOR_BITS) - 1)},
                  true);
    }
}

static void merge(struct bin *bin, const struct box *box, uint32_t count) {
    for (int axis = 0; axis < 3; axis++) {
        bin->box.low[axis] = (int32_t)fixed_min(bin->box.low[axis], box->low[axis]);
        bin->box.high[axis] = (int32_t)fixed_max(bin->box.high[axis], box->high[axis]);
    }
    bin->count += count;
}

static int64_t side_of(const struct box *box, int axis) {
    return (int64_t)box->high[axis] - box->low[axis];
}

static int64_t girth_of(const struct box *box) {
    return side_of(box, 0) + side_of(box, 1) + side_of(box, 2);
}

static int64_t bin_of(const struct box *box, const struct box *whole, int axis) {
    if (axis == BY_SIZE)
        return girth_of(box) * BINS / (girth_of(whole) + 1);
    int64_t middle = ((int64_t)box->low[axis] + box->high[axis]) / 2;
    return (middle - whole->low[axis]) * BINS / (side_of(whole, axis) + 1);
}

/* Returns the surface area heuristic. `unit_mm` keeps each side below 2^13, so the product fits. */
static int64_t cost_of(const struct bin *bin, int64_t unit_mm) {
    int64_t x = side_of(&bin->box, 0) / unit_mm + 1;
    int64_t y = side_of(&bin->box, 1) / unit_mm + 1;
    int64_t z = side_of(&bin->box, 2) / unit_mm + 1;
    return (x * y + y * z + z * x) * bin->count;
}

static void try_axis(const struct item *items, const struct branch *node, int axis,
                     struct split *best) {
    const struct box *whole = &node->box;
    int64_t unit_mm = ((side_of(whole, 0) | side_of(whole, 1) | side_of(whole, 2)) >> 13) + 1;
    struct bin bins[BINS];
    for (size_t i = 0; i < BINS; i++)
        bins[i] = (struct bin){no_box, 0};
    for (uint32_t i = 0; i < node->count; i++)
        merge(&bins[bin_of(&items[i].box, whole, axis)], &items[i].box, 1);
    int64_t after[BINS] = {0};
    struct bin sum = {no_box, 0};
    for (size_t i = BINS - 1; i > 0; i--) {
        merge(&sum, &bins[i].box, bins[i].count);
        after[i] = bins[i].count ? cost_of(&sum, unit_mm) : after[(i + 1) % BINS];
    }
    sum = (struct bin){no_box, 0};
    for (int64_t i = 0; i < BINS - 1; i++) {
        merge(&sum, &bins[i].box, bins[i].count);
        if (!bins[i].count || sum.count == node->count)
            continue;
        int64_t cost = cost_of(&sum, unit_mm) + after[i + 1];
        if (cost < best->cost)
            *best = (struct split){axis, i, cost};
    }
}

/* Moves the first child's items to the front, and returns their number. */
static uint32_t partition(struct item *items, const struct branch *node, int depth) {
    struct split best = {.cost = INT64_MAX};
    for (int axis = 0; axis <= BY_SIZE && depth < HEURISTIC_DEPTH; axis++)
        try_axis(items, node, axis, &best);
    if (best.cost == INT64_MAX)
        return node->count / 2;
    uint32_t front = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        struct item item = items[i];
        if (bin_of(&item.box, &node->box, best.axis) <= best.last_bin) {
            items[i] = items[front];
            items[front++] = item;
        }
    }
    return front;
}

static void add_node(struct bvh_builder *builder, uint32_t first, uint32_t count) {
    struct bin all = {no_box, 0};
    for (uint32_t i = first; i < first + count; i++)
        merge(&all, &builder->items[i].box, 1);
    VEC_PUSH(builder->pool, &builder->nodes, (struct branch){all.box, first, count});
}

/* Splits nodes breadth first. */
static void split_nodes(struct bvh_builder *builder) {
    add_node(builder, 0, builder->count);
    int depth = 0;
    for (size_t i = 0, level_end = 1; i < builder->nodes.count; i++) {
        if (i == level_end) {
            level_end = builder->nodes.count;
            depth++;
        }
        struct branch node = builder->nodes.items[i];
        if (node.count <= LEAF_FACETS)
            continue;
        uint32_t front = partition(builder->items + node.first, &node, depth);
        builder->nodes.items[i] = (struct branch){node.box, (uint32_t)builder->nodes.count, 0};
        add_node(builder, node.first, front);
        add_node(builder, node.first + front, node.count - front);
    }
}

/* Replaces the largest inner node by its children until the lanes are full. Returns the number of
 * lanes used. */
static size_t gather(const struct branch *branches, struct branch lanes[FACET_LANES]) {
    size_t count = 1;
    for (; count < FACET_LANES; count++) {
        struct branch *widest = NULL;
        int64_t most = -1;
        for (struct branch *lane = lanes; lane < lanes + count; lane++) {
            int64_t width = girth_of(&lane->box);
            if (!lane->count && width > most) {
                most = width;
                widest = lane;
            }
        }
        if (!widest)
            break;
        lanes[count] = branches[widest->first + 1];
        *widest = branches[widest->first];
    }
    return count;
}

static const struct facet_node *widen(struct pool *pool, const struct branch *branches) {
    VEC(struct branch) tops = {0};
    VEC(struct facet_node) nodes = {0};
    VEC_PUSH(pool, &tops, branches[0]);
    for (size_t i = 0; i < tops.count; i++) {
        struct branch lanes[FACET_LANES] = {tops.items[i]};
        size_t count = gather(branches, lanes);
        struct facet_node node = {0};
        for (size_t lane = 0; lane < FACET_LANES; lane++) {
            const struct box *box = lane < count ? &lanes[lane].box : &no_box;
            for (int axis = 0; axis < 3; axis++) {
                node.low[axis][lane] = box->low[axis];
                node.high[axis][lane] = box->high[axis];
            }
            node.first[lane] = (int32_t)lanes[lane].first;
            node.count[lane] = (int32_t)lanes[lane].count;
            if (lane < count && !lanes[lane].count) {
                node.first[lane] = (int32_t)tops.count;
                VEC_PUSH(pool, &tops, lanes[lane]);
            }
        }
        VEC_PUSH(pool, &nodes, node);
    }
    pool_free(pool, tops.items);
    return nodes.items;
}

void facet_tree_build(struct pool *pool, const struct mesh *mesh, struct facet_tree *tree) {
    uint8_t *shells = shells_find(pool, mesh);
    size_t most = mesh->triangle_count + (size_t)BOX_FACETS * mesh->door_count;
    struct bvh_builder builder = {.pool = pool,
                                  .facets = pool_alloc(pool, most, sizeof(struct facet))};
    builder.items = pool_alloc(pool, most, sizeof(struct item));
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        struct facet facet = {.is_wall = mesh_is_wall(mesh, i),
                              .is_shell = (shells[i] & SHELL_SOLID) != 0};
        bool is_reversed = shells[i] & SHELL_REVERSED;
        for (size_t corner = 0; corner < 3; corner++)
            facet.corners[is_reversed ? 2 - corner : corner] =
                mesh->vertices.items[mesh->triangles[i].corners[corner]];
        add_facet(&builder, facet, shells[i] & SHELL_CLOSED);
    }
    for (uint32_t i = 0; i < mesh->door_count; i++)
        add_door(&builder, &mesh->doorways[i], i + 1);
    *tree = (struct facet_tree){0};
    if (builder.count) {
        split_nodes(&builder);
        tree->nodes = widen(pool, builder.nodes.items);
        tree->box = builder.nodes.items[0].box;
    }
    struct facet *ordered = pool_alloc(pool, builder.count, sizeof *ordered);
    for (uint32_t i = 0; i < builder.count; i++)
        ordered[i] = builder.facets[builder.items[i].facet];
    pool_free(pool, builder.facets);
    pool_free(pool, builder.items);
    pool_free(pool, shells);
    pool_free(pool, builder.nodes.items);
    tree->facets = ordered;
    tree->facet_count = builder.count;
}
