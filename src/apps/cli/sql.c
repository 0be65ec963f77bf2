/* troupe sql: read-only queries. */
#include "apps/cli/recording.h"
#include "apps/cli/results.h"
#include "platform/file.h"
#include "store/query.h"

#include <string.h>

enum { QUERY_LIMIT = 16 << 20 };

/* So that a fault in any statement is reported before the first is run. */
static enum status check(const struct cli *cli, struct store *store, struct query query,
                         struct error *error) {
    size_t count = 0;
    for (;; count++) {
        sqlite3_stmt *statement = NULL;
        if (query_next(store, &query, &statement, error))
            return error->status;
        if (!statement)
            break;
        sqlite3_finalize(statement);
    }
    if (!count)
        return error_set(error, STATUS_BAD_INPUT,
                         "the query is empty; try \"SELECT * FROM desyncs\"");
    if (count > 1 && rows_format_asked(cli) != ROWS_TABLE)
        return error_set(error, STATUS_BAD_INPUT,
                         "--json and --csv hold one result, but the query has %zu statements; "
                         "run them one at a time",
                         count);
    return STATUS_OK;
}

static enum status answer(const struct cli *cli, struct store *store, struct query query,
                          struct error *error) {
    enum status status = check(cli, store, query, error);
    for (bool first = true; !status; first = false) {
        sqlite3_stmt *statement = NULL;
        status = query_next(store, &query, &statement, error);
        if (!statement)
            break;
        output_text(cli->out, first ? "" : "\n");
        if (!results_write(cli, statement))
            status = query_explain(store, &query, error);
        sqlite3_finalize(statement);
    }
    return status;
}

static enum status open_and_answer(const struct cli *cli, const char *text, struct error *error) {
    struct recording recording = {0};
    const char *session = cli_text(cli, "--session");
    enum status status =
        session ? recording_open_tables(cli, session, &recording, error)
                : store_open(cli_text(cli, "--db"), STORE_READ, &recording.store, error);
    if (!status)
        status = query_restrict(recording.store, recording.session, error);
    if (!status)
        status = answer(cli, recording.store, (struct query){.name = "query", .text = text}, error);
    return recording_close(&recording, status, error);
}

static enum status run(struct cli *cli, struct error *error) {
    if (strcmp(cli->operands[0], "-") != 0)
        return open_and_answer(cli, cli->operands[0], error);
    struct bytes text = {0};
    enum status status = file_read_text("/dev/stdin", QUERY_LIMIT, &text, error);
    if (!status)
        status = open_and_answer(cli, bytes_text(&text), error);
    bytes_release(&text);
    return status;
}

const struct cli_command cli_sql_command = {
    .name = "sql",
    .summary = "query the recorded sessions",
    .usage = "QUERY [OPTIONS]",
    .description =
        "Runs a query in SQLite's dialect, or with \"-\" the one on standard input. It can change "
        "nothing.\nThe tables are sessions, inputs, interactions, cancellations, failed_steps, "
        "choices, ops, op_channels, "
        "op_entities, clips, routes, zone_visits, hearing, sightings, sounds, effect_states, "
        "ambience, captions, muffling, spaces, drift, drift_episodes, divergences, expectations, "
        "desyncs, queue_dumps, queue_entries, overruled, stalls, frames, changes and log_frames, "
        "each with a `session` column, and levels. \"PRAGMA table_info(ops)\" lists the columns.",
    .examples = {"troupe sql 'SELECT * FROM desyncs'",
                 "troupe sql 'SELECT actor, max(lag_ms) FROM drift GROUP BY 1' --session last",
                 "troupe sql - --csv -o report.csv < report.sql"},
    .options = {{"--session", "RECORDING", "see this alone: a number, `last` or a log file", NULL,
                 NULL},
                CLI_OPTION_DB,
                CLI_OPTION_JSON,
                CLI_OPTION_CSV,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
