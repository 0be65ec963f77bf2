/* A session's timelines in the JSON trace event format, for Perfetto. */
#ifndef TROUPE_APPS_TRACE_TRACE_H
#define TROUPE_APPS_TRACE_TRACE_H

#include "store/store.h"

struct trace_def {
    struct store *store;
    int64_t session;
    int64_t from_us;
    struct maybe_int to_us;
    const char *const *entities; /* none stands for all */
    size_t entity_count;
    /* Writes the text and empties it. False when no more is wanted. */
    bool (*drain)(void *context, struct bytes *text);
    void *context;
};

/* With STATUS_DAMAGED, the trace is whole as far as the recording was. It leaves temporary tables
 * in the store, so call it once for each. */
enum status trace_write(const struct trace_def *def, struct error *error);

#endif
