/* Reading and writing entities' variables. All access goes through these functions. */
#ifndef TROUPE_SIM_STATE_VARIABLE_H
#define TROUPE_SIM_STATE_VARIABLE_H

#include "sim/state/state.h"

/* The start of the reason when a step fails because of its `add`. */
#define SET_CANNOT_ADD "cannot add to"

/* Returns a variable's value at this instant, or VALUE_NONE if there is no such variable. */
struct value entity_var(const struct sim *sim, const struct entity *entity, const char *name);
/* Also returns its trend, which is valid until the variable is written. */
struct var entity_whole_var(const struct sim *sim, const struct entity *entity, const char *name);
/* Returns what an `add` would find now, or ADDEND_UNKNOWN if there is no such entity. */
enum addend variable_addend(const struct sim *sim, const char *entity, const char *name);
/* Returns all of an entity's variables at this instant, in scratch memory. */
struct vars entity_vars(struct sim *sim, const struct entity *entity);
/* Like entity_vars, into an array with room for `entity->vars.count` variables. */
struct vars entity_vars_into(const struct sim *sim, const struct entity *entity, struct var *vars);

/* Replaces each variable, including its trend, and raises on_cross for the levels passed. This does
 * not tell the renderer. To change a variable, pass an OP_VARS to effect_emit, which keeps whatever
 * the operation leaves out. */
void entity_set_vars(struct sim *sim, struct entity *entity, struct vars vars);
void entity_drop_vars(struct sim *sim, struct entity *entity);
void entity_adopt_var(struct sim *sim, struct row *row);

#endif
