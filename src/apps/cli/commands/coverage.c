/* `troupe coverage`: what never ran, over any set of sessions. */
#include "apps/cli/cli.h"
#include "apps/coverage/gather.h"
#include "apps/coverage/report.h"

static enum status gather(struct cli *cli, struct gathering *gathering, struct error *error) {
    if (cli_read_cache(cli, &gathering->sectors, error))
        return error->status;
    for (int i = 0; i < cli->operand_count; i++)
        if (gather_named(gathering, cli->operands[i], error))
            return error->status;
    for (size_t i = 0; i < cli->repeated_count; i++)
        if (gather_labelled(gathering, cli->repeated[i], error))
            return error->status;
    return cli->operand_count || cli->repeated_count ? STATUS_OK
                                                     : gather_labelled(gathering, NULL, error);
}

static void print(struct cli *cli, const struct gathering *gathering) {
    struct writer *json = cli->json;
    if (!json) {
        coverage_print_report(gathering->tally, cli->out);
        if (gathering->replayed)
            output_line(cli->out, "%" PRId64 " session%s had no coverage recorded, and %s replayed",
                        gathering->replayed, plural(gathering->replayed),
                        gathering->replayed == 1 ? "was" : "were");
        return;
    }
    writer_begin_object(json, NULL);
    coverage_write_summary(gathering->tally, json, "coverage");
    writer_int(json, "replayed", gathering->replayed);
    writer_int(json, "partial", gathering->partial);
    writer_int(json, "left_out", gathering->left_out);
    coverage_write_files(gathering->tally, cli->out, json, "files");
    output_end_json(cli->out, json);
}

static enum status report(struct cli *cli, const struct gathering *gathering, int64_t least_percent,
                          struct error *error) {
    const char *lcov = cli_text(cli, "--lcov");
    if (!gathering->tally->sessions)
        return gathering->worst ? gathering->worst
                                : error_set(error, STATUS_BAD_INPUT,
                                            "there is no session among these recordings");
    tally_finish(gathering->tally);
    if (lcov_write(gathering->tally, lcov, error))
        return error->status;
    if (!text_equal(lcov, "-"))
        print(cli, gathering);
    cli->out->keep = true;
    struct tally_totals totals = tally_totals(gathering->tally, NULL);
    if (gathering->worst || coverage_permille(&totals) >= 10 * least_percent)
        return gathering->worst;
    return error_set(error, STATUS_FAILED, "coverage is under %" PRId64 "%%", least_percent);
}

static enum status run(struct cli *cli, struct error *error) {
    int64_t least_percent = 0;
    if (cli_integer(cli, "--fail-under", 0, 100, &least_percent, error) ||
        cli_check_target(cli, cli_text(cli, "--lcov"), error))
        return error->status;
    struct coverage_tally tally = {0};
    struct gathering gathering = {
        .tally = &tally, .database = cli_text(cli, "--db"), .progress = &cli->progress};
    enum status status = gather(cli, &gathering, error);
    progress_clear(&cli->progress);
    if (!status) {
        *error = (struct error){0};
        status = report(cli, &gathering, least_percent, error);
    }
    gather_release(&gathering);
    tally_release(&tally);
    return status;
}

const struct cli_command cli_coverage_command = {
    .name = "coverage",
    .summary = "show what never ran in a set of sessions",
    .usage = "[RECORDING | FOLDER | LABEL]... [OPTIONS]",
    .description =
        "Lists the interactions, steps, branches, handlers and lines of Lua that never ran, and "
        "those that always failed. Name sessions by number, as `last` or by label; or give log "
        "files, or a soak's folder. By default it takes every session of the database.\n"
        "Versions of a file are never added together. The report is of the version on disk, or "
        "else of the latest.",
    .examples = {"troupe coverage", "troupe coverage last",
                 "troupe coverage tuesday --lcov tuesday.info"},
    .options = {{"--label", "NAME...", "take the sessions with this label", NULL, NULL},
                CLI_OPTION_LCOV,
                {"--fail-under", "PERCENT", "exit with 1 if less than this ran", NULL, NULL},
                CLI_OPTION_DB,
                CLI_OPTION_CACHE,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
