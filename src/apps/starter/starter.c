/* Writing the starter game. */
#include "apps/starter/starter.h"

#include "platform/file.h"

#include <errno.h>
#include <string.h>

static const unsigned char game[] = {
#include "embed/examples/starter/game.yaml.inc"
};
static const unsigned char rules[] = {
#include "embed/examples/starter/rules.lua.inc"
};
static const unsigned char schema[] = {
#include "embed/schema/scenario.schema.json.inc"
};

const struct starter_file starter_files[STARTER_FILE_COUNT] = {
    {"game.yaml", "the game: start reading here", {game, sizeof game}},
    {"rules.lua", "its rules", {rules, sizeof rules}},
    {"scenario.schema.json", "gives an editor completion", {schema, sizeof schema}},
};

enum status starter_write(const char *folder, struct error *error) {
    char paths[STARTER_FILE_COUNT][FILE_PATH_SIZE];
    for (size_t i = 0; i < STARTER_FILE_COUNT; i++) {
        if (!*folder || snprintf(paths[i], FILE_PATH_SIZE, "%s/%s", folder,
                                 starter_files[i].name) >= FILE_PATH_SIZE)
            return error_set(error, STATUS_BAD_INPUT, "the folder's name is empty or too long");
        if (file_inspect_link(paths[i]).kind != FILE_MISSING)
            return error_set(error, STATUS_BAD_INPUT,
                             "%s already exists, so nothing was written; name another folder",
                             paths[i]);
    }
    if (folder_make(folder, error))
        return error->status;
    for (size_t i = 0; i < STARTER_FILE_COUNT; i++) {
        if (file_write(paths[i], starter_files[i].content, FILE_WRITE_NEW))
            continue;
        error_set(error, STATUS_IO, "cannot write %s: %s", paths[i], strerror(errno));
        while (i)
            file_remove(paths[--i]);
        return STATUS_IO;
    }
    return STATUS_OK;
}
