/* `troupe path`: plan paths between pairs of points. */
#include "apps/cli/probe.h"
#include "base/decimal.h"
#include "nav/diagnosis.h"

static const struct {
    const char *name, *words;
    const char *way, *nearest; /* what introduces each, if the fault has it */
} faults[] = {
    [FAULT_NONE] = {NULL, "there is a path", .way = "the way is"},
    [FAULT_FROM_OFF_FLOOR] = {"from_off_floor", "no path, because the start is off the floor",
                              .nearest = "floor"},
    [FAULT_TO_OFF_FLOOR] = {"to_off_floor", "no path, because the goal is off the floor",
                            .nearest = "floor"},
    [FAULT_LOCKED_DOOR] = {"locked_door", "no path, because of a locked door",
                           .way = "unlocked, the way would be"},
    [FAULT_NO_CONNECTION] = {"no_connection", "no path, because their floors are not connected",
                             .nearest = "that can be reached"},
    [FAULT_TO_IN_SOLID] = {"to_in_solid", "no path, because the goal is inside a solid",
                           .nearest = "that can be reached"},
    [FAULT_SOLID] = {"solid", "no path, because a solid is in the way",
                     .way = "cleared, the way would be"},
    [FAULT_TOO_WIDE] = {"too_wide", "no path, because the walker is too wide",
                        .way = "the way would then be"},
};

static struct nav_links links_of(const struct probe *probe) {
    return probe->level.content ? probe->level.content->links : (struct nav_links){0};
}

static int64_t length_before_mm(const struct way *way, size_t crossing) {
    return points_length(
        (struct points){way->points.items, way->crossings.items[crossing].point + 1});
}

static void put_links(struct probe *probe, const struct way *way) {
    struct writer *json = probe->cli->json;
    if (!json) {
        for (size_t i = 0; i < way->crossings.count; i++)
            bytes_printf(&probe->rows.value, "%s%s", i ? " " : "",
                         way->crossings.items[i].link->name);
        rows_built_text(&probe->rows);
        return;
    }
    writer_begin_array(json, *probe->columns++);
    for (size_t i = 0; i < way->crossings.count; i++) {
        writer_begin_object(json, NULL);
        writer_text(json, "name", way->crossings.items[i].link->name);
        writer_decimal(json, "after_m", length_before_mm(way, i), 3);
        writer_end_object(json);
    }
    writer_end_array(json);
}

static void begin_result(struct probe *probe, const struct pair *pair, const struct way *way) {
    static const char *const columns[][7] = {
        {"line", "found", "grid_length", "length", "points"},
        {"line", "found", "grid_length", "length", "links", "points"}};
    bool found = way->points.count > 0;
    bool has_links = links_of(probe).count > 0;
    probe_begin_result(probe, columns[has_links]);
    probe_put_integer(probe, pair->line);
    probe_put_bool(probe, found);
    probe_put_length(probe, found, way->grid_length_mm);
    probe_put_length(probe, found, points_length(way->points));
    if (has_links)
        put_links(probe, way);
    probe_put_points(probe, way->points);
}

static void put_way_if(struct writer *json, const char *key, bool applies, const struct way *way) {
    if (!applies) {
        writer_null(json, key);
        return;
    }
    writer_begin_object(json, key);
    writer_decimal(json, "length", points_length(way->points), 3);
    writer_value(json, "points", &type_points, &way->points);
    writer_end_object(json);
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
    enum path_fault fault = diagnosis->fault;
    put_way_if(json, "unlocked", fault == FAULT_LOCKED_DOOR, &diagnosis->way);
    writer_begin_array(json, "solids");
    for (size_t i = 0; i < diagnosis->solids.count; i++)
        writer_text(json, NULL, diagnosis->solids.items[i]);
    writer_end_array(json);
    writer_value(json, "fitting_radius", &type_maybe_milli,
                 &(struct maybe_int){fault == FAULT_TOO_WIDE, diagnosis->fitting_radius_mm});
    put_way_if(json, "cleared", fault == FAULT_SOLID || fault == FAULT_TOO_WIDE, &diagnosis->way);
    writer_value(json, "nearest", &type_maybe_point,
                 &(struct maybe_point){diagnosis->has_nearest, diagnosis->nearest});
    probe_end_result(probe);
}

/* Prints the links from number `next` on that begin before `until_mm`. Returns the next one. */
static size_t print_links(struct probe *probe, const struct way *way, size_t next,
                          int64_t until_mm) {
    char digits[DECIMAL_TEXT_SIZE];
    for (; next < way->crossings.count && length_before_mm(way, next) < until_mm; next++)
        output_line(probe->cli->out, "  after %s m: the link %s",
                    decimal_format(length_before_mm(way, next), 3, digits),
                    way->crossings.items[next].link->name);
    return next;
}

static void print_explanation(struct probe *probe, const struct pair *pair,
                              const struct diagnosis *diagnosis) {
    struct output *out = probe->cli->out;
    char digits[DECIMAL_TEXT_SIZE];
    char room[PROBE_DOOR_NAME_SIZE];
    struct bytes text = {0};
    probe_append_pair(&text, pair);
    bytes_printf(&text, ": %s", faults[diagnosis->fault].words);
    for (size_t i = 0; i < diagnosis->solids.count; i++)
        bytes_printf(&text, "%s%s", i ? ", " : "\n  solids: ", diagnosis->solids.items[i]);
    if (diagnosis->fault == FAULT_TOO_WIDE)
        bytes_printf(&text, "\n  a radius of %s m would fit",
                     decimal_format(diagnosis->fitting_radius_mm, 3, digits));
    if (diagnosis->way.points.count)
        bytes_printf(&text, "\n  %s %s m: ", faults[diagnosis->fault].way,
                     decimal_format(points_length(diagnosis->way.points), 3, digits));
    probe_append_points(&text, diagnosis->way.points);
    if (diagnosis->has_nearest) {
        bytes_printf(&text, "\n  the nearest %s is ", faults[diagnosis->fault].nearest);
        probe_append_points(&text, (struct points){&diagnosis->nearest, 1});
    }
    bytes_append_text(&text, "\n");
    output_drain(out, &text);
    bytes_release(&text);
    size_t links = 0;
    for (size_t i = 0; i < diagnosis->doors.count; i++) {
        const struct door_crossing *crossing = &diagnosis->doors.items[i];
        const struct door *door = world_door(probe->level.world, crossing->door);
        links = print_links(probe, &diagnosis->way, links, crossing->enter_mm);
        output_line(out, "  after %s m: the door %s, %s%s",
                    decimal_format(crossing->enter_mm, 3, digits),
                    probe_level_door_name(&probe->level, crossing->door, room),
                    door->open ? "open" : "closed", door->locked ? " and locked" : "");
    }
    print_links(probe, &diagnosis->way, links, INT64_MAX);
}

static enum status explain_pair(struct probe *probe, const struct diagnosis_query *query,
                                const struct pair *pair, const struct way *way,
                                struct error *error) {
    /* First, since the diagnosis plans again, which overwrites the path's points. */
    if (probe->cli->json)
        begin_result(probe, pair, way);
    struct diagnosis diagnosis;
    enum status status = diagnosis_make(query, &diagnosis, error);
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
    struct link_planner *links = link_planner_create(probe->level.world, nav, links_of(probe));
    enum status status = links ? STATUS_OK : error_no_memory(error);
    if (links)
        link_planner_set_radius(links, radius_mm);
    int64_t found = 0;
    int64_t total_mm = 0;
    for (size_t i = 0; i < probe->pairs.count && !status && !output_stopped(probe->cli->out); i++) {
        const struct pair *pair = &probe->pairs.items[i];
        struct way way;
        status = links_plan(links, pair->ends[0], pair->ends[1], &way, error);
        found += way.points.count > 0;
        total_mm += points_length(way.points);
        if (!status && probe->explain) {
            const struct diagnosis_query query = {
                probe->level.world, nav, links, radius_mm, {pair->ends[0], pair->ends[1]}};
            status = explain_pair(probe, &query, pair, &way, error);
        } else if (!status && !probe->quiet) {
            begin_result(probe, pair, &way);
            probe_end_result(probe);
        }
    }
    link_planner_destroy(links);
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
