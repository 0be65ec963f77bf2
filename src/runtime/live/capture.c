/* Counting a capture's takers, holders and parts. */
#include "runtime/live/capture.h"

#include <stdlib.h>

enum { ALL_PARTS = CAPTURE_SIM | CAPTURE_RENDERER | CAPTURE_AUDIO };

struct capture *capture_create(void) {
    struct capture *capture = calloc(1, sizeof *capture);
    if (!capture)
        return NULL;
    capture->holders = capture->takers = 1;
    mutex_init(&capture->lock);
    condvar_init(&capture->changed);
    return capture;
}

struct capture *capture_retain(struct capture *capture) {
    mutex_lock(&capture->lock);
    capture->holders++;
    mutex_unlock(&capture->lock);
    return capture;
}

void capture_release(struct capture *capture) {
    if (!capture)
        return;
    mutex_lock(&capture->lock);
    bool is_held = --capture->holders > 0;
    mutex_unlock(&capture->lock);
    if (is_held)
        return;
    snapshot_release(&capture->decided);
    snapshot_release(&capture->shown);
    reloads_release(&capture->reloads);
    condvar_destroy(&capture->changed);
    mutex_destroy(&capture->lock);
    free(capture);
}

static void leave(void *capture) {
    capture_leave(capture);
}

struct attachment capture_attach(struct capture *capture) {
    mutex_lock(&capture->lock);
    capture->holders++;
    capture->takers++;
    mutex_unlock(&capture->lock);
    return (struct attachment){capture, leave};
}

void capture_mark_posted(struct capture *capture) {
    mutex_lock(&capture->lock);
    capture->is_posted = true;
    condvar_wake(&capture->changed);
    mutex_unlock(&capture->lock);
}

void capture_add_part(struct capture *capture, enum capture_part part,
                      const struct error *outcome) {
    mutex_lock(&capture->lock);
    capture->parts |= part;
    if (outcome->status && !capture->error.status)
        capture->error = *outcome;
    mutex_unlock(&capture->lock);
}

void capture_leave(struct capture *capture) {
    mutex_lock(&capture->lock);
    capture->takers--;
    condvar_wake(&capture->changed);
    mutex_unlock(&capture->lock);
    capture_release(capture);
}

bool capture_await_posted(struct capture *capture, int64_t until_us) {
    mutex_lock(&capture->lock);
    for (bool in_time = until_us; !capture->is_posted && capture->takers && in_time;)
        in_time = condvar_wait(&capture->changed, &capture->lock, until_us);
    bool is_posted = capture->is_posted || !capture->takers;
    mutex_unlock(&capture->lock);
    return is_posted;
}

bool capture_is_done(struct capture *capture) {
    mutex_lock(&capture->lock);
    bool is_done = !capture->takers;
    mutex_unlock(&capture->lock);
    return is_done;
}

enum status capture_await(struct capture *capture, struct snapshot *snapshot, struct error *error) {
    mutex_lock(&capture->lock);
    while (capture->takers)
        condvar_wait(&capture->changed, &capture->lock, NEVER_US);
    mutex_unlock(&capture->lock);
    *snapshot = capture->shown;
    snapshot->ticks = capture->ticks;
    snapshot->revision = capture->decided.revision;
    snapshot->sim = capture->decided.sim;
    if (!capture->error.status && capture->parts != ALL_PARTS)
        return error_set(error, STATUS_FAILED, "the session failed before it could be saved");
    return error_copy(error, &capture->error);
}
