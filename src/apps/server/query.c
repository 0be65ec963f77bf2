/* Answers clients' queries, in their turn and within a share of the server's time. */
#include "apps/server/hub.h"

enum {
    QUERY_SHARE = 4,             /* queries may take one part in this many of the time, */
    QUERY_CREDIT_NS = 20000000,  /* and may run this far into debt at once */
    TICK_PATIENCE_NS = 50000000, /* after this, a query blocks the server until the tick ends */
};

static void write_path(struct writer *writer, const struct query_answer *answer) {
    const struct way *way = &answer->path.way;
    writer_bool(writer, "reachable", way->points.count != 0);
    if (!way->points.count)
        return;
    writer_value(writer, "length_m", &type_milli, &answer->path.length_mm);
    writer_value(writer, "points", &type_points, &way->points);
    writer_begin_array(writer, "crossings");
    for (size_t i = 0; i < way->crossings.count; i++) {
        writer_begin_object(writer, NULL);
        writer_text(writer, "link", way->crossings.items[i].link->name);
        writer_int(writer, "point", (int64_t)way->crossings.items[i].point);
        writer_end_object(writer);
    }
    writer_end_array(writer);
}

static void write_fit(struct writer *writer, const struct query_answer *answer) {
    writer_bool(writer, "fits", !answer->fit.blocked_by);
    if (answer->fit.blocked_by)
        writer_text(writer, "blocked_by", answer->fit.blocked_by);
    writer_point(writer, "at", answer->fit.at);
    writer_value(writer, "facing", &type_milli, &answer->fit.facing);
}

static void write_sight(struct writer *writer, const struct query_answer *answer) {
    writer_bool(writer, "sees", answer->sightings.count != 0);
    writer_begin_array(writer, "sightings");
    for (size_t i = 0; i < answer->sightings.count; i++) {
        const struct query_sighting *seen = &answer->sightings.items[i];
        writer_begin_object(writer, NULL);
        writer_text(writer, "watcher", seen->watcher);
        writer_text(writer, "target", seen->target);
        writer_value(writer, "distance_m", &type_milli, &seen->distance_mm);
        writer_bool(writer, "noticed", seen->noticed);
        writer_end_object(writer);
    }
    writer_end_array(writer);
}

static enum status write_answer(void *context, const struct query_answer *answer,
                                struct error *error) {
    static void (*const writers[])(struct writer *, const struct query_answer *) = {
        [QUERY_PATH] = write_path, [QUERY_FIT] = write_fit, [QUERY_SIGHT] = write_sight};
    struct writer writer = answer_begin(context);
    (void)error;
    writer_bool(&writer, "ok", true);
    writer_int(&writer, "tick", answer->tick);
    writer_value(&writer, "at_ms", &type_time, &answer->at_us);
    writers[answer->kind](&writer, answer);
    writer_end_object(&writer);
    return STATUS_OK;
}

/* A client that has had no answer in this frame need not wait for another client's flood to be paid
 * for, unless its own queries are what ran up the debt. */
static bool can_afford(const struct client *client, uint64_t now_ns) {
    const struct server *server = client->server;
    return server->query_debt_ns <= now_ns + QUERY_CREDIT_NS ||
           (client->queried_ns < server->frame_ns && client->query_debt_ns <= now_ns &&
            now_ns < server->next_frame_ns);
}

static bool waits_for_tick(struct client *client, uint64_t now_ns) {
    if (!live_is_deciding(client->server->live))
        return false;
    if (!client->tick_awaited_ns)
        client->tick_awaited_ns = now_ns;
    return now_ns < client->tick_awaited_ns + TICK_PATIENCE_NS;
}

static void pay(uint64_t *debt_ns, uint64_t from_ns, uint64_t to_ns) {
    *debt_ns = (*debt_ns > from_ns ? *debt_ns : from_ns) + (to_ns - from_ns) * QUERY_SHARE;
}

void query_try_to_answer(struct answer *answer) {
    struct client *client = answer->client;
    struct server *server = client->server;
    uint64_t from_ns = uv_hrtime();
    if (!server->live || !can_afford(client, from_ns) || waits_for_tick(client, from_ns))
        return;
    struct bytes json = answer->body;
    struct error error;
    answer->body = (struct bytes){0};
    if (json.failed ? error_no_memory(&error)
                    : live_query(server->live, bytes_span(&json), write_answer, answer, &error))
        answer_error(answer, error.message);
    bytes_release(&json);
    client->tick_awaited_ns = 0;
    client->queried_ns = uv_hrtime();
    pay(&client->query_debt_ns, from_ns, client->queried_ns);
    pay(&server->query_debt_ns, from_ns, client->queried_ns);
}
