/* `troupe init`: write a small game to start from. */
#include "apps/cli/cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const unsigned char game[] = {
#include "embed/examples/starter/game.yaml.inc"
};
static const unsigned char rules[] = {
#include "embed/examples/starter/rules.lua.inc"
};
static const unsigned char schema[] = {
#include "embed/schema/scenario.schema.json.inc"
};

static const struct {
    const char *name, *about;
    struct span content;
} files[] = {
    {"game.yaml", "the game: start reading here", {game, sizeof game}},
    {"rules.lua", "its rules", {rules, sizeof rules}},
    {"scenario.schema.json", "gives an editor completion", {schema, sizeof schema}},
};

/* With the folders above it. */
static enum status make_folder(const char *folder, struct error *error) {
    char path[PATH_MAX];
    for (size_t size = 1; size <= strlen(folder); size++) {
        if (folder[size] && folder[size] != '/')
            continue;
        (void)snprintf(path, sizeof path, "%.*s", (int)size, folder);
        struct stat file;
        bool exists = !stat(path, &file);
        if (exists && !S_ISDIR(file.st_mode))
            return error_set(error, STATUS_BAD_INPUT, "%s is a file, not a folder", path);
        if (!exists && mkdir(path, 0777))
            return error_set(error, STATUS_IO, "cannot make %s: %s", path, strerror(errno));
    }
    return STATUS_OK;
}

static enum status write_new(const char *path, struct span content, struct error *error) {
    FILE *file = fopen(path, "wx");
    if (!file)
        return error_set(error, STATUS_IO, "cannot write %s: %s", path, strerror(errno));
    bool whole = fwrite(content.data, 1, content.size, file) == content.size;
    if (!fclose(file) && whole)
        return STATUS_OK;
    error_set(error, STATUS_IO, "cannot write %s: %s", path, strerror(errno));
    unlink(path);
    return STATUS_IO;
}

static void print_next(struct output *out, const char *folder) {
    output_line(out, "Wrote a small game in %s:", strcmp(folder, ".") ? folder : "this folder");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        output_line(out, "  %-22s %s", files[i].name, files[i].about);
    output_text(out, "\nIn that folder, try:\n"
                     "  troupe check           look for mistakes without running\n"
                     "  troupe run game.yaml   run it, and record the session\n"
                     "  troupe log last        see what happened\n"
                     "  troupe sql 'SELECT name, actor, start_ms, outcome FROM interactions'\n"
                     "  troupe test            hold it to its expectations, over several seeds\n");
}

static enum status run(struct cli *cli, struct error *error) {
    const char *folder = cli->operand_count ? cli->operands[0] : ".";
    char paths[COUNT_OF(files)][PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct stat file;
        if (!*folder || snprintf(paths[i], PATH_MAX, "%s/%s", folder, files[i].name) >= PATH_MAX)
            return error_set(error, STATUS_BAD_INPUT, "the folder's name is empty or too long");
        if (!lstat(paths[i], &file))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s already exists, so nothing was written; name another folder",
                             paths[i]);
    }
    if (make_folder(folder, error))
        return error->status;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!write_new(paths[i], files[i].content, error))
            continue;
        while (i)
            unlink(paths[--i]);
        return error->status;
    }
    print_next(cli->out, folder);
    return STATUS_OK;
}

const struct cli_command cli_init_command = {
    .name = "init",
    .summary = "write a small game to start from",
    .usage = "[FOLDER]",
    .description =
        "Writes a commented scenario that runs, its rules, and the JSON Schema from which an "
        "editor completes its keys, into the folder or the current one. If any of the files is "
        "there already, it writes none.",
    .examples = {"troupe init my-game"},
    .most_operands = 1,
    .run = run,
};
