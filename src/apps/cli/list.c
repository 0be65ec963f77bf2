/* troupe list: the sessions of a database. */
#include "apps/cli/results.h"
#include "store/store.h"

#define EPISODES "(SELECT count(*) FROM drift_episodes e WHERE e.session = s.session) AS episodes"
#define DIVERGED "EXISTS (SELECT 1 FROM divergences d WHERE d.session = s.session) AS diverged"

static const char for_people[] =
    "SELECT session, strftime('%Y-%m-%d %H:%M:%SZ', started_at) AS started, status, "
    "printf('%d:%02d', ticks / tick_rate / 60, ticks / tick_rate % 60) AS length, ops, " EPISODES
    ", iif(session IN (SELECT session FROM divergences), 'yes', 'no') AS diverged, "
    "seed, scenario, coalesce(label, '') AS label FROM sessions s ORDER BY session";
static const char for_programs[] =
    "SELECT *, " EPISODES ", " DIVERGED " FROM sessions s ORDER BY session";

static enum status run(struct cli *cli, struct error *error) {
    struct store *store = NULL;
    if (store_open(cli_text(cli, "--db"), STORE_READ, &store, error))
        return error->status;
    const char *sql = rows_format_asked(cli) == ROWS_TABLE ? for_people : for_programs;
    sqlite3_stmt *statement = NULL;
    enum status status = STATUS_OK;
    if (sqlite3_prepare_v2(store_connection(store), sql, -1, &statement, NULL) ||
        !results_write(cli, statement))
        status = store_explain(store, error);
    sqlite3_finalize(statement);
    store_close(store);
    return status;
}

const struct cli_command cli_list_command = {
    .name = "list",
    .summary = "list the recorded sessions",
    .usage = "[OPTIONS]",
    .description = "Lists the sessions of the database, oldest first, with how each ended, its "
                   "number of drift episodes, and whether a replay of it diverged. With --json or "
                   "--csv it gives every column of the table `sessions`.",
    .examples = {"troupe list", "troupe list --db nightly.db --json"},
    .options = {CLI_OPTION_DB, CLI_OPTION_JSON, CLI_OPTION_CSV, CLI_OPTION_OUTPUT},
    .run = run,
};
