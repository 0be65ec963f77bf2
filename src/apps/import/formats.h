/* What the files of the mesh importer share. import.c reads the file into a mesh_source and picks a
 * reader by its extension. OBJ is parsed here. glTF and FBX go to assimp, in a child process. */
#pragma once

#include "content/level/level_file.h"

#include <assimp/cfileio.h>

struct aiMetadata;

/* ---- source.c: the mesh file in memory, and the other files that it may use. */

/* A separate file that holds a glTF's binary data. */
struct mesh_buffer {
    char *name; /* the URI in the mesh */
    char *path; /* of a regular file, with links resolved */
    size_t size;
};

struct mesh_source {
    const char *path;
    const char *scenario;                 /* as in mesh_file */
    const struct file_observer *observer; /* likewise */
    const char *format;                   /* the extension, in lower case */
    struct bytes content;
    struct bytes buffers; /* an array of struct mesh_buffer */
    uint64_t buffers_size;
};

/* Reads the file. The caller releases the source, even after a failure. */
enum status mesh_source_read(struct mesh_file file, const char *format, struct mesh_source *source,
                             struct error *error);
void mesh_source_release(struct mesh_source *source);
/* Passes the content through text_clean, and ends it with a NUL. */
enum status mesh_source_clean_text(struct mesh_source *source, struct error *error);
/* Adds the file that a URI in the mesh names. With links resolved, it must be a regular file in or
 * below the mesh's folder or the scenario's. */
enum status mesh_source_add_buffer(struct mesh_source *source, const char *uri,
                                   struct error *error);
/* Returns the buffer that was added with this URI, or NULL. */
const struct mesh_buffer *mesh_source_buffer(const struct mesh_source *source, const char *uri);
/* Fails with "FILE cannot be read as FORMAT: CAUSE". The cause may quote any bytes of the file. */
enum status mesh_source_refuse(const struct mesh_source *source, struct error *error,
                               const char *cause, ...) PRINTF_LIKE(3, 4);

/* ---- obj.c */

/* Rewrites the source's content as clean text, with continued lines joined. */
enum status obj_prepare(struct mesh_source *source, struct error *error);
/* Passes the prepared file's faces to the sink, until the sink refuses one. */
enum status obj_read(const struct mesh_source *source, const struct mesh_sink *sink,
                     struct error *error);

/* ---- gltf.c. Each function refuses what assimp would misread, and adds the file's buffers. */

enum status gltf_prepare_text(struct mesh_source *source, struct error *error);
enum status gltf_prepare_binary(struct mesh_source *source, struct error *error);

/* ---- fbx.c */

/* Returns the unit and axes that the file declares. `settings` is assimp's metadata, or NULL. */
struct mesh_frame fbx_frame(struct span file, const struct aiMetadata *settings);

/* ---- opener.c */

/* assimp opens the source's content under this name, followed by the format. */
#define OPENER_MESH_NAME "troupe-imported-mesh."

/* Returns file callbacks through which assimp can open the source's content and buffers, and no
 * other file. The source must outlive them. */
struct aiFileIO opener_of(const struct mesh_source *source);

/* ---- scene.c and child.c */

/* Reads the source with assimp and passes its faces to the sink, with every node's transform
 * applied, until the sink refuses one. A damaged file can crash assimp. */
enum status scene_read(const struct mesh_source *source, const struct mesh_sink *sink,
                       struct error *error);
/* Runs scene_read in a child process, so that a crash or a hang is reported as bad input. */
enum status scene_read_in_child(const struct mesh_source *source, const struct mesh_sink *sink,
                                struct error *error);
