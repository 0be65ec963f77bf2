/* Tests where someone is: the conditions `in` and `near`. */
#include "sim/steps/condition.h"
#include "sim/steps/operand.h"

static struct binding binding_of(const struct ref *ref, struct bindings roles) {
    if (ref->kind == REF_PICK)
        return *operand_pick(roles, ref->role);
    if (ref->kind == REF_ROLE && ref->role < roles.count)
        return roles.items[ref->role];
    return (struct binding){.at = {ref->kind == REF_POINT, ref->at}};
}

bool locus_find(const struct sim *sim, const struct ref *ref, struct bindings roles,
                struct locus *locus) {
    struct binding binding = binding_of(ref, roles);
    const char *name = operand_name(sim, ref, roles);
    const char *part = ref->part ? ref->part : binding.part;
    *locus = (struct locus){.at = binding.at.value};
    if (!name)
        return binding.at.set;
    locus->entity = map_get_text(&sim->entities, name);
    if (!entity_is_alive(locus->entity))
        return false;
    locus->part = part ? kind_part(locus->entity->kind, part) : NULL;
    if (!locus->part) {
        locus->at = pose_position(sim, locus->entity);
        return !part;
    }
    struct pose pose = pose_of(sim, locus->entity);
    locus->at = point_offset(pose.at, pose.facing, locus->part->at);
    return true;
}

bool locus_is_self(const struct locus *a, const struct locus *b) {
    return a->entity && a->entity == b->entity && (!a->part || !b->part || a->part == b->part);
}

bool locus_is_in(const struct locus *locus, const struct zone *zone) {
    const int64_t at[] = {locus->at.x, locus->at.y, locus->at.z};
    for (size_t axis = 0; axis < COUNT_OF(at); axis++)
        if (at[axis] < zone->box.low[axis] || at[axis] >= zone->box.high[axis])
            return false;
    return true;
}

bool condition_place_holds(const struct sim *sim, const struct condition *condition,
                           struct bindings roles) {
    struct locus who;
    struct locus other;
    if (!locus_find(sim, &condition->owner, roles, &who))
        return false;
    if (condition->kind == CONDITION_IN)
        return locus_is_in(&who, condition->zone);
    return locus_find(sim, &condition->other, roles, &other) && !locus_is_self(&who, &other) &&
           point_distance_squared(who.at, other.at) <=
               (uint64_t)(condition->within_mm * condition->within_mm);
}

static bool is_pick(const struct ref *ref, size_t pick) {
    return ref->kind == REF_PICK && ref->role == pick;
}

struct vicinity condition_vicinity(const struct condition *some) {
    for (size_t i = 0; i < some->terms.count; i++) {
        const struct condition *term = &some->terms.items[i];
        bool is_who = is_pick(&term->owner, some->pick);
        struct vicinity found = {term, is_who ? &term->owner : &term->other,
                                 is_who ? &term->other : &term->owner};
        const struct ref *source =
            found.centre->kind == REF_VAR ? found.centre->owner : found.centre;
        if (term->kind == CONDITION_NEAR && is_pick(found.bearer, some->pick) &&
            !is_pick(source, some->pick))
            return found;
    }
    return (struct vicinity){0};
}
