/* The importer of a build without assimp. */
#include "apps/import/import.h"

static enum status refuse(struct mesh_file file, const struct mesh_sink *sink,
                          struct error *error) {
    (void)sink;
    return error_set(
        error, STATUS_BAD_INPUT,
        "%s is a mesh, and this build cannot import one, since it has no assimp; use a "
        "level file that another build's \"troupe bake -o\" wrote",
        file.path);
}

const struct mesh_reader mesh_importer = {.read_faces = refuse};
