/* Reading a level from a file: a baked level, a grid's text, or a mesh. The library parses no mesh
 * format itself. The program's importer (apps/import/) or the host supplies the faces. */
#pragma once

#include "content/observer.h"
#include "world/mesh.h"

#define LEVEL_SCALE_ONE INT64_C(1000000000)
#define LEVEL_SCALE_LIMIT (1000000 * LEVEL_SCALE_ONE)
enum { LEVEL_SCALE_PLACES = 9 };

/* The unit and axes of a mesh file. */
struct mesh_frame {
    int64_t scale; /* metres per file unit, in billionths; 0 if the file's value is invalid */
    /* The file's axes that become the level's x, y and z: 1 for x, 2 for y and 3 for z, negative if
     * reversed. All are 0 if the file's axes are invalid. */
    int axes[3];
};

#define MESH_PLAIN_FRAME ((struct mesh_frame){LEVEL_SCALE_ONE, {1, 2, 3}})

/* The callbacks through which an importer delivers a mesh. */
struct mesh_sink {
    /* Called before any face, if the file declares its unit and axes. */
    void (*declare)(void *context, struct mesh_frame frame);
    /* Takes x, y and z for each of three or more corners, in the file's units and axes, with any
     * transforms applied. Returns false to stop the importer. */
    bool (*add_face)(void *context, const double *corners, size_t count);
    void *context;
};

struct mesh_file {
    const char *path;
    const char *scenario;                 /* the path of the scenario that names it, or NULL */
    const struct file_observer *observer; /* is told of the files that the mesh names; or NULL */
};

/* The same as troupe_add_triangle in troupe.h. */
typedef int (*mesh_add_triangle)(void *sink, const double corners[9]);

/* At most one of the two functions is set. */
struct mesh_reader {
    /* The program's importer. A failure's message names the file. */
    enum status (*read_faces)(struct mesh_file file, const struct mesh_sink *sink,
                              struct error *error);
    /* A host's importer: troupe_mesh_reader in troupe.h. */
    int (*read_triangles)(void *user, const char *path, mesh_add_triangle add, void *sink,
                          char *message, size_t message_size);
    void *user;
};

enum mesh_up { MESH_UP_DECLARED, MESH_UP_Y, MESH_UP_Z };

/* Options for importing a mesh. They override what the file declares. */
struct mesh_settings {
    int64_t scale; /* as in mesh_frame; 0 to use the file's */
    enum mesh_up up;
    struct walker_size walker;
};

#define MESH_DEFAULT_SETTINGS ((struct mesh_settings){0, MESH_UP_DECLARED, WALKER_DEFAULT_SIZE})

/* Parses "y" or "z", in either case. Returns false for anything else. */
bool level_file_parse_up(const char *text, enum mesh_up *up);
/* Returns whether the path has a mesh format's extension. */
bool level_file_is_mesh(const char *path);
/* Imports a mesh as a level. If `reader` is NULL, fails with an error that says so. */
enum status level_file_import(struct mesh_file file, struct mesh_settings settings,
                              const struct mesh_reader *reader, struct level **level,
                              struct error *error);

/* Reads a file that is not a mesh. A baked level is decoded into `level`. For any other file,
 * `level` is NULL and the content is appended to `text`, through text_clean. */
enum status level_file_read(const char *path, struct level **level, struct bytes *text,
                            struct error *error);
/* Appends the content of a baked level file, for a level of any kind. */
void level_file_bake(const struct level *level, struct bytes *out);

/* ---- Triangulating a mesh's faces, for level_import.c. It uses integers, so that every machine
 * gets the same triangles. */

/* Appends three points for each triangle, with the face's winding. A triangle with two equal
 * corners is left out. Every coordinate must be within MESH_ORIGIN_LIMIT_MM of 0.
 *
 * The face may be concave or non-planar, may have repeated or collinear corners, and may touch
 * itself, as a face with a hole does. The triangles then cover it exactly, as seen along the axis
 * nearest to its normal. A face that crosses itself is cut too, but may be covered wrongly.
 *
 * Returns false if the work would exceed a fixed multiple of the number of corners. If memory runs
 * out, sets `triangles->failed`. */
bool face_cut(struct points corners, struct bytes *triangles);
