/* Logs in files and in memory. */
#include "log/file.h"

#include "platform/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_LIMIT = 1 << 29 }; /* a pipe cannot seek, so it is read whole */

struct log_file {
    int descriptor; /* -1 for a source in memory */
    bool created, begun, listed;
    struct bytes memory;
    char path[];
};

static struct log_file *file_new(const char *path, int descriptor) {
    struct log_file *file = calloc(1, sizeof *file + strlen(path) + 1);
    if (file) {
        file->descriptor = descriptor;
        memcpy(file->path, path, strlen(path) + 1);
    }
    return file;
}

static enum status cannot(const char *verb, const struct log_file *file, struct error *error) {
    char reason[128] = "unknown error";
    (void)strerror_r(errno, reason, sizeof reason);
    return error_set(error, STATUS_IO, "cannot %s %s: %s", verb, file->path, reason);
}

/* Takes the lock if it is free. Where there are no locks, nobody is kept out. The lock is also free
 * if its holder has just moved the file aside, to record in its place. */
static bool is_being_written(const struct log_file *file) {
    struct stat about;
    struct stat named;
    if (fstat(file->descriptor, &about) || !S_ISREG(about.st_mode))
        return false;
    if (flock(file->descriptor, LOCK_EX | LOCK_NB))
        return errno == EWOULDBLOCK;
    return stat(file->path, &named) || named.st_dev != about.st_dev || named.st_ino != about.st_ino;
}

bool log_file_is_running(const char *path) {
    struct stat about;
    int descriptor =
        stat(path, &about) || !S_ISREG(about.st_mode) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool running = flock(descriptor, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
    close(descriptor);
    return running;
}

enum status log_file_open(const char *path, struct log_file **file, struct error *error) {
    struct log_file *made = file_new(path, -1);
    *file = NULL;
    if (!made)
        return error_no_memory(error);
    made->descriptor = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
    made->created = made->descriptor >= 0;
    if (!made->created && errno == EEXIST)
        made->descriptor = open(path, O_WRONLY | O_CLOEXEC | O_CREAT, 0666);
    if (made->descriptor < 0) {
        cannot("write", made, error);
        free(made);
        return STATUS_IO;
    }
    if (is_being_written(made)) {
        close(made->descriptor);
        free(made);
        return error_set(error, STATUS_IO, "cannot write %s: another session is recording to it",
                         path);
    }
    *file = made;
    return STATUS_OK;
}

static enum status write_frame(void *context, const struct log_frame *frame, struct error *error) {
    struct log_file *file = context;
    /* EINVAL is from a pipe or a device, which has nothing to lose. */
    if (!file->begun && ftruncate(file->descriptor, 0) != 0 && errno != EINVAL)
        return cannot("write", file, error);
    file->begun = true;
    for (size_t done = 0; done < frame->bytes.size;) {
        ssize_t size = write(file->descriptor, frame->bytes.data + done, frame->bytes.size - done);
        if (size < 0 && errno != EINTR)
            return cannot("write", file, error);
        done += size > 0 ? (size_t)size : 0;
    }
    return STATUS_OK;
}

struct log_sink log_file_sink(struct log_file *file) {
    return (struct log_sink){write_frame, file};
}

/* A new file's name is durable only with its folder. Not every folder can be opened or synced. */
static void sync_folder(const char *path) {
    char *copy = strdup(path);
    int folder = copy ? open(dirname(copy), O_RDONLY | O_CLOEXEC) : -1;
    if (folder >= 0) {
        (void)fsync(folder);
        (void)close(folder);
    }
    free(copy);
}

enum status log_file_sync(struct log_file *file, struct error *error) {
    if (fdatasync(file->descriptor) != 0 && errno != EINVAL)
        return cannot("write", file, error);
    if (file->created && !file->listed)
        sync_folder(file->path);
    file->listed = true;
    return STATUS_OK;
}

enum status log_file_close(struct log_file *file, struct error *error) {
    if (!file)
        return STATUS_OK;
    bool failed = file->descriptor >= 0 && close(file->descriptor) != 0 && errno != EINTR;
    enum status status = failed ? cannot("write", file, error) : STATUS_OK;
    if (file->created && !file->begun)
        (void)unlink(file->path);
    bytes_release(&file->memory);
    free(file);
    return status;
}

/* Making an empty file claims a name, so that no other process's file is renamed over. */
static bool rename_to_free_name(const char *path, struct bytes *name) {
    int claim = -1;
    for (unsigned long number = 1; claim < 0; number++) {
        name->size = 0;
        bytes_printf(name, "%s.%lu", path, number);
        claim = open(bytes_text(name), O_RDONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0600);
        if (claim < 0 && errno != EEXIST)
            return false;
    }
    (void)close(claim);
    if (rename(path, bytes_text(name)) == 0)
        return true;
    int failure = errno;
    (void)unlink(bytes_text(name));
    errno = failure;
    return false;
}

enum status log_file_move_aside(struct log_file **file, struct bytes *moved, struct error *error) {
    struct log_file *old = *file;
    struct stat about;
    bool is_link = lstat(old->path, &about) == 0 && S_ISLNK(about.st_mode);
    char *path = is_link ? realpath(old->path, NULL) : strdup(old->path);
    if (!path || !rename_to_free_name(path, moved)) {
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
    for (*got = 0; *got < size;) {
        ssize_t part =
            pread(file->descriptor, (char *)buffer + *got, size - *got, (off_t)(offset + *got));
        if (part < 0 && errno != EINTR)
            return cannot("read", file, error);
        if (part == 0)
            break;
        *got += part > 0 ? (size_t)part : 0;
    }
    return STATUS_OK;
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

static enum status memory_source(const char *name, struct bytes *log, struct log_source *source,
                                 struct error *error) {
    struct log_file *file = file_new(name, -1);
    if (!file) {
        bytes_release(log);
        error_no_memory(error);
        return STATUS_FAILED;
    }
    file->memory = *log;
    *log = (struct bytes){0};
    *source = (struct log_source){file->path, file->memory.size, read_memory, close_source, file};
    return STATUS_OK;
}

enum status log_file_source(const char *path, struct log_source *source, struct error *error) {
    struct stat about;
    bool regular = stat(path, &about) == 0 && S_ISREG(about.st_mode);
    int descriptor = regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        /* file_read has the words for every way in which a path can be wrong. */
        struct bytes log = {0};
        enum status status = file_read(path, PIPE_LIMIT, &log, error);
        if (status)
            bytes_release(&log);
        return status ? status : memory_source(path, &log, source, error);
    }
    struct log_file *file = file_new(path, descriptor);
    if (!file) {
        (void)close(descriptor);
        error_no_memory(error);
        return STATUS_FAILED;
    }
    *source =
        (struct log_source){file->path, (uint64_t)about.st_size, read_file, close_source, file};
    return STATUS_OK;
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
    enum status status = memory_source(name, log, &source, error);
    return status ? status : log_reader_create(source, reader, error);
}
