/* Exports a stored session's timelines in the JSON trace event format, which Perfetto opens. Used
 * by `troupe trace`. */
#pragma once

#include "store/store.h"

struct trace_def {
    struct store *store;
    int64_t session;
    int64_t from_us;
    struct maybe_int to_us;
    const char *const *entities; /* to show; if there are none, all are shown */
    size_t entity_count;
    /* Writes the text out and empties it. Returns false to stop the export. */
    bool (*drain)(void *context, struct bytes *text);
    void *context;
};

/* Writes the trace. STATUS_DAMAGED means that the recording was cut short; the trace is valid up to
 * that point. Leaves temporary tables behind, so call it only once for each open store. */
enum status trace_write(const struct trace_def *def, struct error *error);
