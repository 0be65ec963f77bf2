/* How a session's cost grows with the interactions that share an actor: ten times as many, whether
 * they interleave, queue or take it late. Each session runs on one thread until all have ended, and
 * records nothing. Loading is not timed. */
#include "runtime/session.h"
#include "support/timing.h"

#include <stdio.h>

enum { FEW = 150, MANY = 10 * FEW };
static const double most_ratio = 13;

static const char setting[] =
    "troupe: 1\n"
    "clips: {bite: {length: 0.3}, word: {length: 0.2}, speech: {length: 0.7}}\n"
    "objects: {counter: {}}\n"
    "interactions:\n"
    "  mutter: {roles: [g], if_busy: interleave, steps: [\n"
    "    {repeat: 3, steps: [{play: {ann: word}}, {vfx: puff}]}]}\n"
    "  hum: {roles: [g], if_busy: interleave, on_cancel: [{play: {ann.head: word}}],\n"
    "    steps: [{repeat: 3, steps: [{play: {ann.head: word}}]}]}\n"
    "  talk: {roles: [g], if_busy: interleave, steps: [\n"
    "    {repeat: 3, steps: [{play: {ann: word, bob: bite}}]}]}\n"
    "  argue: {roles: [g], if_busy: interleave, steps: [{play: {ann: speech}},\n"
    "    {play: {bob: word}, after: ann}, {play: {bob: word}}, {play: {ann: bite, bob: word}}]}\n"
    "  order: {roles: [g], if_busy: interleave, steps: [\n"
    "    {repeat: 3, steps: [{play: {g: bite}}, {play: {g: word, ann: word}}]}]}\n"
    "  eat: {roles: [g], if_busy: interleave, steps: [{repeat: 4, steps: [{play: {g: speech}}]}]}\n"
    "  line: {roles: [g], steps: [{repeat: 3, steps: [{play: {ann: word}}]}]}\n"
    "  nod: {roles: [g], priority: 1, steps: [{repeat: 3, steps: [{play: {ann.head: word}}]}]}\n"
    "  visit: {roles: [g], late: [ann], steps: [{play: {g: bite}}, {play: {g: word, ann: word}}]}\n"
    "  buy: {roles: [g], steps: [{claim: counter, queue: true}, {play: {g: word, ann: word}}]}\n"
    "actors:\n"
    "  ann: {parts: [arms, head]}\n"
    "  bob: {}\n";

static const struct shape {
    const char *name;
    const char *interactions[2]; /* each guest asks for these, */
    int each;                    /* this many times */
    const char *first, *last;    /* further commands, or NULL */
} shapes[] = {
    {"on one actor", {"mutter"}, 1, NULL, NULL},
    {"on one part, then cancelled", {"hum"}, 1, NULL, "{at: 30, cancel: ann}"},
    {"on a pair, together", {"talk"}, 1, NULL, NULL},
    {"on a pair, together and apart", {"argue", "talk"}, 1, NULL, NULL},
    {"actors who share one", {"order"}, 1, NULL, NULL},
    {"the same, each eating too", {"order", "eat"}, 1, NULL, NULL},
    {"actors with 50 each", {"eat"}, 50, NULL, NULL},
    {"among as many that queue", {"line", "mutter"}, 1, NULL, NULL},
    {"queued on one actor", {"line"}, 1, NULL, NULL},
    {"queued on one part", {"nod"}, 1, "{wait: ann.arms, for: 60}", NULL},
    {"taking one actor late", {"visit"}, 1, NULL, NULL},
    {"queued for one claim", {"buy"}, 1, NULL, NULL},
};

static struct content *load(const struct shape *shape, int requests) {
    struct bytes text = {0};
    struct content *content = NULL;
    struct error error;
    int guests = requests / shape->each;
    bytes_printf(&text, "%s  guest: {count: %d}\nscript:\n", setting, guests);
    if (shape->first)
        bytes_printf(&text, "  - %s\n", shape->first);
    for (int i = 0; i < requests; i++)
        for (size_t k = 0; k < COUNT_OF(shape->interactions) && shape->interactions[k]; k++)
            bytes_printf(&text, "  - {do: %s, with: {g: guest_%d}}\n", shape->interactions[k],
                         1 + i % guests);
    if (shape->last)
        bytes_printf(&text, "  - %s\n", shape->last);
    bench_require(content_restore_sources(&(struct source){"interleavers.yaml", bytes_text(&text)},
                                          1, (struct span){0}, &content, &error),
                  &error);
    bytes_release(&text);
    return content;
}

static void run(void *content) {
    struct session_result result;
    struct error error;
    bench_require(session_run(&(struct session_def){.content = content, .mode = SESSION_SINGLE},
                              &result, &error),
                  &error);
}

int main(void) {
    bool missed = false;
    printf("CPU time of a session: the median of %d rounds (and the quartiles' spread). Target: "
           "%.0fx.\n",
           TIMING_ROUNDS, most_ratio);
    printf("%-32s %11d, ms %11d, ms %7s\n", "interactions", FEW, MANY, "ratio");
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct timed timings[] = {{.work = run, .context = load(&shapes[i], FEW)},
                                  {.work = run, .context = load(&shapes[i], MANY)}};
        timing_compare(timings, COUNT_OF(timings));
        double ratio = timings[1].median_seconds / timings[0].median_seconds;
        printf("%-32s", shapes[i].name);
        for (size_t k = 0; k < COUNT_OF(timings); k++) {
            printf(" %8.1f (%3.0f%%)", timings[k].median_seconds * 1e3, timings[k].spread * 100);
            content_destroy(timings[k].context);
        }
        printf(" %6.1fx%s\n", ratio, ratio > most_ratio ? "  MISSED" : "");
        missed |= ratio > most_ratio;
    }
    return missed;
}
