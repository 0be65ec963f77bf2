/* A connection to `troupe serve`, in JSON Lines, for the console.
 *
 * Calls block by running a libuv loop, and none waits longer than its timeout. Several connections
 * may share a loop: each gathers what arrives whenever the loop runs. SIGPIPE must be ignored. */
#pragma once

#include "apps/server/address.h"
#include "base/bytes.h"

#include <jansson.h>

struct connection_def {
    const char *address; /* as `serve --listen` takes it */
    const char *token;   /* or NULL */
    int64_t timeout_ms;
};

/* All zeroes is closed. It must not be moved while it is open. */
struct connection {
    const struct connection_def *def; /* NULL if it is closed */
    bool ended;                       /* the server has closed it, and every message is taken */

    /* The rest is private. */
    union socket_handle socket;
    uv_timer_t timer;
    union {
        uv_connect_t connect;
        uv_write_t write;
    } request;
    int outcome; /* of the request: 0 or a libuv error, or 1 while it is under way */
    struct bytes sending, received;
    size_t taken, searched; /* of `received`: already parsed, and known to hold no other line end */
    bool at_end_of_file;
};

/* Connects, and sends the token. After a failure the connection is closed. */
enum status connection_open(struct connection *connection, uv_loop_t *loop,
                            const struct connection_def *def, struct error *error);
void connection_close(struct connection *connection);

/* Sends one line. After a failure the connection can only be closed. */
enum status connection_send(struct connection *connection, struct span line, struct error *error);
/* Takes a message that has already arrived, without running the loop. `*message` is an object for
 * the caller to release, or NULL if there is none. */
enum status connection_take(struct connection *connection, json_t **message, struct error *error);
/* Does the same, but waits up to `wait_ms` for a message unless the connection has ended. */
enum status connection_receive(struct connection *connection, int64_t wait_ms, json_t **message,
                               struct error *error);
/* Sends a line and takes the next message. Fails if none comes. */
enum status connection_ask(struct connection *connection, struct span line, json_t **answer,
                           struct error *error);
/* Returns the error for an answer that has not come. */
enum status connection_fail_silent(const struct connection *connection, struct error *error);

/* Returns whether a command-line argument has the form of an address, which no request has. */
bool connection_is_address(const char *text);
