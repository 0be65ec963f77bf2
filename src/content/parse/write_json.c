/* Writing a compiled tree as canonical JSON: keys in order of rank, and each scalar as the type
 * that the compiler read it as. Recordings store commands in this form. */
#include "base/decimal.h"
#include "base/sort.h"
#include "content/parse/node.h"
#include "record/writer.h"

#include <string.h>

static int compare_ranks(const void *first, const void *second) {
    const struct node *a = first;
    const struct node *b = second;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static void put_node(struct writer *writer, const char *key, struct node *node) {
    int64_t value = 0;
    if (node->form == NODE_MAP) {
        sort_items(node->items, node->count, 2 * sizeof *node, compare_ranks);
        writer_begin_object(writer, key);
        for (size_t i = 0; i < node->count; i++)
            put_node(writer, node_key(node, i)->text, node_value(node, i));
        writer_end_object(writer);
    } else if (node->form == NODE_LIST) {
        writer_begin_array(writer, key);
        for (size_t i = 0; i < node->count; i++)
            put_node(writer, NULL, &node->items[i]);
        writer_end_array(writer);
    } else if (node->meaning == NODE_NUMBER) {
        decimal_parse(node->text, node->count, node->places, &value);
        writer_decimal(writer, key, value, node->places);
    } else if (node->meaning == NODE_BOOLEAN) {
        writer_bool(writer, key, node->count == strlen("true"));
    } else {
        writer_text(writer, key, node->meaning == NODE_NOTHING ? NULL : node->text);
    }
}

void node_put_json(struct bytes *out, struct node *node) {
    struct writer writer = writer_json(out);
    put_node(&writer, NULL, node);
}
