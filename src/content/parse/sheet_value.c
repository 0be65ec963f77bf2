/* Parsing a CSV cell: a number with a decimal point or comma, a list, key=value pairs, or YAML. */
#include "content/parse/sheet.h"

#include <string.h>

enum { EFFORT_A_COMPARISON = 16, LEAST_ROOM = 2 };

static const char digits[] = "0123456789";
static const char gaps[] = " \t\n;|";

static struct node piece(struct reader *in, const struct node *cell, const char *text,
                         size_t size) {
    node_admit(in, cell->at, text != cell->text && text != node_as_written(cell), 0);
    struct node node = node_scalar(in, cell->at, text, size, NODE_PLAIN);
    node.meaning = NODE_CELL;
    if (node_is_nothing(&node))
        node.style = NODE_QUOTED;
    return node;
}

/* Returns room for one more item or pair. The array doubles when its count is a power of two. */
static struct node *extend(struct reader *in, struct node *node) {
    size_t width = node->form == NODE_MAP ? 2 : 1;
    size_t count = node->count++;
    if (!count || (count >= LEAST_ROOM && !(count & (count - 1)))) {
        struct node *items =
            arena_alloc(&in->scratch, width * (count ? 2 * count : LEAST_ROOM), sizeof *items);
        if (count)
            memcpy(items, node->items, width * count * sizeof *items);
        node->items = items;
    }
    return &node->items[width * count];
}

static struct node *find(struct reader *in, struct node *map, const struct node *key) {
    reader_spend(in, key->at, map->count * (EFFORT_A_COMPARISON + key->count));
    return node_get(map, key->text);
}

struct node *sheet_add_pair(struct reader *in, struct node *map, struct node key,
                            struct node value) {
    struct node *pair = extend(in, map);
    key.rank = (uint32_t)map->count - 1;
    pair[0] = key;
    pair[1] = value;
    return pair;
}

/* Turns a value into a map that sheet_put can extend. An event's bare time becomes {at: TIME}. */
static void open_map(struct reader *in, struct node *node) {
    struct node old = *node;
    if (old.form == NODE_MAP && old.meaning == NODE_CELL)
        return;
    *node = (struct node){.form = NODE_MAP, .meaning = NODE_CELL, .at = old.at};
    for (size_t i = 0; old.form == NODE_MAP && i < old.count; i++)
        sheet_add_pair(in, node, *node_key(&old, i), *node_value(&old, i));
    if (old.form != NODE_MAP)
        sheet_add_pair(in, node, node_scalar(in, old.at, "at", 2, NODE_QUOTED), old);
}

static void put(struct reader *in, struct node *map, struct node key, struct node value) {
    struct node *first = find(in, map, &key);
    if (!first) {
        sheet_add_pair(in, map, key, value);
        return;
    }
    if (first->form != NODE_MAP && value.form != NODE_MAP)
        reader_fail(in, value.at, "this row gives \"%s\" twice; it is first given at %s",
                    reader_show(in, key.text), reader_place(in, first->at));
    open_map(in, first);
    open_map(in, &value);
    for (size_t i = 0; i < value.count; i++)
        put(in, first, *node_key(&value, i), *node_value(&value, i));
}

void sheet_put(struct reader *in, struct node *map, const struct node *path, struct node value) {
    size_t depth = 0;
    const char *end = path->text + path->count;
    reader_spend(in, value.at, path->count * EFFORT_A_COMPARISON);
    for (const char *start = end; start > path->text; start--) {
        if (start[-1] != '.')
            continue;
        node_admit(in, value.at, 2, ++depth);
        struct node inner = {.form = NODE_MAP, .meaning = NODE_CELL, .at = value.at};
        sheet_add_pair(in, &inner,
                       node_scalar(in, path->at, start, (size_t)(end - start), NODE_QUOTED), value);
        value = inner;
        end = start - 1;
    }
    put(in, map, node_scalar(in, path->at, path->text, (size_t)(end - path->text), NODE_QUOTED),
        value);
}

/* Returns whether `mark` could be a thousands separator, as in 1,250 or 1.250. */
static bool is_grouped(const char *number, char mark) {
    number += *number == '-' || *number == '+';
    size_t whole = strspn(number, digits);
    return whole && whole <= 3 && *number != '0' && number[whole] == mark &&
           strspn(number + whole + 1, digits) == 3 && !number[whole + 4];
}

static void check_marks_agree(struct sheet_values *values) {
    if (values->comma.text && values->grouped.text)
        reader_fail(values->in, values->grouped.at,
                    "%s is ambiguous, since %s has a decimal comma and so this point could mark "
                    "thousands; use one decimal mark, and none for thousands",
                    values->grouped.text, reader_place(values->in, values->comma.at));
}

/* Returns the word, with its comma changed to a point if that makes it a number. */
static struct node read_word(struct sheet_values *values, struct node word, bool listed) {
    struct reader *in = values->in;
    if (!values->grouped.text && is_grouped(word.text, '.'))
        values->grouped = word;
    check_marks_agree(values);
    const char *comma = strchr(word.text, ',');
    if (!comma)
        return word;
    struct node number = word;
    char *text = memcpy(arena_alloc(&in->scratch, word.count + 1, 1), word.text, word.count);
    text[comma - word.text] = '.';
    number.text = text;
    if (!node_is_number(&number))
        return word;
    if (values->separator != ';' && is_grouped(word.text, ','))
        reader_fail(in, word.at,
                    "%s is ambiguous, since its comma could be decimal or mark thousands; write %s "
                    "or %.*s%s",
                    word.text, text, (int)(comma - word.text), word.text, comma + 1);
    if (values->separator != ';' && listed && *word.text != '0')
        reader_fail(in, word.at,
                    "%s is ambiguous, since it could be one number or two; write %s, or put a "
                    "space between the two",
                    reader_show(in, word.text), reader_show(in, text));
    if (!values->comma.text)
        values->comma = word;
    check_marks_agree(values);
    return number;
}

/* A comma ends a word unless a digit follows it. */
static size_t word_size(const char *text) {
    size_t size = 0;
    while (text[size] && text[size] != '=' && !strchr(gaps, text[size]) &&
           (text[size] != ',' || (text[size + 1] >= '0' && text[size + 1] <= '9')))
        size++;
    return size;
}

static const char *skip_gaps(const char *text) {
    while (*text && (*text == ',' || strchr(gaps, *text)))
        text++;
    return text;
}

static struct node read_pairs(struct sheet_values *values, const struct node *cell) {
    struct reader *in = values->in;
    struct node map = {.form = NODE_MAP, .meaning = NODE_CELL, .at = cell->at};
    for (const char *next = skip_gaps(cell->text); *next; next = skip_gaps(next)) {
        size_t size = strcspn(next, "=;|,\n");
        const char *value = next + size + (next[size] == '=');
        value += strspn(value, " ");
        if (!size || next[size] != '=' || !word_size(value))
            reader_fail(in, cell->at, "\"%s\" is not a pair; write pairs as grab=0.4 drop=1.2",
                        reader_show(in, next));
        while (next[size - 1] == ' ')
            size--;
        struct node path = piece(in, cell, next, size);
        sheet_put(in, &map, &path,
                  read_word(values, piece(in, cell, value, word_size(value)), false));
        next = value + word_size(value);
    }
    return map;
}

/* Returns false unless every word is a number. */
static bool read_numbers(struct sheet_values *values, const struct node *cell, bool listed,
                         struct node *list) {
    struct reader *in = values->in;
    *list = (struct node){.form = NODE_LIST, .at = cell->at};
    /* Beside a decimal point or another comma, a comma can only separate two numbers. */
    const char *comma = strchr(cell->text, ',');
    bool commas_part = listed && comma && !cell->text[word_size(cell->text)] &&
                       (strchr(cell->text, '.') || strchr(comma + 1, ','));
    for (const char *next = cell->text; *next; next = skip_gaps(next)) {
        size_t size = commas_part ? strcspn(next, ",") : word_size(next);
        struct node word =
            read_word(values, piece(in, cell, next, size), listed && size == cell->count);
        if (!node_is_number(&word))
            return false;
        *extend(in, list) = word;
        next += size;
    }
    return true;
}

struct node sheet_value(struct sheet_values *values, const struct node *text, bool listed) {
    struct reader *in = values->in;
    node_text(in, text, "a cell");
    const char *written = node_as_written(text); /* it may be a file's name */
    if (*written == '[' || *written == '{')
        return *node_read_within(in, written, text->at);
    if (strchr(text->text + 1, '='))
        return read_pairs(values, text);
    struct node list;
    if (!read_numbers(values, text, listed, &list))
        return piece(in, text, written, strlen(written));
    return list.count == 1 ? list.items[0] : list;
}
