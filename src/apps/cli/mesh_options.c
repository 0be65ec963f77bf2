/* The options that say how a mesh file, given by itself, becomes a level. */
#include "apps/cli/mesh_options.h"

#include "apps/import/import.h"
#include "base/decimal.h"

#include <string.h>

static enum status read_number(const struct cli *cli, const char *name, int places, int64_t least,
                               int64_t most, int64_t *value, struct error *error) {
    const char *text = cli_text(cli, name);
    char digits[2][DECIMAL_TEXT_SIZE];
    if (text && (decimal_parse(text, strlen(text), places, value) > DECIMAL_ROUNDED ||
                 *value < least || *value > most))
        return error_set(error, STATUS_BAD_INPUT, "%s takes a number from %s to %s", name,
                         decimal_format(least, places, digits[0]),
                         decimal_format(most, places, digits[1]));
    return STATUS_OK;
}

static enum status read_settings(const struct cli *cli, struct mesh_settings *settings,
                                 struct error *error) {
    struct walker_size *walker = &settings->walker;
    const struct {
        const char *name;
        int32_t least, most, *value;
    } sizes[] = {
        {"--radius", WALKER_LEAST_RADIUS_MM, WALKER_GREATEST_RADIUS_MM, &walker->radius_mm},
        {"--height", WALKER_LEAST_HEIGHT_MM, WALKER_GREATEST_HEIGHT_MM, &walker->height_mm},
        {"--step", 0, WALKER_GREATEST_HEIGHT_MM / 2, &walker->step_mm},
        {"--slope", 0, WALKER_GREATEST_SLOPE, &walker->slope},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        int64_t value = *sizes[i].value;
        if (read_number(cli, sizes[i].name, 3, sizes[i].least, sizes[i].most, &value, error))
            return error->status;
        *sizes[i].value = (int32_t)value;
    }
    const char *up = cli_text(cli, "--up");
    if (up && !level_file_parse_up(up, &settings->up))
        return error_set(error, STATUS_BAD_INPUT, "--up takes y or z");
    return read_number(cli, "--scale", LEVEL_SCALE_PLACES, 1, LEVEL_SCALE_LIMIT, &settings->scale,
                       error);
}

enum status cli_open_level(const struct cli *cli, const char *path, struct level **level,
                           struct bytes *text, struct error *error) {
    static const struct cli_option options[] = {CLI_OPTIONS_MESH};
    struct mesh_settings settings = MESH_DEFAULT_SETTINGS;
    if (level_file_is_mesh(path))
        return read_settings(cli, &settings, error)
                   ? error->status
                   : level_file_import((struct mesh_file){.path = path}, settings, &mesh_importer,
                                       level, error);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (cli_has(cli, options[i].name))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s is for a mesh file that is given by itself; a scenario has such "
                             "keys under \"level\"",
                             options[i].name);
    return level_file_read(path, level, text, error);
}
