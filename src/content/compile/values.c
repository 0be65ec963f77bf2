/* Compiling values, and checking that the variables that they name can exist. */
#include "content/compile/values.h"

#include "content/compile/picks.h"
#include "record/value.h"

#include <string.h>

const struct keys keys_entity_value = {.owner = "an entity value", .words = WORDS("entity")};
const struct keys keys_var_value = {.owner = "a reference to a variable", .words = WORDS("var")};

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

static struct ref read_owner(struct scope *scope, const struct node *node, const char *dot) {
    struct reader *in = scope->in;
    const char *text = node->text;
    if (!dot && *text && scope->compiler->content->world)
        return (struct ref){.kind = REF_ENTITY, .entity = WORLD_NAME};
    if (!dot || dot == text || !dot[1])
        reader_fail(in, node->at, "var must say whose variable it is, such as ann.mood, not \"%s\"",
                    reader_show(in, text));
    struct node owner = node_scalar(in, node->at, text, (size_t)(dot - text), NODE_PLAIN);
    return names_ref(scope, &owner, "var", ALLOW_WORLD);
}

static const struct kind *kind_of(const struct scope *scope, const struct ref *owner) {
    if (owner->kind == REF_PICK)
        return picks_kind(scope, owner);
    return owner->entity ? names_known_kind(scope->compiler, owner->entity) : NULL;
}

struct ref value_read_variable(struct scope *scope, const struct node *text) {
    struct reader *in = scope->in;
    const char *dot = strrchr(node_text(in, text, "var"), '.');
    struct ref *owner = reader_keep(in, text->at, 1, sizeof *owner);
    *owner = read_owner(scope, text, dot);
    const char *name = reader_keep_text(in, text->at, dot ? dot + 1 : text->text);
    check_variable(scope->compiler, text->at,
                   owner->entity ? owner->entity : scope->roles.items[owner->role],
                   kind_of(scope, owner), name);
    return (struct ref){.kind = REF_VAR, .owner = owner, .var = name};
}

struct assigned_types value_possible_types(struct compiler *compiler, struct position at,
                                           const char *name) {
    const struct variable_names *scenario = &compiler->content->names->variables;
    struct assigned_types types = variables_types(&scenario->all, name);
    /* A variable that is declared as null may be meant for a host to set. */
    bool known = compiler->origin == FROM_SCENARIO && !types.unknown && !types.null &&
                 !variables_rules_may_set(&compiler->in, at, scenario, name);
    return known ? types
                 : (struct assigned_types){
                       .number = true, .text = true, .boolean = true, .list = true, .entity = true};
}

struct ref value_read_target(struct scope *scope, struct node *map, const char *what) {
    node_check_keys(scope->in, map, &keys_var_value);
    const struct node *text = node_require(scope->in, map, "var", keys_var_value.owner);
    struct ref ref = value_read_variable(scope, text);
    struct assigned_types types = value_possible_types(scope->compiler, text->at, ref.var);
    if (!types.entity && !types.list && (types.number || types.text || types.boolean))
        reader_fail(scope->in, text->at,
                    "%s needs an entity, but %s never holds one; an entity is written "
                    "{entity: NAME}",
                    what, text->text);
    return ref;
}

bool value_is_reference(const struct node *node) {
    return node_get(node, "entity") || node_get(node, "var");
}

static struct value placeholder(struct value_reader *reader, struct ref ref, bool whole) {
    VEC_PUSH(reader->in->pool, &reader->refs, ref);
    return (struct value){
        .kind = VALUE_ENTITY, .number = (int64_t)reader->refs.count - 1, .text = whole ? NULL : ""};
}

static struct value read_reference(struct value_reader *reader, struct node *map,
                                   const char *name) {
    struct reader *in = reader->in;
    bool copies = node_get(map, "var");
    node_check_keys(in, map, copies ? &keys_var_value : &keys_entity_value);
    if (copies && !reader->scope)
        reader_fail(in, map->at, "%s cannot start as another variable; copy it with a set step",
                    name);
    if (copies)
        return placeholder(reader, value_read_variable(reader->scope, node_get(map, "var")), true);
    struct node *entity = node_require(in, map, "entity", keys_entity_value.owner);
    if (!reader->scope)
        return ENTITY_VALUE(node_keep_name(in, entity, "entity"));
    return placeholder(reader, names_ref(reader->scope, entity, "entity", ALLOW_VAR), false);
}

static struct value read_list(struct value_reader *reader, struct node *list, const char *name) {
    struct reader *in = reader->in;
    if (list->count > VALUE_ITEM_LIMIT)
        reader_fail(in, list->at, "a list has at most %d items", VALUE_ITEM_LIMIT);
    struct value *items = reader_keep(in, list->at, list->count, sizeof *items);
    for (size_t i = 0; i < list->count; i++) {
        struct node *item = &list->items[i];
        if (item->form != NODE_LIST)
            items[i] = value_compile(reader, item, name);
        if (!items[i].kind)
            reader_fail(in, item->at, "an item of the list %s cannot be null or another list",
                        name);
    }
    if (value_text_bytes(LIST_VALUE(items, list->count)) > LIMIT_TEXT_BYTES)
        reader_fail(in, list->at, "a list has at most %d bytes of text", LIMIT_TEXT_BYTES);
    return LIST_VALUE(items, list->count);
}

struct value value_compile(struct value_reader *reader, struct node *node, const char *name) {
    struct reader *in = reader->in;
    if (node_is_number(node))
        return NUMBER_VALUE(node_number(in, node, name, &range_variable));
    if (node_is_boolean(node))
        return BOOL_VALUE(node_boolean(in, node, name));
    if (node_take_null(in, node))
        return (struct value){0};
    if (node->meaning == NODE_NO_COLON)
        reader_fail(in, node->at,
                    "the variable %s has no value. A comma ends the value before it, so write a "
                    "decimal point, or put text in quotes",
                    name);
    if (node->form == NODE_MAP)
        return read_reference(reader, node, name);
    if (node->form == NODE_LIST)
        return read_list(reader, node, name);
    return TEXT_VALUE(reader_keep_text(in, node->at, node_text(in, node, name)));
}

struct refs value_reader_finish(struct value_reader *reader, struct position at) {
    struct refs refs = {NULL, reader->refs.count};
    if (refs.count)
        refs.items =
            reader_keep_copy(reader->in, at, reader->refs.items, refs.count, sizeof *refs.items);
    VEC_RELEASE(reader->in->pool, &reader->refs);
    return refs;
}
