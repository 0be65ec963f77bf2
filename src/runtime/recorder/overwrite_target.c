/* Refusing to write a result over a command's own input, a database or a scenario. */
#include "platform/file.h"
#include "runtime/recorder/overwrite.h"

#include <string.h>

/* Returns whether `path` names `other` followed by `suffix`. Neither has to exist. */
static bool is_same_place(const char *path, const char *other, const char *suffix) {
    char folder[FILE_PATH_SIZE];
    char other_folder[FILE_PATH_SIZE];
    char other_name[FILE_PATH_SIZE];
    path_folder(path, folder);
    path_folder(other, other_folder);
    (void)snprintf(other_name, sizeof other_name, "%s%s", file_name(other), suffix);
    return text_equal(file_name(path), other_name) && file_is_same(folder, other_folder);
}

bool overwrite_clashes(const char *path, const char *other, enum overwrite_use use) {
    enum file_kind kind = file_inspect(path).kind;
    if (kind != FILE_MISSING && kind != FILE_PLAIN)
        return false;
    return file_is_same(path, other) ||
           (use != OVERWRITE_IF_PRESENT && is_same_place(path, other, "")) ||
           (use == OVERWRITE_DATABASE &&
            (is_same_place(path, other, "-wal") || is_same_place(path, other, "-shm")));
}

enum status overwrite_check_kind(const char *path, struct error *error) {
    if (file_is_database(path))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is a database, and this would replace it; write to another file",
                         path);
    /* No result is YAML or Lua, so this is a mistake such as `troupe test --junit game.yaml`. */
    const char *dot = strrchr(path, '.');
    if (dot &&
        (text_equal_any_case(dot, ".yaml") || text_equal_any_case(dot, ".yml") ||
         text_equal_any_case(dot, ".lua")) &&
        file_inspect(path).size > 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: this may be one of a scenario's files; write to another", path);
    return STATUS_OK;
}

enum status overwrite_check_scenario(const char *path, const struct content *content,
                                     struct error *error) {
    if (path && content_was_read_from(content, path))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: this is one of the scenario's files; write to another", path);
    return STATUS_OK;
}
