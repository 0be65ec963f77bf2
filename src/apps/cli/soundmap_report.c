/* What `troupe soundmap` prints. */
#include "apps/cli/soundmap_report.h"

#include "apps/cli/json.h"
#include "apps/cli/probe.h"
#include "base/decimal.h"

const char *const soundmap_mode_names[SOUNDMAP_MODE_COUNT] = {"loudness", "gaps",  "dominant",
                                                              "bed",      "paths", "noise"};

void soundmap_put_storeys(struct bytes *text, struct storeys storeys) {
    char digits[DECIMAL_TEXT_SIZE];
    for (size_t i = 0; i < storeys.count; i++)
        bytes_printf(text, "%s%zu at y = %s m", i ? ", " : "", i + 1,
                     decimal_format(storeys.items[i].y_mm, 3, digits));
}

/* In hundredths of a square metre. */
static int64_t area_of(const struct soundmap *map, size_t count) {
    return ((int64_t)count * map->plan.step_mm * map->plan.step_mm + 5000) / 10000;
}

static json_t *percent(const struct soundmap *map, size_t count) {
    return cli_json_decimal(soundmap_share(map, count), 1);
}

/* These two take both references, and give NULL if memory has run out. */
static json_t *joined(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *appended(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *source_json(const struct soundmap *map, size_t index) {
    const struct map_source *source = &map->sources.items[index];
    json_t *result = json_pack(
        "{sI so so so so sI so so}", "number", (json_int_t)index + 1, "name",
        cli_json_text(source->name), "sound", cli_json_text(source->sound->name), "volume",
        cli_json_decimal(source->sound->volume, 3), "at", probe_point(source->at), "storey",
        (json_int_t)plan_storey_at(map->storeys, source->at.y) + 1, "heard_percent",
        percent(map, source->heard_count), "loudest_percent", percent(map, source->loudest_count));
    if (map->mode != SOUNDMAP_PATHS)
        return result;
    json_t *points = json_array();
    for (size_t i = 0; i < source->way.count; i++)
        points = appended(points, probe_point(source->way.items[i]));
    return joined(result,
                  json_pack("{so so so}", "level", cli_json_decimal(source->level, 3), "path_m",
                            probe_length(source->way.count, source->path_mm), "points", points));
}

static json_t *report_json(const struct soundmap *map) {
    json_t *storeys = json_array();
    json_t *sources = json_array();
    for (size_t i = 0; i < map->storeys.count; i++)
        storeys = appended(storeys, json_pack("{sI so}", "storey", (json_int_t)i + 1, "y",
                                              cli_json_decimal(map->storeys.items[i].y_mm, 3)));
    for (size_t i = 0; i < map->sources.count; i++)
        sources = appended(sources, source_json(map, i));
    json_t *result =
        json_pack("{ss sI so so so so so so}", "mode", soundmap_mode_names[map->mode], "storey",
                  (json_int_t)map->storey + 1, "storeys", storeys, "step_m",
                  cli_json_decimal(map->plan.step_mm, 3), "floor_m2",
                  cli_json_decimal(area_of(map, map->floor_count), 2), "silent_m2",
                  cli_json_decimal(area_of(map, map->silent_count), 2), "silent_percent",
                  percent(map, map->silent_count), "sources", sources);
    if (map->mode == SOUNDMAP_NOISE)
        result = joined(result, json_pack("{so so}", "noise_m2",
                                          cli_json_decimal(area_of(map, map->noise_count), 2),
                                          "noise_percent", percent(map, map->noise_count)));
    return result;
}

static void print_sources(const struct soundmap *map, struct output *out) {
    static const char *const columns[] = {"number",          "name",   "sound",
                                          "volume",          "storey", "heard_percent",
                                          "loudest_percent", "level",  "path_m"};
    bool paths = map->mode == SOUNDMAP_PATHS;
    struct rows rows;
    rows_begin(&rows, out, ROWS_TABLE);
    for (size_t i = 0; i < COUNT_OF(columns) - (paths ? 0 : 2); i++)
        rows_column(&rows, columns[i]);
    for (size_t i = 0; i < map->sources.count; i++) {
        const struct map_source *source = &map->sources.items[i];
        rows_integer(&rows, (int64_t)i + 1);
        rows_text(&rows, source->name);
        rows_text(&rows, source->sound->name);
        rows_real(&rows, (double)source->sound->volume / 1000);
        rows_integer(&rows, (int64_t)plan_storey_at(map->storeys, source->at.y) + 1);
        rows_real(&rows, (double)soundmap_share(map, source->heard_count) / 10);
        rows_real(&rows, (double)soundmap_share(map, source->loudest_count) / 10);
        if (!paths)
            continue;
        rows_real(&rows, (double)source->level / 1000);
        if (source->way.count)
            rows_real(&rows, (double)source->path_mm / 1000);
        else
            rows_text(&rows, NULL);
    }
    rows_end(&rows);
}

static void print_share(const struct soundmap *map, size_t count, const char *words,
                        struct output *out) {
    char digits[3][DECIMAL_TEXT_SIZE];
    output_line(out, "%s%% of the floor of storey %zu %s: %s of %s square metres",
                decimal_format(soundmap_share(map, count), 1, digits[0]), map->storey + 1, words,
                decimal_format(area_of(map, count), 2, digits[1]),
                decimal_format(area_of(map, map->floor_count), 2, digits[2]));
}

void soundmap_report(const struct soundmap *map, bool json, struct output *out) {
    if (json) {
        output_json(out, report_json(map));
        return;
    }
    if (map->sources.count)
        print_sources(map, out);
    else
        output_line(out, "nothing in the scenario has a hum");
    struct bytes text = {0};
    bytes_append_text(&text, "\nstoreys: ");
    soundmap_put_storeys(&text, map->storeys);
    bytes_append_text(&text, "\n");
    output_drain(out, &text);
    bytes_release(&text);
    print_share(map, map->silent_count, "is silent", out);
    if (map->mode == SOUNDMAP_NOISE)
        print_share(map, map->noise_count, "hears the noise", out);
}
