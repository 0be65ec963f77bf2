/* `troupe rerecord`: record sessions again from their inputs. */
#include "runtime/replay/rerecord.h"

#include "apps/cli/launch.h"
#include "apps/cli/outdated.h"
#include "apps/import/import.h"
#include "apps/text/plural.h"
#include "base/text.h"
#include "platform/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_NUMBER_DIGITS = 6 };

struct batch {
    struct cli *cli;
    struct content *edited;
    struct bake_cache cache;
    struct sector_source sectors;
    json_t *results; /* for --json */
    enum status worst;
};

/* What became of one recording. */
struct job {
    struct batch *batch;
    const char *operand;
    bool in_folder;
    struct recording original;
    struct rerecording rerecording;
    const char *skipped; /* why it needed nothing */
    struct bytes path;   /* of the new log, if there is one */
    struct session_result result;
    bool kept;
    struct error failure; /* of the new session, if the original had one too */
};

/* NAME.trp is followed by NAME.v2.trp, and that by NAME.v3.trp. `skip` passes over so many. */
static void put_successor(struct bytes *out, const char *path, long skip) {
    const char *name = file_name(path);
    const char *ending = strrchr(name, '.');
    ending = ending && ending != name ? ending : name + strlen(name);
    const char *digits = ending;
    while (digits > name && digits[-1] >= '0' && digits[-1] <= '9')
        digits--;
    bool numbered = digits < ending && ending - digits <= MOST_NUMBER_DIGITS && digits - name > 2 &&
                    !strncmp(digits - 2, ".v", 2);
    out->size = 0;
    bytes_printf(out, "%.*s.v%ld%s", (int)((numbered ? digits - 2 : ending) - path), path,
                 (numbered ? strtol(digits, NULL, 10) : 1) + 1 + skip, *ending ? ending : ".trp");
}

static bool exists(const char *path) {
    struct stat about;
    return lstat(path, &about) == 0;
}

static enum status choose_path(struct job *job, struct error *error) {
    const struct cli *cli = job->batch->cli;
    struct error irregular;
    if (cli_has(cli, "--log")) {
        bytes_append_text(&job->path, cli_text(cli, "--log"));
    } else if (job->original.store && cli_has(cli, "--replace")) {
        return error_set(error, STATUS_BAD_INPUT,
                         "--replace is for log files; a session stays until `troupe delete`");
    } else if (job->original.store) {
        return STATUS_OK;
    } else if (file_check_plain(job->operand, &irregular)) {
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is not a regular file; name the new log with --log", job->operand);
    } else if (cli_has(cli, "--replace")) {
        bytes_append_text(&job->path, job->operand);
    } else {
        long skip = 0;
        for (put_successor(&job->path, job->operand, 0); exists(bytes_text(&job->path));)
            put_successor(&job->path, job->operand, ++skip);
        if (skip && job->in_folder)
            job->skipped = "it has been recorded again already";
    }
    return job->path.failed ? error_no_memory(error) : STATUS_OK;
}

/* Replays it, to learn how far it is the same, and whether a folder's log needs anything. */
static enum status examine(struct job *job, int64_t *same_ticks, struct error *error) {
    const struct batch *batch = job->batch;
    struct log_reader *reader = job->original.reader;
    struct tick_progress progress = {.verb = "replaying",
                                     .tick_rate = log_reader_preamble(reader)->header.tick_rate};
    struct replay_def def = {
        .reader = reader, .progress = launch_progress(&progress), .sectors = batch->sectors};
    struct replay_result result;
    enum status status = replay_run(&def, &result, error);
    progress_clear(&progress.line);
    const struct divergence *found = replay_difference(&result);
    *same_ticks = found ? found->tick : result.ticks;
    if (batch->edited)
        *same_ticks = 0;
    if (result.scenario_refused && !batch->edited) {
        status = outdated_load_content(batch->cli, job->operand, &job->original,
                                       &job->rerecording.recorded, error);
    } else if (job->in_folder && result.divergence) {
        status = error_set(error, STATUS_FAILED,
                           "%s diverges at tick %" PRId64 " and is not outdated, so it was left; "
                           "name it to record it again even so",
                           job->operand, result.divergence->tick);
    } else if (job->in_folder && !result.outdated) {
        job->skipped = status ? NULL : "it is not outdated";
    } else if (status != STATUS_NEWER) {
        status = STATUS_OK; /* the new session meets whatever else is wrong, if it matters */
    }
    replay_release(&result);
    return status;
}

static enum status write_frame(void *context, const struct log_frame *frame, struct error *error) {
    struct output *file = context;
    output_write(file, frame->bytes.data, frame->bytes.size);
    if (output_stopped(file))
        return error_set(error, STATUS_IO, "%s: cannot write it: %s", file->path,
                         strerror(file->failure));
    return STATUS_OK;
}

static size_t lost_hook_calls(const struct job *job) {
    return rerecord_lost_hook_calls(&job->rerecording, &job->result);
}

static enum status run_session(struct job *job, struct session_def def, struct error *error) {
    struct tick_progress progress = {.verb = "recording", .tick_rate = def.content->tick_rate};
    def.progress = launch_progress(&progress);
    enum status status = session_run(&def, &job->result, error);
    progress_clear(&progress.line);
    bool session_failed = job->result.began && !error_is_no_memory(error) &&
                          (status == STATUS_FAILED || status == STATUS_BAD_INPUT);
    job->kept = !status || session_failed;
    if (!session_failed)
        return status;
    if (!job->rerecording.original_failed)
        return error_set(error, status, "%s: the new session failed: %s", job->operand,
                         error->message);
    job->failure = *error;
    return STATUS_OK;
}

/* The file appears only once it is whole, and takes the original's place only if it has it all. */
static enum status record_beside(struct job *job, struct session_def def, struct error *error) {
    struct output file;
    if (output_open(&file, bytes_text(&job->path), error))
        return error->status;
    file.discards_old = cli_has(job->batch->cli, "--replace");
    def.sink = (struct log_sink){write_frame, &file};
    enum status status = run_session(job, def, error);
    if (status && job->kept)
        error_set(error, status, "%s; to keep it even so, give --log FILE", error->message);
    if (!status && cli_has(job->batch->cli, "--replace") &&
        (job->rerecording.left_out.count || lost_hook_calls(job)))
        status = error_set(error, STATUS_FAILED,
                           "%s was not replaced, since the new recording would lack some of its "
                           "inputs; leave out --replace to have both",
                           job->operand);
    enum status closed = output_close(&file, status ? STATUS_FAILED : STATUS_OK, error);
    job->kept = !closed;
    return status ? status : closed;
}

static enum status record(struct job *job, struct error *error) {
    const struct batch *batch = job->batch;
    const struct cli *cli = batch->cli;
    struct session_def def = job->rerecording.def;
    def.sectors = batch->sectors;
    if (launch_read_options(cli, &def, NULL, error))
        return error->status;
    if (batch->edited)
        def.scenario = cli_text(cli, "--scenario");
    def.log_path = cli_text(cli, "--log");
    def.notify = terminal_notify;
    if (!job->original.store && !def.log_path)
        return record_beside(job, def, error);
    if (job->original.store && !cli_has(cli, "--no-db") &&
        store_open(cli_text(cli, "--db"), STORE_WRITE, &def.store, error))
        return error->status;
    enum status status = run_session(job, def, error);
    store_close(def.store);
    return status;
}

static enum status work(struct job *job, struct error *error) {
    int64_t same_ticks = 0;
    if (choose_path(job, error) || (!job->skipped && examine(job, &same_ticks, error)))
        return error->status;
    if (job->skipped)
        return STATUS_OK;
    if (rerecord_prepare(job->original.reader, job->batch->edited, same_ticks, &job->rerecording,
                         error))
        return error->status;
    const struct error *damage = &job->rerecording.damage;
    if (damage->status && cli_has(job->batch->cli, "--replace"))
        return error_set(error, STATUS_DAMAGED, "%s, so it was not replaced", damage->message);
    if (record(job, error))
        return error->status;
    if (damage->status)
        return error_set(error, STATUS_DAMAGED, "the new recording is whole, but %s",
                         damage->message);
    return STATUS_OK;
}

static json_t *job_json(struct job *job, enum status status, const struct error *error) {
    const struct session_result *result = &job->result;
    char hash[HASH_TEXT_SIZE];
    json_t *left_out = json_array();
    for (size_t i = 0; i < job->rerecording.left_out.count; i++) {
        const struct left_out *input = &job->rerecording.left_out.items[i];
        json_array_append_new(left_out, json_pack("{sI so so}", "tick", (json_int_t)input->tick,
                                                  "command", cli_json_text(input->command),
                                                  "reason", cli_json_text(input->reason)));
    }
    const char *failure = job->failure.status ? job->failure.message : NULL;
    return json_pack("{sb so so so so sI so so sI so}", "ok", !status, "recording",
                     cli_json_text(job->operand), "skipped", cli_json_text(job->skipped), "log",
                     cli_json_text(job->kept && job->path.size ? bytes_text(&job->path) : NULL),
                     "session", result->session ? json_integer(result->session) : json_null(),
                     "ticks", (json_int_t)result->ticks, "hash",
                     cli_json_text(job->kept ? hash_format(result->hash, hash) : NULL),
                     "commands_left_out", left_out, "hook_calls_left_out",
                     (json_int_t)(result->began ? lost_hook_calls(job) : 0), "error",
                     cli_json_text(status ? error->message : failure));
}

static void print_job(struct output *out, struct job *job) {
    const struct session_result *result = &job->result;
    char hash[HASH_TEXT_SIZE];
    if (job->skipped)
        output_line(out, "%s: skipped, since %s.", job->operand, job->skipped);
    if (!job->kept)
        return;
    output_safe(out, job->operand);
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
    size_t lost = lost_hook_calls(job);
    if (lost)
        output_line(out,
                    "  Left out: what %zu call%s of the host's C hooks did, which no longer fits "
                    "its tick. Only the host can record that again.",
                    lost, plural((int64_t)lost));
}

static void note_failure(struct batch *batch, enum status status, const struct error *error) {
    terminal_report("%s", error->message);
    if (!batch->worst || batch->worst == STATUS_OUTDATED)
        batch->worst = status;
}

static void rerecord_one(struct batch *batch, const char *operand, bool in_folder) {
    struct job job = {.batch = batch, .operand = operand, .in_folder = in_folder};
    struct error error = {0};
    enum status status = recording_open(batch->cli, operand, &job.original, &error);
    if (!status)
        status = work(&job, &error);
    status = recording_close(&job.original, status, &error);
    if (batch->results)
        json_array_append_new(batch->results, job_json(&job, status, &error));
    else
        print_job(batch->cli->out, &job);
    output_flush(batch->cli->out);
    if (status)
        note_failure(batch, status, &error);
    rerecord_release(&job.rerecording);
    bytes_release(&job.path);
}

static bool rerecord_if_log(void *context, const char *path) {
    bool is_log = recording_file_is_log(path);
    if (is_log)
        rerecord_one(context, path, true);
    return is_log;
}

static enum status check_options(const struct cli *cli, struct error *error) {
    const char *log = cli_text(cli, "--log");
    if (cli_exclusive(cli, "--log", "--replace", error))
        return error->status;
    if (!log && cli_has(cli, "--no-db"))
        return error_set(error, STATUS_BAD_INPUT, "--no-db needs --log FILE");
    if (log && (cli->operand_count > 1 || recording_is_folder(cli->operands[0])))
        return error_set(error, STATUS_BAD_INPUT, "--log takes only one recording");
    return log ? cli_check_target(cli, log, error) : STATUS_OK;
}

static enum status load_edited(struct batch *batch, struct error *error) {
    const char *scenario = cli_text(batch->cli, "--scenario");
    if (!scenario)
        return STATUS_OK;
    if (content_load(scenario, &mesh_importer, &batch->edited, error) ||
        launch_check_targets(batch->cli, batch->edited, error))
        return error->status;
    return STATUS_OK;
}

static enum status run(struct cli *cli, struct error *error) {
    struct batch batch = {.cli = cli};
    if (check_options(cli, error) ||
        acoustic_options_read(cli, &batch.cache, &batch.sectors, error) ||
        load_edited(&batch, error)) {
        content_destroy(batch.edited);
        return error->status;
    }
    if (cli_has(cli, "--json"))
        batch.results = json_array();
    for (int i = 0; i < cli->operand_count; i++) {
        struct error failure;
        if (!recording_is_folder(cli->operands[i]))
            rerecord_one(&batch, cli->operands[i], false);
        else if (recording_visit_folder(cli->operands[i], rerecord_if_log, &batch, &failure))
            note_failure(&batch, failure.status, &failure);
    }
    if (batch.results)
        output_json(cli->out,
                    json_pack("{sb so}", "ok", !batch.worst, "recordings", batch.results));
    cli->out->keep = true;
    content_destroy(batch.edited);
    return batch.worst;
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
