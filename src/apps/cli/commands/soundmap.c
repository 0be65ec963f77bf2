/* `troupe soundmap`: draw what is heard all over a storey. */
#include "apps/soundmap/soundmap.h"

#include "apps/cli/cli.h"
#include "apps/probe/pairs.h"
#include "base/decimal.h"

#include <string.h>

enum { STEP_LIMIT_MM = 10000000 };

static const char *const mode_names[SOUNDMAP_MODE_COUNT] = {"loudness", "gaps",  "dominant",
                                                            "bed",      "paths", "noise"};

/* Without --mode, an option that belongs to one mode selects that mode. */
static enum status read_mode(const struct cli *cli, enum soundmap_mode *mode, struct error *error) {
    bool noise = cli_has(cli, "--from") || cli_has(cli, "--noise");
    const char *name = cli_text(cli, "--mode");
    *mode = noise ? SOUNDMAP_NOISE : SOUNDMAP_LOUDNESS;
    if (cli_has(cli, "--to"))
        *mode = SOUNDMAP_PATHS;
    if (name) {
        struct nearest nearest = {.word = name};
        for (*mode = 0; *mode < SOUNDMAP_MODE_COUNT; (*mode)++) {
            if (text_equal(name, mode_names[*mode]))
                break;
            nearest_offer(&nearest, mode_names[*mode]);
        }
        if (*mode == SOUNDMAP_MODE_COUNT)
            return error_set(error, STATUS_BAD_INPUT,
                             "there is no mode '%s'; did you mean '%s'? See 'troupe help soundmap'",
                             name, nearest.best);
    }
    if (cli_has(cli, "--to") && *mode != SOUNDMAP_PATHS)
        return error_set(error, STATUS_BAD_INPUT, "--to is only for --mode paths");
    if (noise && *mode != SOUNDMAP_NOISE)
        return error_set(error, STATUS_BAD_INPUT, "--from and --noise are only for --mode noise");
    if (*mode == SOUNDMAP_NOISE && !(cli_has(cli, "--from") && cli_has(cli, "--noise")))
        return error_set(error, STATUS_BAD_INPUT,
                         "a noise needs both --from, where it is made, and --noise, a sound's name "
                         "or how many metres it carries");
    return cli_exclusive(cli, "--storey", "--height", error);
}

/* Parses a number of metres, of either sign. Returns false if it is invalid or out of range. */
static bool parse_metres(const char *text, size_t size, int64_t *mm) {
    return decimal_parse(text, size, 3, mm) <= DECIMAL_ROUNDED && fixed_abs(*mm) <= POINT_LIMIT_MM;
}

static enum status read_noise(const char *text, struct soundmap_def *def, struct error *error) {
    const struct sound *sound = map_get_text(&def->content->sounds, text);
    if (sound && !sound->noise_mm)
        return error_set(error, STATUS_BAD_INPUT,
                         "--noise: actors do not hear '%s', since it has no \"noise\"", text);
    if (sound) {
        def->noise_name = sound->name;
        def->noise_mm = sound->noise_mm;
    } else if (!parse_metres(text, strlen(text), &def->noise_mm) || def->noise_mm <= 0) {
        return error_set(
            error, STATUS_BAD_INPUT,
            "--noise needs one of the scenario's sounds, or a number of metres above 0 and "
            "up to %d, not '%s'",
            POINT_LIMIT_MM / FIXED_ONE, text);
    }
    return STATUS_OK;
}

static enum status read_point(const struct cli *cli, struct soundmap_def *def,
                              struct error *error) {
    const char *option = def->mode == SOUNDMAP_PATHS ? "--to" : "--from";
    const char *text = cli_has(cli, option) ? cli_text(cli, option) : def->content->listener;
    if (!text)
        return error_set(error, STATUS_BAD_INPUT,
                         "the scenario has no listener, so say with --to where the paths lead");
    def->point = (struct soundmap_point){
        .option = option, .text = text, .entity = map_get_text(&def->content->members, text)};
    if (def->point.entity)
        return STATUS_OK;
    const char *comma = strchr(text, ',');
    if (!comma)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s takes an entity's name, or a point as X,Z or X,Y,Z, not '%s'", option,
                         text);
    struct pairs pairs;
    enum status status =
        pairs_of_ends((const char *[]){option, option}, (const char *[]){text, text},
                      def->content->level, HEARING_EAR_HEIGHT_MM, &pairs, error);
    if (status == STATUS_OK)
        def->point.at = pairs.items->ends[0];
    def->point.has_height = strchr(comma + 1, ',');
    bytes_release(&pairs.storage);
    return status;
}

static enum status read_area(const char *area, struct soundmap_def *def, struct error *error) {
    int64_t mm[4] = {0};
    const char *text = area;
    bool valid = true;
    for (size_t i = 0; valid && i < COUNT_OF(mm); i++) {
        text += strspn(text, " ");
        size_t size = strcspn(text, ",");
        valid = parse_metres(text, size, &mm[i]) && (text[size] == ',') == (i < 3);
        text += size + 1;
    }
    if (!valid || mm[0] == mm[2] || mm[1] == mm[3])
        return error_set(error, STATUS_BAD_INPUT,
                         "--area needs two opposite corners in metres, as X,Z,X,Z, not '%s'", area);
    def->has_area = true;
    def->area[0] = point_make(mm[0], 0, mm[1]);
    def->area[1] = point_make(mm[2], 0, mm[3]);
    return STATUS_OK;
}

/* Reads the options that need `def->content` and `def->mode`. */
static enum status read_options(struct cli *cli, struct soundmap_def *def, struct error *error) {
    const char *height = cli_text(cli, "--height");
    int64_t seed = (int64_t)def->content->seed;
    if (cli_integer(cli, "--seed", 0, INT64_MAX, &seed, error) ||
        cli_read_cache(cli, &def->sectors, error) ||
        (def->mode == SOUNDMAP_NOISE && read_noise(cli_text(cli, "--noise"), def, error)) ||
        (def->mode >= SOUNDMAP_PATHS && read_point(cli, def, error)) ||
        (cli_has(cli, "--area") && read_area(cli_text(cli, "--area"), def, error)) ||
        cli_length(cli, "--step", &def->step_mm, error))
        return error->status;
    if (cli_has(cli, "--step") && (def->step_mm < 1 || def->step_mm > STEP_LIMIT_MM))
        return error_set(error, STATUS_BAD_INPUT, "--step needs from 0.001 to %d metres",
                         STEP_LIMIT_MM / FIXED_ONE);
    if (height && !parse_metres(height, strlen(height), &def->height_mm.value))
        return error_set(error, STATUS_BAD_INPUT, "--height needs a number of metres, not '%s'",
                         height);
    def->height_mm.set = height;
    def->seed = (uint64_t)seed;
    def->storey = cli_text(cli, "--storey");
    def->open = cli_text(cli, "--open");
    def->shut = cli_text(cli, "--shut");
    return STATUS_OK;
}

/* Returns the area of `count` squares, in hundredths of a square metre. */
static int64_t area_of(const struct soundmap *map, size_t count) {
    return ((int64_t)count * map->plan.step_mm * map->plan.step_mm + 5000) / 10000;
}

static void write_source(struct writer *writer, const struct soundmap *map, size_t index) {
    const struct map_source *source = &map->sources.items[index];
    writer_begin_object(writer, NULL);
    writer_int(writer, "number", (int64_t)index + 1);
    writer_text(writer, "name", source->name);
    writer_text(writer, "sound", source->sound->name);
    writer_decimal(writer, "volume", source->sound->volume, 3);
    writer_point(writer, "at", source->at);
    writer_int(writer, "storey", (int64_t)plan_storey_at(map->storeys, source->at.y) + 1);
    writer_decimal(writer, "heard_percent", soundmap_share(map, source->heard_count), 1);
    writer_decimal(writer, "loudest_percent", soundmap_share(map, source->loudest_count), 1);
    if (map->def.mode == SOUNDMAP_PATHS) {
        writer_decimal(writer, "level", source->level, 3);
        writer_value(writer, "path_m", &type_maybe_milli,
                     &(struct maybe_int){source->way.count, source->path_mm});
        writer_value(writer, "points", &type_points,
                     &(struct points){source->way.items, source->way.count});
    }
    writer_end_object(writer);
}

static void print_json(const struct soundmap *map, struct output *out) {
    struct bytes json = {0};
    struct writer writer = writer_spaced_json(&json);
    writer_begin_object(&writer, NULL);
    writer_text(&writer, "mode", mode_names[map->def.mode]);
    writer_int(&writer, "storey", (int64_t)map->storey + 1);
    writer_begin_array(&writer, "storeys");
    for (size_t i = 0; i < map->storeys.count; i++) {
        writer_begin_object(&writer, NULL);
        writer_int(&writer, "storey", (int64_t)i + 1);
        writer_decimal(&writer, "y", map->storeys.items[i].y_mm, 3);
        writer_end_object(&writer);
    }
    writer_end_array(&writer);
    writer_decimal(&writer, "step_m", map->plan.step_mm, 3);
    writer_decimal(&writer, "floor_m2", area_of(map, map->floor_count), 2);
    writer_decimal(&writer, "silent_m2", area_of(map, map->silent_count), 2);
    writer_decimal(&writer, "silent_percent", soundmap_share(map, map->silent_count), 1);
    writer_begin_array(&writer, "sources");
    for (size_t i = 0; i < map->sources.count; i++)
        write_source(&writer, map, i);
    writer_end_array(&writer);
    if (map->def.mode == SOUNDMAP_NOISE) {
        writer_decimal(&writer, "noise_m2", area_of(map, map->noise_count), 2);
        writer_decimal(&writer, "noise_percent", soundmap_share(map, map->noise_count), 1);
    }
    output_end_json(out, &writer);
    bytes_release(&json);
}

static void print_sources(const struct soundmap *map, struct output *out) {
    static const char *const columns[] = {"number",          "name",   "sound",
                                          "volume",          "storey", "heard_percent",
                                          "loudest_percent", "level",  "path_m"};
    bool paths = map->def.mode == SOUNDMAP_PATHS;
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

static void print_text(const struct soundmap *map, struct output *out) {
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
    if (map->def.mode == SOUNDMAP_NOISE)
        print_share(map, map->noise_count, "hears the noise", out);
}

/* The report goes to standard output, unless the picture does. */
static enum status deliver(struct cli *cli, struct soundmap *map, int size, struct error *error) {
    void (*print)(const struct soundmap *, struct output *) = cli->json ? print_json : print_text;
    if (!cli_has(cli, "-o")) {
        print(map, cli->out);
        return STATUS_OK;
    }
    if (soundmap_write_png(map, size, cli->out->stream, terminal_notify, error))
        return error->status;
    if (!cli->out->path)
        return STATUS_OK;
    struct output report = {.stream = stdout};
    print(map, &report);
    return output_close(&report, STATUS_OK, error);
}

static void show_progress(void *context, size_t done, size_t total) {
    progress_show(context, "listening: %zu of %zu sources", done, total);
}

static enum status run(struct cli *cli, struct error *error) {
    if (cli_has(cli, "-o") && !cli->out->path && (cli->json || stream_is_terminal(stdout)))
        return error_set(error, STATUS_BAD_INPUT,
                         "the picture cannot go to a terminal, or share standard output with "
                         "--json; give -o a file's name");
    struct soundmap_def def = {.show_progress = show_progress, .progress_context = &cli->progress};
    int64_t size = 0;
    if (read_mode(cli, &def.mode, error) ||
        cli_integer(cli, "--size", SOUNDMAP_LEAST_SIZE, SOUNDMAP_GREATEST_SIZE, &size, error) ||
        cli_load_scenario(cli, cli->operands[0], error))
        return error->status;
    def.content = cli->scenario;
    if (read_options(cli, &def, error))
        return error->status;
    struct soundmap map;
    enum status status = soundmap_make(&def, &map, error);
    progress_clear(&cli->progress);
    if (!status)
        status = deliver(cli, &map, (int)size, error);
    soundmap_release(&map);
    return status;
}

const struct cli_command cli_soundmap_command = {
    .name = "soundmap",
    .summary = "draw what is heard all over a storey",
    .usage = "SCENARIO [-o MAP.png] [OPTIONS]",
    .description = "Draws one storey as a PNG, as the scenario starts, and prints its sources, its "
                   "storeys and how much of the floor is silent. The modes are:\n"
                   "loudness: the level of the loudest source, at its volume (the default)\n"
                   "gaps: where no source is heard\n"
                   "dominant: which source is the loudest\n"
                   "bed: the level of the bed\n"
                   "paths: the ways from the sources to a point\n"
                   "noise: where an actor would hear a noise\n"
                   "A POINT is X,Z at ear height, X,Y,Z as it is, or an entity's name.",
    .examples = {"troupe soundmap factory.yaml -o map.png",
                 "troupe soundmap factory.yaml --mode gaps --storey 2 --shut all -o gaps.png",
                 "troupe soundmap factory.yaml --to 12,4.5 -o paths.png",
                 "troupe soundmap factory.yaml --noise smash --from thief -o noise.png"},
    .options = {{"-o", "FILE", "write the picture to FILE", NULL, "--output"},
                {"--mode", "MODE", "what to draw", NULL, NULL},
                {"--storey", "N", "which storey, from 1 at the bottom", NULL, NULL},
                {"--height", "Y", "or the storey that has this height", NULL, NULL},
                {"--to", "POINT", "where the paths lead, if not to the listener", NULL, NULL},
                {"--from", "POINT", "where the noise is made", NULL, NULL},
                {"--noise", "SOUND", "the noise: a sound, or how many metres it carries", NULL,
                 NULL},
                {"--open", "DOORS", "open these: names with commas between, or all", NULL, NULL},
                {"--shut", "DOORS", "shut these", NULL, "--close"},
                {"--area", "X,Z,X,Z", "map only what is between these corners", NULL, NULL},
                {"--step", "M", "how far apart to listen", NULL, NULL},
                {"--size", "PIXELS", "the most that the plan's longer side takes", "1024", NULL},
                {"--seed", "N", "place what is at random by this seed", NULL, NULL},
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                {"--json", NULL, "print the figures as JSON", NULL, NULL}},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
