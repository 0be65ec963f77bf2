/* Listening on a Unix socket. The rest of the server's and the client's networking is libuv's.
 *
 * libuv's own uv_pipe_bind is not used: it reports a missing folder as "permission denied", and
 * closing its socket removes whatever file has the path by then. */
#pragma once

#include "base/error.h"

#include <uv.h>

/* Refuses a path that is empty or too long for a Unix socket, which libuv would silently cut. */
enum status socket_check_path(const char *path, struct error *error);
/* Binds an initialised pipe to a checked path that only this user may connect to. Replaces the
 * socket file of a server that has died. Returns 0 or a libuv error. Call it before there are
 * threads, since it changes the umask for a moment. */
int socket_bind_private(uv_pipe_t *pipe, const char *path);
