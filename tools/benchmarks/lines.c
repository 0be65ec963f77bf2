/* What serving a queue costs with 10, 100 and 1,000 waiters, with and without a line. Each run is a
 * whole session, in which everybody joins at once and one is served each second. */
#include "runtime/session.h"
#include "support/timing.h"

#include <stdio.h>

static const int sizes[] = {10, 100, 1000};
static const double most_ratio = 13;

static const struct {
    const char *name, *claim;
    bool is_linear; /* a line also moves up, which costs about log N for each one served */
} loads[] = {
    {"one thing", "claim: till", true},
    {"any of three", "claim: stall.any", true},
    {"a line", "claim: till, line: [[1, 0], [5, 0]]", false},
};

struct load {
    struct content *content;
    int64_t ops;
};

static struct content *compile(const char *claim, int waiters) {
    struct bytes text = {0};
    bytes_printf(
        &text,
        "troupe: 1\ntick_rate: 1\n"
        "objects: {till: {}, stall: {count: 3, at: random}}\n"
        "actors: {guest: {count: %d, at: random, speed: 1000, does: buy}}\n"
        "interactions:\n"
        "  buy: {roles: [a], steps: [{%s, queue: true}, {wait: a, for: 1}, {remove: a}]}\n",
        waiters, claim);
    struct content *content = NULL;
    struct error error;
    bench_require(content_load_text("lines.yaml", bytes_span(&text), NULL, &content, &error),
                  &error);
    bytes_release(&text);
    return content;
}

static void run(void *context) {
    struct load *load = context;
    struct session_def def = {.content = load->content, .mode = SESSION_SINGLE};
    struct session_result result;
    struct error error;
    bench_require(session_run(&def, &result, &error), &error);
    load->ops = result.ops;
}

int main(void) {
    bool met = true;
    printf("%-14s %8s %10s %6s %18s\n", "waiting for", "waiters", "CPU (ms)", "ratio",
           "operations for each");
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        struct load runs[COUNT_OF(sizes)];
        struct timed timings[COUNT_OF(sizes)];
        for (size_t k = 0; k < COUNT_OF(sizes); k++) {
            runs[k] = (struct load){.content = compile(loads[i].claim, sizes[k])};
            timings[k] = (struct timed){.work = run, .context = &runs[k]};
        }
        timing_compare(timings, COUNT_OF(timings));
        for (size_t k = 0; k < COUNT_OF(sizes); k++) {
            double ratio = timings[k].median_seconds / timings[k ? k - 1 : 0].median_seconds;
            printf("%-14s %8d %10.2f %6.1f %18.1f\n", loads[i].name, sizes[k],
                   timings[k].median_seconds * 1e3, ratio, (double)runs[k].ops / sizes[k]);
            met &= !loads[i].is_linear || ratio <= most_ratio;
            content_destroy(runs[k].content);
        }
    }
    printf("Target: without a line, a ratio of at most %.0f: %s.\n", most_ratio,
           met ? "met" : "MISSED");
    return !met;
}
