/* `troupe sql`: read-only queries. */
#include "apps/cli/cli.h"
#include "apps/database/database.h"

#include <string.h>

enum { QUERY_LIMIT = 16 << 20 };

static enum status answer(struct cli *cli, const char *sql, struct error *error) {
    struct recording *recording = &cli->recording;
    const char *session = cli_text(cli, "--session");
    if (session ? cli_open_recording(cli, session, RECORDING_TABLES, error)
                : store_open(cli_text(cli, "--db"), STORE_READ, &recording->store, error))
        return error->status;
    return database_query(recording->store, recording->session, sql, cli->out, cli_rows_format(cli),
                          error);
}

static enum status run(struct cli *cli, struct error *error) {
    if (strcmp(cli->operands[0], "-") != 0)
        return answer(cli, cli->operands[0], error);
    struct bytes text = {0};
    enum status status = file_read_text("/dev/stdin", QUERY_LIMIT, &text, error);
    if (!status)
        status = answer(cli, bytes_text(&text), error);
    bytes_release(&text);
    return status;
}

const struct cli_command cli_sql_command = {
    .name = "sql",
    .summary = "query the recorded sessions",
    .usage = "QUERY [OPTIONS]",
    .description =
        "Runs a query in SQLite's dialect, or with \"-\" the one on standard input. It can change "
        "nothing.\nThe tables are sessions, inputs, reloads, adjustments, rule_errors, "
        "interactions, cancellations, failed_steps, queue_waits, "
        "choices, lives, interaction_lives, op_lives, ops, op_channels, op_entities, clips, "
        "routes, link_crossings, "
        "zone_visits, hearing, sightings, sounds, effect_states, "
        "ambience, captions, muffling, spaces, drift, drift_episodes, divergences, expectations, "
        "desyncs, queue_dumps, queue_entries, overruled, overlaps, stalls, frames, coverage, "
        "coverage_counts, changes and log_frames, each with a `session` column, and levels and "
        "coverage_sites. state_at(MS) gives every entity's position and variables at a time. "
        "\"PRAGMA table_info(ops)\" lists the columns.",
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
