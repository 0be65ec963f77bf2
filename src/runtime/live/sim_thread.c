/* Running a live session's ticks as they fall due. */
#include "runtime/live/sim_thread.h"

enum { UNREAD_BYTES_LIMIT = 16 << 20 };

static void mark_saved(void *command_queue, int64_t ticks) {
    command_queue_mark_saved(command_queue, ticks);
}

void sim_thread_init(struct sim_thread *self, const struct live_def *def, struct session_run *run,
                     struct command_queue *command_queue, struct audio_thread *audio_thread) {
    *self =
        (struct sim_thread){.run = run,
                            .command_queue = command_queue,
                            .audio_thread = audio_thread,
                            .ends_when_idle = def->ends_when_idle,

                            .outbox.recorder = run->recorder,
                            .stalls = {.content = run->def->content, .history = run->def->parent}};
    mutex_init(&self->lock);
    mailbox_init(&self->ticks);
    mailbox_init(&self->feedback);
    recorder_watch(run->recorder, mark_saved, command_queue);
}

void sim_thread_release(struct sim_thread *self) {
    if (self->threaded)
        thread_join(&self->thread);
    messages_destroy(&self->ticks);
    messages_destroy(&self->feedback);
    mutex_destroy(&self->lock);
}

static bool is_done(struct sim_thread *self, bool stopping) {
    struct sim_driver *sim_driver = &self->run->sim_driver;
    const struct session_def *def = self->run->def;
    bool has_commands = self->command_queue->accepted.first != NULL;
    if (def->ticks.set && self->run->end.ticks >= def->ticks.value)
        return true;
    return !has_commands && (stopping || (self->ends_when_idle && sim_driver_is_done(sim_driver)));
}

static enum status take_feedback(struct sim_thread *self) {
    struct session_run *run = self->run;
    for (struct record_message *message = NULL;
         !run->sim_error.status && (message = message_take(&self->feedback, 0));
         message_discard(message))
        sim_driver_offer(&run->sim_driver, bytes_span(&message->records), run->end.ticks,
                         &run->sim_error);
    return run->sim_error.status;
}

static enum status change_sim(struct sim_thread *self, bool finishing, struct error *error) {
    struct session_run *run = self->run;
    mutex_lock(&self->lock);
    enum status status = finishing ? sim_finish(run->sim_driver.sim, &run->expected, error)
                                   : sim_driver_tick(&run->sim_driver, error);
    if (status)
        self->broken = *error;
    mutex_unlock(&self->lock);
    return status;
}

enum status sim_thread_visit_sim(struct sim_thread *self, live_sim_visitor visit, void *context,
                                 struct error *error) {
    mutex_lock(&self->lock);
    enum status status = error_copy(error, &self->broken);
    if (!status)
        status = visit(context, self->run->sim_driver.sim, error);
    mutex_unlock(&self->lock);
    return status;
}

/* Returns false if there is no next tick. */
static bool run_tick(struct sim_thread *self) {
    struct session_run *run = self->run;
    struct error *error = &run->sim_error;
    recorder_await(run->recorder);
    audio_thread_await(self->audio_thread);
    /* Asked first, so that the check sees every command that was sent before the stop. */
    bool stopping = command_queue_is_closed(self->command_queue);
    if (error->status || atomic_load(&self->abandoned) || recorder_has_failed(run->recorder) ||
        command_queue_check(self->command_queue, &run->sim_driver, error) || take_feedback(self))
        return false;
    if (is_done(self, stopping)) {
        if (change_sim(self, true, error))
            run->expected.size = 0;
        return false;
    }
    bool awaited = self->command_queue->accepted.first != NULL;
    if (change_sim(self, false, error) ||
        command_queue_mark_tick(self->command_queue, &run->sim_driver, error))
        return false;
    run->end = sim_summary(run->sim_driver.sim);
    /* Send to the recorder first, so that the log has an operation before its timings. */
    outbox_add(&self->outbox, bytes_span(&run->sim_driver.log), run_keyframe_at(run));
    outbox_send_awaited(&self->outbox, awaited ? run->end.ticks : 0);
    /* A scripted stall delays this tick's arrival, and the next tick waits for that. */
    struct arrival arrival = schedule_arrival(&self->stalls, run->end.ticks - 1);
    return !message_post(&self->ticks, arrival.tick, arrival.at_us, &run->sim_driver.feed, error);
}

bool sim_thread_decide(struct sim_thread *self) {
    if (run_tick(self))
        return true;
    command_queue_refuse_rest(self->command_queue, &self->run->sim_error);
    mailbox_close(&self->ticks);
    return false;
}

static void run_simulation(void *context) {
    struct sim_thread *self = context;
    struct session_run *run = self->run;
    do {
        mailbox_await_room(&self->ticks, UNREAD_BYTES_LIMIT);
        int64_t due_us = fixed_max(tick_start_us(run->end.ticks, run->def->content->tick_rate),
                                   self->stalls.busy_until_us);
        while (!command_queue_await(self->command_queue, due_us) &&
               !command_queue_check(self->command_queue, &run->sim_driver, &run->sim_error))
            continue;
    } while (sim_thread_decide(self));
}

enum status sim_thread_start(struct sim_thread *self, struct error *error) {
    enum status status = thread_create(&self->thread, run_simulation, self, error);
    self->threaded = !status;
    return status;
}

void sim_thread_check(struct sim_thread *self) {
    command_queue_check(self->command_queue, &self->run->sim_driver, &self->run->sim_error);
}

void sim_thread_abandon(struct sim_thread *self) {
    atomic_store(&self->abandoned, true);
    command_queue_close(self->command_queue);
    /* Without a thread, nothing else would close `ticks`. */
    if (!self->threaded && !mailbox_is_drained(&self->ticks))
        sim_thread_decide(self);
}
