/* Prints the server's messages as text and tables, for the console. */
#ifndef TROUPE_APPS_CLIENT_PRINT_H
#define TROUPE_APPS_CLIENT_PRINT_H

#include "apps/text/output.h"

#include <jansson.h>

/* Prints an answer, a cue or an operation. Any field may be missing or have the wrong type. */
void ctl_print(struct output *out, json_t *message);

#endif
