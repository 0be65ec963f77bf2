/* The mesh levels that benchmarks run on: imported from a folder, or generated. */
#include "levels.h"

#include "apps/import/import.h"
#include "base/decimal.h"
#include "platform/file.h"
#include "timing.h"
#include "world/built.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

struct visitor {
    void (*visit)(const struct bench_level *level, void *context);
    void *context;
    char **scales; /* each NAME=FACTOR, and then NULL */
};

/* Destroys the level afterwards. */
static void visit_level(const struct visitor *visitor, const char *name, struct level *level) {
    struct world *world = NULL;
    struct error error;
    bench_require(world_create(level, &world, &error), &error);
    visitor->visit(&(struct bench_level){name, level, world}, visitor->context);
    world_destroy(world);
    level_destroy(level);
}

static int32_t between(struct random *random, int32_t least, int32_t most) {
    return (int32_t)random_between(random, least, most);
}

/* Thick boxes of every size, turned every way, which sink into the floor and into each other. */
static void scatter_boxes(struct built *built, struct random *random, struct point least,
                          int32_t side_mm, int count) {
    for (int i = 0; i < count; i++) {
        built->origin = least;
        built->origin.x += between(random, 0, side_mm);
        built->origin.z += between(random, 0, side_mm);
        built->facing = between(random, 0, 359999);
        struct point far = {between(random, 300, 5000), 0, 0};
        far.y = between(random, 200, 2800);
        far.z = between(random, 300, 2000);
        built_box(built, (struct point){0, -150, 0}, far);
    }
    built->origin = (struct point){0};
    built->facing = 0;
}

/* Crates, and platforms with a ramp up to each, on a slab that is thicker than a walker is tall. */
static void build_yard(struct built *built, struct random *random) {
    built_box(built, (struct point){-5000, -3000, -5000}, (struct point){85000, 0, 85000});
    scatter_boxes(built, random, (struct point){0}, 80000, 200);
    for (int32_t i = 0; i < 9; i++) {
        built->origin = (struct point){15000 + i % 3 * 25000, 0, 15000 + i / 3 * 25000};
        built->facing = between(random, 0, 359999);
        built_box(built, (struct point){0, -500, -3000}, (struct point){7000, 3000, 3000});
        built_ramp(built, (struct point){-8000, -100, -1200}, (struct point){100, 3000, 1200});
    }
}

/* Streets between turned houses, each with a door, and stairs to its roof. */
static void build_town(struct built *built, struct random *random) {
    built_box(built, (struct point){-15000, -2500, -15000}, (struct point){141000, 0, 141000});
    for (int32_t i = 0; i < 64; i++) {
        built->origin = (struct point){i % 8 * 18000, 0, i / 8 * 18000};
        built->facing = between(random, 0, 359999);
        built_box(built, (struct point){-4000, -200, -4000}, (struct point){-3500, 3000, 4000});
        built_box(built, (struct point){3500, -200, -4000}, (struct point){4000, 3000, 4000});
        built_box(built, (struct point){-4000, -200, 3500}, (struct point){4000, 3000, 4000});
        built_box(built, (struct point){-4000, -200, -4000}, (struct point){-700, 3000, -3500});
        built_box(built, (struct point){700, -200, -4000}, (struct point){4000, 3000, -3500});
        built_box(built, (struct point){-4000, 2700, -4000}, (struct point){4000, 3200, 4000});
        built_stairs(built, (struct point){-4000, 0, 3900}, (struct point){2000, 3200, 5600}, 16);
        built_box(built, (struct point){1900, -200, 3900}, (struct point){4000, 3200, 5600});
    }
}

/* Four cluttered decks on pillars, joined by ramps on alternate sides. */
static void build_decks(struct built *built, struct random *random) {
    for (int32_t deck = 0; deck < 4; deck++) {
        int32_t y = deck * 4000;
        built_box(built, (struct point){0, y - 600, 0}, (struct point){40000, y, 40000});
        scatter_boxes(built, random, (struct point){6000, y, 6000}, 28000, 25);
        if (!deck)
            continue;
        for (int32_t i = 0; i < 25; i++) {
            struct point foot = {3700 + i % 5 * 8000, y - 4200, 3700 + i / 5 * 8000};
            built_box(built, foot, (struct point){foot.x + 600, y - 300, foot.z + 600});
        }
        int32_t z = deck % 2 ? -2900 : 39900;
        built_box(built, (struct point){8000, y - 4600, z},
                  (struct point){12100, y - 4000, z + 3000});
        built_ramp(built, (struct point){12000, y - 4000, z}, (struct point){26000, y, z + 3000});
        built_box(built, (struct point){25900, y - 600, z}, (struct point){30000, y, z + 3000});
    }
}

/* A hundred rooms, all turned, with a gap in every wall. Recast would close a gap of only 1 m. */
static void build_rooms(struct built *built, struct random *random) {
    built->facing = between(random, 10000, 35000);
    built_room(built, (struct point){0}, 60000, 60000);
    for (int32_t i = 0; i < 100; i++) {
        int32_t x = i % 10 * 6000;
        int32_t z = i / 10 * 6000;
        int32_t gap = between(random, 600, 3800);
        built_box(built, (struct point){x, -100, z}, (struct point){x + gap, 3100, z + 400});
        built_box(built, (struct point){x + gap + 1600, -100, z},
                  (struct point){x + 6100, 3100, z + 400});
        gap = between(random, 600, 3800);
        built_box(built, (struct point){x, -100, z}, (struct point){x + 400, 3100, z + gap});
        built_box(built, (struct point){x, -100, z + gap + 1600},
                  (struct point){x + 400, 3100, z + 6100});
    }
}

static void visit_generated(const struct visitor *visitor) {
    static const struct {
        const char *name;
        void (*build)(struct built *built, struct random *random);
    } kinds[] = {
        {"yard", build_yard}, {"town", build_town}, {"decks", build_decks}, {"rooms", build_rooms}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct built built = {0};
        struct random random = random_stream(1, kinds[i].name, "level");
        kinds[i].build(&built, &random);
        visit_level(visitor, kinds[i].name, built_level(&built));
    }
}

static void visit_file(const struct visitor *visitor, const char *path) {
    struct mesh_settings settings = MESH_DEFAULT_SETTINGS;
    struct error error;
    const char *name = file_name(path);
    for (char **scale = visitor->scales; *scale; scale++) {
        if (strncmp(*scale, name, strlen(name)) != 0 || (*scale)[strlen(name)] != '=')
            continue;
        const char *factor = *scale + strlen(name) + 1;
        if (decimal_parse(factor, strlen(factor), LEVEL_SCALE_PLACES, &settings.scale) >
                DECIMAL_ROUNDED ||
            settings.scale < 1 || settings.scale > LEVEL_SCALE_LIMIT)
            bench_require(error_set(&error, STATUS_BAD_INPUT, "%s is not a scale", *scale), &error);
    }
    struct level *level = NULL;
    bench_require(level_file_import((struct mesh_file){.path = path}, settings, &mesh_importer,
                                    &level, &error),
                  &error);
    visit_level(visitor, name, level);
}

static int is_mesh(const struct dirent *entry) {
    return level_file_is_mesh(entry->d_name);
}

/* A misspelt name would leave its level at the wrong size. */
static void check_scale(const char *scale, const char *folder, struct dirent **entries, int count) {
    const char *equals = strrchr(scale, '=');
    for (int i = 0; equals && i < count; i++)
        if (strlen(entries[i]->d_name) == (size_t)(equals - scale) &&
            strncmp(scale, entries[i]->d_name, (size_t)(equals - scale)) == 0)
            return;
    struct error error;
    bench_require(error_set(&error, STATUS_BAD_INPUT,
                            "%s is not NAME=FACTOR for the name of a mesh file in %s", scale,
                            folder),
                  &error);
}

static void visit_folder(const struct visitor *visitor, const char *folder) {
    struct dirent **entries = NULL;
    struct error error;
    int count = scandir(folder, &entries, is_mesh, alphasort);
    if (count <= 0)
        bench_require(error_set(&error, STATUS_BAD_INPUT, "%s has no mesh file", folder), &error);
    for (char **scale = visitor->scales; *scale; scale++)
        check_scale(*scale, folder, entries, count);
    for (int i = 0; i < count; i++) {
        struct bytes path = {0};
        bytes_printf(&path, "%s/%s", folder, entries[i]->d_name);
        visit_file(visitor, bytes_text(&path));
        bytes_release(&path);
        free(entries[i]);
    }
    free(entries);
}

void levels_each(int count, char **arguments,
                 void (*visit)(const struct bench_level *level, void *context), void *context) {
    struct visitor visitor = {visit, context, arguments + (count > 1 ? 2 : 1)};
    if (count < 2)
        visit_generated(&visitor);
    else if (level_file_is_mesh(arguments[1]))
        visit_file(&visitor, arguments[1]);
    else
        visit_folder(&visitor, arguments[1]);
}
