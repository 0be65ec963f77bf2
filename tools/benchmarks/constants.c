/* Constant tables in rules: the CPU time of the same hooks beside a table, and beside one that is
 * ten times as large. Loading the rules is not timed. */
#include "content/content.h"
#include "rules/rules.h"
#include "sim/sim.h"
#include "support/timing.h"

#include <stdio.h>
#include <string.h>

enum { ACTORS = 50, TICKS = 200 };
static const double most_ratio = 1.5;

static const struct {
    const char *name, *item, *use;
} kinds[] = {
    {"numbers", "i * 7", "a.vars.n = DATA[i]"},
    {"records", "{name = 'item' .. i, price = i, tags = {'a', 'b'}}",
     "a.vars.n = DATA[i].name .. now()"},
    {"functions", "function() return i end", "a.vars.n = DATA[i]()"},
    {"records, written", "{price = i}",
     "DATA[i].price = 0 DATA[i].sold = true count = count + 1 last = a a.vars.n = count + i"},
};

struct game {
    struct rules *rules;
    struct sim *sim;
    struct bytes log, feed;
};

static struct game start_game(const struct content *content, size_t kind, int items) {
    char lua[1024];
    struct game game = {0};
    struct error error;
    (void)snprintf(lua, sizeof lua,
                   "local DATA, count = {}, 0 for i = 1, %d do DATA[i] = %s end\n"
                   "function on_start() for _, a in ipairs(all()) do timer(a, 't', 0) end end\n"
                   "function on_timer(a) local i = math.random(100) %s timer(a, 't', 0) end",
                   items, kinds[kind].item, kinds[kind].use);
    bench_require(rules_create(&(struct source){"constants.lua", lua}, (struct rules_printer){0},
                               &game.rules, &error),
                  &error);
    struct sim_def def = {.content = content, .hooks = rules_hooks(game.rules)};
    bench_require(sim_create(&def, &game.sim, &error), &error);
    return game;
}

static void play(void *context) {
    struct game *game = context;
    struct error error;
    for (int i = 0; i < TICKS; i++) {
        game->log.size = game->feed.size = 0;
        bench_require(
            sim_tick(game->sim, &(struct sim_tick){.log = &game->log, .feed = &game->feed}, &error),
            &error);
    }
}

/* Returns whether the target is missed. */
static bool measure(const struct content *content, size_t kind, int items) {
    struct game games[] = {start_game(content, kind, items), start_game(content, kind, 10 * items)};
    struct timed timings[] = {{.work = play, .context = &games[0]},
                              {.work = play, .context = &games[1]}};
    timing_compare(timings, COUNT_OF(timings));
    double ratio = timings[1].median_seconds / timings[0].median_seconds;
    printf("%-18s %6d %9.2f %9.2f %6.2f%s\n", kinds[kind].name, items,
           timings[0].median_seconds * 1e6 / (ACTORS * TICKS),
           timings[1].median_seconds * 1e6 / (ACTORS * TICKS), ratio,
           ratio > most_ratio ? "  MISSED" : "");
    for (size_t i = 0; i < COUNT_OF(games); i++) {
        sim_destroy(games[i].sim);
        rules_destroy(games[i].rules);
        bytes_release(&games[i].log);
        bytes_release(&games[i].feed);
    }
    return ratio > most_ratio;
}

int main(void) {
    char text[64];
    struct content *content = NULL;
    struct error error;
    (void)snprintf(text, sizeof text, "{troupe: 1, actors: {extra: {count: %d}}}", ACTORS);
    bench_require(content_load_text("constants.yaml",
                                    (struct span){(const uint8_t *)text, strlen(text)}, NULL,
                                    &content, &error),
                  &error);
    printf(
        "Microseconds a hook, with N items and with 10 N. The target is a ratio of at most %g.\n",
        most_ratio);
    printf("%-18s %6s %9s %9s %6s\n", "table of", "N", "N", "10 N", "ratio");
    bool missed = false;
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        for (int items = 100; items <= 10000; items *= 10)
            missed |= measure(content, kind, items);
    content_destroy(content);
    return missed;
}
