/* The result of one replay: for people, as JSON, and as a JUnit case. */
#include "apps/cli/replay_report.h"

#include "apps/text/divergence_report.h"
#include "base/text.h"

#include <jansson.h>

static const char *const verdict_names[] = {
    [REPLAY_FAILS_AGAIN] = "same",
    [REPLAY_FAILS_OTHERWISE] = "other",
    [REPLAY_MENDED] = "mended",
    [REPLAY_FAILED_OUTSIDE] = "outside",
};

static void print_failure(struct output *out, const struct failure *failure) {
    output_line(out, "  %s", failure->error.message);
    output_lines(out, 4, failure->traceback);
}

static void print_failure_verdict(struct output *out, const struct replay_result *result) {
    const struct replay_failure *failure = &result->failure;
    int64_t tick = failure->recorded.tick;
    if (failure->verdict && result->divergence)
        output_text(out, "\n");
    if (failure->verdict == REPLAY_FAILS_AGAIN) {
        output_line(out, "It fails in the same way, at tick %" PRId64 ":", failure->replayed.tick);
        print_failure(out, &failure->replayed);
    } else if (failure->verdict == REPLAY_FAILS_OTHERWISE) {
        output_line(out, "It fails in another way, at tick %" PRId64 ":", failure->replayed.tick);
        print_failure(out, &failure->replayed);
        output_line(out, "The recorded failure, at tick %" PRId64 ", was:", tick);
        output_line(out, "  %s", failure->recorded.error.message);
    } else if (failure->verdict == REPLAY_MENDED) {
        output_line(out,
                    "With the same inputs it runs %" PRId64
                    " ticks, and the failure at tick %" PRId64 " is gone:",
                    failure->ticks_tried, tick);
        output_line(out, "  %s", failure->recorded.error.message);
    } else if (failure->verdict == REPLAY_FAILED_OUTSIDE) {
        output_line(out,
                    "The session then failed outside the simulation, so that is not replayed:");
        output_line(out, "  %s", failure->recorded.error.message);
    }
}

static void print_outdated(struct output *out, const struct replay_result *result,
                           const char *command) {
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
        divergence_print(out, found, "recorded", "replayed");
    json_decref(failure);
    output_text(out, "\nThis is expected, since behaviour has changed on purpose:\n");
    for (size_t i = 0; i < result->reasons.count; i++)
        output_line(out, "  %s", result->reasons.items[i]);
    output_line(out, "%s: %s", cli_rerecord_advice(result->scenario_refused), command);
}

void replay_report_print(struct output *out, struct replay_report *report) {
    const struct replay_result *result = &report->result;
    char hash[HASH_TEXT_SIZE];
    if (result->divergence)
        divergence_print(out, result->divergence, "recorded", "replayed");
    else if (result->outdated)
        print_outdated(out, result, bytes_text(&report->command));
    else
        output_printf(out, "Replayed %" PRId64 " tick%s%s: the same decisions%s, hash %s.\n",
                      result->ticks, plural(result->ticks),
                      report->status == STATUS_DAMAGED ? ", as far as it goes" : "",
                      result->drift_compared ? " and drift" : "", hash_format(result->hash, hash));
    print_failure_verdict(out, result);
}

static void write_failure(struct writer *json, const char *key, const struct failure *failure) {
    if (!failure->error.status) {
        writer_null(json, key);
        return;
    }
    writer_begin_object(json, key);
    writer_int(json, "tick", failure->tick);
    writer_text(json, "error", failure->error.message);
    writer_text(json, "file", *failure->file ? failure->file : NULL);
    writer_int_or_null(json, "line", failure->line);
    writer_text(json, "traceback", *failure->traceback ? failure->traceback : NULL);
    writer_end_object(json);
}

void replay_report_write(struct writer *json, struct replay_report *report) {
    const struct replay_result *result = &report->result;
    char hash[HASH_TEXT_SIZE];
    writer_bool(json, "ok", !report->status);
    writer_text(json, "recording", report->name);
    writer_int(json, "ticks", result->ticks);
    writer_text(json, "hash", hash_format(result->hash, hash));
    writer_bool(json, "verified", result->compared && !result->outdated);
    divergence_write(json, "divergence", result->divergence);
    if (result->outdated) {
        writer_begin_object(json, "outdated");
        divergence_write_members(json, result->outdated);
        writer_begin_array(json, "reasons");
        for (size_t i = 0; i < result->reasons.count; i++)
            writer_text(json, NULL, result->reasons.items[i]);
        writer_end_array(json);
        writer_text(json, "command", bytes_text(&report->command));
        writer_end_object(json);
    } else {
        writer_null(json, "outdated");
    }
    if (result->failure.verdict) {
        writer_begin_object(json, "failure");
        writer_text(json, "verdict", verdict_names[result->failure.verdict]);
        write_failure(json, "recorded", &result->failure.recorded);
        write_failure(json, "replayed", &result->failure.replayed);
        writer_end_object(json);
    } else {
        writer_null(json, "failure");
    }
    writer_text(json, "error",
                report->status && *report->error.message ? report->error.message : NULL);
}

void replay_report_add_case(struct junit *junit, struct replay_report *report) {
    const struct replay_result *result = &report->result;
    const struct divergence *found = replay_difference(result);
    struct bytes message = {0};
    struct bytes detail = {0};
    if (report->error.status && !result->divergence) {
        junit_add(junit, report->name, report->took_us, JUNIT_ERROR, report->error.message, NULL);
        return;
    }
    if (!replay_status(result)) {
        junit_add(junit, report->name, report->took_us, JUNIT_PASSED, NULL, NULL);
        return;
    }
    bytes_append_text(&message, result->outdated ? "outdated: " : "");
    replay_describe(&message, result);
    if (replay_fails(result))
        bytes_printf(&detail, "%s\n", result->failure.replayed.traceback);
    for (size_t i = 0; found && i < found->differences.count; i++) {
        const struct difference *difference = &found->differences.items[i];
        bytes_printf(&detail, "tick %" PRId64 ": %s %s: recorded %s, replayed %s\n", found->tick,
                     difference->entity ? difference->entity : "the session", difference->field,
                     difference->recorded, difference->replayed);
    }
    if (result->outdated)
        bytes_printf(&detail, "To record it again: %s\n", bytes_text(&report->command));
    junit_add(junit, report->name, report->took_us, result->outdated ? JUNIT_SKIPPED : JUNIT_FAILED,
              bytes_text(&message), bytes_text(&detail));
    bytes_release(&message);
    bytes_release(&detail);
}
