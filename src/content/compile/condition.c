/* Compiling conditions. */
#include "content/compile/members.h"
#include "content/compile/values.h"

const struct keys keys_condition = {
    .owner = "a condition",
    .words = WORDS("var", "above", "below", "is", "not", "any", "all", "has")};

static struct wanted read_wanted(struct scope *scope, const struct node *map, const char *key,
                                 const char *var) {
    struct value_reader reader = {.in = scope->in, .scope = scope};
    struct node *node = node_get(map, key);
    if (!node)
        return (struct wanted){0};
    struct value value = value_compile(&reader, node, var);
    return (struct wanted){true, value, value_reader_finish(&reader, node->at)};
}

static void check_has(struct scope *scope, const struct node *has,
                      const struct condition *condition) {
    if (!has)
        return;
    if (!condition->has.value.kind)
        reader_fail(scope->in, has->at, "no list has null as an item");
    if (!value_possible_types(scope->compiler, has->at, condition->var).list)
        reader_fail(scope->in, has->at, "has tests a list, which %s never is; use \"is\"",
                    condition->var);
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
    struct ref variable = value_read_variable(scope, node_require(in, map, "var", "a condition"));
    struct condition condition = {
        .kind = CONDITION_VAR, .owner = *variable.owner, .var = variable.var};
    if (node_get(map, "any") || node_get(map, "all"))
        reader_fail(in, map->at, "\"any\" and \"all\" stand alone; list the \"var\" under them");
    condition.above = node_maybe_number(in, map, "above", &range_variable);
    condition.below = node_maybe_number(in, map, "below", &range_variable);
    condition.is = read_wanted(scope, map, "is", condition.var);
    condition.is_not = read_wanted(scope, map, "not", condition.var);
    condition.has = read_wanted(scope, map, "has", condition.var);
    check_has(scope, node_get(map, "has"), &condition);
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
