/* troupe path: plans paths between pairs of points. */
#include "base/decimal.h"
#include "base/fixed.h"
#include "cli/json.h"
#include "cli/probe.h"
#include "nav/nav.h"

static json_t *points_as_array(struct points points) {
    json_t *array = json_array();
    for (size_t i = 0; i < points.count; i++) {
        struct point at = points.items[i];
        json_t *point = json_pack("[ooo]", cli_json_decimal(at.x, 3), cli_json_decimal(at.y, 3),
                                  cli_json_decimal(at.z, 3));
        if (json_array_append_new(array, point) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static json_t *points_as_text(struct points points) {
    struct bytes text = {0};
    char digits[3][DECIMAL_TEXT_SIZE];
    for (size_t i = 0; i < points.count; i++)
        bytes_printf(&text, "%s[%s, %s, %s]", i ? " " : "",
                     decimal_format(points.items[i].x, 3, digits[0]),
                     decimal_format(points.items[i].y, 3, digits[1]),
                     decimal_format(points.items[i].z, 3, digits[2]));
    json_t *result = text.failed ? NULL : json_string(bytes_text(&text));
    bytes_release(&text);
    return result;
}

static void print_path(struct probe *probe, const struct pair *pair, const struct nav_path *path) {
    json_t *points = cli_has(probe->cli, "--json") ? points_as_array(path->points)
                                                   : points_as_text(path->points);
    probe_print(probe,
                json_pack("{sI sb so so so}", "line", (json_int_t)pair->line, "found", path->found,
                          "grid_length", probe_length(path->found, path->grid_length_mm), "length",
                          probe_length(path->found, path->length_mm), "points", points));
}

static enum status plan_pairs(struct probe *probe, struct error *error) {
    struct nav *nav = NULL;
    enum status status = nav_create(probe->world, &nav, error);
    int64_t found = 0;
    int64_t total_mm = 0;
    for (size_t i = 0;
         i < probe->pairs.count && status == STATUS_OK && !output_stopped(probe->cli->out); i++) {
        const struct pair *pair = &probe->pairs.items[i];
        struct nav_path path;
        status = nav_plan(nav, pair->ends[0], pair->ends[1], &path, error);
        found += path.found;
        total_mm += path.length_mm;
        if (status == STATUS_OK && !probe->quiet)
            print_path(probe, pair, &path);
    }
    nav_destroy(nav);
    if (status == STATUS_OK && probe->quiet)
        probe_print(probe,
                    json_pack("{sI sI so}", "pairs", (json_int_t)probe->pairs.count, "found",
                              (json_int_t)found, "mean_length",
                              probe_length(found, fixed_scale(total_mm, 1, fixed_max(found, 1)))));
    return status;
}

static enum status run(struct cli *cli, struct error *error) {
    return probe_run(cli, 0, plan_pairs, error);
}

const struct cli_command cli_path_command = {
    .name = "path",
    .summary = "plan paths between pairs of points",
    .usage = "LEVEL --pairs FILE [OPTIONS]",
    .description = "Plans a path for each pair, as a walker would. LEVEL is a text grid, a Moving "
                   "AI map or a scenario. A pair is \"x z x z\" or \"x y z x y z\", in metres. A "
                   "pair with an end off the floor is not found. With --json, each pair's result "
                   "is one line.",
    .examples = {"troupe path town.map --pairs town.map.scen --quiet",
                 "troupe path scenario.yaml --pairs pairs.txt --json -o paths.jsonl"},
    .options = {PROBE_OPTION_PAIRS, PROBE_OPTION_QUIET, CLI_OPTION_JSON, CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
