/* Taking ticks, reloads and captures to the renderer, and its records to their readers. */
#include "runtime/live/render_side.h"

#include <string.h>

static int64_t start_of(const struct render_side *self, int64_t tick) {
    return tick_start_us(tick, self->run->def->content->tick_rate);
}

static void keep_failure(struct render_side *self, const struct error *error) {
    if (!self->run->render_error.status)
        self->run->render_error = *error;
}

void render_side_distribute(struct render_side *self, int64_t shown_us) {
    struct bytes *records = &self->run->render_driver.records;
    struct error error;
    if (!self->run->render_error.status &&
        audio_thread_follow(self->audio_thread, bytes_span(records), shown_us, &error))
        keep_failure(self, &error);
    bytes_append(&self->output.shown, records->data, records->size);
    self->run->render_driver.logged_bytes += (int64_t)records->size;
    outbox_move(&self->outbox, records);
}

/* Returns true once the audio thread has no more cues. */
static bool collect_audio(struct render_side *self) {
    struct bytes *shown = &self->output.shown;
    size_t start = shown->size;
    bool is_last = false;
    struct error error;
    if (audio_thread_collect(self->audio_thread, shown, &is_last, &error))
        keep_failure(self, &error);
    if (shown->size > start && !shown->failed)
        outbox_add(&self->outbox, (struct span){shown->data + start, shown->size - start},
                   SIZE_MAX);
    return is_last;
}

static bool is_starved(const struct render_side *self) {
    return self->output.at_us > start_of(self, self->submitted_ticks);
}

static bool has_reloaded_ahead(const struct render_side *self) {
    return self->reloaded_ticks > self->submitted_ticks;
}

/* The simulation has failed before a reload that the renderer made. No replay could repeat what was
 * shown from then on, so the log keeps only the timings. */
static void drop_records_ahead(struct render_side *self) {
    struct bytes *records = &self->outbox.records;
    if (records->size > self->ahead_at) {
        struct span rest = {records->data + self->ahead_at, records->size - self->ahead_at};
        records->size = self->ahead_at;
        for (struct record record; !record_take(&rest, &record);) {
            if (record_source_of(record.kind) != RECORD_OF_CLOCK)
                continue;
            memmove(records->data + records->size, record.whole.data, record.whole.size);
            records->size += record.whole.size;
        }
    }
    self->ahead_at = 0;
}

/* Sends the checkpoint, which must be done, after the records that it counts. */
static void send_checkpoint(struct render_side *self) {
    struct snapshot snapshot;
    struct error ignored; /* the side that failed has failed the session */
    if (!capture_await(self->checkpoint, &snapshot, &ignored))
        outbox_send_checkpoint(&self->outbox, &snapshot);
    capture_release(self->checkpoint);
    self->checkpoint = NULL;
}

/* While a tick is overdue, the renderer's records are held back until that tick's arrival can be
 * sent with them. Otherwise a crash could leave a log that shows the tick as on time, and that
 * would not replay. */
bool render_side_send(struct render_side *self) {
    bool had_checkpoint = self->checkpoint && capture_is_done(self->checkpoint);
    bool has_all_audio = collect_audio(self);
    if (!self->played_out && is_starved(self))
        return has_all_audio;
    if (has_reloaded_ahead(self))
        drop_records_ahead(self);
    if (had_checkpoint || (self->checkpoint && self->played_out && has_all_audio))
        send_checkpoint(self);
    (self->played_out ? outbox_send : outbox_send_if_due)(&self->outbox);
    return has_all_audio;
}

static enum status add_shown_parts(struct render_side *self, struct capture *capture,
                                   struct error *error) {
    struct render_driver *render_driver = &self->run->render_driver;
    const struct reloads *reloads = &self->reloads;
    for (size_t i = 0; i < reloads->count && reloads->items[i].tick < capture->ticks; i++) {
        if (reloads_reserve(&capture->reloads, error))
            return error->status;
        reloads_put(&capture->reloads, reloads->items[i]);
    }
    capture->shown.revision = revision_retain(render_driver->revision);
    if (render_driver->records.size)
        render_side_distribute(self, self->output.at_us);
    if (error->status || render_driver_save(render_driver, &capture->shown, error))
        return error->status;
    return audio_thread_capture(self->audio_thread, capture, error);
}

/* Takes the renderer's part of a capture whose ticks have just been submitted. */
static void take_part(struct render_side *self, struct capture *capture) {
    struct error *error = &self->run->render_error;
    int64_t end_us = start_of(self, capture->ticks);
    bool may_be_saved = capture->is_save || capture->is_last;
    bool is_checkpoint = capture->is_checkpoint && self->output.at_us <= end_us &&
                         !reloads_any_before(&self->reloads, capture->ticks);
    if (capture->is_save)
        atomic_fetch_sub(&self->awaited_saves, 1);
    if (error->status || !(may_be_saved || is_checkpoint))
        return;
    if (!capture->ticks) /* a session that has not begun has no state */
        capture_add_part(capture, CAPTURE_AUDIO, error);
    else
        add_shown_parts(self, capture, error);
    capture_add_part(capture, CAPTURE_RENDERER, error);
    if (may_be_saved)
        self->saved_until_us = end_us;
    if (is_checkpoint) {
        capture_release(self->checkpoint);
        self->checkpoint = capture_retain(capture);
    }
}

void render_side_submit(struct render_side *self, struct record_message *message) {
    struct session_run *run = self->run;
    struct bytes *decided = &self->output.decided;
    if (message->attachment.object) {
        take_part(self, message->attachment.object);
        message_discard(message);
        return;
    }
    bool was_starved = is_starved(self);
    if (message->records.size) {
        record_put(decided, RECORD_TICK, &(struct mark){.tick = message->tick});
        bytes_append(decided, message->records.data, message->records.size);
    }
    if (!run->render_error.status)
        render_submit(run->render_driver.render, (struct arrival){message->tick, message->at_us},
                      bytes_span(&message->records), &run->render_error);
    self->submitted_ticks = message->tick + 1;
    self->last_arrival_us = message->at_us;
    message_discard(message);
    /* The cues of a reload must not be in the log before the reload is. */
    if (was_starved && !has_reloaded_ahead(self)) {
        render_side_distribute(self, self->output.at_us);
        outbox_send(&self->outbox);
    }
}

void render_side_submit_ticks(struct render_side *self) {
    for (struct record_message *message = NULL;
         (message = message_take(&self->sim_thread->ticks, 0));)
        render_side_submit(self, message);
}

static enum status reload(struct render_side *self, struct due_reload due, struct error *error) {
    struct render_driver *render_driver = &self->run->render_driver;
    struct bytes scene = {0};
    if (render_driver_reach(render_driver, due.tick, error))
        return error->status;
    render_side_distribute(self, render_clock(render_driver->render).now_us);
    if (!has_reloaded_ahead(self))
        self->ahead_at = self->outbox.records.size;
    if (!error->status && !render_driver_scene(render_driver, &scene, error) &&
        !audio_thread_reload(self->audio_thread, due.revision, &scene, error))
        render_driver_reload(render_driver, due.tick, due.revision, error);
    bytes_release(&scene);
    self->reloaded_ticks = due.tick + 1;
    return error->status;
}

int64_t render_side_next_reload_us(const struct render_side *self) {
    const struct reloads *reloads = &self->reloads;
    return reloads->count ? fixed_max(start_of(self, reloads->items[0].tick), self->output.at_us)
                          : NEVER_US;
}

enum status render_side_reload_before(struct render_side *self, int64_t before_us) {
    struct error *error = &self->run->render_error;
    while (!error->status && render_side_next_reload_us(self) < before_us &&
           !reload(self, self->reloads.items[0], error))
        reloads_drop_first(&self->reloads);
    return error->status;
}

static void mark_shown(struct render_side *self) {
    command_queue_mark_shown(
        self->sim_thread->command_queue,
        (struct shown_so_far){self->output.at_us,
                              render_shown_ops(self->run->render_driver.render)});
}

void render_side_advance(struct render_side *self, int64_t to_us) {
    struct render_driver *render_driver = &self->run->render_driver;
    struct error *error = &self->run->render_error;
    if (render_side_reload_before(self, to_us) ||
        render_driver_freeze(render_driver, to_us, error) ||
        render_advance(render_driver->render, to_us, error))
        return;
    self->output.at_us = to_us;
    mark_shown(self);
    if (render_driver->feedback.size)
        message_post(&self->sim_thread->feedback, 0, 0, &render_driver->feedback, error);
}

/* Sets the clock where the renderer's is, and gives out the scene that waits in its records. */
static void go_on_from_snapshot(struct render_side *self) {
    struct render_clock clock = render_clock(self->run->render_driver.render);
    self->submitted_ticks = self->run->end.ticks;
    self->last_arrival_us = clock.arrived_us;
    self->output.at_us = clock.now_us;
    mark_shown(self);
    render_side_distribute(self, clock.now_us);
    collect_audio(self);
    outbox_send(&self->outbox);
}

void render_side_init(struct render_side *self, struct session_run *run,
                      struct sim_thread *sim_thread, struct audio_thread *audio_thread) {
    const struct session_def *def = run->def;
    *self = (struct render_side){.run = run,
                                 .sim_thread = sim_thread,
                                 .audio_thread = audio_thread,
                                 .outbox.recorder = run->recorder};
    if (session_start_tick(def))
        go_on_from_snapshot(self);
    if (def->edit && (!def->ticks.set || def->fork_tick < def->ticks.value) &&
        !reloads_reserve(&self->reloads, &run->render_error))
        reloads_put(&self->reloads, (struct due_reload){def->fork_tick, def->edit});
}

void render_side_release(struct render_side *self) {
    capture_release(self->checkpoint);
    reloads_release(&self->reloads);
    bytes_release(&self->output.shown);
    bytes_release(&self->output.decided);
}
