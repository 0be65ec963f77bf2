/* The `set` step: changes an entity's variables, and its default interaction (`does`). */
#include "base/decimal.h"
#include "content/limits.h"
#include "record/value.h"
#include "sim/schedule/lane.h"
#include "sim/state/holders.h"
#include "sim/steps/effect.h"
#include "sim/steps/operand.h"
#include "sim/steps/set_list.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* An effect with a request of this name clears `does`. An effect with no request leaves it alone.
 */
static const char stop_doing[] = "none";

/* Returns whether the variable can be added to. The step's own `vars` are set before its `add`. */
static enum addend addend_of(const struct sim *sim, const struct op *op, const char *name) {
    const struct var *given = vars_find(op->vars, name);
    if (!given)
        return variable_addend(sim, op->actor, name);
    return given->value.kind > VALUE_NUMBER ? ADDEND_NOT_NUMBER : ADDEND_NUMBER;
}

/* Keeps the session's first content mistake, with its line. A live client's step has no line. */
static void note_mistake(const struct attempt *attempt, int64_t line) {
    struct sim *sim = attempt->sim;
    struct source_line at =
        attempt->interaction ? attempt->interaction->given : (struct source_line){0};
    char time[DECIMAL_TEXT_SIZE];
    if (sim->mistake.status)
        return;
    if (line) {
        struct place place = content_place(sim->content, (struct position){(uint32_t)line, 1});
        at = (struct source_line){.file = place.file, .line = place.line};
    }
    error_set(&sim->mistake, STATUS_FAILED, "at %s s: %s",
              decimal_format(sim->now_us / FIXED_ONE, 3, time), attempt->reason);
    if (at.file)
        error_set(&sim->mistake, STATUS_FAILED, "%s:%" PRId64 ": %s", at.file, at.line,
                  sim->mistake.message);
    const char *cause = strstr(sim->mistake.message, " s: cannot ");
    cause = cause ? cause + strlen(" s: ") : NULL;
    sim->mistake_site =
        (struct failure_site){.file = at.file,
                              .line = at.file ? at.line : 0,
                              .cause_at = cause ? (size_t)(cause - sim->mistake.message) : 0};
}

/* Fails the attempt with "VERB ENTITY.NAME, which WHY", as a mistake in the content. */
static bool refuse(struct attempt *attempt, const struct timer_fields *effect, const char *verb,
                   const char *name, const char *why) {
    char rest[2 * LIMIT_NAME_BYTES + 96];
    (void)snprintf(rest, sizeof rest, "%s.%s, which %s", effect->op.actor, name, why);
    attempt_fail(attempt, OUTCOME_CANCELLED, verb, rest);
    note_mistake(attempt, attempt->step ? attempt->step->line : effect->op.line);
    return false;
}

static bool check_adds(struct attempt *attempt, const struct timer_fields *effect) {
    for (size_t i = 0; i < effect->add.count; i++) {
        const struct var *add = &effect->add.items[i];
        enum addend addend = addend_of(attempt->sim, &effect->op, add->name);
        if (addend != ADDEND_NUMBER)
            return refuse(attempt, effect, SET_CANNOT_ADD, add->name,
                          addend == ADDEND_MISSING ? "was never declared or set"
                                                   : "is not a number");
        if (add->value.kind > VALUE_NUMBER)
            return refuse(attempt, effect, SET_CANNOT_ADD, add->name,
                          "is given an amount that is not a number");
    }
    return true;
}

/* Returns the variable's value once the effect's own `vars` are set. */
static struct value value_before_lists(struct sim *sim, const struct timer_fields *effect,
                                       const char *name) {
    const struct var *given = vars_find(effect->op.vars, name);
    if (vars_find(effect->add, name) || (given && trend_is_set(&given->trend)))
        return NUMBER_VALUE(0);
    return given ? given->value : entity_var(sim, entity_named(sim, effect->op.actor), name);
}

static bool check_lists(struct attempt *attempt, const struct timer_fields *effect,
                        struct vars changes, const char *verb) {
    for (size_t i = 0; i < changes.count; i++) {
        struct value list = value_before_lists(attempt->sim, effect, changes.items[i].name);
        if (list.kind && list.kind != VALUE_LIST)
            return refuse(attempt, effect, verb, changes.items[i].name, "is not a list");
    }
    return true;
}

static bool is_too_long(struct value list, struct value more) {
    return (list.kind == VALUE_LIST || more.kind) &&
           (list.list.count + value_items(&more).count > VALUE_ITEM_LIMIT ||
            value_text_bytes(list) + value_text_bytes(more) > LIMIT_TEXT_BYTES);
}

static bool check_lengths(struct attempt *attempt, const struct timer_fields *effect) {
    static const char too_long[] = "would be longer than a list can be";
    for (size_t i = 0; i < effect->op.vars.count; i++)
        if (is_too_long(effect->op.vars.items[i].value, (struct value){0}))
            return refuse(attempt, effect, "cannot set", effect->op.vars.items[i].name, too_long);
    for (size_t i = 0; i < effect->append.count; i++) {
        const struct var *append = &effect->append.items[i];
        const struct var *take = vars_find(effect->take, append->name);
        struct value list = value_before_lists(attempt->sim, effect, append->name);
        if (take)
            list = set_list_take(attempt->sim, list,
                                 holders_keep_living(attempt->sim, take->value, effect->pins));
        if (is_too_long(list, append->value))
            return refuse(attempt, effect, "cannot append to", append->name, too_long);
    }
    return true;
}

bool set_check(struct attempt *attempt, const struct timer_fields *effect) {
    return check_adds(attempt, effect) &&
           check_lists(attempt, effect, effect->take, "cannot take from") &&
           check_lists(attempt, effect, effect->append, "cannot append to") &&
           check_lengths(attempt, effect);
}

/* The effect's operands being filled in. */
struct filling {
    struct sim *sim;
    struct operand_source source;
    struct pins pins;
};

/* The pins apply to the entities that a step names, and not to those that it copies. */
static struct value without_stale(const struct filling *filling, struct value operand) {
    struct values all = value_items(&operand);
    struct value *kept = SCRATCH(filling->sim, struct value, all.count);
    size_t count = 0;
    for (const struct value *item = all.items; all.count--; item++) {
        bool named =
            item->kind == VALUE_ENTITY && filling->source.refs.items[item->number].kind != REF_VAR;
        struct value entity = named ? operand_value(filling->sim, *item, &filling->source) : *item;
        if (!named || (entity.kind && holders_may_hold(filling->sim, entity.text, filling->pins)))
            kept[count++] = *item;
    }
    if (operand.kind == VALUE_LIST)
        return LIST_VALUE(kept, count);
    return count ? operand : (struct value){0};
}

static struct vars fill(const struct filling *filling, struct vars operands) {
    struct var *vars = SCRATCH(filling->sim, struct var, operands.count);
    for (size_t i = 0; i < operands.count; i++) {
        vars[i] = operands.items[i];
        vars[i].value =
            operand_value(filling->sim, without_stale(filling, vars[i].value), &filling->source);
    }
    return (struct vars){vars, operands.count};
}

/* A handler decides now what it will store later, so it pins every entity in its values. */
static struct pins pin_values(struct sim *sim, const struct timer_fields *effect) {
    const struct vars all[] = {effect->op.vars, effect->append, effect->take};
    VEC(struct ref) refs = {0};
    for (const struct vars *vars = all; vars < all + COUNT_OF(all); vars++) {
        for (size_t i = 0; i < vars->count; i++) {
            struct values items = value_items(&vars->items[i].value);
            for (size_t k = 0; k < items.count; k++)
                if (items.items[k].kind == VALUE_ENTITY)
                    VEC_PUSH(&sim->pool, &refs,
                             (struct ref){.kind = REF_ENTITY, .entity = items.items[k].text});
        }
    }
    struct pins pins =
        operand_pins(sim, (struct refs){refs.items, refs.count}, (struct bindings){0});
    pool_free(&sim->pool, refs.items);
    return pins;
}

static void fill_effect(const struct attempt *attempt, struct timer_fields *effect) {
    const struct set_operands *own = attempt->step->own;
    struct filling filling = {attempt->sim,
                              {own->refs, role_bindings(attempt->sim, attempt->interaction)},
                              attempt->interaction->fields->pins};
    effect->op.vars = fill(&filling, effect->op.vars);
    effect->add = fill(&filling, effect->add);
    effect->append = fill(&filling, effect->append);
    effect->take = fill(&filling, effect->take);
    if (attempt->in_handler)
        effect->pins = pin_values(attempt->sim, effect);
}

bool set_prepare(struct attempt *attempt, struct timer_fields *effect) {
    const struct step *step = attempt->step;
    const struct set_operands *own = step->own;
    struct resolved_role role = {0};
    if (own->on_world)
        role.entity = entity_named(attempt->sim, WORLD_NAME);
    else if (!attempt_subject(attempt, &step->subject, &role))
        return false;
    effect->op = (struct op){.kind = OP_VARS, .actor = role.entity->name, .vars = step->vars};
    effect->add = step->add;
    effect->append = own->append;
    effect->take = own->take;
    if (own->refs.count)
        fill_effect(attempt, effect);
    if (step->sets_does)
        effect->request = step->call.program ? role_request(attempt->sim, attempt->interaction,
                                                            &step->call, role.entity->name)
                                             : (struct request){.name = stop_doing};
    return attempt->in_handler ? check_lengths(attempt, &(struct timer_fields){.op = effect->op})
                               : set_check(attempt, effect);
}

/* A sum, a trend or a changed list starts from the value that the variable has at the time. An
 * entity may have gone by then. */
bool set_must_wait(struct sim *sim, const struct timer_fields *effect) {
    const struct op *op = &effect->op;
    for (size_t i = 0; i < op->vars.count; i++) {
        const struct var *given = &op->vars.items[i];
        struct var present = entity_whole_var(sim, entity_named(sim, op->actor), given->name);
        if (trend_is_set(&given->trend) || trend_is_set(&present.trend))
            return true;
    }
    return effect->add.count || effect->append.count || effect->take.count ||
           vars_have_entity(op->vars);
}

/* Null counts as 0, and so does text that is given a rate or a bound. */
static void add_to(struct var *var, int64_t amount) {
    int64_t sum = amount + (var->value.kind == VALUE_NUMBER ? var->value.number : 0);
    var->value = (struct value){.kind = VALUE_NUMBER, .number = trend_bound(&var->trend, sum)};
    if (var->value.number != sum)
        var->trend.carry = 0;
}

/* Any value but a number ends its trend. If a new bound passes the other bound, both move. */
struct var set_amended(struct var var, const struct var *given) {
    struct trend *trend = &var.trend;
    const struct trend *change = &given->trend;
    bool clears = given->value.kind == VALUE_NONE && !change->rate.set && !change->min.set &&
                  !change->max.set && !change->levels.count && !change->drops_levels;
    if (clears || given->value.kind > VALUE_NUMBER)
        return *given;
    if (given->value.kind == VALUE_NUMBER) {
        var.value = given->value;
        trend->carry = 0;
    }
    trend->rate = change->rate.set ? change->rate : trend->rate;
    trend->min = change->min.set ? change->min : trend->min;
    trend->max = change->max.set ? change->max : trend->max;
    if (trend->min.set && trend->max.set && trend->min.value > trend->max.value)
        trend->min = trend->max = change->min.set ? change->min : change->max;
    if (change->levels.count || change->drops_levels)
        trend->levels = change->levels;
    add_to(&var, 0);
    return var;
}

/* The complete new values of the variables that an effect changes. */
struct changed_vars {
    struct var *items;
    size_t count;
};

/* Returns the variable's place among the changes, adding it as it now is if need be. */
static struct var *changed(struct sim *sim, const struct entity *entity, struct changed_vars *vars,
                           const char *name) {
    size_t k = 0;
    while (k < vars->count && strcmp(vars->items[k].name, name) != 0)
        k++;
    if (k == vars->count)
        vars->items[vars->count++] = entity_whole_var(sim, entity, name);
    return &vars->items[k];
}

/* Replaces each change with the variable's complete new value. */
void set_complete(struct sim *sim, struct entity *entity, struct timer_fields *effect) {
    struct vars given = effect->op.vars;
    size_t room = given.count + effect->add.count + effect->take.count + effect->append.count;
    struct changed_vars vars = {SCRATCH(sim, struct var, room), given.count};
    for (size_t i = 0; i < given.count; i++) {
        struct var var = given.items[i];
        var.value = holders_keep_living(sim, var.value, effect->pins);
        vars.items[i] = set_amended(entity_whole_var(sim, entity, var.name), &var);
    }
    for (size_t i = 0; i < effect->add.count; i++)
        add_to(changed(sim, entity, &vars, effect->add.items[i].name),
               effect->add.items[i].value.number);
    for (size_t i = 0; i < effect->take.count; i++) {
        const struct var *take = &effect->take.items[i];
        struct value *list = &changed(sim, entity, &vars, take->name)->value;
        *list = set_list_take(sim, *list, holders_keep_living(sim, take->value, effect->pins));
    }
    for (size_t i = 0; i < effect->append.count; i++) {
        const struct var *append = &effect->append.items[i];
        struct value *list = &changed(sim, entity, &vars, append->name)->value;
        *list = set_list_append(sim, *list, holders_keep_living(sim, append->value, effect->pins));
    }
    for (size_t i = 0; i < vars.count; i++)
        vars.items[i].trend.since_us = 0;
    effect->op.vars = (struct vars){vars.items, vars.count};
}

/* A spawn gives its kind's variables, and an entity that those hold may have gone by then. */
bool set_birth_must_wait(struct sim *sim, const struct timer_fields *effect) {
    (void)sim;
    return vars_have_entity(effect->op.vars);
}

void set_birth_complete(struct sim *sim, struct entity *entity, struct timer_fields *effect) {
    (void)entity;
    effect->op.vars = holders_keep_declared(sim, effect->op.vars);
}

void set_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect) {
    entity_set_vars(sim, entity, effect->op.vars);
    if (!effect->request.name)
        return;
    bool stops = strcmp(effect->request.name, stop_doing) == 0;
    journal_set(&sim->journal, entity->row, FIELD_ENTITY_DOES,
                stops ? &(struct request){0} : &effect->request);
    lanes_wake(sim, entity);
}
