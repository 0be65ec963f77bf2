/* `troupe replay`: simulate recordings again, and say where any differs. */
#include "runtime/replay/replay.h"

#include "apps/cli/junit.h"
#include "apps/cli/launch.h"
#include "apps/cli/outdated.h"
#include "apps/cli/recording.h"
#include "apps/cli/replay_failure.h"
#include "apps/cli/report.h"
#include "apps/import/import.h"
#include "apps/text/plural.h"
#include "runtime/mailbox.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct replays {
    struct cli *cli;
    struct content *edited;
    struct bake_cache cache;
    struct sector_source sectors;
    bool many;
    struct junit junit;
    json_t *results; /* for --json, if there are many */
    enum status worst;
    int failing; /* of those that JUnit has as failed, how many fail and do not diverge */
};

/* `*opened` says whether there is a result at all. An outdated one gets its `command`. */
static enum status replay(struct replays *replays, const char *operand,
                          struct replay_result *result, struct bytes *command, bool *opened,
                          struct error *error) {
    struct recording recording;
    if (recording_open(replays->cli, operand, &recording, error))
        return error->status;
    struct tick_progress progress = {
        .verb = "replaying", .tick_rate = log_reader_preamble(recording.reader)->header.tick_rate};
    struct replay_def def = {.reader = recording.reader,
                             .edited = replays->edited,
                             .progress = launch_progress(&progress),
                             .sectors = replays->sectors};
    enum status status = replay_run(&def, result, error);
    progress_clear(&progress.line);
    *opened = !status || status == STATUS_DAMAGED;
    struct error unstored;
    if (result->divergence && recording.store &&
        recording_put_divergence(recording.store, recording.session, result->divergence, &unstored))
        terminal_report("the divergence was not stored: %s", unstored.message);
    if (result->outdated)
        outdated_put_command(command, replays->cli, operand, &recording, result->scenario_refused);
    status = status ? status : replay_status(result);
    return recording_close(&recording, status, error);
}

static json_t *result_json(const char *operand, const struct replay_result *result,
                           const char *command, enum status status, const struct error *error) {
    char hash[HASH_TEXT_SIZE];
    return json_pack("{sb so sI ss sb so so so so}", "ok", !status, "recording",
                     cli_json_text(operand), "ticks", (json_int_t)result->ticks, "hash",
                     hash_format(result->hash, hash), "verified",
                     result->compared && !result->outdated, "divergence",
                     result->divergence ? report_json(result->divergence) : json_null(), "outdated",
                     result->outdated ? outdated_json(result, command) : json_null(), "failure",
                     replay_failure_json(&result->failure), "error",
                     cli_json_text(status && *error->message ? error->message : NULL));
}

static void print_result(struct output *out, const struct replay_result *result,
                         const char *command, bool damaged) {
    char hash[HASH_TEXT_SIZE];
    if (result->divergence)
        report_print(out, result->divergence, "recorded", "replayed");
    else if (result->outdated)
        outdated_print(out, result, command);
    else
        output_printf(out, "Replayed %" PRId64 " tick%s%s: the same decisions%s, hash %s.\n",
                      result->ticks, plural(result->ticks), damaged ? ", as far as it goes" : "",
                      result->drift_compared ? " and drift" : "", hash_format(result->hash, hash));
    replay_failure_print(out, result);
}

static void add_case(struct replays *replays, const char *operand, int64_t took_us,
                     const struct replay_result *result, const char *command,
                     const struct error *error) {
    const struct divergence *found = replay_difference(result);
    struct bytes first = {0};
    struct bytes detail = {0};
    bytes_append_text(&first, result->outdated ? "outdated: " : "");
    bool passed = !replay_status(result);
    if (!passed)
        replay_describe(&first, result);
    if (replay_fails(result))
        bytes_printf(&detail, "%s\n", result->failure.replayed.traceback);
    replays->failing += replay_fails(result) && !result->divergence && !error->status;
    for (size_t i = 0; found && i < found->differences.count; i++) {
        const struct difference *difference = &found->differences.items[i];
        bytes_printf(&detail, "tick %" PRId64 ": %s %s: recorded %s, replayed %s\n", found->tick,
                     difference->entity ? difference->entity : "the session", difference->field,
                     difference->recorded, difference->replayed);
    }
    if (result->outdated)
        bytes_printf(&detail, "To record it again: %s\n", command);
    if (error->status && !result->divergence)
        junit_add(&replays->junit, operand, took_us, JUNIT_ERROR, error->message, NULL);
    else if (!passed)
        junit_add(&replays->junit, operand, took_us,
                  result->outdated ? JUNIT_SKIPPED : JUNIT_FAILED, bytes_text(&first),
                  bytes_text(&detail));
    else
        junit_add(&replays->junit, operand, took_us, JUNIT_PASSED, NULL, NULL);
    bytes_release(&first);
    bytes_release(&detail);
}

/* A divergence or a session that fails matters most, then the first other error, and last being
 * outdated. */
static void note_status(struct replays *replays, enum status status, bool failed) {
    if (status && (failed || !replays->worst || replays->worst == STATUS_OUTDATED))
        replays->worst = status;
}

static void replay_one(struct replays *replays, const char *operand) {
    struct output *out = replays->cli->out;
    struct replay_result result = {0};
    struct bytes command_text = {0};
    struct error error = {0};
    bool opened = false;
    int64_t began_us = clock_now_us();
    enum status status = replay(replays, operand, &result, &command_text, &opened, &error);
    const char *command = bytes_text(&command_text);
    add_case(replays, operand, clock_now_us() - began_us, &result, command, &error);
    if (replays->results) {
        json_array_append_new(replays->results,
                              result_json(operand, &result, command, status, &error));
    } else if (cli_has(replays->cli, "--json") &&
               (opened || result.compared || status == STATUS_DAMAGED)) {
        output_json(out, result_json(operand, &result, command, status, &error));
    } else if (opened) {
        output_safe(out, replays->many ? operand : "");
        output_text(out, replays->many ? ": " : "");
        print_result(out, &result, command, status == STATUS_DAMAGED);
    }
    out->keep |= opened;
    output_flush(out);
    if (status && *error.message)
        terminal_report("%s", error.message);
    note_status(replays, status, replay_status(&result) == STATUS_FAILED);
    replay_release(&result);
    bytes_release(&command_text);
}

/* By content, since a log may have any name: it begins with a zstd frame, skippable or not. */
static bool replay_if_log(void *context, const char *path) {
    bool is_log = recording_file_is_log(path);
    if (is_log)
        replay_one(context, path);
    return is_log;
}

static void summarise(struct replays *replays) {
    const int *counts = replays->junit.counts;
    struct output *out = replays->cli->out;
    if (replays->results) {
        output_json(out,
                    json_pack("{sb so}", "ok", !replays->worst, "recordings", replays->results));
    } else if (replays->many) {
        output_printf(out, "%d the same, %d diverged, %d unreadable, %d outdated",
                      counts[JUNIT_PASSED], counts[JUNIT_FAILED] - replays->failing,
                      counts[JUNIT_ERROR], counts[JUNIT_SKIPPED]);
        if (replays->failing)
            output_printf(out, ", %d still failing", replays->failing);
        output_text(out, ".\n");
    }
}

static enum status run(struct cli *cli, struct error *error) {
    struct replays replays = {.cli = cli,
                              .many =
                                  cli->operand_count > 1 || recording_is_folder(cli->operands[0]),
                              .junit.suite = "troupe.replay"};
    const char *junit = cli_text(cli, "--junit");
    const char *scenario = cli_text(cli, "--scenario");
    if (acoustic_options_read(cli, &replays.cache, &replays.sectors, error) ||
        (junit && cli_check_target(cli, junit, error)) ||
        (scenario && content_load(scenario, &mesh_importer, &replays.edited, error)))
        return error->status;
    if (replays.many && cli_has(cli, "--json"))
        replays.results = json_array();
    for (int i = 0; i < cli->operand_count; i++) {
        struct error failure;
        if (!recording_is_folder(cli->operands[i])) {
            replay_one(&replays, cli->operands[i]);
        } else if (recording_visit_folder(cli->operands[i], replay_if_log, &replays, &failure)) {
            terminal_report("%s", failure.message);
            junit_add(&replays.junit, cli->operands[i], 0, JUNIT_ERROR, failure.message, NULL);
            note_status(&replays, failure.status, false);
        }
    }
    summarise(&replays);
    if (replays.edited)
        content_destroy(replays.edited);
    return junit_finish(&replays.junit, junit, error) ? error->status : replays.worst;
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
                {"--junit", "FILE", "also write the results as JUnit XML", NULL, NULL},
                CLI_OPTION_DB,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
