/* The headless driver, with or without threads.
 *
 * Ticks go from the simulation to the renderer in batches. Each batch comes back with the
 * renderer's feedback, which takes effect FEEDBACK_TICKS after the tick that caused it. There are
 * just enough batches to cover that delay, so the simulation waits for a batch exactly when it
 * needs that batch's feedback. With one thread or three, every call sees the same arguments. */
#include "runtime/driver.h"
#include "runtime/fork.h"
#include "runtime/mailbox.h"

enum { BATCH_TICKS = 4, BATCHES = FEEDBACK_TICKS / BATCH_TICKS };
enum { KEPT_BYTES = 1 << 20 };

struct batch_tick {
    struct end summary; /* the totals after this tick */
    struct bytes log, feed, feedback;
    size_t keyframe_at;
    struct revision *reload;    /* the content that this tick changed to, or NULL */
    struct snapshot checkpoint; /* empty unless one is due after this tick */
};

struct tick_batch {
    struct mailbox_item item;
    struct batch_tick ticks[BATCH_TICKS];
    size_t count;
    bool last; /* the simulation has no more ticks */
    bool render_failed;
    struct snapshot last_checkpoint;
};

struct headless {
    struct session_run *run;
    struct outbox outbox;
    struct mailbox to_renderer, to_simulation;
    struct tick_batch batches[BATCHES];
};

static void swap(struct bytes *a, struct bytes *b) {
    struct bytes held = *a;
    *a = *b;
    *b = held;
}

/* Buffers are reused for other ticks, so in time each would grow to the size of a keyframe. */
static void release_if_large(struct bytes *bytes) {
    if (bytes->capacity > KEPT_BYTES)
        bytes_release(bytes);
}

static enum status begin_checkpoint(struct session_run *run, bool is_last_tick,
                                    struct snapshot *checkpoint) {
    if (!sim_driver_wants_checkpoint(&run->sim_driver, is_last_tick) ||
        !sim_driver_save(&run->sim_driver, checkpoint, &run->sim_error))
        return STATUS_OK;
    snapshot_release(checkpoint);
    return run->sim_error.status;
}

/* Runs the next tick. Returns false if there is none, because the session is done or has failed. */
static bool simulate_tick(struct session_run *run, struct tick_batch *batch) {
    if (run->sim_error.status || recorder_has_failed(run->recorder))
        return false;
    if (!sim_driver_is_done(&run->sim_driver))
        return !sim_driver_tick(&run->sim_driver, &run->sim_error);
    if (begin_checkpoint(run, true, &batch->last_checkpoint) ||
        sim_finish(run->sim_driver.sim, &run->expected, &run->sim_error))
        run->expected.size = 0;
    return false;
}

static void simulate_batch(struct session_run *run, struct tick_batch *batch) {
    struct sim_driver *sim_driver = &run->sim_driver;
    batch->last = batch->render_failed;
    for (size_t i = 0; i < batch->count && !batch->last; i++) {
        struct batch_tick *tick = &batch->ticks[i];
        batch->last = sim_driver_offer(sim_driver, bytes_span(&tick->feedback),
                                       tick->summary.ticks - 1 + FEEDBACK_TICKS, &run->sim_error);
    }
    for (batch->count = 0; batch->count < BATCH_TICKS && !batch->last; batch->count++) {
        struct batch_tick *tick = &batch->ticks[batch->count];
        batch->last = !simulate_tick(run, batch);
        if (batch->last)
            return;
        tick->summary = sim_summary(sim_driver->sim);
        tick->keyframe_at = run_keyframe_at(run);
        swap(&tick->log, &sim_driver->log);
        swap(&tick->feed, &sim_driver->feed);
        if (sim_driver->has_reloaded)
            revision_replace(&tick->reload, sim_driver->revision);
        begin_checkpoint(run, false, &tick->checkpoint);
    }
}

static void keep_failure(struct session_run *run, const struct error *error) {
    if (!run->render_error.status)
        run->render_error = *error;
}

/* Records what the renderer has written, which holds every cue before `shown_us`, and the audio
 * cues that follow from it. */
static void record_rendered(struct headless *headless, int64_t shown_us) {
    struct session_run *run = headless->run;
    struct bytes *records = &run->render_driver.records;
    struct error error;
    run->render_driver.logged_bytes += (int64_t)records->size;
    if (!records->failed &&
        audio_driver_follow(&run->audio_driver, bytes_span(records), shown_us, records, &error))
        keep_failure(run, &error);
    outbox_move(&headless->outbox, records);
    release_if_large(records);
}

static int64_t start_of(const struct session_run *run, int64_t tick) {
    return tick_start_us(tick, run->def->content->tick_rate);
}

static enum status reload(struct headless *headless, int64_t tick, struct revision *revision) {
    struct session_run *run = headless->run;
    struct error *error = &run->render_error;
    struct bytes heard = {0};
    if (!render_driver_reach(&run->render_driver, tick, error))
        record_rendered(headless, start_of(run, tick));
    if (!error->status)
        audio_driver_reload_with(&run->audio_driver, &run->render_driver, tick, revision, &heard,
                                 error);
    outbox_move(&headless->outbox, &heard);
    bytes_release(&heard);
    return error->status;
}

/* Completes and records a checkpoint that the simulation has begun, if it has. */
static void end_checkpoint(struct headless *headless, struct snapshot *checkpoint) {
    struct session_run *run = headless->run;
    struct error *error = &run->render_error;
    if (checkpoint->ticks && !error->status &&
        !render_driver_save(&run->render_driver, checkpoint, error) &&
        !audio_driver_save(&run->audio_driver, checkpoint, error)) {
        outbox_cut(&headless->outbox, checkpoint->ticks);
        outbox_send_checkpoint(&headless->outbox, checkpoint);
    }
    snapshot_release(checkpoint);
}

static void render_batch(struct headless *headless, struct tick_batch *batch) {
    struct session_run *run = headless->run;
    struct render_driver *render_driver = &run->render_driver;
    for (size_t i = 0; i < batch->count && !run->render_error.status; i++) {
        struct batch_tick *tick = &batch->ticks[i];
        run->end = tick->summary;
        outbox_add(&headless->outbox, bytes_span(&tick->log), tick->keyframe_at);
        release_if_large(&tick->log);
        if (!tick->reload || !reload(headless, run->end.ticks - 1, tick->reload))
            render_driver_tick(render_driver, run->end.ticks - 1, bytes_span(&tick->feed), NEVER_US,
                               &run->render_error);
        revision_replace(&tick->reload, NULL);
        release_if_large(&tick->feed);
        record_rendered(headless, start_of(run, run->end.ticks));
        if (tick->checkpoint.ticks)
            end_checkpoint(headless, &tick->checkpoint);
        tick->feedback.size = 0;
        swap(&tick->feedback, &render_driver->feedback);
    }
    if (batch->last)
        end_checkpoint(headless, &batch->last_checkpoint);
    if (batch->last && !run->render_error.status) {
        render_driver_finish(render_driver, run->end.ticks, bytes_span(&run->expected),
                             &run->render_error);
        record_rendered(headless, NEVER_US);
    }
    batch->render_failed = run->render_error.status != STATUS_OK;
    (batch->last ? outbox_send : outbox_send_if_due)(&headless->outbox);
    recorder_await(run->recorder);
}

static void run_renderer(void *context) {
    struct headless *headless = context;
    for (bool last = false; !last;) {
        struct tick_batch *batch =
            OWNER_OF(mailbox_take(&headless->to_renderer, NEVER_US), struct tick_batch, item);
        last = batch->last;
        render_batch(headless, batch);
        mailbox_post(&headless->to_simulation, &batch->item);
    }
}

static bool is_quiet(const struct tick_batch *batch) {
    bool quiet = !batch->last;
    for (size_t i = 0; i < batch->count; i++)
        quiet &= !batch->ticks[i].log.size;
    return quiet;
}

static void run_simulation(struct headless *headless, bool threaded) {
    struct session_run *run = headless->run;
    const struct session_def *def = run->def;
    size_t in_flight = 0; /* batches that the renderer's thread has */
    bool last = false;
    for (size_t sent = 0; !last; sent++) {
        struct tick_batch *batch = &headless->batches[sent % BATCHES];
        for (; in_flight >= BATCHES; in_flight--)
            mailbox_take(&headless->to_simulation, NEVER_US);
        simulate_batch(run, batch);
        last = batch->last;
        if (def->progress.show)
            def->progress.show(def->progress.context, sim_summary(run->sim_driver.sim).ticks,
                               def->ticks.set ? def->ticks.value : 0);
        /* Waking a thread costs more than rendering ticks in which nothing happens. */
        if (threaded && !is_quiet(batch)) {
            mailbox_post(&headless->to_renderer, &batch->item);
            in_flight++;
            continue;
        }
        for (; in_flight; in_flight--)
            mailbox_take(&headless->to_simulation, NEVER_US);
        render_batch(headless, batch);
    }
}

enum status drive_headless(struct session_run *run, struct error *error) {
    struct headless headless = {.run = run, .outbox.recorder = run->recorder};
    bool threaded = run->def->mode == SESSION_THREADED;
    struct thread renderer;
    mailbox_init(&headless.to_renderer);
    mailbox_init(&headless.to_simulation);
    enum status status = run->def->past ? fork_copy_past(run->def, &headless.outbox, &run->end,
                                                         &run->sim_driver.held, error)
                                        : STATUS_OK;
    if (run->render_driver.records.size) /* a loaded session's first scene */
        record_rendered(&headless, render_clock(run->render_driver.render).now_us);
    if (!status && threaded)
        status = thread_create(&renderer, run_renderer, &headless, error);
    if (!status)
        run_simulation(&headless, threaded);
    if (!status && threaded)
        thread_join(&renderer);
    outbox_send(&headless.outbox); /* what is left if no tick could run */
    for (size_t i = 0; i < (size_t)BATCHES * BATCH_TICKS; i++) {
        struct batch_tick *tick = &headless.batches[i / BATCH_TICKS].ticks[i % BATCH_TICKS];
        bytes_release(&tick->log);
        bytes_release(&tick->feed);
        bytes_release(&tick->feedback);
        revision_release(tick->reload);
        snapshot_release(&tick->checkpoint);
    }
    for (size_t i = 0; i < BATCHES; i++)
        snapshot_release(&headless.batches[i].last_checkpoint);
    mailbox_destroy(&headless.to_renderer);
    mailbox_destroy(&headless.to_simulation);
    return status;
}
