/* What `troupe path`, `hear` and `bake` share: their options, and how they print results. */
#pragma once

#include "apps/cli/cli.h"
#include "apps/probe/pairs.h"
#include "apps/probe/probe_level.h"

/* clang-format off */
#define PROBE_OPTION_PAIRS \
    {"--pairs", "FILE", "two points a line, or a Moving AI .scen file", NULL, NULL}
#define PROBE_OPTION_QUIET {"--quiet", NULL, "do the same work, but print only totals", NULL, NULL}
#define PROBE_OPTION_FROM \
    {"--from", "X,Z", "with --to, one pair in place of --pairs; or X,Y,Z", NULL, NULL}
#define PROBE_OPTION_TO {"--to", "X,Z", "that pair's second point", NULL, NULL}
#define PROBE_OPTION_EXPLAIN \
    {"--explain", NULL, "tell the way taken, its doors, and why it failed", NULL, NULL}
#define CLI_OPTIONS_MESH \
    {"--scale", "N", "metres for each of a mesh's units (an FBX's own, or 1)", NULL, NULL}, \
    {"--up", "AXIS", "the mesh's axis that points up: y or z (an FBX's own, or y)", NULL, NULL}, \
    {"--radius", "M", "the radius of a walker (0.3; on a grid, at most 0.45 of a cell)", NULL, NULL}, \
    {"--height", "M", "its height (1.8)", NULL, NULL}, \
    {"--step", "M", "the highest step that it takes (0.4)", NULL, NULL}, \
    {"--slope", "DEGREES", "the steepest slope that it climbs (45)", NULL, NULL}
/* clang-format on */

struct probe {
    struct cli *cli;
    struct probe_level level;
    struct pairs pairs;
    bool quiet, explain;
    struct rows rows;           /* the table, once it has begun */
    const char *const *columns; /* those of the current result that are still to come */
};

/* Loads the command's LEVEL, and its pairs if it takes any, and calls `work`. A point that gives
 * only x and z is `height_mm` above the floor. */
enum status probe_run(struct cli *cli, int64_t height_mm,
                      enum status (*work)(struct probe *probe, struct error *error),
                      struct error *error);

/* A result is a row of the table, or with --json an object on its own line. Call probe_begin_result
 * with the column names, ending in NULL; then put a value for each; then call probe_end_result. */
void probe_begin_result(struct probe *probe, const char *const *columns);
void probe_put_integer(struct probe *probe, int64_t value);
void probe_put_bool(struct probe *probe, bool value);
/* Puts metres, or null unless `known`. */
void probe_put_length(struct probe *probe, bool known, int64_t length_mm);
void probe_put_points(struct probe *probe, struct points points);
void probe_end_result(struct probe *probe);

/* Opens a JSON object with the door's name, state and transmission. The caller closes it. */
void probe_begin_door(struct probe *probe, uint32_t number);
/* Appends "[1.5, 0, 2]" for each point, with spaces between. */
void probe_append_points(struct bytes *text, struct points points);
/* Appends "[1.5, 0, 2] to [3, 0, 4]". */
void probe_append_pair(struct bytes *text, const struct pair *pair);
/* Returns bad input, with the place where that end of the pair was given, its point, and `cause`.
 */
enum status probe_refuse_end(const struct probe *probe, const struct pair *pair, size_t end,
                             const char *cause, struct error *error);
/* Returns the radius that --radius gives, or else that of the level's walker. */
enum status probe_radius(const struct probe *probe, int32_t *radius_mm, struct error *error);
