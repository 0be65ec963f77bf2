/* The parts of a running session, shared by the headless driver (headless.c) and the real-time
 * driver (live/realtime.c). A driver moves ticks from the simulation to the renderer and the
 * recorder. */
#pragma once

#include "runtime/audio_driver.h"
#include "runtime/recorder/recorder.h"
#include "runtime/sim_driver.h"

struct session_run {
    const struct session_def *def;
    struct sim_driver sim_driver;
    struct render_driver render_driver;
    struct audio_driver audio_driver;
    struct recorder *recorder;
    struct bytes expected; /* the final state, which the renderer checks its own against */
    struct end end;        /* the totals of the ticks recorded so far */
    /* The failure of each side, if it has failed. */
    struct error sim_error, render_error;
};

/* Creates the simulation, renderer, audio and recorder, or restores them from `def->start`. A
 * loaded session's opening is then recorded, and its first scene waits in the renderer's records.
 * With `def->edit`, the simulation's side has been told of it; the driver must reload the renderer
 * and audio at the start of `def->fork_tick`. Call run_release even if this fails. */
enum status run_start(struct session_run *run, const struct session_def *def, struct error *error);
/* Writes the end of the recording, and fills in `result`. `failure` is the driver's own failure, or
 * has STATUS_OK. */
enum status run_finish(struct session_run *run, struct error failure, struct session_result *result,
                       struct error *error);
void run_release(struct session_run *run);
/* After a restore, offers the simulation the resyncs that were on their way to it. */
enum status run_repeat_requests(struct session_run *run, struct error *error);

/* Returns the offset of the keyframe in the last tick's records, or SIZE_MAX if there is none. */
size_t run_keyframe_at(const struct session_run *run);

/* In a headless session, a resync takes effect this many ticks after the tick that asked for it. */
enum { FEEDBACK_TICKS = 8 };

/* Runs every tick on a virtual clock. Fails only if it cannot begin; other failures are left in
 * `run`. */
enum status drive_headless(struct session_run *run, struct error *error);
