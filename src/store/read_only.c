/* The file layer of a reader without write permission. */
#include "store/read_only.h"

#include "platform/file.h"
#include "store/connection.h"

#include <errno.h>

/* From SQLite's "WAL-mode File Format". Read lock 0 is for readers of the database file alone. */
enum { WRITE_LOCK = 0, READ_LOCK_0 = 3, SHM_REGION_SIZE = 32768 };
enum { TAKE = SQLITE_SHM_LOCK | SQLITE_SHM_SHARED };
enum { PERMISSION_WAIT_MS = 200 };

struct read_only_shim {
    struct shim shim;
    sqlite3_file *database;
    const char *path;
    bool attached; /* to the real shared memory */
    /* Of a transaction that began without it: */
    bool alone;
    bool has_read_lock, overtaken;
    struct file mark; /* see file_mark_reading */
    struct file_info before;
};

static struct read_only_shim *reader_of(sqlite3_file *file) {
    return (struct read_only_shim *)shim_file_of(file)->shim;
}

/* The owner gives a companion its permissions a moment after making it. */
static int find_companion(const struct read_only_shim *reader, const char *suffix, bool *exists) {
    char *path = sqlite3_mprintf("%s%s", reader->path, suffix);
    if (!path)
        return SQLITE_IOERR_NOMEM;
    for (int i = 0; !file_is_readable(path) && errno == EACCES && i < PERMISSION_WAIT_MS; i++)
        store_sleep(1);
    *exists = file_exists(path);
    sqlite3_free(path);
    return SQLITE_OK;
}

/* Once the companions exist they stay, since the owner cannot remove them past a shared lock. */
static int try_to_attach(struct read_only_shim *reader) {
    bool exists = false;
    int result = reader->attached ? SQLITE_OK : find_companion(reader, "-shm", &exists);
    if (!exists)
        return result;
    void volatile *region = NULL;
    result = shim_file_of(reader->database)
                 ->real->xShmMap(reader->database, 0, SHM_REGION_SIZE, false, &region);
    reader->attached = !result || result == SQLITE_READONLY || result == SQLITE_READONLY_CANTINIT;
    return reader->attached ? SQLITE_OK : result;
}

static void end_alone(struct read_only_shim *reader) {
    file_close(&reader->mark);
    reader->alone = reader->has_read_lock = reader->overtaken = false;
}

/* The lock comes before the look for companions, so an owner that is not seen will see it. */
static int begin_alone(struct read_only_shim *reader) {
    reader->before = file_inspect(reader->path);
    if (reader->before.kind == FILE_MISSING)
        return SQLITE_IOERR_FSTAT;
    reader->alone = true;
    file_mark_reading(reader->path, &reader->mark);
    int result = try_to_attach(reader);
    if (result || reader->attached)
        end_alone(reader);
    return result;
}

/* A database that has been deleted or replaced is still whole behind its descriptor. */
static bool has_changed(const struct read_only_shim *reader) {
    struct file_info before = reader->before;
    struct file_info now = file_inspect(reader->path);
    return file_info_is_same(now, before) &&
           (now.size != before.size || now.modified.tv_sec != before.modified.tv_sec ||
            now.modified.tv_nsec != before.modified.tv_nsec);
}

static int read_file(sqlite3_file *file, void *buffer, int size, sqlite3_int64 offset) {
    struct read_only_shim *reader = reader_of(file);
    sqlite3_file *database = reader->database;
    int result = shim_file_of(file)->real->xRead(file, buffer, size, offset);
    if (reader->alone && !reader->has_read_lock) {
        (void)try_to_attach(reader);
        reader->has_read_lock = reader->attached && !shim_file_of(database)->real->xShmLock(
                                                        database, READ_LOCK_0, 1, TAKE);
        reader->overtaken = has_changed(reader);
    }
    return reader->overtaken ? READ_ONLY_OVERTAKEN : result;
}

static int map_memory(sqlite3_file *file, int region, int size, int extend, void volatile **map) {
    struct read_only_shim *reader = reader_of(file);
    *map = NULL;
    int result = try_to_attach(reader);
    if (!reader->attached)
        return result ? result : SQLITE_READONLY_CANTINIT;
    return shim_file_of(file)->real->xShmMap(file, region, size, extend, map);
}

static int lock_memory(sqlite3_file *file, int offset, int count, int flags) {
    struct read_only_shim *reader = reader_of(file);
    /* SQLite asks this when the shared memory is not filled in, and gives up if nobody is writing.
     * But an owner that has just opened the database is about to. */
    if (offset == WRITE_LOCK && flags == TAKE)
        return SQLITE_BUSY;
    if (offset == READ_LOCK_0 && flags == TAKE && !reader->attached && !reader->alone) {
        int result = begin_alone(reader);
        if (result)
            return result;
    } else if (offset == READ_LOCK_0 && flags != TAKE && reader->alone) {
        end_alone(reader);
    }
    return reader->attached ? shim_file_of(file)->real->xShmLock(file, offset, count, flags)
                            : SQLITE_OK;
}

static int open_log(struct read_only_shim *reader, sqlite3_file *file);

/* SQLite asks for a log's size before it reads any of it. */
static int size_missing_log(sqlite3_file *file, sqlite3_int64 *size) {
    *size = 0;
    int result = open_log(reader_of(file), file);
    if (result || file->pMethods->xFileSize == size_missing_log)
        return result;
    return file->pMethods->xFileSize(file, size);
}

/* With real shared memory, though, it goes straight to the frames listed there. */
static int read_missing_log(sqlite3_file *file, void *buffer, int size, sqlite3_int64 offset) {
    int result = open_log(reader_of(file), file);
    if (result || file->pMethods->xRead == read_missing_log)
        return result ? result : SQLITE_IOERR_READ;
    return file->pMethods->xRead(file, buffer, size, offset);
}

static int close_missing_log(sqlite3_file *file) {
    (void)file;
    return SQLITE_OK;
}

static int control_missing_log(sqlite3_file *file, int operation, void *argument) {
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int open_log(struct read_only_shim *reader, sqlite3_file *file) {
    static const sqlite3_io_methods missing = {.iVersion = 1,
                                               .xClose = close_missing_log,
                                               .xRead = read_missing_log,
                                               .xFileSize = size_missing_log,
                                               .xFileControl = control_missing_log};
    sqlite3_vfs *real = reader->shim.real;
    bool exists = false;
    int result = find_companion(reader, "-wal", &exists);
    if (exists)
        result = real->xOpen(real, sqlite3_filename_wal(reader->path), file,
                             SQLITE_OPEN_WAL | SQLITE_OPEN_READONLY, NULL);
    if (!exists || result)
        file->pMethods = &missing;
    struct shim_file *own = shim_take_over(&reader->shim, file);
    if (exists && !result)
        own->methods.xRead = read_file;
    return result;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *granted) {
    struct read_only_shim *reader = (struct read_only_shim *)vfs;
    if (flags & SQLITE_OPEN_WAL) {
        *granted = SQLITE_OPEN_WAL | SQLITE_OPEN_READONLY;
        return open_log(reader, file);
    }
    int result = reader->shim.real->xOpen(reader->shim.real, name, file, flags, granted);
    if (result || !(flags & SQLITE_OPEN_MAIN_DB))
        return result;
    reader->database = file;
    reader->path = name;
    struct shim_file *own = shim_take_over(&reader->shim, file);
    own->methods.iVersion = 2; /* reads are not mapped, so each passes through read_file */
    own->methods.xRead = read_file;
    own->methods.xShmMap = map_memory;
    own->methods.xShmLock = lock_memory;
    return SQLITE_OK;
}

/* SQLite would remove a log that it finds beside an empty database. */
static int keep_file(sqlite3_vfs *vfs, const char *name, int sync) {
    (void)vfs, (void)name, (void)sync;
    return SQLITE_OK;
}

struct shim *read_only_create_shim(void) {
    struct shim *shim = shim_create(sizeof(struct read_only_shim));
    if (shim) {
        shim->vfs.xOpen = open_file;
        shim->vfs.xDelete = keep_file;
    }
    return shim;
}
