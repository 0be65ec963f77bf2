/* How a whole headless session's cost grows: with the walkers, with the duration, with actors that
 * do nothing, and with recording. Each run is a process of its own, for its peak memory, and loads
 * its scenario. CPU time is that of all its threads. */
#include "platform/clock.h"
#include "runtime/session.h"
#include "support/crowd.h"
#include "support/timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ROUNDS = 5, START_UP_SECONDS = 60 };

static const char log_path[] = "build/bench/scale.trp";
static const char database_path[] = "build/bench/scale.db";

enum recording { TO_NOTHING, TO_LOG, TO_DATABASE, TO_BOTH };
static const char *const recording_names[] = {"nothing", "log", "database", "both"};

/* TICK_US is the CPU time of a tick after start-up, or 0 if the run is no longer than that. */
enum measure { WALL_SECONDS, CPU_SECONDS, TICK_US, MEMORY_MB, MEASURE_COUNT };

struct test_run {
    int walkers, idlers, seconds;
    enum recording recording;
    double values[MEASURE_COUNT][MOST_ROUNDS];
};

/* The first and the last news of progress after start-up. */
struct lap {
    int64_t from_tick, first_tick, last_tick;
    double first_seconds, last_seconds;
};

static void note_progress(void *context, int64_t tick, int64_t total) {
    struct lap *lap = context;
    if (!lap->first_tick && tick >= lap->from_tick) {
        lap->first_tick = tick;
        lap->first_seconds = timing_now();
    } else if (!lap->last_tick && tick >= total) {
        lap->last_tick = tick;
        lap->last_seconds = timing_now();
    }
}

static struct content *load(const struct test_run *trial, struct span level) {
    struct bytes text = {0};
    struct content *content = NULL;
    struct error error;
    bytes_printf(&text,
                 "troupe: 1\n"
                 "interactions:\n"
                 "  wander: {roles: [self], steps: [{route: self, to: random, within: 40}]}\n"
                 "actors:\n"
                 "  walker: {at: random, count: %d, does: wander}\n",
                 trial->walkers);
    if (trial->idlers)
        bytes_printf(&text, "  idler: {at: random, count: %d}\n", trial->idlers);
    bench_require(content_restore_sources(&(struct source){"scale.yaml", bytes_text(&text)}, 1,
                                          level, &content, &error),
                  &error);
    bytes_release(&text);
    return content;
}

static void run(const struct test_run *trial, struct span level, double values[MEASURE_COUNT]) {
    int64_t began_us = clock_now_us();
    struct content *content = load(trial, level);
    struct lap lap = {.from_tick = content->tick_rate * START_UP_SECONDS};
    struct session_def def = {.content = content,
                              .ticks = SOME_INT(content->tick_rate * trial->seconds),
                              .log_path = trial->recording & TO_LOG ? log_path : NULL,
                              .progress = {note_progress, &lap}};
    struct session_result result;
    struct error error;
    struct rusage usage;
    if (trial->recording & TO_DATABASE)
        bench_require(store_open(database_path, STORE_CREATE, &def.store, &error), &error);
    bench_require(session_run(&def, &result, &error), &error);
    if (def.store)
        store_close(def.store);
    content_destroy(content);
    getrusage(RUSAGE_SELF, &usage);
    values[WALL_SECONDS] = (double)(clock_now_us() - began_us) / 1e6;
    values[CPU_SECONDS] = timing_now();
    values[MEMORY_MB] = (double)usage.ru_maxrss * 1024 / 1e6;
    if (lap.last_tick > lap.first_tick && lap.first_tick)
        values[TICK_US] =
            (lap.last_seconds - lap.first_seconds) * 1e6 / (double)(lap.last_tick - lap.first_tick);
}

static void run_in_own_process(struct test_run *trial, struct span level, size_t round) {
    double values[MEASURE_COUNT] = {0};
    int ends[2];
    ENSURE(fflush(stdout) == 0 && pipe(ends) == 0);
    if (fork() == 0) {
        run(trial, level, values);
        _exit(write(ends[1], values, sizeof values) != sizeof values);
    }
    close(ends[1]);
    if (read(ends[0], values, sizeof values) != sizeof values)
        exit(EXIT_FAILURE);
    close(ends[0]);
    wait(NULL);
    (void)remove(log_path);
    (void)remove(database_path);
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++)
        trial->values[measure][round] = values[measure];
}

static struct extremes spread_of(struct test_run trial, enum measure measure, size_t rounds) {
    return timing_spread(trial.values[measure], rounds);
}

/* In turns, so that a busy spell on the machine slows all alike. */
static void run_all(struct test_run *trials, size_t count, size_t rounds, struct span level) {
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < count; i++)
            run_in_own_process(&trials[i], level, round);
    printf("\n%7s %7s %7s %-8s %22s %7s %8s %9s\n", "walkers", "idle", "seconds", "recorded",
           "wall s (least, most)", "CPU s", "tick us", "memory MB");
    for (const struct test_run *trial = trials; trial < trials + count; trial++) {
        struct extremes wall = spread_of(*trial, WALL_SECONDS, rounds);
        printf("%7d %7d %7d %-8s %7.2f (%5.2f, %5.2f) %7.2f ", trial->walkers, trial->idlers,
               trial->seconds, recording_names[trial->recording], wall.median, wall.least,
               wall.most, spread_of(*trial, CPU_SECONDS, rounds).median);
        if (trial->seconds > START_UP_SECONDS)
            printf("%8.1f", spread_of(*trial, TICK_US, rounds).median);
        else
            printf("%8s", "");
        printf(" %9.1f\n", spread_of(*trial, MEMORY_MB, rounds).median);
    }
}

/* Of the ratios within each round. Returns whether their median is over the target. */
static bool compare(const char *what, const struct test_run *trial, const struct test_run *base,
                    enum measure measure, double most) {
    double ratios[MOST_ROUNDS];
    for (size_t round = 0; round < MOST_ROUNDS; round++)
        ratios[round] = trial->values[measure][round] / base->values[measure][round];
    struct extremes ratio = timing_spread(ratios, MOST_ROUNDS);
    printf("%-44s %5.2fx (%.2f, %.2f), at most %gx%s\n", what, ratio.median, ratio.least,
           ratio.most, most, ratio.median > most ? "  MISSED" : "");
    return ratio.median > most;
}

static bool measure_growth(struct span level) {
    struct test_run trials[] = {
        {.walkers = 1000, .seconds = 120, .recording = TO_LOG},
        {.walkers = 1000, .seconds = 1200, .recording = TO_LOG},
        {.walkers = 10000, .seconds = 120, .recording = TO_LOG},
        {.walkers = 10000, .seconds = 120, .recording = TO_NOTHING},
    };
    run_all(trials, COUNT_OF(trials), MOST_ROUNDS, level);
    bool missed = compare("ten times the walkers, CPU", &trials[2], trials, CPU_SECONDS, 13);
    missed |= compare("ten times the duration, CPU", &trials[1], trials, CPU_SECONDS, 13);
    missed |= compare("ten times the duration, memory", &trials[1], trials, MEMORY_MB, 1.25);
    missed |= compare("a log against none, wall time", &trials[2], &trials[3], WALL_SECONDS, 1.25);
    return missed;
}

static bool measure_idlers(struct span level) {
    struct test_run trials[] = {
        {.walkers = 2000, .seconds = 240, .recording = TO_LOG},
        {.walkers = 2000, .idlers = 100000, .seconds = 240, .recording = TO_LOG},
    };
    run_all(trials, COUNT_OF(trials), MOST_ROUNDS, level);
    bool missed = compare("100,000 idle actors more, CPU a tick", &trials[1], trials, TICK_US, 2);
    printf("Not like for like: keyframes come less often as the state grows, so the ticks with "
           "idle\nactors include none.\n");
    return missed;
}

static bool measure_multitude(struct span level) {
    static const double most_memory_mb = 1000;
    struct test_run trials[] = {
        {.walkers = 100000, .seconds = 30, .recording = TO_LOG},
        {.walkers = 100000, .seconds = 30, .recording = TO_BOTH},
    };
    bool missed = false;
    run_all(trials, COUNT_OF(trials), 1, level);
    for (const struct test_run *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        double speed = trial->seconds / trial->values[WALL_SECONDS][0];
        bool bad = speed < 1 || trial->values[MEMORY_MB][0] > most_memory_mb;
        printf("100,000 walkers, %-4s: %.1fx real time, at least 1x and in %.0f MB; one run%s\n",
               recording_names[trial->recording], speed, most_memory_mb, bad ? "  MISSED" : "");
        missed |= bad;
    }
    printf("These runs include start-up, and end before their first keyframe.\n");
    return missed;
}

int main(int count, char **arguments) {
    struct content *content = crowd_make(count > 1 ? arguments[1] : NULL, 1000, "");
    struct bytes level = {0};
    level_encode(content->level, &level);
    content_destroy(content);
    printf("Medians of %d runs, without avoidance. A tick's cost leaves out start-up (loading, and "
           "the\nfirst %d s of the session) and the ending; the other figures include both.\n",
           MOST_ROUNDS, START_UP_SECONDS);
    bool missed = measure_growth(bytes_span(&level));
    missed |= measure_idlers(bytes_span(&level));
    missed |= measure_multitude(bytes_span(&level));
    bytes_release(&level);
    return missed;
}
