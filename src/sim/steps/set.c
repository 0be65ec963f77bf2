/* The `set` step: changes an entity's variables, and its default interaction (`does`). */
#include "base/decimal.h"
#include "content/compile/compiler.h"
#include "sim/schedule/lane.h"
#include "sim/steps/effect.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* An effect with a request of this name clears `does`. An effect with no request leaves it alone.
 */
static const char stop_doing[] = "none";

void set_compile(struct scope *scope, struct node *map, struct step *step) {
    step_read_subject(scope, map, step, 0);
    struct node *does = node_get(map, "does");
    if (!does && !node_get(map, "vars") && !node_get(map, "add"))
        reader_fail(scope->in, map->at, "a set step needs \"vars\", \"add\" or \"does\"");
    step->vars = vars_compile(scope->in, node_get(map, "vars"), VARS_SET);
    step->add = vars_compile(scope->in, node_get(map, "add"), VARS_ADD);
    add_check_step(scope, map, step);
    step->sets_does = does;
    const char *entity = step->subject.entity;
    if (does)
        step->call = call_compile_does(scope, does,
                                       entity ? names_known_kind(scope->compiler, entity) : NULL);
}

/* Returns whether the variable can be added to. The step's own `vars` are set before its `add`. */
static enum addend addend_of(const struct sim *sim, const struct op *op, const char *name) {
    const struct var *given = vars_find(op->vars, name);
    if (!given)
        return variable_addend(sim, op->actor, name);
    struct value value = given->value;
    return value.kind == VALUE_TEXT || value.kind == VALUE_BOOL ? ADDEND_NOT_NUMBER : ADDEND_NUMBER;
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
    const char *cause = strstr(sim->mistake.message, SET_CANNOT_ADD);
    sim->mistake_site =
        (struct failure_site){.file = at.file,
                              .line = at.file ? at.line : 0,
                              .cause_at = cause ? (size_t)(cause - sim->mistake.message) : 0};
}

/* Fails the attempt unless every variable that the effect adds to is a number, or null. */
bool set_check_adds(struct attempt *attempt, const struct timer_fields *effect) {
    for (size_t i = 0; i < effect->add.count; i++) {
        const char *name = effect->add.items[i].name;
        enum addend addend = addend_of(attempt->sim, &effect->op, name);
        if (addend == ADDEND_NUMBER)
            continue;
        char why[2 * LIMIT_NAME_BYTES + 64];
        (void)snprintf(why, sizeof why, "%s.%s, which %s", effect->op.actor, name,
                       addend == ADDEND_MISSING ? "was never declared or set" : "is not a number");
        attempt_fail(attempt, OUTCOME_CANCELLED, SET_CANNOT_ADD, why);
        note_mistake(attempt, attempt->step ? attempt->step->line : effect->op.line);
        return false;
    }
    return true;
}

bool set_prepare(struct attempt *attempt, struct timer_fields *effect) {
    const struct step *step = attempt->step;
    struct resolved_role role;
    if (!attempt_subject(attempt, &step->subject, &role))
        return false;
    effect->op = (struct op){.kind = OP_VARS, .actor = role.entity->name, .vars = step->vars};
    effect->add = step->add;
    if (step->sets_does)
        effect->request = step->call.program ? role_request(attempt->sim, attempt->interaction,
                                                            &step->call, role.entity->name)
                                             : (struct request){.name = stop_doing};
    return attempt->in_handler || set_check_adds(attempt, effect);
}

/* A sum or a trend starts from the value that the variable has at the time. */
bool set_must_wait(struct sim *sim, const struct timer_fields *effect) {
    const struct op *op = &effect->op;
    for (size_t i = 0; i < op->vars.count; i++) {
        const struct var *given = &op->vars.items[i];
        struct var present = entity_whole_var(sim, entity_named(sim, op->actor), given->name);
        if (trend_is_set(&given->trend) || trend_is_set(&present.trend))
            return true;
    }
    return effect->add.count > 0;
}

/* Null counts as 0, and so does text that is given a rate or a bound. */
static void add_to(struct var *var, int64_t amount) {
    int64_t sum = amount + (var->value.kind == VALUE_NUMBER ? var->value.number : 0);
    var->value = (struct value){.kind = VALUE_NUMBER, .number = trend_bound(&var->trend, sum)};
    if (var->value.number != sum)
        var->trend.carry = 0;
}

/* Text or a boolean ends its trend. If a new bound passes the other
 * bound, both move. */
struct var set_amended(struct var var, const struct var *given) {
    struct trend *trend = &var.trend;
    const struct trend *change = &given->trend;
    bool clears = given->value.kind == VALUE_NONE && !change->rate.set && !change->min.set &&
                  !change->max.set && !change->levels.count && !change->drops_levels;
    if (clears || given->value.kind == VALUE_TEXT || given->value.kind == VALUE_BOOL)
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

/* Replaces each change and each `add` with the variable's complete new value. */
void set_complete(struct sim *sim, struct entity *entity, struct timer_fields *effect) {
    struct vars given = effect->op.vars;
    struct var *vars = SCRATCH(sim, struct var, given.count + effect->add.count);
    size_t count = 0;
    for (; count < given.count; count++)
        vars[count] = set_amended(entity_whole_var(sim, entity, given.items[count].name),
                                  &given.items[count]);
    for (size_t i = 0; i < effect->add.count; i++) {
        const struct var *add = &effect->add.items[i];
        size_t k = 0;
        while (k < count && strcmp(vars[k].name, add->name) != 0)
            k++;
        if (k == count)
            vars[count++] = entity_whole_var(sim, entity, add->name);
        add_to(&vars[k], add->value.number);
    }
    for (size_t i = 0; i < count; i++)
        vars[i].trend.since_us = 0;
    effect->op.vars = (struct vars){vars, count};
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
