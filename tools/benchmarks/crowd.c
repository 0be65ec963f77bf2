/* How well four standard crowds keep apart, beside DetourCrowd. Then the speed of 10,000 walkers: a
 * whole session recorded to a log, beside DetourCrowd's update alone, with avoidance on both sides
 * and on neither.
 *
 * Packages: g++ librecast-dev
 * Sources: tests/render/throng.c tests/render/onlooker.c
 * Libraries: -lDetourCrowd -lDetour -lRecast
 */
#include "support/crowd.h"
#include "render/throng.h"
#include "runtime/mailbox.h"
#include "runtime/session.h"
#include "support/maps.h"
#include "support/timing.h"
#include "world/grid.h"

#include "detour_crowd.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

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
        grid->columns, grid->rows, maps_is_floor, grid, WALKERS, speed, avoidance, NULL});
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
    struct stat log;
    if (!stat(log_path, &log))
        printf("  Troupe's log has %.1f MB.\n", (double)log.st_size / 1e6);
    detour_crowd_destroy(peer);
    content_destroy(content);
    return missed;
}

/* ---- Keeping apart */

enum { GIVE_UP_SECONDS = 180 };
static const double walking_speed = 1.4, arrival_m = 0.5;

struct trial {
    const char *name;
    struct throng throng;
    /* The targets. */
    double apart_m, most_share, most_time;
};

/* Returns how many arrived. DetourCrowd's agents push one another about for ever, so one counts as
 * there once it has been near. */
static int tally_theirs(const struct throng *throng, struct tally *tally) {
    struct detour_trip trips[THRONG_MOST];
    for (int i = 0; i < throng->count; i++)
        trips[i] = (struct detour_trip){(float)throng->from[i].x, (float)throng->from[i].z,
                                        (float)throng->to[i].x, (float)throng->to[i].z};
    struct detour_crowd *peer = detour_crowd_create(
        &(struct detour_crowd_def){THRONG_SIDE, THRONG_SIDE, throng_is_floor, throng, throng->count,
                                   (float)walking_speed, true, trips});
    int arrived = 0;
    tally_begin(tally, throng->count);
    for (int64_t now_us = THRONG_SAMPLE_US;
         arrived < throng->count && now_us < GIVE_UP_SECONDS * SECOND_US;
         now_us += THRONG_SAMPLE_US) {
        detour_crowd_update(peer, THRONG_SAMPLE_US / 1e6F);
        for (int i = 0; i < throng->count; i++) {
            detour_crowd_locate(peer, i, &tally->end[i].x, &tally->end[i].z);
            if (tally->arrival_s[i] > 0 || spot_distance(tally->end[i], throng->to[i]) > arrival_m)
                continue;
            tally->last_arrival_s = tally->arrival_s[i] = (double)now_us / 1e6;
            arrived++;
        }
        tally_sample(tally, tally->end);
    }
    detour_crowd_destroy(peer);
    return arrived;
}

static int tally_ours(const struct throng *throng, struct tally *tally) {
    struct bytes text = {0};
    struct content *content = NULL;
    struct error error;
    throng_write(throng, &text);
    bytes_append_text(&text, "troupe: 1\n");
    bench_require(content_restore_sources(&(struct source){"throng.yaml", bytes_text(&text)}, 1,
                                          (struct span){0}, &content, &error),
                  &error);
    bench_require(tally_session(tally, content, NULL, NULL, &error), &error);
    content_destroy(content);
    bytes_release(&text);
    int arrived = 0;
    for (int i = 0; i < throng->count; i++)
        arrived += spot_distance(tally->end[i], throng->to[i]) < 0.001;
    return arrived;
}

/* Returns whether the trial's targets are missed. */
static bool report_trial(const char *who, const struct trial *trial, const struct tally *tally,
                         int arrived) {
    const struct throng *throng = &trial->throng;
    double pairs = throng->count * (throng->count - 1) / 2.0;
    double time =
        tally->last_arrival_s * walking_speed / spot_distance(throng->from[0], throng->to[0]);
    printf(
        "  %-11s nearest %.2f m; pairs within 0.45 m %4.1f%%, within 0.3 m %4.1f%%; %d arrived, in "
        "%.2fx",
        who, tally_nearest_m(tally), 100 * tally_pairs_within(tally, 0.45) / pairs,
        100 * tally_pairs_within(tally, 0.3) / pairs, arrived, time);
    return arrived < throng->count || time > trial->most_time ||
           tally_pairs_within(tally, trial->apart_m) > trial->most_share * pairs;
}

static bool run_trials(void) {
    static struct tally tally;
    const struct trial trials[] = {
        {"40 swap places across a ring of radius 8 m", throng_ring(40, 8), 0.45, 0, 2.5},
        {"Two blocks of 25 cross at a right angle", throng_blocks(1, false), 0.45, 0, 2},
        {"Two blocks of 25 meet head on", throng_blocks(1, true), 0.45, 0, 2},
        {"25 each way through a 2 m doorway", throng_doorway(2, 1), 0.3, 0.01, INFINITY},
        {"25 each way through a 1 m doorway", throng_doorway(1, 1), 0, 0, INFINITY}};
    bool any_missed = false;
    printf("Keeping apart. The time is the last arrival's, against a straight walk alone.\n");
    for (const struct trial *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        printf("%s:\n", trial->name);
        bool missed = report_trial("troupe", trial, &tally, tally_ours(&trial->throng, &tally));
        printf("%s\n", missed ? "  MISSED" : "");
        report_trial("DetourCrowd", trial, &tally, tally_theirs(&trial->throng, &tally));
        printf("\n");
        any_missed |= missed;
    }
    return any_missed;
}

int main(int count, char **arguments) {
    const char *folder = count > 1 ? arguments[1] : NULL;
    bool missed = run_trials();
    printf("Milliseconds a tick: the median of %d rounds (and the least and most).\n"
           "Not like for like. Troupe's is a whole session of %d s on three threads, with its\n"
           "set-up, planning and log. DetourCrowd's is %d updates on one thread, with none of\n"
           "those. But it steers every agent at every update, and pushes overlapping ones apart\n"
           "even without avoidance, where troupe's walkers keep a plan while it is safe.\n",
           ROUNDS, SESSION_SECONDS, ROUND_UPDATES);
    missed |= measure(folder, true, 5);
    missed |= measure(folder, false, 20);
    return missed;
}
