/* Telling sessions from log files, and opening either. */
#include "runtime/recording.h"

#include "log/file.h"
#include "platform/file.h"
#include "store/import.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool recording_is_session(const char *name) {
    return !strcmp(name, "last") || (*name && !name[strspn(name, "0123456789")]);
}

bool recording_is_folder(const char *name) {
    return !recording_is_session(name) && file_inspect(name).kind == FILE_FOLDER;
}

/* A log begins with a zstd frame, skippable or not. */
bool recording_file_is_log(const char *path) {
    uint8_t magic[4] = {0};
    if (file_inspect(path).kind != FILE_PLAIN)
        return false;
    return text_equal(strrchr(path, '.'), ".trp") ||
           (file_read_start(path, magic, sizeof magic) == sizeof magic &&
            (memcmp(magic + 1, "\x2a\x4d\x18", 3) == 0 ||
             memcmp(magic, "\x28\xb5\x2f\xfd", 4) == 0));
}

bool recording_file_is_part_of(const char *path, const char *database) {
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    char *real = path_real(database);
    struct bytes name = {0};
    bool is_part = false;
    for (size_t i = 0; real && i < COUNT_OF(suffixes); i++) {
        name.size = 0;
        bytes_printf(&name, "%s%s", real, suffixes[i]);
        is_part |= file_is_same(path, bytes_text(&name));
    }
    bytes_release(&name);
    free(real);
    return is_part;
}

static enum status open_file(const char *path, struct log_source *source, struct error *error) {
    enum status status = log_file_source(path, source, error);
    if (status)
        return status;
    char start[16] = "";
    size_t got = 0;
    status = source->read(source->context, 0, start, sizeof start, &got, error);
    if (!status && !memcmp(start, "SQLite format 3", sizeof start))
        status = error_set(error, STATUS_BAD_INPUT,
                           "%s is a database, not a log: name one of its sessions, as in "
                           "`last --db %s`",
                           path, path);
    if (status)
        source->close(source->context);
    return status;
}

static enum status import_file(const char *path, struct recording *recording, struct error *error) {
    struct log_source source = {0};
    struct import_result result;
    if (store_open_temporary(&recording->store, error) || open_file(path, &source, error))
        return error->status;
    enum status status = import_log(recording->store, source, &result, &recording->damage);
    recording->session = result.session;
    if (!status || (status == STATUS_DAMAGED && result.session))
        return STATUS_OK;
    return error_copy(error, &recording->damage);
}

static enum status open_parts(const char *database, enum recording_parts parts,
                              struct recording *recording, struct error *error) {
    const char *name = recording->name;
    if (recording_is_session(name)) {
        if (store_open(database, STORE_READ, &recording->store, error) ||
            (parts == RECORDING_TO_RESUME ? store_find_resumable : store_find_session)(
                recording->store, name, &recording->session, error))
            return error->status;
        recording->running = store_is_running(recording->store, recording->session);
    } else {
        recording->running = log_file_is_running(name);
        if (parts >= RECORDING_TABLES && import_file(name, recording, error))
            return error->status;
    }
    if (parts == RECORDING_TABLES)
        return STATUS_OK;
    if (recording->store
            ? store_open_source(recording->store, recording->session, &recording->source, error)
            : open_file(name, &recording->source, error))
        return error->status;
    return log_reader_create(recording->source, &recording->reader, error);
}

enum status recording_open(const char *database, const char *name, enum recording_parts parts,
                           struct recording *recording, struct error *error) {
    *recording = (struct recording){.name = name};
    enum status status = open_parts(database, parts, recording, error);
    return status ? recording_close(recording, status, error) : STATUS_OK;
}

enum status recording_close(struct recording *recording, enum status status, struct error *error) {
    if (recording->reader && !status)
        status = log_reader_late_damage(recording->reader, error);
    log_reader_destroy(recording->reader);
    store_close(recording->store);
    if (!status)
        status = error_copy(error, &recording->damage);
    if (status == STATUS_DAMAGED && recording->running)
        error_set(error, status,
                  "the session was still running, so its recording is not whole yet");
    *recording = (struct recording){0};
    return status;
}

enum status recording_store_divergence(const struct recording *recording,
                                       const struct divergence *divergence, struct error *error) {
    if (!recording->store)
        return STATUS_OK;
    return store_put_divergences(recording->store, recording->session, divergence->tick,
                                 divergence->differences.items, divergence->differences.count,
                                 error);
}

enum status recording_visit_logs(const char *folder, const char *open_database,
                                 void (*visit)(void *context, const char *path), void *context,
                                 struct error *error) {
    struct pool pool = {0};
    const char **paths = folder_list(&pool, folder);
    enum status status =
        paths ? STATUS_OK
              : error_set(error, STATUS_IO, "%s: cannot list it: %s", folder, strerror(errno));
    bool any = false;
    for (; paths && *paths; paths++) {
        if (*file_name(*paths) == '.' ||
            (open_database && recording_file_is_part_of(*paths, open_database)) ||
            !recording_file_is_log(*paths))
            continue;
        any = true;
        visit(context, *paths);
    }
    pool_release(&pool);
    if (!status && !any)
        return error_set(error, STATUS_BAD_INPUT, "%s: it holds no log", folder);
    return status;
}
