/* What the commands that question a level share. */
#include "cli/probe.h"

#include "base/file.h"
#include "cli/json.h"
#include "content/content.h"
#include "world/grid.h"

#include <string.h>
#include <strings.h>

enum { METRE_MM = 1000 };

/* Every scenario has the key "troupe", and no grid has such a word. */
static bool is_scenario(const char *path, const char *text) {
    static const char *const extensions[] = {".yaml", ".yml", ".json"};
    const char *extension = strrchr(file_name(path), '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++)
        if (strcasecmp(extension, extensions[i]) == 0)
            return true;
    return strstr(text, "troupe");
}

static enum status load_level(struct probe *probe, const char *path, struct error *error) {
    struct bytes text = {0};
    enum status status = file_read_text(path, LEVEL_FILE_LIMIT, &text, error);
    if (status == STATUS_OK && is_scenario(path, bytes_text(&text)))
        status = content_load(path, &probe->content, error);
    else if (status == STATUS_OK && text.failed)
        status = error_no_memory(error);
    else if (status == STATUS_OK)
        status = level_read_grid(&(struct grid_source){.file = path, .text = bytes_span(&text)},
                                 &probe->level, error);
    bytes_release(&text);
    return status;
}

static enum status load(struct probe *probe, int64_t height_mm, struct error *error) {
    const struct cli *cli = probe->cli;
    if (cli_require(cli, "--pairs", error) != STATUS_OK ||
        load_level(probe, cli->operands[0], error) != STATUS_OK ||
        (probe->content ? content_make_world(probe->content, &probe->world, error)
                        : world_create(probe->level, &probe->world, error)) != STATUS_OK)
        return error->status;
    const struct grid *grid = world_grid(probe->world);
    struct pairs_source source = {cli_text(cli, "--pairs"), grid ? grid->cell_mm : METRE_MM,
                                  height_mm};
    return pairs_read(&source, &probe->pairs, error);
}

enum status probe_run(struct cli *cli, int64_t height_mm,
                      enum status (*work)(struct probe *probe, struct error *error),
                      struct error *error) {
    struct probe probe = {.cli = cli, .quiet = cli_has(cli, "--quiet")};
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
