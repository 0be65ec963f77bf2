/* assimp's files, as streams of the C library. */
#include "apps/import/opener.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct opened {
    struct aiFile file; /* first, so that a pointer to it leads to the rest */
    FILE *stream;
    size_t size;
};

static struct opened *opened_of(struct aiFile *file) {
    return (struct opened *)file;
}

static size_t read_items(struct aiFile *file, char *items, size_t size, size_t count) {
    return fread(items, size, count, opened_of(file)->stream);
}

static size_t tell(struct aiFile *file) {
    return (size_t)ftello(opened_of(file)->stream);
}

static size_t tell_size(struct aiFile *file) {
    return opened_of(file)->size;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    int from = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseeko(opened_of(file)->stream, (off_t)offset, from) ? aiReturn_FAILURE
                                                                : aiReturn_SUCCESS;
}

static FILE *open_stream(const struct mesh_source *source, const char *name, size_t *size) {
    size_t stem = strlen(OPENER_MESH_NAME);
    if (strncmp(name, OPENER_MESH_NAME, stem) == 0 && strcmp(name + stem, source->format) == 0) {
        *size = source->content.size;
        return fmemopen(source->content.data, *size, "r");
    }
    const struct mesh_buffer *buffer = mesh_source_buffer(source, name);
    if (!buffer)
        return NULL;
    *size = buffer->size;
    return fopen(buffer->path, "rb");
}

static struct aiFile *open_file(struct aiFileIO *opener, const char *name, const char *mode) {
    (void)mode;
    struct opened *opened = calloc(1, sizeof *opened);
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
