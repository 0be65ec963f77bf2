/* Text for a terminal, for every app: escaping users' text so that it cannot control the terminal,
 * measuring its width, and writing errors and progress to standard error. */
#pragma once

#include "base/bytes.h"

/* Appends the text with those characters and any invalid bytes escaped, as \n, \x1b or \u202e. */
void terminal_escape(struct bytes *safe, const char *text, size_t size);
/* Appends a path or a value as one shell word, quoted if need be. A leading "-" gets "./" before
 * it, so that no command takes the word for an option. */
void terminal_append_shell_word(struct bytes *text, const char *word);
/* Returns the number of columns that escaped text takes, whatever the locale. */
size_t terminal_width(const char *text, size_t size);

/* Writes an error or a warning to standard error, escaped, as one line. The line begins with
 * "troupe: " unless the message begins with FILE:LINE:COLUMN:. */
void terminal_report(const char *format, ...) PRINTF_LIKE(1, 2);
/* Calls terminal_report with a finished message. Pass it to the library as a callback. */
void terminal_notify(const char *message);

/* A progress line on standard error. It appears only on a terminal, and only once the work has
 * taken a quarter of a second. Initialise it with {0}. */
struct progress {
    int64_t due_ms;
    bool shown;
};

/* Rewrites the line if an update is due. Other calls only read the clock, so call it freely. */
void progress_show(struct progress *progress, const char *format, ...) PRINTF_LIKE(2, 3);
/* Erases the line. Call it before printing anything else. */
void progress_clear(struct progress *progress);
