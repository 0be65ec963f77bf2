/* The real-time driver. The host's thread runs the renderer, a frame at a time, and tells the
 * simulation thread how far ahead it may run. Late ticks and late frames are recorded, so the
 * renderer's drift replays exactly.
 *
 * A save's worker may stand in for the host's thread between frames. It submits ticks and takes the
 * renderer's part of captures, as the next frame would have, but never moves the clock. */
#include "runtime/live/realtime.h"

#include "runtime/live/save_worker.h"
#include "runtime/live/sim_thread.h"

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
    atomic_int awaited_saves; /* requested, and not yet met among the ticks */
    /* When they stop waiting for a late simulation, or NEVER_US if they have. */
    int64_t saves_hurry_us;

    /* Guards the rest, and the renderer. Only the host's thread changes the clock, so it may read
     * that without the lock. */
    struct mutex lock;
    struct frame_records output; /* for the next frame */
    struct reloads reloads;
    int64_t reloaded_ticks;     /* the tick after the renderer's last reload, or 0 */
    int64_t saved_until_us;     /* a save has been run on to here without late frames */
    struct capture *checkpoint; /* waits for its other parts, or for its turn in the log */
    struct outbox outbox;
    int64_t submitted_ticks, last_arrival_us;
    bool played_out;
    bool next_frame_is_exempt; /* from counting as a freeze */
    int64_t frames_from_us;
    int64_t gaps_us[FRAMES_A_RECORD];
    size_t gap_count;
};

static int64_t start_of(const struct realtime *realtime, int64_t tick) {
    return tick_start_us(tick, realtime->run.def->content->tick_rate);
}

enum status realtime_visit_sim(struct realtime *realtime, live_sim_visitor visit, void *context,
                               struct error *error) {
    return sim_thread_visit_sim(&realtime->sim_thread, visit, context, error);
}

static void keep_failure(struct realtime *realtime, const struct error *error) {
    if (!realtime->run.render_error.status)
        realtime->run.render_error = *error;
}

/* Gives the renderer's records to the host, the audio thread and the recorder. */
static void distribute_records(struct realtime *realtime, int64_t shown_us) {
    struct bytes *records = &realtime->run.render_driver.records;
    struct error error;
    if (!realtime->run.render_error.status &&
        audio_thread_follow(&realtime->audio_thread, bytes_span(records), shown_us, &error))
        keep_failure(realtime, &error);
    bytes_append(&realtime->output.shown, records->data, records->size);
    realtime->run.render_driver.logged_bytes += (int64_t)records->size;
    outbox_move(&realtime->outbox, records);
}

/* Returns true once the audio thread has no more cues. */
static bool collect_audio(struct realtime *realtime) {
    struct bytes *shown = &realtime->output.shown;
    size_t start = shown->size;
    bool is_last = false;
    struct error error;
    if (audio_thread_collect(&realtime->audio_thread, shown, &is_last, &error))
        keep_failure(realtime, &error);
    if (shown->size > start && !shown->failed)
        outbox_add(&realtime->outbox, (struct span){shown->data + start, shown->size - start},
                   SIZE_MAX);
    return is_last;
}

static bool is_starved(const struct realtime *realtime) {
    return realtime->output.at_us > start_of(realtime, realtime->submitted_ticks);
}

/* Sends the checkpoint, which must be done, after the records that it counts. */
static void send_checkpoint(struct realtime *realtime) {
    struct snapshot snapshot;
    struct error ignored; /* the side that failed has failed the session */
    if (!capture_await(realtime->checkpoint, &snapshot, &ignored))
        outbox_send_checkpoint(&realtime->outbox, &snapshot);
    capture_release(realtime->checkpoint);
    realtime->checkpoint = NULL;
}

/* Collects the audio cues, and sends the recorder what it may have. Returns as collect_audio does.
 *
 * While a tick is overdue, the renderer's records are held back until that tick's arrival can be
 * sent with them. Otherwise a crash could leave a log that shows the tick as on time, and that
 * would not replay. */
static bool send_records(struct realtime *realtime) {
    bool had_checkpoint = realtime->checkpoint && capture_is_done(realtime->checkpoint);
    bool has_all_audio = collect_audio(realtime);
    if (!realtime->played_out && is_starved(realtime))
        return has_all_audio;
    if (had_checkpoint || (realtime->checkpoint && realtime->played_out && has_all_audio))
        send_checkpoint(realtime);
    (realtime->played_out ? outbox_send : outbox_send_if_due)(&realtime->outbox);
    return has_all_audio;
}

static enum status add_shown_parts(struct realtime *realtime, struct capture *capture,
                                   struct error *error) {
    struct render_driver *render_driver = &realtime->run.render_driver;
    const struct reloads *reloads = &realtime->reloads;
    for (size_t i = 0; i < reloads->count && reloads->items[i].tick < capture->ticks; i++) {
        if (reloads_reserve(&capture->reloads, error))
            return error->status;
        reloads_put(&capture->reloads, reloads->items[i]);
    }
    capture->shown.revision = revision_retain(render_driver->revision);
    if (render_driver->records.size)
        distribute_records(realtime, realtime->output.at_us);
    if (error->status || render_driver_save(render_driver, &capture->shown, error))
        return error->status;
    return audio_thread_capture(&realtime->audio_thread, capture, error);
}

/* Takes the renderer's part of a capture whose ticks have just been submitted. */
static void take_part(struct realtime *realtime, struct capture *capture) {
    struct error *error = &realtime->run.render_error;
    int64_t end_us = start_of(realtime, capture->ticks);
    bool may_be_saved = capture->is_save || capture->is_last;
    bool is_checkpoint = capture->is_checkpoint && realtime->output.at_us <= end_us &&
                         !reloads_any_before(&realtime->reloads, capture->ticks);
    if (capture->is_save)
        atomic_fetch_sub(&realtime->awaited_saves, 1);
    if (error->status || !(may_be_saved || is_checkpoint))
        return;
    if (!capture->ticks) /* a session that has not begun has no state */
        capture_add_part(capture, CAPTURE_AUDIO, error);
    else
        add_shown_parts(realtime, capture, error);
    capture_add_part(capture, CAPTURE_RENDERER, error);
    if (may_be_saved)
        realtime->saved_until_us = end_us;
    if (is_checkpoint) {
        capture_release(realtime->checkpoint);
        realtime->checkpoint = capture_retain(capture);
    }
}

static void submit(struct realtime *realtime, struct record_message *message) {
    struct session_run *run = &realtime->run;
    struct bytes *decided = &realtime->output.decided;
    if (message->attachment.object) {
        take_part(realtime, message->attachment.object);
        message_discard(message);
        return;
    }
    bool was_starved = is_starved(realtime);
    if (message->records.size) {
        record_put(decided, RECORD_TICK, &(struct mark){.tick = message->tick});
        bytes_append(decided, message->records.data, message->records.size);
    }
    if (!run->render_error.status)
        render_submit(run->render_driver.render, (struct arrival){message->tick, message->at_us},
                      bytes_span(&message->records), &run->render_error);
    realtime->submitted_ticks = message->tick + 1;
    realtime->last_arrival_us = message->at_us;
    message_discard(message);
    /* The cues of a reload must not be in the log before the reload is. */
    if (was_starved && realtime->submitted_ticks >= realtime->reloaded_ticks) {
        distribute_records(realtime, realtime->output.at_us);
        outbox_send(&realtime->outbox);
    }
}

static void submit_ticks(struct realtime *realtime) {
    for (struct record_message *message = NULL;
         (message = message_take(&realtime->sim_thread.ticks, 0));)
        submit(realtime, message);
}

struct lock_step_save {
    struct realtime *realtime;
    struct capture *capture;
};

/* The next frame waits for both parts, so a second thread takes the renderer's if it can. */
static void take_parts_in_lock_step(void *context, bool is_caller) {
    const struct lock_step_save *save = context;
    if (is_caller)
        sim_thread_serve_saves(&save->realtime->sim_thread);
    else if (capture_await_posted(save->capture, NEVER_US))
        submit_ticks(save->realtime);
}

/* Runs on a save's worker. */
static void help_save(void *context, struct capture *capture) {
    struct realtime *realtime = context;
    mutex_lock(&realtime->lock);
    if (!realtime->sim_thread.threaded && !capture_await_posted(capture, 0))
        thread_run_parallel(2, take_parts_in_lock_step, &(struct lock_step_save){realtime, capture});
    submit_ticks(realtime);
    mutex_unlock(&realtime->lock);
}

static enum status reload(struct realtime *realtime, struct due_reload due, struct error *error) {
    struct render_driver *render_driver = &realtime->run.render_driver;
    struct bytes scene = {0};
    if (render_driver_reach(render_driver, due.tick, error))
        return error->status;
    distribute_records(realtime, render_clock(render_driver->render).now_us);
    if (!error->status && !render_driver_scene(render_driver, &scene, error) &&
        !audio_thread_reload(&realtime->audio_thread, due.revision, &scene, error))
        render_driver_reload(render_driver, due.tick, due.revision, error);
    bytes_release(&scene);
    realtime->reloaded_ticks = due.tick + 1;
    return error->status;
}

/* Returns the time at which the renderer is to reload next, or NEVER_US. */
static int64_t next_reload_us(const struct realtime *realtime) {
    const struct reloads *reloads = &realtime->reloads;
    return reloads->count
               ? fixed_max(start_of(realtime, reloads->items[0].tick), realtime->output.at_us)
               : NEVER_US;
}

/* A reload waits until the clock moves past it, so that a later one can still take its place. */
static enum status reload_before(struct realtime *realtime, int64_t before_us) {
    struct error *error = &realtime->run.render_error;
    while (!error->status && next_reload_us(realtime) < before_us &&
           !reload(realtime, realtime->reloads.items[0], error))
        reloads_drop_first(&realtime->reloads);
    return error->status;
}

static void mark_shown(struct realtime *realtime) {
    command_queue_mark_shown(
        realtime->command_queue,
        (struct shown_so_far){realtime->output.at_us,
                              render_shown_ops(realtime->run.render_driver.render)});
}

static void advance(struct realtime *realtime, int64_t to_us) {
    struct render_driver *render_driver = &realtime->run.render_driver;
    struct error *error = &realtime->run.render_error;
    if (reload_before(realtime, to_us) || render_driver_freeze(render_driver, to_us, error) ||
        render_advance(render_driver->render, to_us, error))
        return;
    realtime->output.at_us = to_us;
    mark_shown(realtime);
    if (render_driver->feedback.size)
        message_post(&realtime->sim_thread.feedback, 0, 0, &render_driver->feedback, error);
}

/* Returns how far the clock may move while a save waits for the simulation.
 *
 * A save has the recording's bytes only if the renderer is not past the end of the save's last
 * tick. So a late simulation first catches up, and the clock waits for it, but only briefly. In any
 * case the renderer must not get content that the save's simulation does not have. */
static int64_t limit_for_saves(struct realtime *realtime) {
    int64_t submitted_us = start_of(realtime, realtime->submitted_ticks);
    if (!atomic_load(&realtime->awaited_saves))
        return NEVER_US;
    if (realtime->saves_hurry_us != NEVER_US) {
        if (clock_now_us() < realtime->saves_hurry_us)
            return fixed_max(submitted_us, realtime->output.at_us);
        realtime->saves_hurry_us = NEVER_US;
        command_queue_hurry_saves(realtime->command_queue, realtime->reloaded_ticks);
    }
    return fixed_max(submitted_us, next_reload_us(realtime));
}

/* A freeze gives every entity two cues, which in a crowd makes the next frame late too. To stop one
 * freeze from causing another, a frame after a late or heavy frame never counts as a freeze. */
static void freeze_if_late(struct realtime *realtime, int64_t to_us) {
    struct session_run *run = &realtime->run;
    int64_t frame_us = SECOND_US / run->render_driver.schedule.content->frame_rate;
    int64_t due_us = realtime->output.at_us + frame_us;
    int64_t from_us = fixed_max(due_us, realtime->saved_until_us);
    bool late = to_us - due_us > LATE_FRAME_US;
    if (late && from_us < to_us && !realtime->next_frame_is_exempt) {
        advance(realtime, from_us);
        /* In a replay, a freeze is given after a reload at the same time. */
        if (!reload_before(realtime, from_us + 1))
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
    struct session_run *run = &realtime->run;
    if (mailbox_is_drained(&realtime->sim_thread.ticks))
        return;
    sim_thread_check(&realtime->sim_thread);
    for (bool more = true; more && !run->render_error.status;) {
        int64_t start_us = start_of(realtime, realtime->submitted_ticks);
        if (start_us < to_us)
            advance(realtime, fixed_max(start_us, realtime->output.at_us));
        more = (start_us < to_us || command_queue_is_closed(realtime->command_queue) ||
                run->sim_error.status) &&
               sim_thread_decide(&realtime->sim_thread);
        submit_ticks(realtime);
    }
}

static void play_out(struct realtime *realtime, struct arrival end) {
    struct session_run *run = &realtime->run;
    struct error *error = &run->render_error;
    if (!reload_before(realtime, NEVER_US) &&
        !render_driver_freeze(&run->render_driver, end.at_us, error) &&
        !render_finish(run->render_driver.render, end, bytes_span(&run->expected), error))
        realtime->output.at_us = end.at_us;
    put_frames(realtime);
    distribute_records(realtime, end.at_us);
    distribute_records(realtime, NEVER_US);
    audio_thread_close(&realtime->audio_thread);
    realtime->played_out = true;
}

static void render_frame(struct realtime *realtime, struct clock_move move) {
    struct frame_records *output = &realtime->output;
    int64_t from_us = output->at_us;
    if (!realtime->sim_thread.threaded)
        run_lock_step(realtime, move.to_us);
    submit_ticks(realtime);
    bool last = mailbox_is_drained(&realtime->sim_thread.ticks);
    int64_t submitted_us = start_of(realtime, realtime->submitted_ticks);
    struct arrival end = {realtime->submitted_ticks,
                          fixed_max(fixed_max(submitted_us, from_us), realtime->last_arrival_us)};
    int64_t to_us = last ? move.to_us : fixed_min(move.to_us, limit_for_saves(realtime));
    if (last) /* a simulation that failed never reached these */
        reloads_drop_from(&realtime->reloads, end.tick);
    if (last || move.waits_for_ticks)
        to_us = fixed_min(to_us, end.at_us);
    command_queue_set_horizon(realtime->command_queue, clock_move_horizon_us(move, to_us));
    if (realtime->sim_thread.threaded && !move.waits_for_ticks)
        freeze_if_late(realtime, to_us);
    advance(realtime, to_us);
    if (output->at_us > from_us)
        realtime->gaps_us[realtime->gap_count++] = output->at_us - from_us;
    if (realtime->gap_count == FRAMES_A_RECORD)
        put_frames(realtime);
    if (output->at_us > from_us || realtime->run.render_driver.records.size)
        distribute_records(realtime, output->at_us);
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
    struct frame_records spare = *output;
    *output = realtime->output;
    realtime->output.shown = spare.shown;
    realtime->output.decided = spare.decided;
}

enum status realtime_frame(struct realtime *realtime, struct clock_move move,
                           struct frame_records *output, struct error *error) {
    const struct session_run *run = &realtime->run;
    /* The simulation must learn of the recorder's failure even in a pause. */
    if (recorder_has_failed(run->recorder)) {
        command_queue_close(realtime->command_queue);
        move.stopping = true;
    }
    mutex_lock(&realtime->lock);
    if (!realtime->played_out)
        render_frame(realtime, move);
    bool has_all_audio = send_records(realtime);
    realtime->output.ended = realtime->played_out && has_all_audio && is_all_answered(realtime);
    hand_over(realtime, output);
    mutex_unlock(&realtime->lock);
    if (!output->ended)
        return STATUS_OK;
    const struct error *failure = run->render_error.status ? &run->render_error : &run->sim_error;
    return failure->status ? error_copy(error, failure) : recorder_check(run->recorder, error);
}

/* Returns the first tick that the clock has not entered. */
static int64_t next_shown_tick(const struct realtime *realtime) {
    return tick_at_or_after(realtime->output.at_us, realtime->run.def->content->tick_rate);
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
    if (atomic_fetch_add(&realtime->awaited_saves, 1) <= 0 || realtime->saves_hurry_us == NEVER_US)
        realtime->saves_hurry_us = clock_now_us() + SAVE_PATIENCE_US;
    enum status status = save_worker_start(&realtime->save_source, capture, save, error);
    capture_release(capture);
    return status;
}

static int64_t end_tick(const struct session_def *def) {
    return def->ticks.set ? def->ticks.value : INT64_MAX;
}

enum status realtime_reload(struct realtime *realtime, struct revision *revision, int64_t *tick,
                            struct error *error) {
    struct due_reload due = {next_shown_tick(realtime), revision};
    mutex_lock(&realtime->lock);
    enum status status = reloads_reserve(&realtime->reloads, error);
    if (!status)
        status = command_queue_request_reload(realtime->command_queue, &due,
                                              end_tick(realtime->run.def), error);
    if (!status)
        reloads_put(&realtime->reloads, due);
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
        submit(realtime, first);
    return STATUS_OK;
}

static void destroy(struct realtime *realtime) {
    audio_thread_release(&realtime->audio_thread);
    run_release(&realtime->run);
    capture_release(realtime->checkpoint);
    reloads_release(&realtime->reloads);
    bytes_release(&realtime->output.shown);
    bytes_release(&realtime->output.decided);
    mutex_destroy(&realtime->lock);
    free(realtime);
}

/* Sets the clock where the renderer's is, and gives out the scene that waits in its records. */
static void go_on_from_snapshot(struct realtime *realtime) {
    struct render_clock clock = render_clock(realtime->run.render_driver.render);
    realtime->submitted_ticks = realtime->run.end.ticks;
    realtime->last_arrival_us = clock.arrived_us;
    realtime->output.at_us = realtime->frames_from_us = clock.now_us;
    mark_shown(realtime);
    distribute_records(realtime, clock.now_us);
    collect_audio(realtime);
    outbox_send(&realtime->outbox);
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
    if (reloads_reserve(&made->reloads, error) || run_start(&made->run, session, error)) {
        destroy(made);
        return error->status;
    }
    made->outbox.recorder = made->run.recorder;
    made->save_source = (struct save_source){.def = session,
                                             .uid = recorder_uid(made->run.recorder),
                                             .help = help_save,
                                             .context = made};
    sim_thread_init(&made->sim_thread, def, &made->run, command_queue, &made->audio_thread);
    if (session->edit && session->fork_tick < end_tick(session))
        reloads_put(&made->reloads, (struct due_reload){session->fork_tick, session->edit});
    if (session_start_tick(session))
        go_on_from_snapshot(made);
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
    struct session_run *run = &realtime->run;
    struct bytes *records = &run->render_driver.records;
    if (!realtime->played_out) /* the renderer may not have written its first scene yet */
        advance(realtime, realtime->output.at_us);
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
    struct frame_records output = {.at_us = realtime->output.at_us,
                                   .ended = realtime->output.ended};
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
