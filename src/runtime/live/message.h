/* Encoded records on their way from one thread of a live session to another. */
#ifndef TROUPE_RUNTIME_LIVE_MESSAGE_H
#define TROUPE_RUNTIME_LIVE_MESSAGE_H

#include "base/bytes.h"
#include "runtime/mailbox.h"

/* Its weight is the memory that it holds. */
struct message {
    struct letter letter;
    int64_t tick, at_us;
    struct bytes records;
};

/* Takes the bytes. */
enum status message_post(struct mailbox *mailbox, int64_t tick, int64_t at_us,
                         struct bytes *records, struct error *error);
/* See mailbox_take. */
struct message *message_take(struct mailbox *mailbox, int64_t until_us);
void message_discard(struct message *note);
/* Destroys the mailbox, and the notes that are left in it. */
void messages_destroy(struct mailbox *mailbox);

#endif
