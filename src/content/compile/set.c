/* Compiling the `set` step. sim/steps/set.c runs it. */
#include "content/compile/values.h"
#include "record/value.h"

#include <string.h>

/* Top-level variables are no role, so a step that sets them takes no lane. */
static bool read_subject(struct scope *scope, struct node *map, struct step *step) {
    step->subject = names_ref(scope, step_value(scope, map, step), "set", ALLOW_WORLD);
    bool on_world = scope->compiler->content->world && text_equal(step->subject.entity, WORLD_NAME);
    if (!on_world)
        lanes_take(scope, step->subject);
    else if (node_get(map, "does"))
        reader_fail(scope->in, node_get(map, "does")->at,
                    "world only has variables, so it cannot have \"does\"");
    return on_world;
}

static void check_lists(struct scope *scope, const struct node *map, const char *key,
                        const char *verb) {
    const struct node *lists = node_get(map, key);
    for (size_t i = 0; lists && lists->form == NODE_MAP && i < lists->count; i++) {
        const struct node *name = node_key(lists, i);
        struct assigned_types types = value_possible_types(scope->compiler, name->at, name->text);
        if (types.list)
            continue;
        if (types.number || types.text || types.boolean || types.entity)
            reader_fail(scope->in, name->at, "cannot %s %s, which is never a list", verb,
                        name->text);
        const struct variables *all = &scope->compiler->content->names->variables.all;
        struct nearest nearest = {.word = name->text};
        for (size_t k = 0; k < all->names.count; k++)
            if (variables_types(all, all->names.items[k]).list)
                nearest_offer(&nearest, all->names.items[k]);
        if (!nearest.best)
            reader_fail(scope->in, name->at, "cannot %s %s; declare it under \"vars\", as []", verb,
                        name->text);
        reader_fail_unknown(scope->in, name, "list", &nearest);
    }
}

static void check_amounts(struct scope *scope, const struct node *add) {
    for (size_t i = 0; add && add->form == NODE_MAP && i < add->count; i++) {
        const struct node *copied = node_get(node_value(add, i), "var");
        if (!copied)
            continue;
        const char *dot = strrchr(copied->text, '.');
        struct assigned_types types =
            value_possible_types(scope->compiler, copied->at, dot ? dot + 1 : copied->text);
        if (!types.number && (types.text || types.boolean || types.list || types.entity))
            reader_fail(scope->in, copied->at, "cannot add %s, which is never a number",
                        copied->text);
    }
}

/* Adds to the program's `held`, whose room is the next power of two. */
static void note_held(struct scope *scope, struct position at, struct ref ref) {
    struct refs *held = &scope->program->held;
    for (size_t i = 0; ref.kind == REF_ROLE && i < held->count; i++)
        if (held->items[i].role == ref.role)
            return;
    if (!(held->count & (held->count - 1))) {
        struct ref *larger =
            reader_keep(scope->in, at, held->count ? 2 * held->count : 1, sizeof ref);
        for (size_t i = 0; i < held->count; i++)
            larger[i] = held->items[i];
        held->items = larger;
    }
    ((struct ref *)held->items)[held->count++] = ref;
}

/* A name in an interaction means whoever has it when the step runs. But a role, or a name in a
 * command, means whoever had it when that was given. */
static void note_all_held(struct scope *scope, const struct step *step, struct refs refs) {
    bool is_command = !scope->program->uses && step->number == 1;
    for (const struct ref *ref = refs.items; refs.count--; ref++)
        if (ref->kind == REF_ROLE ? ref->role < scope->program->declared_roles
                                  : ref->kind == REF_ENTITY && is_command)
            note_held(scope, step->written, *ref);
}

void set_compile(struct scope *scope, struct node *map, struct step *step) {
    struct set_operands *own = reader_keep(scope->in, map->at, 1, sizeof *own);
    struct value_reader reader = {.in = scope->in, .scope = scope};
    struct node *does = node_get(map, "does");
    own->on_world = read_subject(scope, map, step);
    if (!does && !node_get(map, "vars") && !node_get(map, "add") && !node_get(map, "append") &&
        !node_get(map, "take"))
        reader_fail(scope->in, map->at,
                    "a set step needs \"vars\", \"add\", \"append\", \"take\" or \"does\"");
    step->own = own;
    step->vars = vars_compile(&reader, node_get(map, "vars"), VARS_SET);
    step->add = vars_compile(&reader, node_get(map, "add"), VARS_ADD);
    own->append = vars_compile(&reader, node_get(map, "append"), VARS_APPEND);
    own->take = vars_compile(&reader, node_get(map, "take"), VARS_TAKE);
    own->refs = value_reader_finish(&reader, map->at);
    note_all_held(scope, step, own->refs);
    add_check_step(scope, map, step);
    check_amounts(scope, node_get(map, "add"));
    check_lists(scope, map, "append", "append to");
    check_lists(scope, map, "take", "take from");
    step->sets_does = does;
    const char *entity = step->subject.entity;
    if (does)
        step->call = call_compile_does(scope, does,
                                       entity ? names_known_kind(scope->compiler, entity) : NULL);
    if (own->on_world)
        step->subject = (struct ref){.kind = REF_NONE};
}
