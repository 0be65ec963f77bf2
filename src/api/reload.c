/* Compiling a host's scenario, when a session opens and for troupe_reload. */
#include "api/api.h"

#include <string.h>

struct scenario_source {
    troupe_session *session;
    const char *scenario, *text;
};

/* Either text may be the session's own copy. */
static void keep_source(void *context) {
    const struct scenario_source *source = context;
    troupe_session *session = source->session;
    const char *scenario = pool_copy_text(&session->pool, source->scenario);
    const char *text = pool_copy_text(&session->pool, source->text);
    pool_free(&session->pool, session->scenario);
    pool_free(&session->pool, session->text);
    session->scenario = scenario;
    session->text = text;
}

enum status api_keep_source(troupe_session *session, const char *scenario, const char *text,
                            struct error *error) {
    return pool_run(&session->pool, keep_source, &(struct scenario_source){session, scenario, text},
                    error);
}

enum status api_compile(const troupe_session *session, const char *scenario, const char *text,
                        struct content **content, struct error *error) {
    if (!text)
        return content_load(scenario, &session->mesh_reader, content, error);
    return content_load_text(scenario ? scenario : "scenario",
                             (struct span){(const uint8_t *)text, strlen(text)},
                             &session->mesh_reader, content, error);
}

static enum status reload(troupe_session *session, const char *scenario, const char *text,
                          int64_t *tick, struct error *error) {
    struct content *edited = NULL;
    struct revision *revision = NULL;
    if (!scenario && !text)
        text = session->text;
    if (!scenario)
        scenario = session->scenario;
    if (!scenario && !text)
        return error_set(error, STATUS_BAD_INPUT,
                         "the session was loaded from a save alone, so a reload needs a scenario's "
                         "path or its text");
    if (api_compile(session, scenario, text, &edited, error))
        return error->status;
    if (revision_is_unchanged(edited, live_content(session->live))) {
        content_destroy(edited);
        return api_keep_source(session, scenario, text, error);
    }
    bool failed = revision_create(edited, scenario, session->first_content, &revision, error) ||
                  api_keep_source(session, scenario, text, error) ||
                  live_reload(session->live, revision, tick, error);
    revision_release(revision);
    return failed ? error->status : STATUS_OK;
}

troupe_status troupe_reload(troupe_session *session, const char *scenario, const char *text,
                            int64_t *tick, troupe_error *out) {
    int64_t first_tick = -1;
    if (tick)
        *tick = -1;
    if (api_enter(session, out))
        return TROUPE_BAD_INPUT;
    struct error error = session->failure;
    enum status status =
        error.status ? error.status : reload(session, scenario, text, &first_tick, &error);
    if (tick && !status)
        *tick = first_tick;
    return api_leave(session, status, &error, out);
}
