/* Telling scenarios from other YAML and JSON files without compiling them, for the commands that
 * search a folder. */
#pragma once

#include "base/pool.h"

#include <stdbool.h>

struct survey {
    /* The file has a scenario's keys, or is too broken to tell. An unreadable file counts too, so
     * that loading it reports the cause. */
    bool scenario;
    bool versioned;             /* it has the key `troupe` */
    bool expects;               /* it has the key `expect`, `never` or `sometimes` */
    VEC(const char *) includes; /* paths that can be opened */
};

/* Reads the file's top-level keys. Call it inside pool_run. */
struct survey survey_file(struct pool *pool, const char *path);
