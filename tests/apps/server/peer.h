/* Starts `troupe serve`, and talks to it over a real socket. CBOR is read by libcbor's tree API,
 * which the server does not use. */
#pragma once

#include "support/program.h"

#include <jansson.h>

struct served {
    struct process process;
    const char *address; /* as announced */
};

struct served served_await(struct process process);
#define SERVE(...) served_await(TROUPE_START("serve", __VA_ARGS__))
/* Sends SIGTERM, and requires a clean end. */
struct process served_stop(struct served served);

struct peer {
    int socket;
    bool speaks_cbor;
    struct bytes received;
    size_t taken;
    json_t *last;
};

/* Always to this machine, on the served port or path. */
struct peer peer_connect(struct served served);
/* False if the server has closed the connection. */
bool peer_write(struct peer *peer, const void *data, size_t size);
/* Sends a line, with each ' as a ". */
void peer_say(struct peer *peer, const char *json);
/* The next message, which lasts until the one after; NULL at the end of the connection. */
json_t *peer_next(struct peer *peer);
/* The next that is no cue, or the next cue of a kind. There must be one. */
json_t *peer_answer(struct peer *peer);
json_t *peer_cue(struct peer *peer, const char *kind);
json_t *peer_ask(struct peer *peer, const char *json);
void peer_close(struct peer *peer);

/* A member's value; "" or -1 if it has none. */
const char *text_at(const json_t *map, const char *key);
int64_t integer_at(const json_t *map, const char *key);
/* As compact JSON, with each " as a '. */
const char *shown(const json_t *value);
