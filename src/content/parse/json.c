/* Parsing JSON into a tree, and writing a tree as the canonical JSON that recordings store.
 *
 * Jansson validates and decodes it, but keeps neither positions nor the
 * digits of numbers. It does keep the order of values, so a cursor walks the text in step with them
 * and supplies both. No number passes through floating point. */
#include "base/decimal.h"
#include "content/parse/node.h"
#include "record/writer.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>

struct json_walk {
    struct reader *in;
    const char *next, *end;
    struct position at;
    json_t *json;
    /* An allocation may have failed. Jansson reports that as a syntax error, or silently drops a
     * byte of a string. errno alone is no proof, since malloc can set it and still succeed. */
    bool low_memory;
    struct node *root;
};

static bool is_between_values(char character) {
    return strchr(" \t\r\n,:]}", character);
}

/* Moves over the next scalar or opening bracket, and returns its text: empty at the end. */
static struct span take_token(struct json_walk *walk, struct position *at) {
    const char *start = walk->next;
    while (start < walk->end && is_between_values(*start))
        start++;
    if (start == walk->end)
        return (struct span){(const uint8_t *)start, 0};
    const char *end = start + 1;
    if (*start == '"') {
        while (end < walk->end && *end != '"')
            end += *end == '\\' && end + 1 < walk->end ? 2 : 1;
        end += end < walk->end;
    } else if (*start != '[' && *start != '{') {
        while (end < walk->end && !is_between_values(*end))
            end++;
    }
    *at = position_after(walk->at, walk->next, (size_t)(start - walk->next));
    walk->at = position_after(*at, start, (size_t)(end - start));
    walk->next = end;
    return (struct span){(const uint8_t *)start, (size_t)(end - start)};
}

static struct node convert_string(struct json_walk *walk, struct position at, struct span token,
                                  const char *text, size_t size) {
    if (walk->low_memory && size + strlen("\"\"") != token.size)
        pool_fail_no_memory(walk->in->pool);
    return node_scalar(walk->in, at, text, size, NODE_QUOTED);
}

static struct node convert(struct json_walk *walk, json_t *json, size_t depth) {
    struct reader *in = walk->in;
    struct node node = {0};
    struct span token = take_token(walk, &node.at);
    node_admit(in, node.at, 1, depth);
    if (json_is_string(json))
        return convert_string(walk, node.at, token, json_string_value(json),
                              json_string_length(json));
    if (json_is_array(json)) {
        node.form = NODE_LIST;
        node.count = json_array_size(json);
        node.items = arena_alloc(&in->scratch, node.count, sizeof node);
        for (size_t i = 0; i < node.count; i++)
            node.items[i] = convert(walk, json_array_get(json, i), depth + 1);
        return node;
    }
    if (!json_is_object(json))
        return node_scalar(in, node.at, (const char *)token.data, token.size, NODE_PLAIN);
    node.form = NODE_MAP;
    node.items = arena_alloc(&in->scratch, 2 * json_object_size(json), sizeof node);
    bool composed = false;
    for (void *pair = json_object_iter(json); pair; pair = json_object_iter_next(json, pair)) {
        const char *name = json_object_iter_key(pair);
        struct node *key = node_key(&node, node.count);
        token = take_token(walk, &key->at);
        node_admit(in, key->at, 1, depth);
        *key = convert_string(walk, key->at, token, name, strlen(name));
        composed |= key->composed;
        key->rank = (uint32_t)node.count;
        *node_value(&node, node.count) = convert(walk, json_object_iter_value(pair), depth + 1);
        node.count++;
    }
    if (composed) { /* Jansson compared the keys as they were written */
        struct map seen = {0};
        node_check_distinct(in, &node, &seen);
        map_release(in->pool, &seen);
    }
    return node;
}

static void convert_root(void *context) {
    struct json_walk *walk = context;
    walk->root = arena_alloc(&walk->in->scratch, 1, sizeof *walk->root);
    *walk->root = convert(walk, walk->json, 1);
}

/* Jansson has no limit of its own, so the values are counted before it allocates them. */
static void check_size(struct json_walk walk) {
    size_t before = walk.in->nodes;
    for (struct position at = walk.at; take_token(&walk, &at).size;)
        node_admit(walk.in, at, 1, 0);
    walk.in->nodes = before;
}

struct node *node_try_json(struct reader *in, struct span text, uint32_t line,
                           struct position *failed_at, struct error *problem) {
    const char *start = (const char *)text.data;
    struct json_walk walk = {.in = in, .next = start, .end = start + text.size, .at = {line, 1}};
    if (text.size > LIMIT_NODES)
        check_size(walk);
    json_error_t why;
    size_t flags =
        JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    errno = 0;
    walk.json = json_loadb(start, text.size, flags, &why);
    walk.low_memory = errno == ENOMEM;
    if (!walk.json) {
        if (walk.low_memory || json_error_code(&why) == json_error_out_of_memory || why.line < 1)
            pool_fail_no_memory(in->pool);
        *failed_at =
            (struct position){line + (uint32_t)why.line - 1, (uint32_t)fixed_max(why.column, 1)};
        error_set(problem, STATUS_BAD_INPUT, "bad JSON: %s", reader_show(in, why.text));
        return NULL;
    }
    enum status status = pool_run(in->pool, convert_root, &walk, problem);
    json_decref(walk.json);
    if (status != STATUS_OK)
        pool_fail_with(in->pool, problem);
    return walk.root;
}

static int compare_ranks(const void *a, const void *b) {
    return compare_numbers(((const struct node *)a)->rank, ((const struct node *)b)->rank);
}

/* Writes keys in order of rank, and each scalar as the type that the compiler read it as. */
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
