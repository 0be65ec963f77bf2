/* Checking a glTF file before assimp reads it. assimp reports broken JSON without a line, misreads
 * compressed vertices, drops GPU instances, and would open any file as a buffer. */
#include "apps/import/formats.h"

#include "base/text.h"

#include <jansson.h>
#include <string.h>

/* Byte offsets in a GLB file. Its first chunk is the JSON. */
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

/* A file may use instancing without listing it as required, and assimp would lose the copies. */
static enum status check_instancing(const struct mesh_source *source, const json_t *root,
                                    struct error *error) {
    static const char name[] = "EXT_mesh_gpu_instancing";
    const json_t *nodes = json_object_get(root, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++)
        if (json_object_get(json_object_get(json_array_get(nodes, i), "extensions"), name))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s uses %s in node %zu, whose copies assimp cannot read; export it "
                             "without GPU instances",
                             source->path, name, i);
    return STATUS_OK;
}

static enum status find_buffers(struct mesh_source *source, const json_t *root,
                                struct error *error) {
    const json_t *buffers = json_object_get(root, "buffers");
    if (json_is_object(buffers))
        return mesh_source_refuse(source, error, "it is glTF 1; export it as glTF 2");
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        const char *uri = json_string_value(json_object_get(json_array_get(buffers, i), "uri"));
        if (uri && !text_begins_any_case(uri, "data:") &&
            mesh_source_add_buffer(source, uri, error))
            return error->status;
    }
    return STATUS_OK;
}

/* No number is used here, so integers are parsed as reals, which cannot overflow. */
static enum status inspect(struct mesh_source *source, struct span text, struct error *error) {
    json_error_t fault;
    json_t *root =
        json_loadb((const char *)text.data, text.size,
                   JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    if (!root && json_error_code(&fault) == json_error_out_of_memory)
        return error_no_memory(error);
    if (!root)
        return mesh_source_refuse(
            source, error, "its JSON is %s at line %d, column %d: %s",
            json_error_code(&fault) == json_error_premature_end_of_input ? "truncated" : "wrong",
            fault.line, fault.column, fault.text);
    bool refused = check_extensions(source, root, error) || check_instancing(source, root, error) ||
                   find_buffers(source, root, error);
    json_decref(root);
    return refused ? error->status : STATUS_OK;
}

enum status gltf_prepare_text(struct mesh_source *source, struct error *error) {
    if (mesh_source_clean_text(source, error))
        return error->status;
    return inspect(source, bytes_span(&source->content), error);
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
    if (inspect(source, (struct span){file.data + JSON_AT, json_size}, error))
        return error->status;
    /* assimp takes a GLB's first buffer for its second chunk, even if there is no such chunk. */
    if (file.size == JSON_AT + json_size) {
        memmove(source->content.data, file.data + JSON_AT, json_size);
        source->content.size = json_size;
        source->format = "gltf";
    }
    return STATUS_OK;
}
