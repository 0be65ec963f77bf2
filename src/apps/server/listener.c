/* Binding an address. */
#include "apps/server/listener.h"

#include "base/text.h"
#include "platform/program/socket.h"

#include <string.h>

enum { LOOPBACK_NETWORK = 127 };

union ip_address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
};

static void on_connection(uv_stream_t *socket, int status) {
    ((struct listener *)socket->data)->on_connection(socket, status);
}

static int start_listening(struct listener *listener, union socket_handle *socket) {
    socket->handle.data = listener;
    return uv_listen(&socket->stream, SOMAXCONN, on_connection);
}

static enum status cannot_listen(enum status status, const char *address, int failure,
                                 struct error *error) {
    return error_set(error, status, "cannot listen on %s: %s", address, uv_strerror(failure));
}

static enum status open_unix(const char *path, struct listener *listener, struct error *error) {
    if (socket_check_path(path, error))
        return error->status;
    union socket_handle *socket = &listener->sockets[listener->count++];
    uv_pipe_init(&listener->loop, &socket->pipe, false);
    int failure = socket_bind_private(&socket->pipe, path);
    if (failure)
        return cannot_listen(STATUS_IO, path, failure, error);
    listener->path = path;
    listener->socket_file = file_inspect(path);
    (void)snprintf(listener->name, sizeof listener->name, "unix:%s", path);
    failure = start_listening(listener, socket);
    return failure ? cannot_listen(STATUS_IO, path, failure, error) : STATUS_OK;
}

/* Returns 0 or a libuv error. */
static int add_tcp_socket(struct listener *listener, const union ip_address *address) {
    union socket_handle *socket = &listener->sockets[listener->count++];
    uv_tcp_init(&listener->loop, &socket->tcp);
    int failure = uv_tcp_bind(&socket->tcp, &address->any, 0);
    return failure ? failure : start_listening(listener, socket);
}

static bool is_loopback(const union ip_address *address) {
    if (address->any.sa_family == AF_INET)
        return ntohl(address->four.sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
    const struct in6_addr *six = &address->six.sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(six) ||
           (IN6_IS_ADDR_V4MAPPED(six) && six->s6_addr[12] == LOOPBACK_NETWORK);
}

/* Sets the listener's name from its first socket. Returns the port. */
static int name_tcp_listener(struct listener *listener) {
    union ip_address bound = {0};
    int size = sizeof bound;
    char host[INET6_ADDRSTRLEN] = "";
    uv_tcp_getsockname(&listener->sockets[0].tcp, &bound.any, &size);
    uv_ip_name(&bound.any, host, sizeof host);
    bool is_six = bound.any.sa_family == AF_INET6;
    int port = ntohs(is_six ? bound.six.sin6_port : bound.four.sin_port);
    (void)snprintf(listener->name, sizeof listener->name, is_six ? "[%s]:%d" : "%s:%d", host, port);
    return port;
}

static enum status open_tcp(const char *text, bool has_token, struct listener *listener,
                            struct error *error) {
    struct tcp_address parsed;
    if (!address_parse_tcp(text, &parsed))
        return error_set(error, STATUS_BAD_INPUT,
                         "cannot listen on \"%s\": write HOST:PORT, with a port from 0 to 65535, "
                         "or unix:PATH",
                         text);
    bool is_localhost = text_equal_any_case(parsed.host, "localhost");
    if (is_localhost)
        parsed = (struct tcp_address){"127.0.0.1", parsed.port};
    struct addrinfo *found = NULL;
    int failure = address_resolve(&listener->loop, &parsed, &found);
    if (failure)
        return cannot_listen(STATUS_BAD_INPUT, text, failure, error);
    union ip_address address;
    ENSURE(found->ai_addrlen <= sizeof address);
    memcpy(&address, found->ai_addr, found->ai_addrlen);
    uv_freeaddrinfo(found);
    if (!has_token && !is_loopback(&address))
        return error_set(error, STATUS_BAD_INPUT,
                         "other machines could reach %s, so it needs a token: give --token-file "
                         "FILE or set TROUPE_TOKEN",
                         text);
    failure = add_tcp_socket(listener, &address);
    if (failure)
        return cannot_listen(STATUS_IO, text, failure, error);
    int port = name_tcp_listener(listener);
    /* Some clients try only IPv6 for `localhost`. Some machines lack IPv6, so this may fail. */
    if (is_localhost && !uv_ip6_addr("::1", port, &address.six))
        add_tcp_socket(listener, &address);
    return STATUS_OK;
}

enum status listener_open(const char *address, bool has_token, struct listener *listener,
                          struct error *error) {
    *listener = (struct listener){0};
    int failure = uv_loop_init(&listener->loop);
    if (failure)
        return cannot_listen(STATUS_IO, address, failure, error);
    const char *path = address_unix_path(address);
    enum status status =
        path ? open_unix(path, listener, error) : open_tcp(address, has_token, listener, error);
    if (status)
        listener_close(listener);
    return status;
}

void listener_stop(struct listener *listener) {
    /* The path may be another server's by now. */
    if (listener->path && file_info_is_same(listener->socket_file, file_inspect(listener->path)))
        file_remove(listener->path);
    listener->socket_file = (struct file_info){0};
    while (listener->count)
        uv_close(&listener->sockets[--listener->count].handle, NULL);
}

void listener_close(struct listener *listener) {
    listener_stop(listener);
    uv_run(&listener->loop, UV_RUN_NOWAIT);
    uv_loop_close(&listener->loop);
}
