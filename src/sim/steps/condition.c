/* Tests conditions. */
#include "base/hash.h"
#include "sim/steps/step.h"

/* An unset variable equals null, 0, false and empty text. */
static bool equals(struct value value, struct value wanted) {
    if (value.kind != wanted.kind && value.kind != VALUE_NONE)
        return false;
    if (wanted.kind == VALUE_TEXT)
        return text_equal(value.text ? value.text : "", wanted.text ? wanted.text : "");
    return value.number == wanted.number;
}

static bool compares(const struct condition *condition, struct value value) {
    bool bounded = condition->above.set || condition->below.set;
    if (!bounded && !condition->is.given && !condition->is_not.given)
        return value.kind == VALUE_TEXT ? value.text && *value.text : value.number != 0;
    if (bounded && value.kind != VALUE_NUMBER && value.kind != VALUE_NONE)
        return false;
    return (!condition->above.set || value.number > condition->above.value) &&
           (!condition->below.set || value.number < condition->below.value) &&
           (!condition->is.given || equals(value, condition->is.value)) &&
           (!condition->is_not.given || !equals(value, condition->is_not.value));
}

static struct value value_of(struct sim *sim, const struct condition *condition,
                             struct bindings roles) {
    const struct ref *owner = &condition->owner;
    const char *name = owner->entity;
    if (owner->kind == REF_ROLE && owner->role < roles.count)
        name = roles.items[owner->role].entity;
    struct entity *entity = entity_named(sim, name);
    return entity_is_alive(entity) ? entity_var(sim, entity, condition->var) : (struct value){0};
}

bool condition_holds(struct sim *sim, const struct condition *condition, struct bindings roles) {
    if (!condition)
        return true;
    if (condition->kind == CONDITION_VAR)
        return compares(condition, value_of(sim, condition, roles));
    bool decisive = condition->kind != CONDITION_ALL;
    for (size_t i = 0; i < condition->terms.count; i++)
        if (condition_holds(sim, &condition->terms.items[i], roles) == decisive)
            return condition->kind == CONDITION_ANY;
    return condition->kind != CONDITION_ANY;
}

uint64_t condition_hash_values(struct sim *sim, const struct condition *condition,
                               struct bindings roles) {
    if (condition->kind == CONDITION_VAR) {
        struct value value = value_of(sim, condition, roles);
        return hash_text(hash_number((uint64_t)value.kind, (uint64_t)value.number), value.text);
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < condition->terms.count; i++)
        hash = hash_number(hash, condition_hash_values(sim, &condition->terms.items[i], roles));
    return hash;
}
