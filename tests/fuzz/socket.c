/* libFuzzer target: any bytes from a client. Whole or in pieces, they must give the same messages,
 * each of which is JSON, with an id that its answer can carry. */
#include "apps/server/inbox.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_text(const struct client_message *message) {
    json_t *again = json_loadb((const char *)message->text.data, message->text.size,
                               JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
    ENSURE(json_equal(again, message->map) && !json_object_get(again, "id"));
    json_decref(again);
}

/* An answer is a message too, if it fits. */
static void check_answer(enum encoding encoding, struct span id) {
    struct bytes answer = {0};
    struct inbox inbox = {0};
    struct client_message message;
    struct error error;
    struct writer writer = encoding_writer(encoding, &answer);
    writer_begin_object(&writer, NULL);
    writer_bool(&writer, "ok", true);
    if (id.size)
        writer_encoded(&writer, "id", id);
    writer_end_object(&writer);
    writer_end_line(&writer);
    inbox_add(&inbox, bytes_span(&answer));
    enum inbox_result result = inbox_take(&inbox, &message, &error);
    ENSURE(answer.size > MAX_MESSAGE_BYTES ||
           (result == INBOX_MESSAGE && span_equal(bytes_span(&message.id), id)));
    client_message_release(&message);
    inbox_release(&inbox);
    bytes_release(&answer);
}

/* False once the inbox is broken. */
static bool transcribe(struct inbox *inbox, struct bytes *transcript) {
    enum inbox_result result;
    do {
        struct client_message message;
        struct error error;
        result = inbox_take(inbox, &message, &error);
        if (result == INBOX_MESSAGE) {
            check_text(&message);
            check_answer(inbox->encoding, bytes_span(&message.id));
            bytes_append(transcript, message.text.data, message.text.size);
        }
        if (message.id.size)
            bytes_append(transcript, message.id.data, message.id.size);
        if (result != INBOX_NOTHING)
            bytes_printf(transcript, "%d\n", result);
        client_message_release(&message);
    } while (result == INBOX_MESSAGE || result == INBOX_INVALID);
    return result != INBOX_BROKEN;
}

static struct bytes read_in_pieces(struct span bytes, size_t piece) {
    struct inbox inbox = {0};
    struct bytes transcript = {0};
    for (size_t at = 0; transcribe(&inbox, &transcript) && !inbox.ended;) {
        size_t size = bytes.size - at < piece ? bytes.size - at : piece;
        inbox_add(&inbox, (struct span){bytes.data + at, size});
        at += size;
        inbox.ended = !size;
    }
    inbox_release(&inbox);
    return transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    struct bytes whole = read_in_pieces((struct span){data, size}, size);
    struct bytes split = read_in_pieces((struct span){data, size}, 1 + size % 7);
    ENSURE(span_equal(bytes_span(&whole), bytes_span(&split)));
    bytes_release(&whole);
    bytes_release(&split);
    return 0;
}
