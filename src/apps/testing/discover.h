/* Finding the scenarios in folders and files, for `troupe test` and `troupe check`. */
#pragma once

#include "base/pool.h"

struct discovery {
    VEC(const char *) scenarios; /* each once, broken ones too; a folder's are in order of name */
    VEC(const char *) others;    /* YAML files that are not scenarios, and that none includes */
};

/* Searches the paths, or the current folder if `count` is 0. A file that is named always counts as
 * a scenario. Finding none is bad input. The results are in `pool`. */
enum status discover_scenarios(char *const *paths, int count, struct pool *pool,
                               struct discovery *discovery, struct error *error);
