/* The maps that benchmarks run on: read from a folder, or generated. */
#include "maps.h"

#include "nav/nav.h"
#include "platform/file.h"
#include "timing.h"
#include "world/grid.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 512, ROOM = 16, GENERATED_PAIRS = 500, TYPICAL_CELLS = 200 * 200 };

struct visitor {
    void (*visit)(const struct bench_map *map, void *context);
    void *context;
};

struct canvas {
    char cells[SIDE][SIDE + 1];
};

static void strew(struct canvas *canvas, struct random *random, int block, uint64_t percent) {
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            char *cell = &canvas->cells[row][column];
            if (row % block || column % block)
                *cell = canvas->cells[row - row % block][column - column % block];
            else
                *cell = random_below(random, 100) < percent ? '#' : '.';
        }
        canvas->cells[row][SIDE] = '\n';
    }
}

static void draw_noise(struct canvas *canvas, struct random *random) {
    strew(canvas, random, 1, 20);
}

static void draw_rooms(struct canvas *canvas, struct random *random) {
    strew(canvas, random, 1, 0);
    for (int line = 0; line < SIDE; line += ROOM) {
        for (int start = 0; start < SIDE; start += ROOM) {
            /* One wall in five has its doorway past its end, so has none. */
            int64_t across = random_between(random, 1, ROOM * 5 / 4);
            int64_t down = random_between(random, 1, ROOM * 5 / 4);
            for (int i = 0; i < ROOM; i++) {
                canvas->cells[line][start + i] = i == across ? '.' : '#';
                canvas->cells[start + i][line] = i == down ? '.' : '#';
            }
        }
    }
}

/* Coarse blocks, rounded by letting each cell follow most of its neighbours. */
static void draw_caves(struct canvas *canvas, struct random *random) {
    enum { REACH = 3, WIDTH = 2 * REACH + 1 };
    strew(canvas, random, 8, 35);
    for (int pass = 0; pass < 3; pass++) {
        for (int row = REACH; row < SIDE - REACH; row++) {
            for (int column = REACH; column < SIDE - REACH; column++) {
                int walls = 0;
                for (int i = 0; i < WIDTH * WIDTH; i++)
                    walls +=
                        canvas->cells[row + i / WIDTH - REACH][column + i % WIDTH - REACH] == '#';
                canvas->cells[row][column] = 2 * walls > WIDTH * WIDTH ? '#' : '.';
            }
        }
    }
}

static struct point centre_of(struct point at) {
    return (struct point){at.x / 1000 * 1000 + 500, 0, at.z / 1000 * 1000 + 500};
}

static void choose_pairs(const struct bench_map *map, struct pair pairs[GENERATED_PAIRS]) {
    struct random random = random_stream(1, map->name, "pairs");
    struct nav *nav = NULL;
    struct error error;
    bench_require(nav_create(map->world, &nav, &error), &error);
    for (size_t i = 0; i < GENERATED_PAIRS; i++) {
        struct point from;
        struct point to;
        ENSURE(level_random_floor(map->level, &random, &from));
        ENSURE(nav_random_reachable(nav, from, 0, &random, &to));
        pairs[i] = (struct pair){.ends = {centre_of(from), centre_of(to)}};
    }
    nav_destroy(nav);
}

/* Chooses pairs if the map has none. */
static void visit_map(const struct visitor *visitor, struct bench_map map) {
    struct level *level = NULL;
    struct world *world = NULL;
    struct error error;
    struct grid_source source = {.file = map.name, .text = map.text};
    bench_require(level_read_grid(&source, &level, &error), &error);
    bench_require(world_create(level, &world, &error), &error);
    map.level = level;
    map.world = world;
    map.typical &= grid_cell_count(level_grid(level)) >= TYPICAL_CELLS;
    struct pair pairs[GENERATED_PAIRS];
    if (!map.pair_count) {
        choose_pairs(&map, pairs);
        map.pairs = pairs;
        map.pair_count = GENERATED_PAIRS;
    }
    visitor->visit(&map, visitor->context);
    world_destroy(world);
    level_destroy(level);
}

static void visit_drawn(const struct visitor *visitor, const char *name,
                        void (*draw)(struct canvas *canvas, struct random *random)) {
    struct canvas canvas;
    struct random random = random_stream(1, name, "map");
    draw(&canvas, &random);
    visit_map(visitor, (struct bench_map){.name = name,
                                          .text = {(const uint8_t *)&canvas, sizeof canvas},
                                          .typical = draw != draw_noise});
}

void maps_noise(void (*visit)(const struct bench_map *map, void *context), void *context) {
    visit_drawn(&(struct visitor){visit, context}, "noise", draw_noise);
}

bool maps_is_floor(const void *context, int column, int row) {
    const struct grid *grid = context;
    return column >= 0 && column < grid->columns && row >= 0 && row < grid->rows &&
           !obstacles_at(&grid->to_walkers, column, row);
}

static int is_scenario(const struct dirent *entry) {
    size_t size = strlen(entry->d_name);
    return size > strlen(".map.scen") &&
           strcmp(entry->d_name + size - strlen(".map.scen"), ".map.scen") == 0;
}

static void visit_file(const struct visitor *visitor, const char *folder, const char *scenario) {
    struct bytes path = {0};
    struct bytes text = {0};
    struct pairs pairs;
    struct error error;
    bytes_printf(&path, "%s/%s", folder, scenario);
    ENSURE(!path.failed);
    struct level *flat = NULL; /* as every map's floor is */
    bench_require(level_open_ground(&flat, &error), &error);
    struct pairs_source source = {.path = bytes_text(&path), .level = flat};
    bench_require(pairs_read(&source, &pairs, &error), &error);
    level_destroy(flat);
    path.size -= strlen(".scen");
    bench_require(file_read_text(bytes_text(&path), LEVEL_FILE_LIMIT, &text, &error), &error);
    visit_map(visitor, (struct bench_map){.name = file_name(bytes_text(&path)),
                                          .text = bytes_span(&text),
                                          .pairs = pairs.items,
                                          .pair_count = pairs.count,
                                          .typical = true});
    bytes_release(&pairs.storage);
    bytes_release(&text);
    bytes_release(&path);
}

void maps_each(const char *folder, void (*visit)(const struct bench_map *map, void *context),
               void *context) {
    struct visitor visitor = {visit, context};
    if (!folder) {
        visit_drawn(&visitor, "rooms", draw_rooms);
        visit_drawn(&visitor, "caves", draw_caves);
        maps_noise(visit, context);
        return;
    }
    struct dirent **entries = NULL;
    struct error error;
    int count = scandir(folder, &entries, is_scenario, alphasort);
    if (count <= 0)
        bench_require(error_set(&error, STATUS_BAD_INPUT, "%s has no NAME.map.scen", folder),
                      &error);
    for (int i = 0; i < count; i++) {
        visit_file(&visitor, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}
