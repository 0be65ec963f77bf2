/* Files, folders and paths, for every layer that is not deterministic.
 *
 * Paths are UTF-8. A function that has no `error` parameter and returns false or NULL for failure
 * sets errno, so that its caller can word the message. Symbolic links are followed, except where a
 * comment says otherwise. */
#pragma once

#include "base/bytes.h"

#include <stdio.h>
#include <time.h>

/* ---- Paths (path.c) */

/* The longest path, with its NUL. */
enum { FILE_PATH_SIZE = 4096 };

/* Returns the part of `path` after its last separator. What comes before is its folder. */
const char *file_name(const char *path);
/* Writes the folder that holds `path`: "a/." for "a/b", and "." for "b". */
void path_folder(const char *path, char folder[FILE_PATH_SIZE]);
bool path_is_absolute(const char *path);
/* Returns the absolute path, without links, of a file that exists. The caller frees it. */
char *path_real(const char *path);
/* Returns whether the real path `path` is the real path `folder`, or lies below it. */
bool path_is_inside(const char *path, const char *folder);

/* ---- Asking about a file (file.c) */

enum file_kind {
    FILE_MISSING, /* or it cannot be inspected: errno says which */
    FILE_PLAIN,
    FILE_FOLDER,
    FILE_LINK,
    FILE_SOCKET,
    FILE_SPECIAL, /* a pipe or a device */
};

struct file_info {
    enum file_kind kind;
    int64_t size;
    struct timespec modified; /* in UTC */
    uint64_t device, number;  /* together, the same for every path to one file */
};

struct file_info file_inspect(const char *path);
/* Does not follow a link at the end of `path`, and so may return FILE_LINK. */
struct file_info file_inspect_link(const char *path);
bool file_exists(const char *path);
bool file_is_readable(const char *path);
bool file_is_writable(const char *path);
/* Returns whether both describe one file that exists. */
bool file_info_is_same(struct file_info a, struct file_info b);
/* Returns whether both paths lead to one file that exists. */
bool file_is_same(const char *a, const char *b);
enum { FILE_IDENTITY_SIZE = 34 };
/* Writes a text that is the same for every path to one file. Fails if there is no such file. */
bool file_identify(const char *path, char identity[FILE_IDENTITY_SIZE]);
/* Refuses a pipe, a socket or a device, which might never end. file_read reports other faults. */
enum status file_check_plain(const char *path, struct error *error);

/* ---- Whole files (file_whole.c) */

/* Appends the file, which may be a pipe. A missing file, a folder or more than `limit` bytes is bad
 * input; a failing read is an I/O error. */
enum status file_read(const char *path, size_t limit, struct bytes *content, struct error *error);
/* Reads as file_read does, and then applies text_clean. */
enum status file_read_text(const char *path, size_t limit, struct bytes *text, struct error *error);
/* Reads up to `size` bytes from the start of a plain file. Returns how many, or -1 on failure or
 * for any other kind of file. Never call it on an open database: closing the file would drop
 * SQLite's locks. */
int file_read_start(const char *path, void *start, size_t size);
/* Returns whether the file begins as a SQLite database. The same warning applies. */
bool file_is_database(const char *path);

enum file_write_flag {
    FILE_WRITE_NEW = 1,    /* fail with EEXIST if the file exists */
    FILE_WRITE_SYNC = 2,   /* return only when the content is on the disk */
    FILE_WRITE_PUBLIC = 4, /* let all users read it, whatever the umask */
};

/* Writes a whole file. If the content cannot be written, the file is removed. */
bool file_write(const char *path, struct span content, unsigned flags);
/* Writes a file so that a reader sees all of it or none: first as `draft`, in the same folder, and
 * then renamed. No draft is left behind. With FILE_WRITE_NEW an existing `path` is kept, and that
 * counts as success. */
bool file_replace(const char *path, const char *draft, struct span content, unsigned flags);
/* Renames `path` to the first free name of PATH.1, PATH.2 and so on, and puts that name in `moved`.
 * On failure nothing has changed. A link is not followed. */
bool file_move_aside(const char *path, struct bytes *moved);

/* ---- Names (file.c). A link is not followed. */

bool file_remove(const char *path);
/* Replaces any file at `to`, in one atomic step. */
bool file_rename(const char *from, const char *to);

/* ---- Open files (file.c) */

/* All zeroes is a closed file. */
struct file {
    intptr_t handle;
};

enum file_mode {
    FILE_READ,
    FILE_PEEK,   /* read, without waiting for the other end of a pipe */
    FILE_CREATE, /* write a new file; fails with EEXIST if there is one */
    FILE_UPDATE, /* write from the start, keeping the content; makes the file if need be */
};

bool file_open(struct file *file, const char *path, enum file_mode mode);
/* Closes the file, if it is open, whatever the result. Failure means that a write was lost. */
bool file_close(struct file *file);
struct file_info file_inspect_open(struct file file);
/* Reads `size` bytes, or fewer at the end of the file. `*got` says how many. */
bool file_read_at(struct file file, uint64_t offset, void *data, size_t size, size_t *got);
bool file_write_at(struct file file, uint64_t offset, const void *data, size_t size);
/* Writes all the bytes at the file's position, which advances. */
bool file_append(struct file file, const void *data, size_t size);
/* These two succeed at once for a pipe or a device. file_sync waits until the data is on disk. */
bool file_truncate(struct file file);
bool file_sync(struct file file);
/* Tries to put a new file's name on the disk too, by syncing its folder. Not every folder can be.
 */
void file_sync_name(const char *path);
/* Sets the file's modification time to the present, if this user may. */
void file_touch(const char *path);

/* ---- Locks (file.c). They bind only those who ask for them, and the system releases them when the
 * file is closed, or however the process ends. */

enum file_lock {
    FILE_LOCK_FREE,
    FILE_LOCK_HELD,    /* through another open file, in this process or another */
    FILE_LOCK_UNKNOWN, /* errno says why; some file systems have no locks */
};

/* Takes the file's lock, waiting for it if `waits`. Returns FILE_LOCK_FREE if it was taken. */
enum file_lock file_lock(struct file file, bool waits);
/* Returns whether anyone holds the file's lock. A missing file is free. */
enum file_lock file_probe_lock(const char *path);
/* Tells other processes that the file is being read, until `mark` is closed. It needs no permission
 * to write, and does not open the file itself, so it is safe on an open database. It does nothing
 * where that is not possible. */
void file_mark_reading(const char *path, struct file *mark);
/* Returns whether another process has marked the file. */
bool file_is_being_read(const char *path);

/* ---- Streams (stream.c). They are always binary. */

/* Use these in place of fopen, tmpfile, fseek and ftell, which on some systems mistake a path's
 * encoding or stop at 2 GiB. stream_tell returns -1 on failure. */
FILE *stream_open(const char *path, const char *mode);
FILE *stream_open_temporary(void);
bool stream_seek(FILE *stream, int64_t offset, int whence);
int64_t stream_tell(FILE *stream);
/* Opens a stream that reads `content`, which must outlive it. */
FILE *stream_open_memory(struct span content);
/* Opens a new hidden file that file_rename can later put in the place of `target`. It has the
 * permissions of `target`, or else those of any new file. Fails if `target` is write-protected.
 * `*draft` is its path, which the caller frees, or NULL on failure. */
FILE *stream_open_draft(const char *target, char **draft);
/* Flushes the stream, and waits until its file is on the disk. */
bool stream_sync(FILE *stream);
/* Returns the file behind a stream, which still owns it. */
struct file stream_file(FILE *stream);
bool stream_is_terminal(FILE *stream);

/* ---- Folders (folder.c) */

struct pool;

/* Returns the paths of a folder's entries, without "." and "..", in the order of strcmp and ended
 * by NULL. They are in `pool`. It never leaves through the pool, so it needs no pool_run. */
const char **folder_list(struct pool *pool, const char *folder);
/* Makes a folder, and any above it that are missing. A file in the way is bad input. */
enum status folder_make(const char *folder, struct error *error);
/* Makes a new private folder among the system's temporary files, with a name that begins with
 * `prefix`. `folder` gets its path, or on failure the path that was tried. */
bool folder_make_temporary(const char *prefix, char folder[FILE_PATH_SIZE]);
/* Removes an empty folder. */
bool folder_remove(const char *folder);
/* Writes the path of this user's cache for troupe: $XDG_CACHE_HOME/troupe, or else ~/.cache/troupe,
 * or else "". The folder may not exist yet. */
void folder_of_cache(char folder[FILE_PATH_SIZE]);
