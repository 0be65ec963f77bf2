/* The server's loop: frames on a timer, new connections, and the end. */
#include "apps/server/hub.h"
#include "platform/program/process.h"

#include <stdlib.h>

enum {
    NS_PER_US = 1000,
    NS_PER_MS = 1000000,
    NS_PER_S = 1000000000,
    NORMAL_SPEED = 1000,
    FIRST_SEQ = 2,    /* a hello and a state take the numbers of the two cues before them */
    SPARE_FILES = 32, /* that clients must leave for the database, the log and the cache */
    CLOSING_POLL_MS = 10,
};

static size_t make_room_for_clients(void) {
    size_t files = process_allow_open_files(MAX_CLIENTS + SPARE_FILES);
    return files > SPARE_FILES ? files - SPARE_FILES : 1;
}

static void drop_furthest_behind(struct server *server) {
    struct client *furthest = NULL;
    LIST_EACH (client, &server->clients, struct client, link) {
        if (!furthest || client->backlog_bytes > furthest->backlog_bytes)
            furthest = client;
    }
    if (furthest && furthest->backlog_bytes)
        client_drop(furthest);
}

static void update_clients(struct server *server, uint64_t elapsed_ns) {
    LIST_EACH (client, &server->clients, struct client, link) {
        client_update(client, elapsed_ns);
    }
    if (server->send_buffer_bytes > MAX_TOTAL_BACKLOG_BYTES)
        drop_furthest_behind(server);
}

/* Ticks are missed when more of them pass between two frames than the rates and speed allow. */
static void count_missed_ticks(struct server *server, const struct live_frame *frame) {
    const struct live_about *about = live_about(server->live);
    int64_t divisor = about->frame_rate * NORMAL_SPEED;
    int64_t ticks_a_frame = (about->tick_rate * frame->speed + divisor - 1) / divisor;
    if (server->frame_ns && !frame->ended)
        server->missed_ticks += fixed_max(frame->tick - server->tick - ticks_a_frame, 0);
}

static void run_frame(struct server *server, uint64_t now_ns) {
    struct live_frame frame;
    uint64_t elapsed_ns = now_ns - server->frame_ns;
    uint64_t period_ns = NS_PER_S / (uint64_t)live_about(server->live)->frame_rate;
    enum status status =
        live_frame(server->live, (int64_t)(now_ns / NS_PER_US), &frame, &server->frame_error);
    count_missed_ticks(server, &frame);
    server->frame_ns = now_ns;
    server->next_frame_ns += period_ns;
    if (server->next_frame_ns <= now_ns)
        server->next_frame_ns = now_ns + period_ns;
    server->at_us = frame.at_us;
    server->tick = frame.tick;
    server->ended = frame.ended || status;
    server->clock_stopped = frame.paused && !server->stopping;
    server->stepping &= !frame.paused && !server->ended;
    broadcast_frame(server, &frame);
    reloading_update(server, &frame);
    answers_take_receipts(server);
    steering_stop_strays(&server->steering, server->live);
    update_clients(server, elapsed_ns);
}

static void on_frame_due(uv_timer_t *timer);

static void await_frame(struct server *server) {
    uv_update_time(server->loop);
    int64_t wait_ns = fixed_max((int64_t)(server->next_frame_ns - uv_hrtime()), 0);
    /* With no wait at all, libuv would run the frame before it looked at any socket. */
    uv_timer_start(&server->timer, on_frame_due, (uint64_t)wait_ns / NS_PER_MS + 1, 0);
}

static void on_frame_due(uv_timer_t *timer) {
    struct server *server = timer->loop->data;
    run_frame(server, uv_hrtime());
    if (server->ended)
        uv_stop(server->loop);
    else
        await_frame(server);
}

static void on_receipts(uv_async_t *async) {
    struct server *server = async->loop->data;
    answers_take_receipts(server);
    LIST_EACH (client, &server->clients, struct client, link) {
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
        client_accept(listener->loop->data, listener);
}

static enum status serve(struct server *server, struct session_result *result,
                         struct error *error) {
    const struct server_def *def = server->def;
    struct live_def live = def->live;
    live.wake = wake;
    live.receipts_first = true;
    live.context = &server->receipts;
    if ((def->watch.scenario &&
         watcher_start(&def->watch, &def->live.session, &server->watcher, error)) ||
        live_start(&live, &server->live, error))
        return error->status;
    if (live.session.start)
        steering_note_loaded(&server->steering, server->live);
    /* The first frame spawns the entities, which the first state must hold. */
    run_frame(server, uv_hrtime());
    def->ready(def->context);
    await_frame(server);
    uv_run(server->loop, UV_RUN_DEFAULT);
    LIST_EACH (client, &server->clients, struct client, link) {
        answers_finish(client);
    }
    broadcast_forget_state(server);
    enum status status = live_finish(server->live, result, error);
    server->live = NULL;
    if (!status && server->frame_error.status)
        *error = server->frame_error;
    return status ? status : server->frame_error.status;
}

static void on_closing_due(uv_timer_t *timer) {
    struct server *server = timer->loop->data;
    update_clients(server, 0);
    if (!server->clients.first)
        uv_close((uv_handle_t *)timer, NULL);
}

/* The recording is complete by now, so a client that sees the end can query it. */
static void close_connections(struct server *server, const char *failure) {
    uv_close((uv_handle_t *)&server->receipts, NULL);
    listener_stop(server->def->listener);
    uv_update_time(server->loop);
    broadcast_end(server, failure);
    LIST_EACH (client, &server->clients, struct client, link) {
        client_dismiss(client);
    }
    uv_timer_start(&server->timer, on_closing_due, 0, CLOSING_POLL_MS);
    uv_run(server->loop, UV_RUN_DEFAULT);
}

enum status server_run(const struct server_def *def, struct session_result *result,
                       struct error *error) {
    struct server *server = calloc(1, sizeof *server);
    *result = (struct session_result){0};
    if (!server)
        return error_no_memory(error);
    server->def = def;
    server->max_clients = make_room_for_clients();
    server->paused = def->live.paused;
    server->speed = NORMAL_SPEED;
    server->seq = FIRST_SEQ;
    server->loop = &def->listener->loop;
    server->loop->data = server;
    def->listener->on_connection = on_connection;
    int failure = uv_async_init(server->loop, &server->receipts, on_receipts);
    enum status status = STATUS_OK;
    if (failure) {
        status = error_set(error, STATUS_IO, "cannot serve: %s", uv_strerror(failure));
    } else {
        uv_timer_init(server->loop, &server->timer);
        status = serve(server, result, error);
        close_connections(server, status ? error->message : NULL);
    }
    watcher_stop(server->watcher);
    steering_release(&server->steering);
    free(server);
    return status;
}
