/* Choosing a mesh file's reader by its extension. A new format is a row in `formats`, and its
 * extension in level_file_is_mesh. */
#include "apps/import/import.h"

#include "apps/import/formats.h"
#include "base/text.h"

#include <string.h>

static const struct {
    const char *name;
    enum status (*prepare)(struct mesh_source *source, struct error *error); /* or NULL */
    enum status (*read)(const struct mesh_source *source, const struct mesh_sink *sink,
                        struct error *error);
} formats[] = {
    {"obj", obj_prepare, obj_read},
    {"gltf", gltf_prepare_text, scene_read_in_child},
    {"glb", gltf_prepare_binary, scene_read_in_child},
    {"fbx", NULL, scene_read_in_child},
};

static enum status read_faces(struct mesh_file file, const struct mesh_sink *sink,
                              struct error *error) {
    ENSURE(level_file_is_mesh(file.path));
    size_t format = 0;
    while (!text_equal_any_case(strrchr(file.path, '.') + 1, formats[format].name))
        ENSURE(++format < COUNT_OF(formats));
    struct mesh_source source;
    enum status status = mesh_source_read(file, formats[format].name, &source, error);
    if (status == STATUS_OK && formats[format].prepare)
        status = formats[format].prepare(&source, error);
    if (status == STATUS_OK)
        status = formats[format].read(&source, sink, error);
    mesh_source_release(&source);
    return status;
}

const struct mesh_reader mesh_importer = {.read_faces = read_faces};
