/* A save as the bytes of a file. */
#include "runtime/restore/save.h"

#include "base/hash.h"
#include "log/file.h"
#include "log/state_replica.h"
#include "platform/file.h"
#include "runtime/recorder/overwrite.h"
#include "runtime/recorder/preamble.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SAVE_BYTES_LIMIT = 512 << 20 };

/* Two saves of one state are the same bytes, so a save's uid is a hash and it has no date. */
static void name_save(const struct save *save, char uid[2 * HASH_TEXT_SIZE]) {
    const struct snapshot *snapshot = &save->snapshot;
    uint64_t origin = hash_text(save->seed, save->parent);
    hash_format(origin, uid);
    hash_format(hash_bytes(origin, snapshot->sim.data, snapshot->sim.size),
                uid + HASH_TEXT_SIZE - 1);
}

/* Returns the totals that the snapshot has reached. */
static enum status find_end(const struct snapshot *snapshot, struct end *end, struct error *error) {
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct span rest = bytes_span(&snapshot->sim);
    enum status status = STATUS_OK;
    *end = (struct end){.ticks = snapshot->ticks};
    for (struct record record; !status && !record_take(&rest, &record);) {
        union record_value value;
        struct session_fields counts;
        bool is_counts =
            record.kind == RECORD_SAVED && state_replica_peek_table(&record) == TABLE_SESSION;
        if ((!is_counts && record.kind != RECORD_TICK) ||
            (status = record_get(&record, &arena, &value, error)))
            continue;
        if (!is_counts)
            end->hash = value.mark.hash;
        else if (!(status = codec_get(value.change.cells, tables[TABLE_SESSION].fields, &arena,
                                      &counts, error)))
            end->ops = counts.ops;
    }
    pool_release(&pool);
    return status;
}

enum status save_encode(const struct save *save, struct bytes *file, struct error *error) {
    char uid[2 * HASH_TEXT_SIZE];
    struct session_def def = {.content = save->content,
                              .seed = save->seed,
                              .start = &save->snapshot,
                              .parent_uid = save->parent,
                              .fork_tick = save->snapshot.ticks};
    struct header header = preamble_header(&def);
    header.save = true;
    name_save(save, uid);
    struct log_writer *writer = NULL;
    struct end end;
    enum status status = STATUS_OK;
    if (find_end(&save->snapshot, &end, error) ||
        preamble_write(&(struct log_about){.uid = uid, .scenario = save->scenario}, header,
                       save->content, &save->snapshot, (struct span){0}, log_memory_sink(file),
                       &writer, error) ||
        log_writer_append(writer, bytes_span(&save->scene), error) ||
        log_writer_finish(writer, &end, error))
        status = error->status;
    log_writer_destroy(writer);
    return status;
}

static enum status fail_to_write(const char *path, struct error *error) {
    return errno == ENOMEM
               ? error_no_memory(error)
               : error_set(error, STATUS_IO, "%s: cannot write it: %s", path, strerror(errno));
}

static enum status replace(const char *path, struct span file, struct error *error) {
    char *draft = NULL;
    FILE *stream = stream_open_draft(path, &draft);
    if (!stream)
        return fail_to_write(path, error);
    bool is_written = fwrite(file.data, 1, file.size, stream) == file.size && stream_sync(stream);
    enum status status = is_written ? STATUS_OK : fail_to_write(path, error);
    if (fclose(stream) && !status)
        status = fail_to_write(path, error);
    if (!status)
        status = overwrite_prepare_rename(draft, path, NULL, error);
    if (!status && !file_rename(draft, path))
        status = fail_to_write(path, error);
    if (status)
        file_remove(draft);
    else
        file_sync_name(path);
    free(draft);
    return status;
}

enum status save_write(const char *path, struct span file, struct error *error) {
    enum file_kind kind = file_inspect(path).kind;
    if (kind != FILE_MISSING && kind != FILE_PLAIN)
        return error_set(error, STATUS_BAD_INPUT, "%s is not a plain file", path);
    if (overwrite_check_kind(path, error))
        return error->status;
    char *real = path_real(path); /* so that a link stays a link */
    enum status status = replace(real ? real : path, file, error);
    free(real);
    return status;
}

static enum status read_save(struct log_reader *reader, struct save *save, struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    const char *name = log_reader_name(reader);
    if (!preamble->header.save)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is a recording, not a save; make one from it with `troupe save`",
                         name);
    struct log_batch last;
    if (save_describe(save, reader, error) ||
        snapshot_read_opening(reader, &save->snapshot, error) ||
        log_reader_next(reader, &last, error) || log_reader_late_damage(reader, error))
        return error->status;
    if (!last.end || last.end->ticks != save->snapshot.ticks)
        return error_set(error, STATUS_DAMAGED, "%s: a save cannot have ticks of its own", name);
    if (session_recorded_content(reader, &save->compiled, error))
        return error->status;
    save->content = save->compiled;
    return STATUS_OK;
}

/* A save whose first bytes are damaged is not known for a log. But it is not text either. */
static bool is_another_kind_of_file(struct span file) {
    static const char database[] = "SQLite format 3";
    enum { LEAST_TEXT_BYTES = 5 }; /* a save's fifth byte ends its magic number */
    if (file.size >= sizeof database && !memcmp(file.data, database, sizeof database))
        return true;
    return file.size >= LEAST_TEXT_BYTES && !memchr(file.data, 0, file.size);
}

/* Takes over the bytes. */
static enum status load(const char *name, struct bytes *file, struct save *save,
                        struct error *error) {
    struct log_reader *reader = NULL;
    enum status status = STATUS_OK;
    if (file->failed)
        status = error_no_memory(error);
    else if (is_another_kind_of_file(bytes_span(file)))
        status =
            error_set(error, STATUS_BAD_INPUT, "%s is not a save; `troupe save` makes one", name);
    else if (log_reader_open_memory(name, file, &reader, error) == STATUS_BAD_INPUT)
        status = error_set(error, STATUS_DAMAGED, "%s is damaged, or is not a save", name);
    else
        status = reader ? read_save(reader, save, error) : error->status;
    log_reader_destroy(reader);
    bytes_release(file);
    return status;
}

enum status save_load(const char *name, struct span file, struct save *save, struct error *error) {
    struct bytes copy = {0};
    *save = (struct save){0};
    bytes_append(&copy, file.data, file.size);
    return load(name, &copy, save, error);
}

enum status save_load_file(const char *path, struct save *save, struct error *error) {
    struct bytes file = {0};
    *save = (struct save){0};
    if (!file_read(path, SAVE_BYTES_LIMIT, &file, error))
        return load(path, &file, save, error);
    bytes_release(&file);
    return error->status;
}
