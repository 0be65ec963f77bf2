/* Keeps a name that a hook has been given, or has used, from coming to mean a later namesake. All
 * of this lasts for less than a tick, so none of it is state.
 *
 * - Hooks are passed names. So a hook's spawn takes no name that a running or raised hook has. Such
 *   names are `reserved` until the last raised hook has run.
 * - A hook's command waits for the next tick. If an entity that it names is removed meanwhile, and
 *   another is given the name, the command is kept away from the newcomer. */
#pragma once

#include "sim/state/state.h"

/* How far the reservations have got. */
struct reservations {
    size_t names;  /* how many names are reserved */
    size_t raised; /* the raised hooks before this one have had their names reserved */
};

/* Returns a free name for a hook's spawn, as entity_free_name does, and reserves it. */
struct entity *hook_names_take(struct sim *sim, const char *name);
/* Returns how many entities have been spawned since this was first called at this instant. */
int64_t hook_names_recent_births(struct sim *sim);
/* Returns whether the running hook, or one before it at this instant, has taken the name. */
bool hook_names_was_taken(const struct sim *sim, const struct entity *entity);
struct reservations hook_names_reservations(const struct sim *sim);
/* Frees the names that were reserved after that point. */
void hook_names_release(struct sim *sim, struct reservations kept);

/* Notes the entities that a postponed command names. `request` is its own, if it is a `do`. */
void hook_names_note(struct sim *sim, struct timer *timer, const struct command *command,
                     const struct request *request);
/* Call before an entity is created. */
void hook_names_meet_namesake(struct sim *sim, const struct entity *entity);
