/* Settings of the whole process: signals, standard streams and limits.
 *
 * Only the program uses platform/program/. It is not in libtroupe, whose process is the host's. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Installs the handlers. A closed pipe or a limit on file size then fails the write, and does not
 * kill the process. */
void signals_start(void);
/* Returns a flag that the first SIGINT or SIGTERM sets. A second signal, more than 0.1 s later,
 * kills the process. */
atomic_bool *signals_catch_stop(void);
bool signal_is_ignored(int number);
/* Has the file removed if a signal kills the process, until it is forgotten. Keeps the pointer. */
void signals_remember_file(const char *path);
void signals_forget_file(const char *path);

/* Keeps a closed standard stream from being mistaken for a later file. Call it first in main. */
void process_hold_closed_streams(void);
/* Returns whether standard input can be read without waiting. */
bool process_has_input(void);
/* Makes the C library read and write characters as UTF-8, whatever the user's locale. */
void process_use_utf8(void);
/* Raises the limit on open files towards `wanted`. Returns how many of those are allowed. */
size_t process_allow_open_files(size_t wanted);
