/* Passing work between threads, and the clock that they share. */
#include "runtime/mailbox.h"

#include "base/fixed.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>

static struct timespec timespec_of(int64_t time_us) {
    return (struct timespec){(time_t)(time_us / SECOND_US), (long)(time_us % SECOND_US * 1000)};
}

void mailbox_init(struct mailbox *mailbox) {
    pthread_condattr_t monotonic;
    *mailbox =
        (struct mailbox){.lock = PTHREAD_MUTEX_INITIALIZER, .taken = PTHREAD_COND_INITIALIZER};
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&mailbox->posted, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

void mailbox_destroy(struct mailbox *mailbox) {
    pthread_cond_destroy(&mailbox->posted);
    pthread_cond_destroy(&mailbox->taken);
    pthread_mutex_destroy(&mailbox->lock);
}

void mailbox_post(struct mailbox *mailbox, struct letter *letter) {
    pthread_mutex_lock(&mailbox->lock);
    list_append(&mailbox->letters, &letter->link);
    mailbox->weight += letter->weight;
    pthread_mutex_unlock(&mailbox->lock);
    pthread_cond_signal(&mailbox->posted);
}

struct letter *mailbox_take(struct mailbox *mailbox, int64_t until_us) {
    pthread_mutex_lock(&mailbox->lock);
    for (int late = !until_us; !mailbox->letters.first && !mailbox->closed && !late;) {
        struct timespec until = timespec_of(until_us);
        late = until_us == NEVER_US
                   ? pthread_cond_wait(&mailbox->posted, &mailbox->lock)
                   : pthread_cond_timedwait(&mailbox->posted, &mailbox->lock, &until);
    }
    struct letter *letter = OWNER_OF(mailbox->letters.first, struct letter, link);
    if (letter) {
        list_remove(&mailbox->letters, &letter->link);
        mailbox->weight -= letter->weight;
        pthread_cond_broadcast(&mailbox->taken);
    }
    pthread_mutex_unlock(&mailbox->lock);
    return letter;
}

void mailbox_await_room(struct mailbox *mailbox, size_t weight) {
    pthread_mutex_lock(&mailbox->lock);
    while (mailbox->weight > weight && !mailbox->closed)
        pthread_cond_wait(&mailbox->taken, &mailbox->lock);
    pthread_mutex_unlock(&mailbox->lock);
}

void mailbox_close(struct mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->lock);
    mailbox->closed = true;
    pthread_cond_broadcast(&mailbox->posted);
    pthread_cond_broadcast(&mailbox->taken);
    pthread_mutex_unlock(&mailbox->lock);
}

bool mailbox_is_spent(struct mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->lock);
    bool spent = mailbox->closed && !mailbox->letters.first;
    pthread_mutex_unlock(&mailbox->lock);
    return spent;
}

/* The host's signals stay with the host's threads. */
enum status thread_start(pthread_t *thread, void *(*run)(void *context), void *context,
                         struct error *error) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure ? error_set(error, STATUS_FAILED, "cannot start a thread: %s", strerror(failure))
                   : STATUS_OK;
}
