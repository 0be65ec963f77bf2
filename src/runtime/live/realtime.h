/* The real-time driver: runs a simulation and a renderer by the clock that live.c gives it, a frame
 * at a time. */
#pragma once

#include "runtime/live/command_queue.h"
#include "runtime/live/pace.h"

struct realtime;

/* Creates the session and starts its recording. `def` and `command_queue` must outlive it. Sets the
 * output's clock, and appends the scene of a session that starts from a snapshot. */
enum status realtime_start(const struct live_def *def, struct command_queue *command_queue,
                           struct frame_records *output, struct realtime **realtime,
                           struct error *error);
void realtime_describe(const struct realtime *realtime, struct live_about *about);
/* Starts the threads, unless in lock step. Waits for the first tick if it is due by
 * `horizon_us`. */
enum status realtime_go_live(struct realtime *realtime, int64_t horizon_us, struct error *error);
/* Moves the clock, and gives the frame's records to the output, which must have none. Only the
 * session's last frame can fail. */
enum status realtime_frame(struct realtime *realtime, struct clock_move move,
                           struct frame_records *output, struct error *error);
/* See live.h for these three. */
enum status realtime_save(struct realtime *realtime, struct live_save **save, struct error *error);
enum status realtime_reload(struct realtime *realtime, struct revision *revision, int64_t *tick,
                            struct error *error);
/* Appends a dump record of the renderer's operation queue. */
enum status realtime_dump(struct realtime *realtime, struct bytes *dump, struct error *error);
/* Stops the session if it is running, completes the recording, and frees it. `failure` is the
 * caller's own failure, or has STATUS_OK. */
enum status realtime_finish(struct realtime *realtime, const struct error *failure,
                            struct session_result *result, struct error *error);
/* Returns the side that answers questions about the simulation. */
struct sim_thread *realtime_sim_thread(struct realtime *realtime);
