/* Reads and writes variables for a hook. In a draft, the hook reads its own writes. */
#include "content/limits.h"
#include "record/value.h"
#include "sim/hooks/hook_draft.h"
#include "sim/steps/effect.h"

#include <string.h>

/* A part has the variables of its entity. */
static struct entity *owner_named(const struct sim *sim, const char *name) {
    struct entity *owner = variable_owner(sim, name);
    return owner ? owner : hook_role_named(sim, name).entity;
}

/* Returns a variable as the running hook has left it. */
static struct var var_as_seen(const struct sim *sim, const struct entity *entity,
                              const char *name) {
    const struct drafted_entity *drafted = hook_drafted(sim, entity->name);
    const struct var *var = drafted ? map_get_text(&drafted->vars_by_name, name) : NULL;
    return var ? *var : entity_whole_var(sim, entity, name);
}

struct value host_var(const struct sim *sim, const char *entity, const char *name) {
    const struct entity *found = owner_named(sim, entity);
    return found ? var_as_seen(sim, found, name).value : (struct value){0};
}

struct vars host_vars_into(const struct sim *sim, const char *entity, struct var *vars) {
    const struct entity *found = owner_named(sim, entity);
    const struct drafted_entity *drafted = found ? hook_drafted(sim, found->name) : NULL;
    struct vars written = found ? entity_vars_into(sim, found, vars) : (struct vars){0};
    if (!found || !drafted)
        return written;
    size_t count = 0;
    for (size_t i = 0; i < written.count; i++)
        if (!map_get_text(&drafted->vars_by_name, vars[i].name))
            vars[count++] = vars[i];
    for (size_t i = 0; i < drafted->vars.count; i++)
        if (drafted->vars.items[i]->value.kind != VALUE_NONE)
            vars[count++] = *drafted->vars.items[i];
    return (struct vars){vars, count};
}

struct vars_query {
    struct sim *sim;
    const char *entity;
    struct vars *vars;
};

static void list_vars(void *context) {
    struct vars_query *query = context;
    struct var *room = SCRATCH(query->sim, struct var, host_var_count(query->sim, query->entity));
    *query->vars = host_vars_into(query->sim, query->entity, room);
}

enum status host_vars(struct sim *sim, const char *entity, struct vars *vars, struct error *error) {
    return pool_run(&sim->pool, list_vars, &(struct vars_query){sim, entity, vars}, error);
}

size_t host_var_count(const struct sim *sim, const char *entity) {
    const struct entity *found = owner_named(sim, entity);
    const struct drafted_entity *drafted = found ? hook_drafted(sim, found->name) : NULL;
    return (found ? found->vars.count : 0) + (drafted ? drafted->vars.count : 0);
}

static enum status check_item(struct value value, struct error *error) {
    size_t size = value.text ? strlen(value.text) : 0;
    if (size && (size > LIMIT_TEXT_BYTES || text_valid_prefix(value.text, size) != size))
        return error_set(error, STATUS_BAD_INPUT,
                         "a variable's text must be at most %d bytes of UTF-8", LIMIT_TEXT_BYTES);
    if (value.number < -LIMIT_VARIABLE || value.number > LIMIT_VARIABLE)
        return error_set(error, STATUS_BAD_INPUT, "the number is too large for a variable");
    if (value.kind == VALUE_NONE || value.kind == VALUE_LIST)
        return error_set(error, STATUS_BAD_INPUT,
                         "a list holds only numbers, text, booleans and entities");
    return STATUS_OK;
}

static enum status check_value(struct value value, struct error *error) {
    struct values items = value_items(&value);
    if (items.count > VALUE_ITEM_LIMIT)
        return error_set(error, STATUS_BAD_INPUT, "a variable's list holds at most %d items",
                         VALUE_ITEM_LIMIT);
    for (size_t i = 0; i < items.count; i++)
        if (check_item(items.items[i], error))
            return error->status;
    if (value_text_bytes(value) > LIMIT_TEXT_BYTES)
        return error_set(error, STATUS_BAD_INPUT,
                         "a variable's list holds at most %d bytes of text", LIMIT_TEXT_BYTES);
    return STATUS_OK;
}

/* An entity that has been removed is stored as null, and a part as its name. */
static struct value item_to_store(const struct sim *sim, struct value item) {
    if (item.kind != VALUE_ENTITY)
        return item;
    struct resolved_role role = hook_role_named(sim, item.text);
    if (!role.entity)
        return (struct value){0};
    return role.part ? TEXT_VALUE(item.text) : item;
}

struct value hook_value_to_store(struct sim *sim, struct value value) {
    if (value.kind != VALUE_LIST)
        return item_to_store(sim, value);
    struct value *items = SCRATCH(sim, struct value, value.list.count);
    size_t count = 0;
    for (size_t i = 0; i < value.list.count; i++) {
        items[count] = item_to_store(sim, value.list.items[i]);
        count += items[count].kind != VALUE_NONE;
    }
    return LIST_VALUE(items, count);
}

struct assignment {
    struct sim *sim;
    struct entity *entity;
    struct var var;
};

/* The renderer must show the spawn of a new entity first. */
static void emit_assignment(struct sim *sim, const struct entity *entity, const struct var *var) {
    const struct hook_call *call = sim->running_hook;
    struct channel channels[2];
    size_t count = 0;
    if (hook_names_was_taken(sim, entity))
        channels[count++] = (struct channel){.entity = entity->name, .mask = MASK_WHOLE};
    if (call->gate.mask)
        channels[count++] = call->gate;
    struct timer_fields effect = {.op = {.kind = OP_VARS,
                                         .actor = entity->name,
                                         .cause = call->cause,
                                         .line = sim->asker.line,
                                         .channels = {channels, count},
                                         .vars = {var, 1}}};
    size_t raised = sim->raised.count;
    effect_emit(sim, &effect);
    sim->hooks_from_hooks += sim->raised.count - raised;
}

static void assign(void *context) {
    struct assignment *assignment = context;
    struct sim *sim = assignment->sim;
    struct var var = {.name = assignment->var.name, .value = assignment->var.value};
    struct var old = var_as_seen(sim, assignment->entity, var.name);
    if (value_equal(old.value, var.value))
        return;
    var.value = hook_value_to_store(sim, var.value);
    if (value_equal(old.value, var.value))
        return;
    /* A drafted write cannot fail when it is done, so one that might raise a hook is refused here.
     */
    bool is_too_many = old.trend.levels.count && sim->hooks_from_hooks >= HOOK_CHAIN_LIMIT;
    if (!hook_draft_of(sim)) {
        emit_assignment(sim, assignment->entity, &var);
        is_too_many = !sim->content->skips_errors && sim->hooks_from_hooks > HOOK_CHAIN_LIMIT;
    } else if (!is_too_many) {
        hook_draft_set_var(sim, assignment->entity, var);
    }
    if (is_too_many)
        pool_fail(&sim->pool, STATUS_FAILED,
                  "hooks have raised one another %d times at one instant", HOOK_CHAIN_LIMIT);
}

enum status host_set_var(struct sim *sim, const char *entity, struct var var, struct error *error) {
    struct assignment assignment = {sim, owner_named(sim, entity), var};
    if (!assignment.entity && text_equal(entity, WORLD_NAME))
        return error_set(error, STATUS_BAD_INPUT,
                         "the scenario has no top-level \"vars\"; declare \"%.60s\" there",
                         var.name);
    if (!assignment.entity)
        return error_set(error, STATUS_BAD_INPUT, "%s does not exist", entity);
    if (hook_check_name(var.name, "a variable", error) || check_value(var.value, error))
        return error->status;
    return pool_run(&sim->pool, assign, &assignment, error);
}
