/* `troupe check`: find a scenario's mistakes without running it. */
#include "content/check/check.h"

#include "apps/cli/cli.h"
#include "apps/import/import.h"
#include "apps/mixer/mix.h"
#include "apps/testing/discover.h"

struct check_command {
    struct cli *cli;
    struct cli_json_list findings;
    int64_t errors, warnings;
    bool refused; /* `troupe run` would refuse one of the scenarios */
};

static void report(struct check_command *command, const struct finding *finding) {
    const char *level = finding->error ? "error" : "warning";
    struct place at = finding->place;
    ++*(finding->error ? &command->errors : &command->warnings);
    command->refused |= finding->refused;
    if (!command->cli->json) {
        output_line(command->cli->out, "%s:%u:%u: %s: %s", at.file, at.line, at.column, level,
                    finding->message);
        return;
    }
    struct writer *json = cli_json_list_add(&command->findings);
    writer_begin_object(json, NULL);
    writer_text(json, "file", at.file);
    writer_int(json, "line", at.line);
    writer_int(json, "column", at.column);
    writer_text(json, "level", level);
    writer_text(json, "check", finding->check);
    writer_text(json, "message", finding->message);
    writer_end_object(json);
}

static enum status run(struct cli *cli, struct error *error) {
    struct check_command command = {.cli = cli};
    struct discovery found;
    if (discover_scenarios(cli->operands, cli->operand_count, &cli->pool, &found, error))
        return error->status;
    enum status status = STATUS_OK;
    int64_t count = (int64_t)found.scenarios.count;
    for (int64_t i = 0; !status && i < count; i++) {
        struct inspection inspection;
        status = inspect_scenario(found.scenarios.items[i], &mesh_importer, mix_check_sample,
                                  &inspection, error);
        for (size_t j = 0; j < inspection.findings.count; j++)
            report(&command, &inspection.findings.items[j]);
        pool_release(&inspection.pool);
    }
    bool failed = command.errors || (command.warnings && cli_has(cli, "--strict"));
    cli->out->keep = true;
    if (cli->json) {
        writer_begin_object(cli->json, NULL);
        writer_bool(cli->json, "ok", !status && !failed);
        writer_int(cli->json, "errors", command.errors);
        writer_int(cli->json, "warnings", command.warnings);
        cli_json_list_end(&command.findings, cli->json, "findings");
        output_end_json(cli->out, cli->json);
    } else if (!status) {
        output_line(cli->out,
                    "Checked %" PRId64 " scenario%s: %" PRId64 " error%s, %" PRId64 " warning%s.",
                    count, plural(count), command.errors, plural(command.errors), command.warnings,
                    plural(command.warnings));
    }
    if (status || !failed)
        return status;
    return command.refused ? STATUS_BAD_INPUT : STATUS_FAILED;
}

const struct cli_command cli_check_command = {
    .name = "check",
    .summary = "find mistakes in scenarios without running them",
    .usage = "[FOLDER|SCENARIO...] [OPTIONS]",
    .description =
        "Looks for unknown names, wrong SQL, marks that cannot be walked to, content that nothing "
        "uses, samples that cannot be read, and channels that the simulation does not wait for. It "
        "finds scenarios as `troupe "
        "test` does.\n"
        "The exit status is 2 if `troupe run` would refuse a scenario, and 1 for any other error.",
    .examples = {"troupe check examples/wrong-channel.yaml", "troupe check --strict --json"},
    .options = {{"--strict", NULL, "fail on warnings too", NULL, NULL},
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
