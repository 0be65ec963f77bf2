/* Before a file is written over: a recording there that a run cannot make again is moved aside, to
 * FILE.1 or the next number that is free. docs/program.md lists which recordings those are. */
#ifndef TROUPE_RUNTIME_RECORDER_OVERWRITE_H
#define TROUPE_RUNTIME_RECORDER_OVERWRITE_H

#include "log/file.h"
#include "runtime/session.h"

/* `*file` is open at the session's `log_path`, and nothing has been written to it. If what it holds
 * is moved aside, `*file` becomes a new file there. Close it whatever the result. */
enum status overwrite_prepare_log(const struct session_def *def, struct log_file **file,
                                  struct error *error);

/* Call it before the finished file `successor` is renamed to `path`. It fails if a session is
 * recording to `path`. `notify` is told of a move, and may be NULL. */
enum status overwrite_prepare_rename(const char *successor, const char *path,
                                     void (*notify)(const char *message), struct error *error);

#endif
