/* Runs each case at two sizes, in turns, as a whole headless session without its loading. */
#include "seating.h"

#include "base/random.h"
#include "tenfold.h"
#include "timing.h"
#include "world/built.h"

#include <stdio.h>

enum { GUESTS = 200, SECONDS = 5, ROOM_M = 10, ROWS = 4, COLUMNS = 6 };

enum ground { ON_OPEN_GROUND, ON_GRID, ON_MESH, GROUND_COUNT };

enum growth { MORE_GUESTS = 1, MORE_SEATS = 2, MORE_FLOOR = 4, MORE_TIME = 8 };
enum { MORE_OF_BOTH = MORE_GUESTS | MORE_SEATS };

enum layout { SCATTERED, ONE_DOOR, ONE_HEAP, SCARCE, WANDERING, LOCKED_AWAY };

static const struct seating_case {
    const char *name;
    unsigned growth;
    enum layout layout;
} cases[] = {
    {"more guests", MORE_GUESTS, SCATTERED},
    {"more seats", MORE_SEATS, SCATTERED},
    {"more of both", MORE_OF_BOTH, SCATTERED},
    {"and more floor", MORE_OF_BOTH | MORE_FLOOR, SCATTERED},
    {"a longer session", MORE_TIME, SCATTERED},
    {"guests at one door", MORE_OF_BOTH, ONE_DOOR},
    {"seats in one heap", MORE_OF_BOTH, ONE_HEAP},
    {"too few seats", MORE_OF_BOTH | MORE_FLOOR, SCARCE},
    {"seats that wander", MORE_OF_BOTH | MORE_FLOOR, WANDERING},
    {"seats locked away", MORE_OF_BOTH | MORE_FLOOR, LOCKED_AWAY},
};

static struct error error;

struct size {
    int guests, seats, columns, rows, seconds;
};

static struct size size_of(const struct seating_case *of, int times) {
    struct size size = {GUESTS, of->layout == SCARCE ? GUESTS / 10 : GUESTS, COLUMNS, ROWS,
                        SECONDS};
    size.guests *= of->growth & MORE_GUESTS ? times : 1;
    size.seats *= of->growth & MORE_SEATS ? times : 1;
    size.seconds *= of->growth & MORE_TIME ? times : 1;
    if (of->growth & MORE_FLOOR && times > 1) {
        size.columns = size.columns * times / 3;
        size.rows *= 3;
    }
    return size;
}

/* Square rooms with a doorway in each wall. A vault beyond a thick wall follows the last row. */
static void write_grid(struct bytes *text, struct size size) {
    const int depth = size.rows * ROOM_M;
    bytes_printf(text, "level:\n  text: |\n");
    for (int z = 0; z < 2 * depth + ROOM_M; z++) {
        bytes_printf(text, "    ");
        for (int x = 0; x < size.columns * ROOM_M; x++) {
            bool is_wall = (x % ROOM_M == 0 && z % ROOM_M != ROOM_M / 2) ||
                           (z % ROOM_M == 0 && x % ROOM_M != ROOM_M / 2);
            bytes_printf(text, "%c", (z < depth ? is_wall : z < depth + 2) ? '#' : '.');
        }
        bytes_printf(text, "\n");
    }
}

static void encode_mesh(struct bytes *encoded, struct size size) {
    struct built built = {0};
    built_rooms(&built, size.columns, size.rows, ROOM_M * 1000, true);
    struct level *level = built_level(&built);
    level_encode(level, encoded);
    level_destroy(level);
}

/* Each has an entry of its own, at a random place clear of the walls. */
static void write_entries(struct bytes *text, const char *name, int count, struct size size,
                          int from_z, const char *keys, bool wanders) {
    struct random random = random_stream(1, name, "place");
    for (int i = 0; i < count; i++) {
        int x = (int)random_below(&random, (uint64_t)size.columns) * ROOM_M;
        int z = (int)random_below(&random, (uint64_t)size.rows) * ROOM_M + from_z;
        double along = 1.5 + (double)random_below(&random, 750) / 100;
        double across = 1.5 + (double)random_below(&random, 750) / 100;
        bytes_printf(text, "  %s%d: {at: [%.2f, %.2f], %s", name, i, x + along, z + across, keys);
        if (wanders)
            bytes_printf(text, ", does: {do: drift, with: {out: [%.2f, %.2f], back: [%.2f, %.2f]}}",
                         x + across, z + ROOM_M - along, x + along, z + across);
        bytes_printf(text, "}\n");
    }
}

static struct content *load(const struct seating *seating, const struct seating_case *of,
                            enum ground ground, struct size size) {
    struct bytes text = {0};
    struct bytes level = {0};
    struct content *content = NULL;
    bytes_printf(&text, "troupe: 1\nduration: %d\ntick_rate: 10\n", size.seconds);
    if (ground == ON_GRID)
        write_grid(&text, size);
    if (ground == ON_MESH) {
        bytes_printf(&text, "level: {file: rooms.obj}\n");
        encode_mesh(&level, size);
    }
    bytes_printf(&text, "interactions:\n%s", seating->interactions);
    bytes_printf(
        &text,
        "  drift: {roles: [a, out, back], steps: [{route: a, to: out}, {route: a, to: back}]}\n");
    bytes_printf(&text, "actors:\n");
    if (of->layout == ONE_DOOR)
        bytes_printf(&text, "  guest: {at: [5, 5], count: %d, %s}\n", size.guests, seating->guest);
    else
        write_entries(&text, "guest", size.guests, size, 0, seating->guest, false);
    bytes_printf(&text, "objects:\n");
    if (of->layout == ONE_HEAP)
        bytes_printf(&text, "  stool: {at: [5, 5], count: %d, %s}\n", size.seats, seating->seat);
    else
        write_entries(&text, "stool", size.seats, size,
                      of->layout == LOCKED_AWAY ? size.rows * ROOM_M + 2 : 0, seating->seat,
                      of->layout == WANDERING);
    bench_require(content_restore_sources(&(struct source){"seats.yaml", bytes_text(&text)}, 1,
                                          bytes_span(&level), &content, &error),
                  &error);
    bytes_release(&text);
    bytes_release(&level);
    return content;
}

/* Prints the least times and their ratio, and returns that. */
static double measure(const struct seating *seating, const struct seating_case *of,
                      enum ground ground) {
    struct content *contents[] = {load(seating, of, ground, size_of(of, 1)),
                                  load(seating, of, ground, size_of(of, 10))};
    struct cost best[2];
    tenfold_compare(contents, false, best);
    double ratio = best[1].seconds / best[0].seconds;
    printf(" %7.1f %6.1f %5.1fx", best[0].seconds * 1e3, best[1].seconds * 1e3, ratio);
    return ratio;
}

bool seating_misses_target(const struct seating *seating) {
    bool has_missed = false;
    printf("CPU time in ms for the work and for ten times the work (target: at most %dx):\n"
           "%-20s%22s%22s%22s\n",
           TENFOLD_MOST_RATIO, "", "open ground", "grid", "mesh");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        printf("%-20s", cases[i].name);
        for (enum ground ground = 0; ground < GROUND_COUNT; ground++) {
            if (cases[i].layout == LOCKED_AWAY && ground != ON_GRID)
                printf("%22s", "");
            else
                has_missed |= measure(seating, &cases[i], ground) > TENFOLD_MOST_RATIO;
        }
        printf("\n");
    }
    return has_missed;
}
