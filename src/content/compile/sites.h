/* Numbering a scenario's sites as it is compiled; see content/sites.h. Each function returns 0, or
 * sets nothing, for what is not written in the scenario. `within` must be kept text. */
#pragma once

#include "content/compile/compiler.h"
#include "content/sites.h"

void sites_open(struct reader *in, struct content *content);

/* `value` is the value of a pair in a map. The site is named for the pair's key, which follows
 * `prefix` unless that is NULL. Returns 0 if the value is missing or empty. */
uint32_t sites_add_handler(struct compiler *compiler, const char *prefix, const struct node *value,
                           const char *within);
/* `map` is the value under the interaction's name. */
void sites_add_interaction(struct compiler *compiler, struct program *program,
                           const struct node *map);
/* Gives the site of a step or command whose key is `name`, and those of its `if`. */
struct step_sites sites_add_step(struct scope *scope, const struct node *map, const char *name);
/* Adds the branches of a loop. `again` names the arm that goes round, or is NULL if the loop
 * cannot. */
void sites_add_loop(struct scope *scope, const struct node *map, const char *again,
                    struct step_sites *sites);
/* Returns the name of the interaction that is being compiled, or NULL for a command. */
const char *sites_owner(const struct scope *scope);
