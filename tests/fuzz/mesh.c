/* libFuzzer target: any bytes as an OBJ, glTF, GLB or FBX file, through all of our code on both
 * sides of assimp. assimp itself may crash, which is why it has a process of its own, so a stand-in
 * takes its place. That makes a file's bytes into some scene. A refusal must name the file, and a
 * level must survive being encoded. */
#include "apps/import/formats.h"
#include "apps/import/import.h"
#include "base/pool.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { QUICK_REACH_M = 10, FACE_LIMIT = 200, MOST_ITEMS = 8 };

static const char *const names[] = {"fuzz.obj", "fuzz.gltf", "fuzz.glb", "fuzz.fbx"};
static char folder[] = "/tmp/troupe-fuzz-XXXXXX";
static bool folder_made;

static struct pool pool; /* of the scene */
static struct aiLogStream log_stream;
static char complaint[64];

#define MAKE(type, count) ((type *)pool_alloc(&pool, count, sizeof(type)))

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
        face->mNumIndices = 1 + (2 + draw_below(in, MOST_ITEMS)) % MOST_ITEMS;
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

/* An FBX's unit and axes. */
static struct aiMetadata *draw_settings(struct span *in) {
    static const char *const keys[] = {"UnitScaleFactor", "UpAxis", "UpAxisSign", "FrontAxis",
                                       "CoordAxis"};
    struct aiMetadata *settings = MAKE(struct aiMetadata, 1);
    settings->mNumProperties = draw_below(in, COUNT_OF(keys) + 1);
    settings->mKeys = MAKE(struct aiString, settings->mNumProperties);
    settings->mValues = MAKE(struct aiMetadataEntry, settings->mNumProperties);
    for (size_t i = 0; i < settings->mNumProperties; i++) {
        float *value = MAKE(float, 1);
        *value = draw_number(in);
        memcpy(settings->mKeys[i].data, keys[i], strlen(keys[i]) + 1);
        settings->mValues[i] = (struct aiMetadataEntry){AI_FLOAT, value};
    }
    return settings;
}

static struct span read_whole(struct aiFileIO *opener, const char *name) {
    struct aiFile *file = opener->OpenProc(opener, name, "rb");
    ENSURE(file);
    size_t size = file->FileSizeProc(file);
    char *data = MAKE(char, size);
    ENSURE(file->ReadProc(file, data, 1, size) == size);
    opener->CloseProc(opener, file);
    return (struct span){(const uint8_t *)data, size};
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): assimp's names are not ours */
const struct aiScene *aiImportFileEx(const char *name, unsigned flags, struct aiFileIO *opener) {
    (void)flags;
    struct span in = read_whole(opener, name);
    struct aiScene *scene = MAKE(struct aiScene, 1);
    scene->mMeshes = MAKE(struct aiMesh *, ++scene->mNumMeshes);
    scene->mMeshes[0] = MAKE(struct aiMesh, 1);
    draw_mesh(&in, scene->mMeshes[0]);
    scene->mRootNode = draw_nodes(&in);
    scene->mMetaData = draw_settings(&in);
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

/* The stand-in needs no process of its own. */
enum status scene_read_in_child(const struct mesh_source *source, const struct mesh_sink *sink,
                                struct error *error) {
    return scene_read(source, sink, error);
}

/* Finding the floors of a wide mesh takes seconds, in which nothing new is tried. One that is too
 * wide is refused at once. */
static bool is_slow(const double *corners, size_t count, const double *first) {
    bool slow = false;
    for (size_t i = 0; i < 3 * count; i++) {
        double reach_m = fabs(corners[i] - first[i % 3]);
        slow |= reach_m > QUICK_REACH_M && reach_m < MESH_WIDTH_LIMIT_MM / 1000.0 + 1;
    }
    return slow;
}

struct sieve {
    const struct mesh_sink *sink;
    size_t count;
    double first[3];
};

/* The sieve measures in metres, so any unit that makes sense becomes one. */
static void sift_frame(void *context, struct mesh_frame frame) {
    const struct sieve *sieve = context;
    frame.scale = frame.scale ? LEVEL_SCALE_ONE : 0;
    sieve->sink->declare(sieve->sink->context, frame);
}

static bool sift_face(void *context, const double *corners, size_t count) {
    struct sieve *sieve = context;
    if (!sieve->count++)
        memcpy(sieve->first, corners, sizeof sieve->first);
    return sieve->count <= FACE_LIMIT &&
           (is_slow(corners, count, sieve->first) ||
            sieve->sink->add_face(sieve->sink->context, corners, count));
}

static enum status read_sifted(struct mesh_file file, const struct mesh_sink *sink,
                               struct error *error) {
    struct sieve sieve = {.sink = sink};
    return mesh_importer.read_faces(file, &(struct mesh_sink){sift_frame, sift_face, &sieve},
                                    error);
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
    if (!folder_made)
        ENSURE(mkdtemp(folder) && atexit(remove_folder) == 0);
    folder_made = true;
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
    settings.up = size % 4 ? MESH_UP_DECLARED : MESH_UP_Z;
    struct level *level = NULL;
    struct error error;
    if (level_file_import((struct mesh_file){.path = path}, settings,
                          &(struct mesh_reader){.read_faces = read_sifted}, &level, &error)) {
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
