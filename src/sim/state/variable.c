/* Variables and their trends. A row is written when the variable is set and when it reaches a
 * level, so the time of its next level follows from the row alone. */
#include "sim/state/entity.h"

#include <string.h>

enum { PLACE_BITS = 24 };

struct variable {
    struct row *row;
    struct entity *entity;
    int64_t place; /* its index among its entity's variables, oldest first */
    struct alarm level;
};

static struct var as_written(const struct variable *variable) {
    const struct var_fields *fields = variable->row->fields;
    return (struct var){variable->row->key.name, fields->value, fields->trend};
}

static struct variable *find(const struct entity *entity, const char *name) {
    for (size_t i = 0; i < entity->vars.count; i++)
        if (strcmp(entity->vars.items[i]->row->key.name, name) == 0)
            return entity->vars.items[i];
    return NULL;
}

struct var entity_whole_var(const struct sim *sim, const struct entity *entity, const char *name) {
    const struct variable *variable = find(entity, name);
    return variable ? trend_advance(as_written(variable), sim->now_us) : (struct var){.name = name};
}

struct value entity_var(const struct sim *sim, const struct entity *entity, const char *name) {
    return entity_whole_var(sim, entity, name).value;
}

enum addend variable_addend(const struct sim *sim, const char *entity, const char *name) {
    const struct entity *owner = entity ? map_get_text(&sim->entities, entity) : NULL;
    if (!entity_is_alive(owner))
        return ADDEND_UNKNOWN;
    const struct variable *variable = find(owner, name);
    if (!variable)
        return vars_find(owner->kind->declared, name) ? ADDEND_NUMBER : ADDEND_MISSING;
    struct value value = as_written(variable).value;
    return value.kind == VALUE_NUMBER || !value.kind ? ADDEND_NUMBER : ADDEND_NOT_NUMBER;
}

struct vars entity_vars(struct sim *sim, const struct entity *entity) {
    return entity_vars_into(sim, entity, SCRATCH(sim, struct var, entity->vars.count));
}

struct vars entity_vars_into(const struct sim *sim, const struct entity *entity, struct var *vars) {
    size_t count = 0;
    for (size_t i = 0; i < entity->vars.count; i++) {
        vars[count] = trend_advance(as_written(entity->vars.items[i]), sim->now_us);
        count += vars[count].value.kind != VALUE_NONE; /* skip a cleared variable */
    }
    return (struct vars){vars, count};
}

static void watch(struct sim *sim, struct variable *variable) {
    struct var var = as_written(variable);
    int64_t due_us = trend_next_level_us(&var);
    if (due_us == NEVER_US)
        heap_remove(&sim->watches, &variable->level.node);
    else
        watch_set(sim, &variable->level, due_us, WATCH_LEVEL,
                  variable->entity->order << PLACE_BITS | variable->place);
}

/* Raises on_cross for each level, in the order passed. Reaching a level counts as crossing it;
 * leaving it does not. */
static void raise_crossings(struct sim *sim, const struct entity *entity, struct value from,
                            const struct var *to) {
    const struct ints levels = to->trend.levels;
    bool rising = to->value.number > from.number;
    for (size_t i = 0; from.kind == VALUE_NUMBER && i < levels.count; i++) {
        int64_t level = levels.items[rising ? i : levels.count - 1 - i];
        if (rising ? from.number < level && level <= to->value.number
                   : from.number > level && level >= to->value.number)
            hook_raise(sim, &(struct hook_call){.kind = HOOK_CROSS,
                                                .actor = entity->name,
                                                .name = to->name,
                                                .level = level,
                                                .rising = rising});
    }
}

static void write_var(struct sim *sim, struct variable *variable, struct var var) {
    struct var old = as_written(variable);
    struct var present = trend_advance(old, sim->now_us);
    raise_crossings(sim, variable->entity, old.value, &present);
    raise_crossings(sim, variable->entity, present.value, &var);
    var.trend.since_us = var.trend.rate.value ? sim->now_us : 0;
    journal_set(&sim->journal, variable->row, FIELD_VAR_VALUE, &var.value);
    journal_set(&sim->journal, variable->row, FIELD_VAR_TREND, &var.trend);
    watch(sim, variable);
}

static void reach_level(struct sim *sim, struct alarm *alarm) {
    struct variable *variable = OWNER_OF(alarm, struct variable, level);
    write_var(sim, variable, trend_advance(as_written(variable), sim->now_us));
}

static struct variable *index_row(struct sim *sim, struct entity *entity, struct row *row) {
    struct variable *variable = POOL_NEW(&sim->pool, struct variable);
    *variable = (struct variable){row, entity, (int64_t)entity->vars.count, {.fire = reach_level}};
    VEC_PUSH(&sim->pool, &entity->vars, variable);
    return variable;
}

void entity_adopt_var(struct sim *sim, struct row *row) {
    watch(sim, index_row(sim, entity_named(sim, row->key.entity), row));
}

void entity_set_vars(struct sim *sim, struct entity *entity, struct vars vars) {
    for (const struct var *var = vars.items; vars.count--; var++) {
        struct variable *variable = find(entity, var->name);
        struct row_key key = {TABLE_VARS, entity->name, var->name, 0, 0};
        write_var(sim,
                  variable ? variable : index_row(sim, entity, journal_add(&sim->journal, key)),
                  *var);
    }
}

void entity_drop_vars(struct sim *sim, struct entity *entity) {
    while (entity->vars.count) {
        struct variable *variable = entity->vars.items[--entity->vars.count];
        heap_remove(&sim->watches, &variable->level.node);
        journal_remove(&sim->journal, variable->row);
        pool_free(&sim->pool, variable);
    }
}
