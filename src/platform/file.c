/* Files and their locks on POSIX. */
#include "platform/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static enum file_kind kind_of(mode_t mode) {
    return S_ISREG(mode)    ? FILE_PLAIN
           : S_ISDIR(mode)  ? FILE_FOLDER
           : S_ISLNK(mode)  ? FILE_LINK
           : S_ISSOCK(mode) ? FILE_SOCKET
                            : FILE_SPECIAL;
}

static struct file_info info_of(int failed, const struct stat *about) {
    if (failed)
        return (struct file_info){.kind = FILE_MISSING};
    return (struct file_info){kind_of(about->st_mode), about->st_size, about->st_mtim,
                              about->st_dev, about->st_ino};
}

struct file_info file_inspect(const char *path) {
    struct stat about;
    return info_of(stat(path, &about), &about);
}

struct file_info file_inspect_link(const char *path) {
    struct stat about;
    return info_of(lstat(path, &about), &about);
}

struct file_info file_inspect_open(struct file file) {
    struct stat about;
    return info_of(fstat(descriptor_of(file), &about), &about);
}

bool file_exists(const char *path) {
    return !access(path, F_OK);
}

bool file_is_readable(const char *path) {
    return !access(path, R_OK);
}

bool file_is_writable(const char *path) {
    return !access(path, W_OK);
}

bool file_info_is_same(struct file_info a, struct file_info b) {
    return a.kind && b.kind && a.device == b.device && a.number == b.number;
}

bool file_is_same(const char *a, const char *b) {
    return file_info_is_same(file_inspect(a), file_inspect(b));
}

bool file_identify(const char *path, char identity[FILE_IDENTITY_SIZE]) {
    struct file_info info = file_inspect(path);
    return info.kind && snprintf(identity, FILE_IDENTITY_SIZE, "%" PRIx64 ":%" PRIx64, info.device,
                                 info.number) > 0;
}

enum status file_check_plain(const char *path, struct error *error) {
    enum file_kind kind = file_inspect(path).kind;
    if (kind != FILE_SOCKET && kind != FILE_SPECIAL)
        return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT, "%s is a pipe or a device, not a file", path);
}

bool file_remove(const char *path) {
    return !unlink(path);
}

bool file_rename(const char *from, const char *to) {
    return !rename(from, to);
}

bool file_open(struct file *file, const char *path, enum file_mode mode) {
    static const int flags[] = {[FILE_READ] = O_RDONLY,
                                [FILE_PEEK] = O_RDONLY | O_NONBLOCK,
                                [FILE_CREATE] = O_WRONLY | O_CREAT | O_EXCL,
                                [FILE_UPDATE] = O_WRONLY | O_CREAT};
    *file = file_of_descriptor(open(path, flags[mode] | O_CLOEXEC, 0666));
    return file->handle;
}

bool file_close(struct file *file) {
    bool is_closed = !file->handle || !close(descriptor_of(*file)) || errno == EINTR;
    *file = (struct file){0};
    return is_closed;
}

/* Adds the result of a read or write to `*done`. Returns false if the call failed for good. */
static bool advance(ssize_t result, size_t *done) {
    *done += result > 0 ? (size_t)result : 0;
    return result >= 0 || errno == EINTR;
}

bool file_read_at(struct file file, uint64_t offset, void *data, size_t size, size_t *got) {
    *got = 0;
    for (ssize_t part = 1; part && *got < size;) {
        part = pread(descriptor_of(file), (char *)data + *got, size - *got, (off_t)(offset + *got));
        if (!advance(part, got))
            return false;
    }
    return true;
}

bool file_write_at(struct file file, uint64_t offset, const void *data, size_t size) {
    for (size_t done = 0; done < size;)
        if (!advance(pwrite(descriptor_of(file), (const char *)data + done, size - done,
                            (off_t)(offset + done)),
                     &done))
            return false;
    return true;
}

bool file_append(struct file file, const void *data, size_t size) {
    for (size_t done = 0; done < size;)
        if (!advance(write(descriptor_of(file), (const char *)data + done, size - done), &done))
            return false;
    return true;
}

bool file_truncate(struct file file) {
    return !ftruncate(descriptor_of(file), 0) || errno == EINVAL;
}

bool file_sync(struct file file) {
    return !fdatasync(descriptor_of(file)) || errno == EINVAL;
}

static bool open_folder_of(const char *path, struct file *file) {
    char folder[FILE_PATH_SIZE];
    path_folder(path, folder);
    return file_open(file, folder, FILE_READ);
}

void file_sync_name(const char *path) {
    struct file folder;
    if (open_folder_of(path, &folder))
        (void)fsync(descriptor_of(folder));
    file_close(&folder);
}

void file_touch(const char *path) {
    (void)utimensat(AT_FDCWD, path, NULL, 0);
}

static enum file_lock take_lock(struct file file, int operation) {
    while (flock(descriptor_of(file), operation))
        if (errno != EINTR)
            return errno == EWOULDBLOCK ? FILE_LOCK_HELD : FILE_LOCK_UNKNOWN;
    return FILE_LOCK_FREE;
}

enum file_lock file_lock(struct file file, bool waits) {
    return take_lock(file, waits ? LOCK_EX : LOCK_EX | LOCK_NB);
}

/* The lock is shared, so that two probes at once do not take each other for a holder. */
enum file_lock file_probe_lock(const char *path) {
    struct file file;
    if (!file_open(&file, path, FILE_PEEK))
        return errno == ENOENT ? FILE_LOCK_FREE : FILE_LOCK_UNKNOWN;
    enum file_lock lock = take_lock(file, LOCK_SH | LOCK_NB);
    file_close(&file);
    return lock;
}

/* A mark is a read lock on one byte of the file's folder, chosen by the file's inode number. Other
 * releases of troupe look for the same byte. */
static bool open_mark(const char *path, struct file *folder, struct flock *range) {
    struct file_info info = file_inspect(path);
    *folder = (struct file){0};
    range->l_whence = SEEK_SET;
    range->l_start = (off_t)(info.number % INT32_MAX);
    range->l_len = 1;
    return info.kind && open_folder_of(path, folder);
}

void file_mark_reading(const char *path, struct file *mark) {
    struct flock range = {.l_type = F_RDLCK};
    if (open_mark(path, mark, &range))
        (void)fcntl(descriptor_of(*mark), F_SETLK, &range);
}

bool file_is_being_read(const char *path) {
    struct flock range = {.l_type = F_WRLCK};
    struct file folder;
    bool is_marked = open_mark(path, &folder, &range) &&
                     !fcntl(descriptor_of(folder), F_GETLK, &range) && range.l_type != F_UNLCK;
    file_close(&folder);
    return is_marked;
}
