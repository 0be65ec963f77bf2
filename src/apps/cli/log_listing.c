/* What the listings of `troupe log` share. */
#include "apps/cli/log_listing.h"

#include "apps/text/times.h"
#include "base/text.h"

#include <inttypes.h>

enum status listing_walk(struct listing *listing, int64_t first, const int64_t *last,
                         listing_visit *visit, void *context, struct error *error) {
    int64_t keyframe_tick = 0;
    struct log_batch batch = {0};
    if (log_reader_seek(listing->reader, first - 1, &keyframe_tick, error))
        return error->status;
    listing->tick = keyframe_tick;
    while (!batch.end && listing->tick < *last && !output_stopped(listing->out)) {
        if (log_reader_next(listing->reader, &batch, error))
            return error->status;
        listing->tick = batch.end ? batch.end->ticks : batch.mark.tick;
        for (size_t i = 0; i < batch.records.count && listing->tick <= *last; i++) {
            arena_reset(&listing->arena);
            enum status status = visit(listing, &batch.records.items[i], context, error);
            if (status == STATUS_DAMAGED)
                return error_set(error, status, "%s is damaged at tick %" PRId64 ": %s",
                                 log_reader_name(listing->reader), listing->tick, error->message);
            if (status)
                return status;
        }
    }
    return listing->text.failed ? error_no_memory(error) : STATUS_OK;
}

void listing_begin(struct listing *listing, const char *time_name, const char *const *columns) {
    rows_begin(&listing->rows, listing->out, listing->json ? ROWS_JSON : ROWS_TABLE);
    rows_column(&listing->rows, listing->json ? time_name : "time");
    for (; *columns; columns++) {
        if (listing->lines.count > 1 && text_equal(*columns, "line"))
            rows_column(&listing->rows, "file");
        rows_column(&listing->rows, *columns);
    }
}

void listing_put_time(struct listing *listing, struct maybe_int time_us) {
    char text[TIMES_TEXT_SIZE];
    if (!time_us.set)
        rows_null(&listing->rows);
    else if (listing->json)
        rows_decimal(&listing->rows, time_us.value, type_time.places);
    else
        rows_text(&listing->rows, times_format(time_us.value, text));
}

void listing_put_id(struct listing *listing, int64_t id) {
    if (id)
        rows_integer(&listing->rows, id);
    else
        rows_null(&listing->rows);
}

void listing_put_line(struct listing *listing, int64_t line) {
    struct source_line written = line_index_find(&listing->lines, line);
    if (listing->lines.count > 1)
        rows_text(&listing->rows, written.file);
    listing_put_id(listing, written.line);
}

void listing_put_built(struct listing *listing) {
    rows_json(&listing->rows, bytes_text(&listing->text));
    listing->text.size = 0;
}

enum status listing_check_kind(const struct listing *listing, const char *const *names,
                               size_t count, struct error *error) {
    if (!listing->kind)
        return STATUS_OK;
    struct nearest nearest = {.word = listing->kind};
    for (size_t i = 0; i < count; i++)
        if (names[i])
            nearest_offer(&nearest, names[i]);
    if (text_equal(nearest.best, listing->kind))
        return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT, "there is no kind \"%s\"; did you mean \"%s\"?",
                     listing->kind, nearest.best);
}
