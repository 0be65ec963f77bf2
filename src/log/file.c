/* Logs in files and in memory. */
#include "log/file.h"

#include "platform/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { PIPE_LIMIT = 1 << 29 }; /* a pipe cannot seek, so it is read whole */

struct log_file {
    struct file handle; /* closed for a log in memory */
    bool created;       /* the file did not exist before log_file_open */
    bool begun;         /* a frame has been written */
    bool name_synced;
    struct bytes memory;
    char path[];
};

static struct log_file *log_file_new(const char *path) {
    struct log_file *file = calloc(1, sizeof *file + strlen(path) + 1);
    if (file)
        memcpy(file->path, path, strlen(path) + 1);
    return file;
}

static enum status cannot(const char *verb, const struct log_file *file, struct error *error) {
    return error_set(error, STATUS_IO, "cannot %s %s: %s", verb, file->path, strerror(errno));
}

/* Takes the file's lock, and returns false if another session has it. On a file system with no
 * locks, nobody is kept out. */
static bool take_lock(const struct log_file *file) {
    struct file_info opened = file_inspect_open(file->handle);
    if (opened.kind != FILE_PLAIN)
        return true;
    enum file_lock lock = file_lock(file->handle, false);
    if (lock != FILE_LOCK_FREE)
        return lock == FILE_LOCK_UNKNOWN;
    /* The lock is also free if its holder has just moved the file aside, to record in its place. */
    return file_info_is_same(opened, file_inspect(file->path));
}

bool log_file_is_running(const char *path) {
    return file_inspect(path).kind == FILE_PLAIN && file_probe_lock(path) == FILE_LOCK_HELD;
}

enum status log_file_open(const char *path, struct log_file **file, struct error *error) {
    struct log_file *made = log_file_new(path);
    *file = NULL;
    if (!made)
        return error_no_memory(error);
    made->created = file_open(&made->handle, path, FILE_CREATE);
    if (!made->created && (errno != EEXIST || !file_open(&made->handle, path, FILE_UPDATE))) {
        cannot("write", made, error);
        free(made);
        return STATUS_IO;
    }
    if (!take_lock(made)) {
        file_close(&made->handle);
        free(made);
        return error_set(error, STATUS_IO, "cannot write %s: another session is recording to it",
                         path);
    }
    *file = made;
    return STATUS_OK;
}

static enum status write_frame(void *context, const struct log_frame *frame, struct error *error) {
    struct log_file *file = context;
    if (!file->begun && !file_truncate(file->handle))
        return cannot("write", file, error);
    file->begun = true;
    if (!file_append(file->handle, frame->bytes.data, frame->bytes.size))
        return cannot("write", file, error);
    return STATUS_OK;
}

struct log_sink log_file_sink(struct log_file *file) {
    return (struct log_sink){write_frame, file};
}

enum status log_file_sync(struct log_file *file, struct error *error) {
    if (!file_sync(file->handle))
        return cannot("write", file, error);
    if (file->created && !file->name_synced)
        file_sync_name(file->path);
    file->name_synced = true;
    return STATUS_OK;
}

enum status log_file_close(struct log_file *file, struct error *error) {
    if (!file)
        return STATUS_OK;
    enum status status = file_close(&file->handle) ? STATUS_OK : cannot("write", file, error);
    if (file->created && !file->begun)
        file_remove(file->path);
    bytes_release(&file->memory);
    free(file);
    return status;
}

enum status log_file_move_aside(struct log_file **file, struct bytes *moved, struct error *error) {
    struct log_file *old = *file;
    bool is_link = file_inspect_link(old->path).kind == FILE_LINK;
    char *path = is_link ? path_real(old->path) : strdup(old->path);
    if (!path || !file_move_aside(path, moved)) {
        bool lacks_memory = moved->failed || errno == ENOMEM;
        moved->size = 0;
        enum status status = lacks_memory ? error_no_memory(error)
                                          : cannot("move aside the recording in", old, error);
        free(path);
        return status;
    }
    enum status status = log_file_open(path, file, error);
    free(path);
    struct error ignored;
    enum status closed = log_file_close(old, status ? &ignored : error);
    return status ? status : closed;
}

static enum status keep_frame(void *log, const struct log_frame *frame, struct error *error) {
    bytes_append(log, frame->bytes.data, frame->bytes.size);
    return ((struct bytes *)log)->failed ? error_no_memory(error) : STATUS_OK;
}

struct log_sink log_memory_sink(struct bytes *log) {
    return (struct log_sink){keep_frame, log};
}

static enum status read_file(void *context, uint64_t offset, void *buffer, size_t size, size_t *got,
                             struct error *error) {
    const struct log_file *file = context;
    return file_read_at(file->handle, offset, buffer, size, got) ? STATUS_OK
                                                                 : cannot("read", file, error);
}

static enum status read_memory(void *context, uint64_t offset, void *buffer, size_t size,
                               size_t *got, struct error *error) {
    (void)error;
    const struct bytes *memory = &((const struct log_file *)context)->memory;
    size_t left = offset < memory->size ? memory->size - (size_t)offset : 0;
    *got = size < left ? size : left;
    if (*got)
        memcpy(buffer, memory->data + offset, *got);
    return STATUS_OK;
}

static void close_source(void *file) {
    struct error ignored;
    log_file_close(file, &ignored);
}

/* Makes a source that owns `handle` if that is open, and otherwise `memory`. */
static enum status make_source(const char *name, struct file handle, struct bytes memory,
                               uint64_t size, struct log_source *source, struct error *error) {
    struct log_file *file = log_file_new(name);
    if (!file) {
        file_close(&handle);
        bytes_release(&memory);
        error_no_memory(error);
        return STATUS_FAILED;
    }
    file->handle = handle;
    file->memory = memory;
    *source = (struct log_source){file->path, size, handle.handle ? read_file : read_memory,
                                  close_source, file};
    return STATUS_OK;
}

enum status log_file_source(const char *path, struct log_source *source, struct error *error) {
    struct file_info info = file_inspect(path);
    struct file handle = {0};
    struct bytes log = {0};
    if (info.kind == FILE_PLAIN && file_open(&handle, path, FILE_READ))
        return make_source(path, handle, log, (uint64_t)info.size, source, error);
    /* file_read reads a pipe, and has a message for every way in which a path can be wrong. */
    enum status status = file_read(path, PIPE_LIMIT, &log, error);
    if (status)
        bytes_release(&log);
    return status ? status : make_source(path, handle, log, log.size, source, error);
}

enum status log_reader_open_file(const char *path, struct log_reader **reader,
                                 struct error *error) {
    struct log_source source;
    *reader = NULL;
    enum status status = log_file_source(path, &source, error);
    return status ? status : log_reader_create(source, reader, error);
}

enum status log_reader_open_memory(const char *name, struct bytes *log, struct log_reader **reader,
                                   struct error *error) {
    struct log_source source;
    *reader = NULL;
    enum status status = make_source(name, (struct file){0}, *log, log->size, &source, error);
    *log = (struct bytes){0};
    return status ? status : log_reader_create(source, reader, error);
}
