/* The headless driver, with or without threads.
 *
 * Ticks go from the simulation to the renderer in batches. Each batch comes back with the
 * renderer's feedback, which takes effect FEEDBACK_TICKS after the tick that caused it. There are
 * just enough batches to cover that delay, so the simulation waits for a batch exactly when it
 * needs that batch's feedback. With one thread or three, every call sees the same arguments. */
#include "runtime/driver.h"
#include "runtime/mailbox.h"

enum { FEEDBACK_TICKS = 8, BATCH_TICKS = 4, BATCHES = FEEDBACK_TICKS / BATCH_TICKS };
enum { KEPT_BYTES = 1 << 20 };

struct batch_tick {
    struct end summary; /* the totals after this tick */
    struct bytes log, feed, feedback;
    size_t keyframe_at;
};

struct tick_batch {
    struct mailbox_item item;
    struct batch_tick ticks[BATCH_TICKS];
    size_t count;
    bool last; /* the simulation has no more ticks */
    bool render_failed;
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

/* Runs the next tick. Returns false if there is none, because the session is done or has failed. */
static bool simulate_tick(struct session_run *run) {
    if (recorder_has_failed(run->recorder))
        return false;
    if (!sim_driver_is_done(&run->sim_driver))
        return !sim_driver_tick(&run->sim_driver, &run->sim_error);
    if (sim_finish(run->sim_driver.sim, &run->expected, &run->sim_error))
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
        batch->last = !simulate_tick(run);
        if (batch->last)
            return;
        tick->summary = sim_summary(sim_driver->sim);
        tick->keyframe_at = run_keyframe_at(run);
        swap(&tick->log, &sim_driver->log);
        swap(&tick->feed, &sim_driver->feed);
    }
}

static void record_rendered(struct headless *headless, int64_t shown_us) {
    struct session_run *run = headless->run;
    struct error error;
    if (outbox_add_shown(&headless->outbox, &run->render_driver.records, shown_us, &error) &&
        !run->render_error.status)
        run->render_error = error;
    release_if_large(&run->render_driver.records);
}

static void render_batch(struct headless *headless, struct tick_batch *batch) {
    struct session_run *run = headless->run;
    struct render_driver *render_driver = &run->render_driver;
    for (size_t i = 0; i < batch->count && !run->render_error.status; i++) {
        struct batch_tick *tick = &batch->ticks[i];
        run->end = tick->summary;
        outbox_add(&headless->outbox, bytes_span(&tick->log), tick->keyframe_at);
        release_if_large(&tick->log);
        render_driver_tick(render_driver, run->end.ticks - 1, bytes_span(&tick->feed), NEVER_US,
                           &run->render_error);
        release_if_large(&tick->feed);
        record_rendered(headless, tick_start_us(run->end.ticks, run->def->content->tick_rate));
        tick->feedback.size = 0;
        swap(&tick->feedback, &render_driver->feedback);
    }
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
    enum status status = threaded ? thread_create(&renderer, run_renderer, &headless, error) : 0;
    if (!status)
        run_simulation(&headless, threaded);
    if (!status && threaded)
        thread_join(&renderer);
    for (size_t i = 0; i < (size_t)BATCHES * BATCH_TICKS; i++) {
        struct batch_tick *tick = &headless.batches[i / BATCH_TICKS].ticks[i % BATCH_TICKS];
        bytes_release(&tick->log);
        bytes_release(&tick->feed);
        bytes_release(&tick->feedback);
    }
    mailbox_destroy(&headless.to_renderer);
    mailbox_destroy(&headless.to_simulation);
    return status;
}
