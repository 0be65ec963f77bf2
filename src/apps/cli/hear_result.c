/* What `troupe hear` says of one pair. */
#include "apps/cli/hear_result.h"

#include "apps/cli/json.h"
#include "base/decimal.h"
#include "base/fixed.h"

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

json_t *hear_result(const struct pair *pair, const struct hearing_check *check) {
    return json_pack("{sI sb so so}", "line", (json_int_t)pair->line, "heard", check->heard,
                     "direct_m", probe_length(true, check->direct_mm), "path_m",
                     probe_length(check->heard, check->path_mm));
}

static json_t *doors_of(const struct probe *probe, const struct hearing_way *way) {
    json_t *doors = json_array();
    for (size_t i = 0; i < way->door_count; i++) {
        if (json_array_append_new(doors, probe_door(probe, way->doors[i].number))) {
            json_decref(doors);
            return NULL;
        }
    }
    return doors;
}

static void print_json(struct probe *probe, json_t *result, const struct hearing_way *way) {
    json_t *more = json_pack("{ss? so so so so}", "reason", verdicts[way->verdict].name, "way_m",
                             probe_length(way->points.count, way->length_mm), "points",
                             probe_points(probe, way->points), "doors", doors_of(probe, way),
                             "gain", cli_json_decimal(way->gain, 3));
    if (json_object_update_new(result, more)) {
        json_decref(result);
        result = NULL;
    }
    output_json(probe->cli->out, result);
}

static void print_doors(struct probe *probe, const struct hearing_check *check,
                        const struct hearing_way *way) {
    struct output *out = probe->cli->out;
    char digits[DECIMAL_TEXT_SIZE];
    for (size_t i = 0; i < way->door_count; i++) {
        const struct door *state = &way->doors[i].state;
        json_t *door = probe_door(probe, way->doors[i].number);
        const char *name = json_string_value(json_object_get(door, "name"));
        output_line(out, "  through the door %s, %s%s", name ? name : "",
                    state->open ? "open" : "closed, with transmission ",
                    state->open ? "" : decimal_format(state->transmission, 3, digits));
        json_decref(door);
    }
    if (way->gain < FIXED_ONE)
        output_line(out, "  which leaves %s m of the range",
                    decimal_format(fixed_scale(check->range_mm, way->gain, FIXED_ONE), 3, digits));
}

static void print_text(struct probe *probe, const struct pair *pair,
                       const struct hearing_check *check, const struct hearing_way *way) {
    char digits[2][DECIMAL_TEXT_SIZE];
    struct bytes text = {0};
    probe_put_point(&text, pair->ends[0]);
    bytes_append_text(&text, " to ");
    probe_put_point(&text, pair->ends[1]);
    bytes_printf(&text, ": %s\n  they are %s m apart, and the range is %s m",
                 verdicts[way->verdict].words, decimal_format(check->direct_mm, 3, digits[0]),
                 decimal_format(check->range_mm, 3, digits[1]));
    if (way->points.count)
        bytes_printf(&text, "\n  the way is %s m:", decimal_format(way->length_mm, 3, digits[0]));
    for (size_t i = 0; i < way->points.count; i++) {
        bytes_append_text(&text, " ");
        probe_put_point(&text, way->points.items[i]);
    }
    bytes_append_text(&text, "\n");
    output_drain(probe->cli->out, &text);
    bytes_release(&text);
    print_doors(probe, check, way);
}

enum status hear_explain(struct probe *probe, struct hearing *hearing, const struct pair *pair,
                         struct hearing_check *check, struct error *error) {
    struct hearing_way way;
    if (hearing_explain(hearing, pair->ends[0], check, &way, error))
        return error->status;
    if (cli_has(probe->cli, "--json"))
        print_json(probe, hear_result(pair, check), &way);
    else
        print_text(probe, pair, check, &way);
    return STATUS_OK;
}
