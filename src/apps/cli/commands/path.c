/* `troupe path`: plan paths between pairs of points. */
#include "apps/cli/probe.h"
#include "base/decimal.h"
#include "nav/diagnosis.h"

static const struct {
    const char *name, *words;
} faults[] = {
    [FAULT_NONE] = {NULL, "there is a path"},
    [FAULT_FROM_OFF_FLOOR] = {"from_off_floor", "no path, because the start is off the floor"},
    [FAULT_TO_OFF_FLOOR] = {"to_off_floor", "no path, because the goal is off the floor"},
    [FAULT_LOCKED_DOOR] = {"locked_door", "no path, because of a locked door"},
    [FAULT_NO_CONNECTION] = {"no_connection", "no path, because their floors are not connected"},
};

static void begin_result(struct probe *probe, const struct pair *pair,
                         const struct nav_path *path) {
    static const char *const columns[] = {"line", "found", "grid_length", "length", "points", NULL};
    probe_begin_result(probe, columns);
    probe_put_integer(probe, pair->line);
    probe_put_bool(probe, path->found);
    probe_put_length(probe, path->found, path->grid_length_mm);
    probe_put_length(probe, path->found, path->length_mm);
    probe_put_points(probe, path->points);
}

static void end_json_explanation(struct probe *probe, const struct diagnosis *diagnosis) {
    struct writer *json = probe->cli->json;
    writer_text(json, "reason", faults[diagnosis->fault].name);
    writer_begin_array(json, "doors");
    for (size_t i = 0; i < diagnosis->doors.count; i++) {
        probe_begin_door(probe, diagnosis->doors.items[i].door);
        writer_decimal(json, "after_m", diagnosis->doors.items[i].enter_mm, 3);
        writer_end_object(json);
    }
    writer_end_array(json);
    if (diagnosis->fault == FAULT_LOCKED_DOOR) {
        writer_begin_object(json, "unlocked");
        writer_decimal(json, "length", diagnosis->way.length_mm, 3);
        writer_value(json, "points", &type_points, &diagnosis->way.points);
        writer_end_object(json);
    } else {
        writer_null(json, "unlocked");
    }
    writer_value(json, "nearest", &type_maybe_point,
                 &(struct maybe_point){diagnosis->has_nearest, diagnosis->nearest});
    probe_end_result(probe);
}

static void print_explanation(struct probe *probe, const struct pair *pair,
                              const struct diagnosis *diagnosis) {
    struct output *out = probe->cli->out;
    char digits[DECIMAL_TEXT_SIZE];
    char room[PROBE_DOOR_NAME_SIZE];
    struct bytes text = {0};
    probe_append_pair(&text, pair);
    bytes_printf(&text, ": %s", faults[diagnosis->fault].words);
    if (diagnosis->way.found)
        bytes_printf(
            &text, "\n  %s %s m: ", diagnosis->fault ? "unlocked, the way would be" : "the way is",
            decimal_format(diagnosis->way.length_mm, 3, digits));
    probe_append_points(&text, diagnosis->way.points);
    if (diagnosis->has_nearest) {
        bytes_printf(&text, "\n  the nearest %s is ",
                     diagnosis->fault == FAULT_NO_CONNECTION ? "that can be reached" : "floor");
        probe_append_points(&text, (struct points){&diagnosis->nearest, 1});
    }
    bytes_append_text(&text, "\n");
    output_drain(out, &text);
    bytes_release(&text);
    for (size_t i = 0; i < diagnosis->doors.count; i++) {
        const struct door_crossing *crossing = &diagnosis->doors.items[i];
        const struct door *door = world_door(probe->level.world, crossing->door);
        output_line(out, "  after %s m: the door %s, %s%s",
                    decimal_format(crossing->enter_mm, 3, digits),
                    probe_level_door_name(&probe->level, crossing->door, room),
                    door->open ? "open" : "closed", door->locked ? " and locked" : "");
    }
}

static enum status explain_pair(struct probe *probe, struct nav *nav, const struct pair *pair,
                                const struct nav_path *path, struct error *error) {
    /* First, since the diagnosis plans again, which overwrites the path's points. */
    if (probe->cli->json)
        begin_result(probe, pair, path);
    struct diagnosis diagnosis;
    enum status status =
        diagnosis_make(probe->level.world, nav, pair->ends[0], pair->ends[1], &diagnosis, error);
    if (!status && probe->cli->json)
        end_json_explanation(probe, &diagnosis);
    else if (!status)
        print_explanation(probe, pair, &diagnosis);
    pool_release(&diagnosis.pool);
    return status;
}

static enum status plan_pairs(struct probe *probe, struct error *error) {
    static const char *const totals[] = {"pairs", "found", "mean_length", NULL};
    struct nav *nav = NULL;
    int32_t radius_mm = 0;
    if (probe_radius(probe, &radius_mm, error) || nav_create(probe->level.world, &nav, error))
        return error->status;
    nav_set_radius(nav, radius_mm);
    enum status status = STATUS_OK;
    int64_t found = 0;
    int64_t total_mm = 0;
    for (size_t i = 0; i < probe->pairs.count && !status && !output_stopped(probe->cli->out); i++) {
        const struct pair *pair = &probe->pairs.items[i];
        struct nav_path path;
        status = nav_plan(nav, pair->ends[0], pair->ends[1], &path, error);
        found += path.found;
        total_mm += path.length_mm;
        if (!status && probe->explain) {
            status = explain_pair(probe, nav, pair, &path, error);
        } else if (!status && !probe->quiet) {
            begin_result(probe, pair, &path);
            probe_end_result(probe);
        }
    }
    nav_destroy(nav);
    if (!status && probe->quiet) {
        probe_begin_result(probe, totals);
        probe_put_integer(probe, (int64_t)probe->pairs.count);
        probe_put_integer(probe, found);
        probe_put_length(probe, found, fixed_scale(total_mm, 1, fixed_max(found, 1)));
        probe_end_result(probe);
    }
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
