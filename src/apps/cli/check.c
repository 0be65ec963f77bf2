/* `troupe check`: find a scenario's mistakes without running it. */
#include "content/check/check.h"
#include "apps/cli/discover.h"
#include "apps/cli/json.h"
#include "apps/import/import.h"
#include "apps/mixer/mix.h"

struct checking {
    struct output *out;
    json_t *findings; /* with --json */
    size_t errors, warnings;
    bool refused; /* `troupe run` would refuse one of them */
};

static void report(struct checking *checking, const struct finding *finding) {
    const char *level = finding->error ? "error" : "warning";
    struct place at = finding->place;
    ++*(finding->error ? &checking->errors : &checking->warnings);
    checking->refused |= finding->refused;
    if (checking->findings)
        json_array_append_new(
            checking->findings,
            json_pack("{so sI sI ss ss so}", "file", cli_json_text(at.file), "line",
                      (json_int_t)at.line, "column", (json_int_t)at.column, "level", level, "check",
                      finding->check, "message", cli_json_text(finding->message)));
    else
        output_line(checking->out, "%s:%u:%u: %s: %s", at.file, at.line, at.column, level,
                    finding->message);
}

static enum status check_all(struct cli *cli, const struct discovery *found, struct error *error) {
    struct checking checking = {.out = cli->out,
                                .findings = cli_has(cli, "--json") ? json_array() : NULL};
    enum status status = STATUS_OK;
    size_t count = found->scenarios.count;
    for (size_t i = 0; !status && i < count; i++) {
        struct inspection inspection;
        status = inspect_scenario(found->scenarios.items[i], &mesh_importer, mix_check_sample,
                                  &inspection, error);
        for (size_t j = 0; j < inspection.findings.count; j++)
            report(&checking, &inspection.findings.items[j]);
        pool_release(&inspection.pool);
    }
    bool failed = checking.errors || (checking.warnings && cli_has(cli, "--strict"));
    cli->out->keep = true;
    if (checking.findings)
        output_json(cli->out,
                    json_pack("{sb sI sI so}", "ok", !status && !failed, "errors",
                              (json_int_t)checking.errors, "warnings",
                              (json_int_t)checking.warnings, "findings", checking.findings));
    else if (!status)
        output_printf(cli->out, "Checked %zu scenario%s: %zu error%s, %zu warning%s.\n", count,
                      count == 1 ? "" : "s", checking.errors, checking.errors == 1 ? "" : "s",
                      checking.warnings, checking.warnings == 1 ? "" : "s");
    if (status || !failed)
        return status;
    return checking.refused ? STATUS_BAD_INPUT : STATUS_FAILED;
}

static enum status run(struct cli *cli, struct error *error) {
    struct discovery found;
    enum status status = discover_scenarios(cli, &found, error);
    if (!status)
        status = check_all(cli, &found, error);
    pool_release(&found.pool);
    return status;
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
