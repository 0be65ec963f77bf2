/* Reading an address, and binding it. */
#include "apps/server/listener.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { HOST_SIZE = 256, PORT_SIZE = 6, LOOPBACK_NETWORK = 127 };

/* Returns errno's value. */
static int add_socket(struct listener *listener, const struct sockaddr *address, socklen_t size) {
    int one = 1;
    int file = socket(address->sa_family, SOCK_STREAM, 0);
    if (file < 0)
        return errno;
    if (setsockopt(file, SOL_SOCKET, SO_REUSEADDR, &one, sizeof one) || bind(file, address, size) ||
        listen(file, SOMAXCONN)) {
        int cause = errno;
        close(file);
        return cause;
    }
    listener->sockets[listener->count++] = file;
    return 0;
}

static enum status cannot_listen(const char *address, int cause, struct error *error) {
    return error_set(error, STATUS_IO, "cannot listen on %s: %s", address, strerror(cause));
}

/* A socket's file outlives a server that was killed. */
static bool is_stale(const struct sockaddr_un *address) {
    struct stat about;
    if (lstat(address->sun_path, &about) || !S_ISSOCK(about.st_mode))
        return false;
    int file = socket(AF_UNIX, SOCK_STREAM, 0);
    if (file < 0)
        return false;
    bool refused = !fcntl(file, F_SETFL, O_NONBLOCK) &&
                   connect(file, (const struct sockaddr *)address, sizeof *address) &&
                   errno == ECONNREFUSED;
    close(file);
    return refused;
}

static enum status open_unix(const char *path, struct listener *listener, struct error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!*path || strlen(path) >= sizeof address.sun_path)
        return error_set(error, STATUS_BAD_INPUT, "a Unix socket's path has 1 to %zu bytes",
                         sizeof address.sun_path - 1);
    memcpy(address.sun_path, path, strlen(path));
    if (is_stale(&address))
        unlink(path);
    mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    int cause = add_socket(listener, (const struct sockaddr *)&address, sizeof address);
    umask(mask);
    if (cause)
        return cannot_listen(path, cause, error);
    listener->path = path;
    file_identify(path, listener->identity);
    (void)snprintf(listener->name, sizeof listener->name, "unix:%s", path);
    return STATUS_OK;
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET) {
        struct sockaddr_in four;
        memcpy(&four, address, sizeof four);
        return ntohl(four.sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
    }
    struct sockaddr_in6 six;
    memcpy(&six, address, sizeof six);
    return IN6_IS_ADDR_LOOPBACK(&six.sin6_addr) ||
           (IN6_IS_ADDR_V4MAPPED(&six.sin6_addr) && six.sin6_addr.s6_addr[12] == LOOPBACK_NETWORK);
}

/* A bare port leaves the host empty. */
static bool split(const char *address, char host[HOST_SIZE], char port[PORT_SIZE]) {
    const char *colon = strrchr(address, ':');
    const char *digits = colon ? colon + 1 : address;
    size_t size = colon ? (size_t)(colon - address) : 0;
    if (size >= 2 && address[0] == '[' && address[size - 1] == ']') {
        address++;
        size -= 2;
    }
    if (size >= HOST_SIZE || !*digits || strlen(digits) >= PORT_SIZE ||
        digits[strspn(digits, "0123456789")] || strtol(digits, NULL, 10) > UINT16_MAX)
        return false;
    (void)snprintf(host, HOST_SIZE, "%.*s", (int)size, address);
    (void)snprintf(port, PORT_SIZE, "%s", digits);
    return true;
}

/* Returns the port. */
static uint16_t find_name(struct listener *listener) {
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[INET6_ADDRSTRLEN * 2] = "";
    char port[PORT_SIZE] = "";
    if (!getsockname(listener->sockets[0], (struct sockaddr *)&bound, &size))
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    (void)snprintf(listener->name, sizeof listener->name,
                   bound.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
    return (uint16_t)strtol(port, NULL, 10);
}

static enum status open_tcp(const char *address, bool guarded, struct listener *listener,
                            struct error *error) {
    char host[HOST_SIZE];
    char port[PORT_SIZE];
    if (!split(address, host, port))
        return error_set(error, STATUS_BAD_INPUT,
                         "cannot listen on \"%s\": write HOST:PORT, with a port from 0 to 65535, "
                         "or unix:PATH",
                         address);
    bool is_localhost = text_equal_any_case(host, "localhost");
    struct addrinfo *found = NULL;
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int cause = getaddrinfo(is_localhost || !*host ? "127.0.0.1" : host, port, &wanted, &found);
    if (cause)
        return error_set(error, STATUS_BAD_INPUT, "cannot listen on %s: %s", address,
                         gai_strerror(cause));
    bool allowed = guarded || is_loopback(found->ai_addr);
    cause = allowed ? add_socket(listener, found->ai_addr, found->ai_addrlen) : 0;
    freeaddrinfo(found);
    if (!allowed)
        return error_set(error, STATUS_BAD_INPUT,
                         "other machines could reach %s, so it needs a token: give --token-file "
                         "FILE or set TROUPE_TOKEN",
                         address);
    if (cause)
        return cannot_listen(address, cause, error);
    struct sockaddr_in6 six = {.sin6_family = AF_INET6,
                               .sin6_port = htons(find_name(listener)),
                               .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    /* Some clients try only this meaning of the name, and some machines lack it. */
    if (is_localhost)
        add_socket(listener, (const struct sockaddr *)&six, sizeof six);
    return STATUS_OK;
}

enum status listener_open(const char *address, bool guarded, struct listener *listener,
                          struct error *error) {
    *listener = (struct listener){0};
    if (text_begins_any_case(address, "unix:"))
        return open_unix(address + strlen("unix:"), listener, error);
    const char *suffix = strrchr(address, '.');
    if (!strstr(address, "://") && (strchr(address, '/') || text_equal(suffix, ".sock")))
        return open_unix(address, listener, error);
    return open_tcp(address, guarded, listener, error);
}

void listener_close(struct listener *listener) {
    char identity[FILE_IDENTITY_SIZE];
    /* The path may be another server's by now. */
    if (listener->path && file_identify(listener->path, identity) &&
        !strcmp(identity, listener->identity))
        unlink(listener->path);
    while (listener->count)
        close(listener->sockets[--listener->count]);
}
