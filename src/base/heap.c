/* A binary heap whose nodes know their place, so that any can be moved or removed. */
#include "base/heap.h"

static bool before(const struct heap_entry *a, const struct heap_entry *b) {
    return a->key != b->key ? a->key < b->key : a->tie < b->tie;
}

static void store(struct heap *heap, size_t index, struct heap_entry entry) {
    heap->entries.items[index] = entry;
    entry.node->place = index + 1;
}

/* Puts `entry` where it belongs, given a hole at `index`. */
static void sift(struct heap *heap, size_t index, struct heap_entry entry) {
    const struct heap_entry *items = heap->entries.items;
    for (; index > 0 && before(&entry, &items[(index - 1) / 2]); index = (index - 1) / 2)
        store(heap, index, items[(index - 1) / 2]);
    for (size_t child = 2 * index + 1; child < heap->entries.count; child = 2 * index + 1) {
        if (child + 1 < heap->entries.count && before(&items[child + 1], &items[child]))
            child++;
        if (!before(&items[child], &entry))
            break;
        store(heap, index, items[child]);
        index = child;
    }
    store(heap, index, entry);
}

void heap_set(struct pool *pool, struct heap *heap, struct heap_node *node, int64_t key,
              int64_t tie) {
    struct heap_entry entry = {key, tie, node};
    if (!node->place) {
        VEC_PUSH(pool, &heap->entries, entry);
        node->place = heap->entries.count;
    }
    sift(heap, node->place - 1, entry);
}

void heap_remove(struct heap *heap, struct heap_node *node) {
    if (!node->place)
        return;
    size_t index = node->place - 1;
    node->place = 0;
    if (index < --heap->entries.count)
        sift(heap, index, heap->entries.items[heap->entries.count]);
}

struct heap_node *heap_pop(struct heap *heap, int64_t limit) {
    if (!heap->entries.count || heap->entries.items[0].key > limit)
        return NULL;
    struct heap_node *node = heap->entries.items[0].node;
    heap_remove(heap, node);
    return node;
}
