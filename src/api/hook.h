/* What the files that implement the troupe_hook_ functions share. */
#pragma once

#include "api/api.h"

/* Checks that the call is allowed now. `has_arguments` is false if a required argument is NULL. */
troupe_status api_hook_begin(troupe_hook *hook, bool has_arguments, troupe_error *out);
/* Reports a call's result. Any failure but bad input also fails the hook. */
troupe_status api_hook_end(troupe_hook *hook, enum status status, const struct error *error,
                           troupe_error *out);
/* Does an action, and records it for replays. */
troupe_status api_hook_act(troupe_hook *hook, const struct hook_action *action, troupe_error *out);
