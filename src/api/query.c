/* troupe.h's queries. Each is written as the JSON that the socket takes, so both are checked alike.
 */
#include "api/api.h"
#include "record/writer.h"

#define NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

struct copying {
    struct arena *arena;
    const struct query_answer *from;
    const void *copy;
};

static void copy_path(void *context) {
    struct copying *copying = context;
    struct arena *arena = copying->arena;
    const struct query_answer *from = copying->from;
    const struct way *way = &from->path.way;
    troupe_crossing *crossings = NEW(arena, troupe_crossing, way->crossings.count);
    for (size_t i = 0; i < way->crossings.count; i++)
        crossings[i] = (troupe_crossing){api_text(arena, way->crossings.items[i].link->name),
                                         way->crossings.items[i].point};
    troupe_path_answer *answer = NEW(arena, troupe_path_answer, 1);
    *answer = (troupe_path_answer){
        .tick = from->tick,
        .at_us = from->at_us,
        .reachable = way->points.count != 0,
        .path = {api_points(arena, way->points), way->points.count, from->path.length_mm},
        .crossings = crossings,
        .crossing_count = way->crossings.count};
    copying->copy = answer;
}

static void copy_fit(void *context) {
    struct copying *copying = context;
    const struct query_answer *from = copying->from;
    troupe_fit_answer *answer = NEW(copying->arena, troupe_fit_answer, 1);
    *answer = (troupe_fit_answer){.tick = from->tick,
                                  .at_us = from->at_us,
                                  .fits = !from->fit.blocked_by,
                                  .blocked_by = api_text(copying->arena, from->fit.blocked_by),
                                  .at = api_point(from->fit.at),
                                  .facing = from->fit.facing};
    copying->copy = answer;
}

static void copy_sight(void *context) {
    struct copying *copying = context;
    struct arena *arena = copying->arena;
    const struct query_answer *from = copying->from;
    const troupe_sighting **sightings = arena_alloc(arena, from->sightings.count, sizeof(void *));
    for (size_t i = 0; i < from->sightings.count; i++) {
        const struct query_sighting *seen = &from->sightings.items[i];
        troupe_sighting *copy = NEW(arena, troupe_sighting, 1);
        *copy = (troupe_sighting){api_text(arena, seen->watcher), api_text(arena, seen->target),
                                  seen->distance_mm, seen->noticed};
        sightings[i] = copy;
    }
    troupe_sight_answer *answer = NEW(arena, troupe_sight_answer, 1);
    *answer = (troupe_sight_answer){from->tick, from->at_us, sightings, from->sightings.count};
    copying->copy = answer;
}

static enum status take_answer(void *context, const struct query_answer *answer,
                               struct error *error) {
    static void (*const copiers[])(void *context) = {
        [QUERY_PATH] = copy_path, [QUERY_FIT] = copy_fit, [QUERY_SIGHT] = copy_sight};
    struct copying *copying = context;
    copying->from = answer;
    return pool_run(copying->arena->pool, copiers[answer->kind], copying, error);
}

static struct writer begin_query(struct bytes *json, const char *kind) {
    struct writer writer = writer_json(json);
    writer_begin_object(&writer, NULL);
    writer_text(&writer, "query", kind);
    return writer;
}

static void write_name(struct writer *writer, const char *key, const char *name) {
    if (name)
        writer_text(writer, key, name);
}

static void write_place(struct writer *writer, const char *key, troupe_place place) {
    if (place.name) {
        writer_text(writer, key, place.name);
        return;
    }
    writer_begin_array(writer, key);
    writer_decimal(writer, NULL, place.at.x, 3);
    if (!place.on_floor)
        writer_decimal(writer, NULL, place.at.y, 3);
    writer_decimal(writer, NULL, place.at.z, 3);
    writer_end_array(writer);
}

/* Ends the query, asks it and frees it. Returns the answer, or NULL with `status` set. */
static const void *ask(troupe_session *session, struct writer *writer, troupe_status *status,
                       troupe_error *out) {
    struct copying copying = {0};
    writer_end_object(writer);
    *status = api_enter(session, out);
    if (!*status) {
        struct error error = session->failure;
        enum status result = writer->out->failed ? error_no_memory(&error) : error.status;
        copying.arena = &session->answer;
        arena_reset(copying.arena);
        if (!result)
            result =
                live_query(session->live, bytes_span(writer->out), take_answer, &copying, &error);
        *status = api_leave(session, result, &error, out);
    }
    bytes_release(writer->out);
    return copying.copy;
}

static const char no_place[] = "it needs a place for the answer";

troupe_status troupe_query_path(troupe_session *session, const troupe_path_query *query,
                                const troupe_path_answer **answer, troupe_error *out) {
    troupe_path_query own;
    struct error error;
    if (!answer)
        return api_refuse(out, no_place);
    *answer = NULL;
    if (api_read_def(query, offsetof(troupe_path_query, near_mm), &own, sizeof own, &error))
        return api_report(error.status, &error, out);
    struct bytes json = {0};
    struct writer writer = begin_query(&json, "path");
    write_place(&writer, "from", own.from);
    write_place(&writer, "to", own.to);
    if (own.near_mm)
        writer_decimal(&writer, "near", own.near_mm, 3);
    write_name(&writer, "like", own.like);
    troupe_status status = TROUPE_OK;
    *answer = ask(session, &writer, &status, out);
    return status;
}

troupe_status troupe_query_fit(troupe_session *session, const troupe_fit_query *query,
                               const troupe_fit_answer **answer, troupe_error *out) {
    troupe_fit_query own;
    struct error error;
    if (!answer)
        return api_refuse(out, no_place);
    *answer = NULL;
    if (api_read_def(query, offsetof(troupe_fit_query, facing), &own, sizeof own, &error))
        return api_report(error.status, &error, out);
    struct bytes json = {0};
    struct writer writer = begin_query(&json, "fit");
    write_name(&writer, "like", own.like);
    write_name(&writer, "entity", own.entity);
    write_place(&writer, "to", own.to);
    if (own.facing.set)
        writer_decimal(&writer, "face", fixed_wrap_angle(own.facing.value), 3);
    troupe_status status = TROUPE_OK;
    *answer = ask(session, &writer, &status, out);
    return status;
}

troupe_status troupe_query_sight(troupe_session *session, const char *watcher, const char *target,
                                 const troupe_sight_answer **answer, troupe_error *out) {
    if (!answer)
        return api_refuse(out, no_place);
    struct bytes json = {0};
    struct writer writer = begin_query(&json, "sight");
    write_name(&writer, "watcher", watcher);
    write_name(&writer, "target", target);
    troupe_status status = TROUPE_OK;
    *answer = ask(session, &writer, &status, out);
    return status;
}
