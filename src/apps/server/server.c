/* The server's loop: frames on a timer, new connections, and the end. */
#include "apps/server/hub.h"
#include "base/fixed.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    NS_PER_US = 1000,
    NS_PER_MS = 1000000,
    NS_PER_S = 1000000000,
    NORMAL_SPEED = 1000,
    FIRST_SEQ = 2,    /* a hello and a state take the numbers of the two cues before them */
    SPARE_FILES = 32, /* that clients must leave for the database, the log and the cache */
    FAREWELL_POLL_MS = 10,
};

struct serving {
    struct server server;
    struct error error; /* of a frame */
};

static size_t make_room_for_clients(void) {
    rlim_t wanted = MOST_CLIENTS + SPARE_FILES;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) || files.rlim_cur >= wanted)
        return MOST_CLIENTS;
    struct rlimit raised = {files.rlim_max < wanted ? files.rlim_max : wanted, files.rlim_max};
    rlim_t most = setrlimit(RLIMIT_NOFILE, &raised) ? files.rlim_cur : raised.rlim_cur;
    return most > SPARE_FILES ? (size_t)(most - SPARE_FILES) : 1;
}

static void drop_furthest_behind(struct server *server) {
    struct client *furthest = NULL;
    struct client *client = NULL;
    LIST_FOREACH(client, &server->clients, link) {
        if (!furthest || client->backlog_bytes > furthest->backlog_bytes)
            furthest = client;
    }
    if (furthest && furthest->backlog_bytes)
        client_drop(furthest);
}

static void tend_clients(struct server *server, uint64_t elapsed_ns) {
    struct client *client = NULL;
    LIST_FOREACH(client, &server->clients, link) {
        client_tend(client, elapsed_ns);
    }
    if (server->parcel_bytes > MOST_TOTAL_BACKLOG_BYTES)
        drop_furthest_behind(server);
}

/* A tick is missed if it passes with no frame, when it should have had one. */
static void count_missed_ticks(struct server *server, const struct live_frame *frame) {
    const struct live_about *about = live_about(server->live);
    int64_t divisor = about->frame_rate * NORMAL_SPEED;
    int64_t ticks_a_frame = (about->tick_rate * frame->speed + divisor - 1) / divisor;
    if (server->frame_ns && !frame->ended)
        server->missed_ticks += fixed_max(frame->tick - server->tick - ticks_a_frame, 0);
}

static void run_frame(struct serving *serving, uint64_t now_ns) {
    struct server *server = &serving->server;
    struct live_frame frame;
    uint64_t elapsed_ns = now_ns - server->frame_ns;
    uint64_t period_ns = NS_PER_S / (uint64_t)live_about(server->live)->frame_rate;
    enum status status =
        live_frame(server->live, (int64_t)(now_ns / NS_PER_US), &frame, &serving->error);
    count_missed_ticks(server, &frame);
    server->frame_ns = now_ns;
    server->next_frame_ns += period_ns;
    if (server->next_frame_ns <= now_ns)
        server->next_frame_ns = now_ns + period_ns;
    server->at_us = frame.at_us;
    server->tick = frame.tick;
    server->ended = frame.ended || status;
    server->standing = frame.paused && !server->stopping;
    server->stepping &= !frame.paused && !server->ended;
    broadcast_frame(server, &frame);
    answers_take_receipts(server);
    steering_stop_strays(&server->steering, server->live);
    tend_clients(server, elapsed_ns);
}

static void on_frame_due(uv_timer_t *timer);

static void await_frame(struct server *server) {
    uv_update_time(&server->loop);
    int64_t wait_ns = fixed_max((int64_t)(server->next_frame_ns - uv_hrtime()), 0);
    /* With no wait at all, libuv would run the frame before it looked at any socket. */
    uv_timer_start(&server->timer, on_frame_due, (uint64_t)wait_ns / NS_PER_MS + 1, 0);
}

static void on_frame_due(uv_timer_t *timer) {
    struct serving *serving = timer->loop->data;
    struct server *server = &serving->server;
    run_frame(serving, uv_hrtime());
    if (server->ended)
        uv_stop(&server->loop);
    else
        await_frame(server);
}

static struct server *server_of(const uv_loop_t *loop) {
    return &((struct serving *)loop->data)->server;
}

static void on_receipts(uv_async_t *async) {
    struct server *server = server_of(async->loop);
    struct client *client = NULL;
    answers_take_receipts(server);
    LIST_FOREACH(client, &server->clients, link) {
        if (client->has_receipts)
            client_serve(client);
    }
}

static void wake(void *async) {
    uv_async_send(async);
}

/* When descriptors run out, libuv itself sheds the connections that are waiting. */
static void on_connection(uv_stream_t *listener, int status) {
    if (!status)
        client_accept(server_of(listener->loop), listener);
}

/* libuv closes what it is given, so it gets a copy. */
static int adopt_listener(struct server *server, int socket) {
    union socket_handle *handle = &server->listeners[server->listener_count];
    bool is_unix = server->def->listener->path;
    int failure = is_unix ? uv_pipe_init(&server->loop, &handle->pipe, false)
                          : uv_tcp_init(&server->loop, &handle->tcp);
    if (failure)
        return failure;
    server->listener_count++;
    int copy = dup(socket);
    if (copy < 0)
        return uv_translate_sys_error(errno);
    failure = is_unix ? uv_pipe_open(&handle->pipe, copy) : uv_tcp_open(&handle->tcp, copy);
    if (failure)
        close(copy);
    return failure ? failure : uv_listen(&handle->stream, SOMAXCONN, on_connection);
}

static enum status cannot_serve(int failure, struct error *error) {
    return error_set(error, STATUS_IO, "cannot serve: %s", uv_strerror(failure));
}

static enum status serve(struct serving *serving, struct session_result *result,
                         struct error *error) {
    struct server *server = &serving->server;
    const struct server_def *def = server->def;
    for (size_t i = 0; i < def->listener->count; i++) {
        int failure = adopt_listener(server, def->listener->sockets[i]);
        if (failure)
            return cannot_serve(failure, error);
    }
    struct live_def live = def->live;
    live.wake = wake;
    live.context = &server->receipts;
    if (live_start(&live, &server->live, error))
        return error->status;
    if (live.session.parent)
        steering_note_past(&server->steering, live.session.parent);
    /* The first frame brings the cast, for the first state. */
    run_frame(serving, uv_hrtime());
    def->ready(def->context);
    await_frame(server);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    struct client *client = NULL;
    LIST_FOREACH(client, &server->clients, link) {
        answers_finish(client);
    }
    broadcast_forget_state(server);
    enum status status = live_finish(server->live, result, error);
    server->live = NULL;
    if (!status && serving->error.status)
        *error = serving->error;
    return status ? status : serving->error.status;
}

static void on_farewell_due(uv_timer_t *timer) {
    struct server *server = server_of(timer->loop);
    tend_clients(server, 0);
    if (LIST_EMPTY(&server->clients))
        uv_close((uv_handle_t *)timer, NULL);
}

/* The recording is complete by now, so a client that sees the end can query it. */
static void see_clients_off(struct server *server, const char *failure) {
    struct client *client = NULL;
    uv_close((uv_handle_t *)&server->receipts, NULL);
    for (size_t i = 0; i < server->listener_count; i++)
        uv_close(&server->listeners[i].handle, NULL);
    uv_update_time(&server->loop);
    broadcast_end(server, failure);
    LIST_FOREACH(client, &server->clients, link) {
        client_dismiss(client);
    }
    uv_timer_start(&server->timer, on_farewell_due, 0, FAREWELL_POLL_MS);
    uv_run(&server->loop, UV_RUN_DEFAULT);
}

enum status server_run(const struct server_def *def, struct session_result *result,
                       struct error *error) {
    struct serving *serving = calloc(1, sizeof *serving);
    *result = (struct session_result){0};
    if (!serving)
        return error_no_memory(error);
    struct server *server = &serving->server;
    server->def = def;
    server->most_clients = make_room_for_clients();
    server->paused = def->live.paused;
    server->speed = NORMAL_SPEED;
    server->seq = FIRST_SEQ;
    int failure = uv_loop_init(&server->loop);
    if (failure) {
        free(serving);
        return cannot_serve(failure, error);
    }
    server->loop.data = serving;
    failure = uv_async_init(&server->loop, &server->receipts, on_receipts);
    enum status status = failure ? cannot_serve(failure, error) : STATUS_OK;
    if (!status) {
        uv_timer_init(&server->loop, &server->timer);
        status = serve(serving, result, error);
        see_clients_off(server, status ? error->message : NULL);
    }
    uv_loop_close(&server->loop);
    steering_release(&server->steering);
    free(serving);
    return status;
}
