/* What edits to the world add to the CPU time of a whole headless session: one minute of 100
 * walkers, on grids of 2048 by 2048 cells and on a mesh. Each run includes loading its level.
 *
 * Packages: check
 * Libraries: -lcheck_pic -lsubunit
 * Sources: tests/world/built.c
 */
#include "runtime/session.h"
#include "support/maps.h"
#include "support/timing.h"
#include "world/built.h"
#include "world/grid.h"

#include <stdio.h>
#include <string.h>

enum { SIDE = 2048, WALKERS = 100, SECONDS = 60, FEW = 30, MANY = 300, ROUNDS = 3 };
static const double most_ratio = 2;

enum edit { DEMOLITIONS, LOCKS, SOLIDS, EDIT_COUNT };

/* A level with a place for each demolition and each solid, and FEW doors. */
struct site {
    const char *name;
    struct bytes level;
    struct point walls[MANY], floors[MANY];
};

struct trial {
    const struct site *site;
    bool goes_far; /* to anywhere at 30 m/s, and not within 40 m at a walk */
    enum edit edit;
    int count;
};

/* ---- Sessions. */

static void write_edit(const struct trial *trial, int i, struct bytes *text) {
    struct point at = (trial->edit == SOLIDS ? trial->site->floors : trial->site->walls)[i];
    char place[64];
    (void)snprintf(place, sizeof place, "[%.3f, %.3f, %.3f]", at.x / 1e3, at.y / 1e3, at.z / 1e3);
    bytes_printf(text, "  - {at: %.2f, ", (i + 0.5) * SECONDS / trial->count);
    if (trial->edit == DEMOLITIONS)
        bytes_printf(text, "demolish: %s, radius: 1}\n", place);
    else if (trial->edit == LOCKS)
        bytes_printf(text, "door: door_%d, open: false, locked: %s}\n", i % FEW + 1,
                     i / FEW % 2 ? "false" : "true");
    else
        bytes_printf(text, "spawn: box, like: crate, to: %s}\n", place);
}

static void write_scenario(const struct trial *trial, struct bytes *text) {
    bytes_printf(text,
                 "troupe: 1\n"
                 "actors: {walker: {at: random, count: %d, speed: %s, does: wander}}\n"
                 "objects: {crate: {count: 0, solid: [0.9, 1, 0.9]}}\n"
                 "interactions:\n"
                 "  wander: {roles: [self], steps: [{route: self, to: random%s}]}\n",
                 WALKERS, trial->goes_far ? "30" : "1.4", trial->goes_far ? "" : ", within: 40");
    bytes_append_text(text, trial->count ? "script:\n" : "");
    for (int i = 0; i < trial->count; i++)
        write_edit(trial, i, text);
}

static double seconds_of(struct trial trial) {
    struct bytes text = {0};
    struct content *content = NULL;
    struct session_result result;
    struct error error;
    write_scenario(&trial, &text);
    double start = timing_now();
    bench_require(content_restore_sources(&(struct source){"edits.yaml", bytes_text(&text)}, 1,
                                          bytes_span(&trial.site->level), &content, &error),
                  &error);
    struct session_def def = {.content = content, .ticks = SOME_INT(content->tick_rate * SECONDS)};
    bench_require(session_run(&def, &result, &error), &error);
    content_destroy(content);
    bytes_release(&text);
    return timing_now() - start;
}

/* Prints a line, and returns whether the target is missed. */
static bool measure_walks(const struct site *site, bool goes_far) {
    double plain[ROUNDS];
    double ratios[EDIT_COUNT][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        plain[round] = seconds_of((struct trial){.site = site, .goes_far = goes_far});
        for (enum edit edit = DEMOLITIONS; edit < EDIT_COUNT; edit++)
            ratios[edit][round] =
                seconds_of((struct trial){site, goes_far, edit, FEW}) / plain[round];
    }
    bool missed = false;
    double seconds = timing_spread(plain, ROUNDS).median;
    printf("%-18s %-5s %8.0f", site->name, goes_far ? "far" : "near", seconds * 1e3);
    for (enum edit edit = DEMOLITIONS; edit < EDIT_COUNT; edit++) {
        double ratio = timing_spread(ratios[edit], ROUNDS).median;
        missed |= ratio > most_ratio;
        printf(" %8.2fx", ratio);
    }
    for (enum edit edit = DEMOLITIONS; edit < EDIT_COUNT; edit++)
        printf(" %8.2fx", seconds_of((struct trial){site, goes_far, edit, MANY}) / seconds);
    printf("%s\n", missed ? "  MISSED" : "");
    (void)fflush(stdout);
    return missed;
}

static bool measure(struct site *site, struct level *level) {
    level_encode(level, &site->level);
    level_destroy(level);
    bool missed = measure_walks(site, false);
    missed |= measure_walks(site, true);
    bytes_release(&site->level);
    return missed;
}

/* ---- Grids. */

static char canvas[SIDE][SIDE + 1];

static void fill(struct cell low, int side, char letter) {
    for (int row = low.row; row < low.row + side; row++)
        memset(&canvas[row][low.column], letter, (size_t)side);
}

static struct cell any_cell(struct random *random, int margin) {
    int32_t column = (int32_t)random_between(random, margin, SIDE - 1 - margin);
    return (struct cell){column, (int32_t)random_between(random, margin, SIDE - 1 - margin)};
}

static void draw_field(struct random *random) {
    fill((struct cell){0, 0}, SIDE, '.');
    for (int i = 0; i < 500; i++)
        fill(any_cell(random, 8), 4, '#');
}

static void draw_rooms(struct random *random) {
    enum { ROOM = 16 };
    fill((struct cell){0, 0}, SIDE, '.');
    for (int line = 0; line < SIDE; line += ROOM) {
        for (int start = 0; start < SIDE; start += ROOM) {
            /* One wall in five has its doorway past its end, so has none. */
            int64_t across = random_between(random, 1, ROOM * 5 / 4);
            int64_t down = random_between(random, 1, ROOM * 5 / 4);
            for (int i = 0; i < ROOM; i++) {
                canvas[line][start + i] = i == across ? '.' : '#';
                canvas[start + i][line] = i == down ? '.' : '#';
            }
        }
    }
}

/* Digs from a recent place of the maze so far, so there is one way between any two places. */
static void draw_maze(struct random *random) {
    enum { PITCH = 4, PLACES = SIDE / PITCH, RECENT = 8 };
    static struct cell open[PLACES * PLACES];
    fill((struct cell){0, 0}, SIDE, '#');
    open[0] = (struct cell){1, 1};
    fill(open[0], PITCH - 1, '.');
    for (int64_t count = 1; count;) {
        struct cell *from = &open[random_between(random, fixed_max(count - RECENT, 0), count - 1)];
        int first = (int)random_below(random, 4);
        int turn = 0;
        for (; turn < 4; turn++) {
            int across = (int[]){1, 0, -1, 0}[(first + turn) % 4];
            int down = (int[]){0, 1, 0, -1}[(first + turn) % 4];
            struct cell to = {from->column + across * PITCH, from->row + down * PITCH};
            if (fixed_min(to.column, to.row) < 0 || fixed_max(to.column, to.row) >= SIDE ||
                canvas[to.row][to.column] == '.')
                continue;
            fill((struct cell){from->column + across, from->row + down}, PITCH - 1, '.');
            fill(to, PITCH - 1, '.');
            open[count++] = to;
            break;
        }
        if (turn == 4)
            *from = open[--count];
    }
}

/* Returns a cell with this letter, beside a cell with the other. */
static struct cell find_cell(struct random *random, char letter, char beside) {
    for (;;) {
        struct cell cell = any_cell(random, 1);
        if (canvas[cell.row][cell.column] == letter && canvas[cell.row][cell.column - 1] == beside)
            return cell;
    }
}

/* A door runs from one wall to the next, where the map has walls that near. */
static void draw_door(struct random *random) {
    enum { WIDEST = 6, TRIES = 1000 };
    for (int tries = 0;; tries++) {
        struct cell cell = find_cell(random, '.', '#');
        char *first = &canvas[cell.row][cell.column];
        size_t width = strspn(first, ".");
        if (width <= WIDEST || tries == TRIES) {
            memset(first, '/', width < WIDEST ? width : WIDEST);
            return;
        }
    }
}

static struct point middle_of(struct cell cell) {
    return (struct point){cell.column * 1000 + 500, 0, cell.row * 1000 + 500};
}

static bool measure_canvas(const char *name) {
    struct random random = random_stream(1, name, "edits");
    struct site site = {.name = name};
    for (int row = 0; row < SIDE; row++)
        canvas[row][SIDE] = '\n';
    for (int i = 0; i < MANY; i++) {
        site.walls[i] = middle_of(find_cell(&random, '#', '.'));
        site.floors[i] = middle_of(find_cell(&random, '.', '.'));
    }
    /* A few more than are used, because doors that touch count as one. */
    for (int i = 0; i < FEW + FEW / 2; i++)
        draw_door(&random);
    struct grid_source source = {.file = name, .text = {(const uint8_t *)canvas, sizeof canvas}};
    struct level *level = NULL;
    struct error error;
    bench_require(level_read_grid(&source, &level, &error), &error);
    return measure(&site, level);
}

static bool measure_drawn(const char *name, void (*draw)(struct random *random)) {
    struct random random = random_stream(1, name, "map");
    draw(&random);
    return measure_canvas(name);
}

/* Repeats the map to fill the canvas. */
static void measure_tiled(const struct bench_map *map, void *context) {
    const struct grid *grid = level_grid(map->level);
    if (!map->typical)
        return;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            canvas[row][column] =
                maps_is_floor(grid, column % grid->columns, row % grid->rows) ? '.' : '#';
    *(bool *)context |= measure_canvas(map->name);
}

/* ---- The mesh: one storey of rooms, with a doorway in the middle of every inner wall. */

static bool measure_mesh(void) {
    enum { ROOMS = 40, ROOM_MM = 8000, DOOR_STRIDE = 37 };
    struct random random = random_stream(1, "mesh", "edits");
    struct site site = {.name = "mesh"};
    struct built built = {0};
    built_rooms(&built, ROOMS, ROOMS, ROOM_MM, true);
    for (int i = 0; i < MANY; i++) {
        int32_t x = (int32_t)random_between(&random, 1, ROOMS - 1) * ROOM_MM;
        int32_t z = (int32_t)random_between(&random, 0, ROOMS - 1) * ROOM_MM;
        site.walls[i] = (struct point){x, 900, z + ROOM_MM / 5};
        site.floors[i] = (struct point){x + (int32_t)random_between(&random, 1000, ROOM_MM - 1000),
                                        0, z + ROOM_MM / 2};
    }
    for (int i = 0; i < FEW; i++)
        built_door(
            &built,
            (struct point){(i + 1) * ROOM_MM, 0, i * DOOR_STRIDE % ROOMS * ROOM_MM + ROOM_MM / 2},
            FULL_TURN / 4);
    return measure(&site, built_level(&built));
}

int main(int count, char **arguments) {
    printf(
        "CPU time of a session with edits, over that of one with none. With %d edits: the median\n"
        "of %d rounds, at most %gx. With %d: one run. Walkers go near (within 40 m, at 1.4 m/s) "
        "or\n"
        "far (anywhere, at 30 m/s).\n",
        FEW, ROUNDS, most_ratio, MANY);
    printf("%-18s %-5s %8s %23d edits %23d edits\n", "", "", "no edits", FEW, MANY);
    printf("%-18s %-5s %8s", "level", "walks", "ms");
    for (int i = 0; i < 2; i++)
        printf(" %9s %9s %9s", "demolish", "lock", "solid");
    printf("\n");
    bool missed = false;
    if (count > 1) {
        maps_each(arguments[1], measure_tiled, &missed);
        return missed;
    }
    missed |= measure_drawn("field", draw_field);
    missed |= measure_drawn("rooms", draw_rooms);
    missed |= measure_drawn("maze", draw_maze);
    missed |= measure_mesh();
    return missed;
}
