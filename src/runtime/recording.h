/* Opening a recording by the name that a user gives it: a session's number or `last`, in a
 * database, or the path of a log file. The commands that read recordings use it. */
#pragma once

#include "log/divergence.h"
#include "store/store.h"

/* What the caller needs. For the tables, a log file is imported into a temporary database, as far
 * as the file is whole. RECORDING_TO_RESUME is the log, found by store_find_resumable. */
enum recording_parts {
    RECORDING_LOG,
    RECORDING_TO_RESUME,
    RECORDING_TABLES,
    RECORDING_LOG_AND_TABLES
};

/* All zeroes is closed. */
struct recording {
    const char *name;
    struct log_reader *reader; /* NULL with RECORDING_TABLES */
    struct log_source source;  /* the log's bytes; `reader` owns it */
    struct store *store;       /* NULL for a log file opened with RECORDING_LOG */
    int64_t session;
    bool running;        /* it was still being recorded when it was opened */
    struct error damage; /* found while a log file was imported */
};

/* Returns whether the name means a session of the database. A file called "last" is "./last". */
bool recording_is_session(const char *name);
bool recording_is_folder(const char *name);
/* Returns whether the file is a log, by its first bytes or by the ending .trp. */
bool recording_file_is_log(const char *path);
/* Returns whether `path` is the database, or its -wal or -shm file. Never open one of those while
 * the database is open: closing it would drop SQLite's locks. */
bool recording_file_is_part_of(const char *path, const char *database);

/* Keeps the pointer `name`. After a failure the recording is closed. */
enum status recording_open(const char *database, const char *name, enum recording_parts parts,
                           struct recording *recording, struct error *error);
/* Closes the recording. `status` is the result of the caller's work, and is returned; but if that
 * succeeded and the recording is damaged, returns the damage. */
enum status recording_close(struct recording *recording, enum status status, struct error *error);
/* Replaces the session's rows in `divergences`. Does nothing if there is no store. */
enum status recording_store_divergence(const struct recording *recording,
                                       const struct divergence *divergence, struct error *error);

/* Calls `visit` for each log in the folder that is not hidden, in order of name. A folder with no
 * log is bad input. Skips the files of `open_database`, which may be NULL. */
enum status recording_visit_logs(const char *folder, const char *open_database,
                                 void (*visit)(void *context, const char *path), void *context,
                                 struct error *error);
