/* Printing that several commands share: JSON, rows, progress, and advice to record again. */
#include "apps/cli/cli.h"

#include <string.h>

struct writer *cli_json_list_add(struct cli_json_list *list) {
    if (!list->writer.out) {
        list->writer = writer_spaced_json(&list->text);
        writer_begin_array(&list->writer, NULL);
    }
    return &list->writer;
}

void cli_json_list_end(struct cli_json_list *list, struct writer *json, const char *key) {
    writer_end_array(cli_json_list_add(list));
    writer_encoded(json, key, bytes_span(&list->text));
    json->out->failed |= list->text.failed;
    bytes_release(&list->text);
}

enum rows_format cli_rows_format(const struct cli *cli) {
    if (cli->json)
        return ROWS_JSON;
    return cli_has(cli, "--csv") ? ROWS_CSV : ROWS_TABLE;
}

static void show_ticks(void *context, int64_t tick, int64_t total) {
    struct cli *cli = context;
    int64_t seconds = tick / cli->progress_tick_rate;
    if (total)
        progress_show(&cli->progress, "%s: %" PRId64 ":%02d, %d%%", cli->progress_verb,
                      seconds / 60, (int)(seconds % 60),
                      (int)(fixed_min(tick, total) * 100 / total));
    else
        progress_show(&cli->progress, "%s: %" PRId64 ":%02d", cli->progress_verb, seconds / 60,
                      (int)(seconds % 60));
}

struct session_progress cli_show_ticks(struct cli *cli, const char *verb, int64_t tick_rate) {
    cli->progress = (struct progress){0};
    cli->progress_verb = verb;
    cli->progress_tick_rate = tick_rate;
    return (struct session_progress){show_ticks, cli};
}

static void show_sectors(void *progress, int64_t done, int64_t total) {
    progress_show(progress, "baking: %" PRId64 " of %" PRId64 " sectors", done, total);
}

struct bake_def cli_begin_bake(struct cli *cli) {
    return (struct bake_def){.cache = &cli->cache, .show = show_sectors, .context = &cli->progress};
}

void cli_end_bake(struct cli *cli, const struct bake_result *result) {
    progress_clear(&cli->progress);
    if (result->cache_failure)
        terminal_report("warning: cannot keep baked sectors in %s: %s; they will be baked again "
                        "when they are needed, unless --cache names another folder",
                        cli->cache.folder, strerror(result->cache_failure));
}

void cli_put_option(const struct cli *cli, const char *name, struct bytes *command) {
    if (!cli_has(cli, name))
        return;
    bytes_printf(command, " %s", name);
    if (!cli->command->options[cli_option_row(cli->command, name)].value)
        return;
    bytes_append_text(command, " ");
    terminal_append_shell_word(command, cli_text(cli, name));
}

void cli_put_rerecord_command(const struct cli *cli, const struct recording *recording,
                              bool scenario_refused, struct bytes *command) {
    const char *scenario = cli_text(cli, "--scenario");
    bool is_session = recording_is_session(recording->name);
    bytes_append_text(command, "troupe rerecord ");
    /* By its number, since `last` will soon be another session. */
    if (is_session)
        bytes_printf(command, "%" PRId64, recording->session);
    else
        terminal_append_shell_word(command, recording->name);
    if (is_session)
        cli_put_option(cli, "--db", command);
    if (!scenario)
        scenario = log_reader_preamble(recording->reader)->about.scenario;
    if (!scenario_refused)
        return;
    bytes_append_text(command, " --scenario ");
    terminal_append_shell_word(command, scenario ? scenario : "FILE");
}

const char *cli_rerecord_advice(bool scenario_refused) {
    return scenario_refused ? "Mend the scenario, and record it again with"
                            : "Record it again with";
}

enum status cli_advise_rerecord(const struct cli *cli, const struct recording *recording,
                                bool scenario_refused, struct error *error) {
    if (error->status != STATUS_OUTDATED)
        return error->status;
    struct bytes command = {0};
    cli_put_rerecord_command(cli, recording, scenario_refused, &command);
    error_set(error, STATUS_OUTDATED, "%s. %s: %s", error->message,
              cli_rerecord_advice(scenario_refused), bytes_text(&command));
    bytes_release(&command);
    return STATUS_OUTDATED;
}
