/* Turning a mesh file's faces into a level. Coordinates are rounded to millimetres only here. */
#include "base/map.h"
#include "base/text.h"
#include "content/level/level_file.h"
#include "platform/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct importing {
    struct mesh_settings settings;
    struct mesh_frame frame; /* in use */
    size_t faces, triangles; /* how many the importer has delivered */
    struct bytes face;       /* the current face's points */
    struct bytes corners;    /* three points for each triangle that is kept */
    struct error refusal;    /* why the import was stopped */
    struct pool pool;
    struct mesh mesh;
};

bool level_file_is_mesh(const char *path) {
    static const char *const extensions[] = {".obj", ".gltf", ".glb", ".fbx"};
    const char *extension = strrchr(file_name(path), '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++)
        if (text_equal_any_case(extension, extensions[i]))
            return true;
    return false;
}

bool level_file_parse_up(const char *text, enum mesh_up *up) {
    *up = text_equal_any_case(text, "z") ? MESH_UP_Z : MESH_UP_Y;
    return *up == MESH_UP_Z || text_equal_any_case(text, "y");
}

static void declare(void *context, struct mesh_frame declared) {
    struct importing *importing = context;
    struct mesh_settings given = importing->settings;
    struct mesh_frame *frame = &importing->frame;
    *frame = given.up == MESH_UP_Y   ? MESH_PLAIN_FRAME
             : given.up == MESH_UP_Z ? (struct mesh_frame){.axes = {1, 3, -2}}
                                     : declared;
    frame->scale = given.scale ? given.scale : declared.scale;
    if (!frame->scale)
        error_set(&importing->refusal, STATUS_BAD_INPUT,
                  "the unit that the file declares makes no sense; set scale to the metres in each "
                  "of its units");
    else if (!frame->axes[0])
        error_set(&importing->refusal, STATUS_BAD_INPUT,
                  "the axes that the file declares make no sense; set up to y or z");
}

/* Each reversed axis is a mirror, and so is a swap of two axes. */
static bool mirrors(const int axes[3]) {
    bool swapped = abs(axes[0]) % 3 + 1 != abs(axes[1]);
    return swapped != (axes[0] * axes[1] * axes[2] < 0);
}

static enum status convert(struct importing *importing, const double *vertex, struct point *at) {
    enum { BILLIONTHS_PER_MM = 1000000 };
    int32_t whole[3];
    for (size_t i = 0; i < COUNT_OF(whole); i++) {
        int axis = importing->frame.axes[i];
        double value = axis < 0 ? -vertex[-axis - 1] : vertex[axis - 1];
        if (!isfinite(value))
            return error_set(&importing->refusal, STATUS_BAD_INPUT,
                             "a vertex of face %zu is %s; fix it, or its node's transform, and "
                             "export the mesh again",
                             importing->faces, isnan(value) ? "NaN, not a number" : "infinite");
        double mm = value * ((double)importing->frame.scale / BILLIONTHS_PER_MM);
        if (mm < -MESH_ORIGIN_LIMIT_MM || mm > MESH_ORIGIN_LIMIT_MM)
            return error_set(&importing->refusal, STATUS_BAD_INPUT,
                             "a vertex of face %zu is more than 999 km from the origin; if the "
                             "mesh is in millimetres set scale to 0.001, or else move it nearer",
                             importing->faces);
        whole[i] = (int32_t)(mm < 0 ? mm - 0.5 : mm + 0.5);
    }
    *at = (struct point){whole[0], whole[1], whole[2]};
    return STATUS_OK;
}

static enum status cut_face(struct importing *importing, const double *corners, size_t count) {
    importing->faces++;
    importing->triangles += count - 2;
    if (importing->triangles > MESH_TRIANGLE_LIMIT)
        return error_set(&importing->refusal, STATUS_BAD_INPUT,
                         "the mesh has more than %d triangles; use its collision geometry",
                         MESH_TRIANGLE_LIMIT);
    struct point *points = (void *)bytes_reserve(&importing->face, count * sizeof *points);
    if (!points)
        return error_no_memory(&importing->refusal);
    bool reversed = mirrors(importing->frame.axes);
    for (size_t i = 0; i < count; i++)
        if (convert(importing, corners + 3 * i, &points[reversed && i ? count - i : i]))
            return importing->refusal.status;
    if (!face_cut((struct points){points, count}, &importing->corners) &&
        !importing->corners.failed)
        return error_set(&importing->refusal, STATUS_BAD_INPUT,
                         "face %zu, of %zu corners, is too intricate to cut into triangles; split "
                         "it, or export the mesh as triangles",
                         importing->faces, count);
    return importing->corners.failed ? error_no_memory(&importing->refusal) : STATUS_OK;
}

static bool add_face(void *context, const double *corners, size_t count) {
    struct importing *importing = context;
    return !importing->refusal.status && cut_face(importing, corners, count) == STATUS_OK;
}

static int add_triangle(void *context, const double corners[9]) {
    return !add_face(context, corners, 3);
}

static enum status read_from_host(const char *path, const struct mesh_reader *reader,
                                  struct importing *importing, struct error *error) {
    char message[sizeof error->message] = "";
    int failed = reader->read_triangles(reader->user, path, add_triangle, importing, message,
                                        sizeof message);
    message[sizeof message - 1] = '\0';
    if (!failed)
        return STATUS_OK;
    enum status status =
        failed == STATUS_IO || failed == STATUS_FAILED ? (enum status)failed : STATUS_BAD_INPUT;
    return error_set(error, status, "%s%s", *message ? message : path,
                     *message ? "" : " cannot be read");
}

/* Merges equal corners into one vertex. Vertices are numbered in order of first use. */
static void weld(void *context) {
    struct importing *importing = context;
    struct pool *pool = &importing->pool;
    const struct point *corners = (const void *)importing->corners.data;
    size_t count = importing->corners.size / sizeof *corners;
    struct point *vertices = pool_alloc(pool, count, sizeof *vertices);
    struct triangle *triangles = pool_alloc(pool, count / 3, sizeof *triangles);
    struct map known = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t key = hash_bytes(0, &corners[i], sizeof corners[i]);
        struct point *vertex = map_get(&known, key);
        while (vertex && !point_equal(*vertex, corners[i]))
            vertex = map_get(&known, ++key);
        if (!vertex) {
            vertex = &vertices[known.count];
            *vertex = corners[i];
            map_put(pool, &known, key, vertex);
        }
        triangles[i / 3].corners[i % 3] = (uint32_t)(vertex - vertices);
    }
    importing->mesh = (struct mesh){
        {vertices, known.count}, triangles, count / 3, .walker = importing->settings.walker};
    map_release(pool, &known);
}

static enum status make_level(struct importing *importing, struct level **level,
                              struct error *error) {
    if (importing->refusal.status)
        return (*error = importing->refusal).status;
    if (!importing->corners.size)
        return error_set(error, STATUS_BAD_INPUT, "the mesh has no triangles%s",
                         importing->faces ? " as large as a millimetre; check its scale"
                                          : "; lines and points do not count");
    if (pool_run(&importing->pool, weld, importing, error) != STATUS_OK)
        return error->status;
    bytes_release(&importing->corners);
    return level_make_mesh(&importing->mesh, level, error);
}

enum status level_file_import(struct mesh_file file, struct mesh_settings settings,
                              const struct mesh_reader *reader, struct level **level,
                              struct error *error) {
    *level = NULL;
    if (!reader || (!reader->read_faces && !reader->read_triangles))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is a mesh, and nothing was given to import it with; set read_mesh, or "
                         "use a level file from \"troupe bake -o\"",
                         file.path);
    struct importing importing = {.settings = settings};
    struct mesh_sink sink = {declare, add_face, &importing};
    declare(&importing, MESH_PLAIN_FRAME);
    enum status status = reader->read_faces ? reader->read_faces(file, &sink, error)
                                            : read_from_host(file.path, reader, &importing, error);
    /* A reader may fail only because it was told to stop, so that cause is reported instead. */
    if ((status == STATUS_OK || importing.refusal.status) && make_level(&importing, level, error))
        status = error_set(error, error->status, "%s: %s", file.path, error->message);
    bytes_release(&importing.face);
    bytes_release(&importing.corners);
    pool_release(&importing.pool);
    return status;
}
