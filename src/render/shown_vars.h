/* The variables of shown entities, and the top-level ones. Those belong to an entity named `world`
 * that never exists, so nothing draws it. */
#pragma once

#include "render/state.h"

bool shown_is_world(const struct render *render, const struct shown_entity *entity);

/* Returns the variable, or NULL if it has never been set. */
struct shown_var *shown_var_find(const struct shown_entity *entity, const char *name);
/* Takes over a variable whose memory is in the renderer's pool. */
void shown_var_add(struct render *render, struct shown_entity *entity, struct shown_var var);
/* Returns the entity's variables that have a value, in scratch memory. */
struct vars shown_entity_vars(struct render *render, const struct shown_entity *entity);
/* Sets the operation's variables. Returns those that were not overruled, in scratch memory. */
struct vars shown_vars_set(struct render *render, struct shown_entity *entity, const struct op *op);
/* Clears those that were set before the entity's birth. */
void shown_vars_reset(struct render *render, struct shown_entity *entity);
/* Applies the restore of one variable. */
void shown_vars_restore(struct render *render, struct shown_entity *entity,
                        const struct op *restore, const struct op *stop);

/* Gives the top-level variables their first values, and sends no cue. */
void shown_world_populate(struct render *render);
/* Writes a `vars` cue with all the top-level variables, and returns 1; or 0 if there are none. */
int64_t shown_world_introduce(struct render *render, enum record_kind kind, struct bytes *out);
/* Clears the top-level variables, and tells the game. */
void shown_world_clear(struct render *render);
