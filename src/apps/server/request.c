/* What a client's messages mean. A request to the server is a row of one table; any other message
 * is a command, and the session's to judge. */
#include "apps/server/hub.h"
#include "base/decimal.h"
#include "base/text.h"
#include "runtime/live/cue_json.h"

#include <string.h>

struct asking {
    struct server *server;
    struct client *client;
    struct answer *answer; /* NULL if the request has given it up */
    const char *key;
    const json_t *value;
    struct error error;
};

static enum status expect(struct asking *asking, const char *what) {
    return error_set(&asking->error, STATUS_BAD_INPUT, "%s must be %s", asking->key, what);
}

static enum status give_status(struct asking *asking) {
    answer_status(asking->answer);
    return STATUS_OK;
}

static void give_no_answer(struct asking *asking) {
    answer_abandon(asking->answer);
    asking->answer = NULL;
}

static enum status read_topic(struct asking *asking, enum topic *topic) {
    const char *name = json_string_value(asking->value);
    *topic = text_equal(name, "ops") ? TOPIC_OPS : TOPIC_CUES;
    return *topic == TOPIC_OPS || text_equal(name, "cues") ? STATUS_OK
                                                           : expect(asking, "\"cues\" or \"ops\"");
}

static enum status on_subscribe(struct asking *asking) {
    struct client *client = asking->client;
    enum topic topic;
    if (read_topic(asking, &topic))
        return asking->error.status;
    if (topic == TOPIC_OPS) {
        client->subscribes[TOPIC_OPS] = true;
        if (asking->answer->id.size)
            return give_status(asking);
    } else {
        client->joining = true;
        client->joining_id = asking->answer->id;
        asking->answer->id = (struct bytes){0};
    }
    give_no_answer(asking);
    answers_send(client);
    broadcast_admit(client);
    return STATUS_OK;
}

static enum status on_unsubscribe(struct asking *asking) {
    enum topic topic;
    if (read_topic(asking, &topic))
        return asking->error.status;
    asking->client->subscribes[topic] = false;
    return give_status(asking);
}

static enum status on_status(struct asking *asking) {
    return json_is_true(asking->value) ? give_status(asking) : expect(asking, "true");
}

static enum status on_state(struct asking *asking) {
    asking->answer->awaits = AWAITS_STATE;
    return json_is_true(asking->value) ? STATUS_OK : expect(asking, "true");
}

static enum status on_stop(struct asking *asking) {
    if (!json_is_true(asking->value))
        return expect(asking, "true");
    live_stop(asking->server->live);
    asking->server->stopping = true;
    asking->server->standing = false;
    return give_status(asking);
}

static enum status on_pause(struct asking *asking) {
    struct server *server = asking->server;
    if (!json_is_boolean(asking->value))
        return expect(asking, "true or false");
    server->paused = json_is_true(asking->value);
    server->standing &= server->paused;
    server->stepping = false;
    live_pause(server->live, server->paused);
    return give_status(asking);
}

static enum status on_step(struct asking *asking) {
    struct server *server = asking->server;
    double ticks = json_is_true(asking->value) ? 1 : json_number_value(asking->value);
    if (ticks < 1 || ticks > LIVE_STEP_LIMIT || ticks != (double)(int64_t)ticks)
        return error_set(&asking->error, STATUS_BAD_INPUT,
                         "step must be a whole number of ticks, from 1 to %d", LIVE_STEP_LIMIT);
    if (live_step(server->live, (int64_t)ticks, &asking->error))
        return asking->error.status;
    server->paused = server->stepping = true;
    server->standing = false;
    asking->answer->awaits = AWAITS_STEP;
    return STATUS_OK;
}

static enum status on_speed(struct asking *asking) {
    double thousandths = json_number_value(asking->value) * 1000 + 0.5;
    char least[DECIMAL_TEXT_SIZE];
    if (thousandths < LIVE_LEAST_SPEED || thousandths >= LIVE_MOST_SPEED + 1)
        return error_set(&asking->error, STATUS_BAD_INPUT, "speed must be a number from %s to %d",
                         decimal_format(LIVE_LEAST_SPEED, 3, least), LIVE_MOST_SPEED / 1000);
    if (live_set_speed(asking->server->live, (int64_t)thousandths, &asking->error))
        return asking->error.status;
    asking->server->speed = (int64_t)thousandths;
    return give_status(asking);
}

/* The time that it takes depends on neither the token's bytes nor its length. */
static bool is_token(struct span token, const json_t *offer) {
    size_t size = json_string_length(offer);
    uint8_t ours[MOST_TOKEN_BYTES] = {0};
    uint8_t theirs[MOST_TOKEN_BYTES] = {0};
    if (!size || size > sizeof theirs)
        return false;
    memcpy(ours, token.data, token.size);
    memcpy(theirs, json_string_value(offer), size);
    volatile size_t difference = size ^ token.size;
    for (size_t i = 0; i < sizeof ours; i++)
        difference |= (size_t)(ours[i] ^ theirs[i]);
    return !difference;
}

static enum status on_token(struct asking *asking) {
    struct span token = asking->server->def->token;
    asking->client->trusted = !token.size || is_token(token, asking->value);
    if (!asking->client->trusted)
        return error_set(&asking->error, STATUS_BAD_INPUT, "that is not the token");
    bytes_append_text(&asking->answer->json, "{\"ok\":true}");
    return STATUS_OK;
}

static const struct request_form {
    const char *key;
    enum status (*obey)(struct asking *asking);
    bool is_also_steps; /* a key that steps have too */
} request_forms[] = {
    {"token", on_token, false},
    {"subscribe", on_subscribe, false},
    {"unsubscribe", on_unsubscribe, false},
    {"status", on_status, false},
    {"state", on_state, false},
    {"stop", on_stop, false},
    {"pause", on_pause, false},
    {"step", on_step, false},
    {"speed", on_speed, true},
};

static const struct request_form *form_of(const json_t *map) {
    for (const struct request_form *form = request_forms;
         form < request_forms + COUNT_OF(request_forms); form++)
        if (json_object_get(map, form->key) && (!form->is_also_steps || json_object_size(map) == 1))
            return form;
    return NULL;
}

/* The session would offer only its own commands. None of those is this near to a request. */
static const char *request_meant(json_t *map) {
    struct nearest nearest = {.word = json_object_iter_key(json_object_iter(map))};
    if (json_object_size(map) != 1)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(request_forms); i++)
        nearest_offer(&nearest, request_forms[i].key);
    return nearest.edits <= 1 ? nearest.best : NULL;
}

static enum status put_dump(struct asking *asking, const char *reason) {
    struct dump dump;
    if (live_dump(asking->server->live, &dump, &asking->error))
        return asking->error.status;
    dump.reason = reason;
    cue_json_put_dump(&asking->answer->json, &dump);
    return STATUS_OK;
}

static enum status send_command(struct asking *asking, const struct message *message,
                                uint64_t ticket) {
    return live_send(asking->server->live, (const char *)message->text.data, message->text.size,
                     ticket, &asking->error);
}

/* With no tick in sight to record it, the queue is shown at once. */
static enum status dump_now(struct asking *asking, const struct message *message,
                            const char *reason) {
    if (!live_about(asking->server->live)->is_playback && send_command(asking, message, 0))
        return asking->error.status;
    bytes_append_text(&asking->answer->json, "{\"ok\":true");
    enum status status = put_dump(asking, reason);
    bytes_append_text(&asking->answer->json, "}");
    return status;
}

static enum status on_command(struct asking *asking, const struct message *message) {
    const struct client *client = asking->client;
    const char *reason = json_string_value(json_object_get(message->map, "dump"));
    if (client->unanswered > MOST_UNANSWERED || client->unanswered_bytes >= MOST_UNANSWERED_BYTES)
        return error_set(&asking->error, STATUS_BAD_INPUT,
                         "too many commands are waiting for the pause to end");
    if (reason && json_object_size(message->map) == 1 &&
        (asking->server->paused || live_about(asking->server->live)->is_playback))
        return dump_now(asking, message, reason);
    if ((reason && put_dump(asking, reason)) ||
        send_command(asking, message, (uintptr_t)asking->answer))
        return asking->error.status;
    struct answer *answer = asking->answer;
    answer->awaits = AWAITS_RECEIPT;
    answer->steered = steering_actor_of(message->map, &answer->halts);
    if (answer->steered)
        steering_note_sent(&asking->server->steering, json_string_value(answer->steered));
    return STATUS_OK;
}

static enum status obey(struct asking *asking, const struct message *message) {
    const struct request_form *form = form_of(message->map);
    if (!asking->client->trusted && (!form || form->obey != on_token))
        return error_set(&asking->error, STATUS_BAD_INPUT,
                         "this server needs its token first: send {\"token\": TEXT}");
    const char *meant = form ? NULL : request_meant(message->map);
    if (meant)
        return error_set(&asking->error, STATUS_BAD_INPUT, "unknown request; did you mean \"%s\"?",
                         meant);
    if (!form)
        return on_command(asking, message);
    if (json_object_size(message->map) > 1)
        return error_set(&asking->error, STATUS_BAD_INPUT,
                         "send %s in a message of its own, with at most an id", form->key);
    asking->key = form->key;
    asking->value = json_object_get(message->map, form->key);
    return form->obey(asking);
}

void request_obey(struct client *client, struct message *message) {
    struct asking asking = {
        .server = client->server, .client = client, .answer = answer_add(client, &message->id)};
    if (!asking.answer)
        return;
    if (obey(&asking, message))
        answer_error(asking.answer, asking.error.message);
    if (asking.answer)
        answer_weigh(asking.answer);
    if (!client->trusted)
        client_dismiss(client);
}
