/* Subscriptions. A frame's news is encoded once for each encoding in use, and its bytes are shared.
 *
 * A subscriber joins between two frames, with the state as the first left it, so the cues of the
 * second follow on exactly. */
#include "apps/server/hub.h"
#include "runtime/live/cue_json.h"

enum {
    PROTOCOL = 1,
    HEARTBEAT_NS = 250000000,
    /* A large world's state costs more than a frame, so states get one part in this many of the
     * time, however often clients ask. They may run this far ahead. */
    STATE_SHARE = 5,
    STATE_CREDIT_NS = 20000000,
};

static bool has_subscribers(const struct server *server, enum topic topic) {
    const struct client *client = NULL;
    LIST_FOREACH(client, &server->clients, link) {
        if (client->subscribes[topic])
            return true;
    }
    return false;
}

/* NULL for lack of memory, on which client_send drops the client rather than let it miss a cue. */
static struct parcel *encode(struct server *server, enum encoding encoding,
                             const struct bytes *lines) {
    struct bytes bytes = {.failed = lines->failed};
    if (!bytes.failed)
        wire_put_lines(&bytes, encoding, bytes_span(lines));
    return parcel_make(server, &bytes);
}

/* Releases the lines. */
static void publish(struct server *server, enum topic topic, struct bytes *lines) {
    struct parcel *parcels[ENCODING_COUNT] = {0};
    struct client *client = NULL;
    LIST_FOREACH(client, &server->clients, link) {
        enum encoding encoding = client->inbox.encoding;
        if (!client->subscribes[topic] || (!lines->size && !lines->failed))
            continue;
        if (!parcels[encoding])
            parcels[encoding] = encode(server, encoding, lines);
        client_send(client, parcels[encoding]);
    }
    for (size_t i = 0; i < ENCODING_COUNT; i++)
        parcel_release(parcels[i]);
    bytes_release(lines);
}

static void put_pace(const struct server *server, struct bytes *json) {
    cue_json_put_member(json, "paused", &type_bool, &server->standing);
    cue_json_put_member(json, "speed", &type_milli, &server->speed);
}

/* A game plays clips and moves by its own clock, so it hears of a change of pace at once. */
static void put_heartbeat_if_due(struct server *server, struct bytes *lines) {
    int64_t speed = server->standing ? 0 : server->speed;
    if (server->frame_ns < server->heartbeat_ns && speed == server->told_speed)
        return;
    server->heartbeat_ns = server->frame_ns + HEARTBEAT_NS;
    server->told_speed = speed;
    cue_json_begin_cue(lines, "clock", ++server->seq, server->at_us);
    put_pace(server, lines);
    bytes_append_text(lines, "}\n");
}

static void publish_cues(struct server *server, const struct live_frame *frame) {
    struct bytes lines = {0};
    if (!has_subscribers(server, TOPIC_CUES)) {
        server->seq += (int64_t)frame->cues.count;
        return;
    }
    for (size_t i = 0; i < frame->cues.count; i++) {
        cue_json_put_cue(&lines, &frame->cues.items[i], ++server->seq);
        bytes_append_text(&lines, "\n");
    }
    put_heartbeat_if_due(server, &lines);
    publish(server, TOPIC_CUES, &lines);
}

struct op_writing {
    const struct live_frame *frame;
    struct pool pool;
    struct bytes lines;
};

static void put_ops(void *context) {
    struct op_writing *writing = context;
    struct arena arena = {.pool = &writing->pool};
    for (size_t i = 0; i < writing->frame->ops.count; i++) {
        const struct live_op *decided = &writing->frame->ops.items[i];
        struct op op;
        struct error error;
        if (record_get(&decided->record, &arena, &op, &error))
            pool_fail_with(&writing->pool, &error);
        cue_json_put_op(&writing->lines, &op, decided->tick);
        bytes_append_text(&writing->lines, "\n");
    }
}

static void publish_ops(struct server *server, const struct live_frame *frame) {
    if (!frame->ops.count || !has_subscribers(server, TOPIC_OPS))
        return;
    struct op_writing writing = {.frame = frame};
    struct error error;
    if (pool_run(&writing.pool, put_ops, &writing, &error))
        writing.lines.failed = true;
    pool_release(&writing.pool);
    publish(server, TOPIC_OPS, &writing.lines);
}

void broadcast_forget_state(struct server *server) {
    bytes_release(&server->state);
    for (size_t i = 0; i < ENCODING_COUNT; i++) {
        parcel_release(server->state_cues[i]);
        server->state_cues[i] = NULL;
    }
}

void broadcast_frame(struct server *server, const struct live_frame *frame) {
    broadcast_forget_state(server);
    publish_ops(server, frame);
    publish_cues(server, frame);
}

void broadcast_end(struct server *server, const char *failure) {
    struct bytes lines = {0};
    cue_json_begin_cue(&lines, "end", ++server->seq, server->at_us);
    if (failure) {
        bytes_append_text(&lines, ",\"reason\":");
        cue_json_put_message(&lines, failure);
    }
    bytes_append_text(&lines, "}\n");
    publish(server, TOPIC_CUES, &lines);
}

static bool can_afford_state(const struct server *server, uint64_t now_ns) {
    return server->ended || server->state_debt_ns <= now_ns + STATE_CREDIT_NS;
}

static void pay_for_state(struct server *server, uint64_t since_ns) {
    if (server->state_debt_ns < since_ns)
        server->state_debt_ns = since_ns;
    server->state_debt_ns += (uv_hrtime() - since_ns) * STATE_SHARE;
}

/* Adds the state's members to an open object, and closes it. */
static void finish_with_state(struct server *server, struct bytes *json) {
    struct live_state state;
    struct error error;
    if (!server->state.size && !live_state(server->live, &state, &error))
        cue_json_put_state(&server->state, &state);
    json->failed |= server->state.failed || !server->state.size;
    if (!json->failed)
        bytes_append(json, server->state.data, server->state.size);
    bytes_append_text(json, "}");
}

bool broadcast_put_state(struct client *client, struct bytes *out, struct span id) {
    struct server *server = client->server;
    uint64_t now_ns = uv_hrtime();
    if (!can_afford_state(server, now_ns))
        return false;
    struct bytes json = {0};
    bytes_append_text(&json, "{\"ok\":true");
    cue_json_put_member(&json, "at_ms", &type_time, &server->at_us);
    finish_with_state(server, &json);
    out->failed |= json.failed;
    if (!out->failed)
        wire_put(out, client->inbox.encoding, bytes_span(&json), id);
    client->state_bytes = json.size;
    bytes_release(&json);
    pay_for_state(server, now_ns);
    return true;
}

static void send_hello(struct client *client) {
    const struct server *server = client->server;
    const struct live_about *about = live_about(server->live);
    struct bytes json = {0};
    cue_json_begin_cue(&json, "hello", server->seq - 1, server->at_us);
    cue_json_put_number(&json, "protocol", PROTOCOL, 0);
    cue_json_put_session(&json, about);
    cue_json_put_member(&json, "uid", &type_text, &about->uid);
    cue_json_put_number(&json, "tick_rate", about->tick_rate, 0);
    put_pace(server, &json);
    bytes_append_text(&json, "}");
    struct bytes out = {.failed = json.failed};
    if (!out.failed)
        wire_put(&out, client->inbox.encoding, bytes_span(&json), bytes_span(&client->joining_id));
    client_send_bytes(client, &out);
    bytes_release(&json);
    bytes_release(&client->joining_id);
}

void broadcast_admit(struct client *client) {
    if (!client->joining)
        return;
    struct server *server = client->server;
    struct parcel **state = &server->state_cues[client->inbox.encoding];
    if (!*state) {
        uint64_t now_ns = uv_hrtime();
        if (!can_afford_state(server, now_ns))
            return;
        struct bytes line = {0};
        cue_json_begin_cue(&line, "state", server->seq, server->at_us);
        finish_with_state(server, &line);
        bytes_append_text(&line, "\n");
        *state = encode(server, client->inbox.encoding, &line);
        bytes_release(&line);
        pay_for_state(server, now_ns);
    }
    client->joining = false;
    client->subscribes[TOPIC_CUES] = !client->deaf;
    client->state_bytes = *state ? (*state)->bytes.size : 0;
    send_hello(client);
    client_send(client, *state);
}
