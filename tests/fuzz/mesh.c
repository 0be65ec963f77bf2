/* libFuzzer target: any bytes as an OBJ file, and as the triangles of a host. assimp is left out,
 * since it runs in a process of its own. What would be handed to it must be plain vertices and
 * faces, a refusal must name the file, and a level must survive being encoded. */
#include "mesh/source.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { CORNER_NUMBERS = 9, QUICK_REACH_M = 20, TRIANGLE_LIMIT = 2000 };

static char folder[] = "/tmp/troupe-fuzz-XXXXXX";
static char obj_path[sizeof folder + sizeof "/fuzz.obj"];

static void remove_folder(void) {
    unlink(obj_path);
    rmdir(folder);
}

static void write_obj(const uint8_t *data, size_t size) {
    if (!*obj_path) {
        ENSURE(mkdtemp(folder) && atexit(remove_folder) == 0);
        (void)snprintf(obj_path, sizeof obj_path, "%s/fuzz.obj", folder);
    }
    FILE *file = fopen(obj_path, "wb");
    ENSURE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static void append_fan(const char *rest, const struct bytes *vertices, struct bytes *corners) {
    const size_t vertex_size = 3 * sizeof(double);
    const uint8_t *fan[3] = {NULL};
    size_t count = 0;
    for (char *end = NULL; *rest != '\n'; rest = end, count++) {
        long long index = strtoll(rest, &end, 10);
        ENSURE(index >= 1 && (size_t)index <= vertices->size / vertex_size);
        fan[1] = fan[2];
        fan[count ? 2 : 0] = vertices->data + (size_t)(index - 1) * vertex_size;
        for (size_t i = 0; count >= 2 && i < COUNT_OF(fan); i++)
            bytes_append(corners, fan[i], vertex_size);
    }
    ENSURE(count >= 3);
}

/* Stands in for assimp. */
static void triangulate(struct mesh_source *source, struct bytes *corners) {
    struct bytes vertices = {0};
    const char *text = bytes_text(&source->content);
    for (const char *line = text; *line; line = strchr(line, '\n') + 1) {
        ENSURE(strchr("ovf", *line) && strchr(line, '\n'));
        const char *rest = line + 1;
        for (size_t i = 0; *line == 'v' && i < 3; i++) {
            char *end = NULL;
            double value = source->origin[i] + strtod(rest, &end);
            ENSURE(end != rest && *end == (i < 2 ? ' ' : '\n'));
            bytes_append(&vertices, &value, sizeof value);
            rest = end;
        }
    }
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        if (*line == 'f')
            append_fan(line + 1, &vertices, corners);
    bytes_release(&vertices);
}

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

/* NOLINTNEXTLINE(readability-non-const-parameter): the reader's signature */
static int offer(void *user, const char *path, mesh_add_triangle add, void *sink, char *message,
                 size_t message_size) {
    (void)path, (void)message, (void)message_size;
    const struct span *all = user;
    double first[3];
    double corners[CORNER_NUMBERS];
    for (size_t i = 0; i < all->size / sizeof corners && i < TRIANGLE_LIMIT; i++) {
        memcpy(first, all->data, sizeof first);
        memcpy(corners, all->data + i * sizeof corners, sizeof corners);
        if (!is_slow(corners, first) && add(sink, corners))
            break;
    }
    return 0;
}

static void import(struct span corners, bool z_up) {
    struct mesh_settings settings = MESH_DEFAULT_SETTINGS;
    settings.z_up = z_up;
    struct level *level = NULL;
    struct error error;
    if (level_file_import(obj_path, settings, &(struct mesh_reader){offer, &corners}, &level,
                          &error)) {
        ENSURE(error.status == STATUS_BAD_INPUT && strstr(error.message, obj_path));
        return;
    }
    struct bytes encoded = {0};
    level_encode(level, &encoded);
    level_destroy(level);
    ENSURE(level_decode(bytes_span(&encoded), &level, &error) == STATUS_OK);
    level_destroy(level);
    bytes_release(&encoded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct mesh_source source;
    struct bytes corners = {0};
    struct error error;
    write_obj(data, size);
    if (mesh_source_read(obj_path, &source, &error) == STATUS_OK) {
        triangulate(&source, &corners);
        import(bytes_span(&corners), size % 4 == 0);
    } else {
        ENSURE(error.status == STATUS_BAD_INPUT && strstr(error.message, obj_path));
        import((struct span){data, size}, false);
    }
    bytes_release(&source.content);
    bytes_release(&corners);
    return 0;
}
