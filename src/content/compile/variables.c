/* Collecting the types of value that a document assigns to each variable. */
#include "content/compile/player.h"

#include <string.h>

enum { BYTES_AN_EFFORT = 64 }; /* searching this much of the rules costs one unit of effort */

static bool is_yes(const struct node *node) {
    return node_is_plain(node, WORDS("yes", "Yes", "YES", "on", "On", "ON"));
}

static bool is_no(const struct node *node) {
    return node_is_plain(node, WORDS("no", "No", "NO", "off", "Off", "OFF"));
}

bool variables_is_yes_or_no(const struct node *node) {
    return is_yes(node) || is_no(node);
}

static struct assigned_types *enter(struct reader *in, struct variables *variables,
                                    const struct node *key) {
    struct assigned_types *types = map_get_text(&variables->map, key->text);
    if (types)
        return types;
    const char *name = reader_keep_text(in, key->at, key->text);
    types = reader_keep(in, key->at, 1, sizeof *types);
    map_put_text(in->pool, &variables->map, name, types);
    VEC_PUSH(in->pool, &variables->names, name);
    return types;
}

static void note_word(struct reader *in, struct yes_or_no *word, const struct node *value,
                      const char *entry) {
    if (word->word)
        word->entry = NULL;
    else
        *word = (struct yes_or_no){reader_keep_text(in, value->at, value->text), value->at,
                                   entry ? reader_keep_text(in, value->at, entry) : NULL};
}

static void note_type(struct assigned_types *types, const struct node *value) {
    const struct node *options = node_get(value, "one_of"); /* in `player` */
    if (options && options->form == NODE_LIST)
        for (size_t i = 0; i < options->count; i++)
            note_type(types, &options->items[i]);
    else if (value->form == NODE_LIST)
        types->list = true;
    else if (node_get(value, "entity"))
        types->entity = true;
    else if (node_get(value, "var"))
        types->unknown = true;
    else if (node_is_nothing(value))
        types->null = true;
    else if (value->form == NODE_MAP || node_is_number(value))
        types->number = true;
    else if (node_is_boolean(value))
        types->boolean = true;
    else
        types->text = true;
}

static void note_values(struct reader *in, struct variables *variables, const struct node *map,
                        const char *entry) {
    for (size_t i = 0; map && map->form == NODE_MAP && i < map->count; i++) {
        struct assigned_types *types = enter(in, variables, node_key(map, i));
        const struct node *value = node_value(map, i);
        note_type(types, value);
        if (variables_is_yes_or_no(value))
            note_word(in, is_yes(value) ? &types->yes : &types->no, value, entry);
    }
}

/* An `add` or an `append` assigns no type. Its variable is still listed, so that one misspelt name
 * does not also cause an error in each condition that tests it. */
static void note_added(struct reader *in, struct variables *variables, const struct node *map) {
    for (size_t i = 0; map && map->form == NODE_MAP && i < map->count; i++)
        enter(in, variables, node_key(map, i));
}

/* `key` is the key whose value is `tree`, or NULL. */
static void find(struct reader *in, struct variable_names *names, const struct node *tree,
                 const char *key) {
    if (tree->form == NODE_SCALAR)
        return;
    const struct node *subject = node_get(tree, "set");
    bool sets = subject && subject->form == NODE_SCALAR;
    note_values(in, &names->all, node_get(tree, "vars"), sets ? NULL : key);
    if (sets) {
        note_values(in, &names->set, node_get(tree, "vars"), NULL);
        note_added(in, &names->all, node_get(tree, "add"));
        note_added(in, &names->set, node_get(tree, "add"));
        note_added(in, &names->all, node_get(tree, "append"));
        note_added(in, &names->set, node_get(tree, "append"));
    }
    for (size_t i = 0; i < tree->count; i++) {
        if (tree->form != NODE_MAP)
            find(in, names, &tree->items[i], NULL);
        else if (key || !node_is_word(node_key(tree, i), "player"))
            find(in, names, node_value(tree, i), node_key(tree, i)->text);
    }
}

void variables_find(struct reader *in, struct variable_names *names, const struct node *tree) {
    find(in, names, tree, NULL);
}

void variables_find_in_player(struct reader *in, struct variable_names *names,
                              const struct node *section) {
    size_t before = names->all.names.count;
    if (section)
        find(in, names, section, "player");
    for (size_t i = before; i < names->all.names.count; i++) {
        struct assigned_types *types = map_get_text(&names->all.map, names->all.names.items[i]);
        types->only_in_player = true;
    }
}

/* If the Lua uses `vars` only as `vars.NAME`, every variable's name appears in its text. */
void variables_note_rules(struct variable_names *names, const char *rules) {
    names->rules = rules;
    names->rules_size = strlen(rules);
    for (const char *at = rules; (at = strstr(at, "vars")); at++)
        names->computed |= at[strlen("vars")] != '.';
}

bool variables_rules_may_set(struct reader *in, struct position at,
                             const struct variable_names *names, const char *name) {
    if (!names->rules || names->computed)
        return names->computed;
    reader_spend(in, at, names->rules_size / BYTES_AN_EFFORT);
    return strstr(names->rules, name);
}

void variables_release(struct pool *pool, struct variable_names *names) {
    map_release(pool, &names->all.map);
    map_release(pool, &names->set.map);
    pool_free(pool, names->all.names.items);
    pool_free(pool, names->set.names.items);
}

struct assigned_types variables_types(const struct variables *variables, const char *name) {
    const struct assigned_types *types = map_get_text(&variables->map, name);
    return types ? *types : (struct assigned_types){0};
}
