/* Telling the user that a recording is outdated, and how to record it again. */
#include "apps/cli/outdated.h"

#include "apps/cli/acoustic_options.h"
#include "apps/cli/report.h"
#include "apps/cli/terminal.h"
#include "base/text.h"

#include <inttypes.h>

static void put_option(struct bytes *command, const char *name, const char *value) {
    bytes_printf(command, " %s ", name);
    terminal_append_shell_word(command, value);
}

void outdated_put_command(struct bytes *command, const struct cli *cli, const char *operand,
                          const struct recording *recording, bool scenario_refused) {
    const char *edited = cli_text(cli, "--scenario");
    const char *recorded = log_reader_preamble(recording->reader)->about.scenario;
    bytes_append_text(command, "troupe rerecord ");
    /* By its number, since `last` will soon be another session. */
    if (recording_is_session(operand))
        bytes_printf(command, "%" PRId64, recording->session);
    else
        terminal_append_shell_word(command, operand);
    if (recording_is_session(operand) && cli_has(cli, "--db"))
        put_option(command, "--db", cli_text(cli, "--db"));
    if (scenario_refused && edited)
        put_option(command, "--scenario", edited);
    else if (scenario_refused)
        put_option(command, "--scenario", recorded ? recorded : "FILE");
}

static const char *advice(bool scenario_refused) {
    return scenario_refused ? "Mend the scenario, and record it again with"
                            : "Record it again with";
}

void outdated_print(struct output *out, const struct replay_result *result, const char *command) {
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
        report_print(out, found, "recorded", "replayed");
    json_decref(failure);
    output_text(out, "\nThis is expected, since behaviour has changed on purpose:\n");
    for (size_t i = 0; i < result->reasons.count; i++)
        output_line(out, "  %s", result->reasons.items[i]);
    output_line(out, "%s: %s", advice(result->scenario_refused), command);
}

json_t *outdated_json(const struct replay_result *result, const char *command) {
    json_t *reasons = json_array();
    for (size_t i = 0; i < result->reasons.count; i++)
        json_array_append_new(reasons, json_string(result->reasons.items[i]));
    json_t *json = report_json(result->outdated);
    json_t *more = json_pack("{so so}", "reasons", reasons, "command", cli_json_text(command));
    if (json_object_update_new(json, more) == 0)
        return json;
    json_decref(json);
    return NULL;
}

enum status outdated_load_content(const struct cli *cli, const char *operand,
                                  const struct recording *recording, struct content **content,
                                  struct error *error) {
    enum status status = session_recorded_content(recording->reader, content, error);
    if (status != STATUS_OUTDATED)
        return status;
    struct bytes command = {0};
    outdated_put_command(&command, cli, operand, recording, true);
    error_set(error, status, "%s. The recording is outdated. %s: %s", error->message, advice(true),
              bytes_text(&command));
    bytes_release(&command);
    return status;
}

enum status outdated_check(const struct cli *cli, const char *operand,
                           const struct recording *recording, int64_t ticks, struct error *error) {
    struct replay_def def = {.reader = recording->reader, .ticks = SOME_INT(ticks)};
    struct replay_result result;
    struct bake_cache cache;
    if (!behaviour_explain(behaviour_history, log_reader_preamble(def.reader), DIFFERS_IN_DECISIONS)
             .count)
        return STATUS_OK;
    if (acoustic_options_read(cli, &cache, &def.sectors, error))
        return error->status;
    enum status status = replay_run(&def, &result, error);
    if (result.outdated) {
        struct bytes command = {0};
        outdated_put_command(&command, cli, operand, recording, result.scenario_refused);
        status = error_set(error, STATUS_OUTDATED,
                           "%s is outdated from tick %" PRId64
                           ", so this release cannot go on from it; `troupe replay` says why. "
                           "%s: %s",
                           log_reader_name(def.reader), result.outdated->tick,
                           advice(result.scenario_refused), bytes_text(&command));
        bytes_release(&command);
    } else if (status == STATUS_DAMAGED) {
        /* The caller has met the damage too, and knows whether it matters. */
        *error = (struct error){0};
        status = STATUS_OK;
    }
    replay_release(&result);
    return status;
}
