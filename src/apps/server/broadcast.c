/* Subscriptions. A frame's cues and operations are encoded once for each encoding in use, and all
 * subscribers share the bytes.
 *
 * A subscriber joins between two frames and gets the state as of the first, so the cues of the
 * second follow with no gap and no overlap. */
#include "apps/server/hub.h"
#include "runtime/live/cue_json.h"

enum {
    HEARTBEAT_NS = 250000000,
    /* A large world's state costs more than a frame, so states get at most 1 / STATE_SHARE of the
     * time, however often clients ask. They may overdraw that share by STATE_CREDIT_NS. */
    STATE_SHARE = 5,
    STATE_CREDIT_NS = 20000000,
};

/* What to send to a topic's subscribers. */
struct publication {
    struct server *server;
    void (*write)(const struct publication *publication, struct writer *writer);
    const struct live_frame *frame;
    int64_t first_seq;
    bool has_heartbeat;
    const char *failure;
};

static bool has_subscribers(const struct server *server, enum topic topic) {
    LIST_EACH (client, &server->clients, struct client, link) {
        if (client->subscribes[topic])
            return true;
    }
    return false;
}

/* If memory runs out, client_send drops the client rather than let it miss a cue. */
static void publish(enum topic topic, const struct publication *publication) {
    struct server *server = publication->server;
    struct send_buffer *buffers[ENCODING_COUNT] = {0};
    LIST_EACH (client, &server->clients, struct client, link) {
        enum encoding encoding = client->inbox.encoding;
        if (!client->subscribes[topic])
            continue;
        if (!buffers[encoding]) {
            struct bytes bytes = {0};
            struct writer writer = encoding_writer(encoding, &bytes);
            publication->write(publication, &writer);
            buffers[encoding] = send_buffer_make(server, &bytes);
        }
        client_send(client, buffers[encoding]);
    }
    for (size_t i = 0; i < ENCODING_COUNT; i++)
        send_buffer_release(buffers[i]);
}

/* Opens one of the cues that the server makes itself. */
static void begin_cue(struct writer *writer, const struct server *server, const char *kind,
                      int64_t seq) {
    writer_begin_object(writer, NULL);
    writer_text(writer, "cue", kind);
    writer_int(writer, "seq", seq);
    writer_value(writer, "at_ms", &type_time, &server->at_us);
}

static void end_cue(struct writer *writer) {
    writer_end_object(writer);
    writer_end_line(writer);
}

static void write_pace(struct writer *writer, const struct server *server) {
    writer_bool(writer, "paused", server->clock_stopped);
    writer_value(writer, "speed", &type_milli, &server->speed);
}

/* A game plays clips and moves by its own clock, so a change of speed is sent at once. */
static bool take_heartbeat_if_due(struct server *server) {
    int64_t speed = server->clock_stopped ? 0 : server->speed;
    if (server->frame_ns < server->next_heartbeat_ns && speed == server->heartbeat_speed)
        return false;
    server->next_heartbeat_ns = server->frame_ns + HEARTBEAT_NS;
    server->heartbeat_speed = speed;
    return true;
}

static void write_cues(const struct publication *publication, struct writer *writer) {
    int64_t seq = publication->first_seq;
    for (size_t i = 0; i < publication->frame->cues.count; i++) {
        cue_json_write_cue(writer, &publication->frame->cues.items[i], seq++);
        writer_end_line(writer);
    }
    if (!publication->has_heartbeat)
        return;
    begin_cue(writer, publication->server, "clock", seq);
    write_pace(writer, publication->server);
    end_cue(writer);
}

struct op_writing {
    const struct live_frame *frame;
    struct writer *writer;
    struct pool pool;
};

static void decode_and_write_ops(void *context) {
    struct op_writing *writing = context;
    struct arena arena = {.pool = &writing->pool};
    for (size_t i = 0; i < writing->frame->ops.count; i++) {
        const struct live_op *decided = &writing->frame->ops.items[i];
        struct op op;
        struct error error;
        if (record_get(&decided->record, &arena, &op, &error))
            pool_fail_with(&writing->pool, &error);
        cue_json_write_op(writing->writer, &op, decided->tick);
        writer_end_line(writing->writer);
    }
}

static void write_ops(const struct publication *publication, struct writer *writer) {
    struct op_writing writing = {.frame = publication->frame, .writer = writer};
    struct error error;
    if (pool_run(&writing.pool, decode_and_write_ops, &writing, &error))
        writer->out->failed = true;
    pool_release(&writing.pool);
}

void broadcast_forget_state(struct server *server) {
    for (size_t i = 0; i < ENCODING_COUNT; i++) {
        bytes_release(&server->states[i]);
        send_buffer_release(server->state_cues[i]);
        server->state_cues[i] = NULL;
    }
}

void broadcast_frame(struct server *server, const struct live_frame *frame) {
    broadcast_forget_state(server);
    if (frame->ops.count)
        publish(TOPIC_OPS, &(struct publication){server, write_ops, .frame = frame});
    struct publication cues = {server, write_cues, frame, .first_seq = server->seq + 1};
    cues.has_heartbeat = has_subscribers(server, TOPIC_CUES) && take_heartbeat_if_due(server);
    server->seq += (int64_t)frame->cues.count + cues.has_heartbeat;
    if (server->seq >= cues.first_seq)
        publish(TOPIC_CUES, &cues);
}

static void write_reload_failure(const struct publication *publication, struct writer *writer) {
    begin_cue(writer, publication->server, "reload_failed", publication->first_seq);
    answer_write_message(writer, "message", publication->failure);
    end_cue(writer);
}

void broadcast_reload_failure(struct server *server, const char *failure) {
    broadcast_forget_state(server); /* it has the number of the last cue */
    server->seq++;
    publish(TOPIC_CUES, &(struct publication){server, write_reload_failure,
                                              .first_seq = server->seq, .failure = failure});
}

static void write_end(const struct publication *publication, struct writer *writer) {
    begin_cue(writer, publication->server, "end", publication->first_seq);
    if (publication->failure)
        answer_write_message(writer, "reason", publication->failure);
    end_cue(writer);
}

void broadcast_end(struct server *server, const char *failure) {
    server->seq++;
    publish(TOPIC_CUES,
            &(struct publication){server, write_end, .first_seq = server->seq, .failure = failure});
}

static bool can_afford_state(const struct server *server, uint64_t now_ns) {
    return server->ended || server->state_debt_ns <= now_ns + STATE_CREDIT_NS;
}

static void pay_for_state(struct server *server, uint64_t since_ns) {
    if (server->state_debt_ns < since_ns)
        server->state_debt_ns = since_ns;
    server->state_debt_ns += (uv_hrtime() - since_ns) * STATE_SHARE;
}

/* Adds the state's members to the open object. */
static void merge_state(struct writer *writer, struct client *client) {
    struct bytes *cached = &client->server->states[client->inbox.encoding];
    struct live_sample state;
    struct error error;
    if (!cached->size && !live_sample(client->server->live, &state, &error)) {
        struct writer object = encoding_writer(client->inbox.encoding, cached);
        writer_begin_object(&object, NULL);
        cue_json_write_state(&object, &state);
        writer_end_object(&object);
    }
    writer->out->failed |= !cached->size;
    writer_merge(writer, cached);
}

bool broadcast_write_state(struct client *client, struct writer *writer, const struct bytes *id) {
    struct server *server = client->server;
    uint64_t now_ns = uv_hrtime();
    if (!can_afford_state(server, now_ns))
        return false;
    size_t start = writer->out->size;
    writer_begin_object(writer, NULL);
    writer_bool(writer, "ok", true);
    writer_value(writer, "at_ms", &type_time, &server->at_us);
    merge_state(writer, client);
    answer_end_message(writer, id);
    client->state_bytes = writer->out->size - start;
    pay_for_state(server, now_ns);
    return true;
}

static void send_hello(struct client *client) {
    const struct server *server = client->server;
    const struct live_about *about = live_about(server->live);
    struct bytes bytes = {0};
    struct writer writer = encoding_writer(client->inbox.encoding, &bytes);
    begin_cue(&writer, server, "hello", server->seq - 1);
    writer_int(&writer, "protocol", PROTOCOL_VERSION);
    writer_int_or_null(&writer, "session", about->session);
    writer_text(&writer, "uid", about->uid);
    writer_int(&writer, "tick_rate", about->tick_rate);
    write_pace(&writer, server);
    answer_end_message(&writer, &client->joining_id);
    client_send_bytes(client, &bytes);
    bytes_release(&client->joining_id);
}

void broadcast_admit(struct client *client) {
    if (!client->joining)
        return;
    struct server *server = client->server;
    struct send_buffer **state = &server->state_cues[client->inbox.encoding];
    if (!*state) {
        uint64_t now_ns = uv_hrtime();
        if (!can_afford_state(server, now_ns))
            return;
        struct bytes bytes = {0};
        struct writer writer = encoding_writer(client->inbox.encoding, &bytes);
        begin_cue(&writer, server, "state", server->seq);
        merge_state(&writer, client);
        end_cue(&writer);
        *state = send_buffer_make(server, &bytes);
        pay_for_state(server, now_ns);
    }
    client->joining = false;
    client->subscribes[TOPIC_CUES] = !client->write_failed;
    client->state_bytes = *state ? (*state)->bytes.size : 0;
    send_hello(client);
    client_send(client, *state);
}
