/* `troupe compare`: rank what changed between two nights of sessions. */
#include "apps/compare/compare.h"

#include "apps/cli/cli.h"

static enum status run(struct cli *cli, struct error *error) {
    int64_t limit = 0;
    if (cli_integer(cli, "--limit", 1, INT32_MAX, &limit, error))
        return error->status;
    struct night_comparison comparison = {
        .nights = {{.name = cli->operands[0]}, {.name = cli->operands[1]}},
        .database = cli_text(cli, "--db"),
        .names_database = cli_has(cli, "--db")};
    enum status status = nights_compare(&comparison, error);
    if (!status && cli->json) {
        writer_begin_object(cli->json, NULL);
        nights_write(&comparison, cli->json);
        output_end_json(cli->out, cli->json);
    } else if (!status) {
        nights_print(&comparison, limit, cli->out);
    }
    cli->out->keep = !status;
    if (!status && comparison.changes.count && cli_has(cli, "--strict"))
        status = STATUS_FAILED;
    nights_release(&comparison);
    return status;
}

const struct cli_command cli_compare_command = {
    .name = "compare",
    .summary = "rank what changed between two nights of sessions",
    .usage = "LABEL|FOLDER LABEL|FOLDER [OPTIONS]",
    .description =
        "Compares failures, expectations, invariants, interactions and lag, and reports the "
        "changes "
        "that are worth telling and are unlikely to be chance. Each night is a label in the "
        "database, or a folder of logs, such as `troupe soak --logs` writes. The earlier night "
        "comes first. The two may have different seeds and sizes.\n"
        "The exit status is 0 even if something changed, unless --strict is given.",
    .examples = {"troupe compare monday tuesday", "troupe compare main my-branch --strict --json"},
    .options = {{"--strict", NULL, "exit with status 1 if anything changed", NULL, NULL},
                {"--limit", "N", "the most changes to print; JSON has all", "20", NULL},
                CLI_OPTION_DB,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
