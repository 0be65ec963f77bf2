/* The ordered set, against a scan of an array. */
#include "base/random.h"
#include "base/tree.h"
#include "support/test.h"

enum { NODES = 60, CHANGES = 2000, IN_ORDER = 4096 };

static struct tree_key random_key(struct random *random) {
    struct tree_key key = {.major = (int64_t)random_below(random, 4)};
    key.middle = (int64_t)random_below(random, 3);
    key.minor = (int64_t)random_below(random, 50) - 25;
    return key;
}

static void require_answers(const struct tree *tree, const struct tree_node *nodes,
                            const bool *placed, struct tree_key limit) {
    const struct tree_node *from = NULL;
    const struct tree_node *least = NULL;
    size_t count = 0;
    for (const struct tree_node *node = nodes; node < nodes + NODES; node++) {
        REQUIRE(tree_node_is_placed(node) == placed[node - nodes], "a node is misplaced");
        if (!placed[node - nodes])
            continue;
        count++;
        if (tree_key_is_before(node->key, limit))
            least = !least || node->key.minor < least->key.minor ? node : least;
        else
            from = !from || tree_key_is_before(node->key, from->key) ? node : from;
    }
    const struct tree_node *found = tree_from(tree, limit);
    REQUIRE(from ? found && !memcmp(&found->key, &from->key, sizeof limit) : !found, "tree_from");
    found = tree_least_before(tree, limit);
    REQUIRE(least ? found && found->key.minor == least->key.minor &&
                        tree_key_is_before(found->key, limit)
                  : !found,
            "tree_least_before");
    for (const struct tree_node *node = tree_first(tree); node; node = found, count--) {
        found = tree_next(node);
        REQUIRE(!found || !tree_key_is_before(found->key, node->key), "out of order");
    }
    REQUIRE(!count, "the walk misses nodes");
}

TEST_EACH(it_answers_as_a_scan_does, 4) {
    struct random random = random_stream((uint64_t)index, NULL, "tree");
    struct tree tree = {0};
    struct tree_node nodes[NODES] = {0};
    bool placed[NODES] = {0};
    for (int i = 0; i < CHANGES; i++) {
        size_t chosen = (size_t)random_below(&random, NODES);
        placed[chosen] = random_below(&random, 4) > (uint64_t)index % 3;
        if (placed[chosen])
            tree_set(&tree, &nodes[chosen], random_key(&random));
        else
            tree_remove(&tree, &nodes[chosen]);
        require_answers(&tree, nodes, placed, random_key(&random));
    }
}

TEST(keys_that_come_in_order_leave_it_shallow) {
    static struct tree_node nodes[IN_ORDER];
    struct tree tree = {0};
    int total = 0;
    for (int i = 0; i < IN_ORDER; i++)
        tree_set(&tree, &nodes[i], (struct tree_key){i, 0, 0});
    for (int i = 0; i < IN_ORDER; i++)
        for (const struct tree_node *node = nodes[i].parent; node; node = node->parent)
            total++;
    ck_assert_int_lt(total / IN_ORDER, 20); /* a random tree's mean depth is 2 ln n - 3, or 14 */
}
