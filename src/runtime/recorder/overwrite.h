/* The guard against losing a user's files by writing over them. The recorder and the program's
 * output files use it.
 *
 * Some targets are refused (overwrite_target.c). A recording that a run cannot make again is moved
 * aside instead, to FILE.1 or the next free number (overwrite.c); docs/program.md lists which. */
#pragma once

#include "log/file.h"
#include "runtime/session.h"

/* How a command uses some other path. */
enum overwrite_use {
    OVERWRITE_IF_PRESENT, /* it counts only if it names a file that exists */
    OVERWRITE_FILE,       /* it is a file, which may not exist yet */
    OVERWRITE_DATABASE,   /* the same, and SQLite keeps a -wal and a -shm file beside it */
};

/* Returns whether writing to `path` would write over `other`. A pipe or a device never clashes. */
bool overwrite_clashes(const char *path, const char *other, enum overwrite_use use);
/* Refuses a database, and a YAML or Lua file that is not empty. */
enum status overwrite_check_kind(const char *path, struct error *error);
/* Refuses a file that the scenario was read from. `path` may be NULL. */
enum status overwrite_check_scenario(const char *path, const struct content *content,
                                     struct error *error);

/* Moves aside what `*file` holds, if that must be kept, and then opens a new `*file`. On entry
 * `*file` is open at `def->log_path`, with nothing written. Close it after any result. */
enum status overwrite_prepare_log(const struct session_def *def, struct log_file **file,
                                  struct error *error);
/* Does the same before the finished file `new_path` is renamed to `path`. Fails if a session is
 * recording to `path`. `notify` is told of a move, and may be NULL. */
enum status overwrite_prepare_rename(const char *new_path, const char *path,
                                     void (*notify)(const char *message), struct error *error);
