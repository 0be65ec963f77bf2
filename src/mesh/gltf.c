/* What assimp gets wrong of glTF. It reports broken JSON without its place, takes compressed
 * vertices for plain ones, looks for "a%20b.bin" under that very name, and waits for ever on a
 * buffer that is a pipe. */
#include "mesh/gltf.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A GLB file's header, and that of its first chunk, which is the JSON. */
enum { LENGTH_AT = 8, JSON_LENGTH_AT = 12, JSON_AT = 20 };

static enum status check_extensions(const struct mesh_source *source, const json_t *root,
                                    struct error *error) {
    const json_t *required = json_object_get(root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (text_equal(name, "KHR_mesh_quantization") ||
            text_equal(name, "EXT_meshopt_compression"))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s needs %s, which assimp cannot read; export it without that",
                             source->path, name);
    }
    return STATUS_OK;
}

static void append_unescaped(struct bytes *out, const char *uri) {
    for (; *uri; uri++) {
        char c = *uri;
        if (c == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2])) {
            c = (char)strtol((char[]){uri[1], uri[2], 0}, NULL, 16);
            uri += 2;
        }
        bytes_append(out, &c, 1);
    }
}

/* Counts the buffer's file in the source's size. Sets `renamed` if it has unescaped the name. */
static enum status find_buffer(struct mesh_source *source, json_t *buffer, bool *renamed,
                               struct error *error) {
    const char *uri = json_string_value(json_object_get(buffer, "uri"));
    if (!uri || text_begins_any_case(uri, "data:"))
        return STATUS_OK;
    struct bytes path = {0};
    struct stat about;
    size_t folder = *uri == '/' ? 0 : (size_t)(file_name(source->path) - source->path);
    bytes_printf(&path, "%.*s%s", (int)folder, source->path, uri);
    bool found = stat(bytes_text(&path), &about) == 0;
    if (!found && !path.failed) {
        path.size = folder;
        append_unescaped(&path, uri);
        found = stat(bytes_text(&path), &about) == 0;
        if (found && !path.failed)
            *renamed |=
                !json_object_set_new(buffer, "uri", json_string(bytes_text(&path) + folder));
    }
    enum status status = path.failed ? error_no_memory(error) : STATUS_OK;
    if (!status && (!found || !S_ISREG(about.st_mode)))
        status = mesh_source_refuse(source, error, "its buffer %.300s %s", bytes_text(&path),
                                    found ? "is not a plain file" : "is missing");
    if (!status)
        source->buffers_size += (uint64_t)about.st_size;
    bytes_release(&path);
    return status;
}

static enum status inspect(struct mesh_source *source, const json_t *root, bool *renamed,
                           struct error *error) {
    const json_t *buffers = json_object_get(root, "buffers");
    for (size_t i = 0; i < json_array_size(buffers); i++)
        if (find_buffer(source, json_array_get(buffers, i), renamed, error))
            return error->status;
    return check_extensions(source, root, error);
}

/* `root` stays NULL where jansson is merely stricter than assimp, as over a very large number. */
static enum status parse(const struct mesh_source *source, struct span text, json_t **root,
                         struct error *error) {
    json_error_t fault;
    *root = json_loadb((const char *)text.data, text.size, JSON_DISABLE_EOF_CHECK, &fault);
    enum json_error_code code = *root ? json_error_unknown : json_error_code(&fault);
    if (code != json_error_invalid_syntax && code != json_error_premature_end_of_input)
        return STATUS_OK;
    return mesh_source_refuse(source, error, "its JSON is %s at line %d, column %d: %s",
                              code == json_error_invalid_syntax ? "wrong" : "truncated", fault.line,
                              fault.column, fault.text);
}

static int append_json(const char *text, size_t size, void *out) {
    bytes_append(out, text, size);
    return 0;
}

enum status gltf_prepare_text(struct mesh_source *source, struct error *error) {
    json_t *root = NULL;
    bool renamed = false;
    enum status status = parse(source, bytes_span(&source->content), &root, error);
    if (!status)
        status = inspect(source, root, &renamed, error);
    if (!status && renamed) {
        source->content.size = 0;
        if (json_dump_callback(root, append_json, &source->content, JSON_COMPACT) ||
            source->content.failed)
            status = error_no_memory(error);
    }
    json_decref(root);
    return status;
}

static size_t word_at(const uint8_t *at) {
    return at[0] | (size_t)at[1] << 8 | (size_t)at[2] << 16 | (size_t)at[3] << 24;
}

enum status gltf_prepare_binary(struct mesh_source *source, struct error *error) {
    struct span file = bytes_span(&source->content);
    if (file.size < JSON_AT || memcmp(file.data, "glTF", 4) != 0)
        return mesh_source_refuse(source, error, "it is not in that format, or is truncated");
    size_t json_size = word_at(file.data + JSON_LENGTH_AT);
    if (word_at(file.data + LENGTH_AT) > file.size || json_size > file.size - JSON_AT)
        return mesh_source_refuse(
            source, error, "it is truncated: its header wants more than its %zu bytes", file.size);
    json_t *root = NULL;
    bool renamed = false;
    enum status status = parse(source, (struct span){file.data + JSON_AT, json_size}, &root, error);
    if (!status)
        status = inspect(source, root, &renamed, error);
    json_decref(root);
    return status;
}
