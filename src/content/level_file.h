/* Level files that are not text grids: meshes, whose triangles a caller supplies, and baked levels.
 */
#ifndef TROUPE_CONTENT_LEVEL_FILE_H
#define TROUPE_CONTENT_LEVEL_FILE_H

#include "world/mesh.h"

/* As troupe_mesh_reader and troupe_add_triangle in troupe.h. */
typedef int (*mesh_add_triangle)(void *sink, const double corners[9]);

struct mesh_reader {
    int (*read)(void *user, const char *path, mesh_add_triangle add, void *sink, char *message,
                size_t message_size);
    void *user;
};

#define LEVEL_SCALE_ONE INT64_C(1000000000)
#define LEVEL_SCALE_LIMIT (1000000 * LEVEL_SCALE_ONE)
enum { LEVEL_SCALE_PLACES = 9 };

/* How a mesh becomes a level. */
struct mesh_settings {
    int64_t scale; /* metres for each of the file's units, in billionths */
    bool z_up;
    struct walker_size walker;
};

#define MESH_DEFAULT_SETTINGS ((struct mesh_settings){LEVEL_SCALE_ONE, false, WALKER_DEFAULT_SIZE})

/* By its extension. */
bool level_file_is_mesh(const char *path);
/* With no reader, the error says that meshes cannot be imported. */
enum status level_file_import(const char *path, struct mesh_settings settings,
                              const struct mesh_reader *reader, struct level **level,
                              struct error *error);

/* Any other file. A baked level is decoded; with anything else `level` stays NULL, and `text` gets
 * the file's clean text. */
enum status level_file_read(const char *path, struct level **level, struct bytes *text,
                            struct error *error);
/* Appends the content of a baked level file, for a level of any kind. */
void level_file_bake(const struct level *level, struct bytes *out);

#endif
