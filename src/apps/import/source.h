/* A mesh file in memory, and the other files that it may use. */
#ifndef TROUPE_APPS_IMPORT_SOURCE_H
#define TROUPE_APPS_IMPORT_SOURCE_H

#include "content/level/level_file.h"

struct mesh_buffer {
    char *name; /* as the mesh has it */
    char *path; /* of a regular file, with no link in it */
    size_t size;
};

struct mesh_source {
    const char *path;
    const char *scenario; /* as in a mesh_file */
    const char *format;   /* its extension, in lower case */
    struct bytes content;
    struct bytes buffers; /* of struct mesh_buffer */
    uint64_t buffers_size;
};

/* The caller releases the source, even after a failure. */
enum status mesh_source_read(struct mesh_file file, const char *format, struct mesh_source *source,
                             struct error *error);
void mesh_source_release(struct mesh_source *source);

/* Makes the content clean text, which ends in a NUL. Unless names are kept, bytes that are not
 * ASCII become "?", since exporters write names and comments in any encoding. */
enum status mesh_source_clean_text(struct mesh_source *source, bool keep_names,
                                   struct error *error);

/* Finds the file that a URI in the mesh names. Once links are followed, that must be a regular file
 * in or below the mesh's folder or the scenario's. */
enum status mesh_source_add_buffer(struct mesh_source *source, const char *uri,
                                   struct error *error);
/* NULL if none was added by that name. */
const struct mesh_buffer *mesh_source_buffer(const struct mesh_source *source, const char *uri);

/* Says that the file cannot be read, and why. The cause may quote any bytes of it. */
enum status mesh_source_refuse(const struct mesh_source *source, struct error *error,
                               const char *cause, ...) PRINTF_LIKE(3, 4);

#endif
