/* The real-time driver: a simulation and a renderer that follow a clock which they are given. */
#ifndef TROUPE_RUNTIME_LIVE_REALTIME_H
#define TROUPE_RUNTIME_LIVE_REALTIME_H

#include "runtime/live/command_queue.h"
#include "runtime/live/frame_records.h"
#include "runtime/live/pace.h"

struct realtime;

/* All three must outlive it. */
enum status realtime_start(const struct live_def *def, struct command_queue *command_queue,
                           struct frame_records *output, struct realtime **realtime,
                           struct error *error);
void realtime_describe(const struct realtime *realtime, struct live_about *about);
/* Lives one tick of the parent's past again. False if none is left. */
bool realtime_relive(struct realtime *realtime);
/* Starts the threads, and waits for the first tick if that starts by the horizon. */
enum status realtime_go_live(struct realtime *realtime, int64_t horizon_us, struct error *error);
/* It fails only in the frame that ends the session. */
enum status realtime_frame(struct realtime *realtime, struct clock_move move, struct error *error);
enum status realtime_visit_sim(struct realtime *realtime, live_sim_visitor visit, void *context,
                               struct error *error);
/* Appends a dump record. */
enum status realtime_dump(struct realtime *realtime, struct bytes *dump, struct error *error);
/* Stops it if need be, and frees it. `failure` is the caller's own, and may have no status. */
enum status realtime_finish(struct realtime *realtime, const struct error *failure,
                            struct session_result *result, struct error *error);

#endif
