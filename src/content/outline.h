/* A flat list of a scenario's steps, each with the entities that play its roles, as far as those
 * are known without running it. `troupe check` and replay use it to ask what a scenario can do. */
#pragma once

#include "content/content.h"

/* A step is listed once for each distinct binding of its interaction's roles. */
struct outlined_step {
    const struct program *program;
    const struct step *step;
    const struct ref *roles; /* REF_NONE for a role that is known only at run time */
};

struct outline {
    VEC(struct outlined_step) steps;
};

/* Lists the steps. Call it inside pool_run. For a kind with a `count`, only the first copy is used.
 */
struct outline outline_make(const struct content *content, struct pool *pool);
/* Returns `ref` with its role, if it has one, replaced by whatever plays that role. */
struct ref outline_resolve(const struct outlined_step *outlined, struct ref ref);
