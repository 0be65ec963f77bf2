/* `troupe audit`: run a scenario in several ways, which must all decide the same. */
#include "runtime/replay/replay.h"

#include "apps/cli/launch.h"
#include "apps/text/divergence_report.h"

/* Without a duration, the session runs for this long after its last command. */
enum { DEFAULT_TAIL_S = 120 };

struct audit_command {
    struct cli *cli;
    struct session_def def;
    struct seed_range seeds;
    struct cli_json_list checks;
    int64_t failures;
};

static void report(void *context, const struct audit_finding *finding) {
    struct audit_command *command = context;
    struct cli *cli = command->cli;
    const struct divergence *divergence = finding->diff.divergence;
    bool passed = audit_passed(finding);
    command->failures += !passed;
    progress_clear(&cli->progress);
    if (cli->json) {
        struct writer *json = cli_json_list_add(&command->checks);
        writer_begin_object(json, NULL);
        writer_text(json, "name", finding->name);
        writer_int(json, "seed", (int64_t)command->def.seed);
        writer_bool(json, "ok", passed);
        writer_int(json, "ticks", finding->diff.ticks);
        writer_bool(json, "drift_differs", finding->diff.asides[DIFF_DRIFT]);
        divergence_write(json, "divergence", divergence);
        writer_end_object(json);
        return;
    }
    /* With many seeds, only the differences are listed. */
    if (command->seeds.count > 1 && passed)
        return;
    output_printf(cli->out, "%-9s %s: %" PRId64 " tick%s the same%s\n", passed ? "ok" : "DIFFERENT",
                  finding->description, finding->diff.ticks, plural(finding->diff.ticks),
                  passed || divergence ? "" : ", but not their drift");
    if (divergence)
        divergence_print(cli->out, divergence, "first", "other");
    output_flush(cli->out);
}

static enum status audit(struct audit_command *command, struct error *error) {
    struct cli *cli = command->cli;
    struct session_def *def = &command->def;
    def->progress = cli_show_ticks(cli, "auditing", def->content->tick_rate);
    enum status status = STATUS_OK;
    for (uint64_t i = 0; !status && i < command->seeds.count; i++) {
        int64_t failures_before = command->failures;
        def->seed = command->seeds.first + i;
        status = audit_run(def, report, command, error);
        progress_clear(&cli->progress);
        const char *verdict = command->failures > failures_before ? "DIFFERENT" : "ok";
        if (command->seeds.count > 1 && !cli->json)
            output_line(cli->out, "%-9s seed %" PRIu64, status ? "FAILED" : verdict, def->seed);
        output_flush(cli->out);
    }
    if (cli->json) {
        writer_begin_object(cli->json, NULL);
        writer_bool(cli->json, "ok", !status && !command->failures);
        writer_int(cli->json, "ticks", def->ticks.value);
        cli_json_list_end(&command->checks, cli->json, "checks");
        output_end_json(cli->out, cli->json);
    }
    cli->out->keep = true;
    return !status && command->failures ? STATUS_FAILED : status;
}

static struct maybe_int default_ticks(const struct session_def *def) {
    const struct commands lists[] = {def->content->script, def->inputs};
    int64_t last_us = def->stalls.count ? def->stalls.items[def->stalls.count - 1].at_us : 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i].count)
            last_us = fixed_max(last_us, lists[i].items[lists[i].count - 1].at_us);
    return session_ticks_for(def->content, SOME_INT(last_us + DEFAULT_TAIL_S * SECOND_US));
}

static enum status run(struct cli *cli, struct error *error) {
    struct audit_command command = {.cli = cli};
    struct session_def *def = &command.def;
    if (launch_define(cli, cli->operands[0], def, error))
        return error->status;
    if (!def->ticks.set)
        def->ticks = default_ticks(def);
    command.seeds = (struct seed_range){def->seed, 1};
    if (launch_read_seeds(cli, &command.seeds, error))
        return error->status;
    if (!def->ticks.value)
        return error_set(error, STATUS_BAD_INPUT,
                         "a session of no ticks leaves nothing to compare; give a longer "
                         "--duration");
    return audit(&command, error);
}

const struct cli_command cli_audit_command = {
    .name = "audit",
    .summary = "hunt nondeterminism in a scenario",
    .usage = "SCENARIO [OPTIONS]",
    .description =
        "Runs the scenario once, and then again in six ways: as it was, on three threads, restored "
        "from snapshots, with cold caches, and at two other frame rates. Every tick's decisions, "
        "and the drift, must be the same. It stores nothing. A scenario with no duration runs "
        "until two minutes after its last command.\n"
        "The exit status is 1 if any way differs.",
    .examples = {"troupe audit examples/plaza.yaml",
                 "troupe audit level.yaml --seeds 20 --duration 5:00"},
    .options = {CLI_OPTION_SEED, CLI_OPTION_SEEDS, CLI_OPTION_DURATION, CLI_OPTION_INPUTS,
                CLI_OPTION_JSON, CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
