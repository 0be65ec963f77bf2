/* Reading a mesh file of any format. */
#include "apps/import/import.h"

#include "apps/import/apart.h"
#include "apps/import/gltf.h"
#include "apps/import/obj.h"
#include "base/text.h"

#include <string.h>

static enum status read_gltf(struct mesh_source *source, const struct mesh_sink *sink,
                             struct error *error) {
    return gltf_prepare_text(source, error) ? error->status : scene_read_apart(source, sink, error);
}

static enum status read_glb(struct mesh_source *source, const struct mesh_sink *sink,
                            struct error *error) {
    return gltf_prepare_binary(source, error) ? error->status
                                              : scene_read_apart(source, sink, error);
}

static enum status read_fbx(struct mesh_source *source, const struct mesh_sink *sink,
                            struct error *error) {
    return scene_read_apart(source, sink, error);
}

static const struct {
    const char *name;
    enum status (*read)(struct mesh_source *source, const struct mesh_sink *sink,
                        struct error *error);
} formats[] = {{"obj", obj_read}, {"gltf", read_gltf}, {"glb", read_glb}, {"fbx", read_fbx}};

static enum status read_faces(struct mesh_file file, const struct mesh_sink *sink,
                              struct error *error) {
    ENSURE(level_file_is_mesh(file.path));
    size_t format = 0;
    while (!text_equal_any_case(strrchr(file.path, '.') + 1, formats[format].name))
        ENSURE(++format < COUNT_OF(formats));
    struct mesh_source source;
    enum status status = mesh_source_read(file, formats[format].name, &source, error);
    if (status == STATUS_OK)
        status = formats[format].read(&source, sink, error);
    mesh_source_release(&source);
    return status;
}

const struct mesh_reader mesh_importer = {.read_faces = read_faces};
