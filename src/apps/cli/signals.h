/* What the program does on a signal. */
#ifndef TROUPE_APPS_CLI_SIGNALS_H
#define TROUPE_APPS_CLI_SIGNALS_H

#include <stdatomic.h>

/* Makes a closed pipe and a file size limit fail the write rather than kill the process. */
void signals_start(void);

/* From now on the first SIGINT or SIGTERM only sets the flag; a second one kills. */
atomic_bool *signals_catch_stop(void);

/* Until it is forgotten, the file is removed if a signal kills the process. Keeps the pointer. */
void signals_remember_file(const char *path);
void signals_forget_file(const char *path);

#endif
