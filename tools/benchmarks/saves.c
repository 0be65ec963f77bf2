/* Saves: resuming the household after a simulated minute and after a week, and the time and size of
 * a save for the household and for 10,000 walkers. Times are by the wall clock. */
#include "base/fixed.h"
#include "platform/clock.h"
#include "runtime/live/live.h"
#include "runtime/recording.h"
#include "runtime/restore/save.h"
#include "support/crowd.h"
#include "support/timing.h"

#include <math.h>
#include <stdio.h>

enum { ROUNDS = 15, SAVE_ROUNDS = 5, WALKERS = 10000, FRAME_US = SECOND_US / 60 };
static const double most_resume_ratio = 2;

static double ms_since(int64_t began_us) {
    return (double)(clock_now_us() - began_us) / 1e3;
}

static void record(const struct content *content, int64_t seconds, const char *database) {
    struct session_def def = {
        .content = content, .seed = content->seed, .ticks = SOME_INT(seconds * content->tick_rate)};
    struct session_result result;
    struct error error;
    (void)remove(database);
    bench_require(store_open(database, STORE_CREATE, &def.store, &error), &error);
    bench_require(session_run(&def, &result, &error), &error);
    store_close(def.store);
}

/* What `serve --resume 1` does, up to its first frame. The new session goes into the same database.
 */
static double resume_ms(const char *database) {
    struct recording recording;
    struct save save;
    struct live_def def = {0};
    struct live *live = NULL;
    struct live_frame frame;
    struct session_result result;
    struct error error;
    int64_t began_us = clock_now_us();
    bench_require(recording_open(database, "1", RECORDING_TO_RESUME, &recording, &error), &error);
    bench_require(save_from_recording(recording.reader, SAVE_AT_END, &def.session, &save, &error),
                  &error);
    bench_require(save_define(&save, NULL, NULL, &def.session, &error), &error);
    bench_require(store_open(database, STORE_CREATE, &def.session.store, &error), &error);
    bench_require(live_start(&def, &live, &error), &error);
    bench_require(live_frame(live, 0, &frame, &error), &error);
    double ms = ms_since(began_us);
    ENSURE(frame.cues.count > 0 && frame.tick == save.snapshot.ticks);
    bench_require(live_finish(live, &result, &error), &error);
    store_close(def.session.store);
    save_release(&save);
    bench_require(recording_close(&recording, STATUS_OK, &error), &error);
    return ms;
}

/* Returns whether the target is missed. */
static bool measure_resuming(struct content *household) {
    static const char *const databases[] = {"build/bench/minute.db", "build/bench/week.db"};
    double ms[2][ROUNDS];
    household->expectations = (struct expectations){0}; /* they are about its first ten minutes */
    record(household, 60, databases[0]);
    record(household, 7L * 24 * 3600, databases[1]);
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < 2; i++)
            ms[i][round] = resume_ms(databases[i]);
    double minute = timing_spread(ms[0], ROUNDS).median;
    double week = timing_spread(ms[1], ROUNDS).median;
    bool missed = week > most_resume_ratio * minute;
    printf("Resuming the household to its first frame, median of %d. Target: at most %.0fx.\n"
           "a minute %.1f ms, a week %.1f ms: %.2fx%s\n\n",
           ROUNDS, most_resume_ratio, minute, week, week / minute, missed ? "  MISSED" : "");
    (void)remove(databases[1]);
    return missed;
}

struct save_costs {
    double call[SAVE_ROUNDS], worst[SAVE_ROUNDS], worst_at_once[SAVE_ROUNDS],
        worst_without[SAVE_ROUNDS], ready[SAVE_ROUNDS], load[SAVE_ROUNDS];
    size_t size;
};

/* A game that calls for a frame 60 times a second. */
struct host {
    struct live *live;
    int64_t clock_us;
    int64_t due_us; /* of the next frame, on the system's clock */
};

/* Waits until the next frame is due, and returns how long that frame takes. */
static double next_frame_ms(struct host *host) {
    struct live_frame frame;
    struct error error;
    clock_sleep_until(host->due_us);
    int64_t began_us = clock_now_us();
    host->due_us = began_us + FRAME_US;
    bench_require(live_frame(host->live, host->clock_us += FRAME_US, &frame, &error), &error);
    return ms_since(began_us);
}

/* Runs frames until the save has its bytes, and at least two, so that one has a tick. Returns the
 * longest. */
static double worst_frame_ms(struct host *host, struct live_save *save, int *frames) {
    double worst = 0;
    for (*frames = 0; *frames < 2 || !live_save_is_ready(save); ++*frames)
        worst = fmax(worst, next_frame_ms(host));
    return worst;
}

static double load_ms(struct span file) {
    struct save save;
    struct live_def def = {.lock_step = true};
    struct live *live = NULL;
    struct live_frame frame;
    struct session_result result;
    struct error error;
    int64_t began_us = clock_now_us();
    bench_require(save_load("the save", file, &save, &error), &error);
    bench_require(save_define(&save, NULL, NULL, &def.session, &error), &error);
    bench_require(live_start(&def, &live, &error), &error);
    bench_require(live_frame(live, 0, &frame, &error), &error);
    double ms = ms_since(began_us);
    bench_require(live_finish(live, &result, &error), &error);
    save_release(&save);
    return ms;
}

static void measure_round(struct host *host, struct save_costs *costs, int round) {
    struct live_save *save = NULL;
    struct error error;
    struct span file;
    int64_t ticks = 0;
    int frames = 0;
    next_frame_ms(host);
    int64_t began_us = clock_now_us();
    bench_require(live_save(host->live, &save, &error), &error);
    costs->call[round] = ms_since(began_us);
    costs->worst[round] = worst_frame_ms(host, save, &frames);
    live_save_release(save);

    costs->worst_without[round] = 0;
    while (frames--)
        costs->worst_without[round] = fmax(costs->worst_without[round], next_frame_ms(host));

    clock_sleep_until(host->due_us);
    bench_require(live_save(host->live, &save, &error), &error);
    costs->worst_at_once[round] = worst_frame_ms(host, save, &frames);
    live_save_release(save);

    began_us = clock_now_us();
    bench_require(live_save(host->live, &save, &error), &error);
    bench_require(live_save_wait(save, &file, &ticks, &error), &error);
    costs->ready[round] = ms_since(began_us);
    costs->size = file.size;
    costs->load[round] = load_ms(file);
    live_save_release(save);
}

static double median(double *values) {
    return timing_spread(values, SAVE_ROUNDS).median;
}

static void measure_saving(const char *name, const struct content *content, int64_t seconds) {
    struct live_def def = {.session = {.content = content, .seed = content->seed},
                           .lock_step = true};
    struct host host = {0};
    struct live_frame frame;
    struct session_result result;
    struct error error;
    struct save_costs costs;
    bench_require(live_start(&def, &host.live, &error), &error);
    for (; host.clock_us < seconds * SECOND_US; host.clock_us += FRAME_US)
        bench_require(live_frame(host.live, host.clock_us, &frame, &error), &error);
    for (int round = 0; round < SAVE_ROUNDS; round++)
        measure_round(&host, &costs, round);
    bench_require(live_finish(host.live, &result, &error), &error);
    printf("%-15s %8.1f %8.2f %8.2f %8.2f %8.2f %9.1f %8.1f\n", name, (double)costs.size / 1e3,
           median(costs.call), median(costs.worst), median(costs.worst_at_once),
           median(costs.worst_without), median(costs.ready), median(costs.load));
}

int main(int count, char **arguments) {
    struct content *household = NULL;
    struct error error;
    bench_require(content_load("examples/household/household.yaml", NULL, &household, &error),
                  &error);
    bool missed = measure_resuming(household);
    struct content *crowd = crowd_make(count > 1 ? arguments[1] : NULL, WALKERS, "");
    printf("Saving in lock step at 60 Hz, median of %d. Times in ms. `after` and `before` are the\n"
           "worst frame until the bytes are ready, for a save called just after a frame and just\n"
           "before one. `no save` is the worst of as many frames without a save.\n",
           SAVE_ROUNDS);
    printf("%-15s %8s %8s %8s %8s %8s %9s %8s\n", "", "size kB", "the call", "after", "before",
           "no save", "has bytes", "loading");
    measure_saving("the household", household, 300);
    measure_saving("10,000 walkers", crowd, 20);
    content_destroy(crowd);
    content_destroy(household);
    return missed;
}
