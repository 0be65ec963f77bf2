/* Each session runs on one thread in a process of its own, which gives its peak memory. */
#include "tenfold.h"

#include "runtime/session.h"
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 3 };

static const double most_growth_mb = 2;
static const char database_path[] = "build/bench/tenfold.db";

static const char *sized(struct bytes *out, const char *text, size_t size) {
    for (const char *mark = NULL; (mark = strstr(text, "$N")); text = mark + 2)
        bytes_printf(out, "%.*s%zu", (int)(mark - text), text, size);
    bytes_append_text(out, text);
    return bytes_text(out);
}

static struct content *load(const struct tenfold *work, size_t size) {
    struct bytes scenario = {0};
    struct bytes rules = {0};
    struct content *content = NULL;
    struct error error;
    bytes_append_text(&scenario, "troupe: 1\nrules: rules.lua\n");
    const struct source sources[] = {{"bench.yaml", sized(&scenario, work->scenario, size)},
                                     {"rules.lua", sized(&rules, work->rules, size)}};
    bench_require(content_restore_sources(sources, 2, (struct span){0}, &content, &error), &error);
    bytes_release(&scenario);
    bytes_release(&rules);
    return content;
}

static struct cost run(const struct content *content, bool records) {
    struct error error;
    struct session_def def = {.content = content,
                              .ticks = session_ticks_for(content, content->duration_us),
                              .mode = SESSION_SINGLE};
    struct session_result result;
    struct rusage usage;
    (void)remove(database_path);
    if (records)
        bench_require(store_open(database_path, STORE_CREATE, &def.store, &error), &error);
    double began = timing_now();
    bench_require(session_run(&def, &result, &error), &error);
    store_close(def.store);
    getrusage(RUSAGE_SELF, &usage);
    return (struct cost){timing_now() - began, (double)usage.ru_maxrss * 1024 / 1e6};
}

static struct cost in_own_process(const struct content *content, bool records) {
    struct cost cost = {0};
    int ends[2];
    ENSURE(fflush(stdout) == 0 && pipe(ends) == 0);
    if (fork() == 0) {
        cost = run(content, records);
        _exit(write(ends[1], &cost, sizeof cost) != sizeof cost);
    }
    close(ends[1]);
    if (read(ends[0], &cost, sizeof cost) != sizeof cost)
        exit(EXIT_FAILURE);
    close(ends[0]);
    wait(NULL);
    return cost;
}

void tenfold_compare(struct content *const contents[2], bool records, struct cost best[2]) {
    for (int round = 0; round < ROUNDS; round++) {
        for (int large = 0; large < 2; large++) {
            struct cost cost = in_own_process(contents[large], records);
            if (!round || cost.seconds < best[large].seconds)
                best[large] = cost;
        }
    }
    content_destroy(contents[0]);
    content_destroy(contents[1]);
}

/* A database's caches fill over far more than these sessions, so only time is judged with one. */
static bool measure(const struct tenfold *work, bool records) {
    struct cost best[2];
    tenfold_compare((struct content *[]){load(work, work->size), load(work, 10 * work->size)},
                    records, best);
    double ratio = best[1].seconds / best[0].seconds;
    bool grows =
        work->is_flat && !records && best[1].memory_mb > best[0].memory_mb + most_growth_mb;
    bool missed = ratio > TENFOLD_MOST_RATIO || grows;
    printf("%-40s %-3s %6zu %8.1f %8.1f %6.1f %7.1f %7.1f%s\n", work->name, records ? "yes" : "no",
           work->size, best[0].seconds * 1e3, best[1].seconds * 1e3, ratio, best[0].memory_mb,
           best[1].memory_mb, missed ? "  MISSED" : "");
    return missed;
}

bool tenfold_measure(const struct tenfold *works, size_t count) {
    bool missed = false;
    printf("Targets: 10 N in at most %d times the CPU of N, and a longer session in at most %.0f "
           "MB more.\nThe least of %d runs.\n",
           TENFOLD_MOST_RATIO, most_growth_mb, ROUNDS);
    printf("%-40s %-3s %6s %8s %8s %6s %7s %7s\n", "work", "db", "N", "N ms", "10 N ms", "ratio",
           "N MB", "10 N MB");
    for (size_t i = 0; i < 2 * count; i++)
        missed |= measure(&works[i / 2], i % 2);
    return missed;
}
