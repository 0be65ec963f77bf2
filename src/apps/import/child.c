/* Running assimp in a process of its own, so that no file can make it crash or hang the program, or
 * fill the machine's memory.
 *
 * The child writes messages, each of which starts with a tag. A stream that ends before TAG_END
 * means that the child has died. */
#include "apps/import/formats.h"

#include "platform/program/child.h"

#include <errno.h>
#include <string.h>

/* assimp's limits on processor time and memory grow with the file's size. The factor for memory
 * allows for compressed arrays. */
enum { LEAST_SECONDS = 20, BYTES_A_SECOND = 1 << 20, LEAST_MEMORY = 1 << 30, MEMORY_A_BYTE = 100 };

enum message_tag {
    TAG_END,   /* followed by a struct error, whose status may be STATUS_OK */
    TAG_FRAME, /* followed by a struct mesh_frame */
    TAG_FACE,  /* followed by the number of corners, and then their coordinates */
};

enum { CORNER_SIZE = 3 * sizeof(double) };

static bool send_message(FILE *stream, enum message_tag tag, const void *data, size_t size) {
    return putc((int)tag, stream) != EOF && fwrite(data, size, 1, stream) == 1;
}

static void send_frame(void *stream, struct mesh_frame frame) {
    send_message(stream, TAG_FRAME, &frame, sizeof frame);
}

static bool send_face(void *stream, const double *corners, size_t count) {
    return send_message(stream, TAG_FACE, &count, sizeof count) &&
           fwrite(corners, CORNER_SIZE, count, stream) == count;
}

static void run_child(void *source, const struct child *self) {
    struct error error = {0};
    scene_read(source, &(struct mesh_sink){send_frame, send_face, self->pipe}, &error);
    send_message(self->pipe, TAG_END, &error, sizeof error);
    (void)fflush(self->pipe);
}

/* Returns the number of corners, or 0 if the stream ends or memory runs out. */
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

enum status scene_read_in_child(const struct mesh_source *source, const struct mesh_sink *sink,
                                struct error *error) {
    uint64_t size = source->content.size + source->buffers_size;
    struct child_def def = {
        .run = run_child,
        .context = (void *)source,
        .has_pipe = true,
        .is_silent = true, /* a failed assertion in assimp would print */
        .cpu_s = LEAST_SECONDS + size / BYTES_A_SECOND,
        .memory_bytes = child_inherited_bytes() + LEAST_MEMORY + size * MEMORY_A_BYTE,
    };
    struct child child;
    if (!child_start(&def, &child))
        return error_set(error, STATUS_IO, "cannot start the mesh importer: %s", strerror(errno));
    struct bytes corners = {0};
    enum status status = receive(source->path, child.pipe, sink, &corners, error);
    bytes_release(&corners);
    child_release(&child);
    return status;
}
