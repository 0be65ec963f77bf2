/* Whether a run passes, and the wording of why not. */
#include "apps/testing/verdicts.h"

#include "apps/text/times.h"

#include <jansson.h>
#include <string.h>

/* A session that has no end of its own cannot be stopped before it. */
static bool was_stopped_early(const struct session_def *def, bool is_served, int64_t ticks) {
    if (def->ticks.set)
        return ticks < def->ticks.value;
    return *def->stop && !is_served && !content_has_routine(def->content);
}

struct run_verdict verdicts_judge(const struct session_def *def, bool is_served,
                                  const struct test_run *run) {
    struct run_verdict verdict = {.stopped_early =
                                      was_stopped_early(def, is_served, run->result.ticks)};
    bool skips_queries = is_served && verdict.stopped_early;
    size_t judged = 0;
    size_t failed = 0;
    for (size_t i = 0; i < run->verdicts.count; i++) {
        const struct verdict *item = &run->verdicts.items[i];
        if (item->kind == EXPECT_NEVER || (item->kind == EXPECT_QUERY && !skips_queries)) {
            judged++;
            failed += !item->passed;
        }
    }
    if (failed)
        error_set(&verdict.error, STATUS_FAILED, "%zu of %zu expectations failed%s", failed, judged,
                  verdict.stopped_early ? ", in a session that was stopped before its end" : "");
    else if (judged && verdict.stopped_early && !is_served)
        error_set(&verdict.error, STATUS_FAILED,
                  "the session was stopped before its end, so its expectations were checked on "
                  "only a part of it");
    return verdict;
}

static void describe_invariant_verdict(struct bytes *text, const struct verdict *verdict) {
    char time[TIMES_TEXT_SIZE];
    if (!verdict->at_us.set) {
        bytes_append_text(text, "it did not hold");
        return;
    }
    bytes_printf(text, "%s at %s", verdict->kind == EXPECT_NEVER ? "broken" : "held",
                 times_format(verdict->at_us.value, time));
    if (verdict->detail)
        bytes_printf(text, ": %s", verdict->detail);
}

/* Appends one line on a verdict that did not pass: FILE:LINE:COLUMN, its name and what happened. */
static void verdict_describe(struct bytes *text, const struct verdict *verdict) {
    if (verdict->file)
        bytes_printf(text, "%s:%u:%u: ", verdict->file, verdict->line, verdict->column);
    bytes_printf(text, "%s: ", verdict->name);
    if (verdict->kind != EXPECT_QUERY)
        describe_invariant_verdict(text, verdict);
    else if (!verdict->value && verdict->detail)
        bytes_append_text(text, verdict->detail);
    else
        bytes_printf(text, "it gave %s", verdict->value ? verdict->value : "NULL");
    if (verdict->value && verdict->detail)
        bytes_printf(text, " (%s)", verdict->detail);
}

void verdicts_visit_problems(const struct test_run *run, const struct error *error,
                             void (*take)(void *context, const char *line), void *context) {
    struct bytes line = {0};
    if (error->status)
        take(context, error->message);
    const char *call = error->status ? run->result.failure.traceback : "";
    for (; *(call += strspn(call, "\n")); call += strcspn(call, "\n")) {
        line.size = 0;
        bytes_printf(&line, "  %.*s", (int)strcspn(call, "\n"), call);
        take(context, bytes_text(&line));
    }
    for (size_t i = 0; i < run->verdicts.count; i++) {
        if (!verdict_fails_session(&run->verdicts.items[i]))
            continue;
        line.size = 0;
        verdict_describe(&line, &run->verdicts.items[i]);
        take(context, bytes_text(&line));
    }
    bytes_release(&line);
}

void verdicts_print(struct output *out, const struct test_run *run) {
    for (size_t i = 0; i < run->verdicts.count; i++) {
        const struct verdict *verdict = &run->verdicts.items[i];
        char time[TIMES_TEXT_SIZE];
        struct bytes text = {0};
        verdict_describe(&text, verdict);
        if (!verdict->passed)
            output_line(out, "%s %s", verdict_fails_session(verdict) ? "FAILED" : "unmet ",
                        bytes_text(&text));
        else if (verdict->at_us.set)
            output_line(out, "ok     %s (at %s)", verdict->name,
                        times_format(verdict->at_us.value, time));
        else
            output_line(out, "ok     %s", verdict->name);
        bytes_release(&text);
    }
}

/* A query's value is kept as text. If that text is a JSON number, it is written as one. */
static void write_value(struct writer *json, const char *text) {
    json_t *number = text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    if (json_is_number(number))
        writer_parsed(json, "value", number);
    else
        writer_text(json, "value", text);
    json_decref(number);
}

void verdicts_write(struct writer *json, const struct test_run *run) {
    const char *traceback = run->result.failure.traceback;
    writer_text(json, "traceback", *traceback ? traceback : NULL);
    writer_begin_array(json, "expectations");
    for (size_t i = 0; i < run->verdicts.count; i++) {
        const struct verdict *verdict = &run->verdicts.items[i];
        writer_begin_object(json, NULL);
        writer_text(json, "name", verdict->name);
        writer_bool(json, "passed", verdict->passed);
        write_value(json, verdict->value);
        writer_text(json, "detail", verdict->detail);
        writer_text(json, "file", verdict->file);
        writer_int_or_null(json, "line", verdict->line);
        writer_text(json, "kind", expectation_kind_name(verdict->kind));
        writer_value(json, "at_ms", &type_maybe_time, &verdict->at_us);
        writer_end_object(json);
    }
    writer_end_array(json);
}
