/* Finding the session that has a recording's past, and refusing times in that past. */
#include "apps/recorded/start.h"

#include "apps/text/terminal.h"
#include "apps/text/times.h"
#include "store/connection.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_ANCESTORS = 1000 };

/* Returns false, with `*session` as 0, if the database cannot give that session's log. */
static bool open_by_uid(struct store *store, const char *uid, int64_t *session,
                        struct log_reader **reader) {
    struct error ignored;
    *session = STORE_NUMBER(store, "SELECT session FROM sessions WHERE uid = ?1", cell_text(uid));
    if (store_outcome(store, &ignored) || !*session ||
        store_open_log(store, *session, reader, &ignored))
        *session = 0;
    return *session;
}

static void name_by_uid(struct recording_start *start, const struct header *header) {
    if (!header->parent)
        (void)snprintf(start->past, sizeof start->past, "the session that it was saved from");
    else
        (void)snprintf(start->past, sizeof start->past, "%sthe session with uid %.32s",
                       header->fork_tick == header->first_tick ? "" : "an ancestor of ",
                       header->parent);
}

/* A fork of a loaded session starts where its parent does, so the past is further up. */
static void find_past(struct recording_start *start, const struct header *header,
                      struct store *store) {
    struct log_reader *held = NULL;
    name_by_uid(start, header);
    for (int i = 0; store && header->parent && i < MOST_ANCESTORS; i++) {
        struct log_reader *parent = NULL;
        int64_t session = 0;
        if (!open_by_uid(store, header->parent, &session, &parent))
            break;
        log_reader_destroy(held);
        held = parent;
        header = &log_reader_preamble(parent)->header;
        if (header->first_tick < start->tick) {
            start->past_session = session;
            (void)snprintf(start->past, sizeof start->past, "session %" PRId64, session);
            break;
        }
        name_by_uid(start, header);
    }
    log_reader_destroy(held);
}

struct recording_start recording_start_of(const struct log_reader *reader, struct store *store) {
    const struct header *header = &log_reader_preamble(reader)->header;
    struct recording_start start = {.tick = header->first_tick,
                                    .at_us = tick_start_us(header->first_tick, header->tick_rate)};
    if (start.tick)
        find_past(&start, header, store);
    return start;
}

enum status recording_start_refuse(const struct recording_start *start, const char *what,
                                   struct error *error) {
    char time[TIMES_TEXT_SIZE];
    return error_set(error, STATUS_BAD_INPUT,
                     "%s is before this recording, which starts at %s (tick %" PRId64
                     "); what came earlier is in %s",
                     what, times_format(start->at_us, time), start->tick, start->past);
}

enum status recording_start_check_tick(const struct recording_start *start, int64_t tick,
                                       struct error *error) {
    char what[TIMES_TEXT_SIZE];
    if (tick >= start->tick - 1)
        return STATUS_OK;
    (void)snprintf(what, sizeof what, "tick %" PRId64, tick);
    return recording_start_refuse(start, what, error);
}

enum status recording_start_check_span(const struct recording_start *start,
                                       struct maybe_int from_us, struct maybe_int to_us,
                                       struct error *error) {
    struct error warning;
    if (to_us.set && to_us.value < start->at_us)
        return recording_start_refuse(start, "the span up to --to", error);
    if (from_us.set && from_us.value < start->at_us) {
        recording_start_refuse(start, "--from", &warning);
        terminal_report("%s", warning.message);
    }
    return STATUS_OK;
}
