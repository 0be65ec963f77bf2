/* The renderer's side of a live session, which realtime.c moves a frame at a time. It takes ticks
 * and captures from the simulation's side, changes the renderer's content on time, and gives the
 * renderer's records to the host, the audio thread and the recorder. One thread at a time may use
 * it. A failure is left in the run's `render_error`. */
#pragma once

#include "runtime/live/sim_thread.h"

struct render_side {
    struct session_run *run;
    struct sim_thread *sim_thread;
    struct audio_thread *audio_thread;

    struct frame_records output; /* for the next frame */
    struct outbox outbox;
    int64_t submitted_ticks, last_arrival_us;
    bool played_out; /* the renderer has finished */

    struct reloads reloads;
    int64_t reloaded_ticks; /* the tick after the renderer's last reload, or 0 */
    /* While the renderer has reloaded ahead of the simulation: where its records of that begin in
     * `outbox`, which is not sent meanwhile. */
    size_t ahead_at;

    atomic_int awaited_saves; /* requested, and not yet met among the ticks */
    int64_t saved_until_us;   /* a save is run on to here, so no late frame may freeze before it */
    struct capture *checkpoint; /* waits for its other parts, or for its turn in the log */
};

/* The other three must have been set up, and must outlive `self`. The output starts with the clock
 * and the scene of the session's snapshot, if it has one. */
void render_side_init(struct render_side *self, struct session_run *run,
                      struct sim_thread *sim_thread, struct audio_thread *audio_thread);
void render_side_release(struct render_side *self);

/* Takes one message from the simulation's side, and frees it. */
void render_side_submit(struct render_side *self, struct record_message *message);
/* Takes all that are waiting. */
void render_side_submit_ticks(struct render_side *self);
/* Moves the clock on, through the reloads and scripted freezes before `to_us`. */
void render_side_advance(struct render_side *self, int64_t to_us);

/* Returns the time at which the renderer is to reload next, or NEVER_US. A reload waits until the
 * clock moves past that time, so that a later one can still take its place. */
int64_t render_side_next_reload_us(const struct render_side *self);
enum status render_side_reload_before(struct render_side *self, int64_t before_us);

/* Gives out the renderer's records, which hold every cue before `shown_us`. */
void render_side_distribute(struct render_side *self, int64_t shown_us);
/* Collects the audio cues that are ready, and sends the recorder what it may have. Returns true
 * once no more audio cues will come. */
bool render_side_send(struct render_side *self);
