/* The headless drivers. Ticks travel in parcels from the simulation to the renderer, and each
 * parcel comes back with the renderer's feedback, which takes effect FEEDBACK_TICKS after the tick
 * that gave it. There are just enough parcels to cover that delay, so the simulation has to wait
 * for one exactly when it needs what is in it. With one thread or three, every call sees the same
 * arguments. */
#include "base/fixed.h"
#include "runtime/driver.h"
#include "runtime/mailbox.h"

enum { FEEDBACK_TICKS = 8, PARCEL_TICKS = 4, PARCELS = FEEDBACK_TICKS / PARCEL_TICKS };
enum { KEPT_BYTES = 1 << 20 };

struct ticket {
    struct end summary; /* with this tick done */
    struct bytes log, feed, feedback;
    size_t keyframe_at;
};

struct parcel {
    struct letter letter;
    struct ticket tickets[PARCEL_TICKS];
    size_t count;
    bool last;    /* the simulation has no more */
    bool refused; /* the renderer has failed */
};

struct headless {
    struct run *run;
    struct tape tape;
    struct mailbox outward, homeward;
    struct parcel parcels[PARCELS];
};

static void swap(struct bytes *a, struct bytes *b) {
    struct bytes held = *a;
    *a = *b;
    *b = held;
}

/* Buffers go round the tickets, so each would in time grow to the size of a keyframe. */
static void shed_if_large(struct bytes *bytes) {
    if (bytes->capacity > KEPT_BYTES)
        bytes_release(bytes);
}

static void fill(struct run *run, struct parcel *parcel) {
    struct sim_driver *sim_driver = &run->sim_driver;
    parcel->last = parcel->refused;
    for (size_t i = 0; i < parcel->count && !parcel->last; i++) {
        struct ticket *ticket = &parcel->tickets[i];
        parcel->last =
            sim_driver_offer(sim_driver, bytes_span(&ticket->feedback),
                             ticket->summary.ticks - 1 + FEEDBACK_TICKS, &run->sim_error);
    }
    for (parcel->count = 0; parcel->count < PARCEL_TICKS && !parcel->last; parcel->count++) {
        struct ticket *ticket = &parcel->tickets[parcel->count];
        parcel->last = !run_decide(run);
        if (parcel->last)
            return;
        ticket->summary = sim_summary(sim_driver->sim);
        ticket->keyframe_at = run_keyframe_at(run);
        swap(&ticket->log, &sim_driver->log);
        swap(&ticket->feed, &sim_driver->feed);
    }
}

static void tape_renderers_records(struct headless *headless, int64_t shown_us) {
    struct run *run = headless->run;
    struct error error;
    if (tape_add_shown(&headless->tape, &run->render_driver.records, shown_us, &error) &&
        !run->render_error.status)
        run->render_error = error;
    shed_if_large(&run->render_driver.records);
}

static void perform(struct headless *headless, struct parcel *parcel) {
    struct run *run = headless->run;
    struct render_driver *render_driver = &run->render_driver;
    for (size_t i = 0; i < parcel->count && !run->render_error.status; i++) {
        struct ticket *ticket = &parcel->tickets[i];
        run->end = ticket->summary;
        tape_add(&headless->tape, bytes_span(&ticket->log), ticket->keyframe_at);
        shed_if_large(&ticket->log);
        render_driver_tick(render_driver, run->end.ticks - 1, bytes_span(&ticket->feed), NEVER_US,
                           &run->render_error);
        shed_if_large(&ticket->feed);
        tape_renderers_records(headless,
                               tick_start_us(run->end.ticks, run->def->content->tick_rate));
        ticket->feedback.size = 0;
        swap(&ticket->feedback, &render_driver->feedback);
    }
    if (parcel->last && !run->render_error.status) {
        render_driver_finish(render_driver, run->end.ticks, bytes_span(&run->expected),
                             &run->render_error);
        tape_renderers_records(headless, NEVER_US);
    }
    parcel->refused = run->render_error.status != STATUS_OK;
    (parcel->last ? tape_send : tape_send_if_due)(&headless->tape);
    recorder_await(run->recorder);
}

static void *run_renderer(void *context) {
    struct headless *headless = context;
    for (bool last = false; !last;) {
        struct parcel *parcel =
            OWNER_OF(mailbox_take(&headless->outward, NEVER_US), struct parcel, letter);
        last = parcel->last;
        perform(headless, parcel);
        mailbox_post(&headless->homeward, &parcel->letter);
    }
    return NULL;
}

static bool is_quiet(const struct parcel *parcel) {
    bool quiet = !parcel->last;
    for (size_t i = 0; i < parcel->count; i++)
        quiet &= !parcel->tickets[i].log.size;
    return quiet;
}

static void run_simulation(struct headless *headless, bool threaded) {
    struct run *run = headless->run;
    size_t away = 0; /* parcels that the renderer's thread has */
    bool last = false;
    for (size_t sent = 0; !last; sent++) {
        struct parcel *parcel = &headless->parcels[sent % PARCELS];
        for (; away >= PARCELS; away--)
            mailbox_take(&headless->homeward, NEVER_US);
        fill(run, parcel);
        last = parcel->last;
        run_show_progress(run, sim_summary(run->sim_driver.sim).ticks);
        /* Waking a thread costs more than a quiet stretch does. */
        if (threaded && !is_quiet(parcel)) {
            mailbox_post(&headless->outward, &parcel->letter);
            away++;
            continue;
        }
        for (; away; away--)
            mailbox_take(&headless->homeward, NEVER_US);
        perform(headless, parcel);
    }
}

enum status drive_headless(struct run *run, struct error *error) {
    struct headless headless = {.run = run, .tape.recorder = run->recorder};
    bool threaded = run->def->mode == SESSION_THREADED;
    pthread_t renderer;
    mailbox_init(&headless.outward);
    mailbox_init(&headless.homeward);
    enum status status = threaded ? thread_start(&renderer, run_renderer, &headless, error) : 0;
    if (!status)
        run_simulation(&headless, threaded);
    if (!status && threaded)
        pthread_join(renderer, NULL);
    for (size_t i = 0; i < (size_t)PARCELS * PARCEL_TICKS; i++) {
        struct ticket *ticket = &headless.parcels[i / PARCEL_TICKS].tickets[i % PARCEL_TICKS];
        bytes_release(&ticket->log);
        bytes_release(&ticket->feed);
        bytes_release(&ticket->feedback);
    }
    mailbox_destroy(&headless.outward);
    mailbox_destroy(&headless.homeward);
    return status;
}
