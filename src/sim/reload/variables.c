/* Gives entities their newly declared variables, and applies changes of rate, bounds and levels. */
#include "sim/reload/reload.h"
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
    const struct kind *kind;
    const struct timer *birth; /* its spawn, if that has yet to happen */
    struct var *items;
    size_t count;
};

static void offer_trend(struct variable_changes *changes, const char *name) {
    struct sim *sim = changes->edit->sim;
    const struct entity *entity = changes->entity;
    struct trend before = declared_trend(entity->kind, name);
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

static void offer_declared(struct variable_changes *changes, const struct var *declared) {
    struct sim *sim = changes->edit->sim;
    const struct entity *entity = changes->entity;
    bool is_new = changes->birth
                      ? !vars_find(entity->kind->declared, declared->name)
                      : variable_addend(sim, entity->name, declared->name) == ADDEND_MISSING;
    if (!is_new) {
        offer_trend(changes, declared->name);
    } else if (declared->value.kind != VALUE_NONE) {
        adjustment_put(sim, "variable", entity->name, 0, "%s.%s is new, and has its default",
                       entity->name, declared->name);
        changes->items[changes->count++] = *declared;
    }
}

static const struct timer *birth_of(const struct entity *entity) {
    LIST_EACH (timer, &entity->timers, struct timer, in_entity) {
        if (timer->fields->op.kind == OP_SPAWN)
            return timer;
    }
    return NULL;
}

void variables_refit(const struct edit *edit, struct entity *entity, const struct kind *kind) {
    struct sim *sim = edit->sim;
    const struct vars former = entity->kind->declared;
    struct variable_changes changes = {
        edit, entity, kind, birth_of(entity),
        .items = SCRATCH(sim, struct var, kind->declared.count + former.count)};
    for (size_t i = 0; i < kind->declared.count; i++)
        offer_declared(&changes, &kind->declared.items[i]);
    for (size_t i = 0; i < former.count; i++)
        if (!vars_find(kind->declared, former.items[i].name))
            offer_trend(&changes, former.items[i].name);
    if (!changes.count)
        return;
    struct timer_fields effect = {
        .op = {.kind = OP_VARS, .actor = entity->name, .vars = {changes.items, changes.count}}};
    if (changes.birth) {
        timer_follow_with(sim, changes.birth, effect.op);
        return;
    }
    /* The values are whole already, and completing them would bring back a setting that is gone. */
    emit_op(sim, &effect.op);
    effect_apply(sim, &effect);
}
