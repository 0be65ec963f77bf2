/* Reading the options of the commands that query a level, and printing their results. */
#include "apps/cli/probe.h"

#include "base/decimal.h"

#include <string.h>

static const char *const end_options[] = {"--from", "--to"};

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

static enum status read_mesh_settings(const struct cli *cli, struct mesh_settings *settings,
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

/* Only `path` plans for a walker on any kind of level. */
static bool takes_any_radius(const struct cli *cli) {
    return strcmp(cli->command->name, "path") == 0;
}

static enum status refuse_mesh_options(const struct cli *cli, struct error *error) {
    static const struct cli_option options[] = {CLI_OPTIONS_MESH};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (cli_has(cli, options[i].name) &&
            !(takes_any_radius(cli) && strcmp(options[i].name, "--radius") == 0))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s is for a mesh file that is given by itself; a scenario has such "
                             "keys under \"level\"",
                             options[i].name);
    return STATUS_OK;
}

enum status probe_radius(const struct probe *probe, int32_t *radius_mm, struct error *error) {
    const struct level *level = world_level(probe->level.world);
    const struct content *content = probe->level.content;
    int64_t value = content ? content->walker_radius_mm : level_walker_radius_mm(level);
    enum status status = read_number(
        probe->cli, "--radius", 3, level_mesh(level) ? WALKER_LEAST_RADIUS_MM : 0,
        level_mesh(level) ? WALKER_GREATEST_RADIUS_MM : BODY_GREATEST_RADIUS_MM, &value, error);
    *radius_mm = (int32_t)value;
    return status;
}

static enum status check_pair_options(const struct cli *cli, struct error *error) {
    if (cli_exclusive(cli, "--explain", "--quiet", error))
        return error->status;
    if (!cli_has(cli, "--from") && !cli_has(cli, "--to"))
        return cli_require(cli, "--pairs", error);
    for (size_t i = 0; i < COUNT_OF(end_options); i++)
        if (cli_exclusive(cli, "--pairs", end_options[i], error) ||
            cli_require(cli, end_options[i], error))
            return error->status;
    return STATUS_OK;
}

static enum status load(struct probe *probe, int64_t height_mm, struct error *error) {
    const struct cli *cli = probe->cli;
    const char *path = cli->operands[0];
    struct mesh_settings settings = MESH_DEFAULT_SETTINGS;
    bool takes_pairs = cli_option_row(cli->command, "--pairs") >= 0;
    if ((takes_pairs && check_pair_options(cli, error)) ||
        (level_file_is_mesh(path) ? read_mesh_settings(cli, &settings, error)
                                  : refuse_mesh_options(cli, error)) ||
        probe_level_load(path, settings, &probe->level, error))
        return error->status;
    if (!takes_pairs)
        return STATUS_OK;
    const struct content *content = probe->level.content;
    if (content && content_add_solids(content, content->seed, probe->level.world, error))
        return error->status;
    const struct level *level = world_level(probe->level.world);
    const char *const ends[] = {cli_text(cli, "--from"), cli_text(cli, "--to")};
    if (ends[0])
        return pairs_of_ends(end_options, ends, level, height_mm, &probe->pairs, error);
    return pairs_read(&(struct pairs_source){cli_text(cli, "--pairs"), height_mm, level},
                      &probe->pairs, error);
}

enum status probe_run(struct cli *cli, int64_t height_mm,
                      enum status (*work)(struct probe *probe, struct error *error),
                      struct error *error) {
    struct probe probe = {
        .cli = cli, .quiet = cli_has(cli, "--quiet"), .explain = cli_has(cli, "--explain")};
    enum status status = load(&probe, height_mm, error);
    if (status == STATUS_OK)
        status = work(&probe, error);
    if (probe.rows.out)
        rows_end(&probe.rows);
    bytes_release(&probe.pairs.storage);
    probe_level_release(&probe.level);
    return status;
}

void probe_begin_result(struct probe *probe, const char *const *columns) {
    probe->columns = columns;
    if (probe->cli->json) {
        writer_begin_object(probe->cli->json, NULL);
    } else if (!probe->rows.out) {
        rows_begin(&probe->rows, probe->cli->out, ROWS_TABLE);
        rows_columns(&probe->rows, columns);
    }
}

void probe_put_integer(struct probe *probe, int64_t value) {
    if (probe->cli->json)
        writer_int(probe->cli->json, *probe->columns++, value);
    else
        rows_integer(&probe->rows, value);
}

void probe_put_bool(struct probe *probe, bool value) {
    if (probe->cli->json)
        writer_bool(probe->cli->json, *probe->columns++, value);
    else
        rows_text(&probe->rows, value ? "yes" : "no");
}

void probe_put_length(struct probe *probe, bool known, int64_t length_mm) {
    struct writer *json = probe->cli->json;
    if (json)
        writer_value(json, *probe->columns++, &type_maybe_milli,
                     &(struct maybe_int){known, length_mm});
    else if (known)
        rows_decimal(&probe->rows, length_mm, 3);
    else
        rows_null(&probe->rows);
}

void probe_put_points(struct probe *probe, struct points points) {
    if (probe->cli->json) {
        writer_value(probe->cli->json, *probe->columns++, &type_points, &points);
        return;
    }
    probe_append_points(&probe->rows.value, points);
    rows_built_text(&probe->rows);
}

void probe_end_result(struct probe *probe) {
    if (probe->cli->json)
        output_end_json(probe->cli->out, probe->cli->json);
}

void probe_begin_door(struct probe *probe, uint32_t number) {
    struct writer *json = probe->cli->json;
    const struct door *door = world_door(probe->level.world, number);
    char room[PROBE_DOOR_NAME_SIZE];
    writer_begin_object(json, NULL);
    writer_text(json, "name", probe_level_door_name(&probe->level, number, room));
    writer_bool(json, "open", door->open);
    writer_bool(json, "locked", door->locked);
    writer_decimal(json, "transmission", door->transmission, 3);
}

void probe_append_points(struct bytes *text, struct points points) {
    char digits[3][DECIMAL_TEXT_SIZE];
    for (size_t i = 0; i < points.count; i++) {
        struct point at = points.items[i];
        bytes_printf(text, "%s[%s, %s, %s]", i ? " " : "", decimal_format(at.x, 3, digits[0]),
                     decimal_format(at.y, 3, digits[1]), decimal_format(at.z, 3, digits[2]));
    }
}

void probe_append_pair(struct bytes *text, const struct pair *pair) {
    probe_append_points(text, (struct points){&pair->ends[0], 1});
    bytes_append_text(text, " to ");
    probe_append_points(text, (struct points){&pair->ends[1], 1});
}

enum status probe_refuse_end(const struct probe *probe, const struct pair *pair, size_t end,
                             const char *cause, struct error *error) {
    struct bytes text = {0};
    if (pair->line)
        bytes_printf(&text, "%s:%u:%u: ", cli_text(probe->cli, "--pairs"), pair->line,
                     pair->columns[end]);
    else
        bytes_printf(&text, "%s: ", end_options[end]);
    probe_append_points(&text, (struct points){&pair->ends[end], 1});
    error_set(error, STATUS_BAD_INPUT, "%s %s", bytes_text(&text), cause);
    bytes_release(&text);
    return STATUS_BAD_INPUT;
}
