/* Whole sessions: finding one, giving it divergences, deleting it. */
#include "log/divergence.h"
#include "store/session_lock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void require_session(struct store *store, int64_t session, const char *as_typed) {
    if (STORE_NUMBER(store, "SELECT 1 FROM sessions WHERE session = ?", cell_integer(session)))
        return;
    if (as_typed)
        store_fail(store, STATUS_BAD_INPUT, "%s has no session %s; `troupe list` shows them all",
                   store->name, as_typed);
    store_fail(store, STATUS_BAD_INPUT, "%s has no session %" PRId64, store->name, session);
}

enum status store_find_session(struct store *store, const char *number_or_last, int64_t *session,
                               struct error *error) {
    if (!strcmp(number_or_last, "last")) {
        *session =
            store_number(store, store_bind(store, "SELECT max(session) FROM sessions", NULL, 0));
        if (!*session)
            store_fail(store, STATUS_BAD_INPUT, "%s has no sessions; record one with `troupe run`",
                       store->name);
    } else if (*number_or_last && !number_or_last[strspn(number_or_last, "0123456789")]) {
        *session = strtoll(number_or_last, NULL, 10);
        require_session(store, *session, number_or_last);
    } else {
        store_fail(store, STATUS_BAD_INPUT, "\"%s\" is not a session: give its number, or `last`",
                   number_or_last);
    }
    return store_outcome(store, error);
}

enum status store_find_resumable(struct store *store, const char *number_or_last, int64_t *session,
                                 struct error *error) {
    if (store_find_session(store, number_or_last, session, error))
        return error->status;
    if (!strcmp(number_or_last, "last"))
        *session =
            STORE_NUMBER(store,
                         "SELECT coalesce(max(session), ?) FROM sessions s WHERE NOT EXISTS "
                         "(SELECT 1 FROM sessions WHERE uid = s.parent AND s.ticks < s.fork_tick)",
                         cell_integer(*session));
    store_import_recovery_log(store, *session);
    return store_outcome(store, error);
}

enum status store_put_divergences(struct store *store, int64_t session, int64_t tick,
                                  const struct difference *rows, size_t count,
                                  struct error *error) {
    /* A clean replay then needs no lock, and works on a read-only database. */
    if (!count &&
        !STORE_NUMBER(store, "SELECT 1 FROM divergences WHERE session = ?", cell_integer(session)))
        return store_outcome(store, error);
    store_begin(store);
    require_session(store, session, NULL);
    STORE_RUN(store, "DELETE FROM divergences WHERE session = ?", cell_integer(session));
    for (size_t i = 0; i < count; i++)
        STORE_RUN(store, "INSERT INTO divergences VALUES (?, ?, ?, ?, ?, ?)", cell_integer(session),
                  cell_integer(tick), cell_text(rows[i].entity), cell_text(rows[i].field),
                  cell_text(rows[i].recorded), cell_text(rows[i].replayed));
    return store_commit(store, error);
}

enum status store_delete_session(struct store *store, int64_t session, struct error *error) {
    store_begin(store);
    require_session(store, session, NULL);
    if (store_is_running(store, session))
        store_fail(store, STATUS_BAD_INPUT,
                   "session %" PRId64 " is still running; stop it before deleting it", session);
    struct bytes script = {0};
    sqlite3_stmt *deletions =
        STORE_BIND(store,
                   "SELECT printf('DELETE FROM \"%w\" WHERE session = %d;', t.name, ?1) "
                   "FROM sqlite_schema t, pragma_table_info(t.name) c "
                   "WHERE t.type = 'table' AND c.name = 'session'",
                   cell_integer(session));
    store_append_rows(store, deletions, &script);
    store_execute_built(store, &script);
    store_execute(store, "DELETE FROM levels WHERE level NOT IN "
                         "(SELECT level FROM log_frames WHERE level IS NOT NULL)");
    store_execute(store, "DELETE FROM coverage_sites WHERE list NOT IN "
                         "(SELECT list FROM coverage_counts)");
    return store_commit(store, error);
}

enum status store_shrink(struct store *store, struct error *error) {
    /* In steps, so that other writers get their turns and the write-ahead log stays small. */
    int64_t before = INT64_MAX;
    for (;;) {
        int64_t free_pages =
            store_number(store, store_bind(store, "PRAGMA freelist_count", NULL, 0));
        if (!free_pages || free_pages >= before)
            break;
        before = free_pages;
        store_execute(store, "PRAGMA incremental_vacuum(4096)");
        store_yield_lock();
    }
    if (!store->failure.status && checkpoint_now(store->db))
        return store_explain(store, error);
    return store_outcome(store, error);
}

enum status store_next_session(struct store *store, int64_t *session, struct error *error) {
    *session = STORE_NUMBER(store, "SELECT min(session) FROM sessions WHERE session > ?",
                            cell_integer(*session));
    return store_outcome(store, error);
}

enum status store_next_labelled(struct store *store, const char *label, int64_t *session,
                                struct error *error) {
    *session = STORE_NUMBER(store,
                            "SELECT session FROM sessions WHERE session > ?1 "
                            "AND (?2 IS NULL OR label = ?2) ORDER BY session LIMIT 1",
                            cell_integer(*session), cell_text(label));
    return store_outcome(store, error);
}

enum status store_next_old_session(struct store *store, int64_t keep, const char *before,
                                   int64_t *session, struct error *error) {
    *session = STORE_NUMBER(store,
                            "SELECT min(session) FROM sessions WHERE session > ?1 "
                            "AND (?2 IS NULL OR julianday(started_at) < julianday(?2)) "
                            "AND session NOT IN (SELECT session FROM sessions "
                            "ORDER BY julianday(started_at) DESC, session DESC LIMIT ?3)",
                            cell_integer(*session), cell_text(before), cell_integer(keep));
    return store_outcome(store, error);
}

/* SQLite also takes a bare number or time of day for a date, and 30 February. */
enum status store_check_date(struct store *store, const char *date, struct error *error) {
    if (!STORE_NUMBER(store,
                      "SELECT julianday(?1) NOTNULL AND "
                      "date(julianday(substr(?1, 1, 10))) = substr(?1, 1, 10)",
                      cell_text(date)))
        store_fail(store, STATUS_BAD_INPUT,
                   "\"%s\" is not a date: write 2025-03-31 or 2025-03-31T18:30, in UTC", date);
    return store_outcome(store, error);
}
