/* Reading a whole file. The deterministic layers never call this. */
#ifndef TROUPE_PLATFORM_FILE_H
#define TROUPE_PLATFORM_FILE_H

#include "base/bytes.h"

/* Appends the file, which may be a pipe. One that is missing, a folder or over `limit` bytes is bad
 * input; a failing read is an I/O error. */
enum status file_read(const char *path, size_t limit, struct bytes *content, struct error *error);
/* The same, then text_clean. */
enum status file_read_text(const char *path, size_t limit, struct bytes *text, struct error *error);
/* Refuses a pipe, a socket or a device, which might never end. Anything else is file_read's to
 * judge. */
enum status file_check_plain(const char *path, struct error *error);
enum { FILE_IDENTITY_SIZE = 34 };
/* Text that is the same for every path to one file. False if there is no such file. */
bool file_identify(const char *path, char identity[FILE_IDENTITY_SIZE]);
/* Whether both paths lead to one file that exists. */
bool file_is_same(const char *a, const char *b);
/* By its first bytes. Never call it on a database that is open: that would drop SQLite's locks. */
bool file_is_database(const char *path);
/* The part of `path` after its last slash. */
const char *file_name(const char *path);

#endif
