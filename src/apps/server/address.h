/* Addresses as `troupe serve --listen` and `troupe ctl` take them: HOST:PORT, PORT or unix:PATH. */
#pragma once

#include <stdbool.h>
#include <uv.h>

/* A socket of either kind. */
union socket_handle {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
};

struct tcp_address {
    char host[256]; /* without brackets; 127.0.0.1 if the text gives none */
    int port;
};

/* Returns the path within the address of a Unix socket, or NULL for any other address. "unix:" may
 * be left out if the path has a slash or ends in ".sock". */
const char *address_unix_path(const char *text);
/* Returns false unless the text ends in a port from 0 to 65535. */
bool address_parse_tcp(const char *text, struct tcp_address *address);
/* Looks the host up, and waits for the answer. Returns 0 or a libuv error. Free `*found` with
 * uv_freeaddrinfo. */
int address_resolve(uv_loop_t *loop, const struct tcp_address *address, struct addrinfo **found);
