/* Mixing a listener who keeps running among 12 machines and 8 walkers, for a minute and for an
 * hour. Each mix is a process of its own, so that its peak memory is too. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-*): for wait4 */
#include "apps/mixer/mix.h"

#include "base/fixed.h"
#include "runtime/session.h"
#include "support/timing.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LEAST_SPEED = 50, SLACK_KB = 2048 };

static const char log_path[] = "build/bench/mix.log";

static const char scenario[] =
    "troupe: 1\n"
    "level:\n"
    "  text: |\n"
    "    ######################\n"
    "    #......#......#......#\n"
    "    #......+....../......#\n"
    "    #......#......#......#\n"
    "    #......#......+......#\n"
    "    ######################\n"
    "sounds: {whirr: {max: 30}, air: , step: , swish: , in: , out: }\n"
    "characters:\n"
    "  boy: {matrix: {any: {walk: step, run: step}}, cloth: swish,\n"
    "        voice: {inhale: in, exhale: out}}\n"
    "objects: {pump: {at: random, count: 12, hum: whirr}}\n"
    "actors:\n"
    "  hero: {at: random, speed: 3.3, character: boy, does: roam}\n"
    "  walker: {at: random, count: 8, character: boy, does: roam}\n"
    "interactions: {roam: {roles: [a], steps: [{route: a, to: random}]}}\n"
    "listener: hero\n"
    "bed: air\n";

static void record(int64_t seconds) {
    struct error error;
    struct content *content = NULL;
    struct session_result result;
    bench_require(content_restore_sources(&(struct source){"mix.yaml", scenario}, 1,
                                          (struct span){0}, &content, &error),
                  &error);
    struct session_def def = {.content = content,
                              .seed = 1,
                              .ticks = SOME_INT(seconds * content->tick_rate),
                              .log_path = log_path};
    bench_require(session_run(&def, &result, &error), &error);
    content_destroy(content);
}

static void mix(int64_t seconds) {
    struct error error;
    struct mix_result result;
    struct mix_def def = {.stream = fopen("/dev/null", "w"), .name = "/dev/null", .rate = 48000};
    ENSURE(def.stream);
    double start = timing_now();
    bench_require(log_reader_open_file(log_path, &def.reader, &error), &error);
    def.to_us = SOME_INT(seconds * SECOND_US);
    bench_require(mix_render(&def, &result, &error), &error);
    double speed = (double)result.frames / def.rate / (timing_now() - start);
    printf("%5d s, %6d one-offs: %4.0f times real time (target %d), ", (int)seconds,
           (int)result.played, speed, LEAST_SPEED);
    exit(speed < LEAST_SPEED);
}

/* Whether it succeeded. */
static bool apart(void (*work)(int64_t seconds), int64_t seconds, long *peak_kb) {
    (void)fflush(stdout);
    pid_t child = fork();
    ENSURE(child >= 0);
    if (!child) {
        work(seconds);
        exit(0);
    }
    int status = 0;
    struct rusage usage;
    ENSURE(wait4(child, &status, 0, &usage) == child);
    *peak_kb = usage.ru_maxrss;
    return !status;
}

int main(void) {
    static const int64_t lengths_s[] = {60, 3600};
    long peak_kb[COUNT_OF(lengths_s)];
    bool met = true;
    for (size_t i = 0; i < COUNT_OF(lengths_s); i++) {
        ENSURE(apart(record, lengths_s[i], &peak_kb[i]));
        met &= apart(mix, lengths_s[i], &peak_kb[i]);
        printf("%.1f MB\n", (double)peak_kb[i] / 1024);
    }
    printf("memory grows by %ld kB (target: under %d)\n", peak_kb[1] - peak_kb[0], SLACK_KB);
    return !met || peak_kb[1] - peak_kb[0] >= SLACK_KB;
}
