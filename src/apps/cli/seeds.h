/* The option --seeds. */
#ifndef TROUPE_APPS_CLI_SEEDS_H
#define TROUPE_APPS_CLI_SEEDS_H

#include "apps/cli/cli.h"

#define CLI_OPTION_SEEDS                                                                           \
    { "--seeds", "N|A-B", "use each seed from 1 to N, or from A to B", NULL, NULL }

struct seeds {
    uint64_t first, count;
};

/* From --seeds or --seed. With neither, it leaves them alone. */
enum status seeds_read(const struct cli *cli, struct seeds *seeds, struct error *error);

#endif
