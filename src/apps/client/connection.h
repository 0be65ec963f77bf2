/* A connection to `troupe serve`, in JSON Lines. No call waits longer than it is told. */
#ifndef TROUPE_APPS_CLIENT_CONNECTION_H
#define TROUPE_APPS_CLIENT_CONNECTION_H

#include "base/bytes.h"

#include <jansson.h>

struct ctl_wire_def {
    const char *address; /* as `serve --listen` takes it */
    const char *token;   /* or NULL */
    int64_t timeout_ms;
};

/* All zeroes is closed. */
struct ctl_wire {
    const struct ctl_wire_def *def;
    int socket;
    struct bytes received;
    size_t taken, searched; /* of `received`: handed out, and known to hold no further line end */
    bool ended;             /* the server has closed it, and every message has been handed out */
};

/* Whether the text has the form of an address, which no request has. */
bool ctl_wire_is_address(const char *text);
/* Connects, and gives the token. On failure it is left closed. */
enum status ctl_wire_open(struct ctl_wire *wire, const struct ctl_wire_def *def,
                          struct error *error);
void ctl_wire_close(struct ctl_wire *wire);

enum status ctl_wire_send(struct ctl_wire *wire, struct span line, struct error *error);
/* `message` is a map for the caller to release; or NULL, if the connection has ended or none came
 * whole within `wait_ms`. */
enum status ctl_wire_receive(struct ctl_wire *wire, int64_t wait_ms, json_t **message,
                             struct error *error);
/* Sends, and takes the next message; it is an error if none comes. */
enum status ctl_wire_ask(struct ctl_wire *wire, struct span line, json_t **answer,
                         struct error *error);
/* The error for an answer that has not come. */
enum status ctl_wire_fail_silent(const struct ctl_wire *wire, struct error *error);

int64_t ctl_wire_now_ms(void);

#endif
