/* Variables that hold entities. A variable holds only an entity that has a row, and is cleared when
 * that entity is removed. So a name in a variable never means a later namesake.
 *
 * What has yet to be stored is not cleared, but pinned: it keeps the entity's `born` beside its
 * name, and the two are compared when it is stored. */
#pragma once

#include "sim/state/variable.h"

/* Indexes the entities that the variable's row now holds, or with `gone` forgets them. */
void holders_index(struct sim *sim, struct variable *variable, bool gone);
/* Takes an entity whose row has just gone out of every variable, and tells the renderer. */
void holders_clear(struct sim *sim, struct entity *entity);

/* Returns the value without the entities that have no row, or that are not the ones pinned. A new
 * list is in scratch memory. */
struct value holders_keep_living(struct sim *sim, struct value value, struct pins pins);
/* Returns declared variables without the members of the cast that have gone. */
struct vars holders_keep_declared(struct sim *sim, struct vars declared);
/* Returns whether an entity has the name, and is not a namesake of one that is pinned. */
bool holders_may_hold(const struct sim *sim, const char *name, struct pins pins);
