/* The starter game that `troupe init` writes. Its files are built into the program. */
#pragma once

#include "base/bytes.h"

enum { STARTER_FILE_COUNT = 3 };

extern const struct starter_file {
    const char *name, *about;
    struct span content;
} starter_files[STARTER_FILE_COUNT];

/* Makes the folder if need be, and writes all the files into it, or none. Never replaces a file. */
enum status starter_write(const char *folder, struct error *error);
