/* Forecasts comparisons of variables. One can change only when two of the numbers in it change
 * their order, and so only if one of those has a rate. */
#include "base/sort.h"
#include "record/trend.h"
#include "record/value.h"
#include "sim/invariants/forecast.h"
#include "sim/state/variable.h"
#include "sim/steps/operand.h"

#define HORIZON_US (INT64_C(1) << 45) /* over a year */

/* Two numbers, of which at least one has a rate. */
struct race {
    const struct var *a, *b;
    int order; /* now, as compare_numbers gives it */
};

/* Returns 1 or -1 for a number that rises or falls, and otherwise 0. */
static int direction_of(const struct var *var) {
    return var->value.kind == VALUE_NUMBER ? compare_numbers(var->trend.rate.value, 0) : 0;
}

/* Returns whether the number, with its carry, is a linear function of time between two moments,
 * and its carry keeps the sign of `direction`. */
static bool runs_freely(const struct var *first, const struct var *last, int direction) {
    return direction_of(first) == direction && first->trend.carry * direction >= 0 &&
           last->value.number != trend_bound(&last->trend, direction * INT64_MAX);
}

/* Returns whether two numbers that run freely are so far apart, or so exactly equal, that rounding
 * cannot give them another order. */
static bool has_order_unrounded(const struct var *a, const struct var *b, int order) {
    int64_t whole = a->value.number - b->value.number;
    int64_t carry = a->trend.carry - b->trend.carry;
    if (!order)
        return !whole && !carry;
    return whole * order > 1 || (whole == order && carry * order >= 0);
}

static bool keeps_order(const void *context, int64_t first_us, int64_t last_us) {
    const struct race *race = context;
    const struct var a[] = {trend_advance(*race->a, first_us), trend_advance(*race->a, last_us)};
    const struct var b[] = {trend_advance(*race->b, first_us), trend_advance(*race->b, last_us)};
    bool apart = true;
    for (size_t i = 0; i < 4; i++)
        apart &= compare_numbers(a[i / 2].value.number, b[i % 2].value.number) == race->order;
    int direction = direction_of(a);
    return apart || (direction && runs_freely(&a[0], &a[1], direction) &&
                     runs_freely(&b[0], &b[1], direction) &&
                     has_order_unrounded(&a[0], &b[0], race->order) &&
                     has_order_unrounded(&a[1], &b[1], race->order));
}

/* The forecast of one comparison, which each pair of its numbers may shorten. */
struct comparison_forecast {
    const struct sim *sim;
    struct bindings picks;
    struct var subject;
    int64_t until_us;
};

static void add_race(struct comparison_forecast *forecast, const struct var *a,
                     const struct var *b) {
    int64_t now_us = forecast->sim->now_us;
    if (!direction_of(a) && !direction_of(b))
        return;
    struct race race = {a, b,
                        compare_numbers(trend_advance(*a, now_us).value.number,
                                        trend_advance(*b, now_us).value.number)};
    forecast->until_us = forecast_until_us(keeps_order, &race, now_us,
                                           fixed_min(forecast->until_us, now_us + HORIZON_US));
}

static void add_number(struct comparison_forecast *forecast, const struct var *var,
                       int64_t number) {
    add_race(forecast, var, &(struct var){.value = NUMBER_VALUE(number)});
}

/* Races a variable against each number in a value that has no rate. */
static void add_items(struct comparison_forecast *forecast, const struct var *var,
                      struct value value) {
    struct values all = value_items(&value);
    for (size_t i = 0; direction_of(var) && i < all.count; i++)
        if (all.items[i].kind == VALUE_NUMBER)
            add_number(forecast, var, all.items[i].number);
}

static struct var as_written(const struct comparison_forecast *forecast, const struct ref *owner,
                             const char *name) {
    const struct entity *entity =
        variable_owner(forecast->sim, operand_name(forecast->sim, owner, forecast->picks));
    const struct variable *variable = entity ? variable_find(entity, name) : NULL;
    return variable ? variable_as_written(variable) : (struct var){0};
}

static void add_variable(struct comparison_forecast *forecast, const struct var *other) {
    const struct var *subject = &forecast->subject;
    if (!direction_of(other))
        add_items(forecast, subject, other->value);
    else if (subject->value.kind == VALUE_LIST)
        add_items(forecast, other, subject->value);
    else if (subject->value.kind == VALUE_NUMBER || !subject->value.kind) /* unset equals 0 */
        add_race(forecast, subject, other);
}

static void add_wanted(struct comparison_forecast *forecast, const struct wanted *wanted) {
    add_items(forecast, &forecast->subject, wanted->value);
    for (size_t i = 0; i < wanted->refs.count; i++) {
        const struct ref *ref = &wanted->refs.items[i];
        struct var other =
            ref->kind == REF_VAR ? as_written(forecast, ref->owner, ref->var) : (struct var){0};
        add_variable(forecast, &other);
    }
}

static struct var measured(struct var var) {
    return direction_of(&var)
               ? var
               : (struct var){.value = NUMBER_VALUE(condition_measure(var.value).value)};
}

static void add_bound(struct comparison_forecast *forecast, const struct wanted *bound) {
    if (!bound->given)
        return;
    const struct ref *ref = bound->refs.items;
    struct var subject = measured(forecast->subject);
    struct var other = measured(bound->refs.count ? as_written(forecast, ref->owner, ref->var)
                                                  : (struct var){.value = bound->value});
    add_race(forecast, &subject, &other);
}

int64_t forecast_comparison_us(const struct sim *sim, const struct condition *condition,
                               struct bindings picks) {
    struct comparison_forecast forecast = {.sim = sim, .picks = picks, .until_us = NEVER_US};
    forecast.subject = as_written(&forecast, &condition->owner, condition->var);
    add_bound(&forecast, &condition->above);
    add_bound(&forecast, &condition->below);
    if (condition_tests_truth(condition))
        add_number(&forecast, &forecast.subject, 0);
    add_wanted(&forecast, &condition->is);
    add_wanted(&forecast, &condition->is_not);
    add_wanted(&forecast, &condition->has);
    return forecast.until_us;
}
