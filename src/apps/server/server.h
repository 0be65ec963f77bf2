/* Serves a live session to clients on sockets, for `troupe serve`. docs/socket.md has the protocol.
 */
#pragma once

#include "apps/server/listener.h"
#include "apps/server/protocol.h"
#include "apps/server/watcher.h"
#include "runtime/live/live.h"

struct server_def {
    struct live_def live; /* the server sets its `wake` */
    struct listener *listener;
    struct watcher_def watch;
    struct span token; /* empty for none; at most MAX_TOKEN_BYTES */
    /* Called once, when the server is ready to answer clients. */
    void (*ready)(void *context);
    void *context;
};

/* Runs the session and serves it. Returns when the session has ended and every connection is
 * closed, with a result as session_run gives. Stops the listener. SIGPIPE must be ignored. */
enum status server_run(const struct server_def *def, struct session_result *result,
                       struct error *error);
