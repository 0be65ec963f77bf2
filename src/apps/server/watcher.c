/* Deciding when an edit is complete, and turning it into a revision.
 *
 * A half-saved file may well compile, and reloading it could remove entities for good. So the files
 * are read only when they have all been still for a while, and a reading during which one of them
 * changed is thrown away. */
#include "apps/server/watcher.h"

#include "apps/server/file_stamps.h"
#include "content/observer.h"
#include "platform/clock.h"
#include "runtime/bake/bake.h"
#include "runtime/test_run.h"

#include <stdlib.h>

enum {
    POLL_US = 50000,
    STILL_US = 200000,
    UNFINISHED_STILL_US = 2000000,
    COARSEST_TIME_US = 2000000, /* that of FAT */
};

struct watcher {
    const struct watcher_def *def;
    const struct session_def *session;
    struct thread thread;
    atomic_bool stopping;

    struct mutex lock;
    struct condvar wake;
    int64_t requests;
    bool has_news;
    struct watcher_news news;

    /* The thread's own: */
    struct file_stamps files; /* those that the last reading tried */
    struct revision *latest;  /* the last that was handed over, or NULL */
    int64_t requests_served;
    int64_t read_at_us;    /* when to read the files, or NEVER_US */
    bool is_expected;      /* a change is the reason, so even "no difference" is news */
    bool must_read_twice;  /* see file_changes.are_coarse */
    struct error reported; /* the last news's */
};

static void note_file(void *files, const char *path) {
    file_stamps_add(files, path);
}

static enum status bake(struct watcher *watcher, const struct content *content,
                        struct error *error) {
    if (!watcher->session->sectors.load)
        return STATUS_OK;
    /* One processor is left to the session. */
    struct bake_def def = {.level = content->level,
                           .cache = watcher->def->cache,
                           .threads = (int)fixed_max(thread_processor_count() - 1, 1),
                           .stop = &watcher->stopping};
    return bake_level(&def, &(struct bake_result){0}, error);
}

/* Leaves `*revision` NULL if the files hold what the session has. */
static enum status compile(struct watcher *watcher, struct revision **revision,
                           struct error *error) {
    const struct watcher_def *def = watcher->def;
    const struct content *present =
        watcher->latest ? watcher->latest->content : session_own_content(watcher->session);
    struct content *edited = NULL;
    file_stamps_release(&watcher->files);
    enum status status =
        content_load_observed(def->scenario, def->reader,
                              &(struct file_observer){note_file, &watcher->files}, &edited, error);
    if (watcher->files.items.failed)
        status = error_no_memory(error);
    if (status || revision_is_unchanged(edited, present) ||
        (!watcher->session->no_expect && (status = test_run_check_queries(edited, error)))) {
        content_destroy(edited);
        return status;
    }
    if (revision_create(edited, def->scenario, watcher->session->content, revision, error))
        return error->status;
    return bake(watcher, (*revision)->content, error);
}

/* Returns whether a file has changed, and if so puts the next reading off. */
static bool poll_files(struct watcher *watcher) {
    struct file_changes changes = file_stamps_poll(&watcher->files);
    if (!changes.any)
        return false;
    watcher->read_at_us =
        clock_now_us() + (changes.seem_unfinished ? UNFINISHED_STILL_US : STILL_US);
    watcher->is_expected = true;
    watcher->must_read_twice |= changes.are_coarse;
    return true;
}

/* Returns whether there is news. */
static bool read_files(struct watcher *watcher, struct watcher_news *news) {
    struct error error;
    if (compile(watcher, &news->revision, &error)) {
        news->error = error;
        revision_replace(&news->revision, NULL);
    }
    if (poll_files(watcher)) {
        revision_release(news->revision);
        return false;
    }
    bool is_news = watcher->is_expected || news->requests > watcher->requests_served ||
                   news->revision || !text_equal(news->error.message, watcher->reported.message);
    watcher->read_at_us = watcher->must_read_twice || watcher->files.items.failed
                              ? clock_now_us() + COARSEST_TIME_US
                              : NEVER_US;
    watcher->is_expected = watcher->must_read_twice = false;
    watcher->requests_served = news->requests;
    watcher->reported = news->error;
    if (news->revision)
        revision_replace(&watcher->latest, news->revision);
    return is_news;
}

static void watch(void *context) {
    struct watcher *watcher = context;
    mutex_lock(&watcher->lock);
    while (!watcher->stopping) {
        struct watcher_news news = {.requests = watcher->requests};
        bool may_read = !watcher->has_news;
        mutex_unlock(&watcher->lock);
        poll_files(watcher);
        bool is_due =
            news.requests > watcher->requests_served || clock_now_us() >= watcher->read_at_us;
        bool has_news = may_read && is_due && read_files(watcher, &news);
        mutex_lock(&watcher->lock);
        if (has_news) {
            watcher->news = news;
            watcher->has_news = true;
        }
        if (!watcher->stopping)
            condvar_wait(&watcher->wake, &watcher->lock, clock_now_us() + POLL_US);
    }
    mutex_unlock(&watcher->lock);
}

static void destroy(struct watcher *watcher) {
    if (watcher->has_news)
        revision_release(watcher->news.revision);
    revision_release(watcher->latest);
    file_stamps_release(&watcher->files);
    condvar_destroy(&watcher->wake);
    mutex_destroy(&watcher->lock);
    free(watcher);
}

enum status watcher_start(const struct watcher_def *def, const struct session_def *session,
                          struct watcher **watcher, struct error *error) {
    struct watcher *made = calloc(1, sizeof *made);
    *watcher = NULL;
    if (!made)
        return error_no_memory(error);
    made->def = def;
    made->session = session;
    mutex_init(&made->lock);
    condvar_init(&made->wake);
    enum status status = thread_create(&made->thread, watch, made, error);
    if (status)
        destroy(made);
    else
        *watcher = made;
    return status;
}

int64_t watcher_request(struct watcher *watcher) {
    mutex_lock(&watcher->lock);
    int64_t number = ++watcher->requests;
    mutex_unlock(&watcher->lock);
    return number;
}

bool watcher_take_news(struct watcher *watcher, struct watcher_news *news) {
    mutex_lock(&watcher->lock);
    bool has_news = watcher->has_news;
    if (has_news)
        *news = watcher->news;
    watcher->has_news = false;
    mutex_unlock(&watcher->lock);
    return has_news;
}

void watcher_stop(struct watcher *watcher) {
    if (!watcher)
        return;
    mutex_lock(&watcher->lock);
    watcher->stopping = true;
    condvar_wake(&watcher->wake);
    mutex_unlock(&watcher->lock);
    thread_join(&watcher->thread);
    destroy(watcher);
}
