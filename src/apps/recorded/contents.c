/* Finding a stored session's reloads, and reading or compiling each. */
#include "apps/recorded/contents.h"

#include "runtime/session.h"
#include "store/connection.h"

#include <inttypes.h>

enum status recorded_contents_open(struct store *store, int64_t session, struct log_reader *reader,
                                   struct recorded_contents *contents, struct error *error) {
    *contents = (struct recorded_contents){.reader = reader};
    sqlite3_stmt *row = STORE_BIND(
        store, "SELECT tick FROM reloads WHERE session = ?1 ORDER BY tick", cell_integer(session));
    while (store_step(store, row))
        bytes_append(&contents->reload_ticks, &(int64_t){sqlite3_column_int64(row, 0)},
                     sizeof(int64_t));
    contents->count = 1 + contents->reload_ticks.size / sizeof(int64_t);
    if (store_outcome(store, error))
        return error->status;
    return contents->reload_ticks.failed ? error_no_memory(error) : STATUS_OK;
}

void recorded_contents_release(struct recorded_contents *contents) {
    content_destroy(contents->first);
    revision_release(contents->later);
    bytes_release(&contents->reload_ticks);
    *contents = (struct recorded_contents){0};
}

int64_t recorded_contents_tick(const struct recorded_contents *contents, size_t period) {
    const int64_t *ticks = (const void *)contents->reload_ticks.data;
    return period ? ticks[period - 1] : 0;
}

size_t recorded_contents_period(const struct recorded_contents *contents, int64_t tick) {
    size_t low = 0;
    for (size_t high = contents->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(recorded_contents_tick(contents, middle) <= tick ? &low : &high) = middle;
    }
    return low;
}

/* A tick that failed has its records in the last batch. */
static enum status read_tick(struct log_reader *reader, int64_t tick, struct log_batch *batch,
                             struct error *error) {
    int64_t keyframe_tick = 0;
    if (log_reader_seek(reader, tick - 1, &keyframe_tick, error))
        return error->status;
    do
        if (log_reader_next(reader, batch, error))
            return error->status;
    while (!batch->end && batch->mark.tick < tick);
    return STATUS_OK;
}

static enum status fail_missing(const struct log_reader *reader, int64_t tick,
                                struct error *error) {
    return error_set(error, STATUS_DAMAGED,
                     "%s has no reload at tick %" PRId64 ", though the database lists one",
                     log_reader_name(reader), tick);
}

enum status recorded_contents_compile(struct recorded_contents *contents, size_t period,
                                      const struct content **content, struct error *error) {
    struct log_reader *reader = contents->reader;
    *content = NULL;
    if (!period) {
        if (!contents->first && session_shown_content(reader, &contents->first, error))
            return error->status;
        *content = contents->first;
        return STATUS_OK;
    }
    if (!contents->later || contents->later_period != period) {
        int64_t tick = recorded_contents_tick(contents, period);
        struct log_batch batch = {0};
        revision_replace(&contents->later, NULL);
        contents->later_period = period;
        if (read_tick(reader, tick, &batch, error) ||
            revision_read(reader, batch.records.items, batch.records.count, &contents->later,
                          error))
            return error->status;
        if (!contents->later)
            return fail_missing(reader, tick, error);
    }
    *content = contents->later->content;
    return STATUS_OK;
}

enum status recorded_contents_read(struct recorded_contents *contents, size_t period,
                                   struct arena *arena, struct reloaded_content *files,
                                   struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(contents->reader);
    *files =
        (struct reloaded_content){.about = {.content_hash = preamble->header.content_hash,
                                            .scenario = preamble->about.scenario},
                                  .sources = {preamble->sources.items, preamble->sources.count}};
    if (!period)
        return STATUS_OK;
    int64_t tick = recorded_contents_tick(contents, period);
    struct log_batch batch = {0};
    if (read_tick(contents->reader, tick, &batch, error) ||
        reload_get(batch.records.items, batch.records.count, arena, files, error))
        return error->status;
    return files->sources.count ? STATUS_OK : fail_missing(contents->reader, tick, error);
}
