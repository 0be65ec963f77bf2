/* `troupe replay`: simulate recordings again, and say where any differs. */
#include "runtime/replay/replay.h"

#include "apps/cli/cli.h"
#include "apps/testing/junit.h"
#include "apps/text/divergence_report.h"
#include "apps/text/times.h"
#include "platform/clock.h"

#include <jansson.h>

/* What was found in one recording. */
struct replay_report {
    const char *name; /* of the recording */
    struct replay_result result;
    enum status status;   /* the exit status for this recording alone */
    struct error error;   /* empty unless the recording could not be read in full */
    struct bytes command; /* records it again, if it is outdated */
    struct bytes held;    /* the `invariant` records that the replay made */
    struct bytes mended;  /* and those of the recording that the edit no longer breaks */
    int64_t took_us;
};

struct replay_command {
    struct cli *cli;
    struct sector_source sectors;
    bool many;
    struct junit junit;
    struct cli_json_list results; /* if there are many */
    enum status worst;
    int failing; /* the JUnit failures whose session fails, but does not diverge */
};

static const char *const verdict_names[] = {
    [REPLAY_FAILS_AGAIN] = "same",
    [REPLAY_FAILS_OTHERWISE] = "other",
    [REPLAY_MENDED] = "mended",
    [REPLAY_FAILED_OUTSIDE] = "outside",
};

static void print_failure(struct output *out, const struct failure *failure) {
    output_line(out, "  %s", failure->error.message);
    output_lines(out, 4, failure->traceback);
}

static void print_failure_verdict(struct output *out, const struct replay_result *result) {
    const struct replay_failure *failure = &result->failure;
    int64_t tick = failure->recorded.tick;
    if (failure->verdict && result->divergence)
        output_text(out, "\n");
    if (failure->verdict == REPLAY_FAILS_AGAIN) {
        output_line(out, "It fails in the same way, at tick %" PRId64 ":", failure->replayed.tick);
        print_failure(out, &failure->replayed);
    } else if (failure->verdict == REPLAY_FAILS_OTHERWISE) {
        output_line(out, "It fails in another way, at tick %" PRId64 ":", failure->replayed.tick);
        print_failure(out, &failure->replayed);
        output_line(out, "The recorded failure, at tick %" PRId64 ", was:", tick);
        output_line(out, "  %s", failure->recorded.error.message);
    } else if (failure->verdict == REPLAY_MENDED) {
        output_line(out,
                    "With the same inputs it runs %" PRId64
                    " ticks, and the failure at tick %" PRId64 " is gone:",
                    failure->ticks_tried, tick);
        output_line(out, "  %s", failure->recorded.error.message);
    } else if (failure->verdict == REPLAY_FAILED_OUTSIDE) {
        output_line(out,
                    "The session then failed outside the simulation, so that is not replayed:");
        output_line(out, "  %s", failure->recorded.error.message);
    }
}

static void print_outdated(struct output *out, const struct replay_result *result,
                           const char *command) {
    const struct divergence *found = result->outdated;
    const struct difference *first = found->differences.items;
    /* A failure's message is too long for the table. */
    json_t *failure = !first->entity && text_equal(first->field, "error")
                          ? json_loads(first->replayed, JSON_DECODE_ANY, NULL)
                          : NULL;
    output_text(out, "Outdated. ");
    if (json_is_string(failure))
        output_line(out, "First difference at tick %" PRId64 ": %s", found->tick,
                    json_string_value(failure));
    else
        divergence_print(out, found, "recorded", "replayed");
    json_decref(failure);
    output_text(out, "\nThis is expected, since behaviour has changed on purpose:\n");
    for (size_t i = 0; i < result->reasons.count; i++)
        output_line(out, "  %s", result->reasons.items[i]);
    output_line(out, "%s: %s", cli_rerecord_advice(result->scenario_refused), command);
}

/* Gives each `never` among the records to the open JSON array, or else prints it. */
static void report_nevers(struct output *out, struct writer *json, const struct bytes *records,
                          bool are_mended) {
    struct span rest = bytes_span(records);
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct invariant held;
    struct error error;
    char time[TIMES_TEXT_SIZE];
    for (struct record record; !record_take(&rest, &record); arena_reset(&arena)) {
        if (record_get(&record, &arena, &held, &error) || held.kind != INVARIANT_NEVER)
            continue;
        if (!json) {
            output_line(out,
                        are_mended ? "With the same inputs it keeps the invariant \"%s\", which "
                                     "was broken at %s: %s"
                                   : "It breaks the invariant \"%s\" at %s: %s",
                        held.name, times_format(held.at_us, time),
                        held.text ? held.text : "it held");
            continue;
        }
        writer_begin_object(json, NULL);
        writer_text(json, "name", held.name);
        writer_decimal(json, "at_ms", held.at_us, 3);
        writer_text(json, "detail", held.text);
        writer_end_object(json);
    }
    pool_release(&pool);
}

static void print_report(struct output *out, struct replay_report *report) {
    const struct replay_result *result = &report->result;
    int64_t ticks = result->ticks - result->first_tick;
    char hash[HASH_TEXT_SIZE];
    if (result->divergence)
        divergence_print(out, result->divergence, "recorded", "replayed");
    else if (result->outdated)
        print_outdated(out, result, bytes_text(&report->command));
    else
        output_printf(out, "Replayed %" PRId64 " tick%s%s%s: the same decisions%s, hash %s.\n",
                      ticks, plural(ticks), result->first_tick ? " since its load" : "",
                      report->status == STATUS_DAMAGED ? ", as far as it goes" : "",
                      result->drift_compared ? " and drift" : "", hash_format(result->hash, hash));
    report_nevers(out, NULL, &report->held, false);
    report_nevers(out, NULL, &report->mended, true);
    print_failure_verdict(out, result);
}

static void write_failure(struct writer *json, const char *key, const struct failure *failure) {
    if (!failure->error.status) {
        writer_null(json, key);
        return;
    }
    writer_begin_object(json, key);
    writer_int(json, "tick", failure->tick);
    writer_text(json, "error", failure->error.message);
    writer_text(json, "file", *failure->file ? failure->file : NULL);
    writer_int_or_null(json, "line", failure->line);
    writer_text(json, "traceback", *failure->traceback ? failure->traceback : NULL);
    writer_end_object(json);
}

static void write_report(struct writer *json, struct replay_report *report) {
    const struct replay_result *result = &report->result;
    char hash[HASH_TEXT_SIZE];
    writer_bool(json, "ok", !report->status);
    writer_text(json, "recording", report->name);
    writer_int(json, "ticks", result->ticks);
    writer_text(json, "hash", hash_format(result->hash, hash));
    writer_bool(json, "verified", result->compared && !result->outdated);
    divergence_write(json, "divergence", result->divergence);
    if (result->outdated) {
        writer_begin_object(json, "outdated");
        divergence_write_members(json, result->outdated);
        writer_begin_array(json, "reasons");
        for (size_t i = 0; i < result->reasons.count; i++)
            writer_text(json, NULL, result->reasons.items[i]);
        writer_end_array(json);
        writer_text(json, "command", bytes_text(&report->command));
        writer_end_object(json);
    } else {
        writer_null(json, "outdated");
    }
    if (result->failure.verdict) {
        writer_begin_object(json, "failure");
        writer_text(json, "verdict", verdict_names[result->failure.verdict]);
        write_failure(json, "recorded", &result->failure.recorded);
        write_failure(json, "replayed", &result->failure.replayed);
        writer_end_object(json);
    } else {
        writer_null(json, "failure");
    }
    writer_begin_array(json, "broken");
    report_nevers(NULL, json, &report->held, false);
    writer_end_array(json);
    writer_begin_array(json, "mended");
    report_nevers(NULL, json, &report->mended, true);
    writer_end_array(json);
    writer_text(json, "error",
                report->status && *report->error.message ? report->error.message : NULL);
}

static void add_case(struct junit *junit, struct replay_report *report) {
    const struct replay_result *result = &report->result;
    const struct divergence *found = replay_difference(result);
    struct bytes message = {0};
    struct bytes detail = {0};
    if (report->error.status && !result->divergence) {
        junit_add(junit, report->name, report->took_us, JUNIT_ERROR, report->error.message, NULL);
        return;
    }
    if (!replay_status(result)) {
        junit_add(junit, report->name, report->took_us, JUNIT_PASSED, NULL, NULL);
        return;
    }
    bytes_append_text(&message, result->outdated ? "outdated: " : "");
    replay_describe(&message, result);
    if (replay_fails(result))
        bytes_printf(&detail, "%s\n", result->failure.replayed.traceback);
    for (size_t i = 0; found && i < found->differences.count; i++) {
        const struct difference *difference = &found->differences.items[i];
        bytes_printf(&detail, "tick %" PRId64 ": %s %s: recorded %s, replayed %s\n", found->tick,
                     difference->entity ? difference->entity : "the session", difference->field,
                     difference->recorded, difference->replayed);
    }
    if (result->outdated)
        bytes_printf(&detail, "To record it again: %s\n", bytes_text(&report->command));
    junit_add(junit, report->name, report->took_us, result->outdated ? JUNIT_SKIPPED : JUNIT_FAILED,
              bytes_text(&message), bytes_text(&detail));
    bytes_release(&message);
    bytes_release(&detail);
}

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
                             .sectors = command->sectors,
                             .held = &report->held,
                             .mended = &report->mended};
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
    add_case(&command->junit, &report);
    command->failing +=
        replay_fails(&report.result) && !report.result.divergence && !report.error.status;
    if (cli->json && command->many) {
        struct writer *json = cli_json_list_add(&command->results);
        writer_begin_object(json, NULL);
        write_report(json, &report);
        writer_end_object(json);
    } else if (cli->json &&
               (has_result || report.result.compared || report.status == STATUS_DAMAGED)) {
        writer_begin_object(cli->json, NULL);
        write_report(cli->json, &report);
        output_end_json(cli->out, cli->json);
    } else if (has_result) {
        output_safe(cli->out, command->many ? name : "");
        output_text(cli->out, command->many ? ": " : "");
        print_report(cli->out, &report);
    }
    cli->out->keep |= has_result;
    output_flush(cli->out);
    if (report.status && *report.error.message)
        terminal_report("%s", report.error.message);
    note_status(command, report.status, replay_status(&report.result) == STATUS_FAILED);
    replay_release(&report.result);
    bytes_release(&report.command);
    bytes_release(&report.held);
    bytes_release(&report.mended);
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
