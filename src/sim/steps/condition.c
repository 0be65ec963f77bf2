/* Tests conditions. */
#include "sim/steps/condition.h"

#include "base/hash.h"
#include "base/sort.h"
#include "content/limits.h"
#include "content/tags.h"
#include "record/value.h"
#include "sim/senses/senses.h"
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

struct maybe_int condition_measure(struct value value) {
    if (value.kind == VALUE_LIST)
        return SOME_INT((int64_t)value.list.count * FIXED_ONE);
    return (struct maybe_int){value.kind == VALUE_NUMBER || !value.kind, value.number};
}

/* `side` is 1 for above, and -1 for below. */
static bool is_beyond(struct sim *sim, struct value value, const struct wanted *bound, int side,
                      struct bindings roles) {
    if (!bound->given)
        return true;
    struct maybe_int own = condition_measure(value);
    struct maybe_int other =
        condition_measure(bound->refs.count ? wanted_value(sim, bound, roles) : bound->value);
    return own.set && other.set && compare_numbers(own.value, other.value) == side;
}

static bool compares(struct sim *sim, const struct condition *condition, struct bindings roles) {
    struct value value = operand_variable(sim, &condition->owner, condition->var, roles);
    if (condition_tests_truth(condition))
        return is_true(value);
    return is_beyond(sim, value, &condition->above, 1, roles) &&
           is_beyond(sim, value, &condition->below, -1, roles) &&
           (!condition->is.given || is_wanted(sim, value, &condition->is, roles)) &&
           (!condition->is_not.given || !is_wanted(sim, value, &condition->is_not, roles)) &&
           (!condition->has.given || has(value, wanted_value(sim, &condition->has, roles)));
}

/* The search for a bearer that meets the terms of a CONDITION_SOME. */
struct bearer_search {
    struct sim *sim;
    const struct condition *some;
    struct bindings roles; /* with room for the picks */
};

static bool meets(const struct bearer_search *search, const struct entity *entity,
                  const struct part *part) {
    const struct condition *some = search->some;
    if (!entity_is_alive(entity))
        return false;
    *(struct binding *)operand_pick(search->roles, some->pick) =
        (struct binding){.entity = entity->name, .part = part ? part->name : NULL};
    for (size_t i = 0; i < some->terms.count; i++)
        if (!condition_holds(search->sim, &some->terms.items[i], search->roles))
            return false;
    return true;
}

static bool has_only_actors(const struct tag *tag) {
    for (size_t i = 0; i < tag->bearers.count; i++)
        if (tag->bearers.items[i].part || !tag->bearers.items[i].kind->actor)
            return false;
    return true;
}

static bool neighbour_meets(void *context, struct entity *actor) {
    const struct bearer_search *search = context;
    return tag_is_on(search->some->tag, actor->kind, NULL) && meets(search, actor, NULL);
}

static bool some_neighbour_meets(struct bearer_search *search, struct vicinity vicinity) {
    struct locus centre;
    return locus_find(search->sim, vicinity.centre, search->roles, &centre) &&
           nearby_find(search->sim, centre.at, vicinity.term->within_mm, neighbour_meets, search);
}

static bool holds_for_some(struct sim *sim, const struct condition *some, struct bindings roles) {
    struct bearer_search search = {sim, some, roles};
    if (!some->picks) {
        struct binding *items = SCRATCH(sim, struct binding, roles.count + LIMIT_PICKS);
        for (size_t i = 0; i < roles.count; i++)
            items[i] = roles.items[i];
        search.roles = (struct bindings){items, roles.count + LIMIT_PICKS};
    }
    struct vicinity vicinity = condition_vicinity(some);
    if (vicinity.term && !vicinity.bearer->part && has_only_actors(some->tag))
        return some_neighbour_meets(&search, vicinity);
    for (size_t i = 0; i < some->tag->bearers.count; i++) {
        const struct tag_bearer *bearer = &some->tag->bearers.items[i];
        LIST_EACH (entity, entity_copies(sim, bearer->kind), struct entity, in_copies) {
            if (meets(&search, entity, bearer->part))
                return true;
        }
    }
    return false;
}

bool condition_holds(struct sim *sim, const struct condition *condition, struct bindings roles) {
    if (!condition)
        return true;
    if (condition->kind == CONDITION_VAR)
        return compares(sim, condition, roles);
    if (condition->kind == CONDITION_IN || condition->kind == CONDITION_NEAR)
        return condition_place_holds(sim, condition, roles);
    if (condition->kind == CONDITION_SOME)
        return holds_for_some(sim, condition, roles);
    bool decisive = condition->kind != CONDITION_ALL;
    for (size_t i = 0; i < condition->terms.count; i++)
        if (condition_holds(sim, &condition->terms.items[i], roles) == decisive)
            return condition->kind == CONDITION_ANY;
    return condition->kind != CONDITION_ANY;
}

static uint64_t hash_place(const struct sim *sim, uint64_t hash, const struct ref *ref,
                           struct bindings roles) {
    struct locus locus;
    if (!locus_find(sim, ref, roles, &locus))
        return hash;
    hash = hash_number(hash_number(hash, (uint64_t)locus.at.x), (uint64_t)locus.at.y);
    return hash_number(hash, (uint64_t)locus.at.z);
}

uint64_t condition_hash_values(struct sim *sim, const struct condition *condition,
                               struct bindings roles) {
    uint64_t hash = 0;
    if (condition->kind == CONDITION_SOME)
        return holds_for_some(sim, condition, roles);
    if (condition->kind == CONDITION_IN || condition->kind == CONDITION_NEAR)
        return hash_place(sim, hash_place(sim, 0, &condition->owner, roles), &condition->other,
                          roles);
    if (condition->kind == CONDITION_VAR) {
        const struct wanted *all[] = CONDITION_WANTED(condition);
        hash = value_hash(operand_variable(sim, &condition->owner, condition->var, roles));
        for (size_t i = 0; i < COUNT_OF(all); i++)
            if (all[i]->refs.count)
                hash = hash_number(hash, value_hash(wanted_value(sim, all[i], roles)));
    }
    for (size_t i = 0; i < condition->terms.count; i++)
        hash = hash_number(hash, condition_hash_values(sim, &condition->terms.items[i], roles));
    return hash;
}
