/* Finding the scenarios in the folders and files that a command was given. */
#ifndef TROUPE_APPS_CLI_DISCOVER_H
#define TROUPE_APPS_CLI_DISCOVER_H

#include "apps/cli/cli.h"
#include "base/pool.h"

struct discovery {
    VEC(const char *) scenarios; /* broken ones too; each once, a folder's by name */
    VEC(const char *) others;    /* YAML that is no scenario, and that none includes */
    struct pool pool;
};

/* With no operand, it looks in the current folder. A file that is named is always a scenario, and
 * finding none is bad input. Release the pool whatever the status. */
enum status discover_scenarios(const struct cli *cli, struct discovery *discovery,
                               struct error *error);

#endif
