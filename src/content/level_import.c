/* Turning the triangles of a mesh file into a level. This is the one place where they are rounded.
 */
#include "base/arena.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "content/level_file.h"

#include <math.h>
#include <string.h>

struct importing {
    struct mesh_settings settings;
    size_t offered;
    struct bytes corners; /* three points for each triangle that is kept */
    struct error refusal; /* why no more triangles are wanted */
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

static enum status convert(struct importing *importing, const double *vertex, struct point *at) {
    enum { BILLIONTHS_PER_MM = 1000000 };
    int32_t whole[3];
    for (size_t i = 0; i < COUNT_OF(whole); i++) {
        if (!isfinite(vertex[i]))
            return error_set(&importing->refusal, STATUS_BAD_INPUT,
                             "a vertex of triangle %zu is %s; fix it, or its node's transform, and "
                             "export the mesh again",
                             importing->offered,
                             isnan(vertex[i]) ? "NaN, not a number" : "infinite");
        double mm = vertex[i] * ((double)importing->settings.scale / BILLIONTHS_PER_MM);
        if (mm < -MESH_ORIGIN_LIMIT_MM || mm > MESH_ORIGIN_LIMIT_MM)
            return error_set(&importing->refusal, STATUS_BAD_INPUT,
                             "a vertex of triangle %zu is more than 999 km from the origin; if the "
                             "mesh is in millimetres set scale to 0.001, or else move it nearer",
                             importing->offered);
        whole[i] = (int32_t)(mm < 0 ? mm - 0.5 : mm + 0.5);
    }
    *at = importing->settings.z_up ? (struct point){whole[0], whole[2], -whole[1]}
                                   : (struct point){whole[0], whole[1], whole[2]};
    return STATUS_OK;
}

static int add_triangle(void *sink, const double corners[9]) {
    struct importing *importing = sink;
    struct point at[3];
    if (importing->refusal.status)
        return 1;
    if (++importing->offered > MESH_TRIANGLE_LIMIT)
        return (int)error_set(&importing->refusal, STATUS_BAD_INPUT,
                              "the mesh has more than %d triangles; use its collision geometry",
                              MESH_TRIANGLE_LIMIT);
    for (size_t i = 0; i < COUNT_OF(at); i++)
        if (convert(importing, corners + 3 * i, &at[i]) != STATUS_OK)
            return 1;
    if (!point_equal(at[0], at[1]) && !point_equal(at[1], at[2]) && !point_equal(at[0], at[2]))
        bytes_append(&importing->corners, at, sizeof at);
    return importing->corners.failed ? (int)error_no_memory(&importing->refusal) : 0;
}

/* Corners at one point become one vertex, numbered in the order that they are met. */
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
                         importing->offered ? " as large as a millimetre; check its scale"
                                            : "; lines and points do not count");
    if (pool_run(&importing->pool, weld, importing, error) != STATUS_OK)
        return error->status;
    bytes_release(&importing->corners);
    return level_make_mesh(&importing->mesh, level, error);
}

enum status level_file_import(const char *path, struct mesh_settings settings,
                              const struct mesh_reader *reader, struct level **level,
                              struct error *error) {
    *level = NULL;
    if (!reader || !reader->read)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is a mesh, and nothing was given to import it with; set read_mesh, or "
                         "use a level file from \"troupe bake -o\"",
                         path);
    struct importing importing = {.settings = settings};
    char message[sizeof error->message] = "";
    int failed =
        reader->read(reader->user, path, add_triangle, &importing, message, sizeof message);
    message[sizeof message - 1] = '\0';
    enum status status = STATUS_OK;
    if (failed && !importing.refusal.status) {
        status =
            failed == STATUS_IO || failed == STATUS_FAILED ? (enum status)failed : STATUS_BAD_INPUT;
        error_set(error, status, "%s%s", *message ? message : path,
                  *message ? "" : " cannot be read");
    } else if (make_level(&importing, level, error) != STATUS_OK) {
        status = error_set(error, error->status, "%s: %s", path, error->message);
    }
    bytes_release(&importing.corners);
    pool_release(&importing.pool);
    return status;
}
