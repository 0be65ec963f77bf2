/* A live session, served to clients on sockets. docs/socket.md has the protocol. */
#ifndef TROUPE_APPS_SERVER_SERVER_H
#define TROUPE_APPS_SERVER_SERVER_H

#include "apps/server/listener.h"
#include "runtime/live/live.h"

struct server_def {
    struct live_def live; /* the server sets its `wake` */
    const struct listener *listener;
    struct span token; /* empty for none; at most MOST_TOKEN_BYTES */
    /* Called once, when clients will be answered. */
    void (*ready)(void *context);
    void *context;
};

/* Returns when the session has ended and the clients have been seen off. SIGPIPE must be ignored.
 * The result is as session_run's. */
enum status server_run(const struct server_def *def, struct session_result *result,
                       struct error *error);

#endif
