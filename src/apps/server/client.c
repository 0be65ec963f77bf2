/* One connection: reading at a fair pace, writing without waiting, and closing. */
#include "apps/server/hub.h"

#include <stdlib.h>
#include <string.h>

enum {
    BURST = MAX_MESSAGES_A_SECOND / 10,
    MIN_TURN = 16, /* messages, so that a server that is behind still reads some */
    KEEPALIVE_S = 30,
    /* Closing with input unread resets the connection, which can lose the last answer. */
    LINGER_MS = 200,
    WRITE_OVERHEAD_BYTES = 256, /* the memory that a queued write costs besides its bytes */
};

struct queued_write {
    uv_write_t write;
    struct send_buffer *buffer;
};

struct send_buffer *send_buffer_make(struct server *server, struct bytes *bytes) {
    struct send_buffer *buffer = bytes->failed ? NULL : malloc(sizeof *buffer);
    if (!buffer) {
        bytes_release(bytes);
        return NULL;
    }
    *buffer = (struct send_buffer){server, *bytes, 1};
    *bytes = (struct bytes){0};
    server->send_buffer_bytes += buffer->bytes.size + WRITE_OVERHEAD_BYTES;
    return buffer;
}

void send_buffer_release(struct send_buffer *buffer) {
    if (!buffer || --buffer->references)
        return;
    buffer->server->send_buffer_bytes -= buffer->bytes.size + WRITE_OVERHEAD_BYTES;
    bytes_release(&buffer->bytes);
    free(buffer);
}

static uint64_t now_ms(const struct client *client) {
    return uv_now(client->server->loop);
}

static void enter_phase(struct client *client, enum client_phase phase) {
    if (client->phase == CLIENT_OPEN)
        steering_note_gone(&client->server->steering, client->number);
    if (phase >= CLIENT_DISMISSED) {
        memset(client->subscribes, 0, sizeof client->subscribes);
        client->joining = false;
    }
    client->phase = phase;
    client->partial_since_ms = 0;
}

static void on_closed(uv_handle_t *handle) {
    struct client *client = handle->data;
    while (client->answers.first)
        answer_abandon(OWNER_OF(client->answers.first, struct answer, link));
    list_remove(&client->server->clients, &client->link);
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
    client->close_by_ms = now_ms(client) + TIME_TO_TAKE_LAST_ANSWERS_MS;
}

/* A client that has gone may have left commands in its socket, and they still count. */
static void stop_writing(struct client *client) {
    client->write_failed = true;
    memset(client->subscribes, 0, sizeof client->subscribes);
}

static void on_written(uv_write_t *write, int status) {
    struct queued_write *queued = write->data;
    struct client *client = write->handle->data;
    client->backlog_bytes -= queued->buffer->bytes.size + WRITE_OVERHEAD_BYTES;
    send_buffer_release(queued->buffer);
    free(queued);
    if (status)
        stop_writing(client);
}

void client_send(struct client *client, struct send_buffer *buffer) {
    if (client->phase >= CLIENT_SHUTTING_DOWN || client->write_failed)
        return;
    if (!buffer || client->backlog_bytes > MAX_BACKLOG_BYTES + client->state_bytes) {
        client_drop(client);
        return;
    }
    uv_buf_t rest = {.base = (char *)buffer->bytes.data, .len = buffer->bytes.size};
    int written = uv_try_write(&client->socket.stream, &rest, 1);
    if (written < 0 && written != UV_EAGAIN) {
        stop_writing(client);
        return;
    }
    rest.base += written > 0 ? written : 0;
    rest.len -= written > 0 ? (size_t)written : 0;
    if (!rest.len)
        return;
    struct queued_write *queued = malloc(sizeof *queued);
    if (queued)
        *queued = (struct queued_write){.write.data = queued, .buffer = buffer};
    if (!queued || uv_write(&queued->write, &client->socket.stream, &rest, 1, on_written)) {
        free(queued);
        client_drop(client);
        return;
    }
    buffer->references++;
    client->backlog_bytes += buffer->bytes.size + WRITE_OVERHEAD_BYTES;
}

void client_send_bytes(struct client *client, struct bytes *bytes) {
    struct send_buffer *buffer = send_buffer_make(client->server, bytes);
    client_send(client, buffer);
    send_buffer_release(buffer);
}

static void refuse(struct client *client, struct bytes *id, const char *why) {
    struct answer *answer = answer_add(client, id);
    if (!answer)
        return;
    answer_error(answer, why);
    answer_count_bytes(answer);
}

static void refuse_and_dismiss(struct client *client, const char *why) {
    refuse(client, &(struct bytes){0}, why);
    client_dismiss(client);
}

/* Handles the next message. Returns false if there is none. */
static bool take_message(struct client *client) {
    struct client_message message;
    struct error error;
    enum inbox_result result = inbox_take(&client->inbox, &message, &error);
    if (result == INBOX_MESSAGE) {
        client->invalid_messages = 0;
        request_handle(client, &message);
    } else if (result != INBOX_NOTHING) {
        refuse(client, &message.id, error.message);
        if (result == INBOX_BROKEN || !client->trusted ||
            ++client->invalid_messages >= MAX_INVALID_MESSAGES)
            client_dismiss(client);
    }
    client_message_release(&message);
    return result != INBOX_NOTHING;
}

/* The limits double in a pause: no receipt will come to make room, and the next message may be
 * the one that ends the pause. */
static bool may_take_message(const struct client *client) {
    int room = client->server->paused ? 2 : 1;
    return client->allowance > 0 && !client->joining && !client->server->ended &&
           client->unanswered < (size_t)room * MAX_UNANSWERED &&
           client->unanswered_bytes < (size_t)room * MAX_UNANSWERED_BYTES;
}

/* Returns whether every message received so far has been handled. */
static bool take_messages(struct client *client) {
    for (int turn = 0; client->phase == CLIENT_OPEN; turn++) {
        if (!may_take_message(client) ||
            (turn >= MIN_TURN && uv_hrtime() >= client->server->next_frame_ns)) {
            client->partial_since_ms = 0;
            return false;
        }
        if (!take_message(client))
            break;
        client->allowance--;
        client->partial_since_ms = 0;
    }
    if (client->phase != CLIENT_OPEN)
        return true;
    if (client->inbox.ended)
        enter_phase(client, CLIENT_INPUT_ENDED);
    else if (!inbox_has_partial_message(&client->inbox))
        client->partial_since_ms = 0;
    else if (!client->partial_since_ms)
        client->partial_since_ms = now_ms(client);
    return true;
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    struct server *server = ((struct client *)handle->data)->server;
    *buffer = uv_buf_init(server->received, sizeof server->received);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    struct client *client = stream->data;
    if (size < 0)
        client->inbox.ended = true;
    else if (client->phase == CLIENT_OPEN)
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
    else if (uv_read_start(&client->socket.stream, on_allocate, on_read))
        client_drop(client);
}

static void on_shut_down(uv_shutdown_t *shutdown, int status) {
    struct client *client = shutdown->handle->data;
    if (status || client->inbox.ended)
        client_drop(client);
    else
        client->close_by_ms = now_ms(client) + LINGER_MS;
}

static void close_if_done(struct client *client) {
    bool wants_more = client->subscribes[TOPIC_CUES] || client->subscribes[TOPIC_OPS];
    if (client->phase == CLIENT_INPUT_ENDED && client->write_failed)
        client_drop(client);
    if (client->unanswered)
        return;
    if (client->phase == CLIENT_INPUT_ENDED && !wants_more && !client->backlog_bytes)
        client_dismiss(client);
    if (client->phase != CLIENT_DISMISSED)
        return;
    enter_phase(client, CLIENT_SHUTTING_DOWN);
    if (uv_shutdown(&client->shutdown, &client->socket.stream, on_shut_down))
        client_drop(client);
}

void client_serve(struct client *client) {
    if (client->phase == CLIENT_CLOSED)
        return;
    broadcast_admit(client);
    bool drained = take_messages(client);
    answers_send(client);
    close_if_done(client);
    /* Backpressure: unread bytes fill the socket, and then block the client. */
    set_reading(client, drained && !client->inbox.ended);
}

void client_update(struct client *client, uint64_t elapsed_ns) {
    uint64_t now = now_ms(client);
    int64_t earned = (int64_t)(elapsed_ns / (1000000000 / MAX_MESSAGES_A_SECOND));
    client->allowance = fixed_min(client->allowance + earned, BURST);
    if (client->close_by_ms && now >= client->close_by_ms)
        client_drop(client);
    else if (client->phase == CLIENT_OPEN && !client->trusted &&
             now >= client->connected_ms + TIME_TO_AUTHENTICATE_MS)
        refuse_and_dismiss(client, "no token came in time");
    else if (client->partial_since_ms &&
             now >= client->partial_since_ms + TIME_TO_FINISH_MESSAGE_MS)
        refuse_and_dismiss(client,
                           "the rest of a message did not come in time; JSON needs a line feed");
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
                              .number = ++server->last_client_number,
                              .trusted = !server->def->token.size,
                              .connected_ms = uv_now(server->loop),
                              .allowance = BURST};
    list_insert(&server->clients, server->clients.first, &client->link);
    server->client_count++;
    if (listener->type == UV_TCP) {
        uv_tcp_init(server->loop, &client->socket.tcp);
        uv_tcp_nodelay(&client->socket.tcp, true);
    } else {
        uv_pipe_init(server->loop, &client->socket.pipe, false);
    }
    client->socket.handle.data = client;
    if (uv_accept(listener, &client->socket.stream)) {
        client_drop(client);
    } else if (server->client_count > server->max_clients) {
        refuse(client, &(struct bytes){0}, "the server has too many connections");
        answers_send(client);
        client_drop(client);
    } else if (listener->type == UV_TCP) {
        uv_tcp_keepalive(&client->socket.tcp, true, KEEPALIVE_S);
    }
    client_serve(client);
}
