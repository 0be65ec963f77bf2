/* The server's messages, for a person to read. */
#ifndef TROUPE_APPS_CLIENT_PRINT_H
#define TROUPE_APPS_CLIENT_PRINT_H

#include "apps/cli/output.h"

#include <jansson.h>

/* An answer, a cue or an operation. It trusts no field to be there or to have the usual type. */
void ctl_print(struct output *out, json_t *message);

#endif
