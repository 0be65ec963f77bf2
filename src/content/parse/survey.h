/* What a YAML or JSON file seems to be, without compiling it. */
#ifndef TROUPE_CONTENT_PARSE_SURVEY_H
#define TROUPE_CONTENT_PARSE_SURVEY_H

#include "base/pool.h"

#include <stdbool.h>

struct survey {
    /* It has a key that marks a scenario, or is so broken that it might. One that cannot be read
     * counts, so that loading it says why. */
    bool scenario;
    bool versioned, expects;    /* it has `troupe`; it has `expect` */
    VEC(const char *) includes; /* as paths to open */
};

/* Call it inside pool_run. */
struct survey survey_file(struct pool *pool, const char *path);

#endif
