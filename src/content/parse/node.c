/* Typed access to a tree's lists, maps and scalars, with the errors for wrong ones. */
#include "content/parse/node.h"

#include "base/decimal.h"

#include <string.h>

const struct range range_time = {6, 0, LIMIT_TIME_US, " seconds"};
const struct range range_duration = {6, 1, LIMIT_TIME_US, " seconds"};
const struct range range_length = {3, 0, POINT_LIMIT_MM, " metres"};
const struct range range_coordinate = {3, -POINT_LIMIT_MM, POINT_LIMIT_MM, " metres"};
const struct range range_speed = {3, 1, LIMIT_SPEED, " metres a second"};
const struct range range_angle = {3, -LIMIT_ANGLE, LIMIT_ANGLE, " degrees"};
const struct range range_variable = {3, -LIMIT_VARIABLE, LIMIT_VARIABLE, ""};

/* A word within this edit distance of a key is probably a typo for it. */
enum { TYPO_EDITS = 2 };

bool node_is_plain(const struct node *node, const char *const *words) {
    if (node->form != NODE_SCALAR || node->style != NODE_PLAIN)
        return false;
    while (*words && strcmp(*words, node->text) != 0)
        words++;
    return *words;
}

bool node_is_nothing(const struct node *node) {
    return !node || node_is_plain(node, WORDS("", "~", "null", "Null", "NULL"));
}

/* Returns whether to read this null as text, as sequencer 1 did (see misreadings.h). */
static bool misread_null(struct reader *in, const struct node *node) {
    if (!in->misreadings || !node->count)
        return false;
    in->misreadings->null = true;
    return true;
}

bool node_take_null(struct reader *in, struct node *node) {
    if (!node || !node_is_nothing(node) || node->meaning == NODE_NO_COLON || misread_null(in, node))
        return false;
    node->meaning = NODE_NOTHING;
    return true;
}

bool node_is_word(const struct node *node, const char *word) {
    return node && node->form == NODE_SCALAR && strcmp(node->text, word) == 0;
}

static _Noreturn void fail_form(struct reader *in, const struct node *node, const char *what,
                                const char *wanted) {
    if (node->form != NODE_SCALAR)
        reader_fail(in, node->at, "%s must be %s, not a %s", what, wanted,
                    node->form == NODE_MAP ? "map" : "list");
    if (!node->count)
        reader_fail(in, node->at, "%s must be %s, but is empty", what, wanted);
    reader_fail(in, node->at, "%s must be %s, not %s\"%s\"%s", what, wanted,
                node->style == NODE_PLAIN ? "" : "the quoted text ", reader_show(in, node->text),
                node->meaning == NODE_CELL && strchr(node->text, ':')
                    ? "; in a cell, write pairs as grab=0.4 drop=1.2"
                    : "");
}

struct node *node_get(const struct node *map, const char *key) {
    for (size_t i = 0; map && map->form == NODE_MAP && i < map->count; i++)
        if (strcmp(node_key(map, i)->text, key) == 0)
            return node_value(map, i);
    return NULL;
}

struct node *node_require(struct reader *in, const struct node *map, const char *key,
                          const char *owner) {
    struct node *value = node_get(map, key);
    if (!value)
        reader_fail(in, map->at, "%s needs \"%s\"", owner, key);
    return value;
}

void node_check_distinct(struct reader *in, const struct node *map, struct map *seen) {
    for (size_t i = 0; i < map->count; i++) {
        const struct node *key = node_key(map, i);
        const struct node *first = map_get_text(seen, key->text);
        if (first)
            reader_fail(in, key->at, "duplicate key \"%s\"; it is first given on line %u%s",
                        reader_show(in, key->text), reader_line(in, first->at),
                        strcmp(node_as_written(key), node_as_written(first)) != 0
                            ? ", in another Unicode normal form"
                            : "");
        map_put_text(in->pool, seen, key->text, key);
    }
}

static bool take_nothing(struct node *node) {
    if (!node_is_nothing(node))
        return false;
    if (node)
        node->meaning = NODE_NOTHING;
    return true;
}

size_t node_pairs(struct reader *in, struct node *map, const char *what) {
    if (take_nothing(map))
        return 0;
    if (map->form != NODE_MAP)
        fail_form(in, map, what, "a map, as {key: value}");
    return map->count;
}

/* An empty map counts as an empty list, because Lua writes both as {}. */
static bool take_no_items(struct node *node) {
    return take_nothing(node) || (node->form == NODE_MAP && !node->count);
}

struct nodes node_list(struct reader *in, struct node *list, const char *what) {
    if (take_no_items(list))
        return (struct nodes){0};
    if (list->form != NODE_LIST)
        fail_form(in, list, what, "a list, as [first, second]");
    return (struct nodes){list->items, list->count};
}

struct nodes node_one_or_list(struct node *node) {
    if (take_no_items(node))
        return (struct nodes){0};
    return node->form == NODE_LIST ? (struct nodes){node->items, node->count}
                                   : (struct nodes){node, 1};
}

static bool rank_key(struct node *key, const struct keys *keys) {
    for (key->rank = 0; keys; keys = keys->more)
        for (const char *const *word = keys->words; *word; word++, key->rank++)
            if (strcmp(*word, key->text) == 0)
                return true;
    return false;
}

/* Detects the result of {ui: Hello, you} or {speed: 1,5}: a key with no value, on the same line as
 * an unquoted value before it. */
static bool is_cut_off(const struct node *map, size_t index) {
    const struct node *before = index ? node_value(map, index - 1) : NULL;
    return before && before->form == NODE_SCALAR && before->style == NODE_PLAIN &&
           before->at.line == node_key(map, index)->at.line &&
           node_is_word(node_value(map, index), "");
}

/* Finds the nearest valid key. If `present` is not NULL, keys that it already has are skipped. */
static struct nearest nearest_key(const struct node *key, const struct keys *keys,
                                  const struct node *present) {
    struct nearest nearest = {.word = key->text};
    for (; keys; keys = keys->more)
        for (const char *const *word = keys->words; *word; word++)
            if (!present || !node_get(present, *word))
                nearest_offer(&nearest, *word);
    return nearest;
}

void node_check_keys(struct reader *in, struct node *map, const struct keys *keys) {
    for (size_t i = 0, count = node_pairs(in, map, keys->owner); i < count; i++) {
        struct node *key = node_key(map, i);
        if (rank_key(key, keys))
            continue;
        const char *hint = is_cut_off(map, i) ? " A comma ends the value before it, so write a "
                                                "decimal point, or put text in quotes"
                                              : "";
        struct nearest nearest = nearest_key(key, keys, NULL);
        if (nearest.edits > TYPO_EDITS)
            nearest = nearest_key(key, keys, map);
        if (!nearest.best)
            reader_fail(in, key->at, "unknown key \"%s\" in %s, which takes no more.%s",
                        reader_show(in, key->text), keys->owner, hint);
        reader_fail(in, key->at, "unknown key \"%s\" in %s; did you mean \"%s\"?%s",
                    reader_show(in, key->text), keys->owner, nearest.best, hint);
    }
}

static enum decimal_result parse(const struct node *node, int places, int64_t *value) {
    if (node->form != NODE_SCALAR || node->style != NODE_PLAIN)
        return DECIMAL_INVALID;
    return decimal_parse(node->text, node->count, places, value);
}

bool node_is_number(const struct node *node) {
    int64_t value = 0;
    return parse(node, 0, &value) != DECIMAL_INVALID;
}

int64_t node_number(struct reader *in, struct node *node, const char *what,
                    const struct range *range) {
    int64_t value = 0;
    enum decimal_result result = parse(node, range->places, &value);
    if (result == DECIMAL_INVALID || (result == DECIMAL_ROUNDED && !range->places))
        fail_form(in, node, what, range->places ? "a number" : "a whole number");
    if (result == DECIMAL_TOO_LARGE || value < range->least || value > range->most) {
        char least[DECIMAL_TEXT_SIZE];
        char most[DECIMAL_TEXT_SIZE];
        reader_fail(in, node->at, "%s must be from %s to %s%s, not %s", what,
                    decimal_format(range->least, range->places, least),
                    decimal_format(range->most, range->places, most), range->unit,
                    reader_show(in, node->text));
    }
    node->meaning = NODE_NUMBER;
    node->places = (unsigned)range->places & 0x7fU;
    return value;
}

bool node_is_boolean(const struct node *node) {
    return node_is_plain(node, WORDS("true", "True", "TRUE", "false", "False", "FALSE"));
}

/* A spreadsheet writes TRUE and FALSE in its own language, and people write yes and no. */
static void respell_cell(struct node *cell) {
    static const char *const spellings[][2] = {{"true", "false"},
                                               {"yes", "no"},
                                               {"y", "n"},
                                               {"1", "0"},
                                               {"wahr", "falsch"},
                                               {"vrai", "faux"},
                                               {"verdadero", "falso"},
                                               {"verdadeiro", "falso"},
                                               {"vero", "falso"},
                                               {"waar", "onwaar"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        for (size_t j = 0; j < 2; j++) {
            if (!text_equal_any_case(cell->text, spellings[i][j]))
                continue;
            cell->text = spellings[0][j];
            cell->count = strlen(cell->text);
        }
    }
}

bool node_boolean(struct reader *in, struct node *node, const char *what) {
    if (node->form == NODE_SCALAR && node->meaning == NODE_CELL)
        respell_cell(node);
    if (!node_is_boolean(node))
        fail_form(in, node, what, "true or false");
    node->meaning = NODE_BOOLEAN;
    return node->count == strlen("true");
}

struct point node_point(struct reader *in, struct node *node, const char *what) {
    if (node->form != NODE_LIST)
        fail_form(in, node, what, "a point, [x, z] or [x, y, z]");
    if (node->count != 2 && node->count != 3)
        reader_fail(in, node->at, "%s must be a point, [x, z] or [x, y, z], not a list of %zu",
                    what, node->count);
    int64_t values[3] = {0};
    for (size_t i = 0; i < node->count; i++)
        values[i + 1 == node->count ? 2 : i] =
            node_number(in, &node->items[i], "a coordinate", &range_coordinate);
    return point_make(values[0], values[1], values[2]);
}

static void refuse_null(struct reader *in, const struct node *node, const char *what) {
    if (node_is_nothing(node) && !misread_null(in, node))
        reader_fail(in, node->at, "%s cannot be null; for the text, write \"%s\" in quotes", what,
                    node->text);
}

const char *node_text(struct reader *in, const struct node *node, const char *what) {
    if (node->form != NODE_SCALAR || (!node->count && node->style == NODE_PLAIN))
        fail_form(in, node, what, "a name or text");
    refuse_null(in, node, what);
    if (node->count > LIMIT_TEXT_BYTES)
        reader_fail(in, node->at, "%s is longer than %d bytes", what, LIMIT_TEXT_BYTES);
    return node->text;
}

const char *node_name(struct reader *in, const struct node *node, const char *what) {
    if (node->form != NODE_SCALAR || !node->count)
        fail_form(in, node, what, "a name");
    refuse_null(in, node, what);
    if (node->count > LIMIT_NAME_BYTES)
        reader_fail(in, node->at, "a name cannot be longer than %d bytes", LIMIT_NAME_BYTES);
    if (node->text[0] == '#')
        reader_fail(in, node->at, "a name cannot start with \"#\", which marks an event's channel");
    for (const char *at = node->text; *at; at++)
        if ((uint8_t)*at < ' ' || *at == '\x7f')
            reader_fail(in, node->at, "a name cannot hold a tab, line break or control character");
    return node->text;
}

const char *node_keep_name(struct reader *in, const struct node *node, const char *what) {
    return node ? reader_keep_text(in, node->at, node_name(in, node, what)) : NULL;
}

size_t node_choice(struct reader *in, const struct node *node, const char *what,
                   const char *const *words, size_t count) {
    struct nearest nearest = {.word = node_text(in, node, what)};
    for (size_t i = 0; i < count; i++) {
        if (node_is_word(node, words[i]))
            return i;
        nearest_offer(&nearest, words[i]);
    }
    reader_fail_unknown(in, node, what, &nearest);
}

static int ascending(const void *a, const void *b) {
    return compare_numbers(*(const int64_t *)a, *(const int64_t *)b);
}

int64_t *node_sorted_numbers(struct reader *in, struct position at, struct nodes list,
                             const char *what, const struct range *range) {
    int64_t *numbers = reader_keep(in, at, list.count, sizeof *numbers);
    for (size_t i = 0; i < list.count; i++)
        numbers[i] = node_number(in, &list.items[i], what, range);
    sort_items(numbers, list.count, sizeof *numbers, ascending);
    return numbers;
}

struct maybe_int node_maybe_number(struct reader *in, const struct node *map, const char *key,
                                   const struct range *range) {
    struct node *value = node_get(map, key);
    return value ? SOME_INT(node_number(in, value, key, range)) : (struct maybe_int){0};
}

int64_t node_number_or(struct reader *in, const struct node *map, const char *key,
                       const struct range *range, int64_t otherwise) {
    struct node *value = node_get(map, key);
    return value ? node_number(in, value, key, range) : otherwise;
}

bool node_boolean_or(struct reader *in, const struct node *map, const char *key, bool otherwise) {
    struct node *value = node_get(map, key);
    return value ? node_boolean(in, value, key) : otherwise;
}

struct maybe_int node_maybe_angle(struct reader *in, struct node *node, const char *what) {
    if (!node)
        return (struct maybe_int){0};
    return SOME_INT(fixed_wrap_angle(node_number(in, node, what, &range_angle)));
}

struct maybe_point node_maybe_point(struct reader *in, const struct node *map, const char *key) {
    struct node *value = node_get(map, key);
    return value ? SOME_POINT(node_point(in, value, key)) : (struct maybe_point){0};
}
