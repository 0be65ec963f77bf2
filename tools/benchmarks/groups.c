/* What one interaction costs with a group of 100, and with a group of 1,000. Each run is a whole
 * session, so it includes compiling the interaction for that size. */
#include "runtime/session.h"
#include "support/timing.h"

#include <stdio.h>

enum { FEW = 100, MANY = 1000 };

/* The smaller session fits in the processor's cache, and the larger does not. */
static const double most_ratio = 16;

static const struct {
    const char *name, *steps;
} loads[] = {
    {"walking", "{route: g, to: random, within: 20}, {set: g, add: {n: 1}}, {wait: g, for: 1}"},
    {"one play", "{play: {a: talk, g: talk}, sync: [[talk]], events: {nod: {vfx: nod, from: g}}}"},
    {"a spawn each", "{spawn: m, like: mug, to: g}, {parent: m, to: g}, {wait: g, for: 1}, "
                     "{remove: m}"},
    {"a claim each", "{claim: chair.any, as: seat}, {route: g, to: seat}"},
    {"a loop each", "{until: {var: g.n, above: 2}, steps: [{play: {g: talk}}, "
                    "{set: g, add: {n: 1}}]}"},
};

static struct content *compile(const char *steps, int members) {
    struct bytes text = {0};
    bytes_printf(&text,
                 "troupe: 1\n"
                 "clips: {talk: {length: 1, events: {nod: 0.5}}}\n"
                 "objects: {mug: {count: 0}, chair: {count: %d, at: random}}\n"
                 "actors: {host: {}, guest: {count: %d, at: random, vars: {n: 0}}}\n"
                 "interactions: {it: {roles: [a, g], groups: [g], steps: [%s]}}\n"
                 "script: [{do: it, with: {a: host, g: guest}}]\n",
                 members, members, steps);
    struct content *content = NULL;
    struct error error;
    bench_require(content_load_text("groups.yaml", bytes_span(&text), NULL, &content, &error),
                  &error);
    bytes_release(&text);
    return content;
}

static void run(void *content) {
    struct session_def def = {.content = content, .mode = SESSION_SINGLE};
    struct session_result result;
    struct error error;
    bench_require(session_run(&def, &result, &error), &error);
}

int main(void) {
    bool met = true;
    printf("%-14s %10s %10s %6s\n", "each member", "100 (ms)", "1,000 (ms)", "ratio");
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        struct timed timings[] = {{.work = run, .context = compile(loads[i].steps, FEW)},
                                  {.work = run, .context = compile(loads[i].steps, MANY)}};
        timing_compare(timings, COUNT_OF(timings));
        double ratio = timings[1].median_seconds / timings[0].median_seconds;
        printf("%-14s %10.2f %10.2f %6.1f\n", loads[i].name, timings[0].median_seconds * 1e3,
               timings[1].median_seconds * 1e3, ratio);
        met &= ratio <= most_ratio;
        content_destroy(timings[0].context);
        content_destroy(timings[1].context);
    }
    printf("Target: a ratio of at most %.0f: %s.\n", most_ratio, met ? "met" : "MISSED");
    return !met;
}
