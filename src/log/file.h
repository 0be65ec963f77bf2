/* Logs in files and in memory: sinks for the log writer, and sources for the log reader. */
#pragma once

#include "log/log.h"

struct log_file;

/* Opens and locks a file for recording, or fails with STATUS_IO. Until the first frame is written,
 * an existing file keeps its content, and a new file is removed on closing. */
enum status log_file_open(const char *path, struct log_file **file, struct error *error);
/* Returns a sink that passes each frame to the system at once, so that it survives a crash of the
 * process. */
struct log_sink log_file_sink(struct log_file *file);
/* Waits until the frames so far are on the disk, so that they survive a crash of the machine. */
enum status log_file_sync(struct log_file *file, struct error *error);
/* Renames the file to PATH.1, or the first such name that is free, puts that name in `moved`, and
 * opens a new file in its place. Call it before the first frame. A symbolic link is followed. If
 * the rename fails, nothing has changed. Close `*file` whatever the result. */
enum status log_file_move_aside(struct log_file **file, struct bytes *moved, struct error *error);
/* Returns whether a process is recording to the file at `path`. */
bool log_file_is_running(const char *path);
/* Closes and frees the file, whatever the result. NULL is allowed. */
enum status log_file_close(struct log_file *file, struct error *error);

/* Returns a sink that appends each frame to `log`. */
struct log_sink log_memory_sink(struct bytes *log);

/* Opens a file, which may be a pipe, as a source. A missing file or a folder is bad input. */
enum status log_file_source(const char *path, struct log_source *source, struct error *error);
