/* The console's words: turns what a user types into the JSON that the server takes (request.c), and
 * prints what the server says (print.c). */
#pragma once

#include "apps/text/output.h"
#include <jansson.h>

enum { REQUEST_MAX_BYTES = 64 << 10 };

enum ctl_request_kind {
    REQUEST_NOTHING, /* a blank line or a comment */
    REQUEST_COMMAND, /* answered after a tick, so not during a pause */
    REQUEST_CONTROL, /* answered even during a pause */
    REQUEST_STEP,    /* answered after its ticks */
    REQUEST_WATCH,   /* answered until the session ends */
    REQUEST_HELP,
    REQUEST_QUIT,
};

/* Start with all zeroes. A request may be reused. The caller releases `json`. */
struct ctl_request {
    enum ctl_request_kind kind;
    struct bytes json; /* one line, with its line feed */
};

/* Parses a line: JSON, a YAML flow map with or without its braces, or words such as `step 5`.
 * `source` and `number` are the file and the line that an error names. */
enum status ctl_request_read(const char *source, uint32_t number, struct span line,
                             struct ctl_request *request, struct error *error);
/* Puts the first request among the arguments in `line`, rejoining words that the shell has split
 * because they had no quotes. Returns how many arguments it used. */
int ctl_request_join(char *const *arguments, int count, struct bytes *line);
void ctl_request_print_help(struct output *out);

/* ---- Prints the server's messages as text and tables, for the console. */

/* Prints an answer, a cue or an operation. Any field may be missing or have the wrong type. */
void ctl_print(struct output *out, json_t *message);
