/* What the server's own files share.
 *
 * One thread runs libuv's loop, the session's frames and every client, so nothing here is locked,
 * and nothing may wait: each write is queued, and each client's turn is cut short when a frame is
 * due. A client is freed only by the loop, never in a call that closes it, and stays on the list
 * until then. */
#ifndef TROUPE_APPS_SERVER_HUB_H
#define TROUPE_APPS_SERVER_HUB_H

#include "apps/server/inbox.h"
#include "apps/server/server.h"
#include "apps/server/steering.h"

#include <sys/queue.h>
#include <uv.h>

enum topic { TOPIC_CUES, TOPIC_OPS, TOPIC_COUNT };

union socket_handle {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
};

/* Bytes on their way to any number of clients. */
struct parcel {
    struct server *server;
    struct bytes bytes;
    size_t holders;
};

/* An answer that has not been sent. A command's is its ticket, and outlives its client. */
struct answer {
    TAILQ_ENTRY(answer) link;
    struct client *client; /* NULL once nobody wants it */
    enum answer_awaits { AWAITS_NOTHING, AWAITS_RECEIPT, AWAITS_STEP, AWAITS_STATE } awaits;
    struct bytes id;
    struct bytes json; /* the answer; or the members to add to an acknowledgement */
    size_t weight;     /* what it adds to `unanswered_bytes` */
    json_t *steered;   /* the actor's name, for a steer */
    bool halts;        /* the steer's velocity is zero */
};

struct client {
    union socket_handle socket;
    struct server *server;
    LIST_ENTRY(client) link;
    int64_t number;
    enum client_phase {
        CLIENT_TALKING,
        CLIENT_LISTENING, /* it has sent all that it will */
        CLIENT_DISMISSED, /* it is heard no more, and is sent only the answers that it is owed */
        CLIENT_LEAVING,   /* those are on their way */
        CLIENT_CLOSED,
    } phase;
    bool trusted, reading;
    bool deaf; /* a write has failed */
    uint64_t connected_ms;
    uint64_t midway_since_ms, leave_by_ms; /* or 0 */

    struct inbox inbox;
    int64_t allowance; /* messages that it may send now */
    int nonsense;      /* in a row */

    TAILQ_HEAD(answers, answer) answers;
    size_t unanswered, unanswered_bytes;
    bool has_receipts;

    bool subscribes[TOPIC_COUNT];
    bool joining; /* it waits for hello and the state, and its next message waits too */
    struct bytes joining_id;
    size_t backlog_bytes, state_bytes;
    uv_shutdown_t shutdown;
};

struct server {
    const struct server_def *def;
    struct live *live; /* NULL once it is finished */
    uv_loop_t loop;
    uv_timer_t timer;
    uv_async_t receipts;
    union socket_handle listeners[LISTENER_MOST_SOCKETS];
    size_t listener_count;
    char received[MOST_MESSAGE_BYTES];

    LIST_HEAD(clients, client) clients;
    size_t client_count, most_clients;
    int64_t clients_ever;
    size_t parcel_bytes;
    struct steering steering;

    /* As of the last frame. */
    int64_t at_us, tick, missed_ticks;
    bool standing; /* paused with no step under way, and not asked to move since */
    bool ended;
    uint64_t frame_ns, next_frame_ns;
    /* As last asked for. */
    bool paused, stepping, stopping;
    int64_t speed;

    int64_t seq; /* of the last cue */
    uint64_t heartbeat_ns;
    int64_t told_speed; /* by the last heartbeat; 0 for a pause */
    /* The present state's members, and its cue; each is made when first wanted after a frame. */
    struct bytes state;
    struct parcel *state_cues[ENCODING_COUNT];
    uint64_t state_debt_ns; /* the time until which work on states is paid for */
};

/* client.c: one connection. */

void client_accept(struct server *server, uv_stream_t *listener);
/* Obeys what it may of the client's messages, and sends the answers that are ready. */
void client_serve(struct client *client);
/* The same once a frame, with its rate and its deadlines. */
void client_tend(struct client *client, uint64_t elapsed_ns);
void client_send(struct client *client, struct parcel *parcel);
/* Takes the bytes. */
void client_send_bytes(struct client *client, struct bytes *bytes);
/* Closes it once it has had its answers, or at once. */
void client_dismiss(struct client *client);
void client_drop(struct client *client);

/* Takes the bytes. NULL for lack of memory. */
struct parcel *parcel_make(struct server *server, struct bytes *bytes);
void parcel_release(struct parcel *parcel);

/* answer.c: a client's answers, in order. */

/* Takes the id. NULL for lack of memory, having dropped the client. */
struct answer *answer_add(struct client *client, struct bytes *id);
void answer_error(struct answer *answer, const char *text);
void answer_status(struct answer *answer);
/* Counts it against its client's limit, once it has what it will wait with. */
void answer_weigh(struct answer *answer);
/* Takes it from its client. It is freed, now or by its receipt. */
void answer_abandon(struct answer *answer);
void answers_take_receipts(struct server *server);
void answers_send(struct client *client);
/* Leaves no answer that needs the session, which has ended. */
void answers_finish(struct client *client);

/* request.c: what messages mean. */

void request_obey(struct client *client, struct message *message);

/* broadcast.c: subscriptions. */

void broadcast_frame(struct server *server, const struct live_frame *frame);
/* `failure` is the session's, or NULL. */
void broadcast_end(struct server *server, const char *failure);
/* Sends a client that is joining its hello and state, unless that must wait. */
void broadcast_admit(struct client *client);
/* Appends the answer to a request for the state. False if that must wait. */
bool broadcast_put_state(struct client *client, struct bytes *out, struct span id);
void broadcast_forget_state(struct server *server);

#endif
