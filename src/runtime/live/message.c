/* Encoded records on their way from one thread of a live session to another. */
#include "runtime/live/message.h"

#include <stdlib.h>

enum status message_post(struct mailbox *mailbox, int64_t tick, int64_t at_us,
                         struct bytes *records, struct error *error) {
    struct message *note = records->failed ? NULL : malloc(sizeof *note);
    if (!note) {
        bytes_release(records);
        return error_no_memory(error);
    }
    *note = (struct message){{.weight = sizeof *note + records->capacity}, tick, at_us, *records};
    *records = (struct bytes){0};
    mailbox_post(mailbox, &note->letter);
    return STATUS_OK;
}

struct message *message_take(struct mailbox *mailbox, int64_t until_us) {
    return OWNER_OF(mailbox_take(mailbox, until_us), struct message, letter);
}

void message_discard(struct message *note) {
    bytes_release(&note->records);
    free(note);
}

void messages_destroy(struct mailbox *mailbox) {
    for (struct message *note = NULL; (note = message_take(mailbox, 0));)
        message_discard(note);
    mailbox_destroy(mailbox);
}
