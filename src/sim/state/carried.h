/* Visits an entity and everything that it carries. */
#pragma once

#include "sim/state/state.h"

/* Returns the next of `root` and everything that it carries, parents first, or NULL. It does not
 * recurse, because a chain may be very long. */
static inline struct entity *carried_next(const struct entity *root, const struct entity *entity) {
    if (entity->children.first)
        return OWNER_OF(entity->children.first, struct entity, in_parent);
    while (entity != root && !entity->in_parent.next)
        entity = entity->parent;
    return entity == root ? NULL : OWNER_OF(entity->in_parent.next, struct entity, in_parent);
}
