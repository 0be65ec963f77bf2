/* Variables and their trends. A row is written when the variable is set and when it reaches a
 * level, so the time of its next level follows from the row alone. */
#include "sim/state/variable.h"

#include "content/names.h"
#include "sim/state/holders.h"

#include <string.h>

enum {
    PLACE_BITS = 24,
    MOST_UNINDEXED = 8, /* an entity with more variables has a map of them */
    LEAST_TO_FORGET = 64,
};

struct var variable_as_written(const struct variable *variable) {
    const struct var_fields *fields = variable->row->fields;
    return (struct var){variable->row->key.name, fields->value, fields->trend};
}

struct variable *variable_find(const struct entity *entity, const char *name) {
    if (entity->vars.by_name.count)
        return map_get_text(&entity->vars.by_name, name);
    LIST_EACH (variable, &entity->vars.all, struct variable, in_entity) {
        if (strcmp(variable->row->key.name, name) == 0)
            return variable;
    }
    return NULL;
}

struct entity *variable_owner(const struct sim *sim, const char *name) {
    struct entity *entity = name ? map_get_text(&sim->entities, name) : NULL;
    return entity_has_vars(entity) ? entity : NULL;
}

struct var entity_whole_var(const struct sim *sim, const struct entity *entity, const char *name) {
    const struct variable *variable = variable_find(entity, name);
    return variable ? trend_advance(variable_as_written(variable), sim->now_us)
                    : (struct var){.name = name};
}

struct value entity_var(const struct sim *sim, const struct entity *entity, const char *name) {
    return entity_whole_var(sim, entity, name).value;
}

enum addend variable_addend(const struct sim *sim, const char *entity, const char *name) {
    const struct entity *owner = variable_owner(sim, entity);
    if (!owner)
        return ADDEND_UNKNOWN;
    const struct variable *variable = variable_find(owner, name);
    const struct kind *kind = owner->is_world ? sim->content->world : owner->kind;
    if (!variable)
        return vars_find(kind->declared, name) ? ADDEND_NUMBER : ADDEND_MISSING;
    struct value value = variable_as_written(variable).value;
    return value.kind == VALUE_NUMBER || !value.kind ? ADDEND_NUMBER : ADDEND_NOT_NUMBER;
}

struct vars entity_vars(struct sim *sim, const struct entity *entity) {
    return entity_vars_into(sim, entity, SCRATCH(sim, struct var, entity->vars.count));
}

struct vars entity_vars_into(const struct sim *sim, const struct entity *entity, struct var *vars) {
    size_t count = 0;
    LIST_EACH (variable, &entity->vars.all, struct variable, in_entity) {
        vars[count] = trend_advance(variable_as_written(variable), sim->now_us);
        count += vars[count].value.kind != VALUE_NONE; /* skip a cleared variable */
    }
    return (struct vars){vars, count};
}

static void watch(struct sim *sim, struct variable *variable) {
    struct var var = variable_as_written(variable);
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
    struct var old = variable_as_written(variable);
    struct var present = trend_advance(old, sim->now_us);
    raise_crossings(sim, variable->entity, old.value, &present);
    raise_crossings(sim, variable->entity, present.value, &var);
    var.trend.since_us = var.trend.rate.value ? sim->now_us : 0;
    journal_set(&sim->journal, variable->row, FIELD_VAR_VALUE, &var.value);
    journal_set(&sim->journal, variable->row, FIELD_VAR_TREND, &var.trend);
    holders_index(sim, variable, false);
    watch(sim, variable);
}

static void reach_level(struct sim *sim, struct alarm *alarm) {
    struct variable *variable = OWNER_OF(alarm, struct variable, level);
    write_var(sim, variable, trend_advance(variable_as_written(variable), sim->now_us));
}

/* Closes the gaps that cleared variables have left among the places. */
static void renumber(struct sim *sim, struct entity *entity) {
    int64_t place = 0;
    LIST_EACH (variable, &entity->vars.all, struct variable, in_entity) {
        variable->place = place++;
        watch(sim, variable);
    }
}

static struct variable *index_row(struct sim *sim, struct entity *entity, struct row *row) {
    struct variable_set *vars = &entity->vars;
    const struct variable *last = OWNER_OF(vars->all.last, struct variable, in_entity);
    if (last && last->place > 2 * (int64_t)vars->count + MOST_UNINDEXED)
        renumber(sim, entity);
    struct variable *variable = POOL_NEW(&sim->pool, struct variable);
    *variable = (struct variable){.row = row,
                                  .entity = entity,
                                  .place = last ? last->place + 1 : 0,
                                  .level.fire = reach_level};
    list_append(&vars->all, &variable->in_entity);
    vars->count++;
    if (vars->by_name.count) {
        map_put_text(&sim->pool, &vars->by_name, row->key.name, variable);
    } else if (vars->count > MOST_UNINDEXED) {
        LIST_EACH (each, &vars->all, struct variable, in_entity) {
            map_put_text(&sim->pool, &vars->by_name, each->row->key.name, each);
        }
    }
    return variable;
}

static void drop(struct sim *sim, struct variable *variable) {
    struct variable_set *vars = &variable->entity->vars;
    heap_remove(&sim->watches, &variable->level.node);
    holders_index(sim, variable, true);
    list_remove(&vars->all, &variable->in_entity);
    if (--vars->count)
        map_put_text(&sim->pool, &vars->by_name, variable->row->key.name, NULL);
    else
        map_release(&sim->pool, &vars->by_name);
    journal_remove(&sim->journal, variable->row);
    pool_free(&sim->pool, variable);
}

/* A name that the scenario has keeps its row, so that `add` finds null there. */
static bool can_forget(const struct sim *sim, const struct variable *variable) {
    if (!type_is_default(tables[TABLE_VARS].fields, variable->row->fields))
        return false;
    const struct assigned_types *types =
        map_get_text(&sim->content->names->variables.all.map, variable->row->key.name);
    return !types || types->only_in_player;
}

/* Drops the rows of cleared variables, if they are at least half of all. Looking only when the
 * count reaches a power of two costs a constant for each variable, and needs no state besides the
 * rows. */
static void forget_cleared(struct sim *sim, struct entity *entity, size_t before) {
    size_t count = entity->vars.count;
    size_t cleared = 0;
    if (count < LEAST_TO_FORGET || (count ^ before) <= before)
        return;
    LIST_EACH (variable, &entity->vars.all, struct variable, in_entity) {
        cleared += can_forget(sim, variable);
    }
    for (struct link *link = cleared < count / 2 ? NULL : entity->vars.all.first; link;) {
        struct variable *variable = OWNER_OF(link, struct variable, in_entity);
        link = link->next;
        if (can_forget(sim, variable))
            drop(sim, variable);
    }
}

void entity_adopt_var(struct sim *sim, struct row *row) {
    struct variable *variable = index_row(sim, entity_named(sim, row->key.entity), row);
    holders_index(sim, variable, false);
    watch(sim, variable);
}

void entity_set_vars(struct sim *sim, struct entity *entity, struct vars vars) {
    size_t before = entity->vars.count;
    for (const struct var *var = vars.items; vars.count--; var++) {
        struct variable *variable = variable_find(entity, var->name);
        struct row_key key = {TABLE_VARS, entity->name, var->name, 0, 0};
        write_var(sim,
                  variable ? variable : index_row(sim, entity, journal_add(&sim->journal, key)),
                  *var);
    }
    forget_cleared(sim, entity, before);
}

void entity_drop_vars(struct sim *sim, struct entity *entity) {
    while (entity->vars.count)
        drop(sim, OWNER_OF(entity->vars.all.last, struct variable, in_entity));
}
