/* A tree that has been read, as canonical JSON: keys by rank, and scalars by what they meant. */
#include "base/decimal.h"
#include "base/sort.h"
#include "content/parse/node.h"
#include "record/json.h"

#include <string.h>

static int compare_ranks(const void *first, const void *second) {
    const struct node *a = first;
    const struct node *b = second;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static void put_scalar(struct bytes *out, const struct node *node) {
    int64_t value = 0;
    switch (node->meaning) {
    case NODE_NUMBER:
        decimal_parse(node->text, node->count, node->places, &value);
        json_put_decimal(out, value, node->places);
        break;
    case NODE_BOOLEAN:
        bytes_append_text(out, node->count == strlen("true") ? "true" : "false");
        break;
    case NODE_NOTHING:
        bytes_append_text(out, "null");
        break;
    default:
        json_put_text(out, node->text);
    }
}

void node_put_json(struct bytes *out, struct node *node) {
    if (node->form == NODE_SCALAR) {
        put_scalar(out, node);
        return;
    }
    bool map = node->form == NODE_MAP;
    if (map)
        sort_items(node->items, node->count, 2 * sizeof *node, compare_ranks);
    bytes_append_text(out, map ? "{" : "[");
    for (size_t i = 0; i < (map ? 2 : 1) * node->count; i++) {
        if (i)
            bytes_append_text(out, map && i % 2 ? ":" : ",");
        node_put_json(out, &node->items[i]);
    }
    bytes_append_text(out, map ? "}" : "]");
}
