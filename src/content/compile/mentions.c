/* Walks a condition's tree for the names in it. */
#include "content/compile/mentions.h"

#include "content/compile/picks.h"
#include "content/listable.h"
#include "record/value.h"

#include <string.h>

struct mention_search {
    struct scope *scope;
    struct mentions found;
    size_t term;
};

static bool is_a_model(const struct content *content, const struct kind *kind) {
    const struct map *models = &content->names->spawnables.models;
    for (size_t i = 0; i < kind->tags.count; i++)
        if (map_get_text(models, kind->tags.items[i]->name))
            return true;
    return map_get_text(models, kind->name) || map_get_text(models, "random") ||
           names_rules_may_compute(content, kind->name);
}

/* Returns whether the scenario or its rules can spawn anything as that name, or like it. */
static bool is_spawned(struct scope *scope, struct position at, const char *name) {
    enum { BYTES_AN_EFFORT = 64 };
    const struct content *content = scope->compiler->content;
    const struct kind *kind = map_get_text(&content->kinds, name);
    if (map_get_text(&content->names->spawnables.map, name))
        return true;
    if ((!kind && map_get_text(&content->members, name)) ||
        map_get_text(&content->door_names, name) || text_equal(name, WORLD_NAME))
        return false;
    reader_spend(scope->in, at, content->names->variables.rules_size / BYTES_AN_EFFORT);
    return names_rules_may_spawn(content, name) || (kind && is_a_model(content, kind));
}

static const struct tag *spawns_named(struct scope *scope, struct position at, const char *name) {
    const struct content *content = scope->compiler->content;
    struct tag *tag = map_get_text(&scope->picks->spawned, name);
    if (tag || !content->names->kinds.count || !is_spawned(scope, at, name))
        return tag;
    bool rules_spawn = content->rules.text && strstr(content->rules.text, "spawn");
    const struct kind *only = rules_spawn ? NULL : names_known_kind(scope->compiler, name);
    size_t count = only ? 1 : content->names->kinds.count;
    struct tag_bearer *bearers = reader_keep(scope->in, at, count, sizeof *bearers);
    for (size_t i = 0; i < count; i++)
        bearers[i].kind =
            only ? only : map_get_text(&content->kinds, content->names->kinds.items[i]);
    tag = reader_keep(scope->in, at, 1, sizeof *tag);
    *tag =
        (struct tag){reader_keep_text(scope->in, at, name), {bearers, count}, .is_of_spawns = true};
    map_put_text(scope->in->pool, &scope->picks->spawned, tag->name, tag);
    return tag;
}

/* A role hides a tag or an entry of its name. An invariant must not overlook a spawned copy, but a
 * step's condition is about the same one entity as the step. */
static const struct tag *bearers_named(struct scope *scope, struct position at, const char *name) {
    const struct content *content = scope->compiler->content;
    const struct kind *kind = map_get_text(&content->kinds, name);
    const struct tag *tag = tag_named(content, name);
    if (map_get_text(&scope->role_names, name))
        return NULL;
    tag = tag || !kind ? tag : kind->copies;
    return tag || !scope->in_invariant ? tag : spawns_named(scope, at, name);
}

bool mention_ranges(const struct scope *scope, const struct mention *mention) {
    if (!mention->tag || mention->kind != MENTION_VALUE)
        return mention->tag;
    return scope->in_invariant &&
           !(mention->tag->is_of_spawns &&
             map_get_text(&scope->compiler->content->members, mention->name));
}

static struct mention before_dot(struct scope *scope, const struct node *node, const char *dot,
                                 enum mention_kind kind) {
    const char *name =
        dot ? node_scalar(scope->in, node->at, node->text, (size_t)(dot - node->text), NODE_PLAIN)
                  .text
            : node->text;
    return (struct mention){kind, name, bearers_named(scope, node->at, name), node->at, 0};
}

struct mention mention_of(struct scope *scope, const struct node *node, enum mention_kind kind) {
    const struct content *content = scope->compiler->content;
    bool is_whole = map_get_text(&content->kinds, node->text) ||
                    map_get_text(&content->members, node->text) ||
                    map_get_text(&scope->role_names, node->text);
    return before_dot(scope, node, is_whole ? NULL : strrchr(node->text, '.'), kind);
}

static bool is_name(const struct node *node) {
    return node && node->form == NODE_SCALAR && node->count;
}

static void add(struct mention_search *search, struct mention mention) {
    mention.term = search->term;
    VEC_PUSH(search->scope->in->pool, &search->found, mention);
}

static void search_value(struct mention_search *search, const struct node *node) {
    const struct node *var = node_get(node, "var");
    const struct node *entity = node_get(node, "entity");
    if (is_name(var) && strchr(var->text, '.'))
        add(search, before_dot(search->scope, var, strrchr(var->text, '.'), MENTION_VALUE));
    if (is_name(entity))
        add(search, mention_of(search->scope, entity, MENTION_VALUE));
    else if (entity)
        search_value(search, entity);
    for (size_t i = 0; node && node->form == NODE_LIST && i < node->count; i++)
        search_value(search, &node->items[i]);
}

static void search_test(struct mention_search *search, const struct node *map) {
    const struct node *who = node_get(map, "who");
    const struct node *alias = node_get(map, "as");
    const struct node *near = node_get(map, "near");
    if (is_name(who)) {
        struct mention mention = mention_of(search->scope, who, MENTION_WHO);
        if (is_name(alias))
            mention = (struct mention){MENTION_ALIAS, alias->text, mention.tag, alias->at, 0};
        add(search, mention);
    }
    search_value(search, map);
    for (size_t i = 0; i < map->count; i++)
        search_value(search, node_value(map, i));
    if (is_name(near))
        add(search, mention_of(search->scope, near, MENTION_NEAR));
}

static struct mention range_among(const struct scope *scope, const struct mention *mentions,
                                  size_t count) {
    while (count && mentions->kind == MENTION_NEAR) {
        mentions++;
        count--;
    }
    return count && mention_ranges(scope, mentions) ? *mentions : (struct mention){0};
}

/* Drops the mentions, from index `first` on, of what they range over. */
static void hide_range(struct mention_search *search, size_t first) {
    struct mentions *found = &search->found;
    if (first == found->count)
        return;
    struct mention range = range_among(search->scope, found->items + first, found->count - first);
    size_t kept = first;
    for (size_t i = first; i < found->count; i++)
        if (!text_equal(found->items[i].name, range.name))
            found->items[kept++] = found->items[i];
    found->count = kept;
}

static void search_condition(struct mention_search *search, const struct node *node) {
    size_t first = search->found.count;
    reader_spend(search->scope->in, node->at, 1);
    for (size_t i = 0; node->form == NODE_LIST && i < node->count; i++)
        search_condition(search, &node->items[i]);
    if (node->form != NODE_MAP)
        return;
    if (node->count != 1 || node_get(node, "var") || node_get(node, "who")) {
        search_test(search, node);
        return;
    }
    search_condition(search, node_value(node, 0));
    if (node_get(node, "all") && node_value(node, 0)->form == NODE_MAP)
        hide_range(search, first);
}

struct mentions mentions_find(struct scope *scope, struct nodes terms) {
    struct mention_search search = {.scope = scope};
    for (; search.term < terms.count; search.term++)
        search_condition(&search, &terms.items[search.term]);
    return search.found;
}

struct mention mentions_find_range(struct scope *scope, struct node *term) {
    struct mentions all = mentions_find(scope, (struct nodes){term, 1});
    struct mention range = range_among(scope, all.items, all.count);
    pool_free(scope->in->pool, all.items);
    return range;
}
