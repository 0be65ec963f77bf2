/* The saves of troupe.h. A host's handle is the live session's own. */
#include "api/api.h"

static struct live_save *inner(troupe_save_handle *save) {
    return (struct live_save *)save;
}

troupe_status troupe_save(troupe_session *session, troupe_save_handle **save, troupe_error *out) {
    if (!save)
        return api_refuse(out, "it needs a place for the save");
    *save = NULL;
    if (api_enter(session, out))
        return TROUPE_BAD_INPUT;
    struct live_save *begun = NULL;
    struct error error = session->failure;
    enum status status = error.status ? error.status : live_save(session->live, &begun, &error);
    if (!status)
        *save = (troupe_save_handle *)begun;
    return api_leave(session, status, &error, out);
}

bool troupe_save_is_ready(troupe_save_handle *save) {
    return !save || live_save_is_ready(inner(save));
}

troupe_status troupe_save_bytes(troupe_save_handle *save, const void **bytes, size_t *size,
                                int64_t *tick, troupe_error *out) {
    struct span file = {0};
    int64_t ticks = 0;
    struct error error;
    enum status status = save && bytes && size
                             ? live_save_wait(inner(save), &file, &ticks, &error)
                             : error_set(&error, STATUS_BAD_INPUT,
                                         "it needs a save, and places for its bytes and size");
    if (bytes)
        *bytes = status ? NULL : file.data;
    if (size)
        *size = status ? 0 : file.size;
    if (tick)
        *tick = status ? -1 : ticks - 1;
    return api_report(status, &error, out);
}

troupe_status troupe_save_write(troupe_save_handle *save, const char *path, troupe_error *out) {
    struct span file;
    int64_t ticks = 0;
    struct error error;
    if (!save || !path)
        return api_refuse(out, "it needs a save, and a path");
    bool failed =
        live_save_wait(inner(save), &file, &ticks, &error) || save_write(path, file, &error);
    return api_report(failed ? error.status : STATUS_OK, &error, out);
}

void troupe_save_free(troupe_save_handle *save) {
    live_save_release(inner(save));
}
