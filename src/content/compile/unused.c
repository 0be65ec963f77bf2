/* Finding what a scenario defines and never mentions.
 *
 * A name that the loader looked up counts for that kind of thing alone. Any other word of the
 * scenario counts for whatever has that name, so a key that looks names up in its own way raises no
 * false alarm. */
#include "content/compile/compiler.h"

#include <string.h>

/* `noun` is what the loader calls it when it looks one up. */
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

struct census {
    struct compiler *compiler;
    struct reader *in;
    struct map by_name[COUNT_OF(sections)];
    struct map words; /* that were not looked up */
    VEC(struct definition *) all;
};

void unused_note_lookup(struct compiler *compiler, const struct node *node, const char *noun) {
    if (compiler->origin == FROM_SCENARIO)
        map_put(compiler->in.pool, &compiler->lookups, (uintptr_t)node, noun);
}

static struct definition *define(struct census *census, const struct node *key, const char *noun) {
    struct definition *definition = arena_alloc(&census->in->scratch, 1, sizeof *definition);
    definition->unused = (struct unused){noun, key->text, key->at};
    VEC_PUSH(census->in->pool, &census->all, definition);
    unused_note_lookup(census->compiler, key, "definition");
    return definition;
}

static size_t pairs_of(const struct node *map) {
    return map && map->form == NODE_MAP ? map->count : 0;
}

/* An event with more than a time does something by itself. */
static void define_events(struct census *census, const struct node *events,
                          const struct definition *clip) {
    for (size_t i = 0; i < pairs_of(events); i++)
        if (pairs_of(node_value(events, i)) <= 1)
            define(census, node_key(events, i), event_noun)->clip = clip;
}

static void define_all(struct census *census, const struct node *root) {
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const struct node *section = node_get(root, sections[i].section);
        for (size_t j = 0; j < pairs_of(section); j++) {
            const struct node *key = node_key(section, j);
            struct definition *definition = define(census, key, sections[i].noun);
            map_put_text(census->in->pool, &census->by_name[i], key->text, definition);
            define_events(census, node_get(node_value(section, j), "events"), definition);
        }
    }
}

static void mention(struct census *census, const struct node *node) {
    const char *noun = map_get(&census->compiler->lookups, (uintptr_t)node);
    for (size_t i = 0; noun && i < COUNT_OF(sections); i++) {
        struct definition *definition = map_get_text(&census->by_name[i], node->text);
        if (definition && text_equal(noun, sections[i].noun))
            definition->mentioned = true;
    }
    if (noun || node->meaning == NODE_NUMBER || node->count > 2 * LIMIT_NAME_BYTES + 1)
        return;
    map_put_text(census->in->pool, &census->words, node->text, node);
    for (const char *dot = node->text; (dot = strchr(dot, '.'));) /* as in ROLE.EVENT */
        map_put_text(census->in->pool, &census->words, ++dot, node);
}

static void mention_all(struct census *census, const struct node *node) {
    if (node->form == NODE_SCALAR) {
        mention(census, node);
        return;
    }
    for (size_t i = 0; i < node->count * (node->form == NODE_MAP ? 2 : 1); i++)
        mention_all(census, &node->items[i]);
}

void unused_find(struct compiler *compiler, struct content *content, const struct node *root) {
    struct reader *in = &compiler->in;
    struct census census = {.compiler = compiler, .in = in};
    VEC(struct unused) found = {0};
    define_all(&census, root);
    mention_all(&census, root);
    for (size_t i = 0; i < census.all.count; i++) {
        struct definition *definition = census.all.items[i];
        struct unused unused = definition->unused;
        definition->mentioned |= map_get_text(&census.words, unused.name) != NULL;
        if (definition->mentioned || (definition->clip && !definition->clip->mentioned))
            continue;
        unused.name = pool_copy_text(in->pool, unused.name);
        VEC_PUSH(in->pool, &found, unused);
    }
    content->unused.items = found.items;
    content->unused.count = found.count;
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        map_release(in->pool, &census.by_name[i]);
    map_release(in->pool, &census.words);
    map_release(in->pool, &compiler->lookups);
    pool_free(in->pool, (void *)census.all.items);
}
