/* Running assimp in a process of its own, so that no file can make it crash or hang the program, or
 * fill the machine's memory.
 *
 * The child writes a byte and a triangle for each that it finds, and then a zero and an error,
 * whose status may be STATUS_OK. A stream that ends otherwise means that the child has died. */
#include "mesh/import.h"

#include "mesh/source.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* What assimp may spend, of processor time and of memory. Compressed arrays swell the most. */
enum { LEAST_SECONDS = 20, BYTES_A_SECOND = 1 << 20, LEAST_MEMORY = 1 << 30, MEMORY_A_BYTE = 100 };
enum { CORNER_NUMBERS = 9 };

static int send_triangle(void *stream, const double corners[CORNER_NUMBERS]) {
    return putc(1, stream) == EOF ||
           fwrite(corners, sizeof *corners, CORNER_NUMBERS, stream) != CORNER_NUMBERS;
}

static void lower_limit(int resource, uint64_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && most < limit.rlim_cur)
        setrlimit(resource, &(struct rlimit){(rlim_t)most, (rlim_t)most});
}

/* Of address space, of which a sanitizer holds terabytes. 0 where there is no /proc. */
static uint64_t memory_in_use(void) {
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    bool known = file && fgets(pages, sizeof pages, file);
    if (file)
        (void)fclose(file);
    return known ? strtoull(pages, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

static _Noreturn void serve(const struct mesh_source *source, int pipe_end) {
    uint64_t size = source->content.size + source->buffers_size;
    lower_limit(RLIMIT_CPU, LEAST_SECONDS + size / BYTES_A_SECOND);
    lower_limit(RLIMIT_AS, memory_in_use() + LEAST_MEMORY + size * MEMORY_A_BYTE);
    lower_limit(RLIMIT_CORE, 0);
    FILE *stream = fdopen(pipe_end, "w");
    /* A failed assertion in assimp would print there. */
    if (!stream || !freopen("/dev/null", "w", stderr))
        _exit(1);
    struct error error = {0};
    mesh_source_triangles(source, send_triangle, stream, &error);
    _exit(putc(0, stream) == EOF || fwrite(&error, sizeof error, 1, stream) != 1 ||
          fflush(stream) != 0);
}

static enum status receive(const char *path, FILE *stream, mesh_add_triangle add, void *sink,
                           struct error *error) {
    double corners[CORNER_NUMBERS];
    int tag = 0;
    while ((tag = getc(stream)) == 1 && fread(corners, sizeof corners, 1, stream) == 1)
        if (add(sink, corners))
            return STATUS_OK;
    if (tag == 0 && fread(error, sizeof *error, 1, stream) == 1)
        return error->status;
    return error_set(
        error, STATUS_BAD_INPUT,
        "%s is truncated or damaged: assimp crashed on it, or could not finish; export "
        "it again",
        path);
}

static enum status fail_to_start(struct error *error) {
    return error_set(error, STATUS_IO, "cannot start the mesh importer: %s", strerror(errno));
}

static enum status import(const struct mesh_source *source, mesh_add_triangle add, void *sink,
                          struct error *error) {
    int ends[2];
    if (pipe(ends) != 0)
        return fail_to_start(error);
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        serve(source, ends[1]);
    }
    FILE *stream = child > 0 ? fdopen(ends[0], "r") : NULL;
    enum status status = stream ? STATUS_OK : fail_to_start(error);
    close(ends[1]);
    if (stream) {
        status = receive(source->path, stream, add, sink, error);
        (void)fclose(stream);
    } else {
        close(ends[0]);
    }
    if (child > 0 && kill(child, SIGKILL) == 0)
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
            continue;
    return status;
}

static int read_mesh(void *user, const char *path, mesh_add_triangle add, void *sink, char *message,
                     size_t message_size) {
    (void)user;
    struct mesh_source source;
    struct error error;
    enum status status = mesh_source_read(path, &source, &error);
    if (status == STATUS_OK)
        status = import(&source, add, sink, &error);
    bytes_release(&source.content);
    if (status != STATUS_OK)
        (void)snprintf(message, message_size, "%s", error.message);
    return (int)status;
}

const struct mesh_reader mesh_importer = {read_mesh, NULL};
