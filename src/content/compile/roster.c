/* Compiling what a `with` binds to a group: a list, one name, or all the bearers of a tag. */
#include "content/compile/members.h"

#include <string.h>

struct roster_draft {
    struct scope *scope;
    const struct program *program;
    size_t role;
    VEC(struct roster_item) items;
};

static void add_item(struct roster_draft *draft, struct position at, struct roster_item item) {
    if (draft->items.count == LIMIT_MEMBERS)
        reader_fail(draft->scope->in, at, "a group has at most %d members", LIMIT_MEMBERS);
    VEC_PUSH(draft->scope->in->pool, &draft->items, item);
}

static bool is_role_or_cast(const struct scope *scope, const char *name) {
    return map_get_text(&scope->role_names, name) ||
           map_get_text(&scope->compiler->content->members, name);
}

/* Returns the tag or the entry's copies of "NAME.all", or NULL if the text means something else. */
static const struct tag *read_all(struct scope *scope, const struct node *node) {
    static const char all[] = ".all";
    if (node->form != NODE_SCALAR || node->count <= strlen(all) ||
        !text_equal(node->text + node->count - strlen(all), all) ||
        is_role_or_cast(scope, node->text))
        return NULL;
    const struct content *content = scope->compiler->content;
    struct node name =
        node_scalar(scope->in, node->at, node->text, node->count - strlen(all), NODE_PLAIN);
    const struct tag *tag = groups_tag(content, name.text);
    if (tag || map_get_text(&content->names->any_part, all + 1))
        return tag;
    struct nearest nearest = {.word = name.text};
    names_offer(&nearest, &content->names->tags);
    for (size_t i = 0; i < content->names->kinds.count; i++)
        if (groups_tag(content, content->names->kinds.items[i]))
            nearest_offer(&nearest, content->names->kinds.items[i]);
    reader_fail_unknown(scope->in, &name, "tag, or entry with a count,", &nearest);
}

static void add_bearers(struct roster_draft *draft, struct position at, const struct tag *tag,
                        struct ref namesake) {
    struct compiler *compiler = draft->scope->compiler;
    reader_spend(&compiler->in, at, tag->bearers.count * sizeof(struct binding_check));
    for (size_t i = 0; i < tag->bearers.count; i++) {
        const struct tag_bearer *bearer = &tag->bearers.items[i];
        struct ref ref = {.kind = REF_ENTITY,
                          .entity = bearer->kind->name,
                          .part = bearer->part ? bearer->part->name : NULL};
        VEC_PUSH(compiler->in.pool, &compiler->checks,
                 (struct binding_check){at, draft->program, draft->role, ref, bearer->kind});
    }
    add_item(draft, at, (struct roster_item){namesake, tag->name});
}

/* A group of the caller's is passed on whole, unless the step is for one of its members. */
static void add_named(struct roster_draft *draft, struct node *node) {
    const struct tag *tag = read_all(draft->scope, node);
    if (tag) {
        add_bearers(draft, node->at, tag, (struct ref){.kind = REF_NONE});
        return;
    }
    struct member_loop loop;
    for (members_begin(draft->scope, &loop); members_next(&loop);) {
        struct ref ref = call_bind(draft->scope, node, draft->program, draft->role);
        if (members_exists(&loop))
            add_item(draft, node->at, (struct roster_item){.ref = ref});
    }
}

/* A spawned entity may have the name of a tag or an entry. A command from elsewhere must mean the
 * same when it is compiled again, so only the session can tell which of them is meant. */
static bool add_bare_tag(struct roster_draft *draft, const struct node *node) {
    struct scope *scope = draft->scope;
    const struct content *content = scope->compiler->content;
    const struct tag *tag = node->form == NODE_SCALAR && !is_role_or_cast(scope, node->text)
                                ? groups_tag(content, node->text)
                                : NULL;
    if (!tag)
        return false;
    struct ref namesake = {.kind = REF_ENTITY, .entity = tag->name};
    if (scope->compiler->origin == FROM_SCENARIO) {
        if (map_get_text(&content->names->spawnables.map, tag->name))
            reader_fail(scope->in, node->at,
                        "a step spawns an entity named \"%s\"; write [%s] for that one, or %s.all",
                        tag->name, tag->name, tag->name);
        namesake = (struct ref){.kind = REF_NONE};
    }
    add_bearers(draft, node->at, tag, namesake);
    return true;
}

static bool is_a_point(const struct scope *scope, const struct node *node) {
    return node->form == NODE_LIST && node->count && node_is_number(node->items) &&
           !is_role_or_cast(scope, node->items->text);
}

struct ref roster_compile(struct scope *scope, struct node *value, const struct program *program,
                          size_t role) {
    struct roster_draft draft = {.scope = scope, .program = program, .role = role};
    struct nodes names =
        is_a_point(scope, value) ? (struct nodes){value, 1} : node_one_or_list(value);
    if (names.count > LIMIT_MEMBERS)
        reader_fail(scope->in, value->at, "a group has at most %d members", LIMIT_MEMBERS);
    if (names.count && !add_bare_tag(&draft, value))
        for (size_t i = 0; i < names.count; i++)
            add_named(&draft, &names.items[i]);
    struct roster *roster = reader_keep(scope->in, value->at, 1, sizeof *roster);
    roster->count = draft.items.count;
    roster->items = reader_keep_copy(scope->in, value->at, draft.items.items, draft.items.count,
                                     sizeof *roster->items);
    pool_free(scope->in->pool, draft.items.items);
    return (struct ref){.kind = REF_GROUP, .roster = roster};
}

static bool is_group(struct call call, const struct ref *ref) {
    return ref->kind == REF_ROLE && call.with.items[ref->role].kind == REF_GROUP;
}

void roster_check_offer(struct reader *in, struct position at, struct call call,
                        const struct condition *condition) {
    if (!condition)
        return;
    const struct ref *owner =
        is_group(call, &condition->other) ? &condition->other : &condition->owner;
    if (is_group(call, owner))
        reader_fail(in, at,
                    "an offer's condition cannot test the group %s, whose members are listed only "
                    "when %s starts; test it in the steps",
                    call.program->roles[owner->role], call.program->name);
    for (size_t i = 0; i < condition->terms.count; i++)
        roster_check_offer(in, at, call, &condition->terms.items[i]);
}
