/* `troupe rerecord`: record sessions again from their inputs. */
#include "apps/cli/launch.h"
#include "runtime/replay/rerecord_file.h"

struct rerecord_command {
    struct cli *cli;
    struct rerecord_options options;
    struct output draft;
    struct cli_json_list results;
    enum status worst;
};

static enum status write_frame(void *draft, const struct log_frame *frame, struct error *error) {
    output_write(draft, frame->bytes.data, frame->bytes.size);
    return output_stopped(draft) ? output_explain(draft, error) : STATUS_OK;
}

static enum status open_draft(void *context, const char *path, struct log_sink *sink,
                              struct error *error) {
    struct rerecord_command *command = context;
    enum status status = output_open(&command->draft, path, error);
    command->draft.discards_old = command->options.replace;
    *sink = (struct log_sink){write_frame, &command->draft};
    return status;
}

static enum status close_draft(void *context, bool keep, struct error *error) {
    struct rerecord_command *command = context;
    return output_close(&command->draft, keep ? STATUS_OK : STATUS_FAILED, error);
}

static void write_json(struct writer *json, struct rerecord_job *job, const char *name,
                       const struct error *error) {
    const struct error *failure = error ? error : &job->failure;
    char hash[HASH_TEXT_SIZE];
    writer_begin_object(json, NULL);
    writer_bool(json, "ok", !error);
    writer_text(json, "recording", name);
    writer_text(json, "skipped", job->skipped);
    writer_text(json, "log", job->kept && job->path.size ? bytes_text(&job->path) : NULL);
    writer_int_or_null(json, "session", job->result.session);
    writer_int(json, "ticks", job->result.ticks);
    writer_text(json, "hash", job->kept ? hash_format(job->result.hash, hash) : NULL);
    writer_begin_array(json, "commands_left_out");
    for (size_t i = 0; i < job->rerecording.left_out.count; i++) {
        const struct left_out *input = &job->rerecording.left_out.items[i];
        writer_begin_object(json, NULL);
        writer_int(json, "tick", input->tick);
        writer_text(json, "command", input->command);
        writer_text(json, "reason", input->reason);
        writer_end_object(json);
    }
    writer_end_array(json);
    writer_int(json, "hook_calls_left_out", job->lost_hook_calls);
    writer_text(json, "error", failure->status ? failure->message : NULL);
    writer_end_object(json);
}

static void print_text(struct output *out, struct rerecord_job *job, const char *name) {
    const struct session_result *result = &job->result;
    char hash[HASH_TEXT_SIZE];
    if (job->skipped)
        output_line(out, "%s: skipped, since %s.", name, job->skipped);
    if (!job->kept)
        return;
    output_safe(out, name);
    output_text(out, ": recorded again as ");
    if (result->session)
        output_printf(out, "session %" PRId64 "%s", result->session, job->path.size ? " and " : "");
    output_line(out, "%s, %" PRId64 " tick%s, hash %s.", bytes_text(&job->path), result->ticks,
                plural(result->ticks), hash_format(result->hash, hash));
    if (job->rerecording.original_failed)
        output_line(out, "  The original failed, and this one %s%s",
                    job->failure.status ? "does too: " : "does not.", job->failure.message);
    for (size_t i = 0; i < job->rerecording.left_out.count; i++) {
        const struct left_out *input = &job->rerecording.left_out.items[i];
        output_line(out, "  Left out at tick %" PRId64 ": %s: %s", input->tick, input->command,
                    input->reason);
    }
    int64_t lost = job->lost_hook_calls;
    if (lost)
        output_line(out,
                    "  Left out: what %" PRId64
                    " call%s of the host's C hooks did, which no longer fits "
                    "its tick. Only the host can record that again.",
                    lost, plural(lost));
}

static void note_failure(struct rerecord_command *command, const struct error *error) {
    terminal_report("%s", error->message);
    if (!command->worst || command->worst == STATUS_OUTDATED)
        command->worst = error->status;
}

static enum status rerecord(struct cli *cli, struct rerecord_job *job, struct error *error) {
    struct session_def *def = &job->rerecording.def;
    int64_t tick_rate = log_reader_preamble(job->original->reader)->header.tick_rate;
    enum status status = rerecord_job_plan(job, cli_show_ticks(cli, "replaying", tick_rate), error);
    progress_clear(&cli->progress);
    if (status && job->scenario_refused)
        return cli_advise_rerecord(cli, job->original, true, error);
    if (status || job->skipped)
        return status;
    if (launch_read_options(cli, def, error))
        return error->status;
    def->progress = cli_show_ticks(cli, "recording", def->content->tick_rate);
    status = rerecord_job_run(job, error);
    progress_clear(&cli->progress);
    return status;
}

static void rerecord_one(struct rerecord_command *command, const char *name, bool in_folder) {
    struct cli *cli = command->cli;
    struct rerecord_job job = {
        .options = &command->options, .original = &cli->recording, .in_folder = in_folder};
    struct error error = {0};
    enum status status = cli_open_recording(cli, name, RECORDING_LOG, &error);
    if (!status)
        status = rerecord(cli, &job, &error);
    status = recording_close(&cli->recording, status, &error);
    if (cli->json)
        write_json(cli_json_list_add(&command->results), &job, name, status ? &error : NULL);
    else
        print_text(cli->out, &job, name);
    output_flush(cli->out);
    if (status)
        note_failure(command, &error);
    rerecord_job_release(&job);
}

static void rerecord_in_folder(void *command, const char *path) {
    rerecord_one(command, path, true);
}

static enum status read_options(struct cli *cli, struct rerecord_options *options,
                                struct error *error) {
    *options = (struct rerecord_options){.edited_path = cli_text(cli, "--scenario"),
                                         .log_path = cli_text(cli, "--log"),
                                         .database =
                                             cli_has(cli, "--no-db") ? NULL : cli_text(cli, "--db"),
                                         .replace = cli_has(cli, "--replace"),
                                         .notify = terminal_notify};
    if (cli_exclusive(cli, "--log", "--replace", error))
        return error->status;
    if (!options->log_path && !options->database)
        return error_set(error, STATUS_BAD_INPUT, "--no-db needs --log FILE");
    if (options->log_path && (cli->operand_count > 1 || recording_is_folder(cli->operands[0])))
        return error_set(error, STATUS_BAD_INPUT, "--log takes only one recording");
    if (cli_check_target(cli, options->log_path, error) ||
        cli_read_cache(cli, &options->sectors, error) ||
        cli_load_scenario(cli, options->edited_path, error))
        return error->status;
    options->edited = cli->scenario;
    return options->edited ? launch_check_targets(cli, options->edited, error) : STATUS_OK;
}

static enum status run(struct cli *cli, struct error *error) {
    struct rerecord_command command = {.cli = cli};
    if (read_options(cli, &command.options, error))
        return error->status;
    command.options.draft = (struct rerecord_draft){open_draft, close_draft, &command};
    for (int i = 0; i < cli->operand_count; i++) {
        const char *name = cli->operands[i];
        struct error failure;
        if (!recording_is_folder(name))
            rerecord_one(&command, name, false);
        else if (recording_visit_logs(name, NULL, rerecord_in_folder, &command, &failure))
            note_failure(&command, &failure);
    }
    if (cli->json) {
        writer_begin_object(cli->json, NULL);
        writer_bool(cli->json, "ok", !command.worst);
        cli_json_list_end(&command.results, cli->json, "recordings");
        output_end_json(cli->out, cli->json);
    }
    cli->out->keep = true;
    return command.worst;
}

const struct cli_command cli_rerecord_command = {
    .name = "rerecord",
    .summary = "record outdated recordings again from their inputs",
    .usage = "RECORDING... [OPTIONS]",
    .description =
        "Runs each recording's scenario again with its seed, length, commands, stalls and label, "
        "and records what this release makes of them. A RECORDING is a session's number, `last`, a "
        "log file, or a folder, which stands for its outdated logs.\n"
        "The original stays. NAME.trp gets NAME.v2.trp beside it, and a session gets a new session "
        "in its database.",
    .examples = {"troupe rerecord bug.trp", "troupe rerecord replays/ --replace",
                 "troupe rerecord 3 --scenario mended.yaml"},
    .options = {{"--replace", NULL, "put each new log in the place of its original", NULL, NULL},
                {"--log", "FILE", "write the new log to this file", NULL, NULL},
                {"--scenario", "FILE", "use this edited scenario and its script instead", NULL,
                 NULL},
                CLI_OPTION_DURATION,
                CLI_OPTION_NO_AUDIO,
                CLI_OPTION_DB,
                CLI_OPTION_NO_DB,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
