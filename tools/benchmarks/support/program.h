/* Runs build/troupe itself, for the benchmarks that measure the whole program. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

/* Makes a folder, which is removed with all that it holds when the benchmark exits. Call once. */
const char *program_make_folder(void);
/* Starts the program in a folder, and returns its standard output. The arguments begin with the
 * program's name and end with NULL. */
FILE *program_start(const char *in_folder, const char *const *arguments, pid_t *pid);
