/* Interactions with groups: who the members are, and the program for groups of those sizes.
 * content/groups.h has the layout of their roles. */
#pragma once

#include "content/groups.h"
#include "sim/state/state.h"

/* ---- steps/role.c */

/* Like role_request, for a call that may leave two roles open. */
struct request role_request_for(struct sim *sim, const struct interaction *interaction,
                                const struct call *call, const char *first, const char *second);

/* ---- group.c */

/* Takes a request's roles, lists the bearers of its tags, and leaves out whoever has a role
 * already. Returns the program that has a declared role for each of the resulting `roles`. If there
 * can be none, sets `problem`, and keeps only each group's first member. */
const struct program *group_muster(struct sim *sim, const struct program *written,
                                   struct bindings *roles, const char **problem);
/* Sets `group` in the binding of every role that is a member or belongs to one, and clears it in
 * the others. `roles` has all the program's roles. */
void group_label(const struct program *program, struct binding *roles);
/* Returns the program for the roles of an interaction that has been mustered, or NULL if there is
 * none. `written` is one of `content`'s, or NULL. */
const struct program *group_program(struct sim *sim, const struct content *content,
                                    const struct program *written, struct bindings roles);
/* Returns whether a request's roles have the layout that the program needs. */
bool group_request_fits(const struct program *written, struct bindings roles);

/* ---- sized_program.c: a cache. A program stays in it while an interaction uses it, and otherwise
 * at least until the next call of sized_program_drop. */

/* Returns the program with a size for each group, or NULL and the cause. */
const struct program *sized_program_find(struct sim *sim, const struct content *content,
                                         const struct program *written, const size_t *sizes,
                                         struct error *error);
/* An interaction calls these for its program, which need not be from the cache. */
void sized_program_hold(struct sim *sim, const struct program *program);
void sized_program_drop(struct sim *sim, const struct program *program);
/* Returns the memory that the cached programs take. */
size_t sized_programs_bytes(const struct sim *sim);
void sized_programs_release(struct sim *sim);
