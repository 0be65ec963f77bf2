/* Unix sockets on POSIX. */
#include "platform/program/socket.h"

#include "platform/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum status socket_check_path(const char *path, struct error *error) {
    struct sockaddr_un address;
    if (!*path || strlen(path) >= sizeof address.sun_path)
        return error_set(error, STATUS_BAD_INPUT, "a Unix socket's path has 1 to %zu bytes",
                         sizeof address.sun_path - 1);
    return STATUS_OK;
}

/* A socket's file outlives a server that was killed. */
static bool is_stale(const struct sockaddr_un *address) {
    if (file_inspect_link(address->sun_path).kind != FILE_SOCKET)
        return false;
    int probe = socket(AF_UNIX, SOCK_STREAM, 0);
    if (probe < 0)
        return false;
    bool refused = !fcntl(probe, F_SETFL, O_NONBLOCK) &&
                   connect(probe, (const struct sockaddr *)address, sizeof *address) &&
                   errno == ECONNREFUSED;
    close(probe);
    return refused;
}

int socket_bind_private(uv_pipe_t *pipe, const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    ENSURE(strlen(path) < sizeof address.sun_path);
    memcpy(address.sun_path, path, strlen(path));
    if (is_stale(&address))
        unlink(path);
    int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
    if (descriptor < 0)
        return uv_translate_sys_error(errno);
    mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    int failure = bind(descriptor, (const struct sockaddr *)&address, sizeof address)
                      ? uv_translate_sys_error(errno)
                      : uv_pipe_open(pipe, descriptor);
    umask(mask);
    if (failure)
        close(descriptor);
    return failure;
}
