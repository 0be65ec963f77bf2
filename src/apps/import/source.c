/* A mesh file in memory, and the other files that it may use. */
#include "apps/import/formats.h"

#include "base/text.h"
#include "platform/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MESH_FILE_LIMIT = 1 << 30 };

enum status mesh_source_read(struct mesh_file file, const char *format, struct mesh_source *source,
                             struct error *error) {
    *source = (struct mesh_source){
        .path = file.path, .scenario = file.scenario, .observer = file.observer, .format = format};
    if (file_check_plain(file.path, error) ||
        file_read(file.path, MESH_FILE_LIMIT, &source->content, error))
        return error->status;
    if (!source->content.size)
        return error_set(error, STATUS_BAD_INPUT, "%s: the file is empty, so it has no triangles",
                         file.path);
    return STATUS_OK;
}

void mesh_source_release(struct mesh_source *source) {
    struct mesh_buffer *buffers = (void *)source->buffers.data;
    for (size_t i = 0; i < source->buffers.size / sizeof *buffers; i++) {
        free(buffers[i].name);
        free(buffers[i].path);
    }
    bytes_release(&source->buffers);
    bytes_release(&source->content);
}

enum status mesh_source_clean_text(struct mesh_source *source, struct error *error) {
    struct bytes *raw = &source->content;
    struct bytes text = {0};
    enum status status = text_clean(source->path, bytes_span(raw), &text, error);
    bytes_release(raw);
    bytes_text(&text);
    *raw = text;
    return status == STATUS_OK && text.failed ? error_no_memory(error) : status;
}

/* Decodes a URI's %XX escapes, except %00, since no file's name has a NUL. */
static void append_unescaped(struct bytes *out, const char *uri) {
    for (; *uri; uri++) {
        char c = *uri;
        if (c == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]) &&
            (uri[1] != '0' || uri[2] != '0')) {
            c = (char)strtol((char[]){uri[1], uri[2], 0}, NULL, 16);
            uri += 2;
        }
        bytes_append(out, &c, 1);
    }
}

/* Returns the real path of a URI's file, or NULL. `path` receives the last path that was tried.
 * Some exporters do not escape names, so a file whose name is the unchanged URI is preferred. */
static char *resolve(const struct mesh_source *source, const char *uri, struct bytes *path) {
    if (!path_is_absolute(uri))
        bytes_append(path, source->path, (size_t)(file_name(source->path) - source->path));
    size_t folder = path->size;
    bytes_append_text(path, uri);
    file_observer_tell(source->observer, bytes_text(path));
    if (!file_exists(bytes_text(path))) {
        path->size = folder;
        append_unescaped(path, uri);
        file_observer_tell(source->observer, bytes_text(path));
    }
    return path_real(bytes_text(path));
}

/* Returns whether a real path is in or below the folder of the file `other`. */
static bool is_beside(const char *real, const char *other) {
    char folder[FILE_PATH_SIZE];
    path_folder(other, folder);
    char *real_folder = path_real(folder);
    bool inside = real_folder && path_is_inside(real, real_folder);
    free(real_folder);
    return inside;
}

/* Returns what is wrong with the buffer's file. If nothing is, sets its size and returns NULL. */
static const char *check_buffer(const struct mesh_source *source, struct mesh_buffer *buffer) {
    struct file_info info = buffer->path ? file_inspect(buffer->path) : (struct file_info){0};
    if (info.kind == FILE_MISSING)
        return "is missing";
    if (!is_beside(buffer->path, source->path) &&
        !(source->scenario && is_beside(buffer->path, source->scenario)))
        return "leads outside the folders of the mesh and the scenario; put the file beside the "
               "mesh";
    if (info.kind != FILE_PLAIN)
        return "is not a plain file";
    if (info.size > MESH_FILE_LIMIT)
        return "is larger than the limit of 1024 MiB";
    buffer->size = (size_t)info.size;
    return NULL;
}

enum status mesh_source_add_buffer(struct mesh_source *source, const char *uri,
                                   struct error *error) {
    struct bytes path = {0};
    struct mesh_buffer buffer = {.name = strdup(uri), .path = resolve(source, uri, &path)};
    const char *fault = check_buffer(source, &buffer);
    enum status status = STATUS_OK;
    if (path.failed || !buffer.name || !bytes_reserve(&source->buffers, sizeof buffer))
        status = error_no_memory(error);
    else if (fault)
        status =
            mesh_source_refuse(source, error, "its buffer %.300s %s", bytes_text(&path), fault);
    bytes_release(&path);
    if (status != STATUS_OK) {
        free(buffer.name);
        free(buffer.path);
        return status;
    }
    bytes_append(&source->buffers, &buffer, sizeof buffer);
    source->buffers_size += buffer.size;
    return STATUS_OK;
}

const struct mesh_buffer *mesh_source_buffer(const struct mesh_source *source, const char *uri) {
    const struct mesh_buffer *buffers = (const void *)source->buffers.data;
    for (size_t i = 0; i < source->buffers.size / sizeof *buffers; i++)
        if (strcmp(buffers[i].name, uri) == 0)
            return &buffers[i];
    return NULL;
}

enum status mesh_source_refuse(const struct mesh_source *source, struct error *error,
                               const char *cause, ...) {
    struct error words;
    va_list arguments;
    va_start(arguments, cause);
    error_set_list(&words, STATUS_BAD_INPUT, cause, arguments);
    va_end(arguments);
    for (char *c = words.message; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    return error_set(error, STATUS_BAD_INPUT, "%s cannot be read as %s: %s", source->path,
                     source->format, words.message);
}
