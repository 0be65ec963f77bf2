/* The sockets that a server listens on, and the libuv loop that they belong to. They are bound
 * before the session starts, so that a wrong address leaves no recording. */
#pragma once

#include "apps/server/address.h"
#include "platform/file.h"

/* It must not be moved while it is open. */
struct listener {
    char name[160];   /* HOST:PORT with the real port, or unix:PATH */
    const char *path; /* of a Unix socket, within the address given; otherwise NULL */
    uv_loop_t loop;
    uv_connection_cb on_connection; /* set it before running the loop */

    union socket_handle sockets[2]; /* `localhost` is IPv4 and IPv6 */
    size_t count;
    struct file_info socket_file;
};

/* Starts listening. Refuses an address that other machines can reach, unless the server
 * `has_token`. Call it before there are threads. After a failure there is nothing to close. */
enum status listener_open(const char *address, bool has_token, struct listener *listener,
                          struct error *error);
/* Closes the sockets and removes a Unix socket's file. The loop can still be run. */
void listener_stop(struct listener *listener);
/* Stops the listener and closes the loop, whose other handles must be closed by then. */
void listener_close(struct listener *listener);
