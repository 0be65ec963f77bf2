/* A queue that passes work from one of the runtime's threads to another. */
#pragma once

#include "base/bytes.h"
#include "base/list.h"
#include "platform/clock.h"
#include "platform/thread.h"

/* A member of any struct that is to be posted. */
struct mailbox_item {
    struct link link;
    size_t held_bytes; /* the memory that the item holds, for mailbox_await_room */
};

/* First in, first out. Posting never waits: to bound the queue, call mailbox_await_room first. */
struct mailbox {
    struct mutex lock;
    struct condvar posted, taken;
    struct list items;
    size_t held_bytes;
    bool closed;
};

void mailbox_init(struct mailbox *mailbox);
/* Leaves any items to their owner. For a mailbox of messages, call messages_destroy instead. */
void mailbox_destroy(struct mailbox *mailbox);

void mailbox_post(struct mailbox *mailbox, struct mailbox_item *item);
/* Takes the oldest item, waiting for one until clock_now_us reaches `until_us`: 0 does not wait,
 * and NEVER_US sets no limit. Returns NULL if the time runs out, or the mailbox is closed and
 * empty. */
struct mailbox_item *mailbox_take(struct mailbox *mailbox, int64_t until_us);
/* Waits until the items hold at most `most_bytes`, or the mailbox is closed. */
void mailbox_await_room(struct mailbox *mailbox, size_t most_bytes);
/* Ends all waiting. Items that were posted can still be taken. */
void mailbox_close(struct mailbox *mailbox);
/* Returns whether the mailbox is closed and empty. */
bool mailbox_is_drained(struct mailbox *mailbox);

/* Something that a message holds until it is discarded. All zeroes is nothing. */
struct attachment {
    void *object;
    void (*release)(void *object);
};

/* The usual item: encoded records, with a tick and a time whose meaning each mailbox defines. */
struct record_message {
    struct mailbox_item item;
    int64_t tick, at_us;
    struct bytes records;
    struct attachment attachment;
};

/* Posts a new message. It takes over `records`, and leaves them empty even if memory runs out. */
enum status message_post(struct mailbox *mailbox, int64_t tick, int64_t at_us,
                         struct bytes *records, struct error *error);
/* Does the same, and takes over the attachment too. */
enum status message_post_attached(struct mailbox *mailbox, int64_t tick, int64_t at_us,
                                  struct bytes *records, struct attachment attachment,
                                  struct error *error);
/* Waits as mailbox_take does. Free the message with message_discard. */
struct record_message *message_take(struct mailbox *mailbox, int64_t until_us);
void message_discard(struct record_message *message);
/* Destroys the mailbox, and the messages that are left in it. */
void messages_destroy(struct mailbox *mailbox);
