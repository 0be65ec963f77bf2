/* Fills in operands (see content/operand.h) and `{var: ...}` references from the present state. */
#pragma once

#include "content/operand.h"
#include "sim/state/entity.h"

/* What an operand's placeholders are filled in from. */
struct operand_source {
    struct refs refs;
    struct bindings roles;
};

/* Returns what a condition has picked. Picks follow the roles, and count from the end. */
static inline const struct binding *operand_pick(struct bindings roles, size_t pick) {
    return &roles.items[roles.count - 1 - pick];
}

/* Returns the name of the entity that the ref means, which need not exist; or NULL if it means
 * none. */
const char *operand_name(const struct sim *sim, const struct ref *ref, struct bindings roles);
/* Returns a copy of the value, in scratch memory, or the operand if it has no placeholders. An
 * entity in it need not exist. A list takes in the items of any list that is among its own. */
struct value operand_value(struct sim *sim, struct value operand,
                           const struct operand_source *source);
/* Returns the value of a variable of the role or entity `owner`; null if there is none. */
struct value operand_variable(const struct sim *sim, const struct ref *owner, const char *name,
                              struct bindings roles);
/* Binds the entity that a REF_VAR's variable holds, or the first in its list; or else nothing. */
struct binding operand_binding(const struct sim *sim, const struct ref *ref, struct bindings roles);
/* Returns a binding to an entity that has a row, which no later namesake will satisfy. */
struct binding operand_pinned_binding(const struct entity *entity);
/* Returns whether the binding is pinned to an entity that has gone. */
bool operand_is_stale(const struct sim *sim, const struct binding *binding);
/* Pins those of the refs' entities that exist, in scratch memory. */
struct pins operand_pins(struct sim *sim, struct refs refs, struct bindings roles);
