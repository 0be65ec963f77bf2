/* Fills in operands and `{var: ...}` references. */
#include "sim/steps/operand.h"

#include "record/value.h"

static const struct entity *with_row(const struct sim *sim, const char *name) {
    const struct entity *entity = name ? map_get_text(&sim->entities, name) : NULL;
    return entity && entity->row ? entity : NULL;
}

bool operand_is_stale(const struct sim *sim, const struct binding *binding) {
    if (!binding->born.set)
        return false;
    const struct entity *entity = with_row(sim, binding->entity);
    return !entity || entity->fields->born != binding->born.value;
}

struct binding operand_pinned_binding(const struct entity *entity) {
    return (struct binding){.entity = entity->name, .born = SOME_INT(entity->fields->born)};
}

const char *operand_name(const struct sim *sim, const struct ref *ref, struct bindings roles) {
    if (ref->kind == REF_VAR)
        return operand_binding(sim, ref, roles).entity;
    if (ref->kind == REF_PICK)
        return operand_pick(roles, ref->role)->entity;
    if (ref->kind != REF_ROLE)
        return ref->entity;
    return ref->role < roles.count && !operand_is_stale(sim, &roles.items[ref->role])
               ? roles.items[ref->role].entity
               : NULL;
}

struct value operand_variable(const struct sim *sim, const struct ref *owner, const char *name,
                              struct bindings roles) {
    const struct entity *entity = variable_owner(sim, operand_name(sim, owner, roles));
    return entity ? entity_var(sim, entity, name) : (struct value){0};
}

struct binding operand_binding(const struct sim *sim, const struct ref *ref,
                               struct bindings roles) {
    struct value value = operand_variable(sim, ref->owner, ref->var, roles);
    struct values all = value_items(&value);
    for (size_t i = 0; i < all.count; i++) {
        const struct entity *entity =
            all.items[i].kind == VALUE_ENTITY ? with_row(sim, all.items[i].text) : NULL;
        if (entity)
            return operand_pinned_binding(entity);
    }
    return (struct binding){0};
}

static struct value filled(struct sim *sim, struct value item,
                           const struct operand_source *source) {
    if (item.kind != VALUE_ENTITY)
        return item;
    const struct ref *ref = &source->refs.items[item.number];
    if (!item.text) /* the step may overwrite the variable that it copies */
        return value_copy(&sim->scratch,
                          operand_variable(sim, ref->owner, ref->var, source->roles));
    const char *name = operand_name(sim, ref, source->roles);
    return name ? value_copy(&sim->scratch, ENTITY_VALUE(name)) : (struct value){0};
}

struct value operand_value(struct sim *sim, struct value operand,
                           const struct operand_source *source) {
    if (operand.kind != VALUE_LIST || !value_has_entity(operand))
        return filled(sim, operand, source);
    struct value *parts = SCRATCH(sim, struct value, operand.list.count);
    size_t count = 0;
    size_t total = 0;
    /* Once it is too long to be stored, the rest does not matter. */
    for (; count < operand.list.count && total <= VALUE_ITEM_LIMIT; count++) {
        parts[count] = filled(sim, operand.list.items[count], source);
        total += value_items(&parts[count]).count;
    }
    struct value *items = SCRATCH(sim, struct value, total);
    total = 0;
    for (size_t i = 0; i < count; i++) {
        struct values part = value_items(&parts[i]);
        for (size_t k = 0; k < part.count; k++)
            items[total++] = part.items[k];
    }
    return LIST_VALUE(items, total);
}

struct pins operand_pins(struct sim *sim, struct refs refs, struct bindings roles) {
    struct pin *pins = refs.count ? SCRATCH(sim, struct pin, refs.count) : NULL;
    size_t count = 0;
    for (size_t i = 0; i < refs.count; i++) {
        const struct entity *entity = with_row(sim, operand_name(sim, &refs.items[i], roles));
        if (entity)
            pins[count++] = (struct pin){entity->name, entity->fields->born};
    }
    return (struct pins){pins, count};
}
