/* `troupe why`: what went wrong, and what led to an operation. */
#include "apps/cli/cli.h"
#include "apps/explain/explain.h"
#include "base/decimal.h"

static void print_note(struct output *out, const struct explanation *explanation,
                       const struct explain_note *note) {
    char seconds[DECIMAL_TEXT_SIZE];
    char reloaded[DECIMAL_TEXT_SIZE + sizeof ", as reloaded at  s"] = "";
    if (note->reloaded_us.set)
        (void)snprintf(reloaded, sizeof reloaded, ", as reloaded at %s s",
                       decimal_format((note->reloaded_us.value + 500) / 1000, 3, seconds));
    if (note->file && !note->source)
        output_line(out, "   %-9s%s [%s:%" PRId64 "%s]", note->label, note->text, note->file,
                    note->line, reloaded);
    else if (note->line && !note->source)
        output_line(out, "   %-9s%s [line %" PRId64 "%s]", note->label, note->text, note->line,
                    reloaded);
    else
        output_line(out, "   %-9s%s", note->label, note->text);
    if (note->source)
        output_line(out, "%14s%s:%" PRId64 "%s: %s", "",
                    note->file ? note->file : explanation->scenario, note->line, reloaded,
                    note->source);
}

static void print_text(const struct cli *cli, const struct explanation *explanation, bool chain) {
    struct output *out = cli->out;
    output_line(out, "%s", explanation->summary);
    for (size_t i = 0; i < explanation->findings.count; i++) {
        const struct explain_finding *finding = explanation->findings.items[i];
        if (!chain) {
            output_text(out, "\n");
            output_line(out, "%zu. %s", i + 1, finding->headline);
        }
        for (size_t k = 0; k < finding->notes.count; k++)
            print_note(out, explanation, &finding->notes.items[k]);
        if (finding->op)
            output_line(out, "   %-9stroupe why %s%s%s --op %" PRId64, "trace", cli->operands[0],
                        cli_has(cli, "--db") ? " --db " : "",
                        cli_has(cli, "--db") ? cli_text(cli, "--db") : "", finding->op);
    }
    if (explanation->omitted)
        output_printf(out, "\n%" PRId64 " more not shown; raise --limit to see them.\n",
                      explanation->omitted);
}

static void write_coordinate(struct writer *json, const char *axis, bool is_known, int64_t mm) {
    writer_value(json, axis, &type_maybe_milli, &(struct maybe_int){is_known, mm});
}

static void write_episode(struct writer *json, const struct explain_episode *episode) {
    writer_begin_object(json, "worst");
    writer_text(json, "actor", episode->actor);
    writer_decimal(json, "start_ms", episode->start_us, 3);
    writer_value(json, "end_ms", &type_maybe_milli, &episode->end_us);
    writer_decimal(json, "peak_ms", episode->peak_us, 3);
    write_coordinate(json, "x", episode->at.set, episode->at.value.x);
    write_coordinate(json, "y", episode->at.set, episode->at.value.y);
    write_coordinate(json, "z", episode->at.set, episode->at.value.z);
    writer_text(json, "cause", episode->cause);
    writer_int_or_null(json, "op", episode->op);
    writer_int_or_null(json, "blocker", episode->blocker);
    writer_text(json, "blocked_on", episode->blocked_on);
    writer_text(json, "recovered_by", episode->recovered_by);
    writer_bool(json, "persistent", episode->persistent);
    writer_end_object(json);
}

static void write_invariant(struct writer *json, const struct invariant *invariant) {
    writer_begin_object(json, "invariant");
    writer_text(json, "name", invariant->name);
    writer_decimal(json, "at_ms", invariant->at_us, 3);
    writer_value(json, "witness", &type_facts, &invariant->witness);
    writer_end_object(json);
}

static void write_finding(struct writer *json, const struct explain_finding *finding) {
    writer_begin_object(json, NULL);
    writer_text(json, "kind", finding->kind);
    writer_text(json, "headline", finding->headline);
    writer_int(json, "count", finding->count);
    writer_int_or_null(json, "op", finding->op);
    if (finding->worst)
        write_episode(json, finding->worst);
    else
        writer_null(json, "worst");
    if (finding->invariant)
        write_invariant(json, finding->invariant);
    writer_begin_array(json, "notes");
    for (size_t i = 0; i < finding->notes.count; i++) {
        const struct explain_note *note = &finding->notes.items[i];
        writer_begin_object(json, NULL);
        writer_text(json, "label", note->label);
        writer_text(json, "text", note->text);
        writer_int_or_null(json, "op", note->op);
        writer_int_or_null(json, "line", note->line);
        writer_text(json, "source", note->source);
        if (note->file)
            writer_text(json, "file", note->file);
        if (note->reloaded_us.set)
            writer_decimal(json, "reloaded_ms", note->reloaded_us.value, 3);
        writer_end_object(json);
    }
    writer_end_array(json);
    writer_end_object(json);
}

static void print_json(struct cli *cli, const struct explanation *explanation) {
    writer_begin_object(cli->json, NULL);
    writer_text(cli->json, "scenario", explanation->scenario);
    writer_text(cli->json, "summary", explanation->summary);
    writer_begin_array(cli->json, "findings");
    for (size_t i = 0; i < explanation->findings.count; i++)
        write_finding(cli->json, explanation->findings.items[i]);
    writer_end_array(cli->json);
    writer_int(cli->json, "omitted", explanation->omitted);
    output_end_json(cli->out, cli->json);
}

static enum status read_question(const struct cli *cli, struct explain_question *question,
                                 struct error *error) {
    int64_t tick_rate = log_reader_preamble(cli->recording.reader)->header.tick_rate;
    int64_t tick = 0;
    *question = (struct explain_question){.entity = cli_text(cli, "--entity")};
    if (cli_integer(cli, "--op", 1, INT64_MAX, &question->op, error) ||
        cli_integer(cli, "--interaction", 1, INT64_MAX, &question->interaction, error) ||
        cli_tick(cli, tick_rate, &tick, error))
        return error->status;
    question->at_us = tick_start_us(tick, tick_rate);
    if (question->op || question->interaction || question->entity)
        return cli_time(cli, "--at", &question->at_us, error);
    return cli_integer(cli, "--limit", 1, INT32_MAX, &question->limit, error);
}

static enum status run(struct cli *cli, struct error *error) {
    if (cli_exclusive(cli, "--op", "--entity", error) ||
        cli_exclusive(cli, "--op", "--interaction", error) ||
        cli_exclusive(cli, "--entity", "--interaction", error))
        return error->status;
    if (cli_has(cli, "--entity") != (cli_has(cli, "--at") || cli_has(cli, "--tick")))
        return error_set(error, STATUS_BAD_INPUT,
                         "--entity and a time go together, as in --entity ann --at 12.5");
    struct explain_question question;
    if (cli_open_recording(cli, cli->operands[0], RECORDING_LOG_AND_TABLES, error) ||
        read_question(cli, &question, error))
        return error->status;
    struct explain_subject subject = {.store = cli->recording.store,
                                      .session = cli->recording.session,
                                      .reader = cli->recording.reader};
    struct explanation explanation;
    enum status status = explain(&subject, &question, &explanation, error);
    if (!status && cli->json)
        print_json(cli, &explanation);
    else if (!status)
        print_text(cli, &explanation, !question.limit);
    explain_release(&explanation);
    return status;
}

const struct cli_command cli_why_command = {
    .name = "why",
    .summary = "explain what went wrong in a session",
    .usage = "RECORDING [OPTIONS]",
    .description =
        "Says what went wrong, worst first, and what to change: a broken `never`, a failure, "
        "rules' errors, a divergence, "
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
