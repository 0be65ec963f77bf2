/* Mailboxes, and the messages that most of them carry. */
#include "runtime/mailbox.h"

#include "base/fixed.h"

#include <stdlib.h>

void mailbox_init(struct mailbox *mailbox) {
    *mailbox = (struct mailbox){0};
    mutex_init(&mailbox->lock);
    condvar_init(&mailbox->posted);
    condvar_init(&mailbox->taken);
}

void mailbox_destroy(struct mailbox *mailbox) {
    condvar_destroy(&mailbox->posted);
    condvar_destroy(&mailbox->taken);
    mutex_destroy(&mailbox->lock);
}

void mailbox_post(struct mailbox *mailbox, struct mailbox_item *item) {
    mutex_lock(&mailbox->lock);
    list_append(&mailbox->items, &item->link);
    mailbox->held_bytes += item->held_bytes;
    mutex_unlock(&mailbox->lock);
    condvar_wake(&mailbox->posted);
}

struct mailbox_item *mailbox_take(struct mailbox *mailbox, int64_t until_us) {
    mutex_lock(&mailbox->lock);
    for (bool in_time = until_us; !mailbox->items.first && !mailbox->closed && in_time;)
        in_time = condvar_wait(&mailbox->posted, &mailbox->lock, until_us);
    struct mailbox_item *item = OWNER_OF(mailbox->items.first, struct mailbox_item, link);
    if (item) {
        list_remove(&mailbox->items, &item->link);
        mailbox->held_bytes -= item->held_bytes;
        condvar_wake(&mailbox->taken);
    }
    mutex_unlock(&mailbox->lock);
    return item;
}

void mailbox_await_room(struct mailbox *mailbox, size_t most_bytes) {
    mutex_lock(&mailbox->lock);
    while (mailbox->held_bytes > most_bytes && !mailbox->closed)
        condvar_wait(&mailbox->taken, &mailbox->lock, NEVER_US);
    mutex_unlock(&mailbox->lock);
}

void mailbox_close(struct mailbox *mailbox) {
    mutex_lock(&mailbox->lock);
    mailbox->closed = true;
    condvar_wake(&mailbox->posted);
    condvar_wake(&mailbox->taken);
    mutex_unlock(&mailbox->lock);
}

bool mailbox_is_drained(struct mailbox *mailbox) {
    mutex_lock(&mailbox->lock);
    bool spent = mailbox->closed && !mailbox->items.first;
    mutex_unlock(&mailbox->lock);
    return spent;
}

static void release_attachment(struct attachment attachment) {
    if (attachment.object)
        attachment.release(attachment.object);
}

enum status message_post(struct mailbox *mailbox, int64_t tick, int64_t at_us,
                         struct bytes *records, struct error *error) {
    return message_post_attached(mailbox, tick, at_us, records, (struct attachment){0}, error);
}

enum status message_post_attached(struct mailbox *mailbox, int64_t tick, int64_t at_us,
                                  struct bytes *records, struct attachment attachment,
                                  struct error *error) {
    struct record_message *message = records->failed ? NULL : malloc(sizeof *message);
    if (!message) {
        bytes_release(records);
        release_attachment(attachment);
        return error_no_memory(error);
    }
    *message = (struct record_message){
        {.held_bytes = sizeof *message + records->capacity}, tick, at_us, *records, attachment};
    *records = (struct bytes){0};
    mailbox_post(mailbox, &message->item);
    return STATUS_OK;
}

struct record_message *message_take(struct mailbox *mailbox, int64_t until_us) {
    return OWNER_OF(mailbox_take(mailbox, until_us), struct record_message, item);
}

void message_discard(struct record_message *message) {
    bytes_release(&message->records);
    release_attachment(message->attachment);
    free(message);
}

void messages_destroy(struct mailbox *mailbox) {
    for (struct record_message *message = NULL; (message = message_take(mailbox, 0));)
        message_discard(message);
    mailbox_destroy(mailbox);
}
