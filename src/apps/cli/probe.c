/* What the commands that question a level share. */
#include "apps/cli/probe.h"

#include "apps/cli/json.h"
#include "apps/cli/mesh_options.h"
#include "apps/import/import.h"
#include "base/decimal.h"
#include "base/text.h"
#include "content/content.h"
#include "platform/file.h"
#include "world/overlay.h"

#include <string.h>

static const char *const end_options[] = {"--from", "--to"};

/* Every scenario has the key "troupe", and no grid has such a word. */
static bool is_scenario(const char *path, const char *text) {
    static const char *const extensions[] = {".yaml", ".yml", ".json"};
    const char *extension = strrchr(file_name(path), '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++)
        if (text_equal_any_case(extension, extensions[i]))
            return true;
    return strstr(text, "troupe");
}

static enum status load_level(struct probe *probe, const char *path, struct error *error) {
    struct bytes text = {0};
    enum status status = cli_open_level(probe->cli, path, &probe->level, &text, error);
    if (probe->level)
        return STATUS_OK;
    if (status == STATUS_OK && is_scenario(path, bytes_text(&text)))
        status = content_load(path, &mesh_importer, &probe->content, error);
    else if (status == STATUS_OK && text.failed)
        status = error_no_memory(error);
    else if (status == STATUS_OK)
        status = level_read_grid(&(struct grid_source){.file = path, .text = bytes_span(&text)},
                                 &probe->level, error);
    bytes_release(&text);
    return status;
}

static enum status check_options(const struct cli *cli, struct error *error) {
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
    bool takes_pairs = cli_option_row(cli->command, "--pairs") >= 0;
    if ((takes_pairs && check_options(cli, error) != STATUS_OK) ||
        load_level(probe, cli->operands[0], error) != STATUS_OK ||
        (probe->content ? content_make_world(probe->content, &probe->world, error)
                        : world_create(probe->level, &probe->world, error)) != STATUS_OK)
        return error->status;
    if (!takes_pairs)
        return STATUS_OK;
    const char *const ends[] = {cli_text(cli, "--from"), cli_text(cli, "--to")};
    if (ends[0])
        return pairs_of_ends(end_options, ends, world_level(probe->world), height_mm, &probe->pairs,
                             error);
    struct pairs_source source = {cli_text(cli, "--pairs"), height_mm, world_level(probe->world)};
    return pairs_read(&source, &probe->pairs, error);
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
    world_destroy(probe.world);
    level_destroy(probe.level);
    if (probe.content)
        content_destroy(probe.content);
    return status;
}

static void print_cell(struct rows *rows, const json_t *value) {
    if (json_is_boolean(value))
        rows_text(rows, json_is_true(value) ? "yes" : "no");
    else if (json_is_integer(value))
        rows_integer(rows, json_integer_value(value));
    else if (json_is_real(value))
        rows_real(rows, json_real_value(value));
    else
        rows_text(rows, json_string_value(value));
}

void probe_print(struct probe *probe, json_t *result) {
    if (!result || cli_has(probe->cli, "--json")) {
        output_json(probe->cli->out, result);
        return;
    }
    const char *name = NULL;
    json_t *value = NULL;
    if (!probe->rows.out) {
        rows_begin(&probe->rows, probe->cli->out, ROWS_TABLE);
        json_object_foreach(result, name, value) {
            rows_column(&probe->rows, name);
        }
    }
    json_object_foreach(result, name, value) {
        print_cell(&probe->rows, value);
    }
    json_decref(result);
}

json_t *probe_length(bool known, int64_t length_mm) {
    return known ? cli_json_decimal(length_mm, 3) : json_null();
}

json_t *probe_point(struct point at) {
    return json_pack("[ooo]", cli_json_decimal(at.x, 3), cli_json_decimal(at.y, 3),
                     cli_json_decimal(at.z, 3));
}

void probe_put_point(struct bytes *text, struct point at) {
    char digits[3][DECIMAL_TEXT_SIZE];
    bytes_printf(text, "[%s, %s, %s]", decimal_format(at.x, 3, digits[0]),
                 decimal_format(at.y, 3, digits[1]), decimal_format(at.z, 3, digits[2]));
}

static json_t *points_as_text(struct points points) {
    struct bytes text = {0};
    for (size_t i = 0; i < points.count; i++) {
        bytes_append_text(&text, i ? " " : "");
        probe_put_point(&text, points.items[i]);
    }
    json_t *result = text.failed ? NULL : json_string(bytes_text(&text));
    bytes_release(&text);
    return result;
}

json_t *probe_points(const struct probe *probe, struct points points) {
    if (!cli_has(probe->cli, "--json"))
        return points_as_text(points);
    json_t *array = json_array();
    for (size_t i = 0; i < points.count; i++) {
        if (json_array_append_new(array, probe_point(points.items[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

json_t *probe_door(const struct probe *probe, uint32_t number) {
    const struct door *door = world_door(probe->world, number);
    json_t *name = probe->content ? cli_json_text(probe->content->doors.items[number - 1].name)
                                  : json_sprintf("door_%u", number);
    return json_pack("{so sb sb so}", "name", name, "open", door->open, "locked", door->locked,
                     "transmission", cli_json_decimal(door->transmission, 3));
}

enum status probe_refuse_end(const struct probe *probe, const struct pair *pair, size_t end,
                             const char *cause, struct error *error) {
    struct bytes text = {0};
    if (pair->line)
        bytes_printf(&text, "%s:%u:%u: ", cli_text(probe->cli, "--pairs"), pair->line,
                     pair->columns[end]);
    else
        bytes_printf(&text, "%s: ", end_options[end]);
    probe_put_point(&text, pair->ends[end]);
    error_set(error, STATUS_BAD_INPUT, "%s %s", bytes_text(&text), cause);
    bytes_release(&text);
    return STATUS_BAD_INPUT;
}
