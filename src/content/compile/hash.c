/* The hash of what a scenario means. How it is written does not count: comments, layout, quotes,
 * anchors, YAML or JSON, the spelling of numbers, the order of a step's keys, and how it is spread
 * over files. The order of names does count, since it breaks ties. */
#include "base/decimal.h"
#include "content/compile/compiler.h"

#include <string.h>

enum { SEED_OF_LISTS = NODE_NO_COLON + 1, SEED_OF_MAPS };

static uint64_t hash_scalar(const struct node *node) {
    int64_t value = 0;
    if (node_is_nothing(node))
        return NODE_NOTHING;
    if (node->meaning == NODE_NUMBER)
        decimal_parse(node->text, node->count, node->places, &value);
    else if (node->meaning == NODE_BOOLEAN)
        value = text_equal_any_case(node->text, "true");
    else
        return hash_text(NODE_TEXT, node->text);
    return hash_number(node->meaning, (uint64_t)value);
}

static uint64_t hash_node(const struct node *node);

/* An entry such as an actor means the same whether it is null or `{}`. */
static uint64_t hash_entry(const struct node *entry) {
    return entry->form == NODE_MAP && !entry->count ? NODE_NOTHING : hash_node(entry);
}

/* A key's rank is its place among the keys that the map may have, or else the order written. */
static uint64_t hash_map(const struct node *map, bool ordered,
                         uint64_t (*hash_value)(const struct node *value)) {
    uint64_t sum = 0;
    for (size_t i = 0; i < map->count; i++) {
        const struct node *key = node_key(map, i);
        uint64_t pair = hash_text(hash_value(node_value(map, i)), key->text);
        sum += ordered ? hash_number(pair, key->rank) : pair;
    }
    return hash_number(SEED_OF_MAPS, sum);
}

static uint64_t hash_node(const struct node *node) {
    if (node->form == NODE_SCALAR)
        return hash_scalar(node);
    if (node->form == NODE_MAP)
        return hash_map(node, node->meaning != NODE_CELL, hash_node);
    uint64_t hash = SEED_OF_LISTS;
    for (size_t i = 0; i < node->count; i++)
        hash = hash_number(hash, hash_node(&node->items[i]));
    return hash;
}

uint64_t hash_tree(const struct node *tree) {
    return tree && tree->count ? hash_node(tree) : NODE_NOTHING;
}

/* The excluded sections are hashed in compiled form, or only name a file. */
static bool is_hashed_as_written(const struct node *key) {
    static const char *const others[] = {"level", "doors", "script", "expect", "rules"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (node_is_word(key, others[i]))
            return false;
    return true;
}

static uint64_t hash_sections(uint64_t hash, const struct node *root) {
    uint64_t sum = 0;
    for (size_t i = 0; i < root->count; i++) {
        const struct node *key = node_key(root, i);
        const struct node *section = node_value(root, i);
        bool table = node_is_word(key, "clips") || node_is_word(key, "sounds");
        if (is_hashed_as_written(key) && section->count && !node_is_nothing(section))
            sum += hash_text(section->form == NODE_MAP ? hash_map(section, !table, hash_entry)
                                                       : hash_node(section),
                             key->text);
    }
    return hash_number(hash, sum);
}

/* Hashes two orders that hash_sections ignores: how actors and objects interleave, and the order of
 * a clip's simultaneous events, which can come from the order of a spreadsheet's columns. */
static uint64_t hash_orders(uint64_t hash, const struct content *content) {
    const struct content_names *names = content->names;
    for (size_t i = 0; i < names->kinds.count; i++)
        hash = hash_text(hash, names->kinds.items[i]);
    uint64_t sum = 0;
    for (size_t i = 0; i < names->clips.count; i++) {
        const struct clip *clip = map_get_text(&content->clips, names->clips.items[i]);
        uint64_t events = hash_text(0, clip->name);
        for (size_t j = 0; j < clip->events.count; j++)
            events = hash_text(events, clip->events.items[j].name);
        sum += events;
    }
    return hash_number(hash, sum);
}

static uint64_t hash_level(struct content *content) {
    struct bytes level = {0};
    level_encode(content->level, &level);
    bool failed = level.failed;
    uint64_t hash = failed ? 0 : hash_bytes(0, level.data, level.size);
    bytes_release(&level);
    if (failed)
        pool_fail_no_memory(&content->pool);
    if (content->walker_radius_mm != level_walker_radius_mm(content->level))
        hash = hash_number(hash, (uint64_t)content->walker_radius_mm);
    for (size_t i = 0; i < content->doors.count; i++) {
        const struct door_def *door = &content->doors.items[i];
        const int64_t numbers[] = {door->at.x,       door->at.y,         door->at.z,
                                   door->start.open, door->start.locked, door->start.transmission};
        hash = hash_text(hash, door->name);
        for (size_t j = 0; j < COUNT_OF(numbers); j++)
            hash = hash_number(hash, (uint64_t)numbers[j]);
    }
    return hash;
}

/* A query may be wrapped and indented in any way, so only its words count. In quotes, and wherever
 * a `--` comment makes line breaks matter, blanks count too. */
static uint64_t hash_query(uint64_t hash, const char *query) {
    const char *blanks = strstr(query, "--") ? " \t" : " \t\n";
    while (query[strspn(query, " \t\n")]) {
        query += strspn(query, blanks);
        size_t size = 0;
        for (char quote = 0; query[size] && (quote || !strchr(blanks, query[size])); size++) {
            if (query[size] == quote)
                quote = 0;
            else if (!quote && strchr("'\"`", query[size]))
                quote = query[size];
        }
        hash = hash_bytes(hash, query, size);
        query += size;
    }
    return hash;
}

uint64_t hash_content(struct content *content, const struct node *root) {
    uint64_t hash = hash_orders(hash_sections(hash_level(content), root), content);
    if (content->player) /* even an empty one differs from none */
        hash = hash_text(hash, "player");
    for (size_t i = 0; i < content->script.count; i++) {
        const struct command *command = &content->script.items[i];
        hash = hash_text(hash_number(hash, (uint64_t)command->at_us), command->json);
    }
    for (size_t i = 0; i < content->expectations.count; i++) {
        const struct expectation *expectation = &content->expectations.items[i];
        hash = hash_query(hash_text(hash, expectation->name), expectation->query);
    }
    return hash;
}
