/* Entities' variables: the one way to read them, and the one way to write. */
#ifndef TROUPE_SIM_STATE_VARIABLE_H
#define TROUPE_SIM_STATE_VARIABLE_H

#include "sim/state/state.h"

/* How the reason begins when a step fails because of its `add`. */
#define SET_CANNOT_ADD "cannot add to"

/* Its value at this instant; VALUE_NONE if there is no such variable. */
struct value entity_var(const struct sim *sim, const struct entity *entity, const char *name);
/* The same with its trend, which lasts until the variable is written. */
struct var entity_whole_var(const struct sim *sim, const struct entity *entity, const char *name);
/* What an `add` would find now; ADDEND_UNKNOWN if there is no such entity. */
enum addend variable_addend(const struct sim *sim, const char *entity, const char *name);
/* All of them at this instant, in scratch memory. */
struct vars entity_vars(struct sim *sim, const struct entity *entity);
/* The same, in the caller's room for `entity->vars.count` of them. */
struct vars entity_vars_into(const struct sim *sim, const struct entity *entity, struct var *vars);

/* Replaces each, trend and all, and raises `cross` for the levels passed. The renderer is not told:
 * to change a variable, give effect_emit an OP_VARS, which keeps whatever it leaves out. */
void entity_set_vars(struct sim *sim, struct entity *entity, struct vars vars);
void entity_drop_vars(struct sim *sim, struct entity *entity);
void entity_adopt_var(struct sim *sim, struct row *row);

#endif
