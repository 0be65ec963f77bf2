/* What the commands that question a level share: the level, the pairs, and the form of results. */
#ifndef TROUPE_CLI_PROBE_H
#define TROUPE_CLI_PROBE_H

#include "cli/pairs.h"
#include "cli/rows.h"
#include "world/world.h"

#include <jansson.h>

#define PROBE_OPTION_PAIRS                                                                         \
    { "--pairs", "FILE", "two points a line, or a Moving AI .scen file", NULL, NULL }
#define PROBE_OPTION_QUIET                                                                         \
    { "--quiet", NULL, "do the same work, but print only totals", NULL, NULL }

struct probe {
    struct cli *cli;
    struct content *content; /* if the level is a scenario's, */
    struct level *level;     /* or else this */
    struct world *world;
    struct pairs pairs;
    bool quiet;
    struct rows rows; /* the table, once it has begun */
};

/* Loads the command's LEVEL and --pairs, whose points are at `height_mm` unless they say, and has
 * `work` answer them. */
enum status probe_run(struct cli *cli, int64_t height_mm,
                      enum status (*work)(struct probe *probe, struct error *error),
                      struct error *error);

/* Prints a JSON object as a line or as a row of the table, and takes the reference. */
void probe_print(struct probe *probe, json_t *result);
/* Metres, or null if there is no such length. */
json_t *probe_length(bool known, int64_t length_mm);

#endif
