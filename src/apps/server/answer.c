/* A client's answers: what each waits for, and sending them in the order asked. */
#include "apps/server/hub.h"

#include <stdlib.h>
#include <string.h>

struct answer *answer_add(struct client *client, struct bytes *id) {
    struct answer *answer = malloc(sizeof *answer);
    if (!answer) {
        client_drop(client);
        return NULL;
    }
    *answer = (struct answer){.client = client, .id = *id};
    *id = (struct bytes){0};
    list_append(&client->answers, &answer->link);
    client->unanswered++;
    return answer;
}

void answer_count_bytes(struct answer *answer) {
    answer->counted_bytes =
        answer->id.size + answer->body.size + json_string_length(answer->steered);
    answer->client->unanswered_bytes += answer->counted_bytes;
}

static void destroy(struct answer *answer) {
    bytes_release(&answer->id);
    bytes_release(&answer->body);
    json_decref(answer->steered);
    free(answer);
}

void answer_abandon(struct answer *answer) {
    struct client *client = answer->client;
    list_remove(&client->answers, &answer->link);
    client->unanswered--;
    client->unanswered_bytes -= answer->counted_bytes;
    answer->client = NULL;
    if (answer->awaits != AWAITS_RECEIPT)
        destroy(answer);
}

void answer_write_message(struct writer *writer, const char *key, const char *message) {
    writer_sized_text(writer, key, message, text_valid_prefix(message, strlen(message)));
}

void answer_end_message(struct writer *writer, const struct bytes *id) {
    writer->out->failed |= id->failed;
    if (id->size)
        writer_encoded(writer, "id", bytes_span(id));
    writer_end_object(writer);
    writer_end_line(writer);
}

struct writer answer_begin(struct answer *answer) {
    struct writer writer = encoding_writer(answer->client->inbox.encoding, &answer->body);
    answer->awaits = AWAITS_NOTHING;
    answer->body.size = 0;
    writer_begin_object(&writer, NULL);
    return writer;
}

void answer_error(struct answer *answer, const char *text) {
    struct writer writer = answer_begin(answer);
    answer_write_message(&writer, "error", text);
    writer_end_object(&writer);
}

void answer_status(struct answer *answer) {
    const struct server *server = answer->client->server;
    struct writer writer = answer_begin(answer);
    writer_bool(&writer, "ok", true);
    writer_int_or_null(&writer, "session", live_about(server->live)->session);
    writer_int(&writer, "tick", server->tick);
    writer_value(&writer, "at_ms", &type_time, &server->at_us);
    writer_bool(&writer, "paused", server->paused);
    writer_value(&writer, "speed", &type_milli, &server->speed);
    writer_int(&writer, "clients", (int64_t)server->client_count);
    writer_int(&writer, "missed_ticks", server->missed_ticks);
    writer_end_object(&writer);
}

static void acknowledge(struct answer *answer, const struct live_receipt *receipt) {
    struct bytes extra = answer->body;
    answer->body = (struct bytes){0};
    struct writer writer = answer_begin(answer);
    writer_int(&writer, "ack", receipt->input);
    writer_int(&writer, "tick", receipt->tick);
    writer_merge(&writer, &extra);
    writer_end_object(&writer);
    bytes_release(&extra);
}

static int64_t steerer_after(const struct answer *answer) {
    if (answer->halts)
        return STEERER_NONE;
    return answer->client && answer->client->phase == CLIENT_OPEN ? answer->client->number
                                                                  : STEERER_GONE;
}

void answers_take_receipts(struct server *server) {
    for (struct live_receipt receipt; live_take_receipt(server->live, &receipt);) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the ticket was made from this pointer */
        struct answer *answer = (struct answer *)(uintptr_t)receipt.ticket;
        if (!answer)
            continue;
        if (answer->steered)
            steering_note_receipt(&server->steering, json_string_value(answer->steered),
                                  !receipt.error.status, steerer_after(answer));
        if (!answer->client) {
            destroy(answer);
            continue;
        }
        answer->client->has_receipts = true;
        if (receipt.error.status)
            answer_error(answer, receipt.error.message);
        else
            acknowledge(answer, &receipt);
    }
}

/* Returns false if the answer is not ready. */
static bool write_answer(struct answer *answer, struct writer *writer) {
    struct client *client = answer->client;
    if (answer->awaits == AWAITS_STEP && !client->server->stepping)
        answer_status(answer);
    if (answer->awaits == AWAITS_QUERY)
        query_try_to_answer(answer);
    if (answer->awaits == AWAITS_STATE)
        return broadcast_write_state(client, writer, &answer->id);
    if (answer->awaits != AWAITS_NOTHING)
        return false;
    writer_begin_object(writer, NULL);
    writer_merge(writer, &answer->body);
    answer_end_message(writer, &answer->id);
    return true;
}

void answers_send(struct client *client) {
    const struct server *server = client->server;
    struct bytes out = {0};
    struct writer writer = encoding_writer(client->inbox.encoding, &out);
    client->has_receipts = false;
    for (struct link *next = client->answers.first; next;) {
        struct answer *answer = OWNER_OF(next, struct answer, link);
        next = next->next;
        /* A command sent in a pause waits for the next tick, so later answers may overtake it. */
        bool may_be_overtaken = answer->awaits == AWAITS_RECEIPT && server->clock_stopped;
        if (out.size < MAX_UNANSWERED_BYTES && write_answer(answer, &writer))
            answer_abandon(answer);
        else if (!may_be_overtaken)
            break;
    }
    if (out.size || out.failed)
        client_send_bytes(client, &out);
}

void answers_finish(struct client *client) {
    LIST_EACH (answer, &client->answers, struct answer, link) {
        if (answer->awaits != AWAITS_NOTHING)
            answer_error(answer, "the session has ended");
    }
}
