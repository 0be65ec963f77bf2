/* The options that say how a mesh file, given by itself, becomes a level. */
#ifndef TROUPE_APPS_CLI_MESH_OPTIONS_H
#define TROUPE_APPS_CLI_MESH_OPTIONS_H

#include "apps/cli/cli.h"
#include "content/level/level_file.h"

/* clang-format off */
#define CLI_OPTIONS_MESH                                                                           \
    {"--scale", "N", "metres for each of a mesh's units (an FBX's own, or 1)", NULL, NULL},                         \
    {"--up", "AXIS", "the mesh's axis that points up: y or z (an FBX's own, or y)", NULL, NULL},                    \
    {"--radius", "M", "the radius of a walker on a mesh (0.3)", NULL, NULL},                       \
    {"--height", "M", "its height (1.8)", NULL, NULL},                                             \
    {"--step", "M", "the highest step that it takes (0.4)", NULL, NULL},                           \
    {"--slope", "DEGREES", "the steepest slope that it climbs (45)", NULL, NULL}
/* clang-format on */

/* Imports a mesh by those options. Any other file, which may not have them, is read as by
 * level_file_read. */
enum status cli_open_level(const struct cli *cli, const char *path, struct level **level,
                           struct bytes *text, struct error *error);

#endif
