/* A session's log in the table `log_frames`, one frame to a row. Committed frames never change, so
 * each read can be a transaction of its own, and a slow reader holds up no checkpoint. */
#include "store/connection.h"

#include "base/hash.h"
#include "log/frame.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

size_t frames_seal_size(struct span bytes) {
    bool sealed =
        bytes.size >= FRAME_SEAL_SIZE && frame_number(bytes.data, FRAME_WORD_SIZE) == FRAME_SEAL;
    return sealed ? FRAME_SEAL_SIZE : 0;
}

/* Returns false if the stored level with that hash has other bytes. */
static bool put_level(struct store *store, const char *hash, struct span bytes) {
    STORE_RUN(store, "INSERT OR IGNORE INTO levels VALUES (?, ?)", cell_text(hash),
              cell_blob(bytes));
    return STORE_NUMBER(store, "SELECT bytes = ?2 FROM levels WHERE level = ?1", cell_text(hash),
                        cell_blob(bytes));
}

static void put_row(struct store *store, int64_t session, uint64_t position, struct span bytes,
                    bool level) {
    char hash[HASH_TEXT_SIZE] = "";
    bool shared =
        level && put_level(store, hash_format(hash_bytes(0, bytes.data, bytes.size), hash), bytes);
    STORE_RUN(store, "INSERT INTO log_frames VALUES (?, ?, ?, ?, ?)", cell_integer(session),
              cell_integer((int64_t)position), cell_integer((int64_t)bytes.size),
              cell_text(shared ? hash : NULL), shared ? cell_null() : cell_blob(bytes));
}

void frames_put(struct store *store, int64_t session, uint64_t position,
                const struct log_frame *frame) {
    struct span bytes = frame->bytes;
    size_t seal = frame->level ? frames_seal_size(bytes) : 0;
    if (seal)
        put_row(store, session, position, (struct span){bytes.data, seal}, false);
    put_row(store, session, position + seal, (struct span){bytes.data + seal, bytes.size - seal},
            frame->level);
}

uint64_t frames_stored_size(struct store *store, int64_t session) {
    return (uint64_t)STORE_NUMBER(store,
                                  "SELECT position + size FROM main.log_frames "
                                  "WHERE session = ? ORDER BY position DESC LIMIT 1",
                                  cell_integer(session));
}

struct stored_log {
    struct store *store;
    int64_t session;
    uint64_t size;
    char *name;
    uint64_t position; /* of `frame` in the log */
    struct bytes frame;
};

static bool holds(const struct stored_log *log, uint64_t offset) {
    return offset >= log->position && offset - log->position < log->frame.size;
}

static void load_frame(struct stored_log *log, uint64_t offset) {
    struct store *store = log->store;
    sqlite3_stmt *row = STORE_BIND(store,
                                   "SELECT position, coalesce(f.bytes, l.bytes) "
                                   "FROM main.log_frames f LEFT JOIN main.levels l USING (level) "
                                   "WHERE session = ? AND position <= ? "
                                   "ORDER BY position DESC LIMIT 1",
                                   cell_integer(log->session), cell_integer((int64_t)offset));
    log->frame.size = 0;
    if (store_step(store, row)) {
        log->position = (uint64_t)sqlite3_column_int64(row, 0);
        const void *data = sqlite3_column_blob(row, 1);
        if (data)
            bytes_append(&log->frame, data, (size_t)sqlite3_column_bytes(row, 1));
        sqlite3_reset(row);
    }
    if (log->frame.failed)
        store_fail_no_memory(store);
    if (!holds(log, offset))
        store_fail(store, STATUS_DAMAGED, "%s: byte %" PRIu64 " of its recording is missing",
                   log->name, offset);
}

/* Returns up to `most` bytes, all from one frame, or none after a failure. */
static struct span bytes_at(struct stored_log *log, uint64_t offset, size_t most) {
    if (!holds(log, offset))
        load_frame(log, offset);
    if (log->store->failure.status)
        return (struct span){0};
    size_t start = (size_t)(offset - log->position);
    size_t size = log->frame.size - start;
    return (struct span){log->frame.data + start, size < most ? size : most};
}

bool frames_match(struct store *store, int64_t session, uint64_t position, struct span bytes) {
    struct stored_log log = {.store = store, .session = session, .name = store->name};
    bool same = position + bytes.size <= frames_stored_size(store, session);
    for (size_t done = 0; same && done < bytes.size;) {
        struct span part = bytes_at(&log, position + done, bytes.size - done);
        same = part.data && !memcmp(part.data, bytes.data + done, part.size);
        done += part.size;
    }
    bytes_release(&log.frame);
    return same;
}

static enum status read_log(void *context, uint64_t offset, void *buffer, size_t size, size_t *got,
                            struct error *error) {
    struct stored_log *log = context;
    for (*got = 0; *got < size && offset + *got < log->size;) {
        struct span part = bytes_at(log, offset + *got, size - *got);
        if (!part.size)
            break;
        memcpy((uint8_t *)buffer + *got, part.data, part.size);
        *got += part.size;
    }
    /* What precedes damage is given first, as if the log ended there. */
    enum status status = store_outcome(log->store, error);
    return status == STATUS_DAMAGED && *got ? STATUS_OK : status;
}

static void close_log(void *context) {
    struct stored_log *log = context;
    bytes_release(&log->frame);
    sqlite3_free(log->name);
    free(log);
}

enum status store_open_source(struct store *store, int64_t session, struct log_source *source,
                              struct error *error) {
    struct stored_log *log = calloc(1, sizeof *log);
    if (!log)
        return error_no_memory(error);
    log->store = store;
    log->session = session;
    log->name = sqlite3_mprintf("session %lld of %s", (long long)session, store->name);
    log->size = frames_stored_size(store, session);
    if (!log->name)
        store_fail_no_memory(store);
    else if (!log->size)
        store_fail(store, STATUS_DAMAGED, "%s: its recording is lost", log->name);
    if (store_outcome(store, error)) {
        close_log(log);
        return error->status;
    }
    *source = (struct log_source){log->name, log->size, read_log, close_log, log};
    return STATUS_OK;
}

enum status store_open_log(struct store *store, int64_t session, struct log_reader **reader,
                           struct error *error) {
    struct log_source source = {0};
    *reader = NULL;
    enum status status = store_open_source(store, session, &source, error);
    return status ? status : log_reader_create(source, reader, error);
}
