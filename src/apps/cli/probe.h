/* What the commands that question a level share: the level, the pairs, and the form of results. */
#ifndef TROUPE_APPS_CLI_PROBE_H
#define TROUPE_APPS_CLI_PROBE_H

#include "apps/cli/pairs.h"
#include "apps/cli/rows.h"
#include "world/world.h"

#include <jansson.h>

#define PROBE_OPTION_PAIRS                                                                         \
    { "--pairs", "FILE", "two points a line, or a Moving AI .scen file", NULL, NULL }
#define PROBE_OPTION_QUIET                                                                         \
    { "--quiet", NULL, "do the same work, but print only totals", NULL, NULL }
#define PROBE_OPTION_FROM                                                                          \
    { "--from", "X,Z", "with --to, one pair in place of --pairs; or X,Y,Z", NULL, NULL }
#define PROBE_OPTION_TO                                                                            \
    { "--to", "X,Z", "that pair's second point", NULL, NULL }
#define PROBE_OPTION_EXPLAIN                                                                       \
    { "--explain", NULL, "tell the way taken, its doors, and why it failed", NULL, NULL }

struct probe {
    struct cli *cli;
    struct content *content; /* if the level is a scenario's, */
    struct level *level;     /* or else this */
    struct world *world;
    struct pairs pairs;
    bool quiet, explain;
    struct rows rows; /* the table, once it has begun */
};

/* Loads the command's LEVEL and its pairs, whose points are at `height_mm` unless they say, and has
 * `work` answer them. */
enum status probe_run(struct cli *cli, int64_t height_mm,
                      enum status (*work)(struct probe *probe, struct error *error),
                      struct error *error);

/* Prints a JSON object as a line or as a row of the table, and takes the reference. */
void probe_print(struct probe *probe, json_t *result);
/* Metres, or null if there is no such length. */
json_t *probe_length(bool known, int64_t length_mm);
json_t *probe_point(struct point at);
/* An array with --json, and otherwise text. */
json_t *probe_points(const struct probe *probe, struct points points);
/* Its name, whether it is open and locked, and its transmission. */
json_t *probe_door(const struct probe *probe, uint32_t number);
/* As "[1.5, 0, 2]". */
void probe_put_point(struct bytes *text, struct point at);
/* Bad input, at the place where an end of a pair was given. The cause follows its point. */
enum status probe_refuse_end(const struct probe *probe, const struct pair *pair, size_t end,
                             const char *cause, struct error *error);

#endif
