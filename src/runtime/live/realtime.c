/* The real-time driver. The host's thread runs the renderer, a frame at a time, and tells the
 * simulation thread how far ahead it may run. Late ticks and late frames are recorded, so the
 * renderer's drift replays exactly. */
#include "runtime/live/realtime.h"

#include "runtime/live/sim_thread.h"

#include <stdlib.h>

enum {
    LATE_FRAME_US = 100000, /* a frame that is later than this counts as a freeze */
    HEAVY_FRAME_BYTES = 64 << 10,
    POLL_US = 1000,
    FRAMES_A_RECORD = 32,
};

struct realtime {
    struct session_run run;
    const struct live_def *def;
    struct command_queue *command_queue;
    struct audio_thread audio_thread;
    struct sim_thread sim_thread;

    struct frame_records *output;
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
    bytes_append(&realtime->output->shown, records->data, records->size);
    outbox_add(&realtime->outbox, bytes_span(records), SIZE_MAX);
    realtime->outbox.records.failed |= records->failed;
    records->size = 0;
}

/* Returns true once the audio thread has no more cues. */
static bool collect_audio(struct realtime *realtime) {
    struct bytes *shown = &realtime->output->shown;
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
    return realtime->output->at_us > start_of(realtime, realtime->submitted_ticks);
}

/* While a tick is overdue, the renderer's records are held back until that tick's arrival can be
 * sent with them. Otherwise a crash could leave a log that shows the tick as on time, and that
 * would not replay. */
static void send_records(struct realtime *realtime) {
    if (!is_starved(realtime))
        outbox_send_if_due(&realtime->outbox);
}

static void submit(struct realtime *realtime, struct record_message *message) {
    struct session_run *run = &realtime->run;
    struct bytes *decided = &realtime->output->decided;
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
    if (was_starved) {
        distribute_records(realtime, realtime->output->at_us);
        outbox_send(&realtime->outbox);
    }
}

static void submit_ticks(struct realtime *realtime) {
    for (struct record_message *message = NULL;
         (message = message_take(&realtime->sim_thread.ticks, 0));)
        submit(realtime, message);
}

static void advance(struct realtime *realtime, int64_t to_us) {
    struct render_driver *render_driver = &realtime->run.render_driver;
    struct error *error = &realtime->run.render_error;
    if (error->status || render_driver_freeze(render_driver, to_us, error) ||
        render_advance(render_driver->render, to_us, error))
        return;
    realtime->output->at_us = to_us;
    command_queue_mark_shown(realtime->command_queue, render_shown_ops(render_driver->render));
    if (render_driver->feedback.size)
        message_post(&realtime->sim_thread.feedback, 0, 0, &render_driver->feedback, error);
}

/* A freeze gives every entity two cues, which in a crowd makes the next frame late too. To stop one
 * freeze from causing another, a frame after a late or heavy frame never counts as a freeze. */
static void freeze_if_late(struct realtime *realtime, int64_t to_us) {
    struct session_run *run = &realtime->run;
    int64_t due_us = realtime->output->at_us + SECOND_US / run->def->content->frame_rate;
    bool late = to_us - due_us > LATE_FRAME_US;
    if (late && !realtime->next_frame_is_exempt && !run->render_error.status &&
        !render_driver_freeze(&run->render_driver, due_us, &run->render_error))
        render_freeze(run->render_driver.render, (struct freeze){due_us, to_us - due_us},
                      &run->render_error);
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
            advance(realtime, start_us);
        more = (start_us < to_us || command_queue_is_closed(realtime->command_queue) ||
                run->sim_error.status) &&
               sim_thread_decide(&realtime->sim_thread);
        submit_ticks(realtime);
    }
}

static void play_out(struct realtime *realtime, struct arrival end) {
    struct session_run *run = &realtime->run;
    struct error *error = &run->render_error;
    if (!error->status && !render_driver_freeze(&run->render_driver, end.at_us, error) &&
        !render_finish(run->render_driver.render, end, bytes_span(&run->expected), error))
        realtime->output->at_us = end.at_us;
    put_frames(realtime);
    distribute_records(realtime, end.at_us);
    distribute_records(realtime, NEVER_US);
    audio_thread_close(&realtime->audio_thread);
    realtime->played_out = true;
}

static void render_frame(struct realtime *realtime, struct clock_move move) {
    struct frame_records *output = realtime->output;
    int64_t from_us = output->at_us;
    if (!realtime->sim_thread.threaded)
        run_lock_step(realtime, move.to_us);
    submit_ticks(realtime);
    bool last = mailbox_is_drained(&realtime->sim_thread.ticks);
    int64_t submitted_us = start_of(realtime, realtime->submitted_ticks);
    struct arrival end = {realtime->submitted_ticks,
                          fixed_max(fixed_max(submitted_us, from_us), realtime->last_arrival_us)};
    int64_t to_us = move.to_us;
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

enum status realtime_frame(struct realtime *realtime, struct clock_move move, struct error *error) {
    const struct session_run *run = &realtime->run;
    /* The simulation must learn of the recorder's failure even in a pause. */
    if (recorder_has_failed(run->recorder)) {
        command_queue_close(realtime->command_queue);
        move.stopping = true;
    }
    if (!realtime->played_out)
        render_frame(realtime, move);
    bool has_all_audio = collect_audio(realtime);
    if (!realtime->played_out) {
        send_records(realtime);
        return STATUS_OK;
    }
    outbox_send(&realtime->outbox);
    realtime->output->ended = has_all_audio && is_all_answered(realtime);
    if (!realtime->output->ended)
        return STATUS_OK;
    const struct error *failure = run->render_error.status ? &run->render_error : &run->sim_error;
    return failure->status ? error_copy(error, failure) : recorder_check(run->recorder, error);
}

bool realtime_resume_tick(struct realtime *realtime) {
    struct session_run *run = &realtime->run;
    const struct input_history *parent = run->def->parent;
    if (!parent || realtime->submitted_ticks >= parent->ticks || run->render_error.status ||
        command_queue_is_closed(realtime->command_queue) ||
        !sim_thread_decide(&realtime->sim_thread))
        return false;
    submit_ticks(realtime);
    advance(realtime, start_of(realtime, realtime->submitted_ticks));
    realtime->frames_from_us = realtime->output->at_us;
    distribute_records(realtime, realtime->output->at_us);
    collect_audio(realtime);
    send_records(realtime);
    return true;
}

enum status realtime_go_live(struct realtime *realtime, int64_t horizon_us, struct error *error) {
    struct session_run *run = &realtime->run;
    if (mailbox_is_drained(&realtime->sim_thread.ticks))
        return error_copy(error, &run->sim_error);
    if (sim_warm_caches(run->sim_driver.sim, error))
        return error->status;
    if (realtime->def->lock_step)
        return STATUS_OK;
    command_queue_set_horizon(realtime->command_queue, horizon_us);
    if (audio_thread_start(&realtime->audio_thread, error) ||
        sim_thread_start(&realtime->sim_thread, error))
        return error->status;
    struct record_message *first = horizon_us >= start_of(realtime, realtime->submitted_ticks)
                                       ? message_take(&realtime->sim_thread.ticks, NEVER_US)
                                       : NULL;
    if (first)
        submit(realtime, first);
    return STATUS_OK;
}

static void destroy(struct realtime *realtime) {
    audio_thread_release(&realtime->audio_thread);
    run_release(&realtime->run);
    free(realtime);
}

enum status realtime_start(const struct live_def *def, struct command_queue *command_queue,
                           struct frame_records *output, struct realtime **realtime,
                           struct error *error) {
    struct realtime *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->def = def;
    made->command_queue = command_queue;
    made->output = output;
    if (audio_thread_init(&made->audio_thread, &def->session, error) ||
        run_start(&made->run, &def->session, error)) {
        destroy(made);
        return error->status;
    }
    made->outbox.recorder = made->run.recorder;
    sim_thread_init(&made->sim_thread, def, &made->run, command_queue, &made->audio_thread);
    *realtime = made;
    return STATUS_OK;
}

void realtime_describe(const struct realtime *realtime, struct live_about *about) {
    const struct content *content = realtime->run.def->content;
    *about = (struct live_about){.uid = recorder_uid(realtime->run.recorder),
                                 .session = recorder_session(realtime->run.recorder),
                                 .tick_rate = content->tick_rate,
                                 .frame_rate = content->frame_rate};
}

enum status realtime_dump(struct realtime *realtime, struct bytes *dump, struct error *error) {
    struct session_run *run = &realtime->run;
    struct bytes *records = &run->render_driver.records;
    if (!realtime->played_out) /* the renderer may not have written its first scene yet */
        advance(realtime, realtime->output->at_us);
    size_t start = records->size;
    if (run->render_error.status ||
        render_dump(run->render_driver.render, NULL, &run->render_error))
        return error_copy(error, &run->render_error);
    bytes_append(dump, records->data + start, records->size - start);
    records->size = start;
    return STATUS_OK;
}

enum status realtime_finish(struct realtime *realtime, const struct error *failure,
                            struct session_result *result, struct error *error) {
    struct frame_records *output = realtime->output;
    command_queue_close(realtime->command_queue);
    for (bool first = true; !output->ended; first = false) {
        if (!first)
            clock_sleep_until(clock_now_us() + POLL_US);
        output->shown.size = output->decided.size = 0;
        realtime_frame(realtime, (struct clock_move){.to_us = output->at_us, .stopping = true},
                       error);
    }
    sim_thread_release(&realtime->sim_thread);
    enum status status = run_finish(&realtime->run, *failure, result, error);
    destroy(realtime);
    return status;
}
