/* What a client's messages mean. A request to the server is a row of one table; any other message
 * is a command, which the session checks. */
#include "apps/server/hub.h"
#include "base/decimal.h"
#include "runtime/live/cue_json.h"

#include <string.h>

struct server_request {
    struct server *server;
    struct client *client;
    struct answer *answer; /* NULL if the request needs none */
    const char *key;
    const json_t *value;
    struct error error;
};

static enum status expect(struct server_request *request, const char *what) {
    return error_set(&request->error, STATUS_BAD_INPUT, "%s must be %s", request->key, what);
}

static enum status give_status(struct server_request *request) {
    answer_status(request->answer);
    return STATUS_OK;
}

static void give_no_answer(struct server_request *request) {
    answer_abandon(request->answer);
    request->answer = NULL;
}

static enum status read_topic(struct server_request *request, enum topic *topic) {
    const char *name = json_string_value(request->value);
    *topic = text_equal(name, "ops") ? TOPIC_OPS : TOPIC_CUES;
    return *topic == TOPIC_OPS || text_equal(name, "cues") ? STATUS_OK
                                                           : expect(request, "\"cues\" or \"ops\"");
}

static enum status on_subscribe(struct server_request *request) {
    struct client *client = request->client;
    enum topic topic;
    if (read_topic(request, &topic))
        return request->error.status;
    if (topic == TOPIC_OPS) {
        client->subscribes[TOPIC_OPS] = true;
        if (request->answer->id.size)
            return give_status(request);
    } else {
        client->joining = true;
        client->joining_id = request->answer->id;
        request->answer->id = (struct bytes){0};
    }
    give_no_answer(request);
    answers_send(client);
    broadcast_admit(client);
    return STATUS_OK;
}

static enum status on_unsubscribe(struct server_request *request) {
    enum topic topic;
    if (read_topic(request, &topic))
        return request->error.status;
    request->client->subscribes[topic] = false;
    return give_status(request);
}

static enum status on_status(struct server_request *request) {
    return json_is_true(request->value) ? give_status(request) : expect(request, "true");
}

static enum status on_state(struct server_request *request) {
    request->answer->awaits = AWAITS_STATE;
    return json_is_true(request->value) ? STATUS_OK : expect(request, "true");
}

static enum status on_stop(struct server_request *request) {
    if (!json_is_true(request->value))
        return expect(request, "true");
    live_stop(request->server->live);
    request->server->stopping = true;
    request->server->clock_stopped = false;
    return give_status(request);
}

static enum status on_pause(struct server_request *request) {
    struct server *server = request->server;
    if (!json_is_boolean(request->value))
        return expect(request, "true or false");
    server->paused = json_is_true(request->value);
    server->clock_stopped &= server->paused;
    server->stepping = false;
    live_pause(server->live, server->paused);
    return give_status(request);
}

static enum status on_step(struct server_request *request) {
    struct server *server = request->server;
    double ticks = json_is_true(request->value) ? 1 : json_number_value(request->value);
    if (ticks < 1 || ticks > LIVE_STEP_LIMIT || ticks != (double)(int64_t)ticks)
        return error_set(&request->error, STATUS_BAD_INPUT,
                         "step must be a whole number of ticks, from 1 to %d", LIVE_STEP_LIMIT);
    if (live_step(server->live, (int64_t)ticks, &request->error))
        return request->error.status;
    server->paused = server->stepping = true;
    server->clock_stopped = false;
    request->answer->awaits = AWAITS_STEP;
    return STATUS_OK;
}

static enum status on_speed(struct server_request *request) {
    double thousandths = json_number_value(request->value) * 1000 + 0.5;
    char least[DECIMAL_TEXT_SIZE];
    if (thousandths < LIVE_LEAST_SPEED || thousandths >= LIVE_MOST_SPEED + 1)
        return error_set(&request->error, STATUS_BAD_INPUT, "speed must be a number from %s to %d",
                         decimal_format(LIVE_LEAST_SPEED, 3, least), LIVE_MOST_SPEED / 1000);
    if (live_set_speed(request->server->live, (int64_t)thousandths, &request->error))
        return request->error.status;
    request->server->speed = (int64_t)thousandths;
    return give_status(request);
}

static enum status on_reload(struct server_request *request) {
    if (!json_is_true(request->value))
        return expect(request, "true");
    if (!request->server->watcher)
        return error_set(&request->error, STATUS_BAD_INPUT,
                         "only a server that was started with --watch reloads");
    request->answer->awaits = AWAITS_RELOAD;
    request->answer->reload_request = watcher_request(request->server->watcher);
    return STATUS_OK;
}

/* Compares in constant time, whatever the token's bytes and length. */
static bool is_token(struct span token, const json_t *offer) {
    size_t size = json_string_length(offer);
    uint8_t ours[MAX_TOKEN_BYTES] = {0};
    uint8_t theirs[MAX_TOKEN_BYTES] = {0};
    if (!size || size > sizeof theirs)
        return false;
    memcpy(ours, token.data, token.size);
    memcpy(theirs, json_string_value(offer), size);
    volatile size_t difference = size ^ token.size;
    for (size_t i = 0; i < sizeof ours; i++)
        difference |= (size_t)(ours[i] ^ theirs[i]);
    return !difference;
}

static enum status on_token(struct server_request *request) {
    struct span token = request->server->def->token;
    request->client->trusted = !token.size || is_token(token, request->value);
    if (!request->client->trusted)
        return error_set(&request->error, STATUS_BAD_INPUT, "that is not the token");
    struct writer writer = answer_begin(request->answer);
    writer_bool(&writer, "ok", true);
    writer_end_object(&writer);
    return STATUS_OK;
}

static const struct request_type {
    const char *key;
    enum status (*handle)(struct server_request *request);
    bool only_alone; /* commands have this key too, so it is a request only when alone */
} request_types[] = {
    {"token", on_token, false},
    {"subscribe", on_subscribe, false},
    {"unsubscribe", on_unsubscribe, false},
    {"status", on_status, false},
    {"state", on_state, false},
    {"stop", on_stop, false},
    {"pause", on_pause, false},
    {"step", on_step, false},
    {"speed", on_speed, true},
    {"reload", on_reload, false},
};

static const struct request_type *type_of(const json_t *map) {
    for (const struct request_type *type = request_types;
         type < request_types + COUNT_OF(request_types); type++)
        if (json_object_get(map, type->key) && (!type->only_alone || json_object_size(map) == 1))
            return type;
    return NULL;
}

/* Returns the request that a lone key is one edit away from, or NULL. The session would suggest
 * only commands, and no command's name is that close to a request's. */
static const char *suggest_request(json_t *map) {
    struct nearest nearest = {.word = json_object_iter_key(json_object_iter(map))};
    if (json_object_size(map) != 1)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(request_types); i++)
        nearest_offer(&nearest, request_types[i].key);
    nearest_offer(&nearest, "query");
    return nearest.edits <= 1 ? nearest.best : NULL;
}

/* Puts the operation queue in the answer, after "ok" if no acknowledgement will come. */
static enum status put_dump(struct server_request *request, const char *reason, bool with_ok) {
    struct dump dump;
    if (live_dump(request->server->live, &dump, &request->error))
        return request->error.status;
    dump.reason = reason;
    struct writer writer = answer_begin(request->answer);
    if (with_ok)
        writer_bool(&writer, "ok", true);
    cue_json_write_dump(&writer, &dump);
    writer_end_object(&writer);
    return STATUS_OK;
}

static enum status send_command(struct server_request *request,
                                const struct client_message *message, uint64_t ticket) {
    return live_send(request->server->live, (const char *)message->text.data, message->text.size,
                     ticket, &request->error);
}

/* In a pause or a playback no tick will acknowledge a dump soon, so it is answered at once. */
static enum status dump_now(struct server_request *request, const struct client_message *message,
                            const char *reason) {
    if (!live_about(request->server->live)->is_playback && send_command(request, message, 0))
        return request->error.status;
    return put_dump(request, reason, true);
}

static enum status on_command(struct server_request *request,
                              const struct client_message *message) {
    const struct client *client = request->client;
    const char *reason = json_string_value(json_object_get(message->map, "dump"));
    if (client->unanswered > MAX_UNANSWERED || client->unanswered_bytes >= MAX_UNANSWERED_BYTES)
        return error_set(&request->error, STATUS_BAD_INPUT,
                         "too many commands are waiting for the pause to end");
    if (reason && json_object_size(message->map) == 1 &&
        (request->server->paused || live_about(request->server->live)->is_playback))
        return dump_now(request, message, reason);
    if ((reason && put_dump(request, reason, false)) ||
        send_command(request, message, (uintptr_t)request->answer))
        return request->error.status;
    struct answer *answer = request->answer;
    answer->awaits = AWAITS_RECEIPT;
    answer->steered = steering_actor_of(message->map, &answer->halts);
    if (answer->steered)
        steering_note_sent(&request->server->steering, json_string_value(answer->steered));
    return STATUS_OK;
}

/* It is asked when its turn to be answered comes, so it sees the client's earlier commands. */
static enum status on_query(struct server_request *request, const struct client_message *message) {
    bytes_append(&request->answer->body, message->text.data, message->text.size);
    request->answer->awaits = AWAITS_QUERY;
    return STATUS_OK;
}

static enum status handle(struct server_request *request, const struct client_message *message) {
    const struct request_type *type = type_of(message->map);
    if (!request->client->trusted && (!type || type->handle != on_token))
        return error_set(&request->error, STATUS_BAD_INPUT,
                         "this server needs its token first: send {\"token\": TEXT}");
    if (json_object_get(message->map, "query"))
        return on_query(request, message);
    const char *meant = type ? NULL : suggest_request(message->map);
    if (meant)
        return error_set(&request->error, STATUS_BAD_INPUT, "unknown request; did you mean \"%s\"?",
                         meant);
    if (!type)
        return on_command(request, message);
    if (json_object_size(message->map) > 1)
        return error_set(&request->error, STATUS_BAD_INPUT,
                         "send %s in a message of its own, with at most an id", type->key);
    request->key = type->key;
    request->value = json_object_get(message->map, type->key);
    return type->handle(request);
}

void request_handle(struct client *client, struct client_message *message) {
    struct server_request request = {
        .server = client->server, .client = client, .answer = answer_add(client, &message->id)};
    if (!request.answer)
        return;
    if (handle(&request, message))
        answer_error(request.answer, request.error.message);
    if (request.answer)
        answer_count_bytes(request.answer);
    if (!client->trusted)
        client_dismiss(client);
}
