/* Encoded records on their way from one thread of a live session to another. */
#ifndef TROUPE_RUNTIME_LIVE_MESSAGE_H
#define TROUPE_RUNTIME_LIVE_MESSAGE_H

#include "base/bytes.h"
#include "runtime/mailbox.h"

/* Its weight is the memory that it holds. */
struct note {
    struct letter letter;
    int64_t tick, at_us;
    struct bytes records;
};

/* Takes the bytes. */
enum status note_post(struct mailbox *mailbox, int64_t tick, int64_t at_us, struct bytes *records,
                      struct error *error);
/* See mailbox_take. */
struct note *note_take(struct mailbox *mailbox, int64_t until_us);
void note_discard(struct note *note);
/* Destroys the mailbox, and the notes that are left in it. */
void notes_destroy(struct mailbox *mailbox);

#endif
