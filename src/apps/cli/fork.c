/* `troupe fork`: go on from a moment of a recording with other inputs. */
#include "apps/cli/launch.h"
#include "apps/cli/outdated.h"
#include "apps/cli/recording.h"
#include "apps/cli/terminal.h"
#include "apps/text/plural.h"
#include "apps/text/times.h"
#include "base/fixed.h"

#include <inttypes.h>

struct fork {
    struct content *content;
    struct input_history past;
    struct pool pool;
    struct session_def def;
    struct error damage; /* beyond the fork */
};

static enum status find_fork_tick(const struct cli *cli, struct log_reader *reader,
                                  struct fork *fork, int64_t *tick, struct error *error) {
    const struct content *content = fork->content;
    struct log_extent extent;
    int64_t at_us = 0;
    if (cli_tick(cli, content->tick_rate, tick, error) || cli_time(cli, "--at", &at_us, error))
        return error->status;
    if (cli_has(cli, "--at"))
        *tick = tick_at_or_after(at_us, content->tick_rate); /* as for a command at that time */
    if (log_reader_extent(reader, &extent, &fork->damage) &&
        (fork->damage.status != STATUS_DAMAGED || *tick > extent.ticks)) {
        *error = fork->damage;
        return error->status;
    }
    if (*tick > extent.ticks)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s cannot be forked at tick %" PRId64 ": it has %" PRId64 " tick%s",
                         log_reader_name(reader), *tick, extent.ticks, plural(extent.ticks));
    /* As long as its parent, unless that was cut short or would simply have run out of things to
     * do. */
    fork->def.ticks = session_ticks_for(content, content->duration_us);
    if (extent.end && !end_is_early(extent.end) &&
        (fork->def.ticks.set || content_has_routine(content)))
        fork->def.ticks = SOME_INT(extent.ticks);
    return STATUS_OK;
}

static enum status check_options(const struct cli *cli, const struct fork *fork,
                                 struct error *error) {
    const struct session_def *def = &fork->def;
    int64_t rate = def->content->tick_rate;
    char fork_time[TIMES_TEXT_SIZE];
    char input_time[TIMES_TEXT_SIZE];
    times_format(tick_start_us(fork->past.ticks, rate), fork_time);
    if (def->inputs.count && tick_at_or_after(def->inputs.items[0].at_us, rate) < fork->past.ticks)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: a command at %s comes before the fork at %s; `at` counts from the "
                         "start of the session",
                         cli_text(cli, "--inputs"),
                         times_format(def->inputs.items[0].at_us, input_time), fork_time);
    if (def->ticks.set && def->ticks.value < fork->past.ticks)
        return error_set(error, STATUS_BAD_INPUT,
                         "the session would end before the fork at %s; --duration counts from its "
                         "start",
                         fork_time);
    return STATUS_OK;
}

static enum status prepare(const struct cli *cli, const struct recording *recording,
                           struct fork *fork, struct error *error) {
    struct log_reader *reader = recording->reader;
    const struct log_preamble *preamble = log_reader_preamble(reader);
    int64_t tick = 0;
    if (outdated_load_content(cli, cli->operands[0], recording, &fork->content, error))
        return error->status;
    fork->def = (struct session_def){.content = fork->content,
                                     .seed = preamble->header.seed,
                                     .parent = &fork->past,
                                     .scenario = preamble->about.scenario};
    if (find_fork_tick(cli, reader, fork, &tick, error))
        return error->status;
    if (input_history_load(reader, tick, &fork->past, error) &&
        (error->status != STATUS_DAMAGED || !fork->damage.status))
        return error->status;
    *error = (struct error){0};
    if (fork->past.host_hooks)
        terminal_report("its host had hooks in C, which do nothing from the fork on");
    if (launch_read_options(cli, &fork->def, &fork->pool, error))
        return error->status;
    if (check_options(cli, fork, error))
        return error->status;
    return outdated_check(cli, cli->operands[0], recording, tick, error);
}

static enum status run(struct cli *cli, struct error *error) {
    struct recording recording;
    struct fork fork = {0};
    if (!cli_has(cli, "--tick") && cli_require(cli, "--at", error))
        return error->status;
    if (recording_open(cli, cli->operands[0], &recording, error))
        return error->status;
    enum status status = prepare(cli, &recording, &fork, error);
    if (!status)
        status = launch_session(cli, fork.def, error);
    if (!status && fork.damage.status)
        status = error_set(error, STATUS_DAMAGED, "the fork is whole, but %s", fork.damage.message);
    pool_release(&fork.pool);
    input_history_release(&fork.past);
    if (fork.content)
        content_destroy(fork.content);
    return recording_close(&recording, status, error);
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
    .examples = {"troupe fork last --at 12:40 --inputs what-if.jsonl --label 'door left open'"},
    .options = {{"--at", "TIME", "the first moment that is the fork's own", NULL, NULL},
                {"--tick", "N", "the first tick that is the fork's own", NULL, NULL},
                CLI_OPTION_INPUTS,
                CLI_OPTION_DURATION,
                CLI_OPTION_LABEL,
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
