/* Logs in files and in memory: sinks for a writer, and sources for a reader. */
#ifndef TROUPE_LOG_FILE_H
#define TROUPE_LOG_FILE_H

#include "log/log.h"

struct log_file;

/* Fails with STATUS_IO if the file cannot be written. Until the first frame is, a file that was
 * there keeps its content, and one that was not is removed on closing. */
enum status log_file_open(const char *path, struct log_file **file, struct error *error);
/* Each frame goes to the system at once, so it outlives the process. */
struct log_sink log_file_sink(struct log_file *file);
/* Makes the frames so far outlive the machine too. */
enum status log_file_sync(struct log_file *file, struct error *error);
/* Before the first frame: renames the file to PATH.1, or the first such name that is free, puts
 * that name in `moved`, and opens a new file in its place. A symbolic link is followed. If the
 * rename fails, nothing has changed. Close `*file` whatever the result. */
enum status log_file_move_aside(struct log_file **file, struct bytes *moved, struct error *error);
/* Whether a process is recording to the file at `path`. */
bool log_file_is_running(const char *path);
/* Frees it, whatever the result. NULL is allowed. */
enum status log_file_close(struct log_file *file, struct error *error);

/* Appends each frame to `log`. */
struct log_sink log_memory_sink(struct bytes *log);

/* The bytes of a file, which may be a pipe. One that is missing or a folder is bad input. */
enum status log_file_source(const char *path, struct log_source *source, struct error *error);

#endif
