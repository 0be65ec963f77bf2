/* Opening the recording, the scenario, the token and the cache that a command's arguments name. */
#include "apps/cli/cli.h"
#include "apps/import/import.h"

#include <stdlib.h>
#include <string.h>

enum {
    MEGABYTE = 1000000,
    MOST_BUDGET_MB = 4000,
    MOST_CACHE_MB = 10000000,
    MOST_TOKEN_FILE_BYTES = 64 << 10
};

enum status cli_open_recording(struct cli *cli, const char *name, enum recording_parts parts,
                               struct error *error) {
    return recording_open(cli_text(cli, "--db"), name, parts, &cli->recording, error);
}

enum status cli_load_scenario(struct cli *cli, const char *path, struct error *error) {
    return path ? content_load(path, &mesh_importer, &cli->scenario, error) : STATUS_OK;
}

struct content *cli_take_scenario(struct cli *cli) {
    struct content *scenario = cli->scenario;
    cli->scenario = NULL;
    return scenario;
}

enum status cli_read_token(struct cli *cli, const char **token, struct error *error) {
    static const char blanks[] = " \t\r\n";
    const char *path = cli_text(cli, "--token-file");
    const char *variable = getenv("TROUPE_TOKEN");
    struct bytes *text = &cli->token;
    *token = NULL;
    if (!path && (!variable || !*variable))
        return STATUS_OK;
    if (!path)
        bytes_append_text(text, variable);
    else if (file_read_text(path, MOST_TOKEN_FILE_BYTES, text, error))
        return error->status;
    while (text->size && strchr(blanks, text->data[text->size - 1]))
        text->size--;
    *token = bytes_text(text);
    *token += strspn(*token, blanks);
    return text->failed ? error_no_memory(error) : STATUS_OK;
}

enum status cli_read_cache(struct cli *cli, struct sector_source *sectors, struct error *error) {
    int64_t budget_mb = 0;
    int64_t limit_mb = 0;
    if (cli_integer(cli, "--acoustic-budget", 1, MOST_BUDGET_MB, &budget_mb, error) ||
        cli_integer(cli, "--cache-limit", 1, MOST_CACHE_MB, &limit_mb, error))
        return error->status;
    if (!bake_cache_choose(&cli->cache, cli_text(cli, "--cache"), limit_mb * MEGABYTE))
        return error_set(error, STATUS_BAD_INPUT,
                         "--cache needs the name of a folder, of fewer than %d bytes",
                         FILE_PATH_SIZE);
    *sectors = bake_cache_source(&cli->cache, (size_t)budget_mb * MEGABYTE);
    return STATUS_OK;
}
