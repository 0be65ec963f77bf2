/* Reading, writing and replacing whole files on POSIX. */
#include "platform/posix.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16, MEBIBYTE = 1 << 20 };

static enum status too_large(const char *path, size_t limit, struct error *error) {
    bool round = limit % MEBIBYTE == 0;
    return error_set(error, STATUS_BAD_INPUT, "%s: the file is larger than the limit of %zu %s",
                     path, round ? limit / MEBIBYTE : limit, round ? "MiB" : "bytes");
}

static enum status read_all(struct file file, const char *path, size_t limit, struct bytes *content,
                            struct error *error) {
    if ((uint64_t)file_inspect_open(file).size > limit)
        return too_large(path, limit, error);
    for (size_t start = content->size; content->size - start <= limit;) {
        uint8_t *end = bytes_reserve(content, READ_BYTES);
        if (!end)
            return error_no_memory(error);
        ssize_t got = read(descriptor_of(file), end, READ_BYTES);
        if (got == 0)
            return STATUS_OK;
        if (got > 0)
            content->size += (size_t)got;
        else if (errno != EINTR)
            return error_set(error, errno == EISDIR ? STATUS_BAD_INPUT : STATUS_IO,
                             "%s: cannot read it: %s", path, strerror(errno));
    }
    return too_large(path, limit, error);
}

enum status file_read(const char *path, size_t limit, struct bytes *content, struct error *error) {
    struct file file;
    if (!file_open(&file, path, FILE_READ))
        return error_set(error, errno == EIO ? STATUS_IO : STATUS_BAD_INPUT,
                         "%s: cannot open it: %s", path, strerror(errno));
    enum status status = read_all(file, path, limit, content, error);
    file_close(&file);
    return status;
}

enum status file_read_text(const char *path, size_t limit, struct bytes *text,
                           struct error *error) {
    struct bytes raw = {0};
    enum status status = file_read(path, limit, &raw, error);
    if (!status)
        status = text_clean(path, bytes_span(&raw), text, error);
    bytes_release(&raw);
    return status;
}

int file_read_start(const char *path, void *start, size_t size) {
    struct file file;
    size_t got = 0;
    if (file_inspect(path).kind != FILE_PLAIN || !file_open(&file, path, FILE_PEEK))
        return -1;
    bool has_read = file_read_at(file, 0, start, size, &got);
    file_close(&file);
    return has_read ? (int)got : -1;
}

bool file_is_database(const char *path) {
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    return file_read_start(path, start, sizeof start) == (int)sizeof start &&
           !memcmp(start, magic, sizeof magic);
}

/* Removes a file after a failure, and keeps the failure's errno. Returns false. */
static bool abandon(const char *path) {
    int cause = errno;
    file_remove(path);
    errno = cause;
    return false;
}

bool file_write(const char *path, struct span content, unsigned flags) {
    struct file file;
    if (!file_open(&file, path, flags & FILE_WRITE_NEW ? FILE_CREATE : FILE_UPDATE))
        return false;
    if (flags & FILE_WRITE_PUBLIC)
        (void)fchmod(descriptor_of(file), 0644);
    bool is_written = (flags & FILE_WRITE_NEW || file_truncate(file)) &&
                      file_append(file, content.data, content.size) &&
                      (!(flags & FILE_WRITE_SYNC) || !fsync(descriptor_of(file)));
    return (file_close(&file) && is_written) || abandon(path);
}

bool file_replace(const char *path, const char *draft, struct span content, unsigned flags) {
    if (!file_write(draft, content, flags | FILE_WRITE_NEW))
        return false;
    /* Unlike rename, link never replaces. But some file systems have no links. */
    if (flags & FILE_WRITE_NEW && (!link(draft, path) || errno == EEXIST)) {
        file_remove(draft);
        return true;
    }
    return file_rename(draft, path) || abandon(draft);
}

/* Making an empty file claims a name, so that no other process's file is renamed over. */
bool file_move_aside(const char *path, struct bytes *moved) {
    struct file claim = {0};
    for (unsigned long number = 1; !claim.handle; number++) {
        moved->size = 0;
        bytes_printf(moved, "%s.%lu", path, number);
        if (!file_open(&claim, bytes_text(moved), FILE_CREATE) && errno != EEXIST)
            return false;
    }
    file_close(&claim);
    return file_rename(path, bytes_text(moved)) || abandon(bytes_text(moved));
}
