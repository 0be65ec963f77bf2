/* The parts of a world state that both changes and cues edit. Private to src/state/. */
#ifndef TROUPE_STATE_PARTS_H
#define TROUPE_STATE_PARTS_H

#include "state/world_state.h"

#include <string.h>

/* Each returns the one of that name, adding it if it is new. A NULL name fails the pool, since it
 * can come only from a damaged recording. */
struct entity_state *world_state_entity(struct world_state *state, const char *name);
struct door_sample *world_state_door(struct world_state *state, const char *name);
struct var *world_state_var(struct world_state *state, struct entity_state *entity,
                            const char *name);

/* Tells the observer of a variable that has been edited, and removes the variable if it is empty.
 */
void world_state_commit_var(struct world_state *state, struct entity_state *entity,
                            struct var *var);
/* Replaces a field of a *_fields struct with a deep copy of `value`. */
void world_state_set_field(struct world_state *state, void *fields, const struct member *field,
                           const void *value);

/* Each returns the entity's own pose at a time, ignoring any carrier. */
struct point entity_state_position(const struct entity_state *entity, int64_t at_us);
int64_t entity_state_facing(const struct entity_state *entity, int64_t at_us);

#define WORLD_STATE_NOTIFY(state, callback, ...)                                                   \
    ((state)->observer ? (state)->observer->callback((state)->observer->context, __VA_ARGS__)      \
                       : (void)0)

/* Removes an item from a VEC, keeping the order of the rest. */
#define WORLD_STATE_REMOVE(vec, item)                                                              \
    memmove(item, (item) + 1, (size_t)((vec)->items + --(vec)->count - (item)) * sizeof *(item))

#endif
