/* Making a mesh file ready for assimp.
 *
 * An OBJ file is cut down to its vertices and faces. assimp would skip an indented line, report a
 * fault without its place, look for materials, and lose millimetres far from the origin, since it
 * holds coordinates in single precision. */
#include "mesh/source.h"

#include "base/file.h"
#include "base/text.h"
#include "mesh/gltf.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MESH_FILE_LIMIT = 1 << 30 };

static const char blanks[] = " \t";

struct tidying {
    struct mesh_source *source;
    struct bytes out;
    const char *line;
    size_t line_number;
    long long vertex_count, all_vertices;
    size_t face_count;
};

static enum status refuse(const struct tidying *tidying, const char *at, const char *cause,
                          struct error *error) {
    return error_set(error, STATUS_BAD_INPUT, "%s:%zu:%zu: %s", tidying->source->path,
                     tidying->line_number, (size_t)(at - tidying->line) + 1, cause);
}

static bool ends_line(char c) {
    return !c || c == '\n' || c == '#';
}

static bool ends_word(char c) {
    return ends_line(c) || c == ' ' || c == '\t';
}

static enum status tidy_vertex(struct tidying *tidying, const char *rest, struct error *error) {
    bytes_append_text(&tidying->out, "v");
    for (size_t i = 0; i < 3; i++) {
        rest += strspn(rest, blanks);
        if (ends_line(*rest))
            return refuse(tidying, rest, "a vertex needs three numbers; is the file truncated?",
                          error);
        char *end = NULL;
        double value = strtod(rest, &end);
        if (isinf(value))
            return refuse(tidying, rest, "this vertex coordinate is infinite", error);
        if (isnan(value) || end == rest || !ends_word(*end) || (*end == '#' && end[-1] == '.'))
            return refuse(tidying, rest, "this vertex coordinate is not a number (NaN)", error);
        if (!tidying->vertex_count)
            tidying->source->origin[i] = value;
        bytes_printf(&tidying->out, " %.9e", value - tidying->source->origin[i]);
        rest = end;
    }
    bytes_append_text(&tidying->out, "\n");
    tidying->vertex_count++;
    return STATUS_OK;
}

static enum status tidy_face(struct tidying *tidying, const char *rest, struct error *error) {
    size_t start = tidying->out.size;
    size_t corners = 0;
    bytes_append_text(&tidying->out, "f");
    for (; !ends_line(*(rest += strspn(rest, blanks))); corners++) {
        char *end = NULL;
        long long index = strtoll(rest, &end, 10);
        if (end == rest || (*end != '/' && !ends_word(*end)))
            return refuse(tidying, rest, "this vertex index is not a whole number", error);
        index += index < 0 ? tidying->vertex_count + 1 : 0;
        if (index < 1 || index > tidying->all_vertices) {
            error_set(
                error, STATUS_BAD_INPUT,
                "this vertex index is out of range; the file has %lld vertices, counted from 1",
                tidying->all_vertices);
            return refuse(tidying, rest, error->message, error);
        }
        bytes_printf(&tidying->out, " %lld", index);
        rest += strcspn(rest, " \t\n#");
    }
    bytes_append_text(&tidying->out, "\n");
    if (corners < 3 && !*rest)
        return refuse(tidying, rest, "a face needs three vertices; is the file truncated?", error);
    if (corners < 3)
        tidying->out.size = start;
    tidying->face_count += corners >= 3;
    return STATUS_OK;
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/* What follows the line's first word, if that is this letter. */
static const char *after_keyword(const char *line, char letter) {
    line += strspn(line, blanks);
    return line[0] == letter && ends_word(line[1]) ? line + 1 : NULL;
}

static enum status tidy_obj(struct tidying *tidying, char *text, struct error *error) {
    /* A backslash continues a statement; a comment may well end in one that is part of a path. */
    for (char *line = text, *end = NULL; *line; line = end + (*end == '\n')) {
        bool statement = after_keyword(line, 'v') || after_keyword(line, 'f');
        for (end = line + strcspn(line, "\n"); statement && *end && end[-1] == '\\';
             end += strcspn(end, "\n"))
            end[-1] = end[0] = ' ';
        tidying->all_vertices += after_keyword(line, 'v') != NULL;
    }
    bytes_append_text(&tidying->out, "o level\n");
    for (const char *line = text; *line; line = next_line(line)) {
        tidying->line = line;
        tidying->line_number++;
        const char *vertex = after_keyword(line, 'v');
        const char *face = after_keyword(line, 'f');
        if ((vertex && tidy_vertex(tidying, vertex, error)) ||
            (face && tidy_face(tidying, face, error)))
            return error->status;
    }
    if (!tidying->face_count)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: the mesh has no triangles; it needs faces (\"f\" lines), and lines "
                         "and points do not count",
                         tidying->source->path);
    return STATUS_OK;
}

/* Exporters write names and comments in any encoding, and none of them matters. */
static enum status clean_text(struct mesh_source *source, bool keep_names, struct error *error) {
    struct bytes *raw = &source->content;
    bool marked = raw->size >= 2 && (raw->data[0] == 0xef || raw->data[0] >= 0xfe);
    for (size_t i = 0; !keep_names && !marked && i < raw->size; i++)
        raw->data[i] = raw->data[i] < 0x80 ? raw->data[i] : '?';
    struct bytes text = {0};
    enum status status = text_clean(source->path, bytes_span(raw), &text, error);
    bytes_release(raw);
    bytes_text(&text);
    *raw = text;
    return status == STATUS_OK && text.failed ? error_no_memory(error) : status;
}

static enum status prepare_obj(struct mesh_source *source, struct error *error) {
    struct tidying tidying = {.source = source};
    if (clean_text(source, false, error))
        return error->status;
    enum status status = tidy_obj(&tidying, (char *)source->content.data, error);
    bytes_release(&source->content);
    source->content = tidying.out;
    return status == STATUS_OK && tidying.out.failed ? error_no_memory(error) : status;
}

static enum status prepare_gltf(struct mesh_source *source, struct error *error) {
    return clean_text(source, true, error) ? error->status : gltf_prepare_text(source, error);
}

enum status mesh_source_read(const char *path, struct mesh_source *source, struct error *error) {
    static const struct {
        const char *name;
        enum status (*prepare)(struct mesh_source *source, struct error *error);
    } formats[] = {
        {"obj", prepare_obj}, {"gltf", prepare_gltf}, {"glb", gltf_prepare_binary}, {"fbx", NULL}};
    *source = (struct mesh_source){.path = path, .format = ""};
    if (file_read(path, MESH_FILE_LIMIT, &source->content, error))
        return error->status;
    if (!source->content.size)
        return error_set(error, STATUS_BAD_INPUT, "%s: the file is empty, so it has no triangles",
                         path);
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(formats); i++) {
        if (!text_equal_any_case(extension + 1, formats[i].name))
            continue;
        source->format = formats[i].name;
        return formats[i].prepare ? formats[i].prepare(source, error) : STATUS_OK;
    }
    return STATUS_OK;
}

enum status mesh_source_refuse(const struct mesh_source *source, struct error *error,
                               const char *cause, ...) {
    struct error words;
    va_list arguments;
    va_start(arguments, cause);
    error_set_list(&words, STATUS_BAD_INPUT, cause, arguments);
    va_end(arguments);
    for (char *c = words.message; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    return error_set(error, STATUS_BAD_INPUT, "%s cannot be read as %s: %s", source->path,
                     source->format, words.message);
}
