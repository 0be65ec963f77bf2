/* `troupe list`: the sessions of a database. */
#include "apps/cli/cli.h"
#include "apps/database/database.h"

static enum status run(struct cli *cli, struct error *error) {
    struct store **store = &cli->recording.store;
    if (store_open(cli_text(cli, "--db"), STORE_READ, store, error))
        return error->status;
    return database_list(*store, cli->out, cli_rows_format(cli), error);
}

const struct cli_command cli_list_command = {
    .name = "list",
    .summary = "list the recorded sessions",
    .usage = "[OPTIONS]",
    .description = "Lists the sessions of the database, oldest first, with how each ended, how "
                   "many of its `never`s broke, its "
                   "number of drift episodes, and whether a replay of it diverged. With --json or "
                   "--csv it gives every column of the table `sessions`.",
    .examples = {"troupe list", "troupe list --db nightly.db --json"},
    .options = {CLI_OPTION_DB, CLI_OPTION_JSON, CLI_OPTION_CSV, CLI_OPTION_OUTPUT},
    .run = run,
};
