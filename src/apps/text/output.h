/* Where the program's results go: standard output, or a file that is replaced only when the whole
 * result has been written.
 *
 * Callers need not check each write. The first failure is kept, and output_close reports it. */
#pragma once

#include "base/bytes.h"

#include <stdio.h>

struct writer;

/* `{.stream = stderr}` is a valid output, which needs no closing. */
struct output {
    FILE *stream;     /* a library may write to it directly */
    const char *path; /* NULL for standard output */
    char *temporary;  /* the draft that is being written, or NULL if `path` is not a plain file */
    char *target;     /* what the draft will replace: `path`, with its links followed */
    int failure;      /* the first errno */
    bool written;
    /* Set this if the result is whole although the command fails, like the report of a failed
     * check. Otherwise a failure leaves the file as it was. */
    bool keep;
    bool discards_old; /* set this if the user asked for a recording at `path` to be replaced */
};

/* Opens a file for output. "-" is standard output. The frame opens and closes `cli->out` itself. */
enum status output_open(struct output *out, const char *path, struct error *error);
/* Closes the output. `status` is the result of the caller's work, and is returned unless writing
 * failed. The file is put in place after success, after STATUS_DAMAGED if anything was written, or
 * if `keep` is set. A recording there is first moved aside, if no run can make it again. */
enum status output_close(struct output *out, enum status status, struct error *error);

/* Returns whether writing has failed, as with a closed pipe or a full disk. A long loop should then
 * end as if it were done. */
static inline bool output_stopped(const struct output *out) {
    return out->failure != 0;
}

/* Describes that failure, and returns STATUS_IO. */
enum status output_explain(const struct output *out, struct error *error);

/* Returns the "s" of an English plural, for messages such as "3 ticks". */
static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

void output_write(struct output *out, const void *data, size_t size);
void output_text(struct output *out, const char *text);
void output_printf(struct output *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* Writes the buffer and empties it. A buffer that ran out of memory fails the output. */
void output_drain(struct output *out, struct bytes *buffer);
/* Closes the object that `json` has open, ends the line, and drains the writer's buffer. */
void output_end_json(struct output *out, struct writer *json);
void output_flush(struct output *out);

/* ---- These are for text that came from a user: they escape control characters for the terminal.
 */

/* Writes the text. Line ends are escaped too. */
void output_safe(struct output *out, const char *text);
/* Formats one line, escapes it as output_safe does, and ends it. */
void output_line(struct output *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* Writes each line of `text` that is not empty, after `indent` spaces. */
void output_lines(struct output *out, int indent, const char *text);
