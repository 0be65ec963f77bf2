/* What `troupe path` says of one pair. */
#include "apps/cli/path_result.h"

#include "apps/cli/json.h"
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

json_t *path_result(const struct probe *probe, const struct pair *pair,
                    const struct nav_path *path) {
    return json_pack("{sI sb so so so}", "line", (json_int_t)pair->line, "found", path->found,
                     "grid_length", probe_length(path->found, path->grid_length_mm), "length",
                     probe_length(path->found, path->length_mm), "points",
                     probe_points(probe, path->points));
}

static json_t *doors_of(const struct probe *probe, const struct diagnosis *diagnosis) {
    json_t *doors = json_array();
    for (size_t i = 0; doors && i < diagnosis->doors.count; i++) {
        const struct door_crossing *crossing = &diagnosis->doors.items[i];
        json_t *door = probe_door(probe, crossing->door);
        bool failed = json_object_set_new(door, "after_m", probe_length(true, crossing->enter_mm));
        if (json_array_append_new(doors, door) || failed) {
            json_decref(doors);
            return NULL;
        }
    }
    return doors;
}

/* It takes the references, as print_text does. */
static void print_json(struct probe *probe, json_t *result, json_t *doors,
                       const struct diagnosis *diagnosis) {
    const struct nav_path *way = &diagnosis->way;
    json_t *unlocked = diagnosis->fault == FAULT_LOCKED_DOOR
                           ? json_pack("{so so}", "length", probe_length(true, way->length_mm),
                                       "points", probe_points(probe, way->points))
                           : json_null();
    json_t *more =
        json_pack("{ss? so so so}", "reason", faults[diagnosis->fault].name, "doors", doors,
                  "unlocked", unlocked, "nearest",
                  diagnosis->has_nearest ? probe_point(diagnosis->nearest) : json_null());
    if (json_object_update_new(result, more)) {
        json_decref(result);
        result = NULL;
    }
    output_json(probe->cli->out, result);
}

static void print_text(struct probe *probe, const struct pair *pair, json_t *doors,
                       const struct diagnosis *diagnosis) {
    struct output *out = probe->cli->out;
    char digits[DECIMAL_TEXT_SIZE];
    struct bytes text = {.failed = !doors};
    probe_put_point(&text, pair->ends[0]);
    bytes_append_text(&text, " to ");
    probe_put_point(&text, pair->ends[1]);
    bytes_printf(&text, ": %s", faults[diagnosis->fault].words);
    if (diagnosis->way.found)
        bytes_printf(&text,
                     "\n  %s %s m:", diagnosis->fault ? "unlocked, the way would be" : "the way is",
                     decimal_format(diagnosis->way.length_mm, 3, digits));
    for (size_t i = 0; i < diagnosis->way.points.count; i++) {
        bytes_append_text(&text, " ");
        probe_put_point(&text, diagnosis->way.points.items[i]);
    }
    if (diagnosis->has_nearest) {
        bytes_printf(&text, "\n  the nearest %s is ",
                     diagnosis->fault == FAULT_NO_CONNECTION ? "that can be reached" : "floor");
        probe_put_point(&text, diagnosis->nearest);
    }
    bytes_append_text(&text, "\n");
    output_drain(out, &text);
    bytes_release(&text);
    for (size_t i = 0; i < json_array_size(doors); i++) {
        const struct door_crossing *crossing = &diagnosis->doors.items[i];
        const struct door *door = world_door(probe->world, crossing->door);
        output_line(out, "  after %s m: the door %s, %s%s",
                    decimal_format(crossing->enter_mm, 3, digits),
                    json_string_value(json_object_get(json_array_get(doors, i), "name")),
                    door->open ? "open" : "closed", door->locked ? " and locked" : "");
    }
    json_decref(doors);
}

enum status path_explain(struct probe *probe, struct nav *nav, const struct pair *pair,
                         const struct nav_path *path, struct error *error) {
    json_t *result = path_result(probe, pair, path);
    struct diagnosis diagnosis;
    enum status status =
        diagnosis_make(probe->world, nav, pair->ends[0], pair->ends[1], &diagnosis, error);
    if (status == STATUS_OK && cli_has(probe->cli, "--json"))
        print_json(probe, json_incref(result), doors_of(probe, &diagnosis), &diagnosis);
    else if (status == STATUS_OK)
        print_text(probe, pair, doors_of(probe, &diagnosis), &diagnosis);
    json_decref(result);
    pool_release(&diagnosis.pool);
    return status;
}
