/* `troupe hear`: check whether a noise at one point is heard at another. */
#include "apps/cli/probe.h"
#include "base/decimal.h"

/* Consecutive pairs with the same source are checked as one noise, up to this many at once. */
enum { MOST_LISTENERS = 64 };

static const struct {
    const char *name, *words;
} verdicts[] = {
    [HEARING_CLEAR_LINE] = {NULL, "heard in a straight line"},
    [HEARING_WAY_ROUND] = {NULL, "heard by a way round"},
    [HEARING_SOURCE_IN_WALL] = {"source_in_wall", "not heard, because the source is in a wall"},
    [HEARING_EAR_IN_WALL] = {"ear_in_wall", "not heard, because the ear is in a wall"},
    [HEARING_OUT_OF_RANGE] = {"out_of_range",
                              "not heard, because even a straight line is out of range"},
    [HEARING_WAY_TOO_LONG] = {"way_too_long", "not heard, because the way round is too long"},
    [HEARING_DOORS_IN_THE_WAY] = {"closed_door", "not heard, because of a closed door"},
    [HEARING_NO_WAY] = {"no_way",
                        "not heard, because no way through the air is within 100 m of the range"},
};

static void begin_result(struct probe *probe, const struct pair *pair,
                         const struct hearing_check *check) {
    static const char *const columns[] = {"line", "heard", "direct_m", "path_m", NULL};
    probe_begin_result(probe, columns);
    probe_put_integer(probe, pair->line);
    probe_put_bool(probe, check->heard);
    probe_put_length(probe, true, check->direct_mm);
    probe_put_length(probe, check->heard, check->path_mm);
}

static void print_json_explanation(struct probe *probe, const struct pair *pair,
                                   const struct hearing_check *check,
                                   const struct hearing_way *way) {
    struct writer *json = probe->cli->json;
    begin_result(probe, pair, check);
    writer_text(json, "reason", verdicts[way->verdict].name);
    writer_value(json, "way_m", &type_maybe_milli,
                 &(struct maybe_int){way->points.count, way->length_mm});
    writer_value(json, "points", &type_points, &way->points);
    writer_begin_array(json, "doors");
    for (size_t i = 0; i < way->door_count; i++) {
        probe_begin_door(probe, way->doors[i].number);
        writer_end_object(json);
    }
    writer_end_array(json);
    writer_decimal(json, "gain", way->gain, 3);
    probe_end_result(probe);
}

static void print_explanation(struct probe *probe, const struct pair *pair,
                              const struct hearing_check *check, const struct hearing_way *way) {
    struct output *out = probe->cli->out;
    char digits[2][DECIMAL_TEXT_SIZE];
    char room[PROBE_DOOR_NAME_SIZE];
    struct bytes text = {0};
    probe_append_pair(&text, pair);
    bytes_printf(&text, ": %s\n  they are %s m apart, and the range is %s m",
                 verdicts[way->verdict].words, decimal_format(check->direct_mm, 3, digits[0]),
                 decimal_format(check->range_mm, 3, digits[1]));
    if (way->points.count)
        bytes_printf(&text, "\n  the way is %s m: ", decimal_format(way->length_mm, 3, digits[0]));
    probe_append_points(&text, way->points);
    bytes_append_text(&text, "\n");
    output_drain(out, &text);
    bytes_release(&text);
    for (size_t i = 0; i < way->door_count; i++) {
        const struct door *state = &way->doors[i].state;
        output_line(out, "  through the door %s, %s%s",
                    probe_level_door_name(&probe->level, way->doors[i].number, room),
                    state->open ? "open" : "closed, with transmission ",
                    state->open ? "" : decimal_format(state->transmission, 3, digits[0]));
    }
    if (way->gain < FIXED_ONE)
        output_line(
            out, "  which leaves %s m of the range",
            decimal_format(fixed_scale(check->range_mm, way->gain, FIXED_ONE), 3, digits[0]));
}

static enum status require_air(const struct probe *probe, struct error *error) {
    for (size_t i = 0; i < 2 * probe->pairs.count; i++) {
        const struct pair *pair = &probe->pairs.items[i / 2];
        if (world_in_wall(probe->level.world, pair->ends[i % 2]))
            return probe_refuse_end(probe, pair, i % 2,
                                    "is inside a wall or outside the level; move it into the air, "
                                    "between the floor and the ceiling",
                                    error);
    }
    return STATUS_OK;
}

/* Fills in a check for each pair, from `first` on, that has the same source. Returns how many. */
static size_t gather_listeners(const struct pairs *pairs, size_t first, int64_t range_mm,
                               struct hearing_check checks[MOST_LISTENERS]) {
    const struct pair *pair = pairs->items + first;
    size_t count = 0;
    for (; count < MOST_LISTENERS && first + count < pairs->count &&
           point_equal(pair[count].ends[0], pair->ends[0]);
         count++)
        checks[count] = (struct hearing_check){.ear = pair[count].ends[1], .range_mm = range_mm};
    return count;
}

static enum status explain_pairs(struct probe *probe, struct hearing *hearing, int64_t range_mm,
                                 struct error *error) {
    for (size_t i = 0; i < probe->pairs.count && !output_stopped(probe->cli->out); i++) {
        const struct pair *pair = &probe->pairs.items[i];
        struct hearing_check check = {.ear = pair->ends[1], .range_mm = range_mm};
        struct hearing_way way;
        if (hearing_explain(hearing, pair->ends[0], &check, &way, error))
            return error->status;
        (probe->cli->json ? print_json_explanation : print_explanation)(probe, pair, &check, &way);
    }
    return STATUS_OK;
}

static enum status answer_pairs(struct probe *probe, struct hearing *hearing, int64_t range_mm,
                                struct error *error) {
    static const char *const totals[] = {"pairs", "heard", NULL};
    int64_t heard = 0;
    for (size_t first = 0, count = 0;
         first < probe->pairs.count && !output_stopped(probe->cli->out); first += count) {
        const struct pair *pair = &probe->pairs.items[first];
        struct hearing_check checks[MOST_LISTENERS];
        count = gather_listeners(&probe->pairs, first, range_mm, checks);
        if (hearing_answer(hearing, pair->ends[0], checks, count, error))
            return error->status;
        for (size_t i = 0; i < count; i++) {
            heard += checks[i].heard;
            if (probe->quiet)
                continue;
            begin_result(probe, pair + i, &checks[i]);
            probe_end_result(probe);
        }
    }
    if (probe->quiet) {
        probe_begin_result(probe, totals);
        probe_put_integer(probe, (int64_t)probe->pairs.count);
        probe_put_integer(probe, heard);
        probe_end_result(probe);
    }
    return STATUS_OK;
}

static enum status check_pairs(struct probe *probe, struct error *error) {
    int64_t range_mm = 0;
    struct sector_source source;
    struct hearing *hearing = NULL;
    if (cli_require(probe->cli, "--range", error) ||
        cli_length(probe->cli, "--range", &range_mm, error) ||
        cli_read_cache(probe->cli, &source, error) || require_air(probe, error) ||
        hearing_create(probe->level.world, &hearing, error))
        return error->status;
    hearing_stream_from(hearing, source);
    enum status status =
        (probe->explain ? explain_pairs : answer_pairs)(probe, hearing, range_mm, error);
    hearing_destroy(hearing);
    return status;
}

static enum status run(struct cli *cli, struct error *error) {
    return probe_run(cli, HEARING_EAR_HEIGHT_MM, check_pairs, error);
}

const struct cli_command cli_hear_command = {
    .name = "hear",
    .summary = "check hearing between pairs of points",
    .usage = "LEVEL (--pairs FILE | --from X,Z --to X,Z) --range M [OPTIONS]",
    .description =
        "Checks whether a noise at each pair's first point is heard at its second, by "
        "the shortest way through the air. LEVEL is a mesh, a text grid, a Moving AI map, a baked "
        "level or a scenario. A pair is \"x z x z\", at ear height, or \"x y z x y z\", in metres. "
        "With --json, each pair's result is one line.",
    .examples = {"troupe hear office.txt --pairs pairs.txt --range 20",
                 "troupe hear scenario.yaml --pairs pairs.txt --range 6 --json",
                 "troupe hear house.glb --from 11,1.6,5 --to 11,4.6,5 --range 6 --explain"},
    .options = {PROBE_OPTION_PAIRS,
                PROBE_OPTION_FROM,
                PROBE_OPTION_TO,
                {"--range", "M", "how many metres the noise carries", NULL, NULL},
                PROBE_OPTION_EXPLAIN,
                PROBE_OPTION_QUIET,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTIONS_MESH,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
