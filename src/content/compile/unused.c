/* Finding what a scenario defines and never mentions.
 *
 * A name that the compiler looked up as a clip marks only the clip as used, and so on for each
 * section. Any other word in the scenario marks every definition of that name. So a key that
 * resolves names in its own way causes no false warning. */
#include "content/compile/compiler.h"

#include <string.h>

/* `noun` is the word that names.c passes to unused_note_lookup. */
static const struct {
    const char *section, *noun;
} sections[] = {
    {"clips", "clip"},           {"sounds", "sound"},       {"interactions", "interaction"},
    {"characters", "character"}, {"materials", "material"},
};

static const char event_noun[] = "event";

struct definition {
    struct unused unused;
    bool mentioned;
    const struct definition *clip; /* of an event */
};

struct name_usage {
    struct compiler *compiler;
    struct reader *in;
    struct map by_name[COUNT_OF(sections)];
    struct map tags;
    struct map words; /* the set of words that were not looked up */
    VEC(struct definition *) all;
};

void unused_note_lookup(struct compiler *compiler, const struct node *node, const char *noun) {
    if (compiler->origin == FROM_SCENARIO)
        map_put(compiler->in.pool, &compiler->lookups, (uintptr_t)node, noun);
}

static struct definition *define(struct name_usage *usage, const struct node *key,
                                 const char *noun) {
    struct definition *definition = arena_alloc(&usage->in->scratch, 1, sizeof *definition);
    definition->unused = (struct unused){noun, key->text, key->at};
    VEC_PUSH(usage->in->pool, &usage->all, definition);
    unused_note_lookup(usage->compiler, key, "definition");
    return definition;
}

static size_t pairs_of(const struct node *map) {
    return map && map->form == NODE_MAP ? map->count : 0;
}

/* Only an event with just a time can be unused. One with other keys has an effect by itself. */
static void define_events(struct name_usage *usage, const struct node *events,
                          const struct definition *clip) {
    for (size_t i = 0; i < pairs_of(events); i++)
        if (pairs_of(node_value(events, i)) <= 1)
            define(usage, node_key(events, i), event_noun)->clip = clip;
}

/* Only a tag's first place counts as its definition, but none of them as a use. */
static void define_tags(struct name_usage *usage, const struct node *map) {
    struct node *tags = pairs_of(map) ? node_get(map, "tags") : NULL;
    struct nodes names = node_is_nothing(tags) ? (struct nodes){0} : node_one_or_list(tags);
    for (const struct node *name = names.items; names.count--; name++) {
        if (!map_get_text(&usage->tags, name->text))
            map_put_text(usage->in->pool, &usage->tags, name->text, define(usage, name, "tag"));
        unused_note_lookup(usage->compiler, name, "definition");
    }
}

static void define_cast_tags(struct name_usage *usage, const struct node *section) {
    for (size_t i = 0; i < pairs_of(section); i++) {
        const struct node *entry = node_value(section, i);
        const struct node *parts = pairs_of(entry) ? node_get(entry, "parts") : NULL;
        define_tags(usage, entry);
        for (size_t j = 0; j < pairs_of(parts); j++)
            define_tags(usage, node_value(parts, j));
    }
}

static bool rules_may_compute(const struct name_usage *usage, const struct node *var) {
    const struct variable_names *names = &usage->compiler->content->names->variables;
    const char *dot = strrchr(var->text, '.');
    return names->rules &&
           variables_rules_may_set(usage->in, var->at, names, dot ? dot + 1 : var->text) &&
           (strstr(names->rules, "..") || strstr(names->rules, "format") ||
            strstr(names->rules, "concat"));
}

/* An invariant that waits for a misspelt text would pass for ever. `var` is what the node is
 * compared with, or NULL if the node is a condition. */
static void define_awaited(struct name_usage *usage, struct node *node, const struct node *var) {
    for (size_t i = 0; node->form == NODE_LIST && i < node->count; i++)
        define_awaited(usage, &node->items[i], var);
    for (size_t i = 0; !var && i < pairs_of(node); i++)
        if (!node_is_word(node_key(node, i), "var"))
            define_awaited(usage, node_value(node, i), node_get(node, "var"));
    if (var && node->form == NODE_SCALAR && node->count && node->count <= LIMIT_NAME_BYTES &&
        !node_is_number(node) && !node_is_boolean(node) && !node_is_nothing(node) &&
        !rules_may_compute(usage, var))
        define(usage, node, NULL);
}

static void define_invariants(struct name_usage *usage, const struct node *section) {
    for (size_t i = 0; i < pairs_of(section); i++)
        define_awaited(usage, node_value(section, i), NULL);
}

static void define_all(struct name_usage *usage, const struct node *root) {
    define_invariants(usage, node_get(root, "never"));
    define_invariants(usage, node_get(root, "sometimes"));
    define_cast_tags(usage, node_get(root, "actors"));
    define_cast_tags(usage, node_get(root, "objects"));
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const struct node *section = node_get(root, sections[i].section);
        for (size_t j = 0; j < pairs_of(section); j++) {
            const struct node *key = node_key(section, j);
            struct definition *definition = define(usage, key, sections[i].noun);
            map_put_text(usage->in->pool, &usage->by_name[i], key->text, definition);
            define_events(usage, node_get(node_value(section, j), "events"), definition);
        }
    }
}

static void mention(struct name_usage *usage, const struct node *node) {
    const char *noun = map_get(&usage->compiler->lookups, (uintptr_t)node);
    for (size_t i = 0; noun && i < COUNT_OF(sections); i++) {
        struct definition *definition = map_get_text(&usage->by_name[i], node->text);
        if (definition && text_equal(noun, sections[i].noun))
            definition->mentioned = true;
    }
    if (noun || node->meaning == NODE_NUMBER || node->count > 2 * LIMIT_NAME_BYTES + 1)
        return;
    map_put_text(usage->in->pool, &usage->words, node->text, node);
    for (const char *dot = node->text; (dot = strchr(dot, '.'));) /* as in ROLE.EVENT */
        map_put_text(usage->in->pool, &usage->words, ++dot, node);
    size_t size = strcspn(node->text, "."); /* as in TAG.any */
    if (!usage->tags.count || size == node->count)
        return;
    struct definition *tag = map_get_text(
        &usage->tags, node_scalar(usage->in, node->at, node->text, size, NODE_PLAIN).text);
    if (tag)
        tag->mentioned = true;
}

static void mention_all(struct name_usage *usage, const struct node *node) {
    if (node->form == NODE_SCALAR) {
        mention(usage, node);
        return;
    }
    for (size_t i = 0; i < node->count * (node->form == NODE_MAP ? 2 : 1); i++)
        mention_all(usage, &node->items[i]);
}

void unused_find(struct compiler *compiler, struct content *content, const struct node *root) {
    struct reader *in = &compiler->in;
    struct name_usage usage = {.compiler = compiler, .in = in};
    VEC(struct unused) found = {0};
    define_all(&usage, root);
    mention_all(&usage, root);
    for (size_t i = 0; i < usage.all.count; i++) {
        struct definition *definition = usage.all.items[i];
        struct unused unused = definition->unused;
        definition->mentioned |= map_get_text(&usage.words, unused.name) != NULL;
        if (definition->mentioned || (definition->clip && !definition->clip->mentioned))
            continue;
        unused.name = pool_copy_text(in->pool, unused.name);
        VEC_PUSH(in->pool, &found, unused);
    }
    content->unused.items = found.items;
    content->unused.count = found.count;
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        map_release(in->pool, &usage.by_name[i]);
    map_release(in->pool, &usage.tags);
    map_release(in->pool, &usage.words);
    map_release(in->pool, &compiler->lookups);
    pool_free(in->pool, (void *)usage.all.items);
}
