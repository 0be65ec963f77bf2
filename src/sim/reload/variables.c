/* Gives entities their newly declared variables, and applies changes of rate, bounds and levels. */
#include "record/value.h"
#include "sim/reload/reload.h"
#include "sim/state/holders.h"
#include "sim/steps/effect.h"

#include <string.h>

static bool maybes_equal(struct maybe_int a, struct maybe_int b) {
    return a.set == b.set && (!a.set || a.value == b.value);
}

static bool levels_equal(struct ints a, struct ints b) {
    return a.count == b.count && (!a.count || !memcmp(a.items, b.items, a.count * sizeof *a.items));
}

static bool trends_equal(const struct trend *a, const struct trend *b) {
    return maybes_equal(a->rate, b->rate) && maybes_equal(a->min, b->min) &&
           maybes_equal(a->max, b->max) && levels_equal(a->levels, b->levels);
}

static struct trend declared_trend(const struct kind *kind, const char *name) {
    const struct var *declared = vars_find(kind->declared, name);
    return declared ? declared->trend : (struct trend){0};
}

/* Takes each new setting, unless that one was changed in play: an interaction that reverses a rate
 * may be waiting for the result. If a new bound passes the other bound, both move. */
static struct var retrended(struct var var, struct trend before, struct trend after) {
    struct trend *trend = &var.trend;
    bool new_min = maybes_equal(trend->min, before.min) && !maybes_equal(before.min, after.min);
    trend->rate = maybes_equal(trend->rate, before.rate) ? after.rate : trend->rate;
    trend->min = new_min ? after.min : trend->min;
    trend->max = maybes_equal(trend->max, before.max) ? after.max : trend->max;
    trend->levels = levels_equal(trend->levels, before.levels) ? after.levels : trend->levels;
    if (trend->min.set && trend->max.set && trend->min.value > trend->max.value)
        trend->min = trend->max = new_min ? trend->min : trend->max;
    int64_t bounded = trend_bound(trend, var.value.number);
    if (bounded != var.value.number || !trend->rate.value)
        trend->carry = 0;
    var.value.number = bounded;
    trend->since_us = 0;
    return var;
}

/* The variables to set on one entity. */
struct variable_changes {
    const struct edit *edit;
    const struct entity *entity;
    const struct kind *former, *kind;
    const struct timer *birth; /* its spawn, if that has yet to happen */
    struct var *items;
    size_t count;
};

static void offer_trend(struct variable_changes *changes, const char *name) {
    struct sim *sim = changes->edit->sim;
    const struct entity *entity = changes->entity;
    struct trend before = declared_trend(changes->former, name);
    struct trend after = declared_trend(changes->kind, name);
    const struct var *at_birth =
        changes->birth ? vars_find(changes->birth->fields->op.vars, name) : NULL;
    struct var var = at_birth ? *at_birth : entity_whole_var(sim, entity, name);
    if (trends_equal(&before, &after) || var.value.kind != VALUE_NUMBER)
        return;
    struct var changed = retrended(var, before, after);
    changed.name = name;
    if (trends_equal(&var.trend, &changed.trend))
        return;
    adjustment_put(sim, "trend", entity->name, 0, "%s.%s has its new rate, bounds and levels",
                   entity->name, name);
    changes->items[changes->count++] = changed;
}

static bool is_new(const struct variable_changes *changes, const char *name) {
    return !vars_find(changes->former->declared, name) &&
           (changes->birth || !variable_find(changes->entity, name));
}

static void offer_default(struct variable_changes *changes, struct var declared) {
    const char *owner = changes->entity->name;
    adjustment_put(changes->edit->sim, "variable", owner, 0, "%s.%s is new, and has its default",
                   owner, declared.name);
    changes->items[changes->count++] = declared;
}

/* A default that holds an entity is left to variables_link, since the entity may be new too. */
static void offer_declared(struct variable_changes *changes, const struct var *declared) {
    if (!is_new(changes, declared->name))
        offer_trend(changes, declared->name);
    else if (declared->value.kind != VALUE_NONE && !value_has_entity(declared->value))
        offer_default(changes, *declared);
}

static const struct timer *birth_of(const struct entity *entity) {
    LIST_EACH (timer, &entity->timers, struct timer, in_entity) {
        if (timer->fields->op.kind == OP_SPAWN)
            return timer;
    }
    return NULL;
}

static struct variable_changes changes_for(const struct edit *edit, const struct entity *entity,
                                           const struct kind *former, const struct kind *kind) {
    struct var *items =
        SCRATCH(edit->sim, struct var, kind->declared.count + former->declared.count);
    return (struct variable_changes){edit, entity, former, kind, birth_of(entity), items, 0};
}

static void make_changes(const struct variable_changes *changes) {
    struct sim *sim = changes->edit->sim;
    struct timer_fields effect = {.op = {.kind = OP_VARS,
                                         .actor = changes->entity->name,
                                         .vars = {changes->items, changes->count}}};
    if (!changes->count)
        return;
    if (changes->birth) {
        timer_follow_with(sim, changes->birth, effect.op);
        return;
    }
    /* The values are whole already, and completing them would bring back a setting that is gone. */
    emit_op(sim, &effect.op);
    effect_apply(sim, &effect);
}

static void refit(const struct edit *edit, const struct entity *entity, const struct kind *former,
                  const struct kind *kind) {
    struct variable_changes changes = changes_for(edit, entity, former, kind);
    for (size_t i = 0; i < kind->declared.count; i++)
        offer_declared(&changes, &kind->declared.items[i]);
    for (size_t i = 0; i < former->declared.count; i++)
        if (!vars_find(kind->declared, former->declared.items[i].name))
            offer_trend(&changes, former->declared.items[i].name);
    make_changes(&changes);
}

void variables_refit(const struct edit *edit, struct entity *entity, const struct kind *kind) {
    refit(edit, entity, entity->kind, kind);
}

void variables_drop_world(const struct edit *edit) {
    struct sim *sim = edit->sim;
    if (!edit->before->world || edit->after->world)
        return;
    struct entity *world = entity_named(sim, WORLD_NAME);
    struct var *gone = SCRATCH(sim, struct var, world->vars.count);
    size_t count = entity_vars_into(sim, world, gone).count;
    for (size_t i = 0; i < count; i++)
        gone[i] = (struct var){.name = gone[i].name};
    adjustment_put(sim, "removed", world->name, 0,
                   "the top-level vars were removed, because they are no longer declared");
    if (count)
        emit_op(sim, &(struct op){.kind = OP_VARS, .actor = world->name, .vars = {gone, count}});
    entity_drop_vars(sim, world);
}

/* A member that has just appeared has all of its kind's defaults, less the entities that came after
 * it. Its `former` is NULL. */
static void link_defaults(const struct edit *edit, const struct entity *entity,
                          const struct kind *former, const struct kind *kind) {
    if (!vars_have_entity(kind->vars))
        return;
    struct variable_changes changes = changes_for(edit, entity, former ? former : kind, kind);
    for (size_t i = 0; i < kind->vars.count; i++) {
        struct vars one = {&kind->vars.items[i], 1};
        one = vars_have_entity(one) ? holders_keep_declared(edit->sim, one) : (struct vars){0};
        if (one.count && former && is_new(&changes, one.items->name))
            offer_default(&changes, *one.items);
        else if (one.count && !former &&
                 !value_equal(one.items->value, entity_var(edit->sim, entity, one.items->name)))
            changes.items[changes.count++] = *one.items;
    }
    make_changes(&changes);
}

void variables_link(const struct edit *edit) {
    static const struct kind none;
    const struct kind *world = edit->after->world;
    struct entities all = reload_entities(edit->sim);
    for (size_t i = 0; i < all.count; i++) {
        const struct entity *entity = all.items[i];
        bool appeared = entity->row->born > edit->rows_before;
        const struct kind *former = cast_former_kind(edit, entity);
        link_defaults(edit, entity, appeared ? NULL : former ? former : &none, entity->kind);
    }
    if (!world)
        return;
    const struct kind *former = edit->before->world ? edit->before->world : &none;
    refit(edit, entity_named(edit->sim, world->name), former, world);
    link_defaults(edit, entity_named(edit->sim, world->name), former, world);
}
