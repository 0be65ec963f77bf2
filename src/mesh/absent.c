/* The importer of a build without assimp. */
#include "mesh/import.h"

#include <stdio.h>

static int refuse(void *user, const char *path, mesh_add_triangle add, void *sink, char *message,
                  size_t message_size) {
    (void)user;
    (void)add;
    (void)sink;
    (void)snprintf(message, message_size,
                   "%s is a mesh, and this build cannot import one, since it has no assimp; use a "
                   "level file that another build's \"troupe bake -o\" wrote",
                   path);
    return STATUS_BAD_INPUT;
}

const struct mesh_reader mesh_importer = {refuse, NULL};
