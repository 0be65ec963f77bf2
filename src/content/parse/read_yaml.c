/* Parsing YAML into a tree, from libyaml's events. */
#include "content/parse/node.h"

#include <string.h>
#include <yaml.h>

enum {
    FEW_KEYS = 12,     /* up to here, comparing every pair beats hashing */
    BYTES_A_NODE = 32, /* an alias of long text counts as one node per this many bytes */
};

struct yaml_builder {
    struct reader *in;
    const char *text;
    size_t size;
    struct position origin, end; /* of the text */
    yaml_parser_t parser;
    yaml_event_t event;
    VEC(struct node) open; /* the items so far of every unfinished list and map */
    struct map anchors;
    struct node root;
    struct position not_json_at;
    struct error not_json;
};

/* libyaml also counts Unicode's line separators as line ends, so the line is clamped. Otherwise it
 * could fall in the next file's range. */
static struct position position_of(const struct yaml_builder *builder, yaml_mark_t mark) {
    uint32_t line = builder->origin.line + (uint32_t)mark.line;
    return (struct position){line < builder->end.line ? line : builder->end.line,
                             (uint32_t)mark.column + (mark.line ? 1 : builder->origin.column)};
}

/* Fails with a clearer message if a tab or a no-break space caused the syntax error. libyaml
 * reports those on their own line or the next. */
static void fail_on_odd_blanks(const struct yaml_builder *builder, struct position at) {
    struct reader *in = builder->in;
    const char *text = builder->text;
    const char *previous = text;
    const char *line = text;
    for (uint32_t number = builder->origin.line; number < at.line && strchr(line, '\n'); number++) {
        previous = line;
        line = strchr(line, '\n') + 1;
    }
    if (line[strspn(line, " ")] == '\t')
        reader_fail(in, at, "this line is indented with a tab; YAML needs spaces");
    const char *unbreakable = strstr(previous, "\u00a0");
    if (unbreakable && unbreakable < line + strcspn(line, "\n"))
        reader_fail(in, position_after(builder->origin, text, (size_t)(unbreakable - text)),
                    "this is a no-break space; YAML needs a plain one");
}

static const char *advice_for(const char *problem) {
    if (text_equal(problem, "found unexpected ':'"))
        return "; put a space after the colon";
    if (text_equal(problem, "mapping values are not allowed in this context"))
        return "; check the indentation, and put text that holds a colon in quotes";
    return "";
}

static _Noreturn void fail_syntax(struct yaml_builder *builder) {
    struct reader *in = builder->in;
    const yaml_parser_t *parser = &builder->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        pool_fail_no_memory(in->pool);
    struct position at = position_of(builder, parser->problem_mark);
    if (parser->error == YAML_READER_ERROR && parser->problem_offset <= builder->size)
        at = position_after(builder->origin, builder->text, parser->problem_offset);
    /* If the text is neither JSON nor YAML, report the error of the parser that got further. */
    struct position json = builder->not_json_at;
    if (json.line > at.line || (json.line == at.line && json.column > at.column))
        reader_fail(in, json, "%s", builder->not_json.message);
    if (!json.line)
        fail_on_odd_blanks(builder, at);
    if (parser->context)
        reader_fail(in, at, "bad YAML: %s, %s that begins on line %u%s", parser->problem,
                    parser->context, reader_line(in, position_of(builder, parser->context_mark)),
                    advice_for(parser->problem));
    reader_fail(in, at, "bad YAML: %s%s", parser->problem, advice_for(parser->problem));
}

static yaml_event_type_t next_event(struct yaml_builder *builder) {
    yaml_event_delete(&builder->event);
    if (!yaml_parser_parse(&builder->parser, &builder->event))
        fail_syntax(builder);
    return builder->event.type;
}

static size_t child_count(const struct node *node) {
    return node->form == NODE_MAP ? 2 * node->count : node->count;
}

static struct node copy_tree(struct reader *in, struct position alias, struct node node,
                             size_t depth) {
    if (node.form == NODE_SCALAR) {
        node_admit(in, alias, 1 + node.count / BYTES_A_NODE, depth);
        return node;
    }
    node_admit(in, alias, 1, depth);
    struct node *items = arena_alloc(&in->scratch, child_count(&node), sizeof *items);
    for (size_t i = 0; i < child_count(&node); i++)
        items[i] = copy_tree(in, alias, node.items[i], depth + 1);
    node.items = items;
    return node;
}

static struct node read_alias(struct yaml_builder *builder, struct position at, size_t depth) {
    const char *name = (const char *)builder->event.data.alias.anchor;
    const struct node *node = map_get_text(&builder->anchors, name);
    if (!node)
        reader_fail(builder->in, at, "no anchor &%s is complete before this alias",
                    reader_show(builder->in, name));
    return copy_tree(builder->in, at, *node, depth);
}

static bool is_merge(const struct node *key) {
    return key->style == NODE_PLAIN && node_is_word(key, "<<");
}

static bool has_key_twice(const struct node *map) {
    for (size_t i = 0; i < map->count; i++)
        for (size_t j = 0; j < i; j++)
            if (strcmp(node_key(map, j)->text, node_key(map, i)->text) == 0)
                return true;
    return false;
}

/* Returns whether one of the keys is `<<`, and then leaves the keys in `seen`. */
static bool check_keys(struct reader *in, const struct node *map, struct map *seen) {
    bool merges = false;
    for (size_t i = 0; i < map->count; i++) {
        struct node *key = node_key(map, i);
        if (key->form != NODE_SCALAR)
            reader_fail(in, key->at, "a key must be a name, not a list or a map");
        if (node_is_nothing(key))
            key->style = NODE_QUOTED; /* a key is always text, as in JSON */
        merges |= is_merge(key);
    }
    if (merges || map->count > FEW_KEYS || has_key_twice(map))
        node_check_distinct(in, map, seen);
    return merges;
}

static void push_pair(struct yaml_builder *builder, const struct node *map, size_t index) {
    VEC_PUSH(builder->in->pool, &builder->open, *node_key(map, index));
    VEC_PUSH(builder->in->pool, &builder->open, *node_value(map, index));
}

static void push_merged(struct yaml_builder *builder, struct node *value, struct map *seen) {
    struct nodes sources = node_one_or_list(value);
    for (size_t i = 0; i < sources.count; i++) {
        struct node *source = &sources.items[i];
        size_t count = node_pairs(builder->in, source, "what << merges");
        node_admit(builder->in, source->at, count, 0);
        for (size_t j = 0; j < count; j++) {
            if (map_get_text(seen, node_key(source, j)->text))
                continue;
            map_put_text(builder->in->pool, seen, node_key(source, j)->text, source);
            push_pair(builder, source, j);
        }
    }
}

static void close_items(struct yaml_builder *builder, struct node *node, size_t first) {
    size_t count = builder->open.count - first;
    node->items = arena_alloc(&builder->in->scratch, count, sizeof *node->items);
    node->count = node->form == NODE_MAP ? count / 2 : count;
    if (count)
        memcpy(node->items, builder->open.items + first, count * sizeof *node->items);
    builder->open.count = first;
}

static void finish_map(struct yaml_builder *builder, struct node *map) {
    struct map seen = {0};
    if (check_keys(builder->in, map, &seen)) {
        size_t first = builder->open.count;
        for (size_t i = 0; i < map->count; i++) {
            if (is_merge(node_key(map, i)))
                push_merged(builder, node_value(map, i), &seen);
            else
                push_pair(builder, map, i);
        }
        close_items(builder, map, first);
    }
    map_release(builder->in->pool, &seen);
    for (size_t i = 0; i < map->count; i++)
        node_key(map, i)->rank = (uint32_t)i;
}

static struct node read_scalar(struct yaml_builder *builder, struct position at) {
    const yaml_event_t *event = &builder->event;
    enum node_style style = NODE_QUOTED;
    if (event->data.scalar.style == YAML_LITERAL_SCALAR_STYLE)
        style = NODE_BLOCK;
    if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        !text_equal((const char *)event->data.scalar.tag, YAML_STR_TAG))
        style = NODE_PLAIN;
    if (text_equal((const char *)event->data.scalar.tag, YAML_NULL_TAG))
        style = NODE_PLAIN;
    return node_scalar(builder->in, at, (const char *)event->data.scalar.value,
                       event->data.scalar.length, style);
}

/* Refuses a tag that is not YAML's own, and returns a copy of the anchor, if there is one. */
static const char *read_properties(struct yaml_builder *builder, struct position at) {
    static const char standard[] = "tag:yaml.org,2002:";
    const yaml_event_t *event = &builder->event;
    const char *anchor = (const char *)event->data.scalar.anchor;
    const char *tag = (const char *)event->data.scalar.tag;
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = (const char *)event->data.sequence_start.anchor;
        tag = (const char *)event->data.sequence_start.tag;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        anchor = (const char *)event->data.mapping_start.anchor;
        tag = (const char *)event->data.mapping_start.tag;
    }
    if (tag && strncmp(tag, standard, strlen(standard)) != 0)
        reader_fail(builder->in, at,
                    "YAML takes \"%s\" for a tag; put text that starts with ! in quotes",
                    reader_show(builder->in, tag));
    return anchor ? node_scalar(builder->in, at, anchor, strlen(anchor), NODE_PLAIN).text : NULL;
}

/* Reads the node that begins with the current event. */
static struct node read_node(struct yaml_builder *builder, size_t depth) {
    struct reader *in = builder->in;
    yaml_event_type_t type = builder->event.type;
    struct node node = {.at = position_of(builder, builder->event.start_mark)};
    if (type == YAML_ALIAS_EVENT)
        return read_alias(builder, node.at, depth);
    node_admit(in, node.at, 1, depth);
    const char *anchor = read_properties(builder, node.at);
    if (type == YAML_SCALAR_EVENT) {
        node = read_scalar(builder, node.at);
    } else {
        node.form = type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST;
        yaml_event_type_t end =
            node.form == NODE_MAP ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT;
        size_t first = builder->open.count;
        for (;;) {
            /* The events of {b} and {b: } are the same, but the parser's states are not. */
            bool no_colon = builder->parser.state == YAML_PARSE_FLOW_MAPPING_EMPTY_VALUE_STATE;
            if (next_event(builder) == end)
                break;
            struct node item = read_node(builder, depth + 1);
            if (no_colon)
                item.meaning = NODE_NO_COLON;
            VEC_PUSH(in->pool, &builder->open, item);
        }
        close_items(builder, &node, first);
        if (node.form == NODE_MAP)
            finish_map(builder, &node);
    }
    if (anchor) {
        struct node *anchored = arena_alloc(&in->scratch, 1, sizeof *anchored);
        *anchored = node;
        map_put_text(in->pool, &builder->anchors, anchor, anchored);
    }
    return node;
}

static void read_stream(void *context) {
    struct yaml_builder *builder = context;
    while (next_event(builder) != YAML_STREAM_END_EVENT) {
        if (builder->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        struct position at = position_of(builder, builder->event.start_mark);
        next_event(builder);
        struct node root = read_node(builder, 1);
        if (node_is_nothing(&root))
            continue;
        if (!node_is_nothing(&builder->root))
            reader_fail(builder->in, at, "a second YAML document begins here; a file holds one");
        builder->root = root;
    }
}

/* Users cannot see trailing blanks, so they are removed. In YAML some would be significant. */
static char *without_trailing_blanks(struct pool *pool, const char *text, size_t *size) {
    char *trimmed = pool_alloc(pool, strlen(text) + 1, 1);
    for (*size = 0;; text++) {
        if (*text == '\n' || !*text)
            while (*size && (trimmed[*size - 1] == ' ' || trimmed[*size - 1] == '\t'))
                --*size;
        trimmed[*size] = *text;
        if (!*text)
            return trimmed;
        ++*size;
    }
}

static bool begins_line(const char *text, const char *at) {
    static const char *const breaks[] = {"\n", "\xc2\x85", "\u2028", "\u2029"};
    for (size_t i = 0; i < COUNT_OF(breaks); i++) {
        size_t size = strlen(breaks[i]);
        if ((size_t)(at - text) >= size && memcmp(at - size, breaks[i], size) == 0)
            return true;
    }
    return at == text;
}

/* %TAG directives escape our limits: libyaml takes quadratic time over them, and copies a prefix
 * for every use, before it returns any event. */
static void refuse_tag_directives(struct reader *in, const char *text, struct position origin) {
    for (const char *at = text; (at = strstr(at, "%TAG")); at++)
        if (begins_line(text, at))
            reader_fail(in, position_after(origin, text, (size_t)(at - text)),
                        "a scenario has no tags of its own; take out this %%TAG directive");
}

struct node *node_read_document(struct reader *in, const char *text) {
    return node_read_within(in, text, (struct position){1, 1});
}

struct node *node_read_within(struct reader *in, const char *text, struct position origin) {
    struct yaml_builder builder = {.in = in,
                                   .origin = origin,
                                   .end = position_after(origin, text, strlen(text)),
                                   .root = {.at = origin, .text = ""}};
    /* Both JSON and YAML's flow style begin with a brace. JSON goes to Jansson, because libyaml
     * refuses surrogate pairs, tabs, and a key on another line than its colon. */
    if (origin.column == 1 && text[strspn(text, " \t\n")] == '{') {
        struct span whole = {(const uint8_t *)text, strlen(text)};
        struct node *json =
            node_try_json(in, whole, origin.line, &builder.not_json_at, &builder.not_json);
        if (json)
            return json;
    }
    refuse_tag_directives(in, text, origin);
    builder.text = without_trailing_blanks(in->pool, text, &builder.size);
    if (!yaml_parser_initialize(&builder.parser))
        pool_fail_no_memory(in->pool);
    yaml_parser_set_encoding(&builder.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&builder.parser, (const uint8_t *)builder.text, builder.size);
    struct error error;
    enum status status = pool_run(in->pool, read_stream, &builder, &error);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    pool_free(in->pool, builder.text);
    pool_free(in->pool, builder.open.items);
    map_release(in->pool, &builder.anchors);
    if (status != STATUS_OK)
        pool_fail_with(in->pool, &error);
    struct node *root = arena_alloc(&in->scratch, 1, sizeof *root);
    *root = builder.root;
    return root;
}
