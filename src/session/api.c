/* The public header, over the session's own calls. */
#include "troupe.h"

#include "content/level_file.h"
#include "session/replay.h"

#include <inttypes.h>
#include <string.h>

const char *troupe_version(void) {
    return PACKAGE_VERSION;
}

static troupe_status conclude(enum status status, const struct error *error, int64_t ticks,
                              uint64_t hash, troupe_outcome *outcome) {
    _Static_assert(sizeof outcome->message == sizeof error->message, "a message fits");
    *outcome = (troupe_outcome){.ticks = ticks, .hash = hash};
    if (status)
        memcpy(outcome->message, error->message, sizeof outcome->message);
    return (troupe_status)status;
}

static enum status run(const troupe_run_def *def, struct session_result *result,
                       struct error *error) {
    struct content *content = NULL;
    if (def->size < sizeof *def || !def->scenario || def->duration_us < 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "a run needs its size and a scenario, and no negative duration");
    struct mesh_reader reader = {def->read_mesh, def->mesh_user};
    if (content_load(def->scenario, &reader, &content, error))
        return error->status;
    struct session_def session = {
        .content = content,
        .seed = content->seed,
        .ticks = session_ticks_for(content, def->duration_us ? SOME_INT(def->duration_us)
                                                             : content->duration_us),
        .scenario = def->scenario,
        .log_path = def->log};
    enum status status =
        def->database ? store_open(def->database, STORE_CREATE, &session.store, error) : STATUS_OK;
    if (!status)
        status = session_run(&session, result, error);
    if (session.store)
        store_close(session.store);
    content_destroy(content);
    return status;
}

troupe_status troupe_run(const troupe_run_def *def, troupe_outcome *outcome) {
    struct session_result result = {0};
    struct error error;
    enum status status = run(def, &result, &error);
    return conclude(status, &error, result.ticks, result.hash, outcome);
}

troupe_status troupe_replay(const char *log, troupe_outcome *outcome) {
    struct replay_def def = {0};
    struct replay_result result = {0};
    struct error error;
    enum status status = log_reader_open_file(log, &def.reader, &error);
    if (!status) {
        status = replay_run(&def, &result, &error);
        log_reader_destroy(def.reader);
    }
    if (result.divergence) {
        const struct difference *first = &result.divergence->differences.items[0];
        status =
            error_set(&error, STATUS_FAILED, "tick %" PRId64 ": %s %s: recorded %s, replayed %s",
                      result.divergence->tick, first->entity ? first->entity : "the session",
                      first->field, first->recorded, first->replayed);
        divergence_destroy(result.divergence);
    }
    return conclude(status, &error, result.ticks, result.hash, outcome);
}
