/* troupe soundmap: draws what is heard all over a storey. */
#include "apps/cli/acoustic_options.h"
#include "apps/cli/pairs.h"
#include "apps/cli/soundmap_area.h"
#include "apps/cli/soundmap_report.h"
#include "apps/import/import.h"
#include "apps/text/terminal.h"
#include "base/decimal.h"
#include "base/fixed.h"
#include "base/text.h"
#include "world/overlay.h"

#include <string.h>
#include <unistd.h>

enum {
    LEAST_SIZE = 100,
    GREATEST_SIZE = 8000,
};

struct job {
    struct cli *cli;
    struct pool pool;
    struct content *content;
    struct world *world;
    struct plan_subject subject;
    struct soundmap map;
    struct bake_cache cache;
    struct progress progress;
    struct canvas picture;
    int64_t size, seed;
};

/* Leaves the pool if a call has failed. */
static void must(struct job *job, enum status status, const struct error *error) {
    if (status != STATUS_OK)
        pool_fail_with(&job->pool, error);
}

/* Without --mode, the options that only one mode has choose it. */
static enum status read_mode(const struct cli *cli, enum soundmap_mode *mode, struct error *error) {
    bool noise = cli_has(cli, "--from") || cli_has(cli, "--noise");
    const char *name = cli_text(cli, "--mode");
    *mode = noise ? SOUNDMAP_NOISE : SOUNDMAP_LOUDNESS;
    if (cli_has(cli, "--to"))
        *mode = SOUNDMAP_PATHS;
    if (name) {
        struct nearest nearest = {.word = name};
        for (*mode = 0; *mode < SOUNDMAP_MODE_COUNT; (*mode)++) {
            if (text_equal(name, soundmap_mode_names[*mode]))
                break;
            nearest_offer(&nearest, soundmap_mode_names[*mode]);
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

static void set_door(struct job *job, uint32_t number, bool open) {
    struct door door = *world_door(job->world, number);
    door.open = open;
    world_set_door(job->world, number, door);
}

/* Marks the doors that an option names, which are parted by commas unless the whole is a name. */
static void set_named_doors(struct job *job, const char *option, bool open, bool *named) {
    const struct content *content = job->content;
    char *name = pool_copy_text(&job->pool, cli_text(job->cli, option));
    while (name && !text_equal(name, "all")) {
        char *rest = map_get_text(&content->door_names, name) ? NULL : strchr(name, ',');
        if (rest)
            *rest++ = '\0';
        const struct door_def *door = map_get_text(&content->door_names, name);
        struct nearest nearest = {.word = name};
        for (size_t i = 0; !door && i < content->doors.count; i++)
            nearest_offer(&nearest, content->doors.items[i].name);
        if (!door && !nearest.best)
            pool_fail(&job->pool, STATUS_BAD_INPUT, "%s: the level has no doors", option);
        if (!door)
            pool_fail(&job->pool, STATUS_BAD_INPUT, "%s: there is no door '%s'; did you mean '%s'?",
                      option, name, nearest.best);
        if (named[door->number] && world_door(job->world, door->number)->open != open)
            pool_fail(&job->pool, STATUS_BAD_INPUT, "'%s' is in both --open and --shut", name);
        named[door->number] = true;
        set_door(job, door->number, open);
        name = rest ? rest + strspn(rest, " ") : NULL;
    }
}

static void set_doors(struct job *job) {
    bool open_all = text_equal(cli_text(job->cli, "--open"), "all");
    bool shut_all = text_equal(cli_text(job->cli, "--shut"), "all");
    uint32_t count = world_door_count(job->world);
    if (open_all && shut_all)
        pool_fail(&job->pool, STATUS_BAD_INPUT, "give 'all' to --open or to --shut, not both");
    for (uint32_t number = 1; (open_all || shut_all) && number <= count; number++)
        set_door(job, number, open_all);
    bool *named = pool_alloc(&job->pool, count + 1, sizeof *named);
    set_named_doors(job, "--open", true, named);
    set_named_doors(job, "--shut", false, named);
}

static void read_noise(struct job *job) {
    const char *text = cli_text(job->cli, "--noise");
    const struct sound *sound = map_get_text(&job->content->sounds, text);
    struct soundmap *map = &job->map;
    if (sound && !sound->noise_mm)
        pool_fail(&job->pool, STATUS_BAD_INPUT,
                  "--noise: actors do not hear '%s', since it has no \"noise\"", text);
    if (sound) {
        map->noise_name = sound->name;
        map->noise_mm = sound->noise_mm;
    } else if (decimal_parse(text, strlen(text), 3, &map->noise_mm) > DECIMAL_ROUNDED ||
               map->noise_mm <= 0 || map->noise_mm > POINT_LIMIT_MM) {
        pool_fail(&job->pool, STATUS_BAD_INPUT,
                  "--noise needs one of the scenario's sounds, or a number of metres above 0 and "
                  "up to %d, not '%s'",
                  POINT_LIMIT_MM / FIXED_ONE, text);
    }
}

static struct point start_of(const struct job *job, const struct cast_member *member) {
    return content_start(job->content, member, (uint64_t)job->seed);
}

/* Finds the height of the feet that a point belongs with. X,Z is on the storey, if one is chosen.
 */
static int32_t read_point(struct job *job, const char *option, bool storey_chosen) {
    struct soundmap *map = &job->map;
    const char *text =
        cli_has(job->cli, option) ? cli_text(job->cli, option) : job->content->listener;
    if (!text)
        pool_fail(&job->pool, STATUS_BAD_INPUT,
                  "the scenario has no listener, so say with --to where the paths lead");
    const struct cast_member *member = map_get_text(&job->content->members, text);
    struct point feet;
    if (member) {
        feet = start_of(job, member);
        map->point = hearing_ear(map->world, feet);
    } else {
        struct pairs pairs;
        struct error error;
        const char *comma = strchr(text, ',');
        if (!comma)
            pool_fail(&job->pool, STATUS_BAD_INPUT,
                      "%s takes an entity's name, or a point as X,Z or X,Y,Z, not '%s'", option,
                      text);
        enum status status =
            pairs_of_ends((const char *[]){option, option}, (const char *[]){text, text},
                          job->content->level, HEARING_EAR_HEIGHT_MM, &pairs, &error);
        if (status == STATUS_OK)
            map->point = pairs.items->ends[0];
        bytes_release(&pairs.storage);
        must(job, status, &error);
        if (storey_chosen && !strchr(comma + 1, ',')) {
            struct storey storey = map->storeys.items[map->storey];
            map->point.y = storey.y_mm + HEARING_EAR_HEIGHT_MM;
            int32_t floor_y = world_floor_below(job->world, map->point).y;
            if (floor_y >= storey.low_mm && floor_y < map->point.y)
                map->point.y = floor_y + HEARING_EAR_HEIGHT_MM;
        }
        feet = world_floor_below(job->world, map->point);
    }
    if (world_in_wall(job->world, map->point))
        pool_fail(&job->pool, STATUS_BAD_INPUT,
                  "%s: %s is inside a wall or outside the level; move it into the air", option,
                  text);
    return feet.y;
}

/* False if no option says which. */
static bool read_storey(struct job *job) {
    struct soundmap *map = &job->map;
    const char *height = cli_text(job->cli, "--height");
    int64_t number = 0;
    struct error error;
    if (height) {
        if (decimal_parse(height, strlen(height), 3, &number) > DECIMAL_ROUNDED ||
            fixed_abs(number) > POINT_LIMIT_MM)
            pool_fail(&job->pool, STATUS_BAD_INPUT, "--height needs a number of metres, not '%s'",
                      height);
        map->storey = plan_storey_at(map->storeys, (int32_t)number);
        return true;
    }
    if (cli_integer(job->cli, "--storey", 1, (int64_t)map->storeys.count, &number, &error)) {
        struct bytes text = {0};
        soundmap_put_storeys(&text, map->storeys);
        error_set(&error, STATUS_BAD_INPUT, "there is no storey '%s'; the level has %s",
                  cli_text(job->cli, "--storey"), bytes_text(&text));
        bytes_release(&text);
        pool_fail_with(&job->pool, &error);
    }
    map->storey = number ? (size_t)number - 1 : 0;
    return number;
}

static struct plan_subject plan_subject_of(struct job *job) {
    const struct content *content = job->content;
    struct point *starts = pool_alloc(&job->pool, content->cast.count + 1, sizeof *starts);
    for (size_t i = 0; i < content->cast.count; i++)
        starts[i] = start_of(job, &content->cast.items[i]);
    return (struct plan_subject){content->level, {starts, content->cast.count}};
}

/* By default the point's, or else the listener's, or else the first source's. */
static void choose_storey(struct job *job) {
    struct soundmap *map = &job->map;
    const struct content *content = job->content;
    map->storeys = plan_storeys(&job->pool, job->subject);
    bool chosen = read_storey(job);
    int32_t y_mm = INT32_MIN;
    if (map->mode >= SOUNDMAP_PATHS)
        y_mm = read_point(job, map->mode == SOUNDMAP_PATHS ? "--to" : "--from", chosen);
    else if (content->listener)
        y_mm = start_of(job, map_get_text(&content->members, content->listener)).y;
    else if (map->sources.count)
        y_mm = map->sources.items->at.y;
    if (!chosen)
        map->storey = plan_storey_at(map->storeys, y_mm);
}

static void show_progress(void *context, size_t done, size_t total) {
    progress_show(context, "listening: %zu of %zu sources", done, total);
}

static void make_map(void *context) {
    struct job *job = context;
    struct soundmap *map = &job->map;
    struct sector_source source;
    struct error error;
    map->pool = &job->pool;
    map->content = job->content;
    map->world = job->world;
    map->show_progress = show_progress;
    map->progress_context = &job->progress;
    job->seed = (int64_t)job->content->seed;
    must(job, cli_integer(job->cli, "--seed", 0, INT64_MAX, &job->seed, &error), &error);
    must(job, acoustic_options_read(job->cli, &job->cache, &source, &error), &error);
    set_doors(job);
    if (map->mode == SOUNDMAP_NOISE)
        read_noise(job);
    soundmap_find_sources(map, (uint64_t)job->seed);
    job->subject = plan_subject_of(job);
    choose_storey(job);
    soundmap_make_plan(job->cli, job->subject, map);
    must(job, hearing_create(job->world, &map->hearing, &error), &error);
    hearing_stream_from(map->hearing, source);
    soundmap_survey(map);
    if (cli_has(job->cli, "-o"))
        job->picture = soundmap_draw(map, (int)job->size);
}

/* The figures go to standard output unless the picture does. */
static enum status deliver(struct job *job, struct error *error) {
    struct cli *cli = job->cli;
    if (!job->picture.rgb) {
        soundmap_report(&job->map, cli_has(cli, "--json"), cli->out);
        return STATUS_OK;
    }
    if (canvas_write_png(&job->picture, cli->out->stream, error))
        return error->status;
    if (!cli->out->path)
        return STATUS_OK;
    struct output figures;
    if (output_open(&figures, "-", error))
        return error->status;
    soundmap_report(&job->map, cli_has(cli, "--json"), &figures);
    return output_close(&figures, STATUS_OK, error);
}

static enum status run(struct cli *cli, struct error *error) {
    struct job job = {.cli = cli};
    if (cli_has(cli, "-o") && !cli->out->path && (cli_has(cli, "--json") || isatty(STDOUT_FILENO)))
        return error_set(error, STATUS_BAD_INPUT,
                         "the picture cannot go to a terminal, or share standard output with "
                         "--json; give -o a file's name");
    if (read_mode(cli, &job.map.mode, error) ||
        cli_integer(cli, "--size", LEAST_SIZE, GREATEST_SIZE, &job.size, error) ||
        content_load(cli->operands[0], &mesh_importer, &job.content, error))
        return error->status;
    enum status status = content_make_world(job.content, &job.world, error);
    if (status == STATUS_OK)
        status = pool_run(&job.pool, make_map, &job, error);
    progress_clear(&job.progress);
    if (status == STATUS_OK)
        status = deliver(&job, error);
    hearing_destroy(job.map.hearing);
    pool_release(&job.pool);
    world_destroy(job.world);
    content_destroy(job.content);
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
