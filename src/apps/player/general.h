/* Drawing the general commands: those for a scenario that has no `player`. */
#pragma once

#include "apps/player/player.h"

struct general;

/* Call these inside pool_run on `pool`. Destroy `*result` even if creating it fails. */
void general_create(const struct content *content, struct pool *pool, struct general **result);
void general_destroy(struct general *general);

size_t general_pattern_count(void);
/* Makes one attempt, from the pattern of that index, or from any if `pattern` is not set. Returns
 * false if the result is no valid command. Otherwise compiles it in `pool`. */
bool general_try(struct general *general, struct maybe_int pattern, struct random *random,
                 struct player_moment moment, struct pool *pool, struct command *command);
