/* Compiling conditions. */
#include "content/compile/members.h"
#include "content/compile/picks.h"
#include "content/compile/values.h"
#include "record/value.h"

const struct keys keys_condition = {.owner = "a condition",
                                    .words =
                                        WORDS("var", "above", "below", "is", "not", "any", "all",
                                              "has", "who", "in", "near", "within", "as")};

enum { FIRST_PLACE_KEY = 8 }; /* the rank of "who" */

static struct wanted read_wanted(struct scope *scope, const struct node *map, const char *key,
                                 const char *var) {
    struct value_reader reader = {.in = scope->in, .scope = scope};
    struct node *node = node_get(map, key);
    if (!node)
        return (struct wanted){0};
    struct value value = value_compile(&reader, node, var);
    return (struct wanted){true, value, value_reader_finish(&reader, node->at)};
}

static struct wanted read_bound(struct scope *scope, const struct node *map, const char *key,
                                const char *var) {
    if (node_get(node_get(map, key), "var"))
        return read_wanted(scope, map, key, var);
    struct maybe_int number = node_maybe_number(scope->in, map, key, &range_variable);
    return (struct wanted){.given = number.set, .value = NUMBER_VALUE(number.value)};
}

static bool is_fixed(const struct wanted *bound) {
    return bound->given && !bound->refs.count;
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

static uint32_t picks_in(struct refs refs) {
    uint32_t picks = 0;
    for (size_t i = 0; i < refs.count; i++)
        picks |= picks_bit(&refs.items[i]);
    return picks;
}

static struct condition read_comparison(struct scope *scope, struct node *map) {
    struct reader *in = scope->in;
    struct ref variable = value_read_variable(scope, node_require(in, map, "var", "a condition"));
    struct condition condition = {
        .kind = CONDITION_VAR, .owner = *variable.owner, .var = variable.var};
    if (node_get(map, "any") || node_get(map, "all"))
        reader_fail(in, map->at, "\"any\" and \"all\" stand alone; list the \"var\" under them");
    condition.above = read_bound(scope, map, "above", condition.var);
    condition.below = read_bound(scope, map, "below", condition.var);
    condition.is = read_wanted(scope, map, "is", condition.var);
    condition.is_not = read_wanted(scope, map, "not", condition.var);
    condition.has = read_wanted(scope, map, "has", condition.var);
    check_has(scope, node_get(map, "has"), &condition);
    check_yes_or_no(scope->compiler, map, &condition);
    if (is_fixed(&condition.above) && is_fixed(&condition.below) &&
        condition.above.value.number >= condition.below.value.number)
        reader_fail(in, map->at,
                    "no number is both above %s and below %s; for either one, use \"any\"",
                    node_get(map, "above")->text, node_get(map, "below")->text);
    const struct wanted *all[] = CONDITION_WANTED(&condition);
    condition.picks = picks_bit(&condition.owner);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        condition.picks |= picks_in(all[i]->refs);
    return condition;
}

static const struct zone *read_zone(struct scope *scope, const struct node *node) {
    const struct zones *zones = &scope->compiler->content->zones;
    struct nearest nearest = {.word = node_name(scope->in, node, "in")};
    const struct zone *zone = map_get_text(&zones->by_name, nearest.word);
    if (zone)
        return zone;
    for (size_t i = 0; i < zones->count; i++)
        nearest_offer(&nearest, zones->items[i].name);
    reader_fail_unknown(scope->in, node, "zone", &nearest);
}

/* Of a list of zones, any will do. */
static struct condition read_presence(struct scope *scope, struct node *node, struct ref who) {
    struct nodes zones = node_one_or_list(node);
    if (!zones.count)
        reader_fail(scope->in, node->at, "in needs a zone");
    struct condition *terms = reader_keep(scope->in, node->at, zones.count, sizeof *terms);
    for (size_t i = 0; i < zones.count; i++)
        terms[i] = (struct condition){.kind = CONDITION_IN,
                                      .owner = who,
                                      .zone = read_zone(scope, &zones.items[i]),
                                      .picks = picks_bit(&who)};
    return picks_make(scope, node->at, scope->picks->count, CONDITION_ANY,
                      (struct terms){terms, zones.count});
}

/* A list of numbers is a point. */
static void refuse_names(struct scope *scope, const struct node *map, const char *key) {
    const struct node *node = node_get(map, key);
    if (node && node->form == NODE_LIST && node->count && !node_is_number(node->items))
        reader_fail(scope->in, node->at,
                    "%s takes one name; for several, give them a tag, or list a condition for "
                    "each under \"any\"",
                    key);
}

static struct condition read_nearness(struct scope *scope, struct node *map, struct ref who) {
    struct reader *in = scope->in;
    struct node *within = node_require(in, map, "within", "a condition with \"near\"");
    struct ref other = picks_read_near(scope, map);
    if (who.kind != REF_VAR && who.kind == other.kind && who.role == other.role &&
        text_equal(who.entity, other.entity) &&
        (!who.part || !other.part || text_equal(who.part, other.part)))
        reader_fail(in, node_get(map, "near")->at, "nothing is near itself; name another entity");
    return (struct condition){.kind = CONDITION_NEAR,
                              .owner = who,
                              .other = other,
                              .within_mm = node_number(in, within, "within", &range_length),
                              .picks = picks_bit(&who) | picks_bit(&other)};
}

/* Returns whether the test is about where someone is, and not about a variable. */
static bool tests_place(struct reader *in, const struct node *map) {
    const struct node *keys[2] = {NULL, NULL};
    for (size_t i = map->count; i--;)
        keys[node_key(map, i)->rank >= FIRST_PLACE_KEY] = node_key(map, i);
    if (keys[0] && keys[1])
        reader_fail(in, keys[1]->at,
                    "\"%s\" and \"%s\" cannot be in one condition; list two conditions under "
                    "\"all\"",
                    keys[1]->text, keys[0]->text);
    return keys[1] != NULL;
}

static struct terms read_place(struct scope *scope, struct node *map) {
    struct reader *in = scope->in;
    struct node *zone = node_get(map, "in");
    bool near = node_get(map, "near");
    node_require(in, map, "who", "a condition about a place");
    if (!near && node_get(map, "within"))
        node_require(in, map, "near", "a condition with \"within\"");
    if (!zone && !near && !node_get(map, "as"))
        reader_fail(in, map->at, "a condition with \"who\" needs \"in\" or \"near\"");
    refuse_names(scope, map, "who");
    refuse_names(scope, map, "near");
    struct ref who = picks_read_who(scope, map);
    struct condition *terms = reader_keep(in, map->at, zone && near ? 2 : 1, sizeof *terms);
    size_t count = 0;
    if (zone)
        terms[count++] = read_presence(scope, zone, who);
    if (near)
        terms[count++] = read_nearness(scope, map, who);
    if (!count) /* it is true of every bearer */
        terms[count++] = (struct condition){.kind = CONDITION_ALL, .picks = picks_bit(&who)};
    return (struct terms){terms, count};
}

static struct condition read_test(struct scope *scope, struct node *map) {
    size_t first = scope->picks->count;
    bool is_place = tests_place(scope->in, map);
    picks_take_own(scope, map);
    if (is_place)
        return picks_make(scope, map->at, first, CONDITION_ALL, read_place(scope, map));
    struct condition comparison = read_comparison(scope, map);
    return picks_make(scope, map->at, first, CONDITION_ALL, (struct terms){&comparison, 1});
}

static struct condition negation_of(struct reader *in, struct position at, struct condition term) {
    return (struct condition){.kind = CONDITION_NONE,
                              .terms = {reader_keep_copy(in, at, &term, 1, sizeof term), 1},
                              .picks = term.picks};
}

static struct condition read_condition(struct scope *scope, struct node *node);

static struct condition read_terms(struct scope *scope, enum condition_kind kind,
                                   struct position at, struct nodes nodes) {
    size_t first = scope->picks->count;
    if (!nodes.count)
        reader_fail(scope->in, at, "this needs a condition, such as {var: ann.mood, above: 3}");
    picks_take_tied(scope, kind, nodes);
    struct condition *terms = reader_keep(scope->in, at, nodes.count, sizeof *terms);
    for (size_t i = 0; i < nodes.count; i++)
        terms[i] = read_condition(scope, &nodes.items[i]);
    return picks_make(scope, at, first, kind, (struct terms){terms, nodes.count});
}

/* Every bearer meets the term if none fails to. The pick must be the last in hand. */
static struct condition read_every(struct scope *scope, struct node *term) {
    struct condition fails = negation_of(scope->in, term->at, read_condition(scope, term));
    return negation_of(scope->in, term->at,
                       picks_make(scope, term->at, scope->picks->count - 1, CONDITION_ALL,
                                  (struct terms){&fails, 1}));
}

/* Reads an `any` or an `all`. One that has a single term ranges over the group that the term names.
 * An `all` of a map also ranges over a tag. */
static struct condition read_range(struct scope *scope, enum condition_kind kind,
                                   struct node *node) {
    struct nodes nodes = node_one_or_list(node);
    if (nodes.count != 1)
        return read_terms(scope, kind, node->at, nodes);
    struct condition *terms = NULL;
    size_t count = 0;
    struct member_loop loop;
    for (members_begin_whole(scope, &loop); members_next(&loop);) {
        bool every =
            kind == CONDITION_ALL && node->form == NODE_MAP && picks_take_every(scope, node);
        struct condition term = (every ? read_every : read_condition)(scope, nodes.items);
        if (!terms)
            terms =
                reader_keep(scope->in, node->at, loop.group ? loop.group->size : 1, sizeof term);
        if (members_exists(&loop))
            terms[count++] = term;
    }
    return picks_make(scope, node->at, scope->picks->count, kind, (struct terms){terms, count});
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
        return negation_of(scope->in, only->at, read_condition(scope, only));
    return read_test(scope, node);
}

const struct condition *condition_compile(struct scope *scope, struct node *node) {
    if (!node)
        return NULL;
    struct condition *condition = reader_keep(scope->in, node->at, 1, sizeof *condition);
    struct picks picks = {0};
    scope->picks = &picks;
    *condition = read_condition(scope, node);
    scope->picks = NULL;
    map_release(scope->in->pool, &picks.spawned);
    return condition;
}

const struct condition *condition_negate(struct reader *in, struct position at,
                                         const struct condition *condition) {
    struct condition *negated = reader_keep(in, at, 1, sizeof *negated);
    *negated = (struct condition){.kind = CONDITION_NONE, .terms = {condition, 1}};
    return negated;
}
