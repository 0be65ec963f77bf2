/* A crit-bit tree, whose key is a leaf's cell and then its order. It needs no balancing, is at most
 * 128 deep, and stays shallow when many leaves are at one point. */
#include "sim/nearest/place_tree.h"

enum { WORD_BITS = 64 };

/* Puts a zero above each bit. */
static uint64_t spread(uint32_t value) {
    uint64_t bits = value;
    bits = (bits | bits << 16) & UINT64_C(0x0000FFFF0000FFFF);
    bits = (bits | bits << 8) & UINT64_C(0x00FF00FF00FF00FF);
    bits = (bits | bits << 4) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    bits = (bits | bits << 2) & UINT64_C(0x3333333333333333);
    return (bits | bits << 1) & UINT64_C(0x5555555555555555);
}

static uint64_t cell_of(const struct place_box *box) {
    int64_t x = ((int64_t)box->low.x + box->high.x) / 2 + POINT_LIMIT_MM;
    int64_t z = ((int64_t)box->low.z + box->high.z) / 2 + POINT_LIMIT_MM;
    return spread((uint32_t)x) << 1 | spread((uint32_t)z);
}

/* Bits count from the most significant. */
static unsigned side_at(const struct place_node *leaf, unsigned bit) {
    uint64_t word = bit < WORD_BITS ? leaf->cell : (uint64_t)leaf->order;
    return (unsigned)(word >> (WORD_BITS - 1 - bit % WORD_BITS)) & 1;
}

static unsigned first_difference(const struct place_node *a, const struct place_node *b) {
    if (a->cell != b->cell)
        return (unsigned)__builtin_clzll(a->cell ^ b->cell);
    ENSURE(a->order != b->order);
    return WORD_BITS + (unsigned)__builtin_clzll((uint64_t)(a->order ^ b->order));
}

static int32_t lesser(int32_t a, int32_t b) {
    return a < b ? a : b;
}

static int32_t greater(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static void sum_up(struct place_node *node) {
    const struct place_node *a = node->children[0];
    const struct place_node *b = node->children[1];
    node->box = (struct place_box){
        {lesser(a->box.low.x, b->box.low.x), lesser(a->box.low.y, b->box.low.y),
         lesser(a->box.low.z, b->box.low.z)},
        {greater(a->box.high.x, b->box.high.x), greater(a->box.high.y, b->box.high.y),
         greater(a->box.high.z, b->box.high.z)}};
    node->order = fixed_min(a->order, b->order);
    node->is_one_place =
        a->is_one_place && b->is_one_place && point_equal(node->box.low, node->box.high);
    node->memo = (struct place_memo){0};
}

static void insert(struct place_node **link, struct place_node *fork, struct place_node *leaf) {
    struct place_node *node = *link;
    if (node->children[0] && node->bit < fork->bit) {
        insert(&node->children[side_at(leaf, node->bit)], fork, leaf);
    } else {
        unsigned side = side_at(leaf, fork->bit);
        fork->children[side] = leaf;
        fork->children[!side] = node;
        *link = fork;
    }
    sum_up(*link);
}

void place_tree_add(struct pool *pool, struct place_tree *tree, struct place_node *leaf) {
    leaf->cell = cell_of(&leaf->box);
    leaf->memo = (struct place_memo){0};
    const struct place_node *closest = tree->root;
    if (closest) {
        while (closest->children[0])
            closest = closest->children[side_at(leaf, closest->bit)];
        struct place_node *fork = POOL_NEW(pool, struct place_node);
        fork->bit = first_difference(closest, leaf);
        insert(&tree->root, fork, leaf);
    } else {
        tree->root = leaf;
    }
    tree->count++;
}

/* Returns what takes the node's place. */
static struct place_node *without(struct pool *pool, struct place_node *node,
                                  const struct place_node *leaf) {
    if (node == leaf)
        return NULL;
    unsigned side = side_at(leaf, node->bit);
    node->children[side] = without(pool, node->children[side], leaf);
    if (node->children[side]) {
        sum_up(node);
        return node;
    }
    struct place_node *other = node->children[!side];
    pool_free(pool, node);
    return other;
}

void place_tree_remove(struct pool *pool, struct place_tree *tree, struct place_node *leaf) {
    tree->root = without(pool, tree->root, leaf);
    tree->count--;
}

struct place_node *place_node_first(struct place_node *node) {
    while (node->children[0])
        node = node->children[node->children[0]->order != node->order];
    return node;
}

int64_t place_box_distance_mm(const struct place_box *box, struct point from) {
    struct point nearest = {greater(box->low.x, lesser(from.x, box->high.x)),
                            greater(box->low.y, lesser(from.y, box->high.y)),
                            greater(box->low.z, lesser(from.z, box->high.z))};
    return point_distance(from, nearest);
}
