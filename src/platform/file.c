/* Reading a whole file. */
#include "platform/file.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16, MEBIBYTE = 1 << 20 };

static enum status too_large(const char *path, size_t limit, struct error *error) {
    bool round = limit % MEBIBYTE == 0;
    return error_set(error, STATUS_BAD_INPUT, "%s: the file is larger than the limit of %zu %s",
                     path, round ? limit / MEBIBYTE : limit, round ? "MiB" : "bytes");
}

static enum status read_all(int file, const char *path, size_t limit, struct bytes *content,
                            struct error *error) {
    struct stat about;
    if (fstat(file, &about) == 0 && (uint64_t)about.st_size > limit)
        return too_large(path, limit, error);
    for (size_t start = content->size; content->size - start <= limit;) {
        uint8_t *end = bytes_reserve(content, READ_BYTES);
        if (!end)
            return error_no_memory(error);
        ssize_t got = read(file, end, READ_BYTES);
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
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_set(error, errno == EIO ? STATUS_IO : STATUS_BAD_INPUT,
                         "%s: cannot open it: %s", path, strerror(errno));
    enum status status = read_all(file, path, limit, content, error);
    close(file);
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

enum status file_check_plain(const char *path, struct error *error) {
    struct stat about;
    if (stat(path, &about) || S_ISREG(about.st_mode) || S_ISDIR(about.st_mode))
        return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT, "%s is a pipe or a device, not a file", path);
}

bool file_identify(const char *path, char identity[FILE_IDENTITY_SIZE]) {
    struct stat about;
    return stat(path, &about) == 0 &&
           snprintf(identity, FILE_IDENTITY_SIZE, "%llx:%llx", (unsigned long long)about.st_dev,
                    (unsigned long long)about.st_ino) > 0;
}

bool file_is_same(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_is_database(const char *path) {
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    struct stat about;
    FILE *file = !stat(path, &about) && S_ISREG(about.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    bool is = fread(start, sizeof start, 1, file) == 1 && !memcmp(start, magic, sizeof magic);
    (void)fclose(file);
    return is;
}

const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
