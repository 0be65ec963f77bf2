/* `troupe replay`: simulate recordings again, and say where any differs. */
#include "apps/cli/replay_report.h"
#include "platform/clock.h"

struct replay_command {
    struct cli *cli;
    struct sector_source sectors;
    bool many;
    struct junit junit;
    struct cli_json_list results; /* if there are many */
    enum status worst;
    int failing; /* the JUnit failures whose session fails, but does not diverge */
};

/* Returns whether there is a result to print. */
static bool replay(const struct replay_command *command, struct replay_report *report) {
    struct cli *cli = command->cli;
    struct recording *recording = &cli->recording;
    struct replay_result *result = &report->result;
    report->status = cli_open_recording(cli, report->name, RECORDING_LOG, &report->error);
    if (report->status)
        return false;
    int64_t tick_rate = log_reader_preamble(recording->reader)->header.tick_rate;
    struct replay_def def = {.reader = recording->reader,
                             .edited = cli->scenario,
                             .progress = cli_show_ticks(cli, "replaying", tick_rate),
                             .sectors = command->sectors};
    enum status status = replay_run(&def, result, &report->error);
    progress_clear(&cli->progress);
    struct error unstored;
    if (result->divergence && recording_store_divergence(recording, result->divergence, &unstored))
        terminal_report("the divergence was not stored: %s", unstored.message);
    if (result->outdated)
        cli_put_rerecord_command(cli, recording, result->scenario_refused, &report->command);
    report->status =
        recording_close(recording, status ? status : replay_status(result), &report->error);
    return !status || status == STATUS_DAMAGED;
}

/* A divergence or a session that fails matters most, then the first other error, and last being
 * outdated. */
static void note_status(struct replay_command *command, enum status status, bool failed) {
    if (status && (failed || !command->worst || command->worst == STATUS_OUTDATED))
        command->worst = status;
}

static void replay_one(void *context, const char *name) {
    struct replay_command *command = context;
    struct cli *cli = command->cli;
    struct replay_report report = {.name = name};
    int64_t began_us = clock_now_us();
    bool has_result = replay(command, &report);
    report.took_us = clock_now_us() - began_us;
    replay_report_add_case(&command->junit, &report);
    command->failing +=
        replay_fails(&report.result) && !report.result.divergence && !report.error.status;
    if (cli->json && command->many) {
        struct writer *json = cli_json_list_add(&command->results);
        writer_begin_object(json, NULL);
        replay_report_write(json, &report);
        writer_end_object(json);
    } else if (cli->json &&
               (has_result || report.result.compared || report.status == STATUS_DAMAGED)) {
        writer_begin_object(cli->json, NULL);
        replay_report_write(cli->json, &report);
        output_end_json(cli->out, cli->json);
    } else if (has_result) {
        output_safe(cli->out, command->many ? name : "");
        output_text(cli->out, command->many ? ": " : "");
        replay_report_print(cli->out, &report);
    }
    cli->out->keep |= has_result;
    output_flush(cli->out);
    if (report.status && *report.error.message)
        terminal_report("%s", report.error.message);
    note_status(command, report.status, replay_status(&report.result) == STATUS_FAILED);
    replay_release(&report.result);
    bytes_release(&report.command);
}

static void summarise(struct replay_command *command) {
    const int *counts = command->junit.counts;
    struct cli *cli = command->cli;
    if (cli->json) {
        writer_begin_object(cli->json, NULL);
        writer_bool(cli->json, "ok", !command->worst);
        cli_json_list_end(&command->results, cli->json, "recordings");
        output_end_json(cli->out, cli->json);
        return;
    }
    output_printf(cli->out, "%d the same, %d diverged, %d unreadable, %d outdated",
                  counts[JUNIT_PASSED], counts[JUNIT_FAILED] - command->failing,
                  counts[JUNIT_ERROR], counts[JUNIT_SKIPPED]);
    if (command->failing)
        output_printf(cli->out, ", %d still failing", command->failing);
    output_text(cli->out, ".\n");
}

static enum status run(struct cli *cli, struct error *error) {
    struct replay_command command = {.cli = cli,
                                     .many = cli->operand_count > 1 ||
                                             recording_is_folder(cli->operands[0]),
                                     .junit.suite = "troupe.replay"};
    const char *junit = cli_text(cli, "--junit");
    if (cli_read_cache(cli, &command.sectors, error) || cli_check_target(cli, junit, error) ||
        cli_load_scenario(cli, cli_text(cli, "--scenario"), error))
        return error->status;
    for (int i = 0; i < cli->operand_count; i++) {
        const char *name = cli->operands[i];
        struct error failure;
        if (!recording_is_folder(name)) {
            replay_one(&command, name);
        } else if (recording_visit_logs(name, NULL, replay_one, &command, &failure)) {
            terminal_report("%s", failure.message);
            junit_add(&command.junit, name, 0, JUNIT_ERROR, failure.message, NULL);
            note_status(&command, failure.status, false);
        }
    }
    if (command.many)
        summarise(&command);
    return junit_finish(&command.junit, junit, error) ? error->status : command.worst;
}

const struct cli_command cli_replay_command = {
    .name = "replay",
    .summary = "simulate recordings again and compare every tick",
    .usage = "RECORDING... [OPTIONS]",
    .description =
        "Runs each recording's own scenario and inputs again, and compares its decisions and its "
        "drift. At the first tick that differs it names each field, with the inputs and operations "
        "that led there, and stores them in `divergences` if the recording is in the database. A "
        "RECORDING is a session's number, `last`, a log file, or a folder of logs.\n"
        "The tick at which a session failed is run too. If it fails again, the exit status is 1; "
        "if --scenario has mended it, 0.\n"
        "A recording is outdated if it differs because a later release changed behaviour on "
        "purpose. The report says what changed, and `troupe rerecord` records it again.\n"
        "The exit status is 1 if any diverged or fails, or else 3 if any is truncated or damaged, "
        "or else 6 "
        "if any is outdated.",
    .examples = {"troupe replay last", "troupe replay last --scenario edited.yaml",
                 "troupe replay replays/ --junit results.xml"},
    .options = {{"--scenario", "FILE", "use this edited scenario and its script instead", NULL,
                 NULL},
                CLI_OPTION_JUNIT,
                CLI_OPTION_DB,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
