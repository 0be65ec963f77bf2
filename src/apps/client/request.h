/* What a person types at the console, as the JSON that the server takes. */
#ifndef TROUPE_APPS_CLIENT_REQUEST_H
#define TROUPE_APPS_CLIENT_REQUEST_H

#include "apps/cli/output.h"

enum { REQUEST_MOST_BYTES = 64 << 10 };

enum ctl_request_kind {
    REQUEST_NOTHING, /* a blank line or a comment */
    REQUEST_COMMAND, /* answered after a tick, so not while the session is paused */
    REQUEST_CONTROL, /* answered even then */
    REQUEST_STEP,    /* answered after its ticks */
    REQUEST_WATCH,   /* answered until the session ends */
    REQUEST_HELP,
    REQUEST_QUIT,
};

/* All zeroes is fresh, and one may be read into again. The caller releases `json`. */
struct ctl_request {
    enum ctl_request_kind kind;
    struct bytes json; /* one line, with its end */
};

/* `line` is JSON, a YAML flow map with or without its braces, or plain words. `source` and `number`
 * say where it came from, for an error. */
enum status ctl_request_read(const char *source, uint32_t number, struct span line,
                             struct ctl_request *request, struct error *error);
/* Puts the first request of the arguments in `line`, joining what the shell has split for want of
 * quotes. Returns how many it took. */
int ctl_request_join(char *const *arguments, int count, struct bytes *line);
void ctl_request_print_help(struct output *out);

#endif
