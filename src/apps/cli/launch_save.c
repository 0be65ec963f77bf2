/* Starting a session from a save, or from the end of a recording. */
#include "apps/cli/launch.h"
#include "apps/text/times.h"
#include "runtime/fork.h"
#include "runtime/restore/save.h"

static enum status read_save(struct cli *cli, struct save *save, struct error *error) {
    if (cli_has(cli, "--load"))
        return save_load_file(cli_text(cli, "--load"), save, error);
    struct session_def options = {0};
    if (cli_open_recording(cli, cli_text(cli, "--resume"), RECORDING_TO_RESUME, error) ||
        cli_read_cache(cli, &options.sectors, error))
        return error->status;
    struct log_reader *reader = cli->recording.reader;
    int64_t tick_rate = log_reader_preamble(reader)->header.tick_rate;
    options.progress = cli_show_ticks(cli, "resuming", tick_rate);
    enum status status = save_from_recording(reader, SAVE_AT_END, &options, save, error);
    progress_clear(&cli->progress);
    char time[TIMES_TEXT_SIZE];
    if (!status && cli->recording.running)
        terminal_report("%s is still running; this session branches off it at %s",
                        log_reader_name(reader),
                        times_format(tick_start_us(save->snapshot.ticks, tick_rate), time));
    return status;
}

/* Times count from the first session's start. A loaded session may be given the same --inputs as
 * that session was, so it skips the earlier ones, as it does those of the script. */
static enum status check_times(const struct cli *cli, const struct session_def *def,
                               struct error *error) {
    bool skips_inputs = cli_has(cli, "--load");
    char time[TIMES_TEXT_SIZE];
    times_format(tick_start_us(def->fork_tick, def->content->tick_rate), time);
    if (fork_early_input_us(def).set && skips_inputs)
        terminal_report("%s: `at` counts from the first session's start, so the inputs before %s "
                        "are skipped",
                        cli_text(cli, "--inputs"), time);
    bool refuses_input = fork_early_input_us(def).set && !skips_inputs;
    if (!refuses_input && !fork_ends_too_early(def))
        return fork_check_edit(def, error);
    return error_set(error, STATUS_BAD_INPUT,
                     "%s counts from the session's start, and %" PRId64 " tick%s already run (%s)",
                     refuses_input ? "an input's `at`" : "--duration", def->fork_tick,
                     def->fork_tick == 1 ? " has" : "s have", time);
}

static enum status define(struct cli *cli, struct save *save, bool is_served,
                          struct session_def *def, struct error *error) {
    const char *scenario = cli->operand_count ? cli->operands[0] : NULL;
    if (cli_exclusive(cli, "--load", "--seed", error) ||
        cli_exclusive(cli, "--resume", "--seed", error) ||
        cli_load_scenario(cli, scenario, error) || read_save(cli, save, error) ||
        save_define(save, cli_take_scenario(cli), scenario, def, error) ||
        launch_read_options(cli, def, error))
        return error->status;
    /* A server goes on until it is stopped. A run has nothing left to do. */
    if (!is_served && !def->ticks.set && session_own_content(def)->duration_us.set) {
        def->ticks = SOME_INT(def->fork_tick);
        terminal_report("the scenario's duration has passed; give --duration to run on");
    }
    return check_times(cli, def, error);
}

enum status launch_save(struct cli *cli, struct session_def def,
                        const struct session_runner *server, struct error *error) {
    struct save save = {0};
    enum status status = define(cli, &save, server, &def, error);
    if (!status)
        status = launch_session(cli, def, server, error);
    save_release(&save);
    return status;
}
