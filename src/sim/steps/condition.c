/* Tests conditions. */
#include "base/hash.h"
#include "record/value.h"
#include "sim/steps/operand.h"
#include "sim/steps/step.h"

static bool is_true(struct value value) {
    return value.text ? *value.text != '\0' : value.number || value.list.count;
}

/* An unset variable equals null, 0, false, empty text and an empty list. */
static bool equals(struct value value, struct value wanted) {
    return value.kind == VALUE_NONE ? !is_true(wanted) : value_matches(value, wanted);
}

static bool has_item(struct values items, struct value wanted) {
    for (size_t i = 0; i < items.count; i++)
        if (value_matches(items.items[i], wanted))
            return true;
    return false;
}

/* If `wanted` is a list, the value must have every item of it. */
static bool has(struct value value, struct value wanted) {
    struct values all = value_items(&wanted);
    for (size_t i = 0; i < all.count; i++)
        if (!has_item(value_items(&value), all.items[i]))
            return false;
    return wanted.kind != VALUE_NONE;
}

static struct value wanted_value(struct sim *sim, const struct wanted *wanted,
                                 struct bindings roles) {
    return operand_value(sim, wanted->value, &(struct operand_source){wanted->refs, roles});
}

/* No variable is an entity that has gone, though that is filled in as null. */
static bool is_wanted(struct sim *sim, struct value value, const struct wanted *wanted,
                      struct bindings roles) {
    struct value other = wanted_value(sim, wanted, roles);
    bool nobody = wanted->value.kind == VALUE_ENTITY && wanted->value.text && !other.kind;
    return !nobody && equals(value, other);
}

/* The bounds apply to a number, or to the length of a list. */
static bool is_within_bounds(const struct condition *condition, struct value value) {
    if (!condition->above.set && !condition->below.set)
        return true;
    if (value.kind == VALUE_LIST)
        value = NUMBER_VALUE((int64_t)value.list.count * FIXED_ONE);
    return (value.kind == VALUE_NUMBER || value.kind == VALUE_NONE) &&
           (!condition->above.set || value.number > condition->above.value) &&
           (!condition->below.set || value.number < condition->below.value);
}

static bool compares(struct sim *sim, const struct condition *condition, struct bindings roles) {
    struct value value = operand_variable(sim, &condition->owner, condition->var, roles);
    if (!condition->above.set && !condition->below.set && !condition->is.given &&
        !condition->is_not.given && !condition->has.given)
        return is_true(value);
    return is_within_bounds(condition, value) &&
           (!condition->is.given || is_wanted(sim, value, &condition->is, roles)) &&
           (!condition->is_not.given || !is_wanted(sim, value, &condition->is_not, roles)) &&
           (!condition->has.given || has(value, wanted_value(sim, &condition->has, roles)));
}

bool condition_holds(struct sim *sim, const struct condition *condition, struct bindings roles) {
    if (!condition)
        return true;
    if (condition->kind == CONDITION_VAR)
        return compares(sim, condition, roles);
    bool decisive = condition->kind != CONDITION_ALL;
    for (size_t i = 0; i < condition->terms.count; i++)
        if (condition_holds(sim, &condition->terms.items[i], roles) == decisive)
            return condition->kind == CONDITION_ANY;
    return condition->kind != CONDITION_ANY;
}

uint64_t condition_hash_values(struct sim *sim, const struct condition *condition,
                               struct bindings roles) {
    uint64_t hash = 0;
    if (condition->kind == CONDITION_VAR) {
        const struct wanted *all[] = {&condition->is, &condition->is_not, &condition->has};
        hash = value_hash(operand_variable(sim, &condition->owner, condition->var, roles));
        for (size_t i = 0; i < COUNT_OF(all); i++)
            if (all[i]->refs.count)
                hash = hash_number(hash, value_hash(wanted_value(sim, all[i], roles)));
    }
    for (size_t i = 0; i < condition->terms.count; i++)
        hash = hash_number(hash, condition_hash_values(sim, &condition->terms.items[i], roles));
    return hash;
}
