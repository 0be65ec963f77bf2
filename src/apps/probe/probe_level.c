/* Telling the kinds of level file apart. */
#include "apps/probe/probe_level.h"

#include "apps/import/import.h"
#include "platform/file.h"

#include <string.h>

/* Every scenario has the key "troupe", and no grid has such a word. */
static bool is_scenario(const char *path, const char *text) {
    static const char *const extensions[] = {".yaml", ".yml", ".json"};
    const char *extension = strrchr(file_name(path), '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++)
        if (text_equal_any_case(extension, extensions[i]))
            return true;
    return strstr(text, "troupe");
}

static enum status read_other_file(const char *path, struct probe_level *level,
                                   struct error *error) {
    struct bytes text = {0};
    enum status status = level_file_read(path, &level->level, &text, error);
    bool is_text = !status && !level->level;
    if (is_text && is_scenario(path, bytes_text(&text)))
        status = content_load(path, &mesh_importer, &level->content, error);
    else if (is_text && text.failed)
        status = error_no_memory(error);
    else if (is_text)
        status = level_read_grid(&(struct grid_source){.file = path, .text = bytes_span(&text)},
                                 &level->level, error);
    bytes_release(&text);
    return status;
}

enum status probe_level_load(const char *path, struct mesh_settings settings,
                             struct probe_level *level, struct error *error) {
    if (level_file_is_mesh(path) ? level_file_import((struct mesh_file){.path = path}, settings,
                                                     &mesh_importer, &level->level, error)
                                 : read_other_file(path, level, error))
        return error->status;
    return level->content ? content_make_world(level->content, &level->world, error)
                          : world_create(level->level, &level->world, error);
}

void probe_level_release(struct probe_level *level) {
    world_destroy(level->world);
    level_destroy(level->level);
    content_destroy(level->content);
}

const char *probe_level_door_name(const struct probe_level *level, uint32_t number,
                                  char room[PROBE_DOOR_NAME_SIZE]) {
    if (level->content)
        return level->content->doors.items[number - 1].name;
    (void)snprintf(room, PROBE_DOOR_NAME_SIZE, "door_%u", number);
    return room;
}
