/* Files for tests: a folder of each test's own, and the source folder.
 *
 * Every text returned here lasts until the test ends. */
#pragma once

#include "base/bytes.h"

/* Made on first use, and removed at exit. */
const char *scratch_folder(void);
const char *scratch_path(const char *name);
/* Each makes the folders in `name` and returns the file's path. */
const char *scratch_write(const char *name, const char *text);
const char *scratch_write_bytes(const char *name, const void *data, size_t size);
/* `name` may also be an absolute path. A NUL follows the content. */
const char *scratch_read(const char *name);
struct span scratch_read_bytes(const char *name);
bool scratch_exists(const char *name);

/* The absolute path of "examples/plaza.yaml" and the like. */
const char *source_path(const char *name);

const char *scratch_printf(const char *format, ...) PRINTF_LIKE(1, 2);
