/* 10,000 walkers: a whole session recorded to a log, beside DetourCrowd's update alone, with
 * avoidance on both sides and on neither.
 *
 * Packages: g++ librecast-dev
 * Libraries: -lDetourCrowd -lDetour -lRecast
 */
#include "support/crowd.h"
#include "runtime/mailbox.h"
#include "runtime/session.h"
#include "support/maps.h"
#include "support/timing.h"
#include "world/grid.h"

#include "detour_crowd.h"

#include <stdio.h>

enum { WALKERS = 10000, ROUNDS = 5, SESSION_SECONDS = 30, WARM_UPDATES = 30, ROUND_UPDATES = 20 };
static const char log_path[] = "build/bench/crowd.trp";

/* Milliseconds a tick, in each round. */
struct costs {
    double wall[ROUNDS], cpu[ROUNDS];
};

static void run_ours(const struct content *content, struct costs *costs, int round) {
    struct session_def def = {.content = content,
                              .ticks = SOME_INT(content->tick_rate * SESSION_SECONDS),
                              .log_path = log_path};
    struct session_result result;
    struct error error;
    int64_t began_us = clock_now_us();
    double began = timing_now();
    bench_require(session_run(&def, &result, &error), &error);
    costs->wall[round] = (double)(clock_now_us() - began_us) / 1e3 / (double)result.ticks;
    costs->cpu[round] = (timing_now() - began) * 1e3 / (double)result.ticks;
}

static void run_theirs(struct detour_crowd *peer, int64_t tick_rate, int updates,
                       struct costs *costs, int round) {
    costs->wall[round] = costs->cpu[round] = 0;
    for (int i = 0; i < updates; i++) {
        detour_crowd_plan(peer);
        int64_t began_us = clock_now_us();
        double began = timing_now();
        detour_crowd_update(peer, 1 / (float)tick_rate);
        costs->wall[round] += (double)(clock_now_us() - began_us) / 1e3 / updates;
        costs->cpu[round] += (timing_now() - began) * 1e3 / updates;
    }
}

/* Returns the ratio of the medians. */
static double report(const char *clock, double *ours, double *theirs) {
    struct extremes our = timing_spread(ours, ROUNDS);
    struct extremes their = timing_spread(theirs, ROUNDS);
    printf("  %-4s troupe %6.3f (%.3f to %.3f), DetourCrowd %5.2f (%.2f to %.2f): %.1fx", clock,
           our.median, our.least, our.most, their.median, their.least, their.most,
           their.median / our.median);
    return their.median / our.median;
}

static bool measure(const char *folder, bool avoidance, double least_ratio) {
    printf("Avoidance on %s: ", avoidance ? "both sides" : "neither side");
    struct content *content = crowd_make(folder, WALKERS, avoidance ? "avoidance: true\n" : "");
    const struct grid *grid = level_grid(content->level);
    float speed = (float)content->cast.items[0].kind->speed / 1000;
    struct detour_crowd *peer = detour_crowd_create(&(struct detour_crowd_def){
        grid->columns, grid->rows, maps_is_floor, grid, WALKERS, speed, avoidance});
    struct costs ours;
    struct costs theirs;
    run_theirs(peer, content->tick_rate, WARM_UPDATES, &theirs, 0);
    for (int round = 0; round < ROUNDS; round++) {
        run_ours(content, &ours, round);
        run_theirs(peer, content->tick_rate, ROUND_UPDATES, &theirs, round);
    }
    bool missed = report("wall", ours.wall, theirs.wall) < least_ratio;
    printf(", target %.0fx%s\n", least_ratio, missed ? "  MISSED" : "");
    report("CPU", ours.cpu, theirs.cpu);
    printf("\n  DetourCrowd's agents were going at %.2f m/s of %.2f.\n", detour_crowd_speed(peer),
           (double)speed);
    detour_crowd_destroy(peer);
    content_destroy(content);
    return missed;
}

int main(int count, char **arguments) {
    const char *folder = count > 1 ? arguments[1] : NULL;
    printf("Milliseconds a tick: the median of %d rounds (and the least and most).\n"
           "Not like for like. Troupe's is a whole session of %d s on three threads, with its\n"
           "set-up, planning and log. DetourCrowd's is %d updates on one thread, with none of\n"
           "those. But it steers every agent at every update, and pushes overlapping ones apart\n"
           "even without avoidance, where troupe's walkers keep to lines, step aside or wait.\n",
           ROUNDS, SESSION_SECONDS, ROUND_UPDATES);
    bool missed = measure(folder, true, 3);
    missed |= measure(folder, false, 20);
    return missed;
}
