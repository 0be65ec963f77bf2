/* A treap: a search tree by key, and a heap by weight. Random weights keep it shallow. */
#include "base/tree.h"

static struct tree_node *lesser(struct tree_node *a, struct tree_node *b) {
    return !a || (b && b->key.minor < a->key.minor) ? b : a;
}

static struct tree_node *least_of(const struct tree_node *node) {
    return node ? node->least : NULL;
}

static void update(struct tree_node *node) {
    node->least = lesser(lesser(node, least_of(node->children[0])), least_of(node->children[1]));
}

static void update_upwards(struct tree_node *node) {
    for (; node; node = node->parent)
        update(node);
}

static struct tree_node **slot_of(struct tree *tree, const struct tree_node *node) {
    struct tree_node *parent = node->parent;
    return parent ? &parent->children[parent->children[1] == node] : &tree->root;
}

/* Swaps the node with its parent, keeping the order. Leaves the node's own `least` stale. */
static void lift(struct tree *tree, struct tree_node *node) {
    struct tree_node *parent = node->parent;
    bool side = parent->children[1] == node;
    struct tree_node *inner = node->children[!side];
    *slot_of(tree, parent) = node;
    node->parent = parent->parent;
    node->children[!side] = parent;
    parent->parent = node;
    parent->children[side] = inner;
    if (inner)
        inner->parent = parent;
    update(parent);
}

/* Scrambles a counter, so that keys that are added in order get unordered weights. */
static uint32_t next_weight(struct tree *tree) {
    uint32_t weight = ++tree->added;
    for (int round = 0; round < 3; round++) {
        weight = (uint32_t)((uint64_t)weight * 0x9E3779B1U);
        weight ^= weight >> 15;
    }
    return weight;
}

void tree_set(struct tree *tree, struct tree_node *node, struct tree_key key) {
    if (tree_node_is_placed(node) && node->key.major == key.major &&
        node->key.middle == key.middle && node->key.minor == key.minor)
        return;
    tree_remove(tree, node);
    struct tree_node *parent = NULL;
    struct tree_node **slot = &tree->root;
    while (*slot) {
        parent = *slot;
        slot = &parent->children[!tree_key_is_before(key, parent->key)];
    }
    *node = (struct tree_node){.key = key, .parent = parent, .weight = next_weight(tree)};
    *slot = node;
    while (node->parent && node->parent->weight < node->weight)
        lift(tree, node);
    update_upwards(node);
}

void tree_remove(struct tree *tree, struct tree_node *node) {
    if (!tree_node_is_placed(node))
        return;
    while (node->children[0] && node->children[1])
        lift(tree, node->children[node->children[1]->weight > node->children[0]->weight]);
    struct tree_node *child = node->children[!node->children[0]];
    *slot_of(tree, node) = child;
    if (child)
        child->parent = node->parent;
    update_upwards(node->parent);
    node->least = NULL;
}

static struct tree_node *leftmost(struct tree_node *node) {
    while (node && node->children[0])
        node = node->children[0];
    return node;
}

struct tree_node *tree_first(const struct tree *tree) {
    return leftmost(tree->root);
}

struct tree_node *tree_next(const struct tree_node *node) {
    if (node->children[1])
        return leftmost(node->children[1]);
    while (node->parent && node->parent->children[1] == node)
        node = node->parent;
    return node->parent;
}

struct tree_node *tree_from(const struct tree *tree, struct tree_key key) {
    struct tree_node *found = NULL;
    for (struct tree_node *node = tree->root; node;) {
        bool before = tree_key_is_before(node->key, key);
        found = before ? found : node;
        node = node->children[before];
    }
    return found;
}

struct tree_node *tree_least_before(const struct tree *tree, struct tree_key limit) {
    struct tree_node *found = NULL;
    for (struct tree_node *node = tree->root; node;) {
        bool before = tree_key_is_before(node->key, limit);
        if (before)
            found = lesser(lesser(found, node), least_of(node->children[0]));
        node = node->children[before];
    }
    return found;
}
