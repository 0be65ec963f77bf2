/* What the drivers share. A driver moves ticks from the simulation to the renderer and the
 * recorder. */
#ifndef TROUPE_RUNTIME_DRIVER_H
#define TROUPE_RUNTIME_DRIVER_H

#include "runtime/recorder/recorder.h"
#include "runtime/render_driver.h"
#include "runtime/sim_driver.h"

struct run {
    const struct session_def *def;
    struct sim_driver sim_driver;
    struct render_driver render_driver;
    struct recorder *recorder;
    struct bytes expected; /* the simulation's last word, for the renderer's closing check */
    struct end end;        /* as far as has been recorded */
    /* Each thread's failure, if it has had one. */
    struct error sim_error, render_error;
};

/* Release it whatever the result. */
enum status run_start(struct run *run, const struct session_def *def, struct error *error);
/* Completes the recording. `failure` is the driver's own, and may have no status. */
enum status run_finish(struct run *run, struct error failure, struct session_result *result,
                       struct error *error);
void run_release(struct run *run);

/* Runs the next tick. False if there is none: the session is done, or has failed. */
bool run_decide(struct run *run);
/* Where the last tick's keyframe begins in its records, or SIZE_MAX. */
size_t run_keyframe_at(const struct run *run);
void run_show_progress(const struct run *run, int64_t tick);

/* It fails only if it cannot begin. */
enum status drive_headless(struct run *run, struct error *error);

#endif
