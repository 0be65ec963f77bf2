/* A client's answers: what each waits for, and sending them in the order asked. */
#include "apps/server/hub.h"
#include "record/json.h"
#include "runtime/live/cue_json.h"

#include <stdlib.h>

struct answer *answer_add(struct client *client, struct bytes *id) {
    struct answer *answer = malloc(sizeof *answer);
    if (!answer) {
        client_drop(client);
        return NULL;
    }
    *answer = (struct answer){.client = client, .id = *id};
    *id = (struct bytes){0};
    TAILQ_INSERT_TAIL(&client->answers, answer, link);
    client->unanswered++;
    return answer;
}

void answer_weigh(struct answer *answer) {
    answer->weight = answer->id.size + answer->json.size + json_string_length(answer->steered);
    answer->client->unanswered_bytes += answer->weight;
}

static void destroy(struct answer *answer) {
    bytes_release(&answer->id);
    bytes_release(&answer->json);
    json_decref(answer->steered);
    free(answer);
}

void answer_abandon(struct answer *answer) {
    struct client *client = answer->client;
    TAILQ_REMOVE(&client->answers, answer, link);
    client->unanswered--;
    client->unanswered_bytes -= answer->weight;
    answer->client = NULL;
    if (answer->awaits != AWAITS_RECEIPT)
        destroy(answer);
}

void answer_error(struct answer *answer, const char *text) {
    answer->awaits = AWAITS_NOTHING;
    answer->json.size = 0;
    bytes_append_text(&answer->json, "{\"error\":");
    cue_json_put_message(&answer->json, text);
    bytes_append_text(&answer->json, "}");
}

void answer_status(struct answer *answer) {
    const struct server *server = answer->client->server;
    struct bytes *json = &answer->json;
    answer->awaits = AWAITS_NOTHING;
    bytes_append_text(json, "{\"ok\":true");
    cue_json_put_session(json, live_about(server->live));
    cue_json_put_number(json, "tick", server->tick, 0);
    cue_json_put_member(json, "at_ms", &type_time, &server->at_us);
    cue_json_put_member(json, "paused", &type_bool, &server->paused);
    cue_json_put_member(json, "speed", &type_milli, &server->speed);
    cue_json_put_number(json, "clients", (int64_t)server->client_count, 0);
    cue_json_put_number(json, "missed_ticks", server->missed_ticks, 0);
    bytes_append_text(json, "}");
}

static void acknowledge(struct answer *answer, const struct live_receipt *receipt) {
    struct bytes json = {.failed = answer->json.failed};
    bytes_append_text(&json, "{\"ack\":");
    json_put_decimal(&json, receipt->input, 0);
    cue_json_put_number(&json, "tick", receipt->tick, 0);
    if (answer->json.size)
        bytes_append(&json, answer->json.data, answer->json.size);
    bytes_append_text(&json, "}");
    bytes_release(&answer->json);
    answer->json = json;
    answer->awaits = AWAITS_NOTHING;
}

static int64_t steerer_after(const struct answer *answer) {
    if (answer->halts)
        return STEERER_NONE;
    return answer->client && answer->client->phase == CLIENT_TALKING ? answer->client->number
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

/* False if it is not ready. */
static bool put_answer(struct answer *answer, struct bytes *out) {
    struct client *client = answer->client;
    if (answer->awaits == AWAITS_STEP && !client->server->stepping)
        answer_status(answer);
    if (answer->awaits == AWAITS_STATE)
        return broadcast_put_state(client, out, bytes_span(&answer->id));
    if (answer->awaits != AWAITS_NOTHING)
        return false;
    out->failed |= answer->json.failed || answer->id.failed;
    if (!out->failed)
        wire_put(out, client->inbox.encoding, bytes_span(&answer->json), bytes_span(&answer->id));
    return true;
}

void answers_send(struct client *client) {
    const struct server *server = client->server;
    struct bytes out = {0};
    client->has_receipts = false;
    for (struct answer *next = TAILQ_FIRST(&client->answers), *answer; (answer = next);) {
        next = TAILQ_NEXT(answer, link);
        /* A command sent in a pause waits for a tick, perhaps for long, and holds nothing up. */
        bool may_be_passed = answer->awaits == AWAITS_RECEIPT && server->standing;
        if (out.size < MOST_UNANSWERED_BYTES && put_answer(answer, &out))
            answer_abandon(answer);
        else if (!may_be_passed)
            break;
    }
    if (out.size || out.failed)
        client_send_bytes(client, &out);
}

void answers_finish(struct client *client) {
    struct answer *answer = NULL;
    TAILQ_FOREACH(answer, &client->answers, link) {
        if (answer->awaits != AWAITS_NOTHING)
            answer_error(answer, "the session has ended");
    }
}
