/* `troupe import`: add logs and other databases to the database. */
#include "apps/cli/cli.h"
#include "apps/database/database.h"

static const char *const change_names[] = {
    [IMPORT_UNCHANGED] = "already there",
    [IMPORT_EXTENDED] = "extended",
    [IMPORT_ADDED] = "added",
};

static void put_row(void *rows, const char *path, int64_t original, struct import_result result) {
    rows_text(rows, path);
    rows_id(rows, original);
    rows_integer(rows, result.session);
    rows_text(rows, change_names[result.change]);
}

static enum status run(struct cli *cli, struct error *error) {
    (void)error; /* each is reported as it happens */
    struct rows rows;
    struct database_import import = {
        .database = cli_text(cli, "--db"), .report = put_row, .context = &rows};
    rows_begin(&rows, cli->out, cli_rows_format(cli));
    rows_columns(&rows, (const char *[]){"file", "original", "session", "result", NULL});
    for (int i = 0; i < cli->operand_count && !import.stopped; i++)
        database_import(&import, cli->operands[i]);
    rows_end(&rows);
    cli->out->keep = import.store != NULL;
    store_close(import.store);
    return import.worst;
}

const struct cli_command cli_import_command = {
    .name = "import",
    .summary = "add logs or other databases to the database",
    .usage = "FILE|FOLDER... [OPTIONS]",
    .description =
        "Adds each log, and each session of each database, with the same rows as running it gave. "
        "A folder stands for the logs in it. "
        "A session that is already there is not added again, but a longer copy completes an "
        "interrupted one. So a running session can be copied. Of a damaged log or database, all "
        "that can be read is kept. A bad file does not "
        "stop the rest; the exit status is the highest of any.",
    .examples = {"troupe import bug.trp", "troupe import shards/*.trp laptop.db --db all.db"},
    .options = {CLI_OPTION_DB, CLI_OPTION_JSON, CLI_OPTION_CSV, CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
