/* Where a result goes: standard output, or a file that is replaced only once the result is whole.
 *
 * Writers check nothing. The first failure sticks, and output_close reports it. */
#ifndef TROUPE_APPS_TEXT_OUTPUT_H
#define TROUPE_APPS_TEXT_OUTPUT_H

#include "base/bytes.h"

#include <stdio.h>

struct output {
    FILE *stream;     /* a library may write to it directly */
    const char *path; /* NULL for standard output */
    char *temporary;  /* what is written, if it is to be renamed ... */
    char *target;     /* ... to this: `path`, its links followed */
    int failure;      /* an errno */
    bool written;
    /* A command that returns STATUS_FAILED sets this if its result is whole even so, as the report
     * of a failed check is. Otherwise a file is left as it was. */
    bool keep;
    bool discards_old; /* set it if the user asked for a recording at `path` to be replaced */
};

/* For a command's further files; the frame opens and closes `cli->out`. "-" is standard output. */
enum status output_open(struct output *out, const char *path, struct error *error);
/* Takes how the work went, and returns that or else the failure to write. The file is put in place
 * after success, after STATUS_DAMAGED if anything was written, or if `keep` is set. A recording
 * there is first moved aside, if no run can make it again. */
enum status output_close(struct output *out, enum status status, struct error *error);

/* Nothing more will arrive (a closed pipe, a full disk): a long loop should end, as if done. */
static inline bool output_stopped(const struct output *out) {
    return out->failure != 0;
}

void output_write(struct output *out, const void *data, size_t size);
void output_text(struct output *out, const char *text);
void output_printf(struct output *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* Writes the buffer, or fails if it ran out of memory, and empties it. */
void output_drain(struct output *out, struct bytes *buffer);
/* For text that came from a user: escapes all of it, line ends included. */
void output_safe(struct output *out, const char *text);
/* Formats, escapes all of it, and ends the line. */
void output_line(struct output *out, const char *format, ...) PRINTF_LIKE(2, 3);
void output_flush(struct output *out);

#endif
