/* `troupe fork`: go on from a moment of a recording with other inputs. */
#include "runtime/fork.h"

#include "apps/cli/launch.h"
#include "apps/text/times.h"

/* --at rounds up to a tick, as the time of a command does. */
static enum status read_tick(const struct cli *cli, int64_t tick_rate, int64_t *tick,
                             struct error *error) {
    int64_t at_us = 0;
    if (cli_tick(cli, tick_rate, tick, error) || cli_time(cli, "--at", &at_us, error))
        return error->status;
    if (cli_has(cli, "--at"))
        *tick = tick_at_or_after(at_us, tick_rate);
    return STATUS_OK;
}

static enum status check_options(const struct cli *cli, const struct session_def *def,
                                 struct error *error) {
    char fork_time[TIMES_TEXT_SIZE];
    char input_time[TIMES_TEXT_SIZE];
    times_format(tick_start_us(def->fork_tick, def->content->tick_rate), fork_time);
    struct maybe_int early_us = fork_early_input_us(def);
    if (early_us.set)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: an input at %s comes before the fork at %s; `at` counts from the "
                         "start of the session",
                         cli_text(cli, "--inputs"), times_format(early_us.value, input_time),
                         fork_time);
    if (fork_ends_too_early(def))
        return error_set(error, STATUS_BAD_INPUT,
                         "the session would end before the fork at %s; --duration counts from its "
                         "start",
                         fork_time);
    return fork_check_edit(def, error);
}

static enum status prepare(struct cli *cli, struct fork *fork, struct error *error) {
    struct sector_source sectors;
    const char *scenario = cli_text(cli, "--scenario");
    int64_t tick = 0;
    if (fork_open(cli->recording.reader, fork, error) ||
        read_tick(cli, fork->content->tick_rate, &tick, error) ||
        cli_load_scenario(cli, scenario, error) ||
        fork_at(fork, tick, cli_take_scenario(cli), scenario, error))
        return error->status;
    if (fork->history.host_hooks)
        terminal_report("its host had hooks in C, which do nothing from the fork on");
    if (launch_read_options(cli, &fork->def, error) || check_options(cli, &fork->def, error) ||
        cli_read_cache(cli, &sectors, error))
        return error->status;
    return fork_verify(fork, sectors, error);
}

static enum status run(struct cli *cli, struct error *error) {
    if ((!cli_has(cli, "--tick") && cli_require(cli, "--at", error)) ||
        cli_open_recording(cli, cli->operands[0], RECORDING_LOG, error))
        return error->status;
    struct fork fork;
    enum status status =
        prepare(cli, &fork, error)
            ? cli_advise_rerecord(cli, &cli->recording, fork.scenario_refused, error)
            : launch_session(cli, fork.def, NULL, error);
    if (!status && fork.damage.status)
        status = error_set(error, STATUS_DAMAGED, "the fork is whole, but %s", fork.damage.message);
    fork_release(&fork);
    return status;
}

const struct cli_command cli_fork_command = {
    .name = "fork",
    .summary = "go on from a moment of a recording with other inputs",
    .usage = "RECORDING --at TIME [OPTIONS]",
    .description =
        "Makes a new session that is the same as the recording up to that time, and from there "
        "takes the scenario's script and --inputs, but no more of the recording's own inputs. The "
        "new session holds its whole past, so it needs its parent for nothing, and names it in "
        "`sessions.parent`. Times count from the start of the session.",
    .examples = {"troupe fork last --at 12:40 --inputs what-if.jsonl --label 'door left open'",
                 "troupe fork last --at 12:40 --scenario faster-guards.yaml"},
    .options = {{"--at", "TIME", "the first moment that is the fork's own", NULL, NULL},
                {"--tick", "N", "the first tick that is the fork's own", NULL, NULL},
                {"--scenario", "FILE", "change to this edited scenario at that moment", NULL, NULL},
                CLI_OPTION_INPUTS,
                CLI_OPTION_DURATION,
                CLI_OPTION_LABEL,
                CLI_OPTION_NO_EXPECT,
                CLI_OPTION_LOG,
                CLI_OPTION_DB,
                CLI_OPTION_NO_DB,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
