/* The real-time driver: runs a simulation and a renderer by the clock that live.c gives it, a frame
 * at a time. */
#pragma once

#include "runtime/live/command_queue.h"
#include "runtime/live/pace.h"

struct realtime;

/* Creates the session and starts its recording. `def`, `command_queue` and `output` must outlive
 * it. */
enum status realtime_start(const struct live_def *def, struct command_queue *command_queue,
                           struct frame_records *output, struct realtime **realtime,
                           struct error *error);
void realtime_describe(const struct realtime *realtime, struct live_about *about);
/* Simulates the next tick of the parent's history, for a resumed session. Returns false if none is
 * left. */
bool realtime_resume_tick(struct realtime *realtime);
/* Starts the threads, unless in lock step. Waits for the first tick if it starts by
 * `horizon_us`. */
enum status realtime_go_live(struct realtime *realtime, int64_t horizon_us, struct error *error);
/* Moves the clock, and appends the frame's records to the output. Only the session's last frame can
 * fail. */
enum status realtime_frame(struct realtime *realtime, struct clock_move move, struct error *error);
enum status realtime_visit_sim(struct realtime *realtime, live_sim_visitor visit, void *context,
                               struct error *error);
/* Appends a dump record of the renderer's operation queue. */
enum status realtime_dump(struct realtime *realtime, struct bytes *dump, struct error *error);
/* Stops the session if it is running, completes the recording, and frees it. `failure` is the
 * caller's own failure, or has STATUS_OK. */
enum status realtime_finish(struct realtime *realtime, const struct error *failure,
                            struct session_result *result, struct error *error);
