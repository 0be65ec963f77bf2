/* `troupe shrink`: write the fewest inputs that repeat a recording's failure. */
#include "apps/cli/launch.h"
#include "apps/shrink/recorded.h"
#include "apps/text/times.h"
#include "platform/file.h"
#include "platform/program/process.h"
#include "runtime/recorder/overwrite.h"

enum {
    MOST_TRIALS = 1000000000,
    MOST_MEMORY_MB = SIZE_MAX > UINT32_MAX ? 10000000 : 4000,
    MOST_PRINTED_INPUTS = 20,
};

struct shrink_call {
    struct cli *cli;
    const char *name; /* of the recording */
    const struct log_preamble *preamble;
    struct recorded_failure failure;
    struct shrink_def def;
    struct shrink_result result;
    struct bytes save_path;
};

static void show_progress(void *context, struct shrink_progress progress) {
    struct shrink_call *call = context;
    progress_show(&call->cli->progress,
                  "shrinking: %zu of %zu inputs left, after %" PRId64 " trials", progress.inputs,
                  call->def.trial.inputs.count, progress.trials);
}

static enum status read_options(struct shrink_call *call, struct error *error) {
    struct cli *cli = call->cli;
    struct shrink_def *def = &call->def;
    *def = (struct shrink_def){.progress = show_progress, .context = call};
    if (cli_require(cli, "-o", error) || launch_read_jobs(cli, &def->jobs, error) ||
        cli_integer(cli, "--trials", 1, MOST_TRIALS, &def->most_trials, error) ||
        cli_time(cli, "--time", &def->most_us, error) ||
        cli_time(cli, "--timeout", &def->trial.timeout_us, error) ||
        cli_integer(cli, "--memory", 1, MOST_MEMORY_MB, &def->trial.memory_mb, error))
        return error->status;
    if (cli_has(cli, "--time") && !def->most_us)
        return error_set(error, STATUS_BAD_INPUT, "--time must be above 0");
    if (def->most_us && !def->most_trials)
        def->most_trials = MOST_TRIALS;
    return cli_read_cache(cli, &def->trial.session.sectors, error);
}

/* The scenario on disk may no longer load, so this also goes by the names in the recording. */
static enum status check_target(const struct shrink_call *call, const char *path,
                                struct error *error) {
    const char *scenario = call->preamble->about.scenario;
    struct bytes file = {0};
    bool clashes = false;
    for (size_t i = 0; scenario && !clashes && i < call->preamble->sources.count; i++) {
        const char *name = call->preamble->sources.items[i].name;
        int folder_size = path_is_absolute(name) ? 0 : (int)(file_name(scenario) - scenario);
        file.size = 0;
        bytes_printf(&file, "%.*s%s", folder_size, scenario, name);
        clashes = overwrite_clashes(path, bytes_text(&file), OVERWRITE_IF_PRESENT);
    }
    bytes_release(&file);
    if (clashes)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: this is one of the scenario's files; write to another", path);
    return call->cli->scenario ? overwrite_check_scenario(path, call->cli->scenario, error)
                               : STATUS_OK;
}

static enum status open_recording(struct shrink_call *call, struct error *error) {
    struct cli *cli = call->cli;
    struct error ignored;
    if (cli_open_recording(cli, cli->operands[0], RECORDING_LOG, error))
        return error->status;
    call->name = log_reader_name(cli->recording.reader);
    call->preamble = log_reader_preamble(cli->recording.reader);
    const char *scenario = call->preamble->about.scenario;
    if (scenario && !file_check_plain(scenario, &ignored))
        cli_load_scenario(cli, scenario, &ignored);
    if (check_target(call, cli_text(cli, "-o"), error))
        return error->status;
    if (recorded_failure_open(&cli->recording, cli_has(cli, "--no-expect"), &call->failure, error))
        return error->status;
    if (call->failure.soak_timeout_us && !cli_has(cli, "--timeout"))
        call->def.trial.timeout_us = call->failure.soak_timeout_us;
    return STATUS_OK;
}

/* Sets `*exists` to whether the recording has such a start. */
static enum status define(struct shrink_call *call, enum recorded_start start, bool *exists,
                          struct error *error) {
    struct cli *cli = call->cli;
    struct bake_result baked;
    enum status status =
        recorded_failure_define(&call->failure, start, cli->scenario, &call->def, error);
    *exists = status != STATUS_FAILED;
    if (status)
        return *exists ? status : STATUS_OK;
    status = bake_ahead(&call->def.trial.session, cli_begin_bake(cli), &baked, error);
    cli_end_bake(cli, &baked);
    call->def.stop = signals_catch_stop();
    return status;
}

/* ---- Choosing the cause */

/* A crash or a timeout leaves no record, so only running the inputs again can tell which it was. */
static enum status find_unrecorded_cause(struct shrink_call *call, struct error *error) {
    bool exists = false;
    if (define(call, RECORDED_FROM_START, &exists, error) ||
        (!exists && define(call, RECORDED_FROM_RELOAD, &exists, error)))
        return error->status;
    struct trial_def def = call->def.trial;
    struct trial_result result;
    def.replays = true;
    if (!exists || trial_run(&def, call->def.stop, &result, error))
        return exists ? error->status : STATUS_OK;
    for (size_t i = 0; i < result.causes.count; i++)
        if (result.causes.items[i].kind != CAUSE_EXPECT)
            causes_add(&call->failure.causes, &result.causes.items[i]);
    return STATUS_OK;
}

static enum status refuse_passed(const struct shrink_call *call, struct error *error) {
    const struct recorded_failure *failure = &call->failure;
    char time[TIMES_TEXT_SIZE];
    if (call->def.stop && *call->def.stop)
        return error_set(error, STATUS_FAILED, "interrupted before the failure was repeated");
    if (!failure->extent.end)
        return error_set(
            error, STATUS_DAMAGED,
            "%s ends early, at %s, and the inputs that it has do not fail. A crash can lose the "
            "last of them; after a timeout, give the same --timeout",
            call->name,
            times_format(tick_start_us(failure->extent.ticks, call->preamble->header.tick_rate),
                         time));
    return error_set(error, STATUS_BAD_INPUT, "%s did not fail, so there is nothing to shrink%s",
                     call->name,
                     failure->held.count ? "; to shrink a `sometimes`, name it with --cause" : "");
}

static enum status refuse_unknown(const struct shrink_call *call, const char *name,
                                  struct error *error) {
    const struct recorded_failure *failure = &call->failure;
    struct bytes list = {0};
    for (size_t i = 0; i < failure->causes.count; i++)
        bytes_printf(&list, "; %zu is %.120s", i + 1, failure->causes.items[i].what);
    for (size_t i = 0; i < failure->held.count; i++)
        bytes_printf(&list, "; \"%s\" held", failure->held.items[i].key);
    error_set(error, STATUS_BAD_INPUT, "%s has no cause \"%.200s\"%s", call->name, name,
              list.size ? bytes_text(&list) : ": it did not fail, and no `sometimes` held");
    bytes_release(&list);
    return error->status;
}

static enum status choose_cause(struct shrink_call *call, struct error *error) {
    const struct recorded_failure *failure = &call->failure;
    const char *name = cli_text(call->cli, "--cause");
    bool is_known = name ? recorded_failure_find(failure, name) != NULL : failure->causes.count > 0;
    if (!is_known && !failure->extent.end && find_unrecorded_cause(call, error))
        return error->status;
    const struct cause *cause = name ? recorded_failure_find(failure, name) : failure->causes.items;
    if (!cause)
        return refuse_unknown(call, name, error);
    if (!cause->kind)
        return refuse_passed(call, error);
    call->def.trial.goal = *cause;
    return STATUS_OK;
}

/* ---- Shrinking */

static enum status name_save(struct shrink_call *call, struct error *error) {
    const char *path = call->cli->out->path;
    call->def.save = NULL;
    if (!call->failure.save_file.size)
        return STATUS_OK;
    if (!call->cli->out->temporary)
        return error_set(error, STATUS_BAD_INPUT,
                         "these inputs need a save beside them, so -o must name a plain file");
    call->save_path.size = 0;
    bytes_printf(&call->save_path, "%s.save", path);
    call->def.save = bytes_text(&call->save_path);
    if (call->save_path.failed)
        return error_no_memory(error);
    if (cli_check_target(call->cli, call->def.save, error))
        return error->status;
    return check_target(call, call->def.save, error);
}

static enum status shrink(struct shrink_call *call, struct error *error) {
    static const enum recorded_start starts[] = {RECORDED_FROM_START, RECORDED_FROM_RELOAD};
    struct shrink_result *result = &call->result;
    for (size_t i = 0; result->end == SHRINK_UNREPEATED && i < COUNT_OF(starts); i++) {
        bool exists = false;
        if (i && !call->failure.reload_tick.set)
            break;
        pool_release(&result->pool);
        if (define(call, starts[i], &exists, error) ||
            (exists && (name_save(call, error) || shrink_run(&call->def, result, error))))
            return error->status;
    }
    if (result->repeats)
        return STATUS_OK;
    if (result->end == SHRINK_STOPPED)
        return error_set(error, STATUS_FAILED, "interrupted before the failure was repeated");
    return recorded_failure_explain(&call->failure, &call->def.trial.goal, error);
}

/* ---- The report */

static const char *scenario_state(const struct shrink_call *call) {
    const char *scenario = call->preamble->about.scenario;
    if (!call->failure.is_edited)
        return "same";
    return scenario && file_exists(scenario) ? "changed" : "gone";
}

static void write_cause(struct writer *json, const struct cause *cause) {
    writer_text(json, "kind", cause_kind_name(cause->kind));
    writer_text(json, "what", cause->what);
    if (cause->at_us.set)
        writer_decimal(json, "at_ms", cause->at_us.value, 3);
    else
        writer_null(json, "at_ms");
}

static void write_report(const struct shrink_call *call, struct output *out, const char *path,
                         const char *command) {
    static const char *const ends[] = {[SHRINK_FINISHED] = "finished",
                                       [SHRINK_EXHAUSTED] = "budget",
                                       [SHRINK_STOPPED] = "interrupted"};
    const struct shrink_result *result = &call->result;
    struct writer *json = call->cli->json;
    writer_begin_object(json, NULL);
    write_cause(json, &result->cause);
    writer_int(json, "seed", (int64_t)call->def.trial.session.seed);
    writer_text(json, "inputs", path);
    writer_text(json, "save", call->def.save);
    writer_text(json, "command", command);
    writer_int(json, "before", (int64_t)(call->def.trial.inputs.count + call->failure.refused));
    writer_int(json, "after", (int64_t)result->inputs.count);
    writer_int(json, "trials", result->trials);
    writer_text(json, "end", ends[result->end]);
    writer_text(json, "scenario", call->preamble->about.scenario);
    writer_text(json, "scenario_file", scenario_state(call));
    writer_begin_array(json, "causes");
    for (size_t i = 0; i < call->failure.causes.count; i++) {
        writer_begin_object(json, NULL);
        write_cause(json, &call->failure.causes.items[i]);
        writer_end_object(json);
    }
    writer_end_array(json);
    output_end_json(out, json);
}

static void print_save(const struct shrink_call *call, struct output *out) {
    const struct session_def *session = &call->def.trial.session;
    const char *scenario = call->preamble->about.scenario;
    bool has_changed = text_equal(scenario_state(call), "changed");
    char time[TIMES_TEXT_SIZE];
    if (session->fork_tick)
        output_line(
            out, "The inputs start from the state at %s, which is in %s.",
            times_format(tick_start_us(session->fork_tick, session->content->tick_rate), time),
            call->def.save);
    if (!call->failure.is_edited)
        return;
    output_line(out, "%s %s, so %s holds the scenario as it was recorded.",
                scenario ? scenario : "The scenario",
                has_changed ? "has changed" : "is gone, or is in another folder", call->def.save);
    if (has_changed)
        output_line(out, "To try the scenario as it is now, add its path to the command.");
}

static void print_report(const struct shrink_call *call, struct output *out, const char *path,
                         const char *command) {
    const struct shrink_result *result = &call->result;
    const struct causes *causes = &call->failure.causes;
    size_t before = call->def.trial.inputs.count + call->failure.refused;
    char time[TIMES_TEXT_SIZE];
    if (result->cause.at_us.set)
        output_line(out, "At %s, %s", times_format(result->cause.at_us.value, time),
                    result->cause.what);
    else
        output_line(out, "%s", result->cause.what);
    output_line(out, "Shrank %zu input%s to %zu in %" PRId64 " trial%s, and wrote %s%s", before,
                plural((int64_t)before), result->inputs.count, result->trials,
                plural(result->trials), path, result->inputs.count ? "." : ". It needs no input.");
    struct bytes lines = {0};
    if (call->cli->out->path && result->inputs.count <= MOST_PRINTED_INPUTS)
        trial_inputs_put(&lines, result->inputs);
    output_lines(out, 2, bytes_text(&lines));
    bytes_release(&lines);
    if (result->end == SHRINK_EXHAUSTED)
        output_line(out, "The budget ran out, so fewer may do; raise it with --trials or --time.");
    print_save(call, out);
    output_line(out, "To see it again:");
    output_lines(out, 2, command);
    for (size_t i = 0; i < causes->count; i++)
        if (!cause_is_same(&causes->items[i], &result->cause))
            output_line(out, "The session also failed with this, which --cause %zu shrinks: %s",
                        i + 1, causes->items[i].what);
}

static enum status write_save(const struct shrink_call *call, struct error *error) {
    struct output out;
    if (!call->def.save)
        return STATUS_OK;
    if (output_open(&out, call->def.save, error))
        return error->status;
    output_write(&out, call->failure.save_file.data, call->failure.save_file.size);
    return output_close(&out, STATUS_OK, error);
}

/* The report goes to standard error if the inputs go to standard output. */
static enum status deliver(struct shrink_call *call, struct error *error) {
    struct cli *cli = call->cli;
    const char *path = cli->out->path ? cli->out->path : "/dev/stdin";
    struct output report = {.stream = cli->out->path ? stdout : stderr};
    struct bytes text = {0};
    if (write_save(call, error))
        return error->status;
    trial_inputs_put(&text, call->result.inputs);
    output_drain(cli->out, &text);
    output_flush(cli->out);
    cli->out->keep = true;
    shrink_put_command(&text, &call->def, &call->result, path);
    if (!output_stopped(cli->out))
        (cli->json ? write_report : print_report)(call, &report, path, bytes_text(&text));
    bytes_release(&text);
    if (output_close(&report, STATUS_OK, error))
        return error->status;
    if (call->result.end == SHRINK_STOPPED)
        return error_set(error, STATUS_FAILED, "interrupted; %s has the best so far", path);
    if (call->failure.damage.status && !cli->recording.running && !call->failure.soaked)
        return error_set(error, STATUS_DAMAGED, "the result is whole, but %s",
                         call->failure.damage.message);
    return STATUS_OK;
}

static enum status run(struct cli *cli, struct error *error) {
    struct shrink_call *call = pool_try_alloc(&cli->pool, sizeof *call);
    if (!call)
        return error_no_memory(error);
    call->cli = cli;
    enum status status = STATUS_OK;
    if (read_options(call, error) || open_recording(call, error) || choose_cause(call, error) ||
        shrink(call, error))
        status = error->status;
    progress_clear(&cli->progress);
    if (!status)
        status = deliver(call, error);
    pool_release(&call->result.pool);
    bytes_release(&call->save_path);
    recorded_failure_release(&call->failure);
    return status;
}

const struct cli_command cli_shrink_command = {
    .name = "shrink",
    .summary = "write the fewest inputs that repeat a recording's failure",
    .usage = "RECORDING -o FILE [OPTIONS]",
    .description =
        "Takes the commands and stalls of a session that failed, and finds the fewest, earliest "
        "and simplest that still fail with the same cause. It writes them as JSON Lines for "
        "--inputs, and prints the `troupe run` command that repeats the failure. If that needs a "
        "save, it is written to FILE.save. Ctrl-C writes the best so far.\n"
        "The exit status is 1 if the failure does not repeat, and 2 if the session did not fail.",
    .examples = {"troupe shrink last -o bug.jsonl",
                 "troupe shrink monday/seed-17.trp --cause 2 -o bug.jsonl",
                 "troupe shrink played.trp --cause 'the safe opens' -o walkthrough.jsonl"},
    .options = {{"-o", "FILE", "write the inputs to FILE", NULL, "--output"},
                {"--cause", "N|NAME", "shrink this cause or `sometimes`, not the first cause", NULL,
                 NULL},
                CLI_OPTION_NO_EXPECT,
                {"--trials", "N", "stop after this many trials", NULL, NULL},
                {"--time", "TIME", "stop after this long", NULL, NULL},
                {"--jobs", "N", "run this many trials at once, not one for each core", NULL, "-j"},
                {"--timeout", "TIME", "end a trial that takes longer; 0 for never", "600", NULL},
                {"--memory", "MB", "end a trial that needs more address space", NULL, NULL},
                CLI_OPTION_DB,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
