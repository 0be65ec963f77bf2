/* Every step of a scenario, with who takes it as far as the text decides that. */
#ifndef TROUPE_CONTENT_COMPILE_OUTLINE_H
#define TROUPE_CONTENT_COMPILE_OUTLINE_H

#include "content/content.h"

/* A step is listed once for each way in which its interaction is bound. */
struct outlined_step {
    const struct program *program;
    const struct step *step;
    const struct ref *roles; /* REF_NONE where only a run can tell */
};

struct outline {
    VEC(struct outlined_step) steps;
};

/* Call it inside pool_run. The first of an entry's copies stands for them all. */
struct outline outline_make(const struct content *content, struct pool *pool);
/* With a role replaced by what plays it. */
struct ref outline_resolve(const struct outlined_step *outlined, struct ref ref);

#endif
