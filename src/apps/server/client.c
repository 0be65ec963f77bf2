/* One connection: reading at a fair pace, writing without waiting, and closing. */
#include "apps/server/hub.h"
#include "base/fixed.h"

#include <stdlib.h>
#include <string.h>

enum {
    BURST = MOST_MESSAGES_A_SECOND / 10,
    LEAST_TURN = 16, /* messages, so that a server that is behind still listens */
    KEEPALIVE_S = 30,
    /* Closing with input unread resets the connection, which can lose the last answer. */
    LINGER_MS = 200,
    SMALL_BYTES = 256, /* what keeping a write costs besides its bytes */
};

struct delivery {
    uv_write_t write;
    struct parcel *parcel;
};

struct parcel *parcel_make(struct server *server, struct bytes *bytes) {
    struct parcel *parcel = bytes->failed ? NULL : malloc(sizeof *parcel);
    if (!parcel) {
        bytes_release(bytes);
        return NULL;
    }
    *parcel = (struct parcel){server, *bytes, 1};
    *bytes = (struct bytes){0};
    server->parcel_bytes += parcel->bytes.size + SMALL_BYTES;
    return parcel;
}

void parcel_release(struct parcel *parcel) {
    if (!parcel || --parcel->holders)
        return;
    parcel->server->parcel_bytes -= parcel->bytes.size + SMALL_BYTES;
    bytes_release(&parcel->bytes);
    free(parcel);
}

static uint64_t now_ms(const struct client *client) {
    return uv_now(&client->server->loop);
}

static void enter_phase(struct client *client, enum client_phase phase) {
    if (client->phase == CLIENT_TALKING)
        steering_note_gone(&client->server->steering, client->number);
    if (phase >= CLIENT_DISMISSED) {
        memset(client->subscribes, 0, sizeof client->subscribes);
        client->joining = false;
    }
    client->phase = phase;
    client->midway_since_ms = 0;
}

static void on_closed(uv_handle_t *handle) {
    struct client *client = handle->data;
    for (struct answer *next = TAILQ_FIRST(&client->answers), *answer; (answer = next);) {
        next = TAILQ_NEXT(answer, link);
        answer_abandon(answer);
    }
    LIST_REMOVE(client, link);
    inbox_release(&client->inbox);
    bytes_release(&client->joining_id);
    free(client);
}

void client_drop(struct client *client) {
    if (client->phase == CLIENT_CLOSED)
        return;
    enter_phase(client, CLIENT_CLOSED);
    client->server->client_count--;
    uv_close(&client->socket.handle, on_closed);
}

void client_dismiss(struct client *client) {
    if (client->phase >= CLIENT_DISMISSED)
        return;
    enter_phase(client, CLIENT_DISMISSED);
    client->leave_by_ms = now_ms(client) + TIME_TO_TAKE_LAST_ANSWERS_MS;
}

/* A client that has gone may have left commands in its socket, and they still count. */
static void stop_writing(struct client *client) {
    client->deaf = true;
    memset(client->subscribes, 0, sizeof client->subscribes);
}

static void on_written(uv_write_t *write, int status) {
    struct delivery *delivery = write->data;
    struct client *client = write->handle->data;
    client->backlog_bytes -= delivery->parcel->bytes.size + SMALL_BYTES;
    parcel_release(delivery->parcel);
    free(delivery);
    if (status)
        stop_writing(client);
}

void client_send(struct client *client, struct parcel *parcel) {
    if (client->phase >= CLIENT_LEAVING || client->deaf)
        return;
    if (!parcel || client->backlog_bytes > MOST_BACKLOG_BYTES + client->state_bytes) {
        client_drop(client);
        return;
    }
    uv_buf_t buffer = {.base = (char *)parcel->bytes.data, .len = parcel->bytes.size};
    int written = uv_try_write(&client->socket.stream, &buffer, 1);
    if (written < 0 && written != UV_EAGAIN) {
        stop_writing(client);
        return;
    }
    buffer.base += written > 0 ? written : 0;
    buffer.len -= written > 0 ? (size_t)written : 0;
    if (!buffer.len)
        return;
    struct delivery *delivery = malloc(sizeof *delivery);
    if (delivery)
        *delivery = (struct delivery){.write.data = delivery, .parcel = parcel};
    if (!delivery || uv_write(&delivery->write, &client->socket.stream, &buffer, 1, on_written)) {
        free(delivery);
        client_drop(client);
        return;
    }
    parcel->holders++;
    client->backlog_bytes += parcel->bytes.size + SMALL_BYTES;
}

void client_send_bytes(struct client *client, struct bytes *bytes) {
    struct parcel *parcel = parcel_make(client->server, bytes);
    client_send(client, parcel);
    parcel_release(parcel);
}

static void refuse(struct client *client, struct bytes *id, const char *why) {
    struct answer *answer = answer_add(client, id);
    if (!answer)
        return;
    answer_error(answer, why);
    answer_weigh(answer);
}

static void turn_away(struct client *client, const char *why) {
    refuse(client, &(struct bytes){0}, why);
    client_dismiss(client);
}

/* False if there was none. */
static bool take_message(struct client *client) {
    struct message message;
    struct error error;
    enum inbox_result result = inbox_take(&client->inbox, &message, &error);
    if (result == INBOX_MESSAGE) {
        client->nonsense = 0;
        request_obey(client, &message);
    } else if (result != INBOX_NOTHING) {
        refuse(client, &message.id, error.message);
        if (result == INBOX_BROKEN || !client->trusted || ++client->nonsense >= MOST_NONSENSE)
            client_dismiss(client);
    }
    message_release(&message);
    return result != INBOX_NOTHING;
}

/* In a pause no receipt will make room, and the next message may be the one that ends it. */
static bool may_speak(const struct client *client) {
    int room = client->server->paused ? 2 : 1;
    return client->allowance > 0 && !client->joining && !client->server->ended &&
           client->unanswered < (size_t)room * MOST_UNANSWERED &&
           client->unanswered_bytes < (size_t)room * MOST_UNANSWERED_BYTES;
}

/* True if it took all that has come. */
static bool take_messages(struct client *client) {
    for (int turn = 0; client->phase == CLIENT_TALKING; turn++) {
        if (!may_speak(client) ||
            (turn >= LEAST_TURN && uv_hrtime() >= client->server->next_frame_ns)) {
            client->midway_since_ms = 0;
            return false;
        }
        if (!take_message(client))
            break;
        client->allowance--;
        client->midway_since_ms = 0;
    }
    if (client->phase != CLIENT_TALKING)
        return true;
    if (client->inbox.ended)
        enter_phase(client, CLIENT_LISTENING);
    else if (!inbox_is_midway(&client->inbox))
        client->midway_since_ms = 0;
    else if (!client->midway_since_ms)
        client->midway_since_ms = now_ms(client);
    return true;
}

static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    struct server *server = ((struct client *)handle->data)->server;
    *buffer = uv_buf_init(server->received, sizeof server->received);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    struct client *client = stream->data;
    if (size < 0)
        client->inbox.ended = true;
    else if (client->phase == CLIENT_TALKING)
        inbox_add(&client->inbox, (struct span){(const uint8_t *)buffer->base, (size_t)size});
    if (size < 0 && size != UV_EOF)
        stop_writing(client);
    client_serve(client);
}

static void set_reading(struct client *client, bool reading) {
    if (reading == client->reading || client->phase == CLIENT_CLOSED)
        return;
    client->reading = reading;
    if (!reading)
        uv_read_stop(&client->socket.stream);
    else if (uv_read_start(&client->socket.stream, lend_buffer, on_read))
        client_drop(client);
}

static void on_shut_down(uv_shutdown_t *shutdown, int status) {
    struct client *client = shutdown->handle->data;
    if (status || client->inbox.ended)
        client_drop(client);
    else
        client->leave_by_ms = now_ms(client) + LINGER_MS;
}

static void leave_if_done(struct client *client) {
    bool wants_more = client->subscribes[TOPIC_CUES] || client->subscribes[TOPIC_OPS];
    if (client->phase == CLIENT_LISTENING && client->deaf)
        client_drop(client);
    if (client->unanswered)
        return;
    if (client->phase == CLIENT_LISTENING && !wants_more && !client->backlog_bytes)
        client_dismiss(client);
    if (client->phase != CLIENT_DISMISSED)
        return;
    enter_phase(client, CLIENT_LEAVING);
    if (uv_shutdown(&client->shutdown, &client->socket.stream, on_shut_down))
        client_drop(client);
}

void client_serve(struct client *client) {
    if (client->phase == CLIENT_CLOSED)
        return;
    broadcast_admit(client);
    bool drained = take_messages(client);
    answers_send(client);
    leave_if_done(client);
    /* What is not read waits in the socket, and in the end makes the client wait. */
    set_reading(client, drained && !client->inbox.ended);
}

void client_tend(struct client *client, uint64_t elapsed_ns) {
    uint64_t now = now_ms(client);
    int64_t earned = (int64_t)(elapsed_ns / (1000000000 / MOST_MESSAGES_A_SECOND));
    client->allowance = fixed_min(client->allowance + earned, BURST);
    if (client->leave_by_ms && now >= client->leave_by_ms)
        client_drop(client);
    else if (client->phase == CLIENT_TALKING && !client->trusted &&
             now >= client->connected_ms + TIME_TO_AUTHENTICATE_MS)
        turn_away(client, "no token came in time");
    else if (client->midway_since_ms && now >= client->midway_since_ms + TIME_TO_FINISH_MESSAGE_MS)
        turn_away(client, "the rest of a message did not come in time; JSON needs a line feed");
    client_serve(client);
}

void client_accept(struct server *server, uv_stream_t *listener) {
    struct client *client = malloc(sizeof *client);
    if (!client) {
        /* libuv would offer no more connections until this one was taken. */
        live_stop(server->live);
        return;
    }
    *client = (struct client){.server = server,
                              .number = ++server->clients_ever,
                              .trusted = !server->def->token.size,
                              .connected_ms = uv_now(&server->loop),
                              .allowance = BURST};
    TAILQ_INIT(&client->answers);
    LIST_INSERT_HEAD(&server->clients, client, link);
    server->client_count++;
    if (listener->type == UV_TCP) {
        uv_tcp_init(&server->loop, &client->socket.tcp);
        uv_tcp_nodelay(&client->socket.tcp, true);
    } else {
        uv_pipe_init(&server->loop, &client->socket.pipe, false);
    }
    client->socket.handle.data = client;
    if (uv_accept(listener, &client->socket.stream)) {
        client_drop(client);
    } else if (server->client_count > server->most_clients) {
        refuse(client, &(struct bytes){0}, "the server has too many connections");
        answers_send(client);
        client_drop(client);
    } else if (listener->type == UV_TCP) {
        uv_tcp_keepalive(&client->socket.tcp, true, KEEPALIVE_S);
    }
    client_serve(client);
}
