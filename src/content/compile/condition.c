/* Compiling conditions, and checking that the variables that they name can exist. */
#include "content/compile/members.h"

#include <string.h>

const struct keys keys_condition = {
    .owner = "a condition", .words = WORDS("var", "above", "below", "is", "not", "any", "all")};

/* A name counts as a typo for another if it is this close to it, and at least this long. */
enum { TYPO_EDITS = 1, TYPO_LEAST_BYTES = 4 };

/* Fails if the variable cannot exist. A `set` step may give a variable to any entity, so only
 * declarations are specific to a kind. */
static void check_variable(struct compiler *compiler, struct position at, const char *owner,
                           const struct kind *kind, const char *name) {
    const struct variable_names *scenario = &compiler->content->names->variables;
    const struct variables *known[] = {kind ? &scenario->set : &scenario->all,
                                       &compiler->variables.set};
    if (compiler->origin == FROM_RECORDING || map_get_text(&known[0]->map, name) ||
        map_get_text(&known[1]->map, name))
        return;
    reader_spend(&compiler->in, at, kind ? kind->declared.count : 0);
    if (kind && vars_find(kind->declared, name))
        return;
    if (variables_rules_may_set(&compiler->in, at, scenario, name) ||
        (scenario->rules && compiler->origin != FROM_SCENARIO))
        return;
    struct nearest nearest = {.word = name};
    for (size_t i = 0; kind && i < kind->declared.count; i++)
        nearest_offer(&nearest, kind->declared.items[i].name);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        names_offer(&nearest, &known[i]->names);
    struct reader *in = &compiler->in;
    /* A scenario with rules need not declare what its hosts set, so only a near miss is refused. */
    bool typo = nearest.best && nearest.edits <= TYPO_EDITS && strlen(name) >= TYPO_LEAST_BYTES;
    if (scenario->rules && (!typo || reader_ignores_old_mistake(in)))
        return;
    if (!nearest.best)
        reader_fail(in, at, "%s has no variable \"%s\"; declare it under \"vars\"", owner,
                    reader_show(in, name));
    reader_fail(in, at, "%s has no variable \"%s\"; did you mean \"%s\"?", owner,
                reader_show(in, name), nearest.best);
}

static void read_variable(struct scope *scope, const struct node *node,
                          struct condition *condition) {
    struct reader *in = scope->in;
    const char *text = node_text(in, node, "var");
    const char *dot = strrchr(text, '.');
    if (!dot || dot == text || !dot[1])
        reader_fail(in, node->at, "var must say whose variable it is, such as ann.mood, not \"%s\"",
                    reader_show(in, text));
    struct node owner = node_scalar(in, node->at, text, (size_t)(dot - text), NODE_PLAIN);
    condition->owner = names_ref(scope, &owner, "var", 0);
    condition->var = reader_keep_text(in, node->at, dot + 1);
    const char *entity = condition->owner.entity;
    check_variable(scope->compiler, node->at, owner.text,
                   entity ? names_known_kind(scope->compiler, entity) : NULL, condition->var);
}

static struct wanted read_wanted(struct reader *in, const struct node *map, const char *key,
                                 const char *var) {
    struct node *node = node_get(map, key);
    return node ? (struct wanted){.given = true, .value = value_compile(in, node, var, false)}
                : (struct wanted){0};
}

static void refuse_word(struct compiler *compiler, const struct condition *condition,
                        struct position at, struct yes_or_no word) {
    struct reader *in = &compiler->in;
    const char *entity = condition->owner.entity;
    const struct kind *kind = entity ? names_known_kind(compiler, entity) : NULL;
    if (!word.word || (kind && word.entry && !text_equal(kind->name, word.entry)) ||
        reader_ignores_old_mistake(in))
        return;
    struct place given = content_place(compiler->content, word.at);
    reader_fail(in, at,
                "this tests %s as a boolean, but %s:%u gives it %s, which is text; write true or "
                "false there, or \"%s\" in quotes",
                condition->var, given.file, given.line, word.word, word.word);
}

/* Older YAML reads yes, no, on and off as booleans. Here they are text, which is refused only where
 * a condition shows that a boolean was meant. */
static void check_yes_or_no(struct compiler *compiler, const struct node *map,
                            const struct condition *condition) {
    struct reader *in = &compiler->in;
    const struct variable_names *scenario = &compiler->content->names->variables;
    struct assigned_types types = variables_types(&scenario->all, condition->var);
    bool with_boolean =
        condition->is.value.kind == VALUE_BOOL || condition->is_not.value.kind == VALUE_BOOL;
    if (compiler->origin == FROM_RECORDING || compiler->origin == FROM_HOOK)
        return;
    if (with_boolean || map->count == 1)
        refuse_word(compiler, condition, map->at, types.no);
    if (with_boolean)
        refuse_word(compiler, condition, map->at, types.yes);
    for (size_t i = 0; types.boolean && !types.text && i < map->count; i++)
        if (variables_is_yes_or_no(node_value(map, i)) && !reader_ignores_old_mistake(in))
            reader_fail(in, node_value(map, i)->at,
                        "%s is text, but %s is only ever a boolean; write true or false",
                        node_value(map, i)->text, condition->var);
}

static struct condition read_comparison(struct scope *scope, struct node *map) {
    struct reader *in = scope->in;
    struct condition condition = {.kind = CONDITION_VAR};
    read_variable(scope, node_require(in, map, "var", "a condition"), &condition);
    if (node_get(map, "any") || node_get(map, "all"))
        reader_fail(in, map->at, "\"any\" and \"all\" stand alone; list the \"var\" under them");
    condition.above = node_maybe_number(in, map, "above", &range_variable);
    condition.below = node_maybe_number(in, map, "below", &range_variable);
    condition.is = read_wanted(in, map, "is", condition.var);
    condition.is_not = read_wanted(in, map, "not", condition.var);
    check_yes_or_no(scope->compiler, map, &condition);
    if (condition.above.set && condition.below.set &&
        condition.above.value >= condition.below.value)
        reader_fail(in, map->at,
                    "no number is both above %s and below %s; for either one, use \"any\"",
                    node_get(map, "above")->text, node_get(map, "below")->text);
    return condition;
}

static struct condition read_condition(struct scope *scope, struct node *node);

static struct condition read_terms(struct scope *scope, enum condition_kind kind,
                                   struct position at, struct nodes nodes) {
    if (!nodes.count)
        reader_fail(scope->in, at, "this needs a condition, such as {var: ann.mood, above: 3}");
    struct condition *terms = reader_keep(scope->in, at, nodes.count, sizeof *terms);
    for (size_t i = 0; i < nodes.count; i++)
        terms[i] = read_condition(scope, &nodes.items[i]);
    return (struct condition){.kind = kind, .terms = {terms, nodes.count}};
}

/* Reads an `any` or an `all`. One that has a single term ranges over the group that the term names.
 */
static struct condition read_range(struct scope *scope, enum condition_kind kind,
                                   struct node *node) {
    struct nodes nodes = node_one_or_list(node);
    if (nodes.count != 1)
        return read_terms(scope, kind, node->at, nodes);
    struct condition *terms = NULL;
    size_t count = 0;
    struct member_loop loop;
    for (members_begin_whole(scope, &loop); members_next(&loop);) {
        struct condition term = read_condition(scope, nodes.items);
        if (!terms)
            terms =
                reader_keep(scope->in, node->at, loop.group ? loop.group->size : 1, sizeof term);
        if (members_exists(&loop))
            terms[count++] = term;
    }
    return (struct condition){.kind = kind, .terms = {terms, count}};
}

static struct condition read_condition(struct scope *scope, struct node *node) {
    if (node->form == NODE_LIST)
        return read_terms(scope, CONDITION_ALL, node->at, node_one_or_list(node));
    if (node->form != NODE_MAP)
        reader_fail(scope->in, node->at,
                    "a condition must be a map, such as {var: ann.mood, above: 3}, or a list");
    node_check_keys(scope->in, node, &keys_condition);
    struct node *only = node->count == 1 ? node_value(node, 0) : NULL;
    if (only && node_get(node, "any"))
        return read_range(scope, CONDITION_ANY, only);
    if (only && node_get(node, "all"))
        return read_range(scope, CONDITION_ALL, only);
    if (only && node_get(node, "not"))
        return read_terms(scope, CONDITION_NONE, only->at, (struct nodes){only, 1});
    return read_comparison(scope, node);
}

const struct condition *condition_compile(struct scope *scope, struct node *node) {
    if (!node)
        return NULL;
    struct condition *condition = reader_keep(scope->in, node->at, 1, sizeof *condition);
    *condition = read_condition(scope, node);
    return condition;
}

const struct condition *condition_negate(struct reader *in, struct position at,
                                         const struct condition *condition) {
    struct condition *negated = reader_keep(in, at, 1, sizeof *negated);
    *negated = (struct condition){.kind = CONDITION_NONE, .terms = {condition, 1}};
    return negated;
}
