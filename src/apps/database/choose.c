/* Choosing the sessions to delete. */
#include "apps/database/database.h"
#include "apps/text/terminal.h"

#include <inttypes.h>
#include <string.h>

static void choose(struct bytes *chosen, int64_t session) {
    for (size_t at = 0; at < chosen->size; at += sizeof session)
        if (!memcmp(chosen->data + at, &session, sizeof session))
            return;
    bytes_append(chosen, &session, sizeof session);
}

enum status database_choose_named(struct store *store, char *const *names, int count,
                                  struct bytes *chosen, struct error *error) {
    for (int i = 0; i < count; i++) {
        int64_t session = 0;
        if (store_find_session(store, names[i], &session, error))
            return error->status;
        if (store_is_running(store, session))
            return error_set(error, STATUS_BAD_INPUT,
                             "session %" PRId64 " is still running, so nothing was deleted",
                             session);
        choose(chosen, session);
    }
    return STATUS_OK;
}

enum status database_choose_old(struct store *store, int64_t keep, const char *before,
                                struct bytes *chosen, struct error *error) {
    if (before && store_check_date(store, before, error))
        return error->status;
    for (int64_t session = 0;;) {
        if (store_next_old_session(store, keep, before, &session, error))
            return error->status;
        if (!session)
            return STATUS_OK;
        if (store_is_running(store, session))
            terminal_report("session %" PRId64 " is still running, so it is kept", session);
        else
            choose(chosen, session);
    }
}
