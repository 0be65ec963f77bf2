/* A scenario's `level` section: a grid written in it, a file beside it, or open ground. */
#include "base/file.h"
#include "content/compiler.h"

#include <string.h>

const struct keys keys_level = {.owner = "level", .words = WORDS("cell", "height", "text", "file")};

static const struct range range_cell = {3, 1, LIMIT_CELL_MM, " metres"};

static size_t first_indent(const char *text) {
    size_t blank = strspn(text, " \t\n");
    size_t indent = 0;
    while (indent < blank && text[blank - indent - 1] != '\n')
        indent++;
    return indent;
}

static void read_text(struct reader *in, struct content *content, const struct node *text,
                      struct grid_source source) {
    if (text->form != NODE_SCALAR)
        reader_fail(in, text->at, "a level's text is its rows, indented below \"text: |\"");
    /* Only a literal block's rows are lines of the scenario. */
    bool block = text->style == NODE_BLOCK;
    source.file = block ? in->file : "text";
    source.text = (struct span){(const uint8_t *)text->text, text->count};
    if (block) {
        const char *rows = content->source.text;
        for (uint32_t line = 0; *rows && line < text->at.line; rows++)
            line += *rows == '\n';
        source.lines_above = text->at.line;
        source.columns_before =
            fixed_max(0, (int64_t)first_indent(rows) - (int64_t)first_indent(text->text));
    }
    if (!text->text[strspn(text->text, " \t\n")])
        reader_fail(in, text->at,
                    "the level's text is empty; write its rows indented below \"text: |\"");
    struct error error;
    if (level_read_grid(&source, &content->level, &error) == STATUS_OK)
        return;
    if (!block && error.status == STATUS_BAD_INPUT)
        reader_fail(in, text->at, "in the level's %s", error.message);
    pool_fail_with(in->pool, &error);
}

static const char *path_beside(struct reader *in, const char *scenario, const char *name) {
    size_t folder = (size_t)(file_name(scenario) - scenario);
    if (name[0] == '/' || !folder)
        return name;
    char *prefix = memcpy(arena_alloc(&in->scratch, folder, 1), scenario, folder - 1);
    return reader_join(in, prefix, '/', name);
}

static void read_file(struct reader *in, struct content *content, const struct node *file,
                      const char *scenario, struct grid_source source) {
    const char *name = node_text(in, file, "file");
    if (!scenario)
        reader_fail(in, file->at, "the level \"%s\" did not come with this scenario",
                    reader_show(in, name));
    source.file = path_beside(in, scenario, name);
    struct bytes text = {0};
    struct error error;
    enum status status = file_read_text(source.file, LEVEL_FILE_LIMIT, &text, &error);
    source.text = bytes_span(&text);
    if (status == STATUS_OK)
        status = level_read_grid(&source, &content->level, &error);
    else
        error_set(&error, status, "%s:%u:%u: cannot load the level: %s", in->file, file->at.line,
                  file->at.column, error.message);
    bytes_release(&text);
    if (status != STATUS_OK)
        pool_fail_with(in->pool, &error);
}

void stage_compile(struct reader *in, struct content *content, struct node *section,
                   const char *path) {
    node_check_keys(in, section, &keys_level);
    struct grid_source source = {0};
    source.cell_mm = node_number_or(in, section, "cell", &range_cell, 0);
    source.height_mm = node_number_or(in, section, "height", &range_cell, 0);
    const struct node *text = node_get(section, "text");
    const struct node *file = node_get(section, "file");
    struct error error;
    if (text && file)
        reader_fail(in, file->at, "a level has \"text\" or \"file\", not both");
    if (content->level)
        return;
    if (source.height_mm && source.height_mm < LIMIT_LEAST_HEIGHT_MM)
        reader_fail(in, node_get(section, "height")->at,
                    "a level must be at least 1.6 m high, since that is where ears are");
    if (text)
        read_text(in, content, text, source);
    else if (file)
        read_file(in, content, file, path, source);
    else if (source.cell_mm || source.height_mm)
        reader_fail(in, section->at,
                    "a level needs \"text\" or \"file\"; leave it out for open ground");
    else if (level_open_ground(&content->level, &error) != STATUS_OK)
        pool_fail_with(in->pool, &error);
}
