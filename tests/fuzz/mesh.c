/* libFuzzer target: any bytes as an OBJ, glTF, GLB or FBX file, through all of our code on both
 * sides of assimp. assimp itself may crash, which is why it has a process of its own, so a stand-in
 * takes its place. That reads an OBJ, which by then must be plain vertices and faces, and makes any
 * other file's bytes into some scene. A refusal must name the file, and a level must survive being
 * encoded. */
#include "base/pool.h"
#include "mesh/source.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { CORNER_NUMBERS = 9, QUICK_REACH_M = 10, TRIANGLE_LIMIT = 200, MOST_ITEMS = 8 };

static const char *const names[] = {"fuzz.obj", "fuzz.gltf", "fuzz.glb", "fuzz.fbx"};
static char folder[] = "/tmp/troupe-fuzz-XXXXXX";
static char *home;

static struct pool pool; /* of the scene */
static struct aiLogStream log_stream;
static char complaint[64];

#define MAKE(type, count) ((type *)pool_alloc(&pool, count, sizeof(type)))

static void read_obj(const char *text, size_t size, struct aiMesh *mesh) {
    mesh->mVertices = MAKE(struct aiVector3D, size);
    mesh->mFaces = MAKE(struct aiFace, size);
    for (const char *line = text; line < text + size; line = strchr(line, '\n') + 1) {
        ENSURE(strchr("ovf", *line) && strchr(line, '\n'));
        char *rest = (char *)line + 1;
        if (*line == 'v') {
            float at[3];
            for (size_t i = 0; i < 3; i++)
                at[i] = strtof(rest, &rest);
            mesh->mVertices[mesh->mNumVertices++] = (struct aiVector3D){at[0], at[1], at[2]};
        }
        unsigned fan[3] = {0};
        size_t corners = 0;
        for (; *line == 'f' && *rest == ' '; corners++) {
            fan[1] = fan[2];
            fan[corners ? 2 : 0] = (unsigned)strtoul(rest, &rest, 10) - 1;
            if (corners >= 2)
                mesh->mFaces[mesh->mNumFaces++] =
                    (struct aiFace){3, memcpy(MAKE(unsigned, 3), fan, sizeof fan)};
        }
        ENSURE(*line == 'o' || (*rest == '\n' && (*line == 'v' || corners >= 3)));
    }
    for (size_t i = 0; i < 3 * (size_t)mesh->mNumFaces; i++)
        ENSURE(mesh->mFaces[i / 3].mIndices[i % 3] < mesh->mNumVertices);
}

/* Zeros, once the input has run out. */
static void draw(struct span *in, void *out, size_t size) {
    size_t some = size < in->size ? size : in->size;
    memcpy(memset(out, 0, size), in->data, some);
    *in = (struct span){in->data + some, in->size - some};
}

static unsigned draw_below(struct span *in, unsigned limit) {
    uint8_t byte = 0;
    draw(in, &byte, 1);
    return byte % limit;
}

/* Mostly a few metres, so that there are floors; sometimes any bits at all. */
static float draw_number(struct span *in) {
    float number = (float)draw_below(in, 32) / 4 - 2;
    if (number > 5.5F)
        draw(in, &number, sizeof number);
    return number;
}

static void draw_mesh(struct span *in, struct aiMesh *mesh) {
    mesh->mNumVertices = draw_below(in, MOST_ITEMS);
    mesh->mVertices = MAKE(struct aiVector3D, mesh->mNumVertices);
    for (size_t i = 0; i < mesh->mNumVertices; i++)
        mesh->mVertices[i] = (struct aiVector3D){draw_number(in), draw_number(in), draw_number(in)};
    mesh->mNumFaces = draw_below(in, MOST_ITEMS);
    mesh->mFaces = MAKE(struct aiFace, mesh->mNumFaces);
    for (struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        face->mNumIndices = 3 - draw_below(in, 3);
        face->mIndices = MAKE(unsigned, face->mNumIndices);
        for (size_t i = 0; i < face->mNumIndices; i++)
            face->mIndices[i] = draw_below(in, mesh->mNumVertices + 1);
    }
}

/* Each shows the scene's one mesh, or nothing. */
static struct aiNode *draw_nodes(struct span *in) {
    struct aiNode *nodes = MAKE(struct aiNode, MOST_ITEMS);
    for (unsigned i = 0, count = 1 + draw_below(in, MOST_ITEMS); i < count; i++) {
        nodes[i] = (struct aiNode){.mTransformation = {.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1},
                                   .mChildren = MAKE(struct aiNode *, MOST_ITEMS),
                                   .mNumMeshes = 1 - draw_below(in, 2),
                                   .mMeshes = MAKE(unsigned, 1)};
        float cells[16];
        memcpy(cells, &nodes[i].mTransformation, sizeof cells);
        for (unsigned edits = draw_below(in, 4); edits; edits--)
            cells[draw_below(in, COUNT_OF(cells))] = draw_number(in);
        memcpy(&nodes[i].mTransformation, cells, sizeof cells);
        struct aiNode *parent = i ? &nodes[draw_below(in, i)] : NULL;
        if (parent)
            parent->mChildren[parent->mNumChildren++] = &nodes[i];
    }
    return nodes;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): assimp's names are not ours */
const struct aiScene *aiImportFileFromMemory(const char *data, unsigned size, unsigned flags,
                                             const char *format) {
    (void)flags;
    struct span in = {(const uint8_t *)data, size};
    struct aiScene *scene = MAKE(struct aiScene, 1);
    scene->mMeshes = MAKE(struct aiMesh *, ++scene->mNumMeshes);
    scene->mMeshes[0] = MAKE(struct aiMesh, 1);
    if (strcmp(format, "obj") == 0) {
        read_obj(data, size, scene->mMeshes[0]);
        in.size = 0;
    } else {
        draw_mesh(&in, scene->mMeshes[0]);
    }
    scene->mRootNode = draw_nodes(&in);
    /* What is left is logged, and now and then is why the import failed. */
    bool fails = draw_below(&in, 8) == 1;
    for (*complaint = 0; in.size; log_stream.callback(complaint, log_stream.user))
        draw(&in, complaint, sizeof complaint - 1);
    return fails ? NULL : scene;
}

void aiAttachLogStream(const struct aiLogStream *stream) {
    log_stream = *stream;
}

void aiDetachAllLogStreams(void) {
}

const char *aiGetErrorString(void) {
    return complaint;
}

void aiReleaseImport(const struct aiScene *scene) {
    (void)scene;
    pool_release(&pool);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Finding the floors of a wide mesh takes seconds, in which nothing new is tried. One that is too
 * wide is refused at once. */
static bool is_slow(const double *corners, const double *first) {
    bool slow = false;
    for (size_t i = 0; i < CORNER_NUMBERS; i++) {
        double reach_m = fabs(corners[i] - first[i % 3]);
        slow |= reach_m > QUICK_REACH_M && reach_m < MESH_WIDTH_LIMIT_MM / 1000.0 + 1;
    }
    return slow;
}

struct sieve {
    mesh_add_triangle add;
    void *sink;
    size_t count;
    double first[3];
};

static int sift(void *context, const double corners[CORNER_NUMBERS]) {
    struct sieve *sieve = context;
    if (!sieve->count++)
        memcpy(sieve->first, corners, sizeof sieve->first);
    return sieve->count > TRIANGLE_LIMIT ||
           (!is_slow(corners, sieve->first) && sieve->add(sieve->sink, corners));
}

/* As mesh_importer, but in this process, which must get its working folder back. */
static int read_mesh(void *user, const char *path, mesh_add_triangle add, void *sink, char *message,
                     size_t message_size) {
    (void)user;
    struct mesh_source source;
    struct error error = {0};
    if (!mesh_source_read(path, &source, &error))
        mesh_source_triangles(&source, sift, &(struct sieve){.add = add, .sink = sink}, &error);
    ENSURE(chdir(home) == 0);
    bytes_release(&source.content);
    (void)snprintf(message, message_size, "%s", error.message);
    return (int)error.status;
}

static const char *path_of(size_t format) {
    static char path[sizeof folder + sizeof "/fuzz.gltf"];
    (void)snprintf(path, sizeof path, "%s/%s", folder, names[format]);
    return path;
}

static void remove_folder(void) {
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unlink(path_of(i));
    rmdir(folder);
}

/* The first byte chooses the format. */
static const char *write_file(const uint8_t *data, size_t size) {
    if (!home) {
        home = realpath(".", NULL);
        ENSURE(home && mkdtemp(folder) && atexit(remove_folder) == 0);
    }
    uint8_t first = size ? *data : 0;
    const char *path = path_of(first == '{' ? 1 : first == 'g' ? 2 : first % 2 ? 3 : 0);
    (void)unlink(path);
    FILE *file = fopen(path, "wb");
    ENSURE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = write_file(data, size);
    struct mesh_settings settings = MESH_DEFAULT_SETTINGS;
    settings.z_up = size % 4 == 0;
    struct level *level = NULL;
    struct error error;
    if (level_file_import(path, settings, &(struct mesh_reader){read_mesh, NULL}, &level, &error)) {
        ENSURE(error.status == STATUS_BAD_INPUT && strstr(error.message, path));
        return 0;
    }
    struct bytes encoded = {0};
    level_encode(level, &encoded);
    level_destroy(level);
    ENSURE(level_decode(bytes_span(&encoded), &level, &error) == STATUS_OK);
    level_destroy(level);
    bytes_release(&encoded);
    return 0;
}
