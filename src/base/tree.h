/* An intrusive ordered set (a treap). Adding, removing and searching take logarithmic time, and
 * allocate nothing. Keys may repeat; the order of equal keys is the order in which they were added.
 * A zeroed tree is empty, and a zeroed node is in no tree. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Keys are compared by `major`, then `middle`, then `minor`. */
struct tree_key {
    int64_t major, middle, minor;
};

struct tree_node {
    struct tree_key key;
    struct tree_node *parent, *children[2];
    struct tree_node *least; /* the node of this subtree with the least `minor`; NULL in no tree */
    uint32_t weight;         /* pseudo-random, and no less than its children's */
};

struct tree {
    struct tree_node *root;
    uint32_t added;
};

static inline bool tree_key_is_before(struct tree_key a, struct tree_key b) {
    if (a.major != b.major)
        return a.major < b.major;
    return a.middle != b.middle ? a.middle < b.middle : a.minor < b.minor;
}

static inline bool tree_node_is_placed(const struct tree_node *node) {
    return node->least != NULL;
}

/* Adds the node, or moves it if it is there with another key. */
void tree_set(struct tree *tree, struct tree_node *node, struct tree_key key);
/* Does nothing to a node that is in no tree. */
void tree_remove(struct tree *tree, struct tree_node *node);

/* Each of these returns NULL if there is no such node. */
struct tree_node *tree_first(const struct tree *tree);
struct tree_node *tree_next(const struct tree_node *node);
/* Returns the first node whose key is not before `key`. */
struct tree_node *tree_from(const struct tree *tree, struct tree_key key);
/* Among the nodes whose key is before `limit`, returns one with the least `minor`. */
struct tree_node *tree_least_before(const struct tree *tree, struct tree_key limit);
