/* Compiling the `tags` of entities and parts. */
#include "content/compile/tags.h"

#include "content/listable.h"

#include <string.h>

struct tag_draft {
    struct tag tag;
    struct position first_written;
    VEC(struct tag_bearer) bearers;
};

static bool tags_have(struct tags tags, const struct tag *tag) {
    for (size_t i = 0; i < tags.count; i++)
        if (tags.items[i] == tag)
            return true;
    return false;
}

bool tag_is_on(const struct tag *tag, const struct kind *kind, const struct part *part) {
    return part ? tags_have(part->tags, tag) : tag == kind->copies || tags_have(kind->tags, tag);
}

bool tag_is_on_entity(const struct tag *tag, const char *entity, const struct kind *kind,
                      const struct part *part) {
    char stem[LIMIT_NAME_BYTES + 1];
    if (!tag->is_of_spawns)
        return tag_is_on(tag, kind, part);
    bool has_own_entry = text_equal(entity, kind->name);
    return !part && (text_equal(kind->name, tag->name) || text_equal(entity, tag->name) ||
                     (!has_own_entry && text_equal(names_stem(entity, stem), tag->name)));
}

static const struct tag *define(struct reader *in, struct content *content,
                                const struct node *name) {
    const struct tag *known = tag_named(content, node_name(in, name, "a tag"));
    if (known)
        return known;
    names_check_reserved(in, name);
    if (node_is_word(name, "any"))
        reader_fail(in, name->at, "\"any\" is a reserved word; choose another name");
    if (strchr(name->text, '.'))
        reader_fail(in, name->at, "a tag cannot hold a dot, which separates it from \"any\"");
    struct tag_draft *draft = reader_keep(in, name->at, 1, sizeof *draft);
    draft->tag.name = names_enter(in, name, &content->tags, &content->names->tags, &draft->tag);
    draft->tag.written = true;
    draft->first_written = name->at;
    return &draft->tag;
}

struct tags tags_read(struct reader *in, struct content *content, const struct node *map) {
    struct node *node = node_get(map, "tags");
    if (node_is_nothing(node))
        return (struct tags){0};
    struct nodes names =
        node->form == NODE_SCALAR ? (struct nodes){node, 1} : node_list(in, node, "tags");
    if (names.count > LIMIT_TAGS)
        reader_fail(in, node->at, "an entity or a part has at most %d tags", LIMIT_TAGS);
    const struct tag **items = reader_keep(in, node->at, names.count, sizeof(const struct tag *));
    for (size_t i = 0; i < names.count; i++) {
        items[i] = define(in, content, &names.items[i]);
        if (tags_have((struct tags){items, i}, items[i]))
            reader_fail(in, names.items[i].at, "the tag \"%s\" is listed twice", items[i]->name);
    }
    return (struct tags){items, names.count};
}

static struct tag_draft *draft_named(const struct content *content, const char *name) {
    struct tag *tag = map_get_text(&content->tags, name);
    return tag ? OWNER_OF(tag, struct tag_draft, tag) : NULL;
}

static void add_bearer(struct reader *in, const struct content *content, struct tags tags,
                       struct tag_bearer bearer) {
    for (size_t i = 0; i < tags.count; i++) {
        struct tag_draft *draft = draft_named(content, tags.items[i]->name);
        VEC_PUSH(in->pool, &draft->bearers, bearer);
        draft->tag.bearers.items = draft->bearers.items;
        draft->tag.bearers.count = draft->bearers.count;
    }
}

/* NAME.any must have one meaning. A tag may share an entry's name only where it adds to what the
 * entry's name would choose from. */
static void check_name(struct reader *in, const struct content *content,
                       const struct tag_draft *draft) {
    const char *name = draft->tag.name;
    const struct kind *kind = map_get_text(&content->kinds, name);
    const struct cast_member *member = map_get_text(&content->members, name);
    if (member &&
        (!kind || member->kind != kind || kind->parts.count || !tags_have(kind->tags, &draft->tag)))
        reader_fail(in, draft->first_written,
                    "the tag \"%s\" is also an entity, so %s.any would have two meanings; rename "
                    "one of them",
                    name, name);
    if (kind && !tags_have(kind->tags, &draft->tag))
        reader_fail(in, draft->first_written,
                    "the tag \"%s\" is also %s, which does not have it; give %s \"tags: [%s]\", or "
                    "rename one of them",
                    name, kind->actor ? "an actor" : "an object", name, name);
}

static const struct tag *copies_of(struct reader *in, const struct content *content,
                                   const struct kind *kind) {
    const struct tag *namesake = tag_named(content, kind->name);
    if (namesake)
        return namesake;
    struct tag_bearer *whole = POOL_NEW(in->pool, struct tag_bearer);
    struct tag *copies = POOL_NEW(in->pool, struct tag);
    whole->kind = kind;
    *copies = (struct tag){.name = kind->name, .bearers = {whole, 1}};
    return copies;
}

void tags_finish(struct reader *in, struct content *content) {
    const struct content_names *names = content->names;
    for (size_t i = 0; i < names->tags.count; i++)
        check_name(in, content, draft_named(content, names->tags.items[i]));
    for (size_t i = 0; i < names->kinds.count; i++) {
        struct kind *kind = map_get_text(&content->kinds, names->kinds.items[i]);
        add_bearer(in, content, kind->tags, (struct tag_bearer){kind, NULL});
        for (size_t j = 0; j < kind->parts.count; j++) {
            const struct part *part = &kind->parts.items[j];
            add_bearer(in, content, part->tags, (struct tag_bearer){kind, part});
        }
        if (!map_get_text(&content->members, kind->name))
            kind->copies = copies_of(in, content, kind);
    }
}

const struct tag *tags_for_any(const struct scope *scope, const char *name) {
    const struct content *content = scope->compiler->content;
    const struct role *role = map_get_text(&scope->role_names, name);
    const struct tag *tag = tag_named(content, name);
    /* {claim: seat.any, as: seat} means the same each time that it is written. */
    if (tag && (!role || role->claimed))
        return tag;
    const struct kind *kind = role ? NULL : map_get_text(&content->kinds, name);
    return kind ? kind->copies : NULL;
}

void tags_check_any(struct scope *scope, const struct node *owner) {
    const struct content *content = scope->compiler->content;
    const struct content_names *names = content->names;
    if (scope->compiler->origin == FROM_RECORDING || strchr(owner->text, '.') ||
        map_get_text(&scope->role_names, owner->text) ||
        names_can_exist(scope->compiler, owner->text))
        return;
    struct nearest nearest = {.word = owner->text};
    names_offer(&nearest, &names->tags);
    names_offer(&nearest, &names->kinds);
    for (size_t i = 0; i < scope->roles.count; i++)
        nearest_offer(&nearest, scope->roles.items[i]);
    reader_fail_unknown(scope->in, owner, "tag, role or entity", &nearest);
}

void tags_refuse_as_entity(struct scope *scope, const struct node *node) {
    const char *dot = strrchr(node->text, '.');
    size_t size = dot && text_equal(dot, ".any") ? (size_t)(dot - node->text) : node->count;
    const char *name = node_scalar(scope->in, node->at, node->text, size, NODE_PLAIN).text;
    if (tag_named(scope->compiler->content, name))
        reader_fail(
            scope->in, node->at,
            "\"%s\" is a tag, not one entity; write {claim: %s.any, as: NAME}, and then use "
            "NAME",
            name, name);
}

const struct tag *tags_of_entities(struct compiler *compiler, const struct node *node,
                                   bool has_other_meaning) {
    const struct tag *tag = tag_named(compiler->content, node->text);
    if (!tag)
        return NULL;
    reader_spend(&compiler->in, node->at, tag->bearers.count * sizeof(struct binding_check));
    for (size_t i = 0; i < tag->bearers.count; i++)
        if (!tag->bearers.items[i].part)
            return tag;
    if (!has_other_meaning)
        reader_fail(&compiler->in, node->at,
                    "only parts have the tag \"%s\", and this takes whole entities", tag->name);
    return NULL;
}
