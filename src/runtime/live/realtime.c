/* The real-time driver. The host's thread runs the renderer, a frame at a time, and tells the
 * simulation thread how far ahead it may run. Late ticks and late frames are recorded, so the
 * renderer's drift replays exactly.
 *
 * A save's worker may stand in for the host's thread between frames. It submits ticks and takes the
 * renderer's part of captures, as the next frame would have, but never moves the clock. */
#include "runtime/live/realtime.h"

#include "runtime/live/render_side.h"
#include "runtime/live/save_worker.h"

#include <stdlib.h>

enum {
    LATE_FRAME_US = 100000, /* a frame that is later than this counts as a freeze */
    HEAVY_FRAME_BYTES = 64 << 10,
    SAVE_PATIENCE_US = 200000, /* on the system's clock; see limit_for_saves */
    POLL_US = 1000,
    FRAMES_A_RECORD = 32,
};

struct realtime {
    struct session_run run;
    const struct live_def *def;
    struct command_queue *command_queue;
    struct audio_thread audio_thread;
    struct sim_thread sim_thread;
    struct save_source save_source;
    /* When saves stop waiting for a late simulation, or NEVER_US if they have. */
    int64_t saves_hurry_us;
    struct capture *last_save; /* in lock step, the last that was asked for since a frame */

    /* Guards the rest, and the renderer. Only the host's thread changes the clock, so it may read
     * that without the lock. */
    struct mutex lock;
    struct render_side render_side;
    bool next_frame_is_exempt; /* from counting as a freeze */
    int64_t frames_from_us;
    int64_t gaps_us[FRAMES_A_RECORD];
    size_t gap_count;
};

static int64_t start_of(const struct realtime *realtime, int64_t tick) {
    return tick_start_us(tick, realtime->run.def->content->tick_rate);
}

struct sim_thread *realtime_sim_thread(struct realtime *realtime) {
    return &realtime->sim_thread;
}

struct lock_step_save {
    struct realtime *realtime;
    struct capture *capture;
};

/* The next frame waits while the simulation begins its part and the renderer's is taken, so a
 * second thread takes the renderer's if it can. */
static void take_parts_in_lock_step(void *context, bool is_caller) {
    const struct lock_step_save *save = context;
    if (is_caller)
        sim_thread_serve_saves(&save->realtime->sim_thread);
    else if (capture_await_posted(save->capture, NEVER_US))
        render_side_submit_ticks(&save->realtime->render_side);
}

/* A save's worker or the next frame does this, whichever comes first. */
static void serve_in_lock_step(struct realtime *realtime, struct capture *capture) {
    if (!capture_await_posted(capture, 0))
        thread_run_parallel(2, take_parts_in_lock_step,
                            &(struct lock_step_save){realtime, capture});
}

/* Takes over the caller's hold on the capture, which may be NULL. */
static void keep_last_save(struct realtime *realtime, struct capture *capture) {
    capture_release(realtime->last_save);
    realtime->last_save = capture;
}

/* Runs on a save's worker. */
static void help_save(void *context, struct capture *capture) {
    struct realtime *realtime = context;
    mutex_lock(&realtime->lock);
    if (!realtime->sim_thread.threaded)
        serve_in_lock_step(realtime, capture);
    render_side_submit_ticks(&realtime->render_side);
    mutex_unlock(&realtime->lock);
}

/* Returns how far the clock may move while a save waits for the simulation.
 *
 * A save has the recording's bytes only if the renderer is not past the end of the save's last
 * tick. So a late simulation first catches up, and the clock waits for it, but only briefly. In any
 * case the renderer must not get content that the save's simulation does not have. */
static int64_t limit_for_saves(struct realtime *realtime) {
    struct render_side *side = &realtime->render_side;
    int64_t submitted_us = start_of(realtime, side->submitted_ticks);
    if (!atomic_load(&side->awaited_saves))
        return NEVER_US;
    if (realtime->saves_hurry_us != NEVER_US) {
        if (clock_now_us() < realtime->saves_hurry_us)
            return fixed_max(submitted_us, side->output.at_us);
        realtime->saves_hurry_us = NEVER_US;
        command_queue_hurry_saves(realtime->command_queue, side->reloaded_ticks);
    }
    return fixed_max(submitted_us, render_side_next_reload_us(side));
}

/* A freeze gives every entity two cues, which in a crowd makes the next frame late too. To stop one
 * freeze from causing another, a frame after a late or heavy frame never counts as a freeze. */
static void freeze_if_late(struct realtime *realtime, int64_t to_us) {
    struct render_side *side = &realtime->render_side;
    struct session_run *run = &realtime->run;
    int64_t frame_us = SECOND_US / run->render_driver.schedule.content->frame_rate;
    int64_t due_us = side->output.at_us + frame_us;
    int64_t from_us = fixed_max(due_us, side->saved_until_us);
    bool late = to_us - due_us > LATE_FRAME_US;
    if (late && from_us < to_us && !realtime->next_frame_is_exempt) {
        render_side_advance(side, from_us);
        /* In a replay, a freeze is given after a reload at the same time. */
        if (!render_side_reload_before(side, from_us + 1))
            render_freeze(run->render_driver.render, (struct freeze){from_us, to_us - from_us},
                          &run->render_error);
    }
    realtime->next_frame_is_exempt = late;
}

static void put_frames(struct realtime *realtime) {
    if (realtime->gap_count)
        record_put(&realtime->run.render_driver.records, RECORD_FRAMES,
                   &(struct frames){realtime->frames_from_us + realtime->gaps_us[0],
                                    {realtime->gaps_us + 1, realtime->gap_count - 1}});
    for (; realtime->gap_count; realtime->gap_count--)
        realtime->frames_from_us += realtime->gaps_us[realtime->gap_count - 1];
}

/* Runs the due ticks one at a time, so that decisions do not depend on the lengths of the host's
 * frames. */
static void run_lock_step(struct realtime *realtime, int64_t to_us) {
    struct render_side *side = &realtime->render_side;
    struct session_run *run = &realtime->run;
    if (mailbox_is_drained(&realtime->sim_thread.ticks))
        return;
    if (realtime->last_save)
        serve_in_lock_step(realtime, realtime->last_save);
    keep_last_save(realtime, NULL);
    sim_thread_check(&realtime->sim_thread);
    for (bool more = true; more && !run->render_error.status;) {
        int64_t start_us = start_of(realtime, side->submitted_ticks);
        if (start_us < to_us)
            render_side_advance(side, fixed_max(start_us, side->output.at_us));
        more = (start_us < to_us || command_queue_is_closed(realtime->command_queue) ||
                run->sim_error.status) &&
               sim_thread_decide(&realtime->sim_thread);
        render_side_submit_ticks(side);
    }
}

static void play_out(struct realtime *realtime, struct arrival end) {
    struct render_side *side = &realtime->render_side;
    struct session_run *run = &realtime->run;
    struct error *error = &run->render_error;
    if (!render_side_reload_before(side, NEVER_US) &&
        !render_driver_freeze(&run->render_driver, end.at_us, error) &&
        !render_finish(run->render_driver.render, end, bytes_span(&run->expected), error))
        side->output.at_us = end.at_us;
    put_frames(realtime);
    render_side_distribute(side, end.at_us);
    render_side_distribute(side, NEVER_US);
    audio_thread_close(&realtime->audio_thread);
    side->played_out = true;
}

static void render_frame(struct realtime *realtime, struct clock_move move) {
    struct render_side *side = &realtime->render_side;
    struct frame_records *output = &side->output;
    int64_t from_us = output->at_us;
    if (!realtime->sim_thread.threaded)
        run_lock_step(realtime, move.to_us);
    render_side_submit_ticks(side);
    bool last = mailbox_is_drained(&realtime->sim_thread.ticks);
    int64_t submitted_us = start_of(realtime, side->submitted_ticks);
    struct arrival end = {side->submitted_ticks,
                          fixed_max(fixed_max(submitted_us, from_us), side->last_arrival_us)};
    int64_t to_us = last ? move.to_us : fixed_min(move.to_us, limit_for_saves(realtime));
    if (last) /* a simulation that failed never reached these */
        reloads_drop_from(&side->reloads, end.tick);
    if (last || move.waits_for_ticks)
        to_us = fixed_min(to_us, end.at_us);
    command_queue_set_horizon(realtime->command_queue, clock_move_horizon_us(move, to_us));
    if (realtime->sim_thread.threaded && !move.waits_for_ticks)
        freeze_if_late(realtime, to_us);
    render_side_advance(side, to_us);
    if (output->at_us > from_us)
        realtime->gaps_us[realtime->gap_count++] = output->at_us - from_us;
    if (realtime->gap_count == FRAMES_A_RECORD)
        put_frames(realtime);
    if (output->at_us > from_us || realtime->run.render_driver.records.size)
        render_side_distribute(side, output->at_us);
    realtime->next_frame_is_exempt |= output->shown.size > HEAVY_FRAME_BYTES;
    if (realtime->run.render_error.status)
        sim_thread_abandon(&realtime->sim_thread);
    if (last && (to_us == end.at_us || move.stopping || realtime->run.render_error.status))
        play_out(realtime, end);
}

static bool is_all_answered(struct realtime *realtime) {
    for (;; clock_sleep_until(clock_now_us() + POLL_US)) {
        if (recorder_has_failed(realtime->run.recorder))
            command_queue_give_up_saving(realtime->command_queue);
        bool answered = !command_queue_has_unsaved(realtime->command_queue);
        if (answered || realtime->sim_thread.threaded)
            return answered;
    }
}

/* Gives the host the records so far, in exchange for its empty buffers. */
static void hand_over(struct realtime *realtime, struct frame_records *output) {
    struct render_side *side = &realtime->render_side;
    struct frame_records spare = *output;
    *output = side->output;
    side->output.shown = spare.shown;
    side->output.decided = spare.decided;
}

enum status realtime_frame(struct realtime *realtime, struct clock_move move,
                           struct frame_records *output, struct error *error) {
    struct render_side *side = &realtime->render_side;
    const struct session_run *run = &realtime->run;
    /* The simulation must learn of the recorder's failure even in a pause. */
    if (recorder_has_failed(run->recorder)) {
        command_queue_close(realtime->command_queue);
        move.stopping = true;
    }
    mutex_lock(&realtime->lock);
    if (!side->played_out)
        render_frame(realtime, move);
    bool has_all_audio = render_side_send(side);
    side->output.ended = side->played_out && has_all_audio && is_all_answered(realtime);
    hand_over(realtime, output);
    mutex_unlock(&realtime->lock);
    if (!output->ended)
        return STATUS_OK;
    const struct error *failure = run->render_error.status ? &run->render_error : &run->sim_error;
    return failure->status ? error_copy(error, failure) : recorder_check(run->recorder, error);
}

/* Returns the first tick that the clock has not entered. */
static int64_t next_shown_tick(const struct realtime *realtime) {
    return tick_at_or_after(realtime->render_side.output.at_us,
                            realtime->run.def->content->tick_rate);
}

enum status realtime_save(struct realtime *realtime, struct live_save **save, struct error *error) {
    struct sim_thread *sim_thread = &realtime->sim_thread;
    struct capture *capture = NULL;
    if (command_queue_request_save(realtime->command_queue,
                                   sim_thread->threaded ? next_shown_tick(realtime) : 0, &capture,
                                   error))
        return error->status;
    if (!capture && !sim_thread->last)
        return error_set(error, STATUS_FAILED,
                         "the session has failed; `troupe save` can save its recording");
    if (!capture)
        return save_worker_start(&realtime->save_source, sim_thread->last, save, error);
    if (atomic_fetch_add(&realtime->render_side.awaited_saves, 1) <= 0 ||
        realtime->saves_hurry_us == NEVER_US)
        realtime->saves_hurry_us = clock_now_us() + SAVE_PATIENCE_US;
    enum status status = save_worker_start(&realtime->save_source, capture, save, error);
    if (sim_thread->threaded)
        capture_release(capture);
    else
        keep_last_save(realtime, capture);
    return status;
}

enum status realtime_reload(struct realtime *realtime, struct revision *revision, int64_t *tick,
                            struct error *error) {
    struct maybe_int ticks = realtime->run.def->ticks;
    struct due_reload due = {next_shown_tick(realtime), revision};
    mutex_lock(&realtime->lock);
    enum status status = reloads_reserve(&realtime->render_side.reloads, error);
    if (!status)
        status = command_queue_request_reload(realtime->command_queue, &due,
                                              ticks.set ? ticks.value : INT64_MAX, error);
    if (!status)
        reloads_put(&realtime->render_side.reloads, due);
    mutex_unlock(&realtime->lock);
    *tick = due.tick;
    return status;
}

enum status realtime_go_live(struct realtime *realtime, int64_t horizon_us, struct error *error) {
    struct session_run *run = &realtime->run;
    if (error_copy(error, &run->render_error) || sim_warm_caches(run->sim_driver.sim, error))
        return error->status;
    if (realtime->def->lock_step)
        return STATUS_OK;
    /* After a snapshot in a stall, the first tick is not due until the clock has moved. */
    bool is_due = sim_thread_due_us(&realtime->sim_thread) <= horizon_us;
    command_queue_set_horizon(realtime->command_queue, horizon_us);
    if (audio_thread_start(&realtime->audio_thread, error) ||
        sim_thread_start(&realtime->sim_thread, error))
        return error->status;
    struct record_message *first =
        is_due ? message_take(&realtime->sim_thread.ticks, NEVER_US) : NULL;
    if (first)
        render_side_submit(&realtime->render_side, first);
    return STATUS_OK;
}

static void destroy(struct realtime *realtime) {
    capture_release(realtime->last_save);
    audio_thread_release(&realtime->audio_thread);
    run_release(&realtime->run);
    render_side_release(&realtime->render_side);
    mutex_destroy(&realtime->lock);
    free(realtime);
}

enum status realtime_start(const struct live_def *def, struct command_queue *command_queue,
                           struct frame_records *output, struct realtime **realtime,
                           struct error *error) {
    const struct session_def *session = &def->session;
    struct realtime *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->def = def;
    made->command_queue = command_queue;
    mutex_init(&made->lock);
    audio_thread_init(&made->audio_thread, &made->run.audio_driver);
    if (run_start(&made->run, session, error)) {
        destroy(made);
        return error->status;
    }
    made->save_source = (struct save_source){.def = session,
                                             .uid = recorder_uid(made->run.recorder),
                                             .help = help_save,
                                             .context = made,
                                             .sim_thread = &made->sim_thread};
    sim_thread_init(&made->sim_thread, def, &made->run, command_queue, &made->audio_thread);
    render_side_init(&made->render_side, &made->run, &made->sim_thread, &made->audio_thread);
    made->frames_from_us = made->render_side.output.at_us;
    hand_over(made, output);
    *realtime = made;
    return STATUS_OK;
}

void realtime_describe(const struct realtime *realtime, struct live_about *about) {
    const struct content *content = session_own_content(realtime->run.def);
    *about = (struct live_about){.uid = recorder_uid(realtime->run.recorder),
                                 .session = recorder_session(realtime->run.recorder),
                                 .tick_rate = content->tick_rate,
                                 .frame_rate = content->frame_rate};
}

static enum status put_dump(struct realtime *realtime, struct bytes *dump, struct error *error) {
    struct render_side *side = &realtime->render_side;
    struct session_run *run = &realtime->run;
    struct bytes *records = &run->render_driver.records;
    if (!side->played_out) /* the renderer may not have written its first scene yet */
        render_side_advance(side, side->output.at_us);
    size_t start = records->size;
    if (run->render_error.status ||
        render_dump(run->render_driver.render, NULL, &run->render_error))
        return error_copy(error, &run->render_error);
    bytes_append(dump, records->data + start, records->size - start);
    records->size = start;
    return STATUS_OK;
}

enum status realtime_dump(struct realtime *realtime, struct bytes *dump, struct error *error) {
    mutex_lock(&realtime->lock);
    enum status status = put_dump(realtime, dump, error);
    mutex_unlock(&realtime->lock);
    return status;
}

enum status realtime_finish(struct realtime *realtime, const struct error *failure,
                            struct session_result *result, struct error *error) {
    struct frame_records output = {.at_us = realtime->render_side.output.at_us,
                                   .ended = realtime->render_side.output.ended};
    command_queue_close(realtime->command_queue);
    for (bool first = true; !output.ended; first = false) {
        if (!first)
            clock_sleep_until(clock_now_us() + POLL_US);
        output.shown.size = output.decided.size = 0;
        realtime_frame(realtime, (struct clock_move){.to_us = output.at_us, .stopping = true},
                       &output, error);
    }
    bytes_release(&output.shown);
    bytes_release(&output.decided);
    while (atomic_load(&realtime->save_source.workers))
        clock_sleep_until(clock_now_us() + POLL_US);
    sim_thread_release(&realtime->sim_thread);
    enum status status = run_finish(&realtime->run, *failure, result, error);
    destroy(realtime);
    return status;
}
