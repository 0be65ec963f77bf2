/* A connection to `troupe serve`, in JSON Lines. */
#include "apps/client/connection.h"

#include "base/decimal.h"
#include "base/fixed.h"
#include "base/text.h"
#include "record/json.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum {
    READ_BYTES = 64 << 10,
    MOST_MESSAGE_BYTES = 512 << 20, /* the state of a million entities is well within it */
    MOST_PORT = 65535,
};

static const char unix_prefix[] = "unix:";

int64_t ctl_wire_now_ms(void) {
    struct timespec now;
    ENSURE(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* False once the deadline has passed. */
static bool await_ready(int socket, short events, int64_t deadline_ms) {
    struct pollfd watched = {.fd = socket, .events = events};
    for (;;) {
        int64_t left_ms = fixed_clamp(deadline_ms - ctl_wire_now_ms(), 0, INT32_MAX);
        if (poll(&watched, 1, (int)left_ms) > 0)
            return true;
        if (!left_ms)
            return false;
    }
}

/* NULL unless it is a Unix socket's. */
static const char *path_of(const char *address) {
    if (strncmp(address, unix_prefix, strlen(unix_prefix)) == 0)
        return address + strlen(unix_prefix);
    const char *ending = strrchr(address, '.');
    return strchr(address, '/') || text_equal(ending, ".sock") ? address : NULL;
}

static const char *port_of(const char *address) {
    const char *colon = strrchr(address, ':');
    return colon ? colon + 1 : address;
}

bool ctl_wire_is_address(const char *text) {
    const char *port = port_of(text);
    if (*text == '{' || strstr(text, ": "))
        return false;
    /* `dump a/b` is a request, and `my games/a.sock` is not. */
    if (path_of(text))
        return path_of(text) != text || !strchr(text, ' ') || access(text, F_OK) == 0;
    return *port && !port[strspn(port, "0123456789")] && !strchr(text, ' ');
}

/* Returns an errno. */
static int connect_to(struct ctl_wire *wire, const struct sockaddr *address, socklen_t size) {
    int failure = 0;
    int on = 1;
    socklen_t failure_size = sizeof failure;
    int made = socket(address->sa_family, SOCK_STREAM, 0);
    if (made < 0)
        return errno;
    if (fcntl(made, F_SETFL, O_NONBLOCK) != 0 || connect(made, address, size) != 0)
        failure = errno;
    if (failure == EINPROGRESS) {
        failure = ETIMEDOUT;
        if (await_ready(made, POLLOUT, ctl_wire_now_ms() + wire->def->timeout_ms))
            (void)getsockopt(made, SOL_SOCKET, SO_ERROR, &failure, &failure_size);
    }
    if (failure) {
        close(made);
        return failure;
    }
    if (address->sa_family != AF_UNIX)
        (void)setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    wire->socket = made;
    return 0;
}

static enum status fail_to_connect(const struct ctl_wire *wire, const char *cause,
                                   struct error *error) {
    return error_set(error, STATUS_IO, "cannot connect to %s: %s; is `troupe serve` running there?",
                     wire->def->address, cause);
}

static enum status connect_unix(struct ctl_wire *wire, const char *path, struct error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!*path || strlen(path) >= sizeof address.sun_path)
        return error_set(error, STATUS_BAD_INPUT, "a Unix socket's path has 1 to %zu bytes",
                         sizeof address.sun_path - 1);
    memcpy(address.sun_path, path, strlen(path));
    int failure = connect_to(wire, (const struct sockaddr *)&address, sizeof address);
    return failure ? fail_to_connect(wire, strerror(failure), error) : STATUS_OK;
}

static enum status connect_tcp(struct ctl_wire *wire, const char *address, struct error *error) {
    const char *port = port_of(address);
    size_t host_size = port == address ? 0 : (size_t)(port - address) - 1;
    bool bracketed = host_size > 2 && address[0] == '[' && address[host_size - 1] == ']';
    char host[256] = "127.0.0.1";
    int64_t number = 0;
    if (decimal_parse(port, strlen(port), 0, &number) != DECIMAL_EXACT || number < 1 ||
        number > MOST_PORT || host_size >= sizeof host)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is not an address; give HOST:PORT, with a port from 1 to %d, or "
                         "unix:PATH",
                         address, MOST_PORT);
    if (host_size)
        (void)snprintf(host, sizeof host, "%.*s", (int)host_size - 2 * bracketed,
                       address + bracketed);
    struct addrinfo *found = NULL;
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int failure = getaddrinfo(host, port, &wanted, &found);
    if (failure)
        return fail_to_connect(wire, gai_strerror(failure), error);
    failure = EADDRNOTAVAIL;
    for (const struct addrinfo *each = found; each && failure; each = each->ai_next)
        failure = connect_to(wire, each->ai_addr, each->ai_addrlen);
    freeaddrinfo(found);
    return failure ? fail_to_connect(wire, strerror(failure), error) : STATUS_OK;
}

static enum status give_token(struct ctl_wire *wire, struct error *error) {
    struct bytes line = {0};
    json_t *answer = NULL;
    bytes_append_text(&line, "{\"token\":");
    json_put_text(&line, wire->def->token);
    bytes_append_text(&line, "}\n");
    enum status status = line.failed ? error_no_memory(error)
                                     : ctl_wire_ask(wire, bytes_span(&line), &answer, error);
    if (json_object_get(answer, "error"))
        status = error_set(error, STATUS_BAD_INPUT, "%s refused the token", wire->def->address);
    json_decref(answer);
    bytes_release(&line);
    return status;
}

enum status ctl_wire_open(struct ctl_wire *wire, const struct ctl_wire_def *def,
                          struct error *error) {
    const char *path = path_of(def->address);
    *wire = (struct ctl_wire){.def = def, .socket = -1};
    enum status status =
        path ? connect_unix(wire, path, error) : connect_tcp(wire, def->address, error);
    if (status == STATUS_OK && def->token)
        status = give_token(wire, error);
    if (status != STATUS_OK)
        ctl_wire_close(wire);
    return status;
}

void ctl_wire_close(struct ctl_wire *wire) {
    if (wire->def && wire->socket >= 0)
        close(wire->socket);
    bytes_release(&wire->received);
    *wire = (struct ctl_wire){0};
}

enum status ctl_wire_fail_silent(const struct ctl_wire *wire, struct error *error) {
    char seconds[DECIMAL_TEXT_SIZE];
    if (wire->ended)
        return error_set(error, STATUS_IO, "%s closed the connection", wire->def->address);
    return error_set(error, STATUS_IO, "%s did not answer within %s s; --timeout waits longer",
                     wire->def->address, decimal_format(wire->def->timeout_ms, 3, seconds));
}

static bool would_wait(void) {
    return errno == EAGAIN || errno == EINTR;
}

enum status ctl_wire_send(struct ctl_wire *wire, struct span line, struct error *error) {
    int64_t deadline_ms = ctl_wire_now_ms() + wire->def->timeout_ms;
    for (size_t sent = 0; sent < line.size;) {
        if (!await_ready(wire->socket, POLLOUT, deadline_ms))
            return ctl_wire_fail_silent(wire, error);
        ssize_t size = send(wire->socket, line.data + sent, line.size - sent, MSG_NOSIGNAL);
        if (size < 0 && !would_wait())
            return error_set(error, STATUS_IO, "%s closed the connection", wire->def->address);
        sent += size < 0 ? 0 : (size_t)size;
    }
    return STATUS_OK;
}

/* Returns false if no whole line is in hand. */
static bool take_line(struct ctl_wire *wire, struct span *line) {
    struct bytes *received = &wire->received;
    size_t left = received->size - wire->searched;
    const uint8_t *end = left ? memchr(received->data + wire->searched, '\n', left) : NULL;
    wire->searched = end ? (size_t)(end + 1 - received->data) : received->size;
    if (!end)
        return false;
    *line = (struct span){received->data + wire->taken, wire->searched - wire->taken};
    wire->taken = wire->searched;
    return true;
}

static enum status read_more(struct ctl_wire *wire, struct error *error) {
    struct bytes *received = &wire->received;
    if (wire->taken)
        memmove(received->data, received->data + wire->taken, received->size - wire->taken);
    received->size -= wire->taken;
    wire->searched -= wire->taken;
    wire->taken = 0;
    if (received->size > MOST_MESSAGE_BYTES)
        return error_set(error, STATUS_IO, "%s sent a line of over %d MiB", wire->def->address,
                         MOST_MESSAGE_BYTES >> 20);
    uint8_t *room = bytes_reserve(received, READ_BYTES);
    if (!room)
        return error_no_memory(error);
    ssize_t size = recv(wire->socket, room, READ_BYTES, 0);
    received->size += size < 0 ? 0 : (size_t)size;
    wire->ended = size == 0 || (size < 0 && !would_wait());
    return STATUS_OK;
}

enum status ctl_wire_receive(struct ctl_wire *wire, int64_t wait_ms, json_t **message,
                             struct error *error) {
    int64_t deadline_ms = ctl_wire_now_ms() + wait_ms;
    struct span line;
    *message = NULL;
    while (!take_line(wire, &line)) {
        if (wire->ended || !await_ready(wire->socket, POLLIN, deadline_ms))
            return STATUS_OK;
        if (read_more(wire, error))
            return error->status;
    }
    *message = json_loadb((const char *)line.data, line.size, 0, NULL);
    if (json_is_object(*message))
        return STATUS_OK;
    json_decref(*message);
    *message = NULL;
    return error_set(error, STATUS_IO, "%s does not answer as `troupe serve` does",
                     wire->def->address);
}

enum status ctl_wire_ask(struct ctl_wire *wire, struct span line, json_t **answer,
                         struct error *error) {
    if (ctl_wire_send(wire, line, error) ||
        ctl_wire_receive(wire, wire->def->timeout_ms, answer, error))
        return error->status;
    return *answer ? STATUS_OK : ctl_wire_fail_silent(wire, error);
}
