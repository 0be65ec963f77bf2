/* The faces of a scene that assimp reads. Transforms are applied here, in double precision. */
#include "apps/import/formats.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CAUSE_SIZE = 300 };

struct transform {
    double rows[3][4];
};

struct node_visit {
    const struct aiNode *node;
    struct transform transform; /* composed with those of its ancestors */
};

struct scene_reading {
    const struct aiScene *scene;
    const struct mesh_sink *sink;
    struct bytes corners; /* of the current face */
    bool bad_index, refused;
    char complaint[CAUSE_SIZE]; /* the last line of assimp's log, if it was an error */
    bool part_lost;             /* assimp dropped a mesh because of that error */
};

/* Exporters leave rotations of a few millionths of a degree in an FBX. assimp drops them from 5.4
 * on, and keeps them before that, so they are dropped here too. */
static void drop_tiny_rotations(double matrix[4][4]) {
    for (size_t column = 0; column < 3; column++) {
        double size = fabs(matrix[0][column]) + fabs(matrix[1][column]) + fabs(matrix[2][column]);
        for (size_t row = 0; row < 3; row++)
            if (fabs(matrix[row][column]) < size * 1e-6)
                matrix[row][column] = 0;
    }
}

static struct transform compose(const struct transform *outer, const struct aiMatrix4x4 *m,
                                bool is_fbx) {
    double inner[4][4] = {{m->a1, m->a2, m->a3, m->a4},
                          {m->b1, m->b2, m->b3, m->b4},
                          {m->c1, m->c2, m->c3, m->c4},
                          {0, 0, 0, 1}};
    if (is_fbx)
        drop_tiny_rotations(inner);
    struct transform both = {0};
    for (size_t row = 0; row < 3; row++)
        for (size_t column = 0; column < 4; column++)
            for (size_t i = 0; i < 4; i++)
                both.rows[row][column] += outer->rows[row][i] * inner[i][column];
    return both;
}

/* Returns whether the determinant is negative. */
static bool mirrors(const struct transform *transform) {
    const double(*m)[4] = transform->rows;
    double determinant = 0;
    for (size_t i = 0; i < 3; i++)
        determinant += m[0][i] * (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] -
                                  m[1][(i + 2) % 3] * m[2][(i + 1) % 3]);
    return determinant < 0;
}

/* A mirror turns a solid inside out, so `reversed` turns the winding back. */
static void offer_face(struct scene_reading *reading, const struct aiMesh *mesh,
                       const struct aiFace *face, const struct transform *transform,
                       bool reversed) {
    size_t count = face->mNumIndices;
    double *corners = (void *)bytes_reserve(&reading->corners, count * 3 * sizeof *corners);
    for (size_t i = 0; corners && i < count; i++) {
        unsigned index = face->mIndices[reversed && i ? count - i : i];
        if (index >= mesh->mNumVertices) {
            reading->bad_index = true;
            return;
        }
        struct aiVector3D at = mesh->mVertices[index];
        for (size_t axis = 0; axis < 3; axis++) {
            const double *row = transform->rows[axis];
            corners[3 * i + axis] = row[0] * at.x + row[1] * at.y + row[2] * at.z + row[3];
        }
    }
    reading->refused = !corners || !reading->sink->add_face(reading->sink->context, corners, count);
}

static void offer_node(struct scene_reading *reading, const struct node_visit *visit) {
    bool reversed = mirrors(&visit->transform);
    for (size_t i = 0; i < visit->node->mNumMeshes; i++) {
        const struct aiMesh *mesh = reading->scene->mMeshes[visit->node->mMeshes[i]];
        for (size_t face = 0; face < mesh->mNumFaces && !reading->refused; face++)
            if (mesh->mFaces[face].mNumIndices >= 3)
                offer_face(reading, mesh, &mesh->mFaces[face], &visit->transform, reversed);
    }
}

/* Walks the node tree, breadth first. Returns false if memory runs out. */
static bool offer_scene(struct scene_reading *reading, const struct mesh_source *source) {
    bool is_fbx = strcmp(source->format, "fbx") == 0;
    struct node_visit visit = {reading->scene->mRootNode,
                               {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}}};
    /* An FBX's root has no transform of its own. assimp 5.4 and later put the file's unit and axes
     * there, so it is ignored. */
    if (is_fbx)
        reading->sink->declare(reading->sink->context,
                               fbx_frame(bytes_span(&source->content), reading->scene->mMetaData));
    else
        visit.transform = compose(&visit.transform, &visit.node->mTransformation, is_fbx);
    struct bytes queue = {0};
    bytes_append(&queue, &visit, sizeof visit);
    for (size_t at = 0; at < queue.size && !queue.failed && !reading->refused; at += sizeof visit) {
        memcpy(&visit, queue.data + at, sizeof visit);
        offer_node(reading, &visit);
        for (size_t i = 0; i < visit.node->mNumChildren; i++) {
            const struct aiNode *node = visit.node->mChildren[i];
            struct node_visit child = {node,
                                       compose(&visit.transform, &node->mTransformation, is_fbx)};
            bytes_append(&queue, &child, sizeof child);
        }
    }
    bool whole = !queue.failed && !reading->corners.failed;
    bytes_release(&reading->corners);
    bytes_release(&queue);
    return whole;
}

/* The glTF importer drops a face that it cannot read, and the FBX importer a whole mesh. They say
 * so only in the log. */
/* NOLINTNEXTLINE(readability-non-const-parameter): assimp's signature */
static void watch_log(const char *line, char *user) {
    struct scene_reading *reading = (void *)user;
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

static const char *in_plain_words(const char *cause) {
    if (strstr(cause, "bad_alloc"))
        return "it needs far more memory than a file of its size should, so it may be damaged";
    if (strstr(cause, OPENER_MESH_NAME) || !*cause)
        return "it is not in that format, or is truncated";
    return cause;
}

enum status scene_read(const struct mesh_source *source, const struct mesh_sink *sink,
                       struct error *error) {
    struct scene_reading reading = {.sink = sink};
    struct aiFileIO opener = opener_of(source);
    char name[sizeof OPENER_MESH_NAME "gltf"];
    (void)snprintf(name, sizeof name, OPENER_MESH_NAME "%s", source->format);
    aiAttachLogStream(&(struct aiLogStream){watch_log, (char *)&reading});
    reading.scene = aiImportFileEx(name, 0, &opener);
    aiDetachAllLogStreams();
    enum status status = STATUS_OK;
    if (reading.scene && reading.scene->mRootNode && !offer_scene(&reading, source))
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
