/* One layout for each kind of message. */
#include "apps/client/request.h"

#include "apps/text/rows.h"
#include "apps/text/times.h"
#include "base/text.h"

struct printer {
    struct output *out;
    struct bytes text;
};

/* Appends a string without quotes, nothing for null, and any other value as JSON. */
static void put_value(struct printer *printer, json_t *value) {
    if (json_is_string(value)) {
        bytes_append_text(&printer->text, json_string_value(value));
    } else if (value && !json_is_null(value)) {
        struct writer json = writer_json(&printer->text);
        json.for_terminal = true;
        writer_parsed(&json, NULL, value);
    }
}

/* Writes nothing, not even `before`, for a field that is missing or null. */
static void put_field(struct printer *printer, const char *before, const json_t *map,
                      const char *key) {
    json_t *value = json_object_get(map, key);
    bytes_append_text(&printer->text, value && !json_is_null(value) ? before : "");
    put_value(printer, value);
}

static void put_time(struct printer *printer, const json_t *map, const char *key) {
    char time[TIMES_TEXT_SIZE];
    double at_ms = json_number_value(json_object_get(map, key));
    int64_t at_us = at_ms > 0 && at_ms < 1e15 ? (int64_t)(at_ms * 1000) : 0;
    bytes_append_text(&printer->text, times_format(at_us, time));
}

static void end_line(struct printer *printer) {
    output_line(printer->out, "%s", bytes_text(&printer->text));
    printer->text.size = 0;
}

static void end_cell(struct printer *printer, struct rows *rows) {
    rows_text(rows, bytes_text(&printer->text));
    printer->text.size = 0;
}

static void begin_table(struct printer *printer, struct rows *rows, const char *const *columns,
                        size_t count) {
    rows_begin(rows, printer->out, ROWS_TABLE);
    for (size_t i = 0; i < count; i++)
        rows_column(rows, columns[i]);
}

static void add_fields(struct printer *printer, struct rows *rows, const json_t *map,
                       const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++) {
        json_t *value = json_object_get(map, keys[i]);
        if (!json_is_object(value) || json_object_size(value))
            put_value(printer, value);
        end_cell(printer, rows);
    }
}

static void add_activity(struct printer *printer, struct rows *rows, const json_t *entity) {
    const json_t *points = json_object_get(json_object_get(entity, "move"), "points");
    const json_t *clips = json_object_get(entity, "clips");
    put_value(printer, json_array_get(points, json_array_size(points) - 1));
    end_cell(printer, rows);
    for (size_t i = 0; i < json_array_size(clips); i++)
        put_field(printer, i ? ", " : "", json_array_get(clips, i), "clip");
    end_cell(printer, rows);
}

static void print_state(struct printer *printer, const json_t *state) {
    static const char *const columns[] = {"entity", "at", "facing", "parent",
                                          "vars",   "to", "clips"};
    static const char *const top_level[] = {"vars"};
    static const char *const door_columns[] = {"door", "open", "locked"};
    json_t *doors = json_object_get(state, "doors");
    const char *name = NULL;
    json_t *item = NULL;
    struct rows rows;
    bytes_append_text(&printer->text, "At ");
    put_time(printer, state, "at_ms");
    bytes_append_text(&printer->text, ":");
    end_line(printer);
    begin_table(printer, &rows, columns, COUNT_OF(columns));
    json_object_foreach(json_object_get(state, "entities"), name, item) {
        rows_text(&rows, name);
        add_fields(printer, &rows, item, columns + 1, COUNT_OF(columns) - 3);
        add_activity(printer, &rows, item);
    }
    rows_end(&rows);
    if (json_object_size(json_object_get(state, "vars"))) {
        end_line(printer);
        begin_table(printer, &rows, top_level, 1);
        add_fields(printer, &rows, state, top_level, 1);
        rows_end(&rows);
    }
    if (!json_object_size(doors))
        return;
    end_line(printer);
    begin_table(printer, &rows, door_columns, COUNT_OF(door_columns));
    json_object_foreach(doors, name, item) {
        rows_text(&rows, name);
        add_fields(printer, &rows, item, door_columns + 1, COUNT_OF(door_columns) - 1);
    }
    rows_end(&rows);
}

static void begin_answer(struct printer *printer, const json_t *answer) {
    bytes_append_text(&printer->text, "At ");
    put_time(printer, answer, "at_ms");
    bytes_append_text(&printer->text, ": ");
}

/* Prints a row for each object in the array, and nothing if it is empty. */
static void print_table(struct printer *printer, const json_t *array, const char *const *columns,
                        size_t count) {
    struct rows rows;
    if (!json_array_size(array))
        return;
    begin_table(printer, &rows, columns, count);
    for (size_t i = 0; i < json_array_size(array); i++)
        add_fields(printer, &rows, json_array_get(array, i), columns, count);
    rows_end(&rows);
}

static void print_dump(struct printer *printer, const json_t *dump) {
    static const char *const columns[] = {"op", "kind", "barrier", "channels", "blocked_by"};
    const json_t *entries = json_object_get(dump, "entries");
    json_int_t total = json_integer_value(json_object_get(dump, "total"));
    begin_answer(printer, dump);
    bytes_printf(&printer->text, "%" JSON_INTEGER_FORMAT " in the queue", total);
    if (total > (json_int_t)json_array_size(entries))
        bytes_printf(&printer->text, ", of which %zu are listed", json_array_size(entries));
    end_line(printer);
    print_table(printer, entries, columns, COUNT_OF(columns));
}

static void print_status(struct printer *printer, const json_t *status) {
    bool paused = json_is_true(json_object_get(status, "paused"));
    bytes_append_text(&printer->text, paused ? "paused at " : "running at ");
    put_time(printer, status, "at_ms");
    put_field(printer, ", tick ", status, "tick");
    put_field(printer, ", speed ", status, "speed");
    put_field(printer, "; session ", status, "session");
    put_field(printer, "; clients ", status, "clients");
    put_field(printer, "; missed ticks ", status, "missed_ticks");
    end_line(printer);
}

static void print_path(struct printer *printer, const json_t *answer) {
    const json_t *crossings = json_object_get(answer, "crossings");
    begin_answer(printer, answer);
    if (!json_is_true(json_object_get(answer, "reachable")))
        bytes_append_text(&printer->text, "there is no way");
    put_field(printer, "", answer, "length_m");
    put_field(printer, " m along ", answer, "points");
    for (size_t i = 0; i < json_array_size(crossings); i++)
        put_field(printer, i ? ", " : ", crossing ", json_array_get(crossings, i), "link");
    end_line(printer);
}

static void print_fit(struct printer *printer, const json_t *answer) {
    bool fits = json_is_true(json_object_get(answer, "fits"));
    begin_answer(printer, answer);
    put_field(printer, fits ? "it fits at " : "it does not fit at ", answer, "at");
    put_field(printer, ", facing ", answer, "facing");
    put_field(printer, "; it is blocked by ", answer, "blocked_by");
    end_line(printer);
}

static void print_sight(struct printer *printer, const json_t *answer) {
    static const char *const columns[] = {"watcher", "target", "distance_m", "noticed"};
    const json_t *sightings = json_object_get(answer, "sightings");
    begin_answer(printer, answer);
    bytes_printf(&printer->text, "%zu in sight", json_array_size(sightings));
    end_line(printer);
    print_table(printer, sightings, columns, COUNT_OF(columns));
}

/* Prints the members as key=value, except those in `shown`, which ends with NULL. */
static void print_rest(struct printer *printer, json_t *message, const char *const *shown) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(message, key, value) {
        const char *const *each = shown;
        while (*each && !text_equal(*each, key))
            each++;
        if (*each || json_is_null(value))
            continue;
        bytes_printf(&printer->text, "%s%s=", printer->text.size ? " " : "", key);
        put_value(printer, value);
    }
    end_line(printer);
}

static void print_event(struct printer *printer, json_t *message, const char *time_key,
                        const char *kind_key) {
    put_time(printer, message, time_key);
    put_field(printer, " ", message, kind_key);
    put_field(printer, " ", message, "actor");
    print_rest(printer, message, (const char *const[]){time_key, kind_key, "actor", "seq", NULL});
}

void ctl_print(struct output *out, json_t *message) {
    struct printer printer = {.out = out};
    const char *cue = json_string_value(json_object_get(message, "cue"));
    if (json_is_object(json_object_get(message, "dump"))) {
        print_dump(&printer, json_object_get(message, "dump"));
    } else if (json_object_get(message, "ack")) {
        put_field(&printer, "command ", message, "ack");
        put_field(&printer, " took effect in tick ", message, "tick");
        end_line(&printer);
    } else if (json_is_object(json_object_get(message, "entities"))) {
        print_state(&printer, message);
    } else if (json_object_get(message, "reachable")) {
        print_path(&printer, message);
    } else if (json_object_get(message, "fits")) {
        print_fit(&printer, message);
    } else if (json_object_get(message, "sightings")) {
        print_sight(&printer, message);
    } else if (cue) {
        if (!text_equal(cue, "clock"))
            print_event(&printer, message, "at_ms", "cue");
    } else if (json_object_get(message, "op")) {
        print_event(&printer, message, "sim_ms", "kind");
    } else if (json_object_get(message, "paused")) {
        print_status(&printer, message);
    } else {
        print_rest(&printer, message, (const char *const[]){NULL});
    }
    /* The text is empty by now. This only reports a lack of memory. */
    output_drain(out, &printer.text);
    bytes_release(&printer.text);
}
