/* The server's internal types and functions. Only src/apps/server/ includes this.
 *
 * One thread runs libuv's loop, the session's frames and every client, so nothing here is locked
 * and nothing may block. Writes are queued, and a client's turn ends when a frame is due. Closing a
 * client does not free it: it stays on the list until the loop frees it. */
#pragma once

#include "apps/server/inbox.h"
#include "apps/server/server.h"
#include "apps/server/steering.h"

enum topic { TOPIC_CUES, TOPIC_OPS, TOPIC_COUNT };

/* Encoded messages, shared by all the clients that they are being sent to. */
struct send_buffer {
    struct server *server;
    struct bytes bytes;
    size_t references;
};

/* An answer that has not been sent yet. For a command, its address is the ticket that the session
 * returns in the receipt, so it may outlive its client. */
struct answer {
    struct link link;
    struct client *client; /* NULL once nobody wants the answer */
    enum answer_awaits {
        AWAITS_NOTHING,
        AWAITS_RECEIPT,
        AWAITS_STEP,
        AWAITS_STATE,
        AWAITS_RELOAD,
        AWAITS_QUERY
    } awaits;
    int64_t reload_request; /* from watcher_request */
    struct bytes id;
    /* An object in the client's encoding, without the id: the whole answer, or while a receipt is
     * awaited, any members to add to the acknowledgement. A query that waits is here as JSON. */
    struct bytes body;
    size_t counted_bytes; /* what it adds to the client's `unanswered_bytes` */
    json_t *steered;      /* the actor's name, for a `steer` command */
    bool halts;           /* the steer's velocity is zero */
};

struct client {
    union socket_handle socket;
    struct server *server;
    struct link link;
    int64_t number;
    enum client_phase {
        CLIENT_OPEN,
        CLIENT_INPUT_ENDED,   /* it has closed its side, but may still be subscribed */
        CLIENT_DISMISSED,     /* its input is ignored, and it gets only the answers still due */
        CLIENT_SHUTTING_DOWN, /* those answers are being flushed */
        CLIENT_CLOSED,
    } phase;
    bool trusted; /* it has given the token, or none is needed */
    bool reading, write_failed;
    uint64_t connected_ms;
    uint64_t partial_since_ms; /* when an unfinished message began to arrive, or 0 */
    uint64_t close_by_ms;      /* or 0 */

    struct inbox inbox;
    int64_t allowance;    /* how many messages its rate limit lets it send now */
    int invalid_messages; /* in a row */

    struct list answers;
    size_t unanswered, unanswered_bytes;
    bool has_receipts;

    uint64_t queried_ns;      /* when its last query was answered */
    uint64_t query_debt_ns;   /* like the server's, for its own queries */
    uint64_t tick_awaited_ns; /* when its next query first found a tick running, or 0 */

    bool subscribes[TOPIC_COUNT];
    bool joining; /* it awaits `hello` and the state; until then its messages are not read */
    struct bytes joining_id;
    size_t backlog_bytes; /* written but not yet taken by the socket */
    size_t state_bytes;   /* of the last state sent, by which the backlog may pass its limit */
    uv_shutdown_t shutdown;
};

struct server {
    const struct server_def *def;
    struct live *live; /* NULL once the session is finished */
    struct error frame_error;
    uv_loop_t *loop; /* the listener's */
    uv_timer_t timer;
    uv_async_t receipts;
    char received[MAX_MESSAGE_BYTES];

    struct list clients;
    size_t client_count, max_clients;
    int64_t last_client_number;
    size_t send_buffer_bytes;
    struct steering steering;
    struct watcher *watcher; /* or NULL */
    bool has_bad_edit;       /* the files, as last read, do not load */

    /* As of the last frame. */
    int64_t at_us, tick, missed_ticks;
    bool clock_stopped; /* paused with no step under way, and not asked to move since */
    bool ended;
    uint64_t frame_ns, next_frame_ns;
    /* As clients last asked. */
    bool paused, stepping, stopping;
    int64_t speed;

    int64_t seq; /* of the last cue */
    uint64_t next_heartbeat_ns;
    int64_t heartbeat_speed; /* that the last heartbeat gave; 0 for a pause */
    /* The world's state as an object, and as a `state` cue. Each is made at most once a frame. */
    struct bytes states[ENCODING_COUNT];
    struct send_buffer *state_cues[ENCODING_COUNT];
    uint64_t state_debt_ns; /* the time at which states are back within their share of the CPU */
    uint64_t query_debt_ns; /* the same for queries */
};

/* ---- client.c: one connection. */

void client_accept(struct server *server, uv_stream_t *listener);
/* Handles as many of the client's messages as its limits allow, and sends the ready answers. */
void client_serve(struct client *client);
/* Renews the client's allowance, enforces its deadlines and serves it. Call it once a frame. */
void client_update(struct client *client, uint64_t elapsed_ns);
/* Queues the buffer. Drops the client if it is too far behind, or if `buffer` is NULL. */
void client_send(struct client *client, struct send_buffer *buffer);
/* Does the same, and takes ownership of the bytes. */
void client_send_bytes(struct client *client, struct bytes *bytes);
/* Closes the connection once the client has had its answers. */
void client_dismiss(struct client *client);
/* Closes the connection at once. */
void client_drop(struct client *client);

/* Takes ownership of the bytes. Returns NULL for lack of memory. */
struct send_buffer *send_buffer_make(struct server *server, struct bytes *bytes);
void send_buffer_release(struct send_buffer *buffer);

/* ---- answer.c: a client's answers, in order. */

/* Queues an empty answer, and takes ownership of the id. For lack of memory, drops the client and
 * returns NULL. */
struct answer *answer_add(struct client *client, struct bytes *id);
/* Empties the answer's body, and returns a writer of it with an object open. */
struct writer answer_begin(struct answer *answer);
/* These two make the answer ready: an error, or the session's status. */
void answer_error(struct answer *answer, const char *text);
void answer_status(struct answer *answer);
/* Counts the answer against its client's limit. Call it once, when the request has been handled. */
void answer_count_bytes(struct answer *answer);
/* Removes the answer from its client. Frees it now, or when its receipt comes. */
void answer_abandon(struct answer *answer);
void answers_take_receipts(struct server *server);
void answers_send(struct client *client);
/* Turns every answer that still waits for the session into an error. The session has ended. */
void answers_finish(struct client *client);

/* Writes an error's message, less any character that its length limit has cut in two. */
void answer_write_message(struct writer *writer, const char *key, const char *message);
/* Adds the id, if there is one, to the open object, and ends the message. */
void answer_end_message(struct writer *writer, const struct bytes *id);

/* ---- request.c: what messages mean. */

void request_handle(struct client *client, struct client_message *message);

/* ---- query.c: questions about the simulation. */

/* Makes the answer ready, unless it must wait for a tick or for its share of the time. */
void query_try_to_answer(struct answer *answer);

/* ---- reloading.c: edited files. */

/* Prints the frame's reloads, and acts on the watcher's news. Call it once a frame. */
void reloading_update(struct server *server, const struct live_frame *frame);

/* ---- broadcast.c: subscriptions. */

void broadcast_frame(struct server *server, const struct live_frame *frame);
void broadcast_reload_failure(struct server *server, const char *failure);
/* Sends the `end` cue. `failure` is the message of the session's error, or NULL. */
void broadcast_end(struct server *server, const char *failure);
/* Sends a joining client `hello` and the state, unless states have used up their share of time. */
void broadcast_admit(struct client *client);
/* Writes the answer to a request for the state. Returns false if it must wait, for that reason. */
bool broadcast_write_state(struct client *client, struct writer *writer, const struct bytes *id);
void broadcast_forget_state(struct server *server);
