/* assimp's file callbacks, on the C library's streams. */
#include "apps/import/formats.h"

#include "platform/file.h"

#include <stdlib.h>
#include <string.h>

struct opened_file {
    struct aiFile file; /* must be first: assimp's pointer to it is cast to this struct */
    FILE *stream;
    size_t size;
};

static struct opened_file *opened_of(struct aiFile *file) {
    return (struct opened_file *)file;
}

static size_t read_items(struct aiFile *file, char *items, size_t size, size_t count) {
    return fread(items, size, count, opened_of(file)->stream);
}

static size_t tell(struct aiFile *file) {
    return (size_t)stream_tell(opened_of(file)->stream);
}

static size_t tell_size(struct aiFile *file) {
    return opened_of(file)->size;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    int from = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return stream_seek(opened_of(file)->stream, (int64_t)(ptrdiff_t)offset, from)
               ? aiReturn_SUCCESS
               : aiReturn_FAILURE;
}

static FILE *open_stream(const struct mesh_source *source, const char *name, size_t *size) {
    size_t stem = strlen(OPENER_MESH_NAME);
    if (strncmp(name, OPENER_MESH_NAME, stem) == 0 && strcmp(name + stem, source->format) == 0) {
        *size = source->content.size;
        return stream_open_memory(bytes_span(&source->content));
    }
    const struct mesh_buffer *buffer = mesh_source_buffer(source, name);
    if (!buffer)
        return NULL;
    *size = buffer->size;
    return stream_open(buffer->path, "r");
}

static struct aiFile *open_file(struct aiFileIO *opener, const char *name, const char *mode) {
    (void)mode;
    struct opened_file *opened = calloc(1, sizeof *opened);
    if (opened)
        opened->stream = open_stream((const void *)opener->UserData, name, &opened->size);
    if (!opened || !opened->stream) {
        free(opened);
        return NULL;
    }
    opened->file = (struct aiFile){
        .ReadProc = read_items, .TellProc = tell, .FileSizeProc = tell_size, .SeekProc = seek};
    return &opened->file;
}

static void close_file(struct aiFileIO *opener, struct aiFile *file) {
    (void)opener;
    (void)fclose(opened_of(file)->stream);
    free(file);
}

struct aiFileIO opener_of(const struct mesh_source *source) {
    return (struct aiFileIO){open_file, close_file, (char *)source};
}
