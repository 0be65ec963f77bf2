/* Reading the vertices and faces of a Wavefront OBJ file.
 *
 * assimp is not used. It would skip an indented line, report a fault without its place, look for
 * materials, and lose millimetres in a wide level, since it holds coordinates in single precision.
 */
#include "apps/import/formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t";

enum { VERTEX_SIZE = 3 * sizeof(double) };

struct obj_reading {
    const char *path;
    const struct mesh_sink *sink;
    const char *line;
    size_t line_number;
    struct bytes vertices;    /* of the whole file */
    struct bytes corners;     /* of the current face */
    long long vertices_above; /* the number of vertices before this line */
    size_t face_count;
    bool stopped; /* the sink has refused a face */
};

static enum status refuse(const struct obj_reading *reading, const char *at, const char *cause,
                          struct error *error) {
    return error_set(error, STATUS_BAD_INPUT, "%s:%zu:%zu: %s", reading->path, reading->line_number,
                     (size_t)(at - reading->line) + 1, cause);
}

static bool ends_line(char c) {
    return !c || c == '\n' || c == '#';
}

static bool ends_word(char c) {
    return ends_line(c) || c == ' ' || c == '\t';
}

static enum status read_vertex(struct obj_reading *reading, const char *rest, struct error *error) {
    for (size_t i = 0; i < 3; i++) {
        rest += strspn(rest, blanks);
        if (ends_line(*rest))
            return refuse(reading, rest, "a vertex needs three numbers; is the file truncated?",
                          error);
        char *end = NULL;
        double value = strtod(rest, &end);
        if (isinf(value))
            return refuse(reading, rest, "this vertex coordinate is infinite", error);
        if (isnan(value) || end == rest || !ends_word(*end) || (*end == '#' && end[-1] == '.'))
            return refuse(reading, rest, "this vertex coordinate is not a number (NaN)", error);
        bytes_append(&reading->vertices, &value, sizeof value);
        rest = end;
    }
    return reading->vertices.failed ? error_no_memory(error) : STATUS_OK;
}

static enum status read_face(struct obj_reading *reading, const char *rest, struct error *error) {
    long long all = (long long)(reading->vertices.size / VERTEX_SIZE);
    size_t count = 0;
    reading->corners.size = 0;
    for (; !ends_line(*(rest += strspn(rest, blanks))); count++) {
        char *end = NULL;
        long long index = strtoll(rest, &end, 10);
        if (end == rest || (*end != '/' && !ends_word(*end)))
            return refuse(reading, rest, "this vertex index is not a whole number", error);
        index += index < 0 ? reading->vertices_above + 1 : 0;
        if (index < 1 || index > all) {
            error_set(
                error, STATUS_BAD_INPUT,
                "this vertex index is out of range; the file has %lld vertices, counted from 1",
                all);
            return refuse(reading, rest, error->message, error);
        }
        if (count == MESH_TRIANGLE_LIMIT)
            return refuse(reading, rest, "this face has too many corners; split it", error);
        bytes_append(&reading->corners, reading->vertices.data + (index - 1) * VERTEX_SIZE,
                     VERTEX_SIZE);
        rest += strcspn(rest, " \t\n#");
    }
    if (reading->corners.failed)
        return error_no_memory(error);
    if (count < 3 && !*rest)
        return refuse(reading, rest, "a face needs three vertices; is the file truncated?", error);
    if (count >= 3) {
        reading->face_count++;
        reading->stopped = !reading->sink->add_face(reading->sink->context,
                                                    (const void *)reading->corners.data, count);
    }
    return STATUS_OK;
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/* Returns the rest of the line if its first word is `letter`, or else NULL. */
static const char *after_keyword(const char *line, char letter) {
    line += strspn(line, blanks);
    return line[0] == letter && ends_word(line[1]) ? line + 1 : NULL;
}

/* Joins `v` and `f` lines that end in a backslash. A comment may end in one as part of a path. */
static void join_lines(char *text) {
    for (char *line = text, *end = NULL; *line; line = end + (*end == '\n')) {
        bool statement = after_keyword(line, 'v') || after_keyword(line, 'f');
        for (end = line + strcspn(line, "\n"); statement && *end && end[-1] == '\\';
             end += strcspn(end, "\n"))
            end[-1] = end[0] = ' ';
    }
}

/* Calls `read` with the rest of each line whose first word is `letter`. */
static enum status read_lines(struct obj_reading *reading, const char *text, char letter,
                              enum status (*read)(struct obj_reading *, const char *,
                                                  struct error *),
                              struct error *error) {
    reading->line_number = 0;
    reading->vertices_above = 0;
    for (const char *line = text; *line && !reading->stopped; line = next_line(line)) {
        reading->line = line;
        reading->line_number++;
        const char *rest = after_keyword(line, letter);
        if (rest && read(reading, rest, error))
            return error->status;
        reading->vertices_above += after_keyword(line, 'v') != NULL;
    }
    return STATUS_OK;
}

enum status obj_prepare(struct mesh_source *source, struct error *error) {
    /* OBJ has no declared encoding, and exporters write names and comments in any. Only the ASCII
     * matters, so other bytes are masked, unless a byte order mark says that the file is Unicode.
     */
    struct bytes *raw = &source->content;
    bool marked = raw->size >= 2 && (raw->data[0] == 0xef || raw->data[0] >= 0xfe);
    for (size_t i = 0; !marked && i < raw->size; i++)
        raw->data[i] = raw->data[i] < 0x80 ? raw->data[i] : '?';
    if (mesh_source_clean_text(source, error))
        return error->status;
    join_lines((char *)raw->data);
    return STATUS_OK;
}

enum status obj_read(const struct mesh_source *source, const struct mesh_sink *sink,
                     struct error *error) {
    struct obj_reading reading = {.path = source->path, .sink = sink};
    const char *text = (const char *)source->content.data;
    /* A face may use a vertex that comes after it. */
    enum status status = read_lines(&reading, text, 'v', read_vertex, error);
    if (status == STATUS_OK)
        status = read_lines(&reading, text, 'f', read_face, error);
    if (status == STATUS_OK && !reading.face_count)
        status = error_set(error, STATUS_BAD_INPUT,
                           "%s: the mesh has no triangles; it needs faces (\"f\" lines), and lines "
                           "and points do not count",
                           source->path);
    bytes_release(&reading.vertices);
    bytes_release(&reading.corners);
    return status;
}
