/* troupe path: plans paths between pairs of points. */
#include "apps/cli/mesh_options.h"
#include "apps/cli/path_result.h"
#include "base/fixed.h"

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
        if (status == STATUS_OK && probe->explain)
            status = path_explain(probe, nav, pair, &path, error);
        else if (status == STATUS_OK && !probe->quiet)
            probe_print(probe, path_result(probe, pair, &path));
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
    .usage = "LEVEL (--pairs FILE | --from X,Z --to X,Z) [OPTIONS]",
    .description = "Plans a path for each pair, as a walker would. LEVEL is a text grid, a Moving "
                   "AI map, a mesh, a baked level or a scenario. A pair is \"x z x z\" or \"x y z "
                   "x y z\", in metres. A "
                   "pair with an end off the floor is not found. With --json, each pair's result "
                   "is one line.",
    .examples = {"troupe path town.map --pairs town.map.scen --quiet",
                 "troupe path scenario.yaml --pairs pairs.txt --json -o paths.jsonl",
                 "troupe path scenario.yaml --from 1.5,1.5 --to 8,2 --explain"},
    .options = {PROBE_OPTION_PAIRS, PROBE_OPTION_FROM, PROBE_OPTION_TO, PROBE_OPTION_EXPLAIN,
                PROBE_OPTION_QUIET, CLI_OPTIONS_MESH, CLI_OPTION_JSON, CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
