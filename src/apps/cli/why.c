/* troupe why: what went wrong, and what led to an operation. */
#include "apps/cli/json.h"
#include "apps/cli/recording.h"
#include "apps/explain/subject.h"
#include "base/fixed.h"

#include <inttypes.h>

static void write_notes(struct output *out, const struct explanation *explanation,
                        const struct explain_finding *finding) {
    for (size_t i = 0; i < finding->notes.count; i++) {
        const struct explain_note *note = &finding->notes.items[i];
        if (note->file && !note->source)
            output_line(out, "   %-9s%s [%s:%" PRId64 "]", note->label, note->text, note->file,
                        note->line);
        else if (note->line && !note->source)
            output_line(out, "   %-9s%s [line %" PRId64 "]", note->label, note->text, note->line);
        else
            output_line(out, "   %-9s%s", note->label, note->text);
        if (note->source)
            output_line(out, "%14s%s:%" PRId64 ": %s", "",
                        note->file ? note->file : explanation->scenario, note->line, note->source);
    }
}

static void write_text(const struct cli *cli, const struct explanation *explanation) {
    struct output *out = cli->out;
    bool chain = cli_has(cli, "--op") || cli_has(cli, "--interaction") || cli_has(cli, "--entity");
    output_line(out, "%s", explanation->summary);
    for (size_t i = 0; i < explanation->findings.count; i++) {
        const struct explain_finding *finding = explanation->findings.items[i];
        if (!chain) {
            output_text(out, "\n");
            output_line(out, "%zu. %s", i + 1, finding->headline);
        }
        write_notes(out, explanation, finding);
        if (finding->op)
            output_line(out, "   %-9stroupe why %s%s%s --op %" PRId64, "trace", cli->operands[0],
                        cli_has(cli, "--db") ? " --db " : "",
                        cli_has(cli, "--db") ? cli_text(cli, "--db") : "", finding->op);
    }
    if (explanation->omitted)
        output_printf(out, "\n%" PRId64 " more not shown; raise --limit to see them.\n",
                      explanation->omitted);
}

static json_t *id_json(int64_t id) {
    return id ? json_integer(id) : json_null();
}

static json_t *episode_json(const struct explain_episode *episode) {
    if (!episode)
        return json_null();
    return json_pack("{so so so so so so so so so sb}", "actor", cli_json_text(episode->actor),
                     "start_ms", cli_json_decimal(episode->start_us, 3), "end_ms",
                     episode->end_us.set ? cli_json_decimal(episode->end_us.value, 3) : json_null(),
                     "peak_ms", cli_json_decimal(episode->peak_us, 3), "cause",
                     cli_json_text(episode->cause), "op", id_json(episode->op), "blocker",
                     id_json(episode->blocker), "blocked_on", cli_json_text(episode->blocked_on),
                     "recovered_by", cli_json_text(episode->recovered_by), "persistent",
                     episode->persistent);
}

/* Gives NULL, for output_json to report, once memory has run out. */
static json_t *append(json_t *array, json_t *item) {
    if (!json_array_append_new(array, item))
        return array;
    json_decref(array);
    return NULL;
}

static json_t *finding_json(const struct explain_finding *finding) {
    json_t *notes = json_array();
    for (size_t i = 0; i < finding->notes.count; i++) {
        const struct explain_note *note = &finding->notes.items[i];
        notes = append(notes, json_pack("{ss so so so so so*}", "label", note->label, "text",
                                        cli_json_text(note->text), "op", id_json(note->op), "line",
                                        id_json(note->line), "source", cli_json_text(note->source),
                                        "file", note->file ? cli_json_text(note->file) : NULL));
    }
    return json_pack("{ss so sI so so so}", "kind", finding->kind, "headline",
                     cli_json_text(finding->headline), "count", (json_int_t)finding->count, "op",
                     id_json(finding->op), "worst", episode_json(finding->worst), "notes", notes);
}

static void write_json(const struct cli *cli, const struct explanation *explanation) {
    json_t *findings = json_array();
    for (size_t i = 0; i < explanation->findings.count; i++)
        findings = append(findings, finding_json(explanation->findings.items[i]));
    output_json(cli->out,
                json_pack("{so so so sI}", "scenario", cli_json_text(explanation->scenario),
                          "summary", cli_json_text(explanation->summary), "findings", findings,
                          "omitted", (json_int_t)explanation->omitted));
}

static enum status ask(const struct cli *cli, const struct explain_subject *subject,
                       int64_t tick_rate, struct explanation *explanation, struct error *error) {
    int64_t number = 0;
    if (cli_has(cli, "--op"))
        return cli_integer(cli, "--op", 1, INT64_MAX, &number, error)
                   ? error->status
                   : explain_op(subject, number, explanation, error);
    if (cli_has(cli, "--interaction"))
        return cli_integer(cli, "--interaction", 1, INT64_MAX, &number, error)
                   ? error->status
                   : explain_interaction(subject, number, explanation, error);
    if (!cli_has(cli, "--entity"))
        return cli_integer(cli, "--limit", 1, INT32_MAX, &number, error)
                   ? error->status
                   : explain_session(subject, number, explanation, error);
    if (cli_tick(cli, tick_rate, &number, error))
        return error->status;
    int64_t at_us = tick_start_us(number, tick_rate);
    return cli_time(cli, "--at", &at_us, error)
               ? error->status
               : explain_entity(subject, cli_text(cli, "--entity"), at_us, explanation, error);
}

static enum status answer(const struct cli *cli, const struct recording *recording,
                          struct error *error) {
    struct subject_scenario scenario = {.reader = recording->reader};
    struct explain_subject subject = subject_of(recording->store, recording->session, &scenario);
    struct explanation explanation = {0};
    enum status status =
        ask(cli, &subject, log_reader_preamble(recording->reader)->header.tick_rate, &explanation,
            error);
    if (!status)
        (cli_has(cli, "--json") ? write_json : write_text)(cli, &explanation);
    explain_release(&explanation);
    subject_release(&scenario);
    return status;
}

static enum status run(struct cli *cli, struct error *error) {
    if (cli_exclusive(cli, "--op", "--entity", error) ||
        cli_exclusive(cli, "--op", "--interaction", error) ||
        cli_exclusive(cli, "--entity", "--interaction", error))
        return error->status;
    if (cli_has(cli, "--entity") != (cli_has(cli, "--at") || cli_has(cli, "--tick")))
        return error_set(error, STATUS_BAD_INPUT,
                         "--entity and a time go together, as in --entity ann --at 12.5");
    struct recording recording;
    if (recording_open_tables(cli, cli->operands[0], &recording, error))
        return error->status;
    enum status status =
        store_open_log(recording.store, recording.session, &recording.reader, error);
    if (!status)
        status = answer(cli, &recording, error);
    return recording_close(&recording, status, error);
}

const struct cli_command cli_why_command = {
    .name = "why",
    .summary = "explain what went wrong in a session",
    .usage = "RECORDING [OPTIONS]",
    .description =
        "Says what went wrong, worst first, and what to change: a failure, a divergence, "
        "expectations and steps that failed, drift, state set out of order, and stalls.\nWith "
        "--op, or --entity and a time, "
        "it follows causes and blockers back to their root. RECORDING is a session's number, "
        "`last` or a log file.",
    .examples = {"troupe why last", "troupe why last --op 42",
                 "troupe why bug.trp --entity ann --at 12:40"},
    .options = {{"--op", "N", "follow this operation back to its root", NULL, NULL},
                {"--interaction", "N", "say who asked for it, or by what scores it was chosen",
                 NULL, NULL},
                {"--entity", "NAME", "follow what it was doing at --at or --tick", NULL, NULL},
                {"--at", "TIME", "the time: 12.5, 12:40 or 1:02:03.5", NULL, NULL},
                CLI_OPTION_TICK,
                {"--limit", "N", "the most findings of each kind", "5", NULL},
                CLI_OPTION_DB,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
