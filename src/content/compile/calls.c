/* Binding an interaction's roles, and checking that what is bound suits its steps.
 *
 * A program may require a role to be an entity, or to have certain parts. A role that is passed to
 * another program in a `do` step inherits that program's requirements. So the checks are queued
 * until every program is compiled. */
#include "content/compile/members.h"

const struct keys keys_does = {.owner = "does", .words = WORDS("do", "with")};

/* Returns whether the requirement is new. The list stops at LIMIT_PARTS + 1, which no entity meets.
 */
static bool add_requirement(struct reader *in, struct role_use *use, const char *part) {
    bool is_new = !use->entity;
    use->entity = true;
    if (!part || use->parts.count > LIMIT_PARTS)
        return is_new;
    for (size_t i = 0; i < use->parts.count; i++)
        if (text_equal(use->parts.items[i], part))
            return is_new;
    VEC_PUSH(in->pool, &use->parts, part);
    return true;
}

void role_use_note(struct reader *in, struct role_use *use, const char *part) {
    VEC(struct role_use *) pending = {0};
    VEC_PUSH(in->pool, &pending, use);
    while (pending.count) {
        use = pending.items[--pending.count];
        if (add_requirement(in, use, part))
            for (size_t i = 0; i < use->callers.count; i++)
                VEC_PUSH(in->pool, &pending, use->callers.items[i]);
    }
    pool_free(in->pool, pending.items);
}

static void pass_on(struct reader *in, struct role_use *caller, struct role_use *callee) {
    VEC_PUSH(in->pool, &callee->callers, caller);
    if (callee->entity)
        role_use_note(in, caller, NULL);
    for (size_t i = 0; i < callee->parts.count; i++)
        role_use_note(in, caller, callee->parts.items[i]);
}

void call_expect(struct compiler *compiler, struct position at, const struct program *program,
                 size_t role, const struct kind *kind) {
    struct ref ref = {.kind = REF_ENTITY, .entity = kind->name};
    if (program && role < program->declared_roles)
        VEC_PUSH(compiler->in.pool, &compiler->checks,
                 (struct binding_check){at, program, role, ref, kind});
}

static size_t role_named(struct reader *in, const struct program *program, const struct node *key) {
    reader_spend(in, key->at, program->declared_roles);
    for (size_t i = 0; i < program->declared_roles; i++)
        if (node_is_word(key, program->roles[i]))
            return i;
    struct nearest nearest = {.word = key->text};
    for (size_t i = 0; i < program->declared_roles; i++)
        nearest_offer(&nearest, program->roles[i]);
    reader_fail_unknown(in, key, "role", &nearest);
}

struct ref call_bind(struct scope *scope, struct node *value, const struct program *program,
                     size_t role) {
    if (value->form == NODE_LIST && value->count && !node_is_number(value->items) &&
        !group_of_role(program, role))
        reader_fail(scope->in, value->at,
                    "%s takes one entity, or a point such as [1, 2]; for a list, add it to the "
                    "\"groups\" of %s",
                    program->roles[role], program->name);
    struct ref bound = names_ref(scope, value, program->roles[role], ALLOW_PLACE);
    if (members_are_resized(scope)) /* the checks write to the content, and have been made */
        return bound;
    struct binding_check check = {value->at, program, role, bound, NULL};
    if (bound.kind == REF_ENTITY)
        check.kind = names_known_kind(scope->compiler, bound.entity);
    if (bound.kind == REF_ROLE && bound.role < scope->program->declared_roles)
        add_note_callee(scope, &scope->program->uses[bound.role], program, role);
    if (bound.kind == REF_ROLE && !bound.part) {
        if (bound.role < scope->program->declared_roles)
            pass_on(scope->in, &scope->program->uses[bound.role], &program->uses[role]);
        check.kind = ((const struct role *)map_get_text(&scope->role_names, value->text))->kind;
    }
    VEC_PUSH(scope->in->pool, &scope->compiler->checks, check);
    return bound;
}

static struct call bind_all(struct scope *scope, const struct node *name, struct node *with) {
    struct reader *in = scope->in;
    const struct program *program = names_program(scope->compiler, name);
    struct ref *refs = reader_keep(in, name->at, program->declared_roles, sizeof *refs);
    for (size_t i = 0, count = node_pairs(in, with, "with"); i < count; i++) {
        size_t role = role_named(in, program, node_key(with, i));
        node_key(with, i)->rank = (uint32_t)role;
        if (group_of_role(program, role))
            refs[role] = roster_compile(scope, node_value(with, i), program, role);
    }
    /* These come second. A group among them repeats the step, but must not shrink a roster. */
    for (size_t i = 0, count = node_pairs(in, with, "with"); i < count; i++) {
        size_t role = node_key(with, i)->rank;
        if (!group_of_role(program, role))
            refs[role] = call_bind(scope, node_value(with, i), program, role);
    }
    return (struct call){program, {refs, program->declared_roles}};
}

static size_t next_open_role(struct call call, size_t role) {
    while (role < call.with.count && call.with.items[role].kind != REF_NONE)
        role++;
    return role;
}

static void require_bound(struct reader *in, struct position at, struct call call, size_t first) {
    size_t open = next_open_role(call, first);
    if (open < call.with.count)
        reader_fail(in, at, "nobody plays the role \"%s\" of %s; add it to \"with\"",
                    call.program->roles[open], call.program->name);
}

struct call call_compile(struct scope *scope, struct node *map) {
    const struct node *name = node_require(scope->in, map, "do", "this");
    struct call call = bind_all(scope, name, node_get(map, "with"));
    require_bound(scope->in, name->at, call, 0);
    return call;
}

/* The `does` of an entry is bound once, before any variable has a value. */
static void refuse_variables(struct reader *in, const struct node *with) {
    for (size_t i = 0; with && with->form == NODE_MAP && i < with->count; i++) {
        const struct node *value = node_value(with, i);
        bool is_list = value->form == NODE_LIST;
        for (size_t k = 0; k < (is_list ? value->count : 1); k++)
            if (node_get(is_list ? &value->items[k] : value, "var"))
                reader_fail(in, value->at,
                            "a variable cannot be bound here; use it in the interaction's steps");
    }
}

struct call call_compile_does(struct scope *scope, struct node *node, const struct kind *self) {
    if (node_take_null(scope->in, node) || node_is_word(node, "none"))
        return (struct call){0};
    const struct node *name = node;
    if (node->form == NODE_MAP) {
        node_check_keys(scope->in, node, &keys_does);
        name = node_require(scope->in, node, "do", "does");
    }
    if (!scope->program)
        refuse_variables(scope->in, node_get(node, "with"));
    struct call call = bind_all(scope, name, node_get(node, "with"));
    size_t own = next_open_role(call, 0);
    require_bound(scope->in, name->at, call, own + 1);
    if (self)
        call_expect(scope->compiler, name->at, call.program, own, self);
    return call;
}

struct call call_compile_offer(struct scope *scope, const struct node *name, struct node *with,
                               const struct kind *offerer, bool *binds_offerer) {
    struct call call = bind_all(scope, name, with);
    size_t actor = next_open_role(call, 0);
    if (actor == call.with.count)
        reader_fail(scope->in, name->at, "%s has no role left for the actor who takes the offer",
                    call.program->name);
    size_t own = next_open_role(call, actor + 1);
    require_bound(scope->in, name->at, call, own + 1);
    *binds_offerer = own < call.with.count;
    call_expect(scope->compiler, name->at, call.program, own, offerer);
    return call;
}

static void check_binding(struct compiler *compiler, const struct binding_check *check) {
    struct reader *in = &compiler->in;
    const struct role_use *use = &check->program->uses[check->role];
    const char *role = check->program->roles[check->role];
    if (check->ref.kind == REF_POINT && use->entity)
        reader_fail(in, check->at,
                    "the role \"%s\" of %s acts in its steps, so it must be an entity, not a point",
                    role, check->program->name);
    if (check->ref.part && use->parts.count)
        reader_fail(in, check->at, "%s uses %s.%s, so \"%s\" must be a whole entity, not a part",
                    check->program->name, role, use->parts.items[0], role);
    for (size_t i = 0; check->kind && i < use->parts.count; i++) {
        if (kind_part(check->kind, use->parts.items[i]))
            continue;
        struct error owner;
        error_set(&owner, STATUS_BAD_INPUT, "%s uses %s.%s, but %s", check->program->name, role,
                  use->parts.items[i], check->ref.entity ? check->ref.entity : check->kind->name);
        names_check_part(compiler, check->at, owner.message, check->kind, use->parts.items[i]);
    }
    add_check_binding(compiler, check);
}

void calls_check(struct compiler *compiler) {
    for (size_t i = 0; i < compiler->checks.count; i++)
        check_binding(compiler, &compiler->checks.items[i]);
    VEC_RELEASE(compiler->in.pool, &compiler->checks);
}
