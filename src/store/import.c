/* Importing: a log is split into its original frames, which go through a writer. */
#include "store/import.h"

#include "log/file.h"
#include "store/connection.h"

#include <inttypes.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

/* Only a log that another tool has compressed again has a frame of more than a few megabytes. */
enum { READ_SIZE = 512 << 10, FRAME_LIMIT = 512 << 20 };

/* Appends the whole frames in `window`, each with its seal, and leaves the rest there. Sets
 * `*is_garbage` if the rest cannot be the beginning of a frame. */
static enum status append_frames(struct store_writer *writer, struct bytes *window,
                                 bool *is_garbage, struct error *error) {
    struct span rest = bytes_span(window);
    while (rest.size) {
        size_t seal = frames_seal_size(rest);
        size_t size = ZSTD_findFrameCompressedSize(rest.data + seal, rest.size - seal);
        if (ZSTD_isError(size)) {
            *is_garbage =
                ZSTD_getErrorCode(size) != ZSTD_error_srcSize_wrong && rest.size > READ_SIZE;
            break;
        }
        struct log_frame frame = {.bytes = {rest.data, seal + size}};
        if (store_writer_append(writer, &frame, error))
            return error->status;
        rest = (struct span){rest.data + frame.bytes.size, rest.size - frame.bytes.size};
    }
    if (rest.size)
        memmove(window->data, rest.data, rest.size);
    window->size = rest.size;
    return STATUS_OK;
}

static enum status copy_frames(struct store_writer *writer, const struct log_source *source,
                               bool may_skip, struct bytes *window, struct error *error) {
    bool is_garbage = false;
    for (uint64_t offset = 0; !is_garbage && offset < source->size && window->size < FRAME_LIMIT;) {
        size_t got = 0;
        uint8_t *room = bytes_reserve(window, READ_SIZE);
        if (!room)
            return error_no_memory(error);
        if (source->read(source->context, offset, room, READ_SIZE, &got, error))
            return error->status;
        if (!got)
            break;
        if (offset)
            store_yield_lock();
        offset += got;
        window->size += got;
        if (append_frames(writer, window, &is_garbage, error) || store_writer_commit(writer, error))
            return error->status;
        if (may_skip && store_writer_session(writer)) {
            uint64_t skipped_to = store_writer_skip_stored(writer);
            may_skip = false;
            if (skipped_to) {
                offset = skipped_to;
                window->size = 0;
            }
        }
    }
    return store_writer_finish(writer, bytes_span(window), error);
}

static enum status import_source(struct store *store, struct log_source source, bool may_skip,
                                 struct import_result *result, struct error *error) {
    struct store_writer *writer = NULL;
    struct bytes window = {0};
    *result = (struct import_result){0};
    enum status status = store_writer_create(store, source.name, &writer, error);
    if (!status) {
        status = copy_frames(writer, &source, may_skip, &window, error);
        *result = store_writer_result(writer);
    }
    store_writer_destroy(writer);
    bytes_release(&window);
    source.close(source.context);
    return status;
}

enum status import_log(struct store *store, struct log_source source, struct import_result *result,
                       struct error *error) {
    return import_source(store, source, false, result, error);
}

enum status import_recovery_log(struct store *store, struct log_source source,
                                struct import_result *result, struct error *error) {
    return import_source(store, source, true, result, error);
}

static enum status copy_divergences(struct store *store, int64_t copy, struct store *from,
                                    int64_t session, struct error *error) {
    static const char any[] = "SELECT 1 FROM divergences WHERE session = ?";
    if (!store_has_table(from, "divergences") || !STORE_NUMBER(from, any, cell_integer(session)))
        return store_outcome(from, error);
    store_begin(store);
    if (!STORE_NUMBER(store, any, cell_integer(copy)))
        store_copy_divergences(from,
                               STORE_BIND(from,
                                          "SELECT ?, tick, entity, field, recorded, replayed FROM "
                                          "divergences WHERE session = ?",
                                          cell_integer(copy), cell_integer(session)),
                               store);
    if (store_outcome(from, error))
        store_fail(store, error->status, "%s", error->message);
    return store_commit(store, error);
}

/* Imports the session's recovery log, if it has one. Returns that import's status if it added
 * anything, or else `status`. */
static enum status add_recovery_log(struct store *store, struct store *from, enum status status,
                                    struct import_result *result, struct error *error) {
    struct bytes path = {0};
    struct log_source source;
    struct error ignored;
    sqlite3_stmt *row = STORE_BIND(store, "SELECT uid FROM sessions WHERE session = ?",
                                   cell_integer(result->session));
    bool named =
        store_step(store, row) && store_recovery_log_path(from, store_column_text(row, 0), &path);
    sqlite3_reset(row);
    if (named && !log_file_source(bytes_text(&path), &source, &ignored)) {
        struct import_result more;
        struct error why;
        enum status added = import_recovery_log(store, source, &more, &why);
        if (more.session == result->session && more.change) {
            result->change = result->change ? result->change : more.change;
            status = added ? error_copy(error, &why) : STATUS_OK;
        }
    }
    bytes_release(&path);
    return status;
}

enum status import_session(struct store *store, struct store *from, int64_t session,
                           struct import_copy *copy, struct error *error) {
    struct log_source source;
    struct import_result *result = &copy->result;
    *copy = (struct import_copy){0};
    /* Ask first, since the session may end during the copy. A salvaged database has no statuses. */
    bool unfinished = !from->origin && store_is_unfinished(from, session);
    bool running = store_is_running(from, session);
    if (store_open_source(from, session, &source, error))
        return error->status;
    enum status status = import_log(store, source, result, error);
    if (!result->session || (status && status != STATUS_DAMAGED))
        return status;
    bool lacks_only_end =
        status && unfinished && frames_stored_size(store, result->session) >= source.size;
    copy->running = lacks_only_end && running;
    if (status)
        status = copy->running ? STATUS_OK : add_recovery_log(store, from, status, result, error);
    copy->ticks = STORE_NUMBER(store, "SELECT ticks FROM sessions WHERE session = ?",
                               cell_integer(result->session));
    if (status == STATUS_DAMAGED && lacks_only_end)
        error_set(error, status,
                  "session %" PRId64 " of %s was interrupted, so it has no end; %" PRId64
                  " ticks are kept",
                  session, from->name, copy->ticks);
    if (store_outcome(store, error) ||
        copy_divergences(store, result->session, from, session, error))
        return error->status;
    return status;
}
