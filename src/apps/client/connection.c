/* Connecting, sending and receiving. Every callback stops the loop, so that the call which is
 * waiting can look at what has changed. */
#include "apps/client/connection.h"

#include "base/decimal.h"
#include "platform/clock.h"
#include "platform/file.h"
#include "platform/program/socket.h"
#include "record/writer.h"

#include <string.h>

enum {
    READ_BYTES = 64 << 10,
    MAX_LINE_BYTES = 512 << 20, /* the state of a million entities is well within this */
    UNDER_WAY = 1,
};

bool connection_is_address(const char *text) {
    const char *path = address_unix_path(text);
    const char *colon = strrchr(text, ':');
    const char *port = colon ? colon + 1 : text;
    if (*text == '{' || strstr(text, ": "))
        return false;
    /* `dump a/b` is a request, and `my games/a.sock` is not. */
    if (path || strchr(text, '/'))
        return (path && path != text) || !strchr(text, ' ') || file_exists(text);
    return *port && !port[strspn(port, "0123456789")] && !strchr(text, ' ');
}

static void on_timeout(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

/* Runs the loop until something happens or the deadline comes. Returns false if the deadline had
 * already passed, having still looked once for what is ready. */
static bool run_loop(struct connection *connection, int64_t deadline_us) {
    uv_loop_t *loop = connection->timer.loop;
    int64_t left_ms = fixed_max((deadline_us - clock_now_us() + 999) / 1000, 0);
    uv_update_time(loop);
    uv_timer_start(&connection->timer, on_timeout, (uint64_t)left_ms, 0);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_timer_stop(&connection->timer);
    return left_ms > 0;
}

static void finish_request(uv_stream_t *stream, int outcome) {
    ((struct connection *)stream->data)->outcome = outcome;
    uv_stop(stream->loop);
}

static void on_connected(uv_connect_t *request, int outcome) {
    finish_request(request->handle, outcome);
}

static void on_written(uv_write_t *request, int outcome) {
    finish_request(request->handle, outcome);
}

/* Waits for the connect or the write that has been started. Returns 0 or a libuv error. */
static int await_request(struct connection *connection) {
    int64_t deadline_us = clock_now_us() + connection->def->timeout_ms * 1000;
    connection->outcome = UNDER_WAY;
    for (bool in_time = true; in_time && connection->outcome == UNDER_WAY;)
        in_time = run_loop(connection, deadline_us);
    return connection->outcome == UNDER_WAY ? UV_ETIMEDOUT : connection->outcome;
}

/* Drops what has been parsed, and offers the room after the rest. With no room, libuv reports an
 * error to on_read. */
static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    struct connection *connection = handle->data;
    struct bytes *received = &connection->received;
    if (connection->taken)
        memmove(received->data, received->data + connection->taken,
                received->size - connection->taken);
    received->size -= connection->taken;
    connection->searched -= connection->taken;
    connection->taken = 0;
    uint8_t *room = received->size > MAX_LINE_BYTES ? NULL : bytes_reserve(received, READ_BYTES);
    *buffer = uv_buf_init((char *)room, room ? READ_BYTES : 0);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    (void)buffer;
    struct connection *connection = stream->data;
    if (size >= 0) {
        connection->received.size += (size_t)size;
    } else {
        connection->at_end_of_file = true;
        uv_read_stop(stream);
    }
    uv_stop(stream->loop);
}

/* One turn of the loop finishes the closing, and cancels any request. */
static void close_handle(uv_handle_t *handle) {
    if (!handle->loop || uv_is_closing(handle))
        return;
    uv_close(handle, NULL);
    uv_run(handle->loop, UV_RUN_NOWAIT);
}

static enum status fail_to_connect(const struct connection *connection, int failure,
                                   struct error *error) {
    return error_set(error, STATUS_IO, "cannot connect to %s: %s; is `troupe serve` running there?",
                     connection->def->address, uv_strerror(failure));
}

static enum status connect_unix(struct connection *connection, const char *path,
                                struct error *error) {
    if (socket_check_path(path, error))
        return error->status;
    uv_pipe_init(connection->timer.loop, &connection->socket.pipe, false);
    connection->socket.handle.data = connection;
    uv_pipe_connect(&connection->request.connect, &connection->socket.pipe, path, on_connected);
    int failure = await_request(connection);
    return failure ? fail_to_connect(connection, failure, error) : STATUS_OK;
}

/* Returns 0 or a libuv error. */
static int try_tcp(struct connection *connection, const struct sockaddr *address) {
    uv_tcp_t *tcp = &connection->socket.tcp;
    close_handle(&connection->socket.handle);
    uv_tcp_init(connection->timer.loop, tcp);
    uv_tcp_nodelay(tcp, true);
    tcp->data = connection;
    int failure = uv_tcp_connect(&connection->request.connect, tcp, address, on_connected);
    return failure ? failure : await_request(connection);
}

static enum status connect_tcp(struct connection *connection, struct error *error) {
    struct tcp_address address;
    if (!address_parse_tcp(connection->def->address, &address) || !address.port)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is not an address; give HOST:PORT, with a port from 1 to 65535, or "
                         "unix:PATH",
                         connection->def->address);
    struct addrinfo *found = NULL;
    int failure = address_resolve(connection->timer.loop, &address, &found);
    for (const struct addrinfo *each = found; each; each = failure ? each->ai_next : NULL)
        failure = try_tcp(connection, each->ai_addr);
    uv_freeaddrinfo(found);
    return failure ? fail_to_connect(connection, failure, error) : STATUS_OK;
}

static enum status send_token(struct connection *connection, struct error *error) {
    struct bytes line = {0};
    struct writer writer = writer_json(&line);
    json_t *answer = NULL;
    writer_begin_object(&writer, NULL);
    writer_text(&writer, "token", connection->def->token);
    writer_end_object(&writer);
    writer_end_line(&writer);
    enum status status = line.failed
                             ? error_no_memory(error)
                             : connection_ask(connection, bytes_span(&line), &answer, error);
    if (json_object_get(answer, "error"))
        status =
            error_set(error, STATUS_BAD_INPUT, "%s refused the token", connection->def->address);
    json_decref(answer);
    bytes_release(&line);
    return status;
}

enum status connection_open(struct connection *connection, uv_loop_t *loop,
                            const struct connection_def *def, struct error *error) {
    const char *path = address_unix_path(def->address);
    *connection = (struct connection){.def = def};
    uv_timer_init(loop, &connection->timer);
    enum status status =
        path ? connect_unix(connection, path, error) : connect_tcp(connection, error);
    int failure = status ? 0 : uv_read_start(&connection->socket.stream, on_allocate, on_read);
    if (failure)
        status = fail_to_connect(connection, failure, error);
    if (!status && def->token)
        status = send_token(connection, error);
    if (status)
        connection_close(connection);
    return status;
}

void connection_close(struct connection *connection) {
    close_handle(&connection->socket.handle);
    close_handle((uv_handle_t *)&connection->timer);
    bytes_release(&connection->sending);
    bytes_release(&connection->received);
    *connection = (struct connection){0};
}

static enum status fail_closed(const struct connection *connection, struct error *error) {
    return error_set(error, STATUS_IO, "%s closed the connection", connection->def->address);
}

enum status connection_fail_silent(const struct connection *connection, struct error *error) {
    char seconds[DECIMAL_TEXT_SIZE];
    if (connection->ended)
        return fail_closed(connection, error);
    return error_set(error, STATUS_IO, "%s did not answer within %s s; --timeout waits longer",
                     connection->def->address,
                     decimal_format(connection->def->timeout_ms, 3, seconds));
}

enum status connection_send(struct connection *connection, struct span line, struct error *error) {
    /* A write that times out is still queued, so it needs bytes that last until the close. */
    struct bytes *copy = &connection->sending;
    copy->size = 0;
    bytes_append(copy, line.data, line.size);
    if (copy->failed)
        return error_no_memory(error);
    uv_buf_t buffer = uv_buf_init((char *)copy->data, (unsigned)copy->size);
    int failure =
        uv_write(&connection->request.write, &connection->socket.stream, &buffer, 1, on_written);
    failure = failure ? failure : await_request(connection);
    if (failure == UV_ETIMEDOUT)
        return connection_fail_silent(connection, error);
    return failure ? fail_closed(connection, error) : STATUS_OK;
}

enum status connection_take(struct connection *connection, json_t **message, struct error *error) {
    const struct bytes *received = &connection->received;
    size_t left = received->size - connection->searched;
    const uint8_t *end = left ? memchr(received->data + connection->searched, '\n', left) : NULL;
    connection->searched = end ? (size_t)(end + 1 - received->data) : received->size;
    *message = NULL;
    if (!end) {
        connection->ended = connection->at_end_of_file;
        if (received->size - connection->taken > MAX_LINE_BYTES)
            return error_set(error, STATUS_IO, "%s sent a line of over %d MiB",
                             connection->def->address, MAX_LINE_BYTES >> 20);
        return received->failed ? error_no_memory(error) : STATUS_OK;
    }
    json_t *parsed = json_loadb((const char *)received->data + connection->taken,
                                connection->searched - connection->taken, 0, NULL);
    connection->taken = connection->searched;
    if (json_is_object(parsed)) {
        *message = parsed;
        return STATUS_OK;
    }
    json_decref(parsed);
    return error_set(error, STATUS_IO, "%s does not answer as `troupe serve` does",
                     connection->def->address);
}

enum status connection_receive(struct connection *connection, int64_t wait_ms, json_t **message,
                               struct error *error) {
    int64_t deadline_us = clock_now_us() + wait_ms * 1000;
    for (bool in_time = true;; in_time = run_loop(connection, deadline_us)) {
        if (connection_take(connection, message, error))
            return error->status;
        if (*message || connection->ended || !in_time)
            return STATUS_OK;
    }
}

enum status connection_ask(struct connection *connection, struct span line, json_t **answer,
                           struct error *error) {
    if (connection_send(connection, line, error) ||
        connection_receive(connection, connection->def->timeout_ms, answer, error))
        return error->status;
    return *answer ? STATUS_OK : connection_fail_silent(connection, error);
}
