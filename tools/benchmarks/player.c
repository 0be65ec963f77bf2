/* What it costs to draw a command from `player`, with N and with 10 N of something. Each draw is
 * made between two ticks of a session, and includes compiling the command. */
#include "apps/player/player.h"
#include "support/tenfold.h"
#include "support/timing.h"

#include <stdio.h>

enum { DRAWS = 1000 };

static const struct {
    const char *name, *entry;
    int guests, cells, entries; /* the one that is N grows */
} loads[] = {
    {"guests", "{do: greet, with: {a: guest, b: guest}}", .guests = 1000},
    {"cells", "{route: guest, to: random}", .cells = 25000},
    {"entries", "{steer: guest, velocity: random}", .entries = 100},
};

struct drawing {
    struct content *content;
    struct sim *sim;
    struct player *player;
    struct random random;
};

static void write_level(struct bytes *text, int cells) {
    enum { WIDTH = 500 };
    bytes_append_text(text, "level:\n  text: |\n");
    for (int cell = 0; cell < cells; cell++)
        bytes_printf(text, "%s%c%s", cell % WIDTH ? "" : "    ", cell % 7 == 3 ? '#' : '.',
                     cell % WIDTH == WIDTH - 1 ? "\n" : "");
}

static struct drawing prepare(size_t load, int factor) {
    struct bytes text = {0};
    bytes_printf(&text,
                 "troupe: 1\nactors: {guest: {count: %d, at: random}}\n"
                 "interactions: {greet: {roles: [a, b], steps: [{route: a, to: b}]}}\n",
                 loads[load].guests ? loads[load].guests * factor : 10);
    if (loads[load].cells)
        write_level(&text, loads[load].cells * factor);
    bytes_append_text(&text, "player:\n");
    for (int i = 0; !i || i < loads[load].entries * factor; i++)
        bytes_printf(&text, "- %s\n", loads[load].entry);
    struct drawing drawing = {0};
    struct bytes records = {0};
    struct error error;
    bench_require(
        content_load_text("player.yaml", bytes_span(&text), NULL, &drawing.content, &error),
        &error);
    bench_require(sim_create(&(struct sim_def){.content = drawing.content}, &drawing.sim, &error),
                  &error);
    bench_require(
        sim_tick(drawing.sim, &(struct sim_tick){.log = &records, .feed = &records}, &error),
        &error);
    bench_require(player_create(drawing.content, &drawing.player, &error), &error);
    bytes_release(&records);
    bytes_release(&text);
    return drawing;
}

static void draw(void *context) {
    struct drawing *drawing = context;
    for (int i = 0; i < DRAWS; i++) {
        struct pool pool = {0};
        struct command command;
        struct error error;
        bench_require(player_draw(drawing->player, &drawing->random,
                                  (struct player_moment){.sim = drawing->sim}, &pool, &command,
                                  &error),
                      &error);
        ENSURE(command.json);
        pool_release(&pool);
    }
}

int main(void) {
    bool met = true;
    printf("%-8s %7s %10s %10s %6s\n", "a draw", "N", "N (us)", "10 N (us)", "ratio");
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        struct drawing sizes[] = {prepare(i, 1), prepare(i, 10)};
        struct timed timings[] = {{.work = draw, .context = &sizes[0]},
                                  {.work = draw, .context = &sizes[1]}};
        timing_compare(timings, COUNT_OF(timings));
        double ratio = timings[1].median_seconds / timings[0].median_seconds;
        printf("%-8s %7d %10.1f %10.1f %6.1f\n", loads[i].name,
               loads[i].guests + loads[i].cells + loads[i].entries,
               timings[0].median_seconds * 1e6 / DRAWS, timings[1].median_seconds * 1e6 / DRAWS,
               ratio);
        met &= ratio <= TENFOLD_MOST_RATIO;
        for (size_t k = 0; k < COUNT_OF(sizes); k++) {
            player_destroy(sizes[k].player);
            sim_destroy(sizes[k].sim);
            content_destroy(sizes[k].content);
        }
    }
    printf("Target: a ratio of at most %d: %s.\n", TENFOLD_MOST_RATIO, met ? "met" : "MISSED");
    return !met;
}
