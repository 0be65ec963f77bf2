/* Passing work between threads, and the clock that they share. */
#ifndef TROUPE_RUNTIME_MAILBOX_H
#define TROUPE_RUNTIME_MAILBOX_H

#include "base/error.h"
#include "base/list.h"
#include "platform/clock.h"

#include <pthread.h>
#include <stdint.h>

struct letter {
    struct link link;
    size_t weight;
};

/* First in, first out. Posting never waits: whoever must keep it bounded waits for room first. */
struct mailbox {
    pthread_mutex_t lock;
    pthread_cond_t posted, taken;
    struct list letters;
    size_t weight;
    bool closed;
};

void mailbox_init(struct mailbox *mailbox);
void mailbox_destroy(struct mailbox *mailbox);

void mailbox_post(struct mailbox *mailbox, struct letter *letter);
/* Waits until the clock reads `until_us` (NEVER_US for ever). NULL then, or if it is closed and
 * empty.
 */
struct letter *mailbox_take(struct mailbox *mailbox, int64_t until_us);
/* Waits until no more than that weight is in it, or it is closed. */
void mailbox_await_room(struct mailbox *mailbox, size_t weight);
void mailbox_close(struct mailbox *mailbox);
bool mailbox_is_spent(struct mailbox *mailbox);

enum status thread_start(pthread_t *thread, void *(*run)(void *context), void *context,
                         struct error *error);

#endif
