/* What the commands that hear on a mesh share: the cache, the budget, and baking with progress. */
#ifndef TROUPE_APPS_CLI_ACOUSTIC_OPTIONS_H
#define TROUPE_APPS_CLI_ACOUSTIC_OPTIONS_H

#include "apps/cli/cli.h"
#include "runtime/bake/bake.h"

/* Two rows. */
#define CLI_OPTION_CACHE                                                                           \
    {"--cache", "DIR", "keep baked sectors here, not in ~/.cache/troupe", NULL, NULL}, {           \
        "--cache-limit", "MB", "the most that the baked sectors may take on disk", "1000", NULL    \
    }
#define CLI_OPTION_ACOUSTIC_BUDGET                                                                 \
    { "--acoustic-budget", "MB", "the most acoustic graph to keep in memory", "16", NULL }

/* Fills in the cache, and a source that refers to it. */
enum status acoustic_options_read(const struct cli *cli, struct bake_cache *cache,
                                  struct sector_source *source, struct error *error);
/* Shows progress, and warns if the cache cannot be written. */
enum status acoustic_options_bake(struct bake_def def, struct bake_result *result,
                                  struct error *error);

#endif
