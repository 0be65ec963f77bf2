/* Takes picks in hand while a condition is read, and wraps the terms that name them. */
#include "content/compile/picks.h"

#include "content/compile/mentions.h"

#include <string.h>

/* How the terms of one `all` or `any` use a name. */
struct name_use {
    struct mention first; /* or its `as` */
    size_t terms, last_term;
    bool has_who, has_place;
    bool term_has_place;  /* the last term has a `who` or a `near` of the name */
    bool has_loose_value; /* some earlier term has not, so it only reads the name's variables */
};

static struct pick *in_hand(const struct scope *scope, const char *name) {
    for (size_t i = scope->picks->count; i--;)
        if (text_equal(scope->picks->items[i].name, name))
            return &scope->picks->items[i];
    return NULL;
}

static struct pick *take(struct scope *scope, struct mention mention, bool is_near) {
    struct picks *picks = scope->picks;
    if (picks->count == LIMIT_PICKS)
        reader_fail(scope->in, mention.at,
                    "a condition is about at most %d tags or entries with copies at once",
                    LIMIT_PICKS);
    picks->items[picks->count] =
        (struct pick){mention.name, mention.tag, is_near || mention.kind == MENTION_ALIAS};
    return &picks->items[picks->count++];
}

static const char *read_part(struct scope *scope, const struct node *node, const struct tag *tag,
                             const char *part) {
    struct reader *in = scope->in;
    for (size_t i = 0; i < tag->bearers.count; i++) {
        const struct tag_bearer *bearer = &tag->bearers.items[i];
        if (!bearer->part && kind_part(bearer->kind, part))
            return reader_keep_text(in, node->at, part);
    }
    if (text_equal(part, "any"))
        reader_fail(in, node->at, "\"%s\" alone means any of them here; leave out \".any\"",
                    tag->name);
    reader_fail(in, node->at, "no %s has a part \"%s\"", tag->name, reader_show(in, part));
}

/* `name` is how the node begins; the rest of it is a part. */
static struct ref ref_to(struct scope *scope, const struct pick *pick, const struct node *node,
                         const char *name) {
    const char *rest = node->text + strlen(name);
    return (struct ref){.kind = REF_PICK,
                        .role = (size_t)(pick - scope->picks->items),
                        .entity = pick->tag->name,
                        .part = *rest ? read_part(scope, node, pick->tag, rest + 1) : NULL};
}

bool picks_resolve(struct scope *scope, const struct node *node, const char *what, unsigned allows,
                   struct ref *ref) {
    if (!scope->picks || !scope->picks->count)
        return false;
    const char *name = mention_of(scope, node, MENTION_VALUE).name;
    const struct pick *pick = in_hand(scope, name);
    if (!pick)
        return false;
    *ref = ref_to(scope, pick, node, name);
    if (ref->part && !(allows & ALLOW_PART))
        reader_fail(scope->in, node->at, "%s takes a whole entity, not a part of %s", what, name);
    return true;
}

void picks_offer(const struct scope *scope, struct nearest *nearest) {
    const struct content_names *names = scope->compiler->content->names;
    for (size_t i = 0; i < scope->picks->count; i++)
        if (scope->picks->items[i].name)
            nearest_offer(nearest, scope->picks->items[i].name);
    names_offer(nearest, &names->tags);
    names_offer(nearest, &names->kinds);
}

const struct kind *picks_kind(const struct scope *scope, const struct ref *ref) {
    const struct tag *tag = scope->picks->items[ref->role].tag;
    const struct kind *first = tag->bearers.items[0].kind;
    return tag->bearers.items[tag->bearers.count - 1].kind == first ? first : NULL;
}

static void note_use(struct name_use *use, const struct mention *mention) {
    if (!use->terms || (mention->kind == MENTION_ALIAS && use->first.kind != MENTION_ALIAS))
        use->first = *mention;
    if (!use->terms || use->last_term != mention->term) {
        use->has_loose_value |= use->terms && !use->term_has_place;
        use->term_has_place = false;
        use->last_term = mention->term;
        use->terms++;
    }
    use->has_who |= mention->kind == MENTION_WHO;
    use->term_has_place |= mention->kind != MENTION_VALUE;
    use->has_place |= use->term_has_place;
}

static bool ties(const struct scope *scope, enum condition_kind kind, const struct name_use *use) {
    if (use->terms < 2 || !use->first.tag || in_hand(scope, use->first.name))
        return false;
    return use->first.kind == MENTION_ALIAS ||
           (kind == CONDITION_ALL && (use->has_loose_value || !use->term_has_place) &&
            (use->has_place || mention_ranges(scope, &use->first)));
}

void picks_take_tied(struct scope *scope, enum condition_kind kind, struct nodes terms) {
    struct pool *pool = scope->in->pool;
    if (terms.count < 2)
        return;
    struct mentions mentions = mentions_find(scope, terms);
    struct name_use *uses = pool_alloc(pool, mentions.count, sizeof *uses);
    size_t count = 0;
    struct map by_name = {0};
    for (size_t i = 0; i < mentions.count; i++) {
        struct name_use *use = map_get_text(&by_name, mentions.items[i].name);
        if (!use)
            map_put_text(pool, &by_name, mentions.items[i].name, use = &uses[count++]);
        note_use(use, &mentions.items[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (ties(scope, kind, &uses[i]))
            take(scope, uses[i].first, !uses[i].has_who);
    map_release(pool, &by_name);
    pool_free(pool, uses);
    pool_free(pool, mentions.items);
}

void picks_take_own(struct scope *scope, struct node *test) {
    struct mentions mentions = mentions_find(scope, (struct nodes){test, 1});
    for (size_t i = 0; i < mentions.count; i++) {
        struct mention mention = mentions.items[i];
        if (mention.kind != MENTION_NEAR && mention_ranges(scope, &mention) &&
            !in_hand(scope, mention.name))
            take(scope, mention, false);
    }
    pool_free(scope->in->pool, mentions.items);
}

bool picks_take_every(struct scope *scope, struct node *term) {
    struct mention range = mentions_find_range(scope, term);
    return range.tag && take(scope, range, false);
}

static void check_alias(struct scope *scope, const struct node *alias) {
    const struct content *content = scope->compiler->content;
    const char *name = node_name(scope->in, alias, "as");
    names_check_reserved(scope->in, alias);
    if (strchr(name, '.'))
        reader_fail(scope->in, alias->at, "as cannot hold a dot");
    if (map_get_text(&scope->role_names, name) || map_get_text(&content->members, name) ||
        map_get_text(&content->kinds, name) || tag_named(content, name))
        reader_fail(scope->in, alias->at,
                    "\"%s\" is already a role, an entity or a tag; choose another name", name);
}

struct ref picks_read_who(struct scope *scope, struct node *test) {
    struct node *who = node_get(test, "who");
    const struct node *alias = node_get(test, "as");
    if (!alias)
        return names_ref(scope, who, "who", ALLOW_PART | ALLOW_VAR);
    check_alias(scope, alias);
    struct mention mention =
        who->form == NODE_SCALAR ? mention_of(scope, who, MENTION_WHO) : (struct mention){0};
    const struct pick *pick = in_hand(scope, alias->text);
    if (!mention.tag || !pick)
        reader_fail(scope->in, alias->at,
                    "as names one of many, so its \"who\" must be a tag or an entry with a count");
    if (pick->tag != mention.tag)
        reader_fail(scope->in, alias->at, "\"%s\" already names a %s; choose another name",
                    alias->text, pick->tag->name);
    return ref_to(scope, pick, who, mention.name);
}

struct ref picks_read_near(struct scope *scope, struct node *test) {
    struct node *near = node_get(test, "near");
    struct mention mention =
        near->form == NODE_SCALAR ? mention_of(scope, near, MENTION_NEAR) : (struct mention){0};
    const struct pick *tied = mention.tag ? in_hand(scope, mention.name) : NULL;
    if (!mention.tag || (tied && tied->is_near))
        return names_ref(scope, near, "near", ALLOW_PLACE);
    struct pick *pick = take(scope, mention, false);
    pick->name = NULL;
    return ref_to(scope, pick, near, mention.name);
}

uint32_t picks_bit(const struct ref *ref) {
    if (ref->kind == REF_VAR)
        return picks_bit(ref->owner);
    return ref->kind == REF_PICK ? UINT32_C(1) << ref->role : 0;
}

static struct condition joined(enum condition_kind kind, struct terms terms) {
    struct condition condition = {.kind = kind, .terms = {terms.items, terms.count}};
    for (size_t i = 0; i < terms.count; i++)
        condition.picks |= terms.items[i].picks;
    return condition;
}

struct term_list {
    struct condition *items;
    size_t count, capacity;
};

/* Opens inner lists of the same kind, so that a `near` in one is a term of its CONDITION_SOME. */
static void sort_terms(struct scope *scope, enum condition_kind kind, struct terms terms,
                       uint32_t bit, struct term_list lists[2]) {
    for (size_t i = 0; i < terms.count; i++) {
        const struct condition *term = &terms.items[i];
        if (term->kind == kind && term->terms.count)
            sort_terms(scope, kind, (struct terms){term->terms.items, term->terms.count}, bit,
                       lists);
        else
            VEC_PUSH(scope->in->pool, &lists[(term->picks & bit) != 0], *term);
    }
}

static struct terms keep(struct scope *scope, struct position at, const struct condition *items,
                         size_t count) {
    return (struct terms){reader_keep_copy(scope->in, at, items, count, sizeof *items), count};
}

/* Puts the terms that name the last pick in hand under a CONDITION_SOME, after the others. */
static struct terms make_last(struct scope *scope, struct position at, enum condition_kind kind,
                              struct terms terms) {
    size_t index = --scope->picks->count;
    uint32_t bit = UINT32_C(1) << index;
    struct term_list lists[2] = {0};
    sort_terms(scope, kind, terms, bit, lists);
    if (lists[1].count) {
        struct condition inner = joined(kind, keep(scope, at, lists[1].items, lists[1].count));
        struct condition some =
            kind == CONDITION_ALL ? inner : joined(CONDITION_ALL, keep(scope, at, &inner, 1));
        some.kind = CONDITION_SOME;
        some.tag = scope->picks->items[index].tag;
        some.pick = index;
        some.picks &= ~bit;
        VEC_PUSH(scope->in->pool, &lists[0], some);
        terms = keep(scope, at, lists[0].items, lists[0].count);
    }
    pool_free(scope->in->pool, lists[0].items);
    pool_free(scope->in->pool, lists[1].items);
    return terms;
}

struct condition picks_make(struct scope *scope, struct position at, size_t first,
                            enum condition_kind kind, struct terms terms) {
    while (scope->picks->count > first)
        terms = make_last(scope, at, kind, terms);
    return terms.count == 1 ? terms.items[0] : joined(kind, terms);
}
