/* Running a live session's ticks as they fall due. */
#include "runtime/live/sim_thread.h"

enum { UNREAD_BYTES_LIMIT = 16 << 20 };
/* A save's worker writes this many rows each time that it has the lock, in about 0.2 ms. */
enum { ROWS_A_TURN = 256, GIVE_WAY_US = 100 };

/* A mutex is not fair, so a worker that took it again at once could keep a tick out. */
static void lock_sim(struct sim_thread *self) {
    atomic_fetch_add(&self->waiting, 1);
    mutex_lock(&self->lock);
    atomic_fetch_sub(&self->waiting, 1);
}

/* Lets the others go first, so that no flood of queries can keep a tick out. */
static void lock_sim_last(struct sim_thread *self) {
    while (atomic_load(&self->waiting))
        clock_sleep_until(clock_now_us() + GIVE_WAY_US);
    mutex_lock(&self->lock);
}

static void hold_sim(void *context, bool holds) {
    struct sim_thread *self = context;
    if (holds)
        lock_sim(self);
    else
        mutex_unlock(&self->lock);
}

static void drop_opening(struct sim_thread *self) {
    sim_destroy(self->opening);
    self->opening = NULL;
}

static void mark_saved(void *command_queue, int64_t ticks) {
    command_queue_mark_saved(command_queue, ticks);
}

static void end_part(struct capture *capture, struct error outcome) {
    if (!outcome.status && capture->decided.sim.failed)
        error_no_memory(&outcome);
    capture_add_part(capture, CAPTURE_SIM, &outcome);
    capture_leave(capture);
}

/* Posts the capture first, so that the renderer's part is taken while the simulation's is. Leaves
 * the capture, or keeps it for sim_thread_finish_part. */
static enum status take_part(void *context, struct capture *capture, struct error *error) {
    struct sim_thread *self = context;
    struct sim_driver *sim_driver = &self->run->sim_driver;
    struct error outcome = {0};
    capture->ticks = self->run->end.ticks;
    if (capture->is_checkpoint)
        outbox_cut(&self->outbox, capture->ticks);
    lock_sim(self); /* so that a worker that sees the capture posted also sees its `rest` */
    if (!message_post_attached(&self->ticks, 0, 0, &(struct bytes){0}, capture_attach(capture),
                               &outcome)) {
        capture_mark_posted(capture);
        if (capture->is_save
                ? sim_driver_begin_save(sim_driver, &capture->decided, &capture->rest, &outcome)
                : sim_driver_save(sim_driver, &capture->decided, &outcome))
            self->broken = outcome;
    }
    bool is_unfinished = capture->rest != NULL;
    if (is_unfinished)
        list_append(&self->unfinished, &capture->in_unfinished);
    mutex_unlock(&self->lock);
    if (!is_unfinished)
        end_part(capture, outcome);
    return error_copy(error, &outcome);
}

void sim_thread_finish_part(struct sim_thread *self, struct capture *capture) {
    for (bool has_more = true; has_more;) {
        if (atomic_load(&self->waiting))
            clock_sleep_until(clock_now_us() + GIVE_WAY_US);
        mutex_lock(&self->lock);
        bool had_more = capture->rest != NULL;
        sim_save_continue(&capture->rest, ROWS_A_TURN);
        has_more = capture->rest != NULL;
        if (!has_more)
            list_remove(&self->unfinished, &capture->in_unfinished);
        mutex_unlock(&self->lock);
        if (had_more && !has_more)
            end_part(capture, (struct error){0});
    }
}

static enum status reload(void *context, struct revision *revision, struct error *error) {
    struct sim_thread *self = context;
    lock_sim(self);
    drop_opening(self);
    enum status status = sim_driver_reload(&self->run->sim_driver, revision, error);
    mutex_unlock(&self->lock);
    return status;
}

void sim_thread_init(struct sim_thread *self, const struct live_def *def, struct session_run *run,
                     struct command_queue *command_queue, struct audio_thread *audio_thread) {
    *self = (struct sim_thread){.run = run,
                                .command_queue = command_queue,
                                .audio_thread = audio_thread,
                                .ends_when_idle = def->ends_when_idle,
                                .outbox.recorder = run->recorder,
                                .stalls = run->render_driver.schedule,
                                .server = {&run->sim_driver, hold_sim, reload, take_part, self},
                                .reloaded_us = -1};
    mutex_init(&self->lock);
    mailbox_init(&self->ticks);
    mailbox_init(&self->feedback);
    recorder_watch(run->recorder, mark_saved, command_queue);
}

void sim_thread_release(struct sim_thread *self) {
    if (self->threaded)
        thread_join(&self->thread);
    while (self->unfinished.first) /* a save whose worker could not start */
        sim_thread_finish_part(self,
                               OWNER_OF(self->unfinished.first, struct capture, in_unfinished));
    capture_release(self->last);
    drop_opening(self);
    messages_destroy(&self->ticks);
    messages_destroy(&self->feedback);
    mutex_destroy(&self->lock);
}

static int64_t next_start_us(const struct sim_thread *self) {
    return tick_start_us(self->run->end.ticks, self->run->def->content->tick_rate);
}

static bool is_idle(struct sim_thread *self) {
    lock_sim(self);
    bool idle = !self->broken.status && sim_driver_is_done(&self->run->sim_driver);
    mutex_unlock(&self->lock);
    return idle;
}

/* A stop waits for the commands and reloads that came before it. */
static bool is_done(struct sim_thread *self, bool stopping) {
    struct sim_driver *sim_driver = &self->run->sim_driver;
    const struct session_def *def = self->run->def;
    int64_t ticks = self->run->end.ticks;
    if (def->ticks.set && ticks >= def->ticks.value)
        return true;
    return !self->command_queue->accepted.first && !sim_driver->reloads &&
           (stopping || (self->ends_when_idle && is_idle(self))) &&
           command_queue_close_after(self->command_queue, ticks);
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
    atomic_store(&self->is_deciding, true);
    lock_sim(self);
    drop_opening(self);
    enum status status = error_copy(error, &self->broken); /* a query may have run out of memory */
    if (!status)
        status = finishing ? sim_finish(run->sim_driver.sim, &run->expected, error)
                           : sim_driver_tick(&run->sim_driver, error);
    if (status)
        self->broken = *error;
    mutex_unlock(&self->lock);
    atomic_store(&self->is_deciding, false);
    return status;
}

enum status sim_thread_visit_sim(struct sim_thread *self, live_sim_visitor visit, void *context,
                                 struct error *error) {
    lock_sim(self);
    enum status status = error_copy(error, &self->broken);
    if (!status)
        status = visit(context, self->run->sim_driver.sim, error);
    mutex_unlock(&self->lock);
    return status;
}

/* The simulation is empty until its first tick, so another stands in for it until then. */
static enum status find_queried(struct sim_thread *self, struct sim **sim, struct error *error) {
    const struct sim_driver *driver = &self->run->sim_driver;
    *sim = sim_summary(driver->sim).ticks ? driver->sim : self->opening;
    if (*sim)
        return STATUS_OK;
    struct sim_def def = {
        .content = driver->content, .seed = driver->def->seed, .provider = driver->def->provider};
    if (sim_create(&def, &self->opening, error) || sim_lay_out(self->opening, error))
        drop_opening(self);
    *sim = self->opening;
    return *sim ? STATUS_OK : error->status;
}

enum status sim_thread_query(struct sim_thread *self, struct span json, live_answer_taker take,
                             void *context, struct error *error) {
    struct sim *sim = NULL;
    struct query_answer answer;
    lock_sim_last(self);
    enum status status = error_copy(error, &self->broken);
    if (!status)
        status = find_queried(self, &sim, error);
    if (!status) {
        status = sim_query(sim, json, &answer, error);
        if (status && status != STATUS_BAD_INPUT)
            self->broken = *error;
    }
    if (!status)
        status = take(context, &answer, error);
    mutex_unlock(&self->lock);
    return status;
}

/* The renderer's side drops a checkpoint if it is past the checkpoint's end, or has yet to reach
 * its content. So a checkpoint that is due waits for a tick when neither is likely. It also avoids
 * a tick with a keyframe, which takes as long. */
static enum status begin_checkpoint(struct sim_thread *self, struct error *error) {
    int64_t shown_us = command_queue_shown(self->command_queue).at_us;
    if (shown_us >= next_start_us(self) || shown_us <= self->reloaded_us ||
        self->run->sim_driver.tick.has_keyframe ||
        !sim_driver_wants_checkpoint(&self->run->sim_driver, false))
        return STATUS_OK;
    struct capture *capture = capture_create();
    if (!capture)
        return error_no_memory(error);
    capture->is_checkpoint = true;
    return take_part(self, capture, error);
}

static enum status finish(struct sim_thread *self, struct error *error) {
    struct capture *last = capture_create();
    if (!last)
        return error_no_memory(error);
    last->is_last = true;
    last->is_checkpoint = sim_driver_wants_checkpoint(&self->run->sim_driver, true);
    self->last = capture_retain(last);
    command_queue_end(self->command_queue);
    if (take_part(self, last, error) ||
        command_queue_serve_saves(self->command_queue, &self->server, error))
        return error->status;
    return change_sim(self, true, error);
}

/* Adds to the feed what a frame reports of the tick's reload. The renderer ignores it. */
static void report_reload(struct sim_driver *sim_driver) {
    struct span log = bytes_span(&sim_driver->log);
    for (struct record record; !record_take(&log, &record);)
        if (record.kind == RECORD_RELOAD || record.kind == RECORD_ADJUSTMENT)
            bytes_append(&sim_driver->feed, record.whole.data, record.whole.size);
}

/* Returns false if there is no next tick. */
static bool run_tick(struct sim_thread *self) {
    struct session_run *run = self->run;
    struct sim_driver *sim_driver = &run->sim_driver;
    struct command_queue *queue = self->command_queue;
    struct error *error = &run->sim_error;
    recorder_await(run->recorder);
    audio_thread_await(self->audio_thread);
    /* Asked first, so that the check sees every command that was sent before the stop. */
    bool stopping = command_queue_is_closed(queue);
    if (error->status || atomic_load(&self->abandoned) || recorder_has_failed(run->recorder) ||
        command_queue_check(queue, &self->server, true, error))
        return false;
    if (is_done(self, stopping)) {
        if (finish(self, error))
            run->expected.size = 0;
        return false;
    }
    bool awaited = queue->accepted.first != NULL;
    if (command_queue_offer(queue, sim_driver, error) || take_feedback(self) ||
        change_sim(self, false, error) || command_queue_mark_tick(queue, sim_driver, error))
        return false;
    if (sim_driver->has_reloaded) {
        self->reloaded_us = next_start_us(self);
        schedule_resume(&self->stalls, sim_driver->content, run->end.ticks, 0);
        report_reload(sim_driver);
    }
    run->end = sim_summary(sim_driver->sim);
    /* Send to the recorder first, so that the log has an operation before its timings. */
    outbox_add(&self->outbox, bytes_span(&sim_driver->log), run_keyframe_at(run));
    outbox_send_awaited(&self->outbox, awaited ? run->end.ticks : 0);
    /* A scripted stall delays this tick's arrival, and the next tick waits for that. */
    struct arrival arrival = schedule_arrival(&self->stalls, run->end.ticks - 1);
    return !message_post(&self->ticks, arrival.tick, arrival.at_us, &sim_driver->feed, error) &&
           !begin_checkpoint(self, error);
}

bool sim_thread_decide(struct sim_thread *self) {
    if (run_tick(self))
        return true;
    command_queue_refuse_rest(self->command_queue, &self->run->sim_error);
    mailbox_close(&self->ticks);
    return false;
}

int64_t sim_thread_due_us(const struct sim_thread *self) {
    return fixed_max(next_start_us(self), self->stalls.busy_until_us);
}

static void run_simulation(void *context) {
    struct sim_thread *self = context;
    struct session_run *run = self->run;
    do {
        mailbox_await_room(&self->ticks, UNREAD_BYTES_LIMIT);
        while (!command_queue_await(self->command_queue, run->end.ticks, sim_thread_due_us(self)) &&
               !command_queue_check(self->command_queue, &self->server, false, &run->sim_error))
            continue;
    } while (sim_thread_decide(self));
}

enum status sim_thread_start(struct sim_thread *self, struct error *error) {
    enum status status = thread_create(&self->thread, run_simulation, self, error);
    self->threaded = !status;
    return status;
}

void sim_thread_check(struct sim_thread *self) {
    if (!self->run->sim_error.status)
        command_queue_check(self->command_queue, &self->server, false, &self->run->sim_error);
}

void sim_thread_serve_saves(struct sim_thread *self) {
    struct error *error = &self->run->sim_error;
    if (error->status || command_queue_serve_saves(self->command_queue, &self->server, error))
        command_queue_refuse_rest(self->command_queue, error);
}

void sim_thread_abandon(struct sim_thread *self) {
    atomic_store(&self->abandoned, true);
    command_queue_close(self->command_queue);
    /* Without a thread, nothing else would close `ticks`. */
    if (!self->threaded && !mailbox_is_drained(&self->ticks))
        sim_thread_decide(self);
}
