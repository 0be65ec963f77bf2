/* The triangles of a scene that assimp reads. Transforms are applied here, in double precision. */
#include "base/file.h"
#include "mesh/source.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CAUSE_SIZE = 300 };

struct transform {
    double rows[3][4];
};

struct visit {
    const struct aiNode *node;
    struct transform parent;
};

struct reading {
    const struct aiScene *scene;
    mesh_add_triangle add;
    void *sink;
    bool bad_index, refused;
    char complaint[CAUSE_SIZE]; /* the log's last line, if that was an error */
    bool part_lost;             /* for that reason */
};

static struct transform compose(const struct transform *outer, const struct aiMatrix4x4 *m) {
    const double inner[4][4] = {{m->a1, m->a2, m->a3, m->a4},
                                {m->b1, m->b2, m->b3, m->b4},
                                {m->c1, m->c2, m->c3, m->c4},
                                {0, 0, 0, 1}};
    struct transform both = {0};
    for (size_t row = 0; row < 3; row++)
        for (size_t column = 0; column < 4; column++)
            for (size_t i = 0; i < 4; i++)
                both.rows[row][column] += outer->rows[row][i] * inner[i][column];
    return both;
}

static void offer_face(struct reading *reading, const struct aiMesh *mesh,
                       const struct aiFace *face, const struct transform *transform) {
    double corners[9];
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        if (face->mIndices[i / 3] >= mesh->mNumVertices) {
            reading->bad_index = true;
            return;
        }
        struct aiVector3D at = mesh->mVertices[face->mIndices[i / 3]];
        const double *row = transform->rows[i % 3];
        corners[i] = row[0] * at.x + row[1] * at.y + row[2] * at.z + row[3];
    }
    reading->refused = reading->add(reading->sink, corners);
}

static void offer_node(struct reading *reading, const struct aiNode *node,
                       const struct transform *transform) {
    for (size_t i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = reading->scene->mMeshes[node->mMeshes[i]];
        for (size_t face = 0; face < mesh->mNumFaces && !reading->refused; face++)
            if (mesh->mFaces[face].mNumIndices == 3)
                offer_face(reading, mesh, &mesh->mFaces[face], transform);
    }
}

/* False if memory runs out. */
static bool offer_scene(struct reading *reading, const double origin[3]) {
    struct visit visit = {reading->scene->mRootNode,
                          {{{1, 0, 0, origin[0]}, {0, 1, 0, origin[1]}, {0, 0, 1, origin[2]}}}};
    struct bytes queue = {0};
    bytes_append(&queue, &visit, sizeof visit);
    for (size_t at = 0; at < queue.size && !queue.failed && !reading->refused; at += sizeof visit) {
        memcpy(&visit, queue.data + at, sizeof visit);
        struct transform transform = compose(&visit.parent, &visit.node->mTransformation);
        offer_node(reading, visit.node, &transform);
        for (size_t i = 0; i < visit.node->mNumChildren; i++)
            bytes_append(&queue, &(struct visit){visit.node->mChildren[i], transform},
                         sizeof visit);
    }
    bool whole = !queue.failed;
    bytes_release(&queue);
    return whole;
}

/* The glTF importer drops a face that it cannot read, and the FBX importer a whole mesh. They say
 * so only in the log. */
/* NOLINTNEXTLINE(readability-non-const-parameter): assimp's signature */
static void watch_log(const char *line, char *user) {
    struct reading *reading = (void *)user;
    reading->bad_index |= strstr(line, "out-of-range indices") != NULL;
    reading->part_lost |=
        *reading->complaint && strstr(line, "source object for") && strstr(line, "Model link");
    if (reading->part_lost)
        return;
    const char *cause = strncmp(line, "Error", strlen("Error")) ? NULL : strstr(line, ": ");
    cause = cause ? cause + strlen(": ") : "";
    (void)snprintf(reading->complaint, sizeof reading->complaint, "%.*s", (int)strcspn(cause, "\n"),
                   cause);
}

/* A glTF file names its buffers from its own folder. */
static bool enter_folder(const char *path) {
    char *folder = strndup(path, (size_t)(file_name(path) - path));
    bool entered = folder && (!*folder || chdir(folder) == 0);
    free(folder);
    return entered;
}

static const char *in_plain_words(const char *cause) {
    if (strstr(cause, "bad_alloc"))
        return "it needs far more memory than a file of its size should, so it may be damaged";
    if (strstr(cause, "___magic___") /* its name for a file in memory */ || !*cause)
        return "it is not in that format, or is truncated";
    return cause;
}

enum status mesh_source_triangles(const struct mesh_source *source, mesh_add_triangle add,
                                  void *sink, struct error *error) {
    struct reading reading = {.add = add, .sink = sink};
    if (!enter_folder(source->path))
        return error_set(error, STATUS_IO, "cannot enter the folder of %s", source->path);
    aiAttachLogStream(&(struct aiLogStream){watch_log, (char *)&reading});
    reading.scene =
        aiImportFileFromMemory((const char *)source->content.data, (unsigned)source->content.size,
                               aiProcess_Triangulate, source->format);
    aiDetachAllLogStreams();
    enum status status = STATUS_OK;
    if (reading.scene && reading.scene->mRootNode && !offer_scene(&reading, source->origin))
        status = error_no_memory(error);
    else if (reading.bad_index)
        status = error_set(error, STATUS_BAD_INPUT,
                           "%s: a face has a vertex index that is out of range; export it again",
                           source->path);
    else if (!reading.scene || reading.part_lost)
        status = mesh_source_refuse(
            source, error, "%.*s", CAUSE_SIZE,
            in_plain_words(reading.scene ? reading.complaint : aiGetErrorString()));
    aiReleaseImport(reading.scene);
    return status;
}
