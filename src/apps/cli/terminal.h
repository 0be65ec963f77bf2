/* Text for a person at a terminal: made harmless, measured, and sent to standard error. */
#ifndef TROUPE_APPS_CLI_TERMINAL_H
#define TROUPE_APPS_CLI_TERMINAL_H

#include "base/bytes.h"

/* Whether it is a control character, a line separator or a direction override. */
bool terminal_obeys(uint32_t code);
/* Appends the text with control characters, direction overrides and stray bytes spelt out as \n,
 * \x1b or \u202e. */
void terminal_escape(struct bytes *safe, const char *text, size_t size);
/* Appends a path or a value so that a shell reads it as one word, and a command as no option. */
void terminal_append_shell_word(struct bytes *text, const char *word);
/* The columns that escaped text takes. */
size_t terminal_width(const char *text, size_t size);

/* Writes an error or a warning to standard error, escaped, as one line. It begins "troupe: " unless
 * the message begins FILE:LINE:COLUMN:. */
void terminal_report(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same, as a callback for the library. */
void terminal_notify(const char *message);

/* A line on standard error that rewrites itself, if that is a terminal and the work takes long
 * enough. All zeroes is a fresh one. It reads the clock and little else, so call it freely. */
struct progress {
    int64_t due_ms;
    bool shown;
};

void progress_show(struct progress *progress, const char *format, ...) PRINTF_LIKE(2, 3);
/* Wipes the line: call it before printing anything else. */
void progress_clear(struct progress *progress);

#endif
