/* The console of `troupe ctl`: sends requests to a server, and prints the answers. */
#pragma once

#include "apps/client/connection.h"
#include "apps/text/output.h"

struct console_def {
    struct connection_def server;
    /* The requests, as command-line arguments. If there are none, standard input is read. */
    char *const *arguments;
    int argument_count;
    struct output *out;
    bool json; /* print each answer as a line of JSON */
};

/* Carries out the requests in order, up to the first that fails. At a terminal, a mistake in a
 * request is only reported, and the user can try again. */
enum status console_run(const struct console_def *def, struct error *error);
