/* A mesh file, made ready for assimp. */
#ifndef TROUPE_MESH_SOURCE_H
#define TROUPE_MESH_SOURCE_H

#include "content/level_file.h"

struct mesh_source {
    const char *path;
    const char *format; /* its extension, in lower case */
    struct bytes content;
    uint64_t buffers_size; /* of the other files that it names */
    double origin[3];      /* which has been taken from every vertex */
};

/* The caller releases the content, even after a failure. */
enum status mesh_source_read(const char *path, struct mesh_source *source, struct error *error);

/* Says that the file cannot be read, and why. The cause may quote any bytes of it. */
enum status mesh_source_refuse(const struct mesh_source *source, struct error *error,
                               const char *cause, ...) PRINTF_LIKE(3, 4);

/* Offers its triangles, with every node's transform applied, until one is refused. It changes the
 * working folder, and a damaged file can make it crash. */
enum status mesh_source_triangles(const struct mesh_source *source, mesh_add_triangle add,
                                  void *sink, struct error *error);

#endif
