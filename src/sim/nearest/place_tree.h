/* A tree of small boxes, for finding the nearest at any density and any distance. Its nodes also
 * carry what searches have learned about their leaves. A zeroed tree is empty. */
#pragma once

#include "base/heap.h"
#include "base/point.h"

struct place_box {
    struct point low, high;
};

/* Each group of members holds while its stamp is current. The tree zeroes all of it when a leaf
 * beneath comes or goes. The distances are lower bounds. */
struct place_memo {
    uint64_t walk_stamp;
    int64_t line_mm, walk_mm;
    int64_t either_mm;     /* the walk, or for what cannot be reached, the straight line */
    bool is_placed;        /* `line_mm` is to where a leaf that moves now is */
    bool is_measured;      /* the bounds are exact for every leaf */
    uint64_t sealed_stamp; /* no leaf can be reached from the walker's island */
    uint64_t barren_stamp; /* every leaf is refused, whoever asks */
};

/* The owner of a leaf embeds it, and sets the first three members while it is not in a tree. */
struct place_node {
    struct place_box box;
    int64_t order;     /* the least of its leaves', which are unique and not negative */
    bool is_one_place; /* a walk to any leaf is the same */
    unsigned bit;      /* of the keys, at which the children differ */
    uint64_t cell;     /* a leaf's place along a Z-order curve */
    struct place_node *children[2]; /* NULL in a leaf */
    struct place_memo memo;
    struct heap_node in_search;
};

struct place_tree {
    struct place_node *root;
    int64_t count;
};

void place_tree_add(struct pool *pool, struct place_tree *tree, struct place_node *leaf);
/* The leaf must be in the tree. */
void place_tree_remove(struct pool *pool, struct place_tree *tree, struct place_node *leaf);
/* Returns the leaf of least order beneath a node. */
struct place_node *place_node_first(struct place_node *node);
int64_t place_box_distance_mm(const struct place_box *box, struct point from);
