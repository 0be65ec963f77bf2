/* The worker behind live_save, and the calls on its handle. */
#include "runtime/live/save_worker.h"

#include "runtime/restore/save.h"

#include <stdlib.h>

/* The simulation waits while many ticks are unread, so the worker reads them this often. */
enum { HELP_EVERY_US = 5000 };

struct live_save {
    struct save_source *source;
    struct capture *capture;
    struct thread thread;
    bool joined;

    atomic_bool ready; /* the worker sets the rest before this */
    int64_t ticks;
    struct bytes file;
    struct error error;
};

static struct bytes copy_of(const struct bytes *bytes) {
    struct bytes copy = {0};
    bytes_append(&copy, bytes->data, bytes->size);
    return copy;
}

static enum status make_file(struct live_save *save, struct error *error) {
    const struct save_source *source = save->source;
    struct capture *capture = save->capture;
    struct snapshot shared;
    if (capture_await(capture, &shared, error))
        return error->status;
    save->ticks = shared.ticks;
    struct snapshot own = {.ticks = shared.ticks,
                           .revision = revision_retain(shared.revision),
                           .sim = copy_of(&shared.sim),
                           .render = copy_of(&shared.render),
                           .audio = copy_of(&shared.audio)};
    enum status status =
        own.sim.failed || own.render.failed || own.audio.failed
            ? error_no_memory(error)
            : reloads_apply(&capture->reloads, source->def, capture->shown.revision, &own, error);
    if (!status)
        status = save_finish(source->def, source->uid, &own, &save->file, error);
    snapshot_release(&own);
    return status;
}

/* In lock step this needs no other thread, so the host's could run it. */
static void work(void *context) {
    struct live_save *save = context;
    struct save_source *source = save->source;
    struct error error = {0};
    do
        source->help(source->context, save->capture);
    while (!capture_await_posted(save->capture, clock_now_us() + HELP_EVERY_US));
    source->help(source->context, save->capture);
    sim_thread_finish_part(source->sim_thread, save->capture);
    if (make_file(save, &error))
        save->error = error;
    capture_release(save->capture);
    atomic_store(&save->ready, true);
    atomic_fetch_sub(&source->workers, 1);
}

enum status save_worker_start(struct save_source *source, struct capture *capture,
                              struct live_save **save, struct error *error) {
    struct live_save *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->source = source;
    made->capture = capture_retain(capture);
    atomic_fetch_add(&source->workers, 1);
    if (thread_create(&made->thread, work, made, error)) {
        atomic_fetch_sub(&source->workers, 1);
        capture_release(capture);
        free(made);
        return error->status;
    }
    *save = made;
    return STATUS_OK;
}

bool live_save_is_ready(struct live_save *save) {
    return atomic_load(&save->ready);
}

static void join(struct live_save *save) {
    if (!save->joined)
        thread_join(&save->thread);
    save->joined = true;
}

enum status live_save_wait(struct live_save *save, struct span *file, int64_t *ticks,
                           struct error *error) {
    join(save);
    *file = save->error.status ? (struct span){0} : bytes_span(&save->file);
    *ticks = save->ticks;
    return error_copy(error, &save->error);
}

void live_save_release(struct live_save *save) {
    if (!save)
        return;
    join(save);
    bytes_release(&save->file);
    free(save);
}
