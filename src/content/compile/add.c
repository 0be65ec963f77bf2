/* Finding each `add` that must fail, because its variable does not exist or is not a number.
 *
 * A `set` may give a variable to anyone at any time, and so may a rule. So an `add` is refused here
 * only if nothing could have made its variable a number. sim/steps/set.c catches the rest. */
#include "content/compile/compiler.h"

#include <string.h>

/* A limit on the steps followed for one binding, since interactions may call each other in cycles.
 */
enum { MOST_FOLLOWED = 256 };

/* The entity or role that has the variable. */
struct owner {
    const char *name;        /* for messages */
    const char *entity;      /* or NULL for a role */
    const struct kind *kind; /* or NULL if it could be any */
};

static enum addend addend_from(bool number, bool other) {
    return number ? ADDEND_NUMBER : other ? ADDEND_NOT_NUMBER : ADDEND_MISSING;
}

static enum addend as_declared(struct compiler *compiler, struct position at,
                               const struct kind *kind, const char *name) {
    if (!kind) {
        struct assigned_types all = variables_types(&compiler->content->names->variables.all, name);
        return addend_from(assigned_may_add(all), assigned_may_not_add(all));
    }
    reader_spend(&compiler->in, at, kind->declared.count);
    const struct var *var = vars_find(kind->declared, name);
    return addend_from(var && (var->value.kind == VALUE_NUMBER || !var->value.kind), var);
}

/* Returns the best case for the variable when the step runs, or with `wary` the worst case. */
static enum addend predict_addend(struct compiler *compiler, struct position at, struct owner owner,
                                  const char *name) {
    const struct variable_names *scenario = &compiler->content->names->variables;
    struct assigned_types set = variables_types(&scenario->set, name);
    struct assigned_types own = variables_types(&compiler->variables.set, name);
    bool other = assigned_may_not_add(set) || assigned_may_not_add(own);
    if (compiler->wary)
        return other || !owner.kind ? ADDEND_NOT_NUMBER
                                    : as_declared(compiler, at, owner.kind, name);
    bool live = compiler->origin == FROM_CLIENT || compiler->origin == FROM_HOOK;
    if (assigned_may_add(set) || assigned_may_add(own) || compiler->origin == FROM_RECORDING ||
        (live && !compiler->find_addend))
        return ADDEND_NUMBER;
    enum addend addend =
        live ? compiler->find_addend(compiler->addend_context, owner.entity, name) : ADDEND_UNKNOWN;
    if (addend == ADDEND_UNKNOWN) {
        addend = as_declared(compiler, at, owner.kind, name);
        if (addend != ADDEND_NUMBER && variables_rules_may_set(&compiler->in, at, scenario, name))
            addend = ADDEND_NUMBER;
    }
    return addend == ADDEND_MISSING && other ? ADDEND_NOT_NUMBER : addend;
}

static const char *nearest_number(struct compiler *compiler, const struct kind *kind,
                                  const char *name) {
    const struct variable_names *scenario = &compiler->content->names->variables;
    const struct variables *lists[] = {kind ? &scenario->set : &scenario->all,
                                       &compiler->variables.set};
    struct nearest nearest = {.word = name};
    for (size_t i = 0; kind && i < kind->vars.count; i++)
        if (kind->vars.items[i].value.kind == VALUE_NUMBER)
            nearest_offer(&nearest, kind->vars.items[i].name);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i]->names.count; j++)
            if (assigned_may_add(variables_types(lists[i], lists[i]->names.items[j])))
                nearest_offer(&nearest, lists[i]->names.items[j]);
    return nearest.best;
}

/* Records a mistake whose message begins with `lead`. It keeps as many as fit in one error, but
 * only the first for a live command. */
static void note_wrong(struct compiler *compiler, struct position at, const char *lead,
                       struct owner owner, const char *name, enum addend addend) {
    struct reader *in = &compiler->in;
    struct error *all = &compiler->wrong_adds;
    if (in->misreadings) {
        in->misreadings->add = true;
        return;
    }
    if (compiler->wrong_adds_full)
        return;
    struct error cause;
    const char *nearest =
        addend == ADDEND_MISSING ? nearest_number(compiler, owner.kind, name) : NULL;
    if (addend != ADDEND_MISSING)
        error_set(&cause, STATUS_BAD_INPUT, "%s.%s is not a number", owner.name, name);
    else if (nearest)
        error_set(&cause, STATUS_BAD_INPUT, "%s has no variable \"%s\"; did you mean \"%s\"?",
                  owner.name, name, nearest);
    else
        error_set(&cause, STATUS_BAD_INPUT, "%s has no variable \"%s\"; declare it under \"vars\"",
                  owner.name, name);
    error_set(&cause, STATUS_BAD_INPUT, "%s: %s: %s", reader_place(in, at), lead, cause.message);
    bool fits = strlen(all->message) + strlen(CONTENT_NEXT_MISTAKE) + strlen(cause.message) <
                sizeof all->message;
    if (fits)
        error_set(all, STATUS_BAD_INPUT, "%s%s%s", all->message,
                  all->status ? CONTENT_NEXT_MISTAKE : "", cause.message);
    else if (!all->status)
        *all = cause;
    compiler->wrong_adds_full =
        !fits || compiler->origin == FROM_CLIENT || compiler->origin == FROM_HOOK;
}

/* See content/operand.h for a copy of another variable. */
static bool may_be_number(struct value operand) {
    return !operand.kind || operand.kind == VALUE_NUMBER ||
           (operand.kind == VALUE_ENTITY && !operand.text);
}

void add_check_step(struct scope *scope, const struct node *map, const struct step *step) {
    struct compiler *compiler = scope->compiler;
    struct ref subject = step->subject;
    struct owner owner = {node_get(map, "set")->text, subject.entity, NULL};
    const struct role *role = map_get_text(&scope->role_names, owner.name);
    owner.kind = role ? role->kind : names_known_kind(compiler, subject.entity);
    for (size_t i = 0; i < step->add.count; i++) {
        const char *name = step->add.items[i].name;
        struct position at = node_key(node_get(map, "add"), i)->at;
        reader_spend(scope->in, at, step->vars.count);
        const struct var *given = vars_find(step->vars, name);
        enum addend addend = given ? addend_from(may_be_number(given->value), true)
                                   : predict_addend(compiler, at, owner, name);
        if (addend != ADDEND_NUMBER)
            note_wrong(compiler, at, "cannot add", owner, name, addend);
        else if (!given && role && role->index < scope->program->declared_roles)
            VEC_PUSH(scope->in->pool, &scope->program->uses[role->index].adds,
                     (struct role_add){name, NULL, scope->conditional});
    }
}

void add_note_callee(struct scope *scope, struct role_use *caller, const struct program *program,
                     size_t role) {
    VEC_PUSH(scope->in->pool, &caller->adds,
             (struct role_add){NULL, &program->uses[role], scope->conditional});
}

/* Checks the role's `add` steps, and those of the interactions that it calls. A step with a
 * condition is skipped, since it may be meant for other entities. Returns false to stop the search.
 */
static bool follow(struct compiler *compiler, const struct binding_check *check, struct owner owner,
                   const struct role_use *use, size_t *left) {
    for (size_t i = 0; i < use->adds.count; i++) {
        const struct role_add *add = &use->adds.items[i];
        if (!*left)
            return false;
        --*left;
        if (add->conditional && !compiler->wary)
            continue;
        if (add->callee) {
            if (!follow(compiler, check, owner, add->callee, left))
                return false;
            continue;
        }
        enum addend addend = predict_addend(compiler, check->at, owner, add->var);
        if (addend == ADDEND_NUMBER)
            continue;
        struct error lead;
        error_set(&lead, STATUS_BAD_INPUT, "%s cannot add to its role \"%s\"", check->program->name,
                  check->program->roles[check->role]);
        note_wrong(compiler, check->at, lead.message, owner, add->var, addend);
        return false;
    }
    return true;
}

void add_check_binding(struct compiler *compiler, const struct binding_check *check) {
    const char *entity = check->ref.entity;
    size_t left = MOST_FOLLOWED;
    if (entity || check->kind)
        follow(compiler, check,
               (struct owner){entity ? entity : check->kind->name, entity, check->kind},
               &check->program->uses[check->role], &left);
}

void add_report(struct compiler *compiler) {
    if (compiler->wrong_adds.status)
        pool_fail_with(compiler->in.pool, &compiler->wrong_adds);
}
