/* Whole sessions of 1,000 walkers, recorded to a log and a database: ten minutes, and an hour. Each
 * is run and replayed in a process of its own, for its peak memory. Times are by the wall clock. */
#include "base/fixed.h"
#include "platform/clock.h"
#include "runtime/replay/replay.h"
#include "state/recorded_world.h"
#include "support/crowd.h"
#include "support/timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const double least_speed = 100, most_memory_mb = 200, most_growth = 1.25, most_log_mb = 30,
                    least_seek_ratio = 30;
static const char log_path[] = "build/bench/crowd.trp";
static const char database_path[] = "build/bench/crowd.db";

struct cost {
    double seconds, memory_mb;
};

static void record(const struct content *content, int64_t ticks) {
    struct session_def def = {.content = content, .ticks = SOME_INT(ticks), .log_path = log_path};
    struct session_result result;
    struct error error;
    (void)remove(database_path);
    bench_require(store_open(database_path, STORE_CREATE, &def.store, &error), &error);
    bench_require(session_run(&def, &result, &error), &error);
    store_close(def.store);
}

static struct log_reader *open_log(void) {
    struct log_reader *reader = NULL;
    struct error error;
    bench_require(log_reader_open_file(log_path, &reader, &error), &error);
    return reader;
}

static void replay(const struct content *content, int64_t ticks) {
    struct replay_def def = {.reader = open_log()};
    struct replay_result result;
    struct error error;
    (void)content;
    bench_require(replay_run(&def, &result, &error), &error);
    ENSURE(!result.divergence && result.ticks == ticks);
    log_reader_destroy(def.reader);
}

static struct cost in_own_process(void (*work)(const struct content *content, int64_t ticks),
                                  const struct content *content, int64_t ticks) {
    struct cost cost = {0};
    int ends[2];
    ENSURE(fflush(stdout) == 0 && pipe(ends) == 0);
    if (fork() == 0) {
        struct rusage usage;
        int64_t began_us = clock_now_us();
        work(content, ticks);
        getrusage(RUSAGE_SELF, &usage);
        cost = (struct cost){(double)(clock_now_us() - began_us) / 1e6,
                             (double)usage.ru_maxrss * 1024 / 1e6};
        _exit(write(ends[1], &cost, sizeof cost) != sizeof cost);
    }
    close(ends[1]);
    if (read(ends[0], &cost, sizeof cost) != sizeof cost)
        exit(EXIT_FAILURE);
    close(ends[0]);
    wait(NULL);
    return cost;
}

/* From opening the file. The best of three, since a busy spell would pass for the worst tick. */
static double seconds_to_load(int64_t tick, bool shown) {
    int64_t best_us = NEVER_US;
    for (int round = 0; round < 3; round++) {
        int64_t began_us = clock_now_us();
        struct log_reader *reader = open_log();
        struct recorded_world world;
        struct error error;
        bench_require(
            recorded_world_load(reader, shown ? WORLD_SHOWN : WORLD_DECIDED, tick, &world, &error),
            &error);
        recorded_world_release(&world);
        log_reader_destroy(reader);
        best_us = fixed_min(best_us, clock_now_us() - began_us);
    }
    return (double)best_us / 1e6;
}

/* The worst ticks are those just before a keyframe, and the last. */
static bool measure_seeks(int64_t ticks, double replay_seconds) {
    struct log_reader *reader = open_log();
    struct error error;
    double worst[2] = {0};
    for (int64_t tick = ticks - 1; tick >= 0; tick--) {
        for (int shown = 0; shown < 2; shown++) {
            double seconds = seconds_to_load(tick, shown);
            worst[shown] = seconds > worst[shown] ? seconds : worst[shown];
        }
        bench_require(log_reader_seek(reader, tick, &tick, &error), &error);
    }
    log_reader_destroy(reader);
    bool missed = false;
    for (int shown = 0; shown < 2; shown++) {
        bool slow = replay_seconds / worst[shown] < least_seek_ratio;
        printf("state as %-7s at the worst tick: %5.1f ms, 1/%.0f of the replay%s\n",
               shown ? "shown" : "decided", worst[shown] * 1e3, replay_seconds / worst[shown],
               slow ? "  MISSED" : "");
        missed |= slow;
    }
    return missed;
}

static double size_mb(const char *path) {
    struct stat about;
    ENSURE(stat(path, &about) == 0);
    return (double)about.st_size / 1e6;
}

int main(int count, char **arguments) {
    static const int minutes[] = {10, 60};
    struct content *content = crowd_make(count > 1 ? arguments[1] : NULL, 1000, "");
    printf("Targets: %.0fx real time in %.0f MB, the hour in at most %.2fx the memory and a log of "
           "%.0f MB,\nstate in 1/%.0f of a replay. One run each.\n",
           least_speed, most_memory_mb, most_growth, most_log_mb, least_seek_ratio);
    printf("%7s %7s %9s %9s %7s %7s %9s %9s\n", "minutes", "run s", "real time", "memory MB",
           "log MB", "db MB", "replay s", "memory MB");
    bool missed = false;
    double first_memory_mb = 0;
    struct cost replayed = {0};
    int64_t ticks = 0;
    for (size_t i = 0; i < COUNT_OF(minutes); i++) {
        ticks = content->tick_rate * 60 * minutes[i];
        struct cost run = in_own_process(record, content, ticks);
        replayed = in_own_process(replay, content, ticks);
        first_memory_mb = i ? first_memory_mb : run.memory_mb;
        double speed = minutes[i] * 60 / run.seconds;
        bool bad = speed < least_speed || run.memory_mb > most_memory_mb ||
                   run.memory_mb > first_memory_mb * most_growth || size_mb(log_path) > most_log_mb;
        printf("%7d %7.2f %8.0fx %9.1f %7.1f %7.1f %9.2f %9.1f%s\n", minutes[i], run.seconds, speed,
               run.memory_mb, size_mb(log_path), size_mb(database_path), replayed.seconds,
               replayed.memory_mb, bad ? "  MISSED" : "");
        missed |= bad;
    }
    missed |= measure_seeks(ticks, replayed.seconds);
    content_destroy(content);
    return missed;
}
