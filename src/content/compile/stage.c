/* A scenario's `level` section: a grid written in it, a file beside it, or open ground. */
#include "content/compile/compiler.h"
#include "platform/file.h"

#include <string.h>

const struct keys keys_level = {
    .owner = "level", .words = WORDS("cell", "height", "text", "file", "scale", "up", "walker")};
const struct keys keys_walker = {.owner = "walker",
                                 .words = WORDS("radius", "height", "step", "slope")};

static const struct range range_cell = {3, 1, LIMIT_CELL_MM, " metres"};
static const struct range range_scale = {LEVEL_SCALE_PLACES, 1, LEVEL_SCALE_LIMIT, ""};
static const struct range range_radius = {3, WALKER_LEAST_RADIUS_MM, WALKER_GREATEST_RADIUS_MM,
                                          " metres"};
static const struct range range_stature = {3, WALKER_LEAST_HEIGHT_MM, WALKER_GREATEST_HEIGHT_MM,
                                           " metres"};
static const struct range range_step = {3, 0, WALKER_GREATEST_HEIGHT_MM / 2, " metres"};
static const struct range range_slope = {3, 0, WALKER_GREATEST_SLOPE, " degrees"};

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
    const struct source_file *file = sources_holding(in->sources, text->at);
    source.file = block ? file->path : "text";
    source.text = (struct span){(const uint8_t *)text->text, text->count};
    if (block) {
        const char *rows = file->text;
        source.lines_above = reader_line(in, text->at);
        for (uint32_t line = 0; *rows && line < source.lines_above; rows++)
            line += *rows == '\n';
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
        reader_fail(in, text->at, "in the level's %s%s", error.message,
                    strchr(text->text, ' ')
                        ? ". YAML joins rows with spaces unless they are below \"text: |\""
                        : "");
    pool_fail_with(in->pool, &error);
}

static struct mesh_settings read_mesh_settings(struct reader *in, const struct node *section) {
    struct mesh_settings settings = MESH_DEFAULT_SETTINGS;
    settings.scale = node_number_or(in, section, "scale", &range_scale, settings.scale);
    const struct node *up = node_get(section, "up");
    if (up && !level_file_parse_up(node_text(in, up, "up"), &settings.up))
        reader_fail(in, up->at, "up is the mesh's axis that points up: y or z");
    struct node *map = node_get(section, "walker");
    struct walker_size *walker = &settings.walker;
    node_check_keys(in, map, &keys_walker);
    walker->radius_mm =
        (int32_t)node_number_or(in, map, "radius", &range_radius, walker->radius_mm);
    walker->height_mm =
        (int32_t)node_number_or(in, map, "height", &range_stature, walker->height_mm);
    walker->step_mm = (int32_t)node_number_or(in, map, "step", &range_step, walker->step_mm);
    walker->slope = (int32_t)node_number_or(in, map, "slope", &range_slope, walker->slope);
    if (map && 2 * walker->step_mm >= walker->height_mm)
        reader_fail(in, map->at,
                    "a walker's step, 0.4 unless it is set, must be less than half of its height");
    return settings;
}

static const char mesh_levels[] = "a level whose file is a mesh: .obj, .gltf, .glb or .fbx";

static void refuse_keys(struct reader *in, const struct node *section, const char *const *keys,
                        const char *owner) {
    for (; *keys; keys++)
        if (node_get(section, *keys))
            reader_fail(in, node_get(section, *keys)->at, "\"%s\" is only for %s", *keys, owner);
}

static void read_file(struct reader *in, struct content *content, const struct node *section,
                      const struct stage_files *files, struct grid_source source) {
    const struct node *file = node_get(section, "file");
    const char *name = node_text(in, file, "file");
    if (!files->scenario)
        reader_fail(in, file->at, "the level \"%s\" did not come with this scenario",
                    reader_show(in, name));
    source.file = pool_copy_text(in->pool, sources_path(in, file, "file"));
    in->sources->level_path = source.file;
    const char *place = reader_place(in, file->at);
    struct bytes text = {0};
    struct error error;
    file_observer_tell(in->sources->observer, source.file);
    enum status status = file_check_plain(source.file, &error);
    if (status == STATUS_OK)
        status = level_file_is_mesh(name)
                     ? level_file_import(
                           (struct mesh_file){source.file, files->scenario, in->sources->observer},
                           read_mesh_settings(in, section), files->reader, &content->level, &error)
                     : level_file_read(source.file, &content->level, &text, &error);
    source.text = bytes_span(&text);
    bool is_grid = status == STATUS_OK && !content->level;
    if (is_grid)
        status = level_read_grid(&source, &content->level, &error);
    else if (status != STATUS_OK)
        error_set(&error, status, "%s: cannot load the level: %s", place, error.message);
    bytes_release(&text);
    if (status != STATUS_OK)
        pool_fail_with(in->pool, &error);
    if (!is_grid)
        refuse_keys(in, section, WORDS("cell", "height"), "a text grid or a Moving AI map");
}

static void read_level(struct reader *in, struct content *content, struct node *section,
                       const struct stage_files *files) {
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
    if (!file || !level_file_is_mesh(node_text(in, file, "file")))
        refuse_keys(in, section, WORDS("scale", "up"), mesh_levels);
    if (source.height_mm && source.height_mm < LIMIT_LEAST_HEIGHT_MM)
        reader_fail(in, node_get(section, "height")->at,
                    "a level must be at least 1.6 m high, since that is where ears are");
    if (text)
        read_text(in, content, text, source);
    else if (file)
        read_file(in, content, section, files, source);
    else if (source.cell_mm || source.height_mm)
        reader_fail(in, section->at,
                    "a level needs \"text\" or \"file\"; leave it out for open ground");
    else if (level_open_ground(&content->level, &error) != STATUS_OK)
        pool_fail_with(in->pool, &error);
}

void stage_compile(struct reader *in, struct content *content, struct node *section,
                   const struct stage_files *files) {
    read_level(in, content, section, files);
    content->walker_radius_mm = level_walker_radius_mm(content->level);
    if (level_mesh(content->level))
        return;
    struct node *walker = node_get(section, "walker");
    node_check_keys(in, walker, &keys_walker);
    refuse_keys(in, walker, WORDS("height", "step", "slope"), mesh_levels);
    content->walker_radius_mm =
        body_read_radius(in, content->level, walker, content->walker_radius_mm);
}

struct point stage_point(struct reader *in, const struct content *content, struct node *node,
                         const char *what) {
    struct point at = node_point(in, node, what);
    return node->count == 2 ? level_floor_at(content->level, at.x, at.z) : at;
}
