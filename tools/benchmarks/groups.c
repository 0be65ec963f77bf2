/* What one interaction costs with a group of 100, and with a group of 1,000. Each run is a whole
 * session, so it includes compiling the interaction for that size. */
#include "support/tenfold.h"
#include "support/timing.h"

#include <stdio.h>

enum { FEW = 100, MANY = 1000 };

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

int main(void) {
    bool met = true;
    printf("%-14s %10s %10s %6s\n", "each member", "100 (ms)", "1,000 (ms)", "ratio");
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        struct cost best[2];
        tenfold_compare(
            (struct content *[]){compile(loads[i].steps, FEW), compile(loads[i].steps, MANY)},
            false, best);
        double ratio = best[1].seconds / best[0].seconds;
        printf("%-14s %10.2f %10.2f %6.1f\n", loads[i].name, best[0].seconds * 1e3,
               best[1].seconds * 1e3, ratio);
        met &= ratio <= TENFOLD_MOST_RATIO;
    }
    printf("Target: a ratio of at most %d: %s.\n", TENFOLD_MOST_RATIO, met ? "met" : "MISSED");
    return !met;
}
