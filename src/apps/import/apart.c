/* Running assimp in a process of its own, so that no file can make it crash or hang the program, or
 * fill the machine's memory.
 *
 * The child writes messages, each of which starts with a tag. A stream that ends before TAG_END
 * means that the child has died. */
#include "apps/import/apart.h"

#include "apps/import/scene.h"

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

enum tag {
    TAG_END,   /* an error, whose status may be STATUS_OK */
    TAG_FRAME, /* a frame */
    TAG_FACE,  /* the number of corners, and then their coordinates */
};

enum { CORNER_SIZE = 3 * sizeof(double) };

static bool send_message(FILE *stream, enum tag tag, const void *data, size_t size) {
    return putc((int)tag, stream) != EOF && fwrite(data, size, 1, stream) == 1;
}

static void send_frame(void *stream, struct mesh_frame frame) {
    send_message(stream, TAG_FRAME, &frame, sizeof frame);
}

static bool send_face(void *stream, const double *corners, size_t count) {
    return send_message(stream, TAG_FACE, &count, sizeof count) &&
           fwrite(corners, CORNER_SIZE, count, stream) == count;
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
    scene_read(source, &(struct mesh_sink){send_frame, send_face, stream}, &error);
    _exit(!send_message(stream, TAG_END, &error, sizeof error) || fflush(stream) != 0);
}

/* Returns the number of its corners, or 0 if it cannot be had. */
static size_t receive_face(FILE *stream, struct bytes *corners) {
    size_t count = 0;
    bool whole = fread(&count, sizeof count, 1, stream) == 1 && count >= 3 &&
                 count < SIZE_MAX / CORNER_SIZE && bytes_reserve(corners, count * CORNER_SIZE) &&
                 fread(corners->data, CORNER_SIZE, count, stream) == count;
    return whole ? count : 0;
}

static enum status receive(const char *path, FILE *stream, const struct mesh_sink *sink,
                           struct bytes *corners, struct error *error) {
    struct mesh_frame frame;
    int tag = getc(stream);
    if (tag == TAG_FRAME && fread(&frame, sizeof frame, 1, stream) == 1) {
        sink->declare(sink->context, frame);
        tag = getc(stream);
    }
    for (size_t count = 0; tag == TAG_FACE && (count = receive_face(stream, corners));
         tag = getc(stream))
        if (!sink->add_face(sink->context, (const void *)corners->data, count))
            return STATUS_OK;
    if (tag == TAG_END && fread(error, sizeof *error, 1, stream) == 1)
        return error->status;
    if (corners->failed)
        return error_no_memory(error);
    return error_set(
        error, STATUS_BAD_INPUT,
        "%s is truncated or damaged: assimp crashed on it, or could not finish; export "
        "it again",
        path);
}

static enum status fail_to_start(struct error *error) {
    return error_set(error, STATUS_IO, "cannot start the mesh importer: %s", strerror(errno));
}

enum status scene_read_apart(const struct mesh_source *source, const struct mesh_sink *sink,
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
        struct bytes corners = {0};
        status = receive(source->path, stream, sink, &corners, error);
        bytes_release(&corners);
        (void)fclose(stream);
    } else {
        close(ends[0]);
    }
    if (child > 0 && kill(child, SIGKILL) == 0)
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
            continue;
    return status;
}
